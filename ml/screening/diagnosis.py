"""What is particular about the crashes at one place, against those at similar places."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

SETTING = ("junction_group", "area_type", "road_type")
"""What makes places similar, the most important first."""

# The rest of the road's attributes are the same for every crash at a place, and would only describe it.
CHANGING_ROAD = ("surface_condition", "surface_group", "light", "light_group")
FEWEST_PEERS, MOST_PEERS = 200, 10_000
PATTERNS: dict[str, type[pl.DataType]] = {
    **dict.fromkeys(["site_id", "pattern"], pl.String),
    "crashes": pl.Int64,
    **dict.fromkeys(["share", "peer_share", "expected", "p_value", "p_adjusted"], pl.Float64),
    "compared_with": pl.String,
}


def commonest(crashes: pl.DataFrame, name: str) -> pl.DataFrame:
    """For each site_id, the value that most of its crashes have."""
    counts = crashes.group_by("site_id", name).len().drop_nulls().cast({name: pl.String})
    return counts.sort(["len", name], descending=[True, False]).unique("site_id", keep="first").drop("len")


def with_settings(places: pl.DataFrame, crashes: pl.DataFrame) -> pl.DataFrame:
    parts = []
    if "reference_group" in places.columns:
        thirds = ((pl.col("aadt").rank() - 1) * 3 // pl.len()).over("reference_group").cast(pl.Int8)
        traffic = thirds.replace_strict({0: "light traffic", 1: "medium traffic", 2: "heavy traffic"})
        parts += [pl.col("reference_group"), traffic]
    known = [name for name in SETTING if name in crashes.columns]
    for name in known:
        values = commonest(crashes, name)
        places = places.join(values, on="site_id", how="left", maintain_order="left")
    setting = pl.concat_str(pl.lit(None, pl.String), *parts, *known, separator="; ", ignore_nulls=True)
    return places.with_columns(setting=setting).drop(known)


def _peers(settings: pl.Series, sizes: np.ndarray, place: int) -> tuple[np.ndarray, str]:
    """Which other places share this one's setting, which is widened until they have enough crashes."""
    others = np.arange(len(settings)) != place
    parts = settings[place].split("; ") if settings[place] else []
    while parts:
        alike = others & (settings + "; ").str.starts_with("; ".join(parts) + "; ").to_numpy()
        if sizes[alike].sum() >= FEWEST_PEERS:
            return alike, f"other places like it ({', '.join(parts)})"
        parts.pop()
    return others, "all other ranked places"


def diagnose(
    site_ids: Sequence[str],
    ranking: pl.DataFrame,
    site_crashes: pl.DataFrame,
    attributes: pl.DataFrame,
    read_crashes: Callable[[pl.Series, list[str]], pl.DataFrame],
    seed: int = 0,
) -> pl.DataFrame:
    """The over-represented patterns at each place. `read_crashes(ids, columns)` gives crash_id and those columns."""
    from blackspot.ml.rules import over_represented

    # Places are ranked for their severity, so finding it over-represented would be circular.
    columns = attributes.filter(
        (pl.col("attribute_group") != "road") | pl.col("attribute").is_in(CHANGING_ROAD), ~pl.col("is_outcome")
    )["attribute"].to_list()
    places, settings = ranking.select("site_id").with_row_index("place"), ranking["setting"].fill_null("")
    pool = site_crashes.join(places, on="site_id", maintain_order="left").select("place", "crash_id")
    pool = pool.sample(fraction=1, shuffle=True, seed=seed)
    place_of, ids = pool["place"].to_numpy(), pool["crash_id"]
    sizes, comparisons = np.bincount(place_of, minlength=ranking.height), []
    for site_id in site_ids:
        place = places.filter(site_id=site_id)["place"].item()
        alike, label = _peers(settings, sizes, place)
        peer_ids = ids.gather(np.flatnonzero(alike[place_of])[:MOST_PEERS])
        comparisons.append((site_id, ids.filter(place_of == place), peer_ids, label))
    needed = pl.concat([ids for _, *sides, _ in comparisons for ids in sides]).unique()
    crashes = read_crashes(needed, columns)
    crashes = crashes.select(
        column for column in crashes if column.null_count() < len(column) or column.name == "crash_id"
    )

    found = [pl.DataFrame(schema=PATTERNS)]
    for site_id, *sides, label in comparisons:
        here, peers = (crashes.filter(pl.col("crash_id").is_in(ids.implode())) for ids in sides)
        if here.height and peers.height:
            patterns = over_represented(here, peers, attributes, columns=columns)
            found.append(patterns.with_columns(site_id=pl.lit(site_id), compared_with=pl.lit(label)).select(*PATTERNS))
    return pl.concat(found, how="vertical_relaxed")


def sentence(site_id: str, patterns: pl.DataFrame) -> str:
    own = patterns.filter(site_id=site_id)
    if own.is_empty():
        return f"At {site_id}, no crash type or condition stands out from similar places."
    described = [
        f"{row['pattern']} ({row['crashes']:,} crashes, {row['share']:.0%} against {row['peer_share']:.0%}"
        + (")" if row["p_adjusted"] <= 0.05 else ", only a lead)")
        for row in own.head(3).iter_rows(named=True)
    ]
    return f"Over-represented at {site_id}, against {own['compared_with'][0]}: {'; '.join(described)}."
