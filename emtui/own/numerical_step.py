"""Slopes and peaks of a user's function of the parameters, from its values alone."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from emtui.core.arrays import Floats
from emtui.engine.params import Block, Coordinates
from emtui.engine.spaces import Params
from emtui.own.code import CodeError

Height = Callable[[Params], float]

_DROP = 1e-5  # in the height over two steps: far above rounding, and still a parabola
_STEP = 1e-3  # in widths
_FAR = 1e30  # stands for a height that cannot be had


class Slopes(NamedTuple):
    """For each free coordinate."""

    widths: Floats  # 1 / √curvature; 0 where the height does not depend on it
    gradient: Floats  # for a move of one width

    @property
    def gain(self) -> float:
        """Roughly what is left to climb, were the coordinates independent."""
        return float(self.gradient @ self.gradient) / 2


class Objective:
    """A height over the free coordinates of the blocks that are not fixed."""

    def __init__(
        self, height: Height, blocks: Sequence[Block], params: Params, fixed: Collection[str] = ()
    ) -> None:
        self._height, self.coordinates = height, Coordinates(blocks, fixed, params)
        self._params, self.here = params, self.coordinates.encode(params)

    def at(self, point: Floats) -> float:
        """A trial point may be one that the user's code was never meant for."""
        try:
            height = self._height(self.coordinates.decode(point))
        except CodeError as error:
            if not error.is_numerical:
                raise
            return -_FAR
        return height if abs(height) < _FAR else -_FAR

    def slopes(self, point: Floats | None = None, widths: Floats | None = None) -> Slopes:
        """Each step is fitted to its coordinate, since the units are unknown."""
        point = self.here if point is None else point
        top, found = self.at(point), np.zeros((2, len(point)))
        wanted = max(_DROP, 1e-11 * abs(top))
        steps = 1e-4 * np.where(point, np.abs(point), 1)
        if widths is not None:
            steps = np.where(widths, widths * math.sqrt(wanted), steps)
        for index, step in enumerate(steps):
            axis, longest = np.arange(len(point)) == index, max(abs(point[index]), 1) / 4
            for tries_left in range(6, -1, -1):
                ahead, behind = (self.at(point + each * axis) - top for each in (step, -step))
                drop = abs(ahead + behind)
                widest = step >= longest and drop < wanted
                if wanted / 100 < drop < wanted * 100 or widest or not tries_left:
                    break
                step = min(step * min(max(math.sqrt(wanted / (drop + 1e-300)), 1e-3), 1e3), longest)
            if wanted / 1e4 < max(abs(ahead), abs(behind)) < _FAR / 2:
                reach = math.sqrt(max(drop, wanted / 100))
                found[:, index] = step / reach, (ahead - behind) / 2 / reach
        return Slopes(*found)

    def gradient(self, widths: Floats, point: Floats | None = None) -> Floats:
        """For a move of one width. It is 0 where a step away there is no height."""
        point, found = self.here if point is None else point, np.zeros(len(widths))
        for index in np.flatnonzero(widths):
            step = _STEP * widths * (np.arange(len(widths)) == index)
            sides = self.at(point + step), self.at(point - step)
            found[index] = (sides[0] - sides[1]) / (2 * _STEP) * (min(sides) > -_FAR)
        return found

    def by_block(self, values: Floats) -> dict[str, float]:
        """The sum of a value for each coordinate."""
        parts = self.coordinates.parts(self._params)
        ends = np.cumsum([part.size for part in parts.values()])
        return dict(zip(parts, map(np.sum, np.split(values, ends[:-1])), strict=True))

    def peak(self, enough: float = 1e-13, most: int = 200) -> Params:
        """Quasi-Newton climbs of at most `most` steps, each in the widths where it begins."""
        point, widths = self.here, None
        for _ in range(4):
            slopes = self.slopes(point, widths)
            if slopes.gain < enough:
                break
            widths = slopes.widths
            point, gained = self._climb(point, widths, enough, most)
            if gained < 1:  # so the widths have held
                break
        return self.coordinates.decode(point)

    def _climb(
        self, point: Floats, widths: Floats, enough: float, most: int
    ) -> tuple[Floats, float]:
        from scipy.optimize import minimize

        top = self.at(point)
        limits: Any = {"gtol": math.sqrt(enough), "ftol": 1e-15 * abs(top), "maxiter": most}

        def lost(moved: Floats) -> float:
            return top - self.at(point + moved * widths)

        def slope(moved: Floats) -> Any:
            return -self.gradient(widths, point + moved * widths)

        found = minimize(
            lost,
            np.zeros(len(point)),
            jac=slope,
            method="L-BFGS-B",
            options=limits,
        )
        return (point + found.x * widths, -found.fun) if found.fun < 0 else (point, 0.0)
