"""Totals, shares and tests that respect a survey's weights, strata and clusters.

A frame's design is read from its columns `weight`, `stratum` and `psu`. Any of them may be absent or null: a row then
weighs 1, shares one stratum, and is its own sampling unit, so the same calls serve a census of crashes. Variances are
by Taylor linearisation, with units drawn with replacement, as NHTSA computes them.

Pass the whole sample and give a filter as `where`: removing rows first can remove whole units from the variance.
"""

from blackspot.ml.survey.comparisons import Comparison, chi_square, holm, rank_test, share_differences
from blackspot.ml.survey.design import DESIGN_COLUMNS, Design, design_columns, is_survey, merged, stack
from blackspot.ml.survey.estimates import garwood, shares, totals, wilson

__all__ = [
    "DESIGN_COLUMNS",
    "Comparison",
    "Design",
    "chi_square",
    "design_columns",
    "garwood",
    "holm",
    "is_survey",
    "merged",
    "rank_test",
    "share_differences",
    "shares",
    "stack",
    "totals",
    "wilson",
]
