"""Which crashes count, how much each weighs, and the period that they cover."""

from datetime import date

import polars as pl

from blackspot.ml.screening.options import RankBy, ScreeningOptions

COLUMNS: dict[str, type[pl.DataType]] = {
    **dict.fromkeys(["crash_id", "site_id", "route"], pl.String),
    **dict.fromkeys(["street", "district", "severity"], pl.Categorical),
    **dict.fromkeys(["year", "month", "killed", "injured"], pl.Int32),
    **dict.fromkeys(["latitude", "longitude", "km_post", "weight"], pl.Float64),
    **dict.fromkeys(["has_pedestrian", "has_cyclist"], pl.Boolean),
    "crashed_at": pl.Datetime,
}
"""The columns of the `crashes` view that ranking reads."""

_FATAL = pl.col("severity") == "fatal"
_KSI = _FATAL | (pl.col("severity") == "serious")
_INJURY = _KSI | pl.col("severity").is_in(["minor", "possible"]) | (pl.col("injured") > 0)
COUNTED: dict[RankBy, pl.Expr] = {
    "all": pl.repeat(True, pl.len()),
    "ksi": _KSI.fill_null(False),
    "injury": _INJURY.fill_null(False),
    "pedestrian": pl.col("has_pedestrian").fill_null(False),
    "cyclist": pl.col("has_cyclist").fill_null(False),
}
NOUNS: dict[RankBy, str] = {
    "all": "crashes",
    "ksi": "fatal or serious crashes",
    "injury": "injury crashes",
    "pedestrian": "pedestrian crashes",
    "cyclist": "cyclist crashes",
}

# A file that starts on 9 January is a whole year in which nothing happened for eight days.
WHOLE_YEAR = 0.9
# A year with less than this share of the busiest one's crashes holds only mistyped dates and stragglers.
STRAY_YEAR = 0.02


def is_graded(crashes: pl.DataFrame) -> bool:
    """Not every file tells serious injuries from slight ones."""
    return bool((crashes["severity"] == "serious").any() or (crashes["severity"] == "fatal").fill_null(False).all())


def with_columns(frame: pl.DataFrame, columns: dict[str, type[pl.DataType]]) -> pl.DataFrame:
    """The frame with each of the columns in its type, and null where the caller left it out."""
    return frame.with_columns(
        (pl.col(name) if name in frame.columns else pl.repeat(None, frame.height)).cast(dtype).alias(name)
        for name, dtype in columns.items()
    )


def in_period(frame: pl.DataFrame, options: ScreeningOptions) -> pl.DataFrame:
    if options.first_year is not None:
        frame = frame.filter(pl.col("year") >= options.first_year)
    if options.last_year is not None:
        frame = frame.filter(pl.col("year") <= options.last_year)
    return frame


def prepare(crashes: pl.DataFrame, options: ScreeningOptions) -> pl.DataFrame:
    """The period's crashes, each with its `score`: its severity weight if it counts, else 0."""
    weight = (
        pl.when(_FATAL)
        .then(options.fatal_weight)
        .when(_KSI)
        .then(options.serious_weight)
        .when(_INJURY)
        .then(options.injury_weight)
        .otherwise(1)
    )
    crashes = with_columns(crashes, COLUMNS).with_columns(
        pl.col("year").fill_null(pl.col("crashed_at").dt.year()), pl.col("latitude", "longitude").fill_nan(None)
    )
    return in_period(crashes, options).with_columns(score=(weight * COUNTED[options.rank_by]).cast(pl.Int64))


def days(crashes: pl.DataFrame) -> pl.DataFrame:
    """The `first` and `last` day on which each crash can have happened."""
    year, month = pl.col("year"), pl.col("month")
    months = (
        crashes.select(year, month)
        .unique()
        .with_columns(
            first=pl.date(year, month.fill_null(1), 1), last=pl.date(year, month.fill_null(12), 1).dt.month_end()
        )
    )
    return (
        crashes.select(year, month, day=pl.col("crashed_at").dt.date())
        .join(months, on=["year", "month"], how="left", nulls_equal=True, maintain_order="left")
        .select(first=pl.coalesce("day", "first"), last=pl.coalesce("day", "last"))
    )


def years_covered(crashes: pl.DataFrame) -> dict[int, float]:
    """The part of each calendar year that the file covers. A year with no crash at all was not loaded."""
    in_year = crashes["year"].drop_nulls().value_counts()
    years = in_year.filter(pl.col("count") >= STRAY_YEAR * pl.max("count"))["year"].sort()
    dates = crashes.lazy().select("year", "month", pl.col("crashed_at").dt.date()).unique().collect()
    dates = dates.filter(pl.col("year").is_in(years.implode()))
    start, end = days(dates).select(pl.col("first").min(), pl.col("last").max()).row(0)
    if start is None:
        return {}
    covered = {}
    for year in years:
        part = ((min(end, date(year, 12, 31)) - max(start, date(year, 1, 1))).days + 1) / 365
        if part > 0:
            covered[year] = 1.0 if part >= WHOLE_YEAR else part
    return covered
