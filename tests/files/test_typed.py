import numpy as np
import pytest

from emtui.core.errors import InputError
from emtui.readers.frames import as_table
from emtui.readers.reading import Reading
from emtui.readers.tables import read_text
from emtui.readers.typed import parse_row, row_text, with_row, without_row

BIRDS = as_table({"mass": [0.1 + 0.2, None, 1e22], "kind": ['tern, "arctic"', "gull", None]})


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("HTTHH", {"heads": "3", "flips": "5"}),
        (" h t t ", {"heads": "1", "flips": "3"}),
        ("7 / 10", {"heads": "7", "flips": "10"}),
        ("-2.5", {"x": "-2.5"}),
        ("1 2  red", {"x1": "1", "x2": "2", "x3": "red"}),
        ("1, dark red", {"x1": "1", "x2": "dark red"}),
    ],
)
def test_a_first_row_names_the_columns(text, cells):
    assert parse_row(text, None) == cells


@pytest.mark.parametrize(
    ("text", "table", "words"),
    [
        ("  ", None, "empty"),
        ("11/10", None, "11 heads in 10 flips"),
        ("1", BIRDS, "1 value and a row needs 2"),
        ("HTT", BIRDS, "1 value"),
        ("heavy gull", BIRDS, "column mass: 'heavy'"),
        ("1e999 gull", BIRDS, "not a number"),
        ("1,200; gull", BIRDS, "decimals or thousands"),
        ('1, "gull', BIRDS, "quote"),
    ],
)
def test_a_bad_row_is_refused(text, table, words):
    with pytest.raises(InputError, match=words):
        parse_row(text, table)


def test_coins_are_added_replaced_and_removed_without_touching_the_original():
    first = with_row(with_row(None, 0, "HTTHH"), 1, "7/10")
    edited = with_row(first, 0, "2 4")
    assert [row_text(first, at) for at in range(2)] == ["3/5", "7/10"]
    assert [row_text(edited, at) for at in range(2)] == ["2/4", "7/10"]
    assert without_row(edited, 0).cells(0) == ["7", "10"]
    assert with_row(without_row(without_row(edited, 0), 0), 0, "T").cells(0) == ["0", "1"]


@pytest.mark.parametrize("index", range(3))
def test_retyping_a_row_changes_nothing(index):
    again = with_row(BIRDS, index, row_text(BIRDS, index))
    for before, after in zip(BIRDS.columns, again.columns, strict=True):
        np.testing.assert_array_equal(after.values, before.values)
        assert after.levels == before.levels


def test_levels_stay_sorted_and_in_use():
    table = without_row(with_row(BIRDS, 3, "2,5; auk"), 0)
    assert table.columns[1].levels == ("auk", "gull")
    assert [table.cells(at) for at in (0, 2)] == [["", "gull"], ["2.5", "auk"]]


def test_a_column_of_symbols_takes_h_as_a_symbol():
    assert parse_row("H", as_table({"side": ["H", "T"]})) == {"side": "H"}


@pytest.mark.parametrize(
    "table",
    [
        read_text("x\n1.5\n<0.5\n3.5\n4.5\n1e999\n6.5\n"),
        read_text("x\n1.5\n2,5\n3.5\n4.5\noops\nskip\n", reading=Reading(";", missing=("skip",))),
        as_table({"x": [1.5, "oops", 3.5, 4.5, float("inf"), None]}),
    ],
)
def test_a_fault_goes_with_the_last_bad_cell(table):
    assert with_row(table, 0, "1").columns[0].fault is table.columns[0].fault is not None
    corrected, shortened = with_row(table, 1, "2.5"), without_row(table, 1)
    assert str(corrected.columns[0].fault).startswith("row 5, column x")
    assert str(shortened.columns[0].fault).startswith("row 4, column x")
    assert with_row(corrected, 4, "NA").columns[0].fault is None
    assert without_row(shortened, 3).columns[0].fault is None
