"""How inputs are banded for sweeps and coded for the networks."""

import calendar
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from pydantic import BaseModel

from blackspot.ml.evaluation import Encoding
from blackspot.ml.severity.predictors import Predictor, Trees
from blackspot.ml.study import StudyError

ANY = np.inf
"""A cell of the matrix that is to be averaged over. NaN is a fact that the report left blank."""

STRAIGHT_M = 10_000.0
"""The radius that stands for a straight. Drivers cannot tell a wider curve from one."""

EDGES = {
    "hour": (3, 6, 9, 12, 15, 18, 21),
    "curve_radius_m": (300, 600, 1000, 1500, 2500, 4000),
    "grade_pct": (-5, -3, -1, 1, 3, 5),
}
PAPER_EDGES = EDGES | {"hour": (8, 12, 18), "curve_radius_m": (600, 1500, 4000)}
NAMED_NUMBERS = {"weekday": ["", *calendar.day_name], "month": list(calendar.month_name)}
MILES_PER_KM = 1 / 1.609344
MAX_BANDS = 8
MAX_CATEGORIES = 40
MIN_UNKNOWN_ROWS = 20
CACHED_ROWS = 8192
"""A design is written a column at a time, which is quick only while its rows stay in the processor's cache."""


class Input(BaseModel, frozen=True):
    """One input, as a list of states: its categories, or bands of a number."""

    name: str
    label: str
    group: str
    values: list[str]
    """Each state as a file would give it: the category, or the band's median."""

    states: list[str]
    """Each state as a reader would name it."""

    edges: list[float] | None
    """Where each band after the first begins. None for categories."""

    is_often_unknown: bool
    """Whether enough training crashes lack it for the model to have learnt what a blank means."""

    shown_per_unit: float = 1.0
    """Turns the column's unit into the reader's, as km/h into mph."""

    @property
    def cells(self) -> np.ndarray:
        """Each state as a cell of the matrix."""
        return np.arange(len(self.values)) if self.edges is None else np.array(self.values, dtype=float)

    def state_of(self, cells: np.ndarray) -> np.ndarray:
        """The state of each cell of the matrix, or -1 where it is unknown."""
        states = cells if self.edges is None else np.searchsorted(np.array(self.edges, np.float32), cells, side="right")
        return np.where(np.isfinite(cells), states, -1).astype(np.int8)

    def cell(self, text: str) -> float:
        """A scenario's value as a cell of the matrix: a state, a number, `any` or `unknown`."""
        known = {"any": ANY, "unknown": np.nan if self.is_often_unknown else ANY}
        known |= {"straight": STRAIGHT_M} if self.name == "curve_radius_m" else {}
        known |= dict(zip(map(str.lower, self.states + self.values), np.tile(self.cells, 2), strict=True))
        number = pl.Series(self.name, [text]).cast(pl.Float64, strict=False)
        if self.edges is not None and number.is_finite().item():
            return float(with_straights(number.to_frame()).item())
        if text.lower() not in known:
            choices = "a number" if self.edges is not None else "one of " + "; ".join(self.states)
            raise StudyError(f"No training crash has {self.name}={text}. Give {choices}, or any.")
        return known[text.lower()]

    def wording(self, text: str) -> str:
        """A scenario's value as a reader would name it."""
        if self.name == "curve_radius_m" and self.cell(text) == STRAIGHT_M:
            return "straight"
        if self.shown_per_unit != 1 and np.isfinite(self.cell(text)):
            return f"{self.cell(text) * self.shown_per_unit:.0f}"
        return self.states[self.values.index(text)] if self.edges is None and text in self.values else text

    def features(self, cells: np.ndarray) -> np.ndarray:
        """An indicator per category, or a ramp between each pair of neighbouring bands.

        A penalty on ramps pulls neighbouring bands together, which keeps a curve smooth on few crashes.
        """
        if self.edges is None:
            return (cells[:, None] == self.cells).astype(np.float32)
        points = self.cells.astype(np.float32)
        return ((cells[:, None] - points[:-1]) / np.diff(points)).clip(0, 1)


