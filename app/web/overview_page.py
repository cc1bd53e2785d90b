"""The first page: a crash dataset's totals and trends, and what the studies have found."""

import streamlit as st

from blackspot.app import studies
from blackspot.app.report import overview
from blackspot.app.report.breakdown import MEASURES
from blackspot.app.report.scope import Scope
from blackspot.app.studies.base import Data, Section
from blackspot.app.web import picker, widgets
from blackspot.ml.study import silent
from blackspot.warehouse.database import kept_open
from blackspot.warehouse.manifest import Manifest
from blackspot.warehouse.workspace import Workspace

totals = widgets.cached(overview.totals)


@widgets.cached
def _sections(data: Data, covered: Scope, measure: str, years: overview.Years) -> tuple[Section | None, list[Section]]:
    return overview.trend(data, covered, measure, years), overview.breakdowns(data, covered, measure, years)


def show(workspace: Workspace) -> None:
    opened = picker.head(workspace, "Overview", ["crashes"])
    if opened:
        _crashes(*opened)
    _findings(Manifest.read(workspace), opened[0].dataset if opened else None)


def _crashes(data: Data, covered: Scope) -> None:
    years = picker.period(covered)
    found = totals(data, covered, years)
    with st.sidebar:
        _report(data)
    widgets.figures(overview.figures(found))
    measures = {MEASURES[name].label: name for name in found.drop_nulls("total")["measure"]}
    if measures:
        trend, breakdowns = _sections(data, covered, measures[widgets.tabs(list(measures), "count")], years)
        if trend:
            widgets.section(trend)
        for cell, section in widgets.grid(breakdowns, 2, gap="large"):
            with cell:
                widgets.section(section)
    widgets.caption(overview.method(covered))


def _report(data: Data) -> None:
    def make(as_page: bool) -> bytes:
        from blackspot.app.report import contents, layout

        with kept_open():
            chapters = list(contents.chapters(data.workspace, [data.dataset], silent))
        return layout.page(chapters, "", silent) if as_page else layout.workbook(chapters)

    widgets.caption("This dataset in full, with its studies:")
    with st.container(horizontal=True):
        widgets.download("Report", lambda: make(as_page=True), f"{data.dataset}-report.html")
        widgets.download("Workbook", lambda: make(as_page=False), f"{data.dataset}-report.xlsx")


def _findings(manifest: Manifest, dataset: str | None) -> None:
    widgets.heading("Questions")
    for cell, (name, question) in widgets.grid(studies.QUESTIONS.items(), 2):
        runs = [saved for saved in manifest.studies if saved.study == name]
        saved = min(runs, key=lambda saved: saved.dataset != dataset, default=None)
        with cell.container(border=True, height="stretch", gap="xsmall"):
            address = {"dataset": saved.dataset} if saved else None
            st.page_link(st.session_state.pages[name], label=f"**{question}**", query_params=address)
            widgets.caption(f"{saved.dataset}: {saved.summary[0]}" if saved and saved.summary else "Not run yet.")
