"""Automated against human crashes. The sizes are the human side's; the fleet has a hundredth of that."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from benchmarks.cases import Case
from benchmarks.inputs import Run, seed_table
from benchmarks.measure import Job
from benchmarks.studies import Predictions, study_cases
from blackspot.app.studies.av.demo import ROAD
from blackspot.app.studies.base import Data
from blackspot.app.studies.synthetic_crashes import crashes
from blackspot.ml.av import study
from blackspot.ml.av.options import AvOptions


def _study(data: Data) -> Job:
    fleet, human = data.rows("crashes"), data.rows("crashes", dataset="crashes")
    return partial(study.run, fleet, human, seed_table("crash_vocabulary"), AvOptions())


def _roads(size: int, seed: int) -> pl.DataFrame:
    return crashes(size, seed=seed).select(ROAD).cast({pl.Enum: pl.String})


def _rate(roads: pl.DataFrame, files: dict[str, bytes]) -> Job:
    return partial(study.predict, roads, files)


def cases(run: Run) -> Iterator[Case]:
    yield from study_cases(run, "av", _study, Predictions(run.scaled(10, 10_000, 100_000), _roads, _rate))
