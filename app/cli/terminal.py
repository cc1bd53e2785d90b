"""Results to standard output, and progress to standard error."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from blackspot.warehouse.workspace import Progress

if TYPE_CHECKING:
    from blackspot.app.pipeline import Outcome

QUIET_SECONDS = 3


def printable(text: str) -> str:
    """Users' text cannot move the cursor or change colours."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def say(text: str = "") -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def progress() -> Iterator[Progress]:
    """A spinner on a terminal. In a log, a line every few seconds."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("Starting") as spinner:
            yield lambda step: spinner.update(Text(printable(step)))
        return
    last = -float("inf")

    def log(step: str) -> None:
        nonlocal last
        if time.monotonic() - last > QUIET_SECONDS:
            last = time.monotonic()
            warn(step)

    yield log


def conclude(outcome: "Outcome") -> None:
    """Print what was loaded and what failed; exit 1 if anything did."""
    for report in outcome.loads:
        for line in report.lines():
            say(line)
    for note in outcome.notes:
        say(note)
    for failure in outcome.failures:
        warn(f"Error: {failure}")
    if outcome.failures:
        raise typer.Exit(1)
