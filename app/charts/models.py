"""Charts of the tables that `ml.evaluation` makes for every model."""

from typing import Any

import polars as pl

from blackspot.app.charts.labels import label
from blackspot.app.charts.marks import DASHED, bars, lines
from blackspot.app.charts.plot import Chart, amount, layer, layered
from blackspot.app.charts.theme import HEIGHT


def calibration(frame: pl.DataFrame, *, colour: str | None = None) -> Chart:
    """The columns of `evaluation.calibration_table`. Points on the diagonal are chances that came true."""
    chances = {"x_title": "Predicted chance", "title": "Observed share", "x_format": ".1%", "format": ".1%"}
    curve = lines(frame, "predicted", "observed", lower="lower", upper="upper", colour=colour, **chances)  # type: ignore[arg-type]
    top = frame.select(pl.max_horizontal("predicted", "observed").max()).item() or 1.0
    ends = pl.DataFrame({"x": [0.0, top], "value": [0.0, top]})
    diagonal = layer(ends, {"type": "line", "strokeWidth": 1, **DASHED}, x=amount("x"), y=amount("value"))
    return layered(curve, diagonal, height=HEIGHT)


def importance(frame: pl.DataFrame, *, title: str = "Rise in error when the input is shuffled", top: int = 15) -> Chart:
    """The columns of `evaluation.permutation_importance`."""
    largest = frame.sort("importance", descending=True).head(top)
    named = largest.with_columns(pl.Series("input", [label(name) for name in largest["input"]], pl.String))
    return bars(named, "input", "importance", lower="lower", upper="upper", title=title, format=".3~r")


def model_scores(frame: pl.DataFrame, metric: str, *, title: str | None = None, format: str = ".3f") -> Chart:
    """The headline rows of a `model_scores` table for one metric, with the baseline as a dashed line."""
    rows = frame.filter("is_headline", pl.col("metric") == metric).drop_nulls("value").sort("value")
    baseline = next(iter(rows.filter(model="baseline")["value"]), None)
    style: dict[str, Any] = {"dots": True, "reference": baseline, "title": title or label(metric), "format": format}
    return bars(rows, "model", "value", lower="lower", upper="upper", **style)
