"""A sheet of a workbook, written out as text so that the same rules read it."""

import csv
import io
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from emtui.core.errors import InputError
from emtui.core.table import Table
from emtui.core.text import listed
from emtui.core.views import letter
from emtui.readers import file_bytes, formulas
from emtui.readers.cells import CellKind, kind_of
from emtui.readers.delimited import read_delimited
from emtui.readers.reading import Reading, quoted

Grid = list[list[Any]]
Range = tuple[tuple[int, int], tuple[int, int]]
_DAMAGE = (zipfile.BadZipFile, OSError, ValueError, NotImplementedError, KeyError, SyntaxError)


def is_workbook(data: bytes, name: str) -> bool:
    old = name.lower().endswith(".xls") and data.startswith(b"\xd0\xcf\x11\xe0")
    return old or data.startswith(b"PK\x03\x04")


def read_workbook(data: bytes, name: str, reading: Reading) -> Table:
    file_bytes.check_count(len(data), file_bytes.MAX_WORKBOOK_BYTES, "bytes of workbook", name)
    title, grid, notes, uncalculated = _open(data, name, reading)
    mark = reading.decimal or _mark(grid)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in grid:
        writer.writerow([] if row == [""] else [_spelled(cell, mark) for cell in row])
    tabbed = replace(reading, sep="\t", decimal=mark)
    table = read_delimited(file_bytes.tidy(text.getvalue(), name), name, "\t", tabbed)
    table = formulas.with_faults(table, reading) if uncalculated else table
    sheet = "" if reading.early_workbook else title
    return replace(table, notes=(*notes, *table.notes), sheet=sheet)


def _open(data: bytes, name: str, reading: Reading) -> tuple[str, Grid, list[str], bool]:
    """A sheet's name and cells, notes on how they were read, and whether any is `NO_VALUE`."""
    from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

    from emtui.readers import sheet_choice

    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            size = sum(member.file_size for member in archive.infolist())
            file_bytes.check_size(size, f"{name}, unpacked,")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        early = reading.early_workbook
        if reading.sheet is not None:
            title = sheet_choice.named_sheet(book.sheet_names, reading.sheet, name)
        else:
            title = sheet_choice.early_sheet(book) if early else sheet_choice.data_sheet(book, name)
        try:
            sheet = book.get_sheet_by_name(title, load_merged_cells=True)
            merged = [] if early else sheet.merged_cell_ranges
        except MergedCellsNotSupported:  # OpenDocument
            sheet, merged = book.get_sheet_by_name(title, load_merged_cells=False), []
        blanks = formulas.uncalculated(archive, title) if archive and not early else []
        corners = [sheet.end or (0, 0), *blanks]
        height, width = (max(places) + 1 for places in zip(*corners, strict=True))
        file_bytes.check_count(height * width, sheet_choice.MOST_CELLS, "cells", name)
        grid: Grid = sheet.to_python(skip_empty_area=False)
    except InputError:
        raise
    except (CalamineError, *_DAMAGE):
        what = "a damaged workbook, or an archive of another kind"
        raise file_bytes.not_a_table(name, what) from None
    grid += [[] for _ in range(height - len(grid))]
    for cells in grid:
        cells += [""] * (width - len(cells))
    for row, column in blanks:
        grid[row][column] = formulas.NO_VALUE
    others = [quoted(other) for other in book.sheet_names if other != title]
    rest = f"; --sheet reads {listed(others)}" if others else ""
    notes = [f"Sheet: {quoted(title)}{rest}.", *_fill_merged(grid, merged)]
    return title, grid, notes, bool(blanks)


def _fill_merged(grid: Grid, merged: Sequence[Range]) -> list[str]:
    """A value merged down holds for each of its rows. Merged across, it may suit only the first."""
    down, across = [], []
    for (top, left), (bottom, right) in sorted(merged):
        if top >= len(grid) or left >= len(grid[top]) or grid[top][left] == "":
            continue
        place = f"{letter(left)}{top + 1}:{letter(right)}{bottom + 1}"
        if right > left:
            if sum(cell != "" for cell in grid[top]) == 1:
                continue  # a title
            across.append(place)
        # An empty row only makes the row above it taller.
        below = [cells for cells in grid[top + 1 : bottom + 1] if any(x != "" for x in cells)]
        for cells in below:
            cells[left] = grid[top][left]
        if below:
            down.append(place)
    said = (
        (down, "each row takes the value"),
        (across, "only the first column takes the value, and the others count as missing"),
    )
    return [f"In the merged cells {listed(places, 3)}, {what}." for places, what in said if places]


def _mark(grid: Grid) -> str | None:
    """The mark to write stored fractions with: that of any numbers which were stored as text."""
    kinds = {kind_of(cell) for row in grid for cell in row if isinstance(cell, str)}
    if CellKind.COMMA in kinds and CellKind.POINT not in kinds:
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
