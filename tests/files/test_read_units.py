"""Money, percentages and durations, and words that only look missing."""

import csv
import datetime
import io
import pickle

import numpy as np
import openpyxl
import pytest

from emtui.core.errors import InputError
from emtui.core.notes import unquoted
from emtui.readers.reading import Reading
from emtui.readers.sources import open_source
from emtui.readers.tables import read_bytes, read_text
from emtui.readers.typed import row_text, with_row

PRICES = [f"${price}.50" for price in range(20)]


def table_of(cells, **options):
    text = io.StringIO()
    csv.writer(text).writerows([["x", "n"], *([cell, 7] for cell in cells)])
    return read_text(text.getvalue(), "a.csv", Reading(**options))


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["$899.68", "$2,106.17", "NA", "12"], [899.68, 2106.17, np.nan, 12], "$"),
        (["-$5", "$-6", "($7.50)", "$(8)", " $ -   "], [-5, -6, -7.5, -8, 0], "$"),
        (["$1,200", "$980"], [1200, 980], "$"),
        (["1.234,50 €", "12,00\u00a0€", "3€"], [1234.5, 12, 3], "€"),
        (["€110.5M", "€565K", "€0"], [110.5e6, 565e3, 0], "€"),
        (["R$ 5,25", "R$ 1.000,00"], [5.25, 1000], "R$"),
        (["CHF 1'200.50", "CHF 3"], [1200.5, 3], "CHF"),
        (["1 200 kr", "35 kr."], [1200, 35], "kr"),
        (["Rs. 250", "Rs.90"], [250, 90], "Rs"),
        (["500円", "1200円"], [500, 1200], "円"),
        (["8.4%", "-31.2 %", "0", "+2%"], [8.4, -31.2, 0, 2], "%"),
        (["8,4 %", "1,250 %"], [8.4, 1.25], "%"),
        (["0", "0", "0", "0.0", "$4.50"], [0, 0, 0, 0, 4.5], "$"),
        (["24:41", "1:02:03", "0:59.5", "75:00"], [1481, 3723, 59.5, 4500], "seconds"),
        (["1h 20m", "45m", "2h", "1h5m30s"], [4800, 2700, 7200, 3930], "seconds"),
        (["90 min", "1.5 hours", "2 days"], [5400, 5400, 172_800], "seconds"),
        (["39.1 mm", "40mm", "0"], [39.1, 40, 0], "mm"),
        (["-3,5 °C", "21 °C"], [-3.5, 21], "°C"),
        (["PT1H20M", "PT45S"], [4800, 45], "seconds"),
        (["1 day, 2:00:00", "0 days 00:00:05"], [93_600, 5], "seconds"),
    ],
)
def test_units_are_read(cells, values, unit):
    table = table_of(cells)
    column = table.columns[0]
    assert (column.levels, column.fault, column.unit) == (None, None, unit)
    np.testing.assert_array_equal(column.values, values)
    assert table.notes[-1].startswith(f"Read column x as numbers in {unit}")
    assert [row[0].strip() for row in table.rows()] == [cell.strip() for cell in cells]


@pytest.mark.parametrize(
    "cells",
    [
        ["5m", "12m"],
        ["1980s", "1990s"],
        ["2D", "3D"],
        ["P1D", "P2D"],
        ["RM101", "RM102"],
        ["$", "$$", "$$$"],
        ["$10-$20", "$20-$30"],
        ["$10", "$20", "$10", "$50 or more"],
        ["3:1", "2:0"],
    ],
)
def test_labels_stay_text(cells):
    assert table_of(cells).columns[0].levels == tuple(sorted(set(cells)))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["$5", "€6", "$7"], "row 2, column x: '€6' is in € and most of the column is in $"),
        ([*PRICES, "ask"], "row 21, column x: 'ask' is not a number in $"),
        ([*(f"{n}%" for n in range(20)), "0.5"], "'0.5' is not a number in %"),
        (["1.200 €", "980 €"], "is '1.200' 1.2 or 1200?"),
        (["$1.50", "$2,5", "$3.25"], "'$2,5' does not fit the column's decimal point"),
    ],
)
def test_a_doubtful_cell_stops_the_fits_that_use_it(cells, message):
    assert message in str(table_of(cells).columns[0].fault)


