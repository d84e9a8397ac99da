"""The blocks of a user's model, as its `start` shows them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.text import listed, printable
from emtui.engine.params import GROUPS, Axis, Block
from emtui.own.code import CodeError, ModelCode
from emtui.own.spaces import OwnSpace, space_named

Columns = Mapping[str, np.ndarray[Any, Any]]
Shapes = Mapping[str, tuple[int, ...]]


class BlockForm(NamedTuple):
    """In plain values, so that a saved fit can keep it and be read with no code."""

    name: str
    shape: tuple[int, ...]  # as the user's code has it; empty for a number
    kind: str  # as SPACES names it
    axes: tuple[Axis, ...]
    size: float = 1.0  # of a usual entry

    def space(self) -> OwnSpace:
        return space_named(self.kind, self.shape, self.size)

    def block(self) -> Block:
        space = self.space()
        return Block(self.name, self.name, space, self.axes, space.count(self.shape))


def real_numbers(code: ModelCode, function: str, value: Any, *block: str) -> Floats:
    with suppress(TypeError, ValueError, OverflowError):
        if value is not None and not np.iscomplexobj(value):
            return np.asarray(value, float)
    found = "nothing" if value is None else f"a {type(value).__name__}"
    words = f"it returns {found}{''.join(f' for `{name}`' for name in block)}"
    raise code.error(function, f"{words}, where real numbers are needed", *block)


def returned_blocks(code: ModelCode, function: str, given: object) -> dict[str, Floats]:
    if not (isinstance(given, Mapping) and given and all(isinstance(n, str) for n in given)):
        raise code.error(function, 'it must return a dict of blocks, such as {"mean": 1.5}')
    return {name: real_numbers(code, function, value, name) for name, value in given.items()}


def forms_of(code: ModelCode, data: Columns, k: int) -> tuple[tuple[BlockForm, ...], bool]:
    """And whether they depend on k. Starts with a group more or a column less name the axes."""
    first, kinds = _start(code, data, k), code.get("SPACES", {})
    if not isinstance(kinds, Mapping) or kinds.keys() - first.keys():
        words = f"SPACES must be a dict whose keys are among its blocks: {listed(first)}"
        raise code.error("start", words)
    shapes = {name: value.shape for name, value in first.items()}
    columns = [name for name, cells in data.items() if cells.dtype.kind == "f"]
    fewer = {name: cells for name, cells in data.items() if name not in columns[-1:]}
    grown, shrunk = _shapes(code, data, k + 1, shapes), _shapes(code, fewer, k, shapes)
    labels, forms = code.get("LABELS"), []
    for name, value in first.items():
        given = labels.get(name) if isinstance(labels, Mapping) else None
        lengths = zip(shapes[name], grown[name], shrunk[name], strict=True)
        axes = tuple(_axis(each, k, columns, given) for each in lengths) or ([name],)
        size = float(np.abs(value[np.isfinite(value)]).max(initial=0)) or 1.0
        forms.append(BlockForm(name, value.shape, kinds.get(name, "real"), axes, size))
        try:
            forms[-1].space()
        except ValueError as error:
            raise code.error("start", f"`{name}` {error}", name) from None
    return tuple(forms), grown != shapes


def _start(code: ModelCode, data: Columns, k: int) -> dict[str, Floats]:
    return returned_blocks(code, "start", code.call("start", data, k, np.random.default_rng(0)))


def _shapes(code: ModelCode, data: Columns, k: int, otherwise: Shapes) -> Shapes:
    with suppress(CodeError):
        start = _start(code, data, k)
        if all(name in start and start[name].ndim == len(at) for name, at in otherwise.items()):
            return {name: start[name].shape for name in otherwise}
    return otherwise


def _axis(lengths: tuple[int, int, int], k: int, columns: Sequence[str], labels: object) -> Axis:
    length, grown, shrunk = lengths
    if (length, grown) == (k, k + 1):
        return GROUPS
    if (length, shrunk) == (len(columns), len(columns) - 1):
        return columns
    if isinstance(labels, list | tuple) and len(labels) == length:
        return [printable(str(each)) for each in labels]
    return [str(each + 1) for each in range(length)]
