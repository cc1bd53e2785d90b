"""The driving study's page."""

import math

import polars as pl
import streamlit as st

from blackspot.app import charts
from blackspot.app.studies.base import Data, Results
from blackspot.app.studies.driving import figures, scenes, sections
from blackspot.app.web import widgets
from blackspot.ml.driving.features import MEASURES, PAPER_FEATURES

LISTED = 500
"""How many conflicts or drivers a picker lists, the worst first. The tables hold them all."""

SIGNALS = {
    "following": "Inverse TTC",
    "steering": "Yaw rate",
    "lane_change": "Inverse TTC",
    "jerk": "Jerk",
}


def suggestions(data: Data) -> dict[str, list[str]]:
    recordings = data.query("select distinct recording from passages where dataset = $1 order by 1", data.dataset)
    return {"recordings": ["*", *recordings["recording"]]}


def show(results: Results) -> None:
    drivers, conflicts = results.table("driver_scores"), sections.worst_first(results)
    widgets.figures(
        [
            ("Vehicles", f"{drivers.height:,}"),
            ("Risky drivers", f"{drivers['is_risky'].sum():,}"),
            ("Conflicts", f"{conflicts.height:,}"),
            ("Merges", f"{drivers['has_merged'].sum():,}"),
        ]
    )
    view = widgets.tabs(["Where and when", "Conflicts", "Drivers", "Models", "Method"])
    if view == "Where and when":
        _where_and_when(results, drivers, conflicts)
    elif view == "Conflicts":
        _conflicts(results, conflicts)
    elif view == "Drivers":
        _drivers(results, drivers)
    elif view == "Method":
        widgets.text(sections.METHOD)
    elif results.has_table("model_scores"):
        metrics = {title: metric for metric, title in sections.METRICS.items()}
        widgets.sections(
            sections.models(results, metrics[widgets.choose("Score in the grid", list(metrics), "metric")])
        )
        widgets.heading("Spearman selection")
        in_words = {name: charts.label(name) for name in PAPER_FEATURES}
        selection = results.table("driving_selection").with_columns(
            pl.col("feature").replace(in_words), pl.col("reason").str.replace_many(in_words, leftmost=True)
        )
        widgets.table(selection, "selection")
    else:
        widgets.notice("There are too few risky drivers to train a model on. Load a longer recording.")


def _where_and_when(results: Results, drivers: pl.DataFrame, conflicts: pl.DataFrame) -> None:
    ways = {sections.way_name(*way): way for way in sections.carriageways(results)}
    recording, carriageway = ways[widgets.choose("Recording", list(ways), "way") if len(ways) > 1 else next(iter(ways))]
    widgets.sections(widgets.cached(sections.where)(results, recording, carriageway))

    road, here = scenes.road_of(results, recording), {"recording": recording, "carriageway": carriageway}
    origin_s, passed = road.clock.origin_s, drivers.filter(**here)
    first, last = passed.select(pl.col("start_s").min() - origin_s, pl.col("end_s").max() - origin_s).row(0)
    first, last = math.floor(first), max(math.floor(first), math.ceil(last - sections.DIAGRAM_S))
    worst_s = next(iter(conflicts.filter(**here)["elapsed_s"]), first)
    around_worst = min(max(first, round(worst_s - sections.DIAGRAM_S / 2)), last)
    names = {name: lane for lane, name in road.carriageways[carriageway].lanes.names().items()}
    left, right = st.columns(2)
    with left:
        start_s = widgets.slider("Diagram starts at (s)", first, last, "start", default=around_worst)
    with right:
        lanes = [names[name] for name in widgets.choose_many("Lanes", list(names), "lanes", placeholder="All lanes")]
    widgets.sections(widgets.cached(sections.time_space)(results, recording, carriageway, origin_s + start_s, lanes))


def _conflicts(results: Results, conflicts: pl.DataFrame) -> None:
    if conflicts.is_empty():
        widgets.notice("No two vehicles came that close. Run the study with a higher TTC to see milder conflicts.")
        return
    listed = {
        f"{number}. {row['min_ttc_s']:.2f} s: {row['vehicle_id']} behind {row['other_id']} ({row['manoeuvre']})": row
        for number, row in enumerate(conflicts.head(LISTED).iter_rows(named=True), 1)
    }
    widgets.sections(sections.replay(results, listed[widgets.choose("Conflict", list(listed), "conflict")]))
    widgets.heading("All conflicts")
    widgets.table(conflicts.select(sections.CONFLICT_COLUMNS), "conflicts")


def _drivers(results: Results, drivers: pl.DataFrame) -> None:
    scored = drivers.drop_nulls("score").with_row_index("rank", 1)
    if wanted := widgets.words("Find a vehicle by its id", "find").strip():
        scored = scored.filter(pl.col("vehicle_id").str.contains(wanted, literal=True))
    listed = {
        f"{row['rank']}. {row['vehicle_id']} in {row['recording']}: {row['score']:.3f}": row
        for row in scored.head(LISTED).iter_rows(named=True)
    }
    if listed:
        _profile(results, listed[widgets.choose("Driver", list(listed), "driver")])
    else:
        widgets.notice("There is no such driver with a score.")
    widgets.sections(sections.scoring(results))
    widgets.heading("All drivers")
    widgets.table(drivers.select(sections.DRIVER_COLUMNS), "drivers")


def _profile(results: Results, driver: dict) -> None:
    measures = results.table("driving_measures")
    widgets.heading(f"Vehicle {driver['vehicle_id']}")
    verdict = f"Risky, above all for {driver['behaviour']}" if driver["is_risky"] else "Not risky"
    widgets.text(f"{verdict}. The score of {driver['score']:.3f} is the sum of these parts.")
    values = pl.Series([driver[f"{name}_value"] for name in measures["measure"]])
    parts = measures.select("behaviour", part_of_score=pl.col("weight") * values)
    widgets.chart(charts.bars(parts, "behaviour", "part_of_score", format=".3f"), name="parts")
    scene = scenes.scene(results, driver["recording"], driver["carriageway"], driver["start_s"], driver["end_s"])
    if not scene:
        return
    own = scene.samples.filter(vehicle_id=driver["vehicle_id"]).with_columns(speed_kmh=pl.col("speed_mps") * 3.6)
    traces = [("Speed", figures.trace(own, "speed_kmh", "km/h"))]
    traces.append(("Position across the road", figures.trace(own, "offset_m", "m")))
    for name, behaviour, unit, threshold in measures.select("measure", "behaviour", "unit", "threshold").iter_rows():
        figure = figures.trace(own, MEASURES[name], f"{SIGNALS[name]} ({unit})", threshold)
        traces.append((f"{behaviour.capitalize()} (dashed: the threshold)", figure))
    for cell, (title, figure) in widgets.grid(traces, 2):
        with cell:
            widgets.caption(title)
            widgets.chart(figure, name=title)
