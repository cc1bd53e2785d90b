"""Synthetic files and the workspaces that hold them. Each is made once in a run, and what that cost is kept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl

from benchmarks.measure import Cost, blackspot
from benchmarks.synthetic_crss import write_accidents
from blackspot.app.studies import synthetic_crashes
from blackspot.app.studies.av.demo import fleet
from blackspot.ml.driving.simulation import LANE_M, simulate_merge
from blackspot.ml.duration.synthetic import synthetic_incidents

T = TypeVar("T")
SMALL, USUAL, TEN_TIMES = 5_000, 100_000, 1_000_000
POINTS_PER_CRASH = 10
STEP_S, TILE_S, CLEARING_S = 0.1, 600, 70
PARTY = ["vehicle_type", "vehicle_movement", "driver_sex", "driver_age_band", "driving_experience", "licence_class"]


class Skipped(Exception):
    """This machine lacks something that a whole benchmark needs."""


@dataclass(frozen=True)
class Run:
    folder: Path
    seed: int
    scale: float
    real: Path | None
    """The folder of published files."""

    def scaled(self, *sizes: int, least: int = SMALL) -> tuple[int, ...]:
        return tuple(max(min(size, least), round(size * self.scale)) for size in sizes)

    def sizes(self, kind: str) -> tuple[int, ...]:
        """Small, usual and ten times that."""
        return tuple(size * _rows_per_crash(kind) for size in self.scaled(SMALL, USUAL, TEN_TIMES))


class Loaded(NamedTuple):
    workspace: Path
    cost: Cost


def once(make: Callable[..., T]) -> Callable[..., T]:
    """Like `cache`, but a failure is kept too, or each case that needs the input would wait for it again."""

    @cache
    def outcome(*arguments: Any) -> T | Exception:
        try:
            return make(*arguments)
        except Exception as error:
            return error

    @wraps(make)
    def made(*arguments: Any) -> T:
        if isinstance(value := outcome(*arguments), Exception):
            raise value
        return value

    return made


def _rows_per_crash(kind: str) -> int:
    return POINTS_PER_CRASH if kind == "trajectories" else 1


def seed_table(name: str) -> pl.DataFrame:
    return pl.read_csv((files("blackspot.dbt_project") / "seeds" / f"{name}.csv").read_bytes())


def _crash_tables(size: int, seed: int) -> dict[str, pl.DataFrame]:
    """Each crash has the vehicle at fault, most have a second one, and each vehicle has its driver."""
    crashes, random = synthetic_crashes.crashes(size, seed=seed), np.random.default_rng(seed)
    others = crashes.select("crash_id", "vehicles").hstack(crashes.select(PARTY).sample(size, shuffle=True, seed=seed))
    first = crashes.select("crash_id", *PARTY, vehicle_id=1, is_at_fault=True)
    second = others.filter(pl.col("vehicles") > 1).select("crash_id", *PARTY, vehicle_id=2, is_at_fault=False)
    vehicles = pl.concat([first, second])
    people = vehicles.join(crashes.select("crash_id", "severity"), on="crash_id", maintain_order="left").select(
        "crash_id",
        "vehicle_id",
        person_id="vehicle_id",
        role=pl.lit("driver"),
        sex="driver_sex",
        injury=pl.when("is_at_fault").then(pl.col("severity").cast(pl.String)).otherwise(pl.lit("none")),
        age=random.integers(17, 90, vehicles.height),
    )
    return {"crashes": crashes, "vehicles": vehicles, "people": people}


def _sites(size: int, seed: int) -> pl.DataFrame:
    random, count = np.random.default_rng(seed), size // 5
    aadt, length_km = random.lognormal(8.5, 0.8, count).round(), random.uniform(0.1, 3, count).round(3)
    mean = aadt**0.8 * length_km / 1000 * random.gamma(2, 1 / 2, count)
    sites = pl.DataFrame({"aadt": aadt.astype(int), "length_km": length_km}).with_row_index("site_id")
    sites = sites.with_columns(route=pl.format("Synthetic route {}", pl.col("site_id") // 100))
    return pl.concat(sites.with_columns(year=year, crashes=random.poisson(mean)) for year in range(2020, 2025))


@once
def _traffic(seed: int) -> pl.DataFrame:
    points = simulate_merge(TILE_S, seed=seed, step_s=STEP_S).rename({"style": "vehicle_class"})
    return points.with_columns(
        pl.col("x_m", "y_m").round(3), lane=(pl.col("y_m") / LANE_M).round().clip(0).cast(pl.Int64)
    )


def recording(size: int, seed: int) -> pl.LazyFrame:
    """One recording of this many points: ten simulated minutes at a merge, again and again with new ids."""
    tile = _traffic(seed)
    return pl.concat(
        tile.head(size - start)
        .lazy()
        .with_columns((pl.col("time_s") + n * (TILE_S + CLEARING_S)).round(1), pl.col("vehicle_id") + f"-{n}")
        for n, start in enumerate(range(0, size, tile.height))
    )


GENERATORS: dict[str, Callable[[int, int], dict[str, pl.DataFrame | pl.LazyFrame]]] = {
    "crashes": _crash_tables,
    "incidents": lambda size, seed: {"incidents": synthetic_incidents(size, seed=seed)},
    "trajectories": lambda size, seed: {"points": recording(size, seed)},
    "sites": lambda size, seed: {"sites": _sites(size, seed)},
}


@once
def csv_files(run: Run, kind: str, size: int) -> Path:
    """A folder of CSV files. The kind is a key of `GENERATORS`, or crss."""
    (folder := run.folder / f"{kind}-{size}").mkdir()
    if kind == "crss":
        return write_accidents(folder / "accident.csv", size, run.seed).parent
    for name, table in GENERATORS[kind](size, run.seed).items():
        table.lazy().sink_csv(folder / f"{name}.csv", datetime_format="%Y-%m-%d %H:%M")
    return folder


@once
def parquet_points(run: Run, size: int) -> Path:
    recording(size, run.seed).sink_parquet(path := run.folder / f"points-{size}.parquet")
    return path


@once
def _parse_dbt_project(run: Run) -> None:
    """An installation does this on its first load, which only the demo's benchmark should pay for."""
    blackspot(run.folder / "first", "load", "sites", csv_files(run, "sites", 100), "--dataset", "sites")


@once
def loaded(run: Run, kind: str, size: int) -> Loaded:
    """The dataset takes the kind's name. The four general kinds share one workspace a size, as an agency's would."""
    _parse_dbt_project(run)
    workspace = run.folder / ("survey" if kind == "crss" else "agency") / str(size // _rows_per_crash(kind))
    return Loaded(workspace, blackspot(workspace, "load", kind, csv_files(run, kind, size), "--dataset", kind))


@once
def with_fleet(run: Run, size: int) -> Path:
    """The workspace of this many crashes, with the dataset `fleet`: one automated crash to a hundred of them."""
    workspace = loaded(run, "crashes", size).workspace
    fleet(max(size // 100, 500), seed=run.seed).write_csv(path := run.folder / f"fleet-{size}.csv")
    blackspot(workspace, "load", "crashes", path, "--dataset", "fleet")
    return workspace
