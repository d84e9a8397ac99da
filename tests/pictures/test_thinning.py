import numpy as np
import pytest
from scenes import labelled, scenes

import emtui
from emtui.pictures.model.handles import row_near
from emtui.pictures.model.views import fitted_views, model_view
from emtui.pictures.progress import trace_chart


def in_sight(chart):
    (left, right), (low, high) = chart.x_range, chart.y_range
    pairs = (zip(each.x, each.y, strict=True) for each in chart.series if each.kind == "points")
    return {(x, y) for some in pairs for x, y in some if left <= x <= right and low <= y <= high}


@pytest.mark.parametrize("days", [3507, 60_000])
def test_a_series_shows_its_worst_days_and_each_stretchs_extremes(days):
    returns = np.random.default_rng(0).normal(size=days)
    worst = [1000, 1001, 1003, 1004, 2002, 2003]
    returns[worst] = [-22, -9, -8, -7, -12, -11]
    fit = emtui.fit(returns, model="hmm-gaussian", k=1)
    views = fitted_views(fit.problem(), fit.provenance.state)
    (chart,) = (
        view for view in views if view.title.endswith("and states") and "first" not in view.title
    )
    stretches = np.array_split(np.arange(days), 20)
    extremes = [part[pick(returns[part])] for part in stretches for pick in (np.argmin, np.argmax)]
    assert {(day + 1, returns[day]) for day in worst + extremes} <= in_sight(chart)
    assert len(in_sight(chart)) < 8000


def test_a_scatter_shows_its_outermost_rows_and_marks_those_beyond_its_axes():
    rows = np.random.default_rng(0).normal(size=(50_000, 2))
    rows[[11, 22, 33, 44]] = [[9, 0], [0, -8], [3, 3.5], [1, 1e6]]
    scene = scenes(rows, model="gaussian", k=1)[-1]
    chart = model_view(scene, 0)
    assert {(9, 0), (0, -8), (3, 3.5)} <= in_sight(chart)
    assert len(in_sight(chart)) < 500
    wild = labelled(chart, "off the chart")
    assert (wild.x.tolist(), wild.y.tolist()) == ([1], [chart.y_range[1]])
    assert row_near(scene, 0, 9, 0) == 11


def test_a_long_climb_shows_a_fall():
    trace = np.arange(5000.0)
    trace[3001] = -50
    assert trace_chart(trace, "log L").series[0].y.min() == -50
