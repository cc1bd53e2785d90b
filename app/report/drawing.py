"""Breakdowns and trends as charts with their sentences, the same on the pages and in the report."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from blackspot.app import charts
from blackspot.app.report.breakdown import MEASURES, Answer, Question, yearly
from blackspot.app.report.scope import Scope
from blackspot.app.report.values import in_order, in_words
from blackspot.app.studies.base import Section

DRAWN_VALUES = 24
UPRIGHT = ("year", "month", "weekday", "hour")


def _style(table: pl.DataFrame, name: str) -> dict[str, Any]:
    bounds = {"lower": "lower", "upper": "upper"} if "lower" in table.columns and table["lower"].count() else {}
    return {"title": MEASURES[name].label, "format": MEASURES[name].format, **bounds}


def _listed(items: Sequence[object]) -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last


def trend(found: Answer, question: Question, covered: Scope) -> Section:
    name, measure = question.measure, MEASURES[question.measure]
    table = yearly(found.table.drop_nulls("year"), name, covered, question.years)
    whole = table.filter(~pl.col("is_part_year")).drop_nulls(name)
    sentences = []
    if len(whole):
        sentences.append(_latest(table, whole, name))
    if part := table.filter("is_part_year")["year"].to_list():
        sentences.append(f"There are records for only part of {_listed(part)}: drawn pale, and left out of the mean.")
    drawn = table.with_columns(in_words(table["year"].cast(pl.String), covered.part_years))
    chart = charts.columns(
        drawn, "year", name, faded="is_part_year", mean="five_year_mean", name_title="", **_style(table, name)
    )
    return Section(f"{measure.label} by year", " ".join(sentences), chart, table, found.sql)


def _latest(table: pl.DataFrame, whole: pl.DataFrame, name: str) -> str:
    """The latest whole year against the five before it, or else against the last one loaded."""
    measure, row = MEASURES[name], whole.row(-1, named=True)
    year, now = row["year"], row[name]
    sentence = f"{year}{', the latest whole year' * (len(table) > 1)}: {now:{measure.format}}"
    before, when = (
        next(iter(table.filter(year=year - 1)["five_year_mean"]), None),
        f"the mean of {year - 5} to {year - 1}",
    )
    if before is None and len(whole) > 1:
        before, when = whole.select(name, "year").row(-2)
    if not before:
        return f"{sentence}."
    change = now / before - 1
    if abs(change) < 0.005:
        return f"{sentence}, level with {when}."
    is_chance = (
        row["lower"] <= before <= row["upper"] if row.get("lower") is not None else abs(now - before) < 2 * before**0.5
    )
    compared = f"{abs(change):.0%} {'above' if change > 0 else 'below'} {when} ({before:{measure.format}})"
    return f"{sentence}, {compared}{', which chance could explain' * is_chance}."


def breakdown(
    found: Answer, question: Question, covered: Scope, labels: Sequence[str], note: str = "", most: int = DRAWN_VALUES
) -> Section:
    name, by, measure = question.measure, list(question.by), MEASURES[question.measure]
    table = found.table.with_columns(in_words(found.table[column], covered.part_years) for column in by)
    has_sentence = len(by) == 1 and not measure.is_share and bool(found.table.drop_nulls(by)[name].sum())
    # The sentence says how much is unknown, and a long bar for it would dwarf the others.
    drawn = known = table.filter(found.table[by[0]].is_not_null()) if has_sentence else table
    weight = "records" if measure.is_share else name
    for column in by:
        if column not in UPRIGHT:
            sizes = known.group_by(column, maintain_order=True).agg(pl.sum(weight))
            largest = sizes.sort(weight, descending=True, maintain_order=True).head(most)
            drawn = drawn.join(largest, on=column, how="semi", maintain_order="left")
    sentences = [_leader(known, float(table[name].sum()), name, by[0]) if has_sentence else "", note]
    if len(drawn) < len(known):
        sentences.append(f"The chart shows the {most} largest groups.")
    title = f"{measure.label} by {_listed([label[0].lower() + label[1:] for label in labels])}"
    chart = _chart(drawn, found.table, name, by, labels, covered.part_years) if len(drawn) else None
    return Section(title, " ".join(filter(None, sentences)), chart, table, found.sql)


def _leader(known: pl.DataFrame, everything: float, name: str, attribute: str) -> str:
    total = float(known[name].sum())
    value, most = known.sort(name, descending=True, nulls_last=True, maintain_order=True).select(attribute, name).row(0)
    lead = f"Highest: {f'{value:0>2}:00 to {value:0>2}:59' if attribute == 'hour' else value}, with"
    if attribute == "severity" and (severe := known.filter(pl.col("severity").is_in(["fatal", "serious"]))).height:
        lead, most = "Fatal or serious:", severe[name].sum()
    unknown = 1 - total / everything
    base = f" of the known; {unknown:.0%} are unknown" if unknown >= 0.005 else ""
    return f"{lead} {most:,.0f} ({most / total:.{0 if most / total >= 0.1 else 1}%}{base})."


def _chart(
    drawn: pl.DataFrame, coded: pl.DataFrame, name: str, by: list[str], labels: Sequence[str], part_years: Sequence[int]
) -> Any:
    style, first = _style(drawn, name), by[0]
    plain = {key: style[key] for key in ("title", "format")}
    upright: dict[str, Any] = {"name_title": "Hour of the day" if first == "hour" else ""}
    if first == "year":
        drawn, upright["faded"] = drawn.with_columns(_part=pl.col("year").str.ends_with("(part)")), "_part"
    if by in (["hour"], ["month"]):  # An hour or month without crashes keeps its place.
        every = in_words(pl.Series(first, range(24) if first == "hour" else range(1, 13)).cast(pl.String))
        drawn = every.to_frame().join(drawn, on=first, how="full", coalesce=True, maintain_order="left_right")
    if len(by) == 1:
        if first in UPRIGHT:
            return charts.columns(drawn, first, name, **upright, **style)
        return charts.bars(drawn, first, name, colour=first if first.startswith("severity") else None, **style)
    second = by[1]
    groups = drawn[second].n_unique()
    if first in UPRIGHT and groups <= 8 and not MEASURES[name].is_share:
        return charts.columns(drawn, first, name, colour=second, **upright, **plain)
    if groups <= 6 and len(drawn) <= 60:
        return charts.bars(drawn, first, name, colour=second, **style)
    across = in_words(in_order(coded, [second])[second], part_years).unique(maintain_order=True).to_list()
    return charts.heat_map(drawn, second, first, name, x_order=across, x_title=labels[1], y_title=labels[0], **plain)
