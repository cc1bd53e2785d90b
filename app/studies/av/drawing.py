"""The network as a picture: a card for each node, with both fleets' belief bars side by side."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from blackspot.app import charts
from blackspot.app.charts import amount, category
from blackspot.ml.av import model
from blackspot.ml.av.features import FACTORS, VARIABLES
from blackspot.ml.bayes import BayesianNetwork

FLEETS = {"av": ("Automated", charts.COLOURS[0]), "human": ("Human", charts.COLOURS[1])}
# Across, in hundredths of the width: where a layer's cards start and end, and where their bars begin.
FACTOR, GROUP, OUTCOME = (2.5, 39.0, 17.5), (43.0, 59.5, 45.0), (63.5, 99.8, 78.0)
# Down, in pixels.
TITLE, ROW, GAP = 25, 16, 9


class Card(NamedTuple):
    left: float
    right: float
    bars: float
    top: float
    bottom: float

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def _layout(states: Mapping[str, list[Any]]) -> dict[str, Card]:
    def height(node: str) -> int:
        return TITLE + ROW * max(len(states.get(node, [])), 1) + 5

    cards, top = {}, 1.0
    for node in FACTORS:
        cards[node] = Card(*FACTOR, top, top + height(node))
        top += height(node) + GAP
    for group in dict.fromkeys(VARIABLES[node].group for node in FACTORS):
        members = [cards[node].middle for node in FACTORS if VARIABLES[node].group == group]
        start = sum(members) / len(members) - height(group) / 2
        above = max((card.bottom + GAP for card in cards.values() if card.left == GROUP[0]), default=1)
        cards[group] = Card(*GROUP, max(start, above), max(start, above) + height(group))
    top = max(1, (top - sum(map(height, model.OUTCOMES)) - 4 * GAP) / 2)
    for node in model.OUTCOMES:
        cards[node] = Card(*OUTCOME, top, top + height(node))
        top += height(node) + 4 * GAP
    return cards


def _path(parent: Card, child: Card) -> list[tuple[float, float]]:
    if parent.left == child.left == OUTCOME[0]:
        x = (parent.left + parent.right) / 2
        return [(x, parent.bottom), (x, child.top - 4)]
    start = parent.left if parent.left == child.left else parent.right
    bend = 0 if parent.left == child.left else (start + child.left) / 2 - 0.4
    return [(start, parent.middle), (bend, parent.middle), (bend, child.middle), (child.left - 0.4, child.middle)]


def network_chart(networks: Mapping[str, BayesianNetwork], evidence: Mapping[str, str]) -> charts.Chart:
    """A fleet ignores evidence on a variable that it never recorded."""
    states = {node: valid for network in networks.values() for node, valid in network.states.items()}
    cards = _layout(states)
    boxes, bars, titles, words = [], [], [], []
    for node, card in cards.items():
        name = VARIABLES[node].label.capitalize() if node in VARIABLES else f"{node.capitalize()} (hidden)"
        fill, edge = ("#fff6e5", charts.ACCENT) if node in evidence else ("#ffffff", charts.GREY)
        boxes.append((card.left, card.right, card.top, card.bottom, fill if node in VARIABLES else "#f1f4f6", edge))
        titles.append((card.left + 0.7, card.top + 13, name, charts.INK))
        rows = {state: card.top + TITLE + ROW * (n + 0.5) for n, state in enumerate(states.get(node, []))}
        words += [(card.left + 0.7, y, str(state), charts.INK) for state, y in rows.items()]
        width = (card.right - card.bars) / 2
        for side, (fleet, (title, colour)) in enumerate(FLEETS.items()):
            network, left = networks[fleet], card.bars + side * width
            if node in VARIABLES:
                words.append((left, card.top + 13, title, charts.MUTED))
            if node not in network.states:
                words.append((left, card.top + TITLE + ROW / 2, "not observed", charts.MUTED))
                continue
            known = {other: state for other, state in evidence.items() if other in network.states}
            for state, belief in network.query(node, known).items():
                y, end = rows[state], left + belief * (width - 4.2)
                bars.append((left, end, y - 5, y + 5, colour, f"{title}, {name.lower()} = {state}: {belief:.1%}"))
                figure = f"{belief:.1%}" if 0.0005 <= belief < 0.0095 else f"{belief:.0%}"
                words.append((end + 0.4, y, figure, charts.INK))

    paths = {arc: _path(cards[arc[0]], cards[arc[1]]) for arc in model.arcs(list(VARIABLES))}
    used = {arc for network in networks.values() for arc in network.edges}
    shades = {arc: charts.MUTED if arc in used else charts.RULE for arc in sorted(paths, key=used.__contains__)}
    points = [(*point, n, order, shades[arc]) for n, arc in enumerate(shades) for order, point in enumerate(paths[arc])]
    heads = [(*paths[arc][-1], shades[arc], 180 if len(paths[arc]) == 2 else 90) for arc in shades]

    height = max(card.bottom for card in cards.values()) + 2
    shared = {
        "x": amount("x", axis=None, scale={"domain": [0, 100], "nice": False}),
        "y": amount("y", axis=None, scale={"domain": [height, 0], "nice": False}),
        "color": category("colour", scale=None),
    }
    ends, reading = {"x2": {"field": "x2"}, "y2": {"field": "y2"}}, category("belief")

    def layer(rows: list[Any], columns: str, mark: dict[str, Any], **encoding: Any) -> charts.Chart:
        frame = pl.DataFrame(rows, columns.split(), orient="row", strict=False)
        return charts.layer(frame, mark, **shared, **encoding)

    line = {"type": "line", "interpolate": "basis", "strokeWidth": 1.2, "aria": False}
    head = {"type": "point", "shape": "triangle", "filled": True, "size": 60, "opacity": 1, "aria": False}
    box, text = {"type": "rect", "cornerRadius": 5, "aria": False}, {"type": "text", "align": "left"}
    return charts.layered(
        layer(points, "x y arc order colour", line, detail=category("arc", type="ordinal"), order=amount("order")),
        layer(heads, "x y colour angle", head, angle=amount("angle", scale=None)),
        layer(boxes, "x x2 y y2 colour edge", box, **ends, stroke=category("edge", scale=None)),
        layer(bars, "x x2 y y2 colour belief", {"type": "rect"}, **ends, tooltip=reading, description=reading),
        layer(titles, "x y text colour", text | {"fontSize": 12, "fontWeight": 600}, text=category("text")),
        layer(words, "x y text colour", text | {"fontSize": 11}, text=category("text")),
        height=int(height),
    )
