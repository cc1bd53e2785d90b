"""The order in which an attribute's values are shown, and the words for them."""

import calendar
from collections.abc import Sequence

import polars as pl

from blackspot.app import charts
from blackspot.warehouse.schema import vocabularies


def _is_ordered(column: pl.Series) -> bool:
    """Whether an attribute's values have an order of their own, as times, counts, bands and severities do."""
    is_banded = column.name.endswith(("_band", "_age_group", "experience")) or column.name.startswith("severity")
    is_counted = column.name not in ("site_id", "route", "district") and column.str.contains(r"^\d{1,4}$").all()
    return is_banded or column.name == "season" or bool(is_counted)


def in_order(table: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """Each attribute in its own order if it has one, else as the rows stand. Unknown comes last."""
    keys = []
    for name in by:
        column, key = pl.col(name), pl.int_range(pl.len()).min().over(name)
        if _is_ordered(table[name]):
            words = vocabularies().get(name) or list(charts.SEVERITY_CLASSES)
            number = pl.when(column.str.starts_with("under")).then(-1).otherwise(column.str.extract(r"(\d+)").cast(int))
            key = column.replace_strict(words, range(len(words)), default=number, return_dtype=pl.Int64)
        keys += [column.is_null(), key]
    return table.sort(keys, maintain_order=True) if keys else table


def in_words(column: pl.Series, part_years: Sequence[int] = ()) -> pl.Series:
    names = {
        "month": {str(n): calendar.month_abbr[n] for n in range(1, 13)},
        "weekday": {str(n + 1): calendar.day_abbr[n] for n in range(7)},
        "year": {str(year): f"{year} (part)" for year in part_years},
    }.get(column.name, {"true": "yes", "false": "no"} if column.name.startswith("has_") else {})
    return column.replace(names).fill_null(charts.UNKNOWN)
