"""The five models of the comparison, each fitted to the same rows in the same way."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from blackspot.ml.evaluation import BASELINE, class_frequencies
from blackspot.ml.severity.inputs import Inputs, UnbuiltDesign
from blackspot.ml.severity.options import SeverityOptions
from blackspot.ml.severity.predictors import Network, Predictor, Trees
from blackspot.ml.severity.swarm import MergedRows

LOGISTIC, PLAIN, PSO_BP, LIGHTGBM = "logistic", "back-propagation", "pso-bp", "lightgbm"
MODELS = (BASELINE, LOGISTIC, PLAIN, PSO_BP, LIGHTGBM)
"""Simplest first, which settles a tie."""

MAX_ROUNDS = 400
MAX_KEPT_DESIGN_ROWS = 200_000


@dataclass(frozen=True)
class Rows:
    """Some crashes, ready for any of the models."""

    inputs: Inputs
    matrix: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    classes: int

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: np.ndarray) -> "Rows":
        """Weights are scaled to a mean of 1, so that a penalty means the same for a survey as for a census."""
        weights = self.weights[rows]
        return Rows(self.inputs, self.matrix[rows], self.labels[rows], weights / weights.mean(), self.classes)

    def reweighted(self, weights: np.ndarray) -> "Rows":
        drawn = weights > 0
        return Rows(self.inputs, self.matrix[drawn], self.labels[drawn], weights[drawn], self.classes)

    def with_every_class(self) -> "Rows":
        """Adds half a crash, in unknown conditions, of each level that is absent: rare must not become impossible."""
        absent = np.setdiff1d(np.arange(self.classes), self.labels)
        if not len(absent):
            return self
        unknown = np.full((len(absent), self.matrix.shape[1]), np.nan, dtype=np.float32)
        weights = np.r_[self.weights, np.full(len(absent), 0.5)]
        return Rows(self.inputs, np.vstack([self.matrix, unknown]), np.r_[self.labels, absent], weights, self.classes)

    @cached_property
    def design(self) -> np.ndarray | UnbuiltDesign:
        """A network trains on a reordered copy, so keeping a large design too would double the memory in use."""
        unbuilt = UnbuiltDesign(self.inputs, self.matrix)
        return unbuilt if len(self) > MAX_KEPT_DESIGN_ROWS else unbuilt[:]

    def probabilities(self, predictor: Predictor) -> np.ndarray:
        return predictor.probabilities(self.matrix if isinstance(predictor, Trees) else self.design[:])


class Fitted(NamedTuple):
    predictor: Predictor
    estimator: Any = None


@dataclass
class Rivals:
    """Fits any of the models with the settings that validation has chosen so far."""

    options: SeverityOptions
    settings: dict[str, float] = field(default_factory=dict)
    """The penalty of logistic regression, the penalty that both networks share, and LightGBM's rounds."""

    def fit(self, model: str, rows: Rows, seed: int) -> Fitted:
        if model == BASELINE:
            shares = class_frequencies(rows.labels, rows.classes, rows.weights)
            width = rows.inputs.design(rows.matrix[:1]).shape[1]
            return Fitted(Network.of([np.zeros((width, rows.classes))], [np.log(shares)]))
        if model == LOGISTIC:
            return fit_logistic(rows, self.settings[LOGISTIC])
        if model == LIGHTGBM:
            return Fitted(Trees(text=boost(rows, int(self.settings[LIGHTGBM]), seed).model_to_string()))
        swarm = {"particles": self.options.particles, "swarm_steps": self.options.swarm_steps, "swarm": model == PSO_BP}
        if self.options.protocol == "paper":
            return fit_network(rows, 0.0, seed, loss="squared_error", hidden_units=10, **swarm)
        return fit_network(rows, self.settings[PSO_BP], seed, **swarm)


def fit_logistic(rows: Rows, penalty: float) -> Fitted:
    from sklearn.linear_model import LogisticRegression

    regression = LogisticRegression(C=1 / penalty, max_iter=1000).fit(rows.design[:], rows.labels, rows.weights)
    weights, biases = regression.coef_.T, regression.intercept_
    if rows.classes == 2:
        weights, biases = weights * [0, 1], biases * [0, 1]
    return Fitted(Network.of([weights], [biases]))


def fit_network(rows: Rows, penalty: float, seed: int, hidden_units: int = 24, **parameters: Any) -> Fitted:
    from blackspot.ml.severity.psobp import PSOBPClassifier

    network = PSOBPClassifier(
        hidden_units,
        alpha=penalty,
        # A pass over many crashes holds many updates, so fewer passes serve.
        backprop_steps=int(np.clip(4000 / np.sqrt(len(rows)), 6, 120)),
        swarm_rows=1024,
        random_state=seed,
        **parameters,
    ).fit_merged(MergedRows.of(rows.design, rows.labels, rows.weights, rows.classes))
    return Fitted(network.network_, network)


def boost(rows: Rows, rounds: int, seed: int, watched: Rows | None = None) -> Any:
    """A LightGBM booster. With rows to watch, it stops once their loss has stopped falling."""
    import lightgbm

    leaf = int(np.clip(len(rows) / 25, 5, 40))
    parameters = {
        "objective": "multiclass",
        "num_class": rows.classes,
        "learning_rate": 0.12,
        "num_leaves": int(np.clip(np.sqrt(len(rows)) / 18, 4, 31)),
        "min_data_in_leaf": leaf,
        "lambda_l2": 20,
        "feature_fraction": 0.5,
        "max_cat_to_onehot": 64,
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        # On small data a second thread costs more in waiting than it saves.
        "num_threads": 1 if len(rows) < 100_000 else 0,
        "verbose": -1,
    }
    categorical = rows.inputs.encoding.categorical_columns
    training = lightgbm.Dataset(rows.matrix, rows.labels, weight=rows.weights, categorical_feature=categorical)
    if watched is None:
        return lightgbm.train(parameters, training, rounds)
    validation = training.create_valid(watched.matrix, watched.labels, weight=watched.weights)
    return lightgbm.train(
        parameters, training, rounds, [validation], callbacks=[lightgbm.early_stopping(20, verbose=False)]
    )
