"""The model's pictures, held to numbers that are worked out another way."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scenes import column, labelled, scenes
from scipy import stats

from emtui.catalog import examples
from emtui.core.views import Chart
from emtui.engine.params import reordered
from emtui.pictures.data_table import data_grid
from emtui.pictures.model.views import model_view, model_view_count
from emtui.pictures.parameter_table import parameters_grid
from emtui.pictures.rows.views import rows_view

CHAINS = [name for name, each in examples().items() if "hmm" in each.options["model"]]


@cache
def after_e(name):
    """The last E step of a short run, and the charts of its model."""
    scene = scenes(name, rounds=12)[-2]
    views = [model_view(scene, which) for which in range(model_view_count(scene.problem))]
    return scene, [view for view in views if isinstance(view, Chart)]


def bars_of(chart):
    return [each for each in chart.series if each.kind == "bars"]


def test_every_examples_stacked_bars_add_up_to_its_counts():
    checked = 0
    for name in examples():
        scene, charts = after_e(name)
        data = scene.problem.data
        for chart in charts:
            if chart.title.startswith("Model: rows by") and chart.x_label in data.names:
                bars, values = bars_of(chart), data.values[data.names.index(chart.x_label)]
                edges = np.linspace(*chart.x_range, len(bars[0].x) + 1)
                counts = np.histogram(values, edges, weights=data.weights)[0]
                assert bars[-1].y == pytest.approx(counts), name
                if len(bars) > 1:
                    assert [each.base for each in bars[1:]] == pytest.approx(
                        np.array([each.y for each in bars[:-1]])
                    )
                    shares = scene.inference.responsibilities[:, 0]
                    shares = shares if data.weights is None else shares * data.weights
                    first = np.histogram(values, edges, weights=shares)[0]
                    assert bars[0].y == pytest.approx(first, abs=1e-6), name
                checked += 1
    assert checked > 30


def test_expected_counts_are_marks_at_the_mixtures_own_probabilities():
    scene, (chart, _) = after_e("saxony")
    marks, (weights, biases) = labelled(chart, "expected"), scene.frame.params.values()
    assert {each.kind for each in chart.series} == {"bars", "points"}
    assert marks.y == pytest.approx(6115 * stats.binom.pmf(marks.x[:, None], 12, biases) @ weights)


@pytest.mark.parametrize("rate", [60, 3e6])
def test_wide_bars_of_counts_expect_all_the_counts_in_them(rate):
    counts = np.random.default_rng(0).poisson(np.repeat([rate, 3 * rate], 200))
    scene = scenes({"calls": counts}, model="poisson", k=2)[-1]
    chart, (weights, rates) = model_view(scene), scene.frame.params.values()
    marks, half = labelled(chart, "expected"), np.diff(chart.series[0].x)[0] / 2
    below, above = (stats.poisson.cdf(marks.x[:, None] + step, rates) for step in (-half, half))
    assert marks.y == pytest.approx(400 * (above - below) @ weights, abs=8 * (rate > 1e3) + 1e-6)


def test_counts_out_of_different_trials_are_expected_as_rates():
    rng = np.random.default_rng(0)
    trials = rng.integers(3, 9, 500)
    table = {"wins": rng.binomial(trials, 0.4), "games": trials}
    scene = scenes(table, model="binomial", k=1, columns=["wins"], trials="games")[-1]
    chart, wins = model_view(scene), np.arange(9)[:, None]
    chances = stats.binom.pmf(wins, trials, scene.frame.params["probabilities"][0])
    edges = np.linspace(*chart.x_range, len(chart.series[0].x) + 1)
    expected, marks = np.histogram(wins / trials, edges, weights=chances)[0], chart.series[-1]
    assert marks.y == pytest.approx(expected[np.digitize(marks.x, edges) - 1])


def test_the_coins_are_two_bands_of_chances_over_five_sets():
    scene, (chart, _) = after_e("two-coins")
    first, second, of_a, of_b = chart.series
    assert [name for _, name in chart.y_ticks] == ["coin A", "coin B", "5 sets"]
    drawn = np.array([each.y - each.base for each in (first, second)])
    chances = stats.binom.pmf(np.arange(11), 10, scene.frame.params["probabilities"][:, None])
    assert drawn / drawn.max() == pytest.approx(chances / chances.max(), abs=0.005)
    heads = [5, 9, 8, 4, 7]
    assert np.flatnonzero(of_b.y).tolist() == sorted(heads)
    assert of_a.y[heads] / of_b.y[heads] == pytest.approx(scene.inference.responsibilities[:, 0])


@pytest.mark.parametrize("name", [name for name in CHAINS if name != "letters"])
def test_a_ribbon_has_each_steps_probabilities_and_follows_the_path(name):
    scene, charts = after_e(name)
    ribbons = [chart for chart in charts if chart.ribbon is not None]
    assert ribbons
    for chart in ribbons:
        (left, right), count = chart.x_range, len(chart.ribbon)
        steps = (left + (right - left) * (np.arange(count) + 0.5) / count).round().astype(int)
        shares, rows = chart.ribbon[steps > 0], steps[steps > 0] - 1
        assert not chart.ribbon[steps <= 0].any()
        assert shares == pytest.approx(scene.inference.responsibilities[rows])
        sure = shares.max(1) > 0.8
        assert (shares.argmax(1) == scene.inference.labels[rows])[sure].all() and sure.any()


def test_a_series_of_years_has_round_years_on_its_axis():
    _, (chart, *_) = after_e("nile")
    assert [(1870 + step, name) for step, name in chart.x_ticks] == [
        (year, str(year)) for year in range(1880, 1970, 20)
    ]


@pytest.mark.parametrize(
    ("name", "symbols"),
    [
        ("two-coins", "×▲▲"),
        ("two-coins-labelled", "▲"),
        ("saxony", "×▲▲"),
        ("london-deaths", "×▲▲"),
    ],
)
def test_the_maps_peaks_and_saddle_are_stationary_points(name, symbols):
    scene, (*_, chart) = after_e(name)
    model, marks = scene.problem.model, [mark for mark in chart.marks if mark.text in "▲×"]
    assert "".join(sorted(mark.text for mark in marks)) == symbols
    turns = np.linspace(0, np.pi, 12, endpoint=False)

    def height(place):
        return model.log_likelihood({**scene.frame.params, model.family.blocks[0].name: place})

    for mark in marks:
        here, steps = np.array([mark.x, mark.y]), 1e-3 * np.array([np.cos(turns), np.sin(turns)]).T
        ahead, behind = (
            np.array([height(here + sign * step) - height(here) for step in steps])
            for sign in (1, -1)
        )
        assert np.abs(ahead - behind).max() < 0.02 * np.abs(ahead + behind).max()
        assert (ahead + behind).min() < 0
        assert ((ahead + behind).max() < 0) == (mark.text == "▲")


def test_points_carry_their_own_responsibilities():
    scene, (chart, *_) = after_e("faithful")
    (points,) = (each for each in chart.series if each.kind == "points")
    assert points.x == pytest.approx(scene.problem.data.values[0])
    assert points.responsibilities == pytest.approx(scene.inference.responsibilities)


@pytest.mark.parametrize("name", ["galaxies", "nile", "carcinoma"])
def test_the_truth_is_matched_to_the_fitted_groups(name):
    scene, _ = after_e(name)
    order = np.roll(np.arange(scene.problem.k), 1)
    truth = reordered(scene.problem.model.blocks, scene.frame.params, order)
    grid = parameters_grid(replace(scene, truth=truth))
    assert column(grid, "true") == column(grid, "now")
    assert grid.notes[0].startswith("Fitted A is the true B")


def test_columns_named_by_letters_are_not_taken_for_groups():
    scene, (chart,) = after_e("carcinoma")
    assert chart.y_ticks[0][1] == '"A"=1'
    assert [each.text for each in rows_view(scene).headings][1:3] == ['"A"', '"B"']


def test_the_data_leads_with_the_modelled_columns():
    problem = after_e("iris-lines")[0].problem
    headings = [each.text for each in data_grid(problem.table, problem).headings]
    assert headings[1:3] == ["sepal_length", "sepal_width"]
    problem = after_e("nile")[0].problem
    assert column(data_grid(problem.table, problem), "flow")[0] == "1120"
    assert data_grid(problem.table, problem).headings[1].text == "flow"
