"""The log-likelihood as a map over two groups' one parameter each, with the run's path on it."""

from dataclasses import replace

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.core.views import Chart, Mark, Span
from emtui.models import batches
from emtui.pictures.data_summary import extent, grouped
from emtui.pictures.memo import once, remembered
from emtui.pictures.model.groups import Subject
from emtui.pictures.model.handle_ids import handle_id
from emtui.pictures.model.surfaces import Surface, map_chart, surface
from emtui.pictures.parameters import name_in_role
from emtui.problem.problem import Problem

_CELLS, _MOST_ROWS, _MOST_DISTINCT = 48, 20_000, 200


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
def _distinct(problem: Problem) -> Data:
    return batches.distinct(grouped(problem).data.used)


def _surface(problem: Problem, weights: Floats) -> Surface:
    """At these weights, which the map has no axis for."""
    model, rows = grouped(problem), _distinct(problem)
    name, counts = (
        model.family.blocks[0].name,
        np.ones(len(rows)) if rows.weights is None else rows.weights,
    )
    allowed = True if rows.labels is None else rows.labels != np.array([[1], [0]])

    def height(x: Floats, y: Floats) -> Floats:
        pairs = np.column_stack([x, y])
        kernel = model.family.kernel({name: pairs}, np.log(weights) + 0 * pairs)
        logs = kernel.log_density(kernel.prepare(model.family.pack(rows.values)))
        logs = np.where(allowed, logs, -np.inf)
        return np.logaddexp(logs[:, 0], logs[:, 1]) @ counts

    return surface(height, _span(problem), _span(problem), _CELLS)


def landscape_chart(subject: Subject) -> Chart:
    problem, block = subject.problem, grouped(subject.problem).family.blocks[0]
    weights = subject.params[name_in_role(problem, "mixing")]
    ground = remembered(problem, "map", lambda: _surface(problem, weights), hash(weights.tobytes()))
    path = np.array([params[block.name] for params in (*subject.trail, subject.params)])
    handle = handle_id("entry", block.name, 0.0, [0], [1])
    chart = map_chart(ground, (f"{block.symbol}A", f"{block.symbol}B"), path, handle)
    if not (weights == weights[0]).all():
        chart = replace(chart, title=f"{chart.title}, at wA = {weights[0]:.2f}")
    places = [subject.truth[block.name]] if subject.truth else []
    true = [Mark(x, y, "★", "accent", "truth") for x, y in places]
    return replace(chart, marks=(*true, *chart.marks))
