"""Synthetic crashes on the roads of an imaginary county, which the demos share. No row describes a real crash.

Conditions are drawn first (place, time, weather, driver, vehicle), then the cause, the collision and the injuries from
them. `PLANTED` lists the effects put there for the studies to find.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

MOST_CRASHES = 10_000_000
BATCH = 250_000
SEGMENT_KM = 0.5

PLANTED: list[tuple[dict[str, str], tuple[str, str], float]] = [
    # Conditions, the outcome that they favour, and the factor on its odds.
    ({"traffic_control": "stop sign", "median": "undivided"}, ("cause", "failure to yield"), 7),
    ({"traffic_control": "signal", "vehicle_movement": "turning left"}, ("cause", "failure to yield"), 9),
    ({"road_type": "freeway", "median": "divided"}, ("cause", "following too closely"), 4),
    ({"surface_condition": "snow or ice"}, ("cause", "too fast for conditions"), 12),
    ({"curve": "curve", "surface_condition": "wet"}, ("cause", "too fast for conditions"), 8),
    ({"driver_age_band": "18 to 30", "area_type": "rural"}, ("cause", "speeding"), 5),
    ({"vehicle_type": "heavy truck", "light": "dark, unlit"}, ("cause", "fatigue"), 25),
]
UNRELATED = ("surface_type", "licence_class", "driver_sex")
"""Attributes drawn with no tie to anything else: a finding about one of them is a false discovery."""

# fmt: off
WEEKDAY_HOURS = [14, 11, 10, 8, 10, 19, 36, 60, 58, 44, 43, 50, 57, 58, 68, 83, 85, 88, 62, 43, 35, 30, 25, 19]
WEEKEND_HOURS = [34, 32, 31, 22, 16, 16, 18, 21, 26, 34, 44, 52, 59, 61, 61, 61, 60, 59, 55, 47, 42, 39, 35, 30]
# fmt: on

Odds = dict[str, pl.Expr | float]


def crashes(size: int = 20_000, *, seed: int = 0, years: Sequence[int] = range(2020, 2025)) -> pl.DataFrame:
    """`size` crashes in time order, ready to load as `crashes`. Categories are Enums, which keeps them small."""
    if not 1 <= size <= MOST_CRASHES:
        raise ValueError(f"The generator makes 1 to {MOST_CRASHES:,} crashes, not {size:,}.")
    random = np.random.default_rng(seed)
    sites, hours = _sites(random, max(240, size // 60)), _hours(random, years)
    moments = np.repeat(np.arange(hours.height) * 60, random.multinomial(size, _shares(hours["traffic"])))
    moments = np.sort(moments + random.integers(60, size=size))
    places = random.permutation(np.repeat(np.arange(sites.height), random.multinomial(size, _shares(sites["risk"]))))
    batches = []
    for start in range(0, size, BATCH):
        hour, minute = np.divmod(moments[start : start + BATCH], 60)
        batch = hours[hour].hstack(sites[places[start : start + BATCH]]).drop("traffic", "risk")
        along_km = pl.lit(random.random(batch.height) * SEGMENT_KM) * (pl.col("junction") == "none")
        batch = batch.with_columns(
            crashed_at=pl.col("crashed_at") + pl.duration(minutes=pl.lit(minute)),
            km_post=(pl.col("km_post") + along_km).round(3),
            latitude=(pl.col("latitude") + along_km * pl.col("north") / 111.2).round(5),
            longitude=(pl.col("longitude") + along_km * pl.col("east") / 83.9).round(5),
        )
        batches.append(_injuries(random, _events(random, _parties(random, batch.drop("north", "east")))))
    crash_id = pl.format("synthetic-{}", pl.int_range(1, size + 1)).alias("crash_id")
    return pl.concat(batches).select(crash_id, pl.all(), automation=pl.lit("human", pl.Enum(["human"])))


def _shares(weights: pl.Series) -> np.ndarray:
    return weights.to_numpy() / weights.sum()


def _draw(random: np.random.Generator, frame: pl.DataFrame, name: str, odds: Odds) -> pl.DataFrame:
    """Add a column whose value in each row is drawn in proportion to that row's odds."""
    odds = dict(odds)
    for conditions, (attribute, value), factor in PLANTED:
        if attribute == name:
            met = pl.all_horizontal(pl.col(column) == state for column, state in conditions.items())
            odds[value] = odds[value] * _times(met, factor)
    running, ends = np.zeros(frame.height, np.float32), []
    for chance in odds.values():
        running = running + (
            frame.select(chance.cast(pl.Float32))[:, 0].to_numpy() if isinstance(chance, pl.Expr) else chance
        )
        ends.append(running)
    point, chosen = random.random(frame.height, np.float32) * running, np.zeros(frame.height, np.uint8)
    for end in ends[:-1]:
        chosen += end <= point
    return frame.with_columns(pl.Series(name, list(odds), pl.Enum(list(odds))).gather(chosen))


