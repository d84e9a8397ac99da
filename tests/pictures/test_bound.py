import numpy as np
import pytest
from scenes import every_variant, labelled, sampled, scenes

from emtui.engine.bound import curve_along, line
from emtui.engine.history import History
from emtui.pictures.bound.terms import of_score
from emtui.pictures.bound.views import bound_view, bound_view_count
from emtui.pictures.curves import refined, through
from emtui.pictures.scene import Scene

ONLY_WEIGHTS = {
    "start": {"probabilities": [0.8, 0.5], "weights": [0.05, 0.95]},
    "fix": ["probabilities"],
}


def at(series, x):
    return np.interp(x, series.x, series.y)


def words(chart):
    return " ".join(mark.text for mark in chart.marks)


@every_variant
def test_the_bound_touches_lies_below_and_peaks_where_m_lands(model, extra):
    _, after_e, after_m = sampled(model, extra, rounds=1)
    e_chart, chart = bound_view(after_e), bound_view(after_m)
    assert (e_chart.x_range, e_chart.y_range) == (chart.x_range, chart.y_range)
    bound, rise = labelled(chart, "bound"), after_m.frame.elbo - after_e.frame.elbo
    assert at(bound, 1) - at(bound, 0) == pytest.approx(rise)
    assert bound.x[np.nanargmax(bound.y)] == pytest.approx(1, abs=0.1)
    assert labelled(chart, "its peak").x == labelled(chart, "now").x == 1
    if after_m.frame.kl is None:
        assert "no exact log L" in words(chart)
        return
    engine = after_m.problem.model
    curve = labelled(chart, of_score(engine).curve)
    for x, scene in enumerate((after_e, after_m)):
        assert at(curve, x) - at(bound, x) == pytest.approx(scene.frame.kl, abs=1e-8)
    assert after_e.frame.kl == 0 or not engine.exact  # the laws say when a gap must be left
    # The drawn curve is the true one, between the points that were paid for too.
    between = np.array([0.25, 0.75])
    path = line(engine, (), after_e.frame.params, after_m.frame.params)
    true = curve_along(engine, path, between)
    assert at(curve, between) == pytest.approx(true, abs=0.03 * np.ptp(chart.y_range))
    assert (true >= at(bound, between) - 0.01 * rise).all()


def test_the_coins_show_the_known_gaps():
    *_, after_e, after_m = scenes("two-coins")
    assert "gap 0.138→0" in words(bound_view(after_e))
    old = labelled(bound_view(after_e), "old bound")
    assert after_e.frame.score - old.y == pytest.approx(0.138, abs=5e-4)
    assert "gap 0.062" in words(bound_view(after_m))


def test_the_start_looks_ahead_without_growing_the_run():
    (start,) = scenes("two-coins", rounds=0)
    curve = labelled(bound_view(start), "log L")
    assert len(start.history) == 1
    start.history.grow()
    assert at(curve, 1) == pytest.approx(start.history[2].score)


def test_one_free_number_gets_its_whole_range_with_earlier_bounds():
    scene = scenes("two-coins", rounds=3, **ONLY_WEIGHTS)[-1]
    chart, weight = bound_view(scene), scene.frame.params["weights"][0]
    bound = labelled(chart, "bound")
    assert bound_view_count(scene) == 3
    assert chart.x_range == pytest.approx((0, 1), abs=0.01)
    assert bound.x[np.nanargmax(bound.y)] == pytest.approx(weight, abs=0.02)
    assert at(labelled(chart, "log L"), weight) == pytest.approx(scene.frame.score, abs=0.01)
    assert sum(each.kind == "dotted" for each in chart.series) == 2


def test_the_staircase_passes_through_every_score():
    scene = scenes("faithful", rounds=4)[-1]
    curve = labelled(bound_view(scene, 1), "log L")
    assert at(curve, np.arange(5)) == pytest.approx(scene.history.scores())


def test_a_step_that_is_only_rounding_says_converged():
    assert "converged" in bound_view(scenes("two-coins-labelled", rounds=5)[-1]).title


def test_a_converged_run_stands_on_the_peak_of_both_curves():
    start, *_, end = scenes("faithful", rounds=40, tol=0)
    chart = bound_view(end)
    bound, curve = labelled(chart, "bound"), labelled(chart, "log L")
    assert chart.x_label != "round"  # which the score's pane already shows
    assert [each.x[np.nanargmax(each.y)] for each in (bound, curve)] == [1, 1]
    assert at(curve, [0, 1]) == pytest.approx([start.frame.score, end.frame.score])
    assert at(bound, 1) == pytest.approx(end.frame.score) and at(bound, 0) < at(curve, 0) - 1


def test_a_collapsed_run_draws_no_false_peak():
    end = scenes("stray-point", rounds=150, tol=0)[-1]
    assert np.nanmax(labelled(bound_view(end), "bound").y) == pytest.approx(end.frame.score, abs=1)


def test_the_note_at_the_start_names_no_key():
    note = words(bound_view(scenes("two-coins", rounds=0)[0]))
    assert "E step" in note and "space" not in note


def test_a_jump_lands_beyond_the_peak():
    (start,) = scenes("london-deaths", rounds=0)
    history = start.history
    while not history[-1].jumped:
        assert history.grow(accelerate=True)
    chart = bound_view(Scene(start.problem, history, history[-1]))
    assert "jump" in chart.title
    assert labelled(chart, "its peak").x < 0.9


def test_coarse_and_halted_pay_for_fewer_passes(monkeypatch):
    start = scenes("faithful", rounds=0)[0]
    model, passes = start.problem.model, []
    measure = model.log_likelihood
    monkeypatch.setattr(model, "log_likelihood", lambda params: passes.append(1) or measure(params))
    history = History(model, start.frame.params, start.problem.options)
    history.grow()
    counts = []
    for index, how in [(1, {"halted": lambda: True}), (1, {"coarse": True}), (1, {}), (2, {})]:
        bound_view(Scene(start.problem, history, history[index]), **how)
        counts.append(len(passes))
    assert counts[:2] == [0, 2]
    assert counts[1] < counts[2] == counts[3]


def test_points_gather_where_a_curve_bends():
    knots = refined({}, lambda x: -np.abs(x - 0.8), [0, 0.25, 0.5, 0.75, 1], 12)
    assert sum(x > 0.5 for x in knots) >= 8
    x = np.linspace(0, 1, 50)
    assert through(knots, x) == pytest.approx(-np.abs(x - 0.8), abs=0.01)
