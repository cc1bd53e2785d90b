"""Count what became of a batch's rows, and stop a load that would lose much of a file."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from blackspot.warehouse.database import Connection, literal
from blackspot.warehouse.errors import DataError
from blackspot.warehouse.files.landing import NOT_A_RECORD, Landed
from blackspot.warehouse.mapping.select import LandedTable
from blackspot.warehouse.mapping.values import OUT_OF_RANGE, UNKNOWN_CODE
from blackspot.warehouse.schema import Table

ORPHAN = "belongs to no record in the main table"
FEW_ROWS = 5
"""A loss of so few rows stops a load only if they are most of the file."""


@dataclass(frozen=True)
class Tally:
    """What became of one table's rows in one batch: read = kept + merged + rejected."""

    table: str
    files: str
    read: int
    kept: int
    merged: int
    rejected: int
    unknown_values: int


def tallies(folder: Path) -> list[Tally]:
    return [Tally(**tally) for tally in json.loads((folder / "tallies.json").read_bytes())]


class Finding(NamedTuple):
    """Rows that share a fault, with the first of them. Without an attribute, they are rejected."""

    attribute: str | None
    rows: int
    place: str
    value: str | None
    reason: str


def tally(connection: Connection, table: Table, files: list[LandedTable], out: Path, max_loss: float) -> Tally:
    rows = f"read_parquet({literal(out / f'{table.name}.parquet')}) where _rejection is null"
    key = ", ".join(table.key)
    good, kept = connection.sql(f"select count(*), count(distinct hash({key})) from {rows}").fetchall()[0]
    if kept < good:  # Hashes are quicker to count, but prove only that keys differ.
        kept = connection.sql(f"select count(distinct ({key})) from {rows}").fetchall()[0][0]
    grouped = connection.sql(f"""
        select attribute, count(*) as n, arg_min(source_file || ', line ' || source_line, source_line),
            arg_min(value, source_line), arg_min(reason, source_line)
        from findings where table_name = {literal(table.name)}
        group by attribute, regexp_replace(reason, ', .*, that ', ' ') order by n desc, 3""")
    findings = [Finding(*row) for row in grouped.fetchall()]
    read = sum(Landed.at(file.path).rows for file in files)
    rejected = sum(finding.rows for finding in findings if not finding.attribute)
    label = ", ".join(file.label for file in files)
    if read != good + rejected:
        raise DataError(f"{label}: {read:,} rows were read, but {good + rejected:,} are accounted for.")
    loss = _loss(findings, files, read, good, max_loss)
    if good - kept > FEW_ROWS and all(f.layout.rows == "records" and not f.layout.consecutive for f in files):
        content = f"hash(*columns(lambda name: name in {literal(list(table.columns))}))"
        differing = connection.sql(f"select count(distinct {content}) from {rows}").fetchall()[0][0] - kept
        if _is_much(differing, good, max(max_loss, 0.5)):
            loss = (
                f"{differing:,} of {good:,} rows differ from another row with the same {key}, and would be dropped",
                "Map a column that is unique, or say `rows: parties` or `rows: versions` in the mapping",
            )
    if loss:
        raise DataError(f"{label}: {loss[0]}. Nothing was loaded. {loss[1]}, or accept the loss with --max-loss 1.")
    unknown = sum(finding.rows for finding in findings if finding.attribute)
    return Tally(table.name, label, read, kept, good - kept, rejected, unknown)


def _is_much(lost: int, of: int, share: float) -> bool:
    return lost > of * (share if lost > FEW_ROWS else max(share, 0.5))


def _loss(
    findings: list[Finding], files: list[LandedTable], read: int, good: int, max_loss: float
) -> tuple[str, str] | None:
    """What would be lost and the remedy, if it is much."""
    # Publishers cut their tables separately, so orphans are a loss only if nothing at all links.
    harmless = {NOT_A_RECORD, *(file.layout.skipped_because for file in files), *([ORPHAN] if good else [])}
    lost = [finding for finding in findings if not finding.attribute and finding.reason not in harmless]
    if _is_much(total := sum(finding.rows for finding in lost), read, max_loss):
        what = f"{total:,} of {read:,} rows would be rejected. {lost[0].place}: the row {lost[0].reason}"
        return what, "Correct the file or the mapping"
    for attribute, rows, place, value, reason in findings:
        # An impossible number is usually a code for unknown, which may be common.
        share = max(max_loss, 0.5) if reason.startswith(OUT_OF_RANGE) else max_loss
        if attribute and reason != UNKNOWN_CODE and _is_much(rows, good, share):
            what = f"{rows:,} of {good:,} values of {attribute} would be lost. {place}: {value!r} {reason}"
            return what, "Correct the file, or give the column's `format`, `unit` or `missing` values in a mapping"
    return None
