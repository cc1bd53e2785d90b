"""The page's benefit-cost form."""

from typing import Any

import polars as pl
from pydantic import ValidationError

from blackspot.app import charts
from blackspot.app.studies.base import Results
from blackspot.app.studies.screening import sections
from blackspot.app.studies.screening.options import Options
from blackspot.app.web import widgets
from blackspot.ml.screening.benefit_cost import appraise
from blackspot.ml.screening.options import Countermeasure

LABELS = {
    "cmf": "Crash modification factor",
    "cmf_se": "The factor's standard error",
    "cost": "Cost of building",
    "service_life": "Service life (years)",
    "discount_rate": "Discount rate (fraction)",
    "affected_share": "Affected share (fraction)",
}


def _label(name: str) -> str:
    return LABELS.get(name, charts.label(name))


def _form(saved: Options, places: int) -> tuple[dict[str, Any], str]:
    """The countermeasure's figures, and the ranks as typed."""
    given = {}
    *cells, (last_cell, _) = widgets.grid([*Countermeasure.model_fields, "ranks"], 4)
    for cell, name in cells:
        field, value = Countermeasure.model_fields[name], getattr(saved, name)
        is_whole = field.annotation is int
        style: dict[str, Any] = {} if is_whole else {"format": "%.10g", "step": 1000.0 if "cost" in name else 0.01}
        default = value if is_whole or value is None else float(value)
        with cell:
            given[name] = widgets.number(_label(name), name, default=default, help=field.description, **style)
    with last_cell:
        first = f"1-{min(saved.top, places)}"
        return given, widgets.words("At the ranks", "ranks", default=first, help="Such as 3, or 1-10.")


def show(results: Results, places: pl.DataFrame) -> None:
    widgets.caption("Give all costs in one currency and one year's prices.")
    given, ranks = _form(Options.model_validate(results.saved.options), places.height)
    first, _, last = ranks.replace(" ", "").partition("-")
    is_range = first.isdecimal() and (last or first).isdecimal()
    chosen = places[max(int(first), 1) - 1 : int(last or first)] if is_range and len(ranks) < 20 else places.clear()
    if None in (given["cmf"], given["cost"], given["crash_cost"]):
        widgets.notice("Give the crash modification factor, the cost of building and the cost of a crash.")
        return
    if chosen.is_empty():
        widgets.notice(f"Give a rank, or a range of ranks, from 1 to {places.height:,}.", "error")
        return
    try:
        measure = Countermeasure.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as invalid:
        error = invalid.errors()[0]
        where = "".join(f"{_label(str(name))}: " for name in error["loc"])
        widgets.notice(where + error["msg"].removeprefix("Value error, "), "error")
        return
    found = appraise(chosen, results.table("screening_overview"), measure)
    widgets.section(sections.priced(found.tables["benefit_cost"], ""))
    widgets.sentences(found.summary)
