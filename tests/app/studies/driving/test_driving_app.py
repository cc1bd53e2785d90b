import io

import polars as pl
import pytest

from blackspot.app import charts
from blackspot.app.studies.base import Results
from blackspot.app.studies.driving import sections
from blackspot.ml.driving.options import DrivingOptions
from blackspot.ml.driving.simulation import simulate_merge
from blackspot.ml.driving.study import run

MAPPING = """
kind: trajectories
tables:
  trajectory_points:
    columns:
      vehicle_id: Track
      time_s: {from: Millis, unit: ms}
      x_m: {from: East, unit: cm}
      y_m: {from: North, unit: cm}
      length_m: length_m
      width_m: width_m
"""


def ngsim_file(path, vehicle, clock):
    rows = [f"{vehicle},{frame},{clock or 1118846978900 + 100 * frame},6,{5 * frame}" for frame in range(3)]
    path.write_text("\n".join(["Vehicle_ID,Frame_ID,Global_Time,Local_X,Local_Y", *rows]))


@pytest.fixture(scope="module")
def points():
    return (
        simulate_merge(35, seed=2, step_s=0.2, vehicles_per_s=1.3)
        .drop("style")
        .with_columns(pl.col("x_m", "y_m").round(3))
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tracks")


@pytest.fixture(scope="module")
def built(new_blackspot, folder, points):
    blackspot = new_blackspot()
    (folder / "drone.yml").write_text(MAPPING)
    theirs = {"Millis": pl.col("time_s") * 1000, "East": pl.col("x_m") * 100, "North": pl.col("y_m") * 100}
    points.select("length_m", "width_m", Track="vehicle_id", **theirs).write_csv(folder / "drone.csv")
    mapped = ("--dataset", "drone", "--mapping", folder / "drone.yml", "--no-build")
    blackspot("load", "trajectories", folder / "drone.csv", *mapped)

    uses = [(0, 0), (1, 20), (1, 20), (3, 60), (30, 0), (31, 20), (32, 40), (33, 900)]
    (folder / "reused.csv").write_text("vehicle_id,time_s,x_m,y_m\n" + "".join(f"7,{t},{x},0\n" for t, x in uses))
    blackspot("load", "trajectories", folder / "reused.csv", "--dataset", "reused", "--no-build")

    (ngsim := folder / "ngsim").mkdir()
    for name, vehicle, clock in (("exact", 1, ""), ("fits", 2, "1.11885E+12"), ("clash", 1, "1.11885E+12")):
        ngsim_file(ngsim / f"{name}.csv", vehicle, clock)
    ngsim_file(ngsim / "other day.csv", 3, "1.11894E+12")
    blackspot("load", "ngsim", ngsim, "--no-build")
    blackspot("study", "driving", "--dataset", "drone", "--ttc", "10")
    return blackspot


def test_an_id_that_returns_after_a_pause_or_far_away_is_a_new_vehicle(built):
    counted = "select vehicle_id, count(*) from trajectory_points where dataset = 'reused' group by 1 order by 1"
    assert built.rows(counted) == [("7", 3), ("7#2", 3), ("7#3", 1)]
    assert built.rows("select vehicle_id, points from passages where dataset = 'reused' order by 1") == built.rows(
        counted
    )
    assert built.value("select records from data_quality where dataset = 'reused' and attribute = 'vehicle_id'") == 4


def test_a_file_with_a_rounded_clock_joins_its_period_unless_an_id_clashes(built):
    period = "2005-06-15T14:49:38Z"
    assert built.rows("select recording, vehicle_id from passages where dataset = 'ngsim' order by all") == [
        (period, "1"),
        (period, "2"),
        ("clash", "1"),
        ("other day", "3"),
    ]


def test_the_warehouse_gives_the_scores_that_python_gives_for_the_same_points(built, points):
    expected = run(points, DrivingOptions(ttc=10)).tables
    stored = dict(built.rows("select vehicle_id, score from results.driver_scores where recording = 'drone'"))
    assert stored == pytest.approx(dict(expected["driver_scores"].select("vehicle_id", "score").iter_rows()), abs=1e-5)
    assert built.value("select count(*) from results.conflicts") == expected["conflicts"].height > 0


def test_predict_reads_the_datasets_own_layout(built, folder):
    predicted = pl.read_csv(io.StringIO(built("predict", "driving", folder / "drone.csv", "--dataset", "drone").out))
    stored = built.rows("select score, behaviour from results.driver_scores order by score desc")
    assert predicted["score"].to_list() == pytest.approx([score for score, _ in stored])
    assert predicted["behaviour"].to_list() == [behaviour for _, behaviour in stored]


def test_predict_names_what_a_strange_file_lacks(built, folder):
    (folder / "strange.csv").write_text("a,b\n1,2\n")
    assert "has no column" in built("predict", "driving", folder / "strange.csv", "--dataset", "drone", expect=1).err


def test_the_map_diagram_and_replay_draw_the_worst_conflict(built):
    import vl_convert

    results = Results.of(built.workspace, "driving", "drone")
    worst = sections.worst_first(results).row(0, named=True)
    found = {section.title: section for section in sections.sections(results) + sections.replay(results, worst)}
    for title in ("Where conflicts happen", "Time and space", "Replay from above"):
        drawn = vl_convert.vegalite_to_svg(charts.themed(found[title].chart).to_dict())
        assert f"ID: {worst['vehicle_id']}" in drawn


def test_vehicles_without_a_size_are_counted_in_the_studied_recordings_only(built):
    said = built("study", "driving", "--dataset", "ngsim", "--recordings", "clash").out
    assert "no size for 1 of the vehicles" in said


def test_every_result_column_has_a_comment(built):
    bare = "select table_name, column_name from duckdb_columns() where database_name = 'warehouse' and comment is null"
    assert built.rows(bare) == []


def test_the_slider_plays_the_replay_and_a_driver_has_a_profile(built, visit):
    page = visit(built.workspace, "driving", dataset="drone", view="Conflicts")
    replay = page.page.locator(".vega-embed").first
    before = replay.locator("svg, canvas").first.screenshot()
    replay.locator("input[type=range]").fill("-2")
    page.settle()
    assert replay.locator("svg, canvas").first.screenshot() != before
    page.click("Drivers", role="tab")
    assert "is the sum of these parts" in page.text
    assert page.errors == []
