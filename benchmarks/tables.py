"""Results as Markdown tables, and their places in docs/performance.md."""

import re
from collections.abc import Iterable, Sequence

from benchmarks.cases import Result, figure, fraction

GOAL_COLUMNS = ("Benchmark", "Goal", "Measured", "Verdict")
CASE_COLUMNS = ("Case", "Through", "Input", "Seconds", "Baseline", "Time ÷ baseline's", "Peak GB")


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def table(columns: Sequence[str], rows: Iterable[str]) -> str:
    return "\n".join([_row(columns), "|---" * len(columns) + "|", *rows])


def _size(size: object) -> str:
    if not isinstance(size, int):
        return str(size)
    return f"{size / 1e6:g}M" if size >= 1e6 else f"{size / 1e3:g}k" if size >= 1e3 else str(size)


def case_row(result: Result) -> str:
    case, timings = result.case, result.timings
    if result.failure:
        return _row([case.name, case.through, "", "**failed**", case.baseline, "", ""])
    sizes = "; ".join(_size(timing.size) for timing in timings)
    seconds = "; ".join(figure(timing.ours.seconds) for timing in timings)
    ratios = "; ".join(fraction(timing.ratio) for timing in timings if timing.theirs)
    peak = max(timing.ours.peak_gb or 0 for timing in timings)
    return _row([case.name, case.through, sizes, seconds, case.baseline, ratios, f"{peak:.1f}" if peak else ""])


def goal_rows(benchmark: str, results: Sequence[Result]) -> list[str]:
    """One row a goal, with the worst figure among the cases that share it."""
    rows = []
    for text, goal in {goal.text: goal for result in results for goal in result.case.goals}.items():
        sharing = [result for result in results if text in [own.text for own in result.case.goals]]
        if any(result.failure for result in sharing):
            rows.append(_row([f"`{benchmark}`", text, "", "**failed**"]))
            continue
        timings = [timing for result in sharing for timing in result.judged(goal)]
        measured, missed = goal.shown(max(timings, key=goal.used)), sum(goal.used(one) > 1 for one in timings)
        verdict = "**missed**" if missed else "met"
        if len(timings) > 1:
            measured += f", the worst of {len(timings)}"
            verdict += f" by {missed}" * bool(missed)
        rows.append(_row([f"`{benchmark}`", text, measured, verdict]))
    return rows


def section(results: Sequence[Result], footnote: str) -> str:
    remarks = [result.case.remark(result.timings) for result in results if result.case.remark and not result.failure]
    listed = "\n".join(f"- {remark}" for remark in remarks)
    return "\n\n".join(filter(None, [table(CASE_COLUMNS, map(case_row, results)), listed, footnote]))


def _place(page: str, name: str) -> re.Match[str]:
    if found := re.search(f"<!-- {name} -->\n(.*?)<!-- end -->", page, re.DOTALL):
        return found
    raise LookupError(f"The page has no place marked <!-- {name} -->.")


def _with(page: str, name: str, text: str) -> str:
    start, end = _place(page, name).span(1)
    return f"{page[:start]}{text}\n{page[end:]}"


def recorded(page: str, benchmark: str, text: str, goals: Sequence[str]) -> str:
    """The page with this benchmark's section and goals replaced. Goals keep the order of the sections."""
    others = [row for row in _place(page, "goals")[1].splitlines()[2:] if not row.startswith(f"| `{benchmark}` ")]
    rows = sorted([*others, *goals], key=lambda row: _place(page, row.split("`")[1]).start())
    return _with(_with(page, benchmark, text), "goals", table(GOAL_COLUMNS, rows))
