"""The cases that all six studies have: the command, the Python function, the page, the export and the predictions."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import polars as pl

from benchmarks.cases import Case, Goal
from benchmarks.inputs import Loaded, Run, loaded, once, with_fleet
from benchmarks.measure import Cost, Job, blackspot, timed_apart
from blackspot.app.studies.base import Data, Results
from blackspot.warehouse.manifest import Manifest
from blackspot.warehouse.workspace import Workspace

KINDS = {"duration": "incidents", "driving": "trajectories"}


class Predictions(NamedTuple):
    sizes: Sequence[int]
    rows: Callable[[int, int], pl.DataFrame]
    """From a size and a seed."""
    prepare: Callable[[pl.DataFrame, dict[str, bytes]], Job]
    """From the rows and the stored study's files."""


def kind_of(study: str) -> str:
    return KINDS.get(study, "crashes")


def dataset_of(study: str) -> str:
    return "fleet" if study == "av" else kind_of(study)


def data_of(workspace: Path, dataset: str) -> Data:
    return Data(Workspace.at(workspace), Manifest.read(Workspace.at(workspace)), dataset)


def workspace_for(run: Run, study: str, size: int) -> Path:
    return with_fleet(run, size) if study == "av" else loaded(run, kind_of(study), size).workspace


@once
def studied(run: Run, study: str, size: int) -> Loaded:
    workspace, options = workspace_for(run, study, size), ["--human", "crashes"] * (study == "av")
    return Loaded(workspace, blackspot(workspace, "study", study, "--dataset", dataset_of(study), *options))


def command_cost(run: Run, study: str, size: int) -> Cost:
    return studied(run, study, size).cost


def page(workspace: Path, path: str, address: dict[str, str]) -> Job:
    """The app's own script for one page, with no browser and nothing cached."""
    import streamlit as st
    from streamlit.components.v2.component_manager import BidiComponentManager
    from streamlit.testing.v1 import AppTest
    from streamlit.util import calc_hash

    os.environ |= {"BLACKSPOT_WORKSPACE": str(workspace), "BLACKSPOT_TRACEBACK": "1"}
    logging.disable(logging.WARNING)  # Streamlit warns that it has no server.

    def draw() -> None:
        st.cache_resource.clear()
        st.cache_data.clear()
        app = AppTest.from_file(import_module("blackspot.app.web.shell").__file__, default_timeout=600)
        app._page_hash = calc_hash(path)  # switch_page knows only pages that are files.
        app._bidi_component_manager = BidiComponentManager()  # A server looks for components once, as it starts.
        app.query_params.update(address)
        faults = [error.value for error in app.run().exception]
        faults += [html.proto.body for html in app.get("html") if 'role="alert"' in html.proto.body]
        if faults or app.session_state["page"] != path.removeprefix("overview"):
            raise RuntimeError(f"The page {path} was not drawn: {faults}")

    return draw


def _page(run: Run, study: str, size: int) -> Cost:
    return timed_apart(page, studied(run, study, size).workspace, study, {"dataset": dataset_of(study)}, repeats=2)


def _export(run: Run, study: str, size: int) -> Cost:
    workspace = studied(run, study, size).workspace
    return blackspot(workspace, "export", study, "--dataset", dataset_of(study), "--output", run.folder / "exported")


def _prediction_cases(run: Run, study: str, predictions: Predictions) -> Iterator[Case]:
    """From the model of the usual size."""

    def workspace() -> Path:
        return studied(run, study, run.sizes(kind_of(study))[1]).workspace

    @once
    def by_command(size: int) -> Cost:
        path, dataset = run.folder / "to-predict.csv", dataset_of(study)
        predictions.rows(size, run.seed + 1).write_csv(path, datetime_format="%Y-%m-%d %H:%M")
        return blackspot(workspace(), "predict", study, path, "--dataset", dataset)

    def in_python(size: int) -> Cost:
        files = Results.of(Workspace.at(workspace()), study, dataset_of(study)).files
        return timed_apart(predictions.prepare, predictions.rows(size, run.seed + 1), files, repeats=2)

    yield Case("Predict", "CLI", predictions.sizes, by_command)
    yield Case("Predict", "Python", predictions.sizes[:-1], in_python, "the command", by_command)


def study_cases(
    run: Run,
    study: str,
    prepare: Callable[[Data], Job],
    predictions: Predictions | None = None,
    goals: Sequence[Goal] = (),
) -> Iterator[Case]:
    """`prepare` reads the study's frames, and returns the call of its Python function."""

    def in_python(size: int) -> Cost:
        return timed_apart(prepare, data_of(workspace_for(run, study, size), dataset_of(study)))

    sizes, by_command = run.sizes(kind_of(study)), partial(command_cost, run, study)
    yield Case("The whole study", "CLI", sizes, by_command, goals=goals)
    yield Case("The whole study", "Python", sizes[:2], in_python, "the command", by_command)
    yield Case("Its page", "App", sizes[1:], partial(_page, run, study))
    yield Case("Export", "CLI", sizes[1:], partial(_export, run, study))
    if predictions:
        yield from _prediction_cases(run, study, predictions)
