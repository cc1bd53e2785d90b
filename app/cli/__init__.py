"""The `blackspot` command. Each command imports what it needs when it runs, so that the others stay quick."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from blackspot.app.cli import data, fetching, presenting, showing, studying
from blackspot.warehouse.errors import DataError
from blackspot.warehouse.workspace import Workspace

cli = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for commands in (data, fetching, studying, showing, presenting):
    cli.add_typer(commands.cli)


@cli.callback()
def start(
    context: typer.Context,
    workspace: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Else $BLACKSPOT_WORKSPACE, else ./blackspot-data.")
    ] = None,
) -> None:
    """Road-safety analytics: crash, incident and trajectory files in, defensible numbers out."""
    context.obj = Workspace.at(workspace)


def main(arguments: list[str] | None = None) -> None:
    # Searching the libraries' objects for garbage, as they load and on the way out, is much of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        cli(arguments, prog_name="blackspot")
    except (DataError, OSError) as error:
        if os.environ.get("BLACKSPOT_TRACEBACK"):
            raise
        from blackspot.app.cli.terminal import warn

        warn(f"Error: {error}")
        sys.exit(1)
