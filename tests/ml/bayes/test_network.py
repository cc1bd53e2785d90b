import subprocess
import sys

import numpy as np
import polars as pl
import pyagrum
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.bench_bayes import blurred, planted, pyagrum_em, to_pyagrum, with_gaps
from blackspot.ml.bayes import BayesianNetwork, ImpossibleEvidence, NetworkError, divorce

seeds = st.integers(0, 10_000)


@pytest.fixture
def wet_road():
    return BayesianNetwork.from_tables(
        [("weather", "surface")],
        {"weather": ["clear", "rain"], "surface": ["dry", "wet"]},
        {"weather": [0.8, 0.2], "surface": [[0.9, 0.1], [0.0, 1.0]]},
    )


def test_em_equals_pyagrum_from_the_same_start(tmp_path):
    truth = planted(8)
    frame = with_gaps(truth.sample(200), 0.25)
    frame.write_csv(tmp_path / "rows.csv", null_value="?")
    peer, iterations = pyagrum_em(tmp_path / "rows.csv", blurred(truth), 4)
    ours = BayesianNetwork(truth.edges).fit(frame, start=blurred(truth), max_iter=iterations, tol=0)
    assert iterations == 4
    for node, parents in ours.parents.items():
        table = peer.cpt(node).reorganize([node, *reversed(parents)]).toarray()
        assert ours.tables[node] == pytest.approx(table, abs=1e-9)


@given(seeds, st.floats(0, 0.7), st.sampled_from([0, 0.5, 3]), st.booleans())
def test_the_objective_never_falls_and_no_row_is_dropped(seed, gaps, pseudo_count, hide):
    truth = planted(6, seed)
    frame = with_gaps(truth.sample(80, seed=seed), gaps, seed).drop(["n1"] if hide else [])
    network = BayesianNetwork(truth.edges, states=truth.states).fit(frame, pseudo_count=pseudo_count, max_iter=40)
    assert np.diff(network.convergence.objective).min() > -1e-8
    assert network.convergence.log_likelihood[-1] == pytest.approx(network.log_likelihoods(frame).sum())
    assert [counts.sum() for counts in network.counts.values()] == pytest.approx([80] * 6)


def test_a_planted_network_is_recovered_with_30_percent_missing():
    truth = planted(10, max_parents=2)
    network = BayesianNetwork(truth.edges).fit(with_gaps(truth.sample(60_000), 0.3))
    assert network.convergence.converged
    for node in truth.nodes:
        complete_rows = network.counts[node].sum(axis=-1, keepdims=True) * 0.7 ** truth.tables[node].ndim
        errors = np.abs(network.tables[node] - truth.tables[node])
        assert (errors < 4 * 0.5 / np.sqrt(complete_rows)).all()
        assert np.median(errors) < 0.02


def test_an_unobserved_node_moves_only_from_a_random_start():
    signs = ["a", "b", "c", "d"]
    edges = [("hidden", sign) for sign in signs]
    tables = {"hidden": [0.3, 0.7]} | {sign: [[0.9, 0.1], [0.1, 0.9]] for sign in signs}
    frame = BayesianNetwork.from_tables(edges, dict.fromkeys(tables, (0, 1)), tables).sample(5_000).drop("hidden")
    network = BayesianNetwork(edges, states={"hidden": [0, 1]})
    assert sorted(network.fit(frame).query("hidden").values()) == pytest.approx([0.3, 0.7], abs=0.03)
    assert list(network.fit(frame, start="uniform").query("hidden").values()) == pytest.approx([0.5, 0.5])


def test_a_weight_counts_as_repeated_rows_and_stands_behind_the_probability():
    frame = pl.DataFrame({"weather": ["rain", "clear", "clear"], "surface": ["wet", "dry", "wet"], "n": [2, 5, 1]})
    network = BayesianNetwork([("weather", "surface")]).fit(frame, weights="n")
    assert network.table("surface").rows() == [
        ("clear", "dry", 6 / 8, 5, 6),
        ("clear", "wet", 2 / 8, 1, 6),
        ("rain", "dry", 1 / 4, 0, 2),
        ("rain", "wet", 3 / 4, 2, 2),
    ]


def test_a_prior_network_counts_as_its_equivalent_sample(wet_road):
    frame = pl.DataFrame({"weather": ["rain"] * 10, "surface": ["dry"] * 10})
    network = BayesianNetwork([("surface", "weather")]).fit(frame, prior=wet_road, equivalent_sample_size=30)
    assert network.query("weather")["rain"] == pytest.approx((10 + 30 * 0.2) / 40)
    assert network.query("surface", {"weather": "rain"})["dry"] == pytest.approx(10 / 16)


def test_a_prior_is_uniform_in_nodes_that_it_lacks(wet_road):
    frame = pl.DataFrame({"light": ["dark"] * 3 + ["day"], "surface": ["dry"] * 4})
    network = BayesianNetwork([("light", "surface")]).fit(frame, prior=wet_road, equivalent_sample_size=10)
    assert network.query("surface", {"light": "dark"})["wet"] == pytest.approx(5 * 0.28 / 8)


def test_it_says_when_it_has_not_converged():
    truth = planted(6)
    convergence = BayesianNetwork(truth.edges).fit(with_gaps(truth.sample(500), 0.5), max_iter=2).convergence
    assert (convergence.converged, convergence.iterations) == (False, 2)


