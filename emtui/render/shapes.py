"""A chart's data as shapes inside the unit square, thinned to what can be seen."""

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.views import Series
from emtui.render.axes import Axis, bar_width, coordinates

_MOST_SEGMENTS = 10_000


def bins(fractions: Floats, count: int) -> Ints:
    """Which of `count` equal parts each fraction falls in; the ends belong to the end parts."""
    return np.minimum(np.maximum(fractions * count, 0), count - 1).astype(int)


def points(series: Series, x_axis: Axis, y_axis: Axis, columns: int, rows: int) -> Ints:
    """The (column, row) of each place that holds a point, rows counted upwards. Shape (2, n)."""
    u, v = _fractions(series, x_axis, y_axis)
    inside = (u >= 0) & (u <= 1) & (v >= 0) & (v <= 1)
    held = np.zeros((columns, rows), dtype=bool)
    held[bins(u[inside], columns), bins(v[inside], rows)] = True
    return np.array(held.nonzero())


def segments(series: Series, x_axis: Axis, y_axis: Axis, columns: int) -> tuple[Floats, Floats]:
    """Starts and ends, each (2, n), of a curve's visible pieces. A lone point joins itself."""
    u, v = _fractions(series, x_axis, y_axis)
    u[np.isnan(v)] = np.nan
    path = np.array(_envelope(u, v, columns) if len(u) > 4 * columns else (u, v))
    known = np.concatenate([[False], ~np.isnan(path[0]), [False]])
    joined = known[2:]
    first = np.flatnonzero(known[1:-1] & (joined | ~known[:-2]))
    first = first[:: len(first) // _MOST_SEGMENTS + 1]
    return _clipped(path[:, first], path[:, first + joined[first]])


def bars(series: Series, x_axis: Axis, y_axis: Axis, columns: int, apart: bool) -> Floats:
    """Left, right, bottom and top of the visible bars or sticks, at most one a column. (4, n)."""
    u, v = _fractions(series, x_axis, y_axis)
    width = bar_width(coordinates(series)[0]) if series.kind == "bars" else 0.0
    half = min(width / (x_axis.high - x_axis.low), 1e9) * (0.4 if apart else 0.5)
    seen = (u + half >= 0) & (u - half <= 1) & ~np.isnan(v)
    u, v, zero = u[seen], v[seen].clip(0, 1), y_axis.pinned(0)
    bottom, top = np.minimum(v, zero), np.maximum(v, zero)
    if len(u) > columns:
        column = bins(u, columns)
        lowest, highest = np.full(columns, zero), np.full(columns, zero)
        np.minimum.at(lowest, column, bottom)
        np.maximum.at(highest, column, top)
        u, bottom, top = (np.arange(columns) + 0.5) / columns, lowest, highest
        half = 0.5 / columns
    return np.array([u - half, u + half, bottom, top]).clip(0, 1)[:, top > bottom]


def heat_levels(heat: Floats, columns: int, rows: int, levels: int) -> Ints:
    """Levels from 0 at the least value, bottom row first; -1 where the value is not finite.

    Levels crowd towards the top, where a likelihood is flat and its peaks have to be told apart.
    """
    known = np.isfinite(heat)
    if not known.any():
        return np.full((rows, columns), -1)
    quarters = np.asarray(heat, dtype=float) / 4  # whose differences cannot overflow
    low, high = quarters[known].min(), quarters[known].max()
    scaled = (np.where(known, quarters, low) - low) / ((high - low) or 1)
    up, across = ((np.arange(count) + 0.5) / count for count in (rows, columns))
    nearest = np.ix_(bins(up, heat.shape[0]), bins(across, heat.shape[1]))
    return np.where(known[nearest], bins(scaled[nearest] ** 2, levels), -1)


def _fractions(series: Series, x_axis: Axis, y_axis: Axis) -> tuple[Floats, Floats]:
    x, y = coordinates(series)
    return x_axis.fractions(x), y_axis.fractions(y)


def _envelope(u: Floats, v: Floats, columns: int) -> tuple[Floats, Floats]:
    """Each stay in a column as its first, extreme and last points, so that no spike is lost."""
    column = np.nan_to_num(np.floor(u.clip(-1 / columns, 1) * columns), nan=-9)
    first = np.flatnonzero(np.diff(column, prepend=-99))
    last = np.append(first[1:], len(u)) - 1
    low, high = np.minimum.reduceat(v, first), np.maximum.reduceat(v, first)
    rising = v[first] <= v[last]
    heights = [v[first], np.where(rising, low, high), np.where(rising, high, low), v[last]]
    return np.ravel([u[first], u[first], u[last], u[last]], "F"), np.ravel(heights, "F")


def _clipped(start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """Liang–Barsky: the part of each segment that lies within both slabs of the square."""
    step = end - start
    level = np.abs(step) < 1e-12
    divisor = np.where(level, 1, step)
    at_zero, at_one = -start / divisor, (1 - start) / divisor
    enter = np.where(level, 0, np.minimum(at_zero, at_one)).max(axis=0, initial=0)
    leave = np.where(level, 1, np.maximum(at_zero, at_one)).min(axis=0, initial=1)
    seen = (enter <= leave) & ~(level & ((start < 0) | (start > 1))).any(axis=0)
    return (start + enter * step)[:, seen].clip(0, 1), (start + leave * step)[:, seen].clip(0, 1)
