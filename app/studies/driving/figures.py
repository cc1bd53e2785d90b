"""The charts that only trajectories need."""

from typing import Any

import altair as alt
import polars as pl

from blackspot.app import charts
from blackspot.app.charts import amount, category, layer, layered
from blackspot.app.studies.driving.scenes import Scene

ALONG = "Distance along the road (m)"
ACROSS = "Across the road (m)"
TIME = "Time since the recording began (s)"
MOST_MARKS = 4000
CONFLICT_TIPS = ("vehicle_id", "other_id", "manoeuvre", "min_ttc_s", "pet_s", "elapsed_s")
REPLAY_SPAN_M = 55


def _axis(field: str, title: str, **scale: Any) -> dict[str, Any]:
    return amount(field, title=title, scale={"zero": False, "nice": False, **scale})


def _tips(frame: pl.DataFrame, *names: str) -> list[dict[str, Any]]:
    return [
        amount(name, title=charts.label(name), format=".2f")
        if frame.schema[name].is_float()
        else category(name, title=charts.label(name))
        for name in names
    ]


def _conflict_marks(conflicts: pl.DataFrame, x: str, y: str) -> alt.Chart:
    worst = conflicts.sort("min_ttc_s").head(MOST_MARKS).reverse().select(*dict.fromkeys([x, y, *CONFLICT_TIPS]))
    shade = {"range": [charts.SEVERITY["fatal"], charts.ACCENT, charts.SEVERITY["possible"]], "zero": True}
    return layer(
        worst,
        {"type": "point", "size": 110, "filled": True, "opacity": 0.95, "stroke": "white", "strokeWidth": 1},
        x=amount(x),
        y=amount(y),
        fill=amount("min_ttc_s", scale=shade, title="Conflict's lowest TTC (s)"),
        tooltip=_tips(worst, *CONFLICT_TIPS),
    )


def _lane_lines(scene: Scene) -> alt.Chart:
    lines = pl.DataFrame({"offset_m": scene.lane_lines_m}, {"offset_m": pl.Float64})
    return layer(
        lines, {"type": "rule", "color": charts.GREY, "strokeDash": [8, 8], "clip": True}, y=amount("offset_m")
    )


def _thinned(samples: pl.DataFrame, *columns: str) -> pl.DataFrame:
    every = 1 + samples.height // MOST_MARKS
    is_kept = (pl.int_range(pl.len()).over("spell") % every == 0) | pl.col("spell").is_last_distinct()
    return samples.filter(is_kept).select("spell", "vehicle_id", pl.col(columns).round(2))


