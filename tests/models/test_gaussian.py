import numpy as np
import pytest
from samples import posed
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from threadpoolctl import threadpool_limits

import emtui
from emtui.engine.params import shown
from emtui.engine.starting import first_start
from emtui.families.gaussian import full
from emtui.families.gaussian.conditional import Conditional


def blobs(rows, d, seed=0, apart=3.0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, d)) @ rng.normal(size=(d, d)) + apart * rng.integers(
        3, size=(rows, 1)
    )


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "spherical"])
@pytest.mark.parametrize(("rows", "holes", "apart"), [(60, 0.3, 3), (3000, 0, 3), (3000, 0, 1e5)])
def test_log_likelihood_matches_scipy(covariance, rows, holes, apart):
    x = blobs(rows, 4, apart=apart)
    x[:, 1:][np.random.default_rng(1).random((rows, 3)) < holes] = np.nan
    problem = posed(x, k=3, covariance=covariance)
    params = first_start(problem.model, problem.options)
    weights, means, covariances = shown(problem.model.blocks, params).values()
    expected = 0.0
    for seen in np.unique(~np.isnan(x), axis=0):
        cells = x[(np.isnan(x) != seen).all(1)][:, seen]
        logs = [
            np.atleast_1d(multivariate_normal(mean[seen], matrix[np.ix_(seen, seen)]).logpdf(cells))
            for mean, matrix in zip(means, covariances, strict=True)
        ]
        expected += logsumexp(logs, 0, weights[:, None]).sum()
    assert problem.model.e_step(params).score == pytest.approx(expected, rel=1e-11)


def test_a_filled_cell_has_its_conditional_mean_and_spread():
    x = blobs(50, 3)
    x[0, :2] = np.nan
    result = emtui.fit(x, k=1)
    mean, matrix, inference = (
        result.params["means"][0],
        result.params["covariances"][0],
        result.infer(),
    )
    slopes = matrix[:2, 2] / matrix[2, 2]
    np.testing.assert_allclose(inference.filled[:2, 0], mean[:2] + slopes * (x[0, 2] - mean[2]))
    np.testing.assert_allclose(
        inference.spread[:2, 0] ** 2, matrix.diagonal()[:2] - slopes * matrix[:2, 2]
    )


def test_one_line_is_least_squares():
    x = blobs(200, 3)
    result = emtui.fit(dict(zip("aby", x.T, strict=True)), target="y", k=1)
    solution, squares, *_ = np.linalg.lstsq(np.column_stack([np.ones(200), x[:, :2]]), x[:, 2])
    np.testing.assert_allclose(
        [*result.params["intercepts"], *result.params["coefficients"][0]], solution
    )
    np.testing.assert_allclose(result.params["variances"], squares / 200)


@pytest.mark.parametrize("model", ["gaussian", "hmm-gaussian", "kmeans"])
def test_the_answer_is_the_same_on_any_number_of_cores(model):
    x, traces = blobs(120_000, 2), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            traces.append(emtui.fit(x, model=model, k=4, n_init=1, max_iter=3, tol=0).trace)
    assert traces[0] == traces[1]


def test_some_known_labels_name_the_groups():
    x = np.random.default_rng(0).normal(size=200) + 6 * (np.arange(200) < 50)
    known = ["high"] * 3 + [None] * 194 + ["low"] * 3
    result = emtui.fit({"x": x, "kind": known}, labels="kind")
    assert result.groups == ["high", "low"]
    np.testing.assert_allclose(result.params["means"][:, 0], [6, 0], atol=0.3)
    assert (result.responsibilities()[:3, 0] == 1).all()


@pytest.mark.parametrize("covariance", ["full", "tied"])
def test_both_kernels_for_missing_cells_take_the_same_step(covariance, monkeypatch):
    x = blobs(400, 12)
    x[np.random.default_rng(1).random(x.shape) < 0.3] = np.nan
    settings = {"k": 2, "covariance": covariance, "n_init": 1, "tol": 0, "max_iter": 3}
    quick = emtui.fit(x, **settings, accelerate="none")
    assert isinstance(quick.problem().model.family.kernel(quick.provenance.state, 0), Conditional)
    monkeypatch.setattr(full, "MOST_INFLATION", 0)
    careful = emtui.fit(x, **settings, accelerate="none")
    np.testing.assert_allclose(quick.trace, careful.trace, rtol=1e-10)
    np.testing.assert_allclose(quick.params["covariances"], careful.params["covariances"], 1e-7)
