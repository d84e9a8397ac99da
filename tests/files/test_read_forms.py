"""The files kept in the repository, and other spellings of the bundled examples."""

import csv
import gzip
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from samples import cause_of

from emtui.core.errors import InputError
from emtui.readers.reading import Reading
from emtui.readers.tables import read_bytes, read_clean, read_documents, read_table
from emtui.reports.table_summary import describe

ROOT = Path(__file__).parents[2]
FORMS, HARD, EXAMPLES = ROOT / "tests/forms", ROOT / "tests/hard", ROOT / "data/examples"
EXPECTED = json.loads((FORMS / "expected.json").read_text(encoding="utf-8"))


def usable(table):
    for column in table.columns:
        if column.fault:
            raise column.fault
    return table


def rows_of(path):
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines()))


def assert_holds(table, names, rows):
    assert table.names == names
    for column, cells in zip(table.columns, zip(*rows, strict=True), strict=True):
        try:
            numbers = [float(cell or "nan") for cell in cells]
        except ValueError:
            assert [column.name_of(value) for value in column.values] == list(cells)
            assert list(column.levels) == sorted(column.levels)
        else:
            assert column.kind == "number"
            np.testing.assert_array_equal(column.values, numbers)


@pytest.mark.parametrize("name", EXPECTED)
def test_each_form_reads_or_is_refused_as_expected(name):
    expected = EXPECTED[name]
    if "refuse" in expected:
        with pytest.raises(InputError) as caught:
            usable(read_table(FORMS / name))
        assert cause_of(caught.value) == expected["refuse"]
        assert all(words in str(caught.value) for words in expected["mentions"])
        return
    table = usable(read_table(FORMS / name))
    assert (table.names, len(table)) == (expected["columns"], expected["rows"])
    sums = [np.nansum(c.values) if c.kind == "number" else None for c in table.columns]
    assert sums == pytest.approx(expected["sums"])
    assert [column.missing for column in table.columns] == expected["missing"]
    assert [len(cells) for cells in table.spelled()] == [len(table.columns)] * len(table)


@pytest.mark.parametrize(
    ("name", "sums"),
    [
        ("ask-comma-role.txt", [[21.0], [19, 20]]),
        ("ask-thousands.csv", [[984.625], [5605]]),
        ("ask-year-header.csv", [[10.25, 13], [2029.25, 2033]]),
        ("bad-cell.csv", [[8, 71]]),
    ],
)
def test_each_choice_settles_its_question(name, sums):
    with pytest.raises(InputError) as caught:
        usable(read_table(FORMS / name))
    for choice, expected in zip(caught.value.choices, sums, strict=True):
        table = usable(read_table(FORMS / name, Reading(**choice.options)))
        found = [np.nansum(c.values) for c in table.columns if c.kind == "number"]
        assert found == pytest.approx(expected)


def test_every_clean_file_reads_as_the_csv_module_and_float_do():
    for path in [*HARD.glob("*.csv"), *EXAMPLES.glob("*.csv")]:
        if path.stem not in ("inf-cell", "no-rows"):
            names, *rows = rows_of(path)
            rows = [row for row in rows if any(row)]
            assert_holds(usable(read_table(path)), names, rows)
            if path.parent == EXAMPLES:
                assert_holds(read_clean(path.read_bytes(), path.stem), names, rows)


def test_an_infinite_cell_faults_only_its_column():
    described = describe(read_table(HARD / "inf-cell.csv"))
    sound, faulty = described["columns"]
    assert "fault" not in sound
    assert faulty["fault"].startswith("row 17 (line 18), column x2: 'inf'")
    json.dumps(described, allow_nan=False)


def test_a_row_of_bare_separators_keeps_its_number():
    table = read_table(HARD / "all-missing-row.csv")
    assert (len(table), table.empty_rows, table.row_number(11)) == (199, (12,), 13)
    assert read_table(FORMS / "title-bom.csv").empty_rows == (4,)


def test_prose_is_one_document_a_line(tmp_path):
    lines = (EXAMPLES / "austen.txt").read_text(encoding="utf-8").splitlines()
    assert_holds(read_table(EXAMPLES / "austen.txt"), ["text"], [[line] for line in lines])
    (tmp_path / "short.txt").write_text("b, 1\n\na, 2\n", "utf-8")
    assert_holds(read_documents(tmp_path / "short.txt"), ["text"], [["b, 1"], [""], ["a, 2"]])


def test_a_bundled_example_needs_no_detection():
    script = (
        "import sys; from emtui.readers.tables import read_clean;"
        "read_clean(b'a,b\\n1,2\\n3,4', 'x');"
        "print({'chardet', 'clevercsv', 'python_calamine', 'pandas', 'polars'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, encoding="utf-8"
    )
    assert done.stdout == "set()\n"


