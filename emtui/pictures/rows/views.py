"""Every row with its responsibilities from the E step, and after the M step the sums it took."""

import numpy as np

from emtui.core.arrays import Ints
from emtui.core.views import Grid, Row
from emtui.pictures.memo import remembered
from emtui.pictures.rows.data_fields import row_numbers
from emtui.pictures.rows.fields import VisibleRows, shows_change
from emtui.pictures.scene import Scene, batches_of_rows, inference_by_rows
from emtui.pictures.structures import depiction_of

_JUMPED = "This round was a SQUAREM jump, so it went beyond what these shares give."


def row_order(scene: Scene) -> Ints:
    """Row indices, least sure first. Before the first E step nothing is known to sort by."""
    problem, q_params = scene.problem, scene.frame.q_params
    if q_params is None:
        return np.arange(len(problem.table))

    def ordered() -> Ints:
        certainty = depiction_of(problem).row_certainty
        parts = [certainty(problem, q_params, rows) for rows in batches_of_rows(problem)]
        return np.argsort(np.concatenate(parts), kind="stable")

    return remembered(problem, "order", ordered, q_params)


def _title(scene: Scene, least_sure_first: bool) -> str:
    problem, frame = scene.problem, scene.frame
    title = depiction_of(problem).title or (
        "Responsibilities" if problem.model.classes > 1 else "Rows"
    )
    if frame.step == "start":
        return f"{title} (before the first E)"
    if least_sure_first:
        return f"{title}, least sure first"
    return title + (f" (from E of round {frame.round:,})" if frame.step == "M" else "")


def rows_view(scene: Scene, least_sure_first: bool = False) -> Grid:
    problem, frame, length = scene.problem, scene.frame, len(scene.problem.table)
    depiction = depiction_of(problem)
    earlier = scene.history.params(frame.round - 2) if shows_change(scene) else None
    # Made now, so that scrolling never waits for a pass over the data.
    before = inference_by_rows(problem, earlier) if earlier else lambda rows: None
    now = inference_by_rows(problem, frame.q_params) if frame.q_params else lambda rows: None
    order = row_order(scene) if least_sure_first else None
    with np.errstate(all="ignore"):
        left, right = remembered(problem, "fields", lambda: depiction.data_columns(problem))
        inferred = depiction.inferred_columns(scene) if problem.model.classes > 1 else []
        notes = [] if frame.step != "M" else [_JUMPED] if frame.jumped else depiction.worked(scene)
    shown = [row_numbers(problem), *left, *inferred, *right]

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
    title, headings = _title(scene, least_sure_first), tuple(field.heading for field in shown)
    return Grid(title, headings, length, rows, (totals,) if any(totals[1:]) else (), tuple(notes))
