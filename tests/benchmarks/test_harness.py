"""Judging and recording, on made-up costs: nothing here is timed."""

import sys
from types import SimpleNamespace

import pytest

from benchmarks import __main__ as runner
from benchmarks import tables
from benchmarks.cases import Case, Result, at_most, faster, time_case, under_gb
from benchmarks.measure import Cost

PAGE = runner.PAGE.read_text(encoding="utf-8")


def result(seconds, *goals, theirs=None):
    case = Case("Job", "CLI", list(seconds), lambda size: Cost(seconds[size], size / 1e6), theirs=theirs, goals=goals)
    return Result(case, time_case(case))


@pytest.mark.parametrize(
    ("goal", "cells"),
    [
        (faster("Job", 5, "it"), "| 5.0 times | met |"),
        (faster("Job", 6, "it"), "| 5.0 times | **missed** |"),
        (faster("Job", 5, "it").at_every_size(), "| 2.5 times, the worst of 2 | **missed** by 1 |"),
        (at_most("Job", 0.25, "it"), "| 20% | met |"),
        (at_most("Job", 0.1, "it"), "| 20% | **missed** |"),
        (under_gb("Job", 2), "| 3.0 GB | **missed** |"),
        (under_gb("Job", 4), "| 3.0 GB | met |"),
    ],
)
def test_a_goal_is_judged(goal, cells):
    (row,) = tables.goal_rows("load", [result({1_000: 4, 3_000_000: 2}, goal, theirs=lambda _: Cost(10))])
    assert row.endswith(cells)


def test_without_a_peer_the_largest_size_is_compared_with_the_one_before():
    row = tables.case_row(result({500: 1, 100_000: 2, 1_000_000: 30}))
    assert row == "| Job | CLI | 500; 100k; 1M | 1.0; 2.0; 30 | a tenth of the rows | 15 | 1.0 |"


def test_a_peer_with_another_answer_fails_the_case():
    with pytest.raises(ValueError, match="our answer is 1"):
        time_case(
            Case("Job", "SQL", [1], lambda _: Cost(1, answer=1), "it", lambda _: Cost(1, answer=2), must_agree=True)
        )


def test_recording_replaces_only_that_benchmarks_table_and_goals():
    page = PAGE
    for name in reversed(runner.NAMES):
        page = tables.recorded(page, name, f"old {name}.", [f"| `{name}` | old |"])
    changed = page.replace("old crss.", "new").replace("| `crss` | old |", "| `crss` | new |")
    assert tables.recorded(page, "crss", "new", ["| `crss` | new |"]) == changed != page


def test_a_failed_case_is_reported_and_the_rest_go_on(monkeypatch, capsys):
    cases = [
        Case("Broken", "CLI", [1], lambda _: 1 / 0, goals=[under_gb("Broken", 1)]),
        Case("Sound", "CLI", [1], lambda _: Cost(1)),
    ]
    monkeypatch.setitem(sys.modules, "benchmarks.bench_load", SimpleNamespace(cases=lambda run: cases))
    monkeypatch.setattr(sys, "argv", ["benchmarks", "load"])
    assert runner.main() == 1
    printed = capsys.readouterr().out
    assert "| Broken: under 1 GB |  | **failed** |" in printed and "| Sound | CLI | 1 | 1.0 |" in printed
