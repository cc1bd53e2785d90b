"""The state of a workspace, as tables that the command line and the app both show."""

from datetime import datetime

import polars as pl

from blackspot.warehouse.database import connect, relations
from blackspot.warehouse.manifest import Dataset, Manifest
from blackspot.warehouse.publishing import Built
from blackspot.warehouse.runs import recent_runs
from blackspot.warehouse.sources import changed_files, found_files, vanished_files
from blackspot.warehouse.workspace import Workspace

PERIODS = {
    "crashes": ("crashes", "coalesce({end}(crashed_at)::date::varchar, {end}(year)::varchar)"),
    "incidents": ("incidents", "{end}(occurred_at)::date::varchar"),
    "sites": ("sites", "{end}(year)::varchar"),
    "trajectories": ("fct_trajectory_point", "null::varchar"),
}
FINDINGS = {
    "Rejected rows": """
        select dataset, source_file as file, min(source_line) as first_line, count(*) as rows, reason
        from rejected_rows where is_latest_version
        group by all order by dataset, rows desc, file, first_line limit 20""",
    "Unknown codes and unreadable values": """
        select dataset, attribute, value, reason, count(*) as rows,
            min((source_file, source_line))[1] as file, min((source_file, source_line))[2] as first_line
        from unknown_codes where is_latest_version
        group by all order by rows desc, dataset, attribute, value limit 20""",
}


def _minute(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


def _freshness(workspace: Workspace, dataset: Dataset, built: Built) -> str:
    if not built.holds(dataset):
        return "not built: run refresh"
    found = [(source, found_files(workspace, dataset, source)) for source in dataset.sources]
    if any(changed_files(*pair) for pair in found):
        return "files changed: run refresh"
    return "source files gone" if any(vanished_files(*pair) for pair in found) else "up to date"


def status(workspace: Workspace) -> dict[str, pl.DataFrame]:
    """Tables by title. An empty one has nothing to report."""
    manifest, built = Manifest.read(workspace), Built.read(workspace)
    extents: dict[tuple[str, str], tuple[object, ...]] = {}
    findings = {}
    if workspace.database.exists():
        with connect(workspace) as connection:
            present = relations(connection)
            for kind, (view, period) in PERIODS.items():
                if view in present:
                    ends = ", ".join(period.format(end=end) for end in ("min", "max"))
                    sql = f"select dataset, count(*), {ends} from {view} group by 1"
                    extents |= {(row[0], kind): row[1:] for row in connection.sql(sql).fetchall()}
            findings = {title: connection.sql(sql).pl() for title, sql in FINDINGS.items() if "datasets" in present}
    datasets = [
        {
            "dataset": dataset.name,
            "holds": dataset.kind + " (synthetic)" * dataset.is_synthetic,
            "format": dataset.format,
            **dict(zip(("records", "from", "to"), extents.get((dataset.name, dataset.kind), [None] * 3), strict=True)),
            "loaded": _minute(dataset.batches[-1].loaded_at),
            "state": _freshness(workspace, dataset, built),
        }
        for dataset in manifest.datasets
    ]
    studies = [
        {
            "study": saved.study,
            "dataset": saved.dataset,
            "run": saved.run,
            "ran": _minute(saved.ran_at),
            "state": "data changed: run refresh" if manifest.is_stale(saved) else "up to date",
        }
        for saved in manifest.studies
    ]
    runs = [
        {
            "started": run.started_at[:16],
            "command": run.command,
            "seconds": run.seconds,
            "outcome": run.outcome,
            "message": run.message,
        }
        for run in recent_runs(workspace, 10)
    ]
    return {
        "Datasets": pl.DataFrame(datasets),
        **findings,
        "Studies": pl.DataFrame(studies),
        "Recent runs": pl.DataFrame(runs),
    }
