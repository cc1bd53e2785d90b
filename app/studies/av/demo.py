"""A synthetic automated fleet on the synthetic roads of the other studies, and the miles that both fleets drove."""

from pathlib import Path

import numpy as np
import polars as pl

from blackspot.app.studies import synthetic_crashes
from blackspot.app.studies.base import Sample
from blackspot.warehouse.loading import LoadRequest

# How much likelier such a crash is to be the fleet's than a human driver's.
PLANTED = [
    (pl.col("speed_limit_kmh") <= 60, 5.0),
    (pl.col("junction") == "four-leg", 2.5),
    (pl.col("collision_type") == "rear-end", 3.0),
    (pl.col("severity") == "none", 2.0),
    (pl.col("weather").is_in(["rain", "snow"]), 0.4),
]
ROAD = ["junction", "median", "lanes", "grade", "curve", "speed_limit_kmh"]
KEPT = ["crash_id", "crashed_at", "light", "weather", "collision_type", "severity", "vehicles"]
HUMAN_CRASHES = 5_000
YEARS = range(2020, 2025)


def fleet(size: int = 700, *, seed: int = 0) -> pl.DataFrame:
    """The fleet's crashes. One in eight was in manual mode, and a fifth of the roads' details were never coded."""
    random = np.random.default_rng(seed)
    pool = synthetic_crashes.crashes(30 * size, seed=seed + 1, years=YEARS)
    odds = np.prod([np.where(pool.select(test).to_series(), factor, 1) for test, factor in PLANTED], axis=0)
    drawn = pool[np.sort(random.choice(pool.height, size, replace=False, p=odds / odds.sum()))]
    return drawn.select(
        pl.format("synthetic-av-{}", pl.int_range(1, size + 1)).alias("crash_id"),
        *KEPT[1:],
        *(pl.when(pl.Series(random.random(size) > 0.2)).then(name).alias(name) for name in ROAD),
        automation=pl.Series(random.choice(["ads", "human"], size, p=[7 / 8, 1 / 8])),
    )


def miles() -> pl.DataFrame:
    return pl.DataFrame(
        [(driver, year, each) for driver, each in (("ads", 30_000_000), ("human", 400_000_000)) for year in YEARS],
        ["automation", "year", "miles"],
        orient="row",
    )


def sample(folder: Path, seed: int) -> Sample:
    """The human side is a set of its own, small enough to fit in a moment."""
    tables = {
        ("crashes", "demo-av"): fleet(seed=seed),
        ("crashes", "demo-av-human"): synthetic_crashes.crashes(HUMAN_CRASHES, seed=seed + 2, years=YEARS).select(
            *KEPT, *ROAD
        ),
        ("miles", "demo-av-miles"): miles(),
    }
    for (_, name), table in tables.items():
        table.write_csv(folder / f"synthetic-{name}.csv")
    loads = [LoadRequest(format, [folder / f"synthetic-{name}.csv"], name) for format, name in tables]
    return Sample(loads, [("demo-av", {"human": "demo-av-human", "miles": "demo-av-miles", "seed": seed})])
