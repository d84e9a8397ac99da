"""A missing cell of a column that is never negative is filled in from above 0."""

import numpy as np
import pytest
from samples import sample
from scipy import stats

import emtui


def test_ozone_is_the_mean_of_its_conditional_normal_cut_at_zero():
    fit = emtui.fit("airquality")
    (mean,), (covariance,) = fit.params["means"], fit.params["covariances"]
    inference, plain = fit.infer(), []
    for row, cells in enumerate(fit.problem().data.values.T):
        if np.isnan(cells[0]):
            seen = ~np.isnan(cells)
            slopes = np.linalg.solve(covariance[seen][:, seen], covariance[0, seen])
            plain.append(centre := mean[0] + slopes @ (cells - mean)[seen])
            sd = np.sqrt(covariance[0, 0] - slopes @ covariance[0, seen])
            cut = stats.truncnorm(-centre / sd, np.inf, centre, sd)
            found = inference.filled[0, row], inference.spread[0, row]
            assert found == pytest.approx((cut.mean(), cut.std()), rel=1e-9)
    assert min(plain) < -10 and np.nanmin(inference.filled) > 0


def test_a_mixture_is_cut_as_a_whole():
    start = {"weights": [0.7, 0.3], "means": [0.5, 9], "covariances": [4, 1]}
    fit = emtui.fit([0.2, 1.1, 3, 8.5, 9, np.nan], model="gaussian", start=start, fix=[*start])
    x = np.linspace(0, 30, 300_001)
    density = 0.7 * stats.norm.pdf(x, 0.5, 2) + 0.3 * stats.norm.pdf(x, 9, 1)
    expected = np.trapezoid(x * density) / np.trapezoid(density)
    assert fit.infer().filled[0, -1] == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("model", ["gaussian", "student", "regression", "hmm-gaussian"])
def test_the_fitted_rows_decide_for_new_ones(model, tmp_path):
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 9, 100)
    y = x + rng.normal(0, 0.3, 100)
    for shift, lowest in ((0, 0), (-5, -60)):
        target = {"target": "y"} if model == "regression" else {}
        emtui.fit({"x": x, "y": y + shift}, model=model, k=1, **target).save(tmp_path / "fit.json")
        filled = emtui.load(tmp_path / "fit.json").infer({"x": [-50], "y": [None]}).filled[1, 0]
        assert lowest <= filled < lowest + 15


def test_counts_and_logs_are_not_cut():
    columns, options = sample("mixed", holes=True)
    fit = emtui.fit(columns, **options, k=1)
    assert np.nanmax(fit.infer().filled[2]) == pytest.approx(np.nanmean(columns["x2"]))
    sizes = [1.1, 1.2, 1.5, 30, 90, np.nan]
    fit = emtui.fit(sizes, model="gaussian", transform="log", k=1)
    assert fit.infer().filled[0, -1] == pytest.approx(np.nanmean(np.log(sizes)))
