"""LightGBM's trees, read for all of an incident's periods at once.

The library would walk each tree again for each period, and takes longer to import than a day's forecasts take. Here a
tree's leaves are the bits of a number, from left to right. A split that sends a row right closes the leaves on its
left, and the row ends in the first leaf still open. So facts and periods can close leaves apart from each other.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

LEAVES = 15
"""One fewer than the bits of the numbers that hold them."""

# The bits of LightGBM's decision_type.
IS_CATEGORY, MISSING_GOES_LEFT, HAS_MISSING = 1, 2, 8


class Split(NamedTuple):
    column: int
    left_leaves: np.uint16
    threshold: float
    missing_goes_left: bool
    left_categories: np.ndarray | None

    def closes(self, values: np.ndarray) -> np.ndarray:
        if self.left_categories is not None:
            # Past the listed categories lies one more, which goes right and stands for the missing.
            goes_right = ~self.left_categories[np.fmin(values, len(self.left_categories) - 1).astype(np.intp)]
        else:
            goes_right = values > self.threshold if self.missing_goes_left else ~(values <= self.threshold)
        return goes_right * self.left_leaves


@dataclass(frozen=True)
class Tree:
    splits: list[Split]
    leaf_values: np.ndarray

    @classmethod
    def parse(cls, text: str) -> Self:
        field = {name: values.split() for name, _, values in (line.partition("=") for line in text.splitlines())}
        splits, values = [], []

        def visit(node: int) -> None:
            if node < 0:
                values.append(float(field["leaf_value"][~node]))
                return
            first = len(values)
            visit(int(field["left_child"][node]))
            left_leaves = np.uint16(2 ** len(values) - 2**first)
            visit(int(field["right_child"][node]))
            kind, threshold, categories = int(field["decision_type"][node]), float(field["threshold"][node]), None
            if kind & IS_CATEGORY:
                start, end = map(int, field["cat_boundaries"][int(threshold) :][:2])
                words = np.array([*field["cat_threshold"][start:end], 0], "<u4")
                categories = np.unpackbits(words.view(np.uint8), bitorder="little").astype(bool)
            # A column that had no missing value in training reads one as zero.
            missing_goes_left = bool(kind & MISSING_GOES_LEFT) if kind & HAS_MISSING else threshold >= 0
            splits.append(
                Split(int(field["split_feature"][node]), left_leaves, threshold, missing_goes_left, categories)
            )

        visit(0 if field["split_feature"] else -1)
        return cls(splits, np.array(values))


def parse_trees(model: str) -> list[Tree]:
    return [Tree.parse(text) for text in model.partition("end of trees")[0].split("\nTree=")[1:]]


def scores_by_period(trees: list[Tree], matrix: np.ndarray, periods: int) -> np.ndarray:
    """Each row's raw score in each period. The trees take the period as one more column, after the matrix's own."""
    columns, period = np.ascontiguousarray(matrix.T, float), np.arange(periods)
    scores = np.zeros((periods, len(matrix)))
    for tree in trees:
        by_facts, by_period = np.zeros(len(matrix), np.uint16), np.zeros(periods, np.uint16)
        for split in tree.splits:
            if split.column < len(columns):
                by_facts |= split.closes(columns[split.column])
            else:
                by_period |= split.closes(period)
        starts = np.flatnonzero(np.r_[True, by_period[1:] != by_period[:-1]])
        for start, end in zip(starts, [*starts[1:], periods], strict=True):
            closed = by_facts | by_period[start]
            first_open = np.bitwise_count(closed & ~(closed + 1))
            scores[start:end] += tree.leaf_values.take(first_open)
    return scores.T