@given(seeds)
def test_posteriors_and_queries_equal_pyagrum(seed):
    truth = planted(9, seed)
    frame = with_gaps(truth.sample(6, seed=seed), 0.5, seed)
    target = f"n{seed % 9}"
    engine = pyagrum.LazyPropagation(to_pyagrum(truth))
    for row, ours in zip(frame.drop(target).iter_rows(named=True), truth.posteriors(frame, target).rows(), strict=True):
        engine.setEvidence({node: state for node, state in row.items() if state})
        assert ours == pytest.approx(engine.posterior(target).tolist())
        assert tuple(truth.query(target, row).values()) == pytest.approx(ours)


def test_many_gaps_in_many_nodes_stay_exact():
    truth = planted(40, max_parents=2)
    frame = with_gaps(truth.sample(20), 0.5)
    engine = pyagrum.LazyPropagation(to_pyagrum(truth))
    for row, ours in zip(frame.iter_rows(named=True), truth.log_likelihoods(frame), strict=True):
        engine.setEvidence({node: state for node, state in row.items() if state})
        assert ours == pytest.approx(np.log(engine.evidenceProbability()))


def test_sensitivity_is_mutual_information(wet_road):
    bits = 0.72 * np.log2(1 / 0.8) + 0.08 * np.log2(0.1 / 0.28) + 0.2 * np.log2(1 / 0.28)
    assert wet_road.sensitivity("surface").row(0)[:2] == ("weather", pytest.approx(bits))


def test_impossible_evidence_says_so(wet_road):
    with pytest.raises(ImpossibleEvidence, match="weather = rain, surface = dry"):
        wet_road.query("weather", {"weather": "rain", "surface": "dry"})


def test_an_unknown_state_lists_the_valid_ones(wet_road):
    with pytest.raises(NetworkError, match=r"'hail' is not a state of weather\. Its states are 'clear', 'rain'"):
        wet_road.query("surface", {"weather": "hail"})
    frame = pl.DataFrame({"weather": ["rain", "hail"]})
    with pytest.raises(NetworkError, match="Row 2: 'hail'"):
        wet_road.posteriors(frame, "surface")
    assert wet_road.posteriors(frame, "surface", unknown_as_missing=True)["wet"].to_list() == pytest.approx([1, 0.28])


@pytest.mark.parametrize(
    ("edges", "columns", "options", "message"),
    [
        ([("a", "b"), ("b", "a")], {}, {}, "cycle"),
        ([("a", "b")], {"a": ["x"]}, {}, "b has no value"),
        ([("a", "b")], {"a": ["x"], "b": ["y"], "w": [-1]}, {"weights": "w"}, "Row 1: the weight -1"),
        ([("a", "b")], {"a": range(2_000), "b": [1] * 2_000}, {}, "Cut it into bands"),
        ([(p, "e") for p in "abcd"], dict.fromkeys("abcde", range(100)), {}, "divorce"),
    ],
)
def test_refusals(edges, columns, options, message):
    with pytest.raises(NetworkError, match=message):
        BayesianNetwork(edges).fit(pl.DataFrame(columns), **options)


def test_states_keep_their_type_through_storage():
    frame = pl.DataFrame({"lanes": [2, 4, None], "is_lit": [True, None, False], "limit": [30.5, float("nan"), 50.0]})
    network = BayesianNetwork([("lanes", "is_lit")], nodes=["limit"]).fit(frame)
    stored = BayesianNetwork.from_json(network.to_json())
    assert stored.states == {"lanes": [2, 4], "is_lit": [False, True], "limit": [30.5, 50.0]}
    assert stored.query("lanes", {"is_lit": True}) == network.query("lanes", {"is_lit": True})
    assert stored.convergence == network.convergence
    assert stored.table("is_lit").equals(network.table("is_lit"))


def test_a_stored_network_answers_without_pgmpy(wet_road):
    script = (
        "import sys, polars; from blackspot.ml.bayes import BayesianNetwork;"
        "BayesianNetwork.from_json(sys.argv[1]).posteriors(polars.DataFrame({'surface': ['wet']}), 'weather');"
        "assert 'pgmpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, wet_road.to_json()], check=True)


def test_divorcing_routes_parents_through_a_new_node():
    edges = [("a", "y"), ("b", "y"), ("c", "y")]
    assert divorce(edges, ["a", "b"], ["y"], "ab") == [("c", "y"), ("a", "ab"), ("b", "ab"), ("ab", "y")]
    with pytest.raises(NetworkError, match="lacks d -> y"):
        divorce(edges, ["a", "d"], ["y"], "ad")


def test_rows_shared_among_threads_give_the_same_tables(wet_road, monkeypatch):
    random = np.random.default_rng(0)
    rows = wet_road.sample(500, seed=0)
    rows = rows.with_columns(pl.when(pl.Series(random.random(500) > 0.3)).then(name) for name in rows.columns)
    alone = BayesianNetwork(wet_road.edges).fit(rows)
    monkeypatch.setattr("blackspot.ml.bayes.elimination.ROWS_PER_THREAD", 2)
    shared = BayesianNetwork(wet_road.edges).fit(rows)
    assert shared.convergence.objective == pytest.approx(alone.convergence.objective)
    for node in alone.nodes:
        assert shared.tables[node] == pytest.approx(alone.tables[node])
