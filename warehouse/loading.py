"""Bring a source's files into a dataset. Only the manifest in memory changes; publishing makes it count."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from blackspot.warehouse.batches import dataset_suffix, mapped, mapping_of
from blackspot.warehouse.corrections import reread_corrections
from blackspot.warehouse.database import Connection, open_engine
from blackspot.warehouse.errors import DataError
from blackspot.warehouse.manifest import Batch, Dataset, LandedFile, Manifest, Source, check_name
from blackspot.warehouse.mapping.matching import missing_table
from blackspot.warehouse.mapping.parse import built_in, check_encoding, parse
from blackspot.warehouse.mapping.tally import FEW_ROWS, tallies
from blackspot.warehouse.reconciliation import Reconciliation, check_columns, check_years, count_absent, reconcile
from blackspot.warehouse.scanning import group, scan
from blackspot.warehouse.sources import FoundFile, changed_files, found_files, read_text, save_mapping
from blackspot.warehouse.workspace import Progress, Workspace


@dataclass(frozen=True)
class LoadRequest:
    format: str
    paths: list[Path]
    dataset: str | None = None
    mapping: Path | None = None
    encoding: str | None = None
    snapshot: bool = False
    max_loss: float = 0.25
    synthetic: bool = False


def load(workspace: Workspace, manifest: Manifest, request: LoadRequest, progress: Progress) -> list[Reconciliation]:
    mapping = parse(read_text(request.mapping), request.mapping.name) if request.mapping else built_in(request.format)
    if mapping.kind != built_in(request.format).kind:
        raise DataError(
            f"{request.mapping} maps {mapping.kind}, not {built_in(request.format).kind}: check its `kind`."
        )
    if request.encoding:
        check_encoding(request.encoding, "--encoding")
    name = check_name(request.dataset or built_in(request.format).dataset or "", "dataset")
    dataset, source = _prepare(workspace, manifest, request, name, mapping.kind)
    mapping = mapping_of(dataset, source.mapping)
    found = found_files(workspace, dataset, source)
    for path in source.paths:
        if not Path(path).exists() and not any(Path(seen).is_relative_to(path) for seen in source.seen):
            raise DataError(f"{path} does not exist.")
    result = scan(workspace, source, mapping, found, progress)
    result.check_never_landed(mapping)
    batches = group(workspace, mapping, _tables(source, found))
    if result.empty and (not batches or len(result.empty) >= len(result.headers)):
        raise DataError(f"{result.empty[0]} has no rows. Nothing was changed.")
    if not batches:
        raise missing_table(mapping, mapping.target.main.name, result.headers, ", ".join(map(str, request.paths)))
    by_suffix: dict[str, list[list[LandedFile]]] = {}
    for files in batches:
        by_suffix.setdefault(dataset_suffix(workspace, mapping, files), []).append(files)
    reports = []
    for suffix, own in by_suffix.items():
        is_named = request.dataset and len(by_suffix) == 1
        dataset, own_source = _prepare(workspace, manifest, request, name if is_named else name + suffix, mapping.kind)
        if any(other.suffix != suffix for other in dataset.sources if other is not own_source):
            raise DataError(
                f"{own[0][0].label} must not be pooled with the files in {dataset.name}: choose another --dataset."
            )
        # A file that has not changed, and that a later one has retired, must not come back.
        retired = {table for seen in own_source.seen.values() for table in seen.tables}
        retired -= {file for batch in dataset.batches for file in batch.files}
        own_source.suffix, own_source.seen = suffix, source.seen
        own = [files for files in own if not retired.issuperset(files)]
        reports.append(report := _add(workspace, dataset, own_source, own, progress))
        report.notes += result.notes() + ["These files are already loaded."] * (not own)
        manifest.place(dataset)
    return reports


def reload(
    workspace: Workspace, dataset: Dataset, source: Source, found: list[FoundFile], progress: Progress
) -> Reconciliation:
    """Take in the source's new and changed files."""
    mapping = mapping_of(dataset, source.mapping)
    result = scan(workspace, source, mapping, changed_files(source, found), progress)
    batches = group(workspace, mapping, _tables(source, found)) if result.fresh else []
    own = [
        b for b in batches if result.fresh.intersection(b) and dataset_suffix(workspace, mapping, b) == source.suffix
    ]
    report = _add(workspace, dataset, source, own, progress)
    report.notes += result.notes()
    return report


def _tables(source: Source, found: list[FoundFile]) -> list[LandedFile]:
    present = [file.key for file in found]
    keys = dict.fromkeys([*sorted(source.seen.keys() - set(present)), *present])
    return [table for key in keys for table in source.seen[key].tables]


