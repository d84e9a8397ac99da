"""The bootstrap test of k against k − 1, and the tables that it draws."""

import numpy as np
import pytest
from samples import posed, variants, varied

import emtui
from emtui.catalog import MODELS, applies
from emtui.core.errors import InputError
from emtui.engine.watch import Watcher
from emtui.fits.fitting import fit_source
from emtui.problem import bootstrap
from emtui.problem.replicates import replicate, unfolded
from emtui.readers.sources import open_source

TESTABLE = [
    (model, extra)
    for model, extra in variants()
    if applies("test_k", MODELS[model]) and not {"covariance", "e_step"} & set(extra)
]


def p_values(fit):
    return {row["k"]: row["p_value"] for row in fit.sweep}


def drawn_from(fit, count):
    model, rng = fit.problem().model, np.random.default_rng(0)
    return np.array([replicate(model, fit.provenance.state, rng).values for _ in range(count)])


@pytest.mark.long_study
def test_it_finds_the_three_classes_of_carcinoma_and_no_fourth():
    fit = emtui.fit("carcinoma", k="2-4", test_k=True)
    found = p_values(fit)
    assert (found[2], found[3]) == (0.01, 0.01)
    assert found[4] > 0.05
    assert "3 groups fit better than 2 (p = 0.01), and 4 groups fit no better" in fit.summary()


@pytest.mark.long_study
def test_with_no_extra_group_p_values_are_spread_evenly():
    tables = np.random.default_rng(0).normal(size=(20, 60))
    fits = (
        emtui.fit(x, model="gaussian", k=2, test_k=True, seed=at, n_init=1)
        for at, x in enumerate(tables)
    )
    found = np.array([p_values(fit)[2] for fit in fits])
    assert (found <= 0.05).sum() <= 3
    assert 0.3 < found.mean() < 0.75


def test_a_given_k_is_tested_against_one_fewer_and_is_kept():
    plain, fit = (emtui.fit("london-deaths", k=3, test_k=asked) for asked in (False, True))
    assert (fit.k, fit.bic, fit.sweep[1]["bic"]) == (3, plain.bic, plain.bic)
    assert p_values(fit)[2] is None
    assert p_values(fit)[3] > 0.5
    assert not any("No p-value" in note for note in fit.notes)


def test_a_seed_repeats_it_and_a_saved_fit_keeps_it(tmp_path):
    fit, again = (emtui.fit("one-bell", k="1-2", test_k=True, seed=4) for _ in range(2))
    fit.save(tmp_path / "fit.json")
    loaded = emtui.load(tmp_path / "fit.json")
    assert 0 < p_values(fit)[2] <= 1
    assert fit.sweep == again.sweep == loaded.sweep
    assert (loaded.icl, loaded.summary()) == (fit.icl, fit.summary())


@pytest.mark.parametrize(("model", "extra"), TESTABLE, ids=str)
def test_every_model_with_a_likelihood_is_tested(model, extra, monkeypatch):
    monkeypatch.setattr(bootstrap, "MOST_REPLICATES", 1)
    columns, options = varied(model, extra, holes=True)
    fit = emtui.fit(columns, **options, k=2, n_init=1, max_iter=10, test_k=True)
    assert p_values(fit)[2] in (0.5, 1)
    data = fit.problem().data
    (values,), given = drawn_from(fit, 1), np.ones(len(data.values), bool)
    given[data.explained] = False
    scored = ~np.isnan(data.values[given]).any(0)  # a row without its predictors has no density
    assert (np.isnan(values) == np.isnan(data.values))[:, scored].all()
    if "event" not in extra:
        np.testing.assert_array_equal(values[given], data.values[given])


def test_after_a_sample_the_statistic_comes_from_all_the_rows(monkeypatch):
    monkeypatch.setattr(bootstrap, "MOST_REPLICATES", 3)
    x = np.random.default_rng(0).normal(3 * (np.arange(20_000) % 2))
    assert p_values(emtui.fit(x, model="gaussian", k=2, test_k=True))[2] == 0.25


