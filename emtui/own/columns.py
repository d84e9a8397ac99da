"""Which of a table's columns a user's code needs, found by trying it without them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from emtui.own.blocks import Columns
from emtui.own.code import CodeError, ModelCode
from emtui.own.steps import Steps

_MOST_TRIALS = 64  # on a wider table, neighbouring columns are tried together


def outcome(code: ModelCode, data: Columns, k: int) -> list[Any] | None:
    """What each of its functions gives in a first round. None if one fails."""
    with suppress(CodeError), np.errstate(all="ignore"):
        steps = Steps(code, data, k)
        params = steps.start(np.random.default_rng(0))
        expected = steps.e_step(params)
        found = [steps.log_likelihood(params), steps.q_function(expected, params)]
        ahead = steps.m_step(expected, params) if code.has("m_step") else {}
        return [*found, steps.n_parameters(params), *params.values(), *ahead.values()]
    return None


def same(one: Sequence[Any] | None, other: Sequence[Any] | None) -> bool:
    if one is None or other is None or len(one) != len(other):
        return False
    return all(np.array_equal(*pair, equal_nan=True) for pair in zip(one, other, strict=True))


def needed_columns(code: ModelCode, data: Columns, k: int) -> list[str]:
    """All of them, if the code fails even so."""
    kept = dict(data)
    if len(kept) > 1 and (wanted := outcome(code, data, k)):
        names, size = [*data][::-1], 1 + len(data) // _MOST_TRIALS
        for first in range(0, len(names), size):
            rest = {name: kept[name] for name in kept if name not in names[first : first + size]}
            kept = rest if rest and same(outcome(code, rest, k), wanted) else kept
    return [*kept]
