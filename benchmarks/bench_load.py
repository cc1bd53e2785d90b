"""Each kind of data, from CSV in our own columns to a published warehouse."""

from collections.abc import Iterator
from functools import partial

from benchmarks.baselines import BARE_COPY, bare_copy
from benchmarks.cases import Case
from benchmarks.inputs import Run, loaded
from benchmarks.measure import Cost

KINDS = {
    "crashes": "crashes, with their vehicles and people",
    "trajectories": "trajectory points",
    "incidents": "incidents",
    "sites": "site-years",
}


def load(run: Run, kind: str, size: int) -> Cost:
    return loaded(run, kind, size).cost


def cases(run: Run) -> Iterator[Case]:
    for kind, rows in KINDS.items():
        ours, theirs = partial(load, run, kind), partial(bare_copy, run, kind)
        yield Case(f"Load {rows}", "CLI", run.sizes(kind), ours, BARE_COPY, theirs)
