"""The rules study on a dataset of the warehouse."""

import polars as pl

from blackspot.app.studies.base import Inputs, Results, Study
from blackspot.ml.rules.options import RulesOptions
from blackspot.ml.rules.text import p_text
from blackspot.ml.study import Findings

MOST_PRINTED = 40
FEW = 10


def run(inputs: Inputs, options: RulesOptions) -> Findings:
    from blackspot.ml.rules import study
    from blackspot.ml.rules.question import columns_needed

    attributes = inputs.query("from attributes")
    columns = columns_needed(inputs.columns("crashes"), attributes, options)
    return study.run(inputs.crashes(columns), attributes, options, inputs.progress)


def headline(results: Results) -> pl.DataFrame:
    """The short list and, if it is very short, the leads."""
    rules = results.table("rules")
    return rules if rules.height >= FEW else rules.vstack(results.table("other_rules").filter(status="lead"))


def preview(results: Results) -> pl.DataFrame:
    rules = headline(results).head(MOST_PRINTED)
    shown = rules.select(
        pl.col("rule_id").alias("rule"),
        pl.col("rule").alias("conditions => outcome (support, confidence)"),
        pl.col("crashes").round().cast(pl.Int64),
        pl.col("lift").round(2),
        pl.Series("p_adjusted", [None if p is None else p_text(p) for p in rules["p_adjusted"]], pl.String),
        pl.when(pl.col("status") == "lead").then(pl.lit("only a lead")).alias("note"),
    )
    return shown.select(column for column in shown if column.count())


STUDY = Study(kinds=("crashes",), options=RulesOptions, run=run, preview=preview)
