"""A crash dataset's headline figures, trend and breakdowns, from the summary mart."""

from dataclasses import replace

import polars as pl

from blackspot.app.report import drawing
from blackspot.app.report.breakdown import MEASURES, Answer, Question, answer, period_sql
from blackspot.app.report.scope import Scope
from blackspot.app.report.values import in_order
from blackspot.app.studies.base import Data, Section
from blackspot.warehouse.database import literal

HEADLINES = ("crashes", "killed", "seriously_injured")
ATTRIBUTES = ("month", "hour", "severity", "alignment", "cause", "weather")
DRAWN_VALUES = 10
Years = tuple[int, ...] | None


def _summary(data: Data, covered: Scope, question: Question) -> Answer:
    name, years, (by,) = question.measure, question.years, question.by or ("all",)
    is_one_period = by == "year" or years is None or len(years) == 1
    if covered.is_survey and not is_one_period:
        # The years share their sampling units, so their errors cannot be added.
        found = answer(data, covered, question)
        return replace(found, table=found.table.select(*question.by, name, "lower", "upper"))
    amounts = f"{name}, {name}_lower as lower, {name}_upper as upper" if covered.is_survey else name
    group = {"all": "", "year": "year, "}.get(by, f"value as {by}, ")
    period = period_sql(data.dataset, years)
    if years is None:
        period += " and year is not null" if by == "year" else " and period = 'all'"
    sql = (
        f"select {group}{amounts if is_one_period else f'sum({name}) as {name}'}\nfrom crash_summary\n"
        f"where {period} and attribute = {literal('all' if by == 'year' else by)}\n"
        + "group by all\n" * (not is_one_period)
        + f"order by {'year' if by == 'year' else f'{name} desc, 1'}"
    )
    return Answer(in_order(data.query(sql).with_columns(pl.col(question.by).cast(pl.String)), question.by), sql)


def totals(data: Data, covered: Scope, years: Years = None) -> pl.DataFrame:
    """Columns: measure, total, lower, upper (the interval of a survey) and note."""
    quality = "select attribute, records from data_quality where dataset = $1 and finding = 'value not recorded'"
    lacking = dict(data.query(f"{quality} and table_name = 'crashes'", data.dataset).rows())
    rows = []
    for name in HEADLINES:
        found = next(iter(_summary(data, covered, Question(name, years=years)).table.to_dicts()), {})
        total, lower, upper = found.get(name), found.get("lower"), found.get("upper")
        notes = [f"estimate; 95% interval {lower:,.0f} to {upper:,.0f}"] if lower is not None else []
        if total is None:
            notes = ["not recorded" if found else "no data for this period"]
        elif name in lacking:
            notes.append(f"not recorded for {lacking[name]:,} of the dataset's crashes")
        rows.append((name, total, lower, upper, "; ".join(notes)))
    schema = {"measure": pl.String, "total": pl.Float64, "lower": pl.Float64, "upper": pl.Float64, "note": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def figures(found: pl.DataFrame) -> list[tuple[str, str, str]]:
    return [
        (MEASURES[name].label, "–" if total is None else f"{total:,.0f}", note)
        for name, total, _, _, note in found.rows()
    ]


def trend(data: Data, covered: Scope, measure: str, years: Years = None) -> Section | None:
    if len([year for year in covered.years if years is None or year in years]) < 2:
        return None
    question = Question(measure, ("year",), years=years)
    return drawing.trend(_summary(data, covered, question), question, covered)


def breakdowns(data: Data, covered: Scope, measure: str, years: Years = None) -> list[Section]:
    """One for each attribute of the mart that the dataset records."""
    chosen = [year for year in covered.years if years is None or year in years]
    whole = tuple(year for year in chosen if year not in covered.part_years)
    sections = []
    for attribute in ATTRIBUTES:
        question, note = Question(measure, (attribute,), years=years), ""
        if attribute == "month" and len(whole) < len(chosen):
            question = replace(question, years=whole or years)
            note = "Part-years are left out." if whole else "The data does not cover every month in full."
        found = _summary(data, covered, question)
        if found.table.drop_nulls([attribute, measure]).height > (attribute in ("severity", "month")):
            sections.append(drawing.breakdown(found, question, covered, [attribute], note, DRAWN_VALUES))
    return sections


def method(covered: Scope) -> str:
    counting = (
        "The data is a sample. Totals are weighted estimates, and lines are 95% intervals from the survey's design."
        if covered.is_survey
        else "Each crash is counted once, as its latest record has it."
    )
    return f"{counting} A share of crashes is not a risk: it also reflects how much traffic meets each condition."
