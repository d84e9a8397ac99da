"""Rows in any order, and with times absent, fit as the same series written out in full would."""

import csv

import numpy as np
import pytest
from samples import posed

import emtui

N = 120
RNG = np.random.default_rng(1)
Y = RNG.normal(5 * (np.cumsum(RNG.random(N) < 0.15) % 2))
DAY, MONTH, MINUTE, SECOND = (np.timedelta64(1, unit) for unit in "DMms")
DAYS = np.datetime64("2023-01-02") + DAY * np.arange(N)
SHUFFLED = RNG.permutation(N)
KEPT = np.flatnonzero(~np.isin(np.arange(N), [7, 8, 9, 40, 77, 78]))
HMM = {"model": "hmm-gaussian", "k": 2}


def text(dates):
    return [str(date) for date in dates]


@pytest.mark.parametrize("e_step", ["exact", "hard", "mean-field"])
def test_an_absent_day_is_an_empty_step(e_step):
    start = {"means": [0, 5], "covariances": 1, "transitions": [0.9, 0.1, 0.1, 0.9]}
    options = {**HMM, "e_step": e_step, "start": start, "accelerate": "none", "tol": 1e-10}
    full = emtui.fit({"y": np.where(np.isin(np.arange(N), KEPT), Y, np.nan)}, **options)
    rows = RNG.permutation(KEPT)
    fit = emtui.fit({"am": text(DAYS[rows]), "y": Y[rows]}, **options)
    assert fit.trace[-1] == pytest.approx(full.trace[-1], abs=1e-6)
    np.testing.assert_allclose(fit.responsibilities(), full.responsibilities()[rows], atol=1e-5)
    np.testing.assert_array_equal(fit.predict(), full.predict()[rows])
    assert sum(fit.sizes) == pytest.approx(fit.n) == len(KEPT)
    assert any("3 gaps" in note and "6 empty steps" in note for note in fit.notes)


@pytest.mark.parametrize(
    "times",
    [
        text(np.busday_offset("2023-01-02", np.arange(N))),
        text((np.datetime64("2000-02") + MONTH * np.arange(N)).astype("M8[D]") - DAY),
        text(np.datetime64("2000-01") + 3 * MONTH * np.arange(N)),
        text(np.datetime64("2023-01-02") + 7 * DAY * np.arange(N)),
        text(np.datetime64("2023-01-02T00:00") + 15 * MINUTE * np.arange(N)),
        [f"{1 + month % 12:02}/01/{2000 + month // 12}" for month in range(N)],
    ],
    ids=["business days", "month ends", "quarters", "weeks", "minutes", "month first"],
)
def test_the_calendar_makes_no_gaps(times):
    def steps(rows):
        data = posed({"on": [times[row] for row in rows], "y": Y[rows]}, **HMM).data
        return data.steps.tolist()

    assert steps(SHUFFLED) == SHUFFLED.tolist()
    assert steps(KEPT) == KEPT.tolist()


def test_uneven_times_only_order_the_rows():
    days = DAYS[0] + DAY * RNG.integers(1, 30, N).cumsum()
    problem = posed({"on": text(days[::-1]), "y": Y}, **HMM)
    assert problem.data.steps.tolist() == [*range(N)][::-1]
    assert "gaps of uneven length" in problem.notes[-1]


@pytest.mark.parametrize("times", [text(DAYS[:30]), [*range(1, 31)]], ids=["dates", "steps"])
def test_a_panel_is_found_in_any_order(times):
    who, when = np.repeat([*"pqrs"], 30), np.tile(times, 4)
    tidy = emtui.fit({"wer": who, "y": Y}, sequence="wer", **HMM)
    fit = emtui.fit({"wer": who[SHUFFLED], "wann": when[SHUFFLED], "y": Y[SHUFFLED]}, **HMM)
    assert (fit.provenance.options.sequence, fit.provenance.options.time) == ("wer", "wann")
    assert fit.log_likelihood == pytest.approx(tidy.log_likelihood, abs=1e-4)


