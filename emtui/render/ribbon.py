"""A chart's ribbon: each group's share of the steps that fall in a column."""

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart
from emtui.render.axes import Axis
from emtui.render.canvas import Canvas
from emtui.render.lettering import ChartStyle
from emtui.render.palette import Palette
from emtui.render.shading import EIGHTHS, is_solid, shade_key

_TRACE = 0.02  # a share under this is never drawn


def ribbon_shares(chart: Chart, x: Axis, columns: int) -> Floats:
    """Columns x groups: the mean of the steps in each, or its middle step if steps are wider."""
    if chart.ribbon is None or not chart.ribbon.size:
        return np.zeros((columns, 0))
    steps = np.nan_to_num(chart.ribbon).clip(0, 1)
    steps = steps / np.maximum(steps.sum(1, keepdims=True), 1)
    ends = x.fractions(np.array(chart.x_range or (x.low, x.high)))
    first, last = ends if ends[0] < ends[1] else (0, 1)
    edges = (np.linspace(0, 1, columns + 1) - first) / (last - first) * len(steps)
    if edges[1] - edges[0] <= 1:
        middles = (edges[1:] + edges[:-1]) / 2
        within = (middles >= 0) & (middles < len(steps))
        return steps[middles.clip(0, len(steps) - 1).astype(int)] * within[:, None]
    totals = np.vstack([np.zeros(steps.shape[1]), steps.cumsum(0)])
    inside = edges.clip(0, len(steps))
    step = np.minimum(inside.astype(int), len(steps) - 1)
    reached = totals[step] + steps[step] * (inside - step)[:, None]
    return np.diff(reached, axis=0) / np.diff(edges)[:, None]


def draw_ribbon(
    canvas: Canvas, shares: Floats, style: ChartStyle, palette: Palette, colour: bool
) -> None:
    """Groups stack upwards. A cell holds two colours or one letter, so what it cannot show is
    carried to the next, and over a stretch every group gets its true share.
    """
    groups, solid = shares.shape[1], is_solid(style, colour)
    keys = [shade_key("bars", group, False, style, palette, colour) for group in range(groups)]
    keys.append((" ", palette.background))  # where there are no steps
    tops = np.pad(shares.cumsum(1), ((0, 0), (1, 1)), constant_values=((0, 0), (0, 1)))
    for level in range(canvas.height):
        row, owed = canvas.height - 1 - level, [0.0] * (groups + 1)
        parts = np.diff((tops * canvas.height - level).clip(0, 1), axis=1)
        for column, cell in enumerate(parts.tolist()):
            present = [
                group for group, part in enumerate(cell) if part > min(_TRACE, max(cell) / 2)
            ]
            for group in present:
                owed[group] += cell[group]
            chosen = sorted(present, key=owed.__getitem__)[-2 if solid else -1 :]
            lower, upper = min(chosen), max(chosen)
            size = 8 if lower == upper else round(4 + 4 * (owed[lower] - owed[upper]))
            size = min(max(size, 0), 8)
            owed[lower] -= size / 8
            owed[upper] -= 1 - size / 8
            if solid and lower < groups:
                canvas.fill(column, row, EIGHTHS[size], keys[lower][1], keys[upper][1])
            else:
                canvas.put(column, row, *keys[lower])
