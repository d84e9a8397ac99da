"""Parquet files."""

import datetime
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import emtui
from emtui.core.errors import InputError
from emtui.readers.dates import holds_dates
from emtui.readers.reading import Reading
from emtui.readers.tables import read_bytes, read_table


@pytest.fixture
def path(tmp_path):
    columns = {
        "x": [1.5, None, -99, 2.5, 8, 9.5],
        "kind": ["a", "b", None, "a", "b", "a"],
        "day": [datetime.date(2024, 1, day) for day in range(1, 7)],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    return tmp_path / "a.parquet"


def test_columns_keep_their_kinds(path):
    x, kind, day = read_table(path, Reading(missing=("-99",))).columns
    np.testing.assert_array_equal(x.values, [1.5, np.nan, np.nan, 2.5, 8, 9.5])
    assert (kind.levels, kind.missing, holds_dates(day)) == (("a", "b"), 1, True)


def test_a_saved_fit_finds_its_file(path, tmp_path):
    fit = emtui.fit(path, columns=["x"], k=1)
    fit.save(tmp_path / "fit.json")
    assert emtui.load(tmp_path / "fit.json").score() == pytest.approx(fit.log_likelihood)


def test_without_pyarrow_the_extra_is_named(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"install emtui\[parquet\]"):
        read_table(path)


def test_a_damaged_file_is_refused(path):
    data = path.read_bytes()
    for damaged in (data[:-20], data[:40] + data[-8:], data[:8] + bytes(90) + data[98:]):
        with pytest.raises(InputError, match="a damaged Parquet file"):
            read_bytes(damaged, "a.parquet")
