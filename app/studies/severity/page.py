"""The severity study's page."""

from collections.abc import Callable
from pathlib import Path

import polars as pl
import streamlit as st

from blackspot.app import charts
from blackspot.app.studies.base import Data, Results
from blackspot.app.studies.severity import sections
from blackspot.app.studies.severity.study import read_rows
from blackspot.app.web import widgets
from blackspot.ml.severity import prediction, scenarios
from blackspot.ml.severity.inputs import STRAIGHT_M
from blackspot.ml.severity.model import SeverityModel, chance_interval
from blackspot.ml.severity.options import SeverityOptions
from blackspot.ml.severity.selection import candidates

OPEN_INPUTS = 6
LEVELS = {"none": "no injury"} | {level: f"{level} injury" for level in ("possible", "minor", "serious")}


@widgets.cached
def _model(results: Results) -> SeverityModel:
    return SeverityModel.load(results.files)


@widgets.cached
def _sweeps(results: Results, scenario: dict[str, str]) -> pl.DataFrame:
    if scenario == _model(results).base:
        return results.table("severity_sweeps")
    return scenarios.sweeps(_model(results), results.files[scenarios.SUPPORT_FILE], scenario)


@widgets.cached
def _predictions(results: Results, path: Path) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame, list[str]]:
    notes: list[str] = []
    text, rows = read_rows(results, path, _model(results))
    return text, rows, prediction.predict(rows, _model(results), notes.append), notes


def suggestions(data: Data) -> dict[str, list[str]]:
    """For the form: the usual inputs, and the dataset's extras."""
    usual = candidates(data.query("from attributes"), SeverityOptions())
    extras = data.extras("crashes")
    return {"inputs": usual + extras, "include": extras, "exclude": usual}


def show(results: Results) -> None:
    model = _model(results)
    views: dict[str, Callable[[Results, SeverityModel], None]] = {
        "What if": _what_if,
        "Worst combinations": lambda *given: widgets.section(sections.combinations(*given)),
        "Along a road": _along_a_road,
        "Compare models": _compare,
        "Check the model": lambda *given: widgets.sections(sections.checks(*given)),
        "Predict": _predict,
    }
    views[widgets.tabs(list(views))](results, model)


def _what_if(results: Results, model: SeverityModel) -> None:
    scenario = dict(model.base) | _scenario_inputs(results, model, model.ranking[:OPEN_INPUTS])
    if rest := model.ranking[OPEN_INPUTS:]:
        with st.expander(f"The other {len(rest)} inputs" if rest[1:] else "One more input", type="compact"):
            scenario |= _scenario_inputs(results, model, rest)
    answers = model.with_refits(model.inputs.row(scenario)[None])
    severe = model.severe(answers)
    (lower,), (upper,) = chance_interval(severe)
    levels = zip(model.outcome.levels, answers[0, 0], strict=True)
    widgets.figures(
        [
            (
                charts.label(model.outcome.severe_label),
                f"{severe[0, 0]:.1%}",
                f"95% interval {lower:.1%} to {upper:.1%}",
            ),
            *((charts.label(LEVELS.get(level, level)), f"{chance:.1%}") for level, chance in levels),
        ]
    )
    widgets.caption(sections.sweep_note(model, scenario))
    labels = {one.name: one.label for one in model.inputs.each}
    shown = st.multiselect(
        "Inputs to sweep", model.ranking, model.ranking[:OPEN_INPUTS], format_func=labels.__getitem__
    )
    swept = _sweeps(results, scenario)
    for cell, name in widgets.grid(shown, 2, gap="large"):
        with cell:
            stored = results.sql("severity_sweeps", input=name) if scenario == model.base else ""
            widgets.section(sections.sweep(model, swept, name, stored))


def _scenario_inputs(results: Results, model: SeverityModel, names: list[str]) -> dict[str, str]:
    by_name, chosen = {one.name: one for one in model.inputs.each}, {}
    for cell, name in widgets.grid(names, 3):
        one, base = by_name[name], model.base[name]
        values = list(dict.fromkeys([*one.values, base]))
        if one.edges is not None:
            values.sort(key=lambda value: one.cell(value) if value != "unknown" else float("inf"))
        values = list(dict.fromkeys([*values, "any", *["unknown"] * one.is_often_unknown]))
        with cell:
            # Each stored run has its own base, which another run's choices must not overwrite.
            key = f"{name}-{results.saved.result_id[:4]}"
            label = one.label[:1].upper() + one.label[1:]
            chosen[name] = widgets.choose(label, values, key, default=base, format_func=one.wording)
    return chosen


def _along_a_road(results: Results, model: SeverityModel) -> None:
    if not set(prediction.GEOMETRY) & set(model.inputs.names):
        widgets.notice("These crashes record no curves or grades, so the model cannot tell one section from another.")
        return
    roads = results.table("severity_profile")
    if path := widgets.upload("Your own road: a row per section, with km_post, curve_radius_m and grade_pct", "road"):
        _, rows, predicted, _ = _predictions(results, path)
        if "p_severe_lower" not in predicted.columns or rows.is_empty():
            widgets.notice("A road's file needs rows with curve_radius_m or grade_pct, and no crash_id.", "error")
            return
        route = pl.col("route").fill_null(path.name) if "route" in rows.columns else pl.lit(path.name)
        roads = rows.with_columns(*predicted.select("^p_severe.*$"), route=route)
    if roads.is_empty():
        widgets.notice("The crashes have no kilometre posts from which to draw a road. Give a file of its sections.")
        return
    names = roads["route"].unique(maintain_order=True).to_list()
    name = widgets.choose("Route", names, "route") if names[1:] else names[0]
    road = roads.filter(route=name)
    road = road if "km_post" in road.columns and road["km_post"].count() else road.drop("km_post", strict=False)
    stored = "" if path else results.sql("severity_profile", route=name)
    widgets.section(sections.profile(model, road, name, stored))
    radius = pl.col("curve_radius_m").abs().replace(0, None).fill_null(STRAIGHT_M)
    for column, drawn_as, title in (
        ("curve_radius_m", 1000 / radius, "Curvature (1/km)"),
        ("grade_pct", pl.col("grade_pct"), "Grade (%)"),
    ):
        if {"km_post", column} <= set(road.columns) and road[column].count():
            drawn = road.sort("km_post").select("km_post", drawn_as.alias(title))
            line = charts.lines(drawn, "km_post", title, step=True, x_title="Kilometre post", title=title)
            widgets.chart(line.properties(height=140), name=column)


def _compare(results: Results, model: SeverityModel) -> None:
    widgets.sections([*sections.comparison(results), sections.convergence(results)])
    widgets.heading("Method")
    widgets.text(sections.METHOD)


def _predict(results: Results, model: SeverityModel) -> None:
    widgets.text(
        "Give a file of crashes or road sections, laid out like this dataset's own files or with any of these "
        f"columns: {', '.join(model.ranking)}."
    )
    if path := widgets.upload("Crashes or road sections", "rows"):
        text, _, predicted, notes = _predictions(results, path)
        for note in notes:
            widgets.notice(f"{note}.")
        widgets.table(text.with_columns(predicted), "severity-predictions", raw=True)
