"""A few numbers for every row, from one E step that criteria and findings share."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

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


_latest: WeakKeyDictionary[Model, tuple[Params, ByRow]] = WeakKeyDictionary()


def by_row(problem: Problem, params: Params) -> ByRow:
    model, count = problem.model, len(problem.data)
    if model not in _latest or _latest[model][0] is not params:
        pieces = 1 + count * model.classes // _NUMBERS_AT_ONCE * model.rows_independent
        with arithmetic():
            parts = [
                _reduced(model.infer(params, x)) for x in np.array_split(np.arange(count), pieces)
            ]
        _latest[model] = params, ByRow(*map(np.concatenate, zip(*parts, strict=True)))
    return _latest[model][1]


def _reduced(inference: Inference) -> tuple[Ints, Floats, Floats]:
    shares = inference.responsibilities.T
    labels = shares.argmax(0) if inference.labels is None else inference.labels
    return labels, shares.max(0), -(shares * log(shares)).sum(0)
