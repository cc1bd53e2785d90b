"""From one recording's points to its drivers, conflicts and lane changes; and a dataset cut up to fit in memory."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from typing import NamedTuple

import polars as pl

from blackspot.ml.driving.conflicts import describe_lane_changes, find_conflicts
from blackspot.ml.driving.features import driver_features, with_measures
from blackspot.ml.driving.neighbours import Queues, during_lane_changes, find_lane_changes
from blackspot.ml.driving.options import DrivingOptions
from blackspot.ml.driving.points import AnyPoints, FramePoints, Points, WindowJob
from blackspot.ml.driving.road import Road, find_road, place_on_road
from blackspot.ml.driving.surrogates import pair_up, surrogates
from blackspot.ml.driving.tracking_errors import set_aside_pass_throughs
from blackspot.ml.study import Progress, StudyError, silent

COARSEST_STEP_S = 2.0
WINDOW_POINTS = 500_000
OVERLAP_S = 15.0
"""Longer than anything looks ahead or back: smoothing, a lane change, a post-encroachment time."""

LONGEST_PASSAGE_S = 900.0
"""Only this much of a vehicle's stay is scored, or one parked car would stretch its window over the whole day."""

ROAD_VEHICLES = 300


@dataclass(frozen=True)
class Measured:
    drivers: pl.DataFrame
    conflicts: pl.DataFrame
    lane_changes: pl.DataFrame
    tracking_errors: pl.DataFrame


@dataclass(frozen=True)
class Window:
    """Some vehicles of a recording, and a stretch of time that holds their passages and all that they met."""

    vehicles: list[str]
    start_s: float
    end_s: float


class Samples(NamedTuple):
    samples: pl.DataFrame
    """Every vehicle at every tick, on the road, with its leader and its four measures."""

    changes: pl.DataFrame
    changing: pl.DataFrame
    """The samples during lane changes, with the target lane's leader and follower."""

    tracking_errors: pl.DataFrame


def measure_samples(points: pl.DataFrame, road: Road) -> Samples:
    placed = place_on_road(points, road)
    queues = Queues(placed)
    leaders = queues.leaders()
    following = surrogates(pair_up(placed, None, leaders)).select(pl.all().name.prefix("leader_"))
    changes = find_lane_changes(placed)
    changing = during_lane_changes(placed, changes, queues, road.clock)
    samples, changing, errors = set_aside_pass_throughs(placed.with_columns(leaders, *following), changing, road.clock)
    return Samples(with_measures(samples, changing), changes, changing, errors)


def measure_recording(
    points: pl.DataFrame, options: DrivingOptions, road: Road | None = None, vehicles: list[str] | None = None
) -> Measured:
    """Measure one recording, or one window of it. It keeps no state, so windows can run anywhere and in any order.

    For a window, pass the whole recording's `road` and the window's `vehicles`: the others are only their neighbours.
    The windows' tables, stacked, equal those of the uncut recording.
    """
    road = road or find_road(points, options.smoothing_s)
    clock = road.clock
    samples, changes, changing, errors = measure_samples(points, road)
    vehicle = pl.col("vehicle_id")
    is_ours = pl.lit(True) if vehicles is None else vehicle.is_in(vehicles)
    entry = pl.when(vehicle.ne_missing(vehicle.shift())).then("frame").forward_fill()
    samples = samples.with_columns(age=pl.col("frame") - entry).with_columns(
        is_scored=is_ours & (pl.col("age") <= clock.frames(LONGEST_PASSAGE_S)),
        lanes_from_ramp=_lanes_from_ramp(road),
    )
    changing = changing.with_columns(samples["is_scored"].gather(changing["row"]))
    drivers = driver_features(samples, changing, clock, options.speed_limit_kmh)

    ends = drivers.select("vehicle_id", scored_until_s="end_s")
    events = (
        find_conflicts(samples, changing, clock, options.ttc),
        describe_lane_changes(samples, changes, changing, clock),
        errors,
    )
    ours = (
        table.join(ends, on="vehicle_id").filter(pl.col("time_s") <= pl.col("scored_until_s")).select(table.columns)
        for table in events
    )
    return Measured(drivers.sort("start_s", "vehicle_id"), *map(_in_order, ours))


