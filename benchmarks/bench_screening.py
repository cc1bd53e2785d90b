"""Snapping and screening crashes on road segments against GeoPandas, and the whole study."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
import shapely
from pyproj import Transformer

from benchmarks.cases import Case, faster, under_gb
from benchmarks.inputs import Run
from benchmarks.measure import Job, timed, timed_apart
from benchmarks.studies import study_cases
from blackspot.app.studies.base import Data
from blackspot.ml.screening import study
from blackspot.ml.screening.options import ScreeningOptions

UTM = "EPSG:32630"


def _city(crashes: int, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A crooked grid of 200 m blocks whose streets differ in danger, and crashes scattered 8 m about them."""
    segments = crashes // 10
    random, side = np.random.default_rng(seed), int(np.sqrt(segments / 2)) + 2
    nodes = np.stack(np.meshgrid(*[np.arange(side) * 200.0] * 2), -1) + random.normal(0, 20, (side, side, 2))
    nodes += (500_000, 5_900_000)
    start = np.vstack([nodes[:, :-1].reshape(-1, 2), nodes[:-1].reshape(-1, 2)])[:segments]
    end = np.vstack([nodes[:, 1:].reshape(-1, 2), nodes[1:].reshape(-1, 2)])[:segments]
    lines = np.stack([start, (start + end) / 2 + random.normal(0, 5, start.shape), end], axis=1)
    danger = random.gamma(1, 1, segments)
    on = random.choice(segments, crashes, p=danger / danger.sum())
    xy = start[on] + random.random((crashes, 1)) * (end - start)[on] + random.normal(0, 8, (crashes, 2))
    to_degrees = Transformer.from_crs(UTM, "EPSG:4326", always_xy=True).transform
    longitude, latitude = to_degrees(*xy.T)
    grade = random.choice(4, crashes, p=[0.01, 0.06, 0.33, 0.6])
    table = pl.DataFrame(
        {
            "crash_id": pl.int_range(crashes, eager=True).cast(pl.String),
            "year": random.integers(2019, 2025, crashes),
            "longitude": longitude,
            "latitude": latitude,
            "severity": pl.Series(["fatal", "serious", "minor", "none"]).gather(grade),
            "killed": (grade == 0).astype(int),
        }
    )
    shapes = shapely.transform(shapely.linestrings(lines), to_degrees, interleaved=False)
    return table, pl.DataFrame(
        {"road_id": np.arange(segments).astype(str), "geometry": shapely.to_wkb(shapes).tolist()}
    )


def _with_geopandas(crashes: pl.DataFrame, roads: pl.DataFrame) -> object:
    """Severity-weighted counts by nearest segment. It has no windows, tests, network or check on a later period."""
    import geopandas as gpd

    table = crashes.select("severity", "killed").to_pandas()
    table["score"] = table["severity"].map({"fatal": 10, "serious": 5, "minor": 2, "none": 1})
    points = gpd.points_from_xy(crashes["longitude"].to_numpy(), crashes["latitude"].to_numpy(), crs=4326)
    lines = gpd.GeoDataFrame(geometry=gpd.GeoSeries.from_wkb(roads["geometry"].to_numpy(), crs=4326)).to_crs(UTM)
    joined = gpd.sjoin_nearest(gpd.GeoDataFrame(table, geometry=points).to_crs(UTM), lines, max_distance=30)
    totals = joined.groupby("index_right").agg(n=("score", "size"), score=("score", "sum"), killed=("killed", "sum"))
    return totals.sort_values("score", ascending=False)


def _snap_and_screen(seed: int, size: int) -> Job:
    crashes, roads = _city(size, seed)
    return partial(study.run, crashes, ScreeningOptions(), roads=roads)


def _peer(seed: int, size: int) -> Job:
    return partial(_with_geopandas, *_city(size, seed))


def _study(data: Data) -> Job:
    return partial(study.run, data.rows("crashes"), ScreeningOptions())


def cases(run: Run) -> Iterator[Case]:
    job = "Snap and screen a million crashes on 100,000 segments"
    yield Case(
        "Snap and screen, ten crashes to a segment",
        "Python",
        run.sizes("crashes"),
        partial(timed_apart, _snap_and_screen, run.seed, repeats=2),
        "GeoPandas",
        lambda size: timed(_peer, run.seed, size, repeats=1 if size > 100_000 else 2),
        [faster(job, 2, "GeoPandas"), under_gb(job, 4)],
    )
    yield from study_cases(run, "screening", _study)
