import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from mlxtend.frequent_patterns import apriori, association_rules
from scipy import stats

from blackspot.app.studies import synthetic_crashes
from blackspot.ml import survey
from blackspot.ml.rules import crashes_behind, over_represented, search
from blackspot.ml.rules.options import RulesOptions
from blackspot.ml.rules.sample import fisher
from blackspot.ml.rules.study import run
from blackspot.ml.study import StudyError

YIELD = "cause=failure to yield"


@pytest.fixture(scope="module")
def mine(attributes):
    return lambda crashes, **options: run(crashes, attributes, RulesOptions(**options))


@pytest.fixture(scope="module")
def open_run(mine, crashes):
    return mine(crashes)


def conditions(findings, table="rules"):
    """The conditions of each rule, as {attribute: value}."""
    items = findings.tables["rule_items"].filter(role="condition")
    return [
        dict(items.filter(rule_id=n).select("attribute", "value").rows()) for n in findings.tables[table]["rule_id"]
    ]


def held_up(findings):
    statuses = findings.tables["other_rules"]["status"]
    others = zip(conditions(findings, "other_rules"), statuses, strict=True)
    return conditions(findings) + [rule for rule, status in others if status == "overlapping"]


def noise(size, seed):
    random = np.random.default_rng(seed)
    values = {
        "weather": ["clear", "overcast", "rain", "snow"],
        "median": ["undivided", "divided"],
        "road_type": ["arterial", "local", "collector"],
        "weekday": range(1, 8),
        "cause": ["failure to yield", "speeding", "fatigue"],
    }
    return pl.DataFrame({name: random.choice(states, size) for name, states in values.items()}), random


def planted(frame, random, where, share=0.5):
    return frame.with_columns(
        cause=pl.when(where & pl.lit(random.random(frame.height) < share))
        .then(pl.lit("failure to yield"))
        .otherwise("cause")
    )


def test_the_planted_rules_make_a_short_list(mine, crashes):
    listed = conditions(mine(crashes, outcome=YIELD))
    for rule, outcome, _ in synthetic_crashes.PLANTED:
        assert (rule in listed) == ("=".join(outcome) == YIELD)
    assert len(listed) <= 8


def test_with_no_outcome_the_list_covers_causes_collisions_and_severity(open_run):
    rules = open_run.tables["rules"]
    assert {outcome.split("=")[0] for outcome in rules["outcome"]} == {"cause", "collision_type", "severity_group"}
    assert {"cause=speeding", "cause=fatigue", "cause=too fast for conditions", YIELD} <= set(rules["outcome"])
    assert rules.height <= 25
    assert not {name for rule in held_up(open_run) for name in rule} & set(synthetic_crashes.UNRELATED)


def test_the_figures_are_those_of_the_crashes_behind_the_rule(open_run, crashes):
    for rule in open_run.tables["rules"].iter_rows(named=True):
        behind = crashes_behind(crashes, open_run.tables["rule_items"], rule["rule_id"])
        assert (behind.height, behind["killed"].sum()) == (rule["crashes"], rule["killed"])
        premise, _, outcome = rule["sql_filter"].rpartition(" and ")
        query = f"select count_if({rule['sql_filter']}), count_if({premise}), count_if({outcome}) from crashes"
        both, covered, all_of_outcome = map(float, duckdb.sql(query).fetchall()[0])
        assert (rule["support"], rule["confidence"]) == pytest.approx((both / 20_000, both / covered))
        assert rule["lift"] == pytest.approx(both / covered / (all_of_outcome / 20_000))
        assert rule["confidence_lower"] < rule["confidence"] < rule["confidence_upper"]
        assert rule["p_adjusted"] <= 0.05


def test_the_papers_procedure_equals_mlxtend(mine, crashes):
    frame = crashes.select("median", "traffic_control", "road_type", "driver_sex", "cause")
    ours = mine(frame, protocol="paper", outcome=YIELD, min_support=0.01, min_confidence=0.2)
    flags = pd.get_dummies(frame.to_pandas(), prefix_sep="=")
    theirs = association_rules(apriori(flags, 0.01, use_colnames=True, max_len=4), min_threshold=0.2)
    theirs = theirs[theirs["consequents"] == {YIELD}]
    antecedents = [frozenset(map("=".join, rule.items())) for rule in conditions(ours)]
    assert len(antecedents) > 20
    assert dict(zip(antecedents, ours.tables["rules"]["lift"], strict=True)) == pytest.approx(
        dict(zip(theirs["antecedents"], theirs["lift"], strict=True))
    )


def test_a_rule_exactly_on_both_thresholds_passes_and_reads_as_in_the_paper(mine):
    frame = pl.DataFrame(
        {"median": ["undivided"] * 10 + [None] * 15, "cause": ["failure to yield"] * 7 + ["other"] * 18}
    )
    found = mine(frame, protocol="paper", outcome=YIELD, min_support=0.28, min_confidence=0.7)
    assert found.tables["rules"]["rule"].to_list() == ["cross-section: undivided => failure to yield (28.0%, 70.0%)"]


