"""A screening as result tables and sentences, which are the same whichever method ran."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from blackspot.ml.screening import counting, diagnosis, later_period
from blackspot.ml.screening.counting import COUNTED, NOUNS
from blackspot.ml.screening.options import ScreeningOptions
from blackspot.ml.study import Findings

RANKING: dict[str, type[pl.DataType]] = {
    "rank": pl.Int64,
    **dict.fromkeys(["site_id", "name"], pl.String),
    "is_black_spot": pl.Boolean,
    "observed": pl.Int64,
    **dict.fromkeys(["predicted", "expected", "excess", "expected_sd"], pl.Float64),
    **dict.fromkeys(["score", "ksi_crashes", "killed"], pl.Int64),
    **dict.fromkeys(["gi_star", "p_adjusted", "years", "aadt", "length_km"], pl.Float64),
    **dict.fromkeys(["reference_group", "setting", "route"], pl.String),
    **dict.fromkeys(["from_km", "to_km", "latitude", "longitude"], pl.Float64),
    "geometry": pl.String,
}


@dataclass
class Screening:
    method: str
    description: str
    places: pl.DataFrame
    site_of: pl.Series | None
    located: np.ndarray | None
    check: later_period.Check = field(default_factory=lambda: later_period.Check([]))
    notes: list[str] = field(default_factory=list)
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    project: Findings = field(default_factory=lambda: Findings([], {}))


def findings(screening: Screening, crashes: pl.DataFrame | None, options: ScreeningOptions) -> Findings:
    noun, places, tables = NOUNS[options.rank_by], screening.places, screening.tables
    overview: dict[str, object] = {"method": screening.method, "rank_by": options.rank_by, "counted": noun}
    shares = dict.fromkeys(["unlocated", "unlocated_killed", "fatal", "serious", "injury", "other"])
    located: list[str] = []
    if crashes is not None and screening.site_of is not None:
        facts = crashes.drop("latitude", "longitude", "km_post", "weight", "crashed_at", "month")
        counted = facts.with_columns(site_id=screening.site_of, located=screening.located).filter(pl.col("score") > 0)
        placed = counted.drop_nulls("site_id")
        places = diagnosis.with_settings(_with_casualties(places, placed, counting.is_graded(crashes)), placed)
        tables["site_crashes"] = placed.select("site_id", "crash_id")
        tables.setdefault("site_trend", _trend(placed, counting.years_covered(crashes)))
        located, shares["unlocated"], shares["unlocated_killed"] = _unlocated(counted, noun)
        shares |= _severity_mix(placed)
        if options.rank_by == "ksi" and not counting.is_graded(crashes):
            located.append("The data marks no crash as serious, so only fatal crashes count. See --rank-by injury.")
    if screening.method == "cells":
        position = pl.format("near {}, {}", pl.col("latitude").round(4), pl.col("longitude").round(4))
        places = places.with_columns(pl.col("name").fill_null(position))
    places = places.with_columns(
        rank=pl.int_range(1, pl.len() + 1), is_black_spot=pl.col("p_adjusted") <= options.false_discovery_rate
    )
    tables["site_ranking"] = places = counting.with_columns(places, RANKING).select(*RANKING)
    tables["screening_overview"] = pl.DataFrame([overview]).with_columns(
        pl.lit(share, pl.Float64).alias(f"{name}_share") for name, share in shares.items()
    )
    if screening.check.scores is not None:
        tables["model_scores"] = screening.check.scores
    worst = places.row(0, named=True)
    name = f" ({worst['name']})" if worst["name"] and worst["name"] not in worst["site_id"] else ""
    summary = [
        f"{places['is_black_spot'].sum():,} of {places.height:,} ranked places are black spots for {noun}, at a false "
        f"discovery rate of {options.false_discovery_rate * 100:g}% (method: {screening.method}).",
        f"First is {worst['site_id']}{name}, with {worst['observed']:,} "
        f"{noun.removesuffix('es') if worst['observed'] == 1 else noun}: {worst['expected']:,.1f} are expected in "
        f"the long run, {worst['excess']:z,.1f} more than at a like place.",
        *located,
        f"Method: {screening.description}.",
        *screening.check.sentences,
        *screening.notes,
    ]
    effect = screening.project.summary
    return Findings(effect[:2] + summary + effect[2:], tables | screening.project.tables)


def _with_casualties(places: pl.DataFrame, placed: pl.DataFrame, is_graded: bool) -> pl.DataFrame:
    """Add deaths and severe crashes, where the data has them, and the street on which most crashes happened."""
    labels = ["street"] if "route" in places.columns else ["street", "route"]
    labels += ["district"] * (placed["district"].drop_nulls().n_unique() > 1)
    totals = placed.group_by("site_id").agg(pl.sum("killed"), ksi_crashes=COUNTED["ksi"].sum())
    for label in labels:
        totals = totals.join(diagnosis.commonest(placed, label), on="site_id", how="left")
    totals = totals.select("site_id", "killed", "ksi_crashes", label=pl.coalesce(labels))
    known = {"killed": placed["killed"].is_not_null().any(), "ksi_crashes": is_graded}
    return (
        counting.with_columns(places, {"name": pl.String})
        .join(totals, on="site_id", how="left", maintain_order="left")
        .with_columns(
            *(pl.when(is_known).then(pl.col(name).fill_null(0)) for name, is_known in known.items()),
            name=pl.coalesce("name", "label"),
        )
    )


def _trend(placed: pl.DataFrame, covered: dict[int, float]) -> pl.DataFrame:
    years = placed.drop_nulls("year").group_by("site_id", "year", maintain_order=True).len("observed")
    return years.cast({"observed": pl.Int64}).with_columns(
        predicted=pl.lit(None, pl.Float64),
        years=pl.col("year").replace_strict(covered, default=0.0, return_dtype=pl.Float64),
    )


def _unlocated(counted: pl.DataFrame, noun: str) -> tuple[list[str], float, float | None]:
    lost = counted.filter(~pl.col("located"))
    share, killed, lost_killed = lost.height / counted.height, int(counted["killed"].sum()), int(lost["killed"].sum())
    deaths = f", and {lost_killed:,} of {killed:,} deaths ({lost_killed / killed:.1%})" if killed else ""
    sentence = f"Not located: {lost.height:,} of {counted.height:,} {noun} ({share:.1%}){deaths}."
    return [sentence], share, lost_killed / killed if killed else None


def _severity_mix(placed: pl.DataFrame) -> dict[str, float]:
    graded = placed.filter(pl.col("severity").is_not_null() | COUNTED["injury"])
    if graded.is_empty():
        return {}
    fatal, ksi, injury = graded.select(
        fatal=(pl.col("severity") == "fatal").fill_null(False).mean(),
        ksi=COUNTED["ksi"].mean(),
        injury=COUNTED["injury"].mean(),
    ).row(0)
    return {"fatal": fatal, "serious": ksi - fatal, "injury": injury - ksi, "other": 1 - injury}
