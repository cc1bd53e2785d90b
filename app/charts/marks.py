"""Bars, columns, lines, points and grids."""

from collections.abc import Sequence

import altair as alt
import polars as pl

from blackspot.app.charts.labels import label
from blackspot.app.charts.plot import Chart, Plot, Settings, amount, category, layer, layered
from blackspot.app.charts.theme import ACCENT, HEIGHT, INK, MUTED

DASHED = {"color": MUTED, "strokeDash": [4, 3]}


def rule(*, x: float | None = None, y: float | None = None) -> alt.Chart:
    """A dashed reference line, to add to a chart with `+`."""
    axis, at = ("x", x) if y is None else ("y", y)
    return layer(pl.DataFrame({"at": [at]}), {"type": "rule", **DASHED}, **{axis: amount("at")})


def bars(
    frame: pl.DataFrame,
    name: str,
    value: str,
    *,
    lower: str | None = None,
    upper: str | None = None,
    colour: str | None = None,
    stacked: bool = False,
    dots: bool = False,
    log: bool = False,
    reference: float | None = None,
    title: str | None = None,
    format: str = "",
    tooltip: Sequence[str] = (),
) -> Chart:
    """A horizontal bar for each name, with its interval. `dots` suits ratios and scores, whose zero means little."""
    plot = Plot(frame, ("name", "colour"), tooltip, name=name, colour=colour, value=value, lower=lower, upper=upper)
    offset = {} if stacked else plot.side_by_side()
    plot.shared = {"y": plot.rows(), **offset, "tooltip": plot.tooltip(value=format)}
    scale: Settings = {"type": "log"} if log else {"zero": not dots}
    x = plot.number("value", title, format, **scale)
    if dots or log:
        layers = [plot.draw({"type": "circle", "size": 70, "opacity": 1}, x=x, **plot.colour())]
    else:
        layers = [plot.draw({"type": "bar"}, x=x | {"stack": stacked}, order=amount("position"), **plot.fill())]
    if lower and upper:
        line = {"type": "rule", "color": INK, "strokeWidth": 1.3}
        span = plot.draw(line, x=amount("lower", title=x["title"]), x2={"field": "upper"})
        layers.insert(0 if dots or log else 1, span)
    elif not (stacked or dots or log or offset) and format and (plot.data["value"] >= 0).all():
        beside = {"align": "left", "dx": 4, "color": MUTED}
        layers.append(plot.write(format, beside, x=amount("value", title=x["title"])))
    if reference is not None:
        layers.append(rule(x=reference))
    return layered(*layers, height=plot.height(bool(offset)))


def columns(
    frame: pl.DataFrame,
    name: str,
    value: str,
    *,
    lower: str | None = None,
    upper: str | None = None,
    colour: str | None = None,
    faded: str | None = None,
    mean: str | None = None,
    name_title: str | None = None,
    title: str | None = None,
    format: str = "",
    tooltip: Sequence[str] = (),
) -> Chart:
    """Upright bars for years, hours or bins, stacked by colour. Rows where `faded` is true are pale: part-years."""
    roles = {"colour": colour, "value": value, "lower": lower, "upper": upper, "mean": mean, "faded": faded}
    plot = Plot(frame, ("name", "colour"), tooltip, name=name, **roles)
    plot.names.pop("faded", None)
    axis = {"title": plot.title("name", name_title) or None, "labelAngle": 0, "labelOverlap": "parity", "ticks": False}
    order = plot.order("name")
    padding = {"paddingInner": 0.2 if len(order) > 8 else 0.45, "paddingOuter": 0.3 if len(order) > 3 else 1}
    plot.shared = {
        "x": category("name", scale={"domain": order, **padding}, axis=axis),
        "tooltip": plot.tooltip(value=format, mean=format),
    }
    y = plot.number("value", title, format)
    pale = {"opacity": {"value": 1, "condition": {"test": "datum.faded", "value": 0.35}}} if faded else {}
    layers = [plot.draw({"type": "bar"}, y=y, order=amount("position"), **plot.fill(), **pale)]
    if lower and upper:
        span = {"y": amount("lower", title=y["title"]), "y2": {"field": "upper"}}
        layers.append(plot.draw({"type": "rule", "color": INK}, **span))
    if mean and len(order) <= 12:
        # In a row above the plot, where the mean's line cannot run through them.
        layers.append(plot.write(format, {"y": -10, "color": INK, "fontSize": 12}))
    if mean and frame[mean].count():
        line = {"type": "line", "color": ACCENT, "point": {"color": ACCENT, "size": 70}}
        key = category("key", legend={"title": None, "orient": "bottom", "offset": 8}, scale={"range": [ACCENT]})
        named = {"calculate": repr(label(mean)), "as": "key"}
        layers.append(plot.draw(line, named, y=amount("mean", title=y["title"]), stroke=key))
    return layered(*layers, height=HEIGHT)


