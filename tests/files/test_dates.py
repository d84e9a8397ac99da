"""Columns of dates, in text and in numbers."""

import datetime

import numpy as np
import pytest

from emtui.core.table import Column
from emtui.readers.dates import as_times, holds_dates
from emtui.readers.frames import as_table

RNG = np.random.default_rng(0)


def column(cells, name="x") -> Column:
    return as_table({name: cells}).columns[0]


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        ("2021-03-14", "2021-03-14"),
        ("2021/3/14 9:05", "2021-03-14T09:05"),
        ("2021-03-14T09:05:07.250Z", "2021-03-14T09:05:07"),
        ("2021-03-14 09:05:07-05:30", "2021-03-14T14:35:07"),
        ("20210314T090507", "2021-03-14T09:05:07"),
        ("14/03/2021", "2021-03-14"),
        ("3/14/21 12:05 AM", "2021-03-14T00:05"),
        ("3/14/2021 1:05:00 pm", "2021-03-14T13:05"),
        ("4.3.2021", "2021-03-04"),
        ("04.03.98", "1998-03-04"),
        ("14-Mar-21", "2021-03-14"),
        ("14MAR2021", "2021-03-14"),
        ("Sunday, March 14th, 2021", "2021-03-14"),
        ("Sun, 14 Mar 2021 09:05:07 GMT", "2021-03-14T09:05:07"),
        ("14. März 2021", "2021-03-14"),
        ("14 de agosto de 2021", "2021-08-14"),
        ("2021年3月14日", "2021-03-14"),
        ("March 2021", "2021-03-01"),
        ("Mar-21", "2021-03-01"),
        ("2021-03", "2021-03-01"),
        ("2021M03", "2021-03-01"),
        ("2021Q3", "2021-07-01"),
        ("Q3 2021", "2021-07-01"),
        ("2021-W10", "2021-03-08"),
        (datetime.date(2021, 3, 14), "2021-03-14"),
        (datetime.datetime(2021, 3, 14, 9, tzinfo=datetime.UTC), "2021-03-14T09:00"),
    ],
)
def test_spellings(cell, time):
    times = as_times(column([cell, None]))
    assert times.dtype == "M8[s]"
    assert times[0] == np.datetime64(time)
    assert np.isnat(times[1])


@pytest.mark.parametrize(
    "cells",
    [["yes", "no"], ["1.2.10", "1.3.11"], ["2011-12", "2012-13"], ["12:30"], ["2021-02-30"], [""]],
)
def test_other_text_is_not_dates(cells):
    assert not holds_dates(column(cells))
    assert as_times(column(cells)) is None


def test_the_whole_column_decides_the_order_of_day_and_month():
    for last, first in (("13/02/2024", "2024-02-01"), ("02/13/2024", "2024-01-02")):
        dates = column(["01/02/2024", last])
        assert as_times(dates)[0] == np.datetime64(first)


def test_a_series_with_two_digit_years_stays_in_order():
    years = range(1960, 2021)
    times = as_times(column([f"25/11/{year % 100:02}" for year in years]))
    assert times.astype("M8[Y]").astype(str).tolist() == list(map(str, years))


def test_numbers_that_are_dates_need_no_name():
    days = np.datetime64("2022-10-01") + np.arange(60).astype("m8[D]")
    digits = [int(str(day).replace("-", "")) for day in days]
    assert (as_times(column(digits)) == days).all()
    seconds = 1_690_000_000 + RNG.integers(0, 10**7, 200)
    for unit in (1, 1000):
        assert (as_times(column(seconds * unit)).astype(int) == seconds).all()


@pytest.mark.parametrize(
    "values",
    [
        RNG.normal(1.5e9, 1e7, 200),
        RNG.uniform(1e9, 2e9, 200),
        np.sort(RNG.lognormal(21, 0.1, 200)),
        1.3e9 * 1.001 ** np.arange(60),
        RNG.uniform(1.9e7, 2.05e7, 200),
        RNG.uniform(190_000, 205_000, 200),
    ],
)
def test_large_measurements_are_not_dates(values):
    assert not holds_dates(column(values.round()))


def test_a_name_settles_what_values_leave_open():
    seconds = RNG.uniform(1e9, 2e9, 50).round()
    assert holds_dates(column(seconds, "createdAt"))
    assert not holds_dates(column(RNG.uniform(1, 90, 50), "time"))
    assert as_times(column([44256, 44257], "date"))[0] == np.datetime64("2021-03-01")
    assert not holds_dates(column([44256, 44257], "sales to date"))
