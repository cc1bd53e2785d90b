"""The query that turns one landed file into one of our tables."""

import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import duckdb

from blackspot.warehouse.database import Connection, identifier, literal
from blackspot.warehouse.errors import DataError
from blackspot.warehouse.files.delimited import CUT_SHORT
from blackspot.warehouse.files.header import name_key
from blackspot.warehouse.files.landing import Landed
from blackspot.warehouse.mapping.decimal_marks import decimal_marks
from blackspot.warehouse.mapping.expressions import referenced_columns, renamed
from blackspot.warehouse.mapping.layers import Layers
from blackspot.warehouse.mapping.numbers import number_sql
from blackspot.warehouse.mapping.spec import PSEUDO_COLUMNS, Layout, Mapping, Rule
from blackspot.warehouse.mapping.timestamps import cast_timestamp
from blackspot.warehouse.mapping.values import Cast, Caster, text_type
from blackspot.warehouse.schema import SQL_TYPES, Column, Table

FIELD, RECORD = "\x1f", "\x1e"
"""Separators in the `_faults` column, which holds a row's unreadable values as column, text and reason."""


@dataclass(frozen=True)
class LandedTable:
    path: Path
    label: str
    layout: Layout
    origin: str = ""
    """Tells this file from another whose rows have neither id nor place."""


