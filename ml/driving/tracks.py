"""Raw points to smooth tracks on one clock, with speed and acceleration.

A track is an unbroken stretch of one vehicle's points. Frames of tracks keep their rows in order of vehicle and time,
so a `row` number points at a sample, and `first_row` and `last_row` bound its track.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

LONGEST_FILLED_GAP_S = 1.0
FASTEST_MPS = 80.0
TRACKER_SLIP_M = 5.0
CAR_LENGTH_M = 4.5
CAR_WIDTH_M = 1.8
STANDING_MPS = 0.5
DERIVATIVE_SHARE = 0.3
"""Each derivative is a difference over this share of the smoothing time, either side of the sample."""

OPTIONAL_COLUMNS = {
    "lane": pl.String,
    "length_m": pl.Float64,
    "width_m": pl.Float64,
    "speed_mps": pl.Float64,
    "heading_deg": pl.Float64,
}


@dataclass(frozen=True)
class Clock:
    """The instants at which all vehicles of a recording are compared, and how far smoothing reaches in them."""

    origin_s: float
    step_s: float
    smoothing_s: float

    @classmethod
    def of(cls, points: pl.DataFrame, smoothing_s: float) -> "Clock":
        ordered = points.select("vehicle_id", "time_s").sort("vehicle_id", "time_s")
        steps = ordered.select(pl.col("time_s").diff().filter(pl.col("vehicle_id") == pl.col("vehicle_id").shift()))
        positive = steps.filter(pl.col("time_s") > 1e-3).to_series().to_numpy()
        rate_hz = float(f"{1 / np.median(positive):.4g}") if len(positive) else 1.0
        return cls(float(points["time_s"].to_numpy().min()), 1 / rate_hz, smoothing_s)

    def frames(self, seconds: float) -> int:
        return round(seconds / self.step_s)

    def time_s(self, frame: pl.Expr) -> pl.Expr:
        return (self.origin_s + frame * self.step_s).round(6)

    @property
    def half_window(self) -> int:
        return self.frames(self.smoothing_s / 2)

    @property
    def lag(self) -> int:
        return max(1, self.frames(self.smoothing_s * DERIVATIVE_SHARE))

    def reach(self, order: int) -> int:
        """How many frames either side of a sample go into its derivative of this order."""
        return self.half_window + order * self.lag


def is_inside(frames: int) -> pl.Expr:
    """Whether the track goes on for this many frames on both sides."""
    return pl.col("row").is_between(pl.col("first_row") + frames, pl.col("last_row") - frames)


def rate(column: str, clock: Clock) -> pl.Expr:
    """Change per second. It means something only where `is_inside` holds for the derivative's reach."""
    return (pl.col(column).shift(-clock.lag) - pl.col(column).shift(clock.lag)) / (2 * clock.lag * clock.step_s)


def _held_rate(column: str, clock: Clock, order: int) -> pl.Expr:
    """`rate`, held at its nearest sound value near a track's ends; a very short track gets its mean rate.

    A lone sample has none: taken as standing, it would be in conflict with whoever follows it.
    """
    first, last, reach = pl.col("first_row"), pl.col("last_row"), clock.reach(order)
    is_long = last - first >= 2 * reach
    centre = pl.col("row").clip(first + reach, pl.max_horizontal(last - reach, first + reach))
    before = pl.when(is_long).then(centre - clock.lag).otherwise(first)
    after = pl.when(is_long).then(centre + clock.lag).otherwise(last)
    change = pl.col(column).gather(after) - pl.col(column).gather(before)
    return pl.when(last > first).then(change / ((after - before) * clock.step_s))


def smooth_tracks(points: pl.DataFrame, clock: Clock) -> pl.DataFrame:
    """One row for each vehicle and tick of the clock. Short gaps are filled, and long ones start a new track."""
    window = 2 * clock.half_window + 1
    tracks = (
        _on_clock(points, clock)
        .lazy()
        .with_columns(
            pl.when(is_inside(clock.half_window)).then(pl.col(axis).rolling_mean(window, center=True)).otherwise(axis)
            for axis in ("x_m", "y_m")
        )
        .with_columns(vx=_held_rate("x_m", clock, 1), vy=_held_rate("y_m", clock, 1))
    )
    speed = (pl.col("vx") ** 2 + pl.col("vy") ** 2).sqrt()
    return (
        tracks.with_columns(speed_mps=speed if clock.smoothing_s else pl.coalesce("speed_mps", speed))
        .with_columns(
            acceleration_mps2=_held_rate("speed_mps", clock, 2),
            is_moving=pl.col("speed_mps") > (STANDING_MPS if clock.smoothing_s else 0),
        )
        .with_columns(
            jerk_mps3=pl.when(is_inside(clock.reach(3)), "is_moving").then(rate("acceleration_mps2", clock).abs())
        )
        .collect(engine="in-memory")
    )


