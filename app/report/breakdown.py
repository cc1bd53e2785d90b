"""Any measure of crashes by any attributes, with its 95% interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from blackspot.app import charts
from blackspot.app.report.scope import Scope
from blackspot.app.report.values import in_order, in_words
from blackspot.app.studies.base import Data
from blackspot.ml import survey
from blackspot.warehouse.database import identifier, literal

PROBED_ROWS = 100_000
LISTED_VALUES = 500
MEAN_YEARS = 5
FURTHER_ATTRIBUTES = {
    "year": "year",
    "casualty_grade": "casualty grade",
    "has_pedestrian": "pedestrian involved",
    "has_cyclist": "cyclist involved",
    "has_alcohol": "alcohol involved",
    "vehicles": "number of vehicles",
    "automation": "automation",
    "district": "district",
    "route": "route",
    "street": "street",
    "site_id": "site",
}


@dataclass(frozen=True)
class Measure:
    label: str
    sql: str
    """One crash's amount; null where it is not recorded."""
    needs: tuple[str, ...] = ()
    is_share: bool = False

    @property
    def format(self) -> str:
        return ".1%" if self.is_share else ",.0f"


_SEVERE = "(severity_group = 'killed or seriously injured')::int"
MEASURES = {
    "crashes": Measure("Crashes", "1"),
    "killed": Measure("People killed", "killed", ("killed",)),
    "seriously_injured": Measure("People seriously injured", "seriously_injured", ("seriously_injured",)),
    "killed_or_seriously_injured": Measure(
        "People killed or seriously injured", "(killed + seriously_injured)", ("killed", "seriously_injured")
    ),
    "injured": Measure("People injured", "injured", ("injured",)),
    "fatal_crashes": Measure("Fatal crashes", "(severity = 'fatal')::int", ("severity",)),
    "fatal_or_serious_crashes": Measure("Fatal or serious crashes", _SEVERE, ("severity",)),
    "fatal_or_serious_share": Measure("Share of crashes that are fatal or serious", _SEVERE, ("severity",), True),
    "pedestrian_crashes": Measure("Crashes with a pedestrian", "has_pedestrian::int", ("has_pedestrian",)),
    "cyclist_crashes": Measure("Crashes with a cyclist", "has_cyclist::int", ("has_cyclist",)),
}


@dataclass(frozen=True)
class Question:
    measure: str = "crashes"
    by: tuple[str, ...] = ()
    filters: tuple[tuple[str, tuple[str | None, ...]], ...] = ()
    """Attributes, each with the values to keep. None is unknown."""
    years: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Answer:
    table: pl.DataFrame
    """The attributes as text, then the measure under its own name, and `lower` and `upper` where there are any."""
    sql: str


def recorded(data: Data, covered: Scope) -> tuple[dict[str, str], list[str]]:
    """The attributes, with their labels, and the measures for which the dataset has values."""
    mapped = data.query(
        "select distinct attribute, is_extra, data_type from dataset_columns where dataset = $1 and kind = 'crashes'"
        " and (table_name = 'crashes' or not is_extra) order by all",
        data.dataset,
    )
    extras = mapped.filter("is_extra", pl.col("data_type").is_in(["text", "integer", "boolean"]))["attribute"]
    labels = FURTHER_ATTRIBUTES | dict(data.query("select attribute, label from attributes").rows())
    labels |= {name: charts.label(name) for name in extras}
    needed = dict.fromkeys([*labels, *(column for measure in MEASURES.values() for column in measure.needs)])
    probe = f"select {', '.join(map(identifier, needed))} from crashes where dataset = $1 limit {PROBED_ROWS}"
    counts = data.query(f"select count(columns(*)) from ({probe})", data.dataset).row(0)
    present = {name for name, count in zip(needed, counts, strict=True) if count}
    if covered.records > PROBED_ROWS:
        present |= set(mapped["attribute"])
    attributes = {name: text[0].upper() + text[1:] for name, text in labels.items() if name in present}
    measures = [name for name, measure in MEASURES.items() if present.issuperset(measure.needs)]
    return dict(sorted(attributes.items(), key=lambda item: item[1])), measures


def values_of(data: Data, attribute: str) -> dict[str, str | None]:
    """The attribute's commonest values, in their own order, by the words that show them."""
    column = identifier(attribute)
    sql = f"""select {column}::varchar as {column} from (select {column}, count(*) as n from crashes where dataset = $1
        group by all order by n desc, 1 limit {LISTED_VALUES})"""
    found = in_order(data.query(sql, data.dataset).sort(attribute), [attribute])[attribute]
    return dict(zip(in_words(found), found, strict=True))


def period_sql(dataset: str, years: Sequence[int] | None) -> str:
    condition = f"dataset = {literal(dataset)}"
    return condition if years is None else f"{condition} and year in ({', '.join(map(str, years)) or 'null'})"


def _filter_sql(attribute: str, values: Sequence[str | None]) -> str:
    known = ", ".join(literal(value) for value in values if value is not None)
    tests = [f"{identifier(attribute)} in ({known})"] * bool(known) + [f"{identifier(attribute)} is null"] * (
        None in values
    )
    return f"({' or '.join(tests)})" if tests[1:] else tests[0]


def answer(data: Data, covered: Scope, question: Question) -> Answer:
    return answers(data, covered, question, [question.by])[0]


def with_trend(data: Data, covered: Scope, question: Question) -> list[Answer]:
    return answers(data, covered, question, [question.by, ("year",)])


