"""Where the header is and where the data start, judged from the first rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from emtui.core.errors import InputError
from emtui.core.text import printable
from emtui.readers import remarks
from emtui.readers.cells import (
    NUMBERS,
    CellKind,
    composed,
    is_number,
    kinds_of,
)
from emtui.readers.header import above_numbers, above_words, fitted, is_underline, numbers_and_words
from emtui.readers.quantities import holds_quantities, quantity
from emtui.readers.reading import Reading
from emtui.readers.rows import Row, uncommented


@dataclass(frozen=True)
class Layout:
    sep: str
    width: int
    numeric: tuple[int, ...]  # the columns that hold numbers in the first rows
    units: tuple[int, ...]  # those of them whose numbers have a unit
    early: bool  # as in `Reading`
    header: Row | None = None
    start: int = 0  # the line where the data begin

    def without_units(self, row: Row) -> Row:
        """With a plain number for each that has a unit, to judge what kind of row it is."""
        if not self.units:
            return row
        cells = enumerate(row.cells)
        return Row(row.line, ["1.5" if at in self.units and quantity(x) else x for at, x in cells])

    def restored(self, row: Row) -> Row:
        """A line such as `# 3,1.5,2` is data, unless it is a row of numbers that was struck out."""
        if self.early or 0 in self.numeric or not (cells := uncommented(row, self.sep, self.width)):
            return row
        numbers, words = numbers_and_words(self.without_units(cells), self.numeric)
        return cells if numbers >= words else row


def find_layout(rows: Sequence[Row], sep: str, reading: Reading) -> Layout:
    """`rows` are the first of the table, and at least one of them is not empty."""
    layout, full = _columns(rows, sep, reading)
    if any(row.comment for row in rows) and not reading.early:
        rows = _with_hashed_rows(rows, layout, full[0])
        layout, full = _columns(rows, sep, reading)
    width, numeric = layout.width, layout.numeric
    if numeric:
        header, first = above_numbers(rows, full, numeric, sep, reading)
    else:
        header, first = above_words(full, reading.header)
    if header is None:
        return replace(layout, start=first.line)
    if layout.units:
        header = next(row for row in rows if row.line == header.line)
    below = [row for row in rows if row.line > header.line and not row.is_empty]
    if below and is_underline(below[0], numeric):
        below = below[1:]
    if not below:
        place = f"line {header.line}, {header.text(sep)}"
        raise InputError(f"{place}, is a header with no rows under it")
    data = [row for row in full if row.line >= below[0].line]
    if not reading.early and (count := remarks.wording(data, numeric)):
        below = [row for row in below if row.line > data[count - 1].line]
    return replace(layout, header=fitted(header, below, width, sep), start=below[0].line)


def _columns(rows: Sequence[Row], sep: str, reading: Reading) -> tuple[Layout, list[Row]]:
    """What the columns hold, and the rows of full width, without units and `missing` words."""
    filled = [row for row in rows if not row.is_empty]
    with_numbers = [row for row in filled if any(map(is_number, row.cells))]
    typical = with_numbers if 2 * len(with_numbers) >= len(filled) else filled
    widths = Counter(len(row.cells) for row in typical)
    width = max(widths, key=lambda each: (widths[each], each))
    missing = reading.missing_cells
    full = [_without(row, missing) for row in filled if len(row.cells) == width]
    columns = () if reading.early else zip(*(row.cells for row in full), strict=True)
    # Years above prices are names, as they are above any other words.
    units = tuple(
        at
        for at, cells in enumerate(columns)
        if holds_quantities(cells) and not is_number(cells[0])
    )
    layout = Layout(sep, width, (), units, reading.early)
    full = list(map(layout.without_units, full))
    return replace(layout, numeric=_numeric_columns(full)), full


def _with_hashed_rows(rows: Sequence[Row], layout: Layout, first: Row) -> list[Row]:
    """Above a header such lines are comments. Above numbers, the last may be the header."""
    headless = numbers_and_words(first, layout.numeric)[0] > 0
    rows = [layout.restored(row) if headless or row.line > first.line else row for row in rows]
    start = next(at for at, row in enumerate(rows) if not row.is_empty)
    names = uncommented(rows[start - 1], layout.sep, layout.width) if headless and start else None
    if names and not any(is_number(cell.lstrip("# ")) for cell in names.cells):
        rows[start - 1] = names
    return rows


def unique_names(names: Iterable[str]) -> list[str]:
    """Names on one line and each different; an empty one is named by its position."""
    taken: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, spelled in enumerate(names, 1):
        name = base = " ".join(printable(composed(spelled)).split()) or f"column {position}"
        while name in taken:
            repeats[base] += 1
            name = f"{base} ({repeats[base] + 1})"
        taken[name] = None
    return list(taken)


def _without(row: Row, missing: frozenset[str]) -> Row:
    if not missing:
        return row
    return Row(row.line, ["NA" if c.strip().casefold() in missing else c for c in row.cells])


def _numeric_columns(full: Sequence[Row]) -> tuple[int, ...]:
    """Mostly numbers, from the first row with any: titles and names above it do not count."""
    first = next((at for at, row in enumerate(full) if any(map(is_number, row.cells))), len(full))
    columns = [kinds_of(cells) for cells in zip(*(row.cells for row in full[first:]), strict=True)]
    numbers = [sum(kind in NUMBERS for kind in kinds) for kinds in columns]
    words = [kinds[1:].count(CellKind.WORD) for kinds in columns]
    return tuple(at for at in range(len(columns)) if numbers[at] > words[at])
