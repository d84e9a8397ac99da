"""A model's parameters as a list of single numbers that can be read, typed and nudged."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.errors import InputError
from emtui.core.views import letter
from emtui.engine.params import GROUPS, Block, Role
from emtui.engine.spaces import Params
from emtui.pictures.memo import once, remembered
from emtui.pictures.scene import Scene
from emtui.problem.problem import Problem

_WEIGHING = ("mixing", "membership", "odds")


@dataclass(frozen=True)
class Entry:
    label: str
    block: str
    at: tuple[int, ...]  # in the block's shown value


class Entries:
    """Labels are made when asked for, since a topic model has one for every word."""

    def __init__(self, blocks: Sequence[Block], k: int) -> None:
        self._blocks, self._k = blocks, k
        self._places = [np.flatnonzero(each.space.listed(each.shape(k))) for each in blocks]
        self._shared = [each.is_shared(k) for each in blocks]
        self._firsts = np.cumsum([0, *map(len, self._places)])

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def __getitem__(self, index: int) -> Entry:
        chosen = range(len(self))[index]
        which = int(np.searchsorted(self._firsts, chosen, "right")) - 1
        block, places = self._blocks[which], self._places[which]
        at = np.unravel_index(places[chosen - self._firsts[which]], block.shape(self._k))
        return entry_at(block, at, self._shared[which])


def set_apart(name: str) -> str:
    """Quotes a column or level that is called by a capital letter, as groups are."""
    return re.sub(r"^[A-Z](?==|$)", r'"\g<0>"', name)


def entry_at(block: Block, at: Sequence[int | np.intp], shared: bool = False) -> Entry:
    place = tuple(map(int, at))
    axes = list(zip(block.axes, place, strict=True))[int(shared) :]
    groups = [letter(index) for axis, index in axes if axis is GROUPS]
    names = [axis[index] for axis, index in axes if axis and (len(axis) > 1 or block.keys)]
    names = list(map(set_apart, names)) if len(block.axes) > 1 else names
    if len(block.axes) > 1 and block.axes[-1] is block.axes[-2]:  # a column can meet itself
        names = list(dict.fromkeys(names))
    spaced = len(groups) > 1 or (bool(groups) and block.symbol == block.name)  # a word, as means
    label = f"{block.symbol}{' ' * spaced}{'→'.join(groups)} {','.join(names)}"
    return Entry(label.strip(), block.name, place)


def blocks_in_order(problem: Problem) -> list[Block]:
    """Those that tell the groups apart come before weights and transitions."""
    return sorted(problem.model.blocks, key=lambda block: block.role in _WEIGHING)


def first_entry(problem: Problem, group: int) -> Entry:
    """The number that tells a group apart: its bias, its mean or its rate."""
    block = blocks_in_order(problem)[0]
    return entry_at(block, (group, *[0] * (len(block.axes) - 1)))


def lone_entry(scene: Scene) -> Entry | None:
    """The one number that the run can move, if there is just one."""
    model, fixed = scene.history.model, scene.history.em_run.options.fix
    free = [block for block in model.blocks if block.count and block.name not in fixed]
    if sum(block.count for block in free) != 1 or scene.frame.log_likelihood is None:
        return None
    return Entries(free, model.k)[0]


@once
def entries(problem: Problem) -> Entries:
    return Entries(blocks_in_order(problem), problem.model.k)


def block_named(problem: Problem, name: str) -> Block:
    return next(block for block in problem.model.blocks if block.name == name)


def name_in_role(problem: Problem, role: Role) -> str:
    """The name of the block with that role; empty if there is none."""
    return next((block.name for block in problem.model.blocks if block.role == role), "")


def shown_block(problem: Problem, params: Params, name: str) -> Floats:
    value, space = params[name], block_named(problem, name).space
    return remembered(problem, f"shown {name}", lambda: space.show(value), value, keep=3)


def value_of(problem: Problem, params: Params, entry: Entry) -> float:
    return float(shown_block(problem, params, entry.block)[entry.at])


def with_value(problem: Problem, params: Params, entry: Entry, number: float) -> Params:
    if not math.isfinite(number):
        raise InputError(f"{entry.label} must be a finite number", option="start")
    block = block_named(problem, entry.block)
    with np.errstate(all="ignore"):
        edited = block.space.edited(shown_block(problem, params, block.name), entry.at, number)
        return {**params, block.name: block.read(edited, problem.model.k)}


def placed(problem: Problem, params: Params, entry: Entry, number: float) -> Params:
    """Like `with_value`, but it stops at a limit, and stays put rather than refuse."""
    low, high = block_named(problem, entry.block).space.limits
    try:
        return with_value(problem, params, entry, min(max(number, low), high))
    except InputError:
        return params


def stride_of(problem: Problem, params: Params, entry: Entry) -> float:
    space = block_named(problem, entry.block).space
    return space.stride(shown_block(problem, params, entry.block), entry.at)


def nudged(problem: Problem, params: Params, entry: Entry, direction: int) -> Params:
    number = value_of(problem, params, entry) + direction * stride_of(problem, params, entry)
    return placed(problem, params, entry, float(f"{number:.15g}"))  # so 0.6 + 0.01 is 0.61
