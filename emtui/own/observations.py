"""How many observations a user's table holds, which BIC needs."""

import math
from contextlib import suppress

import numpy as np

from emtui.engine.spaces import Params
from emtui.own.blocks import Columns
from emtui.own.code import CodeError
from emtui.own.steps import Steps

_MOST_COLUMNS = 20


def observations(steps: Steps, params: Params) -> float:
    """The rows of log_joint; else the total of a table of counts; else the table's rows.

    A column holds counts if doubling it doubles every difference in log L.
    """
    if steps.has_joint:
        return float(len(steps.log_joint(params)))
    numbers = {name: x for name, x in steps.data.items() if x.dtype.kind == "f"}
    whole = [name for name, x in numbers.items() if ((x >= 0) & (x % 1 == 0)).all()]
    # In a lone row, the counts stand side by side.
    for names in [whole] if steps.rows == 1 else [[name] for name in whole[:_MOST_COLUMNS]]:
        doubled = {**steps.data, **{name: 2 * numbers[name] for name in names}}
        with suppress(CodeError, TypeError, ValueError):
            once, twice = (_rise(steps, data, params) for data in (steps.data, doubled))
            if once and math.isclose(twice, 2 * once, rel_tol=1e-6):
                return float(sum(numbers[name].sum() for name in names)) or 1.0
    return float(steps.rows)


def _rise(steps: Steps, data: Columns, params: Params) -> float:
    """In log L, to a point nearby."""
    rng, moved = np.random.default_rng(0), {}
    for name, space in steps.spaces.items():
        free = space.encode(params[name], params)
        moved[name] = space.decode(free + 0.05 * rng.random(free.shape), params)
    there, here = (
        steps.code.call("log_likelihood", data, steps.passed(x)) for x in (moved, params)
    )
    return float(np.sum(there) - np.sum(here))
