"""The rule graph: conditions on the left, each rule a dot in the middle, and outcomes on the right."""

import numpy as np
import polars as pl

from blackspot.app import charts
from blackspot.app.charts import amount, category, layer

MOST_RULES = 40
ACROSS = {"condition": 0.30, "rule": 0.52, "outcome": 0.68}


def layout(rules: pl.DataFrame, items: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each rule with its height, and each of its items with theirs: near their rules, so that few lines cross."""
    rules = (
        rules.head(MOST_RULES)
        .sort(pl.col("rule_id").min().over("outcome"), "rule_id")
        .with_columns(rule_y=(pl.row_index() + 0.5) / pl.len())
    )
    links = items.join(rules.select("rule_id", "rule_y"), on="rule_id", maintain_order="left")
    nodes = links.group_by("role", "item").agg(y=pl.mean("rule_y")).sort("y", "item")
    spread = ((pl.row_index() + 0.5) / pl.len()).over("role")
    nodes = nodes.with_columns(y=pl.when(role="condition").then(spread).otherwise("y"))
    links = links.join(nodes, on=["role", "item"], maintain_order="left")
    return rules, links.with_columns(x=pl.col("role").replace_strict(ACROSS, return_dtype=pl.Float64))


def graph(rules: pl.DataFrame, items: pl.DataFrame) -> charts.Chart:
    rules, links = layout(rules, items)
    place = {
        "x": amount("x", axis=None, scale={"domain": [0, 1]}),
        "y": amount("y", axis=None, scale={"domain": [1, 0]}),
    }
    step = pl.col("step")
    curves = links.with_row_index("link").join(pl.DataFrame({"step": np.linspace(0, 1, 11)}), how="cross")
    curves = curves.select(
        "link",
        x=pl.col("x") + (ACROSS["rule"] - pl.col("x")) * step,
        y=pl.col("y") + (pl.col("rule_y") - pl.col("y")) * step**2 * (3 - 2 * step),
    )
    line = {"type": "line", "color": charts.GREY, "strokeWidth": 1.2, "interpolate": "monotone"}
    nodes = links.unique(["role", "item"], maintain_order=True).select("role", "item", "x", "y")
    text, item = {"type": "text", "fontSize": 12, "color": charts.INK, "limit": 290}, category("item")
    labels = [
        layer(nodes.filter(role=role), text | {"align": align, "dx": dx}, text=item, tooltip=item, **place)
        for role, align, dx in (("condition", "right", -9), ("outcome", "left", 9))
    ]
    dots = layer(
        rules.select("rule_id", "rule", "support", "lift", x=ACROSS["rule"], y="rule_y"),
        {"type": "circle", "opacity": 1, "stroke": "white"},
        size=amount("support", title="Support", scale={"range": [70, 480]}, legend={"format": "~%", "tickCount": 4}),
        color=amount("lift", title="Lift", scale={"range": ["#8fc1e3", charts.MAIN, "#0b1f33"], "interpolate": "rgb"}),
        tooltip=[
            amount("rule_id", title="Number"),
            category("rule", title="Rule"),
            amount("lift", title="Lift", format=".2f"),
        ],
        **place,
    )
    return charts.layered(
        layer(curves, line, detail=category("link"), **place),
        layer(nodes, {"type": "square", "size": 45, "color": charts.INK, "opacity": 1}, **place),
        *labels,
        dots,
        height=26 * max(rules.height, nodes.filter(role="condition").height, 5),
    )
