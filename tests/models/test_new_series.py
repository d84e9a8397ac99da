"""Which state a hidden Markov model's new rows begin in."""

import json

import numpy as np
import pytest
from samples import TESTS
from scipy.stats import norm

import emtui

RNG = np.random.default_rng(0)
STATES = np.cumsum(RNG.random(240) < 0.08) % 2
FLOW = RNG.normal(1.5 * STATES)
DAYS = np.busday_offset("2021-01-04", np.arange(240)).astype(str)


def reloaded(fit, folder):
    fit.save(folder / "fit.json")
    return emtui.load(folder / "fit.json")


def forward(fit, initial, values):
    means, sds = fit.params["means"][:, 0], np.sqrt(fit.params["covariances"][:, 0, 0])
    alpha = initial * norm.pdf(values[0], means, sds)
    for value in values[1:]:
        alpha = alpha @ fit.params["transitions"] * norm.pdf(value, means, sds)
    return np.log(alpha.sum())


def test_a_low_flow_is_not_put_in_the_state_that_the_nile_began_in():
    fit = emtui.fit("nile")
    low, high = np.argsort(fit.params["means"][:, 0])
    assert fit.responsibilities({"flow": [700]})[0, low] > 0.99
    assert fit.predict({"flow": [1200] * 6}).tolist() == [high] * 6


def test_new_rows_begin_at_the_long_run_shares(tmp_path):
    fit = emtui.fit(TESTS / "raw" / "apply-first-step.csv", model="hmm-gaussian", k=2)
    rows = TESTS / "raw" / "apply-first-step.score.csv"
    for each in (fit, reloaded(fit, tmp_path)):
        assert each.predict(rows).tolist() == [1] * 6
        assert each.score(rows) == pytest.approx(-9.025, abs=1e-3)


@pytest.mark.parametrize("times", [np.arange(1900, 2140), DAYS], ids=["years", "weekdays"])
@pytest.mark.parametrize("cut", [230, 232])  # the first falls over a weekend
def test_rows_that_follow_in_time_continue_the_series(times, cut, tmp_path):
    old, new = ({"when": times[part], "x": FLOW[part]} for part in (slice(cut), slice(cut, None)))
    fit = emtui.fit(old, k=2, model="hmm-gaussian", columns="x")
    expected = forward(fit, fit.params["initial"], FLOW) - fit.log_likelihood
    assert fit.score(new) == pytest.approx(expected, abs=1e-8)
    assert reloaded(fit, tmp_path).score(new) == pytest.approx(expected, abs=1e-8)


def test_a_gap_in_time_lets_the_chain_move_on():
    fit = emtui.fit({"t": np.arange(240), "x": FLOW}, k=2, model="hmm-gaussian", columns="x")
    ahead = fit.responsibilities()[-1] @ np.linalg.matrix_power(fit.params["transitions"], 5)
    new = {"t": [244, 245], "x": [0.7, 0.9]}
    assert fit.score(new) == pytest.approx(forward(fit, ahead, new["x"]))
    assert fit.score({**new, "t": [0, 1]}) == pytest.approx(fit.score({"x": new["x"]}))


def test_each_sequence_goes_on_from_its_own_end(tmp_path):
    panel = {"who": np.tile(["Ann", "Bo", "Cy"], 80), "t": np.arange(240) // 3}
    panel["x"] = FLOW.reshape(3, 80).T.ravel()
    fit = emtui.fit(panel, k=2, model="hmm-gaussian", columns="x", sequence="who")
    means, sds = fit.params["means"][:, 0], np.sqrt(fit.params["covariances"][:, 0, 0])
    joint = fit.responsibilities()[[-1, -3]] @ fit.params["transitions"] * norm.pdf(0.7, means, sds)
    found = reloaded(fit, tmp_path).responsibilities(
        {"who": ["Cy", "Ann"], "t": [80, 80], "x": [0.7, 0.7]}
    )
    np.testing.assert_allclose(found, joint / joint.sum(1, keepdims=True))


def test_many_series_show_how_a_new_one_begins():
    x = RNG.normal(np.tile([0, 0, 0, 4, 4, 4], 50))
    fit = emtui.fit({"x": x, "run": np.arange(300) // 6}, k=2, model="hmm-gaussian", sequence="run")
    assert fit.responsibilities({"x": [2.0], "run": [99]})[0, 0] > 0.9


def test_the_fitted_rows_keep_their_own_beginning(tmp_path):
    fit = emtui.fit(FLOW, k=2, model="hmm-gaussian")
    assert reloaded(fit, tmp_path).score(FLOW) == pytest.approx(fit.log_likelihood, abs=1e-9)


def test_a_damaged_end_is_refused(tmp_path):
    reloaded(emtui.fit("nile"), tmp_path)
    saved = json.loads((tmp_path / "fit.json").read_text("utf-8"))
    saved["series"]["last"][""].pop()
    (tmp_path / "fit.json").write_text(json.dumps(saved), "utf-8")
    with pytest.raises(emtui.InputError, match="damaged"):
        emtui.load(tmp_path / "fit.json")
