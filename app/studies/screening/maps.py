"""Maps of ranked places. The other places stand in for the roads, so that a map needs no tiles."""

import json
from itertools import pairwise
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import altair as alt
import numpy as np
import polars as pl
import shapely

from blackspot.app import charts

if TYPE_CHECKING:
    import pydeck

HEIGHT, WIDTH = 520, 470
MOST_DRAWN, MOST_MARKED, MOST_STILL, NUMBERED = 20_000, 3000, 4000, 10
PAPER = {
    "version": 8,
    "sources": {},
    "layers": [{"id": "paper", "type": "background", "paint": {"background-color": "#f4f6f8"}}],
}


def _rgb(colour: str, opacity: int = 255) -> list[int]:
    return [*bytes.fromhex(colour[1:]), opacity]


def _lines(places: pl.DataFrame) -> list[list[list[float]]]:
    """Each road's line and each cell's outline."""
    parts = shapely.get_parts(shapely.from_wkt(places["geometry"].drop_nulls().to_numpy()))
    points, owner = shapely.get_coordinates(parts[shapely.get_dimensions(parts) > 0], return_index=True)
    listed, ends = points.round(5).tolist(), [0, *(np.flatnonzero(np.diff(owner)) + 1).tolist(), len(owner)]
    return [listed[start:end] for start, end in pairwise(ends) if end > start]


def _in_view(places: pl.DataFrame) -> pl.DataFrame:
    """Without the few outliers, such as a mistyped position or an island, that would shrink the rest to a speck."""
    placed = places.drop_nulls(["longitude", "latitude"])
    for name in ("longitude", "latitude"):
        low, high = pl.col(name).quantile(0.02), pl.col(name).quantile(0.98)
        placed = placed.filter(pl.col(name).is_between(low - (high - low) / 6, high + (high - low) / 6))
    return placed


def _numbered(places: pl.DataFrame) -> list[pl.DataFrame]:
    """The first places one by one, in drawing order, so that a disc hides the number under it."""
    return list(places.filter(pl.col("rank") <= NUMBERED).drop_nulls("latitude").reverse().iter_slices(1))


