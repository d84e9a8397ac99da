"""Prints Markdown tables. Words on the command line choose benchmarks, as `rounds` or `hmm`."""

import logging
import sys
import warnings
from importlib import import_module

from benchmarks.timing import Row

SECTIONS = ["choosing", "rounds", "fits", "families", "command", "screen", "own"]
SECTIONS += ["peaks", "calibration"]


def _figure(value: float | None, unit: str = "") -> str:
    if value is None:
        return ""
    return f"{value:,.0f} {unit}".strip() if value >= 100 else f"{value:.3g} {unit}".strip()


def _line(row: Row) -> str:
    ratio = row.theirs and row.theirs / row.ours
    goal = ""
    if row.goal is not None:
        met = ratio >= row.goal if ratio else row.ours <= row.goal
        goal = _figure(row.goal, "" if ratio else row.unit) + ("" if met else " **missed**")
    times = [_figure(value, row.unit) for value in (row.ours, row.all_cores, row.theirs)]
    return f"| {' | '.join([row.work, *times[:2], row.peer, times[2], _figure(ratio), goal])} |"


def main(words: list[str]) -> None:
    logging.disable(logging.WARNING)
    for section in SECTIONS:
        module = import_module(f"benchmarks.{section}")
        # The peers complain of every fit that is cut short on purpose, and statsmodels turns its
        # warnings on when imported.
        warnings.simplefilter("ignore")
        chosen = [
            benchmark
            for benchmark in module.BENCHMARKS
            if not words or section in words or any(word in benchmark.__name__ for word in words)
        ]
        if chosen:
            names = getattr(module, "HEADINGS", "Work|emtui|All cores|Peer|Its figure|Ratio|Goal")
            print(f"\n### {section.capitalize()}\n\n| {names.replace('|', ' | ')} |")
            print("|---" * (names.count("|") + 1) + "|")
        for benchmark in chosen:
            for row in benchmark():
                print(_line(row) if isinstance(row, Row) else f"| {' | '.join(row)} |", flush=True)


main(sys.argv[1:])
