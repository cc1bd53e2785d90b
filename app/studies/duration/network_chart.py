"""A learnt network, drawn in layers from left to right."""

import polars as pl

from blackspot.app import charts
from blackspot.app.charts import amount, category, layer, layered
from blackspot.ml.bayes.graph import depths, parents_of
from blackspot.ml.duration.networks import BAND

ROW_HEIGHT = 62


def network_chart(facts: list[str], arcs: list[tuple[str, str]], labels: dict[str, str]) -> charts.Chart:
    depth = depths(parents_of(arcs, [BAND, *facts]))
    layers = pl.DataFrame({"node": list(depth), "x": list(depth.values())})
    # Alternate layers are staggered, so that an arc which skips a layer does not run through a node.
    stagger = (pl.col("x") % 3 - 1) * 0.09
    nodes = layers.with_columns(
        y=(pl.int_range(pl.len()).over("x") + 0.5) / pl.len().over("x") + stagger / pl.len().over("x").sqrt(),
        name=pl.Series([labels.get(node, node) for node in depth]),
        colour=pl.when(pl.col("node") == BAND).then(pl.lit(charts.ACCENT)).otherwise(pl.lit(charts.MAIN)),
    )
    place = {node: (x, y) for node, x, y in nodes.select("node", "x", "y").rows()}
    links = pl.DataFrame(
        [(*place[parent], *place[child], BAND in (parent, child)) for parent, child in arcs],
        {"x": pl.Float64, "y": pl.Float64, "x2": pl.Float64, "y2": pl.Float64, "is_direct": pl.Boolean},
        orient="row",
    ).with_columns(colour=pl.when("is_direct").then(pl.lit(charts.ACCENT)).otherwise(pl.lit(charts.GREY)))
    where = {
        "x": amount("x", axis=None, scale={"domain": [-0.4, max(depth.values()) + 0.4], "nice": False}),
        "y": amount("y", axis=None, scale={"domain": [1, -0.05], "nice": False}),
    }
    colour, ends = category("colour", scale=None), {"x2": {"field": "x2"}, "y2": {"field": "y2"}}
    names = {"type": "text", "dy": -16, "fontSize": 13}
    return layered(
        layer(links, {"type": "rule", "strokeWidth": 1.5}, **where, **ends, color=colour),
        layer(nodes, {"type": "circle", "size": 220, "opacity": 1}, **where, color=colour),
        layer(nodes, names | {"stroke": "white", "strokeWidth": 4}, **where, text=category("name")),
        layer(nodes, names | {"color": charts.INK}, **where, text=category("name")),
        height=max(3, *layers["x"].unique_counts()) * ROW_HEIGHT,
    )
