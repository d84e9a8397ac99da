"""Columns of money, percentages, durations and measures, as numbers."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.errors import InputError
from emtui.core.notes import Note
from emtui.core.table import Column
from emtui.readers import columns
from emtui.readers.cells import FITS, CellKind, for_float, is_number, kind_of, kinds_of
from emtui.readers.quantities import SECONDS, SHARES, Quantity, holds_quantities, is_zero, quantity
from emtui.readers.reading import Reading, column_label, quoted

_TWO_PARTS = re.compile(r"\d+:\d\d")


def as_numbers(
    column: Column, reading: Reading, table_mark: str | None, row_number: Callable[[int], int]
) -> tuple[Column, str] | None:
    """A text column without its unit, and a note that says so; None if it is to stay text."""
    if reading.early or not (cells := column.levels) or not holds_quantities(cells):
        return None
    codes = np.nan_to_num(column.values, nan=-1).astype(np.intp)
    times = np.bincount(codes + 1, minlength=len(cells) + 1)[1:]
    missing = reading.missing_cells
    times[[at for at, cell in enumerate(cells) if cell.strip().casefold() in missing]] = 0
    found = [quantity(cell) if count else None for cell, count in zip(cells, times, strict=True)]
    units: Counter[str] = Counter()
    for each, count in zip(found, times.tolist(), strict=True):
        if each:
            units[each.unit] += count
    if not units:
        return None
    unit = units.most_common(1)[0][0]
    others = [at for at, each in enumerate(found) if not each and times[at]]
    for at in others:
        found[at] = _bare(cells[at], unit)
    words = [at for at in others if not found[at] and kind_of(cells[at]) is not CellKind.MISSING]
    # Beside a few amounts a word is one more answer, as "$50 or more" is; among many it is a slip.
    few = len(cells) - len(others) <= columns.MOST_CODES
    if words and (few or times[words].sum() >= units.total()):
        return None

    kinds = kinds_of(each.number if each else "" for each in found)
    proved = reading.decimal or columns.own_mark(Counter(kinds)) or table_mark
    mark = proved or "."
    values = np.array([value_of(x, mark) if x and x.unit == unit else np.nan for x in found])
    values[[kind not in FITS[mark] for kind in kinds]] = np.nan
    bad = np.isnan(values) & np.array([each is not None for each in found])
    bad[words] = True
    bad_rows = np.flatnonzero(np.append(bad, False)[codes]).tolist()

    def place(at: int) -> str:
        return f"row {row_number(int(np.argmax(codes == at)))}, {column_label(column.name)}"

    fault = None
    doubtful = [at for at, kind in enumerate(kinds) if _is_doubtful(kind, cells[at], unit)]
    if bad_rows:
        at = codes[bad_rows[0]]
        fault = _bad_cell(place(at), cells[at], found[at], unit, mark, reading)
    elif doubtful and not proved and (each := found[at := doubtful[0]]):
        fault = columns.which_mark(place(at), each.number)
    numbers = columns.without_missing(np.append(values, np.nan)[codes], mark, reading)
    read = replace(column, values=numbers, levels=None, unit=unit)
    note = _note(column.name, cells, values, unit, doubtful[:1])
    return replace(read, fault=fault, bad_rows=tuple(bad_rows)), note


def value_of(found: Quantity, mark: str) -> float:
    try:
        return float(for_float(found.number, mark)) * found.factor + found.rest + 0.0
    except ValueError:  # written with the other mark
        return np.nan


def _bare(cell: str, unit: str) -> Quantity | None:
    """A price may lack its sign. But 0.5 could be 50%, and 90 minutes or seconds."""
    if is_number(cell) and (unit not in (SECONDS, *SHARES) or is_zero(cell)):
        return Quantity(unit, cell.strip())
    return None


def _is_doubtful(kind: CellKind, cell: str, unit: str) -> bool:
    """Prices seldom have three decimals, so $1,200 is plain and 1.200 € is not; 1.200% is."""
    if kind is CellKind.COMMA_OR_THOUSANDS:
        return unit in (SECONDS, *SHARES) or cell.lstrip(" -(")[0].isdigit()
    return kind is CellKind.POINT_OR_THOUSANDS and unit not in (SECONDS, *SHARES)


def _bad_cell(
    place: str, cell: str, found: Quantity | None, unit: str, mark: str, reading: Reading
) -> InputError:
    if found and found.unit != unit:
        return InputError(
            f"{place}: {quoted(cell)} is in {found.unit} and most of the column is in {unit}; "
            "convert them to one unit, or leave the column out with --exclude",
            option="exclude",
        )
    problem = f"is not a number in {unit}"
    if found:
        problem = f"does not fit the column's decimal {columns.MARK_NAMES[mark]} (--decimal)"
    return columns.unreadable(place, cell.strip(), problem, [cell.strip()], reading)


def _note(name: str, cells: Sequence[str], values: Floats, unit: str, shown: list[int]) -> str:
    """With one cell as an example: a doubtful one, or else the largest."""
    at = shown[0] if shown else int(np.nan_to_num(abs(values), nan=-1).argmax())
    example = f"{quoted(cells[at])} is {values[at]:.12g}"
    clocks = (cell for cell, value in zip(cells, values, strict=True) if value > 0)
    if unit == SECONDS and all(_TWO_PARTS.fullmatch(cell.strip()) for cell in clocks):
        unit = "seconds, or in minutes if these are hours and minutes"
    said = f"Read {column_label(name)} as numbers in {unit}"
    return Note(f"{said}: {example}.", unquoted=f"{said}.")
