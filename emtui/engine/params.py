"""Named blocks of parameters. Values live outside the model and are never changed in place."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.errors import InputError
from emtui.engine.spaces import Params, Space

# An axis runs over the groups, or over things with names.
GROUPS = None
Axis = Sequence[str] | None
# What a block means, as far as summaries and pictures treat it specially.
Role = Literal[
    "mixing",
    "membership",
    "odds",
    "location",
    "variance",
    "covariance",
    "intercept",
    "slope",
    "levels",
    "other",
]


@dataclass(frozen=True, eq=False)
class Block:
    name: str
    symbol: str  # a short name, for narrow panes
    space: Space
    axes: tuple[Axis, ...]  # of the shown value
    count: int  # of free parameters
    label: str = ""  # one entry in words, as "mean"; the name will do if this is empty
    role: Role = "other"
    keys: Mapping[str, int | slice] | None = None  # if it is published by column: each one's place

    def shape(self, k: int) -> tuple[int, ...]:
        return tuple(k if axis is GROUPS else len(axis) for axis in self.axes)

    def is_shared(self, k: int) -> bool:
        """Tied covariances and a common discrimination are listed once, and belong to no one."""
        listed = self.space.listed(self.shape(k))
        return len(listed) > 1 and not listed[1:].any()

    def published(self, shown: Floats) -> Any:
        """A shown value, or anything shaped like one, as it stands in a result."""
        if self.keys is None:
            return self.space.published(shown)
        return {column: shown[:, at].copy() for column, at in self.keys.items()}

    def unpublished(self, value: Any, k: int) -> Floats:
        if self.keys is not None:
            return np.column_stack([value[column] for column in self.keys])
        return self.space.spread(_flattened(value), self.shape(k))

    def read(self, numbers: Sequence[float] | Floats, k: int) -> Floats:
        """The block's value from typed numbers, flattened."""
        flat, shape = np.asarray(numbers, float).ravel(), self.shape(k)
        try:
            shown = self.space.spread(flat, shape)
        except ValueError:
            layout = f" ({' x '.join(map(str, shape))})" if len(shape) > 1 else ""
            raise InputError(
                f"the start of {self.name} needs {np.prod(shape)} numbers{layout}, "
                f"not {flat.size}; change the start or k",
                option="start",
            ) from None
        try:
            return self.space.read(shown)
        except ValueError as error:
            raise InputError(f"the start of {self.name} {error}", option="start") from None


def _flattened(value: Any) -> Floats:
    return np.concatenate([*map(_flattened, value)]) if isinstance(value, list) else np.ravel(value)


def shown(blocks: Sequence[Block], params: Params) -> dict[str, Floats]:
    """Parameters as users know them."""
    return {block.name: block.space.show(params[block.name]) for block in blocks}


def published(blocks: Sequence[Block], values: Mapping[str, Floats]) -> dict[str, Any]:
    """Shown parameters, or anything shaped like them, as they stand in a result."""
    return {block.name: block.published(values[block.name]) for block in blocks}


def reordered(blocks: Sequence[Block], params: Params, order: Ints) -> Params:
    """The same fit with its groups renamed: new group i is old group order[i]."""
    moved = dict(params)
    for block in blocks:
        for position, axis in enumerate(block.axes):
            if axis is GROUPS:
                moved[block.name] = moved[block.name].take(order, position)
    return moved


def largest_change(blocks: Sequence[Block], old: Params, new: Params) -> float:
    before, after = shown(blocks, old), shown(blocks, new)
    return max(float(np.abs(after[name] - before[name]).max(initial=0)) for name in before)


class Coordinates:
    """The blocks that are not fixed, as one vector that may move freely."""

    def __init__(
        self,
        blocks: Sequence[Block],
        fixed: Collection[str],
        base: Params,
        starts: tuple[int, ...] = (),
    ) -> None:
        """For a stack, `starts` holds its length, and there is a vector for each start."""
        self.blocks = [block for block in blocks if block.name not in fixed]
        self._base, self._flat, self._slots = base, (*starts, -1), []
        self._none, first = np.empty((*starts, 0)), 0
        for part in self.parts(base).values():
            size = part.size // math.prod(starts)
            self._slots.append((slice(first, first + size), part.shape))
            first += size

    def parts(self, params: Params) -> Mapping[str, Floats]:
        return {each.name: each.space.encode(params[each.name], params) for each in self.blocks}

    def encode(self, params: Params) -> Floats:
        parts = [part.reshape(self._flat) for part in self.parts(params).values()]
        return np.concatenate([self._none, *parts], -1)

    def decode(self, vector: Floats) -> Params:
        params = dict(self._base)
        # Backwards, since a block may be measured from a later one, as an intercept from a slope.
        for block, (span, shape) in zip(self.blocks[::-1], self._slots[::-1], strict=True):
            params[block.name] = block.space.decode(vector[..., span].reshape(shape), params)
        return params
