"""Predictions from a stored model, for crashes and for sections of road."""

import numpy as np
import polars as pl

from blackspot.ml.severity.inputs import ANY, Input, Inputs, with_straights
from blackspot.ml.severity.model import SeverityModel, chance_interval
from blackspot.ml.study import Progress, StudyError, silent

GEOMETRY = ("curve_radius_m", "grade_pct", "curve", "grade")
SECTION_KM = 0.5
MAX_SECTIONS = 2000


def predict(rows: pl.DataFrame, model: SeverityModel, progress: Progress = silent) -> pl.DataFrame:
    """A row of predictions for each row of crashes or road sections, whose columns are those of the crashes view.

    An input with no column, or with a value that training never met, is averaged over the mix of training crashes.
    Road sections, which have geometry and no `crash_id`, also get an interval.
    """
    is_road = are_sections(rows)
    rows = _with_implied_columns(rows)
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


def are_sections(rows: pl.DataFrame) -> bool:
    return "crash_id" not in rows.columns and any(name in rows.columns for name in GEOMETRY)


def _radius(rows: pl.DataFrame) -> pl.Expr:
    """An alignment table leaves the radius of a straight blank, unless another column says which are straights."""
    radius = pl.col("curve_radius_m")
    return radius.fill_null(0) if are_sections(rows) and "curve" not in rows.columns else radius


def with_curve_and_grade(rows: pl.DataFrame, curve_below_m: float, slope_from_pct: float) -> pl.DataFrame:
    """Adds the words for a radius and a gradient, which a model may have been trained on in their place."""
    if "curve_radius_m" in rows.columns and "curve" not in rows.columns:
        is_curve = _radius(rows).abs().is_between(0, curve_below_m, closed="none")
        rows = rows.with_columns(curve=pl.when(is_curve).then(pl.lit("curve")).when(~is_curve).then(pl.lit("straight")))
    if "grade_pct" in rows.columns and "grade" not in rows.columns:
        direction = pl.col("grade_pct").sign() * (pl.col("grade_pct").abs() >= slope_from_pct)
        words = {-1: "downhill", 0: "level", 1: "uphill"}
        rows = rows.with_columns(grade=direction.cast(pl.Int8, strict=False).replace_strict(words))
    return rows


def _with_implied_columns(rows: pl.DataFrame) -> pl.DataFrame:
    """Fills in what other columns already say, since averaging over it would contradict them."""
    implied: dict[str, pl.Expr] = {}
    if "collision_type" in rows.columns:
        implied |= {f"has_{who}": pl.col("collision_type") == who for who in ("pedestrian", "cyclist")}
    if "crashed_at" in rows.columns:
        implied |= {"weekday": pl.col("crashed_at").dt.weekday(), "month": pl.col("crashed_at").dt.month()}
    if "curve_radius_m" in rows.columns:
        rows = rows.with_columns(_radius(rows))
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
