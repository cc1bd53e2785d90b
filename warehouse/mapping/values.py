"""Turn one rule of a mapping into SQL that casts a column, and names each value that it could not read."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from blackspot.warehouse.database import Connection, literal
from blackspot.warehouse.mapping import dates
from blackspot.warehouse.mapping.codes import BLANKS, RANGE, TRUTHS, code_key, code_table, expand
from blackspot.warehouse.mapping.layers import Layers
from blackspot.warehouse.mapping.numbers import number_sql
from blackspot.warehouse.mapping.spec import Mapping, Rule
from blackspot.warehouse.mapping.units import factors
from blackspot.warehouse.schema import SQL_TYPES, Column, vocabularies

UNKNOWN_CODE = "is not in the code table"
OUT_OF_RANGE = "is out of range"
FEW_CODES = 50
_SPACES = " \t\n\r\xa0\u3000\0"
_IS_PADDED = " or ".join(["x < '!'", "x > '~'", *(f"ends_with(x, {literal(space)})" for space in _SPACES)])
TIDY = f"create macro tidy(x) as case when {_IS_PADDED} then nullif(trim(x, {literal(_SPACES)}), '') else x end;"


@dataclass(frozen=True)
class Cast:
    value: str
    faults: list[tuple[str, str, str]] = field(default_factory=list)
    """When it fails, the offending text, and the reason."""
    has_clock: str = "true"


@dataclass
class Caster:
    """Casts the columns of one file."""

    connection: Connection
    mapping: Mapping
    label: str
    layers: Layers
    date_columns: list[str] = field(default_factory=list)
    plain: set[str] = field(default_factory=set)
    """The source columns without a space, comma, plus sign or accent."""

    def fetch(self, select: str, rest: str = "") -> list[tuple[Any, ...]]:
        return self.connection.sql(self.layers.query(select, rest)).fetchall()

    def _distinct(self, text: str) -> list[str]:
        rows = self.connection.sql(self.layers.query(f"distinct {text}", once=True)).fetchall()
        return sorted(value for (value,) in rows if value is not None)

    def place_of(self, text: str, example: str) -> str:
        return f"{example!r} on line {self.fetch('min(_line)', f'where {text} = {literal(example)}')[0][0]}"

    def lookup(self, text: str, table: dict[str, Any], sql_type: str) -> str:
        """A map tries its keys in turn, which is quickest for a few; an enum hashes."""
        table = {key: value for key, value in table.items() if value is not None}
        if not table:
            return f"null::{sql_type}"
        if len(table) <= FEW_CODES or any("\0" in key for key in table):
            return f"map({literal(list(table))}, {literal(list(table.values()))}::{sql_type}[])[{text}]"
        name = f"lookup_{uuid.uuid4().hex}"
        self.connection.execute(f"""create temp type {name} as enum ({", ".join(map(literal, table))});
            set variable {name} = {literal(list(table.values()))}::{sql_type}[]""")
        return f"getvariable('{name}')[enum_code(try_cast({text} as {name}))::int + 1]"

    def _is_blank(self, text: str, rule: Rule) -> str:
        words = [*BLANKS, "unknown", "none", *(word.casefold() for word in self.mapping.missing + rule.missing)]
        return f"list_contains({literal(words)}, lower({text}))"

    def cast(self, text: str, column: Column, rule: Rule, mark: str) -> Cast:
        """For every type but timestamp, which has a module of its own."""
        if column.vocabulary or rule.codes or column.type == "boolean" or column.names:
            return self._decoded(text, column, rule)
        if column.type == "time":
            micros = self.lookup(text, dates.read_clocks(self._distinct(text)), "bigint")
            return self.checked(f"to_microseconds({micros})", text, rule, "is not a time of day")
        if column.type == "text":
            return self._text(text, column, rule)
        return self.number(number_sql(text, mark), text, column, rule)

    def checked(self, value: str, text: str, rule: Rule, reason: str) -> Cast:
        blank = self._is_blank(text, rule)
        name = self.layers.add(
            f"case when not {blank} then {value} end" if rule.missing or self.mapping.missing else value
        )
        return Cast(name, [(f"{name} is null and {text} is not null and not {blank}", text, reason)])

    def _text(self, text: str, column: Column, rule: Rule) -> Cast:
        blanks = [*BLANKS, *(word.casefold() for word in self.mapping.missing + rule.missing)]
        is_given = f"strlen({text}) > {max(len(w.encode()) for w in blanks)} or lower({text}) not in {literal(blanks)}"
        normal = text if text in self.plain else f"replace(nfc_normalize({text}), chr(160), ' ')"
        value = f"case when {is_given} then {normal} end"
        if not column.name.endswith("_id") and column.name not in ("psu", "stratum", "link"):
            return Cast(value)
        has_plus = "false" if text in self.plain else f"'+' in {text}"
        rounded = rf"{has_plus} and regexp_full_match({text}, '\d([.,]\d+)?[eE]\+\d+')"
        plain = rf"when ends_with({text}, '.0') then regexp_replace({text}, '^(\d+)\.0$', '\1')"
        reason = "was rounded by a spreadsheet; export the column as text"
        return Cast(f"case when {rounded} then null {plain} else {value} end", [(rounded, text, reason)])

    def number(self, number: str, text: str, column: Column, rule: Rule) -> Cast:
        name = self.layers.add(number)
        stated = [code.strip() for code in self.mapping.missing + rule.missing]
        spans = [match.groups() for match in map(RANGE.fullmatch, stated) if match]
        spans += [(code, code) for code in stated if code.lstrip("-").replace(".", "", 1).isdecimal()]
        is_missing = " or ".join(f"{name} between {float(low)} and {float(high)}" for low, high in spans) or "false"
        scaled = f"round({name} * {factors(column.unit)[rule.unit]!r}::double, 9)" if rule.unit else name
        low, high = column.range or (-9e15, 9e15)
        tests = {f"{OUT_OF_RANGE} ({float(low):g} to {float(high):g})": f"{scaled} between {low} and {high}"}
        if column.type == "integer" and not rule.unit:
            tests["is not a whole number"] = f"{name} = floor({name})"
        valid = f"case when not ({is_missing}) and {' and '.join(tests.values())} then {scaled} end"
        value = self.layers.add(f"({valid})::{SQL_TYPES[column.type]}")
        faults = {reason: f"not ({is_missing}) and not isnan({name}) and not {test}" for reason, test in tests.items()}
        faults["is not a number"] = f"{name} is null and {text} is not null and not {self._is_blank(text, rule)}"
        # Asking first whether the value was lost spares nearly every row the other questions.
        return Cast(value, [(f"{value} is null and {when}", text, reason) for reason, when in faults.items()])

    def _decoded(self, text: str, column: Column, rule: Rule) -> Cast:
        words = {word: [word] for word in vocabularies().get(column.vocabulary or "", [])}
        table = code_table(rule, TRUTHS if column.type == "boolean" else words, self.mapping.missing)
        factor = factors(column.unit)[rule.unit] if rule.unit else 1
        decoded: dict[str, Any] = {}
        unknown = []
        for code in self._distinct(text):
            if (key := code_key(code)) in table:
                word = table[key]
            elif rule.otherwise:
                word = {"unknown": None, "keep": code}.get(rule.otherwise, rule.otherwise)
            elif (named := dates.read_named(code, column.names) if column.names else None) is not None:
                word = str(named)
            else:
                unknown.append(code)
                continue
            try:
                decoded[code] = word and _typed(word, column, factor)
            except ValueError:
                unknown.append(code)
        is_unknown = self.lookup(text, dict.fromkeys(unknown, True), "boolean")
        faults = [(is_unknown, text, UNKNOWN_CODE)] if unknown else []
        sql_type = text_type(decoded.values()) if column.type == "text" else SQL_TYPES[column.type]
        return Cast(self.lookup(text, decoded, sql_type), faults)


def text_type(values: Iterable[str | None]) -> str:
    """An enum where the values are few: it is written three times as fast as text, and is read back as text."""
    words = sorted({value for value in values if value is not None})
    is_few = 0 < len(words) <= FEW_CODES and not any("\0" in word for word in words)
    return f"enum({', '.join(map(literal, words))})" if is_few else "varchar"


def _typed(word: str, column: Column, factor: float) -> object:
    if column.type == "boolean":
        return code_key(word) in expand(TRUTHS["true"])
    if column.type not in ("integer", "double"):
        return word
    number = float(word) * factor
    if column.range and not column.range[0] <= number <= column.range[1]:
        raise ValueError(word)
    return round(number) if column.type == "integer" else number
