from importlib.resources import files

import polars as pl
import pytest
import yaml

from blackspot.app.studies import synthetic_crashes


@pytest.fixture(scope="module")
def crashes():
    return synthetic_crashes.crashes(30_000)


def test_the_seed_decides_everything():
    assert synthetic_crashes.crashes(500, seed=3).equals(synthetic_crashes.crashes(500, seed=3))
    assert not synthetic_crashes.crashes(500, seed=3).equals(synthetic_crashes.crashes(500, seed=4))


def test_columns_and_values_are_those_of_the_warehouse(crashes):
    project = files("blackspot.dbt_project")
    vocabulary = pl.read_csv((project / "seeds/crash_vocabulary.csv").read_bytes())
    source = yaml.safe_load((project / "models/crashes/_sources.yml").read_text())["sources"][0]["tables"][0]
    declared = {column["name"]: column.get("meta", {}) for column in source["columns"]}
    for column in crashes:
        meta = declared[column.name]
        if "vocabulary" in meta:
            assert set(column.drop_nulls()) <= set(vocabulary.filter(attribute=meta["vocabulary"])["value"])
        if "range" in meta:
            assert column.is_between(*map(float, meta["range"])).all()


def test_counts_agree_with_severity(crashes):
    assert (crashes["killed"] > 0).equals(crashes["severity"] == "fatal")
    assert (crashes["injured"] >= crashes["seriously_injured"]).all()
    assert crashes.filter(severity="none")["injured"].sum() == 0


def test_time_and_weather_look_real(crashes):
    assert crashes["crashed_at"].is_sorted()
    assert crashes.select("year", "month").n_unique() == 60
    assert crashes["hour"].mode().item() in (15, 16, 17)
    assert crashes.filter(weather="snow", month=7).is_empty()
    assert crashes.filter(hour=1, light="daylight").is_empty()


def test_batches_join_up(monkeypatch):
    monkeypatch.setattr(synthetic_crashes, "BATCH", 400)
    assert synthetic_crashes.crashes(1001)["crash_id"].n_unique() == 1001


@pytest.mark.parametrize("size", [0, 10_000_001])
def test_a_size_out_of_range_is_refused(size):
    with pytest.raises(ValueError, match="1 to 10,000,000"):
        synthetic_crashes.crashes(size)
