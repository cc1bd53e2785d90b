"""The crash models on rows small enough to work out by hand, and the survey mart against the Python estimator."""

import re
import shutil

import numpy as np
import polars as pl
import pytest
from scipy import stats

from blackspot.app import pipeline
from blackspot.warehouse import schema
from blackspot.warehouse.loading import LoadRequest

FILES = {
    "crashes.csv": """crash_id,crashed_at,killed,seriously_injured,injured,latitude,longitude,curve_radius_m,grade_pct
own,2023-12-31 23:30,1,0,0,51.5,-1,500,-4
counted,2023-07-03 07:00,,,,-33.9,151.2,,
bare,,,,,0,0,,
parked,2023-01-02 12:00,0,0,3,51.5,,,0
grave,2024-03-01 03:00,2,5,5,,,,
""",
    "vehicles.csv": """crash_id,vehicle_id,is_at_fault,is_in_transport,vehicle_type,speed_limit_kmh
own,1,no,yes,car,50
own,2,yes,yes,bus,100
counted,10,,,van,
counted,9,,,moped,
parked,1,,no,car,
parked,2,,yes,heavy truck,
""",
    "people.csv": """crash_id,person_id,vehicle_id,role,injury,is_injured,sex,age
own,1,1,driver,fatal,,male,40
own,2,2,driver,fatal,,female,19
counted,1,9,driver,serious,,male,70
counted,2,,pedestrian,possible,,,
counted,3,10,driver,,yes,female,30
""",
}


@pytest.fixture(scope="module")
def survey():
    random = np.random.default_rng(3)
    size = 600
    return pl.DataFrame(
        {
            "crash_id": range(size),
            "year": random.choice([2021, 2022], size),
            "stratum": random.integers(0, 4, size),
            "psu": random.integers(0, 3, size),
            "weight": random.uniform(1, 200, size),
            "killed": random.poisson(0.1, size),
            "weather": random.choice(["clear", "rain", "fog", ""], size, p=[0.6, 0.28, 0.02, 0.1]),
        }
    )


@pytest.fixture(scope="module")
def blackspot(new_blackspot, tmp_path_factory, survey):
    folder, blackspot = tmp_path_factory.mktemp("hand"), new_blackspot()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    survey.write_csv(sample := tmp_path_factory.mktemp("survey") / "survey.csv")
    blackspot("load", "crashes", sample, "--dataset", "survey", "--no-build")
    blackspot("load", "crashes", folder, "--dataset", "hand")
    return blackspot


def by_crash(blackspot, columns):
    return {
        row[0]: row[1:] for row in blackspot.rows(f"select crash_id, {columns} from crashes where dataset = 'hand'")
    }


def test_casualties_are_the_crash_rows_own_else_counted_else_unknown(blackspot):
    assert by_crash(blackspot, "killed, seriously_injured, injured, severity, casualty_grade") == {
        "own": (1, 0, 0, "fatal", 2),
        "counted": (0, 1, 3, "serious", 1),
        "bare": (None, None, None, None, None),
        "parked": (0, 0, 3, "minor", 1),
        "grave": (2, 5, 5, "fatal", 3),
    }
    assert blackspot.value("select records from data_quality where finding like 'totals differ%'") == 1


def test_the_party_is_the_one_at_fault_else_the_lowest_numbered_in_transport(blackspot):
    found = by_crash(blackspot, "party_basis, vehicle_type, vehicle_class, driver_sex, driver_age_band, speed_band")
    assert found["own"] == ("at fault", "bus", "heavy vehicle", "female", "18 to 30", "90 km/h or more")
    assert found["counted"] == ("first vehicle", "moped", "powered two-wheeler", "male", "65 and over", None)
    assert found["parked"][:2] == ("first vehicle", "heavy truck")
    assert found["bare"] == ("crash record", None, None, None, None, None)


def test_time_and_place(blackspot):
    found = by_crash(blackspot, "year, weekday, time_band, season, longitude, alignment, has_pedestrian")
    assert found["own"] == (2023, 7, "evening", "winter", -1, "curve on a slope", False)
    assert found["counted"] == (2023, 1, "morning peak", "winter", 151.2, None, True)
    assert found["bare"] == (None,) * 7
    assert by_crash(blackspot, "latitude")["parked"] == (None,)


def test_totals_keep_crashes_of_unknown_year_and_a_full_count_has_no_error(blackspot):
    totals = "select year, crashes, killed, crashes_se from crash_totals where dataset = 'hand' and severity = 'all'"
    assert blackspot.rows(f"{totals} order by year") == [(2023, 3, 1, None), (2024, 1, 2, None), (None, 1, None, None)]


