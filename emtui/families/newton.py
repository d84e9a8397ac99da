"""Newton's method, for an M step that has no formula.

It climbs many small problems at once: a point is ... x p, and its height is ... alone. A step that
would lower a height is shortened, and at last not taken, so the M step never lowers Q.
"""

from collections.abc import Callable
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Flags, Floats

SETTLED = 1e-6  # a step that promises this gain leaves about its square
_LEAST_GAIN = 1e-3  # of enough, on a slope that steepens
_ARRIVED = 1e-16  # a gain that is only rounding; staying put lets EM see that it has converged
_MOST_STEPS, _MOST_CUTS = 100, 12
_LONGEST = 4.0  # in any coordinate: each is a log, or in units of the data's spread
_ROUNDING = 1e-13  # of a height
_DAMPING = 1e-10  # holds a direction that the data leaves open where it was
_DIFFERENCE = 2e-4  # balances rounding against the third derivative


class Derivatives(NamedTuple):
    height: Floats | None  # unless that would be further work
    gradient: Floats  # ... x p
    hessian: Floats  # ... x p x p


Height = Callable[[Floats], Floats]
Limits = tuple[Floats | float, Floats | float]


def maximise(
    height: Height,
    derivatives: Callable[[Floats], Derivatives],
    point: Floats,
    free: Flags | bool = True,
    limits: Limits = (-np.inf, np.inf),
    enough: Floats | float = SETTLED,
    reach: Floats | None = None,
) -> Floats:
    """Moves the `free` coordinates, until a step has promised a gain under `enough`.

    `reach` is for a log-linear height: the most that a unit of each coordinate moves any row's
    line. Over a step that moves none by 1, curvature grows under e-fold, so it is sure to climb.
    """
    if not point.size:
        return point
    (low, high), going = limits, np.ones(point.shape[:-1], bool)
    for _ in range(_MOST_STEPS):
        here, gradient, hessian = derivatives(point)
        blocked = np.where(gradient > 0, point >= high, point <= low)
        step, promise = _step(gradient, hessian, free & ~blocked & going[..., None])
        if promise.max() < _ARRIVED:
            break
        more = promise > enough
        if reach is not None and (np.abs(step) @ reach).max() < 1:
            point = point + step
        else:
            here = height(point) if here is None else here
            level = here - _ROUNDING * np.abs(here)
            for _ in range(_MOST_CUTS):
                trial = np.where(step != 0, (point + step).clip(low, high), point)
                if not (fell := ~((reached := height(trial)) >= level) & step.any(-1)).any():
                    break
                step[fell] /= 4
            point = np.where(fell[..., None], point, trial)
            # Where the slope is still steepening, a small gain says nothing of what is to come.
            steepening = ((hessian.diagonal(0, -2, -1) > 0) & (step != 0)).any(-1)
            more = (more | (steepening & (reached > here + _LEAST_GAIN * enough))) & ~fell
        if not (going := going & more).any():
            break
    return point


def _step(gradient: Floats, hessian: Floats, moving: Flags) -> tuple[Floats, Floats]:
    """−H⁻¹ g and the gain that it promises. Where H is no dome, each coordinate climbs alone."""
    if gradient.shape[-1] == 1:  # the same in far fewer calls
        step = gradient / (np.abs(hessian[..., 0]) + 1e-200)
        step = np.where(moving & np.isfinite(gradient + hessian[..., 0]), step, 0)
        return step.clip(-_LONGEST, _LONGEST), np.where(step, step * gradient / 2, 0)[..., 0]
    moving = moving & np.isfinite(gradient) & np.isfinite(hessian).all(-1)
    scale = np.where(moving, (np.abs(hessian.diagonal(0, -2, -1)) + 1e-200) ** -0.5, 0)
    slope = np.where(moving, gradient * scale, 0)
    both = moving[..., None] & moving[..., None, :]
    curvature = np.where(both, -hessian * scale[..., None] * scale[..., None, :], 0)
    curvature += np.eye(gradient.shape[-1]) * (_DAMPING + ~moving[..., None])
    newton = np.linalg.solve(curvature, slope[..., None])[..., 0]
    step = np.where(np.vecdot(newton, slope)[..., None] > 0, newton, slope)
    promise, step = np.vecdot(step, slope) / 2, step * scale
    return step / np.maximum(np.abs(step).max(-1, keepdims=True) / _LONGEST, 1), promise


def by_differences(height: Height, point: Floats, width: Floats | float = 1.0) -> Derivatives:
    """For a `height` that takes one more axis in front, of nearby points.

    `width` is how far each problem's point can move before its curvature changes.
    """
    size, step = point.shape[-1], _DIFFERENCE * np.clip(width, 1e-3, 10)[..., None]
    moves, weights = _stencil(size)
    heights = height(point + step * moves.reshape(-1, *[1] * (point.ndim - 1), size))
    found = np.moveaxis(heights - heights[0], 0, -1) @ weights
    hessian = (found[..., size:] / step**2).reshape(*point.shape, size)
    return Derivatives(heights[0], found[..., :size] / step, hessian)


@cache
def _stencil(size: int) -> tuple[Floats, Floats]:
    """Moves both ways along each axis and pair of axes, and their weights in g and then in H."""
    axes, pairs = np.eye(size), list(combinations(range(size), 2))
    ways = np.array([*axes, *(axes[i] + axes[j] for i, j in pairs)])
    gradient, hessian = np.eye(len(ways), size) / 2, np.zeros((len(ways), size, size))
    hessian[:size] = axes[:, :, None] * axes[:, None]
    for at, (i, j) in enumerate(pairs, size):
        hessian[[at, i, j], i, j] = hessian[[at, i, j], j, i] = 0.5, -0.5, -0.5
    ahead, behind = (np.hstack([x, hessian.reshape(len(ways), -1)]) for x in (gradient, -gradient))
    return np.vstack([0 * ways[:1], ways, -ways]), np.vstack([0 * ahead[:1], ahead, behind])
