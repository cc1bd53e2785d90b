"""Whether groups differ, and the correction for asking that many times."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import special

from blackspot.ml.survey.estimates import Shares, wilson


@dataclass(frozen=True)
class Comparison:
    """The result of a test. `effect` is Cramér's V for `chi_square`, and a probability for `rank_test`."""

    statistic: float
    df: float
    p_value: float
    effect: float


def holm(p_values: Sequence[float] | np.ndarray, priorities: np.ndarray | None = None) -> np.ndarray:
    """Holm's correction for making all these tests. A NaN is no test, and stays NaN.

    `priorities`, fixed without seeing the p-values, share out the error rate unequally.
    """
    p = np.asarray(p_values, dtype=float)
    parts = np.ones(len(p)) if priorities is None else priorities
    order = np.argsort(p / parts)[: np.count_nonzero(~np.isnan(p))]
    remaining = parts[order][::-1].cumsum()[::-1]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate((p / parts)[order] * remaining), 1)
    return adjusted


def share_differences(
    frame: pl.DataFrame, variable: str, group: str, *, where: pl.Expr | None = None, level: float = 0.95
) -> pl.DataFrame:
    """Each state's share in the first of two groups, in sort order, minus its share in the second.

    Columns: `variable`, first_share, second_share, difference, se, lower, upper, p_value. The groups may be domains of
    one survey, or samples joined by `stack`. Newcombe's interval and a score test stay sound at a share of 0 or 1.
    """
    found = Shares(frame, variable, [group], where)
    found.require_groups(group, exactly_two=True)
    variance, effect = found.precision()
    influence, states = found.influence(), found.states.height
    one, other = influence[:, :states], influence[:, states:]
    shared = (found.cells.design.variance(one + other) - found.cells.design.variance(one - other)) / 4
    both = np.sqrt(variance.prod(axis=0))
    correlation = np.clip(np.divide(shared, both, out=np.zeros(states), where=both > 0), -0.999, 0.999)

    def combined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.sqrt(first**2 + second**2 - 2 * correlation * first * second)

    size, share = found.size / effect, found.share
    lower, upper = wilson(share, size, found.cells.df, level)
    difference, pooled = share[0] - share[1], (share * size).sum(axis=0) / size.sum(axis=0)
    null_se = combined(*np.sqrt(pooled * (1 - pooled) / size))
    score = np.divide(np.abs(difference), null_se, out=np.zeros(states), where=null_se > 0)
    return found.states.with_columns(
        first_share=share[0],
        second_share=share[1],
        difference=difference,
        se=combined(*np.sqrt(variance)),
        lower=difference - combined(share[0] - lower[0], upper[1] - share[1]),
        upper=difference + combined(upper[0] - share[0], share[1] - lower[1]),
        p_value=2 * special.stdtr(found.cells.df, -score),
    )


def chi_square(frame: pl.DataFrame, variable: str, group: str, *, where: pl.Expr | None = None) -> Comparison:
    """Whether `variable` is spread alike in all groups: Pearson's test with Rao and Scott's second-order correction.

    The statistic is an F ratio with `df` in its numerator. On plain rows the p-value is Pearson's own.
    """
    found = Shares(frame, variable, [group], where)
    found.require_groups(group, exactly_two=False)
    groups, states = found.share.shape
    if states < 2:
        return Comparison(0.0, 0.0, 1.0, 0.0)
    # Groups count by effective size, or a survey that stands for millions would swamp a census of hundreds.
    size = found.size[:, 0] / found.precision()[1].mean(axis=1)
    pooled = size @ found.share / size.sum()
    pearson = float(size @ ((found.share - pooled) ** 2 / pooled).sum(axis=1))
    covariance = found.cells.design.covariance(found.influence().toarray())
    is_plain = found.is_plain.all(axis=1)
    for n in np.flatnonzero(is_plain):
        # Known under the null hypothesis, and an estimate would be zero for a small group that is all in one state.
        block = slice(n * states, (n + 1) * states)
        covariance[block, block] = (np.diag(pooled) - np.outer(pooled, pooled)) / size[n]
    effects = np.kron(np.diag(size) - np.outer(size, size) / size.sum(), np.diag(1 / pooled)) @ covariance
    effect = float(np.sqrt(pearson / size.sum() / (min(groups, states) - 1)))
    if np.trace(effects) < 1e-9:
        return Comparison(np.nan, 0.0, np.nan, effect)
    ratio, df = pearson / np.trace(effects), np.trace(effects) ** 2 / np.trace(effects @ effects)
    p_value = special.chdtrc(df, ratio * df) if is_plain.all() else special.fdtrc(df, df * found.cells.df, ratio)
    return Comparison(float(ratio), float(df), float(p_value), effect)


def rank_test(frame: pl.DataFrame, variable: str, group: str, *, where: pl.Expr | None = None) -> Comparison:
    """Whether `variable` (a number or an Enum) runs higher in one of two groups: a design-based Mann-Whitney test.

    `effect` is the chance that a row of the first group exceeds one of the second, ties counting half. On plain rows
    this is Brunner and Munzel's form of the test, which does not assume equal spreads.
    """
    found = Shares(frame, variable, [group], where)
    found.require_groups(group, exactly_two=True)
    below = found.share.cumsum(axis=1) - found.share / 2
    effect = float(found.share[0] @ below[1])
    variance = found.cells.design.covariance(found.influence(np.concatenate([below[1], -below[0]])[:, None])).item()
    # A small group that is all in one state shows no spread: give it at least what chance alone would.
    pooled = found.size[:, 0] @ found.share / found.size.sum()
    if (found.share.max(axis=1) == 1).any() or variance < 1e-15:
        variance = max(variance, (1 - (pooled**3).sum()) / 12 * (1 / found.size).sum())
    t = (effect - 0.5) / np.sqrt(variance) if variance > 1e-15 else 0.0
    return Comparison(float(t), found.cells.df, float(2 * special.stdtr(found.cells.df, -abs(t))), effect)
