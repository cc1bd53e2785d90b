"""A recording's road, learnt from a sample of its vehicles, and every track placed on it."""

import json
from dataclasses import asdict, dataclass

import numpy as np
import polars as pl

from blackspot.ml.driving.centreline import BIN_M, Centreline, along, by_station, follow_traffic, yaw
from blackspot.ml.driving.lanes import LANE_WIDTH_M, SHORTEST_VISIT_S, Lanes, find_lanes, lane_centres, without_flicker
from blackspot.ml.driving.tracks import Clock, is_inside, rate, smooth_tracks

STEERING_MPS = 2.0
"""Below this speed a tracker's jitter swamps the direction of travel, so the heading is held."""

SHORTEST_ROAD_M = 5.0
SAMPLE_SPACING_M = 8.0
MOST_CARRIAGEWAYS = 8
WRONG_WAY_M = 50.0
"""In choosing a track's carriageway, driving at right angles to one counts as being this far from it."""

RAMP_BIN_M = 3
FEWEST_RAMP_TRACKS = 3


@dataclass(frozen=True)
class Carriageway:
    """One direction of travel."""

    line: Centreline
    lanes: Lanes
    ramps: pl.DataFrame
    """The ramps' own course, as the usual yaw and turn per metre by `side` and `ramp_bin`."""


@dataclass(frozen=True)
class Road:
    clock: Clock
    carriageways: list[Carriageway]

    def to_json(self) -> str:
        ways = [
            {
                "x_m": way.line.x_m.round(4).tolist(),
                "y_m": way.line.y_m.round(4).tolist(),
                "lanes": asdict(way.lanes),
                "ramps": way.ramps.to_dicts(),
            }
            for way in self.carriageways
        ]
        return json.dumps({"clock": asdict(self.clock), "carriageways": ways}, sort_keys=True)

    @classmethod
    def from_json(cls, text: str) -> "Road":
        stored = json.loads(text)
        ways = [
            Carriageway(
                Centreline(np.array(way["x_m"]), np.array(way["y_m"])),
                Lanes(**way["lanes"]),
                pl.DataFrame(way["ramps"]),
            )
            for way in stored["carriageways"]
        ]
        return cls(Clock(**stored["clock"]), ways)


def find_road(points: pl.DataFrame, smoothing_s: float = 1.0) -> Road:
    """Learn the clock, directions of travel, course and lanes. A few hundred whole tracks are plenty."""
    clock = Clock.of(points, smoothing_s)
    tracks = smooth_tracks(points, clock)
    travelled = (pl.col("speed_mps") * clock.step_s).cum_sum().over("track")
    moving = tracks.filter(pl.col("speed_mps") > STEERING_MPS).with_columns(
        heading=pl.arctan2("vy", "vx"), travelled_m=travelled.round(4)
    )
    # Samples are spaced by distance, so that a queue counts for no more than free flow.
    mark = pl.col("travelled_m") // (pl.col("travelled_m").max() / 20).clip(0.5, SAMPLE_SPACING_M)
    unplaced = moving.filter(mark.ne_missing(mark.shift()) | pl.col("track").ne_missing(pl.col("track").shift()))
    carriageways: list[Carriageway] = []
    while unplaced.height and len(carriageways) < MOST_CARRIAGEWAYS:
        span_m = sum((pl.col(axis).last() - pl.col(axis).first()) ** 2 for axis in ("x_m", "y_m")) ** 0.5
        spans = unplaced.group_by("track").agg(span_m=span_m, samples=pl.len())
        seed, longest_m, _ = spans.sort(-pl.col("span_m").round(2), "track").row(0)
        if longest_m < SHORTEST_ROAD_M:
            break
        line = follow_traffic(moving.filter(pl.col("track") == seed), unplaced)
        beside = along(line, unplaced)
        members = beside.group_by("track").len().join(spans, on="track").filter(pl.col("len") > pl.col("samples") / 5)
        is_member = pl.col("track").is_in(members["track"].implode())
        if members.height:
            carriageways.append(_survey(line, unplaced.filter(is_member), tracks.filter(is_member), clock))
        unplaced = unplaced.filter(~is_member, pl.col("track") != seed)
    if not carriageways:
        # Nothing moves, so any line serves.
        x_m, y_m = points.select(pl.col("x_m", "y_m").min().cast(pl.Float64)).row(0)
        line = Centreline(x_m + np.arange(2.0), np.full(2, y_m))
        carriageways.append(Carriageway(line, Lanes([0.0], [True], {}), pl.DataFrame()))
    return Road(clock, carriageways)


def _survey(line: Centreline, moving: pl.DataFrame, tracks: pl.DataFrame, clock: Clock) -> Carriageway:
    # Following the traffic's direction lets small errors add up along the road. The lanes themselves do not drift.
    beside = along(line, moving)
    if beside["track"].n_unique() >= 20 and len(line) > 5 * BIN_M:
        for _ in range(2):
            centres = lane_centres(beside)[0]
            lane = Lanes(centres, [], {}).nearest(pl.col("offset_m"))
            astray = beside.with_columns(astray_m=pl.col("offset_m") - pl.lit(pl.Series(centres)).gather(lane))
            stations_m = np.arange(len(line))
            line = line.moved(stations_m, by_station(astray, pl.col("astray_m").median(), stations_m))
            beside = along(line, moving)
    lanes = find_lanes(beside)
    on_ramps = _place(tracks, Carriageway(line, lanes, pl.DataFrame()), clock).filter(pl.col("side") != 0)
    ramps = (
        on_ramps.group_by("side", "ramp_bin")
        .agg(
            ramp_yaw=pl.col("yaw").median(),
            ramp_turn=(pl.col("yaw_rate") / pl.col("speed_mps")).filter(pl.col("is_moving")).median(),
            tracks=pl.col("track").n_unique(),
        )
        .filter(pl.col("tracks") >= FEWEST_RAMP_TRACKS)
        .drop("tracks")
        .sort("side", "ramp_bin")
    )
    return Carriageway(line, lanes, ramps)


