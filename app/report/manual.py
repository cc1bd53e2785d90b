"""The data dictionary and the SQL cookbook, for the console and as pages of the manual.

`python -m blackspot.app.report.manual docs` writes both pages again, from a new demo workspace.
"""

import re
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import polars as pl

from blackspot.warehouse import schema
from blackspot.warehouse.database import query
from blackspot.warehouse.workspace import Workspace

GENERATED = "<!-- Written by `python -m blackspot.app.report.manual docs` from {}. -->\n"


@dataclass(frozen=True)
class Recipe:
    title: str
    about: str
    sql: str

    @property
    def tables(self) -> set[str]:
        named = set(re.findall(r"\b(?:from|join) ([\w.]+)", self.sql))
        return named - set(re.findall(r"(\w+) as \(", self.sql))


@cache
def recipes() -> list[Recipe]:
    """In cookbook.sql, a query's first line of comment is its title, and the other lines say what to know."""
    found = []
    for block in Path(__file__).with_name("cookbook.sql").read_text(encoding="utf-8").strip(";\n").split(";\n\n"):
        title, *about = re.findall(r"^-- (.*)", block, re.MULTILINE)
        found.append(Recipe(title, " ".join(about), re.sub(r"^-- .*\n", "", block, flags=re.MULTILINE)))
    return found


def catalogue(workspace: Workspace) -> pl.DataFrame:
    """Every published column, with the comments that the build copies from the dbt project. Views come first."""
    return query(
        workspace,
        """with relations as (
            select schema_name, table_name, comment, false as is_view from duckdb_tables()
            union all select schema_name, view_name, comment, true from duckdb_views() where not internal
        )
        select if(schema_name = 'main', '', schema_name || '.') || table_name as "table",
            coalesce(relations.comment, '') as about, column_name as "column",
            lower(if(data_type ^@ 'ENUM', 'enum', data_type)) as type,
            coalesce(columns.comment, '') as description
        from duckdb_columns() as columns inner join relations using (schema_name, table_name)
        where database_name = 'warehouse' and schema_name in ('main', 'results')
        order by schema_name, is_view desc, table_name <> 'crashes', table_name, column_index""",
    )


def cookbook() -> str:
    lines = [
        "# SQL cookbook\n",
        GENERATED.format("app/report/cookbook.sql"),
        "Each query runs as it stands in `blackspot sql`, on the app's SQL page (which offers them as examples)\n"
        "or in any DuckDB client that opens `warehouse.duckdb`. The [data dictionary](data-dictionary.md)\n"
        "describes the columns.\n",
        "Three habits keep the numbers right: keep datasets apart, count crashes with `sum(weight)`, and treat\n"
        "null as unknown, never as zero.\n",
    ]
    lines += [f"## {recipe.title}\n\n{recipe.about}\n\n```sql\n{recipe.sql}\n```\n" for recipe in recipes()]
    return "\n".join(lines)


def dictionary(workspace: Workspace) -> str:
    """Needs a workspace that has every table, as the demo does."""
    extras = query(
        workspace, 'select distinct table_name as "table", attribute as "column" from dataset_columns where is_extra'
    )
    columns = catalogue(workspace).join(extras, on=["table", "column"], how="anti", maintain_order="left")
    lines = [
        "# Data dictionary\n",
        GENERATED.format("the dbt project"),
        "Times are local, and a column's name ends in its unit. Null is unknown. A mapping's extras are further\n"
        "columns of the views. These descriptions are also comments in the database, and show on the SQL page.\n"
        "An enum holds one of a fixed list of words, and sorts and compares as text does.\n",
        ", ".join(f"[{name}](#{name.replace('.', '')})" for name in columns["table"].unique(maintain_order=True))
        + ". At the end: [the values](#values) and [what a mapping can fill](#what-a-mapping-can-fill).\n",
    ]
    described: set[tuple[str, str]] = set()
    for (table, about), own in columns.group_by("table", "about", maintain_order=True):
        rows = own.select("column", "type", "description").rows()
        fresh = [row for row in rows if (row[0], row[2]) not in described]
        lines.append(f"## {table}\n\n{about}\n")
        if known := [f"`{row[0]}`" for row in rows if row not in fresh]:
            lines.append(f"As above: {', '.join(known)}.\n")
        if fresh:
            lines.append(_table(["Column", "Type", "Meaning"], [(f"`{name}`", *rest) for name, *rest in fresh]))
        described |= {(row[0], row[2]) for row in fresh}
    values = [(f"`{name}`", "; ".join(words)) for name, words in schema.vocabularies().items()]
    lines += ["## Values\n", _table(["Attribute", "Values"], values), "## What a mapping can fill\n"]
    fillable = [
        (kind, f"`{table.name}`", ", ".join(f"**{c.name}**" if c.required else c.name for c in table.columns.values()))
        for kind in schema.kind_names()
        for table in schema.kind(kind).tables.values()
    ]
    lines += ["A row without a column in bold is rejected.\n", _table(["Kind", "Table", "Columns"], fillable)]
    return "\n".join(lines)


def _table(header: list[str], rows: list) -> str:
    cells = [header, ["---"] * len(header), *rows]
    return "".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) + " |\n" for row in cells
    )


def pages(workspace: Workspace) -> dict[str, str]:
    return {"data-dictionary.md": dictionary(workspace), "sql-cookbook.md": cookbook()}


def main() -> None:
    from blackspot.app.demo import run_demo

    with tempfile.TemporaryDirectory() as folder:
        if failures := run_demo(workspace := Workspace.at(folder), print).failures:
            sys.exit("\n".join(failures))
        for name, text in pages(workspace).items():
            (Path(sys.argv[1]) / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
