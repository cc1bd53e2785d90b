"""Conflicts and lane changes as events: who, when, where and how close."""

import polars as pl

from blackspot.ml.driving.surrogates import box_ttc, pair_up, post_encroachment
from blackspot.ml.driving.tracks import Clock

SAME_CONFLICT_S = 2.0
"""Spells of low TTC between the same two vehicles that are closer than this are one conflict."""

PAIRS = {
    "leader": ("row", "leader"),
    "target_leader": ("row", "target_leader"),
    "target_follower": ("target_follower", "row"),
}
"""For each neighbour, the columns with the rows of the vehicle behind and the vehicle ahead."""

PLACE = ("carriageway", "station_m", "offset_m", "x_m", "y_m", "speed_mps")


def find_conflicts(samples: pl.DataFrame, changing: pl.DataFrame, clock: Clock, ttc_s: float) -> pl.DataFrame:
    """One row a conflict, described at its lowest TTC. `vehicle_id` is the vehicle behind, `other_id` the one ahead."""

    def close(frame: pl.DataFrame, neighbour: str, manoeuvre: pl.Expr) -> pl.DataFrame:
        behind, ahead = PAIRS[neighbour]
        return frame.filter(pl.col(f"{neighbour}_ttc_s") < ttc_s).select(
            *(pl.col(f"{neighbour}_{name}").alias(name) for name in ("ttc_s", "gap_m", "drac_mps2", "headway_s")),
            behind=pl.col(behind).cast(pl.Int32),
            ahead=pl.col(ahead).cast(pl.Int32),
            manoeuvre=manoeuvre.cast(pl.Int8),
        )

    moments = pl.concat(
        [
            close(samples, "leader", pl.lit(0)),
            close(changing, "target_leader", 1 + pl.col("is_merge")),
            close(changing, "target_follower", 1 + pl.col("is_merge")),
        ]
    )
    vehicle, other = pl.col("vehicle_id").to_physical(), pl.col("other_id").to_physical()
    events = (
        moments.hstack(samples.select("vehicle_id", "frame", "lane", *PLACE)[moments["behind"]])
        .with_columns(
            other_id=samples["vehicle_id"].gather(moments["ahead"]),
            other_speed_mps=samples["speed_mps"].gather(moments["ahead"]),
        )
        .with_columns(pair=pl.min_horizontal(vehicle, other).cast(pl.Int64) * 2**32 + pl.max_horizontal(vehicle, other))
        .sort("pair", "frame")
        .with_columns(
            event=((pl.col("pair").diff() != 0) | (pl.col("frame").diff() > max(1, clock.frames(SAME_CONFLICT_S))))
            .fill_null(True)
            .cum_sum()
        )
        .group_by("event", maintain_order=True)
        .agg(
            pl.exclude("drac_mps2", "headway_s", "manoeuvre").get(pl.col("ttc_s").round(6).arg_min()),
            pl.col("manoeuvre").max(),
            max_drac_mps2=pl.col("drac_mps2").max(),
            min_headway_s=pl.col("headway_s").min(),
            first_frame=pl.col("frame").min(),
            last_frame=pl.col("frame").max(),
        )
    )
    return events.select(
        pl.col("vehicle_id", "other_id").cast(pl.String),
        pl.col("manoeuvre").replace_strict({0: "following", 1: "lane change", 2: "merge"}, return_dtype=pl.String),
        clock.time_s(pl.col("frame")).alias("time_s"),
        clock.time_s(pl.col("first_frame")).alias("start_s"),
        clock.time_s(pl.col("last_frame")).alias("end_s"),
        pl.col("ttc_s").alias("min_ttc_s"),
        box_ttc(pair_up(samples, events["behind"], events["ahead"])),
        post_encroachment(samples, events["behind"], events["ahead"], clock.step_s),
        *("max_drac_mps2", "min_headway_s", "gap_m", "lane", *PLACE, "other_speed_mps"),
    )


def describe_lane_changes(
    samples: pl.DataFrame, changes: pl.DataFrame, changing: pl.DataFrame, clock: Clock
) -> pl.DataFrame:
    """One row a lane change, with the gaps accepted and the follower's post-encroachment time."""
    lowest = changing.group_by("change").agg(
        min_ttc_s=pl.min_horizontal("target_leader_ttc_s", "target_follower_ttc_s").min()
    )
    crossings = changing.filter(pl.col("row") == pl.col("crossing"))
    return changes.join(lowest, on="change", maintain_order="left").select(
        pl.col("vehicle_id").cast(pl.String),
        clock.time_s(pl.col("frame")).alias("time_s"),
        *("is_merge", "from_lane", pl.col("lane").alias("to_lane"), *PLACE, "min_ttc_s"),
        post_encroachment(samples, crossings["target_follower"], crossings["row"], clock.step_s),
        leader_id=samples["vehicle_id"].gather(crossings["target_leader"]).cast(pl.String),
        follower_id=samples["vehicle_id"].gather(crossings["target_follower"]).cast(pl.String),
        leader_gap_m=crossings["target_leader_gap_m"],
        follower_gap_m=crossings["target_follower_gap_m"],
    )
