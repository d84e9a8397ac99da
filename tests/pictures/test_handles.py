import numpy as np
import pytest
from scenes import every_variant, labelled, sampled, scenes
from scipy.interpolate import CubicSpline

from emtui.catalog import LDA, MODELS
from emtui.core.errors import InputError
from emtui.core.views import Chart
from emtui.pictures.bound.views import bound_view
from emtui.pictures.model.handles import dragged, row_near
from emtui.pictures.model.views import model_view, model_view_count
from emtui.pictures.parameters import entries, nudged, value_of, with_value
from emtui.pictures.scene import Scene


def marks_by_handle(chart):
    return {mark.handle: mark for mark in chart.marks if mark.handle}


@pytest.mark.parametrize("model", [name for name in MODELS if MODELS[name].structure is not LDA])
def test_a_dragged_letter_stays_where_it_was_dropped(model):
    (scene,) = sampled(model, rounds=0)
    views = [(which, model_view(scene, which)) for which in range(model_view_count(scene.problem))]
    for which, chart in [(which, view) for which, view in views if isinstance(view, Chart)]:
        if not marks_by_handle(chart):  # a series with lines, or an overview of unlike columns
            assert "step" in chart.x_label or "by column" in chart.title
            continue
        handle, mark = next(iter(marks_by_handle(chart).items()))
        x, y = mark.x + 0.02 * np.ptp(chart.x_range), mark.y + 0.02 * np.ptp(chart.y_range)
        params = dragged(scene, handle, x, y)
        history = type(scene.history)(scene.problem.model, params, scene.problem.options)
        after = model_view(Scene(scene.problem, history, history[0]), which)
        if MODELS[model].needs == "target":
            drawn = labelled(after, mark.text)
            assert CubicSpline(drawn.x, drawn.y)(x) == pytest.approx(y)
        else:
            moved = marks_by_handle(after)[handle]
            assert moved.x == pytest.approx(x) or moved.y == pytest.approx(y)
        assert (after.x_range, after.y_range) == (chart.x_range, chart.y_range)


def test_the_dot_slides_along_the_step_and_over_the_map():
    start, _, after_m = scenes("two-coins", rounds=1)
    handle = labelled(bound_view(start), "now").handle
    assert dragged(start, handle, 1, 0)["probabilities"] == pytest.approx(
        after_m.frame.params["probabilities"]
    )
    handle = labelled(model_view(start, 1), "now").handle
    assert dragged(start, handle, 0.2, 7)["probabilities"] == pytest.approx([0.2, 0.999])


def test_a_click_finds_its_row():
    scene = scenes("faithful")[-1]
    assert row_near(scene, 0, *scene.problem.data.values[:, 57]) == 57
    assert row_near(scenes("nile")[-1], 0, 30.2, 0) == 29
    assert row_near(scenes("lsat")[-1], 0, 0, 0) is None


@every_variant
def test_every_listed_number_can_be_nudged(model, extra):
    (scene,) = sampled(model, extra, rounds=0)
    problem, params = scene.problem, scene.frame.params
    listed = list(entries(problem))
    assert len({entry.label for entry in listed}) == len(listed)
    for entry in listed:
        lowered = nudged(problem, params, entry, -1)
        assert value_of(problem, lowered, entry) < value_of(problem, params, entry)


def test_labels_limits_and_refusals():
    (scene,) = scenes("two-coins", rounds=0)
    problem, params = scene.problem, scene.frame.params
    assert [entry.label for entry in entries(problem)] == ["θA", "θB", "wA", "wB"]
    theta, _, weight, _ = entries(problem)
    assert with_value(problem, params, weight, 0.2)["weights"] == pytest.approx([0.2, 0.8])
    nearly = with_value(problem, params, theta, 0.995)
    assert value_of(problem, nudged(problem, nearly, theta, 1), theta) == 1
    for bad in (1.5, np.nan):
        with pytest.raises(InputError):
            with_value(problem, params, theta, bad)
    assert "T A→B" in [entry.label for entry in entries(scenes("nile", rounds=0)[0].problem)]