def lines(
    frame: pl.DataFrame,
    x: str,
    y: str,
    *,
    lower: str | None = None,
    upper: str | None = None,
    colour: str | None = None,
    step: bool = False,
    zero: bool = True,
    x_title: str | None = None,
    title: str | None = None,
    x_format: str = "",
    format: str = "",
    tooltip: Sequence[str] = (),
) -> Chart:
    """A line for each colour, with its interval as a band. `x` holds numbers, dates, or text in the frame's order."""
    plot = Plot(frame, ("colour",), tooltip, x=x, colour=colour, value=y, lower=lower, upper=upper)
    if plot.data.schema["x"] == pl.String:
        axis = {"labelAngle": 0, "labelOverlap": "greedy"}
        across = category("x", scale={"domain": plot.order("x")}, axis=axis, title=plot.title("x", x_title))
    else:
        across = plot.number("x", x_title, x_format, zero=False, nice=False)
    plot.shared = {"x": across, **plot.colour()}
    up = plot.number("value", title, format, zero=zero)
    shape = {"interpolate": "step-after" if step else "linear"}
    line = {"type": "line", "point": len(plot.order("x")) <= 40 and not step, **shape}
    layers = [plot.draw(line, y=up, tooltip=plot.tooltip(value=format, x=x_format))]
    if lower and upper:
        band = {"type": "area", "opacity": 0.16, **shape}
        layers.insert(0, plot.draw(band, y=amount("lower", title=up["title"]), y2={"field": "upper"}))
    return layered(*layers, height=HEIGHT)


def scatter(
    frame: pl.DataFrame,
    x: str,
    y: str,
    *,
    colour: str | None = None,
    size: str | None = None,
    zero: bool = False,
    x_title: str | None = None,
    title: str | None = None,
    x_format: str = "",
    format: str = "",
    tooltip: Sequence[str] = (),
) -> Chart:
    """Points, coloured by a category or shaded by a number."""
    is_shaded = colour is not None and frame.schema[colour].is_float()
    plot = Plot(frame, () if is_shaded else ("colour",), tooltip, x=x, value=y, colour=colour, size=size)
    shade = {"scheme": {"name": "viridis", "extent": [0.8, 0]}}
    extra = {"color": amount("colour", scale=shade, title=label(colour or ""))} if is_shaded else plot.colour()
    if size:
        extra["size"] = amount("size", title=label(size), scale={"range": [20, 400]})
    return plot.draw(
        {"type": "circle", "size": 60 if len(frame) < 500 else 18, "opacity": 0.75},
        x=plot.number("x", x_title, x_format, zero=zero),
        y=plot.number("value", title, format, zero=zero),
        tooltip=plot.tooltip(value=format, x=x_format),
        **extra,
    ).properties(height=HEIGHT + 40)


def heat_map(
    frame: pl.DataFrame,
    x: str,
    y: str,
    value: str,
    *,
    centre: float | None = None,
    x_order: Sequence[str] = (),
    x_title: str | None = None,
    y_title: str | None = None,
    title: str | None = None,
    format: str = ",.0f",
    tooltip: Sequence[str] = (),
) -> Chart:
    """A grid, with the values written in while they fit. With `centre`, the colours diverge from it."""
    plot = Plot(frame, ("x", "name"), tooltip, x=x, name=y, value=value)
    across, down = plot.order("x"), plot.order("name")
    across = [name for name in x_order if name in across] or across
    is_crowded = sum(map(len, across)) > 80
    axis = {"title": plot.title("x", x_title), "labelAngle": -40 if is_crowded else 0, "labelOverlap": "greedy"}
    plot.shared = {
        "x": category("x", scale={"domain": across}, axis=axis),
        "y": category("name", scale={"domain": down}, title=plot.title("name", y_title)),
        "tooltip": plot.tooltip(value=format),
    }
    # The darkest shade stays light enough to write on.
    scale: Settings = {"range": ["#f4f8fb", "#4f9bcf"], "interpolate": "rgb"}
    if centre is not None:
        scale |= {"range": ["#4f9bcf", "#f7f7f7", "#ee8434"], "domainMid": centre}
    shade = amount("value", scale=scale, legend={"title": plot.title("value", title), "format": format})
    layers = [plot.draw({"type": "rect"}, color=shade)]
    if len(across) <= 12 and len(down) <= 30:
        layers.append(plot.write(format, {"color": INK, "fontSize": 11}))
    return layered(*layers, height=min(max(len(down), 1) * 30, 600))
