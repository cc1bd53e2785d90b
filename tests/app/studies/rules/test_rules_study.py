import io

import polars as pl
import pytest

from blackspot.app import charts
from blackspot.app.studies import synthetic_crashes
from blackspot.app.studies.base import Inputs, Results
from blackspot.app.studies.rules.behind import behind
from blackspot.app.studies.rules.graph import layout
from blackspot.app.studies.rules.page import suggestions
from blackspot.app.studies.rules.sections import rules_sql, sections
from blackspot.ml.rules.options import RulesOptions
from blackspot.ml.rules.study import run
from blackspot.warehouse.manifest import Manifest

YIELD = "cause=failure to yield"
STOP_SIGN = "cross-section: undivided & traffic control: stop sign"


@pytest.fixture(scope="module")
def county(new_blackspot, tmp_path_factory):
    blackspot, file = new_blackspot(), tmp_path_factory.mktemp("county") / "crashes.csv"
    synthetic_crashes.crashes(8000).write_csv(file)
    blackspot("load", "crashes", file, "--dataset", "county")
    blackspot("study", "rules", "--dataset", "county")
    return blackspot


def test_the_command_prints_the_planted_rule_and_sql_finds_its_crashes(county):
    printed = county("study", "rules", "--dataset", "county", "--outcome", YIELD, "--run", "yield").out
    assert f"{STOP_SIGN} => failure to yield" in printed
    (rule,) = county.sql(f"from results.rules where run = 'yield' and antecedent = '{STOP_SIGN}'")
    assert county.value(f"select count(*) from crashes where {rule['sql_filter']}") == rule["crashes"]


def test_reading_compactly_gives_the_same_rules_as_the_whole_view(county):
    results = Results.of(county.workspace, "rules", "county")
    direct = run(results.rows("crashes", order="crash_id"), results.query("from attributes"), RulesOptions())
    assert direct.tables["rules"].equals(results.table("rules"))


def test_a_wrong_outcome_fails_and_lists_the_right_ones(county):
    assert "failure to yield" in county("study", "rules", "--dataset", "county", "--outcome", "cause=x", expect=1).err
    assert "--min-support" in county("study", "rules", "--dataset", "county", "--min-support", "5", expect=2).err


def test_every_listed_rule_opens_on_its_own_crashes(county):
    results = Results.of(county.workspace, "rules", "county")
    for rule_id, crashes in results.table("rules").gather_every(4).select("rule_id", "crashes").iter_rows():
        found = behind(results, rule_id)
        assert found.crashes.height == found.by_hour["crashes"].sum() == found.by_street["crashes"].sum() == crashes


def test_the_form_offers_the_datasets_own_outcomes_and_charts_give_their_query(county):
    results = Results.of(county.workspace, "rules", "county")
    offered = suggestions(results)["outcome"]
    assert {YIELD, "severity=fatal"} <= set(offered)
    assert "cause=animal" not in offered
    some = results.table("other_rules").head(3)
    assert results.query(rules_sql(results, some))["rule"].equals(some["rule"])


def test_the_graph_links_each_rule_to_its_items_and_no_two_labels_collide(county):
    results = Results.of(county.workspace, "rules", "county")
    rules, links = layout(results.table("rules"), results.table("rule_items"))
    assert links.height == (rules["conditions"] + 1).sum()
    assert links.select("role", "item").n_unique() == links.select("role", "y").n_unique()


@pytest.mark.parametrize("options", [[], ["--protocol", "paper"], ["--min-confidence", "1"]])
def test_the_report_has_its_sections_whatever_was_found(county, options):
    county("study", "rules", "--dataset", "county", "--run", "report", *options)
    found = sections(Results.of(county.workspace, "rules", "county", "report"))
    titles = [section.title for section in found]
    assert ("Rule graph" in titles) == ("--min-confidence" not in options)
    assert "Shares of crashes and of deaths by cause" in titles
    assert titles[-1] == "Method"
    assert all(charts.themed(section.chart).to_dict() for section in found if section.chart is not None)


def test_a_visitor_filters_the_rules_and_downloads_one_rules_crashes(county, visit):
    page = visit(county.workspace, "rules", dataset="county", run="default")
    page.choose("Outcomes", "failure to yield").choose("Conditions", "traffic control: stop sign")
    listed = pl.read_csv(io.BytesIO(page.download("CSV", 0)))
    assert listed["rule"].to_list() == [f"{STOP_SIGN} => failure to yield"]
    crashes = pl.read_csv(io.BytesIO(page.download("CSV", 1)))
    assert crashes.height == listed["crashes"][0]
    assert set(crashes["traffic_control"]) == {"stop sign"}
    for view in ("Strength", "Plot", "Graph"):
        page.click(view, role="tab")
        assert (page.errors, page.charts) == ([], 1)


def test_chicago_gives_a_short_list_for_failure_to_yield(blackspot, real_data):
    blackspot("load", "chicago", real_data / "chicago/traffic_crashes.csv")
    assert "870 (10.5%)" in blackspot("study", "rules", "--dataset", "chicago", "--outcome", YIELD).out
    rules = dict(blackspot.rows("select antecedent, crashes from results.rules"))
    source = pl.read_csv(real_data / "chicago/traffic_crashes.csv", infer_schema=False).filter(
        PRIM_CONTRIBUTORY_CAUSE="FAILING TO YIELD RIGHT-OF-WAY", TRAFFIC_CONTROL_DEVICE="STOP SIGN/FLASHER"
    )
    assert rules["traffic control: stop sign"] == source.height
    assert 3 <= len(rules) <= 10


def test_crashes_read_compactly_are_those_of_the_view(county):
    inputs = Inputs(county.workspace, Manifest.read(county.workspace), "county", lambda step: None)
    columns = ["curve_radius_m", "crash_id", "trip_purpose", "psu", "site_id", "crashed_at", "has_alcohol"]
    crashes = inputs.crashes([*columns, "no such column"])
    assert crashes["trip_purpose"].estimated_size() < 2 * crashes.height
    assert crashes.with_columns(pl.selectors.categorical().cast(pl.String)).equals(
        inputs.rows("crashes", columns, order="crash_id")
    )
    assert inputs.crashes(columns, "nobody's").shape == (0, len(columns))
