"""The demo as a newcomer runs it, with nothing compiled or parsed yet, and the report of all its studies."""

import os
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

from benchmarks.cases import Case, Goal, figure
from benchmarks.inputs import Run, once
from benchmarks.measure import Cost, blackspot

A_MINUTE = Goal(
    "The demo's first run, with compilation: about a minute (at most 70 s)",
    lambda timing: timing.ours.seconds / 70,
    lambda timing: f"{figure(timing.ours.seconds)} s",
)


@once
def _demo(run: Run, name: str) -> Cost:
    caches = {"NUMBA_CACHE_DIR": str(run.folder / "numba"), "XDG_CACHE_HOME": str(run.folder / "cache")}
    with patch.dict(os.environ, caches):
        return blackspot(run.folder / name, "demo", "--seed", run.seed)


def _report(run: Run, suffix: str, name: str) -> Cost:
    return blackspot(run.folder / name, "report", "--output", run.folder / f"report.{suffix}")


def cases(run: Run) -> Iterator[Case]:
    demo = partial(_demo, run)
    yield Case("`demo`, first run", "CLI", ["demo"], demo, "a later run", lambda _: demo("later"), [A_MINUTE])
    for suffix in ("html", "xlsx"):
        yield Case(f"`report` as .{suffix}", "CLI", ["demo"], partial(_report, run, suffix), "the first run", demo)
