"""Tables on the command line: as aligned text, or as a file's bytes."""

import re
import shutil
import sys
import textwrap
from collections.abc import Sequence
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from rich.cells import cell_len, chop_cells
from typer import Option

from blackspot.app.cli.terminal import printable, say, warn

if TYPE_CHECKING:
    import polars as pl
    from duckdb import DuckDBPyRelation

Format = Literal["table", "csv", "json"] | None
Output = Annotated[Path | None, Option(metavar="FILE", help="A .csv, .json, .xlsx or .parquet file.")]
SHOWN_ROWS = 1000
NARROWEST = 11
GAP = "   "
NUMBER_TYPES = r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)"


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Decimal):
        value = int(value) if value == int(value) else float(value)
    if isinstance(value, float):
        is_extreme = abs(value) >= 1e10 or 0 < abs(value) < 1e-4
        return f"{value:.10g}" if is_extreme else f"{value:.6f}".rstrip("0").rstrip(".")
    return "" if value is None else printable(str(value)).expandtabs()


def _folded(text: str, width: int) -> list[str]:
    if cell_len(text) <= width and "\n" not in text:
        return [text]
    lines = (line for paragraph in text.split("\n") for line in textwrap.wrap(paragraph, width))
    return [piece for line in lines for piece in chop_cells(line, width)]


def _aligned(names: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Numbers to the right. On a terminal, the widest columns are folded until the table fits."""
    header, *body = cells = [list(map(_cell, row)) for row in (names, *rows[:SHOWN_ROWS])]
    is_number = [any(type(row[at]) in (int, float, Decimal) for row in rows) for at in range(len(names))]
    widths = [max(1, *map(cell_len, "\n".join(column).split("\n"))) for column in zip(*cells, strict=True)]
    if sys.stdout.isatty():
        room = shutil.get_terminal_size().columns - len(GAP) * (len(names) - 1)
        fitting = (most for most in range(room, NARROWEST, -1) if sum(min(w, most) for w in widths) <= room)
        widest = next(fitting, NARROWEST)
        widths = [width if right else min(width, widest) for width, right in zip(widths, is_number, strict=True)]

    def padded(text: str, width: int, is_right: bool) -> str:
        return (str.rjust if is_right else str.ljust)(text, width + len(text) - cell_len(text))

    def lines_of(row: list[str]) -> list[str]:
        lines = zip_longest(*map(_folded, row, widths), fillvalue="")
        return [GAP.join(map(padded, line, widths, is_number)).rstrip() for line in lines]

    rule = "─" * (sum(widths) + len(GAP) * (len(names) - 1))
    more = [f"Only the first {SHOWN_ROWS:,} rows are shown; --format csv gives them all."] * (len(rows) > SHOWN_ROWS)
    return "\n".join([*lines_of(header), rule, *(line for row in body for line in lines_of(row)), *more])


def frame_text(frame: "pl.DataFrame") -> str:
    return _aligned(frame.columns, frame.head(SHOWN_ROWS + 1).rows())


def relation_text(relation: "DuckDBPyRelation") -> str:
    """Only the rows that are shown are fetched, however many the query has."""
    # The rest is spelt by DuckDB: Python has no type for an interval of months, or a date past the year 9999.
    casts = (
        f"#{number}{'' if re.fullmatch(NUMBER_TYPES, str(type)) else '::varchar'}"
        for number, type in enumerate(relation.types, 1)
    )
    return _aligned(relation.columns, relation.project(", ".join(casts)).limit(SHOWN_ROWS + 1).fetchall())


def emit(frame: "pl.DataFrame", format: Format, output: Path | None) -> None:
    """Without a format, the output's name decides, and failing that it is CSV."""
    from blackspot.app import exports

    chosen = format or (output and exports.format_of(output)) or "csv"
    if chosen == "table" and not output:
        say(frame_text(frame))
        return
    content = f"{frame_text(frame)}\n".encode() if chosen == "table" else exports.to_bytes(frame, chosen)
    if output:
        output.write_bytes(content)
        warn(f"Wrote {len(frame):,} rows to {output}")
    else:
        sys.stdout.buffer.write(content)
