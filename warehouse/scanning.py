"""Land the files of a source that are new or changed, and group them into batches."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import takewhile
from pathlib import PurePosixPath

from blackspot.warehouse.errors import DataError, counted
from blackspot.warehouse.files.header import name_key
from blackspot.warehouse.files.landing import Landed, land
from blackspot.warehouse.files.members import Member, members
from blackspot.warehouse.files.sheet import Reading
from blackspot.warehouse.files.sheets import is_table, sheets
from blackspot.warehouse.manifest import LandedFile, SeenFile, Source
from blackspot.warehouse.mapping.matching import Header, missing_table, nearly_fits, tables_in
from blackspot.warehouse.mapping.spec import Layout, Mapping
from blackspot.warehouse.sources import FoundFile
from blackspot.warehouse.workspace import Progress, Workspace, digest, file_digest


@dataclass
class Scan:
    fresh: set[LandedFile] = field(default_factory=set)
    """Tables that differ from what the source held when it was last read."""
    headers: list[Header] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    empty: list[str] = field(default_factory=list)

    def notes(self) -> list[str]:
        notes = [f"{label} has no rows. Whatever was loaded from it before is kept." for label in self.empty]
        if self.skipped:
            names = ", ".join([*(PurePosixPath(x).name for x in self.skipped[:4]), *["..."] * (len(self.skipped) > 4)])
            notes.append(f"Passed over {counted(len(self.skipped), 'table')} without this format's columns: {names}")
        return notes

    def check_never_landed(self, mapping: Mapping) -> None:
        """A misspelt name would let the personal column through. A refused load keeps nothing that it landed."""
        columns = {name_key(column): column for _, _, names in self.headers for column in names}
        others = columns.keys() - mapping.expected - set(map(name_key, mapping.never_land))
        for name in [] if mapping.lenient else mapping.never_land:
            if name_key(name) not in columns and (near := get_close_matches(name_key(name), others, 1, 0.75)):
                raise DataError(
                    f"{mapping.place}: `never_land` names {name!r}, which no file has. Did you mean "
                    f"{columns[near[0]]!r}? Nothing was loaded."
                )


def reading_for(mapping: Mapping, encoding: str | None) -> Reading:
    encodings = (encoding,) if encoding else tuple(mapping.encoding)
    return Reading(mapping.expected, encodings, tuple(mapping.header), mapping.readers)


def layouts_in(workspace: Workspace, mapping: Mapping, file: LandedFile) -> dict[str, Layout]:
    return tables_in(mapping, header_of(workspace, file))


def header_of(workspace: Workspace, file: LandedFile) -> Header:
    try:
        landed = Landed.at(workspace.landed(file.id))
    except (OSError, ValueError) as error:
        raise DataError(
            f"The landed copy of {file.label} is missing or damaged ({error}). "
            "Restore the workspace from a backup, or remove the dataset and load it again."
        ) from None
    return file.label, landed.sheet, landed.columns


def scan(workspace: Workspace, source: Source, mapping: Mapping, changed: list[FoundFile], progress: Progress) -> Scan:
    """Update `source.seen`. A table that has vanished or come back empty stays as it was last seen."""
    result = Scan()
    reading = reading_for(mapping, source.encoding)
    for found in changed:
        before = source.seen.get(found.key)
        tables = {table.path: table for table in before.tables} if before else {}
        for member in members(found.path, found.label, workspace.scratch):
            is_named = found.is_named and member.label == found.label
            if not is_named and not is_table(member, reading):
                continue
            for table in _land_member(
                workspace, member, mapping, reading, result, progress, is_named or member.path in tables
            ):
                if tables.get(table.path) != table:
                    result.fresh.add(table)
                tables[table.path] = table
            member.discard()
        source.seen[found.key] = SeenFile(stamp=found.stamp, tables=list(tables.values()))
    return result


def _land_member(
    workspace: Workspace,
    member: Member,
    mapping: Mapping,
    reading: Reading,
    result: Scan,
    progress: Progress,
    must_fit: bool,
) -> list[LandedFile]:
    found = sheets(member, reading)
    headers = [
        (member.label + (f" [{sheet.name}]" if sheet.name else ""), sheet.name, sheet.columns) for sheet in found
    ]
    result.headers += headers
    fitting = [(sheet, header[0]) for sheet, header in zip(found, headers, strict=True) if tables_in(mapping, header)]
    for header in headers:
        if not tables_in(mapping, header):
            if (must_fit and not fitting) or nearly_fits(mapping, header):
                raise missing_table(mapping, None, [header] if fitting else headers, member.label)
            result.skipped.append(header[0])
    if found and not fitting:
        return []
    tables = []
    content = file_digest(member.local)
    for sheet, label in fitting:
        landed_id = digest(content, sheet.name, sheet.identity, mapping.never_land)
        if not workspace.landed(landed_id).exists():
            progress(f"Reading {label}")
            land(sheet, draft := workspace.scratch / "landing.parquet", mapping.never_land)
            workspace.put(draft, workspace.landed(landed_id))
        if Landed.at(workspace.landed(landed_id)).rows:
            tables.append(
                LandedFile(id=landed_id, path=member.path + (f"/{sheet.name}" if sheet.name else ""), label=label)
            )
    if not tables:
        result.empty.append(member.label)
    return tables


def group(workspace: Workspace, mapping: Mapping, files: list[LandedFile]) -> list[list[LandedFile]]:
    """Each vehicle or person file joins the nearest crash files: by folder, then by what their names share."""
    main = mapping.target.main.name
    holds = {file: layouts_in(workspace, mapping, file) for file in files}
    mains = [file for file in files if main in holds[file]]
    batch_of = {file: [file] for file in mains}
    closest: dict[tuple[LandedFile, str], tuple[int, bool, int]] = {}
    children = [file for file in files if holds[file] and main not in holds[file]] if mains else []
    nearness = {child: {parent: _nearness(child, parent) for parent in mains} for child in children}
    for child in sorted(children, key=lambda child: max(nearness[child].values()), reverse=True):
        best = max(nearness[child].values())
        parents = [parent for parent in mains if nearness[child][parent] == best]
        for parent in parents:
            for table in holds[child]:
                if closest.setdefault((parent, table), best) > best and holds[child][table].link:
                    raise DataError(f"{child.label} has no {main} table beside it. Add it, or move this file away.")
        joined = list(dict.fromkeys([*(file for parent in parents for file in batch_of[parent]), child]))
        batch_of |= dict.fromkeys((file for file in joined if file in batch_of), joined)
    order = {file: position for position, file in enumerate(files)}
    batches = {id(batch): batch for batch in batch_of.values()}.values()
    return [sorted(batch, key=lambda file: (main not in holds[file], order[file])) for batch in batches]


def _nearness(child: LandedFile, parent: LandedFile) -> tuple[int, bool, int]:
    paths = [PurePosixPath(file.path).parts for file in (child, parent)]
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(*paths, strict=False)))
    digits = [re.findall(r"\d+", "/".join(parts[shared:]).removesuffix(".bz2")) for parts in paths]
    words = [set(re.findall(r"[^\W\d_]+", parts[-1].casefold().partition(".")[0])) for parts in paths]
    return shared, digits[0] == digits[1], len(words[0] & words[1])
