"""Predictions from a stored model, for crashes and for sections of road."""

import numpy as np
import polars as pl

from blackspot.ml.severity.inputs import ANY, Input, Inputs, with_straights
from blackspot.ml.severity.model import SeverityModel, chance_interval
from blackspot.ml.study import Progress, StudyError, silent

GEOMETRY = ("curve_radius_m", "grade_pct", "curve", "grade")
CURVE_BELOW_M, SLOPE_FROM_PCT = 4000, 2
"""Where the warehouse draws these lines. A prediction runs no build, so a test holds the two together."""

SECTION_KM = 0.5
MAX_SECTIONS = 2000


def predict(rows: pl.DataFrame, model: SeverityModel, progress: Progress = silent) -> pl.DataFrame:
    """A row of predictions for each row of crashes or road sections, whose columns are those of the crashes view.

    An input with no column, or with a value that training never met, is averaged over the mix of training crashes.
    Road sections, which have geometry and no `crash_id`, also get an interval.
    """
    is_road = "crash_id" not in rows.columns and any(name in rows.columns for name in GEOMETRY)
    rows = with_implied_columns(rows, is_road)
    given = [one for one in model.inputs.each if one.name in rows.columns]
    if not given:
        raise StudyError(f"The file has none of the model's inputs. Name its columns as: {', '.join(model.ranking)}.")
    if absent := [name for name in model.ranking if name not in rows.columns]:
        progress(f"Averaging over the inputs that the file lacks: {', '.join(absent)}")

    if is_road and not set(GEOMETRY) & set(model.inputs.names):
        progress("The training crashes record no curves or grades, so geometry makes no difference to these answers")

    rows = rows.with_columns(_as_trained(rows[one.name], one) for one in given)
    matrix, unseen = model.inputs.encoding.matrix(rows), []
    for one, cells in zip(model.inputs.each, matrix.T, strict=True):
        if one.name not in rows.columns:
            cells[:] = ANY
            continue
        is_unseen = ~np.isfinite(cells) & rows[one.name].is_not_null().to_numpy()
        cells[is_unseen if one.is_often_unknown else ~np.isfinite(cells)] = ANY
        unseen.append(pl.when(pl.Series(is_unseen)).then(pl.lit(one.name)))

    answers = model.with_refits(matrix) if is_road else model.probabilities(matrix)
    levels, severe = model.outcome.levels, model.severe(answers)
    columns = {"p_severe": severe[0]}
    if is_road:
        columns["p_severe_lower"], columns["p_severe_upper"] = chance_interval(severe)
    columns |= {f"p_{level.replace(' ', '_')}": answers[0, :, i] for i, level in enumerate(levels)}
    return pl.DataFrame(columns).with_columns(
        likeliest_level=pl.Series(levels).gather(answers[0].argmax(axis=1)),
        unseen_inputs=pl.concat_str(unseen, separator=", ", ignore_nulls=True).replace("", None),
    )


def road_sections(crashes: pl.DataFrame, inputs: Inputs) -> pl.DataFrame:
    """The busiest routes every half kilometre, with the geometry that their crashes record."""
    geometry = [name for name in GEOMETRY if name in inputs.names]
    numbers = [pl.lit(None, pl.Float64).alias(name) for name in ("km_post", *GEOMETRY[:2])]
    blanks = [*numbers, pl.lit(None, pl.String).alias("route")]
    located = crashes.with_columns(blank for blank in blanks if blank.meta.output_name() not in crashes.columns).select(
        *dict.fromkeys([*GEOMETRY[:2], *geometry]),
        route=pl.col("route").cast(pl.String).fill_null("unnamed road"),
        km_post=(pl.col("km_post") / SECTION_KM).floor() * SECTION_KM,
    )
    return (
        located.filter(pl.col("km_post").is_not_null() & bool(geometry))
        .group_by("route", "km_post")
        .agg(pl.all().drop_nulls().mode().sort().first(), crashes=pl.len().cast(pl.Int64))
        .sort(-pl.col("crashes").sum().over("route"), "route", "km_post")
        .head(MAX_SECTIONS)
    )


def road_profile(sections: pl.DataFrame, model: SeverityModel) -> pl.DataFrame:
    """Severity along the `road_sections`."""
    geometry = [name for name in GEOMETRY if name in model.inputs.names]
    wanted = dict.fromkeys(("p_severe", "p_severe_lower", "p_severe_upper"), pl.Float64)
    chances = predict(sections.select(geometry), model).select(*wanted) if sections.height else pl.DataFrame({}, wanted)
    return sections.select("route", "km_post", pl.col(GEOMETRY[:2]).cast(pl.Float64), "crashes").hstack(chances)


def with_implied_columns(rows: pl.DataFrame, is_road: bool) -> pl.DataFrame:
    """Fills in what other columns already say, since averaging over it would contradict them."""
    implied: dict[str, pl.Expr] = {}
    if "collision_type" in rows.columns:
        implied |= {f"has_{who}": pl.col("collision_type") == who for who in ("pedestrian", "cyclist")}
    if "crashed_at" in rows.columns:
        implied |= {"weekday": pl.col("crashed_at").dt.weekday(), "month": pl.col("crashed_at").dt.month()}
    if "curve_radius_m" in rows.columns:
        # An alignment table leaves the radius of a straight blank.
        radius = pl.col("curve_radius_m").abs().fill_null(0) if is_road else pl.col("curve_radius_m").abs()
        is_curve = radius.is_between(0, CURVE_BELOW_M, closed="none")
        implied["curve"] = pl.when(is_curve).then(pl.lit("curve")).when(~is_curve).then(pl.lit("straight"))
    if "grade_pct" in rows.columns:
        direction = pl.col("grade_pct").sign() * (pl.col("grade_pct").abs() >= SLOPE_FROM_PCT)
        implied["grade"] = direction.cast(pl.Int8, strict=False).replace_strict(
            {-1: "downhill", 0: "level", 1: "uphill"}
        )
    return with_straights(rows.with_columns(**{name: way for name, way in implied.items() if name not in rows.columns}))


def _as_trained(column: pl.Series, one: Input) -> pl.Series:
    """Categories in any letter case, and numbers that arrive as text."""
    if column.dtype != pl.String:
        return column
    text = column.str.strip_chars().replace("", None)
    if one.edges is not None:
        return text.cast(pl.Float64)
    spellings = dict(zip(map(str.lower, one.states + one.values), one.values * 2, strict=True))
    return text.str.to_lowercase().replace(spellings)
