"""CSV and its relatives, split into text columns with the true line number of every row."""

import csv
import io
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from blackspot.warehouse.errors import DataError
from blackspot.warehouse.files.header import SEARCHED_ROWS, column_names, find_header
from blackspot.warehouse.files.members import Member
from blackspot.warehouse.files.sheet import Reading, Sheet, ahead, numbered, text_bytes

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1254", "cp1251")
ENCODINGS_OF_ASIA = ("gb18030", "cp950", "cp932")
SEPARATORS = ",;\t|"
SAMPLE_BYTES = 2**17
BLOCK_BYTES = 2**22
csv.field_size_limit(2 * BLOCK_BYTES)
CUT_SHORT = "has fewer fields than the header"


@dataclass(frozen=True)
class Layout:
    separator: str
    lines_above: int
    columns: list[str]
    needs_tidying: bool
    """Fields are parted by runs of spaces, or quotes stand after a space."""


def _encoding(sample: bytes, reading: Reading) -> str:
    if len(reading.encodings) == 1:
        return reading.encodings[0]
    candidates = reading.encodings or ENCODINGS + ENCODINGS_OF_ASIA
    return chardet.detect(sample, include_encodings=candidates, prefer_superset=True)["encoding"] or "utf-8"


def _telling_bytes(path: Path) -> bytes:
    """The file's start and its first accented lines, which may lie far down."""
    with path.open("rb") as file:
        sample = file.read(256) + file.readline(SAMPLE_BYTES)
        if b"\0" in sample:
            return sample + file.read(SAMPLE_BYTES)
        while len(sample) < SAMPLE_BYTES and (block := file.read(2**20) + file.readline(SAMPLE_BYTES)):
            if not block.isascii():
                sample += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
    return sample


