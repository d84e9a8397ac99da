"""A family and one line in the catalog are enough to be drawn truly."""

from typing import NamedTuple

import numpy as np
import pytest
from scenes import labelled, scenes, text_of, views_of
from scipy import stats

from emtui.catalog import HMM, MIXTURE, MODELS, ModelSpec
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Positive, Real
from emtui.families.family import Family, Kernel, blend
from emtui.families.regression import Regression
from emtui.pictures.model.groups import densities
from emtui.pictures.model.handles import dragged
from emtui.pictures.model.views import model_view, model_view_count
from emtui.pictures.narration import narration

DEGREES = 5


class Sums(NamedTuple):
    sizes: np.ndarray
    moments: np.ndarray


class StudentKernel(Kernel):
    """Like a Gaussian kernel, it looks for missing cells only if its data has some."""

    def __init__(self, params, offsets, has_missing):
        self.means, self.squares = params["means"][..., None], params["covariances"][..., None]
        self.offsets, self.total = offsets[..., None], np.nansum if has_missing else np.sum

    def log_density(self, values):
        logs = stats.t.logpdf(values, DEGREES, self.means, np.sqrt(self.squares))
        return self.total(logs, -2) + self.offsets

    def sums(self, values, responsibilities):
        each = responsibilities[..., None, :]
        pull = each * (DEGREES + 1) / (DEGREES + (values - self.means) ** 2 / self.squares)
        return np.stack([each + 0 * pull, pull, pull * values, pull * values**2]).sum(-1)

    def statistics(self, sums):
        return Sums(sums[0, ..., 0], sums[1:])


class Student(Family):
    """Independent t columns, whose `covariances` are squared scales and not variances."""

    width = work = 8

    def __init__(self, data, k, options):
        self.shape, self.has_missing = (k, len(data.columns)), data.has_missing
        axes, count, ones = (GROUPS, data.columns), k * self.shape[1], np.ones(self.shape[1])
        self.blocks = (
            Block("means", "μ", Real(0 * ones, ones), axes, count, "mean", "location"),
            Block("covariances", "Σ", Positive(), axes, count, "scale", "covariance"),
        )

    def pack(self, values):
        return values

    def kernel(self, params, offsets):
        return StudentKernel(params, offsets, self.has_missing)

    def q_function(self, statistics, params):
        (pull, first, second), means = statistics.moments, params["means"]
        squares = (second - 2 * means * first + means**2 * pull) / params["covariances"]
        return -0.5 * (squares + statistics.sizes[:, None] * np.log(params["covariances"])).sum()

    def m_step(self, statistics, params, fixed):
        pull, first, second = statistics.moments
        squares = (second - first**2 / pull) / statistics.sizes[..., None]
        return {"means": first / pull, "covariances": squares}

    def neutral(self):
        return {"means": np.zeros(self.shape), "covariances": np.ones(self.shape)}

    def fill(self, params, values, responsibilities):
        variances = params["covariances"] * DEGREES / (DEGREES - 2)
        return blend(params["means"][..., None], variances[..., None], responsibilities)


class UnitNoise(Regression):
    def __init__(self, data, k, options):
        super().__init__(data, k, options)
        self.blocks = self.blocks[:2]

    def _unit(self, params):
        return {**params, "variances": np.ones(params["intercepts"].shape)}

    def _own(self, params):
        return {block.name: params[block.name] for block in self.blocks}

    def kernel(self, params, offsets):
        return super().kernel(self._unit(params), offsets)

    def q_function(self, statistics, params):
        return super().q_function(statistics, self._unit(params))

    def m_step(self, statistics, params, fixed):
        return self._own(super().m_step(statistics, self._unit(params), fixed))

    def neutral(self):
        return self._own(super().neutral())


def last_scene(monkeypatch, spec, **options):
    monkeypatch.setitem(MODELS, "new", spec)
    rng = np.random.default_rng(0)
    x, y = rng.standard_t(DEGREES, (2, 400)) + np.repeat([0, 8], 200)
    found = scenes({"x": x, "y": y}, 5, model="new", k=2, **options)
    for scene in (found[0], *found[-2:]):
        assert narration(scene)
        assert "nan" not in " ".join(map(text_of, views_of(scene))).split()
    return found[-1]


