"""Which crashes stand for each fleet."""

from dataclasses import dataclass

import polars as pl

from blackspot.ml import survey
from blackspot.ml.av.features import VARIABLES, Coding, at_least, choose_coding
from blackspot.ml.av.options import AvOptions
from blackspot.ml.study import StudyError

PAPER_SAMPLE = 1_000
MIN_CRASHES = 2

COLUMNS = [
    *(variable.column for variable in VARIABLES.values()),
    *survey.DESIGN_COLUMNS,
    *("crash_id", "automation", "year", "month", "vehicles", "district", "city", "operator", "is_driverless"),
]
"""All that the study reads of a crash. Any may be absent."""


@dataclass(frozen=True)
class Fleets:
    """Both datasets whole, as a survey's variance needs. `in_fleet` marks the crashes that the fleet's kind of driver
    had, and `is_compared` those that also pass the operator and severity filters."""

    av: pl.DataFrame
    human: pl.DataFrame
    coding: Coding
    automation: str

    def compared(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        return self.av.filter("is_compared"), self.human.filter("is_compared")


def operated_by(operator: str) -> pl.Expr:
    """Firms spell their own names in many ways, so the name need only appear in the report's."""
    return pl.col("operator").cast(pl.String).str.to_lowercase().str.contains(operator.strip().lower(), literal=True)


def _complete(crashes: pl.DataFrame, is_weighted: bool) -> pl.DataFrame:
    crashes = crashes.select(pl.col(name) if name in crashes else pl.lit(None).alias(name) for name in COLUMNS)
    crashes = crashes.with_columns(*survey.design_columns(crashes), pl.col("automation", "crash_id").cast(pl.String))
    # Sorted, so that a seed draws the same rows in whatever order the warehouse returns them.
    if not crashes["crash_id"].is_sorted():
        crashes = crashes.sort("crash_id", maintain_order=True)
    return (crashes if is_weighted else crashes.with_columns(weight=1.0)).drop("crash_id")


def _automation(av: pl.DataFrame, asked: str | None) -> str:
    counts = {kind: (av["automation"] == kind).sum() for kind in ([asked] if asked else ["ads", "adas"])}
    if not any(counts.values()):
        raise StudyError(
            f"No crash in this dataset has automation {' or '.join(counts)}. Name the automated fleet's crashes with "
            "--dataset and the human drivers' with --human, or map an automation column."
        )
    return max(counts, key=counts.__getitem__)


def select_fleets(av: pl.DataFrame, human: pl.DataFrame, vocabulary: pl.DataFrame, options: AvOptions) -> Fleets:
    is_paper = options.protocol == "paper"
    av, human = (_complete(side, not (options.unweighted or is_paper)) for side in (av, human))
    automation = _automation(av, options.automation)
    # Police reports seldom name the driver's kind. Where a dataset does, unknown may be either.
    is_human = pl.col("automation").eq("human").fill_null(not human["automation"].is_in(["ads", "adas"]).any())
    av = av.with_columns(in_fleet=pl.col("automation").eq_missing(automation))
    human = human.with_columns(in_fleet=is_human)

    coding = choose_coding([av.filter("in_fleet"), human.filter("in_fleet")], vocabulary)
    chosen = pl.col("in_fleet") & (pl.col("weight") > 0)
    if options.min_severity != "none":
        chosen &= at_least(options.min_severity).fill_null(False)
    operated = operated_by(options.operator).fill_null(False) if options.operator else pl.lit(True)
    av = coding.apply(av).with_columns(is_compared=chosen & operated)
    human = coding.apply(human).with_columns(is_compared=chosen)
    if is_paper:
        drawn = pl.int_range(pl.len()).shuffle(options.seed).over("is_compared") < PAPER_SAMPLE
        human = human.with_columns(pl.col("is_compared") & drawn)

    if options.operator and not av.select(operated.any()).item():
        known = av["operator"].drop_nulls().value_counts(sort=True)["operator"].head(8).to_list()
        advice = f"The commonest are {'; '.join(known)}." if known else "The dataset names no operators."
        raise StudyError(f"No crash has the operator {options.operator!r}. {advice}")
    if not human["in_fleet"].any():
        raise StudyError(f"{options.human} holds no crashes of human drivers. Name another dataset with --human.")
    for side, name in ((av, "automated"), (human, "human")):
        if (count := side["is_compared"].sum()) < MIN_CRASHES:
            remedy = "Load more." if options.min_severity == "none" else "Lower --min-severity."
            raise StudyError(f"A comparison needs at least {MIN_CRASHES} {name} crashes, and has {count}. {remedy}")
    return Fleets(av, human, coding, automation)
