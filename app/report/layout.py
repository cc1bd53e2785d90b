"""A report as one HTML file with no scripts and no links out, or as a workbook."""

import base64
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from importlib.metadata import version
from itertools import tee
from pathlib import Path
from typing import Any

import jinja2
import polars as pl

from blackspot.app import charts, exports
from blackspot.app.report import overview
from blackspot.app.report.contents import Chapter
from blackspot.app.studies.base import Section
from blackspot.warehouse.workspace import Progress

PRINTED_ROWS = 25
CHART_WIDTH, CHART_HEIGHT = 720, 180
SYNTHETIC = "Synthetic data: it describes no real road."


def _sized(chart: Any) -> dict[str, Any]:
    spec = charts.specification(chart) | {"width": CHART_WIDTH}
    return spec | {"height": CHART_HEIGHT} if spec.get("height") == charts.HEIGHT else spec


def _cells(column: pl.Series) -> list[str]:
    if column.dtype.is_numeric():
        decimals = charts.decimals(column)
        format = ".2g" if decimals is None else f"{',' * charts.is_amount(column.name)}.{decimals}f"
    else:
        format = "%Y-%m-%d %H:%M" if column.dtype == pl.Datetime else ""
    return ["" if value is None or value != value else f"{value:{format}}" for value in column]


def _printed(frame: pl.DataFrame) -> dict[str, Any]:
    shown = charts.yes_or_no(exports.flat(frame.head(PRINTED_ROWS)))
    return {
        "headers": [charts.label(name) for name in shown.columns],
        "is_number": [dtype.is_numeric() for dtype in shown.dtypes],
        "rows": list(zip(*map(_cells, shown), strict=True)),
        "total": len(frame),
    }


def page(chapters: Iterable[Chapter], title: str, progress: Progress, map_charts: Callable = map) -> bytes:
    """With a process pool's `map`, each chapter's charts are drawn while the next is still being written."""
    import vl_convert

    ahead, chapters = tee(chapters)
    sections = (section for chapter in ahead for part in chapter.parts for section in part.sections)
    specifications = (_sized(section.chart) for section in sections if section.chart is not None)
    drawings = map_charts(partial(vl_convert.vegalite_to_svg, allowed_base_urls=[]), specifications)

    def picture(section: Section) -> str:
        """The template asks in the same order. An image, not inline, so that nothing in a chart can act on the page."""
        progress(f"Drawing {section.title}")
        return "data:image/svg+xml;base64," + base64.b64encode(next(drawings).encode()).decode()

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"picture": picture, "printed": _printed, "figures": overview.figures}
    template = environment.from_string(Path(__file__).with_name("report.html").read_text(encoding="utf-8"))
    about = {"written": datetime.now(), "version": version("blackspot"), "synthetic": SYNTHETIC}
    return template.render(title=title or "Road safety report", chapters=list(chapters), **about).encode()


def workbook(chapters: Iterable[Chapter]) -> bytes:
    """Contents, headline figures and findings, then every table whole, on a sheet named by its number."""
    listed, totals, findings = [], [], []
    sheets: dict[str, pl.DataFrame] = {}
    for chapter in chapters:
        name = chapter.dataset + " (synthetic)" * chapter.is_synthetic
        findings += [(name, "Scope", " · ".join(covered.facts())) for covered in chapter.scopes]
        if chapter.totals is not None:
            totals.append(chapter.totals.select(pl.lit(name).alias("dataset"), pl.all()))
        for part in chapter.parts:
            texts = [part.warning, *part.summary, part.note, *(s.text for s in part.sections if s.table is None)]
            findings += [(name, part.title, text) for text in texts if text]
            for section in part.sections:
                if section.table is not None:
                    number = len(sheets) + 1
                    sheets[f"{number} {section.title}"] = section.table.select(
                        pl.repeat(name, pl.len()).alias("dataset"), pl.exclude("dataset")
                    )
                    listed.append((number, name, part.title, section.title, section.text))
    front = {"Contents": pl.DataFrame(listed, ["sheet", "dataset", "part", "table", "finding"], orient="row")}
    front |= {"Headline figures": pl.concat(totals)} if totals else {}
    front["Findings"] = pl.DataFrame(findings, ["dataset", "part", "finding"], orient="row")
    return exports.to_workbook(front | sheets)
