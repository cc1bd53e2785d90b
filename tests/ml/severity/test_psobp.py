import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import parametrize_with_checks

from blackspot.ml.severity import PSOBPClassifier
from blackspot.ml.severity.predictors import Network
from blackspot.ml.severity.swarm import Fitness, MergedRows, Shape, fly


@parametrize_with_checks(
    [PSOBPClassifier(loss=loss, swarm_steps=3, backprop_steps=30) for loss in ("log_loss", "squared_error")]
)
def test_scikit_learns_contract(estimator, check):
    check(estimator)


def coded_rows(seed, rows=300, classes=3):
    random = np.random.default_rng(seed)
    inputs = random.integers(-1, 2, (rows, 3)).astype(float)
    labels = np.digitize(inputs[:, 0] - inputs[:, 1] + random.normal(0, 0.7, rows), [-0.5, 0.8][: classes - 1])
    return inputs, labels, random.uniform(0.2, 3, rows)


@given(st.integers(0, 1000), st.sampled_from([(3, False), (2, False), (3, True)]))
def test_batched_fitness_on_merged_rows_is_each_particles_plain_error(seed, form):
    classes, squared = form
    inputs, labels, weights = coded_rows(seed, classes=classes)
    shape = Shape(3, 4, 1 if squared or classes == 2 else classes)
    particles = shape.scatter(3, np.random.default_rng(seed))
    errors = Fitness(MergedRows.of(inputs, labels, weights, classes), shape, squared, 0.0)(particles)
    for error, first, second in zip(errors, *shape.layers(particles), strict=True):
        outputs = np.tanh(inputs @ first[:, :-1].T + first[:, -1]) @ second[:, :-1].T + second[:, -1]
        if squared:
            losses = (outputs[:, 0] - labels) ** 2
        else:
            scores = outputs if classes > 2 else np.c_[np.zeros(len(outputs)), outputs]
            losses = -np.log(softmax(scores, axis=1)[np.arange(len(labels)), labels])
        assert error == pytest.approx(np.average(losses, weights=weights), rel=1e-4)


def test_the_swarm_finds_the_bottom_of_a_bowl():
    random = np.random.default_rng(0)
    start = random.uniform(-1, 1, (30, 4)).astype(np.float32)
    best, _ = fly(lambda x: ((x - 0.3) ** 2).sum(axis=1), start, 100, random, 2.0, 2.0, 0.5)
    assert best == pytest.approx([0.3] * 4, abs=1e-3)


@pytest.mark.parametrize("loss", ["log_loss", "squared_error"])
def test_back_propagation_goes_on_from_the_best_particle_on_the_same_scale(loss):
    network = PSOBPClassifier(loss=loss, swarm_steps=15, backprop_steps=50, random_state=0).fit(*coded_rows(0))
    swarm, descent = network.swarm_errors_, network.backprop_errors_
    assert (len(swarm), len(descent)) == (16, 50)
    assert swarm == sorted(swarm, reverse=True)
    assert descent[0] == pytest.approx(swarm[-1], rel=1e-4)
    assert descent[-1] < swarm[-1] < swarm[0]


def test_plain_back_propagation_gets_the_swarms_budget():
    inputs = np.random.default_rng(0).normal(size=(60, 2))
    plain = PSOBPClassifier(swarm=False, particles=6, swarm_steps=9, backprop_steps=10).fit(inputs, inputs[:, 0] > 0)
    assert plain.swarm_errors_ == []
    assert len(plain.backprop_errors_) == 10 + 6 * 10 // 3


def test_the_papers_form_rounds_its_one_output():
    inputs, labels, _ = coded_rows(1)
    network = PSOBPClassifier(loss="squared_error", random_state=0).fit(inputs, labels)
    output = np.tanh(inputs @ network.coefs_[0] + network.intercepts_[0]) @ network.coefs_[1] + network.intercepts_[1]
    assert output.shape == (300, 1)
    assert np.array_equal(network.predict(inputs), output[:, 0].round().clip(0, 2))


def test_weights_set_the_probabilities():
    network = PSOBPClassifier(alpha=0, random_state=0).fit([[0], [0], [1], [1]], list("abab"), [90, 10, 25, 75])
    assert network.predict_proba([[0], [1]])[:, 1] == pytest.approx([0.1, 0.75], abs=0.01)


def test_it_learns_an_interaction_that_logistic_regression_cannot_and_survives_json():
    inputs = np.random.default_rng(0).uniform(-1, 1, (3000, 2))
    labels = inputs.prod(axis=1) > 0
    network = PSOBPClassifier(swarm_rows=500, backprop_steps=60, alpha=0.01, random_state=0).fit(inputs, labels)
    stored = Network.model_validate_json(network.network_.model_dump_json())
    assert log_loss(labels, stored.probabilities(inputs)) < 0.25
    assert log_loss(labels, LogisticRegression().fit(inputs, labels).predict_proba(inputs)) > 0.68


def test_ctrl_c_stops_the_fit_and_leaves_no_half_trained_network(monkeypatch):
    passes = []

    def interrupted(*args):
        passes.append(1)
        if len(passes) == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr("sklearn.neural_network._stochastic_optimizers.AdamOptimizer.iteration_ends", interrupted)
    network = PSOBPClassifier(swarm_steps=1)
    with pytest.raises(KeyboardInterrupt):
        network.fit(*coded_rows(0))
    assert not hasattr(network, "network_")
