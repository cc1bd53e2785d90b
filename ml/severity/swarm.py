"""A particle swarm over the weights of a network with one hidden layer."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl

INERTIA = (0.9, 0.4)
"""Falls from first step to last, so that the swarm roams and then settles."""

BLOCK_CELLS = 2**18
"""Hidden activations computed at a time: about what the processor's cache holds."""


class Matrix(Protocol):
    """An array, or anything else that gives some of its rows as one."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice | np.ndarray, /) -> np.ndarray: ...


def distinct_rows(matrix: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """The position of one of each distinct row, and each row's place among those. The rows' order plays no part."""
    blocks = (pl.DataFrame(matrix[i : i + 10_000], orient="row") for i in range(0, len(matrix), 10_000))
    hashes = np.concatenate([block.hash_rows().to_numpy() for block in blocks])
    _, first, place = np.unique(hashes, return_index=True, return_inverse=True)
    return first, place


class MergedRows(NamedTuple):
    """Crashes with equal inputs as one row. Coded inputs repeat so often that this removes most of the work."""

    inputs: Matrix
    """The caller's matrix, uncopied, since it can be most of the memory in use."""

    positions: np.ndarray
    class_weights: np.ndarray

    @classmethod
    def of(cls, inputs: Matrix, labels: np.ndarray, weights: np.ndarray, classes: int) -> "MergedRows":
        first, place = distinct_rows(inputs)
        class_weights = np.bincount(place * classes + labels, weights, len(first) * classes).reshape(-1, classes)
        counted = class_weights.any(axis=1)
        return cls(inputs, first[counted], class_weights[counted])

    def sample(self, limit: int, random: np.random.Generator) -> "MergedRows":
        """At most `limit` rows, drawn in proportion to their weight so that the common ones are never missed."""
        if len(self.positions) <= limit:
            return self
        weights = self.class_weights.sum(axis=1)
        draws = random.multinomial(limit, weights / weights.sum())
        drawn = draws > 0
        scale = draws[drawn] / weights[drawn] * weights.sum() / limit
        return MergedRows(self.inputs, self.positions[drawn], self.class_weights[drawn] * scale[:, None])


@dataclass(frozen=True)
class Shape:
    """How a particle, which is a flat vector, holds a network."""

    inputs: int
    hidden: int
    outputs: int

    @property
    def size(self) -> int:
        return (self.inputs + 1) * self.hidden + (self.hidden + 1) * self.outputs

    def layers(self, particles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Two arrays indexed by particle, unit and source. The last source is the bias."""
        cut = (self.inputs + 1) * self.hidden
        return (
            particles[:, :cut].reshape(-1, self.hidden, self.inputs + 1),
            particles[:, cut:].reshape(-1, self.outputs, self.hidden + 1),
        )

    def scatter(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Particles drawn by Glorot's rule, which is also where plain back-propagation starts."""
        particles = random.uniform(-1, 1, (count, self.size)).astype(np.float32)
        for layer in self.layers(particles):
            layer *= np.sqrt(6 / (layer.shape[1] + layer.shape[2] - 1))
        return particles


class Fitness:
    """The error of every particle at once: the weighted mean loss, plus `alpha` / 2 per unit weight on the weights."""

    def __init__(self, rows: MergedRows, shape: Shape, squared_error: bool, alpha: float) -> None:
        self.shape, self.squared_error = shape, squared_error
        total = rows.class_weights.sum()
        self.columns = np.vstack([rows.inputs[rows.positions].T, np.ones(len(rows.positions))], dtype=np.float32)
        self.class_shares = np.ascontiguousarray(rows.class_weights.T / total, dtype=np.float32)
        self.row_shares = self.class_shares.sum(axis=0)
        levels = np.arange(len(self.class_shares), dtype=np.float32)
        self.level_sums, self.mean_square = levels @ self.class_shares, (levels**2 @ self.class_shares).sum()
        self.penalties = np.full((1, shape.size), alpha / total / (1 if squared_error else 2), dtype=np.float32)
        for layer in shape.layers(self.penalties):
            layer[:, :, -1] = 0

    def __call__(self, particles: np.ndarray) -> np.ndarray:
        first, second = self.shape.layers(particles)
        first = first.reshape(-1, self.shape.inputs + 1)
        errors = particles**2 @ self.penalties[0] + (self.mean_square if self.squared_error else 0)
        block = max(BLOCK_CELLS // len(first), 64)
        for start in range(0, len(self.row_shares), block):
            rows = slice(start, start + block)
            hidden = first @ self.columns[:, rows]
            np.tanh(hidden, out=hidden)
            outputs = second[:, :, :-1] @ hidden.reshape(len(particles), self.shape.hidden, -1) + second[:, :, -1:]
            errors += self._loss(outputs, rows)
        return errors

    def _loss(self, outputs: np.ndarray, rows: slice) -> np.ndarray:
        if self.squared_error:
            return outputs[:, 0] ** 2 @ self.row_shares[rows] - 2 * outputs[:, 0] @ self.level_sums[rows]
        if self.shape.outputs == 1:
            return np.logaddexp(0, outputs[:, 0]) @ self.row_shares[rows] - outputs[:, 0] @ self.class_shares[-1, rows]
        outputs -= outputs.max(axis=1, keepdims=True)
        observed = outputs.reshape(len(outputs), -1) @ self.class_shares[:, rows].ravel()
        return np.log(np.exp(outputs).sum(axis=1)) @ self.row_shares[rows] - observed


def fly(
    fitness: Fitness, positions: np.ndarray, steps: int, random: np.random.Generator, c1: float, c2: float, a: float
) -> tuple[np.ndarray, list[float]]:
    """v = w v + c1 r1 (own best - x) + c2 r2 (swarm best - x), then x = x + a v.

    Returns the best position, and the best error at the start and after each step.
    """
    velocities = np.zeros_like(positions)
    # With c1 = c2 = 2 a swarm flies apart unless its speed is held.
    top_speed = np.abs(positions).max() / 2
    own_best, own_errors = positions.copy(), fitness(positions)
    errors = [float(own_errors.min())]
    for w in np.linspace(*INERTIA, steps).tolist():
        r1, r2 = random.random((2, *positions.shape), dtype=np.float32)
        swarm_best = own_best[own_errors.argmin()]
        velocities = w * velocities + c1 * r1 * (own_best - positions) + c2 * r2 * (swarm_best - positions)
        positions = positions + a * velocities.clip(-top_speed, top_speed, out=velocities)
        new_errors = fitness(positions)
        improved = new_errors < own_errors
        own_best[improved], own_errors[improved] = positions[improved], new_errors[improved]
        errors.append(float(own_errors.min()))
    return own_best[own_errors.argmin()], errors
