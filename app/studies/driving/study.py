"""The driving study, as the command line, the refresh and the pages know it."""

import tempfile
from dataclasses import replace
from pathlib import Path

import polars as pl

from blackspot.app.studies.base import Data, Inputs, Results, Study
from blackspot.app.studies.driving.cluster import ClusterPoints
from blackspot.app.studies.driving.points import StoredPoints
from blackspot.ml.driving.options import DrivingOptions
from blackspot.ml.study import Findings, Progress
from blackspot.warehouse.errors import DataError
from blackspot.warehouse.manifest import Manifest
from blackspot.warehouse.workspace import Workspace

KIND = "trajectories"


def run(inputs: Inputs, options: DrivingOptions) -> Findings:
    from blackspot.ml.driving import study, tracks

    points = ClusterPoints(inputs, cluster) if (cluster := inputs.workspace.cluster) else StoredPoints(inputs)
    findings = study.run(points, options, inputs.progress)
    studied = points.passages().join(findings.tables["driving_roads"], on="recording", how="semi")
    if not (unsized := (~studied["has_size"]).sum()):
        return findings
    caveat = (
        f"The data gives no size for {unsized:,} of the vehicles, which are taken as {tracks.CAR_LENGTH_M:g} m cars: "
        "gaps behind trucks come out too long. Load length_m, or keep SUMO's route file beside its output."
    )
    return replace(findings, summary=[*findings.summary, caveat])


def preview(results: Results) -> pl.DataFrame:
    columns = ("recording", "vehicle_id", "score", "behaviour", "conflicts", "min_ttc_s", "is_from_ramp")
    return results.table("driver_scores").filter("is_risky").select(columns).head(10)


def predict(results: Results, path: Path, progress: Progress) -> pl.DataFrame:
    """The recording is loaded into a workspace of its own, so that it is read exactly as the study's data was."""
    from blackspot.ml.driving import study

    with tempfile.TemporaryDirectory(prefix="blackspot-") as folder:
        workspace = _load_apart(results, path, Path(folder), progress)
        return study.predict(StoredPoints(Data(workspace, Manifest.read(workspace), "new")), results.files, progress)


def _load_apart(results: Results, path: Path, folder: Path, progress: Progress) -> Workspace:
    """Try the layout of the dataset's own files, then each built-in one."""
    from blackspot.app import pipeline
    from blackspot.warehouse.loading import LoadRequest
    from blackspot.warehouse.mapping.parse import built_in, format_names

    dataset = results.manifest.require(results.dataset, KIND)
    formats = sorted((name for name in format_names() if built_in(name).kind == KIND), key=dataset.format.__ne__)
    requests = [LoadRequest(name, [path], "new") for name in formats]
    if saved := dataset.mappings.get(dataset.batches[-1].mapping):
        (mapping := folder / Path(saved.origin).name).write_text(saved.text, encoding="utf-8")
        requests.insert(0, LoadRequest(dataset.format, [path], "new", mapping))
    refusals = []
    for number, request in enumerate(requests):
        workspace = Workspace.at(folder / f"workspace-{number}")
        try:
            outcome = pipeline.load(workspace, request, progress)
        except DataError as refusal:
            refusals.append(refusal)
            continue
        if outcome.failures:
            raise DataError(" ".join(outcome.failures))
        return workspace
    # A format that knew the columns and stumbled on a line has more to say than one that did not know them.
    raise next((refusal for refusal in refusals if ", line " in str(refusal)), refusals[0])


STUDY = Study(kinds=(KIND,), options=DrivingOptions, run=run, preview=preview, predict=predict)
