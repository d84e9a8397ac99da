import io
import json
import pickle
import zipfile
from pathlib import Path

import openpyxl
import pytest

import emtui
from emtui.core.errors import InputError
from emtui.readers.reading import Reading
from emtui.readers.tables import read_bytes, read_table

RAW = Path(__file__).parents[1] / "raw"
NUMBERS = [["x", "y"], *([at + 0.5, at * at] for at in range(30))]
WORDS = [["pet", "home"], *([["cat", "flat"], ["dog", "farm"]] * 100)]
SUMMARY = [["cats", 100], ["dogs", 100]]
NOTES = [[f"Remark {letter}"] for letter in "abcdefghijkl"]


def workbook(hidden=(), merged=(), **sheets):
    book = openpyxl.Workbook()
    book.active.title = "Blank"
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def rows_of(table):
    return [table.cells(row) for row in range(len(table))]


def test_a_hidden_sheet_is_read_only_by_name():
    path = RAW / "hidden-sheet.xlsx"
    assert rows_of(read_table(path)) == rows_of(read_table(RAW / "measurements.clean.csv"))
    assert len(read_table(path, Reading(sheet="Lookup"))) == 30


@pytest.mark.parametrize(
    ("other", "data"), [(SUMMARY, WORDS), (SUMMARY, WORDS[:9]), (NOTES, NUMBERS[:4])]
)
def test_summaries_and_notes_are_passed_over(other, data):
    table = read_bytes(workbook(Other=other, Data=data), "a.xlsx")
    assert (table.names, len(table)) == (data[0], len(data) - 1)


def test_asks_if_two_sheets_could_be_the_data():
    data = workbook(Summary=SUMMARY, Sizes=NUMBERS, Pets=WORDS)
    with pytest.raises(InputError, match="'Sizes' and 'Pets'") as caught:
        read_bytes(data, "a.xlsx")
    answers = [read_bytes(data, "a.xlsx", Reading(**one.options)) for one in caught.value.choices]
    assert list(map(len, answers)) == [30, 200]


def test_asks_if_only_a_hidden_sheet_holds_anything():
    with pytest.raises(InputError, match="no visible sheet"):
        read_bytes(workbook(["Data"], Data=NUMBERS), "a.xlsx")


def test_merged_cells_are_filled_down_and_named():
    rows = [["Plots"], ["site", "x", "y"], [], ["north", 1.5, 2], [None, 2.5, 3], ["south", 3.5]]
    merged = ["A1:C1", "A2:A3", "B2:B3", "C2:C3", "A4:A5", "B6:C6"]
    table = read_bytes(workbook(merged=merged, Data=rows), "a.xlsx")
    assert table.names == ["site", "x", "y"]
    assert rows_of(table) == [["north", "1.5", "2"], ["north", "2.5", "3"], ["south", "3.5", ""]]
    assert table.notes[1] == "In the merged cells A4:A5, each row takes the value."
    assert table.notes[2].startswith("In the merged cells B6:C6, only the first column")


def with_formulas(stored=b"<v/>"):
    rows = [["x", "y", "twice"], [1.5, 2, "=2*A2"], [2.5, 4, "=2*A3"], ["=A2+A3", 6, "=2*A4"]]
    source = zipfile.ZipFile(io.BytesIO(workbook(Data=rows)))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            text = source.read(name).replace(b"<v />", b"<v/>").replace(b"<v></v>", b"<v/>")
            archive.writestr(name, text.replace(b"<v/>", stored))
    return file.getvalue()


@pytest.mark.parametrize("stored", [b"<v/>", b"", b"<v>0</v>"])
def test_a_formula_that_was_never_calculated_faults_its_column(stored):
    x, y, twice = pickle.loads(pickle.dumps(read_bytes(with_formulas(stored), "a.xlsx"))).columns
    assert str(x.fault).startswith("row 3, column x: the formula has no stored value")
    assert str(twice.fault).startswith("row 1, column twice")
    assert y.fault is None
    table = read_bytes(with_formulas(stored), "a.xlsx", Reading(**x.fault.choices[0].options))
    assert [(each.missing, each.fault) for each in table.columns] == [
        (1, None),
        (0, None),
        (3, None),
    ]


def test_a_formula_with_a_value_or_in_the_totals_stops_nothing():
    assert rows_of(read_bytes(with_formulas(b"<v>7</v>"), "a.xlsx"))[2] == ["7", "6", "7"]
    rows = [["site", "x"], ["a", 1.5], ["b", 2.5], ["c", 4], ["Total", "=SUM(B2:B4)"]]
    table = read_bytes(workbook(Data=rows), "a.xlsx")
    assert (len(table), table.columns[1].fault) == (3, None)


def test_a_saved_fit_reopens_on_the_sheet_that_it_was_fitted_to(tmp_path):
    (book := tmp_path / "a.xlsx").write_bytes((RAW / "hidden-sheet.xlsx").read_bytes())
    emtui.fit(book, k=1).save(path := tmp_path / "fit.json")
    assert len(emtui.load(path).predict()) == 160
    # The first release took the hidden sheet, and did not record it.
    emtui.fit(book, k=1, sheet="Lookup").save(path)
    saved = json.loads(path.read_text("utf-8"))
    for part in ("source", "asked", "options"):
        del saved[part]["sheet"]
    path.write_text(json.dumps(saved), "utf-8")
    emtui.load(path).save(path)
    assert len(emtui.load(path).predict()) == 30