def conflict_map(scene: Scene, conflicts: pl.DataFrame, merges: pl.DataFrame) -> charts.Chart:
    """The road straightened out and seen from above, with a sample of paths to show its shape."""
    road = layer(
        _thinned(scene.samples.with_columns(spell="track"), "station_m", "offset_m"),
        {"type": "line", "color": charts.GREY, "opacity": 0.35, "strokeWidth": 1},
        x=_axis("station_m", ALONG),
        y=amount("offset_m", title=ACROSS, scale={"zero": False}, axis={"grid": False}),
        detail=category("spell"),
    )
    merged = layer(
        merges.select("station_m", "offset_m").gather_every(1 + merges.height // MOST_MARKS),
        {"type": "tick", "color": charts.MAIN, "size": 12, "thickness": 1.5, "opacity": 0.6, "orient": "vertical"},
        x=amount("station_m"),
        y=amount("offset_m"),
    )
    marks = _conflict_marks(conflicts, "station_m", "offset_m")
    return layered(road, _lane_lines(scene), merged, marks, height=charts.HEIGHT)


def time_space(scene: Scene, conflicts: pl.DataFrame, lanes: list[int]) -> charts.Chart:
    """A line a vehicle, whose slope is its speed."""
    samples = scene.samples.with_columns(spell=pl.struct("track", pl.col("lane").is_in(lanes)).rle_id())
    samples = samples.filter(pl.col("lane").is_in(lanes))
    from_ramp = scene.samples.filter(pl.col("vehicle_id").is_first_distinct(), ~pl.col("is_through"))["vehicle_id"]
    origins = ["from the main road", "from a ramp"]
    paths = _thinned(samples, "time_s", "station_m").with_columns(
        origin=pl.col("vehicle_id").is_in(from_ramp.implode()).replace_strict([False, True], origins)
    )
    lines = layer(
        paths,
        {"type": "line", "strokeWidth": 1.2},
        x=_axis("time_s", TIME),
        y=_axis("station_m", ALONG),
        detail=category("spell"),
        stroke=category("origin", scale={"domain": origins, "range": [charts.GREY, charts.MAIN]}, title="Vehicle"),
        tooltip=_tips(paths, "vehicle_id"),
    )
    marks = _conflict_marks(conflicts.filter(pl.col("lane").is_in(lanes)), "elapsed_s", "station_m")
    return layered(lines, marks, height=420)


def replay(scene: Scene, conflict: dict[str, Any]) -> charts.Chart:
    """The vehicles around a conflict from above, with a slider for time. The view travels with the one behind."""
    behind, ahead = conflict["vehicle_id"], conflict["other_id"]
    camera = scene.samples.filter(vehicle_id=behind).select("frame", camera_m="station_m")
    roles = [f"behind: {behind}", f"ahead: {ahead}", "others"]
    near = (
        scene.samples.join(camera, on="frame")
        .with_columns(
            along_m=pl.col("station_m") - pl.col("camera_m"),
            role=pl.col("vehicle_id").replace_strict([behind, ahead], roles[:2], default=roles[2]),
            speed=(pl.col("speed_mps") * 3.6).round().cast(pl.Int32).cast(pl.String) + " km/h",
            since_s=pl.col("time_s") - conflict["elapsed_s"],
        )
        .filter(pl.col("along_m").abs() < REPLAY_SPAN_M + 10)
    )
    times = near["since_s"].unique().sort()
    closest = times[times.abs().arg_min() or 0]
    step_s = round(float(times.diff().drop_nulls().to_numpy().min(initial=2.0)), 3)
    near = near.with_columns((pl.col("since_s") - closest).round(3))
    corners = pl.DataFrame({"corner": range(4), "front": [0.5, 0.5, -0.5, -0.5], "left": [0.5, -0.5, -0.5, 0.5]})
    forward, sideways, yaw = pl.col("front") * pl.col("length_m"), pl.col("left") * pl.col("width_m"), pl.col("yaw")
    outlines = near.join(corners, how="cross").select(
        "vehicle_id",
        "role",
        "since_s",
        "corner",
        along_m=(pl.col("along_m") + forward * yaw.cos() - sideways * yaw.sin()).round(2),
        offset_m=(pl.col("offset_m") + forward * yaw.sin() + sideways * yaw.cos()).round(2),
    )
    bounds = {"min": near["since_s"].min(), "max": near["since_s"].max(), "step": step_s}
    now = alt.param("now", value=0, bind=alt.binding_range(**bounds, name="Seconds from the lowest TTC "))  # type: ignore[arg-type]
    is_now = {"filter": f"abs(datum.since_s - now) < {step_s / 2}"}
    middle_m, colours = conflict["offset_m"], {"domain": roles, "range": [charts.ACCENT, charts.MAIN, charts.GREY]}
    boxes = layer(
        outlines,
        {"type": "line", "interpolate": "linear-closed", "strokeWidth": 0, "clip": True},
        is_now,
        x=_axis("along_m", "Metres ahead of the vehicle behind", domain=[-REPLAY_SPAN_M, REPLAY_SPAN_M]),
        y=_axis("offset_m", ACROSS, domain=[middle_m - 11, middle_m + 11]) | {"axis": {"grid": False}},
        detail=category("vehicle_id"),
        order=amount("corner"),
        fill=category("role", scale=colours, title=None, legend={"symbolType": "square", "symbolStrokeWidth": 0}),
        tooltip=_tips(outlines, "vehicle_id"),
    )
    speeds = layer(
        near.select("since_s", "along_m", "offset_m", "speed"),
        {"type": "text", "dy": -15, "color": charts.INK, "clip": True},
        is_now,
        x=amount("along_m"),
        y=amount("offset_m"),
        text=category("speed"),
    )
    return layered(_lane_lines(scene), boxes, speeds, height=220).add_params(now)


def precision_recall(curves: pl.DataFrame, baseline: dict[str, float]) -> charts.Chart:
    """A line for each set of `inputs`. The baseline is a rule with one outcome, so it is one dot."""
    lines = charts.lines(curves, "recall", "precision", colour="inputs", format=".0%", x_format=".0%")
    rule = pl.DataFrame({"x": [baseline["recall"]], "value": [baseline["precision"]]}).cast(pl.Float64)
    dot = {"type": "circle", "size": 110, "color": charts.MUTED, "opacity": 1}
    return layered(lines, layer(rule, dot, x=amount("x"), y=amount("value")), height=charts.HEIGHT)


def trace(samples: pl.DataFrame, column: str, title: str, threshold: float | None = None) -> charts.Chart:
    """One signal of one driver over time."""
    line = charts.lines(samples, "time_s", column, x_title=TIME, title=title, format=".2f").properties(height=130)
    return line if threshold is None else layered(line, charts.rule(y=threshold), height=130)