def written(rows, sep=",", end="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=sep, lineterminator="\x1e", **options).writerows(rows)
    return text.getvalue().replace("\x1e", end)  # csv refuses an ending that holds the separator


def commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


def gaps(rows, word):
    return [[cell or word for cell in row] for row in rows]


def stored(cell):
    try:
        return float(cell)
    except ValueError:
        return cell or None


def workbook(rows, *, as_text=False, margin=0, cover=False):
    book = openpyxl.Workbook()
    if cover:
        for row in (["Survey"], ["Collected by", "the field team"], ["Year", 2023]):
            book.active.append(row)
    sheet = book.create_sheet("Data") if cover else book.active
    for row in [[]] * margin + rows:
        sheet.append([None] * margin + [cell if as_text else stored(cell) for cell in row])
    book.save(file := io.BytesIO())
    return file.getvalue()


def markdown(rows):
    lines = [rows[0], [":---:"] * len(rows[0]), *rows[1:]]
    return "```\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines) + "```\n"


def padded(rows, *words):
    return [*words, *[""] * (len(rows[0]) - len(words))]


SPELLINGS = {
    "tabs": lambda rows: written(rows, "\t"),
    "bars": lambda rows: written(rows, "|"),
    "semicolons and decimal commas": lambda rows: written(commas(rows), ";", "\r\n"),
    "tabs and decimal commas": lambda rows: written(commas(rows), "\t"),
    "quoted decimal commas": lambda rows: written(commas(rows)),
    "all quoted": lambda rows: written(rows, quoting=csv.QUOTE_ALL),
    "spaces after commas": lambda rows: written(rows).replace(",", ", "),
    "aligned": lambda rows: "\n".join("".join(f"{c:>14}" for c in r) for r in gaps(rows, "NA")),
    "markdown": markdown,
    "old Mac line ends": lambda rows: written(rows, end="\r"),
    "double spaced": lambda rows: written(rows, end="\n\n"),
    "trailing separators": lambda rows: written(rows, end=",\n"),
    "trailing separators below the header": lambda rows: (
        written(rows[:1]) + written(rows[1:], end=",\n")
    ),
    "separator hint": lambda rows: "sep=;\n" + written(rows, ";"),
    "comments": lambda rows: '# from "the lab, 2023\n' + written(rows) + "# end\n",
    "title": lambda rows: "Field notes, spring 2023\n\n" + written(rows),
    "padded notes": lambda rows: written([padded(rows, "Survey"), padded(rows), *rows]),
    "dashes": lambda rows: written([rows[0], ["-----"] * len(rows[0]), *rows[1:]], "\t"),
    "empty rows": lambda rows: written([*rows[:9], padded(rows), [], *rows[9:], padded(rows)]),
    "footnote": lambda rows: written(rows) + "\nSource: the 1973 survey, table 2\n",
    "totals": lambda rows: written([*rows, ["Total", *["12"] * (len(rows[0]) - 1)]]),
    "spreadsheet errors": lambda rows: written(gaps(rows, "#DIV/0!")),
    "UTF-8 with a mark": lambda rows: written(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: written(rows, "\t", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda rows: written(rows).encode("utf-16-be"),
    "Windows-1252": lambda rows: ("Données d’été\n\n" + written(rows)).encode("cp1252"),
    "gzip": lambda rows: gzip.compress(written(rows).encode()),
    "workbook": workbook,
    "workbook with a cover and margins": lambda rows: workbook(rows, margin=2, cover=True),
    "workbook of text": lambda rows: workbook(commas(rows), as_text=True),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("example", ["faithful", "iris", "airquality"])
def test_other_spellings_of_an_example_give_the_same_table(example, spelling):
    names, *rows = rows_of(EXAMPLES / f"{example}.csv")[:60]
    data = SPELLINGS[spelling]([names, *rows])
    table = read_bytes(data if isinstance(data, bytes) else data.encode(), "example")
    assert_holds(usable(table), names, rows)


def test_sheets_are_chosen_by_name_or_position():
    data = workbook([["x", "n"], ["1.234", "1"], ["980", "2"]], cover=True)
    for sheet in (None, "data", "2", 2):
        table = usable(read_bytes(data, "a.xlsx", Reading(sheet=sheet)))
        assert table.columns[0].values.tolist() == [1.234, 980]  # stored, so never in doubt
    with pytest.raises(InputError, match="'Sheet' and 'Data'") as caught:
        read_bytes(data, "a.xlsx", Reading(sheet="Results"))
    assert caught.value.option == "sheet"
