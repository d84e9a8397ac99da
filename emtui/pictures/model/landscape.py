"""The log-likelihood as a map over two groups' one parameter each, with the run's path on it."""

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series, Span
from emtui.models import batches
from emtui.pictures.data_summary import extent, grouped
from emtui.pictures.memo import once
from emtui.pictures.model.groups import Subject
from emtui.pictures.model.handle_ids import handle_id
from emtui.pictures.parameters import name_in_role
from emtui.problem.problem import Problem

_CELLS, _MOST_ROWS, _MOST_DISTINCT = 48, 20_000, 200
_DEPTH = 8  # in log L; anything lower is all one shade


def has_landscape(problem: Problem) -> bool:
    """Two groups with one parameter each, and few enough rows to score every cell of the map."""
    data = grouped(problem).data
    counts = [block.count for block in problem.model.blocks]
    if problem.k != 2 or counts != [1, 2] or not problem.model.rows_independent:
        return False
    return len(data) <= _MOST_ROWS and len(batches.distinct(data.used)) <= _MOST_DISTINCT


def _span(problem: Problem) -> Span:
    """Up to the parameter's limit, or to the largest count if it has none."""
    limit = grouped(problem).family.blocks[0].space.limits[1]
    return 0.0, float(limit) if np.isfinite(limit) else extent(problem, 0)[1] or 1.0


@once
def _densities(problem: Problem) -> tuple[Floats, Floats]:
    """Groups x values of the parameter x distinct rows, each row to its own scale; and weights."""
    model = grouped(problem)
    rows, name = batches.distinct(model.data.used), model.family.blocks[0].name
    pairs = ((np.arange(_CELLS) + 0.5) / _CELLS * _span(problem)[1]).reshape(-1, 2)
    offsets = np.zeros(2)
    logs = np.vstack([model.log_densities({name: pair}, rows.values, offsets) for pair in pairs])
    both = np.array([np.exp(logs - logs.max(0))] * 2)
    if rows.labels is not None:
        both *= (rows.labels != np.array([[1], [0]]))[:, None]
    return both, np.ones(len(rows)) if rows.weights is None else rows.weights


def landscape_chart(subject: Subject) -> Chart:
    problem, block = subject.problem, grouped(subject.problem).family.blocks[0]
    (first, second), counts = _densities(problem)
    weights = subject.params[name_in_role(problem, "mixing")]
    heat = np.log(weights[0] * first + weights[1] * second[:, None] + 1e-300) @ counts
    # With many rows the peak is narrower than a cell, so the shading has to reach further down.
    floor = min(heat.max() - _DEPTH, np.quantile(heat, 0.6))
    x, y = np.array([params[block.name] for params in (*subject.trail, subject.params)]).T
    marks = (
        Mark(x[0], y[0], "○", "main", "start"),
        Mark(x[-1], y[-1], "●", "accent", "now", handle_id("entry", block.name, 0.0, [0], [1])),
    )
    across, up, span = f"{block.symbol}A", f"{block.symbol}B", _span(problem)
    title, path = f"Model: log L over {across} and {up}", (Series("line", x, y, "accent"),)
    shown = marks if subject.trail else marks[1:]
    return Chart(title, path, shown, span, span, across, up, heat=heat.clip(floor))
