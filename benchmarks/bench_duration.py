"""Incident durations: training, and forecasts from a stored model."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from benchmarks.cases import Case, under_gb
from benchmarks.inputs import Run
from benchmarks.measure import Job
from benchmarks.studies import Predictions, study_cases
from blackspot.app.studies.base import Data
from blackspot.app.studies.duration.study import known
from blackspot.ml.duration import study
from blackspot.ml.duration.options import DurationOptions
from blackspot.ml.duration.synthetic import synthetic_incidents


def _study(data: Data) -> Job:
    return partial(study.run, data.rows("incidents"), known(data), DurationOptions())


def _live(size: int, seed: int) -> pl.DataFrame:
    return synthetic_incidents(size, seed=seed).drop("arrived_at", "cleared_at", "recovered_at")


def _forecast(incidents: pl.DataFrame, files: dict[str, bytes]) -> Job:
    return partial(study.predict, incidents, files)


def cases(run: Run) -> Iterator[Case]:
    predictions = Predictions(run.scaled(1, 10_000, 100_000), _live, _forecast)
    yield from study_cases(run, "duration", _study, predictions, [under_gb("Train on a million incidents", 4)])