def _place(tracks: pl.DataFrame, way: Carriageway, clock: Clock, near: np.ndarray | None = None) -> pl.DataFrame:
    """Station, offset, lane and yaw of tracks that all belong to one carriageway."""
    is_steering = pl.col("speed_mps") > STEERING_MPS
    held: pl.Expr = (
        pl.when(is_steering).then(yaw(pl.arctan2("vy", "vx"))).when(pl.col("row") == pl.col("first_row")).then(0.0)
    )
    if not clock.smoothing_s:
        held = pl.coalesce(yaw(pl.col("heading_deg").radians()), held)
    was_steering = is_steering.shift(clock.lag) & is_steering.shift(-clock.lag)
    lanes, offset_m = way.lanes, pl.col("offset_m")
    placed = tracks.hstack(way.line.project(tracks, near)).with_columns(
        yaw=held.forward_fill(), lane=lanes.of_samples()
    )
    placed = placed.with_columns(without_flicker(placed, lanes, clock.frames(SHORTEST_VISIT_S))).with_columns(
        yaw_rate=pl.when(is_inside(clock.reach(2)) & was_steering).then(rate("yaw", clock)),
        is_through=pl.lit(pl.Series(lanes.is_through)).gather("lane"),
        ramp_bin=(pl.col("station_m").round(4) // RAMP_BIN_M).cast(pl.Int32),
    )
    # A ramp is what lies outside the outermost lane's centre, for the vehicles that go well beyond it.
    side = pl.lit(0, pl.Int8)
    for sign, edge_m in ((-1, lanes.offsets_m[0]), (1, lanes.offsets_m[-1])):
        outside_m = sign * (offset_m - edge_m)
        users = placed.select(pl.col("track").filter(outside_m > LANE_WIDTH_M / 2).unique()).to_series()
        if len(users):
            side = pl.when((outside_m > 0) & pl.col("track").is_in(users.implode())).then(sign).otherwise(side)
    return placed.with_columns(side=side.cast(pl.Int8))


def place_on_road(points: pl.DataFrame, road: Road) -> pl.DataFrame:
    """Smooth tracks with `carriageway`, `station_m`, `offset_m`, `lane`, and yaw relative to the road."""
    tracks = smooth_tracks(points, road.clock)
    is_anchor = (pl.col("row") - pl.col("first_row")) % max(1, road.clock.frames(2)) == 0
    anchors = tracks.select("track", "x_m", "y_m", "vx", "vy", "speed_mps").filter(tracks.select(is_anchor).to_series())
    nearest = [way.line.nearest(anchors["x_m"].to_numpy(), anchors["y_m"].to_numpy()) for way in road.carriageways]
    misfits = [_misfit(anchors, way, near) for way, near in zip(road.carriageways, nearest, strict=True)]
    chosen = np.argmin(misfits, axis=0)[tracks["track"].to_numpy()]
    anchor = tracks.select(is_anchor.cum_sum() - 1).to_series().to_numpy()
    parts = []
    for number, way in enumerate(road.carriageways):
        is_here = chosen == number
        part = _place(tracks.filter(is_here), way, road.clock, nearest[number][anchor[is_here]])
        parts.append(_steering(part, way).with_columns(carriageway=pl.lit(number, pl.Int8)))
    return parts[0] if len(parts) == 1 else pl.concat(parts).sort("row").rechunk()


def _misfit(anchors: pl.DataFrame, way: Carriageway, near: np.ndarray) -> np.ndarray:
    """For each track, how far it is from being on this carriageway, in metres."""
    offset_m, station_m = pl.col("offset_m"), pl.col("station_m")
    through = [m for m, is_through in zip(way.lanes.offsets_m, way.lanes.is_through, strict=True) if is_through] or [0]
    against = (1 - yaw(pl.arctan2("vy", "vx")).cos()) * (pl.col("speed_mps") > STEERING_MPS)
    misfit = (
        (offset_m - offset_m.clip(through[0], through[-1])).abs()
        + (station_m - station_m.clip(0, len(way.line))).abs()
        + WRONG_WAY_M * against.fill_null(0)
    )
    beside = anchors.hstack(way.line.project(anchors, near))
    return beside.group_by("track").agg(misfit=misfit.mean()).sort("track")["misfit"].to_numpy()


def _steering(placed: pl.DataFrame, way: Carriageway) -> pl.DataFrame:
    """Add the sizes of yaw and its rate in degrees, less what a ramp's own curve asks of every driver."""
    steered, turned = pl.col("yaw"), pl.col("yaw_rate")
    if way.ramps.height:
        placed = placed.hstack(
            placed.select("side", "ramp_bin")
            .join(way.ramps, on=["side", "ramp_bin"], how="left", maintain_order="left")
            .select(pl.col("ramp_yaw", "ramp_turn").fill_null(0))
        )
        steered, turned = steered - pl.col("ramp_yaw"), turned - pl.col("ramp_turn") * pl.col("speed_mps")
    return placed.select(
        "row", "first_row", "last_row", "track", "vehicle_id", "frame", "x_m", "y_m", "length_m", "width_m",
        "station_m", "offset_m", "stretch", "lane", "is_through", "yaw", "acceleration_mps2", "jerk_mps3",
        "speed_mps", "is_moving",
        yaw_deg=steered.abs().degrees(),
        yaw_rate_dps=turned.abs().degrees(),
    )  # fmt: skip
