"""Whether a user's log_joint is a density, as it is not when a normalising term is left out."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from emtui.core.arrays import Floats
from emtui.engine.spaces import Params
from emtui.own.code import CodeError
from emtui.own.half_steps import names
from emtui.own.numerical_step import Objective
from emtui.own.steps import Steps
from emtui.own.verdict import Fault

MISSING = "Is a term of the density missing, or its sign wrong?"
_VANISHED = 1e-4  # of a value at the start
_PLACES, _PROBES, _MOST_COUNT = 1500, 10, 5000
_ALIKE = 1.05  # totals within this factor differ only by the error of the sum


def peakless_fault(steps: Steps, start: Params, blocks: Collection[str]) -> Fault | None:
    """In the first round every row is shared out, so a true Q does not peak with a block all 0."""
    q_function = partial(steps.q_function, steps.posterior(start)[1])
    for form in (each for each in steps.forms if each.name in blocks):
        if form.kind == "positive" or (form.kind == "simplex" and len(form.shape) == 1):
            held = {*start} - {form.name}
            peak = Objective(q_function, steps.blocks, start, held).peak(1e-10, most=30)[form.name]
            gone = peak < _VANISHED * start[form.name]
            if gone.any() and gone.sum() >= gone.size - (form.kind == "simplex"):
                words = f"log_joint is highest with {names((form.name,))} at 0. {MISSING}"
                return Fault("log_likelihood", (form.name,), 1, words)
    return None


def uneven_total(steps: Steps, places: Sequence[Params]) -> str:
    """Says so if exp(log_joint), summed over all that one column could be, varies with them.

    Empty if it does not, or if there are more columns. A file may drop a term that has no
    parameter in it, so the usual ones are tried, on each usual range.
    """
    for name in steps.code.columns_read & steps.data.keys():
        cells = steps.data[name]
        if cells.dtype.kind != "f" or len(x := cells[np.isfinite(cells)]) < 2 or not np.ptp(x):
            continue
        with suppress(CodeError):
            totals = [*_totals(steps, name, x, places)]
            usable = [each for each in totals if np.isfinite(each).all() and each.min() > 0]
            if usable and all(each.max() > _ALIKE * each.min() for each in usable):
                return (
                    f"Summed over all that {name} could be, exp(log_joint) changes with the "
                    f"parameters, where a density gives 1. {MISSING}"
                )
    return ""


def _totals(steps: Steps, name: str, x: Floats, places: Sequence[Params]) -> Iterator[Floats]:
    """One total for each of the parameters, under each way of summing."""
    reach = np.ptp(x) * np.geomspace(1e-3, 1e4, _PLACES)
    small = np.abs(x).max() * np.geomspace(1e-9, 1, _PLACES)
    within = np.linspace(x.min(), x.max(), _PLACES)
    at = np.unique([within, x.min() - reach, x.max() + reach, small])
    grids = [(at, np.gradient(at))]
    if (x % 1 == 0).all() and x.min() >= 0:
        if x.max() > _MOST_COUNT:
            return
        counts = np.arange(10 * x.max() + 100)
        grids.append((counts, np.ones(len(counts))))
    for at, widths in grids:
        logs = []
        for params in places:
            joint = steps.log_joint(params, {name: np.append(x[:_PROBES], at)})
            rows = steps.log_joint(params)[: len(x[:_PROBES])]
            if len(joint) != len(rows) + len(at) or not np.allclose(joint[: len(rows)], rows):
                return  # a row's value depends on more than its own cell
            logs.append(np.logaddexp.reduce(joint[len(rows) :], 1))
        factorials = np.array([math.lgamma(abs(each) + 1) for each in at])
        for dropped in (0, np.log(np.abs(at)), factorials):
            masses = np.nan_to_num(np.exp(np.array(logs) - dropped), nan=0) * widths
            for kept in (at > -np.inf, at >= 0, at > 0, (at >= 0) & (at <= max(x.max(), 1))):
                yield masses[:, kept].sum(1)
