"""The high-injury network: the least road that holds a given share of the severe crashes."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from blackspot.ml.screening import later_period
from blackspot.ml.screening.counting import COUNTED, NOUNS, is_graded
from blackspot.ml.screening.options import RankBy, ScreeningOptions
from blackspot.ml.screening.ranking import Ranking
from blackspot.ml.screening.windows import Windows

Network = tuple[list[str], dict[str, pl.DataFrame]]
"""Its sentence and its table, or neither where the data has no severe crashes or no lengths."""

COLUMNS = (
    "site_id",
    "route",
    "from_km",
    "to_km",
    "length_km",
    "severe_crashes",
    "length_share",
    "severe_share",
    "geometry",
)


def severe_crashes(crashes: pl.DataFrame, rank_by: RankBy) -> tuple[NDArray[np.bool_], str]:
    """Which crashes the network is drawn for, and their name."""
    level: RankBy = "ksi" if is_graded(crashes) else "injury"
    severe = crashes.select(COUNTED[level] & (pl.col("score") > 0)).to_series().to_numpy()
    whose = NOUNS[rank_by] if rank_by in ("pedestrian", "cyclist") else "crashes"
    return severe, NOUNS[level].replace("crashes", whose)


def densest_first(places: pl.DataFrame, length_km: float, share: float, shortest_km: float) -> pl.DataFrame:
    """The places of the network, from those with `severe_crashes` and `length_km`, with the running shares.

    No place counts as shorter than `shortest_km`, or a stub of road with one crash would lead the list.
    """
    severe = pl.col("severe_crashes")
    return (
        places.filter(severe > 0)
        .sort(severe / pl.col("length_km").clip(shortest_km).round(3), "observed", descending=True, maintain_order=True)
        .with_columns(
            length_share=pl.col("length_km").cum_sum() / length_km, severe_share=severe.cum_sum() / severe.sum()
        )
        .filter(pl.col("severe_share").shift(fill_value=0) < share)
    )


def _reported(network: pl.DataFrame, noun: str, more: str = "") -> Network:
    length, severe = network.select("length_share", "severe_share").row(-1)
    sentence = (
        f"The high-injury network is {network['length_km'].sum():,.1f} km: {length:.1%} of the length, with "
        f"{severe:.1%} of the located {noun}.{more}"
    )
    return [sentence], {"high_injury_network": network.select(COLUMNS)}


def along_windows(windows: Windows, crashes: pl.DataFrame, options: ScreeningOptions) -> Network:
    severe, noun = severe_crashes(crashes, options.rank_by)
    severe = severe & windows.located
    if not severe.any():
        return [], {}

    def network_of(chosen: NDArray[np.bool_]) -> tuple[Ranking, pl.DataFrame]:
        ranking = windows.stretches(chosen.astype(np.int64))
        places = ranking.places.with_row_index().with_columns(severe_crashes="observed")
        return ranking, densest_first(places, windows.length_km, options.network_share, options.window_km)

    more = ""
    if options.protocol == "holdout" and (periods := later_period.split(crashes, severe)):
        early, late, day = periods
        ranking, earlier = network_of(early)
        held = ranking.total(late)[earlier["index"].to_numpy()].sum() / late.sum()
        more = (
            f" That flatters it, as it was drawn round them: one drawn before {day}, on "
            f"{earlier['length_share'][-1]:.1%} of the length, held {held:.1%} of the later ones."
        )
    return _reported(windows.describe(network_of(severe)[1]), noun, more)


def along_sites(
    places: pl.DataFrame, site_years: pl.DataFrame, crashes: pl.DataFrame | None, options: ScreeningOptions
) -> Network:
    """`crashes` carry the site_id to which they were linked."""
    if crashes is not None:
        severe, noun = severe_crashes(crashes, options.rank_by)
        counts = crashes.filter(severe).group_by("site_id").agg(severe_crashes=pl.len().cast(pl.Int64))
    else:
        level: RankBy = "ksi" if site_years["ksi_crashes"].sum() else "injury"
        column = "observed" if options.rank_by in ("pedestrian", "cyclist") else f"{level}_crashes"
        noun = NOUNS[options.rank_by if column == "observed" else level]
        counts = site_years.group_by("site_id").agg(severe_crashes=pl.sum(column).cast(pl.Int64))
    segments = places.drop_nulls("length_km").join(counts, on="site_id", how="left", maintain_order="left")
    if not segments["severe_crashes"].sum():
        return [], {}
    length_km = float(segments["length_km"].sum())
    return _reported(densest_first(segments, length_km, options.network_share, options.window_km), noun)
