"""Making probabilities mean what they say, and showing whether they do."""

from typing import Self

import numpy as np
import polars as pl
from pydantic import BaseModel

from blackspot.ml.evaluation.metrics import log_losses

# A normal prior, worth a few rows, on leaving the probabilities alone: a few dozen rows must not wreck a sound model.
PRIOR_PRECISION = 4.0


class Calibration(BaseModel, frozen=True):
    """softmax(slope * log p + shifts): Platt's scaling for two classes, temperature scaling with shifts for more.

    Fit it on rows that the model was not trained on. Probabilities have a column per class, even for two classes.
    """

    slope: float = 1.0
    shifts: tuple[float, ...] = (0.0,)

    @classmethod
    def fit(cls, labels: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None) -> Self:
        from scipy.optimize import minimize

        labels = np.asarray(labels, dtype=int)
        weights = np.ones(len(labels)) if weights is None else weights / weights.mean()
        logs, classes = _logs(probabilities), probabilities.shape[1]
        unchanged = np.r_[1.0, np.zeros(classes)]

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            calibrated = softmax(parameters[0] * logs + parameters[1:])
            change = parameters - unchanged
            loss = weights @ log_losses(labels, calibrated) + PRIOR_PRECISION * change @ change / 2
            calibrated[np.arange(len(labels)), labels] -= 1
            gradient = np.r_[weights @ np.einsum("ij,ij->i", calibrated, logs), weights @ calibrated]
            return loss / len(labels), (gradient + PRIOR_PRECISION * change) / len(labels)

        bounds = [(0.0, None)] + [(None, None)] * classes
        slope, *shifts = minimize(loss_and_gradient, unchanged, jac=True, bounds=bounds).x.tolist()
        return cls(slope=slope, shifts=tuple(shifts))

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        return softmax(self.slope * _logs(probabilities) + np.array(self.shifts))


def calibration_table(
    happened: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None, bins: int = 10
) -> pl.DataFrame:
    """For one event, in equal-sized bins: `bin`, `rows`, `predicted`, `observed`, and Wilson's `lower`, `upper`."""
    from blackspot.ml.survey import wilson

    edges = np.unique(np.quantile(probabilities, np.linspace(0, 1, bins + 1)[1:-1]))
    rows = pl.DataFrame(
        {
            "bin": np.searchsorted(edges, probabilities),
            "predicted": np.asarray(probabilities, dtype=float),
            "observed": np.asarray(happened, dtype=float),
            "weight": np.ones(len(happened)) if weights is None else weights,
        }
    )
    weight = pl.col("weight")
    table = (
        rows.filter(weight > 0)
        .group_by("bin")
        .agg(
            pl.len().cast(pl.Int64).alias("rows"),
            (pl.col("predicted", "observed") * weight).sum() / weight.sum(),
            effective_rows=weight.sum() ** 2 / (weight**2).sum(),
        )
        .sort("bin")
    )
    lower, upper = wilson(table["observed"].to_numpy(), table["effective_rows"].to_numpy())
    return table.drop("effective_rows").with_columns(bin=pl.int_range(1, pl.len() + 1), lower=lower, upper=upper)


def _logs(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, 1e-9), dtype=float)


def softmax(logits: np.ndarray) -> np.ndarray:
    logits = np.asfortranarray(logits)  # NumPy is several times slower along rows as short as these.
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
