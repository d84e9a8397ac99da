"""The score and its lower bounds along a line through parameter space."""

from collections.abc import Callable, Collection

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.errors import InputError
from emtui.engine.model import Model
from emtui.engine.parallel import arithmetic
from emtui.engine.params import Coordinates
from emtui.engine.rounds import Point
from emtui.engine.spaces import Params

Path = Callable[[float], Params]


def line(model: Model, fixed: Collection[str], old: Params, new: Params) -> Path:
    """θ(t), straight in free coordinates, with θ(0) = old and θ(1) = new."""
    coordinates = Coordinates(model.blocks, fixed, old)
    origin = coordinates.encode(old)
    step = coordinates.encode(new) - origin
    return lambda t: old if t == 0 else new if t == 1 else coordinates.decode(origin + t * step)


def reached(model: Model, point: Point) -> float:
    """The ELBO just after the E step at `point`."""
    return point.score - model.gap(point.statistics, point.params, point.score)


def elbo(model: Model, point: Point) -> Callable[[Params], float]:
    """The bound made at `point`, anywhere: ELBO(q, θ) = Q(θ) + entropy, with no pass over data."""
    entropy = reached(model, point) - model.q_function(point.statistics, point.params)
    return lambda params: model.q_function(point.statistics, params) + entropy


def bound_along(model: Model, point: Point, path: Path, at: Floats) -> Floats:
    return _along(elbo(model, point), path, at)


def curve_along(model: Model, path: Path, at: Floats) -> Floats:
    """The log-likelihood, at one pass over the data a point; NaN where there is none."""
    return _along(model.log_likelihood, path, at)


def _along(measure: Callable[[Params], float | None], path: Path, at: Floats) -> Floats:
    values = np.full(len(at), np.nan)
    with arithmetic():
        for index, t in enumerate(at):
            try:
                values[index] = measure(path(float(t)))
            except np.linalg.LinAlgError, InputError:  # too far out for a covariance, or for code
                continue
    return values
