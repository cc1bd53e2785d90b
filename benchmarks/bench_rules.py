"""`frequent_itemsets` against PyFIM and mlxtend, from a frame of text to a frame of itemsets, and the whole study."""

import gc
import zipfile
from collections.abc import Callable, Iterator
from functools import partial

import pandas as pd
import polars as pl

from benchmarks.cases import Case, faster, under_gb
from benchmarks.inputs import TEN_TIMES, Run, once, seed_table
from benchmarks.measure import Cost, Job, timed, timed_apart
from benchmarks.studies import study_cases
from blackspot.app.studies import synthetic_crashes
from blackspot.app.studies.base import Data
from blackspot.ml.rules import frequent_itemsets, study
from blackspot.ml.rules.options import RulesOptions

SUPPORT, LENGTH = 0.005, 4
CRSS = "CRSS 2021"
CRSS_ATTRIBUTES = """REGION URBANICITY MONTH DAY_WEEK HOUR HARM_EV MAN_COLL RELJCT1 RELJCT2 TYP_INT REL_ROAD WRK_ZONE
LGT_COND WEATHER SCH_BUS INT_HWY MAX_SEV ALCOHOL"""
GENERATED_ATTRIBUTES = """driver_sex driver_age_band vehicle_type vehicle_movement road_type area_type median junction
curve traffic_control light surface_condition weather hour weekday severity cause collision_type"""


def _frame(run: Run, size: int | str) -> pl.DataFrame:
    if size != CRSS:
        return synthetic_crashes.crashes(size, seed=run.seed).select(GENERATED_ATTRIBUTES.split()).cast(pl.String)
    with zipfile.ZipFile(run.real / "crss/2021/accident.csv.zip") as archive:
        columns = [f"{name}NAME" for name in CRSS_ATTRIBUTES.split()]
        return pl.read_csv(archive.read("accident.csv"), columns=columns, infer_schema=False, encoding="utf8-lossy")


def _itemsets(run: Run, size: int | str) -> Job:
    frame = _frame(run, size)
    return lambda: frequent_itemsets(frame, min_support=SUPPORT, max_length=LENGTH)["count"].sum()


@once
def _ours(run: Run, size: int | str) -> Cost:
    return timed_apart(_itemsets, run, size, repeats=7)


def _transactions(frame: pl.DataFrame) -> list[list[int]]:
    """Items as small integers, which PyFIM reads fastest."""
    codes = [pl.nth(n).cast(pl.Categorical).to_physical() * frame.width + n for n in range(frame.width)]
    rows = frame.select(codes).fill_null(0).to_numpy().tolist()
    for column in reversed(range(frame.width)):
        for row in frame[:, column].is_null().arg_true().to_list():
            del rows[row][column]
    return rows


def _mine_with(algorithm: Callable[..., list], frame: pl.DataFrame) -> int:
    """Its cheapest frame: pandas holds the tuples as they are, and the items keep their numbers."""
    found = algorithm(_transactions(frame), supp=100 * SUPPORT, zmax=LENGTH, report="a")
    return int(pd.DataFrame(found, columns=["itemset", "count"])["count"].sum())


def _pyfim(run: Run, size: int | str) -> Cost:
    """Its fastest algorithm. The others would take minutes on a million rows, where only FP-growth is tried."""
    import fim

    frame = _frame(run, size)
    others, repeats = ([fim.eclat, fim.apriori, fim.relim, fim.sam], 2) if size == CRSS else ([], 1)
    gc.disable()  # The collector would otherwise take most of PyFIM's time, walking a million lists again and again.
    try:
        costs = [timed(partial, _mine_with, one, frame, repeats=repeats) for one in [fim.fpgrowth, *others]]
    finally:
        gc.enable()
    return min(costs, key=lambda cost: cost.seconds)


def _mlxtend(run: Run, size: int | str) -> Cost:
    """The faster of its two algorithms. Without low_memory, apriori holds a flag for every row of every candidate."""
    from mlxtend.frequent_patterns import apriori, fpgrowth

    def mine(algorithm: Callable[..., pd.DataFrame]) -> float:
        found = algorithm(frame.to_dummies().cast(pl.Boolean).to_pandas(), SUPPORT, use_colnames=True, max_len=LENGTH)
        return float(found["support"].sum() * frame.height)

    frame = _frame(run, size)
    costs = [timed(partial, mine, one) for one in (partial(apriori, low_memory=True), fpgrowth)]
    return min(costs, key=lambda cost: cost.seconds)


def _study(data: Data) -> Job:
    return partial(study.run, data.rows("crashes"), seed_table("attributes"), RulesOptions())


def cases(run: Run) -> Iterator[Case]:
    name, ours = "Itemsets: 18 attributes, support 0.5%, length 4", partial(_ours, run)
    sizes = [*[CRSS] * bool(run.real), *run.scaled(TEN_TIMES)]
    goals = [faster("Itemsets", 5, "PyFIM").at_every_size(), under_gb("Itemsets", 2).at_every_size()]
    yield Case(name, "Python", sizes, ours, "PyFIM", partial(_pyfim, run), goals, must_agree=True)
    if run.real:
        goals = [faster("Itemsets of CRSS", 100, "mlxtend")]
        yield Case(name, "Python", [CRSS], ours, "mlxtend", partial(_mlxtend, run), goals, must_agree=True)
    yield from study_cases(run, "rules", _study)
