"""Formulas that were never calculated, which calamine cannot tell from empty cells or zeros."""

import re
from dataclasses import replace
from xml.etree import ElementTree
from zipfile import ZipFile

from emtui.core.errors import Choice, InputError
from emtui.core.shells import for_shell
from emtui.core.table import Table
from emtui.readers.reading import Reading, column_label

NO_VALUE = "#NO_VALUE!"  # reads as missing, like a spreadsheet's own errors
_BOOK = "xl/workbook.xml"
_FORMULA = re.compile(rb"<(?:\w+:)?f[ />]")
_STALE = re.compile(rb'fullCalcOnLoad="(?:1|true)"')


def uncalculated(archive: ZipFile, title: str) -> list[tuple[int, int]]:
    """The row and column, from 0, of each such formula in a sheet of an .xlsx file."""
    if _BOOK not in archive.namelist():
        return []
    path = _path(archive, title)
    if not _FORMULA.search(archive.read(path)):
        return []
    stored, row = {}, -1
    with archive.open(path) as file:
        for _, element in ElementTree.iterparse(file):
            if element.tag.rpartition("}")[2] != "row":
                continue
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                column = _column(cell.attrib["r"]) if "r" in cell.attrib else column + 1
                if cell.find("{*}f") is not None:
                    value = cell.findtext("{*}v")
                    # Empty text is a result, as of =IF(A1 > 0, A1, "").
                    stored[row, column] = value if cell.get("t") == "str" else value or None
            element.clear()
    # XlsxWriter stores 0 for every formula, and asks the spreadsheet to calculate on opening.
    stand_ins = {*stored.values()} == {"0"} and _STALE.search(archive.read(_BOOK))
    return [place for place, value in stored.items() if value is None or stand_ins]


def with_faults(table: Table, reading: Reading) -> Table:
    """Stops the fits that would use a cell marked `NO_VALUE`. One in a row of totals stops none."""
    if NO_VALUE in reading.missing or table.spelled is None:
        return table
    found: dict[int, list[int]] = {}
    for row, cells in enumerate(table.spelled()):
        for at in (at for at, cell in enumerate(cells) if cell == NO_VALUE):
            found.setdefault(at, []).append(row)
    columns = list(table.columns)
    for at, rows in found.items():
        fault = InputError(
            f"row {table.row_number(rows[0])}, {column_label(columns[at].name)}: the formula has "
            "no stored value; open the workbook in a spreadsheet and save it again, or count such "
            f"cells as missing with --missing {for_shell(NO_VALUE)}",
            option="missing",
            choices=(Choice("Count them as missing", {"missing": (*reading.missing, NO_VALUE)}),),
        )
        bad_rows = tuple(sorted({*rows, *columns[at].bad_rows}))
        columns[at] = replace(columns[at], fault=fault, bad_rows=bad_rows)
    return replace(table, columns=tuple(columns))


def _path(archive: ZipFile, title: str) -> str:
    sheets = ElementTree.fromstring(archive.read(_BOOK)).iterfind("{*}sheets/{*}sheet")
    sheet = {each.get("name"): each for each in sheets}[title]
    (link,) = (value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    path = target[1:] if target.startswith("/") else f"xl/{target}"
    return {name.lower(): name for name in archive.namelist()}[path.lower()]


def _column(reference: str) -> int:
    letters = reversed(reference.rstrip("0123456789").upper())
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters)) - 1
