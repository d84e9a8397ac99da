"""A sheet of a workbook, written out as text so that the same rules read it."""

import csv
import io
import zipfile
from collections.abc import Sequence
from dataclasses import replace

from emtui.errors import Choice, InputError
from emtui.io.read import source
from emtui.io.read.cells import Kind, kind_of
from emtui.io.read.delimited import read_delimited
from emtui.io.read.reading import Reading, quoted
from emtui.table import Table
from emtui.text import listed

Grid = Sequence[Sequence[object]]
_MOST_CELLS = 50_000_000  # from A1 to the last cell in use, which one stray value can put far out


def is_workbook(data: bytes, name: str) -> bool:
    return data.startswith(b"PK\x03\x04") or (
        name.lower().endswith(".xls") and data.startswith(b"\xd0\xcf\x11\xe0")
    )


def read_workbook(data: bytes, name: str, reading: Reading) -> Table:
    source.check_count(len(data), source.MAX_WORKBOOK_BYTES, "bytes of workbook", name)
    sheet, others, grid = _open(data, name, reading.sheet)
    mark = reading.decimal or _mark(grid)
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [_spelled(cell, mark) for cell in row]
        if any(cell != "" for cell in row) or len(row) > 1
        else []
        for row in grid
    )
    table = read_delimited(
        source.tidy(text.getvalue(), name), name, "\t", replace(reading, sep="\t", decimal=mark)
    )
    rest = f"; --sheet reads {listed(map(quoted, others))}" if others else ""
    return replace(table, notes=(f"Sheet: {quoted(sheet)}{rest}.", *table.notes))


def _open(data: bytes, name: str, wanted: str | int | None) -> tuple[str, list[str], Grid]:
    """The name of the sheet to read, the other names, and its cells."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                size = sum(member.file_size for member in archive.infolist())
            source.check_size(size, f"{name}, unpacked,")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        best: tuple[int, str, Grid] = (-1, "", [])
        for title in names if wanted is None else [_named(names, wanted, name)]:
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            source.check_count((last_row + 1) * (last_column + 1), _MOST_CELLS, "cells", name)
            grid = sheet.to_python(skip_empty_area=False)
            # A cover sheet may hold a year or a version, so one number is not enough.
            numbers = sum(any(type(cell) in (int, float) for cell in row) for row in grid)
            if (size := numbers + len(grid)) > best[0]:
                best = size, title, grid
            if numbers > 1 and 2 * numbers >= sum(any(c != "" for c in row) for row in grid):
                best = size, title, grid
                break
    except InputError:
        raise
    except (CalamineError, zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        raise source.not_a_table(
            name, "a damaged workbook, or an archive of another kind"
        ) from None
    return best[1], [title for title in names if title != best[1]], best[2]


def _named(names: list[str], wanted: str | int, name: str) -> str:
    known = {str(position): title for position, title in enumerate(names, 1)}
    known |= {title.casefold(): title for title in names}
    if (found := known.get(str(wanted).casefold())) is None:
        raise InputError(
            f"{name} has no sheet {quoted(str(wanted))}; it has {listed(map(quoted, names), 12)}",
            option="sheet",
            choices=tuple(Choice(f"Sheet {quoted(title)}", {"sheet": title}) for title in names),
        )
    return found


def _mark(grid: Grid) -> str | None:
    """The mark to write stored fractions with: that of any numbers which were stored as text."""
    kinds = {kind_of(cell) for row in grid for cell in row if isinstance(cell, str)}
    if Kind.COMMA in kinds and Kind.POINT not in kinds:
        return ","
    fractions = any(isinstance(cell, float) and cell % 1 for row in grid for cell in row)
    return "." if fractions else None


def _spelled(cell: object, mark: str | None) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(cell).replace(".", mark or ".")
    # One line a row keeps the line numbers of messages equal to the sheet's row numbers.
    return " ".join(str(cell).splitlines())
