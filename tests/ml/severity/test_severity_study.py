import subprocess
import sys
from importlib.resources import files

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from blackspot.app.studies.severity import demo
from blackspot.ml.severity.holdout import hold_out
from blackspot.ml.severity.model import MODEL_FILE, SeverityModel
from blackspot.ml.severity.options import SeverityOptions
from blackspot.ml.severity.outcome import label_crashes
from blackspot.ml.severity.prediction import predict
from blackspot.ml.severity.scenarios import SUPPORT_FILE, sweeps
from blackspot.ml.severity.selection import choose_inputs
from blackspot.ml.severity.study import run
from blackspot.ml.study import StudyError

SEEDS = files("blackspot.dbt_project") / "seeds"
ATTRIBUTES, VOCABULARY = (pl.read_csv(SEEDS / f"{name}.csv") for name in ("attributes", "crash_vocabulary"))
QUIET_BASE = {"hour": "13", "weather": "clear", "vehicle_type": "car", "curve_radius_m": "3000", "grade_pct": "0"}


def study(crashes, **options):
    return run(crashes, ATTRIBUTES, VOCABULARY, SeverityOptions(particles=8, swarm_steps=5, **options))


def headline(findings, metric):
    return dict(findings.tables["model_scores"].filter(metric=metric).select("model", "value").rows())


def true_chance(crashes):
    return 1 / (1 + np.exp(demo.THRESHOLDS[1] - crashes.select(demo.log_odds()).to_series().to_numpy()))


@pytest.fixture(scope="module")
def expressway():
    return study(demo.crashes(8000), scenario=QUIET_BASE)


@pytest.fixture(scope="module")
def model(expressway):
    return SeverityModel.load(expressway.files)


def test_the_sweeps_recover_the_planted_effects_and_no_others(expressway):
    swept = expressway.tables["severity_sweeps"]
    quiet = {"hour": 13.0, "weather": "clear", "vehicle_type": "car", "curve_radius_m": 3000.0, "grade_pct": 0.0}
    scenarios = [quiet | {r["input"]: r["value"] if r["point"] is None else r["point"]} for r in swept.to_dicts()]
    swept = swept.with_columns(truth=true_chance(pl.DataFrame(scenarios, infer_schema_length=None)))
    planted, idle = swept.filter(pl.col("truth") > 0.045), swept.filter(pl.col("truth") < 0.045)
    assert planted.height == 14
    assert (planted["times_lower"] > 1).all()
    assert (idle["times_lower"] > 1).sum() <= 2
    assert (swept["p_severe"] - swept["truth"]).abs().mean() < 0.015
    assert swept.select(pl.col("truth").is_between("lower", "upper").mean()).item() >= 0.8
    assert expressway.tables["severity_importance"]["input"][-1] == "weekday"


def test_supporting_counts_are_those_of_the_training_crashes(expressway, model):
    crashes = demo.crashes(8000)
    training = crashes[hold_out(crashes, np.zeros(8000), SeverityOptions())[0].train]
    changes = dict.fromkeys(model.ranking, "any") | {"vehicle_type": "Bus"}
    fog = sweeps(model, expressway.files[SUPPORT_FILE], changes).filter(value="fog").row(0, named=True)
    assert fog["crashes"] == training.filter(weather="fog").height
    assert fog["crashes_like_base"] == training.filter(weather="fog", vehicle_type="bus").height


def test_the_default_is_the_winner_on_validation_rows(expressway, model):
    validation = headline(expressway, "validation_log_loss")
    assert set(validation) == {"baseline", "logistic", "back-propagation", "pso-bp", "lightgbm"}
    assert model.name == min(validation, key=validation.get)
    assert expressway.tables["severity_tests"].filter(model=model.name, rival="baseline")["p_adjusted"].item() < 0.01
    ends = expressway.tables["severity_convergence"].group_by("model").agg(pl.col("cost").max())["cost"]
    assert ends[0] == pytest.approx(ends[1], abs=0.5)


def test_the_worst_combinations_hold_on_test_crashes(expressway):
    top = expressway.tables["severity_combinations"].head(5)
    assert (top["test_share"] * top["test_crashes"]).sum() / top["test_crashes"].sum() > 0.35  # 0.19 over all crashes


def test_the_road_profile_follows_the_planted_geometry(expressway, model):
    others = demo.crashes(500, seed=9).select("hour", "weather", "vehicle_type")
    truth = true_chance(demo.road().join(others, how="cross", maintain_order="left")).reshape(-1, 500).mean(axis=1)
    for profile in (predict(demo.road(), model), expressway.tables["severity_profile"]):
        assert np.abs(profile["p_severe"].to_numpy() - truth).mean() < 0.025
        assert profile.select(pl.col("p_severe").is_between("p_severe_lower", "p_severe_upper").all()).item()


