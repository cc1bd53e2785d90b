"""The SQL console, with worked examples and the warehouse's tables."""

import time

import polars as pl
import streamlit as st

from blackspot.app.report import manual
from blackspot.app.web import console, picker, widgets
from blackspot.warehouse.database import published
from blackspot.warehouse.errors import DataError, counted
from blackspot.warehouse.workspace import Workspace

catalogue = widgets.cached(manual.catalogue)


def show(workspace: Workspace) -> None:
    if not picker.warehouse_head(workspace, "SQL"):
        return
    tables = catalogue(workspace)
    examples = {recipe.title: recipe for recipe in manual.recipes() if recipe.tables <= set(tables["table"])}

    def take_example() -> None:
        if st.session_state.example:
            st.session_state.query = st.session_state.asked = examples[st.session_state.example].sql

    st.selectbox("Worked examples", examples, None, key="example", on_change=take_example, placeholder="Choose one")
    if "query" not in st.session_state:
        st.session_state.pop("asked", None)
    with st.form("console", border=False):
        hint = "select * from datasets"
        sql = st.text_area("Query", key="query", height=220, placeholder=hint, **widgets.IN_ADDRESS)
        with st.container(horizontal=True, vertical_alignment="center"):
            is_asked = st.form_submit_button("Run", type="primary", icon=":material/play_arrow:")
            widgets.caption(f"One SELECT, in DuckDB's SQL, for up to {console.SECONDS:g} s and {console.ROWS:,} rows.")
    # A form's field goes on returning what was last sent, even after an example has been put in it.
    if is_asked or "asked" not in st.session_state:
        st.session_state.asked = sql
    sql = st.session_state.asked
    if (recipe := examples.get(st.session_state.example)) and recipe.sql == sql:
        widgets.text(recipe.about)
    if sql.strip():
        _result(workspace, sql, is_asked)
    _browser(tables)


def _result(workspace: Workspace, sql: str, is_asked: bool) -> None:
    key = (sql, published(workspace))
    if is_asked or st.session_state.get("answered") != key:
        started = time.monotonic()
        outcome: pl.DataFrame | str
        with st.spinner("Running the query", show_time=True):
            try:
                outcome = console.run(workspace, sql)
            except DataError as error:
                outcome = str(error)
            st.session_state.answered, st.session_state.answer = key, (outcome, time.monotonic() - started)
    outcome, seconds = st.session_state.answer
    if isinstance(outcome, str):
        widgets.notice(outcome, "error")
        return
    if len(outcome) > console.ROWS:
        cut = f"The result goes on past {console.ROWS:,} rows, and is cut there, in the downloads too."
        widgets.notice(f"{cut} {console.ELSEWHERE}", "warning")
    else:
        widgets.caption(f"{counted(len(outcome), 'row')} in {seconds:.1f} s")
    widgets.table(outcome.head(console.ROWS), "result", raw=True)


def _browser(tables: pl.DataFrame) -> None:
    widgets.heading("Tables")
    left, right = st.columns(2)
    with left:
        name = widgets.choose(
            "Table", tables["table"].unique(maintain_order=True).to_list(), "table", default="crashes"
        )
    with right:
        word = widgets.words("Or find a column in any table", "find").strip().lower()
    if word:
        has_word = (
            pl.concat_str("column", "description", separator=" ").str.to_lowercase().str.contains(word, literal=True)
        )
        widgets.table(tables.filter(has_word).select("table", "column", "type", "description"), "columns")
    else:
        own = tables.filter(table=name)
        widgets.text(own["about"][0].replace("`", ""))
        widgets.table(own.select("column", "type", "description"), "columns")
