"""The two fleets' shares of each state, with intervals and tests."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from blackspot.ml import survey
from blackspot.ml.av.features import VARIABLES, observed
from blackspot.ml.bayes.coding import merge_rows

ALPHA = 0.05
MIN_TO_MATCH = 30

_SHARE = ("share", "lower", "upper", "crashes")
_STATES = pl.Schema(
    {
        "variable": pl.String,
        "state": pl.String,
        "status": pl.String,
        **{
            f"{side}_{part}": pl.Int64 if part == "crashes" else pl.Float64
            for side in ("human", "av")
            for part in _SHARE
        },
        **dict.fromkeys(["difference", "difference_lower", "difference_upper", "p_value"], pl.Float64),
    }
)
_TESTS = pl.Schema(
    {"variable": pl.String, "status": pl.String, "test": pl.String}
    | dict.fromkeys(["human_known_share", "av_known_share", "statistic", "effect", "p_value"], pl.Float64)
)
IS_COMPARED = pl.col("is_compared")


def _status(name: str, seen: dict[str, list[str]], matched_on: Collection[str]) -> str:
    lacking = [side for side in seen if name not in seen[side]]
    if len(lacking) == 1:
        return f"not observed in {'automated' if lacking == ['av'] else 'human'} crashes"
    return "not observed" if lacking else "matched" if name in matched_on else "compared"


def _mann_whitney(av: pl.Series, human: pl.Series) -> survey.Comparison:
    from scipy.stats import mannwhitneyu

    first, second = (side.drop_nulls().to_physical().cast(pl.Int32).to_numpy() for side in (av, human))
    found = mannwhitneyu(first, second, method="asymptotic")
    return survey.Comparison(found.statistic, np.nan, found.pvalue, found.statistic / len(first) / len(second))


def _with_holm(rows: list[dict], schema: pl.Schema) -> pl.DataFrame:
    table = pl.DataFrame(rows, schema)
    return table.with_columns(p_adjusted=survey.holm(table["p_value"].to_numpy())).fill_nan(None)


def compare(
    av: pl.DataFrame, human: pl.DataFrame, *, is_paper: bool = False, matched_on: Collection[str] = ()
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One table with a row for each state, and one with a test for each variable, over rows marked `is_compared`."""
    columns = [*VARIABLES, *survey.DESIGN_COLUMNS, "is_compared"]
    samples = {"av": survey.merged(av.select(columns)), "human": survey.merged(human.select(columns))}
    both = survey.stack(samples)
    sides = {"av": av.select(*VARIABLES).filter(av["is_compared"])}
    sides["human"] = human.select(*VARIABLES).filter(human["is_compared"])
    seen = {side: observed(crashes) for side, crashes in sides.items()}
    states, tests = [], []
    for name, variable in VARIABLES.items():
        status = _status(name, seen, matched_on)
        rows: dict[str | None, dict] = {}
        for side in sides:
            if name in seen[side]:
                # Each side alone: a census's interval owes nothing to the other side's few clusters.
                found = survey.shares(samples[side], name, where=IS_COMPARED)
                for state, *values in found.select(name, "share", "lower", "upper", "rows").iter_rows():
                    rows.setdefault(state, {}).update(zip((f"{side}_{part}" for part in _SHARE), values, strict=True))
        for side, crashes in sides.items():
            if known := crashes[name].count():
                never = (0.0, 0.0, float(survey.wilson(np.zeros(1), np.array([known]))[1][0]), 0)
                for row in rows.values():
                    for part, value in zip(_SHARE, never, strict=True):
                        row.setdefault(f"{side}_{part}", value)

        test: dict[str, object] = {"variable": name, "status": status}
        test |= {f"{side}_known_share": crashes[name].count() / crashes.height for side, crashes in sides.items()}
        if status == "compared":
            for gap in survey.share_differences(both, name, "group", where=IS_COMPARED).iter_rows(named=True):
                state, p_value = gap[name], gap["p_value"]
                if is_paper:
                    p_value = _mann_whitney(sides["av"][name] == state, sides["human"][name] == state).p_value
                rows[state] |= {"difference": gap["difference"], "p_value": p_value}
                rows[state] |= {"difference_lower": gap["lower"], "difference_upper": gap["upper"]}
            if is_paper:
                kind, result = "Mann-Whitney U", _mann_whitney(sides["av"][name], sides["human"][name])
            elif variable.is_ordered:
                kind, result = "rank test", survey.rank_test(both, name, "group", where=IS_COMPARED)
            else:
                kind, result = "Rao-Scott chi-square", survey.chi_square(both, name, "group", where=IS_COMPARED)
            test |= {"test": kind, "statistic": result.statistic, "effect": result.effect, "p_value": result.p_value}
        tests.append(test)
        order = [state for state in both[name].dtype.categories if state in rows] or ["not observed"]  # type: ignore[attr-defined]
        states += [{"variable": name, "state": state, "status": status, **rows.get(state, {})} for state in order]
    return _with_holm(states, _STATES), _with_holm(tests, _TESTS)


def match(av: pl.DataFrame, human: pl.DataFrame, variables: Sequence[str]) -> tuple[pl.DataFrame, list[str]]:
    """The human crashes, raked until their shares of these variables are the fleet's; and the variables used.

    Both sides must know a variable often enough to give shares. A crash that lacks it is not moved by it.
    """
    fleet, rest = av.filter(IS_COMPARED), human.select(*VARIABLES).filter(human["is_compared"])
    usable = [name for name in variables if min(fleet[name].count(), rest[name].count()) >= MIN_TO_MATCH]

    def bins(crashes: pl.DataFrame, name: str) -> np.ndarray:
        return (crashes[name].to_physical().cast(pl.Int16) + 1).fill_null(0).to_numpy()

    # Crashes on the same kind of road move together, so the kinds are raked.
    sizes = [len(human[name].dtype.categories) + 1 for name in usable]  # type: ignore[attr-defined]
    codes = np.array([bins(human, name) for name in usable], np.int16).reshape(len(usable), human.height)
    kinds, kind_of = merge_rows(codes.T, sizes)
    margins = [
        (cell, np.bincount(bins(fleet, name), fleet["weight"].to_numpy(), size)[1:])
        for name, size, cell in zip(usable, sizes, kinds.T, strict=True)
    ]
    own = (human["weight"] * human["is_compared"]).to_numpy()
    totals = np.bincount(kind_of, own)
    factors = (totals > 0).astype(float)
    for _ in range(100):
        before = factors.copy()
        for cell, target in margins:
            have = np.bincount(cell, totals * factors, len(target) + 1)[1:]
            if reachable := target[have > 0].sum():
                want = target * have.sum() / reachable
                factors *= np.r_[1, np.divide(want, have, out=np.zeros_like(have), where=have > 0)][cell]
        if np.allclose(factors, before, rtol=1e-6):
            break
    weights = own * factors[kind_of]
    return human.with_columns(weight=weights, is_compared=weights > 0), usable


def effective_size(human: pl.DataFrame) -> float:
    """Kish's: as many equal rows would give the precision of these unequal weights."""
    weights = human["weight"].filter(human["is_compared"]).to_numpy()
    return float(weights.sum() ** 2 / (weights**2).sum())