def _layout(text: str, reading: Reading) -> Layout:
    options = []
    for separator in SEPARATORS + (" " if reading.header else ""):
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        rows, ends = [], []
        for row in islice(reader, SEARCHED_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
        index, score = find_header(rows, reading.expected)
        tidy = separator == " " or f'{separator} "' in text
        if reading.header and score[0] < len(reading.header) / 2:
            fitting = [i for i, row in enumerate(rows) if 0 <= len(row) - len(reading.header) <= 1]
            if fitting:
                above = ends[fitting[0] - 1] if fitting[0] else 0
                options.append(((len(reading.header), 0), Layout(separator, above, list(reading.header), tidy)))
        if rows and separator != " ":
            options.append((score, Layout(separator, ends[index], column_names(rows[index]), tidy)))
    return max(options, key=lambda option: option[0])[1]


def delimited_sheet(member: Member, reading: Reading) -> Sheet | None:
    head = member.head(SAMPLE_BYTES)
    text = head.decode(_encoding(head, reading), errors="replace").lstrip("\ufeff")[: SAMPLE_BYTES - 1]
    if not text.strip():
        return None
    if re.match(r"\s*<(!doctype|html)", text, re.IGNORECASE):
        raise DataError(f"{member.label} is a web page, not a table. The download probably failed: fetch it again.")
    layout = _layout(text, reading)
    batches = partial(_batches, member, layout, reading)
    return Sheet(layout.columns, batches, separator=layout.separator, identity=(layout, reading.encodings))


def _as_plain_utf8(member: Member, layout: Layout, encoding: str) -> Path:
    copy = Path(tempfile.mkdtemp(dir=member.scratch)) / "utf-8.csv"
    with (
        member.local.open(encoding=encoding, errors="replace") as source,
        copy.open("w", encoding="utf-8", newline="") as out,
    ):
        if not layout.needs_tidying:
            shutil.copyfileobj(source, out, 2**20)
        elif layout.separator == " ":
            out.writelines(" ".join(line.split()) + "\n" for line in source)
        else:
            rows = csv.reader(source, delimiter=layout.separator, skipinitialspace=True)
            csv.writer(out, delimiter=layout.separator, lineterminator="\n").writerows(rows)
    return copy


def _batches(member: Member, layout: Layout, reading: Reading) -> Iterator[pa.Table]:
    encoding = _encoding(sample := _telling_bytes(member.local), reading)
    is_utf8 = encoding.lower() in {"utf-8", "utf-8-sig"} or sample.decode(encoding, "replace").encode() == sample
    try:
        path = member.local if is_utf8 and not layout.needs_tidying else _as_plain_utf8(member, layout, encoding)
        yield from _Splitter(member.label, layout).tables(path)
    except (pa.ArrowInvalid, csv.Error) as error:
        if "Empty CSV" not in str(error) and "Could not skip" not in str(error):
            raise DataError(f"{member.label} cannot be split into rows; is a quote left open? ({error})") from error


class _Splitter:
    """Arrow splits the regular rows; the others are set aside with their position, and mended or marked here."""

    def __init__(self, label: str, layout: Layout) -> None:
        self.label, self.layout = label, layout
        self.irregular: list[tuple[int, str]] = []
        self.next_row = self.next_line = layout.lines_above + 1

    def tables(self, path: Path) -> Iterator[pa.Table]:
        names = self.layout.columns
        with pyarrow.csv.open_csv(
            path,
            # One thread, because only then does Arrow say which row is irregular.
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=BLOCK_BYTES, skip_rows=self.layout.lines_above, column_names=names
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.layout.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=self._set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                strings_can_be_null=True,
                null_values=[""],
                check_utf8=False,
            ),
        ) as reader:
            for batch in ahead(reader):
                yield self._numbered(pa.table([_valid(column) for column in batch.columns], names=names))
            if self.irregular:
                yield self._numbered(reader.schema.empty_table())

    def _set_aside(self, row: pyarrow.csv.InvalidRow) -> str:
        self.irregular.append((row.number, row.text))
        return "skip"

    def _numbered(self, rows: pa.Table) -> pa.Table:
        """Put the irregular rows back in their places, and count lines through quoted line breaks."""
        regular, taken = len(rows), 0
        while taken < len(self.irregular) and self.irregular[taken][0] <= self.next_row + regular + taken:
            taken += 1
        faults = None
        if taken:
            odd = self.irregular[:taken]
            del self.irregular[:taken]  # in place, since the next block's are being added
            cells, reasons = zip(*(self._mend(text) for _, text in odd), strict=True)
            mended = pa.table(list(map(list, zip(*cells, strict=True))), schema=rows.schema)
            places = np.array([number - self.next_row for number, _ in odd]) - np.arange(taken)
            order = np.insert(np.arange(regular), places, regular + np.arange(taken))
            rows = pa.concat_tables([rows, mended]).take(order)
            faults = pa.concat_arrays([pa.nulls(regular, pa.string()), pa.array(reasons, pa.string())]).take(order)
        broken = [column for column in rows.columns if any(b"\n" in text_bytes(part) for part in column.chunks)]
        heights = 1 + sum(
            (pc.count_substring(column, "\n").fill_null(0).to_numpy() for column in broken), np.zeros(len(rows), int)
        )
        lines = self.next_line + np.cumsum(heights) - heights
        for column in broken:
            self._check_quotes(column, lines)
        self.next_row += len(rows)
        self.next_line += int(heights.sum())
        return numbered(rows, self.layout.columns, pa.array(lines, pa.int64()), faults)

    def _mend(self, text: str) -> tuple[list[str | None], str | None]:
        width = len(self.layout.columns)
        cells = next(csv.reader(io.StringIO(text, newline=""), delimiter=self.layout.separator), [])
        fault = CUT_SHORT if len(cells) < width else None
        if any(cell.strip() for cell in cells[width:]):
            fault = f"has {len(cells)} fields where the header has {width}; a value with a separator needs quotes"
        if len(cells) > width:  # Their line breaks still count.
            cells[width - 1] += "\n" * "".join(cells[width:]).count("\n")
        return [cell or None for cell in [*cells, *[""] * width][:width]], fault

    def _check_quotes(self, column: pa.ChunkedArray, lines: np.ndarray) -> None:
        """A value that holds whole rows began with a quote that was never closed."""
        separator = re.escape(self.layout.separator)
        whole_row = rf"\n([^\n{separator}]*{separator}){{{min(len(self.layout.columns) - 1, 500)}}}"
        spaced = pc.replace_substring(column, self.layout.separator + " ", "")  # as prose has them, and rows do not
        if (row := pc.index(pc.match_substring_regex(spaced, whole_row), True).as_py()) >= 0:
            raise DataError(
                f"{self.label}, line {lines[row]}: a quote opens and is not closed, so the rows after it would be "
                "lost. Close it or remove it."
            )


def _valid(column: pa.Array) -> pa.Array:
    """A stray byte spoils one character, not the file."""
    try:
        column.validate(full=not text_bytes(column).isascii())
    except pa.ArrowInvalid:
        values = column.view(pa.binary()).to_pylist()
        return pa.array([value and value.decode(errors="replace") for value in values], pa.string())
    return column