def answers(data: Data, covered: Scope, question: Question, groupings: Sequence[Sequence[str]]) -> list[Answer]:
    """The question under each grouping, from one pass over the crashes."""
    measure, name = MEASURES[question.measure], question.measure
    period = period_sql(data.dataset, question.years)
    filters = [_filter_sql(*pair) for pair in question.filters]
    source = "\nfrom crashes\nwhere " + "\n    and ".join([period, *filters]) + "\ngroup by all"
    amount = "weight" if measure.sql == "1" else f"weight * {measure.sql}"
    base = f"sum(weight) filter ({measure.sql} is not null)" if measure.is_share else "1"
    counts = ["count(*) as records", *[f"count(*) - count({measure.sql}) as not_recorded"] * bool(measure.needs)]
    columns = [identifier(column) for column in dict.fromkeys(column for by in groupings for column in by)]
    as_text = "".join(f"{column}::varchar as {column}, " for column in columns)
    sums = [f"sum({amount}) as _total", f"{base} as _base", f"sum({amount} * {amount}) as _squares", *counts]
    cells = data.query(f"""select {as_text} columns('^(_total|_base|_squares|records|not_recorded)$')
        from (select {", ".join([*columns, *sums])} {source})""")
    if covered.is_survey:
        # The filters mark a domain, so that sampling units with no such crash still count in the variance.
        rows = data.query(f"""select {as_text} weight, stratum, psu, {measure.sql} as _measured,
            {" and ".join(filters) or "true"} as _chosen from crashes where {period}""")
    tallies = ["records", *["not_recorded"] * bool(measure.needs)]
    value = pl.when(pl.col("_total").count() > 0).then(pl.sum("_total") / (pl.sum("_base") if measure.is_share else 1))
    found = []
    for by in map(list, groupings):
        table = cells.group_by(*by, _all=pl.col("records") > 0).agg(value.alias(name), pl.sum("_squares", *tallies))
        if covered.is_survey:
            table = _with_design_intervals(table, rows, by, measure.is_share)
        else:
            table = _with_chance_intervals(table, name, measure.is_share)
        bounds = pl.when(pl.col(name).is_not_null()).then(pl.col("lower", "upper").fill_nan(None))
        table = table.select(*by, name, bounds, *tallies)
        table = table.sort([name, *by], descending=[True] + [False] * len(by), nulls_last=True)
        selected = [*map(identifier, by), f"sum({amount}){f' / {base}' * measure.is_share} as {name}", *counts]
        found.append(Answer(in_order(table, by), "select\n    " + ",\n    ".join(selected) + source + "\norder by all"))
    return found


def _with_design_intervals(table: pl.DataFrame, rows: pl.DataFrame, by: list[str], is_share: bool) -> pl.DataFrame:
    # An unknown value is a group like any other here, so the groups go by number.
    groups = table.with_row_index("_cell")
    rows = (
        rows.join(groups.select("_cell", *by), on=by, how="left", nulls_equal=True)
        if by
        else rows.with_columns(_cell=pl.lit(0, pl.UInt32))
    )
    if not rows.filter("_chosen")["_measured"].count():
        return table.with_columns(lower=pl.lit(None, pl.Float64), upper=pl.lit(None, pl.Float64))
    if is_share:
        found = survey.shares(rows, "_measured", ["_cell"], where=pl.col("_chosen"))
        if (found["_measured"] == 1).any():
            found = found.filter(_measured=1)
        else:
            found = found.with_columns(lower=1 - pl.col("upper"), upper=1 - pl.col("lower"))
    else:
        found = survey.totals(rows, ["_cell"], value="_measured", where=pl.col("_chosen"))
    return groups.join(found.select("_cell", "lower", "upper"), on="_cell", how="left")


def _with_chance_intervals(table: pl.DataFrame, name: str, is_share: bool) -> pl.DataFrame:
    """A full count has no sampling error; these say how far chance alone would move it in a like period."""
    value = table[name].to_numpy()
    with np.errstate(all="ignore"):
        if is_share:
            lower, upper = survey.wilson(value, (table["records"] - table["not_recorded"]).to_numpy())
        else:
            # The exact Poisson interval, scaled for casualties, who come several to a crash.
            clump = np.where(value > 0, table["_squares"].to_numpy() / value, 1)
            lower, upper = (clump * end for end in survey.garwood(value / clump))
    return table.with_columns(lower=lower, upper=upper)


def yearly(table: pl.DataFrame, name: str, covered: Scope, years: Sequence[int] | None) -> pl.DataFrame:
    """A row for every year of the period, with the mean of the five whole years that end in it.

    A loaded year in which nothing matched is zero; a year that was never loaded is empty.
    """
    shown = [year for year in covered.years if years is None or year in years]
    span = range(shown[0], shown[-1] + 1) if shown else range(0)
    frame = pl.DataFrame({"year": span}, {"year": pl.Int64}).join(
        table.with_columns(pl.col("year").cast(pl.Int64), _found=True), on="year", how="left", maintain_order="left"
    )
    is_zero = pl.col("_found").is_null() & pl.col("year").is_in(shown) & (not MEASURES[name].is_share)
    return (
        frame.with_columns(pl.when(is_zero).then(0).otherwise(name).alias(name))
        .with_columns(is_part_year=pl.col("year").is_in(covered.part_years))
        .with_columns(five_year_mean=pl.when(~pl.col("is_part_year")).then(name).rolling_mean(MEAN_YEARS))
        .drop("_found")
    )