def _lanes_from_ramp(road: Road) -> pl.Expr:
    """Lanes counted from the side with the ramps, which is the same whichever side of the road a country drives on."""
    count = pl.lit(0)
    for number, way in enumerate(road.carriageways):
        ramp_lanes = way.lanes.ramp_lanes or [0, len(way.lanes.offsets_m) - 1]
        nearest = pl.min_horizontal((pl.col("lane") - lane).abs() for lane in ramp_lanes)
        count = pl.when(pl.col("carriageway") == number).then(nearest).otherwise(count)
    return count


def plan_windows(passages: pl.DataFrame, window_points: int = WINDOW_POINTS) -> Iterator[Window]:
    """Share out one recording's vehicles, in order of arrival, among overlapping windows of about this many points."""
    numbered = passages.sort("start_s", "vehicle_id").with_columns(
        window=(pl.col("points").cast(pl.Int64).cum_sum() - pl.col("points")) // window_points
    )
    windows = numbered.group_by("window", maintain_order=True).agg(
        "vehicle_id",
        pl.col("start_s").min() - OVERLAP_S,
        pl.min_horizontal("end_s", pl.col("start_s") + LONGEST_PASSAGE_S).max().alias("end_s") + OVERLAP_S,
    )
    return (Window(*window) for window in windows.drop("window").iter_rows())


def measure_dataset(
    points: AnyPoints,
    options: DrivingOptions,
    progress: Progress = silent,
    window_points: int = WINDOW_POINTS,
) -> tuple[Measured, dict[str, Road]]:
    """Measure every recording, holding one window of points in memory at a time."""
    source = points if isinstance(points, Points) else FramePoints(points)
    passages = source.passages().sort("recording", "start_s", "vehicle_id")
    names = passages["recording"].unique(maintain_order=True).to_list()
    chosen = [name for name in names if name == options.recordings or fnmatch(name.lower(), options.recordings.lower())]
    if names and not chosen:
        raise StudyError(f"No recording is named like {options.recordings!r}. They are: {', '.join(names[:20])}.")
    passages = passages.filter(pl.col("recording").is_in(chosen))
    if not (passages["end_s"] > passages["start_s"]).any():
        raise StudyError(
            "No vehicle is seen at two different times close together. "
            "Check which columns hold vehicle_id and time_s, and that time_s is in seconds."
        )
    roads, jobs = {}, []
    for (recording,), its_passages in passages.group_by("recording", maintain_order=True):
        progress(f"Finding the road of {recording}")
        every = max(its_passages.height / ROAD_VEHICLES, its_passages["points"].sum() / WINDOW_POINTS)
        sample = its_passages["vehicle_id"].gather_every(math.ceil(every)).to_list()
        road = roads[recording] = find_road(source.of_vehicles(recording, sample), options.smoothing_s)
        if road.clock.step_s > COARSEST_STEP_S:
            raise StudyError(
                f"Positions in {recording} are {road.clock.step_s:g} s apart, and conflicts need them at most "
                f"{COARSEST_STEP_S:g} s apart. If time_s is not in seconds, give its `unit` in a mapping."
            )
        for window in plan_windows(its_passages, window_points):
            work = partial(measure_recording, options=options, road=road, vehicles=window.vehicles)
            jobs.append(WindowJob(recording, window.start_s, window.end_s, work))
    parts, done = [], 0
    progress(f"Measuring {passages.height:,} drivers")
    for job, part in zip(jobs, source.map_windows(jobs), strict=True):
        parts.append((job.recording, part))
        done += part.drivers.height
        progress(f"Measuring drivers ({done:,} of {passages.height:,})")

    def stacked(table: str) -> pl.DataFrame:
        frames = [getattr(part, table).select(pl.lit(name).alias("recording"), pl.all()) for name, part in parts]
        return pl.concat(frames, rechunk=False)

    events = (_in_order(stacked(table)) for table in ("conflicts", "lane_changes", "tracking_errors"))
    return Measured(stacked("drivers"), *events), roads


def _in_order(events: pl.DataFrame) -> pl.DataFrame:
    return events.sort(name for name in ("recording", "time_s", "vehicle_id", "other_id") if name in events.columns)
