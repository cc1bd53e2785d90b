import io
import re
from importlib.resources import files

import polars as pl
import pytest
from sklearn.metrics import log_loss

from blackspot.app.studies.base import Results
from blackspot.app.studies.severity.sections import sections
from blackspot.app.studies.severity.study import read_rows
from blackspot.ml.severity.model import SeverityModel
from blackspot.ml.severity.options import SeverityOptions
from blackspot.ml.severity.study import run

DATASET = ("--dataset", "demo-mountain")


@pytest.fixture(scope="module")
def mountain(new_blackspot):
    blackspot = new_blackspot()
    blackspot("demo", "--only", "severity")
    return blackspot


def predicted(blackspot, path):
    return pl.read_csv(io.StringIO(blackspot("predict", "severity", path, *DATASET).out))


def sample_file(blackspot, name):
    return blackspot.workspace.root / "synthetic" / f"synthetic-mountain-{name}.csv"


def test_the_demos_sweeps_find_the_planted_conditions(mountain):
    raised = mountain.rows("select input, value from results.severity_sweeps where times_lower > 1")
    assert {"fog", "rain", "heavy truck", "truck and trailer", "00:00 to 03:00", "300 to 600", "-5 to -3"} <= {
        value for _, value in raised
    }
    assert "weekday" not in {name for name, _ in raised}


def test_predicting_the_test_crashes_from_their_file_gives_the_published_score(mountain):
    tested = mountain.value("select sum(crashes)::int from results.severity_confusion where model = 'baseline'")
    rows = predicted(mountain, sample_file(mountain, "crashes")).tail(tested)
    score = mountain.value("select value from results.model_scores where is_default and metric = 'log_loss'")
    assert log_loss(rows["severity"], rows.select("p_fatal", "p_minor", "p_none", "p_serious")) == pytest.approx(score)


def test_a_road_file_keeps_its_columns_and_its_odd_values_are_named(mountain, tmp_path):
    (road := tmp_path / "road.csv").write_text(
        "Section;Curve radius m;Grade pct;Weather;Hour\nA;0;0;Clear;3\nB;;0;clear;3\nC;-400;-5;hail;25\nD;400;-5;;\n"
    )
    rows = predicted(mountain, road)
    zero, blank, left, right = rows["p_severe"]
    assert rows["Section"].to_list() == list("ABCD")
    assert zero == blank < left == right
    assert [set(names.split(", ")) for names in rows["unseen_inputs"].drop_nulls()] == [{"weather", "hour"}]
    road.write_text("km_post,grade_pct\n0,1\n1,steep\n")
    assert "line 3, column grade_pct" in mountain("predict", "severity", road, *DATASET, expect=1).err


def test_prediction_draws_curves_and_slopes_where_the_warehouse_does(mountain, tmp_path):
    built = pl.DataFrame(mountain.sql("select distinct grade_pct, grade, curve_radius_m, curve from crashes"))
    built.drop("grade", "curve").write_csv(road := tmp_path / "road.csv")
    results = Results.of(mountain.workspace, "severity", "demo-mountain")
    _, rows = read_rows(results, road, SeverityModel.load(results.files))
    assert rows.select("grade", "curve").equals(built.select("grade", "curve"))


def test_each_charts_query_finds_its_rows(mountain):
    drawn = [s for s in sections(Results.of(mountain.workspace, "severity", "demo-mountain")) if s.chart is not None]
    assert len(drawn) == 12
    assert all(len(mountain.sql(section.sql)) >= section.table.height > 0 for section in drawn)


def test_the_page_answers_what_if_and_profiles_an_uploaded_road(mountain, visit):
    page = visit(mountain.workspace, "severity", dataset="demo-mountain")
    figure = page.main.locator(".bs-figure").first
    fog = mountain.value("select p_severe from results.severity_sweeps where value = 'fog'")
    assert f"{fog:.1%}" not in figure.inner_text().splitlines()
    page.choose("Weather", "fog")
    assert f"{fog:.1%}" in figure.inner_text().splitlines()
    for tab, charts in (("Worst combinations", 1), ("Compare models", 2), ("Check the model", 3), ("Along a road", 3)):
        assert (page.click(tab, role="tab").charts, page.errors) == (charts, [])
    page.main.locator("input[type=file]").set_input_files(sample_file(mountain, "road"))
    page.main.get_by_text("Severity along synthetic-mountain-road.csv").wait_for()
    page.click("Predict", role="tab").main.locator("input[type=file]").set_input_files(sample_file(mountain, "road"))
    page.main.get_by_text("Averaging over the inputs").wait_for()
    assert pl.read_csv(page.settle().download(re.compile("CSV")))["p_severe"].count() == 120


def test_crss_2021_beats_the_baseline_by_the_stated_margin(real_data, mapped_rows):
    seeds = [
        pl.read_csv(files("blackspot.dbt_project") / "seeds" / f"{n}.csv") for n in ("attributes", "crash_vocabulary")
    ]
    findings = run(
        mapped_rows("crss", real_data / "crss" / "2021")["crashes"], *seeds, SeverityOptions(unweighted=True)
    )
    scores = findings.tables["model_scores"]
    default, losses = (
        dict(rows.rows())
        for rows in (
            scores.filter("is_default").select("metric", "value"),
            scores.filter(metric="log_loss").select("model", "value"),
        )
    )
    assert "from 2021-10-01 on" in " ".join(findings.summary)
    assert default["log_loss_reduction"] >= 0.165
    assert default["roc_auc"] >= 0.78
    assert losses["pso-bp"] <= losses["logistic"]