def test_options_settle_doubtful_cells():
    assert table_of(["1.200 €", "980 €"], decimal=",").columns[0].values.tolist() == [1200, 980]
    column = table_of([*PRICES, "ask"], missing=("ask", "0.5")).columns[0]
    assert (column.fault, column.missing) == (None, 2)


@pytest.mark.parametrize(
    ("text", "name", "values"),
    [
        ("price\n$1,200.50\n$3.25\n$2,000.00", "price", [1200.5, 3.25, 2000]),
        ("$5\n$7\n$4", "column 1", [5, 7, 4]),
        ("Anteil\n8,4 %\n9,5 %\n1,0 %", "Anteil", [8.4, 9.5, 1]),
        ("lap time\n1h 20m 5s\n1h 2m 0s\n2h 0m 1s", "lap time", [4805, 3720, 7201]),
        ("Sales,\nby shop,\na,b\n$5,1%\n\n$7,2%\nTotal,3%", "a", [5, 7]),
        ("2019,2020\n$5,$6\n$7,$9", "2019", [5, 7]),
        ("25%,50%\n1.5,2\n3,4", "25%", [1.5, 3]),
    ],
)
def test_units_are_numbers_when_the_header_is_sought(text, name, values):
    column = read_text(text).columns[0]
    assert (column.name, column.values.tolist()) == (name, values)


def test_a_shared_note_quotes_no_cell():
    assert unquoted(table_of(PRICES).notes)[-1] == "Read column x as numbers in $."


def test_frames_and_workbooks_have_units_too():
    table = open_source({"x": ["$5.50", None, "$7"]}, {}).table
    np.testing.assert_array_equal(table.columns[0].values, [5.5, np.nan, 7])
    assert next(pickle.loads(pickle.dumps(table)).rows()) == ("$5.50",)
    book, file = openpyxl.Workbook(), io.BytesIO()
    for cell in ("lap", datetime.time(0, 24, 41), datetime.timedelta(hours=26)):
        book.active.append([cell])
    book.save(file)
    assert read_bytes(file.getvalue(), "a.xlsx").columns[0].values.tolist() == [1481, 93_600]


def test_a_typed_cell_may_have_the_unit_or_not():
    table = read_text("cost,share,lap\n$5.50,8%,1:05\n$7.25,9%,2:10")
    table = with_row(with_row(table, 0, "$6, 12, 90"), 1, "8, 3.5%, 1:00")
    assert [each.values.tolist() for each in table.columns] == [[6, 8], [12, 3.5], [90, 60]]
    assert row_text(table, 0) == "$6, 12 %, 90 seconds"
    with pytest.raises(InputError, match="'€6' is not in"):
        with_row(table, 0, "€6, 12, 90")


@pytest.mark.parametrize(
    ("cells", "options", "levels"),
    [
        (["Mild", "None", "NA", "nil"], {}, ("Mild", "None", "nil")),
        (["None", "None"], {}, ("None",)),
        (["1", "None", "2", "None"], {}, None),
        (["True", "None", "False"], {}, ("False", "True")),
        (["Mild", "None"], {"missing": "none"}, ("Mild",)),
        (["Mild", "None"], {"early": True}, ("Mild",)),
        (["EU", "NA", ""] * 9000, {"not_missing": "NA"}, ("EU", "NA")),
        (["1", "?", "2"], {"not_missing": "?"}, ("1", "2", "?")),
        (["1.5", "NA", "2.5"], {"not_missing": "NA"}, None),
        (["$5", "$7"], {"early": True}, ("$5", "$7")),
    ],
)
def test_which_words_are_answers(cells, options, levels):
    column = table_of(cells, **options).columns[0]
    assert (column.levels, column.fault) == (levels, None)


def test_none_among_numbers_gets_a_note():
    assert table_of(["1", "None", "2"]).notes[-1] == "In x, 'None' counts as missing."


def test_a_word_cannot_be_both_missing_and_not():
    with pytest.raises(InputError, match="both --missing and --not-missing"):
        Reading(missing=("NA",), not_missing=("na",))
