"""Densities against SciPy's, and what is particular to mixed columns, censoring and membership."""

import csv

import numpy as np
import pytest
from samples import EVERY_KIND, sample
from scipy import special, stats

import emtui

DENSITIES = {
    "lognormal": lambda p: stats.lognorm(p["log_sds"], scale=np.exp(p["log_means"])),
    "gamma": lambda p: stats.gamma(p["shapes"], scale=p["scales"]),
    "exponential": lambda p: stats.expon(scale=1 / p["rates"]),
    "weibull": lambda p: stats.weibull_min(p["shapes"], scale=p["scales"]),
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def total(weights, logs):
    return special.logsumexp(np.log(weights) + logs, -1).sum()


@pytest.mark.parametrize("model", DENSITIES)
def test_amounts_and_their_censoring_agree_with_scipy(rng, model):
    times, limits = rng.gamma(3, np.repeat([1, 9], 100)), rng.exponential(60, 200)
    rows = {"time": np.minimum(times, limits), "died": times <= limits}
    for options in ({}, {"event": "died"}):
        fit = emtui.fit(rows, model=model, k=2, columns="time", n_init=1, **options)
        groups, x = DENSITIES[model](fit.params), rows["time"][:, None]
        observed = rows["died"][:, None] | (not options)
        logs = np.where(observed, groups.logpdf(x), groups.logsf(x))
        assert fit.log_likelihood == pytest.approx(total(fit.params["weights"], logs), abs=1e-8)
        assert fit.group_means["time"] == pytest.approx(groups.mean())


@pytest.mark.parametrize("size", [0.5, 1500, 3000, 1e6])
def test_a_negative_binomial_agrees_with_scipy_up_to_the_poisson(rng, size):
    counts, start = rng.poisson(7, 50), {"means": 6, "sizes": size}
    fit = emtui.fit(counts, model="negative-binomial", k=1, start=start, max_iter=0)
    expected = stats.nbinom.logpmf(counts, size, size / (size + 6)).sum()
    assert fit.log_likelihood == pytest.approx(expected, abs=1e-6)


def test_students_t_integrates_missing_cells_out(rng):
    x = rng.standard_t(4, (150, 1)) * rng.normal(size=(150, 3)) + np.repeat([[0], [9]], 75, 0)
    x[:30, 0] = x[20:50, 2] = np.nan
    fit = emtui.fit(x, model="student", k=2, n_init=1)
    means, scales, degrees = (fit.params[name] for name in list(fit.params)[1:])
    logs = [
        [
            stats.multivariate_t(mean[seen], scale[seen][:, seen], degrees).logpdf(row[seen])
            for mean, scale in zip(means, scales, strict=True)
        ]
        for row, seen in zip(x, ~np.isnan(x), strict=True)
    ]
    assert fit.log_likelihood == pytest.approx(total(fit.params["weights"], np.array(logs)))


def test_one_mixed_group_is_the_sum_of_its_columns_alone():
    columns, options = sample("mixed", rows=200, holes=True)
    alone = [
        emtui.fit(columns, model="mixed", k=1, columns=[name], kind={name: kind}).log_likelihood
        for name, kind in zip(columns, EVERY_KIND, strict=True)
    ]
    fit = emtui.fit(columns, **options, k=1)
    assert fit.log_likelihood == pytest.approx(sum(alone), abs=1e-4)
    assert {"means", "student_means", "rates", "exponential_rates"} <= fit.params.keys()


@pytest.mark.parametrize("model", ["mixed", "student"])
def test_a_result_serves_as_a_start(model):
    columns, options = sample(model)
    fit = emtui.fit(columns, **options, k=2)
    again = emtui.fit(columns, **options, start=fit.params, max_iter=0)
    assert again.log_likelihood == pytest.approx(fit.log_likelihood)


def test_a_point_mass_keeps_the_zeros_from_capturing_a_group(rng):
    group = np.repeat([0, 1], 200)
    debt = rng.lognormal(8, 1, 400) * (rng.random(400) < np.where(group, 0.5, 0.004))
    rows = {"age": rng.normal(30 + 25 * group, 4), "debt": debt}
    rows["debt"][[0, -1]] = np.nan
    fit = emtui.fit(rows, k=2, kind="age=gaussian, debt=point-mass")
    assert fit.provenance.options.kind["debt"] == "lognormal@0"
    assert (fit.sizes, fit.warnings) == (pytest.approx([200, 200], abs=2), [])
    shares = fit.params["point_masses"]["debt"]
    assert shares == pytest.approx([1, 0.5], abs=0.08)
    spread = np.exp(fit.params["log_means"]["debt"] + fit.params["log_sds"]["debt"] ** 2 / 2)
    assert fit.infer().filled[1, -1] == pytest.approx((1 - shares[1]) * spread[1], rel=1e-3)


def test_a_zero_class_is_named_and_takes_only_zeros(tmp_path):
    fit = emtui.fit("articles")
    assert fit.groups == ["A", "B", "zero"]
    assert fit.params["weights"].sum() + fit.params["zero_weight"] == pytest.approx(1)
    fit.write_rows(tmp_path / "rows.csv")
    rows = list(csv.DictReader((tmp_path / "rows.csv").open(encoding="utf-8")))
    assert {row["articles"] for row in rows if float(row["p_zero"])} == {"0"}
    assert sum(float(row["p_zero"]) for row in rows) == pytest.approx(fit.sizes[2])


def test_odds_ratios_with_known_labels_are_those_of_the_cross_table(rng):
    town = np.repeat(["east", "west", "east", "west"], [30, 10, 20, 40])
    rows = {"x": rng.normal(size=100), "town": town, "kind": np.repeat(["a", "b"], [40, 60])}
    fit = emtui.fit(rows, columns="x", labels="kind", covariates="town", errors=True)
    assert fit.odds_ratios == {"town=west": pytest.approx([1, 30 * 40 / (10 * 20)])}
    error = np.sqrt(1 / 30 + 1 / 10 + 1 / 20 + 1 / 40)  # Woolf's
    assert fit.standard_errors["weight_coefficients"][1, 0] == pytest.approx(error, rel=1e-3)
    assert f"{6 * np.exp(1.959964 * error):.2f}" in fit.summary()


def test_new_rows_take_their_weights_from_their_own_covariates():
    fit = emtui.fit("articles-by-mentor")
    shares = fit.responsibilities({"articles": [2, 2], "mentor": [0, 30], "female": [1, 1]})
    odds = shares[:, 1] / shares[:, 0]
    assert odds[1] / odds[0] == pytest.approx(fit.odds_ratios["mentor"][1] ** 30)


def test_a_subject_is_one_member_wherever_its_rows_lie(rng):
    who = rng.permutation(np.arange(30_000) // 6)  # several batches of them
    x = rng.normal(who % 2 * 1.5, size=(12, len(who))).T
    rows = {**{f"x{j}": x[:, j] for j in range(12)}, "who": who}
    fit = emtui.fit(rows, model="gaussian", covariance="diag", k=2, subject="who", n_init=1)
    sds = np.sqrt(fit.params["covariances"].diagonal(0, 1, 2))
    logs = stats.norm.logpdf(x[:, None], fit.params["means"], sds).sum(2)
    by_subject = np.array([np.bincount(who, own) for own in logs.T]).T
    assert fit.log_likelihood == pytest.approx(total(fit.params["weights"], by_subject))
    assert (fit.predict() == who % 2).all()


def test_a_row_that_is_left_out_says_nothing_of_its_subject(rng):
    who = np.arange(300) // 3
    x = rng.normal(size=300)
    rows = {"n": rng.poisson(np.exp(1 + x / 2)) * (who % 3 > 0), "x": x, "who": who}
    fit = emtui.fit(rows, target="n", subject="who", zero_inflated=True, k=1)
    alone = fit.responsibilities({"n": [0, 0], "x": [0.5, 1], "who": [1, 1]})
    beside = fit.responsibilities({"n": [0, 0, 9], "x": [0.5, 1, None], "who": [1, 1, 1]})
    assert alone[0, 1] > 0.9
    assert beside[:2] == pytest.approx(alone)


@pytest.mark.parametrize("model", ["regression", "poisson-regression", "logistic-regression"])
def test_a_text_predictor_is_its_indicators_and_is_kept_for_new_rows(rng, model, tmp_path):
    columns, options = sample(model, rows=150)
    columns["arm"] = arm = rng.choice(["a", "b", "c"], 150)
    coded = columns | {"b": 1.0 * (arm == "b"), "c": 1.0 * (arm == "c")}
    by_hand = emtui.fit(coded, **options | {"columns": "x0,b,c"}, k=1)
    emtui.fit(columns, **options | {"columns": "x0,arm"}, k=1).save(tmp_path / "fit.json")
    fit, only_c = (
        emtui.load(tmp_path / "fit.json"),
        {x: own[arm == "c"] for x, own in coded.items()},
    )
    assert fit.params["coefficients"] == pytest.approx(by_hand.params["coefficients"])
    assert fit.score(only_c) == pytest.approx(by_hand.score(only_c))
    with pytest.warns(UserWarning, match="column arm: d is a level that the fit never saw"):
        fit.score(columns | {"arm": np.full(150, "d")})


def test_a_target_of_two_words_is_a_failure_and_a_success(rng):
    x = rng.normal(size=200)
    won = x + rng.logistic(size=200) > 0
    settings = {"model": "logistic-regression", "k": 1, "target": "y"}
    worded = emtui.fit({"x": x, "y": np.where(won, "yes", "no")}, **settings)
    plain = emtui.fit({"x": x, "y": 1.0 * won}, **settings)
    assert worded.params["coefficients"] == pytest.approx(plain.params["coefficients"])
    new = {"x": [-2.0, 3.0]}
    said, chances = worded.to_frame(new), np.array(plain.to_frame(new)["y_filled"])
    assert [*said["y_filled"]] == ["no", "yes"]
    assert [*said["y_chance"]] == pytest.approx([1 - chances[0], chances[1]])


def test_covariates_predict_a_target_for_rows_that_cannot_be_scored(rng):
    x, z = rng.normal(size=(2, 200))
    rows = {"x": x, "z": z, "y": x + 20 * (z + rng.logistic(size=200) / 3 > 0) + rng.random(200)}
    fit = emtui.fit(rows, target="y", columns="x", covariates="z", k=2)
    filled = fit.to_frame({"x": [0.0, 0.0], "z": [-4.0, 4.0]})["y_filled"]
    assert [*filled] == pytest.approx([0.5, 20.5], abs=0.2)


def test_events_may_be_words(rng):
    times, seen = rng.exponential(size=100), rng.random(100) < 0.7
    fits = [
        emtui.fit({"t": times, "e": events}, event="e", k=1)
        for events in (1.0 * seen, np.where(seen, "Dead", "alive"))
    ]
    assert fits[0].log_likelihood == fits[1].log_likelihood


@pytest.mark.parametrize(
    ("cell", "options", "words"),
    [
        (-1, {"model": "gamma"}, "row 3, column x: -1 is negative.*--model gaussian"),
        (0, {"model": "lognormal"}, "row 3, column x: 0 is not above.*--kind x=lognormal@0"),
        (1.5, {"model": "negative-binomial"}, "row 3, column x: 1.5 is not a whole.*gaussian"),
        (1.5, {"model": "mixed", "kind": "x=poisson"}, "row 3, column x: 1.5.*--kind x=gaussian"),
        (3, {"model": "weibull", "event": "y"}, "row 2, column y: 2 does not say if"),
        (3, {"model": "logistic-regression", "target": "y"}, "row 2, column y: 2 is more.*poisson"),
        (3, {"model": "gaussian", "subject": "who", "covariates": "y"}, "row 2, column y: 2 diff"),
        (3, {"kind": "x=poisson@0"}, "for counts with many zeros, use negative-binomial"),
        (3, {"kind": "x=bell"}, "kind must be one of gaussian, student"),
        (3, {"kind": "x"}, "kind must look like visits=poisson"),
    ],
)
def test_refusals_name_the_cell_and_what_could_take_it(cell, options, words):
    rows = {"x": [4, 9, cell, 7, 2, 8], "y": [1, 2, 0, 1, 1, 0], "who": [1, 1, 2, 2, 3, 3]}
    with pytest.raises(emtui.InputError, match=words):
        emtui.fit(rows, columns="x", k=1, **options)
