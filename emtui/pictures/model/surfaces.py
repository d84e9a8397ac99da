"""A function of two numbers as a map: shading, contours, peaks, saddles and a path over it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from emtui.core.arrays import Flags, Floats
from emtui.core.views import Chart, Mark, Series, Span

Height = Callable[[Floats, Floats], Floats]  # at each (x, y)

_DEPTH = 8  # in log L; anything lower is all one shade
_CONTOURS = np.array([0.9, 1 / 2, 1 / 4, 1 / 8, 1 / 32])  # below the top, as parts of the depth
_MOST_SEEDS, _NEWTON_STEPS = 8, 12
_H = 1e-4  # of the map's side, for derivatives


@dataclass(frozen=True, eq=False)
class Surface:
    spans: tuple[Span, Span]
    heat: Floats
    contours: tuple[float, ...]
    marks: tuple[Mark, ...]


def surface(height: Height, across: Span, up: Span, cells: int) -> Surface:
    corner, sides = np.array([across[0], up[0]]), np.array([np.ptp(across), np.ptp(up)])

    def in_square(points: Floats) -> Floats:
        return height(*(corner + sides * points.reshape(-1, 2)).T).reshape(points.shape[:-1])

    middles = (np.arange(cells) + 0.5) / cells
    heat = in_square(np.stack(np.meshgrid(middles, middles), -1))
    known = heat[np.isfinite(heat)] if np.isfinite(heat).any() else np.zeros(1)
    # With many rows the peak is narrower than a cell, so the shading has to reach further down.
    depth = max(_DEPTH, known.max() - np.quantile(known, 0.6))
    heat = np.fmax(heat, known.max() - depth)
    levels, marks = known.max() - depth * _CONTOURS, []
    for point, peak in _stationary(in_square, _seeds(heat)):
        x, y = corner + sides * point
        marks.append(Mark(x, y, "▲" if peak else "×", "main", "peak" if peak else "saddle"))
        if not peak and (pass_height := float(in_square(point))) > levels[0]:
            levels[np.abs(levels - pass_height).argmin()] = pass_height  # it crosses itself there
    contours = tuple(sorted(levels.tolist()))
    return Surface((across, up), heat, contours, tuple(marks))


def _seeds(heat: Floats) -> Floats:
    """The highest squares in which both slopes change sign."""

    def turns(axis: int) -> Flags:
        slope = np.gradient(heat, axis=axis)
        corners = np.array([slope[:-1, :-1], slope[1:, :-1], slope[:-1, 1:], slope[1:, 1:]])
        return (corners.min(0) < 0) & (corners.max(0) > 0)

    squares = np.argwhere(turns(0) & turns(1))
    highest = np.argsort(-heat[tuple(squares.T)])[:_MOST_SEEDS]
    return (squares[highest, ::-1] + 1) / len(heat)


def _stationary(height: Callable[[Floats], Floats], points: Floats) -> list[tuple[Floats, bool]]:
    """Where Newton's method settles inside the unit square, and whether each place is a peak."""
    stencil = _H * np.stack(np.meshgrid([-1, 0, 1], [-1, 0, 1], indexing="ij"), -1)
    found: list[tuple[Floats, bool]] = []
    for _ in range(_NEWTON_STEPS):
        points = points[((points > _H) & (points < 1 - _H)).all(1)]
        if not len(points):
            break
        f = height(points[:, None, None] + stencil)
        x, y = (f[:, 2, 1] - f[:, 0, 1]) / 2, (f[:, 1, 2] - f[:, 1, 0]) / 2
        xx, yy = f[:, :, 1] @ [1, -2, 1], f[:, 1] @ [1, -2, 1]
        xy = (f[:, 2, 2] - f[:, 2, 0] - f[:, 0, 2] + f[:, 0, 0]) / 4
        determinant = xx * yy - xy**2
        steps = _H * (np.array([xy * y - yy * x, xy * x - xx * y]) / determinant).T
        settled = np.abs(steps).max(1) < 1e-6
        for at in np.flatnonzero(settled & ((determinant < 0) | (xx < 0))):
            if all(np.abs(points[at] - known).max() > 1e-3 for known, _ in found):
                found.append((points[at] + steps[at], bool(determinant[at] > 0)))
        points = (points + steps)[~settled]
    return found


def map_chart(ground: Surface, names: tuple[str, str], path: Floats, handle: str = "") -> Chart:
    """`path` is rounds x 2, and ends where the run is now."""
    x, y = path.T
    start = [Mark(x[0], y[0], "○", "accent", "start")] * (len(path) > 1)
    marks = *ground.marks, *start, Mark(x[-1], y[-1], "●", "accent", "now", handle)
    series = (Series("line", x, y, "accent"),)
    title = f"Model: log L over {names[0]} and {names[1]}"
    return Chart(
        title, series, marks, *ground.spans, *names, heat=ground.heat, contours=ground.contours
    )
