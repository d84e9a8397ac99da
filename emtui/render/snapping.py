"""Axes fitted to a terminal's cells: bars equally wide, and ticks whole rows apart."""

import math
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

import numpy as np

from emtui.core.views import Chart, Span
from emtui.render.axes import SLACK, Axis, are_names, bar_pitch, ticked

_LEAST_USED = 0.8  # of an axis that is widened


def with_even_bars(axis: Axis, chart: Chart, columns: int) -> Axis:
    """With bars a whole number of columns apart, unless that would leave much of it empty."""
    size, width = axis.high - axis.low, bar_pitch(chart)
    pitch = width / size * columns
    if chart.heat is not None or not 1 <= pitch < columns / 2:
        return axis
    wider = size * pitch / math.floor(pitch + SLACK)
    if size >= _LEAST_USED * wider or chart.whole_x:  # bars with gaps must be even to be counted
        return replace(axis, low=axis.low - (wider - size) / 2, high=axis.high + (wider - size) / 2)
    narrower, (first, last) = size * pitch / math.ceil(pitch), _filled(chart, axis)
    if last - first + width > narrower:
        return axis
    low, high = (first + last - narrower) / 2, (first + last + narrower) / 2
    return replace(
        axis, low=low, high=high, ticks=tuple(x for x in axis.ticks if low <= x[0] <= high)
    )


def _filled(chart: Chart, axis: Axis) -> Span:
    """The middles of the first and last bars that have any height."""
    bars = [each for each in chart.series if each.kind == "bars"]
    middles = np.concatenate([each.x[each.y > 0] for each in bars])
    return (float(middles.min()), float(middles.max())) if len(middles) else (axis.low, axis.high)


@lru_cache(maxsize=64)
def with_even_ticks(
    axis: Axis, name: str | None, rows: int, may_widen: bool, level: float | None
) -> Axis:
    """The ticks that cost the least room. `name` is the caption, unless the ticks were given."""
    choices = [axis]
    if name is not None:
        choices += _choices(axis, name, min(max(rows // 2, 3), 8))
    elif len(axis.ticks) > 2 and not are_names(axis.ticks):
        choices += [replace(axis, ticks=axis.ticks[first::2]) for first in (0, 1)]
    fitted = [each for choice in choices if (each := _evened(choice, rows, may_widen, level))]

    def cost(each: Axis) -> float:
        lost = 1 - (axis.high - axis.low) / (each.high - each.low)
        digits = max((len(label.strip("+-0.")) for _, label in each.ticks), default=0)
        return lost + 0.6 / max(len(each.ticks), 0.1) ** 1.5 + 0.03 * digits

    return min(fitted, key=cost, default=axis)


def _choices(axis: Axis, name: str, most: int) -> Iterator[Axis]:
    low, high = Decimal(repr(axis.low)), Decimal(repr(axis.high))
    power = math.floor(math.log10((axis.high - axis.low) / most))
    for multiple in (10, 20, 25, 30, 40, 50, 100, 200, 250, 300, 400):
        step = Decimal(multiple).scaleb(power - 1)
        counts = range(math.ceil(low / step), math.floor(high / step) + 1)
        if 2 <= len(counts) <= most:
            yield ticked((axis.low, axis.high), [count * step for count in counts], name)


def _evened(axis: Axis, rows: int, may_widen: bool, level: float | None) -> Axis | None:
    """None if its ticks cannot be spread evenly."""
    axis = _centred(axis, rows, level)
    places = sorted(at for at, _ in axis.ticks)
    gaps = set(np.diff([min(int(axis.pinned(at) * rows + SLACK), rows - 1) for at in places]))
    if len(gaps) <= 1 and 0 not in gaps:
        return axis
    step, size = places[1] - places[0], axis.high - axis.low
    apart = math.floor(step / size * rows + SLACK)
    if not (may_widen and apart and np.allclose(np.diff(places), step, atol=0)):
        return None
    extra = max(step / apart * rows - size, 0)
    low = axis.low - extra / 2 * (axis.low != 0)
    wider = _centred(replace(axis, low=low, high=low + size + extra), rows, level)
    # A tick on the very top edge has no row of its own.
    inside = (tick for tick in axis.ticks if wider.pinned(tick[0]) * rows + SLACK < rows)
    return replace(wider, ticks=tuple(inside))


def _centred(axis: Axis, rows: int, level: float | None) -> Axis:
    """Moved by under half a row, so that `level` lies just above the middle of one."""
    if level is None or not axis.low < level < axis.high:
        return axis
    shift = (axis.pinned(level) * rows % 1 - 0.55) * (axis.high - axis.low) / rows
    low, high = axis.low + shift, axis.high + shift
    inside = tuple(tick for tick in axis.ticks if low <= tick[0] <= high)
    return replace(axis, low=low, high=high, ticks=inside)
