"""How columns are named and their values shown, in charts and tables alike."""

import polars as pl
import polars.selectors as cs

UNITS = {"kmh": "km/h", "km": "km", "m": "m", "s": "s", "min": "min", "pct": "%", "deg": "°", "dps": "°/s"}
UNITS |= {"mps": "m/s", "mps2": "m/s²", "mps3": "m/s³"}
INITIALS = ("id", "ttc", "aadt", "av", "mae", "roc", "auc", "ksi", "cmf", "pet", "drac", "sd")
WORDS = {word: word.upper() for word in INITIALS} | {"se": "s.e."}


def label(column: str) -> str:
    """A column's name in words, with its unit: `length_km` is "Length (km)"."""
    *words, last = column.replace("five_year", "five-year").split("_")
    words.append(f"({UNITS[last]})" if words and last in UNITS and words[-1] not in ("per", "from", "to") else last)
    text = " ".join(WORDS.get(word, word) for word in words)
    return text[:1].upper() + text[1:]


def is_amount(column: str) -> bool:
    """Years and ids take no thousands separator."""
    return column.lower().split("_")[-1] not in ("year", "id", "line", "seed", "period")


def decimals(column: pl.Series) -> int | None:
    """How many decimals a table shows of a column of numbers. None is for tiny values, such as p-values."""
    sizes = column.cast(pl.Float64).abs()
    sizes = sizes.filter(sizes.is_finite() & (sizes > 0))
    if (sizes % 1 == 0).all():
        return 0
    if column.name in ("latitude", "longitude"):
        return 5
    largest, usual = sizes.max(), sizes.median()
    assert isinstance(largest, float) and isinstance(usual, float)
    if usual < 0.001 or (column.name.startswith(("p_", "q_")) and (sizes < 0.001).any()):
        return None
    return 0 if usual >= 100 else 1 if usual >= 10 else 2 if largest > 1 else 3


def yes_or_no(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(cs.boolean().replace_strict({True: "yes", False: "no"}, default=None))
