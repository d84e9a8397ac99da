"""Judges one half-step of a user's model against the model's own log L and Q."""

import math
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.text import listed, number
from emtui.core.views import letter
from emtui.engine.params import GROUPS
from emtui.engine.spaces import Params
from emtui.own.code import CodeError
from emtui.own.numerical_step import Height, Objective
from emtui.own.steps import Steps
from emtui.own.verdict import Fault, Step

# In log L. It is 1/200 of a standard error, which n − 1 for n passes up to 25,000 rows, and a
# small ridge or a guard against dividing by zero does not.
SLIGHT = 1e-5
_SLIGHT_SHARE = 1e-4  # of a row
_RUNAWAY = 1e5  # times larger or smaller, for a peak that is no peak


class Miss(NamedTuple):
    """A block that could climb further, with the others held."""

    block: str
    gain: float
    entry: str  # the one that is furthest off
    value: str
    peak: str
    endless: bool  # the height rises without limit


def invalid_values(steps: Steps, params: Params, step: Step, round: int) -> Fault | None:
    flaws = {name: space.flaw(params[name]) for name, space in steps.spaces.items()}
    if not (blocks := tuple(filter(flaws.get, flaws))):
        return None
    flaw, heading = flaws[blocks[0]], "Start" if step == "start" else "M step"
    where = "start" if step == "start" else "its formula"
    hint = "look for 0 / 0, or a log or root below zero" if "NaN" in flaw else f"check {where}"
    return Fault(step, blocks, round, f"{heading}: `{blocks[0]}` {flaw}; {hint}.")


def e_step_fault(steps: Steps, params: Params, round: int) -> Fault | None:
    """Whether the bound that the E step makes touches log L."""
    if not (steps.has_q and steps.code.has("e_step")):
        return None
    expected = steps.e_step(params)
    if steps.has_joint:
        words = _off_posterior(steps, expected, steps.posterior(params)[1])
        return Fault("e_step", (), round, f"E step: {words}.") if words else None
    q_function = partial(steps.q_function, expected)
    if not math.isfinite(q_function(params)):
        words = "E step: Q is not finite with what it returns; look for 0 / 0 or a log of zero."
        return Fault("e_step", (), round, words)
    if not (blocks := slopes_differ(steps, params, q_function, steps.log_likelihood)):
        return None
    words = (
        f"E step: its bound cuts across log L along {names(blocks)}, where it should just touch. "
        "Check the expected values; if they are right, check log_likelihood."
    )
    return Fault("e_step", blocks, round, words)


def _off_posterior(steps: Steps, given: Floats, posterior: Floats) -> str:
    errors, totals = np.abs(given - posterior), given.sum(1)
    if (errors < _SLIGHT_SHARE).all():
        return ""
    if not np.isfinite(totals).all():
        row = np.isfinite(totals).argmin() + 1
        return f"row {row:,} is not finite; if its densities underflow, work in logs"
    if abs(totals[row := np.abs(totals - 1).argmax()] - 1) > _SLIGHT_SHARE:
        total = apart(totals[row], 1)[0]
        return f"row {row + 1:,} sums to {total}, not 1; divide each row by its own total"
    row, hidden = np.unravel_index(errors.argmax(), errors.shape)
    name = steps.hidden_names(given.shape[1])[hidden]
    yours, right = apart(given[row, hidden], posterior[row, hidden])
    return (
        f"row {row + 1:,} gives {name} {yours}, but Bayes' rule gives {right}, so the bound misses "
        "log L; check it against log_joint"
    )


def slopes_differ(steps: Steps, params: Params, one: Height, other: Height) -> tuple[str, ...]:
    """The blocks along which two heights part company here."""
    objective = Objective(one, steps.blocks, params)
    slopes = objective.slopes()
    between = Objective(lambda at: other(at) - one(at), steps.blocks, params)
    widths = np.where(slopes.widths, slopes.widths, between.slopes().widths)
    parting = np.abs(between.gradient(widths))
    parting[parting < 1e-4 * np.abs(slopes.gradient)] = 0  # the error of a difference
    return tuple(name for name, each in objective.by_block(parting**2 / 2).items() if each > SLIGHT)


