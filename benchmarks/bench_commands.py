"""The everyday commands, on the workspaces of CRSS-shaped crashes."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.baselines import bare_duckdb, importing
from benchmarks.bench_crss import FULL, SIZES
from benchmarks.bench_load import load
from benchmarks.cases import Case
from benchmarks.inputs import Run, csv_files, loaded, once
from benchmarks.measure import Cost, blackspot, script
from benchmarks.synthetic_crss import write_accidents

TOTALS = "select weather, severity, sum(weight) from crashes group by all"
SCRIPT = "a DuckDB script"
EXPORTED = "select crash_id, year, month, hour, severity, weather, light, junction, weight from crashes limit {}"
IN_PANDAS = {"csv": "to_csv(path)", "parquet": "to_parquet(path)", "xlsx": "to_excel(path, engine='xlsxwriter')"}


def _workspace(run: Run, size: int) -> Path:
    return loaded(run, "crss", size).workspace


def _ask(run: Run, *words: object, repeats: int = 2) -> Callable[[int], Cost]:
    return lambda size: blackspot(_workspace(run, size), *words, repeats=repeats)


def _export(run: Run, suffix: str, rows: int) -> Cost:
    workspace = _workspace(run, run.scaled(*SIZES)[-1])
    return blackspot(workspace, "sql", EXPORTED.format(rows), "--output", run.folder / f"export.{suffix}")


def _export_with_pandas(run: Run, suffix: str, rows: int) -> Cost:
    database = str(_workspace(run, run.scaled(*SIZES)[-1]) / "warehouse.duckdb")
    return script(
        f"import duckdb; path = {str(run.folder / f'export.{suffix}')!r}\n"
        f"duckdb.connect({database!r}, read_only=True).sql({EXPORTED.format(rows)!r}).df().{IN_PANDAS[suffix]}"
    )


@once
def _changing(run: Run, size: int) -> Path:
    """A copy, with a folder of its own as a further source, so that other benchmarks' workspaces stay as loaded."""
    workspace = shutil.copytree(_workspace(run, size), run.folder / f"changing-{size}" / "workspace")
    (inbox := workspace.with_name("inbox")).mkdir()
    write_accidents(inbox / "accident.csv", 100, run.seed, year=2022)
    blackspot(workspace, "load", "crss", inbox, "--no-build")
    return workspace


def _refresh(run: Run, size: int) -> Cost:
    workspace = _changing(run, size)
    write_accidents(workspace.with_name("inbox") / "accident.csv", 200, run.seed + 1, year=2022)
    return blackspot(workspace, "refresh")


def _correct(run: Run, size: int) -> Cost:
    (path := run.folder / "corrections.csv").write_text("crash_id,weather\n202100000001,fog\n")
    return blackspot(_changing(run, size), "correct", path, "--dataset", "crss")


def cases(run: Run) -> Iterator[Case]:
    sizes, full = run.scaled(*SIZES), partial(load, run, "crss")
    yield Case("`--help`", "CLI", sizes[:1], _ask(run, "--help"), "importing Typer", lambda _: importing("typer"))
    yield Case("`status`", "CLI", sizes, _ask(run, "status"))
    bare = lambda size: bare_duckdb(_workspace(run, size), TOTALS, repeats=2)  # noqa: E731
    yield Case("`sql`: totals by weather and severity", "CLI", sizes, _ask(run, "sql", TOTALS), SCRIPT, bare)
    for suffix, rows in {"csv": (1_000, 1_000_000), "parquet": (1_000, 1_000_000), "xlsx": (1_000, 30_000)}.items():
        ours, theirs = partial(_export, run, suffix), partial(_export_with_pandas, run, suffix)
        yield Case(f"`sql --output` as .{suffix}", "CLI", run.scaled(*rows), ours, f"{SCRIPT} with pandas", theirs)
    yield Case("`report`", "CLI", sizes, _ask(run, "report", "--output", run.folder / "report.html", repeats=1))
    draft = lambda size: blackspot(run.folder, "map", csv_files(run, "incidents", size) / "incidents.csv")  # noqa: E731
    yield Case("`map` an incident log", "CLI", run.sizes("incidents"), draft)
    yield Case("`refresh`, 200 crashes changed", "CLI", sizes[1:2], partial(_refresh, run), FULL, full)
    yield Case("`correct` a crash", "CLI", sizes[1:2], partial(_correct, run), FULL, full)
    yield Case(
        "`remove`", "CLI", sizes[1:2], lambda size: blackspot(_changing(run, size), "remove", "crss"), FULL, full
    )
