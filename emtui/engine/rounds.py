"""One round after another: plain EM, and SQUAREM (Varadhan and Roland, 2008)."""

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from emtui.engine.model import Model
from emtui.engine.params import Coordinates
from emtui.engine.spaces import Params

_DETOUR_CYCLES = 4


class Point(NamedTuple):
    """Parameters, with the E step at them done."""

    params: Params
    score: float
    statistics: Any
    passes: int  # E steps so far
    jumped: bool = False  # reached by extrapolation, not by one M step


def evaluate(model: Model, params: Params, passes: int = 0) -> Point:
    return Point(params, *model.e_step(params), passes + 1)


def next_point(model: Model, point: Point, fixed: Collection[str]) -> Point:
    return evaluate(model, model.m_step(point.statistics, point.params, fixed), point.passes)


def plain(model: Model, point: Point, fixed: Collection[str]) -> Iterator[Point]:
    while True:
        point = next_point(model, point, fixed)
        yield point


def squarem(model: Model, point: Point, fixed: Collection[str]) -> Iterator[Point]:
    """Alternates a plain round with a jump along the path that two plain rounds begin.

    A jump along a curved ridge often lands a little lower and soon passes where it left. Such a
    detour is followed for a while unseen, and dropped if it fails, so the score never falls.
    """
    extrapolation = _Extrapolation(model, fixed, point.params)
    while True:
        first = next_point(model, point, fixed)
        yield first
        landing = extrapolation.jump(point, first, first.score)
        for _ in range(_DETOUR_CYCLES):
            if not landing.jumped or landing.score >= first.score:
                break
            point, landing = landing, next_point(model, landing, fixed)._replace(jumped=True)
            if landing.score < first.score:
                landing = extrapolation.jump(point, landing, first.score)._replace(jumped=True)
        if landing.jumped and not landing.score >= first.score:
            extrapolation.longest = 2.0
            landing = next_point(model, first._replace(passes=landing.passes), fixed)
        point = landing
        yield point


class _Extrapolation:
    def __init__(self, model: Model, fixed: Collection[str], base: Params) -> None:
        self._model, self._fixed = model, fixed
        self._coordinates = Coordinates(model.blocks, fixed, base)
        self.longest = 4.0

    def jump(self, origin: Point, first: Point, record: float) -> Point:
        """With r = θ1 − θ0 and v = θ2 − 2 θ1 + θ0, an M step from θ0 + 2 a r + a² v, a = |r| / |v|.

        If that ends far below the record, θ2 instead.
        """
        model, encode = self._model, self._coordinates.encode
        second = model.m_step(first.statistics, first.params, self._fixed)
        start = encode(origin.params)
        step = encode(first.params) - start
        curvature = encode(second) - start - 2 * step
        length = min(math.sqrt((step @ step) / (curvature @ curvature + 1e-300)), self.longest)
        if not length > 1.01:
            return evaluate(model, second, first.passes)
        target = self._coordinates.decode(start + 2 * length * step + length**2 * curvature)
        with suppress(np.linalg.LinAlgError):  # the jump overflowed
            landing = next_point(model, evaluate(model, target, first.passes), self._fixed)
            if landing.score >= record - length**2 * (first.score - origin.score):
                self.longest *= 4 if length == self.longest else 1
                return landing._replace(jumped=True)
        self.longest = max(2.0, length / 4)
        return evaluate(model, second, first.passes + 2)