def _on_clock(points: pl.DataFrame, clock: Clock) -> pl.DataFrame:
    absent = {name: pl.lit(None, kind) for name, kind in OPTIONAL_COLUMNS.items() if name not in points.columns}
    names = pl.col("vehicle_id").cast(pl.String)
    vehicles = pl.Enum(points.select(names.unique().sort()).to_series())
    ticks = (pl.col("time_s") - clock.origin_s) / clock.step_s
    vehicle, tick = pl.col("vehicle_id").to_physical(), pl.col("tick")
    elapsed_s = tick.diff() * clock.step_s
    moved_m = (pl.col("x_m").diff() ** 2 + pl.col("y_m").diff() ** 2).sqrt()
    raw = (
        points.with_columns(**absent)
        .select(
            names.cast(vehicles),
            pl.col("x_m", "y_m", "length_m", "width_m").cast(pl.Float64),
            pl.col("lane").cast(pl.String).cast(pl.Categorical),
            *([] if clock.smoothing_s else ["speed_mps", "heading_deg"]),
            tick=pl.when((ticks - ticks.round()).abs() < 1e-3).then(ticks.round()).otherwise(ticks),
        )
        .sort(vehicle.cast(pl.Float64) * (tick.max() - tick.min() + 1) + (tick - tick.min()), maintain_order=True)
        .filter((vehicle.ne_missing(vehicle.shift())) | (tick.diff() > 0))
    )
    starts_track = (
        vehicle.ne_missing(vehicle.shift())
        | (elapsed_s > max(LONGEST_FILLED_GAP_S, 2 * clock.step_s) + clock.step_s / 2)
        | (moved_m > TRACKER_SLIP_M + FASTEST_MPS * elapsed_s)
    )
    starts = raw.select(starts_track.arg_true()).to_series().to_numpy().astype(np.int64)
    sizes = np.diff(starts, append=raw.height)
    raw_ticks = raw["tick"].to_numpy()
    first_frame = np.ceil(raw_ticks[starts]).astype(np.int64)
    frames = np.floor(raw_ticks[starts + sizes - 1]).astype(np.int64) - first_frame + 1
    first_row = np.cumsum(frames) - frames

    # Tracks are laid end to end on one axis, two ticks apart, so that one interpolation serves them all.
    shift = first_row + 2 * np.arange(len(starts)) - first_frame
    track = np.repeat(np.arange(len(starts), dtype=np.int32), frames)
    row = np.arange(len(track), dtype=np.int32)
    source = np.interp(row + 2 * track, raw_ticks + np.repeat(shift, sizes), np.arange(raw.height, dtype=float))
    before = source.astype(np.int64)
    after, share = np.minimum(before + 1, raw.height - 1), source - before

    def between(axis: str) -> np.ndarray:
        values = raw[axis].to_numpy()
        return values[before] + share * (values[after] - values[before])

    size = raw.group_by("vehicle_id").agg(
        pl.when(pl.col(name) > 0, pl.col(name).is_finite()).then(name).median().fill_null(default)
        for name, default in (("length_m", CAR_LENGTH_M), ("width_m", CAR_WIDTH_M))
    )
    of_track = raw.select("vehicle_id")[starts].join(size, on="vehicle_id", maintain_order="left")
    of_track = of_track.with_columns(
        first_row=first_row.astype(np.int32), last_row=(first_row + frames - 1).astype(np.int32)
    )
    return of_track[track].with_columns(
        *raw.drop("vehicle_id", "x_m", "y_m", "length_m", "width_m", "tick").rename({"lane": "source_lane"})[before],
        # A lone point between two ticks makes a track with no rows, which gets no number.
        track=(np.cumsum(frames > 0, dtype=np.int32) - 1)[track],
        row=row,
        frame=row + np.repeat(first_frame - first_row, frames),
        x_m=between("x_m"),
        y_m=between("y_m"),
    )
