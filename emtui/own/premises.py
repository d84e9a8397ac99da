"""Judges what a user's steps rest on: the likelihood that they are held to, and the start."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from emtui.engine.params import GROUPS, Coordinates
from emtui.engine.spaces import Params
from emtui.own.half_steps import names, slopes_differ
from emtui.own.steps import Steps
from emtui.own.trial_run import TrialRun
from emtui.own.verdict import Fault

_HIGHER = 0.05  # in log L
_NUDGE = 0.1  # of a block's size


def likelihood_fault(steps: Steps, start: Params) -> Fault | None:
    """Where a file says one thing twice, the two must agree but for a constant."""
    has = steps.code.has
    if not steps.has_joint:
        return None
    if has("log_likelihood") and (
        blocks := slopes_differ(steps, start, steps.joint_log_likelihood, steps.log_likelihood)
    ):
        words = f"log_likelihood is not Σ log Σ exp(log_joint): they differ in {names(blocks)}."
        return Fault("log_likelihood", blocks, 0, words)
    if has("q_function"):
        expected = steps.posterior(start)[1]
        ours, theirs = (partial(each, expected) for each in (steps.q_function, steps.stated_q))
        if blocks := slopes_differ(steps, start, ours, theirs):
            words = (
                f"q_function is not Σ responsibility × log_joint: they differ in {names(blocks)}."
            )
            return Fault("log_likelihood", blocks, 0, words)
    return None


def unused_fault(run: TrialRun) -> Fault | None:
    """A block that the M step moves, and that the likelihood never looks at."""
    steps, (old, new) = run.steps, run.params[:2]
    swapped = {name: steps.log_likelihood({**new, name: old[name]}) for name in new}
    moved = [name for name in new if not np.allclose(old[name], new[name], rtol=1e-3, atol=0)]
    if not (blocks := tuple(name for name in moved if swapped[name] == run.scores[1])):
        return None
    function = "log_likelihood" if steps.code.has("log_likelihood") else "log_joint"
    return Fault(
        "log_likelihood", blocks, 1, f"{function} does not use {names(blocks)}; it should."
    )


def start_fault(runs: Sequence[TrialRun], end: TrialRun, rng: np.random.Generator) -> Fault | None:
    """Right steps never part equal groups or leave a zero, so such a start ends on no peak."""
    steps = end.steps
    for trapped, cause in (
        (_equal_blocks, "gives two groups the same {}, and EM never parts them"),
        (_zero_blocks, "puts {} at a limit or at zero, which EM never leaves"),
    ):
        found = [trapped(steps, run.params[0], run.params[-1]) for run in runs]
        if all(found):
            again = TrialRun(steps).begin(partial(nudged, steps, runs[0].params[0], rng))
            if (rise := _top(again) - end.scores[-1]) > _HIGHER:
                words = f"Start: it {cause.format(names(found[0]))}."
                return Fault("start", found[0], 0, f"{words} Nudged, log L ends {rise:.2f} higher.")
    return None


def _top(run: TrialRun) -> float:
    if run.go_on().broken or run.collapsed:
        return -np.inf
    end = run if run.settled else run.from_peak()
    return -np.inf if end.collapsed else max(end.scores, default=-np.inf)


def _equal_blocks(steps: Steps, first: Params, last: Params) -> tuple[str, ...]:
    """Those in which two groups are alike, if that leaves nothing to tell the two apart."""
    grouped = {
        block.name: np.moveaxis(last[block.name], block.axes.index(GROUPS), 0).reshape(steps.k, -1)
        for block in steps.blocks
        if GROUPS in block.axes
    }
    if steps.has_joint:
        joint = steps.log_joint(last)
        pairs = (joint[:, a] - joint[:, b] for a in range(joint.shape[1]) for b in range(a))
        if len(joint) < 2 or not any(np.ptp(ratio) < 1e-6 for ratio in pairs):
            return ()
        return tuple(
            name for name in grouped or first if steps.spaces[name].limits != (0, 1)
        ) or tuple(first)
    rows = np.hstack([*grouped.values()]) if grouped else np.zeros((1, 1))
    alike = any(np.allclose(rows[a], rows[b], 1e-6, 0) for a in range(len(rows)) for b in range(a))
    return tuple(grouped) * alike


def _zero_blocks(steps: Steps, first: Params, last: Params) -> tuple[str, ...]:
    """A zero in a table of probabilities may be meant, as a move that a chain cannot make."""
    stuck = []
    for form in steps.forms:
        edges = (first[form.name] == last[form.name]) & (first[form.name] == 0)
        if form.kind == "probability":
            edges |= (first[form.name] == 1) & (last[form.name] == 1)
        meant = len(form.shape) > 1 and not edges.all()
        stuck += [form.name] * bool(edges.any() and not meant)
    return tuple(stuck)


def nudged(steps: Steps, params: Params, rng: np.random.Generator) -> Params:
    coordinates = Coordinates(steps.blocks, (), params)
    sizes = [
        np.full(part.size, np.abs(part).max() or 1) for part in coordinates.parts(params).values()
    ]
    here = coordinates.encode(params)
    return coordinates.decode(here + _NUDGE * np.concatenate(sizes) * rng.normal(size=len(here)))
