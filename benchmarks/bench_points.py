"""Very long recordings: growth with size, and memory at 50 million points."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.cases import Case, at_most, under_gb
from benchmarks.inputs import Run, once, parquet_points
from benchmarks.measure import Cost, Job, timed_apart
from blackspot.ml.driving.options import DrivingOptions
from blackspot.ml.driving.recording import measure_dataset

NAME = "Points in Parquet to driver features"


def _features(path: Path) -> Job:
    # Loading compiled code is a fixed cost, which would hide growth that is worse than linear.
    measure_dataset(pl.read_parquet(path, n_rows=20_000), DrivingOptions())
    return partial(measure_dataset, pl.scan_parquet(path), DrivingOptions())


@once
def _measured(run: Run, size: int) -> Cost:
    return timed_apart(_features, parquet_points(run, size))


def cases(run: Run) -> Iterator[Case]:
    million, ten, fifty = run.scaled(1_000_000, 10_000_000, 50_000_000)
    ours, linear = partial(_measured, run), at_most("Driver features of 10 million points", 12, "those of a million")
    yield Case(NAME, "Python", (million, ten), ours, goals=[linear])
    goals = [under_gb("Driver features of 50 million points", 4)]
    yield Case(NAME, "Python", (fifty,), ours, "a fifth of the rows", lambda _: ours(ten), goals)
