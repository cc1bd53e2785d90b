"""Analysts' usual queries on the wide views, against pandas with the same columns already in memory."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.bench_crss import SIZES
from benchmarks.cases import Case, faster
from benchmarks.inputs import Run, loaded, once
from benchmarks.measure import Cost, Job, timed, timed_apart
from blackspot.warehouse.database import connect
from blackspot.warehouse.workspace import Workspace

SEVERE = ["fatal", "serious"]
_OPEN = ExitStack()
"""Holds the connection until the process that times a query ends."""


class Query(NamedTuple):
    kind: str
    name: str
    sql: str
    """Its last column is the figure, whose total must be the same in pandas."""
    columns: dict[str, str]
    """The columns that pandas is given, by view."""
    in_pandas: Callable[..., pd.Series]


def _by(frame: pd.DataFrame, *columns: str) -> "pd.api.typing.DataFrameGroupBy":
    return frame.groupby(list(columns), dropna=False, observed=True, sort=False)


QUERIES = [
    Query(
        "crss",
        "Survey: weighted crashes by weather and severity",
        "select weather, severity, sum(weight) from crashes group by all",
        {"crashes": "weather, severity, weight"},
        lambda f: _by(f, "weather", "severity")["weight"].sum(),
    ),
    Query(
        "crss",
        "Survey: severe crashes in the dark, by hour",
        """select hour, sum(weight) from crashes
        where light_group = 'dark' and severity in ('fatal', 'serious') group by all""",
        {"crashes": "hour, weight, light_group, severity"},
        lambda f: _by(f[(f["light_group"] == "dark") & f["severity"].isin(SEVERE)], "hour")["weight"].sum(),
    ),
    Query(
        "crss",
        "Survey: share of rear-ends by junction and month",
        "select junction, month, count_if(collision_type = 'rear-end') / count(*) from crashes group by all",
        {"crashes": "junction, month, collision_type"},
        lambda f: _by(f.assign(share=f["collision_type"] == "rear-end"), "junction", "month")["share"].mean(),
    ),
    Query(
        "crashes",
        "Deaths by year and cause",
        "select year, cause, sum(killed) from crashes where dataset = 'crashes' group by all",
        {"crashes": "year, cause, killed"},
        lambda f: _by(f, "year", "cause")["killed"].sum(),
    ),
    Query(
        "crashes",
        "The 20 sites with most severe crashes",
        """select site_id, count(*) from crashes where dataset = 'crashes' and severity in ('fatal', 'serious')
        group by all order by 2 desc limit 20""",
        {"crashes": "site_id, severity"},
        lambda f: f.loc[f["severity"].isin(SEVERE), "site_id"].value_counts().head(20),
    ),
    Query(
        "crashes",
        "Vehicles at fault by type and driver's age",
        "select vehicle_type, driver_age_band, count(*) from vehicles where is_at_fault group by all",
        {"vehicles": "vehicle_type, driver_age_band, is_at_fault"},
        lambda f: _by(f[f["is_at_fault"]], "vehicle_type", "driver_age_band").size(),
    ),
    Query(
        "crashes",
        "People's mean age by sex and injury",
        "select sex, injury, avg(age) from people group by all",
        {"people": "sex, injury, age"},
        lambda f: _by(f, "sex", "injury")["age"].mean(),
    ),
    Query(
        "crashes",
        "Injured people by their crash's light (a join)",
        "select light, count(*) from people join crashes using (dataset, crash_id) where injury != 'none' group by all",
        {"people": "crash_id, injury", "crashes": "crash_id, light"},
        lambda people, crashes: _by(people[people["injury"] != "none"].merge(crashes, on="crash_id"), "light").size(),
    ),
    Query(
        "incidents",
        "Median duration by incident type and road",
        "select incident_type, road, median(duration_min) from incidents group by all",
        {"incidents": "incident_type, road, duration_min"},
        lambda f: _by(f, "incident_type", "road")["duration_min"].median(),
    ),
    Query(
        "incidents",
        "Incidents over an hour, by weather and hour",
        "select weather, hour, count(*) from incidents where duration_min > 60 group by all",
        {"incidents": "weather, hour, duration_min"},
        lambda f: _by(f[f["duration_min"] > 60], "weather", "hour").size(),
    ),
    Query(
        "trajectories",
        "Points by lane and vehicle class",
        "select lane, vehicle_class, count(*) from trajectory_points group by all",
        {"trajectory_points": "lane, vehicle_class"},
        lambda f: _by(f, "lane", "vehicle_class").size(),
    ),
    Query(
        "trajectories",
        "Each vehicle's time in view",
        "select recording, vehicle_id, max(time_s) - min(time_s) from trajectory_points group by all",
        {"trajectory_points": "recording, vehicle_id, time_s"},
        lambda f: _by(f, "recording", "vehicle_id")["time_s"].agg(["min", "max"]).eval("max - min"),
    ),
    Query(
        "sites",
        "Crashes per million vehicle-km, by route",
        "select route, 1e6 * sum(crashes) / sum(365 * length_km * aadt) from sites group by all",
        {"sites": "route, crashes, aadt, length_km"},
        lambda f: (
            _by(f.assign(km=365 * f["length_km"] * f["aadt"]), "route")[["crashes", "km"]]
            .sum()
            .pipe(lambda totals: 1e6 * totals["crashes"] / totals["km"])
        ),
    ),
]


def _in_sql(workspace: Path, sql: str) -> Job:
    connection = _OPEN.enter_context(connect(Workspace.at(workspace)))
    return lambda: float(np.nansum(connection.sql(sql).to_arrow_table().columns[-1].cast("double").to_numpy()))


def _with_text_as(frame: pd.DataFrame, dtype: str) -> pd.DataFrame:
    """Ids are never categories."""
    text = frame.select_dtypes(["category", "object", "string"]).columns
    return frame.astype(dict.fromkeys(text, "str")).astype(dict.fromkeys(text.difference(["crash_id"]), dtype))


def _in_pandas(workspace: Path, query: Query, dtype: str) -> Job:
    with connect(Workspace.at(workspace)) as connection:
        selects = (
            f"select {names} from {view} where dataset = '{query.kind}'" for view, names in query.columns.items()
        )
        frames = [_with_text_as(connection.sql(select).df(), dtype) for select in selects]
    return lambda: float(query.in_pandas(*frames).sum())


@once
def _ours(run: Run, kind: str, sql: str, size: int) -> Cost:
    return timed_apart(_in_sql, loaded(run, kind, size).workspace, sql, repeats=5)


def _theirs(run: Run, query: Query, dtype: str, size: int) -> Cost:
    return timed(_in_pandas, loaded(run, query.kind, size).workspace, query, dtype, repeats=3)


def cases(run: Run) -> Iterator[Case]:
    goals = [faster("Usual queries on the wide views, at the largest size", 5, "pandas in memory")]
    for query in QUERIES:
        sizes = run.scaled(*SIZES) if query.kind == "crss" else run.sizes(query.kind)
        ours, theirs = partial(_ours, run, query.kind, query.sql), partial(_theirs, run, query)
        yield Case(query.name, "SQL", sizes, ours, "pandas", partial(theirs, "str"), goals, must_agree=True)
        categorical = partial(theirs, "category")
        yield Case("The same", "SQL", sizes[-1:], ours, "pandas, categoricals", categorical, must_agree=True)
