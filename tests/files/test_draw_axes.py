import numpy as np
import pytest

from emtui.core.views import Chart, Series
from emtui.render.axes import chart_axes


def y_axis(*values, kind="line", most=6):
    series = Series(kind, np.arange(len(values), dtype=float), np.array(values, dtype=float))
    return chart_axes(Chart("", (series,)), 6, most)[1]


def labels(axis):
    return [label for _, label in axis.ticks]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ((-0.1, 0.3), ["-0.1", "0", "0.1", "0.2", "0.3"]),
        ((0, 3e-27), ["0", "1e-27", "2e-27", "3e-27"]),
        ((1e100, 4e100), ["1e100", "2e100", "3e100", "4e100"]),
        ((0, np.nan, np.inf, 3), ["0", "1", "2", "3"]),
        ((-10, -10), ["-11", "-10.5", "-10", "-9.5", "-9"]),
        ((), ["0", "0.2", "0.4", "0.6", "0.8", "1"]),
    ],
)
def test_ticks_are_round_and_short(values, expected):
    assert labels(y_axis(*values)) == expected


def test_a_narrow_range_far_from_zero_counts_from_a_named_value():
    axis = y_axis(-1234567.89, -1234567.855)
    assert axis.caption == "from -1234567.89"
    assert labels(axis) == ["+0", "+0.01", "+0.02", "+0.03"]
    assert axis.ticks[2][0] == -1234567.87


def test_every_range_gets_distinct_ticks_inside_it():
    random = np.random.default_rng(0)
    for _ in range(500):
        low = random.normal() * 10.0 ** random.integers(-200, 200)
        most = int(random.integers(2, 9))
        axis = y_axis(low, low + abs(low) * 10 ** random.uniform(-17, 3), most=most)
        assert 2 <= len(set(labels(axis))) == len(axis.ticks) <= most
        assert all(axis.low <= at <= axis.high for at, _ in axis.ticks)


def test_bars_rise_from_zero():
    assert y_axis(5, 6, kind="bars").low == 0


def test_counts_get_whole_ticks():
    x, _ = chart_axes(Chart("", x_range=(0, 2), whole_x=True), 9, 9)
    assert labels(x) == ["0", "1", "2"]


def test_y_fits_only_what_the_x_range_shows():
    series = Series("line", np.array([0.0, 1, 50]), np.array([0.0, 1, 1000]))
    assert chart_axes(Chart("", (series,), x_range=(0, 1)), 6, 6)[1].high < 2
