"""The log-likelihood as a map over two groups' one parameter each, with the run's path on it."""

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series, Span
from emtui.models import batches
from emtui.pictures import data_summary
from emtui.pictures.memo import remembered
from emtui.pictures.model.groups import Subject
from emtui.pictures.model.handle_ids import entry_grip
from emtui.problem.problem import Problem

_CELLS, _MOST_ROWS, _MOST_DISTINCT = 48, 20_000, 200
_DEPTH = 8  # in log L; anything lower is all one shade


def has_landscape(problem: Problem) -> bool:
    kind = problem.spec
    if (kind.structure.name, kind.cells, problem.k) != ("mixture", "count", 2):
        return False
    data = data_summary.data_of(problem)
    if [block.count for block in data_summary.grouped(problem).family.blocks] != [2]:
        return False
    return len(data) <= _MOST_ROWS and len(batches.distinct(data.used)) <= _MOST_DISTINCT


def _span(problem: Problem) -> Span:
    return 0.0, 1.0 if problem.spec.needs == "trials" else data_summary.extent(problem, 0)[1] or 1.0


def _densities(problem: Problem) -> tuple[Floats, Floats]:
    """Groups x values of the parameter x distinct rows, each row to its own scale; and weights."""
    model = data_summary.grouped(problem)
    rows, name = batches.distinct(model.data.used), model.family.blocks[0].name
    pairs = ((np.arange(_CELLS) + 0.5) / _CELLS * _span(problem)[1]).reshape(-1, 2)
    logs = np.vstack(
        [model.log_densities({name: pair}, rows.values, np.zeros(2)) for pair in pairs]
    )
    both = np.array([np.exp(logs - logs.max(0))] * 2)
    if rows.labels is not None:
        both *= (rows.labels != np.array([[1], [0]]))[:, None]
    return both, np.ones(len(rows)) if rows.weights is None else rows.weights


def landscape_chart(subject: Subject) -> Chart:
    problem, block = subject.problem, data_summary.grouped(subject.problem).family.blocks[0]
    (first, second), counts = remembered(problem, "landscape", lambda: _densities(problem))
    weights = subject.params["weights"]
    heat = np.log(weights[0] * first + weights[1] * second[:, None] + 1e-300) @ counts
    # With many rows the peak is narrower than a cell, so the shading has to reach further down.
    floor = min(heat.max() - _DEPTH, np.quantile(heat, 0.6))
    x, y = np.array([params[block.name] for params in (*subject.trail, subject.params)]).T
    marks = (
        Mark(x[0], y[0], "○", "main", "start"),
        Mark(x[-1], y[-1], "●", "accent", "now", entry_grip(block.name, [0], [1])),
    )
    names = f"{block.symbol}A", f"{block.symbol}B"
    return Chart(
        f"Model: log L over {names[0]} and {names[1]}",
        (Series("line", x, y, "accent"),),
        marks[not subject.trail :],
        _span(problem),
        _span(problem),
        *names,
        heat=heat.clip(floor),
    )
