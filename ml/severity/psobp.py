"""The PSO-BP network as a scikit-learn estimator."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from blackspot.ml.severity.predictors import Network
from blackspot.ml.severity.swarm import Fitness, MergedRows, Shape, fly

FORWARD_PASSES_PER_GRADIENT = 3
"""A gradient costs one pass forward and about two back."""

SCHEDULE = ((0.6, 1.0), (0.85, 0.3), (1.0, 0.05))
"""Up to which share of the steps each multiple of the learning rate holds. Ending slowly removes the batches' noise."""


@contextmanager
def _as_one_step_of_many() -> Iterator[None]:
    """scikit-learn's networks check their input at every fit, and take Ctrl-C as a wish to keep them half trained."""
    with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("error", "Training interrupted")
        try:
            yield
        except UserWarning as warning:
            if isinstance(warning.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise


class PSOBPClassifier(ClassifierMixin, BaseEstimator):
    """A network with one tanh layer, started by a particle swarm and finished by back-propagation.

    Scale numeric inputs to about -1 to 1, and one-hot encode categories.

    Parameters
    ----------
    hidden_units : size of the hidden layer.
    loss : "log_loss" gives a probability per class. "squared_error" is the published form: one output estimates the
        class's position in `classes_`, and is rounded.
    alpha : L2 penalty, against the summed loss of all rows.
    particles, swarm_steps : size of the swarm, and its number of moves.
    c1, c2, step_size : the pull of a particle's own best and of the swarm's best, and `a` in x = x + a v.
    swarm_rows : the swarm judges particles on a weighted sample where there are more distinct rows than this.
    backprop_steps : passes of scikit-learn's Adam over the distinct rows. 0 keeps the best particle.
    learning_rate, batch_size : Adam's first step size, and rows per update.
    swarm : False starts from one random particle, and spends the swarm's arithmetic on more back-propagation.
    random_state : seed of the swarm and of the batches.

    Attributes
    ----------
    swarm_errors_ : the best particle's error at the start and after each move.
    backprop_errors_ : the error during each pass of back-propagation. Both include the penalty.
    swarm_cost_ : the swarm's arithmetic, in passes of back-propagation.
    coefs_, intercepts_ : the two layers, laid out as in `MLPClassifier`.
    network_ : the fitted network in a form that can be stored as JSON.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **{
            name: [Interval(Integral, 1, None, closed="left")]
            for name in ("hidden_units", "particles", "swarm_rows", "batch_size")
        },
        **{name: [Interval(Integral, 0, None, closed="left")] for name in ("swarm_steps", "backprop_steps")},
        **{name: [Interval(Real, 0, None, closed="left")] for name in ("alpha", "c1", "c2")},
        **{name: [Interval(Real, 0, None, closed="neither")] for name in ("step_size", "learning_rate")},
        "loss": [StrOptions({"log_loss", "squared_error"})],
        "swarm": ["boolean"],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        hidden_units: int = 12,
        *,
        loss: str = "log_loss",
        alpha: float = 1.0,
        particles: int = 30,
        swarm_steps: int = 40,
        c1: float = 2.0,
        c2: float = 2.0,
        step_size: float = 0.5,
        swarm_rows: int = 4096,
        backprop_steps: int = 200,
        learning_rate: float = 0.02,
        batch_size: int = 1024,
        swarm: bool = True,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden_units = hidden_units
        self.loss = loss
        self.alpha = alpha
        self.particles = particles
        self.swarm_steps = swarm_steps
        self.c1 = c1
        self.c2 = c2
        self.step_size = step_size
        self.swarm_rows = swarm_rows
        self.backprop_steps = backprop_steps
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.swarm = swarm
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the network. A weight of 2 counts as the row twice."""
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=[np.float64, np.float32])
        check_classification_targets(y)
        weights = _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=True)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("PSOBPClassifier needs at least two classes, but y holds only one class.")
        self.fit_merged(MergedRows.of(X, labels, weights, len(classes))).classes_ = classes
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """A column per class. With squared error: a bell curve around the output, as wide as the training error."""
        check_is_fitted(self)
        return self.network_.probabilities(validate_data(self, X, dtype=[np.float64, np.float32], reset=False))

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # One output suits ordered classes only, and scikit-learn's test problem has none.
        tags.classifier_tags.poor_score = self._is_squared
        return tags

    @property
    def _is_squared(self) -> bool:
        return self.loss == "squared_error"

    def fit_merged(self, rows: MergedRows) -> Self:
        """Fit to rows that need no checking. Their classes are numbered from 0."""
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        classes, example = rows.class_weights.shape[1], rows.inputs[:1]
        self.classes_, self.n_features_in_ = np.arange(classes), example.shape[1]
        shape = Shape(self.n_features_in_, self.hidden_units, 1 if self._is_squared or classes == 2 else classes)
        positions, judged = shape.scatter(self.particles, random), rows.sample(self.swarm_rows, random)
        forward_rows = self.particles * (self.swarm_steps + 1) * len(judged.positions)
        self.swarm_cost_ = forward_rows / FORWARD_PASSES_PER_GRADIENT / np.count_nonzero(rows.class_weights)

        fitness = Fitness(judged, shape, self._is_squared, self.alpha)
        if self.swarm:
            start, self.swarm_errors_ = fly(
                fitness, positions, self.swarm_steps, random, self.c1, self.c2, self.step_size
            )
        else:
            start, self.swarm_errors_ = positions[0], []
        layers = [layer[0].astype(example.dtype) for layer in shape.layers(start[None])]
        self.coefs_ = [layer[:, :-1].T.copy() for layer in layers]
        self.intercepts_ = [layer[:, -1].copy() for layer in layers]

        steps = self.backprop_steps + (0 if self.swarm else round(self.swarm_cost_))
        self.backprop_errors_ = self._back_propagate(rows, steps, int(random.integers(2**31))) if steps else []
        self.network_ = self._with_a_score_per_class()
        return self

    def _back_propagate(self, rows: MergedRows, steps: int, seed: int) -> list[float]:
        row, labels = np.nonzero(rows.class_weights)
        inputs, weights = rows.inputs[rows.positions[row]], rows.class_weights[row, labels]
        batch = int(np.ceil(len(row) / np.ceil(len(row) / self.batch_size)))
        library = (MLPRegressor if self._is_squared else MLPClassifier)(
            hidden_layer_sizes=(self.hidden_units,),
            activation="tanh",
            alpha=self.alpha * batch / len(row),  # scikit-learn charges the whole penalty to every batch
            batch_size=batch,
            shuffle=batch < len(row),
            n_iter_no_change=np.inf,
            random_state=np.random.RandomState(seed),
        )
        errors: list[float] = []
        with _as_one_step_of_many():
            # The library takes no starting weights, so a token fit makes the layers that ours then replace.
            token = np.resize(np.arange(len(self.classes_)), max(batch, len(self.classes_)))
            library.set_params(max_iter=1).fit(np.zeros((len(token), inputs.shape[1]), inputs.dtype), token)
            library.coefs_, library.intercepts_ = self.coefs_, self.intercepts_
            if absent := sorted(set(range(len(self.classes_))) - set(np.unique(labels))):
                # A warm start insists on meeting every class, including one whose rows all have weight zero.
                inputs, labels = np.vstack([inputs, inputs[[0] * len(absent)]]), np.r_[labels, absent]
                weights = np.r_[weights, np.full(len(absent), weights.min() * 1e-6)]
                library.set_params(batch_size=batch + len(absent))
            for share, multiple in SCHEDULE:
                if passes := round(share * steps) - len(errors):
                    library.set_params(
                        warm_start=True, max_iter=passes, learning_rate_init=self.learning_rate * multiple
                    )
                    errors += library.fit(inputs, labels, weights).loss_curve_[-passes:]
        self.coefs_, self.intercepts_ = library.coefs_, library.intercepts_
        return [float(error) * (2 if self._is_squared else 1) for error in errors]  # the library halves squared error

    def _with_a_score_per_class(self) -> Network:
        weights, biases = self.coefs_[1], self.intercepts_[1]
        if weights.shape[1] == 1:
            levels = np.arange(len(self.classes_))
            weights, biases = weights * levels, biases * levels
            if self._is_squared:
                # -(output - level)^2 / (2 variance), less the term that all levels share, is linear in the output.
                variance = max((self.backprop_errors_ or self.swarm_errors_ or [1.0])[-1], 1e-3)
                weights, biases = weights / variance, (biases - levels**2 / 2) / variance
        return Network.of([self.coefs_[0], weights], [self.intercepts_[0], biases])
