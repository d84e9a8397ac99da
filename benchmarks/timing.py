"""Measuring, and the rows that a benchmark yields."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}

# An installed package has its bytecode, so the processes timed here must be free to write theirs.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    unit: str = "ms"
    peer: str = ""
    theirs: float | None = None
    goal: float | None = None  # the least ratio to the peer, or without one the most for `ours`
    all_cores: float | None = None  # wall time


def cpu_ms(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of some runs on one thread."""
    with threadpool_limits(1):
        return _least(work, repeats, time.process_time)


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """`cpu_ms`, and what the work returned."""
    results = []
    return cpu_ms(lambda: results.append(work()), repeats), results[-1]


def wall_ms(work: Callable[[], object], repeats: int = 3) -> float:
    return _least(work, repeats, time.perf_counter)


def _least(work: Callable[[], object], repeats: int, clock: Callable[[], float]) -> float:
    times = []
    for _ in range(repeats):
        began = clock()
        work()
        times.append(clock() - began)
    return 1000 * min(times)


def a_round(fit: Callable[[int], object], rounds: int, timer=cpu_ms, repeats: int = 5) -> float:
    """A long fit less a short one, over the rounds between them."""
    short = timer(lambda: fit(1), repeats)
    return (timer(lambda: fit(1 + rounds), repeats) - short) / rounds


def agree(ours: float, theirs: float, within: float = 1e-7) -> None:
    if not abs(ours - theirs) <= within * abs(theirs):
        raise AssertionError(f"emtui and its peer disagree: {ours!r} and {theirs!r}")


@dataclass(frozen=True)
class Usage:
    cpu: float  # seconds
    wall: float
    memory: float  # peak, in MB
    output: str


# A child inherits its parent's peak memory, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, time.perf_counter() - began, used.ru_maxrss / 1024)
"""


def python(*arguments: str, repeats: int = 1, one_thread: bool = True) -> Usage:
    """The cheapest of some runs of a whole process."""
    runs = []
    for _ in range(repeats):
        line = [sys.executable, "-c", _LAUNCHER, *arguments]
        environment = os.environ | (ONE_THREAD if one_thread else {})
        done = subprocess.run(
            line, env=environment, capture_output=True, text=True, check=True, encoding="utf-8"
        )
        output, _, usage = done.stdout.rstrip().rpartition("\n")
        runs.append(Usage(*map(float, usage.split()), output))
    return min(runs, key=lambda usage: usage.cpu)


def command(*arguments: str, **settings: Any) -> Usage:
    return python("-m", "emtui", *arguments, **settings)