def _prepare(
    workspace: Workspace, manifest: Manifest, request: LoadRequest, name: str, kind: str
) -> tuple[Dataset, Source]:
    """A copy of the dataset, or a new one, with the request as one of its sources."""
    known = manifest.find(name, kind)
    if known and known.format != request.format:
        raise DataError(
            f"The dataset {name} holds {known.format} files. Load {request.format} under another --dataset."
        )
    if known and known.is_synthetic != request.synthetic:
        raise DataError(f"Real and synthetic data cannot share the dataset {name}. Choose another name or workspace.")
    dataset = known.model_copy(deep=True) if known else Dataset(name=name, kind=kind, format=request.format)
    reread_corrections(workspace, dataset)
    dataset.is_snapshot |= request.snapshot
    dataset.is_synthetic = request.synthetic
    paths = [str(path.expanduser().absolute()) for path in request.paths]
    source = next((source for source in dataset.sources if source.paths == paths), None)
    if source is None:
        source = Source(paths=paths, mapping=dataset.sources[-1].mapping if dataset.sources else request.format)
        dataset.sources.append(source)
    if request.mapping:
        source.mapping = save_mapping(dataset, request.mapping.absolute())
    source.is_upload = Path(paths[0]).is_relative_to(workspace.root / "uploads")
    source.encoding, source.max_loss = request.encoding, request.max_loss
    return dataset, source


def _add(
    workspace: Workspace, dataset: Dataset, source: Source, groups: list[list[LandedFile]], progress: Progress
) -> Reconciliation:
    report = Reconciliation(dataset.name, dataset.kind, is_snapshot=dataset.is_snapshot)
    folder = partial(mapped, workspace, dataset, progress=progress)
    before, added, replaced = list(dataset.batches), [], []
    for files in groups:
        ids, paths = [file.id for file in files], {file.path for file in files}
        current = [batch for batch in dataset.batches if not batch.is_replaced]
        earlier = [batch for batch in current if batch in before and batch.files[0].path in paths]
        same = [batch for batch in earlier or current if set(ids) <= {file.id for file in batch.files}]
        if same:
            report.notes.append(_relabel(dataset, same[0], source, files[0].label))
            continue
        batch = Batch(files=files, mapping=source.mapping, loaded_at=datetime.now(), max_loss=source.max_loss)
        added.append(batch)
        replaced += earlier
        dataset.batches.append(batch)
    folders = {id(batch): folder(batch) for batch in dataset.batches}
    mapping = mapping_of(dataset, source.mapping)
    with open_engine(workspace.scratch / "spill") as connection:
        if added:
            old, new = ([folders[id(batch)] for batch in batches] for batches in (before, added))
            if source.max_loss < 1:
                check_years(connection, mapping.target.main, old, new, added[-1].files[0].label)
                if mapping.same_names and not dataset.is_snapshot:
                    check_columns(connection, mapping.target.main, old, new, added[-1].files[0].label)
            reconcile(connection, report, mapping.target, old, new)
        _retire(connection, report, dataset, source, folders, added, replaced)
    used = {part.mapping for part in [*dataset.batches, *dataset.sources]}  # type: ignore[attr-defined]
    dataset.mappings = {name: saved for name, saved in dataset.mappings.items() if name in used}
    return report


def _relabel(dataset: Dataset, same: Batch, source: Source, label: str) -> str:
    """The same file again. With another mapping, that is a correction, which its earlier versions need too."""
    if (old := same.mapping) == source.mapping:
        return f"{label} is already loaded."
    for batch in dataset.batches:
        if batch.mapping == old and batch.files[0].path == same.files[0].path:
            batch.mapping, batch.max_loss = source.mapping, source.max_loss
    return f"{label} is already loaded, and is now read through the new mapping."


def _retire(
    connection: Connection,
    report: Reconciliation,
    dataset: Dataset,
    source: Source,
    folders: dict[int, Path],
    added: list[Batch],
    replaced: list[Batch],
) -> None:
    """Mark the earlier versions of the added files, and drop those that have nothing left to give."""
    main = mapping_of(dataset, source.mapping).target.main

    def absent(earlier: list[Batch], later: list[Batch]) -> int:
        return count_absent(connection, main, *([folders[id(one)] for one in some] for some in (earlier, later)))

    def tables(batch: Batch) -> set[str]:
        return {tally.table for tally in tallies(folders[id(batch)])}

    if dataset.is_snapshot:
        # A new export often comes under a new name: it is a later version if it repeats most of a file's records.
        for position, batch in enumerate(dataset.batches):
            later = [other for other in dataset.batches[position + 1 :] if other in added]
            records = tallies(folders[id(batch)])[0].kept
            if batch not in replaced and (batch.is_replaced or (later and absent([batch], later) <= records / 2)):
                replaced.append(batch)
    if not replaced:
        return
    for batch in replaced:
        batch.is_replaced = True
    report.missing = absent(replaced, [batch for batch in dataset.batches if not batch.is_replaced])
    if dataset.is_snapshot and report.missing > max(FEW_ROWS, absent(replaced, []) * max(source.max_loss, 0.75)):
        raise DataError(
            f"As a snapshot, {dataset.name} would lose {report.missing:,} records, nearly all that "
            f"{replaced[-1].files[0].label} had. Was the export cut short? Nothing was changed. "
            "If they should go, load with --max-loss 1."
        )
    for batch in replaced:
        if dataset.is_snapshot or (all(tables(batch) <= tables(new) for new in added) and not absent([batch], added)):
            dataset.batches.remove(batch)
