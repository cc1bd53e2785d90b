"""Connections to DuckDB, and reading the published warehouse."""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from blackspot.warehouse.errors import DataError
from blackspot.warehouse.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl

Connection = duckdb.DuckDBPyConnection
POINTS = "fct_trajectory_point"
_kept: ContextVar[tuple[ExitStack, dict[object, Connection]]] = ContextVar("kept")


def literal(value: object) -> str:
    """A value as SQL. Text stays text, whatever it holds."""
    if value is None:
        return "null"
    if isinstance(value, bool | int | float):
        return repr(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    quoted = "'" + str(value).replace("'", "''") + "'"
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in quoted else quoted


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def open_engine(spill: Path, name: str = "") -> Connection:
    """An in-memory database that fetches no extension, and spills to disk past BLACKSPOT_MEMORY."""
    connection = duckdb.connect(f":memory:{name}")
    connection.execute(f"""
        set autoinstall_known_extensions = false; set autoload_known_extensions = false;
        set temp_directory = {literal(spill)}; set enable_progress_bar = false;
        set memory_limit = {literal(os.environ.get("BLACKSPOT_MEMORY", "2.5GB"))}""")
    return connection


def confine(connection: Connection, folders: Sequence[Path] = ()) -> None:
    """From here on, SQL reaches only what is attached and these folders, and cannot lift the rule."""
    connection.execute(f"""
        set allowed_directories = {literal(list(folders))};
        set enable_external_access = false; set lock_configuration = true""")


@contextmanager
def connect(workspace: Workspace) -> Iterator[Connection]:
    """The published warehouse, read-only, as it is now. A later build does not disturb it."""
    if not workspace.database.is_file():
        raise DataError(
            f"There is no warehouse in {workspace.root} yet. "
            "Run `blackspot load` or `blackspot demo`, or `blackspot refresh` after a load with --no-build."
        )
    # Attaching, unlike connecting to the path, never returns a cached copy of a file that has been replaced.
    with tempfile.TemporaryDirectory(prefix="blackspot-") as spill, open_engine(Path(spill)) as connection:
        try:
            connection.execute(f"attach {literal(workspace.database)} as warehouse (read_only); use warehouse")
            include_left_points(connection, left_points(connection, workspace))
            yield connection
        except duckdb.Error as error:
            raise DataError(str(error)) from error


def left_points(connection: Connection, workspace: Workspace) -> dict[str, Path]:
    """The datasets whose trajectory points a cluster left as Parquet, each with its folder."""
    if not (workspace.root / "points").is_dir():
        return {}
    built = json.loads(connection.sql("from internal.built").fetchall()[0][0])
    return {dataset: workspace.root / "points" / folder for dataset, folder in built["left_points"].items()}


def include_left_points(connection: Connection, folders: dict[str, Path]) -> None:
    """For this connection, the fact and its view hold those points too. A stored view could not be moved."""
    parts = [
        f"select {literal(dataset)} as dataset, * from read_parquet({literal(sorted(folder.glob('*.parquet')))})"
        for dataset, folder in folders.items()
    ]
    if parts:
        view = connection.sql("select sql from duckdb_views() where view_name = 'trajectory_points'").fetchall()[0][0]
        rows = " union all by name ".join([f"from warehouse.main.{POINTS}", *parts])
        connection.execute(f"create temp view {POINTS} as {rows}; {view.replace('CREATE VIEW', 'CREATE TEMP VIEW', 1)}")


@contextmanager
def kept_open() -> Iterator[None]:
    """Within the block, this thread's queries of one published file share a connection, which takes 50 ms to open."""
    with ExitStack() as closing:
        closing.callback(_kept.reset, _kept.set((closing, {})))
        yield


def query(workspace: Workspace, sql: str, params: Sequence[object] = ()) -> "pl.DataFrame":
    with ExitStack() as own:
        closing, connections = _kept.get((own, {}))
        if (version := published(workspace)) not in connections:
            connections[version] = closing.enter_context(connect(workspace))
        try:
            return to_frame(connections[version].sql(sql, params=list(params) or None))
        except duckdb.Error as error:
            raise DataError(str(error)) from error


def published(workspace: Workspace) -> tuple[object, ...]:
    """Changes whenever a new warehouse is published."""
    try:
        stat = workspace.database.stat()
    except FileNotFoundError:
        return (str(workspace.root),)
    return str(workspace.root), stat.st_ino, stat.st_mtime_ns


def to_frame(relation: duckdb.DuckDBPyRelation) -> "pl.DataFrame":
    """Enums become text. So do intervals and a few rarer types, which Polars lacks."""
    pattern = r"\b(ENUM|INTERVAL|UNION|BIT|BIGNUM|VARIANT)\b|TIME WITH"
    foreign = [bool(re.search(pattern, str(type))) for type in relation.types]
    if any(foreign):
        casts = (f"#{i + 1}{'::varchar' * foreign[i]} as {identifier(name)}" for i, name in enumerate(relation.columns))
        relation = relation.project(", ".join(casts))
    return relation.pl()


def single_select(sql: str) -> str:
    """The text of the one SELECT statement in `sql`; anything else is refused."""
    try:
        statements = duckdb.extract_statements(sql)
    except duckdb.Error as error:
        raise DataError(str(error)) from error
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise DataError("Only a single SELECT statement is allowed here.")
    return statements[0].query.strip().rstrip(";")


def relations(connection: Connection, schema: str = "main") -> dict[str, str]:
    """The warehouse's tables and views in one schema, each with the word that DROP and COMMENT need."""
    rows = connection.sql(
        """select table_name, 'table' from duckdb_tables() where database_name = 'warehouse' and schema_name = $1
        union all
        select view_name, 'view' from duckdb_views() where database_name = 'warehouse' and schema_name = $1""",
        params=[schema],
    )
    return dict(rows.fetchall())


def create_table(connection: Connection, name: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
    """For the few rows that describe a build; data travels as Parquet."""
    connection.execute(f"create or replace table {name} ({columns})")
    if rows:
        values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
        connection.execute(f"insert into {name} values {values}")


def attach_for_writing(connection: Connection, path: Path, name: str = "warehouse") -> None:
    """Storage version 1.0 lets older SQL clients open the file."""
    connection.execute(f"attach {literal(path)} as {name} (storage_version 'v1.0.0')")
