"""Which sheet of a workbook holds the data."""

from collections.abc import Iterable

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from emtui.core.errors import Choice, InputError
from emtui.core.text import listed
from emtui.readers.reading import quoted

MOST_CELLS = 50_000_000  # from A1 to the last cell in use, which one stray value can put far out
_MOST_NOTES, _MOST_SUMMARY, _MOST_ASIDE = 20, 3, 50  # rows


def named_sheet(titles: list[str], wanted: str | int, name: str) -> str:
    known = {str(position): title for position, title in enumerate(titles, 1)}
    known |= {title.casefold(): title for title in titles}
    if (found := known.get(str(wanted).casefold())) is None:
        has = listed(map(quoted, titles), 12)
        raise _question(f"{name} has no sheet {quoted(str(wanted))}; it has {has}", titles)
    return found


def data_sheet(book: CalamineWorkbook, name: str) -> str:
    """The longest visible sheet, if the others can only be covers, notes or summaries."""
    if len(titles := book.sheet_names) == 1:
        return titles[0]
    sizes = {
        each.name: size
        for each in book.sheets_metadata
        if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet
        if (size := _size(book.get_sheet_by_name(each.name, load_merged_cells=False)))
    }
    if not sizes:
        raise _question(f"no visible sheet of {name} holds anything; name one with --sheet", titles)
    most = max(sizes.values())
    floor = min(max(most / 10, _MOST_SUMMARY), _MOST_ASIDE)
    likely = [title for title, size in sizes.items() if size > floor or size == most]
    if len(likely) > 1:
        sheets = f"sheets {listed(map(quoted, likely), 12)} of {name}"
        raise _question(f"{sheets} could each be the data; name one with --sheet", likely)
    return likely[0]


def early_sheet(book: CalamineWorkbook) -> str:
    """The sheet of a saved fit that names none. This rule must never change."""
    sizes = {}
    for title in book.sheet_names:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        if cell_count(sheet) > MOST_CELLS:
            return title  # to be refused
        grid = sheet.to_python(skip_empty_area=False)
        numbers = sum(any(type(cell) in (int, float) for cell in row) for row in grid)
        if numbers > 1 and 2 * numbers >= sum(any(cell != "" for cell in row) for row in grid):
            return title
        sizes[title] = numbers + len(grid)
    return max(sizes, key=sizes.__getitem__)


def cell_count(sheet: CalamineSheet) -> int:
    last_row, last_column = sheet.end or (-1, -1)
    return (last_row + 1) * (last_column + 1)


def _size(sheet: CalamineSheet) -> float:
    """Its filled rows. A few lines of text alone are notes, and count as less than one row."""
    if not 0 < cell_count(sheet) <= MOST_CELLS:
        return sheet.height
    rows = tabular = 0
    for row in sheet.iter_rows():
        filled = [cell for cell in row if cell != ""]
        rows += bool(filled)
        tabular += len(filled) > 1 or any(not isinstance(cell, str) for cell in filled)
    return rows if rows > _MOST_NOTES else tabular or rows / (_MOST_NOTES + 1)


def _question(message: str, titles: Iterable[str]) -> InputError:
    choices = tuple(Choice(f"Sheet {quoted(title)}", {"sheet": title}) for title in titles)
    return InputError(message, option="sheet", choices=choices)
