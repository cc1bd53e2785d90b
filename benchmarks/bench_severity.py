"""The swarm against pyswarms, and the whole study."""

import logging
from collections.abc import Iterator
from contextlib import chdir
from functools import partial

import numpy as np
import polars as pl

from benchmarks.cases import Case, Timing, faster, under_gb
from benchmarks.inputs import Run, seed_table
from benchmarks.measure import Cost, Job, timed, timed_apart
from benchmarks.studies import Predictions, study_cases
from blackspot.app.studies import synthetic_crashes
from blackspot.app.studies.base import Data
from blackspot.app.studies.severity import demo
from blackspot.ml.severity import PSOBPClassifier, prediction, study
from blackspot.ml.severity.inputs import Inputs, with_straights
from blackspot.ml.severity.model import SeverityModel
from blackspot.ml.severity.options import SeverityOptions

PARTICLES, STEPS, HIDDEN = 30, 40, 10
FIVE_INPUTS = ["hour", "weather", "vehicle_type", "curve_radius_m", "grade_pct"]


def _coded_crashes(size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    crashes = with_straights(demo.crashes(size, seed))
    inputs = Inputs.fit(crashes.select(FIVE_INPUTS), {}, seed_table("crash_vocabulary"), as_paper=True)
    levels = crashes["severity"].cast(pl.Enum(["none", "minor", "serious", "fatal"])).to_physical()
    return inputs.design(inputs.encoding.matrix(crashes)).astype(float), levels.to_numpy().astype(int)


def _swarm(seed: int, size: int) -> Job:
    inputs, levels = _coded_crashes(size, seed)
    network = PSOBPClassifier(
        HIDDEN, loss="squared_error", alpha=0, particles=PARTICLES, swarm_steps=STEPS, backprop_steps=0, random_state=0
    )
    return lambda: float(network.set_params(swarm_rows=size).fit(inputs, levels).swarm_errors_[-1])


def _with_pyswarms(inputs: np.ndarray, levels: np.ndarray) -> float:
    from pyswarms.single import GlobalBestPSO

    def error(particle: np.ndarray) -> float:
        first, biases, second = particle[: 5 * HIDDEN], particle[5 * HIDDEN : 6 * HIDDEN], particle[6 * HIDDEN : -1]
        output = np.tanh(inputs @ first.reshape(5, HIDDEN) + biases) @ second + particle[-1]
        return float(np.mean((output - levels) ** 2))

    np.random.seed(0)
    swarm = GlobalBestPSO(PARTICLES, 7 * HIDDEN + 1, {"c1": 2, "c2": 2, "w": 0.5}, velocity_clamp=(-0.2, 0.2))
    return swarm.optimize(lambda particles: np.array([error(p) for p in particles]), STEPS, verbose=False)[0]


def _pyswarms(run: Run, size: int) -> Cost:
    with chdir(run.folder):  # pyswarms opens a log file in the working folder.
        cost = timed(partial, _with_pyswarms, *_coded_crashes(size, run.seed), repeats=9 if size < 1_000 else 1)
        logging.shutdown()
    return cost


def _errors(timings: list[Timing]) -> str:
    ((size, ours, theirs),) = timings
    return f"The swarm's squared error at {size:,} rows is {ours.answer:.3f}, and that of pyswarms {theirs.answer:.3f}."


def _study(data: Data) -> Job:
    seeds = seed_table("attributes"), seed_table("crash_vocabulary")
    return partial(study.run, data.rows("crashes"), *seeds, SeverityOptions())


def _new_crashes(size: int, seed: int) -> pl.DataFrame:
    return synthetic_crashes.crashes(size, seed=seed).cast({pl.Enum: pl.String})


def _predict(crashes: pl.DataFrame, files: dict[str, bytes]) -> Job:
    return lambda: prediction.predict(crashes, SeverityModel.load(files))


def cases(run: Run) -> Iterator[Case]:
    ours, theirs = partial(timed_apart, _swarm, run.seed, repeats=9), partial(_pyswarms, run)
    for size, times in ((312, 2), (50_000, 10)):
        goals = [faster(f"The swarm at {size:,} rows", times, "pyswarms")]
        yield Case("The swarm", "Python", run.scaled(size), ours, "pyswarms", theirs, goals, remark=_errors)
    predictions = Predictions(run.scaled(10, 10_000, 100_000), _new_crashes, _predict)
    yield from study_cases(run, "severity", _study, predictions, [under_gb("Train on a million crashes", 4)])
