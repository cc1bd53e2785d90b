"""The parts of a chart, as Vega-Lite's own dictionaries: Altair's objects take ten times as long to make and copy."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import polars as pl
import polars.selectors as cs

from blackspot.app.charts.labels import label
from blackspot.app.charts.theme import LIGHT, MAIN, ROW, UNKNOWN, colour_scale

Chart = alt.Chart | alt.LayerChart
Settings = dict[str, Any]


def amount(field: str, **settings: Any) -> Settings:
    return {"field": field, "type": "quantitative", **settings}


def category(field: str, **settings: Any) -> Settings:
    return {"field": field, "type": "nominal", **settings}


def layer(frame: pl.DataFrame, mark: Settings, *transforms: Settings, **encoding: Any) -> alt.Chart:
    parts: Settings = {"mark": mark, "transform": list(transforms) or alt.Undefined}
    return alt.Chart(frame, alt.FacetedEncoding(**encoding), **parts)


def layered(*layers: Chart, height: int) -> Chart:
    return alt.LayerChart(layer=layers, height=height)


class Plot:
    """A frame's columns under the names of their roles, since Vega reads dots and brackets in a name as a path."""

    def __init__(self, frame: pl.DataFrame, texts: Sequence[str], tooltip: Sequence[str], **roles: str | None) -> None:
        self.names = {role: name for role, name in roles.items() if name}
        self.names |= {f"note{n}": name for n, name in enumerate(tooltip)}
        self.data = (
            frame.select(**{role: pl.col(name) for role, name in self.names.items()})
            .with_columns(cs.by_name(*texts, require_all=False).cast(pl.String).fill_null(UNKNOWN))
            .with_columns(cs.numeric().cast(pl.Float64), (cs.enum() | cs.categorical()).cast(pl.String))
            .with_columns(pl.when(cs.float().is_finite()).then(cs.float()))
            .with_row_index("position")
        )
        self.shared: Settings = {}
        """The channels that every layer has."""

    def draw(self, mark: Settings, *transforms: Settings, **encoding: Any) -> alt.Chart:
        return layer(self.data, mark, *transforms, **self.shared, **encoding)

    def write(self, format: str, style: Settings, **encoding: Any) -> alt.Chart:
        """The values as text."""
        text = amount("value", format=format)
        return self.draw({"type": "text", **style}, {"filter": "isValid(datum.value)"}, text=text, **encoding)

    def order(self, role: str) -> list[Any]:
        return self.data[role].unique(maintain_order=True).to_list()

    def title(self, role: str, given: str | None) -> str:
        return label(self.names[role]) if given is None else given

    def fill(self) -> Settings:
        """Bars under an interval are lighter, so that its line shows."""
        return self.colour() or {"color": {"value": LIGHT if "lower" in self.names else MAIN}}

    def colour(self) -> Settings:
        if "colour" not in self.names:
            return {}
        values = self.order("colour")
        legend = {"title": None, "columns": 5 if max(map(len, values), default=0) < 16 else 3, "symbolOpacity": 1}
        is_named_already = self.names["colour"] == self.names.get("name")
        return {"color": category("colour", scale=colour_scale(values), legend=None if is_named_already else legend)}

    def tooltip(self, **formats: str) -> list[Settings]:
        formats |= dict.fromkeys(("lower", "upper"), formats.get("value", ""))
        return [
            amount(role, title=label(name), format=formats.get(role) or ".6~r")
            if (dtype := self.data.schema[role]).is_numeric()
            else {"field": role, "type": "temporal" if dtype.is_temporal() else "nominal", "title": label(name)}
            for role, name in self.names.items()
        ]

    def number(self, role: str, title: str | None, format: str, **scale: Any) -> Settings:
        """An axis of numbers or dates. Whole numbers get whole ticks."""
        if self.data.schema[role].is_temporal():
            return {"field": role, "type": "temporal", "title": self.title(role, title)}
        is_whole = (self.data[role] % 1 == 0).all() and "%" not in format
        format = format or ("d" if self.names[role] == "year" else "")
        # Ticks choose their own precision, or 0.5% and 1% would both read 1%.
        ticks = "~%" if "%" in format else format if format == "d" else ",~r" if scale.get("type") == "log" else ",~f"
        low, high = self.data.select(low=pl.min(role), high=pl.max(role)).fill_null(0).row(0)
        span = high - (min(low, 0) if scale.get("zero", True) else low)
        axis = {"format": ticks, "tickCount": min(6, max(span, 1)) if is_whole else 6}
        return amount(role, title=self.title(role, title), axis=axis, scale=scale)

    def rows(self) -> Settings:
        axis = {"title": None, "labelLimit": 380, "ticks": False, "domain": False, "labelPadding": 8, "maxExtent": 400}
        return category("name", scale={"domain": self.order("name")}, axis=axis)

    def side_by_side(self) -> Settings:
        is_shared = "colour" in self.names and self.data["name"].is_duplicated().any()
        return {"yOffset": category("colour", scale={"domain": self.order("colour")})} if is_shared else {}

    def height(self, is_grouped: bool) -> int:
        return max(len(self.order("name")), 1) * (12 * len(self.order("colour")) + 10 if is_grouped else ROW)
