"""Rank places by the strongest method that the data allows."""

import numpy as np
import polars as pl
import shapely

from blackspot.ml.screening import before_after, counting, injury_network, later_period, linking
from blackspot.ml.screening.cells import Cells
from blackspot.ml.screening.counting import NOUNS
from blackspot.ml.screening.findings import Screening, findings
from blackspot.ml.screening.options import ScreeningOptions
from blackspot.ml.screening.ranking import Layout
from blackspot.ml.screening.roads import RoadNetwork, drawn
from blackspot.ml.screening.sites import SITES_FOR_OWN_FUNCTION, equations, predict_sites, rank_sites
from blackspot.ml.screening.windows import Windows
from blackspot.ml.study import Findings, Progress, StudyError, silent

# A stronger method is not worth losing more than a fifth of the crashes that a weaker one can place.
ENOUGH_LOCATED = 0.8


def run(
    crashes: pl.DataFrame | None,
    options: ScreeningOptions,
    progress: Progress = silent,
    *,
    sites: pl.DataFrame | None = None,
    roads: pl.DataFrame | None = None,
    projects: pl.DataFrame | None = None,
) -> Findings:
    """Screen rows of the `crashes` view, of the `sites` view, or both.

    `roads` is described at `RoadNetwork`, and `projects` at `before_after.evaluate`.
    """
    if crashes is not None:
        crashes = _counted_crashes(crashes, options)
    network = None
    if roads is not None and options.method != "cells":
        progress("Joining the road layer into corridors")
        network = RoadNetwork(roads)
        if sites is None and crashes is not None and _has_volumes(roads) and counting.years_covered(crashes):
            if "road_id" not in roads.columns:
                roads = roads.with_columns(road_id=pl.lit(None, pl.String))
            network.roads = roads.with_columns(
                pl.col("road_id").fill_null(pl.format("line {}", pl.int_range(1, pl.len() + 1)))
            )
            sites = linking.sites_of_layer(network)
    if sites is not None and options.method in ("auto", "sites"):
        screening = _screen_sites(sites, crashes, network, projects, options, progress)
    elif projects is not None:
        raise StudyError(
            "Before and after compares treated sites with untreated ones, so it needs the method sites. Load both as "
            "`sites` (their crashes can be linked to them), and name that dataset with --sites."
        )
    elif crashes is None or options.method == "sites":
        raise StudyError(
            "The method sites needs sites with traffic volumes: load them and name them with --sites."
            if options.method == "sites"
            else f"The method {options.method} needs crashes: name them with --crashes."
        )
    else:
        progress("Placing the crashes")
        screening = _screen_layout(_layout(crashes, network, options), crashes, options, progress)
    return findings(screening, crashes, options)


def _has_volumes(roads: pl.DataFrame) -> bool:
    counted = (roads["aadt"] > 0).sum() if "aadt" in roads.columns else 0
    return counted >= max(ENOUGH_LOCATED * roads.height, SITES_FOR_OWN_FUNCTION)


def _counted_crashes(crashes: pl.DataFrame, options: ScreeningOptions) -> pl.DataFrame:
    crashes = counting.prepare(crashes, options)
    if (crashes["weight"] != 1).any():
        raise StudyError(
            "These crashes are a weighted sample, like CRSS, which gives no places and leaves out most crashes at any "
            "one of them. Screening needs every crash of an area: load FARS, or the police's own file."
        )
    if crashes.is_empty():
        raise StudyError("There are no crashes in those years. Widen --first-year and --last-year.")
    if not crashes["score"].sum():
        raise StudyError(f"The data records no {NOUNS[options.rank_by]}. Choose another --rank-by.")
    return crashes


def _layout(crashes: pl.DataFrame, network: RoadNetwork | None, options: ScreeningOptions) -> Layout:
    mapped, posted = (
        crashes.select(pl.all_horizontal(pl.col(place).is_not_null(), pl.col("score") > 0).sum()).item()
        for place in (["latitude", "longitude"], ["route", "km_post"])
    )
    if network and mapped:
        windows = Windows.on_layer(crashes, network, options)
        if not (windows.located & (crashes["score"].to_numpy() > 0)).any():
            raise StudyError(
                f"None of the {NOUNS[options.rank_by]} is within {options.snap_m:g} m of a road in the layer. Check "
                "that it covers the same area and that latitude and longitude are not swapped, or raise --snap-m."
            )
        return windows
    if posted and options.method != "cells" and (options.method == "windows" or posted >= ENOUGH_LOCATED * mapped):
        return Windows.on_posts(crashes, options)
    if mapped and options.method != "windows":
        return Cells(crashes, options.resolution)
    needs = {
        "auto": "latitude and longitude, or route and km_post, or a site_id with sites named by --sites",
        "windows": "route and km_post, or latitude and longitude with a road layer given by --roads",
        "cells": "latitude and longitude",
    }
    raise StudyError(f"None of the {NOUNS[options.rank_by]} has a place. They need {needs[options.method]}.")


