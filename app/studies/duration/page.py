"""The duration page: a forecast for one incident, the clearance report, the scores and the networks."""

from typing import Any

import polars as pl
import streamlit as st

from blackspot.app import charts
from blackspot.app.studies.base import Data, Results, Section
from blackspot.app.studies.duration import clearance, sections, study
from blackspot.app.web import widgets
from blackspot.ml.duration.facts import CLOCK_FACTS
from blackspot.ml.duration.forecast import BAND_COLUMNS, ELAPSED, Forecaster
from blackspot.ml.study import silent

WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
TRUTHS = {"true": "yes", "false": "no"}
HEADINGS = {"first report": "From the first report", "on scene": "From the scene"}


def show(results: Results) -> None:
    views = {"Forecast": _forecast, "Clearance": show_without_run, "Accuracy": _accuracy, "Networks": _networks}
    views[widgets.tabs(list(views))](results)


def show_without_run(data: Data) -> None:
    widgets.figures(clearance.figures(data))
    widgets.sections(widgets.cached(clearance.sections)(data))


def suggestions(data: Data) -> dict[str, list[str]]:
    return {"without": [*CLOCK_FACTS, *study.known(data).filter(pl.col("stage") != "afterwards")["fact"]]}


def _accuracy(results: Results) -> None:
    widgets.sections(widgets.cached(sections.accuracy)(results))
    widgets.section(Section("Method", sections.METHOD))


def _networks(results: Results) -> None:
    left, right = st.columns(2)
    with left:
        stage = widgets.choose("Facts known", sections.stages(results)[::-1], "stage")
    if not (names := sections.network_names(results, stage)):
        widgets.notice("No fact varies in this log, so there is no network to draw.")
        return
    with right:
        name = widgets.choose("Class", names, "network")
    widgets.section(sections.network(results, stage, name))
    widgets.caption("A class that is not listed had too few incidents, or is not known yet, and uses the pooled one.")


@widgets.cached
def _stored(results: Results) -> tuple[Forecaster, dict[str, dict[str, Any]]]:
    return Forecaster.read(results.files), {row["fact"]: row for row in study.known(results).rows(named=True)}


def _forecast(results: Results) -> None:
    forecaster, about = _stored(results)
    facts = [f for f in dict.fromkeys([*CLOCK_FACTS, *about, *forecaster.facts.names]) if f in forecaster.facts.inputs]
    form, answer = st.columns(2, gap="large")
    with form:
        widgets.caption("Fill in what is known, and leave the rest empty.")
        given = {ELAPSED: widgets.number("Minutes gone", ELAPSED, default=0, min_value=0, max_value=100_000, step=5)}
        for stage in forecaster.stages:
            widgets.heading(HEADINGS[stage], 3)
            asked = [fact for fact in facts if forecaster.stage_of(fact) == stage]
            for cell, fact in widgets.grid(asked, 2, vertical_alignment="bottom"):
                with cell:
                    given[fact] = _input(fact, forecaster.facts.inputs[fact], about.get(fact, {}))
    with answer:
        _answer(forecaster.forecast(pl.DataFrame([given])).row(0, named=True), given[ELAPSED] or 0)

    if file := widgets.upload("Or forecast a file of live incidents", "live"):
        widgets.table(study.predict(results, file, silent), "forecasts", raw=True)


def _input(fact: str, categories: list[str] | None, about: dict[str, Any]) -> Any:
    label, key = charts.label(about.get("label", fact)), f"fact_{fact}"
    blank: dict[str, Any] = {"index": None, "placeholder": "Not known"}
    if fact == "hour":
        hour = widgets.choose("Hour it began", range(24), key, format_func="{:02}:00".format, **blank)
        return None if hour is None else hour + 0.5
    if fact == "weekday":
        day = widgets.choose(label, WEEKDAYS, key, **blank)
        return day and WEEKDAYS.index(day) + 1
    if categories is not None:
        words = TRUTHS if about.get("data_type") == "boolean" else {}
        return widgets.choose(label, sorted(categories), key, format_func=lambda c: words.get(c, c), **blank)
    limits: dict[str, Any] = {"step": 1} if about.get("data_type") == "integer" else {"step": 0.1, "format": "%g"}
    if limits["step"] == 1 and not about["is_extra"]:
        limits["min_value"] = 0
    return widgets.number(label, key, placeholder="Not known", **limits)


def _answer(forecast: dict[str, Any], elapsed: int) -> None:
    to_go = f"about {forecast['remaining_min']:.0f} min to go" if elapsed else "from its start"
    widgets.figures(
        [
            ("Median", f"{forecast['median_min']:.0f} min", to_go),
            ("80% interval", f"{forecast['lower_80_min']:.0f} to {forecast['upper_80_min']:.0f}", "minutes"),
        ]
    )
    widgets.figures([(f"Chance of passing {m} min", f"{forecast[f'chance_over_{m}']:.1%}") for m in (60, 90)])
    bands = pl.DataFrame({"minutes": list(BAND_COLUMNS), "chance": [forecast[c] for c in BAND_COLUMNS.values()]})
    chart = charts.columns(bands, "minutes", "chance", name_title="Minutes from start to clearance", format=".1%")
    widgets.chart(chart, data=bands, name="chances")
