"""The map with the ranking beside it, and the chosen place's diagnosis below."""

from html import escape
from typing import Any
from urllib.parse import urlencode

import polars as pl
import streamlit as st

from blackspot.app import charts, exports
from blackspot.app.studies.base import Data, Results
from blackspot.app.studies.screening import maps, pricing, sections, study
from blackspot.app.web import widgets

CRASH_COLUMNS = [
    *("crashed_at", "severity", "killed", "injured", "collision_type", "cause", "light", "weather"),
    *("surface_condition", "vehicle_type", "has_pedestrian", "has_cyclist", "street", "latitude", "longitude"),
]


@widgets.cached
def _table(results: Results, name: str) -> pl.DataFrame:
    return results.table(name)


@widgets.cached
def _map(results: Results) -> tuple[list[dict[str, Any]], list[dict[str, Any]], dict[str, float]]:
    places = _table(results, "site_ranking")
    return maps.backdrop(places), maps.marks(places), maps.view_of(places)


@widgets.cached
def _diagnosis(results: Results, site_id: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The place's crashes, and what is over-represented among them."""
    dataset, own = sections.overview(results)["crash_dataset"], results.table("site_crashes", site_id=site_id)
    crashes = study.crashes_by_id(results, dataset, own["crash_id"], CRASH_COLUMNS)
    if (patterns := _table(results, "site_diagnosis").filter(site_id=site_id)).is_empty():
        seed, placed = results.saved.options.get("seed", 0), _table(results, "site_crashes")
        patterns = study.patterns_at(results, dataset, [site_id], _table(results, "site_ranking"), placed, seed)
    return crashes.sort("crashed_at", descending=True, nulls_last=True), patterns


def suggestions(data: Data) -> dict[str, list[str]]:
    others = [dataset for dataset in data.manifest.datasets if dataset.name != data.dataset]
    found = {kind: [dataset.name for dataset in others if dataset.kind == kind] for kind in ("sites", "crashes")}
    found["inputs"] = data.extras("sites")
    if data.has("sites"):
        ids = data.query("select distinct site_id from sites where dataset = $1 order by 1 limit 5000", data.dataset)
        found["treated"] = found["place"] = ids["site_id"].to_list()
    return found


def show(results: Results) -> None:
    views = {
        "Ranking": _ranking,
        "High-injury network": _network,
        "Benefit-cost": _benefit_cost,
        "Before and after": _before_after,
        "Method and checks": _method,
    }
    views[widgets.tabs(list(views))](results)


def _tiles() -> bool:
    about = "Fetches map tiles from CARTO, which then sees the area that you look at. It needs the internet."
    with st.sidebar:
        return widgets.toggle("Street map behind", "tiles", help=about, persist_state="session")


def _downloads(results: Results, name: str) -> None:
    def workbook() -> bytes:
        names = ("site_ranking", "high_injury_network", "site_diagnosis", "benefit_cost", "before_after")
        tables = {n: results.table(n).drop("geometry", strict=False) for n in names if results.has_table(n)}
        return exports.to_workbook({"findings": pl.DataFrame({"findings": results.saved.summary})} | tables)

    with st.container(horizontal=True):
        layer = results.folder / "files" / f"{name}.geojson"
        widgets.download("GeoJSON", layer.read_bytes, f"{results.dataset}-{layer.name}")
        widgets.download("Workbook", workbook, f"{results.dataset}-screening.xlsx")


def _ranking(results: Results) -> None:
    places, state = _table(results, "site_ranking"), st.session_state
    is_mapped = places["latitude"].count() > 0
    has_tiles = is_mapped and _tiles()
    left, right = st.columns(2)
    with right:
        listed = study.shown(places).drop("predicted", strict=False).rename({"is_black_spot": "black_spot"})
        # A cell's id says nothing to a reader, and a stretch's id holds its name.
        if unhelpful := {"cells": "site_id", "windows": "name"}.get(sections.overview(results)["method"]):
            listed = listed.select(pl.exclude(unhelpful), pl.col(f"^{unhelpful}$"))
        row = widgets.table(listed, f"{results.dataset} ranking", select=True)
        if row != state.get("screening_row"):
            state.screening_row = row
            if row is not None:
                state.place = row + 1
        about = "Or click a place on the map, or tick its row."
        rank = widgets.number("Open the place with rank", "place", default=1, min_value=1, step=1, help=about)
    place = places.slice(min(rank, places.height) - 1, 1)

    def clicked() -> None:
        for rows in state.screening_map.selection.objects.values():
            state.place = rows[0]["rank"]

    with left:
        if is_mapped:
            backdrop, marks, view = _map(results)
            deck = maps.deck([*backdrop, *marks, maps.ring(place)], view, has_tiles)
            st.pydeck_chart(deck, height=maps.HEIGHT, key="screening_map", on_select=clicked)
            widgets.caption("Orange: black spots. Blue: ranked high, but not significant. Grey: other ranked places.")
        else:
            measure = "score" if places["score"].count() else "excess"
            widgets.chart(charts.bars(places.head(18), "site_id", measure, format=",.1f"), name="first places")
            widgets.caption("The data has no coordinates, so there is no map.")
        _downloads(results, "site_ranking")
    _place(results, place, has_tiles)


def _place(results: Results, place: pl.DataFrame, has_tiles: bool) -> None:
    row, counted = place.row(0, named=True), sections.overview(results)["counted"]
    name = f" ({row['name']})" if row["name"] and row["name"] not in row["site_id"] else ""
    widgets.heading(f"Rank {row['rank']:,}: {row['site_id']}{name}")
    widgets.figures(
        [
            ("Observed", f"{row['observed']:,}", counted),
            ("At a like place", f"{row['predicted']:,.1f}", "over the same period"),
            ("Expected in the long run", f"{row['expected']:,.1f}", f"an excess of {row['excess']:z,.1f}"),
            ("Black spot", "Yes" if row["is_black_spot"] else "No", f"adjusted p {row['p_adjusted']:.2g}"),
        ]
    )
    left, right = st.columns(2)
    with right:
        _trend(results, row["site_id"])
    if not results.has_table("site_diagnosis"):
        with left:
            widgets.notice("A diagnosis needs the crashes themselves. Load them, and name them in the option Crashes.")
        return
    crashes, patterns = _diagnosis(results, row["site_id"])
    with left:
        _patterns(patterns)
    widgets.heading("Its crashes", 3)
    if row["geometry"] and crashes["latitude"].count():
        left, right = st.columns([1, 2])
        with left:
            deck = maps.deck(maps.close_up(place, crashes), maps.view_of(place, 300, 380), has_tiles)
            st.pydeck_chart(deck, height=380)
            widgets.caption("The darker the dot, the worse the crash. Crashes at one point hide each other.")
    else:
        right = st.container()
    with right:
        known = crashes.select(column for column in crashes if column.count() or column.name == "crash_id")
        widgets.table(known, f"crashes at {row['site_id']}")


def _patterns(patterns: pl.DataFrame) -> None:
    widgets.heading("What stands out", 3)
    if patterns.is_empty():
        widgets.text("No crash type or condition stands out from similar places.")
        return
    widgets.caption(f"Against {patterns['compared_with'][0]}.")
    widgets.sentences(
        [
            f"{row['pattern']} ({row['crashes']:,} crashes: {row['share']:.1%} here against {row['peer_share']:.1%})"
            + ("." if row["p_adjusted"] <= 0.05 else ". Only a lead: it may be chance.")
            for row in patterns.iter_rows(named=True)
        ]
    )
    widgets.chart(None, data=patterns.drop("site_id", "compared_with"), name="patterns")


def _by_year(trend: pl.DataFrame, site_id: str) -> pl.DataFrame:
    own = trend.filter(site_id=site_id).drop("site_id")
    if not trend["predicted"].count():
        years = trend.select("year", "years").unique().filter(pl.col("years") > 0)
        own = years.join(own.drop("years"), on="year", how="left").with_columns(pl.col("observed").fill_null(0))
    return own.sort("year").select(
        pl.col("year").alias("period"), "observed", at_a_like_place="predicted", is_part=pl.col("years") < 1
    )


def _within_year(results: Results, site_id: str, years: pl.Series) -> pl.DataFrame | None:
    """By month, or by day where the data covers only weeks."""
    span = (
        "select min(crashed_at)::date, max(crashed_at)::date from crashes where dataset = $1 and year between $2 and $3"
    )
    start, end = results.query(span, sections.overview(results)["crash_dataset"], years.min(), years.max()).row(0)
    if start is None:
        return None
    form = "%b %Y" if (end - start).days > 62 else "%d %b"
    periods = pl.select(period=pl.date_range(start, end).dt.strftime(form).unique(maintain_order=True))
    counts = _diagnosis(results, site_id)[0].group_by(period=pl.col("crashed_at").dt.strftime(form)).len("observed")
    return periods.join(counts, on="period", how="left", maintain_order="left").fill_null(0)


def _trend(results: Results, site_id: str) -> None:
    years = _by_year(_table(results, "site_trend"), site_id)
    if years.is_empty():
        return
    is_short = not years["at_a_like_place"].count() and years["period"][-1] - years["period"][0] < 2
    finer = _within_year(results, site_id, years["period"]) if is_short else None
    more: dict[str, Any] = {"mean": "at_a_like_place", "faded": "is_part"} if finer is None else {}
    trend = years if finer is None else finer
    widgets.heading("Its trend", 3)
    chart = charts.columns(trend, "period", "observed", title="Crashes", name_title="", **more)
    widgets.chart(chart.properties(height=200), data=trend, name="trend")
    if finer is None and years["is_part"].any():
        widgets.caption("The data covers only part of the pale years.")


def _network(results: Results) -> None:
    if not results.has_table("high_injury_network"):
        widgets.notice(
            "A high-injury network needs lengths of road and severe crashes: give a road layer in the options, or "
            "crashes with route and kilometre post, or sites with lengths and counts of severe crashes."
        )
        return
    stretches = _table(results, "high_injury_network")
    if stretches["geometry"].count():
        backdrop, _, view = _map(results)
        st.pydeck_chart(maps.deck([*backdrop, maps.network_lines(stretches)], view, _tiles()), height=maps.HEIGHT)
        widgets.caption("Red: the high-injury network. Grey: other ranked places.")
    _downloads(results, "high_injury_network")
    widgets.sections(sections.network(results))


def _benefit_cost(results: Results) -> None:
    pricing.show(results, _table(results, "site_ranking"))


def _before_after(results: Results) -> None:
    if not (found := sections.project(results)):
        widgets.notice(
            "To judge a finished project, run the study on sites, and in the options give the Treated sites with the "
            "year in which they were Built, or a Projects file with the columns site_id, built and finished."
        )
        for saved in results.manifest.studies:
            if saved.study == "screening" and saved.options.keys() & {"treated", "projects"}:
                address = {"dataset": saved.dataset, "run": saved.run, "view": "Before and after"}
                st.html(f'<a href="?{escape(urlencode(address))}">See the one on {escape(saved.dataset)}</a>')
    widgets.sections(found)


def _method(results: Results) -> None:
    widgets.sections([sections.method(results), *sections.checks(results)])
