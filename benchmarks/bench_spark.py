"""Trajectories on a master and two workers on loopback, beside one machine: the cost of a point, and the fixed cost."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

from benchmarks.cases import Case, Timing, figure
from benchmarks.inputs import Loaded, Run, Skipped, once, parquet_points
from benchmarks.measure import Cost, Job, blackspot, timed_apart
from benchmarks.studies import data_of
from blackspot.app.studies.driving.cluster import ClusterPoints
from blackspot.app.studies.driving.points import StoredPoints
from blackspot.ml.driving.options import DrivingOptions
from blackspot.ml.driving.recording import measure_dataset
from blackspot.ml.study import silent
from blackspot.warehouse.workspace import Cluster

DATASET = "merge"
# Unlike the tests' cluster, this one keeps Java's full compiler and Spark's code generation, as a real one would.
DEFAULTS = "spark.sql.shuffle.partitions 8\nspark.driver.host 127.0.0.1\n"


@contextmanager
def _cluster(folder: Path) -> Iterator[str]:
    import pyspark

    from tests.cluster.conftest import LoopbackCluster

    folder.mkdir()
    (folder / "spark-defaults.conf").write_text(DEFAULTS)
    settings = {
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "SPARK_CONF_DIR": str(folder),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_DAEMON_JAVA_OPTS": "-Dspark.master.rest.enabled=false",
    }
    with patch.dict(os.environ, settings):
        cluster = LoopbackCluster(folder)
        try:
            cluster.wait_for_workers(2)
            yield cluster.url
        finally:
            for daemon in [*cluster.workers, cluster.master]:
                cluster.kill(daemon)


@once
def _landed(run: Run, size: int) -> Loaded:
    workspace, path = run.folder / f"landed-{size}", parquet_points(run, size)
    return Loaded(workspace, blackspot(workspace, "load", "trajectories", path, "--dataset", DATASET, "--no-build"))


@once
def _built(run: Run, master: str | None, size: int) -> Loaded:
    workspace = shutil.copytree(_landed(run, size).workspace, run.folder / f"{'spark' if master else 'alone'}-{size}")
    options = ["--engine", "spark", "--master", master, "--leave-points"] if master else []
    return Loaded(workspace, blackspot(workspace, "refresh", *options))


def _build(run: Run, master: str | None, size: int) -> Cost:
    return _built(run, master, size).cost


def _measuring(workspace: Path, master: str | None) -> Job:
    data = data_of(workspace, DATASET)
    points = ClusterPoints(data, Cluster(master)) if master else StoredPoints(data)

    def count_conflicts() -> int:
        with data.workspace.writing(silent):
            return measure_dataset(points, DrivingOptions())[0].conflicts.height

    return count_conflicts


def _features(run: Run, master: str | None, size: int) -> Cost:
    return timed_apart(_measuring, _built(run, master, size).workspace, master)


def _line(sizes: list[int], costs: list[Cost]) -> str:
    slope = (costs[1].seconds - costs[0].seconds) / (sizes[1] - sizes[0])
    return f"{figure(slope * 1e6)} µs a point, plus {figure(costs[0].seconds - slope * sizes[0])} s"


def _lines(step: str, timings: list[Timing]) -> str:
    sizes, ours, theirs = map(list, zip(*timings, strict=True))
    if not all(theirs):
        return f"{step}: {_line(sizes, ours)}."
    return f"{step}: {_line(sizes, ours)} on Spark; {_line(sizes, theirs)} on one machine."


def cases(run: Run) -> Iterator[Case]:
    if not (find_spec("pyspark") and find_spec("dbt.adapters.spark") and shutil.which("java")):
        raise Skipped("it needs the spark extra and Java.")
    sizes, name = run.scaled(1_000_000, 5_000_000), "Land and map, which is never on Spark"
    yield Case(name, "CLI", sizes, lambda n: _landed(run, n).cost, "a fifth of the rows", remark=partial(_lines, name))
    with _cluster(run.folder / "cluster") as master:
        for name, through, step, baseline in (
            ("The dbt build", "CLI", _build, "DuckDB"),
            ("Driver features", "Python", _features, "DuckDB and Polars"),
        ):
            ours, theirs, remark = partial(step, run, master), partial(step, run, None), partial(_lines, name)
            yield Case(name, through, sizes, ours, baseline, theirs, must_agree=step is _features, remark=remark)
