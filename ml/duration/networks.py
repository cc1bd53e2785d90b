"""The paper's model: for each class of incident, a Bayesian network learnt over the factors that matter to it."""

from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from pydantic import BaseModel

from blackspot.ml.duration.curves import BANDS, Curves, Durations, band_of
from blackspot.ml.duration.facts import CLASS
from blackspot.ml.evaluation import Encoding

POOLED = "all incidents"
BAND = "duration"
SIGNIFICANCE = 0.05
MAX_FACTORS = 10
MAX_PARENTS = 3
MAX_CATEGORIES = 12
CUTS = {"hour": [6.0, 10.0, 16.0, 20.0], "weekday": [5.0]}


class Factor(BaseModel, frozen=True):
    fact: str
    p_value: float
    is_kept: bool


class ClassNetwork(BaseModel, frozen=True):
    incidents: int
    factors: list[Factor]
    edges: list[tuple[str, str]]
    network: str


class Networks(BaseModel, frozen=True):
    encoding: Encoding
    cuts: dict[str, list[float]]
    life_table: list[float]
    by_class: dict[str, ClassNetwork]
    """An incident whose class is unknown, or has no network here, is answered by the pooled one."""

    @classmethod
    def fit(cls, facts: pl.DataFrame, durations: Durations, *, min_class_incidents: int, seed: int) -> Self:
        encoding = Encoding.fit(facts, min_rows=5, max_categories=MAX_CATEGORIES)
        cuts = {name: CUTS.get(name) or _cuts(facts[name]) for name, kinds in encoding.inputs.items() if kinds is None}
        life_table = durations.life_table()
        # An open incident takes one draw from the durations that it can still have.
        rest = Curves.alike(life_table, durations.is_open.sum()).after(durations.minutes[durations.is_open])
        minutes = durations.minutes.copy()
        minutes[durations.is_open] = rest.quantile(np.random.default_rng(seed).random(len(rest.hazards)))
        band = pl.Series(BAND, BANDS, pl.Enum(BANDS)).gather(band_of(minutes))
        states = pl.DataFrame([*_states(facts, encoding, cuts), band])

        by_class = {POOLED: _learn(states, minutes, states, seed)}
        for name in facts[CLASS].drop_nulls().unique().sort() if CLASS in facts else []:
            rows = facts[CLASS].eq_missing(name).to_numpy()
            if rows.sum() >= min_class_incidents:
                by_class[name] = _learn(states.filter(rows), minutes[rows], states, seed)
        return cls(encoding=encoding, cuts=cuts, life_table=life_table.tolist(), by_class=by_class)

    def curves(self, facts: pl.DataFrame) -> Curves:
        from blackspot.ml.bayes import BayesianNetwork

        states = pl.DataFrame([*_states(facts, self.encoding, self.cuts), pl.repeat(None, facts.height, eager=True)])
        classes = facts[CLASS].cast(pl.String).to_numpy() if CLASS in facts else np.full(facts.height, None)
        chances = np.empty((facts.height, len(BANDS)))
        for name, learnt in self.by_class.items():
            rows = np.full(facts.height, True) if name == POOLED else classes == name
            if rows.any():
                chances[rows] = BayesianNetwork.from_json(learnt.network).posteriors(states.filter(rows), BAND)
        return Curves.from_bands(chances, np.array(self.life_table))


def _learn(states: pl.DataFrame, minutes: np.ndarray, pooled: pl.DataFrame, seed: int) -> ClassNetwork:
    from blackspot.ml.bayes import BayesianNetwork
    from blackspot.ml.bayes.structure import learn_structure

    factors = _factors(states.drop(BAND), minutes)
    nodes = [*(factor.fact for factor in factors if factor.is_kept), BAND]
    edges = learn_structure(states[nodes], max_parents=MAX_PARENTS, restarts=3, seed=seed) if len(nodes) > 1 else []
    # Thin cells lean on each node's shares over all incidents, not on a uniform spread that makes long ones common.
    prior = BayesianNetwork([], nodes=nodes).fit(pooled[nodes])
    network = BayesianNetwork(edges, nodes=nodes).fit(states[nodes], prior=prior, tol=1e-5)
    return ClassNetwork(incidents=len(minutes), factors=factors, edges=edges, network=network.to_json())


def _factors(states: pl.DataFrame, minutes: np.ndarray) -> list[Factor]:
    """Kruskal and Wallis's test of each fact against the minutes; the strongest of the significant ones are kept."""
    from scipy.stats import kruskal

    tests = []
    for column in states:
        groups = [minutes[column.eq_missing(state).to_numpy()] for state in column.drop_nulls().unique().sort()]
        if len(groups) > 1 and np.ptp(np.concatenate(groups)) > 0:
            test = kruskal(*groups)
            tests.append((float(test.pvalue), -float(test.statistic), column.name))
    return [
        Factor(fact=fact, p_value=p, is_kept=p < SIGNIFICANCE and rank < MAX_FACTORS)
        for rank, (p, _, fact) in enumerate(sorted(tests))
    ]


def _cuts(column: pl.Series) -> list[float]:
    """Quartiles. A small count is also cut near its ends, so that one vehicle, or one death, stands apart."""
    values = column.drop_nulls().cast(pl.Float64).drop_nans().to_numpy()
    shares = [0.02, 0.25, 0.5, 0.75, 0.95] if column.n_unique() <= 20 else [0.25, 0.5, 0.75]
    cuts = np.unique(np.quantile(values, shares, method="lower")) if len(values) else np.empty(0)
    return [float(cut) for cut in cuts if cut < values.max()]


def _states(facts: pl.DataFrame, encoding: Encoding, cuts: dict[str, list[float]]) -> list[pl.Series]:
    columns = []
    for (name, names), values in zip(encoding.inputs.items(), encoding.matrix(facts).T, strict=True):
        if names is None:
            ends = np.array(cuts[name], dtype=np.float32)
            names = [f"{low} to {high}" for low, high in pairwise([-np.inf, *cuts[name], np.inf])]
            values = np.where(np.isnan(values), np.nan, np.searchsorted(ends, values))
        if names:
            positions = pl.Series(values, nan_to_null=True).cast(pl.UInt32)
            columns.append(pl.Series(name, names, pl.Enum(names)).gather(positions))
    return columns