def test_series_with_times_of_their_own():
    seconds = RNG.integers(1, 10**5, (4, 30)).cumsum(1).ravel()
    columns = {
        "wer": np.repeat([*"pqrs"], 30),
        "at": text(np.datetime64("2023-01-01T00:00:00") + SECOND * seconds),
    }
    assert posed({**columns, "y": Y}, **HMM).options.sequence == "wer"


def test_a_duration_named_time_is_no_order():
    problem = posed({"time": RNG.gamma(9, size=N), "y": Y}, **HMM)
    assert (problem.options.time, problem.options.columns) == (None, ("time", "y"))


@pytest.mark.parametrize(
    "columns",
    [
        {"born": text(DAYS[SHUFFLED]), "seen": text(RNG.permutation(DAYS))},
        {"on": text(RNG.choice(DAYS[:20], N)), "shop": RNG.choice([*"pq"], N)},
    ],
    ids=["two dates", "repeated dates"],
)
def test_an_open_order_is_asked_about_and_each_answer_settles_it(columns):
    with pytest.raises(emtui.InputError, match=r"--time.*--exclude") as raised:
        posed({**columns, "y": Y}, **HMM)
    settled = [posed({**columns, "y": Y}, **HMM, **each.options) for each in raised.value.choices]
    assert [each.data.steps is None for each in settled] == [False, False, True]


def test_months_under_an_unknown_name_are_not_taken_for_series():
    columns = {"vuosi": 2000 + np.arange(N) // 12, "kuukausi": 1 + np.arange(N) % 12, "y": Y}
    with pytest.raises(emtui.InputError, match="is each kuukausi a series") as raised:
        posed(columns, **HMM)
    settled = [posed(columns, **HMM, **each.options).options for each in raised.value.choices]
    assert [(x.sequence, x.columns) for x in settled] == [("kuukausi", ("y",)), (None, ("y",))]


def test_time_alone_asks_for_a_chain_and_other_models_only_point_to_it():
    columns = {"n": SHUFFLED**2, "y": Y}
    assert posed(columns, time="n").options.model == "hmm-gaussian"
    panel = {"wer": np.repeat([*"pqrs"], 30), "on": text(np.tile(DAYS[:30], 4)), "y": Y}
    assert "--sequence wer" in posed(panel).notes[-1]


def test_rows_are_written_in_the_order_of_the_file(tmp_path):
    tidy = emtui.fit({"y": Y}, **HMM)
    emtui.fit({"on": text(DAYS[SHUFFLED]), "y": Y[SHUFFLED]}, **HMM).save(tmp_path / "fit.json")
    emtui.load(tmp_path / "fit.json").write_rows(tmp_path / "rows.csv")
    rows = [*csv.DictReader((tmp_path / "rows.csv").read_text("utf-8").splitlines())]
    assert [row["on"] for row in rows] == text(DAYS[SHUFFLED])
    assert ["AB".index(row["state"]) for row in rows] == tidy.predict()[SHUFFLED].tolist()


def test_new_rows_keep_the_fitted_spacing_and_may_lack_the_time():
    fit = emtui.fit({"on": text(DAYS), "y": Y}, **HMM)
    later = fit.problem({"on": text(DAYS[-1] + DAY * np.array([6, 2, 4])), "y": Y[:3]})
    assert later.data.steps.tolist() == [4, 0, 2]
    ahead = fit.responsibilities()[-1] @ np.linalg.matrix_power(fit.params["transitions"], 2)
    np.testing.assert_allclose(later.data.initial[:, 0], ahead)
    assert fit.problem({"y": Y[:3]}).data.steps is None


@pytest.mark.parametrize("model", ["gaussian", "hmm-gaussian"])
def test_returns_follow_time_and_stay_within_a_series(model):
    prices = 100 * np.exp(RNG.normal(0, 0.01, (2, 60)).cumsum(1))
    columns = {
        "wer": np.repeat([*"pq"], 60),
        "on": np.tile(text(DAYS[:60]), 2),
        "p": prices.ravel(),
    }
    problem = posed(
        {x: own[SHUFFLED] for x, own in columns.items()}, model=model, transform="returns"
    )
    wanted = np.diff(np.log(prices), prepend=np.nan).ravel()
    np.testing.assert_allclose(problem.data.values, [wanted[SHUFFLED]])
    assert problem.notices == ()
