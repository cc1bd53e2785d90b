"""What several benchmarks compare with. Each runs in a new process, as a command does."""

from pathlib import Path

from benchmarks.inputs import Run, csv_files, once
from benchmarks.measure import Cost, script

BARE_COPY = "DuckDB's bare copy to Parquet"


def bare_copy(run: Run, kind: str, size: int) -> Cost:
    target = run.folder / "copy.parquet"
    copies = [f"copy (from read_csv('{file}')) to '{target}'" for file in csv_files(run, kind, size).iterdir()]
    return script(f"import duckdb; duckdb.sql({'; '.join(copies)!r})")


def bare_duckdb(workspace: Path, sql: str, repeats: int = 1) -> Cost:
    connection = f"duckdb.connect({str(workspace / 'warehouse.duckdb')!r}, read_only=True)"
    return script(f"import duckdb; print({connection}.sql({sql!r}).fetchall())", repeats)


@once
def importing(modules: str) -> Cost:
    return script(f"import {modules}", repeats=3)
