"""The time and peak memory of a command, a Python call or a block."""

import math
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import psutil

Job = Callable[[], object]
SAMPLE_S = 0.05


@dataclass
class Cost:
    seconds: float = math.nan
    peak_gb: float | None = None
    answer: float | None = None
    """A number that sums up the result, by which a peer is shown to have done the same job."""


@contextmanager
def watched() -> Iterator[Cost]:
    """The block's time, and the most resident memory that this process's descendants held together during it."""
    cost, is_done = Cost(peak_gb=0), threading.Event()

    def watch() -> None:
        while not is_done.wait(SAMPLE_S):
            with suppress(psutil.Error):
                held = sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
                cost.peak_gb = max(cost.peak_gb, held / 1e9)

    (watcher := threading.Thread(target=watch)).start()
    start = time.perf_counter()
    try:
        yield cost
    finally:
        cost.seconds = time.perf_counter() - start
        is_done.set()
        watcher.join()


def command(*words: object, repeats: int = 1) -> Cost:
    """The fastest of the repeats, which is the one least disturbed by other work on the machine."""
    costs = []
    for _ in range(repeats):
        with watched() as cost:
            finished = subprocess.run(list(map(str, words)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if finished.returncode:
            raise RuntimeError(f"{' '.join(map(str, words))}: {finished.stderr.decode(errors='replace')[-1000:]}")
        costs.append(cost)
    return min(costs, key=lambda cost: cost.seconds)


def blackspot(workspace: Path, *words: object, repeats: int = 1) -> Cost:
    return command(Path(sys.executable).with_name("blackspot"), "--workspace", workspace, *words, repeats=repeats)


def script(statements: str, repeats: int = 1) -> Cost:
    return command(sys.executable, "-c", statements, repeats=repeats)


def timed(prepare: Callable[..., Job], *arguments: object, repeats: int = 1) -> Cost:
    """The fastest run of the job that `prepare` returns. Preparing is not timed."""
    job, times = prepare(*arguments), []
    for _ in range(repeats):
        start = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - start)
    return Cost(min(times), answer=answer if isinstance(answer, int | float) else None)


def timed_apart(prepare: Callable[..., Job], *arguments: object, repeats: int = 1) -> Cost:
    """`timed` in a new interpreter, so that its memory is its own."""
    with watched() as whole, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        cost = pool.submit(timed, prepare, *arguments, repeats=repeats).result()
    return Cost(cost.seconds, whole.peak_gb, cost.answer)
