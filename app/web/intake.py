"""An upload's way into the warehouse: a trial that changes nothing, then the load."""

import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from blackspot.app import pipeline
from blackspot.ml.study import silent
from blackspot.warehouse import loading, schema
from blackspot.warehouse.batches import rows_sql
from blackspot.warehouse.database import literal, open_engine
from blackspot.warehouse.loading import LoadRequest
from blackspot.warehouse.manifest import Manifest, check_name
from blackspot.warehouse.mapping.values import UNKNOWN_CODE
from blackspot.warehouse.workspace import Progress, Workspace, digest

PREVIEW_ROWS = 200


@dataclass(frozen=True)
class Preview:
    lines: list[str]
    """The reconciliation."""
    has_findings: bool
    source: pl.DataFrame
    tables: dict[str, pl.DataFrame]
    """The first rows in our columns, without those that stay empty."""
    headers: list[str]
    unknown_codes: list[tuple[str, str, str, int]]
    """Table, column, code and rows, the commonest first."""


def preview(format: str, paths: list[Path], mapping: str | None) -> Preview:
    """Land and map the files as a load would, in a workspace that is then thrown away."""
    with tempfile.TemporaryDirectory(prefix="blackspot-") as folder:
        workspace, manifest = Workspace.at(folder), Manifest()
        request = LoadRequest(format, paths, "preview", _written(mapping, workspace.root / "mapping.yml"), max_loss=1)
        with workspace.writing(silent):
            reports = loading.load(workspace, manifest, request, silent)
        dataset = manifest.datasets[0]
        batch = dataset.batches[0]
        with open_engine(workspace.root / "spill") as connection:

            def first_rows(sql: str) -> pl.DataFrame:
                frame = connection.sql(f"{sql} limit {PREVIEW_ROWS}").pl()
                return frame.select(column for column in frame if column.count())

            source = first_rows(
                f"select * exclude (_line) from read_parquet({literal(workspace.landed(batch.files[0].id))})"
            )
            landed = [workspace.landed(file.id) for file in batch.files]
            headers = [
                name for path in landed for name in pl.read_parquet_schema(path) if name not in ("_line", "_fault")
            ]
            findings = workspace.mapped(dataset.mapped_id(batch)) / "findings.parquet"
            unknown = connection.sql(f"""
                select table_name, attribute, value, count(*) from read_parquet({literal(findings)})
                where reason = {literal(UNKNOWN_CODE)}
                group by all order by 4 desc, 1, 2, 3 limit {PREVIEW_ROWS}""").fetchall()
            tables = {}
            for name, table in schema.kind(dataset.kind).tables.items():
                rows = rows_sql(table, dataset.name, {0: workspace.mapped(dataset.mapped_id(batch))})
                found = first_rows(f"from ({rows}) order by source_line")
                if len(found):
                    tables[name] = found.select(column for column in found.columns if column in table.columns)
    lines = [line.strip() for report in reports for line in replace(report, notes=[]).lines()[1:]]
    lines = [line for line in lines if "rejected_rows" not in line] + [note for r in reports for note in r.notes]
    return Preview(
        lines, any(report.findings for report in reports), source, tables, list(dict.fromkeys(headers)), unknown
    )


def _written(mapping: str | None, path: Path) -> Path | None:
    if mapping is None:
        return None
    path.write_text(mapping, encoding="utf-8")
    return path


def folder_of(workspace: Workspace, dataset: str) -> Path:
    return workspace.root / "uploads" / check_name(dataset, "dataset")


def copies(paths: list[Path], folder: Path) -> list[Path]:
    return [folder / path.relative_to(paths[0].parent) for path in paths]


def load(
    workspace: Workspace, request: LoadRequest, mapping: str | None, folder: Path, progress: Progress
) -> pipeline.Outcome:
    """Load copies of the files from `folder`. A file is known by its path, so the same name there is a later version.

    The copies are then deleted: they may hold columns that the mapping keeps out of the workspace.
    """
    paths = copies(request.paths, folder)
    written = folder / f"mapping-{digest([path.name for path in paths])[:8]}.yml"
    try:
        for source, path in zip(request.paths, paths, strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, path)
        return pipeline.load(workspace, replace(request, paths=paths, mapping=_written(mapping, written)), progress)
    finally:
        for path in (*paths, written):
            path.unlink(missing_ok=True)
