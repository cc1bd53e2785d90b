"""What every page is built from. Streamlit reads most strings as Markdown; all text given to these stays text."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any, Literal, ParamSpec, TypeVar, cast

import polars as pl
import streamlit as st

from blackspot.app import charts, exports
from blackspot.app.studies.base import Data, Results, Section
from blackspot.warehouse.database import published
from blackspot.warehouse.workspace import Workspace, digest

SHOWN_ROWS = 10_000
IN_ADDRESS: dict[str, Any] = {"bind": "query-params"}
T = TypeVar("T")
P = ParamSpec("P")


def is_read_only() -> bool:
    return bool(os.environ.get("BLACKSPOT_READ_ONLY"))


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """Share a function's result among visitors until the `Results`, `Data` or `Workspace` given to it changes."""
    keys: dict[Any, Callable[[Any], Any]] = {
        Workspace: published,
        Data: lambda data: (published(data.workspace), data.dataset),
        Results: lambda results: (published(results.workspace), results.saved.result_id),
    }
    cache = st.cache_resource(max_entries=32, hash_funcs=keys, show_spinner="Working")
    return cast(Callable[P, T], cache(function))


def plain(text: object) -> str:
    """Text for the label of a Streamlit widget, tab or expander."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))


def heading(title: str, level: int = 2) -> None:
    st.html(f'<h{level} class="bs-heading">{escape(title)}</h{level}>')


def text(body: str) -> None:
    st.html(f'<p class="bs-text">{escape(body)}</p>')


def caption(body: str) -> None:
    st.html(f'<p class="bs-caption">{escape(body)}</p>')


def notice(body: str, kind: Literal["info", "success", "warning", "error"] = "info") -> None:
    role = "alert" if kind == "error" else "status"
    st.html(f'<div class="bs-notice bs-{kind}" role="{role}">{escape(body)}</div>')


def sentences(items: Sequence[str]) -> None:
    st.html(f'<ul class="bs-findings">{"".join(f"<li>{escape(item)}</li>" for item in items)}</ul>')


def figures(items: Sequence[Sequence[str]]) -> None:
    """Headline numbers in a row, each a label, a value and optionally a note."""
    cards = ("".join(f"<div>{escape(part)}</div>" for part in item) for item in items)
    st.html(f'<div class="bs-figures">{"".join(f"<div class=bs-figure>{card}</div>" for card in cards)}</div>')


def _unique(name: str) -> str:
    """A key for an element that may stand twice on a page. The shell empties the count on each run."""
    drawn = st.session_state.setdefault("drawn", {})
    drawn[name] = drawn.get(name, 0) + 1
    return f"{digest(name)}-{drawn[name]}"


def download(label: str, content: bytes | Callable[[], bytes], file_name: str) -> None:
    """Give a function to make the file only when it is asked for."""
    name = re.sub(r"[^\w.-]+", "-", file_name).strip("-.")
    style: dict[str, Any] = {"icon": ":material/download:", "type": "tertiary", "on_click": "ignore"}
    st.download_button(plain(label), content, name, key=_unique(f"download {name}"), **style)


def table(
    frame: pl.DataFrame,
    name: str = "table",
    *,
    formats: Mapping[str, str] | None = None,
    select: bool = False,
    raw: bool = False,
) -> int | None:
    """A table with its downloads. With `select`, returns the number of the row that the visitor has picked.

    `formats` gives columns a format of `st.column_config.NumberColumn`, such as "percent" or "%.1f". Headers are put
    in words unless the table is `raw`.
    """
    shown = exports.flat(frame.head(SHOWN_ROWS))
    shown = shown if raw else charts.yes_or_no(shown)
    config = {}
    for column in shown:
        title = column.name if raw else charts.label(column.name)
        if column.dtype.is_numeric():
            format: Any = (formats or {}).get(column.name) or (None if raw else _number_format(column))
            config[column.name] = st.column_config.NumberColumn(title, format=format, width=_width(column, title, raw))
        else:
            config[column.name] = st.column_config.Column(title)
    picking: dict[str, Any] = {"on_select": "rerun", "selection_mode": "single-row"} if select else {}
    event: Any = st.dataframe(
        shown, hide_index=True, column_config=config, placeholder="", key=_unique(f"table {name}"), **picking
    )
    with st.container(horizontal=True, vertical_alignment="center", key=f"downloads-{_unique('downloads')}"):
        download("CSV", lambda: exports.to_csv(frame), f"{name}.csv")
        if len(frame) <= exports.SHEET_ROWS:
            download("Excel", lambda: exports.to_workbook({name: frame}), f"{name}.xlsx")
        if len(frame) > SHOWN_ROWS:
            caption(f"The first {SHOWN_ROWS:,} of {len(frame):,} rows are shown. The downloads hold them all.")
    return next((row for row in event.selection.rows if row < len(shown)), None) if select else None


def _width(column: pl.Series, title: str, raw: bool) -> int | None:
    """The grid measures only a few rows, and would cut the leading digits off a longer number further down."""
    largest: Any = column.cast(pl.Float64).abs().max()
    characters = len(f"{largest or 0:,.{4 if raw and column.dtype.is_float() else 2 * column.dtype.is_float()}f}")
    return 8 * characters + 24 if characters > len(title) else None


def _number_format(column: pl.Series) -> str:
    decimals = charts.decimals(column)
    return "%.2g" if decimals is None else f"%{',' * charts.is_amount(column.name)}.{decimals}f"


def chart(figure: Any, sql: str = "", *, data: pl.DataFrame | None = None, name: str = "table") -> None:
    """A chart, with the table behind it and its SQL folded away below."""
    if figure is not None:
        st.vega_lite_chart(spec=charts.specification(figure), theme=None, width="stretch", key=_unique(f"chart {name}"))
    if data is not None or sql:
        title = " and ".join(["Table"] * (data is not None) + ["SQL"] * bool(sql))
        folded = st.expander(title, type="compact", key=_unique(f"behind {name}"), on_change="rerun")
        if folded.open:
            with folded:
                if data is not None:
                    table(data, name)
                if sql:
                    st.code(sql, language="sql", wrap_lines=True)


def section(finding: Section) -> None:
    heading(finding.title)
    if finding.text:
        text(finding.text)
    name = finding.title.lower()[:60]
    if finding.chart is None and finding.table is not None:
        table(finding.table, name)
    chart(finding.chart, finding.sql, data=None if finding.chart is None else finding.table, name=name)


def sections(findings: Sequence[Section]) -> None:
    for finding in findings:
        section(finding)


def grid(items: Iterable[T], across: int, **style: Any) -> Iterator[tuple[Any, T]]:
    """Each item with a cell of its own, filling rows from the left."""
    for number, item in enumerate(items):
        if number % across == 0:
            cells = st.columns(across, **style)
        yield cells[number % across], item


def tabs(names: Sequence[str], key: str = "view") -> str:
    """A row of tabs. Returns the open one's name, so that only its content is worked out."""
    drawn = st.tabs(list(names), key=key, on_change="rerun", **IN_ADDRESS)
    return next((name for name, tab in zip(names, drawn, strict=True) if tab.open), names[0])