def test_noise_seldom_yields_a_rule(mine):
    assert sum(mine(noise(3000, seed)[0]).tables["rules"].height > 0 for seed in range(20)) <= 2


@pytest.mark.parametrize(
    ("weathers", "expected"), [(["rain", "snow"], {"weather_group": "precipitation"}), (["snow"], {"weather": "snow"})]
)
def test_a_rule_is_stated_at_the_level_where_it_holds(mine, weathers, expected):
    frame = planted(*noise(6000, 0), pl.col("weather").is_in(weathers)).with_columns(
        weather_group=pl.col("weather").replace_strict(
            {"rain": "precipitation", "snow": "precipitation"}, default="fair"
        )
    )
    found = mine(frame, outcome=YIELD)
    assert conditions(found) == [expected]
    if len(weathers) == 2:
        assert held_up(found) == [expected]
    assert conditions(mine(frame, outcome=YIELD, level="general", min_lift=1)) == [{"weather_group": "precipitation"}]
    for options in ({"level": "detailed"}, {"include": ["weather"]}):
        assert sorted(rule["weather"] for rule in conditions(mine(frame, outcome=YIELD, **options))) == weathers


def test_a_pair_is_found_though_neither_condition_matters_alone(mine):
    frame = planted(*noise(6000, 1), (pl.col("median") == "divided") == pl.col("weather").is_in(["rain", "snow"]))
    assert {"weather": "rain", "median": "divided"} in conditions(mine(frame, outcome=YIELD))


def test_thorough_reports_do_not_look_like_a_pattern(mine):
    frame, random = noise(6000, 2)
    is_thorough = pl.lit(random.random(6000) < 0.5)
    assert not held_up(mine(frame.with_columns(pl.when(is_thorough).then(pl.col("cause", "median"))), outcome=YIELD))


def test_an_outcome_recorded_only_at_its_extremes_makes_no_rule(mine):
    frame, random = noise(6000, 9)
    severity = pl.Series(random.choice(["fatal", "none"], 6000, p=[0.05, 0.95]))
    is_blank = (pl.col("weather") == "rain") & (severity == "none")
    frame = frame.with_columns(severity=pl.when(~is_blank).then(severity))
    assert not held_up(mine(frame, outcome="severity=fatal", min_lift=1))


def test_a_junction_recorded_only_where_there_is_one_is_compared_with_all_crashes(mine):
    frame, random = noise(4000, 10)
    frame = frame.with_columns(junction=pl.when(pl.row_index() % 8 == 0).then(pl.lit("four-leg")))
    found = mine(planted(frame, random, pl.col("junction").is_not_null()), outcome=YIELD)
    assert conditions(found) == [{"junction": "four-leg"}]


def test_a_rule_names_its_streets_and_its_hours_across_midnight(mine):
    frame = planted(*noise(3000, 11), pl.col("weather") == "rain").with_columns(
        hour=pl.Series([23, 0, 1] * 1000), street=pl.Series(["Mill Lane", "Mill Lane", "Quay Road"] * 1000)
    )
    (rule,) = mine(frame, outcome=YIELD).tables["rules"].to_dicts()
    counts = frame.filter(weather="rain", cause="failure to yield")["street"].value_counts(sort=True)["count"]
    assert rule["top_streets"] == "Mill Lane ({}); Quay Road ({})".format(*counts)
    assert rule["peak_hours"] == "23:00 to 02:00 (100%)"


def test_tautologies_are_left_out(mine, crashes):
    dark = mine(crashes, outcome="light_group=dark")
    assert not {name for rule in held_up(dark) for name in rule} & {"hour", "month", "light"}
    fatal = mine(crashes, outcome="severity=fatal", include=["killed"])
    assert held_up(fatal)
    assert not {name for rule in held_up(fatal) for name in rule} & {"killed", "severity_group"}


def test_groups_and_extras_decide_the_conditions(mine):
    frame, random = noise(4000, 3)
    frame = frame.with_columns(pl.Series('the "beat"', random.choice(["O'Hare", "a=b & c"], 4000)))
    frame = planted(frame, random, (pl.col('the "beat"') == "O'Hare") | (pl.col("weekday") == 5))
    assert mine(frame, outcome=YIELD).tables["rules"]["antecedent"].to_list() == ["weekday: Friday"]
    assert not conditions(mine(frame, outcome=YIELD, exclude=["weekday"]))
    (rule,) = mine(frame, outcome=YIELD, groups=["road"], include=['the "beat"']).tables["rules"].to_dicts()
    assert duckdb.sql(f"select count(*) from frame where {rule['sql_filter']}").fetchall() == [(rule["crashes"],)]


def test_crashes_with_no_cause_or_severity_still_give_rules(mine, crashes):
    assert mine(crashes.select("hour", "weekday", "driver_age_band")).tables["rules"].height


