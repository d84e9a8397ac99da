"""Standard errors from the observed information, for any smooth model.

At a peak, information = C (I − J), where C is the curvature of Q and J the Jacobian of one EM
round (Meng and Rubin, 1991). Both come from differences, and only J reads the data. Steps that
are not trusted may lack Q or miss its peak, so there the curvature of log L itself is taken.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.text import listed
from emtui.engine.em_run import EMRun
from emtui.engine.parallel import arithmetic
from emtui.engine.params import Block, Coordinates, shown
from emtui.engine.spaces import SHARED
from emtui.engine.watch import Watcher

MOST_PARAMETERS = 2500
_Z = 1.959964  # half a 95% interval, in standard errors
_LEAST_INFORMATION = 2e-5  # as a part of what known labels would give; below it lies noise


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Shaped like the shown parameters, with NaN where `reasons` says there is none."""

    errors: dict[str, Floats]
    low: dict[str, Floats]
    high: dict[str, Floats]
    reasons: list[str]


def uncertainty(em_run: EMRun, watcher: Watcher | None = None, at_peak: bool = True) -> Uncertainty:
    model, watcher = em_run.model, watcher or Watcher()
    values = shown(model.blocks, em_run.point.params)
    errors = {name: np.full(value.shape, np.nan) for name, value in values.items()}
    count = sum(block.count for block in model.blocks)
    if not model.smooth:
        reasons = [f"No standard errors: this fit optimises the {model.score_name}, not log L."]
    elif not at_peak or em_run.stop is None:
        reasons = ["No standard errors: the run stopped short of its peak."]
    elif count > MOST_PARAMETERS:
        reasons = [
            f"No standard errors: {count:,} parameters, over the limit of {MOST_PARAMETERS:,}."
        ]
    else:
        with arithmetic():
            reasons = _fill_in(errors, em_run, watcher)
    ends = {
        each.name: _interval(each, values[each.name], errors[each.name]) for each in model.blocks
    }
    low, high = ({name: pair[side] for name, pair in ends.items()} for side in range(2))
    return Uncertainty(errors, low, high, reasons)


def _fill_in(errors: dict[str, Floats], em_run: EMRun, watcher: Watcher) -> list[str]:
    model, fixed = em_run.model, em_run.options.fix
    # A flat direction shows as flat only very near the peak.
    exacting = replace(
        em_run.options, tol=1e-12, stop_on="total", accelerate="squarem", max_iter=300
    )
    params, _, statistics = (
        EMRun(model, em_run.point.params, exacting).run(halted=watcher.halted).point
    )
    chart = Coordinates(model.blocks, fixed, params)
    reasons = [f"No standard errors for {listed(fixed)}: held fixed."] if fixed else []
    if not chart.blocks:
        return reasons
    here, parts = chart.encode(params), chart.parts(params)
    least = 1e-2 / max(model.weight, 100)
    edges = {
        each.name: each.space.on_boundary(params[each.name], parts[each.name], least)
        for each in chart.blocks
    }
    live = ~np.concatenate(list(edges.values()), axis=None)
    spare = np.concatenate(
        [each.space.redundant(parts[each.name]) for each in chart.blocks], axis=None
    )
    owners = np.concatenate(
        [each.space.owners(parts[each.name]) for each in chart.blocks], axis=None
    )
    height = partial(model.q_function, statistics) if model.trusted else model.log_likelihood
    curvature, steps = _curvature(lambda x: height(chart.decode(x)) or 0.0, here, live, owners)

    free = np.flatnonzero(live & ~spare)
    drift, slopes = np.zeros((len(here), len(free))), []
    for place, index in enumerate(free):
        watcher.doing = f"standard error {place + 1} of {len(free)}"
        if watcher.halted():
            return ["No standard errors: stopped on request."]
        step = steps[index] * (np.arange(len(here)) == index)
        sides = [chart.decode(here + step), chart.decode(here - step)]
        moved = 0 * step
        for sign, each in zip((1, -1), sides, strict=True) if model.trusted else ():
            moved += sign * chart.encode(model.m_step(model.e_step(each)[1], each, fixed))
        drift[:, place] = np.where(live, 2 * step - moved, 0) / (2 * steps[index])
        above, below = (
            np.concatenate(list(shown(chart.blocks, each).values()), axis=None) for each in sides
        )
        slopes.append((above - below) / (2 * steps[index]))
    sizes = [errors[block.name].size for block in chart.blocks]
    gradient = np.array(slopes).reshape(len(free), sum(sizes)).T
    complete, information = curvature[np.ix_(free, free)], curvature[free] @ drift
    complete = complete if model.trusted else np.diag(complete.diagonal())
    flat, open_ended = _delta_method(gradient, complete, information)

    cuts = np.cumsum(sizes)[:-1]
    for block, found, lost in zip(
        chart.blocks, np.split(flat, cuts), np.split(open_ended, cuts), strict=True
    ):
        error, edge = errors[block.name], edges[block.name]
        if not model.trusted:  # a flat direction may curve, as a rotation does, and so reach all
            lost[:] = lost.any()
        error.flat[:] = np.where((found > 0) & ~lost, found, np.nan)
        if edge.shape == error.shape:
            error[edge] = np.nan
        if edge.any() and block.count:
            reasons.append(f"No standard errors for {block.name} where it lies on a boundary.")
        if lost.any():
            reasons.append(
                f"No standard errors for {block.name} where the data cannot identify it."
            )
    return reasons


