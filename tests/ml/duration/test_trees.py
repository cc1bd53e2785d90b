import lightgbm
import numpy as np
import pytest

from blackspot.ml.duration.hazard import PARAMETERS
from blackspot.ml.duration.trees import parse_trees, scores_by_period

PERIODS = 6


def facts(random, rows, categories):
    matrix = np.column_stack([random.integers(categories, size=rows), random.normal(size=(rows, 3))])
    matrix[:, :3][random.random((rows, 3)) < 0.15] = np.nan
    return matrix.astype(np.float32)


@pytest.mark.parametrize(("seed", "rows"), [(0, 20_000), (1, 2_000), (2, 20)])
def test_the_scores_are_lightgbms_own(seed, rows):
    random = np.random.default_rng(seed)
    matrix, period = facts(random, rows, 70), random.integers(PERIODS, size=rows)
    known = np.nan_to_num(matrix, nan=2)
    cleared = np.sin(known[:, 0]) + known[:, 1] * (period - 2) - known[:, 2] + known[:, 3] > random.normal(size=rows)
    dataset = lightgbm.Dataset(np.column_stack([matrix, period]), cleared, categorical_feature=[0])
    booster = lightgbm.train(PARAMETERS | {"seed": seed}, dataset, 40)

    # With categories that training never saw, and blanks in the column that had none.
    new = facts(random, 500, 200)
    new[::9, 3] = np.nan
    expected = [booster.predict(np.insert(new, 4, period, axis=1), raw_score=True) for period in range(PERIODS)]
    ours = scores_by_period(parse_trees(booster.model_to_string()), new, PERIODS)
    np.testing.assert_allclose(ours, np.transpose(expected), atol=1e-12)