def choose(label: str, options: Sequence[T], key: str, *, default: T | None = None, **more: Any) -> T:
    """One of the options. As with the inputs below, `key` names it in the address, and `more` goes to Streamlit."""
    index = next((number for number, option in enumerate(options) if option == default), 0)
    return cast(T, st.selectbox(plain(label), options, more.pop("index", index), key=key, **IN_ADDRESS, **more))


def choose_many(label: str, options: Sequence[T], key: str, *, default: Sequence[T] = (), **more: Any) -> list[T]:
    return st.multiselect(plain(label), options, list(default), key=key, **IN_ADDRESS, **more)


def slider(label: str, low: Any, high: Any, key: str, *, default: Any = None, **more: Any) -> Any:
    """A pair as `default` asks for a range."""
    value = low if default is None else default
    return value if low >= high else st.slider(plain(label), low, high, value, key=key, **IN_ADDRESS, **more)


def number(label: str, key: str, *, default: Any = None, **more: Any) -> Any:
    return st.number_input(plain(label), value=default, key=key, **IN_ADDRESS, **more)


def toggle(label: str, key: str, *, default: bool = False, **more: Any) -> bool:
    return st.toggle(plain(label), default, key=key, **IN_ADDRESS, **more)


def words(label: str, key: str, *, default: str = "", **more: Any) -> str:
    return st.text_input(plain(label), default, key=key, **IN_ADDRESS, **more)


def upload(label: str, key: str, **more: Any) -> Path | None:
    """A visitor's file, kept until the app stops. A read-only app offers no upload."""
    from blackspot.app.web.uploads import held

    file = None if is_read_only() else st.file_uploader(plain(label), key=key, **more)
    return held([file])[0] if file else None
