"""The frame around every study's page: its stored runs, their summary, and the form that runs it."""

import streamlit as st

from blackspot.app import pipeline, studies
from blackspot.app.studies.base import DEFAULT_RUN, Data, Results
from blackspot.app.web import jobs, picker, study_form, widgets
from blackspot.warehouse.manifest import Manifest
from blackspot.warehouse.workspace import Workspace

LEADING_SENTENCES = 3


def show(workspace: Workspace, name: str) -> None:
    stored = [saved for saved in Manifest.read(workspace).studies if saved.study == name]
    studied = list(dict.fromkeys(saved.dataset for saved in stored))
    opened = picker.head(workspace, studies.QUESTIONS[name], studies.study(name).kinds, studied)
    if not opened:
        return
    data = opened[0]
    runs = {saved.run: saved for saved in stored if saved.dataset == data.dataset}
    if not runs:
        _not_run(data, name, studied)
        return
    if not jobs.is_running() and (wanted := st.session_state.pop("wanted_run", "")) in runs:
        st.session_state.run = wanted
    with st.sidebar:
        saved = (
            runs[widgets.choose("Run", list(runs), "run", default=DEFAULT_RUN)]
            if len(runs) > 1
            else next(iter(runs.values()))
        )
        widgets.caption(f"This study ran on {saved.ran_at:%Y-%m-%d at %H:%M}.")
    if data.manifest.is_stale(saved):
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.notice("The data has changed since this study ran. A refresh runs it again.", "warning")
            if not widgets.is_read_only() and st.button("Refresh now", disabled=jobs.is_running()):
                jobs.start("Refresh", pipeline.refresh, workspace)
    widgets.sentences(saved.summary[:LEADING_SENTENCES])
    if rest := saved.summary[LEADING_SENTENCES:]:
        with st.expander(f"More findings and cautions ({len(rest)})", type="compact"):
            widgets.sentences(rest)
    if not widgets.is_read_only():
        with st.expander("Change the options and run again", icon=":material/tune:"):
            study_form.show(data, name, saved)
    results = Results(workspace, data.manifest, data.dataset, saved)
    studies.part(name, "page").show(results)


def _not_run(data: Data, name: str, studied: list[str]) -> None:
    widgets.notice(f"This study has not been run on {data.dataset}.")
    with st.container(horizontal=True):
        for other in studied:
            st.button(widgets.plain(f"See its results for {other}"), on_click=picker.pick, args=[other])
    if not widgets.is_read_only():
        with st.container(border=True):
            study_form.show(data, name, None)
    if show_without_run := getattr(studies.part(name, "page"), "show_without_run", None):
        show_without_run(data)
