import zipfile

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint, proportions_ztest

from blackspot.ml import survey
from blackspot.ml.study import StudyError


@pytest.fixture(scope="module")
def census():
    random = np.random.default_rng(0)
    side = random.choice(["a", "b"], 3000, p=[0.3, 0.7])
    return pl.DataFrame({"side": side, "lanes": random.binomial(3, np.where(side == "a", 0.43, 0.4))})


def clustered(seed):
    """Units differ in both their mix of sides and their lanes, but the two have nothing to do with each other."""
    random = np.random.default_rng(seed)
    psu = np.repeat(np.arange(40), 50)
    return pl.DataFrame(
        {
            "stratum": psu // 4,
            "psu": psu % 4,
            "weight": random.uniform(10, 100, len(psu)),
            "side": random.random(len(psu)) < random.beta(2, 2, 40)[psu],
            "lanes": random.binomial(3, random.beta(2, 2, 40)[psu]),
        }
    )


def test_crss_totals_have_the_published_standard_errors(real_data):
    with zipfile.ZipFile(real_data / "crss/2021/accident.csv.zip") as archive:
        crashes = pl.read_csv(archive.read("accident.csv"), columns=["WEIGHT", "PSUSTRAT", "PSU_VAR", "MAX_SEV"])
    crashes = crashes.rename({"WEIGHT": "weight", "PSUSTRAT": "stratum", "PSU_VAR": "psu"})
    assert survey.totals(crashes).select(pl.col("total", "se").round()).row(0) == (6_102_936, 297_232)
    fatal = survey.totals(crashes, where=pl.col("MAX_SEV") == 4)
    assert fatal.select("rows", pl.col("total", "se").round()).row(0) == (1185, 37_828, 2544)


def test_a_domain_keeps_the_units_that_have_none_of_it():
    frame = pl.DataFrame({"psu": [1, 2, 3], "weight": [6.0, 3.0, 9.0], "killed": [1, 2, None]})
    # Unit totals 6, 6 and 0 about a mean of 4: 3/2 * (4 + 4 + 16) = 36.
    assert survey.totals(frame, value="killed", where=pl.col("psu") < 3).select("total", "se").row(0) == (12, 6)


def test_a_census_total_has_no_sampling_error(census):
    assert survey.totals(census, ["side"])["se"].to_list() == [0, 0]


def test_a_share_has_the_error_that_a_jackknife_finds():
    frame = clustered(1)
    share = (pl.col("weight") * (pl.col("lanes") == 0)).sum() / pl.col("weight").sum()
    left_out = [
        frame.filter("side", (pl.col("stratum") != stratum) | (pl.col("psu") != psu))
        .with_columns(pl.col("weight") * pl.when(stratum=stratum).then(4 / 3).otherwise(1))
        .select(share)
        .item()
        for stratum in range(10)
        for psu in range(4)
    ]
    found = survey.shares(frame, "lanes", ["side"]).row(
        by_predicate=pl.col("side") & (pl.col("lanes") == 0), named=True
    )
    assert found["se"] == pytest.approx(np.sqrt(3 / 4 * ((np.array(left_out) - found["share"]) ** 2).sum()), rel=0.02)
    assert found["design_effect"] > 3


def test_plain_rows_give_the_textbook_answers(census):
    first, second = (census.filter(side=side)["lanes"].to_numpy() for side in "ab")
    table = np.array([np.bincount(first), np.bincount(second)])
    found = survey.shares(census, "lanes", where=pl.col("side") == "a")
    assert found["lower"].to_numpy() == pytest.approx(
        proportion_confint(table[0], len(first), method="wilson")[0], 1e-3
    )
    assert survey.chi_square(census, "lanes", "side").p_value == pytest.approx(stats.chi2_contingency(table).pvalue)
    assert survey.rank_test(census, "lanes", "side").statistic == pytest.approx(
        -stats.brunnermunzel(first, second).statistic, rel=1e-3
    )
    gap = survey.share_differences(census, "lanes", "side").row(0, named=True)
    newcombe = confint_proportions_2indep(table[0, 0], len(first), table[1, 0], len(second), method="newcomb")
    assert (gap["lower"], gap["upper"]) == pytest.approx(newcombe, abs=1e-4)
    assert gap["p_value"] == pytest.approx(proportions_ztest(table[:, 0], table.sum(axis=1))[1], rel=0.01)


def test_clusters_alone_seldom_look_significant():
    def p_values(frame):
        return (
            survey.chi_square(frame, "lanes", "side").p_value,
            survey.rank_test(frame, "lanes", "side").p_value,
            survey.share_differences(frame, "lanes", "side")["p_value"][0],
            survey.chi_square(frame.select("lanes", "side"), "lanes", "side").p_value,
        )

    *designed, naive = (np.array([p_values(clustered(seed)) for seed in range(80)]) < 0.05).mean(axis=0)
    assert max(designed) <= 0.1
    assert naive > 0.25


def test_a_few_rows_all_alike_prove_nothing_against_a_survey():
    both = survey.stack({"fleet": pl.DataFrame({"lanes": [1, 1]}), "human": clustered(2)})
    assert survey.chi_square(both, "lanes", "group").p_value > 0.05
    assert survey.rank_test(both, "lanes", "group").p_value > 0.05
    assert survey.share_differences(both, "lanes", "group")["first_share"].to_list() == [0, 1, 0, 0]


def test_a_stacked_shift_is_found_with_its_direction():
    both = survey.stack({"z": pl.DataFrame({"lanes": [2, 3, 3] * 40}), "a": clustered(2)})
    ranks = survey.rank_test(both, "lanes", "group")
    assert ranks.effect > 0.7
    assert max(ranks.p_value, survey.chi_square(both, "lanes", "group").p_value) < 1e-4


def test_an_empty_domain_has_no_shares_and_cannot_be_compared(census):
    assert survey.shares(census, "lanes", ["side"], where=pl.lit(False)).is_empty()
    assert survey.totals(census.clear(), ["side"]).is_empty()
    with pytest.raises(StudyError, match="two values of side"):
        survey.chi_square(census, "lanes", "side", where=pl.col("side") == "a")


def test_holm_hands_on_the_share_of_a_test_that_passes():
    assert survey.holm([0.03, 0.02], np.array([3.0, 1.0])) == pytest.approx([0.04, 0.04])


def test_holm_equals_statsmodels():
    p = np.random.default_rng(0).random(20) ** 4
    assert survey.holm([*p, np.nan])[:-1] == pytest.approx(multipletests(p, method="holm")[1])


def test_merged_rows_give_the_same_estimates(census):
    for frame in (census, clustered(0).with_columns(pl.col("weight") // 50 + 1)):
        merged = survey.merged(frame)
        assert merged.height < frame.height
        assert_frame_equal(survey.shares(merged, "lanes", ["side"]), survey.shares(frame, "lanes", ["side"]))
        assert_frame_equal(survey.totals(merged, ["side"]), survey.totals(frame, ["side"]))
