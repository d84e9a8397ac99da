"""Runs stopped at a frame, for the tests of pictures."""

import pytest
from samples import posed, sample, variants

from emtui.engine.history import History
from emtui.engine.starting import first_start
from emtui.pictures.scene import Scene

every_variant = pytest.mark.parametrize(("model", "extra"), list(variants()), ids=str)


def scenes(data, rounds=2, **options):
    """The start, then each half-step of up to `rounds` rounds."""
    problem = posed(data, **options)
    start = first_start(problem.model, problem.options, rough=True)
    history = History(problem.model, start, problem.options)
    for _ in range(rounds):
        history.grow()
    return [Scene(problem, history, history[index]) for index in range(len(history))]


def sampled(model, extra=(), rounds=2, holes=False):
    columns, options = sample(model, holes=holes)
    return scenes(columns, rounds, **options, **dict(extra))


def labelled(chart, label):
    (found,) = (each for each in (*chart.series, *chart.marks) if each.label == label)
    return found


def column(grid, heading):
    index = [each.text for each in grid.headings].index(heading)
    return [getattr(row[index], "text", row[index]) for row in grid.rows(0, grid.length)]