def _curvature(
    height: Callable[[Floats], float], here: Floats, live: Flags, owners: Ints
) -> tuple[Floats, Floats]:
    """Minus the Hessian of `height`, and a step for each coordinate that suits its width."""
    top, steps = height(here), np.full(len(here), 1e-3)
    wanted = max(2e-4, 1e-10 * abs(top))
    drops, indices = np.zeros((len(here), len(here))), np.flatnonzero(live)

    def drop(*moved: np.intp) -> float:
        step = np.zeros(len(here))
        step[list(moved)] = steps[list(moved)]
        return 2 * top - height(here + step) - height(here - step)

    for one in indices:
        for _ in range(8):
            fall = drop(one)
            if wanted / 4 < fall < wanted * 4:
                drops[one, one] = fall
                break
            steps[one] = min(
                steps[one] * (np.sqrt(wanted / fall) if fall > wanted / 1e4 else 100), 3
            )
    indices = indices[drops[indices, indices] > 0]
    for one in indices:
        others = indices[indices < one]
        shared = np.minimum(owners[others], owners[one]) == SHARED
        for other in others[shared | (owners[others] == owners[one])]:
            both = drop(one, other) - drops[one, one] - drops[other, other]
            drops[one, other] = drops[other, one] = both / 2
    return drops / np.outer(steps, steps), steps


def _delta_method(gradient: Floats, curvature: Floats, information: Floats) -> tuple[Floats, Flags]:
    """Each shown value's standard error, and whether it varies along a flat direction."""
    scale = 1 / np.sqrt(np.where(curvature.diagonal() > 0, curvature.diagonal(), 1))
    widths, axes = np.linalg.eigh(np.nan_to_num(curvature * np.outer(scale, scale)))
    known = widths > 1e-6
    whiten = scale[:, None] * axes[:, known] / np.sqrt(widths[known])
    relative = np.nan_to_num(whiten.T @ information @ whiten)
    parts, directions = np.linalg.eigh((relative + relative.T) / 2)
    informed = parts > _LEAST_INFORMATION
    units = (
        np.abs(gradient).max(1, initial=0, keepdims=True) + 1e-300
    )  # so that squares stay finite
    gradient = gradient / units
    along, before = (gradient @ whiten @ directions) ** 2, ((gradient * scale) @ axes) ** 2
    lost = along[:, ~informed].sum(1) > 1e-3 * along.sum(1)
    lost |= before[:, ~known].sum(1) > 1e-3 * before.sum(1)
    return np.sqrt(along[:, informed] @ (1 / parts[informed])) * units[:, 0], lost


def _interval(block: Block, value: Floats, error: Floats) -> tuple[Floats, Floats]:
    """95%, made on the logit or log scale where the value is bounded, so that it stays in range."""
    with arithmetic():
        reach = np.array([-_Z * error, _Z * error])
        if block.space.limits == (0, 1):
            ends = 1 / (1 + (1 / value - 1) * np.exp(-reach / (value * (1 - value))))
        else:
            stretched = value * np.exp((reach / value).clip(max=50))
            ends = np.where(block.space.positive(value.shape), stretched, value + reach)
    return ends[0], ends[1]
