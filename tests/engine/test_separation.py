"""ICL, entropy and the smallest group, against posteriors worked out here."""

import numpy as np
import pytest
from samples import posed, variants, varied
from scipy import special, stats

import emtui
from emtui.catalog import MODELS, applies

COUNTED = [
    (model, extra)
    for model, extra in variants()
    if applies("k", MODELS[model]) and "covariance" not in extra
]


def assert_rated_as(fit, log_joint):
    """`log_joint` is classes x members."""
    shares = special.softmax(log_joint, 0)
    entropy = 1 - stats.entropy(shares).mean() / np.log(len(shares))
    assert fit.icl == pytest.approx(fit.bic - 2 * np.log(shares.max(0)).sum(), abs=1e-7)
    assert fit.entropy == pytest.approx(entropy, abs=1e-9)


def row_of(fit):
    own = (fit.k, fit.provenance.options.covariance)
    return next(row for row in fit.sweep if (row["k"], row.get("covariance")) == own)


def test_a_gaussian_mixture():
    fit, x = emtui.fit("faithful", k=3), posed("faithful").data.values.T
    groups = zip(*fit.params.values(), strict=True)
    logs = [np.log(w) + stats.multivariate_normal(mean, cov).logpdf(x) for w, mean, cov in groups]
    assert_rated_as(fit, logs)


def test_the_zero_class_is_one_of_the_classes():
    (counts,) = posed("articles").data.values
    for k in (1, 2):
        fit = emtui.fit("articles", k=k)
        weights, rates = np.ravel(fit.params["weights"]), np.ravel(fit.params["rates"])
        logs = np.log(weights)[:, None] + stats.poisson.logpmf(counts, rates[:, None])
        zero = np.where(counts == 0, np.log(fit.params["zero_weight"]), -np.inf)
        assert_rated_as(fit, [*logs, zero])


def test_a_subject_counts_once():
    rng = np.random.default_rng(0)
    who = rng.integers(40, size=150)
    counts = rng.poisson(3 + 2 * (who % 2))
    fit = emtui.fit({"n": counts, "who": who}, model="poisson", k=2, subject="who")
    logs = stats.poisson.logpmf(counts, fit.params["rates"][:, None])
    by_subject = np.array([logs[:, who == each].sum(1) for each in np.unique(who)]).T
    assert_rated_as(fit, by_subject + np.log(fit.params["weights"])[:, None])


def test_a_step_is_rated_given_the_whole_series():
    fit, (counts,) = emtui.fit("earthquakes"), posed("earthquakes").data.values
    emitted = stats.poisson.pmf(counts[:, None], fit.params["rates"])
    moves, before, after = fit.params["transitions"], [fit.params["initial"] * emitted[0]], [[1, 1]]
    for ahead, behind in zip(emitted[1:], emitted[:0:-1], strict=True):
        before.append(before[-1] @ moves * ahead)
        after.insert(0, moves @ (behind * after[0]))
    assert_rated_as(fit, (np.log(before) + np.log(after)).T)


def test_a_row_of_weight_three_counts_as_three_rows():
    rng = np.random.default_rng(0)
    x, times = rng.normal(size=90) + 3 * (np.arange(90) % 2), rng.integers(4, size=90)
    same = {"model": "gaussian", "k": range(2, 3), "covariance": "full", "tol": 1e-11}
    weighted = emtui.fit({"x": x, "times": times}, row_weights="times", **same)
    repeated = emtui.fit({"x": x.repeat(times)}, **same)
    assert (weighted.icl, weighted.entropy) == pytest.approx((repeated.icl, repeated.entropy), 1e-4)
    for key in ("icl", "entropy", "smallest"):
        assert weighted.sweep[0][key] == pytest.approx(repeated.sweep[0][key], 1e-4)


@pytest.mark.parametrize(("model", "extra"), COUNTED, ids=str)
def test_a_row_of_the_sweep_agrees_with_its_finished_fit(model, extra):
    columns, options = varied(model, extra, holes=True)
    fit = emtui.fit(columns, **options, k=range(2, 3), n_init=1, max_iter=5)
    row, rated = row_of(fit), not (MODELS[model].structure.k_assumed or "e_step" in extra)
    assert (fit.icl is not None, fit.entropy is not None) == (rated, rated)
    assert (row["icl"], row["entropy"]) == pytest.approx((fit.icl, fit.entropy), abs=1e-6)
    assert row["smallest"] == pytest.approx(min(fit.sizes[:2]) / sum(fit.sizes))


def test_one_group_has_no_entropy_and_an_item_model_has_no_groups():
    one, items = emtui.fit("faithful", k=1).to_dict(), emtui.fit("lsat").to_dict()
    assert (one["icl"], one["entropy"]) == (one["bic"], None)
    assert (items["icl"], items["entropy"]) == (None, None)


def test_after_a_sample_the_winner_is_exact_and_the_others_are_close():
    rng = np.random.default_rng(0)
    x = rng.normal(size=60_000) + np.array([0, 3, 6])[np.arange(60_000) % 3]
    fit = emtui.fit({"x": x}, model="gaussian", k=range(2, 4), covariance="tied")
    two = emtui.fit({"x": x}, model="gaussian", k=2, covariance="tied")
    assert fit.sweep[1]["icl"] == pytest.approx(fit.icl, abs=1e-6)
    assert fit.sweep[0]["entropy"] == pytest.approx(two.entropy, abs=0.02)
