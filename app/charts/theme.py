"""Colours and type, and a chart's way to Vega-Lite."""

import threading
from collections.abc import Sequence
from typing import Any

import altair as alt

INK, MUTED, RULE = "#1c2733", "#5b6875", "#e3e7eb"
MAIN, LIGHT, ACCENT, GREY = "#1f5f8b", "#74abd1", "#d55e00", "#9aa5b1"
# Okabe and Ito's hues, with Tol's after them: both sets were chosen for colour-blind readers.
COLOURS = [MAIN, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", ACCENT, "#332288", "#999933", "#882255", "#44aa99"]
# Each step is lighter than the one before, so the order survives any colour blindness and a grey printer.
SEVERITY = {"fatal": "#3b0f4f", "serious": "#a82a4b", "minor": "#e2732b", "possible": "#e9b949", "none": "#cfe3ef"}
SEVERITY_CLASSES = {
    "killed or seriously injured": "#7a1f52",
    "fatal or serious": "#7a1f52",
    "other injury": SEVERITY["minor"],
    "no injury": SEVERITY["none"],
}
UNKNOWN = "unknown"
FONT = "Source Sans, Source Sans Pro, Helvetica Neue, Arial, Liberation Sans, sans-serif"
HEIGHT, ROW = 280, 24
_TEXT = {"labelFontSize": 12, "titleFontSize": 12, "labelColor": INK, "titleColor": MUTED}
CONFIG = {
    "font": FONT,
    "background": "transparent",
    "view": {"stroke": None},
    "mark": {"color": MAIN},
    "range": {"category": COLOURS},
    "axis": _TEXT | {"gridColor": RULE, "domainColor": GREY, "tickColor": GREY, "titleFontWeight": "normal"},
    "axisX": {"labelSeparation": 6, "labelFlush": False},
    "legend": _TEXT | {"orient": "top", "labelLimit": 260, "titleFontWeight": "normal"},
    "header": _TEXT,
    "title": {"anchor": "start", "fontSize": 14, "color": INK},
}

# Altair would check each object against the schema as it is made, which takes longer than the queries.
alt.utils.schemapi.disable_debug_mode()
_serialising = threading.Lock()


def themed(chart: Any) -> Any:
    shown = chart.copy(deep=False)
    shown.config = CONFIG
    return shown


def specification(chart: Any) -> dict[str, Any]:
    """The themed chart as Vega-Lite. Its width is the whole chart's, and its height the plot's alone."""
    with _serialising, alt.data_transformers.enable("default", max_rows=None):
        return themed(chart).to_dict(validate=False) | {"autosize": {"type": "fit-x", "contains": "padding"}}


def colour_scale(values: Sequence[Any]) -> alt.Scale:
    """Severities always get their own colours and order. Unknown, other and a baseline are grey."""
    names = list(dict.fromkeys(values))
    fixed = SEVERITY | SEVERITY_CLASSES
    neutral = {UNKNOWN: GREY, "baseline": GREY, "all others": "#cfd5db"}
    if set(names) <= fixed.keys() | neutral.keys():
        ordered = {name: colour for name, colour in (fixed | neutral).items() if name in names}
        return alt.Scale(domain=list(ordered), range=list(ordered.values()))
    hues = iter(COLOURS * len(names))
    return alt.Scale(domain=names, range=[neutral.get(name) or next(hues) for name in names])
