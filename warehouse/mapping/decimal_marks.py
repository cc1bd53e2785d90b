"""Decide whether each column of numbers has a decimal point or a decimal comma."""

from blackspot.warehouse.database import literal
from blackspot.warehouse.errors import DataError
from blackspot.warehouse.mapping.numbers import SHAPES
from blackspot.warehouse.mapping.values import Caster
from blackspot.warehouse.schema import Column

TWO_WAY = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"


def decimal_marks(caster: Caster, numbers: dict[str, Column], separator: str) -> dict[str, str]:
    """The mark of each column that settles its own. The others follow them, or else the separator."""
    has_comma = " or ".join(f"',' in {text}" for text in numbers if text not in caster.plain) or "false"
    if not numbers or not (separator == ";" or caster.fetch("1", f"where {has_comma} limit 1")):
        return {}
    examples = dict(zip(numbers, caster.fetch(", ".join(map(_examples_sql, numbers)))[0], strict=True))
    marks = {text: mark for text, column in numbers.items() if (mark := _verdict(column, *examples[text]))}
    shared = set(marks.values()) or ({"point"} if separator == "," else set())
    for text, (_, _, two_way) in examples.items():
        if text not in marks and two_way and len(shared) != 1:
            raise DataError(
                f"{caster.label}, column {numbers[text].name}: {caster.place_of(text, two_way)} could have decimals or "
                "thousands, and nothing in the file settles it. Say `decimal: point` or `decimal: comma` in a mapping."
            )
    return marks


def _examples_sql(text: str) -> str:
    """A value that needs a decimal point, one that needs a comma, and one that reads either way."""
    two_way = f"regexp_full_match({text}, '{TWO_WAY}')"
    tests = [
        f"'{sign}' in {text} and not {two_way} and regexp_full_match({text}, {literal(SHAPES[mark])})"
        for mark, sign in (("point", "."), ("comma", ","))
    ]
    return "[" + ", ".join(f"min(case when {test} then {text} end)" for test in [*tests, two_way]) + "]"


def _verdict(column: Column, point: str | None, comma: str | None, two_way: str | None) -> str | None:
    if bool(point) != bool(comma):
        return "point" if point else "comma"
    if point or not two_way:
        return None
    as_decimal, as_thousands = ("point", "comma") if "." in two_way else ("comma", "point")
    if column.range and column.range[1] < 1000:
        return as_decimal
    return as_thousands if column.type == "integer" and not two_way.endswith("000") else None
