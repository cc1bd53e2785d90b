"""One row a driver: the paper's 33 features, further ones, and those known after the first seconds."""

import polars as pl

from blackspot.ml.driving.neighbours import RANGE_M
from blackspot.ml.driving.tracks import Clock

HARSH_MPS2 = 2.5
EARLY_S = 5.0
SHORTEST_TTC_S = 0.1
NOTICEABLE = 0.001
"""Samples of a measure at or under this are left out of its quartiles, which would otherwise be zero."""

MEASURES = {
    "following": "inverse_ttc",
    "steering": "yaw_rate_dps",
    "lane_change": "change_inverse_ttc",
    "jerk": "jerk_mps3",
}
"""The four behaviours, and the sample column that measures each."""


def _summaries(signal: str, extreme: str = "max") -> dict[str, pl.Expr]:
    values = pl.col(signal)
    return {
        f"mean_{signal}": values.mean(),
        f"{extreme}_{signal}": values.max() if extreme == "max" else values.min(),
        f"sd_{signal}": values.std(),
    }


def _towards(neighbour: str) -> dict[str, pl.Expr]:
    return _summaries(f"{neighbour}_closing_mps") | _summaries(f"{neighbour}_gap_m", "min")


_OWN_LANE = {
    **_summaries("speed_mps"),
    **_summaries("speeding_up_mps2"),
    **_summaries("braking_mps2", "min"),
    **_summaries("yaw_deg"),
    **_towards("leader"),
    "harsh_acceleration_share": pl.col("is_harsh_acceleration").mean(),
    "harsh_braking_share": pl.col("is_harsh_braking").mean(),
    "speeding_share": pl.col("is_speeding").mean(),
}
_TARGET_LANE = _towards("target_leader") | _towards("target_follower")
_MOTION = {
    **_summaries("jerk_mps3"),
    **_summaries("yaw_rate_dps"),
    **_summaries("inverse_ttc"),
    "min_headway_s": pl.col("leader_headway_s").min(),
    "max_drac_mps2": pl.col("leader_drac_mps2").max(),
    "length_m": pl.col("length_m").first(),
    "is_from_ramp": ~pl.col("is_through").first(),
}
_PASSAGE = _summaries("change_inverse_ttc") | {"samples": pl.len()}
_SURROUNDINGS = {
    "lanes_from_ramp": pl.col("lanes_from_ramp").last(),
    "last_speed_mps": pl.col("speed_mps").last(),
    "traffic_vehicles": pl.col("traffic_vehicles").last(),
    "traffic_slowest_mps": pl.col("traffic_slowest_mps").last(),
    "ramp_vehicles": pl.col("ramp_vehicles").last(),
}

PAPER_FEATURES = [*_OWN_LANE, *_TARGET_LANE]
EXTENDED_FEATURES = [*PAPER_FEATURES, *_MOTION, *_summaries("change_inverse_ttc"), "duration_s", "lane_changes"]
EARLY_FEATURES = [f"early_{name}" for name in (*_OWN_LANE, *_MOTION, *_SURROUNDINGS)]


def model_inputs(drivers: pl.DataFrame, features: list[str]) -> pl.DataFrame:
    """Features with no nulls. A neighbour who was never there counts as far away and not closing."""

    def when_absent(name: str) -> float:
        return RANGE_M if name.endswith(("gap_m", "headway_s")) and "sd_" not in name else 0.0

    # Rounding keeps the last bits of arithmetic, which depend on where the origin lies, out of the trees.
    return drivers.select(pl.col(name).cast(pl.Float64).fill_null(when_absent(name)).round(4) for name in features)


def _inverse(ttc_s: pl.Expr) -> pl.Expr:
    return (1 / ttc_s.clip(SHORTEST_TTC_S)).fill_null(0)


