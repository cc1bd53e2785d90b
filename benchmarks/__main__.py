"""Run the named benchmarks, or all of them."""

import argparse
import os
import random
import sys
import tempfile
import time
import traceback
from importlib import import_module
from pathlib import Path

from benchmarks import tables
from benchmarks.cases import Result, time_case
from benchmarks.inputs import Run, Skipped

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
NAMES = ["demo", "crss", "load", "queries", "rules", "bayes", "screening", "severity", "duration", "driving", "points"]
NAMES += ["pages", "spark", "av", "commands", "real", "browser"]


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run_benchmark(name: str, run: Run) -> list[Result]:
    results = []
    for case in import_module(f"benchmarks.bench_{name}").cases(run):
        say(f"{time.strftime('%H:%M:%S')} {name}: {case.name} ({case.through})")
        try:
            results.append(Result(case, time_case(case)))
        except Exception:
            results.append(Result(case, failure=traceback.format_exc()))
        say(results[-1].failure or f"         {tables.case_row(results[-1])}")
    return results


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"In the order given. All: {' '.join(NAMES)}")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="A fresh one by default.")
    parser.add_argument("--scale", type=float, default=1, help="Shrink the large inputs, to try the cases out.")
    parser.add_argument("--record", action="store_true", help=f"Write each finished benchmark into docs/{PAGE.name}.")
    asked = parser.parse_args()
    if unknown := set(asked.names) - set(NAMES):
        parser.error(f"There is no benchmark named {', '.join(sorted(unknown))}. They are: {', '.join(NAMES)}.")
    if asked.record and asked.scale != 1:
        parser.error("Only a run at full size is recorded.")
    say(f"Seed {asked.seed}")
    goals, failed = [], []
    with tempfile.TemporaryDirectory(prefix="blackspot-bench-") as folder:
        real = os.environ.get("BLACKSPOT_REAL_DATA")
        run = Run(Path(folder), asked.seed, asked.scale, Path(real).resolve() if real else None)
        for name in asked.names or NAMES:
            start = time.perf_counter()
            try:
                results = run_benchmark(name, run)
            except Skipped as reason:
                say(f"{name} is skipped: {reason}")
                continue
            except Exception:
                say(traceback.format_exc())
                failed.append(name)
                continue
            failed += [f"{name} ({result.case.name})" for result in results if result.failure]
            own_goals = tables.goal_rows(name, results)
            goals += own_goals
            text = tables.section(results, f"Seed {run.seed}.")
            print(f"\n## {name}\n\n{text}\n", flush=True)
            say(f"{name} took {(time.perf_counter() - start) / 60:.1f} minutes")
            if asked.record:
                page = tables.recorded(PAGE.read_text(encoding="utf-8"), name, text, own_goals)
                PAGE.write_text(page, encoding="utf-8")
    if goals:
        scaled = f", judged at {asked.scale:g} of their sizes" * (asked.scale != 1)
        print(f"\n## Goals{scaled}\n\n{tables.table(tables.GOAL_COLUMNS, goals)}")
    if failed:
        say(f"Failed: {', '.join(failed)}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
