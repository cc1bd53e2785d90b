"""Attributes in their groups and concept hierarchies, and their values as items with parents."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.resources import files

import numpy as np
import polars as pl

from blackspot.ml.rules import bits
from blackspot.ml.rules.items import UNWEIGHTED, Items, pack
from blackspot.ml.rules.text import value_text
from blackspot.ml.study import StudyError

FLAGS = {"has_pedestrian": "collision_type", "has_cyclist": "collision_type", "has_alcohol": "cause"}
"""Facts of a crash that stand in for the attribute named, in a dataset without it."""
FEATURES = ("junction", "junction_group", "traffic_control", "control_group")
"""Things that a place has or lacks. Some forms name them where present, and have no way to say that there is none."""
NOTHING = ("none", "no junction", "uncontrolled")
REPEATS_ITS_CHILD = 0.9


@dataclass(frozen=True)
class Attribute:
    name: str
    label: str
    group: str
    parent: str | None
    family: str
    """The top of its hierarchy. A rule holds one member of a family at most."""
    is_outcome: bool = False


def describe(columns: Sequence[str], attributes: pl.DataFrame) -> dict[str, Attribute]:
    """Each column as the `attributes` seed describes it. Any other is an extra, in a hierarchy of its own."""
    seed = {row["attribute"]: row for row in attributes.iter_rows(named=True)}

    def top(name: str) -> str:
        return top(seed[name]["parent"]) if seed[name]["parent"] else name

    known = {
        name: Attribute(name, row["label"], row["attribute_group"], row["parent"], top(name), row["is_outcome"])
        for name, row in seed.items()
    }
    known |= {name: Attribute(name, f"{name[4:]} involved", "crash", None, name) for name in FLAGS}
    return known | {
        name: Attribute(name, name.replace("_", " "), "extra", None, name) for name in columns if name not in known
    }


def find_attribute(typed: str, described: dict[str, Attribute]) -> Attribute:
    """By its column's name or its label, in any letter case."""
    names = {_plain(attribute.label): attribute for attribute in described.values()}
    names |= {_plain(name): attribute for name, attribute in described.items()}
    if _plain(typed) not in names:
        near = [names[name].name for name in get_close_matches(_plain(typed), names, n=1)]
        hint = f"Did you mean {near[0]}?" if near else f"The columns are: {', '.join(described)}."
        raise StudyError(f"The crashes have no column called {typed.strip()!r}. {hint}")
    return names[_plain(typed)]


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("_", " ").replace("-", " ").split()).strip("'\"")


def _comparable(column: pl.Series) -> np.ndarray:
    """The crashes that a value may be compared with: where it is known, or all of them if only presence is recorded."""
    is_known = column.is_not_null().to_numpy()
    is_sparse = column.name in FEATURES and column.count() < column.null_count()
    if is_sparse and column.cast(pl.String).is_in(NOTHING).sum() < 0.1 * column.count():
        return np.ones_like(is_known)
    return is_known


class Catalogue:
    """The items of some columns. After the items' vectors come those that say where each column is known."""

    def __init__(self, crashes: pl.DataFrame, described: dict[str, Attribute], min_rows: int = 1) -> None:
        items = Items.of(crashes, min_rows)
        self.described, self.values = described, items.values
        self.attributes = [described[name] for name in items.attributes]
        self.vectors = np.vstack([items.vectors, *(pack(_comparable(column)) for column in crashes)])
        self.known = np.array([len(self) + crashes.columns.index(name) for name in items.attributes], np.int32)
        self.families = np.unique([attribute.family for attribute in self.attributes], return_inverse=True)[1]
        self.rows = self._count([(item, item) for item in range(len(self))])
        self.parents = np.full(len(self), -1, np.int32)
        pairs = [(child, parent) for child, one in enumerate(self.attributes) for parent in self.of(one.parent)]
        for (child, parent), shared in zip(pairs, self._count(pairs), strict=True):
            if shared == self.rows[child]:
                self.parents[child] = parent

    def __len__(self) -> int:
        return len(self.values)

    def _count(self, pairs: list[tuple[int, int]]) -> np.ndarray:
        return bits.totals_of(np.array(pairs, np.int32).reshape(-1, 2), self.vectors, UNWEIGHTED)

    def of(self, name: str | None) -> list[int]:
        return [item for item, attribute in enumerate(self.attributes) if attribute.name == name]

    def find(self, name: str, typed: str) -> list[int]:
        """The item, if there is one, that a user means by this value of this column."""
        spellings = {item: (self.values[item], value_text(name, self.values[item])) for item in self.of(name)}
        exact = [item for item, (value, _) in spellings.items() if value == typed]
        return exact or [item for item, texts in spellings.items() if _plain(typed) in map(_plain, texts)][:1]

    def text(self, item: int) -> str:
        return f"{self.attributes[item].label}: {value_text(self.attributes[item].name, self.values[item])}"

    def informative(self, usable: np.ndarray) -> np.ndarray:
        """The `usable` items, less those that describe nothing, and parents that are almost all one child."""
        vague = [
            value == ("false" if one.name in FLAGS else "other")
            for one, value in zip(self.attributes, self.values, strict=True)
        ]
        kept = usable & ~np.array(vague, bool)
        fills_its_parent = (self.parents >= 0) & (self.rows >= REPEATS_ITS_CHILD * self.rows[self.parents])
        kept[self.parents[kept & fills_its_parent]] = False
        return kept

    def tautologies(self) -> np.ndarray:
        """For each pair of items, whether one follows from the other by definition or by nature, as dark from night."""
        pairs = np.zeros((len(self), len(self)), bool)
        table = pl.read_csv((files("blackspot.ml.rules") / "tautologies.csv").read_bytes())
        for attribute, value, other_attribute, other_value in table.iter_rows():
            pairs[np.ix_(self._meaning(attribute, value), self._meaning(other_attribute, other_value))] = True
        return pairs | pairs.T

    def _meaning(self, name: str, value: str | None) -> list[int]:
        if value is not None:
            return [n for item in self.find(name, value) for n in (item, self.parents[item]) if n >= 0]
        family = self.described[name].family if name in self.described else None
        return [item for item, attribute in enumerate(self.attributes) if attribute.family == family]