def _screen_layout(layout: Layout, crashes: pl.DataFrame, options: ScreeningOptions, progress: Progress) -> Screening:
    progress("Ranking places")
    ranking = layout.rank(crashes["score"].to_numpy())
    places = layout.describe(ranking.places).with_columns(
        years=pl.lit(sum(counting.years_covered(crashes).values()) or None, pl.Float64)
    )
    site_of = places["site_id"].gather(pl.Series(ranking.place_of).replace(-1, None))
    screening = Screening(layout.method, layout.description, places, site_of, layout.located)
    if isinstance(layout, Windows):
        screening.notes, screening.tables = injury_network.along_windows(layout, crashes, options)
    screening.notes.append(
        f"A fatal crash weighs {options.fatal_weight}, a serious one {options.serious_weight}, another injury crash "
        f"{options.injury_weight} and the rest 1. Without traffic volumes this shows where crashes gather, not where a "
        "journey is riskiest."
    )
    if options.protocol == "holdout":
        progress("Checking against a later period")
        screening.check = later_period.check_layout(layout, crashes, options.seed)
    return screening


def _screen_sites(
    sites: pl.DataFrame,
    crashes: pl.DataFrame | None,
    network: RoadNetwork | None,
    projects: pl.DataFrame | None,
    options: ScreeningOptions,
    progress: Progress,
) -> Screening:
    progress("Fitting the safety performance function")
    counts = linking.site_years(sites, crashes, network, options)
    model = predict_sites(counts.rows, options.inputs)
    places = rank_sites(model.rows)
    places = places.with_columns(**drawn(_site_shapes(places, network)))
    source = "linked crashes" if counts.counts_are_linked else "the sites' own file"
    screening = Screening(
        "sites",
        f"empirical Bayes excess over a negative binomial safety performance function, with counts from {source}",
        places,
        counts.site_of,
        None,
    )
    if counts.site_of is not None and counts.site_of.is_null().all():
        crashes = screening.site_of = None
        model.notes.append("None of the crash records lies on a site, so no place can be diagnosed.")
    elif crashes is not None and counts.site_of is not None:
        # A crash in a year that its site's row lacks is in nobody's count.
        ranked = model.rows.select("site_id", "year", site="site_id").unique()
        placed = crashes.select("year", counts.site_of).join(
            ranked, on=["site_id", "year"], how="left", maintain_order="left"
        )
        screening.site_of = placed["site"].alias("site_id")
        screening.located = screening.site_of.is_not_null().to_numpy()
        crashes = crashes.with_columns(screening.site_of)
    screening.notes, screening.tables = injury_network.along_sites(places, model.rows, crashes, options)
    screening.notes += [*equations(model.functions), *model.notes]
    screening.tables["performance_functions"] = model.functions
    screening.tables["site_trend"] = model.rows.select(
        "site_id", "year", pl.col("observed").cast(pl.Int64), "predicted", "years"
    )
    if projects is not None:
        progress("Comparing before and after")
        screening.project = before_after.evaluate(counts.rows, projects, NOUNS[options.rank_by], options.inputs)
    if options.protocol == "holdout":
        progress("Checking against the last year")
        screening.check = later_period.check_sites(model.rows, options.inputs, options.seed)
    return screening


def _site_shapes(places: pl.DataFrame, network: RoadNetwork | None) -> np.ndarray:
    """A site's lines in the road layer, else its point, else nothing."""
    position = places.select("longitude", "latitude").to_numpy()
    shapes = shapely.points(position)
    shapes[np.isnan(position).any(axis=1)] = None
    if network and "road_id" in network.roads.columns:
        rows = places.select(road_id="site_id").with_row_index().join(network.roads, on="road_id").sort("index")
        lines, row = shapely.get_parts(shapely.from_wkb(rows["geometry"].to_numpy()), return_index=True)
        if len(lines):
            shapely.multilinestrings(lines, indices=rows["index"].to_numpy()[row], out=shapes)
    return shapes
