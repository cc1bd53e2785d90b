"""Loading files, and the state of the datasets: what they hold, what was lost on the way, and every run."""

import polars as pl
import streamlit as st

from blackspot.app import pipeline, studies
from blackspot.app.demo import run_demo
from blackspot.app.report.contents import quality
from blackspot.app.status import status
from blackspot.app.studies.base import Data, Section
from blackspot.app.web import jobs, picker, widgets
from blackspot.warehouse.manifest import Manifest
from blackspot.warehouse.runs import recent_runs
from blackspot.warehouse.workspace import Workspace

LISTED_RUNS = 500
LISTED_ROWS = 100_000
LOSSES = {
    "Rejected rows": "select source_file, source_line, reason from rejected_rows",
    "Values not understood": "select source_file, source_line, attribute, value, reason from unknown_codes",
}


def show(workspace: Workspace) -> None:
    has_data = picker.warehouse_head(workspace, "Data", needs_data=widgets.is_read_only())
    views = {} if widgets.is_read_only() else {"Load files": _load}
    views |= {"Datasets": _datasets, "Data quality": _quality} if has_data else {}
    views |= {"Run history": _history} if workspace.manifest.exists() else {}
    if views:
        views[widgets.tabs(list(views))](workspace)


def _load(workspace: Workspace) -> None:
    from blackspot.app.web import upload_form

    outcome = st.session_state.job.outcome if "job" in st.session_state else None
    if outcome and outcome.loads and not outcome.failures:
        st.session_state.last_load = st.session_state.job.started
        _onward(outcome.loads[0].dataset, outcome.loads[0].kind)
    upload_form.show(workspace)
    if not picker.built(workspace):
        widgets.caption("No file at hand? The demo makes synthetic data and runs every study, in a minute or two.")
        if st.button("Load the demo", disabled=jobs.is_running()):
            jobs.start("The demo", run_demo, workspace)


def _onward(dataset: str, kind: str) -> None:
    pages = [""] * (kind == "crashes") + [name for name in studies.QUESTIONS if kind in studies.study(name).kinds]
    with st.container(horizontal=True):
        for page in (st.session_state.pages[name] for name in pages):
            st.page_link(page, query_params={"dataset": dataset})


def _datasets(workspace: Workspace) -> None:
    tables = status(workspace)
    widgets.table(tables["Datasets"], "datasets")
    if len(tables["Studies"]):
        widgets.section(Section("Saved studies", table=tables["Studies"]))
    if widgets.is_read_only():
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Refresh", icon=":material/refresh:", disabled=jobs.is_running()):
            jobs.start("Refresh", pipeline.refresh, workspace)
        widgets.caption("Reads changed files again, and reruns the studies that they affect.")
    with st.expander("Correct crashes"):
        crashes = [name for name, kind in picker.built(workspace) if kind == "crashes"]
        name = st.selectbox("Dataset to correct", crashes)
        path = widgets.upload("A table with crash_id and the columns to correct", "corrections")
        if st.button("Apply the corrections", disabled=not (name and path) or jobs.is_running()):
            jobs.start("The corrections", pipeline.correct, workspace, name, path)
    with st.expander("Remove a dataset"):
        doomed = st.selectbox("Dataset to remove", sorted(dict(picker.built(workspace))), None)
        is_sure = doomed and st.checkbox(widgets.plain(f"Delete {doomed} and its studies. This cannot be undone."))
        if st.button("Remove", disabled=not is_sure or jobs.is_running()):
            jobs.start("The removal", pipeline.remove, workspace, doomed)


@widgets.cached
def _findings(data: Data) -> list[Section]:
    sections = list(quality(data))
    for title, sql in LOSSES.items():
        rows = data.query(
            f"{sql} where dataset = $1 and is_latest_version order by all limit {LISTED_ROWS}", data.dataset
        )
        if len(rows):
            text = f"The first {LISTED_ROWS:,}." if len(rows) == LISTED_ROWS else ""
            sections.append(Section(title, text, table=rows))
    return sections


def _quality(workspace: Workspace) -> None:
    name = picker.dataset(list(dict(picker.built(workspace))))
    widgets.caption(f"The dataset {name}. Choose another in the side bar.")
    widgets.sections(_findings(Data(workspace, Manifest.read(workspace), name)))


def _history(workspace: Workspace) -> None:
    runs = [
        (run.started_at[:16], run.command, run.seconds, run.outcome, run.message)
        for run in recent_runs(workspace, LISTED_RUNS)
    ]
    schema = ["started", "command", "seconds", "outcome", "message"]
    widgets.table(pl.DataFrame(runs, schema, orient="row", infer_schema_length=None), "runs")
