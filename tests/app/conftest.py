"""A real browser on a real app: `visit(workspace, "rules", dataset="demo")` gives a `Visit` to that page."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from urllib.parse import urlencode

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

from blackspot.app.studies.synthetic_crashes import crashes
from blackspot.warehouse.workspace import Workspace

PATIENCE_MS = 120_000
LAPTOP = {"width": 1366, "height": 768}


class Visit:
    def __init__(self, page, address):
        self.page, self.address = page, address
        self.main = page.get_by_test_id("stMain")

    def open(self, path="", **query):
        self.page.goto(f"{self.address}/{path}?{urlencode(query, doseq=True)}")
        return self.arrive()

    def arrive(self):
        self.main.locator("h1, .bs-error, [data-testid=stException]").first.wait_for(timeout=PATIENCE_MS)
        return self.settle()

    def settle(self):
        """Wait until the page, and any run that it started, has finished."""
        busy = "[data-test-script-state=running], [data-testid=stSkeleton], [data-stale=true], .st-key-progress"
        quiet = 0
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while quiet < 4:
            assert time.monotonic() < deadline, "the page never settled"
            self.page.wait_for_timeout(100)
            quiet = 0 if self.page.locator(busy).count() else quiet + 1
        return self

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def unfold(self, name):
        self.main.locator("summary", has_text=name).first.click()
        return self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.evaluate("document.activeElement.blur()")
        return self.settle()

    def download(self, name="CSV", number=0):
        with self.page.expect_download() as started:
            self.main.get_by_role("button", name=name).nth(number).click()
        return started.value.path().read_bytes()

    @property
    def text(self):
        return self.main.inner_text()

    @property
    def errors(self):
        return self.page.locator(
            ".bs-error, [data-testid=stException], [data-testid=stAlertContentError]"
        ).all_inner_texts()

    @property
    def charts(self):
        return self.main.get_by_test_id("stVegaLiteChart").locator("svg.marks, canvas").count()

    def screenshot(self, path):
        """The whole page, however long."""
        self.page.set_viewport_size(LAPTOP | {"height": self.main.evaluate("main => main.scrollHeight")})
        self.settle().page.screenshot(path=path)
        self.page.set_viewport_size(LAPTOP)


@contextmanager
def served(workspace, *options):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    start = [sys.executable, "-P", "-c", "from blackspot.app.cli import main; main()"]
    command = [*start, "--workspace", str(workspace), "app", "--port", str(port), *options]
    with subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"}) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            assert server.poll() is None, "the app did not start"
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def launch(playwright):
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        pytest.skip("the browser tests need chromium on PATH")
    # Only the app under test can be reached: no map tiles, and none of the browser's own services.
    return playwright.chromium.launch(
        executable_path=path, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    )


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS / 4)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")
def servers():
    started = {}
    with ExitStack() as stack:

        def address(workspace, *options):
            key = (str(workspace.root if isinstance(workspace, Workspace) else workspace), *options)
            if key not in started:
                started[key] = stack.enter_context(served(*key))
            return started[key]

        yield address


@pytest.fixture
def visit(browser, servers):
    """`workspace` is a folder or a Workspace. A test module starts one app for each."""
    with browser.new_context(viewport=LAPTOP) as context:
        context.set_default_timeout(PATIENCE_MS / 2)

        def open_page(workspace, path="", *, read_only=False, **query):
            return Visit(context.new_page(), servers(workspace, *["--read-only"] * read_only)).open(path, **query)

        yield open_page


@pytest.fixture(scope="session")
def odd_streets():
    """Streets named like HTML, Markdown, SQL, Jinja and a formula."""
    return [
        "<img src=x onerror=document.title='run'>",
        "**bold** [link](page) :red[x]",
        "x'); drop table crashes; --",
        "{{ 7 * 7 }} {% raw %}",
        '=HYPERLINK("page","x")',
    ]


@pytest.fixture(scope="session")
def agency(new_blackspot, tmp_path_factory, odd_streets):
    """`town` runs from 2020 to March 2025 on odd streets, and `sample` is a survey. `agency.files` has their rows."""
    blackspot, folder, row = new_blackspot(), tmp_path_factory.mktemp("files"), pl.int_range(pl.len())
    columns = ["crash_id", "crashed_at", "severity", "killed", "seriously_injured", "cause", "weather", "light"]
    rows = crashes(4000).select(columns).with_columns(pl.col("severity", "cause", "weather", "light").cast(pl.String))
    spring = rows.filter(pl.col("crashed_at") < datetime(2020, 4, 1)).with_columns(
        pl.col("crashed_at").dt.offset_by("5y"), crash_id=pl.format("late-{}", "crash_id")
    )
    street = pl.lit(pl.Series(odd_streets)).gather(row % len(odd_streets))
    blackspot.files = {
        "town": pl.concat([rows, spring], how="vertical_relaxed").with_columns(
            street=street, route=street, site_id=street
        ),
        "sample": rows.with_columns(stratum=row % 4, psu=row % 24, weight=20.0 + row % 24 * 3 + row % 7),
    }
    parties = {
        "vehicles": rows.select("crash_id", vehicle_id=1, is_at_fault=True, vehicle_type=pl.lit("motorcycle")).head(9),
        "people": rows.select("crash_id", person_id=1, role=pl.lit("driver"), age=30).head(9),
    }
    for name, table in blackspot.files.items():
        (folder / name).mkdir()
        for kind, part in ({"crashes": table} | (parties if name == "sample" else {})).items():
            part.write_csv(folder / name / f"{kind}.csv")
        blackspot("load", "crashes", folder / name, "--dataset", name, "--no-build")
    blackspot("refresh")
    return blackspot
