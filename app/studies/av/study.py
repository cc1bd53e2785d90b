"""The automated-vehicle study, as the command line, the refresh and the pages know it."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from blackspot.app.studies.base import Inputs, Results, Study
from blackspot.ml.av.options import AvOptions
from blackspot.ml.study import Findings, Progress, StudyError
from blackspot.warehouse.errors import DataError


def _miles(inputs: Inputs, dataset: str) -> pl.DataFrame:
    """A cell that could not be read is null, which here means "all": that would count crashes from other miles."""
    inputs.about("miles", dataset)
    unread = inputs.query(
        """select source_file, source_line, attribute, value from unknown_codes
        semi join miles using (dataset, source_file, source_line)
        where dataset = $1 and kind = 'miles' and is_latest_version order by all limit 1""",
        dataset,
    )
    for file, line, column, value in unread.rows():
        raise DataError(f"{file}, line {line}, column {column}: {value!r} cannot be read. Correct it, and refresh.")
    return inputs.rows("miles", dataset=dataset, order="source_file, source_line")


def _run(inputs: Inputs, options: AvOptions) -> Findings:
    from blackspot.ml.av import fleets, study

    if not inputs.has("crashes", options.human):
        known = inputs.query("select dataset from datasets where kind = 'crashes' order by 1")["dataset"]
        raise DataError(
            f"There is no dataset of crashes named {options.human}. Load the human drivers' crashes and name them "
            f"with --human. The datasets of crashes are {', '.join(known)}."
        )
    about = inputs.about("crashes", options.human)
    av, human = (inputs.crashes(fleets.COLUMNS, name) for name in (inputs.dataset, options.human))
    miles = _miles(inputs, options.miles) if options.miles else None
    findings = study.run(av, human, inputs.query("from crash_vocabulary"), options, inputs.progress, miles=miles)
    if about["coverage"] == "injury crashes" and options.min_severity == "none":
        findings.summary.insert(2, f"{options.human} holds only injury crashes: compare with --min-severity possible.")
    if about["is_synthetic"] and not inputs.about("crashes")["is_synthetic"]:
        findings.summary.insert(2, f"The human crashes in {options.human} are synthetic.")
    return findings


def _preview(results: Results) -> pl.DataFrame:
    def written(column: str, spec: str, otherwise: pl.Expr) -> pl.Expr:
        return pl.col(column).map_elements(spec.format, pl.String).fill_null(otherwise)

    return results.table("av_comparison").select(
        "variable",
        pl.col("state").replace("not observed", ""),
        *(written(column, "{:.1%}", pl.lit("not observed")) for column in ("av_share", "human_share")),
        written("difference", "{:+.1%}", pl.lit("")).str.strip_suffix("%").alias("points"),
        written("p_adjusted", "{:.2g}", pl.lit("")),
    )


def rate_roads(results: Results, path: Path, progress: Progress) -> pl.DataFrame:
    from blackspot.ml.av import features, rates, study
    from blackspot.warehouse import schema

    ours = schema.kind("crashes").main.columns
    # Words stay as typed: the study also takes the names of its own merged states, such as "intersection".
    columns = [replace(ours[features.VARIABLES[name].column], vocabulary=None) for name in features.FACTORS]
    columns += [schema.Column("speed_limit_mph", "double", range=(1, 125)), schema.Column("speed_limit", "text")]
    table = results.read(path, columns)
    if unitless := table.present.get("speed_limit"):
        raise DataError(f"{path.name}: rename {unitless!r} to speed_limit_kmh or speed_limit_mph, to give its unit.")
    speed = pl.coalesce("speed_limit_kmh", pl.col("speed_limit_mph") * rates.KM_PER_MILE)
    roads = table.typed.with_columns(speed)
    try:
        return table.text.with_columns(study.predict(roads, results.files).drop(roads.columns))
    except StudyError as error:
        raise DataError(f"{path.name}: {error}") from None


STUDY = Study(("crashes",), AvOptions, _run, _preview, rate_roads)
