"""Tracks that run through each other, which would otherwise be a recording's worst conflicts."""

import polars as pl

from blackspot.ml.driving.conflicts import PAIRS, PLACE
from blackspot.ml.driving.surrogates import pair_up
from blackspot.ml.driving.tracks import Clock

NEAR_MISS_S = 1.0
PASS_THROUGH_S = 10.0


def set_aside_pass_throughs(
    samples: pl.DataFrame, changing: pl.DataFrame, clock: Clock
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Both frames without the measures that lead up to a pass-through, and the pass-throughs themselves."""
    near_misses = pl.concat(
        _pairs(samples if name == "leader" else changing, name, pl.col(f"{name}_ttc_s") < NEAR_MISS_S) for name in PAIRS
    )
    errors = _find_pass_throughs(samples, near_misses, clock)
    for name in ("target_leader", "target_follower"):
        changing = _blanked(samples, changing, name, errors, clock)
    listed = errors.select(pl.col("vehicle_id", "other_id").cast(pl.String), "time_s", *PLACE)
    return _blanked(samples, samples, "leader", errors, clock), changing, listed


def _find_pass_throughs(placed: pl.DataFrame, near_misses: pl.DataFrame, clock: Clock) -> pl.DataFrame:
    """The moments at which one vehicle's centre enters another's box, soon after a near miss.

    Cars that crash do not pass through each other: this is the tracker's doing, and no evidence about the drivers.
    `near_misses` has the rows `behind` and `ahead`.
    """
    behind, ahead, later = pl.col("behind"), pl.col("ahead"), pl.col("later")
    ends = placed["last_row"]
    together = pl.min_horizontal(
        ends.gather(near_misses["behind"]) - behind,
        ends.gather(near_misses["ahead"]) - ahead,
        clock.frames(PASS_THROUGH_S),
    )
    steps = (
        near_misses.with_columns(together=together)
        .with_row_index("miss")
        .with_columns(later=pl.int_ranges(pl.col("together") + 1))
        .explode("later")
        .with_columns(behind + later, ahead + later)
    )
    is_inside = pl.all_horizontal(
        pl.col(apart).abs() < pl.max_horizontal(size, f"other_{size}") / 2
        for apart, size in (("ahead_m", "length_m"), ("left_m", "width_m"))
    )
    level = (
        steps.filter(pair_up(placed, steps["behind"], steps["ahead"]).select(is_inside).to_series())
        .unique("miss", keep="first")
        .unique(["behind", "ahead"])
    )
    return placed.select("vehicle_id", "frame", *PLACE)[level["behind"]].with_columns(
        clock.time_s(pl.col("frame")).alias("time_s"), other_id=placed["vehicle_id"].gather(level["ahead"])
    )


def _pairs(frame: pl.DataFrame, neighbour: str, where: pl.Expr) -> pl.DataFrame:
    behind, ahead = PAIRS[neighbour]
    pairs = frame.select(at=pl.int_range(pl.len()), behind=behind, ahead=ahead).cast(pl.Int64)
    return pairs.filter(frame.select(where).to_series())


def _blanked(
    placed: pl.DataFrame, frame: pl.DataFrame, neighbour: str, errors: pl.DataFrame, clock: Clock
) -> pl.DataFrame:
    """Blank the measures towards this neighbour in the seconds before the two pass through each other."""
    if not errors.height:
        return frame
    pairs = _pairs(frame, neighbour, pl.col(neighbour).is_not_null())
    tainted = (
        pairs.hstack(placed.select("vehicle_id", "frame")[pairs["behind"]])
        .with_columns(other_id=placed["vehicle_id"].gather(pairs["ahead"]))
        .join(errors.select("vehicle_id", "other_id", level_frame="frame"), on=["vehicle_id", "other_id"])
        .filter((pl.col("level_frame") - pl.col("frame")).is_between(0, clock.frames(PASS_THROUGH_S)))
    )
    is_sound = ~pl.int_range(pl.len()).is_in(tainted["at"].implode())
    return frame.with_columns(pl.when(is_sound).then(pl.col(f"^{neighbour}_.*$")).name.keep())
