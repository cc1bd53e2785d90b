"""The Bayesian-network engine against pyAgrum and pgmpy, on rows drawn from planted networks."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pyagrum

from benchmarks.cases import Case, Goal, faster, under_gb
from benchmarks.inputs import Run, once
from benchmarks.measure import Cost, Job, timed, timed_apart
from blackspot.ml.bayes import BayesianNetwork
from blackspot.ml.bayes.structure import bic, learn_structure

ITERATIONS = 5
NO_WORSE = Goal(
    "Structure search: a BIC no worse than pgmpy's",
    lambda timing: round(timing.ours.answer / timing.theirs.answer, 9),
    lambda timing: f"{timing.ours.answer:,.0f} against {timing.theirs.answer:,.0f}",
)


def planted(nodes: int, seed: int = 0, max_parents: int = 3) -> BayesianNetwork:
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 5, nodes)
    parents = [rng.choice(i, min(i, rng.integers(1, max_parents + 1)), replace=False) for i in range(nodes)]
    return BayesianNetwork.from_tables(
        [(f"n{parent}", f"n{i}") for i in range(nodes) for parent in parents[i]],
        {f"n{i}": [f"s{state}" for state in range(size)] for i, size in enumerate(sizes)},
        {f"n{i}": rng.dirichlet(np.ones(size), tuple(sizes[parents[i]])) for i, size in enumerate(sizes)},
    )


def blurred(network: BayesianNetwork) -> BayesianNetwork:
    """A start for EM that is nine tenths of the way from the truth to uniform tables."""
    tables = {node: 0.1 * table + 0.9 / table.shape[-1] for node, table in network.tables.items()}
    return BayesianNetwork.from_tables(network.edges, network.states, tables)


def with_gaps(frame: pl.DataFrame, share: float, seed: int = 1) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    return frame.with_columns(
        pl.when(pl.Series(rng.random(frame.height) >= share)).then(name).alias(name) for name in frame.columns
    )


def to_pyagrum(network: BayesianNetwork) -> pyagrum.BayesNet:
    peer = pyagrum.BayesNet()
    for node, states in network.states.items():
        peer.add(pyagrum.LabelizedVariable(node, node, states))
    for node, parents in network.parents.items():
        # pyAgrum's first parent varies fastest.
        for parent in reversed(parents):
            peer.addArc(parent, node)
        peer.cpt(node).fillWith(network.tables[node].ravel().tolist())
    return peer


def pyagrum_em(path: Path, start: BayesianNetwork, iterations: int) -> tuple[pyagrum.BayesNet, int]:
    """pyAgrum's EM from the given tables, and the iterations that it ran."""
    template = to_pyagrum(start)
    learner = pyagrum.BNLearner(str(path), template, ["?"])
    learner.useSmoothingPrior(1.0)
    learner.useEMWithDiffCriterion(1e-300, 0.0)
    learner.EMsetMaxIter(iterations)
    return learner.learnParameters(template), learner.EMnbrIterations()


def _drawn(seed: int, rows: int, nodes: int = 10, missing: float = 0.12) -> tuple[BayesianNetwork, pl.DataFrame]:
    truth = planted(nodes, seed)
    return truth, with_gaps(truth.sample(rows, seed=seed), missing, seed + 1)


def _em(seed: int, path: Path, iterations: int) -> Job:
    truth = planted(10, seed)
    fit = partial(BayesianNetwork(truth.edges).fit, start=blurred(truth), max_iter=iterations, tol=0)
    return lambda: fit(pl.read_csv(path, null_values="?")).convergence.iterations


@once
def _their_em(run: Run, rows: int) -> Cost:
    truth, frame = _drawn(run.seed, rows)
    frame.write_csv(path := run.folder / f"gaps-{rows}.csv", null_value="?")
    return timed(lambda: lambda: pyagrum_em(path, blurred(truth), ITERATIONS)[1])


def _our_em(run: Run, rows: int) -> Cost:
    """For as many iterations as pyAgrum ran."""
    return timed_apart(_em, run.seed, run.folder / f"gaps-{rows}.csv", _their_em(run, rows).answer, repeats=5)


def _fit(seed: int, nodes: int, missing: float, rows: int) -> Job:
    truth, frame = _drawn(seed, rows, nodes, missing)
    return partial(BayesianNetwork(truth.edges).fit, frame)


def _posteriors(seed: int, rows: int) -> Job:
    truth, frame = _drawn(seed, rows)
    return partial(truth.posteriors, frame.drop("n4"), "n4")


def _their_posteriors(seed: int, rows: int) -> Job:
    truth, frame = _drawn(seed, rows)
    engine = pyagrum.LazyPropagation(to_pyagrum(truth))
    engine.addTarget("n4")

    def row_by_row() -> None:
        for row in frame.drop("n4").iter_rows(named=True):
            engine.setEvidence({node: state for node, state in row.items() if state is not None})
            engine.posterior("n4")

    return row_by_row


def _search(seed: int, nodes: int, rows: int) -> Job:
    """Each side scores its graph inside its time."""
    frame = _drawn(seed, rows, nodes, 0)[1]
    return lambda: bic(frame, learn_structure(frame))


def _their_search(seed: int, nodes: int, rows: int) -> Job:
    from pgmpy.causal_discovery import HillClimbSearch

    frame = _drawn(seed, rows, nodes, 0)[1]
    table, search = frame.to_pandas(), HillClimbSearch(return_type="dag", show_progress=False)

    def climb() -> float:
        with warnings.catch_warnings(action="ignore"):
            return bic(frame, search.fit(table).causal_graph_.edges())

    return climb


def cases(run: Run) -> Iterator[Case]:
    seed, sizes = run.seed, run.scaled(1_000, 20_000, least=1_000)
    name, goals = "EM from a CSV file: 10 nodes, 12% missing", [faster("EM", 200, "pyAgrum").at_every_size()]
    yield Case(name, "Python", sizes, partial(_our_em, run), "pyAgrum", partial(_their_em, run), goals, must_agree=True)
    ours, theirs = partial(timed_apart, _posteriors, seed, repeats=5), partial(timed, _their_posteriors, seed)
    goals = [faster("Posteriors of a frame", 20, "pyAgrum row by row").at_every_size()]
    yield Case("Posteriors", "Python", sizes, ours, "pyAgrum", theirs, goals)
    for nodes, rows in ((17, 2_000), (12, 20_000)):
        ours, theirs = partial(timed_apart, _search, seed, nodes, repeats=3), partial(timed, _their_search, seed, nodes)
        goals = [faster("Structure search", 5, "pgmpy's hill climbing"), NO_WORSE]
        yield Case(f"Structure search: {nodes} nodes", "Python", run.scaled(rows), ours, "pgmpy", theirs, goals)
    for nodes, missing, rows, job in (
        (10, 0.12, 1_000_000, "a million rows"),
        (25, 0.5, 20_000, "25 half-empty nodes"),
    ):
        name, sizes = f"EM to the end: {nodes} nodes, {missing:.0%} missing", run.scaled(rows // 10, rows, least=200)
        ours = partial(timed_apart, _fit, seed, nodes, missing)
        yield Case(name, "Python", sizes, ours, goals=[under_gb(f"EM on {job}", 2)])
