"""Runs stopped at a frame, for the tests of pictures."""

import pytest
from samples import posed, variants, varied

from emtui.core.views import Chart
from emtui.engine.history import History
from emtui.engine.starting import first_start
from emtui.pictures.bound.views import bound_view, bound_view_count
from emtui.pictures.model.views import model_view, model_view_count
from emtui.pictures.progress import score_view
from emtui.pictures.rows.views import rows_view
from emtui.pictures.scene import Scene
from emtui.render.grid_text import grid_lines
from emtui.render.terminal_chart import chart_lines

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
    columns, options = varied(model, dict(extra), holes=holes)
    return scenes(columns, rounds, **options)


def labelled(chart, label):
    (found,) = (each for each in (*chart.series, *chart.marks) if each.label == label)
    return found


def column(grid, heading):
    index = [each.text for each in grid.headings].index(heading)
    return [getattr(row[index], "text", row[index]) for row in grid.rows(0, grid.length)]


def views_of(scene):
    yield from (model_view(scene, which) for which in range(model_view_count(scene.problem)))
    yield from (bound_view(scene, which) for which in range(bound_view_count(scene)))
    yield from (score_view(scene, 0), score_view(scene, 1), rows_view(scene))


def text_of(view):
    if isinstance(view, Chart):
        assert sum(len(each.x) for each in view.series) < 5000
        return "\n".join(chart_lines(view, 44, 10, "ascii"))
    first_rows = view.of(view.title, view.headings, [*view.rows(0, 8), *view.totals], view.notes)
    return "\n".join(grid_lines(first_rows, 120))