def _times(condition: pl.Expr, factor: float) -> pl.Expr:
    return 1 + condition.cast(pl.Float32) * (factor - 1)


def _is(column: str, *values: str) -> pl.Expr:
    return pl.any_horizontal(pl.col(column) == value for value in values)


def _sites(random: np.random.Generator, count: int) -> pl.DataFrame:
    """Half-kilometre segments of straight routes. A road's features belong to its segment, and so does its risk."""
    route, step = np.divmod(np.arange(count), 40)
    routes = pl.DataFrame({"number": np.arange(route[-1] + 1) + 1})
    kinds = pl.Series(["arterial", "freeway", "collector", "arterial", "local", "collector"])
    spread_km, bearing = 2.5 * np.sqrt(routes.height), random.uniform(0, 2 * np.pi, routes.height)
    from_middle_km = pl.col("km_post") - 20 * SEGMENT_KM
    sites = routes.with_columns(
        route=pl.format("Synthetic route {}", "number"),
        road_type=kinds.cast(pl.Enum(kinds.unique(maintain_order=True))).gather(np.arange(routes.height) % len(kinds)),
        north=np.cos(bearing),
        east=np.sin(bearing),
        latitude=41 + random.uniform(-spread_km, spread_km, routes.height) / 111.2,
        longitude=-100 + random.uniform(-spread_km, spread_km, routes.height) / 83.9,
    )[route].with_columns(km_post=step * SEGMENT_KM)
    freeway = _is("road_type", "freeway")
    sites = _draw(random, sites, "area_type", {"urban": 1.5 * _times(from_middle_km.abs() < 5, 8), "rural": 3.0})
    rural = _is("area_type", "rural")
    features: dict[str, Odds] = {
        "median": {
            "undivided": 6 * ~freeway,
            "divided": 2 * _times(_is("road_type", "arterial"), 3),
            "one-way": 1 * ~(rural | freeway),
        },
        "junction": {
            "none": 5 * _times(rural, 2),
            "four-leg": 4 * ~freeway,
            "three-leg": 2 * ~freeway,
            "roundabout": 0.4 * ~freeway,
            "ramp": 1.5 * freeway,
        },
        "traffic_control": {
            "none": 1 + 1e9 * _is("junction", "none", "ramp"),
            "signal": 5 * _times(rural, 0.2),
            "stop sign": 4.0,
            "yield sign": 0.5 + 1e6 * _is("junction", "roundabout"),
        },
        "terrain": {"flat": 6 * _times(rural, 0.4), "rolling": 2.0, "mountainous": 2 * rural},
    }
    for name, odds in features.items():
        sites = _draw(random, sites, name, odds)
    relief = _times(_is("terrain", "rolling"), 2) * _times(_is("terrain", "mountainous"), 4)
    sites = _draw(random, sites, "curve", {"straight": 7.0, "curve": relief})
    limit_kmh = pl.col("road_type").replace_strict({"freeway": 100, "arterial": 60, "collector": 50, "local": 30})
    gradient = pl.col("grade_pct")
    return (
        sites.with_columns(
            site_id=pl.format("R{}-{}", "number", pl.lit(step + 1)),
            street="route",
            latitude=pl.col("latitude") + from_middle_km * pl.col("north") / 111.2,
            longitude=pl.col("longitude") + from_middle_km * pl.col("east") / 83.9,
            speed_limit_kmh=(limit_kmh + 20 * rural).cast(pl.Float64),
            lanes=(2 + 2 * _is("median", "divided") + 2 * (freeway & ~rural)).cast(pl.Int8),
            grade_pct=(pl.lit(random.normal(0, 0.9, count)) * relief).clip(-9, 9).round(1),
            curve_radius_m=pl.when(_is("curve", "curve")).then(pl.lit(random.lognormal(6.6, 0.7, count).round(-1))),
            risk=pl.lit(random.gamma(2.5, size=count)) * _times(rural, 0.6) * _times(_is("junction", "four-leg"), 1.6),
        )
        .with_columns(
            grade=pl.when(gradient >= 2)
            .then(pl.lit("uphill"))
            .when(gradient <= -2)
            .then(pl.lit("downhill"))
            .otherwise(pl.lit("level"))
            .cast(pl.Enum(["level", "uphill", "downhill"]))
        )
        .drop("number")
    )


