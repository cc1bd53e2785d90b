"""Where a carriageway's lanes lie, which of them run through, and which lane each sample is in."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import polars as pl

from blackspot.ml.driving.centreline import BIN_M

LANE_WIDTH_M = 3.5
NARROWEST_LANE_M = 2.4
PARALLEL_RAD = 0.025
DEAD_BAND_M = 0.3
"""A vehicle stays in its lane until its centre is this far over the line, so riding the line is not many changes."""

SHORTEST_VISIT_S = 3.0
THROUGH_SHARE = 0.8
THROUGH_SLACK_M = 50
"""A through lane is driven along this share of the longest lane's length, or all but these few metres of it."""


@dataclass(frozen=True)
class Lanes:
    """Lanes in order of offset. Each outermost one also holds the ramps beyond it, and is never a through lane."""

    offsets_m: list[float]
    is_through: list[bool]
    by_label: dict[str, int]
    """The lane that each of the source's own labels stands for. Several may share one, as SUMO's edges do."""

    ramp_lanes: list[int] = field(default_factory=list)
    """The lanes that traffic uses but that do not run through."""

    def lines_m(self) -> list[float]:
        return [(right + left) / 2 for right, left in pairwise(self.offsets_m)]

    def names(self) -> dict[int, str]:
        """The lanes that traffic uses, in words."""
        used = [lane for lane, is_through in enumerate(self.is_through) if is_through or lane in self.ramp_lanes]
        return {lane: f"Lane {lane}{'' if self.is_through[lane] else ' (ramp)'}" for lane in used}

    def nearest(self, offset_m: pl.Expr) -> pl.Expr:
        lines = self.lines_m()
        return pl.sum_horizontal(pl.lit(0, pl.Int8), *((offset_m > line).cast(pl.Int8) for line in lines))

    def of_samples(self) -> pl.Expr:
        offset_m = pl.col("offset_m")
        lane = self.nearest(offset_m - DEAD_BAND_M)
        found: pl.Expr = (
            pl.when(pl.col("row") == pl.col("first_row"))
            .then(self.nearest(offset_m))
            .when(lane == self.nearest(offset_m + DEAD_BAND_M))
            .then(lane)
        )
        if self.by_label:
            labelled = pl.col("source_lane").replace_strict(self.by_label, default=None, return_dtype=pl.Int8)
            found = pl.coalesce(labelled, found)
        return found.forward_fill()


def without_flicker(placed: pl.DataFrame, lanes: Lanes, shortest_frames: int) -> pl.Series:
    """Each sample's lane, less brief visits that the position does not bear out: NGSIM's labels flip near a line."""
    lane, track = pl.col("lane"), pl.col("track")
    is_there = (lanes.nearest(pl.col("offset_m") - DEAD_BAND_M) == lane) | (
        lanes.nearest(pl.col("offset_m") + DEAD_BAND_M) == lane
    )
    spells = (
        placed.select(lane, track, start=pl.int_range(pl.len()), borne_out=is_there.cum_sum() - is_there)
        .filter(lane.ne_missing(lane.shift()) | track.ne_missing(track.shift()))
        .with_columns(frames=pl.col("start").shift(-1, fill_value=placed.height) - pl.col("start"))
    )
    is_flicker = (
        lane.shift().eq_missing(lane.shift(-1))
        & track.shift().eq_missing(track.shift(-1))
        & (pl.col("frames") < shortest_frames)
        & pl.col("borne_out").eq_missing(pl.col("borne_out").shift(-1))
    )
    kept = spells.select(pl.when(~is_flicker).then(lane).forward_fill()).to_series()
    return pl.Series("lane", np.repeat(kept.to_numpy(), spells["frames"].to_numpy()), pl.Int8)


def lane_centres(beside: pl.DataFrame) -> tuple[list[float], dict[str, float]]:
    """The lanes' offsets, from the source's labels where they mark parallel lanes, else from where vehicles drive."""
    from scipy.ndimage import gaussian_filter1d
    from scipy.signal import find_peaks

    offset_m = pl.col("offset_m")
    labels = (
        beside.drop_nulls("source_lane")
        .group_by("source_lane")
        .agg(
            offset_m.median(),
            samples=pl.len(),
            spread_m=(offset_m - offset_m.median()).abs().quantile(0.9),
            # The least slanted third: in a short merging lane, most of the traffic is on its way out.
            slant=pl.col("yaw").abs().quantile(0.3),
        )
        .filter(pl.col("spread_m") < NARROWEST_LANE_M, pl.col("slant") < PARALLEL_RAD)
        .sort("samples", pl.col("source_lane").cast(pl.String), descending=True)
    )
    if labels["samples"].sum() >= 0.7 * beside.height:
        centres: list[float] = []
        for centre in labels["offset_m"]:
            if all(abs(centre - other) > LANE_WIDTH_M / 2 for other in centres):
                centres.append(centre)
        return sorted(centres), dict(labels.select("source_lane", "offset_m").iter_rows())
    parallel = beside.filter(pl.col("yaw").abs() <= pl.col("yaw").abs().median().clip(PARALLEL_RAD))
    decimetres = np.rint(parallel["offset_m"].to_numpy() * 10).astype(int)
    lowest = decimetres.min() - 30
    density = gaussian_filter1d(np.bincount(decimetres - lowest, minlength=np.ptp(decimetres) + 61).astype(float), 4)
    peaks, shape = find_peaks(density, distance=NARROWEST_LANE_M * 10, prominence=density.max() / 100)
    return ((peaks[shape["prominences"] > density[peaks] / 3] + lowest) / 10).tolist(), {}


def find_lanes(beside: pl.DataFrame) -> Lanes:
    centres, labels = lane_centres(beside)
    placed = beside.with_columns(lane=Lanes(centres, [], {}).nearest(pl.col("offset_m")))
    in_lane = placed.filter((pl.col("offset_m") - pl.lit(pl.Series(centres)).gather("lane")).abs() < LANE_WIDTH_M / 2)
    driven = dict(in_lane.group_by("lane").agg((pl.col("station_m") // BIN_M).n_unique()).iter_rows())
    longest = max(driven.values())
    needed = min(THROUGH_SHARE * longest, longest - THROUGH_SLACK_M / BIN_M)
    is_through = [driven.get(lane, 0) >= needed for lane in range(len(centres))]

    # A merging lane may fill the camera's whole view. It shows itself by emptying.
    trips = placed.group_by("track").agg(entry=pl.col("lane").first(), exit=pl.col("lane").last())
    for outer in {0, len(centres) - 1}:
        entered, left = (trips["entry"] == outer).sum(), (trips["exit"] == outer).sum()
        if entered >= 5 and left <= entered / 5:
            is_through[outer] = False
    if any(is_through):
        inner, outer = is_through.index(True), len(centres) - is_through[::-1].index(True)
        is_through[inner:outer] = [True] * (outer - inner)

    ramp_offsets_m = [centre for centre, through in zip(centres, is_through, strict=True) if not through]
    if is_through[0]:
        centres, is_through = [centres[0] - LANE_WIDTH_M, *centres], [False, *is_through]
    if is_through[-1]:
        centres, is_through = [*centres, centres[-1] + LANE_WIDTH_M], [*is_through, False]
    by_label = {label: int(np.abs(np.subtract(centres, offset_m)).argmin()) for label, offset_m in labels.items()}
    return Lanes(centres, is_through, by_label, [centres.index(offset_m) for offset_m in ramp_offsets_m])
