"""Short stretches of a recording, measured again on the study's road, for the charts that show single vehicles."""

from dataclasses import dataclass

import polars as pl

from blackspot.app.studies.base import Results
from blackspot.app.studies.driving.points import StoredPoints
from blackspot.ml.driving.recording import measure_samples
from blackspot.ml.driving.road import Road

MARGIN_S = 5.0
SHOWN_STEP_S = 0.2


@dataclass(frozen=True)
class Scene:
    samples: pl.DataFrame
    """One carriageway's samples, with `time_s` counted from the start of the recording."""

    lane_names: dict[int, str]
    lane_lines_m: list[float]


def road_of(results: Results, recording: str) -> Road:
    return Road.from_json(results.table("driving_roads").filter(recording=recording)["road"].item())


def scene(results: Results, recording: str, carriageway: int, start_s: float, end_s: float) -> Scene | None:
    """None if the warehouse no longer has these points."""
    points = StoredPoints(results).between(recording, start_s - MARGIN_S, end_s + MARGIN_S)
    if points.is_empty():
        return None
    road = road_of(results, recording)
    clock, lanes = road.clock, road.carriageways[carriageway].lanes
    samples = (
        measure_samples(points, road)
        .samples.with_columns(pl.col("vehicle_id").cast(pl.String), time_s=(pl.col("frame") * clock.step_s).round(3))
        .filter(
            pl.col("carriageway") == carriageway,
            (pl.col("time_s") + clock.origin_s).is_between(start_s - 1e-3, end_s + 1e-3),
            pl.col("frame") % max(1, clock.frames(SHOWN_STEP_S)) == 0,
        )
    )
    return Scene(samples, lanes.names(), lanes.lines_m())


def since_start(results: Results, events: pl.DataFrame) -> pl.DataFrame:
    """Add `elapsed_s`: some recordings' clocks count from 1970."""
    origins = results.table("driving_roads").select("recording", "origin_s")
    return events.join(origins, on="recording", maintain_order="left").with_columns(
        elapsed_s=(pl.col("time_s") - pl.col("origin_s")).round(3)
    )
