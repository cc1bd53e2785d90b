"""LightGBM on the chance of clearance in each period, which gives the whole distribution and counts open incidents."""

from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl
from pydantic import BaseModel

from blackspot.ml.duration.curves import PERIODS, Curves, Durations
from blackspot.ml.duration.stretches import REACHES, Stretches, near_others
from blackspot.ml.evaluation import Encoding

if TYPE_CHECKING:
    import lightgbm

PARAMETERS = {
    "objective": "binary",
    "num_leaves": 15,
    "min_data_in_leaf": 40,
    "lambda_l2": 20,
    "feature_fraction": 0.5,
    "cat_smooth": 50,
    "cat_l2": 50,
    "learning_rate": 0.1,
    "deterministic": True,
    "force_row_wise": True,
    "verbose": -1,
}
MAX_ROUNDS = 300
# Past two hours incidents are too few for a fact's effect to be told apart from period to period.
DISTINCT_PERIODS = 16
# A larger log keeps every incident's clearance, and a weighted sample of the periods that incidents outlasted.
MAX_OUTLASTED_PERIODS = 1_000_000
MAX_BLANKED_COPIES = 100_000
PREDICTION_BATCH = 20_000
LONGER_THAN_A_ROAD_KM = 5_000
MAX_ROADS = 250
DAWN_HOUR = 5
DERIVED_FROM = ["hour", *["km_post"] * (2 + len(REACHES))]


class HazardModel(BaseModel, frozen=True):
    encoding: Encoding
    stretches: Stretches
    life_table: list[float]
    trees: str
    """LightGBM's text format. The trees adjust the life table's log odds."""
    rounds: int

    @classmethod
    def fit(
        cls,
        facts: pl.DataFrame,
        durations: Durations,
        *,
        seed: int,
        rounds: int = MAX_ROUNDS,
        validation: tuple[pl.DataFrame, Durations] | None = None,
    ) -> Self:
        """With `validation`, stops at the round that suits those incidents best."""
        import lightgbm

        random = np.random.default_rng(seed)
        encoding, life_table = Encoding.fit(facts, min_rows=5, max_categories=MAX_ROADS), durations.life_table()

        def dataset(matrix: np.ndarray, durations: Durations) -> lightgbm.Dataset:
            incident, period, cleared, weight = _periods_at_risk(durations, random)
            return lightgbm.Dataset(
                _inputs(matrix, incident, period),
                cleared,
                weight=weight,
                init_score=_log_odds(life_table)[period],
                categorical_feature=encoding.categorical_columns,
            )

        matrix = encoding.matrix(facts)
        clock, place = _clock_and_place(matrix, encoding)
        stretches = Stretches.fit(place, clock, durations)
        matrix, source = _with_blanked_copies(matrix, random)
        matrix = _widened(matrix, encoding, near_others(place, clock, durations)[source])
        checks = []
        if validation:
            checks.append(dataset(_widened(encoding.matrix(validation[0]), encoding, stretches), validation[1]))
        booster = lightgbm.train(
            {**PARAMETERS, "seed": seed},
            dataset(matrix, durations[source]),
            rounds,
            valid_sets=checks,
            callbacks=[lightgbm.early_stopping(25, verbose=False)] if checks else [],
        )
        trees, rounds = booster.model_to_string(), booster.best_iteration or rounds
        return cls(encoding=encoding, stretches=stretches, life_table=life_table.tolist(), trees=trees, rounds=rounds)

    @cached_property
    def booster(self) -> "lightgbm.Booster":
        import lightgbm

        return lightgbm.Booster(model_str=self.trees)

    def curves(self, facts: pl.DataFrame) -> Curves:
        matrix = _widened(self.encoding.matrix(facts), self.encoding, self.stretches)
        shifts = np.empty((len(matrix), DISTINCT_PERIODS))
        for start in range(0, len(matrix), PREDICTION_BATCH):
            batch = matrix[start : start + PREDICTION_BATCH]
            incident, period = np.divmod(np.arange(len(batch) * DISTINCT_PERIODS), DISTINCT_PERIODS)
            raw = self.booster.predict(_inputs(batch, incident, period), raw_score=True)
            shifts[start : start + len(batch)] = np.reshape(raw, (len(batch), -1))
        log_odds = _log_odds(np.array(self.life_table)) + shifts[:, np.minimum(range(PERIODS), DISTINCT_PERIODS - 1)]
        return Curves(1 / (1 + np.exp(-log_odds)))

    def gain_shares(self) -> dict[str, float]:
        """Each fact's share of what the trees' splits on facts gained."""
        names = self.encoding.names
        by_fact = dict.fromkeys(names, 0.0)
        for fact, gain in zip([*names, *DERIVED_FROM], self.booster.feature_importance("gain")[:-1], strict=True):
            if fact in by_fact:
                by_fact[fact] += gain
        return {fact: float(gain / (sum(by_fact.values()) or 1)) for fact, gain in by_fact.items()}