class Selection:
    def __init__(self, connection: Connection, mapping: Mapping, table: Table, file: LandedTable) -> None:
        self.connection, self.mapping, self.table, self.file = connection, mapping, table, file
        self.landed = Landed.at(file.path)
        self.is_record = "_fault is null" + (f" or _fault = {literal(CUT_SHORT)}" if self.landed.trims_rows else "")
        self.layers = Layers(f"read_parquet({literal(file.path)}, hive_partitioning = false) where {self.is_record}")
        self.caster = Caster(connection, mapping, file.label, self.layers)
        self.names = {name_key(column): (self._read(column), "VARCHAR") for column in reversed(self.landed.columns)}
        """The value and SQL type behind each name that a rule may use."""
        file_name = self.layers.add(literal(PurePosixPath(file.label).name), reads_file=True)
        self.names |= {"_line": ("_line", "BIGINT"), "_file": (file_name, "VARCHAR")}
        self.caster.date_columns = list(self._sources_of("timestamp"))
        self.faults: list[tuple[str, str]] = []
        self.fault_of: dict[str, list[tuple[str, str, str]]] = {}
        self.marks = {} if mapping.decimal else decimal_marks(self.caster, self._numbers(), self.landed.separator)
        self.mark = next(iter(self.marks.values()), mapping.decimal or "point")
        connection.execute(f"create or replace temp macro number(x) as {number_sql('x::varchar', self.mark)}")

    def _read(self, column: str) -> str:
        if column not in self.landed.plain:
            return self.layers.add(f"tidy({identifier(column)})", reads_file=True)
        self.caster.plain.add(name := self.layers.add(identifier(column), reads_file=True))
        return name

    def _find(self, spellings: list[str]) -> tuple[str, str] | None:
        keys = (name if name in PSEUDO_COLUMNS else name_key(name) for name in spellings)
        return next((self.names[key] for key in keys if key in self.names), None)

    def _applicable(self, rules: list[Rule]) -> Rule | None:
        usable = (rule for rule in rules if all(self._find(names) for names in rule.reads if names is not rule.time))
        return next(usable, None)

    def _targets(self) -> list[tuple[Column, list[Rule]]]:
        layout = self.file.layout
        own = [(self.table.columns[name], rules) for name, rules in layout.columns.items()]
        if self.mapping.crs:
            own = [(replace(c, range=None) if c.name in ("latitude", "longitude") else c, rules) for c, rules in own]
        return own + [(_free_column(name, rules), rules) for name, rules in layout.extras.items()]

    def _rules(self) -> list[tuple[Column, Rule]]:
        defined = [(_free_column(name, rules), rules) for name, rules in self.file.layout.define.items()]
        return [(column, rule) for column, rules in defined + self._targets() if (rule := self._applicable(rules))]

    def _sources_of(self, *types: str) -> dict[str, Column]:
        """The source columns that are read directly as one of these types."""
        return {
            found[0]: column
            for column, rule in self._rules()
            if column.type in types and not rule.codes and not column.names and (found := self._find(rule.source))
        }

    def _numbers(self) -> dict[str, Column]:
        arguments = re.findall(r'number\(\s*"?([^()"]+)"?\s*\)', " ".join(rule.sql or "" for _, rule in self._rules()))
        in_sql = {found[0]: Column(name, "double") for name in arguments if (found := self._find([name]))}
        return in_sql | self._sources_of("integer", "double")

    def _expression(self, sql: str, place: str) -> tuple[str, str]:
        found = {name: self._find([name]) for name in referenced_columns(sql, place)}
        if None in found.values():
            return "null::varchar", "VARCHAR"
        name = self.layers.add(renamed(sql, {name: value[0] for name, value in found.items() if value}))
        try:
            return name, str(self.connection.sql(self.layers.query(name)).types[0])
        except duckdb.Error as error:
            hint = "Source columns are text: number(x) reads one as a number."
            raise DataError(f"{place}: the expression fails. {hint} {str(error).split('LINE')[0].strip()}") from None

    def _cast(self, column: Column, rules: list[Rule]) -> Cast | None:
        if not (rule := self._applicable(rules)):
            return None
        if rule.sql is not None:
            raw, raw_type = self._expression(rule.sql, rule.place)
        else:
            raw, raw_type = self._find(rule.source) or (f"{literal(rule.value)}::varchar", "VARCHAR")
        clock = found[0] + "::varchar" if (found := self._find(rule.time)) else None
        is_plain = raw_type != "VARCHAR" and not (rule.codes or column.vocabulary or clock)
        if is_plain and column.type in ("integer", "double"):
            cast = self.caster.number(f"try_cast({raw} as double)", f"{raw}::varchar", column, rule)
        elif is_plain and column.type != "text":
            cast = Cast(f"try_cast({raw} as {SQL_TYPES[column.type]})")
        else:
            text = raw if raw_type == "VARCHAR" else self.layers.add(f"{raw}::varchar")
            if raw_type == "VARCHAR" and rule.sql is not None:
                text = self.layers.add(f"tidy({raw})")
            mark = "point" if rule.value is not None else self.marks.get(raw, self.mark)
            if column.type == "timestamp":
                cast = cast_timestamp(self.caster, text, clock, column, rule)
            else:
                cast = self.caster.cast(text, column, rule, mark)
        self.fault_of[column.name] = cast.faults
        for when, text, reason in cast.faults:
            entry = f"{literal(column.name + FIELD)} || left({text}, 200) || {literal(FIELD + reason)}"
            self.faults.append((when, entry))
        return cast

    def _define(self) -> None:
        for name, rules in self.file.layout.define.items():
            rule = self._applicable(rules)
            if rule and rule.sql is not None and not (rule.type or rule.codes or rule.missing):
                self.names[name_key(name)] = self._expression(rule.sql, rule.place)
                continue
            column = _free_column(name, rules)
            cast = self._cast(column, rules) or Cast(f"null::{SQL_TYPES[column.type]}")
            sql_type = SQL_TYPES[column.type]
            self.names[name_key(name)] = self.layers.add(f"({cast.value})::{sql_type}"), sql_type.upper()

    def evaluate(self, sql: str) -> str:
        """A query for one expression of the mapping, row by row."""
        self._define()
        return self.layers.query(f"{self._expression(sql, self.mapping.place)[0]} as value")

    def sql(self) -> str:
        """The columns that the file fills, then those that say where each row is from and what is wrong with it."""
        layout = self.file.layout
        self._define()
        casts = {column.name: cast for column, rules in self._targets() if (cast := self._cast(column, rules))}
        link = self._cast(Column("link", "text"), layout.link)
        keep = self._expression(layout.where, layout.place)[0] if layout.where else "true"
        preference = self._expression(layout.prefer, layout.place)[0] if layout.prefer else "0"
        values = {name: self.layers.add(cast.value) for name, cast in casts.items()}
        for name, column in self.table.columns.items():
            if column.hour and name in casts:
                from_stamp = f"case when {casts[name].has_clock} then hour({values[name]}) end"
                values[column.hour] = f"coalesce({values.get(column.hour, 'null')}, {from_stamp})"
            if column.needs_clock and name in casts:
                values[name] = f"case when {casts[name].has_clock} then {values[name]} end"
            if column.if_absent:
                values.setdefault(name, _constant(column.if_absent))
            if column.default is not None:
                stem = re.sub(r"(\.[A-Za-z]\w{1,6})+$", "", PurePosixPath(self.file.label).name)
                default = stem if column.default == "_file" else column.default
                values[name] = f"coalesce({values.get(name, 'null')}, {literal(default)})"
        if self.mapping.crs and {"latitude", "longitude"} <= values.keys():
            point = self.layers.add(f"to_degrees({values['longitude']}, {values['latitude']})")
            values |= {"longitude": f"{point}.x", "latitude": f"{point}.y"}
        self._add_ids(values)
        selected = [
            f"{values[name]} as {identifier(name)}"  # as an enum, if it is one
            if column.type == "text" and name in values
            else f"{values.get(name, 'null')}::{SQL_TYPES[column.type]} as {identifier(name)}"
            for name, column in self.table.columns.items()
            if name in values or name in self.table.key
        ]
        # JSON text, because a map costs eight times as much to write and store.
        extras = [f"{literal(name)}: {values[name]}::varchar" for name in layout.extras if name in values]
        selected.append((f"to_json({{{', '.join(extras)}}})" if extras else "null") + "::varchar as extras")
        return self.layers.query(f"""
                {", ".join(selected)},
                {_constant(self.file.label)} as source_file, _line as source_line,
                coalesce(
                    try_cast({preference} as double), epoch(try_cast({preference}::varchar as timestamp)), '-inf'
                ) as preference,
                {link.value if link else "null"}::varchar as _link,
                {self._faults()} as _faults,
                {self._rejection(values, keep)} as _rejection""")

    def _faults(self) -> str:
        entries = ", ".join(f"case when {when} then {entry} end" for when, entry in self.faults) or "null"
        has_any = " or ".join(f"({when})" for when, _ in self.faults) or "false"
        return f"case when {has_any} then nullif(concat_ws({literal(RECORD)}, {entries}), '') end"

    def _add_ids(self, values: dict[str, str]) -> None:
        """Where the file has no id, make one that a later export of the same record gets too."""
        name = self.table.key[-1]
        if name in values or not name.endswith("_id") or self.table.parent:
            return
        known = [c for c in self.table.columns.values() if c.identity and c.name in values]
        facts = [values[column.name] for column in known]
        has_time = any(c.type == "timestamp" for c in known)
        if not (has_time and any(c.identity == "place" for c in known)):
            facts.append(literal(self.file.origin))
        elif exact := [values[c.name] for c in known if c.name == "hour" or c.type == "double"]:
            # Two crashes on one street on one day are common: it takes an hour or a position to be the same one.
            facts.append(f"case when coalesce({', '.join(exact)}) is null then {literal(self.file.origin)} end")
        run = "_line"
        if grouped := [found[0] for name in self.file.layout.consecutive if (found := self._find([name]))]:
            row = f"row({', '.join(grouped)})"
            starts = self.layers.add(f"({row} is distinct from lag({row}) over (order by _line))::int")
            run = self.layers.add(f"sum({starts}) over (order by _line)")
            facts = [f"first_value({fact}) over (partition by {run} order by _line)" for fact in facts]
        same = self.layers.add(f"left(md5(row({', '.join(facts)})::varchar), 16)")
        values[name] = self.layers.add(f"{same} || '-' || dense_rank() over (partition by {same} order by {run})")

    def _rejection(self, values: dict[str, str], keep: str) -> str:
        layout = self.file.layout
        cases = [f"when {keep} is not true then {literal(layout.skipped_because)}"]
        for name, column in self.table.columns.items():
            is_key = name in self.table.key and not (self.table.parent and name == self.table.key[-1])
            if column.required or ((is_key or column.required_if_mapped) and name in values):
                is_null = f"when {values.get(name, 'null')} is null"
                for when, text, reason in self.fault_of.get(name, []):
                    cases.append(
                        f"{is_null} and {when} then 'has a {name}, ' || {text} || {literal(', that ' + reason)}"
                    )
                cases.append(f"{is_null} then 'has no {name}'")
        return f"case {' '.join(cases)} end"

    def not_records_sql(self) -> str:
        return f"""select {literal(self.file.label)} as source_file, _line as source_line, _fault as reason
            from read_parquet({literal(self.file.path)}) where _fault is not null and not ({self.is_record})"""


def no_rows_sql(table: Table) -> str:
    """Every column of a mapped table. A union by name with this fills those that a file lacks."""
    types = {name: SQL_TYPES[column.type] for name, column in table.columns.items()}
    types |= {"extras": "varchar", "source_file": "varchar", "source_line": "bigint", "preference": "double"}
    return "select " + ", ".join(f"null::{type} as {identifier(name)}" for name, type in types.items()) + " where false"


def _constant(text: str) -> str:
    return f"{literal(text)}::{text_type([text])}"


def _free_column(name: str, rules: list[Rule]) -> Column:
    """A defined value or an extra: text unless its rule says otherwise."""
    return Column(name, next((rule.type for rule in rules if rule.type), None) or "text")
