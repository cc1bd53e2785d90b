"""Trajectory points to driver features against plain pandas, and the whole study."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import polars as pl

from benchmarks import driving_pandas
from benchmarks.cases import Case, faster
from benchmarks.inputs import STEP_S, Run, parquet_points, recording
from benchmarks.measure import Job, timed, timed_apart
from benchmarks.studies import Predictions, study_cases
from blackspot.app.studies.base import Data
from blackspot.app.studies.driving.points import COLUMNS
from blackspot.ml.driving import study
from blackspot.ml.driving.options import DrivingOptions
from blackspot.ml.driving.recording import measure_dataset


def _features(path: Path) -> Job:
    return partial(measure_dataset, pl.read_parquet(path), DrivingOptions())


def _features_in_pandas(path: Path) -> Job:
    return partial(driving_pandas.driver_features, pd.read_parquet(path), STEP_S)


def _study(data: Data) -> Job:
    return partial(study.run, data.rows("trajectory_points", COLUMNS.split(", ")), DrivingOptions())


def _points(size: int, seed: int) -> pl.DataFrame:
    return recording(size, seed).collect()


def _score(points: pl.DataFrame, files: dict[str, bytes]) -> Job:
    return partial(study.predict, points, files)


def cases(run: Run) -> Iterator[Case]:
    yield Case(
        "Points to driver features",
        "Python",
        run.scaled(100_000, least=20_000),
        lambda size: timed_apart(_features, parquet_points(run, size), repeats=3),
        "pandas",
        lambda size: timed(_features_in_pandas, parquet_points(run, size)),
        [faster("Points to driver features", 20, "plain pandas")],
    )
    predictions = Predictions(run.scaled(50_000, 500_000, least=50_000), _points, _score)
    yield from study_cases(run, "driving", _study, predictions)
