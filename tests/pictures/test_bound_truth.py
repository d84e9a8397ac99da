"""The bound's charts against the truth, as data and as the cells that a terminal shows."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from samples import TESTS
from scenes import labelled, scenes

from emtui import catalog
from emtui.pictures.bound.terms import height, of_score
from emtui.pictures.bound.views import bound_view, bound_view_count
from emtui.pictures.scene import Scene
from emtui.render.terminal_chart import draw_chart
from emtui.render.terminal_legend import legend_line

every_example = pytest.mark.parametrize("name", list(catalog.examples()))
SIZES = (34, 7, "braille"), (58, 15, "blocks"), (97, 22, "braille")


def ended(scene):
    history = scene.history
    while history.grow(accelerate=len(history) > 60):
        pass
    return Scene(scene.problem, history, history[-1])


@cache
def moments(name):
    """After an E step, after an M step, and at the end."""
    *_, after_e, after_m = scenes(name)
    return after_e, after_m, ended(after_m)


@cache
def own(model, data):
    run = scenes(str(TESTS / "own" / data), model=str(TESTS / "own" / f"{model}.py"))
    return *run[-2:], ended(run[-1])


def words(chart):
    return " ".join(mark.text for mark in chart.marks)


def depth_of(glyph):
    """Of its highest ink, in rows. Symbols and shades are only as exact as their cell."""
    if "⠀" < glyph <= "⣿":
        return next(row for row, dots in enumerate((9, 18, 36, 192)) if ord(glyph) & dots) / 4
    return 0.75 if glyph in " ●▲△○" else 0.5 if glyph in "▖▗▄" else 0


def top_rows(chart, size, frame):
    """How many rows down the highest ink or shade is, in each column of the plot that has some."""
    tops = {}
    for row, line in enumerate(draw_chart(chart, *size).lines[: frame.top + frame.height]):
        cells = [(glyph, part.style.bgcolor) for part in line for glyph in part.text]
        for column, (glyph, shade) in enumerate(cells):
            if frame.holds(column, row) and (glyph != " " or shade):
                tops.setdefault(column, row + depth_of(glyph))
    return tops


@every_example
def test_nothing_of_the_bound_is_drawn_above_log_l(name):
    for turn, scene in enumerate(moments(name)):
        if scene.frame.log_likelihood is None:
            continue
        for which in range(bound_view_count(scene)):
            chart, size = bound_view(scene, which), SIZES[(turn + which) % 3]
            curve = labelled(chart, of_score(scene.problem.model).curve)
            symbols = tuple(mark for mark in chart.marks if len(mark.text) == 1)
            slack = 1e-3 * np.ptp(chart.y_range or 1)
            drawn = [(each.x, each.y) for each in chart.series if each is not curve]
            for x, y in drawn + [(mark.x, mark.y) for mark in symbols]:
                ceiling = np.interp(x, curve.x, curve.y)
                assert not np.any(y > ceiling + slack)

            frame = draw_chart(chart, *size).frame
            span = chart.y_range or (frame.y.low, frame.y.high)
            chart = replace(chart, marks=symbols, y_range=span)
            ceilings = top_rows(replace(chart, series=(curve,), marks=()), size, frame)
            tops = top_rows(chart, size, frame)
            assert ceilings
            dot = 0.25 if size[2] == "braille" else 0.5
            for column in ceilings.keys() & tops.keys():
                assert tops[column] >= ceilings[column] - dot


@every_example
def test_a_converged_run_sits_on_its_peak(name):
    end = moments(name)[-1]
    chart = bound_view(end)
    now, low, high = labelled(chart, "now"), *chart.y_range
    assert end.frame.stop == "converged"
    assert now.y == height(end.frame)
    assert high - low > 0.5 * end.problem.model.unit(now.y)  # not magnified into a slope
    for each in chart.series:
        assert np.nanmax(each.y) < now.y + 0.01 * (high - low)
    for size in SIZES[:2]:
        frame = draw_chart(chart, *size).frame
        tops = top_rows(replace(chart, marks=()), size, frame)
        assert int(min(tops.values())) == frame.cell(now.x, now.y)[1]


def test_a_run_that_stops_early_does_not_claim_a_peak():
    chart = bound_view(ended(scenes("faithful", rounds=0, tol=100)[0]))
    assert "short of the peak" in chart.title


def test_a_narrow_legend_keeps_the_marks_that_are_seen():
    def legend(scene):
        chart = bound_view(scene)
        line = legend_line(chart, 32, seen=draw_chart(chart, 36, 9).seen)
        return "".join(part.text for part in line)

    assert all(entry in legend(moments("two-coins")[1]) for entry in ("● now", "▲", "log L"))
    assert "▲" not in legend(scenes("two-coins-labelled", rounds=1)[-1])


@pytest.mark.parametrize(
    ("model", "data"), [("zeros_plain_mean", "visits.csv"), ("bells_n_minus_one", "bells.csv")]
)
def test_a_wrong_m_step_lands_off_the_peak(model, data):
    for scene in own(model, data)[1:]:
        chart = bound_view(scene)
        bound, peak, landing = (labelled(chart, each) for each in ("bound", "peak", "M lands"))
        assert landing.y == pytest.approx(scene.frame.elbo)
        assert peak.y == pytest.approx(np.nanmax(bound.y), abs=0.01 * (peak.y - landing.y))
        assert peak.y - landing.y > 0.1 * np.ptp(chart.y_range)


def test_a_wrong_e_step_leaves_a_gap_that_can_be_seen():
    after_e = own("bells_no_weights", "bells.csv")[0]
    chart = bound_view(after_e)
    x = labelled(chart, "now").x
    curve, bound = (labelled(chart, each) for each in ("log L", "bound"))
    gap = np.interp(x, curve.x, curve.y - bound.y)
    assert gap == pytest.approx(after_e.frame.kl) and gap > 0.1 * np.ptp(chart.y_range)
    assert "misses log L" in words(chart)


def test_a_bound_that_crosses_log_l_is_not_clipped():
    for scene in own("blood_forgets_a_two", "blood.csv"):
        chart = bound_view(scene)
        assert (labelled(chart, "bound").y > labelled(chart, "log L").y).any()
        assert "bound above log L" in words(chart)


def test_without_q_there_is_log_l_and_the_reason():
    _, after_m, end = own("lives_half", "lives.csv")
    for which in range(bound_view_count(after_m)):
        chart = bound_view(after_m, which)
        assert [each.label for each in chart.series] == ["log L"] and "no Q" in words(chart)
    chart = bound_view(end)
    assert labelled(chart, "peak").y == pytest.approx(-125.28593, abs=1e-3)
    assert labelled(chart, "run ends").y == pytest.approx(end.frame.score)


@pytest.mark.parametrize(
    ("model", "data"), [("blood", "blood.csv"), ("bells", "bells.csv"), ("lives", "lives.csv")]
)
def test_a_right_model_is_not_accused(model, data):
    for chart in map(bound_view, own(model, data)):
        assert not any(each in words(chart) for each in ("short of", "misses", "above"))