def as_survey(frame, random):
    psu = np.arange(frame.height) % 60
    return frame.with_columns(stratum=psu // 3, psu=psu % 3, weight=random.uniform(5, 200, frame.height))


def test_a_surveys_rule_has_design_based_figures(mine):
    frame, random = noise(9000, 4)
    frame = as_survey(planted(frame, random, pl.col("weather") == "rain"), random)
    (rule,) = mine(frame, outcome=YIELD).tables["rules"].to_dicts()
    rain, yields = pl.col("weather") == "rain", pl.col("cause") == "failure to yield"
    total, share = survey.totals(frame, where=rain & yields), survey.shares(frame, "cause", where=rain)[0]
    assert (rule["crashes"], rule["crashes_se"]) == pytest.approx(total.select("total", "se").row(0))
    assert (rule["confidence"], rule["confidence_lower"]) == pytest.approx(share.select("share", "lower").row(0), 0.01)
    assert mine(frame, outcome=YIELD, unweighted=True).tables["rules"]["crashes"][0] == total["rows"][0]


def test_the_habits_of_a_few_police_forces_are_no_rule(mine):
    frame, random = noise(9000, 5)
    odd = pl.col("stratum") == 0
    frame = planted(as_survey(frame, random), random, odd, 0.9).with_columns(
        weather=pl.when(odd).then(pl.lit("fog")).otherwise("weather"), psu=pl.when(odd).then(0).otherwise("psu")
    )
    assert not held_up(mine(frame, outcome=YIELD))
    assert {"weather": "fog"} in held_up(mine(frame.drop("stratum", "psu"), outcome=YIELD))


def test_the_same_seed_gives_the_same_rules(mine, crashes, open_run):
    assert mine(crashes).tables["other_rules"].equals(open_run.tables["other_rules"])


def test_finding_nothing_keeps_the_tables_columns(mine, crashes, open_run):
    nothing = mine(crashes.head(12))
    assert nothing.summary[0].startswith("No rule held up")
    for name, table in nothing.tables.items():
        assert table.schema == open_run.tables[name].schema


@pytest.mark.parametrize("typed", ["Cause = Failure To Yield", "cause=failure_to_yield", "failure to yield"])
def test_an_outcome_can_be_typed_loosely(mine, typed):
    frame = planted(*noise(1000, 6), pl.col("weather") == "rain")
    assert mine(frame, outcome=typed).tables["rules"]["outcome"].to_list() == [YIELD]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "casue=speeding"}, "Did you mean cause"),
        ({"outcome": "cause=yield"}, "Its values here are: .*failure to yield"),
        ({"outcome": "cause=right of way"}, "cause_group=right of way"),
        ({"outcome": "industry=none"}, "never record industry"),
        ({"outcome": "automation=human"}, "nothing can set those crashes apart"),
        ({"include": ["crash_id"]}, "20,000 values"),
        ({"outcome": "weather=rain", "groups": ["weather"]}, "Change --groups"),
        ({"protocol": "paper", "min_support": 0.002, "min_confidence": 0}, "Raise --min-support"),
    ],
)
def test_a_request_that_cannot_be_met_names_the_remedy(mine, crashes, options, message):
    with pytest.raises(StudyError, match=message):
        mine(crashes, **options)


def test_a_search_that_would_explode_is_refused(mine, crashes, monkeypatch):
    monkeypatch.setattr(search, "MOST_CANDIDATES", 100_000)
    with pytest.raises(StudyError, match="lower --max-conditions"):
        mine(crashes, min_support=0.0001, max_conditions=6)


def test_fishers_test_equals_scipys():
    cells = np.random.default_rng(0).integers(0, [[3], [8], [300], [5000]], (4, 4, 200)).transpose(1, 0, 2)
    for a, b, c, d in [cells.reshape(4, -1), cells.transpose(1, 0, 2).reshape(4, -1)]:
        expected = np.nan_to_num(stats.hypergeom.sf(a - 1, a + b + c + d, a + c, a + b), nan=1)
        assert fisher(*np.array([a, a + b, a + c, a + b + c + d], float)) == pytest.approx(
            expected, rel=1e-7, abs=1e-200
        )


def test_a_place_is_set_against_its_peers(attributes):
    peers, _ = noise(3000, 7)
    here = noise(60, 8)[0].with_columns(weather=pl.when(pl.row_index() < 40).then(pl.lit("rain")).otherwise(None))
    found = over_represented(here, peers, attributes).row(0, named=True)
    rainy = (peers["weather"] == "rain").sum()
    assert (found["pattern"], found["crashes"], found["share"]) == ("weather: rain", 40, 1)
    assert found["peer_share"] == rainy / 3000
    assert found["p_value"] == pytest.approx(stats.fisher_exact([[40, 0], [rainy, 3000 - rainy]], "greater").pvalue)
    assert over_represented(here.clear(), peers, attributes).is_empty()
    assert over_represented(here, peers, attributes, columns=[]).is_empty()


def test_an_ordinary_place_seldom_stands_out(attributes):
    found = [over_represented(noise(50, seed)[0], noise(1000, 99)[0], attributes) for seed in range(30)]
    assert sum((table["p_adjusted"] <= 0.05).any() for table in found) <= 3
