"""Crashed vehicles per million miles, where the miles are known."""

from itertools import combinations
from math import inf
from typing import NamedTuple

import polars as pl
from scipy import special

from blackspot.ml import survey
from blackspot.ml.av.features import at_least
from blackspot.ml.av.fleets import Fleets, operated_by
from blackspot.ml.study import StudyError

KM_PER_MILE = 1.609344
MAX_ROWS = 2_000
OUTCOMES = {"any crash": None, "injury": "possible", "killed or seriously injured": "serious"}

_MONTH = pl.col("year").cast(pl.Int32) * 12 + pl.col("month").cast(pl.Int32) - 1
_SCHEMA = pl.Schema(
    {"fleet": pl.String, "outcome": pl.String}
    | dict.fromkeys(["million_miles", "crashed_vehicles", "rate", "rate_lower", "rate_upper"], pl.Float64)
    | dict.fromkeys(["ratio", "ratio_lower", "ratio_upper"], pl.Float64)
)


def poisson_interval(count: float, exposure: float, level: float = 0.95) -> tuple[float, float]:
    """Garwood's exact interval for count / exposure."""
    lower, upper = survey.garwood(count, level)
    return float(lower / exposure), float(upper / exposure)


def ratio_interval(
    count: float, exposure: float, other_count: float, other_exposure: float, level: float = 0.95
) -> tuple[float, float]:
    """The exact interval for a ratio of Poisson rates, from the first count's share of both."""
    lower = special.betaincinv(count, other_count + 1, (1 - level) / 2) if count else 0.0
    upper = special.betaincinv(count + 1, other_count, (1 + level) / 2)
    scale = other_exposure / exposure
    return float(lower / (1 - lower) * scale), float(upper / (1 - upper) * scale)


class Exposure(NamedTuple):
    """A row of the miles table. None stands for all; months count from year zero."""

    operator: str | None
    place: str | None
    is_driverless: bool | None
    first: float
    last: float
    miles: float

    def __str__(self) -> str:
        ends = [f"{int(month // 12)}-{int(month % 12) + 1:02}" if abs(month) < inf else "" for month in self[3:5]]
        period = " to ".join(ends).strip() if any(ends) else None
        return ", ".join(filter(None, [self.operator, self.place, period])) or "all driving"

    def overlaps(self, other: "Exposure") -> bool:
        a, b = (self.operator or "").lower(), (other.operator or "").lower()
        pairs = [(self.is_driverless, other.is_driverless), (_folded(self.place), _folded(other.place))]
        is_alike = all(None in pair or pair[0] == pair[1] for pair in pairs)
        return is_alike and (a in b or b in a) and self.first <= other.last and other.first <= self.last

    def conditions(self) -> dict[str, pl.Expr]:
        """What a crash must meet to have happened on these miles, by the column that says so."""
        tests = {}
        if self.operator:
            tests["operator"] = operated_by(self.operator)
        if self.place:
            places = pl.col("city", "district").cast(pl.String).str.to_lowercase().str.replace_all(r"[\s_]+", " ")
            tests["place"] = pl.any_horizontal(places == _folded(self.place))
        if self.is_driverless is not None:
            tests["is_driverless"] = pl.col("is_driverless").cast(pl.String) == str(self.is_driverless).lower()
        if self.first > -inf or self.last < inf:
            # A crash of unknown month is inside only if its whole year is.
            january = pl.col("year").cast(pl.Int32) * 12
            tests["year"] = (_MONTH.fill_null(january) >= self.first) & (_MONTH.fill_null(january + 11) <= self.last)
        return tests


def _folded(place: str | None) -> str | None:
    return place and " ".join(place.lower().replace("_", " ").split())


def _exposures(miles: pl.DataFrame) -> list[Exposure]:
    if miles.height > MAX_ROWS:
        raise StudyError(f"A miles table takes up to {MAX_ROWS:,} rows a fleet. Add its rows up by month or place.")
    exposures = []
    for row in miles.filter(pl.col("distance_km") > 0).iter_rows(named=True):
        first, last = -inf, inf
        if year := row.get("year"):
            first, last = year * 12 + (row.get("month") or 1) - 1, year * 12 + (row.get("month") or 12) - 1
        if day := row.get("starts_on"):
            first = day.year * 12 + day.month - 1
        if day := row.get("ends_on"):
            last = day.year * 12 + day.month - 1
        who = (row.get("operator"), row.get("place"), row.get("is_driverless"))
        exposures.append(exposure := Exposure(*who, first, last, row["distance_km"] / KM_PER_MILE))
        if first > last:
            raise StudyError(f"The miles for {exposure} end before they start. Correct starts_on or ends_on.")
    for one, other in combinations(exposures, 2):
        if one.overlaps(other):
            raise StudyError(f"The miles for {one} and for {other} overlap, and would count twice. Keep one of them.")
    return exposures


