"""Every row with its responsibilities from the E step, and after the M step the sums it took."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from emtui.core.arrays import Ints
from emtui.core.views import Grid, Row
from emtui.pictures.memo import remembered
from emtui.pictures.rows.data_fields import row_numbers
from emtui.pictures.rows.densities import density_fields, ranking
from emtui.pictures.rows.fields import RowColumn, VisibleRows, shows_change
from emtui.pictures.scene import Scene, batches_of_rows, inference_by_rows
from emtui.pictures.story import nouns_of
from emtui.pictures.structures import depiction_of
from emtui.problem.problem import Problem

_JUMPED = "This round jumped ahead to save time, so it went beyond what these shares give."


class RowOrder(IntEnum):
    """The pane's views."""

    AS_READ, LEAST_SURE_FIRST, MOST_UNUSUAL_FIRST = range(3)


def row_order_count(problem: Problem) -> int:
    return len(RowOrder) - (not problem.model.has_density)


def row_order(scene: Scene, by: RowOrder = RowOrder.LEAST_SURE_FIRST) -> Ints:
    """Row indices. Before the first E step nothing is known to sort by."""
    problem, q_params = scene.problem, scene.frame.q_params
    if q_params is None or by is RowOrder.AS_READ:
        return np.arange(len(problem.table))
    if by is RowOrder.MOST_UNUSUAL_FIRST:
        return ranking(problem, q_params).order

    def ordered() -> Ints:
        certainty = depiction_of(problem).row_certainty
        parts = [certainty(problem, q_params, rows) for rows in batches_of_rows(problem)]
        return np.argsort(np.concatenate(parts), kind="stable")

    return remembered(problem, "order", ordered, q_params)


def _title(scene: Scene, by: RowOrder) -> str:
    problem, frame = scene.problem, scene.frame
    title = depiction_of(problem).title or (
        "Responsibilities" if problem.model.classes > 1 else "Rows"
    )
    if frame.step == "start":
        return f"{title} (before the first E)"
    if by:
        return f"{title}, {by.name.lower().replace('_', ' ')}"
    return title + (f" (from E of round {frame.round:,})" if frame.step == "M" else "")


def _introduction(problem: Problem, inferred: Sequence[RowColumn]) -> list[str]:
    """What the first responsibility's heading means, before there is a number under it."""
    heading = next((x.heading.text for x in inferred if x.heading.text.startswith("r(")), None)
    if heading is None:
        return []
    nouns = nouns_of(problem)
    chance = f"each {nouns.row}'s chance of being from {nouns.group} {heading[2:-1]}"
    return [f"The responsibility {heading} will be {chance}."]


def rows_view(scene: Scene, by: RowOrder = RowOrder.AS_READ) -> Grid:
    problem, frame, length = scene.problem, scene.frame, len(scene.problem.table)
    depiction = depiction_of(problem)
    if (other := depiction.other_table(scene)) is not None:
        return other
    earlier = scene.history.params(frame.round - 2) if shows_change(scene) else None
    # Made now, so that scrolling never waits for a pass over the data.
    before = inference_by_rows(problem, earlier) if earlier else lambda rows: None
    now = inference_by_rows(problem, frame.q_params) if frame.q_params else lambda rows: None
    order = row_order(scene, by) if by else None
    with np.errstate(all="ignore"):
        left, right = remembered(problem, "fields", lambda: depiction.data_columns(problem))
        inferred = depiction.inferred_columns(scene)
        notes = [] if frame.step != "M" else [_JUMPED] if frame.jumped else depiction.worked(scene)
    if frame.step == "start":
        notes = _introduction(problem, inferred)
    densities = density_fields(scene) if by is RowOrder.MOST_UNUSUAL_FIRST else []
    shown = [row_numbers(problem), *densities, *left, *inferred, *right]

    def rows(first: int, stop: int) -> list[Row]:
        chosen = np.arange(first, min(stop, length)) if order is None else order[first:stop]
        if not len(chosen):
            return []
        page = VisibleRows(chosen, now(chosen), before(chosen))
        with np.errstate(all="ignore"):
            return list(zip(*(field.cells(page) for field in shown), strict=True))

    totals = [field.total for field in shown]
    if all(field.heading.spare for field in shown[1:] if field.total):
        totals[0] = ""  # a narrow pane would show the word with no sums beside it
    title, headings = _title(scene, by), tuple(field.heading for field in shown)
    return Grid(title, headings, length, rows, (totals,) if any(totals[1:]) else (), tuple(notes))
