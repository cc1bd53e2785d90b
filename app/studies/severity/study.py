"""Joins the severity study to the warehouse."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from blackspot.app.studies.base import Inputs, Results, Study
from blackspot.ml.severity.options import SeverityOptions
from blackspot.ml.study import Findings, Progress

if TYPE_CHECKING:
    from blackspot.ml.severity.model import SeverityModel

OUTCOME = ("severity", "casualty_grade", "killed", "injured")
SAMPLING = ("weight", "stratum", "psu", "crashed_at", "year", "month")
PLACE = ("route", "km_post", "curve", "curve_radius_m", "grade_pct")


def run(inputs: Inputs, options: SeverityOptions) -> Findings:
    from blackspot.ml.severity import study
    from blackspot.ml.severity.selection import candidates

    attributes = inputs.query("from attributes")
    columns = [*OUTCOME, *SAMPLING, *PLACE, *candidates(attributes, options), *options.exclude]
    vocabulary, in_miles = inputs.query("from crash_vocabulary"), inputs.about("crashes")["units"] == "imperial"
    # The crashes get no name here, so that the study can let them go once they are coded.
    return study.run(inputs.crashes(columns), attributes, vocabulary, options, inputs.progress, in_miles)


def read_rows(results: Results, path: Path, model: "SeverityModel") -> tuple[pl.DataFrame, pl.DataFrame]:
    """The file as it was written, and the columns that it fills in our terms."""
    from blackspot.ml.severity.prediction import with_curve_and_grade
    from blackspot.warehouse import schema

    ours = dict(schema.kind("crashes").main.columns)
    # Alignment tables write 0 for a straight, and sign the radius by the direction of the turn.
    ours["curve_radius_m"] = replace(ours["curve_radius_m"], range=None)
    extras = {one.name: schema.Column(one.name, "text" if one.edges is None else "double") for one in model.inputs.each}
    context = ["crash_id", "crashed_at", "hour", "collision_type", "grade", *PLACE]
    columns = [(extras | ours)[name] for name in dict.fromkeys([*extras, *context])]
    table = results.read(path, columns, kind="crashes")
    rows = table.typed
    for one in model.inputs.each:
        # What the reader could not decode must be reported as unseen, and not be taken for a blank.
        if written := {line: text for line, name, text in table.unknown_codes if name == one.name}:
            as_written = pl.col("source_line").replace_strict(written, default=None)
            if one.edges is None:
                rows = rows.with_columns(pl.col(one.name).cast(pl.String).fill_null(as_written))
            else:
                no_number = pl.when(as_written.is_not_null()).then(float("nan"))
                rows = rows.with_columns(pl.col(one.name).cast(pl.Float64).fill_null(no_number))
    rows = rows.select(c.name for c in columns if c.name in table.present or rows[c.name].count())
    return table.text, with_curve_and_grade(rows, schema.variable("curve_below_m"), schema.variable("slope_from_pct"))


def predict(results: Results, path: Path, progress: Progress) -> pl.DataFrame:
    from blackspot.ml.severity import prediction
    from blackspot.ml.severity.model import SeverityModel

    model = SeverityModel.load(results.files)
    text, rows = read_rows(results, path, model)
    return text.with_columns(prediction.predict(rows, model, progress))


def score_table(results: Results) -> pl.DataFrame:
    """One row per model."""
    scores = results.table("model_scores").with_columns(pl.col("value").round(4))
    metrics = ("validation_log_loss", "log_loss", "log_loss_reduction", "roc_auc", "accuracy")
    return scores.pivot("metric", index=["model", "is_default"], values="value").select("model", "is_default", *metrics)


STUDY = Study(("crashes",), SeverityOptions, run, preview=score_table, predict=predict)