def blocks_off_peak(steps: Steps, height: Height, params: Params, old: Params) -> list[str]:
    """By their slopes, which is far quicker than a climb."""
    if not math.isfinite(height(params)):  # so it has ruled out something that happened
        return [name for name in params if not math.isfinite(height({**old, name: params[name]}))]
    objective = Objective(height, steps.blocks, params)
    gains = objective.by_block(objective.slopes().gradient ** 2 / 2)
    least = max(SLIGHT, 1e-3 * max(gains.values())) / 2
    return [name for name, gain in gains.items() if gain > least]


def misses(steps: Steps, height: Height, params: Params, old: Params) -> list[Miss]:
    """The blocks that are off the peak of `height`, furthest first."""
    reached, found = height(params), []
    for block in blocks_off_peak(steps, height, params, old):
        begin: Params = {**params, block: old[block]}
        if not height(begin) > reached:
            begin = params if math.isfinite(reached) else old
        peak = Objective(height, steps.blocks, begin, {*params} - {block}).peak(1e-8, most=20)
        if not (gain := height(peak) - reached) <= SLIGHT:
            endless = _rises_on(height, peak, block, np.abs([params[block], old[block]]))
            entry = _furthest(steps, block, params[block], peak[block])
            found.append(Miss(block, gain, *entry, endless))
    return sorted(found, key=lambda miss: -miss.gain)


def _rises_on(height: Height, peak: Params, block: str, usual: Floats) -> bool:
    """Whether a climb that ran off towards zero or infinity would gain by going on."""
    value = peak[block]
    tiny, huge = np.abs(value) < usual.min(0) / _RUNAWAY, np.abs(value) > _RUNAWAY * usual.max()
    if not tiny.any():
        return bool(huge.any())
    with suppress(CodeError):
        return height({**peak, block: np.where(tiny, value / 1e3, value)}) > height(peak) + 1
    return False


def _furthest(steps: Steps, name: str, value: Floats, peak: Floats) -> tuple[str, str, str]:
    """An entry's name, its value and its peak."""
    block = next(each for each in steps.blocks if each.name == name)
    sizes = np.abs(value) + np.abs(peak)
    at = np.unravel_index((np.abs(value - peak) / (sizes + sizes.mean())).argmax(), value.shape)
    places = zip(block.axes, map(int, at), strict=True)
    place = ", ".join(letter(index) if axis is GROUPS else axis[index] for axis, index in places)
    top = float(peak[at]) * (abs(peak[at]) > 1e-6 * sizes[at])
    return f"`{name}`" + f"[{place}]" * (value.size > 1), *apart(float(value[at]), top)


def m_step_misses(steps: Steps, expected: Any, old: Params, new: Params) -> list[Miss]:
    if not (steps.has_q and steps.code.has("m_step")):
        return []
    return misses(steps, partial(steps.q_function, expected), new, old)


def m_step_fault(found: list[Miss], round: int) -> Fault:
    first, blocks = found[0], tuple(miss.block for miss in found)
    others = f" Check {names(blocks[1:])} too." * (len(blocks) > 1)
    words = f"{first.entry} is {first.value}, but Q peaks at {first.peak}; check its formula."
    return Fault("m_step", blocks, round, f"M step: {words}{others}")


def names(blocks: tuple[str, ...]) -> str:
    return listed(f"`{name}`" for name in blocks)


def apart(one: float, other: float) -> tuple[str, str]:
    """With three digits, or as many as tell them apart."""
    digits = next((d for d in range(3, 12) if number(one, d) != number(other, d)), 3)
    return number(one, digits), number(other, digits)
