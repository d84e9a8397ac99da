"""Columns that would only cut the rows into slices, and their look-alikes that hold groups."""

import numpy as np
import pytest
from samples import posed

import emtui

N = 200
RNG = np.random.default_rng(3)
GROUP = np.arange(N) % 2
SIZES = dict(zip(["wing", "tail"], RNG.normal(20 + 5 * GROUP, 1, (2, N)), strict=True))
CLOCKS = [f"{x // 60}:{x % 60:02}" for x in RNG.integers(8 * 60, 17 * 60, N)]
MONTHS, DAYS = RNG.integers(1, 13, N), RNG.integers(1, 32, N)
DATES = [str(np.datetime64("2020-01-01") + np.timedelta64(x, "D")) for x in range(N)]
PRICES = 100 * np.exp(RNG.normal(0.004, 0.01, N).cumsum())


def answers(count, rows=N):
    rng = np.random.default_rng(count)
    return {f"q{at}": rng.choice(["yes", "no"], rows) for at in range(count)}


def modelled(columns):
    return {*posed(columns).options.columns}


def test_a_day_and_a_clock_time_are_dates_only_beside_one():
    dated = {"Month": MONTHS, "Day": DAYS, "CaptureTime": ["9.12", *CLOCKS[1:]]}
    assert modelled({**dated, **SIZES}) == {*SIZES}
    assert modelled({"Day": DAYS, "LapTime": CLOCKS, **SIZES}) == {"Day", "LapTime", *SIZES}
    laps = [f"1:{x:02}" for x in RNG.integers(60, size=N)]
    assert "LapTime" in modelled({"Month": MONTHS, "LapTime": laps, **SIZES})


def test_a_lone_number_beside_a_survey_describes_its_classes():
    problem = posed({"age": RNG.integers(18, 90, N), **answers(4)})
    assert (problem.options.model, problem.described) == ("categorical", ("age",))


def test_of_two_near_copies_one_is_modelled_as_independent():
    near = SIZES["wing"] + RNG.normal(0, 0.9, N)
    assert modelled({"wing": SIZES["wing"], "near": near, **answers(3)}) == {"wing", *answers(3)}


@pytest.mark.parametrize(("apart", "others"), [(0, {"q0", "q1"}), (4, set())])
def test_measurements_without_groups_do_not_push_out_the_rest(apart, others):
    a, b, c = np.random.default_rng(0).normal(50, 1, (3, 2000))
    columns = {"a": a + apart * (np.arange(2000) % 2), "b": b, "c": c, **answers(2, 2000)}
    assert modelled(columns) == {"a", "b", "c", *others}


def test_a_drifting_series_is_fitted_by_its_changes(tmp_path):
    columns = {"date": DATES, "close": PRICES}
    fit = emtui.fit(columns, k=1)
    assert fit.params["means"].item() == pytest.approx(np.diff(np.log(PRICES)).mean(), rel=1e-3)
    assert any("--transform none" in note for note in fit.notes)
    fit.save(tmp_path / "fit.json")
    assert emtui.load(tmp_path / "fit.json").provenance.options.model == "hmm-gaussian"


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"date": DATES, "close": PRICES}, {"transform": "none"}),
        ({"date": DATES, "close": PRICES}, {"model": "gaussian"}),
        ({"date": DATES, "close": PRICES, **SIZES}, {}),
        ({"date": DATES, "level": RNG.normal(50 + 9 * (np.arange(N) > 90))}, {}),
        ({"close": np.sort(PRICES)}, {}),
    ],
)
def test_other_rows_keep_their_values(columns, options):
    settled = posed(columns, **options).options
    assert not settled.time and "returns" not in str(settled.transform)


def test_a_length_that_is_mostly_rounded_to_whole_units_is_a_measurement():
    halves = np.round(2 * np.random.default_rng(0).normal(27, 2, N).clip(23, 31)) / 2
    chest = np.where(np.arange(N) % 3, np.floor(halves), halves)
    assert "chest" in modelled({"chest": chest, **SIZES})
