"""A table inside a file, before it is landed."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa


@dataclass(frozen=True)
class Reading:
    """How to find the table in a file."""

    expected: Collection[str] = frozenset()
    """Keys of the column names that mark the header."""
    encodings: tuple[str, ...] = ()
    """The encodings to choose from; all the usual ones if empty."""
    header: tuple[str, ...] = ()
    """The column names of a file that has no header row."""
    readers: dict[str, str] = field(default_factory=dict)
    """File name patterns, each with the module of `warehouse.readers` that turns such a file into a table."""


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    batches: Callable[[], Iterator[pa.Table]]
    """The rows: `columns` as text, then `_line`, then `_fault` for a row that could not be split into them."""
    name: str = ""
    """The worksheet, in a workbook that has several."""
    separator: str = ""
    identity: object = None
    """Whatever decides the rows besides the file's bytes."""


def numbered(rows: pa.Table, columns: list[str], lines: pa.Array, faults: pa.Array | None = None) -> pa.Table:
    faults = pa.nulls(len(rows), pa.string()) if faults is None else faults
    return pa.table([*rows.columns, lines, faults], names=[*columns, "_line", "_fault"])


def text_bytes(column: pa.Array) -> bytes:
    """The column's values end to end, which are far quicker to search than one by one. A slice gives its whole."""
    return data.to_pybytes() if (data := column.buffers()[2]) else b""


def ahead(parts: Iterator[Any]) -> Iterator[Any]:
    """Each part is made on another core, while the caller works on the one before."""
    with ThreadPoolExecutor(1) as maker:
        coming = maker.submit(next, parts, None)
        while (part := coming.result()) is not None:
            coming = maker.submit(next, parts, None)
            yield part
