"""The charts that the pages and the report share. Each takes a frame and column names, and keeps the frame's order.

`format` is a d3 format such as ",.0f" or ".0%". Charts are Altair's, and can be layered with `+`.
"""

from blackspot.app.charts.labels import decimals, is_amount, label, yes_or_no
from blackspot.app.charts.marks import bars, columns, heat_map, lines, rule, scatter
from blackspot.app.charts.models import calibration, importance, model_scores
from blackspot.app.charts.plot import Chart, amount, category, layer, layered
from blackspot.app.charts.theme import (
    ACCENT,
    COLOURS,
    GREY,
    HEIGHT,
    INK,
    MAIN,
    MUTED,
    RULE,
    SEVERITY,
    SEVERITY_CLASSES,
    UNKNOWN,
    colour_scale,
    specification,
    themed,
)

__all__ = [
    "ACCENT",
    "COLOURS",
    "GREY",
    "HEIGHT",
    "INK",
    "MAIN",
    "MUTED",
    "RULE",
    "SEVERITY",
    "SEVERITY_CLASSES",
    "UNKNOWN",
    "Chart",
    "amount",
    "bars",
    "calibration",
    "category",
    "colour_scale",
    "columns",
    "decimals",
    "heat_map",
    "importance",
    "is_amount",
    "label",
    "layer",
    "layered",
    "lines",
    "model_scores",
    "rule",
    "scatter",
    "specification",
    "themed",
    "yes_or_no",
]
