"""Write a sheet to Parquet, without its empty rows, and with the rows that are not records marked."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from blackspot.warehouse.files.delimited import CUT_SHORT
from blackspot.warehouse.files.header import name_key
from blackspot.warehouse.files.sheet import Sheet, ahead, text_bytes

NOT_A_RECORD = "is a heading, total or note, not a record"
FOOTER_ROWS = 20
ROW_GROUP = 122_880
"""As in DuckDB, so that a group passes through mapping and building whole."""
NUMBER = re.compile(r"[-+]?[\d.,\s]+%?")
TOTAL = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totale|totaal|totalt|sum|summe|suma|gesamt|toplam|итого|всего)\b|[合总總小][计計]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Landed:
    """What a landed file says of itself."""

    columns: list[str]
    rows: int
    separator: str
    sheet: str
    trims_rows: bool
    """Its writer leaves out empty fields at the end of a row, so a short row is whole."""
    plain: list[str]
    """The columns without a space, comma, plus sign or accent, which need no tidying."""

    @classmethod
    def at(cls, path: Path) -> "Landed":
        metadata = pq.read_metadata(path)
        notes = {key.decode(): value.decode() for key, value in metadata.metadata.items()}
        about = (notes["separator"], notes["sheet"], bool(notes["trims"]), json.loads(notes.get("plain", "[]")))
        return cls(metadata.schema.names[:-2], metadata.num_rows, *about)


def land(sheet: Sheet, target: Path, never: Collection[str] = ()) -> None:
    """`never` names columns too personal to keep even here."""
    unwanted = set(map(name_key, never))
    kept = [name for name in sheet.columns if name_key(name) not in unwanted]
    schema = pa.schema([*((name, pa.string()) for name in kept), ("_line", pa.int64()), ("_fault", pa.string())])
    short_lines: set[int] = set()
    ends_empty, plain = False, kept
    with pq.ParquetWriter(target, schema, use_dictionary=[*kept, "_fault"], write_statistics=["_fault"]) as out:
        for rows in ahead(_records(sheet)):
            if rows["_fault"].null_count < len(rows):
                short_lines.update(rows["_line"].filter(pc.equal(rows["_fault"], CUT_SHORT)).to_pylist())
            if not ends_empty and (last := rows[sheet.columns[-1]]).null_count:
                ends_empty = bool(pc.any(pc.and_(last.is_null(), rows["_fault"].is_null())).as_py())
            plain = [name for name in plain if _is_plain(rows[name])]
            out.write_table(rows.select(schema.names))
        # Short rows that come only in pairs are records with a stray line break in them.
        are_pairs = all((line - 1 in short_lines) != (line + 1 in short_lines) for line in short_lines)
        trims = "yes" if len(short_lines) > 1 and not are_pairs and not ends_empty else ""
        notes = {"separator": sheet.separator, "sheet": sheet.name, "trims": trims, "plain": json.dumps(plain)}
        out.add_key_value_metadata(notes)


def _is_plain(column: pa.ChunkedArray) -> bool:
    codes = np.frombuffer(b"".join(map(text_bytes, column.chunks)), np.int8)  # signed, so accents are the lowest
    return bool(codes.min(initial=127) >= ord("-")) and pc.min(pc.binary_length(column)).as_py() != 0


def _records(sheet: Sheet) -> Iterator[pa.Table]:
    held: pa.Table | None = None
    for batch in sheet.batches():
        rows = _mark_repeated_headers(_without_empty_rows(batch, sheet.columns), sheet.columns)
        rows = _mark_subtotals(rows, sheet.columns)
        held = _mark_units_row(rows, sheet.columns) if held is None else pa.concat_tables([held, rows])
        while len(held) > ROW_GROUP + 10 * FOOTER_ROWS:
            yield held.slice(0, ROW_GROUP)
            held = held.slice(ROW_GROUP)
    if held is not None and len(held):
        yield _mark_footers(held, sheet.columns)


def _without_empty_rows(rows: pa.Table, columns: list[str]) -> pa.Table:
    empty = None
    for name in columns:
        blank = pc.or_kleene(rows[name].is_null(), pc.or_(pc.utf8_is_space(rows[name]), pc.equal(rows[name], "")))
        empty = blank if empty is None else pc.and_(empty, blank)
        if not pc.any(empty).as_py():
            return rows
    return rows.filter(pc.invert(empty))


def _marked(rows: pa.Table, mask: pa.Array) -> pa.Table:
    return rows.set_column(rows.num_columns - 1, "_fault", pc.if_else(mask, NOT_A_RECORD, rows["_fault"]))


def _mark_repeated_headers(rows: pa.Table, columns: list[str]) -> pa.Table:
    """Exports that were joined end to end repeat their header."""
    mask = pc.equal(rows[columns[-1]], columns[-1]).fill_null(False)
    if not pc.any(mask).as_py():
        return rows
    same = [name_key(cell or "") == name_key(columns[0]) for cell in rows[columns[0]].to_pylist()]
    return _marked(rows, pc.and_(mask, pa.array(same)))


def _mark_subtotals(rows: pa.Table, columns: list[str]) -> pa.Table:
    """A word for total, then only numbers, with a gap where the records have a value."""
    if all(text_bytes(part).isdigit() for part in rows[columns[0]].chunks):
        return rows
    mask = pc.match_substring_regex(rows[columns[0]], f"^({TOTAL.pattern})", ignore_case=True).fill_null(False)
    if not 0 < pc.sum(mask, min_count=0).as_py() < len(rows) / 2:
        return rows
    others = rows.filter(pc.invert(mask))
    usual = [others[name].null_count <= len(others) / 10 for name in columns]
    verdicts = [
        all(NUMBER.fullmatch(cell) for cell in row[1:] if cell)
        and any(u > bool(cell) for u, cell in zip(usual, row, strict=True))
        for row in _cells(rows.filter(mask), columns)
    ]
    return _marked(rows, pc.replace_with_mask(mask.combine_chunks(), mask.combine_chunks(), pa.array(verdicts)))


def _mark_units_row(rows: pa.Table, columns: list[str]) -> pa.Table:
    """A first row without one digit, which has words above two columns of numbers, gives units or translations."""
    first, *below = _cells(rows[:FOOTER_ROWS], columns) or [[]]
    above_numbers = [
        cell
        for position, cell in enumerate(first)
        if cell.casefold() not in ("", "na", "n/a", "null", "nan", "unknown")
        and (usual := [row[position] for row in below if row[position]])
        and all(re.fullmatch(r"[-+\d.,:/ ]+", other) for other in usual)
    ]
    if len(above_numbers) < 2 or any(re.match(r"[-+]?\d|\w+-?\d\d", cell) for cell in first):
        return rows
    return _marked(rows, pa.concat_arrays([pa.array([True]), pa.repeat(False, len(rows) - 1)]))


def _cells(rows: pa.Table, columns: list[str]) -> list[list[str]]:
    return [[(cell or "").strip() for cell in row.values()] for row in rows.select(columns).to_pylist()]


def _mark_footers(rows: pa.Table, columns: list[str]) -> pa.Table:
    """The last rows are footers while they start with a word for total, or hold a lone remark."""
    tail = _cells(rows[-10 * FOOTER_ROWS :], columns)
    footers = 0
    while footers < min(FOOTER_ROWS, len(tail) - 1) and _is_footer(tail[-1 - footers], tail[: -1 - footers]):
        footers += 1
    if not footers:
        return rows
    return _marked(rows, pa.concat_arrays([pa.repeat(False, len(rows) - footers), pa.repeat(True, footers)]))


def _is_footer(row: list[str], above: list[list[str]]) -> bool:
    filled = [position for position, cell in enumerate(row) if cell]
    first = row[filled[0]]
    usual = [other[filled[0]] for other in above]
    if TOTAL.match(first):
        return sum(1 for cell in usual if TOTAL.match(cell)) <= 2 < len(usual) or not any(map(TOTAL.match, usual))
    if filled[0] and len(above) > 2 and all(other[0] for other in above) and _are_sums(row, above):
        return True
    if first.startswith("```") or (
        len(filled) <= 2 and _is_remark(first) and _mostly_not(list(map(_is_remark, usual)))
    ):
        return True
    widths = sorted(sum(map(bool, other)) for other in above)
    return len(filled) == 1 and widths[len(widths) // 2] >= 4 and _is_remark(first)


def _are_sums(row: list[str], above: list[list[str]]) -> bool:
    """A spreadsheet's unlabelled totals: only numbers, in fewer cells than any record fills, and none smaller."""
    cells = [(position, cell) for position, cell in enumerate(row) if cell]
    return len(cells) < min(sum(map(bool, other)) for other in above) and all(
        cell.isdecimal() and int(cell) >= sum(int(other[position]) for other in above if other[position].isdecimal())
        for position, cell in cells
    )


def _is_remark(cell: str) -> bool:
    return bool(re.search(r"[^\W\d][\s:：]|^[(*#©]|\d\s+[^\W\d]{3}", cell))


def _mostly_not(flags: list[bool]) -> bool:
    return sum(flags) <= len(flags) / 2
