"""Totals and shares, with their intervals."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import sparse, special

from blackspot.ml.study import StudyError
from blackspot.ml.survey.design import Cells, design_columns, is_survey


def garwood(count: np.ndarray | float, level: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
    """The exact interval for the mean of a Poisson count."""
    lower = np.where(count > 0, special.gammaincinv(count, (1 - level) / 2), 0)
    return lower, special.gammaincinv(count + 1, (1 + level) / 2)


def wilson(share: np.ndarray, size: np.ndarray, df: float = np.inf, level: float = 0.95) -> tuple[np.ndarray, ...]:
    """Wilson's interval for a share of `size` independent rows, or of a survey's effective size."""
    spread = special.stdtrit(df, (1 + level) / 2) ** 2 / size
    centre, half = share + spread / 2, np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return np.clip((centre - half) / (1 + spread), 0, 1), np.clip((centre + half) / (1 + spread), 0, 1)


def totals(
    frame: pl.DataFrame,
    by: Sequence[str] = (),
    *,
    value: str | pl.Expr | None = None,
    where: pl.Expr | None = None,
    level: float = 0.95,
) -> pl.DataFrame:
    """The weighted number of rows, or sum of `value`, for each group: `by`, rows, total, se, lower, upper.

    A census has no sampling error, so its `se` is 0.
    """
    amount = pl.col(value) if isinstance(value, str) else value
    cells = Cells(frame, by, pl.lit(True) if where is None else where, amount)
    se = np.sqrt(cells.design.variance(cells.of_units)) * is_survey(frame)
    margin = special.stdtrit(cells.df, (1 + level) / 2) * pl.col("se")
    return (
        cells.table.select(*by, "rows", "total")
        .with_columns(se=se)
        .with_columns(lower=(pl.col("total") - margin).clip(0), upper=pl.col("total") + margin)
    )


class Shares:
    """The share of every state in every group, as arrays of groups by states, and each unit's influence on it."""

    def __init__(self, frame: pl.DataFrame, variable: str, by: Sequence[str], where: pl.Expr | None) -> None:
        known = pl.all_horizontal(pl.col(variable, *by).is_not_null()) & (design_columns(frame)[0] > 0)
        self.cells = Cells(frame, [*by, variable], known if where is None else known & where)
        table = self.cells.table.with_columns(
            _group=pl.struct(*by).rle_id() if by else pl.lit(0), _state=pl.col(variable).rank("dense") - 1
        )
        self.groups = table.unique("_group", maintain_order=True).select("_group", *by)
        self.states = table.select(variable).unique().sort(variable)
        group, state = table["_group"].to_numpy(), table["_state"].to_numpy()
        shape = (self.groups.height, self.states.height)
        self.rows, self.total, self.is_plain = np.zeros(shape, int), np.zeros(shape), np.ones(shape, bool)
        for grid, name in ((self.rows, "rows"), (self.total, "total"), (self.is_plain, "is_plain")):
            grid[group, state] = table[name].to_numpy()
        self.size = self.rows.sum(axis=1, keepdims=True)
        self.share = self.total / self.total.sum(axis=1, keepdims=True)
        cell, slots = np.arange(table.height), np.arange(self.share.size)
        part = 1 / self.total.sum(axis=1)[group]
        self.in_state = self.cells.of_units @ sparse.csr_array(
            (part, (cell, group.astype(int) * shape[1] + state)), shape=(len(cell), len(slots))
        )
        self._in_group = self.cells.of_units @ sparse.csr_array((part, (cell, group)), shape=(len(cell), shape[0]))
        self._spread = sparse.csr_array(
            (self.share.ravel(), (slots // max(shape[1], 1), slots)), shape=(shape[0], len(slots))
        )

    def influence(self, gradient: sparse.csr_array | np.ndarray | None = None) -> sparse.csr_array:
        """On each share or, given their gradients as columns, on functions of the shares."""
        if gradient is None:
            return self.in_state - self._in_group @ self._spread
        return self.in_state @ gradient - self._in_group @ (self._spread @ gradient)

    def precision(self) -> tuple[np.ndarray, np.ndarray]:
        """Variances, and design effects: 1 in a group of plain rows, the group's mean for a share of 0 or 1."""
        plain = self.share * (1 - self.share) / self.size
        variance = self.cells.design.variance(self.influence()).reshape(self.share.shape)
        variance = np.where(self.is_plain.all(axis=1, keepdims=True), plain, variance)
        measured = (plain > 0) & (variance > 1e-12 * plain)
        effect = np.divide(variance, plain, out=np.zeros_like(plain), where=measured)
        usual = np.maximum(effect.sum(axis=1, keepdims=True) / np.maximum(measured.sum(axis=1, keepdims=True), 1), 1)
        return variance, np.where(measured, effect, usual)

    def require_groups(self, group: str, *, exactly_two: bool) -> None:
        if self.groups.height < 2 or (exactly_two and self.groups.height > 2):
            variable = self.states.columns[0]
            raise StudyError(f"Comparing {variable} needs two values of {group} with it known, not {len(self.share)}.")


def shares(
    frame: pl.DataFrame, variable: str, by: Sequence[str] = (), *, where: pl.Expr | None = None, level: float = 0.95
) -> pl.DataFrame:
    """Each state's share of the rows where `variable` is known, within each group.

    Columns: `by`, `variable`, rows, total, share, se, lower, upper, design_effect. A state seen in any group has a row
    in every group. The interval is Wilson's on the effective sample size.
    """
    found = Shares(frame, variable, by, where)
    variance, effect = found.precision()
    lower, upper = wilson(found.share, found.size / effect, found.cells.df, level)
    columns = {"rows": found.rows, "total": found.total, "share": found.share, "se": np.sqrt(variance)}
    columns |= {"lower": lower, "upper": upper, "design_effect": effect}
    grid = found.groups.join(found.states, how="cross", maintain_order="left_right").drop("_group")
    return grid.with_columns(pl.Series(name, values.ravel()) for name, values in columns.items())
