"""A chart's data as shapes inside the unit square, thinned to what can be seen."""

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.views import Series
from emtui.render.axes import SLACK, Axis, base_of, coordinates

_MOST_SEGMENTS = 10_000


def bins(fractions: Floats, count: int) -> Ints:
    """Which of `count` equal parts each fraction falls in; the ends belong to the end parts."""
    return np.minimum(np.maximum(fractions * count + SLACK, 0), count - 1).astype(int)


def points(series: Series, x_axis: Axis, y_axis: Axis, columns: int, rows: int) -> Ints:
    """The (column, row) of each place that holds a point, rows counted upwards. Shape (2, n)."""
    places, _ = _places(series, x_axis, y_axis, columns, rows)
    return np.array(np.divmod(np.bincount(places).nonzero()[0], rows))


def mean_responsibilities(
    series: Series, x_axis: Axis, y_axis: Axis, columns: int, rows: int
) -> Floats:
    """Places x groups: over the points in each of the places that `points` gives."""
    places, inside = _places(series, x_axis, y_axis, columns, rows)
    counts, shares = np.bincount(places), np.asarray(series.responsibilities)[: len(inside)][inside]
    sums = np.array([np.bincount(places, group) for group in np.nan_to_num(shares).clip(0, 1).T])
    return (sums[:, counts > 0] / counts[counts > 0]).T


def _places(
    series: Series, x_axis: Axis, y_axis: Axis, columns: int, rows: int
) -> tuple[Ints, Flags]:
    u, v = _fractions(series, x_axis, y_axis)
    inside = (u >= 0) & (u <= 1) & (v >= 0) & (v <= 1)
    return bins(u[inside], columns) * rows + bins(v[inside], rows), inside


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


def bars(series: Series, x_axis: Axis, y_axis: Axis, columns: int, width: float) -> Floats:
    """Left, right, bottom and top of the visible bars, at most one a column. Shape (4, n).

    `width` is in the units of x, and zero for sticks.
    """
    u, v = _fractions(series, x_axis, y_axis)
    base = y_axis.fractions(base_of(series))
    half = min(width / (x_axis.high - x_axis.low), 1e9) / 2
    seen = (u + half >= 0) & (u - half <= 1) & ~np.isnan(v + base)
    u, (bottom, top) = u[seen], np.sort([v[seen], base[seen]], axis=0).clip(0, 1)
    if len(u) > columns:  # the tallest stands for those that share a column
        order = np.argsort(top - bottom)[::-1]
        column, first = np.unique(bins(u[order], columns), return_index=True)
        u, bottom, top = (column + 0.5) / columns, bottom[order[first]], top[order[first]]
        half = 0.5 / columns
    return np.array([u - half, u + half, bottom, top]).clip(0, 1)[:, top > bottom]


def area(series: Series, x_axis: Axis, y_axis: Axis, columns: int) -> Floats:
    """The bottom and top at the middle of each column, or NaN. Shape (2, columns)."""
    u, v = _fractions(series, x_axis, y_axis)
    order = np.argsort(u)[: np.count_nonzero(~np.isnan(u))]
    if not len(order):
        return np.full((2, columns), np.nan)
    middles, sides = (np.arange(columns) + 0.5) / columns, (y_axis.fractions(base_of(series)), v)
    one, other = (np.interp(middles, u[order], side[order], np.nan, np.nan) for side in sides)
    return np.array([np.minimum(one, other), np.maximum(one, other)]).clip(0, 1)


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
