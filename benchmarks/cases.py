"""What a benchmark is made of: cases, each timed at several sizes beside a baseline, and the goals that judge them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from benchmarks.measure import Cost

TENTH = "a tenth of the rows"


class Timing(NamedTuple):
    size: Any
    ours: Cost
    theirs: Cost | None

    @property
    def ratio(self) -> float:
        return self.ours.seconds / self.theirs.seconds


def figure(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 10 else f"{number:#.2g}".rstrip(".")


def fraction(ratio: float) -> str:
    return figure(ratio) if ratio >= 1 else f"1/{figure(1 / ratio)}"


@dataclass(frozen=True)
class Goal:
    text: str
    used: Callable[[Timing], float]
    """The share of the allowance that is used: the goal is met up to 1."""
    shown: Callable[[Timing], str]
    is_for_every_size: bool = False
    """Otherwise it is for the largest."""

    def at_every_size(self) -> "Goal":
        return replace(self, is_for_every_size=True)


def faster(job: str, times: float, peer: str) -> Goal:
    text = f"{job}: at least {times:g} times as fast as {peer}"
    return Goal(text, lambda timing: timing.ratio * times, lambda timing: f"{figure(1 / timing.ratio)} times")


def at_most(job: str, times: float, baseline: str) -> Goal:
    written = (lambda ratio: f"{figure(ratio)} times") if times >= 1 else (lambda ratio: f"{figure(100 * ratio)}%")
    limit = f"{times:g} times" if times >= 1 else f"{times:.0%} of"
    return Goal(f"{job}: at most {limit} {baseline}", lambda t: t.ratio / times, lambda t: written(t.ratio))


def under_gb(job: str, limit: float) -> Goal:
    return Goal(f"{job}: under {limit:g} GB", lambda t: t.ours.peak_gb / limit, lambda t: f"{t.ours.peak_gb:.1f} GB")


@dataclass(frozen=True)
class Case:
    name: str
    through: str
    sizes: Sequence[Any]
    """Numbers of rows, rising, or names of inputs. Each is handed to `ours` and `theirs`."""
    ours: Callable[[Any], Cost]
    baseline: str = TENTH
    theirs: Callable[[Any], Cost] | None = None
    """Without it, the largest size is compared with the one before it."""
    goals: Sequence[Goal] = ()
    must_agree: bool = False
    remark: Callable[[list[Timing]], str] | None = None


@dataclass
class Result:
    case: Case
    timings: list[Timing] = field(default_factory=list)
    failure: str = ""

    def judged(self, goal: Goal) -> list[Timing]:
        return self.timings if goal.is_for_every_size else self.timings[-1:]


def time_case(case: Case) -> list[Timing]:
    timings: list[Timing] = []
    for size in dict.fromkeys(case.sizes):
        ours = case.ours(size)
        smaller = timings[-1].ours if timings and size == case.sizes[-1] else None
        theirs = case.theirs(size) if case.theirs else smaller
        if case.must_agree and not math.isclose(ours.answer, theirs.answer, rel_tol=1e-6):
            raise ValueError(f"At {size} our answer is {ours.answer}, and that of {case.baseline} is {theirs.answer}.")
        timings.append(Timing(size, ours, theirs))
    return timings