@pytest.mark.parametrize("structure", [MIXTURE, HMM], ids=["mixture", "hmm"])
def test_a_family_with_means_and_covariances_is_drawn_with_its_own_density(monkeypatch, structure):
    scene = last_scene(monkeypatch, ModelSpec("t", structure, f"{__name__}:Student", "number"))
    means, scales = scene.frame.params["means"], np.sqrt(scene.frame.params["covariances"])
    views = [model_view(scene, which) for which in range(model_view_count(scene.problem))]
    charts = {view.title: view for view in views}
    curve = charts["Model: rows by y"].series[-1]
    drawn = ~np.isnan(curve.y)
    ratios = curve.y[drawn] / stats.t.pdf(curve.x[drawn], DEGREES, means[1, 1], scales[1, 1])
    assert len(ratios) > 20 and ratios == pytest.approx(ratios[0])
    ellipse = labelled(charts["Model: y by x"], "B 2σ")
    assert np.ptp(ellipse.y) == pytest.approx(4 * stats.t.std(DEGREES, scale=scales[1, 1]))


def test_a_regression_without_variances_is_drawn_and_dragged(monkeypatch):
    spec = ModelSpec("Lines", MIXTURE, f"{__name__}:UnitNoise", "number", "target")
    scene = last_scene(monkeypatch, spec, target="y")
    params, chart = scene.frame.params, model_view(scene)
    assert "variances" not in params
    line, mark = labelled(chart, "A"), chart.marks[0]
    assert line.y == pytest.approx(params["intercepts"][0] + params["coefficients"][0] * line.x)
    moved = dragged(scene, mark.handle, mark.x, 3)
    assert moved["intercepts"][0] + moved["coefficients"][0, 0] * mark.x == pytest.approx(3)


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "spherical"])
def test_a_gaussian_marginal_is_normal(covariance):
    scene = scenes("iris", covariance=covariance)[-1]
    params, at = scene.frame.params, np.linspace(0, 7, 30)
    shown = scene.problem.model.blocks[-1].space.show(params["covariances"])
    expected = stats.norm.pdf(at, params["means"][:, 2, None], np.sqrt(shown[:, 2, 2, None]))
    assert densities(scene.problem, params, 2, at) == pytest.approx(expected)


def test_censored_times_are_drawn_against_kaplan_meier():
    scene = scenes("heart")[-1]
    chart, (times, events) = model_view(scene), scene.problem.data.values
    steps, fitted = labelled(chart, "data (Kaplan-Meier)"), labelled(chart, "all groups")
    expected = stats.ecdf(stats.CensoredData.right_censored(times, events == 0)).sf
    assert steps.y[2::2] == pytest.approx(expected.evaluate(steps.x[2::2]))
    weights, scales, shapes = scene.frame.params.values()
    lasting = stats.weibull_min.sf(fitted.x[:, None], shapes, scale=scales)
    assert fitted.y == pytest.approx(lasting @ weights)


def test_the_overview_places_each_group_at_its_chance_of_a_level():
    scene = scenes("penguins")[-1]
    chart = model_view(scene)
    (line,) = (y for y, name in chart.y_ticks if name == "Dream")
    places = [mark.x for mark in chart.marks if mark.y == line and mark.text.isalpha()]
    assert places == pytest.approx(scene.frame.params["probabilities"][:, 1])


def test_membership_curves_are_the_softmax_at_the_usual_covariates():
    scene = scenes("articles-by-mentor")[-1]
    params, curve = scene.frame.params, model_view(scene).series[1]
    usual = scene.problem.data.covariates.values[1].mean()
    slopes = np.diff(params["weight_coefficients"], axis=0)[0]
    log_odds = np.diff(params["weight_intercepts"]) + slopes[0] * curve.x + slopes[1] * usual
    assert curve.y == pytest.approx(1 / (1 + np.exp(-log_odds)))


def test_the_zero_class_tops_up_the_bar_at_zero():
    chart = model_view(scenes("articles", rounds=300)[-1])
    assert labelled(chart, "expected").y[0] == pytest.approx(
        labelled(chart, "zero class").y[0], 0.01
    )
