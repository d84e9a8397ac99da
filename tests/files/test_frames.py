import numpy as np
import pandas as pd
import polars as pl
import pytest
from samples import cause_of
from scipy import sparse

from emtui.core.errors import InputError
from emtui.readers.frames import as_table
from emtui.reports.table_summary import describe

C1, C2 = "column 1", "column 2"
COLUMNS = {"x": [1.5, None], "n": [None, 2], "ok": [True, None], "kind": [None, "b"]}
SHOWN = {"x": ["1.5", ""], "n": ["", "2"], "ok": ["1", ""], "kind": ["", "b"]}
SQUARE = {C1: ["1", "0"], C2: ["0", "4"]}


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (COLUMNS, SHOWN),
        (pd.DataFrame(COLUMNS), SHOWN),
        (pd.DataFrame(COLUMNS).convert_dtypes(), SHOWN),
        (pd.DataFrame(COLUMNS).astype({"kind": "category"}), SHOWN),
        (pl.DataFrame(COLUMNS), SHOWN),
        (pl.DataFrame(COLUMNS).cast({"kind": pl.Categorical}), SHOWN),
        ([{"x": 1.5, "ok": True}, {"n": 2, "kind": "b"}], SHOWN),
        ([[1, 0], [0, 4]], SQUARE),
        (np.array([[1, 0], [0, 4]]), SQUARE),
        (pd.DataFrame([[1, 0], [0, 4]]), SQUARE),
        (sparse.csr_matrix([[1, 0], [0, 4]]), SQUARE),
        (sparse.dok_array(np.array([[1, 0], [0, 4]])), SQUARE),
        (np.array([True, False]), {C1: ["1", "0"]}),
        (range(2), {C1: ["0", "1"]}),
        (["b", None, "a"], {C1: ["b", "", "a"]}),
        ([1, 2, "3+"], {C1: ["1", "2", "3+"]}),
        (pd.Series([1, pd.NA], name="n"), {"n": ["1", ""]}),
        (pd.Series([pd.NaT, 2.5]), {C1: ["", "2.5"]}),
        (pd.Series(pd.to_timedelta([90, None], unit="s")), {C1: ["90", ""]}),
        (np.array(["2020-01-02", "NaT"], "datetime64[D]"), {C1: ["2020-01-02", ""]}),
        (pl.Series("n", [1, None]), {"n": ["1", ""]}),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {"a": ["1"], "a (2)": ["2"]}),
        (np.array([(1, b"u")], [("n", int), ("s", "S1")]), {"n": ["1"], "s": ["u"]}),
        (np.ma.array([[1, 2], [3, 4]], mask=[[0, 1], [0, 0]]), {C1: ["1", "3"], C2: ["", "4"]}),
        (np.ma.array(["a", "b"], mask=[1, 0]), {C1: ["", "b"]}),
    ],
)
def test_takes(data, expected):
    table = as_table(data)
    assert {c.name: [c.name_of(value) for value in c.values] for c in table.columns} == expected
    assert not any(column.fault for column in table.columns)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([[1, 2], [3]], "ragged"),
        ([[1], 2], "ragged"),
        ({"x": [1, 2], "y": [1]}, "ragged"),
        ([1, [2]], "not_a_table"),
        (np.zeros((2, 2, 2)), "not_a_table"),
        ([[[1]], [[2]]], "not_a_table"),
        ({"x": 1}, "not_a_table"),
        (np.array([1j]), "not_a_table"),
        (3.5, "not_a_table"),
        ([], "empty"),
        (np.zeros((0, 2)), "empty"),
        (sparse.coo_array((10**6, 10**4)), "too_large"),
    ],
)
def test_refuses(data, cause):
    with pytest.raises(InputError) as caught:
        as_table(data)
    assert cause_of(caught.value) == cause


def test_floats_are_not_copied():
    data = np.arange(6.0).reshape(3, 2)
    assert all(np.shares_memory(column.values, data) for column in as_table(data).columns)


def test_an_infinity_or_a_stray_word_faults_its_column_and_leaves_the_data_alone():
    data = np.array([[1, 2], [3, -np.inf]])
    sound, faulty = as_table(data).columns
    assert sound.fault is None
    assert str(faulty.fault).startswith("row 2, column 2: '-inf'")
    assert data[1, 1] == -np.inf
    assert "row 3, column x: '<1'" in str(as_table({"x": [1.5, 2.5, "<1"]}).columns[0].fault)


def test_describe():
    table = as_table({"x": [1e308, 1e308, None], "blank": [None] * 3, "kind": list("bab")})
    assert table.columns[2].levels == ("a", "b")
    assert describe(table) == {
        "rows": 3,
        "columns": [
            {"name": "x", "kind": "number", "missing": 1, "mean": 1e308},
            {"name": "blank", "kind": "number", "missing": 3, "mean": None},
            {"name": "kind", "kind": "text", "missing": 0, "mean": None},
        ],
        "notes": [],
    }
