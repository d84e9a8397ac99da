"""A few numbers for every row, from one E step that criteria and findings share."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from emtui.core.arrays import Floats, Ints
from emtui.engine.model import Inference, Model
from emtui.engine.parallel import arithmetic
from emtui.engine.spaces import Params, log
from emtui.problem.problem import Problem

_NUMBERS_AT_ONCE = 200_000  # responsibilities, so that they stay in cache


@dataclass(frozen=True, eq=False)
class ByRow:
    labels: Ints  # the likeliest group, or the state on the likeliest path
    largest: Floats  # of the row's responsibilities
    entropies: Floats  # −Σ r log r
    log_density: Floats | None = None  # NaN for a row that cannot be used
    whole: Floats | None = None  # the responsibilities, if they came in one piece


_latest: WeakKeyDictionary[Model, tuple[Params, ByRow]] = WeakKeyDictionary()


def by_row(problem: Problem, params: Params) -> ByRow:
    model = problem.model
    if model not in _latest or _latest[model][0] is not params:
        with arithmetic():
            _latest[model] = params, _pass(model, params, len(problem.data))
    return _latest[model][1]


def responsibilities(problem: Problem, params: Params, rows: Ints) -> Floats:
    """Of some rows, without a second pass over a series."""
    if (whole := by_row(problem, params).whole) is not None:
        return whole[rows]
    return problem.model.infer(params, rows, filling=False).responsibilities


def _pass(model: Model, params: Params, count: int) -> ByRow:
    if count * model.classes <= _NUMBERS_AT_ONCE or not model.rows_independent:
        inference = model.infer(params, filling=False)
        labels, largest, entropies = _reduced(inference)[:3]
        return ByRow(labels, largest, entropies, inference.log_density, inference.responsibilities)
    if (repeats := model.repeats()) is None:
        return ByRow(*_in_pieces(model, params, np.arange(count)))
    examples, kinds = repeats
    return ByRow(*(each.take(kinds) for each in _in_pieces(model, params, examples)))


def _in_pieces(model: Model, params: Params, rows: Ints) -> list[NDArray[Any]]:
    size = 1 + _NUMBERS_AT_ONCE // model.classes
    wholes: list[NDArray[Any]] = []
    for first in range(0, len(rows), size):
        parts = _reduced(model.infer(params, rows[first : first + size], filling=False))
        wholes = wholes or [np.empty(len(rows), part.dtype) for part in parts]
        for whole, part in zip(wholes, parts, strict=True):
            whole[first : first + size] = part
    return wholes


def _reduced(inference: Inference) -> list[NDArray[Any]]:
    shares = inference.responsibilities.T
    labels = shares.argmax(0) if inference.labels is None else inference.labels
    entropies = -np.einsum("gr,gr->r", shares, log(shares))
    found = [labels.astype(np.min_scalar_type(-len(shares))), shares.max(0), entropies]
    return found if inference.log_density is None else [*found, inference.log_density]