def with_measures(samples: pl.DataFrame, changing: pl.DataFrame) -> pl.DataFrame:
    """Add inverse TTC to the leader, and during a lane change its largest value over the three neighbours."""
    samples = samples.with_columns(inverse_ttc=_inverse(pl.col("leader_ttc_s")))
    worst = changing.select(
        pl.max_horizontal(
            _inverse(pl.min_horizontal("target_leader_ttc_s", "target_follower_ttc_s")),
            samples["inverse_ttc"].gather(changing["row"]),
        )
    )
    return samples.with_columns(
        change_inverse_ttc=pl.zeros(samples.height, eager=True).scatter(changing["row"], worst.to_series())
    )


def driver_features(
    samples: pl.DataFrame, changing: pl.DataFrame, clock: Clock, speed_limit_kmh: float
) -> pl.DataFrame:
    """Features of each vehicle with a sample marked `is_scored`. A sample's `age` is the frames since it entered.

    The columns `<behaviour>_early` and `<behaviour>_later` list the noticeable samples of each measure, because the
    thresholds that turn them into a score are known only once every recording has been measured.
    """
    acceleration, age = pl.col("acceleration_mps2"), pl.col("age")
    signals = samples.with_columns(
        is_early=age < clock.frames(EARLY_S),
        speeding_up_mps2=pl.when(acceleration > NOTICEABLE).then(acceleration),
        braking_mps2=pl.when(acceleration < -NOTICEABLE).then(acceleration),
        is_harsh_acceleration=acceleration.round(6) > HARSH_MPS2,
        is_harsh_braking=acceleration.round(6) < -HARSH_MPS2,
        is_speeding=pl.col("speed_mps").round(6) > round(speed_limit_kmh / 3.6, 6),
    )
    scored = signals.lazy().filter("is_scored")
    whole = scored.group_by("vehicle_id").agg(
        **_OWN_LANE,
        **_MOTION,
        **_PASSAGE,
        carriageway=pl.col("carriageway").first(),
        start_s=clock.time_s(pl.col("frame").first()),
        end_s=clock.time_s(pl.col("frame").last()),
        later_samples=(~pl.col("is_early")).sum(),
    )
    # Smoothing looks ahead. A sample counts as early only if all that went into it happened in the first seconds.
    early = (
        scored.filter(age < max(1, clock.frames(EARLY_S) - clock.reach(3)))
        .join(_traffic(samples), on=["frame", "carriageway"], how="left", maintain_order="left")
        .group_by("vehicle_id")
        .agg(**{f"early_{name}": value for name, value in (_OWN_LANE | _MOTION | _SURROUNDINGS).items()})
    )
    changes = changing.lazy().filter("is_scored").group_by("vehicle_id")
    parts = [
        early,
        changes.agg(**_TARGET_LANE, lane_changes=pl.col("change").n_unique(), has_merged=pl.col("is_merge").any()),
    ]
    for behaviour, signal in MEASURES.items():
        for part, is_part in (("early", pl.col("is_early")), ("later", ~pl.col("is_early"))):
            noticeable = scored.filter(is_part, pl.col(signal) > NOTICEABLE).group_by("vehicle_id")
            parts.append(noticeable.agg(pl.col(signal).cast(pl.Float32).alias(f"{behaviour}_{part}")))
    drivers, *others = pl.collect_all([whole, *parts], engine="in-memory")
    for other in others:
        drivers = drivers.join(other, on="vehicle_id", how="left")
    return drivers.with_columns(
        pl.col("vehicle_id").cast(pl.String),
        pl.col("lane_changes").fill_null(0),
        pl.col("has_merged").fill_null(False),
        pl.col(pl.List(pl.Float32)).fill_null([]),
        duration_s=pl.col("samples") * clock.step_s,
    )


def _traffic(samples: pl.DataFrame) -> pl.LazyFrame:
    return (
        samples.lazy()
        .group_by("frame", "carriageway")
        .agg(
            traffic_vehicles=pl.len(),
            traffic_slowest_mps=pl.col("speed_mps").min(),
            ramp_vehicles=(~pl.col("is_through")).sum(),
        )
    )
