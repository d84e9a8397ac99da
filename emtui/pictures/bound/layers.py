"""log L over its bound, with the gap between them shaded."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Mark, Series, Span
from emtui.engine.bound import Path, bound_along, curve_along
from emtui.engine.model import Model
from emtui.engine.rounds import Point
from emtui.pictures.bound import terms

_VISIBLE, _APART = 0.004, 0.08  # of a chart's height


@dataclass(frozen=True, eq=False)
class Layers:
    """Heights at the places `at`. What a model does not have is all NaN."""

    model: Model
    at: Floats
    curve: Floats
    bound: Floats
    coincide: bool  # so closely that a solid bound would hide log L altogether
    crossing: int | None = None  # the index at which the bound is furthest above log L

    def series(self, *between: Series) -> tuple[Series, ...]:
        """The bound goes last, so that it is one unbroken hill."""
        at, curve, bound = self.at, self.curve, self.bound
        upper = np.maximum(curve, bound)
        drawn = [
            *between,
            Series("line", at, curve, "main", terms.of_score(self.model).curve),
            Series("dashed" if self.coincide else "line", at, bound, "bound", "bound"),
            Series("area", at, upper, "accent", "gap", base=bound),
        ]
        if self.crossing is not None:
            drawn.append(Series("area", at, upper, "bound", base=curve))
        return tuple(each for each in drawn if not np.isnan(each.y).all())

    def marks(self) -> list[Mark]:
        if self.crossing is None:
            return []
        x, y = self.at[self.crossing], self.bound[self.crossing]
        return [Mark(x, y, "✗ bound above log L", "bound")]


def one_hill(at: Floats, curve: Floats, bound: Floats, floor: float) -> tuple[Floats, Floats]:
    """Past a probability of zero the line folds back, and a second hill in sight would mislead."""
    peak = int(np.nan_to_num(bound[at <= 1], nan=-np.inf).argmax())
    rises = peak + np.flatnonzero(np.diff(bound[peak:]) > 0)
    folds = rises[(at[rises] > 1.1) & (bound[rises] < bound[peak])]
    if not (bound[folds + 1] > floor).any():
        return curve, bound
    beyond = np.arange(len(at)) > folds[0]
    return np.where(beyond, np.nan, curve), np.where(beyond, np.nan, bound)


def layers(
    model: Model,
    at: Floats,
    curve: Floats,
    bound: Floats,
    span: Span,
    made: Callable[[], tuple[Point, Path]],
) -> Layers:
    """Both are interpolated, which can put a true bound a little over log L.

    So a crossing is kept only if it is there when measured, as a wrong E step makes it. `made`
    gives the E step behind the bound, and the parameters at each place.
    """
    over = np.nan_to_num(np.where((bound > span[0]) & (curve < span[1]), bound - curve, 0))
    worst, least = int(over.argmax()), _VISIBLE * (span[1] - span[0])
    if not model.trusted and over[worst] > least:
        (point, path), there = made(), at[worst : worst + 1]
        if bound_along(model, point, path, there) - curve_along(model, path, there) > least / 2:
            return Layers(model, at, curve, bound, False, worst)
    apart = (np.fmax(curve, span[0]) - np.fmax(bound, span[0]))[np.isfinite(curve + bound)]
    coincide = bool(len(apart) and apart.max() < _APART * (span[1] - span[0]))
    return Layers(model, at, np.where(curve < bound, bound, curve), bound, coincide)
