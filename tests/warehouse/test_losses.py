"""Files and sequences of loads that could lose or invent a crash without anyone noticing."""

import random

import polars as pl
import pytest

from blackspot.app import pipeline
from blackspot.ml.study import silent
from blackspot.warehouse.errors import DataError
from blackspot.warehouse.files import delimited, landing
from blackspot.warehouse.loading import LoadRequest
from blackspot.warehouse.manifest import Manifest


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@pytest.fixture
def load(blackspot, folder):
    """Loads the folder without a build, and gives the labels of the files that count."""

    def run(**options):
        pipeline.load(blackspot.workspace, LoadRequest("crashes", [folder], "t", **options), silent, build=False)
        return [batch.files[0].label for batch in Manifest.read(blackspot.workspace).datasets[0].batches]

    return run


def crashes(ids, year=2023):
    return "crash_id,crashed_at,killed\n" + "".join(f"{n},{year}-03-01,1\n" for n in ids)


def test_people_numbered_within_their_vehicle_stay_apart(folder, mapped_rows):
    (folder / "crashes.csv").write_text(crashes([1]))
    (folder / "people.csv").write_text("crash_id,vehicle_id,person_id,injury\n1,1,1,fatal\n1,2,1,none\n")
    assert mapped_rows("crashes", folder)["people"]["person_id"].to_list() == ["1-1", "2-1"]


def test_files_pair_up_by_the_words_in_their_names(folder, mapped_rows):
    for month in ("jan", "feb"):
        (folder / f"crashes_{month}.csv").write_text(crashes([month]))
        (folder / f"people_{month}.csv").write_text(f"crash_id,injury\n{month},fatal\n")
    assert mapped_rows("crashes", folder)["people"]["load_order"].to_list() == [0, 1]


def test_ids_that_start_again_each_year(folder, load):
    for year in (2022, 2023):
        (folder / f"{year}.csv").write_text(crashes(range(10), year))
    with pytest.raises(DataError, match="10 ids, such as 0, also name a record of another year"):
        load()


def test_a_partial_file_does_not_wipe_columns(folder, load):
    (folder / "1.csv").write_text(crashes(range(10)))
    load()
    (folder / "2.csv").write_text("crash_id,weather\n2,rain\n")
    with pytest.raises(DataError, match=r"2.csv has no column crashed_at.*killed"):
        load()


def test_a_retired_snapshot_does_not_come_back_and_a_cut_one_is_refused(folder, load):
    (folder / "export.csv").write_text(crashes(range(30)))
    (folder / "export (1).csv").write_text(crashes(range(2, 32)))
    assert load(snapshot=True) == load(snapshot=True) == ["in/export (1).csv"]
    (folder / "export (1).csv").write_text(crashes([2, 3]))
    with pytest.raises(DataError, match="would lose 28 records"):
        load()


def test_a_renamed_header_is_not_passed_over(folder, mapped_rows):
    (folder / "2022.csv").write_text("Id,Street,Dead\n1,High,0\n")
    (folder / "2023.csv").write_text("Id,Street,Deaths\n2,High,1\n")
    with pytest.raises(DataError, match=r"2023.csv has no column 'Dead'"):
        mapped_rows(
            "crashes", folder, mapping="tables: {crashes: {columns: {crash_id: Id, street: Street, killed: Dead}}}"
        )


@pytest.mark.parametrize(
    ("rows", "rejected"),
    [
        (
            [
                "1,a,b,1",
                "Total Jan,,,1",
                "2,a,b,1",
                "3,a,b,1",
                "Total Feb,,,2",
                "4,a,b,1",
                "5,a,b,1",
                "Grand total,,,5",
            ],
            3,
        ),
        (["1,a,b,1", "2,a,b,1", "3,a,b,1", "4,a,b,1", "5,a,b,1", ",,,5"], 1),
        (["1,a,b,1", "2,a,b,1", "9,High", "near school,b,0", "3,a,b,1", "4,a,b,1", "5,a,b,1"], 2),
    ],
)
def test_totals_and_broken_lines_are_no_crashes(folder, mapped_rows, rows, rejected):
    (folder / "crashes.csv").write_text("\n".join(["no,street,route,dead", *rows]))
    result = mapped_rows("crashes", folder, mapping="tables: {crashes: {columns: {street: street, killed: dead}}}")
    assert (result["crashes"]["killed"].to_list(), len(result["findings"])) == ([1] * 5, rejected)


def test_a_day_and_a_street_do_not_make_two_files_crashes_one(folder, mapped_rows):
    for name, dead in (("fatal", 1), ("slight", 0)):
        (folder / f"{name}.csv").write_text(f"day,road,dead\n2023-03-01,High,{dead}\n")
    mapping = "tables: {crashes: {columns: {crashed_at: day, street: road, killed: dead}}}"
    assert mapped_rows("crashes", folder, mapping=mapping)["crashes"]["crash_id"].n_unique() == 2


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (["23/01/05", "23/02/14", "23/11/30"], "may start or end with its year"),
        (["2023-05-03", "2023-11-03", "14/03/2023", "25/03/2023"], "day and month swapped"),
    ],
)
def test_dates_that_would_be_misread(folder, mapped_rows, dates, message):
    (folder / "crashes.csv").write_text("crash_id,crashed_at\n" + "".join(f"{n},{d}\n" for n, d in enumerate(dates)))
    with pytest.raises(DataError, match=message):
        mapped_rows("crashes", folder)


def test_a_misspelt_personal_column_stops_the_load_and_nothing_is_kept(blackspot, folder, load, tmp_path):
    (folder / "crashes.csv").write_text("crash_id,Driver Name\n1,synthetic name\n")
    mapping = "never_land: [{}, phone]\ntables:\n  crashes:\n    columns: {{crash_id: crash_id}}\n"
    (file := tmp_path / "county.yml").write_text(mapping.format("driver_nme"))
    with pytest.raises(DataError, match="Did you mean 'Driver Name'"):
        load(mapping=file)
    assert not list((blackspot.workspace.root / "landed").iterdir())
    file.write_text(mapping.format("driver_name"))
    load(mapping=file)
    (landed,) = (blackspot.workspace.root / "landed").iterdir()
    assert pl.read_parquet(landed).columns == ["crash_id", "_line", "_fault"]


def test_odd_rows_and_values_far_down_a_file_keep_their_lines(folder, mapped_rows, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 512)
    monkeypatch.setattr(landing, "ROW_GROUP", 300)
    rows = [f"{n},1,a" for n in range(3000)]
    overlong = sorted(random.Random(1).sample(range(2900), 200))
    for n in overlong:
        rows[n] += ",extra"
    rows[2950], rows[2951] = "2950, 2 ,a", "2951,1,Cafe\u0301 "
    (folder / "crashes.csv").write_text("\n".join(["crash_id,killed,street", *rows]), encoding="utf-8")
    found = mapped_rows("crashes", folder)
    assert found["findings"]["source_line"].to_list() == [n + 2 for n in overlong]
    crashes = found["crashes"]
    assert crashes["source_line"].to_list() == [int(n) + 2 for n in crashes["crash_id"]]
    assert (crashes["killed"].sum(), set(crashes["street"])) == (2801, {"a", "Café"})
