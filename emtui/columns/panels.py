"""Which column tells the time, and which one parts the rows into series."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emtui.columns.column_types import JudgedColumn
from emtui.columns.facts import SAMPLED_ROWS
from emtui.columns.hints import named
from emtui.columns.spacing import regular_spacing, times_of
from emtui.core.arrays import Floats, Ints
from emtui.core.table import Column

_MOST_TRIED = 12  # columns as the time, and as the series
_LARGEST_STEP_COUNT = 1e6


class Timing(NamedTuple):
    time: JudgedColumn
    series: JudgedColumn | None
    in_order: bool  # within each series, forwards or backwards
    repeats: bool  # many rows of one series share a time
    order: Ints  # of the first rows


def timings(
    columns: Sequence[JudgedColumn], time: JudgedColumn | None, series: JudgedColumn | None
) -> list[Timing]:
    """The ways to order the rows, the best first. `time` and `series` stand if they are given."""
    sound = [each for each in columns if each.column.fault is None]
    dates = [each for each in sound if each.type == "date" and not named(each.name, "season")]
    counters = [each for each in sound if each not in dates and _could_count_steps(each)]
    counters.sort(key=lambda each: not named(each.name, "step", "season"))
    units = [each for each in sound if _could_name_series(each)]
    units.sort(key=lambda each: (each.type != "identifier", not each.is_text, each.distinct))
    found = []
    for each in [time] if time else [*dates, *counters][:_MOST_TRIED]:
        head = Column(each.name, each.column.values[:SAMPLED_ROWS], each.column.levels)
        times = times_of(head)[0]
        others = (unit for unit in units[:_MOST_TRIED] if unit is not each)
        own = series or next((unit for unit in others if _parts(unit, times)), None)
        steps = _steps(times, own)
        tied = (_steps(times, own, sort=True) == 0).mean() if len(steps) else 1.0
        in_order = not ((steps > 0).any() and (steps < 0).any())
        certain = each is time or (each in dates and tied < 1)
        if certain or _counts_steps(each, times, own, in_order):
            found.append(
                Timing(each, own, in_order, bool(tied > 0.1), times.argsort(kind="stable"))
            )
    return sorted(found, key=lambda each: (each.repeats, not each.in_order))


def _could_count_steps(each: JudgedColumn) -> bool:
    if each.is_text or each.type in ("constant", "empty") or named(each.name, "id", "unit"):
        return False
    counts = each.is_whole and each.high < _LARGEST_STEP_COUNT and each.filled_share == 1
    return named(each.name, "step", "season") or (
        counts and 2 < each.distinct <= len(each.seen) / 2
    )


def _could_name_series(each: JudgedColumn) -> bool:
    label = each.is_text or each.type == "identifier" or (each.is_whole and each.type != "count")
    repeated = 1 < each.distinct <= len(each.seen) / 2 and each.filled_share == 1
    return label and repeated and each.type != "date" and not named(each.name, "step", "season")


def _steps(times: Floats, series: JudgedColumn | None, sort: bool = False) -> Floats:
    """From each row to the next of its series: in the table's order, or in that of time."""
    owners = np.zeros(len(times)) if series is None else series.column.values[: len(times)]
    order = np.lexsort((times, owners) if sort else (owners,))
    return np.diff(times[order])[np.diff(owners[order]) == 0]


def _parts(series: JudgedColumn, times: Floats) -> bool:
    """Whether the times make sense within each of its values, and not without them."""
    owners, forwards = series.column.values[: len(times)], np.diff(times)
    moments, count = len(np.unique(times)), len(np.unique(owners))
    if moments > len(times) / 1.5:  # times of their own, which go back at a new series
        blocks = np.count_nonzero(np.diff(owners)) == count - 1
        back = (forwards < 0).any() and (forwards > 0).any()
        return bool(
            blocks and back and count <= len(times) / 5 and (_steps(times, series) > 0).all()
        )
    # A measurement with many values also seldom meets the same time twice.
    full = series.type == "identifier" or len(times) >= 0.5 * moments * count
    return full and bool((_steps(times, series, sort=True) > 0).all())


def _counts_steps(
    each: JudgedColumn, times: Floats, series: JudgedColumn | None, in_order: bool
) -> bool:
    """Never twice the same in a series, and in even steps. A so named one may just be in order."""
    steps, so_named = _steps(times, series, sort=True), named(each.name, "step", "season")
    if len(steps) < 10 or not (steps > 0).all():
        return False
    if so_named and in_order:
        return True
    marks = np.append(0, steps.cumsum())
    even = regular_spacing(marks, np.ones(len(steps), bool), dated=False) is not None
    return even and float((steps == steps.min()).mean()) >= 0.8 and (so_named or series is not None)
