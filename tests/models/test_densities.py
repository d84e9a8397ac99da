"""Each row's log density against SciPy, its percentile, and which rows are unusual."""

import numpy as np
import pytest
from samples import posed, variants, varied
from scipy import stats
from scipy.special import expit, logsumexp

import emtui
from emtui.problem import by_row
from emtui.problem.comparable import comparable

UNSHAPED = [(model, extra) for model, extra in variants() if "covariance" not in extra]


def logs_of(fit, *rows):
    return fit.infer(*rows).log_density


def percentiles(fit, *rows):
    found = comparable(fit.problem(*rows), fit.provenance.state, logs_of(fit, *rows))
    return fit.provenance.densities.percentiles(found)


@pytest.mark.parametrize("holes", [False, True])
@pytest.mark.parametrize(("model", "extra"), UNSHAPED, ids=str)
def test_log_densities_sum_to_the_log_likelihood(model, extra, holes):
    columns, options = varied(model, extra, holes=holes)
    fit = emtui.fit(columns, **options, n_init=1, max_iter=3, k=posed(columns, **options).k)
    if fit.log_likelihood is None:
        assert logs_of(fit) is None and fit.unusual_rows is None
    else:
        assert np.nansum(logs_of(fit)) == pytest.approx(fit.log_likelihood, rel=1e-9)
        # With subjects, the sample puts lone zeros among other counts, which are unusual.
        assert fit.n_unusual <= 1 or {"subject", "zero_inflated"} <= {*extra}


def test_gaussian_rows_have_the_density_of_their_seen_cells():
    fit = emtui.fit("airquality", model="gaussian", k=2, n_init=2)
    groups = [*zip(*map(fit.params.get, ("weights", "means", "covariances")), strict=True)]
    for row, found in zip(fit.problem().data.values.T, logs_of(fit), strict=True):
        s = ~np.isnan(row)
        each = [w * stats.multivariate_normal.pdf(row[s], m[s], c[s][:, s]) for w, m, c in groups]
        assert found == pytest.approx(np.log(sum(each)), abs=1e-8)


@pytest.mark.parametrize("transitions", [[[0.9, 0.1], [0.2, 0.8]], [[1, 0], [0.3, 0.7]]])
def test_a_step_is_scored_given_the_steps_before_it(transitions):
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.where(np.arange(900) // 50 % 2, 20, 3))
    series = np.arange(900) // 700
    start = {"initial": [0.4, 0.6], "transitions": transitions, "rates": [3, 20]}
    fit = emtui.fit(counts, model="hmm-poisson", sequence=series, start=start, fix=[*start])
    expected = []
    with np.errstate(divide="ignore"):
        moves = np.log(transitions)
    for step, count in enumerate(counts):
        if step in (0, 700):
            ahead = np.log(start["initial"])
        joint = ahead + stats.poisson.logpmf(count, start["rates"])
        expected.append(logsumexp(joint))
        ahead = logsumexp((joint - expected[-1])[:, None] + moves, 0)
    np.testing.assert_allclose(logs_of(fit), expected, atol=1e-8)


def test_a_row_is_scored_given_its_subjects_earlier_rows():
    rng = np.random.default_rng(0)
    who = rng.integers(20, size=120)
    counts = rng.poisson(3 + 4 * (who % 2))
    fit = emtui.fit({"n": counts, "who": who}, model="poisson", subject="who", k=2)
    chances, expected = np.tile(fit.params["weights"], (20, 1)), []
    for subject, count in zip(who, counts, strict=True):
        joint = chances[subject] * stats.poisson.pmf(count, fit.params["rates"])
        chances[subject] = joint / joint.sum()
        expected.append(np.log(joint.sum()))
    np.testing.assert_allclose(logs_of(fit), expected, atol=1e-9)


def test_answers_are_scored_over_all_abilities():
    columns, options = varied("irt-2pl", {}, rows=400)
    fit, abilities = emtui.fit(columns, **options), np.linspace(-8, 8, 801)
    right = expit(fit.params["discriminations"] * (abilities[:, None] - fit.params["difficulties"]))
    answers = np.array([*columns.values()]).T[:, None]
    joint = stats.bernoulli.pmf(answers, right).prod(2) * stats.norm.pdf(abilities)
    np.testing.assert_allclose(logs_of(fit), np.log(np.trapezoid(joint, abilities)), atol=1e-5)


@pytest.mark.parametrize(("rows", "error"), [(200, 1e-5), (5000, 0.25)])
def test_a_percentile_is_the_weighted_share_of_lower_densities(rows, error):
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=rows).round(2), rng.integers(1, 9, rows)
    fit = emtui.fit(x, model="gaussian", k=1, row_weights=weights)
    logs = logs_of(fit).round(9)
    exact = 100 * ((logs < logs[:, None]) @ weights) / weights.sum()
    np.testing.assert_allclose(percentiles(fit), exact, atol=error)


@pytest.mark.parametrize("width", [4, 12])
@pytest.mark.parametrize("unit", [1e-4, 1e4])
def test_missing_cells_make_a_row_neither_typical_nor_unusual(width, unit):
    rng = np.random.default_rng(0)
    rows = unit * (rng.normal(size=(9000, width)) + 3 * rng.normal(size=(9000, 1)))
    rows[:3000, :2], rows[7, 2] = np.nan, 40 * unit
    fit = emtui.fit(rows, model="gaussian", k=1)
    assert abs(percentiles(fit)[:3000].mean() - 50) < 5 and fit.unusual_rows == [8]


def test_a_penguin_of_50_kg_is_the_one_unusual_row():
    measured = ["bill_length", "bill_depth", "flipper", "mass"]
    clean = emtui.fit("penguins", columns=measured, k=3)
    data = clean.problem().data
    columns = dict(zip(data.columns, data.values.copy(), strict=True))
    columns["mass"][99] = 50_000
    assert clean.unusual_rows == []
    for k in (1, 3):
        fit = emtui.fit(columns, model="gaussian", k=k)
        assert (fit.unusual_rows, fit.n_unusual) == ([100], 1)


@pytest.mark.parametrize("model", ["gaussian", "binomial", "categorical", "irt-2pl", "kmeans"])
def test_a_long_table_goes_through_in_pieces_to_the_same_end(model, monkeypatch):
    columns, options = varied(model, {}, holes=True)
    fit = emtui.fit(columns, **options, n_init=1, max_iter=3, k=posed(columns, **options).k)
    whole = by_row.by_row(fit.problem(), fit.provenance.state)
    monkeypatch.setattr(by_row, "_NUMBERS_AT_ONCE", 50)
    pieces = by_row.by_row(fit.problem(), {**fit.provenance.state})
    assert pieces.whole is None and pieces.labels.tolist() == whole.labels.tolist()
    for name in ("largest", "entropies", "log_density")[: 2 + fit.problem().model.has_density]:
        np.testing.assert_allclose(getattr(pieces, name), getattr(whole, name), atol=1e-12)


def test_a_saved_fit_places_new_rows_as_before(tmp_path):
    fit, rows = emtui.fit("faithful", k=2), [[3.6, 79], [3.0, np.nan], [9, 9]]
    fit.save(tmp_path / "fit.json")
    found = percentiles(emtui.load(tmp_path / "fit.json"), rows)
    assert found.tolist() == percentiles(fit, rows).tolist() and found[0] > found[1] > found[2] == 0
