import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from blackspot.ml.severity import logistic


@pytest.mark.parametrize(("classes", "penalty", "rows"), [(2, 0.3, 300), (2, 60, 5000), (4, 1, 25_000), (3, 7, 60)])
def test_it_finds_scikit_learns_minimum(classes, penalty, rows):
    random = np.random.default_rng(rows)
    categories = np.eye(5)[random.choice(5, rows, p=[0.7, 0.2, 0.07, 0.025, 0.005])]
    design = np.column_stack([categories, random.normal(size=rows), np.zeros(rows)])
    harm = design @ random.normal(size=7) + random.logistic(size=rows)
    labels = np.digitize(harm, np.quantile(harm, [0.7, 0.9, 0.98][: classes - 1]))
    weights = random.uniform(0.2, 1.8, rows)
    theirs = LogisticRegression(C=1 / penalty, tol=1e-10, max_iter=10_000).fit(design, labels, weights)
    ours = logistic.fit(design.astype(np.float32), labels, weights, penalty)
    assert ours.probabilities(design) == pytest.approx(theirs.predict_proba(design), abs=0.004)
