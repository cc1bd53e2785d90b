"""The app in Chromium, from a click to a settled page: pages, studies, the report and an upload."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.cases import Case
from benchmarks.inputs import SMALL, Run, Skipped, csv_files, loaded
from benchmarks.measure import Cost, blackspot, watched
from benchmarks.studies import command_cost, dataset_of, kind_of, studied
from blackspot.app.studies import QUESTIONS

COMMAND = "the command"
HAS_BROWSER = any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))


@contextmanager
def browsing(workspace: Path) -> Iterator[Callable[[], Any]]:
    """Starts the app and a browser, and gives a function that makes a visitor."""
    from playwright.sync_api import sync_playwright

    from tests.app.conftest import LAPTOP, Visit, launch, served

    with served(workspace) as address, sync_playwright() as playwright, launch(playwright) as browser:
        yield lambda: Visit(browser.new_page(viewport=LAPTOP), address)


def _cost(visit: Any, act: Callable[[], object]) -> Cost:
    with watched() as cost:
        act()
    if errors := visit.errors:
        raise RuntimeError(f"The page shows an error: {errors}")
    return cost


def _open(visit: Any, path: str, _: int) -> Cost:
    dataset = dataset_of(path) if path in QUESTIONS else "crashes"
    return _cost(visit, partial(visit.open, path, dataset=dataset))


def _run_study(visit: Any, study: str, _: int) -> Cost:
    visit.open(study, dataset=dataset_of(study)).unfold("Change the options and run again")
    return _cost(visit, partial(visit.click, "Run the study"))


def _report(visit: Any, _: int) -> Cost:
    def download() -> None:
        with visit.page.expect_download(timeout=600_000):
            visit.page.get_by_role("button", name="Report").click()

    return _cost(visit.open(dataset="crashes"), download)


def _upload(run: Run, visit: Any, size: int) -> Cost:
    # Under a name of its own, so that it makes a new dataset.
    path = shutil.copyfile(csv_files(run, "incidents", size) / "incidents.csv", run.folder / "uploaded.csv")

    def upload() -> None:
        visit.page.locator("input[type=file]").first.set_input_files(path)
        visit.page.get_by_role("button", name="Load", exact=True).click()
        visit.main.get_by_text(f"{size:,} new").first.wait_for(timeout=120_000)

    return _cost(visit.open("data", view="Load files"), upload)


def cases(run: Run) -> Iterator[Case]:
    if not HAS_BROWSER:
        raise Skipped("it needs chromium on the PATH.")
    sizes = {study: run.sizes(kind_of(study))[:1] for study in QUESTIONS}
    shared = [studied(run, study, *size) for study, size in sizes.items()][-1].workspace
    workspace, report = shutil.copytree(shared, run.folder / "browsed"), run.folder / "report.html"
    with browsing(workspace) as new_visit:
        visit = new_visit().open()
        for path in ["", "explore", *QUESTIONS, "data", "sql"]:
            ours = partial(_open, visit, path)
            yield Case(
                f"Open {path or 'overview'}", "Browser", sizes.get(path, [SMALL]), ours, "opening it again", ours
            )
        for study, size in sizes.items():
            ours, theirs = partial(_run_study, visit, study), partial(command_cost, run, study)
            yield Case(f"Run {study}", "Browser", size, ours, COMMAND, theirs)
        by_command = partial(blackspot, workspace, "report", "--dataset", "crashes", "--output", report)
        yield Case("Download the report", "Browser", [SMALL], partial(_report, visit), COMMAND, lambda _: by_command())
        ours = partial(_upload, run, visit)
        yield Case("Upload incidents", "Browser", [SMALL], ours, COMMAND, lambda n: loaded(run, "incidents", n).cost)
