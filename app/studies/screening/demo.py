"""A synthetic town with planted black spots and a finished project. No row describes a real road or crash."""

from pathlib import Path

import numpy as np
import polars as pl
import shapely

from blackspot.app.studies import synthetic_crashes
from blackspot.app.studies.base import Sample
from blackspot.app.studies.screening.geojson import to_geojson
from blackspot.ml.screening.roads import to_wkt
from blackspot.warehouse.loading import LoadRequest

YEARS, BUILT, TRUE_CMF = range(2019, 2025), 2021, 0.7
STREETS, BLOCK_M = 15, 400
CENTRE, METRES_PER_DEGREE = np.array([-100.5, 41.3]), np.array([83_700, 111_060])
PLANTED = {
    # A segment, and what its 70 extra crashes have in common.
    "S7-6": (pl.col("collision_type") == "pedestrian") & pl.col("light").cast(pl.String).str.starts_with("dark"),
    "A3-10": (pl.col("collision_type") == "fixed object") & (pl.col("surface_condition") == "wet"),
    "A11-4": (pl.col("cause") == "failure to yield") & (pl.col("vehicle_movement") == "turning left"),
}
PLACE_COLUMNS = "crash_id", "site_id", "route", "km_post", "street", "latitude", "longitude"


def _segments(random: np.random.Generator) -> tuple[pl.DataFrame, np.ndarray]:
    """A bent grid of streets and avenues: each block's row, and its two ends in metres."""
    x, y = np.meshgrid(*[(np.arange(STREETS) - STREETS // 2) * float(BLOCK_M)] * 2)
    nodes = np.stack([1.3 * x + 250 * np.sin(y / 1300), y + 200 * np.sin(x / 1100)], -1) + random.normal(
        0, 20, (*x.shape, 2)
    )
    rows, ends = [], []
    for kind, grid in (("Street", nodes), ("Avenue", nodes.swapaxes(0, 1))):
        for road in range(STREETS):
            traffic = random.uniform(9000, 18000) if road % 4 == 3 else random.uniform(1200, 4500)
            margin = 0 if road % 4 == 3 else abs(road - STREETS // 2) // 2
            for block in range(margin, STREETS - 1 - margin):
                rows.append(
                    (f"{kind[0]}{road}-{block}", f"Synthetic {kind} {road}", round(traffic * random.uniform(0.8, 1.2)))
                )
                ends.append(grid[road, block : block + 2])
    length_km = np.linalg.norm(np.diff(ends, axis=1)[:, 0], axis=1) / 1000
    segments = pl.DataFrame(rows, ["site_id", "name", "aadt"], orient="row").with_columns(length_km=length_km.round(3))
    return segments, np.array(ends)


def sample(folder: Path, seed: int) -> Sample:
    random = np.random.default_rng(seed)
    segments, ends = _segments(random)
    planted = [segments["site_id"].index_of(site_id) for site_id in PLANTED]
    mean = (
        segments["aadt"].to_numpy() ** 0.8 * segments["length_km"].to_numpy() / 130 * random.gamma(8, 1 / 8, len(ends))
    )
    counts = {year: random.poisson(mean) for year in YEARS}
    # The project went to the sites with the worst first year, so a naive before and after overstates it.
    worst = np.argsort(-(counts[YEARS[0]] + counts[YEARS[1]]) / segments["aadt"].to_numpy() ** 0.8, kind="stable")
    treated = [row for row in worst.tolist() if row not in planted][:30]
    pool = synthetic_crashes.crashes(60_000, seed=seed, years=YEARS).drop(PLACE_COLUMNS)
    parts = []
    for year, count in counts.items():
        count[treated] = random.binomial(count[treated], TRUE_CMF if year > BUILT else 1)
        on = np.repeat(np.arange(len(ends)), count)
        drawn = pool.filter(year=year).sample(len(on), seed=seed, shuffle=True)
        parts.append(drawn.with_columns(on=on, along=random.random(len(on))))
    for row, pattern in zip(planted, PLANTED.values(), strict=True):
        drawn = pool.filter(pattern).sample(70, seed=seed)
        parts.append(drawn.with_columns(on=np.full(70, row), along=random.normal(0.5, 0.07, 70)))
    crashes = pl.concat(parts).sort("crashed_at", maintain_order=True)
    on, along = crashes["on"].to_numpy(), crashes["along"].to_numpy()[:, None]
    metres = ends[on, 0] * (1 - along) + ends[on, 1] * along + random.normal(0, 4, (len(on), 2))
    longitude, latitude = (CENTRE + metres / METRES_PER_DEGREE).round(6).T
    has_position = pl.lit(random.random(len(on)) > 0.02)
    crashes = crashes.drop("on", "along").with_columns(
        crash_id=pl.format("synthetic-{}", pl.int_range(1, pl.len() + 1)),
        street=segments["name"].gather(on),
        road_type=np.where(segments["aadt"].gather(on) > 6000, "arterial", "local"),
        area_type=pl.lit("urban"),
        latitude=pl.when(has_position).then(pl.lit(latitude)),
        longitude=pl.when(has_position).then(pl.lit(longitude)),
    )

    names = "town-crashes.csv", "town-sites.csv", "town-roads.geojson", "town-projects.csv"
    crash_file, site_file, road_file, project_file = (folder / f"synthetic-{name}" for name in names)
    crashes.write_csv(crash_file)
    segments.join(pl.DataFrame({"year": YEARS}), how="cross").write_csv(site_file)
    lines = to_wkt(shapely.linestrings(CENTRE + ends / METRES_PER_DEGREE))
    road_file.write_bytes(to_geojson(segments.select("site_id", "name", geometry=lines)))
    segments[treated].select("site_id", built=BUILT).write_csv(project_file)
    priced = {"cmf": 0.75, "cost": 400_000, "crash_cost": 30_000}
    return Sample(
        [LoadRequest("crashes", [crash_file], "demo-town"), LoadRequest("sites", [site_file], "demo-town-sites")],
        [
            ("demo-town", {"roads": road_file}),
            ("demo-town-sites", {"crashes": "demo-town", "roads": road_file, "projects": project_file, **priced}),
        ],
    )