def _with_blanked_copies(matrix: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Adds copies with facts blanked at random, which teach that a missing fact means "not known yet".

    Without them LightGBM reads a missing number as zero. More facts have more subsets, and so get more copies.
    """
    incidents, facts = matrix.shape
    wanted = min(incidents * min(facts, 20) // 10, MAX_BLANKED_COPIES)
    copied = np.resize(random.permutation(incidents), wanted)
    copies = matrix[copied]
    copies[random.random(copies.shape) < random.power(1.5, (len(copies), 1))] = np.nan
    return np.vstack([matrix, copies]), np.r_[np.arange(incidents), copied]


def _periods_at_risk(durations: Durations, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """A row for each period that each incident began: incident, period, whether it cleared then, weight."""
    outlasted, cleared = durations.periods()
    kept_share = min(1.0, MAX_OUTLASTED_PERIODS / max(outlasted.sum(), 1))
    incidents = [np.flatnonzero(outlasted > period) for period in range(PERIODS)]
    incidents = [rows[random.random(len(rows)) < kept_share] for rows in incidents]
    period = np.r_[np.repeat(np.arange(PERIODS), [len(rows) for rows in incidents]), outlasted[cleared]]
    is_clearance = np.arange(len(period)) >= len(period) - cleared.sum()
    incident = np.concatenate([*incidents, np.flatnonzero(cleared)])
    return incident, period, is_clearance, np.where(is_clearance, 1, 1 / kept_share)


def _inputs(matrix: np.ndarray, incident: np.ndarray, period: np.ndarray) -> np.ndarray:
    inputs = np.column_stack([matrix, np.empty(len(matrix), np.float32)])[incident]
    inputs[:, -1] = np.minimum(period, DISTINCT_PERIODS - 1)
    return inputs


def _clock_and_place(matrix: np.ndarray, encoding: Encoding) -> tuple[np.ndarray, np.ndarray]:
    """Forms that take a tree fewer splits: a day that keeps the night whole, and all carriageways laid end to end."""
    column = {name: values.astype(float) for name, values in zip(encoding.names, matrix.T, strict=True)}
    unknown = np.full(len(matrix), np.nan)
    carriageway = column.get("road", 0) + column.get("direction", 0) * MAX_ROADS
    place = carriageway * LONGER_THAN_A_ROAD_KM + column.get("km_post", unknown)
    return (column.get("hour", unknown) - DAWN_HOUR) % 24, place


def _widened(matrix: np.ndarray, encoding: Encoding, stretches: Stretches | np.ndarray) -> np.ndarray:
    """Adds the columns of `DERIVED_FROM`. Training incidents bring their stretches' figures with them."""
    clock, place = _clock_and_place(matrix, encoding)
    near = stretches.near(place) if isinstance(stretches, Stretches) else stretches
    near[np.isnan(place)] = np.nan
    either_direction = place % (MAX_ROADS * LONGER_THAN_A_ROAD_KM)
    return np.column_stack([matrix, clock, place, either_direction, near]).astype(np.float32)


def _log_odds(chances: np.ndarray) -> np.ndarray:
    return np.log(chances / (1 - chances))