class Inputs(BaseModel, frozen=True):
    """From crashes to the matrix that trees read, and from that to the design that networks read."""

    each: list[Input]
    means: list[list[float]] | None
    """The mean of each input's features. None stands for the paper's coding: one number from -1 to 1 per input."""

    @classmethod
    def fit(
        cls,
        training: pl.DataFrame,
        described: Mapping[str, tuple[str, str]],
        vocabulary: pl.DataFrame,
        as_paper: bool,
        in_miles: bool = False,
    ) -> Self:
        categories = Encoding.fit(training, list(NAMED_NUMBERS), max_categories=MAX_CATEGORIES).inputs
        each = []
        for column in training:
            name, edges = column.name, None
            label, group = described.get(name, (name, "extra"))
            scale = MILES_PER_KM if in_miles and name == "speed_limit_kmh" else 1.0
            if (values := categories[name]) is None:
                values, states, edges = _bands(column, (PAPER_EDGES if as_paper else EDGES).get(name), scale)
            elif name in NAMED_NUMBERS:
                values = sorted(values, key=int)
                states = [NAMED_NUMBERS[name][int(value)] for value in values]
            else:
                listed = vocabulary.filter(attribute=name).sort("position")["value"].to_list()
                values = [value for value in listed if value in values] + sorted(set(values) - set(listed))
                states = [{"true": "yes", "false": "no"}.get(value, value) for value in values]
            often_unknown = column.null_count() >= MIN_UNKNOWN_ROWS
            each.append(
                Input(
                    name=name,
                    label=label if scale == 1 else label.replace("km/h", "mph"),
                    group=group,
                    values=values,
                    states=states,
                    edges=edges,
                    is_often_unknown=often_unknown,
                    shown_per_unit=scale,
                )
            )
        if as_paper:
            return cls(each=each, means=None)
        columns = cls(each=each, means=None).encoding.matrix(training).T
        means = [one.features(cells[~np.isnan(cells)]).mean(axis=0) for one, cells in zip(each, columns, strict=True)]
        return cls(each=each, means=[mean.tolist() for mean in means])

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding(inputs={one.name: one.values if one.edges is None else None for one in self.each})

    @property
    def names(self) -> list[str]:
        return self.encoding.names

    def states(self, matrix: np.ndarray) -> np.ndarray:
        return np.column_stack([one.state_of(cells) for one, cells in zip(self.each, matrix.T, strict=True)])

    def scenario(self, base: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, str]:
        """`base` with some inputs changed. Refuses a name or a value that the model does not know."""
        by_name, scenario = {one.name.lower(): one for one in self.each}, dict(base)
        for name, value in changes.items():
            if (one := by_name.get(name.lower())) is None:
                raise StudyError(f"{name} is not an input of this model. It uses: {', '.join(self.names)}.")
            one.cell(value)
            scenario[one.name] = value
        return scenario

    def row(self, scenario: Mapping[str, str]) -> np.ndarray:
        return np.array([one.cell(scenario[one.name]) for one in self.each], dtype=np.float32)

    def cells_for(self, predictor: Predictor, matrix: np.ndarray) -> np.ndarray:
        return matrix if isinstance(predictor, Trees) else self.design(matrix)

    def design(self, matrix: np.ndarray) -> np.ndarray:
        """Centred, so that an unknown value is the average one, plus a flag where blanks were common in training."""
        if self.means is None:
            states, last = self.states(matrix), np.array([max(len(one.values) - 1, 1) for one in self.each])
            return np.where(states < 0, 0, 2 * states / last - 1).astype(np.float32)
        widths = [len(mean) + one.is_often_unknown for one, mean in zip(self.each, self.means, strict=True)]
        design = np.empty((len(matrix), sum(widths)), dtype=np.float32)
        for start in range(0, len(matrix), CACHED_ROWS):
            block, columns = design[start : start + CACHED_ROWS], matrix[start : start + CACHED_ROWS].T.copy()
            for one, mean, cells, end in zip(self.each, self.means, columns, np.cumsum(widths), strict=True):
                unknown, stop = np.isnan(cells), end - one.is_often_unknown
                centred = one.features(cells) - np.array(mean, np.float32)
                centred[unknown] = 0
                block[:, stop - len(mean) : stop] = centred
                if one.is_often_unknown:
                    block[:, stop] = unknown
        return design


@dataclass(frozen=True)
class UnbuiltDesign:
    """Stands in for a design, which is several times its matrix in size, and builds the rows that are asked for."""

    inputs: Inputs
    matrix: np.ndarray

    def __len__(self) -> int:
        return len(self.matrix)

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        return self.inputs.design(self.matrix[rows])


def with_straights(crashes: pl.DataFrame) -> pl.DataFrame:
    """Gives straights a radius, so that they lie beyond the widest curve and are not mistaken for unknown."""
    if "curve_radius_m" not in crashes.columns:
        return crashes
    radius = pl.col("curve_radius_m").cast(pl.Float64)
    is_straight = radius == 0
    if "curve" in crashes.columns:
        is_straight |= radius.is_null() & (pl.col("curve").cast(pl.String) == "straight")
    return crashes.with_columns(
        curve_radius_m=pl.when(is_straight).then(STRAIGHT_M).otherwise(radius.abs().clip(upper_bound=STRAIGHT_M))
    )


def _bands(
    column: pl.Series, fixed_edges: Sequence[float] | None, scale: float
) -> tuple[list[str], list[str], list[float]]:
    """The median, name and lower edge of each band that holds a crash."""
    numbers = column.cast(pl.Float32).drop_nulls().drop_nans().to_numpy()
    distinct = np.unique(numbers)
    if fixed_edges is not None:
        edges = np.array(fixed_edges, np.float32)
    elif len(distinct) <= MAX_BANDS:
        edges = distinct[1:]
    else:
        # The outer shares give a long tail, such as pile-ups, bands of its own.
        shares = [0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 0.99]
        edges = np.unique(np.quantile(numbers, shares, method="higher"))
        edges = np.union1d(edges, distinct[1:3]) if len(edges) < 5 else edges
    values, states, starts = [], [], []
    for start, stop in pairwise([-np.inf, *edges.tolist(), np.inf]):
        if len(inside := numbers[(numbers >= start) & (numbers < stop)]):
            values.append(np.format_float_positional(np.quantile(inside, 0.5, method="lower"), trim="-"))
            states.append(_band_name(column.name, start, stop, inside * scale, fixed_edges is not None))
            starts.append(start)
    return values, states, starts[1:]


def _band_name(name: str, start: float, stop: float, inside: np.ndarray, is_fixed: bool) -> str:
    if name == "hour":
        return f"{max(start, 0):02.0f}:00 to {min(stop, 24):02.0f}:00"
    if not is_fixed:
        low, high = (
            f"{number:.0f}" if abs(number) >= 20 else f"{number:.3g}" for number in (inside.min(), inside.max())
        )
        return low if low == high else f"{low} to {high}"
    if np.isinf(start):
        return f"under {stop:g}"
    return f"{start:g} or more" if np.isinf(stop) else f"{start:g} to {stop:g}"
