"""From CRSS-shaped CSV to a published warehouse, and keeping it current."""

import shutil
from collections.abc import Iterator
from functools import partial

from benchmarks.baselines import BARE_COPY, bare_copy, importing
from benchmarks.bench_load import load
from benchmarks.cases import Case, at_most, under_gb
from benchmarks.inputs import Run, loaded
from benchmarks.measure import Cost, blackspot
from benchmarks.synthetic_crss import write_accidents

SIZES = (2_000, 500_000, 5_000_000)
MONTHS = 60
FULL = "the full load"


def _add_month(run: Run, size: int) -> Cost:
    workspace = shutil.copytree(loaded(run, "crss", size).workspace, run.folder / f"month-added-{size}")
    month = write_accidents(run.folder / "month.csv", size // MONTHS, run.seed + 1, year=2022)
    return blackspot(workspace, "load", "crss", month)


def _idle_refresh(run: Run, size: int) -> Cost:
    return blackspot(loaded(run, "crss", size).workspace, "refresh", repeats=3)


def cases(run: Run) -> Iterator[Case]:
    sizes, full, five_million = run.scaled(*SIZES), partial(load, run, "crss"), "Load 5 million crashes"
    goals = [at_most("A small load", 4, "the import of dbt's CLI")]
    yield Case("Load", "CLI", sizes[:1], full, "importing dbt's CLI", lambda _: importing("dbt.cli.main"), goals)
    goals = [at_most(five_million, 2, BARE_COPY), under_gb(five_million, 4)]
    yield Case("Load", "CLI", sizes[1:], full, BARE_COPY, partial(bare_copy, run, "crss"), goals)
    yield Case("Load", "CLI", sizes[1:], full, goals=[at_most(five_million, 12, "the load of a tenth")])
    goals = [at_most("Add a month to 5 million crashes", 0.25, FULL)]
    yield Case("Add a month to five years", "CLI", sizes[2:], partial(_add_month, run), FULL, full, goals)
    goals = [at_most("Refresh a million crashes, nothing changed", 0.05, FULL)]
    sizes = run.scaled(SIZES[0], 1_000_000)
    yield Case("Refresh, nothing changed", "CLI", sizes, partial(_idle_refresh, run), FULL, full, goals)
