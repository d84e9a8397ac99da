"""One round after another: plain EM, and SQUAREM (Varadhan and Roland, 2008)."""

import math
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from emtui.engine.model import Model
from emtui.engine.params import Coordinates
from emtui.engine.spaces import Params


class Point(NamedTuple):
    """Parameters, with the E step at them done."""

    params: Params
    score: float
    statistics: Any
    passes: int  # E steps so far
    jumped: bool = False  # reached by extrapolation, not by one M step


def visit(model: Model, params: Params, passes: int = 0) -> Point:
    return Point(params, *model.e_step(params), passes + 1)


def next_point(model: Model, point: Point, fixed: Collection[str]) -> Point:
    return visit(model, model.m_step(point.statistics, point.params, fixed), point.passes)


def plain(model: Model, point: Point, fixed: Collection[str]) -> Iterator[Point]:
    while True:
        point = next_point(model, point, fixed)
        yield point


def squarem(model: Model, point: Point, fixed: Collection[str]) -> Iterator[Point]:
    """Alternates a plain round with a jump along the path that two plain rounds begin.

    With r = θ1 − θ0 and v = θ2 − 2 θ1 + θ0, it jumps to θ0 + 2 a r + a² v for a = |r| / |v|, and
    takes an M step from there. A jump that ends lower gives way to θ2.
    """
    coordinates = Coordinates(model.blocks, fixed, point.params)
    longest = 4.0
    while True:
        origin = coordinates.encode(point.params)
        first = next_point(model, point, fixed)
        yield first
        second = model.m_step(first.statistics, first.params, fixed)
        step = coordinates.encode(first.params) - origin
        bend = coordinates.encode(second) - origin - 2 * step
        length = min(math.sqrt((step @ step) / (bend @ bend + 1e-300)), longest)
        passes, landing = first.passes, None
        if length > 1.01:
            target = coordinates.decode(origin + 2 * length * step + length**2 * bend)
            landing, passes = _land(model, target, first, fixed), passes + 2
            if landing is None:
                longest = max(2.0, length / 4)
            elif length == longest:
                longest *= 4
        point = landing or visit(model, second, passes)
        yield point


def _land(model: Model, target: Params, before: Point, fixed: Collection[str]) -> Point | None:
    try:
        landing = next_point(model, visit(model, target, before.passes), fixed)
    except np.linalg.LinAlgError:  # the jump overflowed
        return None
    return landing._replace(jumped=True) if landing.score >= before.score else None
