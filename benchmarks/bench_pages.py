"""Each page's data at 100,000 and at 10 million crashes, and ten visitors at once."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import polars as pl

from benchmarks.bench_browser import HAS_BROWSER, browsing
from benchmarks.cases import Case, Goal, figure
from benchmarks.inputs import TEN_TIMES, USUAL, Run, once
from benchmarks.measure import Cost, blackspot, timed_apart, watched
from benchmarks.studies import dataset_of, kind_of, page, studied
from blackspot.app.studies import QUESTIONS
from blackspot.app.studies.synthetic_crashes import crashes

VISITORS = 10
READ_CRASHES = ("rules", "screening")
"""The other studies' pages read only stored results, whose size does not follow the crashes'."""

PAGES = {
    "Overview": ("overview", {}),
    "Explore": ("explore", {}),
    "Explore, two attributes and a filter": (
        "explore",
        {"measure": "People killed", "by": "Cause", "and": "Light", "only": "Weather", "only_weather": "rain"},
    ),
    **{f"Study: {study}": (study, {"dataset": dataset_of(study)}) for study in QUESTIONS},
    "Data": ("data", {}),
    "SQL": ("sql", {"query": "select weather, severity, count(*) from crashes group by all"}),
}
QUICK = Goal(
    "A page's data at 10 million crashes: under a second, or at most 3 times its time at 100,000",
    lambda timing: min(timing.ours.seconds, timing.ratio / 3),
    lambda timing: f"{figure(timing.ours.seconds)} s and {figure(timing.ratio)} times",
)
NO_ERROR = Goal(
    f"{VISITORS} visitors at once: no error",
    lambda timing: 2 * timing.ours.answer,
    lambda timing: f"{timing.ours.answer} errors",
)


@once
def _workspace(run: Run, size: int) -> Path:
    """The workspace of the usual size with every study, or a copy of it whose crashes have grown to `size`."""
    (usual,) = run.scaled(USUAL)
    if size == usual:
        return [studied(run, study, run.sizes(kind_of(study))[1]) for study in QUESTIONS][-1].workspace
    workspace = shutil.copytree(_workspace(run, usual), run.folder / "grown")
    (folder := run.folder / "more-crashes").mkdir()
    for number, start in enumerate(range(usual, size, TEN_TIMES), start=1):
        rows = crashes(min(TEN_TIMES, size - start), seed=run.seed + number)
        rows.with_columns(pl.col("crash_id") + f"-{number}").write_parquet(folder / f"{number}.parquet")
    blackspot(workspace, "load", "crashes", folder, "--dataset", "crashes")
    for study in READ_CRASHES:
        blackspot(workspace, "study", study, "--dataset", "crashes")
    return workspace


@once
def _drawn(run: Run, name: str, size: int) -> Cost:
    path, address = PAGES[name]
    return timed_apart(page, _workspace(run, size), path, {"dataset": "crashes"} | address, repeats=2)


def _visitors(run: Run, size: int) -> Cost:
    """All ask before any has been answered, on an app that has just started. The answer is the number of errors."""
    with browsing(_workspace(run, size)) as new_visit:
        visits = [new_visit() for _ in range(VISITORS)]
        with watched() as cost:
            for visit, (path, address) in zip(visits, list(PAGES.values())[-VISITORS:], strict=True):
                query = urlencode({"dataset": "crashes"} | address)
                visit.page.goto(f"{visit.address}/{path}?{query}", wait_until="commit")
            cost.answer = sum(len(visit.arrive().errors) for visit in visits)
    return cost


def cases(run: Run) -> Iterator[Case]:
    sizes = run.scaled(USUAL, 10_000_000)
    for name in PAGES:
        yield Case(name, "App", sizes, partial(_drawn, run, name), "a hundredth of the crashes", goals=[QUICK])
    if not HAS_BROWSER:
        return
    yield Case(
        f"{VISITORS} visitors on {VISITORS} pages at once",
        "Browser",
        sizes[1:],
        partial(_visitors, run),
        "those pages' data, in turn",
        lambda size: Cost(sum(_drawn(run, name, size).seconds for name in list(PAGES)[-VISITORS:])),
        [NO_ERROR],
    )
