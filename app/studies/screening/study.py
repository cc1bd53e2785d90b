"""Black spots: read the crashes, sites and roads; rank; then diagnose and price the first places."""

import json
from collections.abc import Sequence
from functools import partial

import polars as pl

from blackspot.app.studies.base import Data, Inputs, Results, Study
from blackspot.app.studies.screening.options import Options
from blackspot.ml.screening import counting, diagnosis
from blackspot.ml.study import Findings
from blackspot.warehouse.database import identifier
from blackspot.warehouse.schema import Column

PROJECTS = [
    Column("site_id", "text", required=True),
    Column("built", "integer", range=(1890, 2100), required=True),
    Column("finished", "integer", range=(1890, 2100)),
]


def _dataset(inputs: Inputs, kind: str, named: str | None) -> str | None:
    return inputs.about(kind, named)["dataset"] if named or inputs.has(kind) else None


def _projects(inputs: Inputs, options: Options) -> pl.DataFrame | None:
    rows = [(site_id, options.built, options.finished) for site_id in options.treated]
    if options.projects:
        rows += inputs.read(inputs.file(options.projects), PROJECTS).typed.drop("source_line").rows()
    elif not rows:
        return None
    works = [(site_id, built, finished or built) for site_id, built, finished in rows]
    return pl.DataFrame(works, {"site_id": pl.String, "first_year": pl.Int32, "last_year": pl.Int32}, orient="row")


def crashes_by_id(data: Data, dataset: str, ids: pl.Series, columns: Sequence[str]) -> pl.DataFrame:
    # One JSON text is bound far quicker than a long list of parameters.
    return data.query(
        f"""select crash_id, {", ".join(map(identifier, columns))} from crashes
        where dataset = $1 and crash_id in (select unnest(from_json($2, '["varchar"]'))) order by crash_id""",
        dataset,
        json.dumps(ids.to_list()),
    )


def patterns_at(
    data: Data, dataset: str, site_ids: Sequence[str], ranking: pl.DataFrame, site_crashes: pl.DataFrame, seed: int
) -> pl.DataFrame:
    attributes = data.query("from attributes")
    return diagnosis.diagnose(site_ids, ranking, site_crashes, attributes, partial(crashes_by_id, data, dataset), seed)


def run(inputs: Inputs, options: Options) -> Findings:
    from blackspot.app.studies.screening.geojson import map_layers
    from blackspot.ml.screening import study
    from blackspot.ml.screening.benefit_cost import appraise
    from blackspot.ml.screening.ranking import choose_places

    of_crashes, of_sites = _dataset(inputs, "crashes", options.crashes), _dataset(inputs, "sites", options.sites)
    crashes = sites = roads = None
    notes = []
    if of_crashes:
        crashes = inputs.crashes([*counting.COLUMNS, *diagnosis.SETTING], of_crashes)
        if (coverage := inputs.about("crashes", of_crashes)["coverage"]) != "all":
            notes.append(f"{of_crashes} holds only {coverage}, so every count here is of those.")
    if of_sites:
        sites = inputs.rows("sites", dataset=of_sites, order="site_id, year")
    if options.roads:
        from blackspot.warehouse.road_layers import read_roads

        inputs.progress("Reading the road layer")
        properties = {"road_id": options.road_id, "name": options.road_name, "aadt": options.road_aadt}
        layer = read_roads(inputs.file(options.roads), options.road_layer, properties)
        roads = layer.roads
        notes.append(layer.note)

    found = study.run(crashes, options, inputs.progress, sites=sites, roads=roads, projects=_projects(inputs, options))
    summary, tables = [*found.summary, *notes], found.tables
    ranking = tables["site_ranking"]
    overview = tables["screening_overview"].with_columns(crash_dataset=pl.lit(of_crashes, pl.String))
    chosen = choose_places(ranking, options.place) if options.place else ranking.head(options.top)
    if of_crashes and "site_crashes" in tables:
        inputs.progress("Diagnosing the first places")
        site_ids = chosen["site_id"].to_list()
        patterns = patterns_at(inputs, of_crashes, site_ids, ranking, tables["site_crashes"], options.seed)
        tables["site_diagnosis"] = patterns
        summary += [diagnosis.sentence(site_id, patterns) for site_id in (site_ids if options.place else site_ids[:1])]
    if options.is_priced:
        priced = appraise(chosen, overview, options)
        summary, tables = summary + priced.summary, tables | priced.tables
    is_synthetic = any(
        inputs.about(kind, name)["is_synthetic"]
        for kind, name in (("crashes", of_crashes), ("sites", of_sites))
        if name
    )
    return Findings(summary, tables | {"screening_overview": overview}, map_layers(tables, is_synthetic))


def shown(ranking: pl.DataFrame) -> pl.DataFrame:
    """The columns of a ranking that people read first, less those that this method leaves empty."""
    places = ranking.select(
        "rank",
        "site_id",
        "name",
        "is_black_spot",
        "observed",
        "score",
        "ksi_crashes",
        "killed",
        pl.col("predicted", "expected", "excess").round(2),
    )
    return places.select(column for column in places if column.null_count() < len(column))


def preview(results: Results) -> pl.DataFrame:
    ranking, options = results.table("site_ranking"), Options.model_validate(results.saved.options)
    places = shown(
        ranking.filter(pl.col("site_id").is_in(options.place)) if options.place else ranking.head(options.top)
    )
    if results.has_table("benefit_cost"):
        ratios = results.table("benefit_cost").select("site_id", pl.col("benefit_cost_ratio").round(2))
        places = places.join(ratios, on="site_id", maintain_order="left")
    return places


STUDY = Study(kinds=("crashes", "sites"), options=Options, run=run, preview=preview)