def test_unseen_blank_and_absent_inputs_get_the_average_answer(model):
    rows = pl.DataFrame({"weather": ["FOG ", "fog", "clear", "hail", None], "vehicle_type": "car"})
    answers = predict(rows, model)
    shouted, fog, clear, hail, blank = answers["p_severe"]
    assert shouted == fog > hail > clear
    assert hail == blank == pytest.approx(predict(rows.drop("weather"), model)["p_severe"][0])
    assert answers["unseen_inputs"].to_list() == [None, None, None, "weather", None]
    assert answers.select(pl.sum_horizontal("p_none", "p_minor", "p_serious", "p_fatal")).to_numpy() == pytest.approx(1)
    assert predict(rows.clear(), model).schema == answers.schema
    with pytest.raises(StudyError, match="none of the model's inputs"):
        predict(pl.DataFrame({"colour": ["red"]}), model)


def test_a_prediction_imports_no_training_library(tmp_path):
    stored = tmp_path / MODEL_FILE
    stored.write_bytes(study(demo.crashes(312), protocol="paper").files[MODEL_FILE])
    program = f"""
import sys, pathlib, polars as pl
from blackspot.ml.severity.prediction import SeverityModel, predict
predict(pl.DataFrame({{"hour": [3]}}), SeverityModel.model_validate_json(pathlib.Path({str(stored)!r}).read_text()))
assert "sklearn" not in sys.modules"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_papers_protocol_has_five_inputs_four_grades_and_260_to_52():
    crashes = demo.crashes(312).with_columns(casualty_grade=pl.Series(np.repeat([0, 1, 2, 3], [200, 80, 31, 1])))
    findings = study(crashes, protocol="paper")
    model = SeverityModel.load(findings.files)
    assert model.outcome.levels == ["grade 0", "grade 1", "grade 2", "grade 3"]
    assert len(model.predictor.weights[0]) == 5
    assert [model.base[name] for name in ("hour", "weather", "vehicle_type")] == ["3", "clear", "heavy truck"]
    confusion = findings.tables["severity_confusion"].filter(model="pso-bp")
    assert confusion["crashes"].sum() == 52
    right = confusion.filter(pl.col("actual") == pl.col("predicted"))["crashes"].sum()
    assert headline(findings, "accuracy")["pso-bp"] == pytest.approx(right / 52)
    assert not findings.tables["model_scores"]["is_headline"].any()


def test_a_level_seen_only_in_the_test_months_and_shuffled_rows_change_nothing():
    crashes = demo.crashes(312).with_columns(pl.col("severity").replace("fatal", "serious"))
    crashes[311, "severity"], crashes[310, "weather"] = "fatal", "snow"
    first, second = study(crashes, model="lightgbm"), study(crashes.reverse(), model="lightgbm")
    assert max(headline(first, "log_loss").values()) < 1.5
    swept = first.tables["severity_sweeps"]
    assert swept["lower"].is_null().any()
    assert swept["lower"].is_null().equals(swept["crashes"] < 20)
    assert first.files[MODEL_FILE] == second.files[MODEL_FILE]
    assert_frame_equal(first.tables["model_scores"], second.tables["model_scores"])


def test_the_test_crashes_outcomes_reach_no_model():
    crashes = demo.crashes(200)
    test = hold_out(crashes, np.zeros(200), SeverityOptions())[0].test
    altered = crashes.with_columns(crashes["severity"].clone().scatter(test, "fatal"))
    first, second = (SeverityModel.load(study(rows, model="logistic").files) for rows in (crashes, altered))
    assert (first.predictor, first.calibration) == (second.predictor, second.calibration)


def test_noise_is_not_reported_as_a_finding():
    findings = study(demo.crashes(312).with_columns(pl.col("severity").shuffle(seed=0)))
    text = " ".join(findings.summary)
    assert any(words in text for words in ("No model beat the baseline", "not beat the baseline", "not clearly beat"))
    assert "dangerous" not in text


def test_survey_weights_undo_the_oversampling_of_severe_crashes():
    population = demo.crashes(6000).with_columns(pl.col("severity").replace({"fatal": "serious", "minor": "none"}))
    is_severe = pl.col("severity") == "serious"
    sample = population.filter(is_severe | (pl.int_range(pl.len()) % 5 == 0)).with_columns(
        weight=pl.when(is_severe).then(1.0).otherwise(5.0), psu=pl.int_range(pl.len()) % 20, stratum=pl.lit("a")
    )
    share = population.select(is_severe.mean()).item()
    weighted, plain = (study(sample, unweighted=flag, inputs=("weather,vehicle_type",)) for flag in (False, True))
    assert predict(population, SeverityModel.load(weighted.files))["p_severe"].mean() == pytest.approx(share, abs=0.02)
    assert predict(population, SeverityModel.load(plain.files))["p_severe"].mean() > 0.45
    entropy = -share * np.log(share) - (1 - share) * np.log(1 - share)
    assert headline(weighted, "log_loss")["baseline"] == pytest.approx(entropy, abs=0.03)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"severity": pl.lit("fatal")}, {}, "only fatal crashes"),
        ({"severity": pl.lit("minor")}, {}, "same outcome"),
        ({"severity": pl.lit(None, pl.String), "injured": pl.lit(None, pl.Int32)}, {}, "known outcome"),
        ({}, {"target": "grade"}, "counts of the killed"),
        ({}, {"include": ("killed",)}, "follows from the outcome"),
        ({}, {"include": ("weight",)}, "sampled"),
        ({}, {"include": ("colour",)}, "no column 'colour'"),
        ({"towed": pl.col("injured") > 0}, {"include": ("towed",)}, "seems to follow from the outcome"),
        ({}, {"test_from": "2030-01-01"}, "They run from 2019"),
        ({}, {"scenario": {"weather": "hail"}}, "one of clear; overcast; rain; fog"),
        ({}, {"scenario": {"colour": "red"}}, "not an input"),
    ],
)
def test_refusals_give_the_reason(change, options, message):
    with pytest.raises(StudyError, match=message):
        study(demo.crashes(400).with_columns(**change), **options)


def test_default_inputs_leave_out_outcomes_repeats_and_flags_counted_from_casualties():
    crashes = demo.crashes(2000).with_columns(
        has_pedestrian=(pl.col("injured") > 0) & (pl.col("weekday") < 4),
        has_cyclist=pl.col("weekday") == 7,
        severity_group="severity",
        scene_state="severity",
        weather_group=pl.col("weather") == "clear",
        time_band=pl.col("hour") // 6,
        month=pl.col("crashed_at").dt.month() % 9 + 1,
    )
    _, labels = label_crashes(crashes, VOCABULARY, SeverityOptions())
    names, notes = choose_inputs(crashes, labels, ATTRIBUTES, SeverityOptions())
    assert set(names) == {"hour", "weekday", "weather", "vehicle_type", "curve_radius_m", "grade_pct", "has_cyclist"}
    assert notes[0].startswith("has_pedestrian is left out")


def test_injuries_of_no_stated_degree_become_a_level_and_are_not_dropped():
    crashes = demo.crashes(400).with_columns(pl.col("severity").replace(["minor", "serious"], [None, None]))
    outcome, labels = label_crashes(crashes, VOCABULARY, SeverityOptions())
    assert (outcome.levels, outcome.first_severe) == (["none", "injury", "fatal"], 1)
    assert labels.to_list() == [2 if k else 1 if i else 0 for k, i in crashes.select("killed", "injured").rows()]


def test_a_sweep_never_asks_about_an_impossible_crash_and_speaks_in_the_datasets_units():
    row = pl.int_range(pl.len())
    crashes = demo.crashes(400).with_columns(
        collision_type=pl.when(row % 4 == 0).then(pl.lit("pedestrian")).otherwise(pl.lit("rear-end")),
        has_pedestrian=row % 4 == 0,
        speed_limit_kmh=pl.when(row % 3 == 0).then(48.28).otherwise(96.56),
    )
    options = SeverityOptions(model="logistic", inputs=("collision_type,has_pedestrian,speed_limit_kmh",))
    swept = run(crashes, ATTRIBUTES, VOCABULARY, options, in_miles=True).tables["severity_sweeps"]
    assert dict(swept.select("value", "also_changed").drop_nulls().rows()) == {
        "pedestrian": "pedestrian involved: yes",
        "yes": "collision type: pedestrian",
    }
    assert swept.filter(label="speed limit (mph)")["value"].to_list() == ["30", "60"]


def test_a_design_built_on_demand_gives_the_same_study(monkeypatch):
    crashes = demo.crashes(300)
    kept = study(crashes, protocol="paper").tables["model_scores"]
    monkeypatch.setattr("blackspot.ml.severity.rivals.MAX_KEPT_DESIGN_ROWS", 10)
    assert_frame_equal(study(crashes, protocol="paper").tables["model_scores"], kept)