def standard_error(survey, values):
    """The textbook estimator: the spread of unit totals within each stratum."""
    units = survey.with_columns(y=values * pl.col("weight")).group_by("stratum", "psu").agg(pl.col("y").sum())
    return units.group_by("stratum").agg(pl.col("y").var() * pl.len())["y"].sum() ** 0.5


@pytest.mark.parametrize("period", ["2021", "all"])
@pytest.mark.parametrize("weather", ["rain", "fog"])
def test_design_based_intervals(blackspot, survey, period, weather):
    rows = survey.filter(pl.lit(period == "all") | (pl.col("year") == 2021))
    (row,) = blackspot.sql(
        f"from crash_summary where dataset = 'survey' and period = '{period}' and value = '{weather}'"
    )
    inside, known = (rows["weather"] == weather).cast(int), (rows["weather"] != "").cast(int)
    total, base = (inside * rows["weight"]).sum(), (known * rows["weight"]).sum()
    t = stats.t.ppf(0.975, 12 - 4)
    assert row["crashes"] == pytest.approx(total)
    assert row["crashes_upper"] == pytest.approx(total + t * standard_error(rows, inside), rel=1e-4)
    assert row["killed_se"] == pytest.approx(standard_error(rows, inside * rows["killed"]))
    share_error = standard_error(rows, (inside - known * total / base) / base)
    assert row["crash_share_upper"] == pytest.approx(total / base + t * share_error, rel=1e-4)


@pytest.mark.parametrize("dimension", ["driver", "vehicle", "road", "weather", "time", "crash_type"])
def test_the_fact_repeats_its_dimensions_exactly(blackspot, dimension):
    members = blackspot.sql(f"from dim_{dimension} order by all")
    assert blackspot.sql(f"select distinct {', '.join(members[0])} from fct_crash order by all") == members


def test_words_sort_compare_and_mix_as_text_does(blackspot):
    hand = "from crashes where dataset = 'hand'"
    kinds = [row[0] for row in blackspot.rows(f"select vehicle_type {hand} and vehicle_type is not null order by 1")]
    assert kinds == ["bus", "heavy truck", "moped"]
    assert blackspot.value(f"select count(*) {hand} and coalesce(vehicle_type, 'unknown') > 'c'") == 4
    assert blackspot.value(f"select count(*) {hand} and vehicle_type in ('no such word', 'bus')") == 1


def test_loading_incidents_builds_nothing_of_the_crashes(blackspot, new_blackspot, tmp_path):
    copy = new_blackspot(shutil.copytree(blackspot.workspace.root, tmp_path / "copy"))
    (points := tmp_path / "points.csv").write_text("vehicle_id,time_s,x_m,y_m\na,0,0,0\na,1,20,0\n")
    (log := tmp_path / "log.csv").write_text("incident_id,occurred_at,weather\n1,2024-03-01 03:00,rain\n")
    copy("load", "trajectories", points, "--dataset", "road")
    steps = []
    pipeline.load(copy.workspace, LoadRequest("incidents", [log], "log"), steps.append)
    built = {step.rpartition(": ")[2] for step in steps}
    assert "fct_incident" in built
    assert not built & {path.stem for path in schema.PROJECT.glob("models/[ct]*/*.sql")}
    assert copy.rows("select count(*), count(distinct weather) from dim_weather") == [(4, 3)]


def test_every_attribute_is_a_column_and_everything_has_a_comment(blackspot):
    columns = "duckdb_columns() where database_name = 'warehouse'"
    assert not blackspot.rows(
        f"select attribute from attributes except select column_name from {columns} and table_name = 'crashes'"
    )
    assert not blackspot.rows(f"select table_name, column_name from {columns} and comment is null")
    for catalog in ("duckdb_tables()", "duckdb_views()"):
        assert not blackspot.rows(f"from {catalog} where database_name = 'warehouse' and comment is null")


def test_models_avoid_what_spark_lacks():
    unportable = re.compile(r"::|\b(varchar|strftime|strptime|exclude|dayofweek|isodow|quantile_cont)\b|\w // \w", re.I)
    files = [*schema.PROJECT.glob("models/**/*.sql"), *schema.PROJECT.glob("tests/**/*.sql")]
    assert len(files) > 20
    assert not [(path.name, match[0]) for path in files if (match := unportable.search(path.read_text()))]
