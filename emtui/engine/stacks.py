"""Starts that advance together, along one more axis in front of every array.

On a small table a pass costs little but NumPy's calls, so thirty starts cost about what four do
one by one. A stack of one has no such axis, which lets any model take it.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from emtui.core.arrays import Ints
from emtui.engine.spaces import Params


def stacked(starts: Sequence[Params]) -> Params:
    if len(starts) == 1:
        return starts[0]
    return {name: np.array([start[name] for start in starts]) for name in starts[0]}


def member[Nested](stack: Nested, index: int | Ints | None) -> Nested:
    """One or some of the starts, from arrays in dicts and NamedTuples. None takes it as it is."""
    part: Any = stack
    if index is None:
        return part
    if isinstance(part, dict):
        return {name: value[index] for name, value in part.items()}  # type: ignore[return-value]
    if isinstance(part, tuple):
        return type(part)(*(member(each, index) for each in part))  # type: ignore[return-value]
    return part[index]


def unstacked(stack: Params) -> list[Params]:
    return [dict(zip(stack, values, strict=True)) for values in zip(*stack.values(), strict=True)]


def in_parts(count: int, most: int) -> Iterator[slice]:
    return (slice(first, min(first + most, count)) for first in range(0, count, most))
