"""What a report says, before it is laid out as a page or a workbook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from blackspot.app import studies
from blackspot.app.pipeline import explain
from blackspot.app.report import overview
from blackspot.app.report.scope import Scope, scope
from blackspot.app.studies.base import DEFAULT_RUN, Data, Results, Section
from blackspot.warehouse.database import query
from blackspot.warehouse.errors import DataError, choices
from blackspot.warehouse.manifest import Manifest, SavedStudy
from blackspot.warehouse.workspace import Progress, Workspace

STALE = "The data has changed since this study ran, so its findings may be out of date. A refresh runs it again."


@dataclass
class Part:
    """The overview of a dataset, one study of it, or its quality."""

    title: str
    sections: list[Section] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    note: str = ""
    warning: str = ""
    failure: str = ""


@dataclass
class Chapter:
    dataset: str
    scopes: list[Scope]
    totals: pl.DataFrame | None
    parts: list[Part]

    @property
    def is_synthetic(self) -> bool:
        return any(covered.about["is_synthetic"] for covered in self.scopes)


def chapters(workspace: Workspace, datasets: Sequence[str], progress: Progress) -> Iterator[Chapter]:
    """One for each dataset, since datasets are never added together. Without names, all of them."""
    built = query(
        workspace,
        "select dataset, list(kind order by kind) from datasets group by dataset"
        " order by bool_or(is_synthetic), min(loaded_at), dataset",
    )
    kinds, manifest = dict(built.rows()), Manifest.read(workspace)
    for name in datasets:
        if name not in kinds:
            raise DataError(f"There is no dataset named {name!r}. {choices(name, kinds)}")
    if not kinds:
        raise DataError("There is nothing to report. Start with `blackspot load` or `blackspot demo`.")
    return (
        _chapter(Data(workspace, manifest, name), kinds[name], progress) for name in dict.fromkeys(datasets or kinds)
    )


def _chapter(data: Data, kinds: list[str], progress: Progress) -> Chapter:
    progress(f"Summarising {data.dataset}")
    scopes = {kind: scope(data, kind) for kind in kinds}
    totals, parts = None, []
    if covered := scopes.get("crashes"):
        totals = overview.totals(data, covered)
        trends = (overview.trend(data, covered, name) for name in totals.drop_nulls("total")["measure"])
        sections = [*filter(None, trends), *overview.breakdowns(data, covered, "crashes")]
        parts.append(Part("Trends and conditions", sections, note=overview.method(covered)))
    for name, question in studies.QUESTIONS.items():
        runs = [saved for saved in data.manifest.studies if (saved.study, saved.dataset) == (name, data.dataset)]
        parts += [_study(data, saved, progress) for saved in runs]
        if not runs and studies.study(name).kinds[0] in kinds:
            without_run = getattr(studies.part(name, "sections"), "without_run", None)
            parts += [Part(question, without_run(data))] if without_run else []
    return Chapter(data.dataset, list(scopes.values()), totals, [*parts, Part("Data quality", list(quality(data)))])


def _study(data: Data, saved: SavedStudy, progress: Progress) -> Part:
    progress(f"Writing up {saved.study} on {saved.dataset}")
    title = studies.QUESTIONS[saved.study] + f" ({saved.run})" * (saved.run != DEFAULT_RUN)
    options = "; ".join(f"{name.replace('_', ' ')}: {_shown(value, saved)}" for name, value in saved.options.items())
    note = f"The study ran on {saved.ran_at:%Y-%m-%d}, with {options or 'its default options'}."
    part = Part(title, summary=saved.summary, note=note, warning=STALE * data.manifest.is_stale(saved))
    try:
        results = Results(data.workspace, data.manifest, data.dataset, saved)
        part.sections = studies.part(saved.study, "sections").sections(results)
    except Exception as error:
        part.failure = f"{saved.study} on {saved.dataset}: {explain(error, data.workspace)}"
        part.warning = "This study's charts could not be drawn. Run it again."
    return part


def _shown(value: object, saved: SavedStudy) -> str:
    """A file is named without its folder, which says who made the report and where."""
    if isinstance(value, dict):
        value = [f"{name} = {item}" for name, item in value.items()]
    if isinstance(value, list):
        return ", ".join(_shown(item, saved) for item in value)
    return Path(str(value)).name if str(value) in saved.files else str(value)


def quality(data: Data) -> Iterator[Section]:
    files = data.query(
        """select source_file as file, table_name as "table", rows_read, rows_kept, rows_merged, rows_rejected
        from loaded_files where dataset = $1 and is_latest_version order by load_order, source_file, table_name""",
        data.dataset,
    )
    read, kept, merged, rejected = files.select(pl.col("^rows_.*$").sum()).row(0)
    text = f"{read:,} rows were read: {kept:,} kept, {merged:,} merged as duplicates and {rejected:,} rejected."
    yield Section("Files", text, table=files)
    findings = data.query(
        """select table_name as "table", finding, replace(attribute, '_', ' ') as attribute, records, of_records,
            100 * records / of_records as share_pct
        from data_quality where dataset = $1 order by finding = 'value not recorded', share_pct desc, 1, 2, 3""",
        data.dataset,
    )
    is_absent = (pl.col("finding") == "value not recorded") & (pl.col("records") == pl.col("of_records"))
    absent, rest = findings.filter(is_absent)["attribute"].drop_nulls(), findings.filter(~is_absent)
    text = f"The files do not record: {', '.join(absent)}." if len(absent) else ""
    if len(findings):
        yield Section("Gaps and disagreements", text, table=rest if len(rest) else None)