def _hours(random: np.random.Generator, years: Sequence[int]) -> pl.DataFrame:
    """Every hour of the years, with its weather (which lasts six hours), its sun and its relative number of crashes."""
    when, hour = pl.col("crashed_at").dt, pl.col("hour")
    starts = [
        pl.select(crashed_at=pl.datetime_range(pl.datetime(year, 1, 1), pl.datetime(year, 12, 31, 23), "6h"))
        for year in years
    ]
    winter = ((when.ordinal_day() + 10) / 365 * 2 * np.pi).cos()
    weathers: Odds = {
        "clear": 62.0,
        "overcast": 18 + 5 * winter,
        "rain": 10 - 4 * winter,
        "snow": 14 * winter.clip(0) ** 2,
    }
    spells = _draw(
        random, pl.concat(starts), "weather", weathers | {"fog": 1.5 * _times(when.hour() < 7, 2), "wind": 0.8}
    )
    hours = (
        spells[np.arange(spells.height * 6) // 6]
        .with_columns(pl.col("crashed_at") + pl.duration(hours=pl.int_range(pl.len()) % 6))
        .with_columns(year=when.year(), month=when.month(), weekday=when.weekday(), hour=when.hour())
    )
    by_hour = pl.lit(pl.Series(WEEKDAY_HOURS + WEEKEND_HOURS)).gather(hour + 24 * (pl.col("weekday") >= 6))
    return hours.with_columns(
        traffic=by_hour
        * _times(_is("weather", "rain", "snow"), 1.4)
        * _times(pl.col("weekday") == 5, 1.15).cast(pl.Float64),
        hours_of_dark=(hour - 12).abs() - (6 - 1.6 * winter),
    )


def _parties(random: np.random.Generator, frame: pl.DataFrame) -> pl.DataFrame:
    """The light and the surface, and the driver and vehicle at fault."""
    rural, dark = _is("area_type", "rural"), pl.col("hours_of_dark")
    at_junction, freeway = ~_is("junction", "none", "ramp"), _is("road_type", "freeway")
    rain, snow, truck = (
        _is("weather", "rain"),
        _is("weather", "snow"),
        _is("vehicle_type", "heavy truck", "truck and trailer"),
    )
    young, rush = (
        _is("driver_age_band", "under 18", "18 to 30"),
        pl.col("hour").is_in([7, 8, 16, 17]) & (pl.col("weekday") < 6),
    )
    features: dict[str, Odds] = {
        "light": {
            "daylight": 1 * (dark < -0.3),
            "dawn or dusk": 1 * dark.is_between(-0.3, 0.5),
            "dark, lit": (dark > 0.5) * _times(rural, 0.03) * 7,
            "dark, unlit": 1 * (dark > 0.5),
        },
        "surface_condition": {
            "dry": 30 * _times(rain | snow, 0.01),
            "wet": 1.5 + 9 * rain,
            "snow or ice": 9 * snow + 0.8 * pl.col("month").is_in([12, 1, 2]),
        },
        "surface_type": {"asphalt": 78.0, "concrete": 19.0, "block": 3.0},
        "driver_sex": {"male": 58.0, "female": 42.0},
        "licence_class": {"full": 88.0, "commercial": 5.0, "learner or provisional": 4.0, "none": 3.0},
        "driver_age_band": {
            "under 18": 3.0,
            "18 to 30": 30 * _times(dark > 3, 1.8),
            "31 to 50": 37.0,
            "51 to 64": 19.0,
            "65 and over": 12 * _times(dark > 0, 0.4),
        },
        "driving_experience": {
            "under 1 year": _times(young, 15),
            "1 to 2 years": _times(young, 15),
            "2 to 5 years": 4 * _times(young, 7),
            "5 to 10 years": 20 * ~_is("driver_age_band", "under 18"),
            "10 years or more": 70 * ~young,
        },
        "vehicle_type": {
            "car": 48.0,
            "suv": 21.0,
            "pickup": 9 * _times(rural, 2),
            "van": 6.0,
            "bus": 1.2,
            "heavy truck": 4 * _times(rural | freeway, 3),
            "truck and trailer": 1.2 * _times(freeway, 4),
            "motorcycle": 4 * _times(rain | snow, 0.2),
        },
        "vehicle_use": {
            "private": 30 * ~(truck | _is("vehicle_type", "bus")),
            "taxi or ride-hail": 3 * _is("vehicle_type", "car"),
            "public transport": 1 * _is("vehicle_type", "bus"),
            "freight": truck + 20 * _is("vehicle_type", "van"),
        },
        "trip_purpose": {
            "commuting": 2 * _times(rush, 4),
            "work": 1 + 200 * ~_is("vehicle_use", "private"),
            "personal": 6.0,
        },
        "vehicle_movement": {
            "going straight": 55.0,
            "negotiating a curve": 50 * _is("curve", "curve"),
            "turning left": 2 + 30 * at_junction,
            "turning right": 1 + 13 * at_junction,
            "changing lanes": 3 * _times(pl.col("lanes") > 2, 4),
            "overtaking": 3.0,
            "slowing": 8.0,
            "backing": 3 * ~freeway,
        },
    }
    for name, odds in features.items():
        frame = _draw(random, frame, name, odds)
    return frame.drop("hours_of_dark")


def _events(random: np.random.Generator, frame: pl.DataFrame) -> pl.DataFrame:
    """The cause, then the form of the collision."""
    late_weekend = (pl.col("hour") < 4) & (pl.col("weekday") >= 6)
    causes: Odds = {
        "failure to yield": 5 * _times(~_is("junction", "none"), 2.5),
        "disregarded signal or sign": 7 * ~_is("traffic_control", "none"),
        "speeding": 7.0,
        "too fast for conditions": 4.0,
        "following too closely": 17.0,
        "improper overtaking": 1 + 40 * _is("vehicle_movement", "overtaking"),
        "improper lane use": 5 * _times(_is("vehicle_movement", "changing lanes"), 8),
        "improper backing": 90 * _is("vehicle_movement", "backing"),
        "alcohol or drugs": 3 * _times(late_weekend, 14),
        "fatigue": 1.5,
        "distraction": 12.0,
        "vehicle defect": 2.0,
    }
    urban, lost_control = (
        _is("area_type", "urban"),
        _is("cause", "speeding", "too fast for conditions", "alcohol or drugs", "fatigue"),
    )
    crossing = _is("cause", "failure to yield", "disregarded signal or sign")
    collisions: Odds = {
        "rear-end": 14 * _times(_is("cause", "following too closely"), 25) * _times(_is("cause", "distraction"), 3),
        "head-on": 1 + 3 * _is("median", "undivided"),
        "angle": 6 * _times(crossing, 12),
        "turning": 1 + 60 * _is("vehicle_movement", "turning left", "turning right"),
        "sideswipe": 7 * _times(_is("cause", "improper lane use", "improper overtaking"), 12),
        "backing": 150 * _is("vehicle_movement", "backing"),
        "fixed object": 5 * _times(lost_control, 8),
        "overturn": 0.6 * _times(lost_control & ~urban, 20),
        "pedestrian": (0.4 + 3 * urban) * ~_is("road_type", "freeway"),
        "cyclist": (0.4 + 2 * urban) * ~_is("road_type", "freeway"),
    }
    frame = _draw(random, _draw(random, frame, "cause", causes), "collision_type", collisions)
    alone = _is("collision_type", "fixed object", "overturn", "pedestrian", "cyclist")
    return frame.with_columns(
        vehicles=pl.when(alone).then(1).otherwise(2 + pl.lit(random.poisson(0.12, frame.height))).cast(pl.Int8),
        has_pedestrian=_is("collision_type", "pedestrian"),
        has_cyclist=_is("collision_type", "cyclist"),
        has_alcohol=_is("cause", "alcohol or drugs"),
    )


def _injuries(random: np.random.Generator, frame: pl.DataFrame) -> pl.DataFrame:
    """The worst injury and the counts that agree with it. Some facts are then blanked, as in real reports."""
    harm = (
        (pl.col("speed_limit_kmh") / 60) ** 1.2
        * _times(pl.col("has_pedestrian") | pl.col("has_cyclist") | _is("vehicle_type", "motorcycle"), 7)
        * _times(_is("collision_type", "head-on", "overturn"), 3.5)
        * _times(_is("collision_type", "rear-end", "sideswipe", "backing"), 0.45)
        * _times(_is("cause", "speeding", "alcohol or drugs"), 2)
        * _times(_is("light", "dark, unlit"), 1.8)
        * _times(_is("vehicle_type", "heavy truck", "truck and trailer"), 1.8)
        * _times(_is("weather", "fog"), 1.8)
        * _times((pl.col("curve_radius_m") < 600).fill_null(False), 1.8)
        * _times(pl.col("grade_pct") <= -3, 1.5)
    )
    harms = pl.col("harm")
    levels: Odds = {
        "fatal": 0.4 * harms**1.2,
        "serious": 3 * harms,
        "minor": 11 * harms.sqrt(),
        "possible": 12.0,
        "none": 70.0,
    }
    frame = _draw(random, frame.with_columns(harm=harm), "severity", levels).drop("harm")

    def others(mean: float) -> pl.Expr:
        return pl.lit(random.poisson(mean, frame.height))

    fatal, serious = _is("severity", "fatal"), _is("severity", "serious")
    seriously_injured = serious + (fatal | serious) * others(0.2)
    slightly_injured = _is("severity", "minor", "possible") + ~_is("severity", "none") * others(0.35)
    blanks = {
        "cause": 0.08,
        "driver_age_band": 0.05,
        "driver_sex": 0.04,
        "driving_experience": 0.2,
        "trip_purpose": 0.25,
    }
    return frame.with_columns(
        (fatal * (1 + others(0.1))).cast(pl.Int16).alias("killed"),
        seriously_injured.cast(pl.Int16).alias("seriously_injured"),
        (seriously_injured + slightly_injured).cast(pl.Int16).alias("injured"),
        *(pl.when(pl.lit(random.random(frame.height) >= share)).then(name) for name, share in blanks.items()),
    )
