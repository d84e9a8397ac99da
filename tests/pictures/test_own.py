"""Pictures of a user's model, of which nothing is known but its functions."""

from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scenes import column, labelled, scenes, text_of
from scipy import stats

from emtui.own.code import load_code
from emtui.pictures.model.views import model_view, model_view_count
from emtui.pictures.parameter_table import parameters_grid
from emtui.pictures.rows.views import rows_view

CASES = Path(__file__).parents[1] / "own"
TABLES = {"bells": "bells", "blood": "blood", "lives": "lives", "zeros": "visits"}


def run(name, rounds=3, **changed):
    """A model file, with some of its functions replaced."""
    code = load_code(CASES / f"{name}.py")
    names = "SPACES", "start", "log_joint", "log_likelihood", "e_step", "m_step", "q_function"
    model = SimpleNamespace(**{each: code.get(each) for each in names if code.has(each)} | changed)
    return scenes(CASES / f"{TABLES[name.partition('_')[0]]}.csv", rounds, model=model)


@pytest.mark.parametrize("name", [*TABLES, "bells_no_weights", "lives_half"])
def test_every_view_draws(name):
    found = run(name)
    for scene in (found[0], *found[-2:]):
        models = [model_view(scene, which) for which in range(model_view_count(scene.problem))]
        for view in (*models, rows_view(scene), parameters_grid(scene)):
            assert not {"nan", "inf", "-inf"} & set(text_of(view).split())


def test_the_density_is_the_files_own():
    scene = run("bells")[-1]
    chart, (weights, means, variances) = model_view(scene), scene.frame.params.values()
    curve, width = labelled(chart, "all groups"), np.diff(chart.series[0].x)[0]
    density = stats.norm.pdf(curve.x[:, None], means, np.sqrt(variances)) @ weights
    assert curve.y == pytest.approx(len(scene.problem.table) * width * density)


@pytest.mark.parametrize("fault", ["drops a constant", "looks at other rows"])
def test_no_curve_is_drawn_where_log_joint_is_not_a_density_of_one_row(fault):
    joint = load_code(CASES / "bells.py").get("log_joint")

    def changed(data, params):
        if fault == "drops a constant":
            return joint(data, params) + np.log(2 * np.pi) / 2
        return joint({"x": data["x"] - data["x"].mean()}, params)

    chart = model_view(run("bells", log_joint=changed, e_step=None, rounds=1)[-1])
    assert {each.kind for each in chart.series} == {"bars"}


def test_counts_are_stacked_under_the_hidden_names():
    scene = run("zeros", HIDDEN=["never", "sometimes"])[-1]
    chart, (never, rate) = model_view(scene), scene.frame.params.values()
    shares, marks = column(rows_view(scene), "r(never)"), labelled(chart, "expected")
    assert labelled(chart, "never").y.sum() == pytest.approx(sum(map(float, shares)), abs=0.5)
    chances = (1 - never) * stats.poisson.pmf(marks.x, rate) + never * (marks.x == 0)
    assert marks.y == pytest.approx(len(shares) * chances)


@pytest.mark.parametrize(("name", "which"), [("blood", 0), ("zeros", 1)])
def test_the_maps_peak_is_where_em_ends(name, which):
    chart = model_view(run(name, rounds=200)[-1], which)
    peak, now = labelled(chart, "peak"), labelled(chart, "now")
    assert (peak.x, peak.y) == pytest.approx((now.x, now.y), abs=2e-3)


def test_one_number_gets_its_likelihood_curve_and_its_rounds():
    scene = run("lives")[-1]
    time, ended = scene.problem.data.arrays.values()
    curve = labelled(model_view(scene, 1), "log L")
    assert curve.y == pytest.approx(-ended.sum() * np.log(curve.x) - time.sum() / curve.x)
    (line,) = model_view(scene, 2).series
    assert line.y == pytest.approx([scene.history.params(at)["mean"][0] for at in range(4)])


@dataclass
class Tally:
    total: float


@pytest.mark.parametrize(
    ("packed", "unpacked", "label"),
    [
        (lambda x: {"all": {"lives": x}}, lambda e: e["all"]["lives"], "all lives"),
        (lambda x: (x, "text", None), lambda e: e[0], "part 1"),
        (lambda x: [x, [1, 2]], lambda e: e[0], "part 1"),
        (Tally, lambda e: e.total, "total"),
        (float, float, "expected"),
    ],
)
def test_whatever_the_e_step_returns_can_be_read(packed, unpacked, label):
    def total(data, params):
        return (data["time"] + (1 - data["ended"]) * params["mean"]).sum()

    scene = run(
        "lives",
        e_step=lambda data, params: packed(total(data, params)),
        m_step=lambda data, expected, params: {"mean": unpacked(expected) / len(data["time"])},
    )[-2]
    grid, mean = rows_view(scene), scene.frame.params["mean"][0]
    assert column(grid, "hidden")[0] == label and label in text_of(grid)
    wanted = total(scene.problem.data.arrays, {"mean": mean})
    assert float(column(grid, "expected")[0]) == pytest.approx(wanted, rel=1e-4)