def test_a_subject_draws_one_group_by_its_covariates():
    rng = np.random.default_rng(0)
    who = rng.permutation(np.arange(300) // 3)
    high = (rng.random(100) < np.where(np.arange(100) % 2, 0.9, 0.1))[who]
    columns = {"x": rng.normal(50 * high), "who": who, "odd": who % 2}
    fit = emtui.fit(columns, model="gaussian", k=2, columns="x", subject="who", covariates="odd")
    drawn = drawn_from(fit, 100)[:, 0] > 25
    by_subject = drawn[:, who.argsort()].reshape(100, 100, 3)
    assert (by_subject == by_subject[..., :1]).all()
    for odd in (0, 1):
        own = who % 2 == odd
        assert drawn[:, own].mean() == pytest.approx(high[own].mean(), abs=0.02)


def test_each_sequence_begins_anew_and_follows_its_own_time():
    rng = np.random.default_rng(0)
    series, step = np.divmod(rng.permutation(200), 20)
    columns = {"x": rng.normal(50 * (step >= 10)), "series": series, "step": step}
    fit = emtui.fit(columns, model="hmm-gaussian", k=2, columns="x", sequence="series", time="step")
    high = drawn_from(fit, 20)[:, 0, np.lexsort([step, series])].reshape(200, 20) > 25
    assert not high[:, 0].any()
    assert (np.diff(1 * high) >= 0).all()
    assert high[:, -1].mean() == pytest.approx(1 - 0.9**19, abs=0.08)


def test_replicates_are_censored_as_often_as_the_data():
    rng = np.random.default_rng(0)
    times, limits = rng.exponential(1, (2, 2000))
    columns = {"t": np.minimum(times, limits), "seen": 1 * (times < limits)}
    fit = emtui.fit(columns, model="exponential", k=1, columns="t", event="seen")
    drawn = drawn_from(fit, 10)
    assert drawn[:, 1].mean() == pytest.approx(columns["seen"].mean(), abs=0.02)
    assert drawn[:, 0].mean() == pytest.approx(columns["t"].mean(), abs=0.02)


def test_replicates_have_the_zero_class():
    fit = emtui.fit("articles")
    zeros = (fit.problem().data.values == 0).mean()
    assert (drawn_from(fit, 20) == 0).mean() == pytest.approx(zeros, abs=0.01)


@pytest.mark.parametrize(
    "options",
    [
        {"model": "poisson"},
        {"model": "poisson", "subject": "who"},
        {"model": "hmm-poisson", "sequence": "who"},
        {"model": "hmm-poisson"},
    ],
    ids=str,
)
def test_unfolded_rows_have_the_likelihood_of_the_weighted_ones(options):
    who = np.arange(40) % 8
    times = who % 4 if len(options) > 1 else np.full(40, 3)
    columns = {"n": np.random.default_rng(0).poisson(2 + 3 * (who % 2)), "who": who, "w": times}
    problem = posed(columns, k=2, columns="n", row_weights="w", **options)
    rows = unfolded(problem.data, problem.spec.structure.chained)
    (params,) = problem.model.starts(np.random.default_rng(0), [0])
    score = problem.rebuilt(problem.options, rows).model.log_likelihood(params)
    assert (len(rows), rows.weights) == (times.sum(), None)
    assert score == pytest.approx(problem.model.log_likelihood(params))


def test_a_stop_keeps_the_fit_and_the_finished_tests():
    class Stopping(Watcher):
        def halted(self):
            if self.text == "k = 3 against 2, replicate 2 of up to 99":
                self.stop.set()
            return super().halted()

    fit = fit_source(open_source("london-deaths", {"k": "1-4", "test_k": True}), Stopping())
    assert p_values(fit) == {1: None, 2: 0.01, 3: None, 4: None}
    assert any(note.startswith("No p-value for k = 3 and 4") for note in fit.notes)
    assert "stopped-early" not in [warning["kind"] for warning in fit.warnings]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ("iris-kmeans", {}, "does not apply to kmeans"),
        ("lsat", {}, "does not apply to irt-2pl"),
        ("austen", {}, "does not apply to lda"),
        ("faithful", {"k": 1}, "no smaller k"),
        ("faithful", {"e_step": "hard"}, "does not maximise the likelihood"),
        ("faithful", {"fix": "weights"}, "leave out --fix"),
        ("iris", {"labels": "species"}, "leave out --labels"),
        ({"x": [1, 2, 4], "w": [1, 2.5, 3]}, {"row_weights": "w"}, "not whole numbers"),
        ({"x": [1, 2, 4], "w": [1, 2, 1e8]}, {"row_weights": "w"}, "over 5,000,000 rows"),
    ],
    ids=str,
)
def test_it_is_refused_where_it_has_no_meaning(data, options, cause):
    with pytest.raises(InputError, match=cause):
        emtui.fit(data, test_k=True, **options)
