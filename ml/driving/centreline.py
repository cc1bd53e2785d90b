"""A line along the road, found from the traffic itself, and positions measured along and across it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.spatial import KDTree

STIFFNESS_M = 121
"""A road bends more slowly than a driver changes lane: the line is a cubic over any stretch of this length."""

STRAIGHT_M = 0.5
BIN_M = 10
CORRIDOR_M = 30.0
ALIGNED_RAD = 0.6
GROWTH_M = 100
MOST_ROUNDS = 60
SHARED_SLOPE = 0.01
"""Vehicles whose sideways drift per metre differs by about this much or less are following the same road."""


@dataclass(frozen=True)
class Centreline:
    """Points one metre apart in the direction of travel. Past its ends the line runs straight on."""

    x_m: np.ndarray
    y_m: np.ndarray

    @classmethod
    def through(cls, x_m: np.ndarray, y_m: np.ndarray) -> "Centreline":
        travelled = np.concatenate([[0], np.cumsum(np.hypot(np.diff(x_m), np.diff(y_m)))])
        metres = np.arange(max(2, int(travelled[-1] + 1e-4) + 1))
        return cls(np.interp(metres, travelled, x_m), np.interp(metres, travelled, y_m))

    def __len__(self) -> int:
        return len(self.x_m)

    @cached_property
    def heading(self) -> np.ndarray:
        return np.unwrap(np.arctan2(np.gradient(self.y_m), np.gradient(self.x_m)))

    @cached_property
    def curvature(self) -> np.ndarray:
        return np.gradient(self.heading)

    def nearest(self, x_m: np.ndarray, y_m: np.ndarray) -> np.ndarray:
        """The number of a point of the line within a few metres of the nearest: a start for `project`."""
        tree = KDTree(np.column_stack([self.x_m[::8], self.y_m[::8]]), compact_nodes=False)
        return 8 * tree.query(np.column_stack([x_m, y_m]))[1]

    def project(self, samples: pl.DataFrame, near: np.ndarray | None = None) -> pl.DataFrame:
        """Station along the line, offset to its left, and the line's heading and curvature there."""
        x_m, y_m = samples["x_m"].to_numpy(), samples["y_m"].to_numpy()
        at = self.nearest(x_m, y_m) if near is None else near
        cos, sin = np.cos(self.heading), np.sin(self.heading)
        along_origin, across_origin = self.x_m * cos + self.y_m * sin, self.y_m * cos - self.x_m * sin
        for _ in range(2):
            along = x_m * cos[at] + y_m * sin[at] - along_origin[at]
            at = np.clip(at + np.rint(along).astype(np.int64), 0, len(self) - 1)
        cos_at, sin_at, curvature = cos[at], sin[at], self.curvature[at]
        offset = y_m * cos_at - x_m * sin_at - across_origin[at]
        stretch = np.clip(1 - curvature * offset, 0.5, 2)
        along = (x_m * cos_at + y_m * sin_at - along_origin[at]) / stretch
        return pl.DataFrame(
            {
                "station_m": at + along,
                "offset_m": offset,
                "road_heading": self.heading[at] + curvature * np.clip(along, -1, 1),
                "stretch": stretch,
            }
        )

    def moved(self, stations_m: np.ndarray, left_m: np.ndarray) -> "Centreline":
        """The smooth line through these stations, each moved to the left."""
        from scipy.signal import savgol_filter  # A second to import, which the pages need not pay.

        at = np.clip(stations_m, 0, len(self) - 1)
        cos, sin, beyond = np.cos(self.heading[at]), np.sin(self.heading[at]), stations_m - at
        x_m, y_m = self.x_m[at] + beyond * cos - left_m * sin, self.y_m[at] + beyond * sin + left_m * cos
        window = min(STIFFNESS_M, len(at))
        degree = 3 if window == STIFFNESS_M else 2 if window > STIFFNESS_M / 3 else 1
        x_m, y_m = (axis[0] + savgol_filter(axis - axis[0], window, degree) for axis in (x_m, y_m))
        return Centreline.through(*_straight_if_nearly(x_m, y_m))


def _straight_if_nearly(x_m: np.ndarray, y_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A line that strays by centimetres from straight has picked up its drivers' wandering, not a bend."""
    metres = np.arange(len(x_m))
    straight_x, straight_y = (np.polynomial.Polynomial.fit(metres, axis, 1)(metres) for axis in (x_m, y_m))
    is_nearly = np.hypot(x_m - straight_x, y_m - straight_y).max() < min(len(metres) / 1000, STRAIGHT_M)
    return (straight_x, straight_y) if is_nearly else (x_m, y_m)


def yaw(heading: pl.Expr) -> pl.Expr:
    """The angle from the road's direction, in radians between -pi and pi."""
    return (heading - pl.col("road_heading") + np.pi) % (2 * np.pi) - np.pi


def along(line: Centreline, moving: pl.DataFrame) -> pl.DataFrame:
    """The samples that travel beside the line and in its direction, projected on it."""
    return (
        moving.hstack(line.project(moving))
        .with_columns(pl.col("station_m").round(4), yaw=yaw(pl.col("heading")))
        .filter(
            pl.col("offset_m").abs() < CORRIDOR_M,
            pl.col("yaw").abs() < ALIGNED_RAD,
            pl.col("station_m").is_between(-GROWTH_M, len(line) + GROWTH_M),
        )
    )


def by_station(samples: pl.DataFrame, value: pl.Expr, stations_m: np.ndarray) -> np.ndarray:
    """An aggregate of the samples in each short stretch, interpolated to these stations."""
    stretches = (
        samples.group_by((pl.col("station_m") // BIN_M).alias("stretch_number"))
        .agg(pl.col("station_m").mean(), value.alias("value"))
        .sort("station_m")
    )
    return np.interp(stations_m, stretches["station_m"], stretches["value"])


def follow_traffic(seed: pl.DataFrame, moving: pl.DataFrame) -> Centreline:
    """Start from one vehicle's path, then turn and lengthen the line until it runs parallel to most traffic."""
    line = Centreline.through(seed["x_m"].to_numpy(), seed["y_m"].to_numpy())
    line = line.moved(np.arange(len(line)), np.zeros(len(line)))
    slope = pl.col("yaw").tan()
    # The commonest slope, not the median: where a third of the traffic merges, the median drifts with it.
    typical = slope.median()
    for _ in range(3):
        weight = 1 / (1 + ((slope - typical) / SHARED_SLOPE) ** 2) ** 2
        typical = (weight * slope).sum() / weight.sum()
    settled = 0
    for _ in range(MOST_ROUNDS):
        beside = along(line, moving)
        if beside.height < 2:
            break
        reached = beside["station_m"].to_numpy()
        stations_m = np.arange(round(reached.min()), max(round(reached.max()), round(reached.min()) + 2) + 1)
        left_m = np.cumsum(by_station(beside, typical, stations_m))
        settled += len(stations_m) < len(line) + BIN_M
        line = line.moved(stations_m, left_m - np.median(left_m))
        if settled == 2:
            break
    return line
