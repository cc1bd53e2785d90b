"""Commands that run a study, and that predict from a stored one."""

from inspect import Parameter, Signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from blackspot.app import studies
from blackspot.app.cli import terminal
from blackspot.app.cli.data import Dataset
from blackspot.app.cli.engine import Engine, Master, on_engine
from blackspot.app.cli.tables import Format, Output, emit, frame_text
from blackspot.app.cli.terminal import say
from blackspot.warehouse.errors import DataError, choices
from blackspot.warehouse.workspace import Workspace

if TYPE_CHECKING:
    from blackspot.app.studies.fields import OptionField

cli = typer.Typer()
RunName = Annotated[str, Option(metavar="NAME", help="Keeps this run apart; a run replaces the last of its name.")]
LONG_TABLE = 100_000
"""Rows past which an exported table gets a CSV file instead of a worksheet."""
LISTING = "\b\n" + "\n".join(f"{name:<10} {question}" for name, question in studies.QUESTIONS.items())


def _check(name: str, valid: list[str]) -> None:
    if name not in valid:
        raise typer.BadParameter(choices(name, valid), param_hint="the study's name")


@cli.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True, "allow_interspersed_args": False},
    help=f"Run a study, print its findings and store its results.\n\n{LISTING}\n\nEach has its own --help.",
)
def study(context: typer.Context, name: Annotated[str, Argument(metavar="NAME --dataset NAME")]) -> None:
    from blackspot.app.studies.fields import option_fields

    _check(name, list(studies.QUESTIONS))
    fields = option_fields(studies.study(name).options)

    def command(dataset: str, run: str, engine: str, master: str | None, **given: Any) -> None:
        options = {field.name: field.value(given[field.name]) for field in fields if given[field.name] is not None}
        _run(on_engine(context.obj, engine, master), name, dataset, run, options)

    command.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            Parameter("dataset", Parameter.KEYWORD_ONLY, annotation=Dataset),
            *map(_parameter, fields),
            Parameter("run", Parameter.KEYWORD_ONLY, annotation=RunName, default="default"),
            Parameter("engine", Parameter.KEYWORD_ONLY, annotation=Engine, default="duckdb"),
            Parameter("master", Parameter.KEYWORD_ONLY, annotation=Master, default=None),
        ]
    )
    command.__annotations__ = {}
    own = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    own.command(help=studies.QUESTIONS[name])(command)
    own(context.args, prog_name=f"blackspot study {name}")


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _parameter(field: "OptionField") -> Parameter:
    """Values stay text here: the study's options model checks them."""
    flag = _flag(field.name)
    default = ", ".join(map(str, field.default)) if field.is_repeated and field.default else field.default
    about = field.description + " Can be repeated." * (field.is_repeated and "epeat" not in field.description)
    about += f" [default: {default}]" if default not in (None, "", (), [], {}) and default is not False else ""
    if field.type is bool:
        annotation: Any = Annotated[
            bool | None, Option(f"{flag}/--no-{flag[2:]}" if field.default else flag, help=about)
        ]
    else:
        names = {int: "N", float: "NUMBER", Path: "FILE"}
        metavar = "KEY=VALUE" if field.is_pairs else "|".join(map(str, field.choices)) or names.get(field.type, "TEXT")
        annotation = Annotated[
            list[str] | None if field.is_repeated else str | None, Option(flag, metavar=metavar, help=about)
        ]
    return Parameter(field.name, Parameter.KEYWORD_ONLY, annotation=annotation, default=None)


def _run(workspace: Workspace, name: str, dataset: str, run: str, options: dict[str, Any]) -> None:
    from blackspot.app import pipeline
    from blackspot.app.studies.base import Results
    from blackspot.app.studies.fields import complaint
    from blackspot.app.studies.running import StudyRequest

    declared = studies.study(name)
    if wrong := complaint(declared.options, options):
        raise typer.BadParameter(wrong[1], param_hint=_flag(wrong[0]) if wrong[0] else None)
    with terminal.progress() as progress:
        outcome = pipeline.study(workspace, StudyRequest(name, dataset, options, run), progress)
    results = Results.of(workspace, name, dataset, run)
    for sentence in results.saved.summary:
        say(sentence)
    if declared.preview and not (preview := declared.preview(results)).is_empty():
        say("\n" + frame_text(preview))
    tables = ", ".join(f"results.{path.stem}" for path in sorted(results.folder.glob("*.parquet")))
    say(f"\nStored in {tables}. `blackspot app` shows the charts.")
    if files := list(results.files):
        say(f"Files ({', '.join(files)}) are in {results.folder / 'files'}; `blackspot export` copies them out.")
    terminal.conclude(outcome)


@cli.command()
def predict(
    context: typer.Context,
    study: Annotated[str, Argument(help="The study whose stored model predicts.")],
    file: Annotated[Path, Argument(help="Rows in our columns, or in the layout of the dataset's own files.")],
    dataset: Dataset,
    run: RunName = "default",
    format: Annotated[Format, Option(help="Default: csv, or by the output's name.")] = None,
    output: Output = None,
) -> None:
    """Add a stored model's predictions to the rows of a file."""
    from blackspot.app.pipeline import explain
    from blackspot.app.studies.base import Results

    _check(study, list(studies.QUESTIONS))
    if not (predictor := studies.study(study).predict):
        raise typer.BadParameter(f"{study} makes no predictions.", param_hint="STUDY")
    try:
        with terminal.progress() as progress:
            rows = predictor(Results.of(context.obj, study, dataset, run), file, progress)
    except Exception as error:
        raise DataError(explain(error, context.obj)) from error
    emit(rows, format, output)


@cli.command()
def export(
    context: typer.Context,
    study: Annotated[str, Argument(help="The study.")],
    dataset: Dataset,
    output: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")],
    run: RunName = "default",
) -> None:
    """Write a stored study's tables as a workbook, beside its models and map layers."""
    from blackspot.app.exports import to_csv, to_workbook
    from blackspot.app.studies.base import Results

    _check(study, list(studies.QUESTIONS))
    results = Results.of(context.obj, study, dataset, run)
    tables = {path.stem: results.table(path.stem) for path in sorted(results.folder.glob("*.parquet"))}
    summary = results.query("select unnest($1::varchar[]) as findings", results.saved.summary)
    output.mkdir(parents=True, exist_ok=True)
    long = {f"{name}.csv": to_csv(tables.pop(name)) for name in list(tables) if len(tables[name]) > LONG_TABLE}
    for name, content in (
        {f"{study}.xlsx": to_workbook({"findings": summary} | tables)} | long | results.files
    ).items():
        (output / name).write_bytes(content)
        say(str(output / name))
