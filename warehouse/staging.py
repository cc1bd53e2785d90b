"""The `landed` schema that dbt reads: views over the mapped batches of the datasets being built."""

from dataclasses import dataclass
from pathlib import Path

from blackspot.warehouse import schema
from blackspot.warehouse.batches import mapped, mapping_of, rows_sql
from blackspot.warehouse.database import Connection, create_table, literal
from blackspot.warehouse.manifest import Dataset
from blackspot.warehouse.mapping.tally import tallies
from blackspot.warehouse.workspace import Progress, Workspace


@dataclass(frozen=True)
class Scope:
    """A dataset to build: whole, or only from the batches after those that the warehouse already holds."""

    dataset: Dataset
    built_batches: int = 0


def stage(connection: Connection, workspace: Workspace, scopes: list[Scope], progress: Progress) -> None:
    connection.execute("create schema landed")
    rows: dict[str, list[tuple[object, ...]]] = {name: [] for name in _TABLES}
    parts: dict[str, list[str]] = {"findings": []}
    for scope in scopes:
        dataset = scope.dataset
        folders = [mapped(workspace, dataset, batch, progress) for batch in dataset.batches]
        # A later batch with fewer tables leans on the earlier ones' vehicles and people.
        is_alike = len({tuple(tally.table for tally in tallies(folder)) for folder in folders}) == 1
        first = scope.built_batches if is_alike else 0
        rows["scope"].append((dataset.name, dataset.kind, first == 0))
        for table in schema.kind(dataset.kind).tables.values():
            incoming = dict(list(enumerate(folders))[first:])
            parts.setdefault(table.name, []).append(rows_sql(table, dataset.name, incoming))
        if folders:
            _describe(dataset, folders, rows)
            parts["findings"].append(f"""
                select {literal(dataset.name)} as dataset, {literal(dataset.kind)} as kind,
                    file_index::int as load_order, *
                from read_parquet({literal([folder / "findings.parquet" for folder in folders])})""")
    for name, columns in _TABLES.items():
        create_table(connection, f"landed.{name}", columns, rows[name])
    parts["findings"].append("from landed.no_findings")
    for name, selects in parts.items():
        connection.execute(f"create view landed.{name} as {' union all by name '.join(f'({sql})' for sql in selects)}")


_TABLES = {
    "scope": "dataset text, kind text, is_whole bool",
    "datasets": """dataset text, kind text, format text, title text, credit text, coverage text, units text,
        hemisphere text, time_zone text, is_snapshot bool, is_synthetic bool, loaded_at timestamp""",
    "files": """dataset text, kind text, load_order int, table_name text, source_file text, rows_read bigint,
        rows_kept bigint, rows_merged bigint, rows_rejected bigint, is_latest_version bool, loaded_at timestamp""",
    "columns": """dataset text, kind text, table_name text, attribute text, is_extra bool, data_type text,
        known text, description text""",
    "corrections": "dataset text, kind text, crash_id text, attribute text, value text",
    "no_findings": """dataset text, kind text, load_order bigint, table_name text, source_file text,
        source_line bigint, attribute text, value text, reason text, is_rejected bool""",
}


def _describe(dataset: Dataset, folders: list[Path], rows: dict[str, list[tuple[object, ...]]]) -> None:
    key = (dataset.name, dataset.kind)
    latest = mapping_of(dataset, dataset.batches[-1].mapping)
    title = f"{latest.title or dataset.name}{' (synthetic)' if dataset.is_synthetic else ''}"
    about = (title, latest.credit, latest.coverage, latest.units, latest.hemisphere, latest.time_zone)
    flags = (dataset.is_snapshot, dataset.is_synthetic)
    rows["datasets"].append((*key, dataset.format, *about, *flags, dataset.batches[-1].loaded_at))
    rows["corrections"] += [(*key, *correction) for correction in dataset.corrections]
    for order, (batch, folder) in enumerate(zip(dataset.batches, folders, strict=True)):
        for tally in tallies(folder):
            counts = (tally.read, tally.kept, tally.merged, tally.rejected)
            file = (order, tally.table, tally.files, *counts, not batch.is_replaced, batch.loaded_at)
            rows["files"].append((*key, *file))
    columns = {}
    for name in dict.fromkeys(batch.mapping for batch in dataset.batches):
        mapping = mapping_of(dataset, name)
        for table, layouts in mapping.tables.items():
            ours = mapping.target.tables[table].columns
            for column, rules in (pair for layout in layouts for pair in (layout.columns | layout.extras).items()):
                rule = rules[0]
                data_type = ours[column].type if column in ours else rule.type or "text"
                columns[table, column] = (column not in ours, data_type, rule.known, rule.description)
    rows["columns"] += [(*key, *where, *what) for where, what in columns.items()]
