"""A chart's heat as levels of shade, and the contour lines between them."""

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.views import Chart
from emtui.render.palette import HEAT_LEVELS
from emtui.render.shapes import bins


def level_count(chart: Chart) -> int:
    return len(chart.contours) + 1 if chart.contours else HEAT_LEVELS


def heat_levels(chart: Chart, columns: int, rows: int) -> Ints:
    """Levels from 0 at the least value, bottom row first; -1 where the value is not finite.

    Without contours they crowd towards the top, where a likelihood is flat and its peaks have to
    be told apart.
    """
    heat = np.zeros((0, 0)) if chart.heat is None else np.asarray(chart.heat, dtype=float)
    known = np.isfinite(heat)
    if not known.any():
        return np.full((rows, columns), -1)
    low, high = heat[known].min() / 4, heat[known].max() / 4  # so that differences cannot overflow
    up, across = ((np.arange(count) + 0.5) / count for count in (rows, columns))
    seen = known[np.ix_(bins(up, heat.shape[0]), bins(across, heat.shape[1]))]
    values = _spread(_spread(np.where(known, heat / 4, low), up).T, across).T
    if chart.contours:
        return np.where(seen, np.searchsorted(np.divide(chart.contours, 4), values), -1)
    return np.where(seen, bins(((values - low) / ((high - low) or 1)) ** 2, HEAT_LEVELS), -1)


def _spread(values: Floats, fractions: Floats) -> Floats:
    """Rows at other places, straight between the middles of the given ones."""
    at = (fractions * len(values) - 0.5).clip(0, len(values) - 1)
    first = at.astype(int)
    second = np.minimum(first + 1, len(values) - 1)
    return values[first] + (values[second] - values[first]) * (at - first)[:, None]


def contour_lines(heat: Floats, heights: tuple[float, ...]) -> tuple[Floats, Floats]:
    """Marching squares: starts and ends, each (2, n), in the unit square."""
    corners = np.array([heat[:-1, :-1], heat[:-1, 1:], heat[1:, 1:], heat[1:, :-1]]) / 4
    offsets = np.array([[0, 1, 1, 0], [0, 0, 1, 1]])
    found = [np.zeros((2, 0))]
    for height in np.divide(heights, 4):  # so that differences cannot overflow
        above = corners > height
        crossed = (above != np.roll(above, -1, axis=0)) & np.isfinite(corners).all(axis=0)
        # Square by square, so that crossings come in pairs.
        row, column, side = np.moveaxis(crossed, 0, -1).nonzero()
        after = (side + 1) % 4
        here, there = corners[side, row, column], corners[after, row, column]
        part = (height - here) / (there - here)
        found.append([column, row] + offsets[:, side] * (1 - part) + offsets[:, after] * part)
    points = (np.hstack(found) + 0.5) / np.array(heat.shape)[::-1, None]
    return points[:, ::2], points[:, 1::2]
