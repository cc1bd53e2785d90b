"""Commands that read the workspace and change nothing."""

from typing import Annotated

import typer
from typer import Argument, Option

from blackspot.app.cli.tables import Format, Output, emit, frame_text, relation_text
from blackspot.app.cli.terminal import say
from blackspot.warehouse.errors import DataError

cli = typer.Typer()


@cli.command()
def status(context: typer.Context) -> None:
    """Show datasets, freshness, rejected rows, unknown codes and recent runs."""
    from blackspot.app.status import status

    tables = status(context.obj)
    say(f"Workspace: {context.obj.root}")
    if tables["Datasets"].is_empty():
        say("No data yet. Start with `blackspot load` or `blackspot demo`.")
    for title, table in tables.items():
        if not table.is_empty():
            say(f"\n{title}\n{frame_text(table)}")


@cli.command()
def sql(
    context: typer.Context,
    query: Annotated[str, Argument(help="SQL, such as: select * from crash_totals. `-` reads standard input.")],
    format: Annotated[Format, Option(help="Default: table, or by the output's name.")] = None,
    output: Output = None,
) -> None:
    """Query the warehouse."""
    from blackspot.warehouse.database import connect, to_frame

    try:
        with connect(context.obj) as connection:
            relation = connection.sql(typer.get_text_stream("stdin").read() if query == "-" else query)
            if relation is None:
                return
            if output or format in ("csv", "json"):
                emit(to_frame(relation), format, output)
            else:
                say(relation_text(relation))
    except DataError as error:
        if "read-only" in str(error):
            own = context.obj.root / "models" / "NAME.sql"
            raise DataError(
                f"The warehouse is read-only. Save a SELECT as {own}, and refresh makes it a table."
            ) from error
        raise