def still_map(places: pl.DataFrame) -> Any:
    placed = _in_view(places).select(
        "rank", "site_id", "observed", "is_black_spot", "longitude", "latitude", "geometry"
    )

    def points(rows: pl.DataFrame, mark: dict[str, Any], **encoding: Any) -> alt.Chart:
        position = {name: charts.amount(name) for name in ("longitude", "latitude")}
        return charts.layer(rows.drop("geometry"), {"type": "circle"} | mark, **position, **encoding)

    is_roads = placed.height <= MOST_STILL and placed["geometry"].str.contains("LINE").all()
    if is_roads:
        roads = alt.InlineData(values=[{"type": "MultiLineString", "coordinates": _lines(placed)}])
        others = alt.Chart(roads).mark_geoshape(filled=False, stroke=charts.GREY, strokeWidth=1.2)
    else:
        others = points(placed.gather_every(placed.height // MOST_STILL + 1), {"color": charts.GREY, "size": 9})
    black_spots = placed.filter("is_black_spot").head(MOST_STILL // 4)
    layers = [others, points(black_spots, {"color": charts.ACCENT, "size": 30, "opacity": 0.9})]
    for place in _numbered(placed):
        colour = charts.ACCENT if place["is_black_spot"].item() else charts.MAIN
        disc = {"color": colour, "size": 330, "opacity": 1, "stroke": "white"}
        layers.append(points(place, disc, tooltip=[charts.category("site_id")]))
        layers.append(
            points(place, {"type": "text", "color": "white", "fontWeight": "bold"}, text=charts.amount("rank"))
        )
    return alt.LayerChart(layer=layers, height=HEIGHT, projection=alt.Projection(type="mercator"))


def _paths(name: str, places: pl.DataFrame, colour: list[int], width: float) -> dict[str, Any]:
    rows = [{"path": line} for line in _lines(places)]
    return {
        "type": "PathLayer",
        "id": name,
        "data": rows,
        "get_path": "path",
        "get_color": colour,
        "width_min_pixels": width,
    }


def _dots(name: str, rows: pl.DataFrame, colour: list[int] | str, radius: float, **more: Any) -> dict[str, Any]:
    position = pl.concat_list(pl.col("longitude", "latitude").round(5))
    kept = [column for column in ("rank", "label", "colour") if column in rows.columns and more]
    data = rows.drop_nulls(["longitude", "latitude"]).select(*kept, at=position).to_dicts()
    size = {"radius_min_pixels": radius, "radius_max_pixels": radius}
    return (
        {"type": "ScatterplotLayer", "id": name, "data": data, "get_position": "at", "get_fill_color": colour}
        | size
        | more
    )


def backdrop(places: pl.DataFrame) -> list[dict[str, Any]]:
    """Places in grey: as lines where they are roads, and as dots where they would be too small to see."""
    drawn = places.gather_every(places.height // MOST_DRAWN + 1)
    is_road = pl.col("geometry").str.contains("LINE")
    return [
        _paths("roads", drawn.filter(is_road), _rgb(charts.GREY), 1.5),
        _dots("others", drawn.filter(~is_road), _rgb(charts.GREY, 170), 1.5),
    ]


def marks(places: pl.DataFrame) -> list[dict[str, Any]]:
    """The black spots and the first places, which can be clicked."""
    marked = places.filter(pl.col("is_black_spot") | (pl.col("rank") <= 5 * NUMBERED)).head(MOST_MARKED).reverse()
    marked = marked.with_columns(
        colour=pl.when("is_black_spot").then(_rgb(charts.ACCENT)).otherwise(_rgb(charts.MAIN)),
        label=pl.format("{}. {}: {} crashes", "rank", pl.coalesce("name", "site_id"), "observed"),
    )
    ringed = {
        "pickable": True,
        "stroked": True,
        "get_line_color": [255] * 3,
        "line_width_min_pixels": 1,
        "line_width_max_pixels": 1,
    }
    lettering = {"get_size": 12, "get_color": [255] * 3, "font_family": "'Arial'", "font_weight": 700}
    lettering |= {"type": "TextLayer", "get_position": "at", "get_text": "text"}
    is_early = pl.col("rank") <= 10 * NUMBERED
    layers = [
        _paths("spot outlines", marked.filter("is_black_spot"), _rgb(charts.ACCENT), 3),
        _paths("outlines", marked.filter(~pl.col("is_black_spot")), _rgb(charts.MAIN), 2),
        _dots("later places", marked.filter(~is_early), "colour", 2.5, pickable=True),
        _dots("places", marked.filter(is_early), "colour", 4.5, **ringed),
    ]
    for place in _numbered(marked):
        rank, at = place["rank"].item(), list(place.select("longitude", "latitude").row(0))
        number = {"id": f"number {rank}", "data": [{"at": at, "text": str(rank)}]}
        layers += [_dots(f"disc {rank}", place, "colour", 10, **ringed), number | lettering]
    return layers


def ring(place: pl.DataFrame) -> dict[str, Any]:
    line = {"get_line_color": _rgb(charts.INK), "line_width_min_pixels": 2, "line_width_max_pixels": 2}
    return _dots("chosen", place, [0] * 4, 14, stroked=True, **line)


def network_lines(stretches: pl.DataFrame) -> dict[str, Any]:
    return _paths("network", stretches.head(MOST_DRAWN), _rgb(charts.SEVERITY["serious"]), 3.5)


def close_up(place: pl.DataFrame, crashes: pl.DataFrame) -> list[dict[str, Any]]:
    """One place with its crashes, the worst on top."""
    colours = {severity: _rgb(colour) for severity, colour in charts.SEVERITY.items()}
    order = pl.col("severity").replace_strict({name: n for n, name in enumerate(colours)}, default=len(colours))
    crashes = crashes.sort(order, descending=True).tail(MOST_DRAWN)
    crashes = crashes.with_columns(
        colour=pl.Series(
            [colours.get(severity, _rgb(charts.GREY)) for severity in crashes["severity"]], dtype=pl.List(pl.Int64)
        ),
        label=pl.concat_str(
            pl.lit("Crash"), "crash_id", "severity", pl.col("crashed_at").dt.date(), separator=" ", ignore_nulls=True
        ),
    )
    edge = {
        "stroked": True,
        "get_line_color": _rgb(charts.INK, 140),
        "line_width_min_pixels": 0.5,
        "line_width_max_pixels": 0.5,
    }
    return [
        _paths("place", place, _rgb(charts.MAIN), 2),
        _dots("crashes", crashes, "colour", 4.5, pickable=True, **edge),
    ]


def view_of(places: pl.DataFrame, width: int = WIDTH, height: int = HEIGHT) -> dict[str, float]:
    """The centre and zoom at which the places fill the map."""
    shapes = shapely.from_wkt(_in_view(places).gather_every(places.height // MOST_STILL + 1)["geometry"].to_numpy())
    west, south, east, north = shapely.total_bounds(shapes)
    low, high = np.arcsinh(np.tan(np.radians(np.clip([south, north], -85, 85))))
    # At zoom 0 the whole world, 2 pi across in Mercator's units, is 512 pixels.
    share = max(np.radians(east - west) / width, (high - low) / height, 1e-9) * 512 / (2 * np.pi)
    middle = float(np.degrees(np.arctan(np.sinh((low + high) / 2))))
    return {"longitude": float(west + east) / 2, "latitude": middle, "zoom": float(min(-np.log2(share) - 0.15, 16.5))}


def deck(layers: list[dict[str, Any]], view: dict[str, float], has_tiles: bool) -> "pydeck.Deck":
    import pydeck
    from pydeck.bindings.json_tools import default_serialize

    class Deck(pydeck.Deck):
        def to_json(self) -> str:
            """Not indented, since Python's quick encoder cannot indent."""
            return json.dumps(self, default=default_serialize, sort_keys=True, separators=(",", ":"))

    return Deck(
        [pydeck.Layer(**layer) for layer in layers if layer["data"]],
        initial_view_state=pydeck.ViewState(**view),
        # With no style at all, Streamlit would fetch its own.
        map_style="light" if has_tiles else "data:application/json," + quote(json.dumps(PAPER)),
        tooltip={"text": "{label}"},
    )
