"""Our tables, columns and vocabularies, read from the dbt project, where they are defined."""

import csv
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import blackspot.dbt_project
from blackspot.warehouse.workspace import digest

PROJECT = Path(blackspot.dbt_project.__file__).parent
SQL_TYPES = {
    "text": "varchar",
    "integer": "bigint",
    "double": "double",
    "boolean": "boolean",
    "timestamp": "timestamp",
    "time": "interval",
}


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    vocabulary: str | None = None
    unit: str | None = None
    range: tuple[float, float] | None = None
    names: str | None = None
    """`months`, `weekdays` or `hours`: the number may be written as a name."""
    hour: str | None = None
    """On a timestamp: the column that takes its hour, where the file gives a time of day."""
    required: bool = False
    required_if_mapped: bool = False
    identity: str | None = None
    """`time` or `place`: tells records apart in a file with no id."""
    default: str | None = None
    """Stands for a missing value; `_file` is the file's name."""
    if_absent: str | None = None
    """The value in a file that has no such column."""
    needs_clock: bool = False
    """On a timestamp: a date without a time of day is unknown."""


@dataclass(frozen=True)
class Table:
    name: str
    key: list[str]
    columns: dict[str, Column]
    parent: str | None = None


@dataclass(frozen=True)
class Kind:
    """A kind of data, such as crashes: a main table, and perhaps tables that hang on it."""

    name: str
    tables: dict[str, Table] = field(repr=False)

    @property
    def main(self) -> Table:
        return next(iter(self.tables.values()))


def _read(path: Path) -> dict[str, Any]:
    import yaml

    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def variable(name: str) -> Any:
    return _read(PROJECT / "dbt_project.yml")["vars"][name]


def kind_names() -> list[str]:
    return sorted(path.parent.name for path in PROJECT.glob("models/*/_sources.yml"))


@cache
def kind(name: str) -> Kind:
    tables = {}
    for table in _read(PROJECT / "models" / name / "_sources.yml")["sources"][0]["tables"]:
        columns = {c["name"]: Column(c["name"], c["data_type"], **c.get("meta", {})) for c in table["columns"]}
        tables[table["name"]] = Table(table["name"], columns=columns, **table["meta"])
    return Kind(name, tables)


@cache
def vocabularies() -> dict[str, list[str]]:
    words: dict[str, list[str]] = {}
    for seed in sorted(PROJECT.glob("seeds/*_vocabulary.csv")):
        for row in csv.DictReader(seed.read_text(encoding="utf-8").splitlines()):
            words.setdefault(row["attribute"], []).append(row["value"])
    return words


@dataclass(frozen=True)
class Glossary:
    """Equal things share a name, so a column is described once; a table may still describe its own differently."""

    tables: dict[tuple[str, str], str]
    own_columns: dict[tuple[str, str, str], str]
    columns: dict[str, str]

    def column(self, schema: str, table: str, name: str) -> str | None:
        return self.own_columns.get((schema, table, name)) or self.columns.get(name)


@cache
def glossary() -> Glossary:
    found = Glossary({}, {}, {})
    # The shared folders come first, so that their wording is the one that other tables inherit.
    first = {"loads": 0, "crashes": 1, "dimensions": 2}
    for path in sorted(PROJECT.glob("[ms]*/**/*.yml"), key=lambda p: (first.get(p.parent.name, 3), p)):
        content = _read(path)
        entries = [(s["schema"], table) for s in content.get("sources", []) for table in s["tables"]]
        entries += [("main", table) for table in content.get("models", []) + content.get("seeds", [])]
        for schema, table in entries:
            found.tables[schema, table["name"]] = table.get("description", "").strip()
            for column in table.get("columns", []):
                if text := column.get("description", "").strip():
                    found.own_columns[schema, table["name"], column["name"]] = text
                    found.columns.setdefault(column["name"], text)
    return found


@cache
def definitions_digest() -> str:
    """Changes when an upgrade could change any row, and so makes the next run rebuild from the landed files."""
    here = Path(__file__).parent
    files = [*PROJECT.rglob("*.sql"), *PROJECT.rglob("*.yml"), *PROJECT.rglob("*.csv")]
    files += [*here.glob("mapping/*.py"), *here.glob("formats/*.yml")]
    return digest(version("duckdb"), [path.read_bytes() for path in sorted(files)])
