"""Commands that present the warehouse to people: the app and the report."""

import os
from collections.abc import Sequence
from itertools import tee
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from blackspot.app.cli import terminal
from blackspot.warehouse.errors import DataError
from blackspot.warehouse.workspace import Workspace

cli = typer.Typer()
MOST_PAINTERS = 4


def report_file(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".html", ".htm", ".xlsx"):
        raise typer.BadParameter("A report is an .html or .xlsx file. For a PDF, print the HTML from a browser.")
    return path


def write_report(workspace: Workspace, output: Path, datasets: Sequence[str] = (), title: str = "") -> None:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    from blackspot.app.report import contents, layout
    from blackspot.warehouse.database import kept_open

    # Processes, because the library that draws holds the interpreter's lock.
    painters = ProcessPoolExecutor(min(MOST_PAINTERS, os.cpu_count() or 1), get_context("spawn"))
    with terminal.progress() as progress, kept_open(), painters:
        coming, chapters = tee(contents.chapters(workspace, datasets, progress))
        is_workbook = output.suffix.lower() == ".xlsx"
        content = layout.workbook(coming) if is_workbook else layout.page(coming, title, progress, painters.map)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(content)
    terminal.say(f"Wrote {output}")
    if failures := [part.failure for chapter in chapters for part in chapter.parts if part.failure]:
        raise DataError("\n".join(failures))


@cli.command()
def report(
    context: typer.Context,
    output: Annotated[
        Path, Option(metavar="FILE", callback=report_file, help="An .html page, or an .xlsx workbook of the tables.")
    ] = Path("blackspot-report.html"),
    dataset: Annotated[list[str] | None, Option(metavar="NAME", help="Only this dataset. Can be repeated.")] = None,
    title: Annotated[str, Option(metavar="TEXT", help="The heading, such as your agency's name and the year.")] = "",
) -> None:
    """Write the figures, the trends and every study's findings as one file."""
    write_report(context.obj, output, dataset or (), title)


@cli.command()
def app(
    context: typer.Context,
    port: Annotated[int, Option(min=1, max=65535, metavar="N", help="The port to listen on.")] = 8501,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="0.0.0.0 lets in anyone who can reach this machine.")
    ] = "127.0.0.1",
    read_only: Annotated[bool, Option("--read-only", help="For sharing: no uploads, loads or runs.")] = False,
) -> None:
    """Serve the app, to open in a browser."""
    from blackspot.app.web.server import LOOPBACK, serve

    def announce() -> None:
        terminal.warn(f"Serving {context.obj.root} at http://{host}:{port}. Ctrl+C stops it.")
        if host not in LOOPBACK and not read_only:
            terminal.warn("Anyone who can reach this address can load and remove data. --read-only prevents that.")

    serve(context.obj, host, port, read_only, announce)
