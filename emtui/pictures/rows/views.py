"""Every row with what the E step made of it, and after M the sums that were taken."""

from collections.abc import Callable
from functools import partial

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.views import Grid, Row
from emtui.engine.model import Inference
from emtui.engine.spaces import Params
from emtui.pictures import data_summary
from emtui.pictures.memo import remembered
from emtui.pictures.rows import fields, working
from emtui.pictures.rows.data_fields import data_fields, row_numbers
from emtui.pictures.scene import (
    Scene,
    batches_of_rows,
    inferred,
    inferred_whole,
    point_at,
    taken,
    whole_inference,
)
from emtui.problem.problem import Problem

_TITLES = {"kmeans": "Nearest centres", "irt": "Abilities", "lda": "Topic shares"}


def row_order(scene: Scene) -> Ints:
    """Row indices, least sure first. Before the first E step nothing is known to sort by."""
    problem, q_params = scene.problem, scene.frame.q_params
    if q_params is None:
        return np.arange(len(problem.table))

    def ordered() -> Ints:
        parts = [_sureness(problem, q_params, rows) for rows in batches_of_rows(problem)]
        return np.argsort(np.concatenate(parts), kind="stable")

    return remembered(problem, "order", ordered, q_params)


def _sureness(problem: Problem, q_params: Params, rows: Ints) -> Floats:
    if problem.spec.structure.name == "kmeans" and problem.k > 1:
        # Hard shares are all 0 or 1, so ask how much nearer one centre is than the next.
        values = data_summary.data_of(problem).values[:, rows]
        nearness = data_summary.grouped(problem).log_densities(
            q_params, values, np.zeros(problem.k)
        )
        return np.diff(np.sort(nearness, 0)[-2:], axis=0)[0]
    found = inferred(problem, q_params, rows)
    if found.measures:
        return -found.measures["ability_sd"]
    if problem.k == 1 and found.filled is not None:
        return np.isnan(found.filled).mean(0)
    return found.responsibilities.max(1)


def _reader(problem: Problem, params: Params | None) -> Callable[[Ints], Inference | None]:
    """Any pass over all the data happens now, so that scrolling never waits for one."""
    if params is None:
        return lambda rows: None
    if inferred_whole(problem):
        return partial(taken, whole_inference(problem, params))
    return partial(inferred, problem, params)


def _fields(scene: Scene, changed: bool) -> list[fields.RowColumn]:
    problem, frame, structure = scene.problem, scene.frame, scene.problem.spec.structure.name
    modelled, others = remembered(problem, "fields", lambda: data_fields(problem))
    found: list[fields.RowColumn] = []
    if structure == "irt":
        found = fields.ability_fields()
    elif problem.k > 1:
        statistics = point_at(scene.history, frame.round - 1).statistics if frame.round else None
        counted = statistics is not None and structure != "lda"
        found = fields.share_fields(problem, problem.model.sizes(statistics) if counted else None)
    if changed:
        found.append(fields.change_field(problem))
    if frame.step == "M" and working.has_sums(problem) and 1 < problem.k <= working.MOST_WORKED:
        found += fields.count_fields(problem, working.sums(scene).top)
    middle = [*found, *modelled] if structure == "lda" else [*modelled, *found]
    return [row_numbers(problem), *middle, *others]


def _title(scene: Scene, least_sure_first: bool) -> str:
    problem, frame = scene.problem, scene.frame
    title = _TITLES.get(
        problem.spec.structure.name, "Responsibilities" if problem.k > 1 else "Rows"
    )
    if frame.step == "start":
        return f"{title} (before the first E)"
    if least_sure_first:
        return f"{title}, least sure first"
    return title + (f" (from E of round {frame.round:,})" if frame.step == "M" else "")


def rows_view(scene: Scene, least_sure_first: bool = False) -> Grid:
    problem, frame, length = scene.problem, scene.frame, len(scene.problem.table)
    changed = frame.step == "E" and frame.round > 1 and problem.model.k > 1
    before = _reader(problem, scene.history.params(frame.round - 2) if changed else None)
    now = _reader(problem, frame.q_params)
    order = row_order(scene) if least_sure_first else None
    with np.errstate(all="ignore"):
        shown = _fields(scene, changed)
        notes = working.worked(scene) if frame.step == "M" else []

    def rows(first: int, stop: int) -> list[Row]:
        chosen = np.arange(first, min(stop, length)) if order is None else order[first:stop]
        if not len(chosen):
            return []
        page = fields.VisibleRows(chosen, now(chosen), before(chosen))
        with np.errstate(all="ignore"):
            return list(zip(*(field.cells(page) for field in shown), strict=True))

    totals = [field.total for field in shown]
    if all(field.heading.spare for field in shown[1:] if field.total):
        totals[0] = ""  # a narrow pane would show the word with no sums beside it
    return Grid(
        _title(scene, least_sure_first),
        tuple(field.heading for field in shown),
        length,
        rows,
        (totals,) if any(totals[1:]) else (),
        tuple(notes),
    )
