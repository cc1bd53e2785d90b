"""The synthetic county, whose planted effects the study should find."""

from pathlib import Path

from blackspot.app.studies.base import Sample
from blackspot.app.studies.synthetic_crashes import crashes
from blackspot.warehouse.loading import LoadRequest


def sample(folder: Path, seed: int) -> Sample:
    file = folder / "synthetic-county-crashes.csv"
    crashes(seed=seed).write_csv(file, datetime_format="%Y-%m-%d %H:%M")
    return Sample([LoadRequest("crashes", [file], "demo-county")], [("demo-county", {})])
