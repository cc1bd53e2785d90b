"""Penalised multinomial logistic regression.

scikit-learn minimises the same loss, but slowly where levels and categories range from common to very rare. Moving in
units of the loss's curvature takes a third of its passes over the crashes, and ends nearer the minimum.
"""

import numpy as np

from blackspot.ml.severity.predictors import Network

CURVATURE_ROWS = 20_000
BLOCK_ROWS = 4096
TOLERANCE = 0.02
"""In standard errors of the coefficients."""


def fit(design: np.ndarray, labels: np.ndarray, weights: np.ndarray, penalty: float) -> Network:
    """Every class from 0 must occur. `penalty` is scikit-learn's 1 / C."""
    from scipy.optimize import minimize

    shares = np.bincount(labels, weights) / weights.sum()
    # Two classes share one set of coefficients in the usual form, and here have half each.
    penalty *= 2 if len(shares) == 2 else 1
    some = slice(None, None, len(design) // CURVATURE_ROWS + 1)
    inputs = np.column_stack([design[some], np.ones(len(design[some]))])
    input_spread, input_axes = np.linalg.eigh(inputs.T * weights[some] @ inputs * weights.sum() / weights[some].sum())
    class_spread, class_axes = np.linalg.eigh(np.diag(shares) - np.outer(shares, shares))
    units = 1 / np.sqrt(np.outer(class_spread, input_spread).clip(0) + penalty)

    def coefficients(position: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        found = class_axes @ (position.reshape(units.shape) * units) @ input_axes.T
        return found[:, :-1], found[:, -1] + np.log(shares)

    def loss_and_gradient(position: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, intercepts = coefficients(position)
        loss, gradient = penalty / 2 * (slopes**2).sum(), np.column_stack([penalty * slopes, np.zeros(len(shares))])
        slopes = slopes.astype(design.dtype)
        # A block is still in the processor's cache when its gradient is taken.
        for start in range(0, len(design), BLOCK_ROWS):
            rows, label, weight = (whole[start : start + BLOCK_ROWS] for whole in (design, labels, weights))
            scores, observed = slopes @ rows.T + intercepts[:, None], (label, np.arange(len(label)))
            scores -= scores.max(axis=0)
            odds = np.exp(scores)
            total = odds.sum(axis=0)
            loss += weight @ (np.log(total) - scores[observed])
            errors = odds * (weight / total)
            errors[observed] -= weight
            gradient += np.column_stack([errors.astype(design.dtype) @ rows, errors.sum(axis=1)])
        return loss, (class_axes.T @ gradient @ input_axes * units).ravel()

    stop = {"gtol": TOLERANCE, "ftol": 0, "maxiter": 1000}
    best = minimize(loss_and_gradient, np.zeros(units.size), jac=True, method="L-BFGS-B", options=stop).x
    slopes, intercepts = coefficients(best)
    return Network.of([slopes.T], [intercepts])