def _covered(exposures: list[Exposure], crashes: pl.DataFrame, fleet: str, notes: list[str]) -> list[Exposure]:
    """Miles from years whose crashes were never loaded would make a fleet look safe."""
    years = set(crashes["year"].drop_nulls().unique())
    kept: list[Exposure] = []
    left_out: list[Exposure] = []
    for exposure in exposures:
        needed = [int(month // 12) for month in (exposure.first, exposure.last) if abs(month) < inf]
        is_covered = not needed or years.issuperset(range(needed[0], needed[-1] + 1))
        (kept if is_covered else left_out).append(exposure)
    if left_out:
        notes.append(f"No rate uses the {fleet} miles for {_listed(left_out)}: crashes of those years are not loaded.")
    if any(exposure.first == -inf or exposure.last == inf for exposure in kept):
        notes.append(f"Some {fleet} miles have no start or end, and are taken to reach as far as the crashes loaded.")
    first, last = crashes.select(_MONTH.min().alias("first"), _MONTH.max().alias("last")).row(0)
    if first and (wide := [e for e in kept if -inf < e.first < first or last < e.last < inf]):
        notes.append(
            f"The {fleet} miles for {_listed(wide)} reach past the first or last crash loaded. "
            "If reports are missing for those months, the rate is too low."
        )
    return kept


def _listed(exposures: list[Exposure]) -> str:
    return "; ".join(map(str, exposures[:3])) + (f" and {len(exposures) - 3} more" if len(exposures) > 3 else "")


def _on_those_miles(exposures: list[Exposure], crashes: pl.DataFrame, fleet: str, notes: list[str]) -> pl.Series:
    conditions = [exposure.conditions() for exposure in exposures]
    for column, test in {column: test for tests in conditions for column, test in tests.items()}.items():
        if crashes.select(test.is_null().all()).item():
            raise StudyError(f"The {fleet} miles are split by {column}, which its crashes lack. Leave it empty.")
    inside, empty = pl.repeat(False, crashes.height, eager=True), []
    for exposure, tests in zip(exposures, conditions, strict=True):
        found = crashes.select(pl.all_horizontal("in_fleet", *tests.values()).fill_null(False)).to_series()
        inside |= found
        if not found.any():
            empty.append(exposure)
    if empty:
        notes.append(
            f"No crash falls in the {fleet} miles for {_listed(empty)}. Check that the names are the reports'."
        )
    return inside


def crash_rates(fleets: Fleets, miles: pl.DataFrame, operator: str | None) -> tuple[pl.DataFrame, list[str]]:
    """A row for each fleet and outcome, the automated rows with their ratio to the human; and warnings."""
    kind = pl.col("automation").fill_null(fleets.automation) if "automation" in miles else pl.lit(fleets.automation)
    rows, benchmarks = [], {}
    notes: list[str] = []
    for fleet, crashes, driver in (("human", fleets.human, "human"), ("automated", fleets.av, fleets.automation)):
        exposures = _exposures(miles.filter(kind == driver))
        if operator and fleet == "automated":
            exposures = [e for e in exposures if e.operator and operator.lower() in e.operator.lower()]
        if not (exposures := _covered(exposures, crashes, fleet, notes)):
            notes.append(f"There are no usable miles for the {fleet} fleet, so it has no rate.")
            continue
        # A fleet's reports count its own vehicle; police reports count every vehicle, each on its own miles.
        is_police = fleet == "human" and not crashes["automation"].is_in(["ads", "adas"]).any()
        if is_police and crashes["vehicles"].null_count() == crashes.height:
            notes.append("The human crashes do not say how many vehicles crashed, so they have no rate.")
            continue
        vehicles = pl.col("vehicles").fill_null(1) if is_police else pl.lit(1)
        crashes = crashes.with_columns(_on_those_miles(exposures, crashes, fleet, notes).alias("is_inside"))
        millions = sum(exposure.miles for exposure in exposures) / 1e6
        unknown = crashes.filter("is_inside")["severity"].is_null().mean()
        if isinstance(unknown, float) and 0.1 < unknown < 1:
            notes.append(
                f"Severity is unknown in {unknown:.0%} of those {fleet} crashes: its injury rates are too low."
            )

        for outcome, severity in OUTCOMES.items():
            if severity and (unknown == 1 or crashes["severity"].null_count() == crashes.height):
                continue
            where = pl.col("is_inside") & (at_least(severity) if severity else True)
            found = survey.totals(crashes, value=vehicles, where=where)
            count, se, lower, upper = found.select("total", "se", "lower", "upper").row(0) if found.height else (0,) * 4
            interval = (lower / millions, upper / millions) if se else poisson_interval(count, millions)
            ratio: tuple[float | None, ...] = (None, None, None)
            if fleet == "human" and count:
                # A survey's total is as precise as a plain count of this size.
                effective = (count / se) ** 2 if se else count
                benchmarks[outcome] = (effective, millions * effective / count)
            elif fleet == "automated" and (benchmark := benchmarks.get(outcome)):
                ratio = (count / millions * benchmark[1] / benchmark[0], *ratio_interval(count, millions, *benchmark))
            rows.append((fleet, outcome, millions, count, count / millions, *interval, *ratio))
    return pl.DataFrame(rows, _SCHEMA, orient="row"), notes
