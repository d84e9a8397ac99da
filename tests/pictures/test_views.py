import gc
import sys
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from samples import cases
from scenes import column, labelled, scenes, text_of, views_of

from emtui.catalog import MIXTURE, MODELS, ModelSpec, examples
from emtui.core.views import Chart
from emtui.engine.params import GROUPS, Block
from emtui.engine.search.search import search
from emtui.engine.spaces import Positive, log
from emtui.families.family import Linear, blend
from emtui.pictures.model.handles import dragged
from emtui.pictures.model.views import fitted_views, model_view
from emtui.pictures.narration import narration
from emtui.pictures.progress import score_view
from emtui.pictures.starts import starts_chart
from emtui.pictures.sweeps import sweep_chart, sweep_grid

SOURCES = {name: (name, {}) for name in examples()} | {
    f"hard-{name}": (case["path"], case["options"])
    for name, case in cases("hard").items()
    if case["expect"] != "refuse"
}


@pytest.mark.parametrize("name", SOURCES)
def test_every_view_draws(name):
    source, options = SOURCES[name]
    start, *_, after_e, after_m = scenes(source, **options)
    for scene in (start, after_m) if name.startswith("hard-") else (start, after_e, after_m):
        for text in (narration(scene), *map(text_of, views_of(scene))):
            assert not {"nan", "inf", "-inf"} & set(text.split())
    first, last = model_view(start), fitted_views(start.problem, after_m.frame.params)[0]
    if isinstance(first, Chart) and first.title == last.title:
        assert (first.x_range, first.y_range) == (last.x_range, last.y_range)


def test_curves_are_on_the_scale_of_the_bars():
    chart = model_view(scenes("two-bells", rounds=30)[-1])
    middles, fit = chart.series[0].x, labelled(chart, "all groups")
    assert np.interp(middles, fit.x, fit.y).sum() == pytest.approx(300, rel=0.02)


def test_an_ellipse_is_two_standard_deviations_out():
    scene = scenes("faithful")[-1]
    ellipse, params = labelled(model_view(scene), "B 2σ"), scene.frame.params
    offsets = np.array([ellipse.x, ellipse.y]) - params["means"][1, :, None]
    distances = np.linalg.norm(np.linalg.solve(params["covariances"][1], offsets), axis=0)
    assert distances == pytest.approx(2)


def test_the_map_is_hottest_at_the_peak():
    chart = model_view(scenes("two-coins", rounds=0)[0], 1)
    hottest = np.array(np.unravel_index(chart.heat.argmax(), chart.heat.shape)) + 0.5
    assert sorted(hottest / len(chart.heat)) == pytest.approx([0.52, 0.80], abs=0.02)


class Exponential(Linear):
    width = work = 2

    def __init__(self, data, k, options):
        self.k, self.blocks = k, (Block("rates", "λ", Positive(), (GROUPS,), k),)

    def features(self, values):
        return [values]

    def coefficients(self, params):
        return [-params["rates"][..., None]]

    def kernel(self, params, offsets):
        return super().kernel(params, offsets + log(params["rates"]))

    def q_function(self, statistics, params):
        return super().q_function(statistics, params) + statistics.sizes @ log(params["rates"])

    def m_step(self, statistics, params, fixed):
        return {"rates": statistics.sizes / statistics.features[..., 0]}

    def neutral(self):
        return {"rates": np.ones(self.k)}

    def fill(self, params, values, responsibilities):
        means = 1 / params["rates"][:, None, None]
        return blend(means, means**2, responsibilities)


def test_a_new_family_gets_pictures_unasked(monkeypatch):
    monkeypatch.setitem(sys.modules, "waits", SimpleNamespace(Exponential=Exponential))
    monkeypatch.setitem(MODELS, "waits", ModelSpec("Waits", MIXTURE, "waits:Exponential", "number"))
    waits = np.random.default_rng(0).exponential(np.repeat([1, 6], 300))
    scene = scenes({"wait": waits}, model="waits")[-1]
    assert all(map(text_of, views_of(scene)))
    chart = model_view(scene)
    assert dragged(scene, chart.marks[0].handle, 4, 0)["rates"][0] == pytest.approx(0.25)
    fit = labelled(chart, "all groups")
    assert fit.y.max() < 1.5 * chart.series[1].y.max()


def test_the_score_marks_the_frame_and_squarem_wins_the_race():
    after_e, *_ = scenes("london-deaths", rounds=4)[5:]
    (mark,) = score_view(after_e).marks
    assert (mark.x, mark.y) == (2, after_e.frame.score)
    slow, fast = score_view(after_e, 2).series
    assert fast.x[-1] < slow.x[-1] / 5


@pytest.mark.parametrize("name", ["galaxies", "iris-kmeans"])
def test_starts_are_counted_at_their_peak(name):
    problem = scenes(name, rounds=0, n_init=8)[0].problem
    found = search(problem.model, problem.options)
    chart = starts_chart(problem, found.attempts, 0)
    best = chart.marks[0]
    assert abs(best.y) == pytest.approx(abs(found.best.score))
    assert chart.y_range[0] < best.y < chart.y_range[1]
    assert best.text.endswith(f"×{len(found.peaks[0])}")


def test_a_collapsed_fit_is_never_best_in_a_sweep():
    rows = [
        {"k": k, "log_likelihood": -bic / 2, "n_parameters": k, "bic": bic, "collapsed": k == 3}
        for k, bic in ((1, 90.0), (2, 70.0), (3, 5.0))
    ]
    assert column(sweep_grid(rows), "") == ["", "★ best", "collapsed"]
    assert labelled(sweep_chart(rows), "best").x == 2


def test_pictures_keep_no_run_alive():
    remains = []
    for name in ("two-coins", "airquality", "nile", "austen", "zero-inflation", "linkage"):
        scene = scenes(name)[-1]
        list(views_of(scene))
        remains += [weakref.ref(scene.problem), weakref.ref(scene.history)]
    del scene
    gc.collect()
    assert [each() for each in remains] == [None] * 12
