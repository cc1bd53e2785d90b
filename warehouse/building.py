"""Run dbt on a warehouse file that is not yet published."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import platformdirs

from blackspot.warehouse.database import POINTS, Connection, attach_for_writing, open_engine, relations
from blackspot.warehouse.errors import DataError
from blackspot.warehouse.schema import PROJECT, definitions_digest
from blackspot.warehouse.staging import Scope, stage
from blackspot.warehouse.workspace import Cluster, Progress, Workspace, digest

NO_TESTS = "--exclude-resource-type=test"


def build(workspace: Workspace, target: Path, scopes: list[Scope], progress: Progress) -> dict[str, Path]:
    """Build and test the models of the kinds of data in scope. Returns the points that a cluster left, by dataset."""
    kinds = [f"path:models/{kind}" for kind in sorted({scope.dataset.kind for scope in scopes})]
    models = [*kinds, "path:models/loads", *(f"{kind}+1,path:models/dimensions" for kind in kinds)]
    command = ["build", "--exclude-resource-type=unit_test", "--select", *models]
    left = {}
    # dbt's profile names this in-memory database, so it is the same for every workspace and dbt's parse can be reused.
    with open_engine(workspace.scratch / "spill", name="blackspot") as connection:
        # Trying FSST on every text column slows the build, and saves only a sixth of the file.
        connection.execute("set disabled_compression_methods = 'fsst'")
        attach_for_writing(connection, target)
        try:
            stage(connection, workspace, scopes, progress)
            seeds = [] if "attributes" in relations(connection) else ["path:seeds"]
            if workspace.cluster:
                left = _build_on_spark(
                    connection, workspace, workspace.cluster, scopes, [*command, "path:seeds"], progress
                )
            settings = [*[NO_TESTS] * bool(left), *["--vars={from_spark: true}"] * bool(workspace.cluster)]
            run_dbt([*command, *seeds, *settings], "duckdb", workspace.scratch, progress)
        finally:
            connection.execute("drop schema if exists landed cascade; drop schema if exists from_spark cascade")
            connection.execute("detach warehouse")
    return left


def _build_on_spark(
    connection: Connection,
    workspace: Workspace,
    cluster: Cluster,
    scopes: list[Scope],
    command: list[str],
    progress: Progress,
) -> dict[str, Path]:
    """DuckDB's build then takes these tables' rows in place of computing them, and tests them if it gets them all."""
    from blackspot.warehouse.cluster.building import collect_from_spark, stage_on_spark

    progress("Starting Spark")
    built = stage_on_spark(connection, workspace, cluster, scopes)
    leaves = cluster.leaves_points and any(
        scope.dataset.kind == "trajectories" and scope.dataset.batches for scope in scopes
    )
    run_dbt([*command, *[NO_TESTS] * (not leaves)], "spark", workspace.scratch, progress)
    collect_from_spark(connection, built, POINTS if leaves else None)
    return {unquote(part.name.partition("=")[2]): part for part in built.glob(f"{POINTS}/dataset=*") if leaves}


def run_dbt(arguments: list[str], engine: str, scratch: Path, progress: Progress) -> None:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    def on_event(event: Any) -> None:
        if event.info.name == "LogStartLine":
            progress(
                f"Building and testing, {event.data.index} of {event.data.total}: {event.data.node_info.node_name[:50]}"
            )

    progress("Starting dbt")
    target = scratch / f"dbt-{engine}"
    target.mkdir(exist_ok=True)
    parsed = target / "partial_parse.msgpack"
    variables = [argument for argument in arguments if argument.startswith("--vars")]
    kept = (
        platformdirs.user_cache_path("blackspot")
        / f"dbt-{digest(definitions_digest(), PROJECT, engine, variables)}.msgpack"
    )
    with suppress(OSError):
        shutil.copyfile(kept, parsed)
    settings = {"project-dir": PROJECT, "profiles-dir": PROJECT, "target-path": target, "log-path": target}
    settings |= {"profile": "blackspot", "target": engine, "log-level": "none", "log-level-file": "none"}  # type: ignore[dict-item]
    flags = [f"--{name}={value}" for name, value in settings.items()]
    flags += [
        "--no-write-json",
        "--no-send-anonymous-usage-stats",
        "--no-version-check",
        "--indirect-selection=cautious",
    ]
    try:
        outcome: Any = dbtRunner(callbacks=[on_event]).invoke([*arguments, *flags])
    finally:
        DuckDBConnectionManager.close_all_connections()
    if not kept.exists():
        with suppress(OSError):
            kept.parent.mkdir(parents=True, exist_ok=True)
            Path(shutil.copyfile(parsed, kept.with_suffix(f".{os.getpid()}"))).replace(kept)
    if outcome.exception:
        raise DataError(f"The build could not start: {outcome.exception}")
    if not outcome.success:
        failed = [result for result in outcome.result if result.status in ("error", "fail")]
        raise DataError(
            "The build failed. " + " ".join(f"{r.node.name}: {str(r.message).strip()[:600]}" for r in failed)
        )
