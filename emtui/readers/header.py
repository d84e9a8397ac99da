"""Which of the first rows is the header, if any is."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from emtui.core.errors import Choice, InputError
from emtui.core.text import counted
from emtui.readers.cells import (
    FITS,
    NUMBERS,
    WHOLES,
    CellKind,
    for_float,
    is_number,
    kind_of,
)
from emtui.readers.reading import Reading
from emtui.readers.rows import Row

_DASHES = re.compile(r"\s*(:?[-=]{2,}:?)?\s*")
_ALMOST_A_NUMBER = re.compile(r"[<>≤≥~(] ?-?[\d.,]+\)?|[-+]?[Ii]nf")
_LONGEST_PREAMBLE = 30


def ragged(row: Row, width: int, sep: str) -> InputError:
    short = len(row.cells) < width
    remedy = "write NA in a gap" if short else "quote a cell that holds the separator"
    return InputError(
        f"line {row.line} has {counted(len(row.cells), 'cell')} and the others {width:,}: "
        f"{row.text(sep)}; {remedy}, or name the right separator with --sep"
    )


def is_underline(row: Row, numeric: Sequence[int]) -> bool:
    """In a table of words, a row of single dashes may be answers."""
    cells = [cell.strip() for cell in row.cells]
    return any(cells) and all(_DASHES.fullmatch(c) or (numeric and c == "-") for c in cells)


def numbers_and_words(row: Row, numeric: Sequence[int]) -> tuple[int, int]:
    cells = [row.cells[at].strip() for at in numeric if at < len(row.cells)]
    kinds = list(map(_as_evidence, cells))
    return sum(kind in NUMBERS for kind in kinds), kinds.count(CellKind.WORD)


def _as_evidence(cell: str) -> CellKind:
    """What a cell says about its row: `Na` is a name (sodium), and `<0.5` is data gone wrong."""
    if cell == "Na":
        return CellKind.WORD
    return CellKind.WHOLE if _ALMOST_A_NUMBER.fullmatch(cell) else kind_of(cell)


def above_numbers(
    rows: Sequence[Row], full: Sequence[Row], numeric: Sequence[int], sep: str, reading: Reading
) -> tuple[Row | None, Row]:
    """The header, if there is one, and the first row of data."""
    width, wanted = len(full[0].cells), reading.header
    first = _first_data(full, numeric)
    above = [row for row in rows if row.line < first.line]
    # Rows of missing values just above the first numbers are data too.
    as_read = {row.line: row for row in full}
    while above and (row := as_read.get(above[-1].line)) and not numbers_and_words(row, numeric)[1]:
        first = above.pop()
    header = _fullest(above, width) if wanted is not False else None
    if header is not None and (len(header.cells) == width or not _all_numbers(header)):
        return header, first
    if above and _all_numbers(above[-1]):
        raise ragged(above[-1], width, sep)
    if wanted is False:
        while above and above[-1].filled == width:
            first = above.pop()
    elif wanted or _names_over_an_index(first, full, numeric):
        return first, first
    else:
        rest = [row for row in full if row.line > first.line]
        doses = not reading.early and _stands_apart(first, rest, numeric)
        if rest and (doses or _could_be_names(first, rest, numeric)):
            raise InputError(
                f"is line {first.line}, {first.text(sep)}, the header or data? "
                "Give --header or --no-header",
                option="header",
                choices=(Choice("The header", {"header": True}), Choice("Data", {"header": False})),
            )
    return None, first


def _names_over_an_index(first: Row, full: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Whether the numbers have a blank above them, as a pandas index has, and the words a name."""
    unnamed = not any(first.cells[at].strip() for at in numeric)
    from_first = [row for row in full if row.line >= first.line]
    return unnamed and above_words(from_first, None)[0] is first


def _first_data(full: Sequence[Row], numeric: Sequence[int]) -> Row:
    first = None
    fullest = 0
    for at, row in enumerate(full):
        if first is not None and (at > _LONGEST_PREAMBLE or fullest == len(row.cells)):
            break
        numbers, words = numbers_and_words(row, numeric)
        if first is None and numbers >= max(words, 1):
            first = row
        elif words > numbers and row.filled > fullest:
            first = None  # what came before were notes, such as "Year,2023,,"
        fullest = max(fullest, row.filled)
    return first or full[-1]


def _fullest(above: Sequence[Row], width: int) -> Row | None:
    """The likeliest header: the fullest row, and of equals the first after the last blank line."""
    ranked = []
    section = 0
    for row in above:
        section += row.is_empty
        if row.is_empty or all(map(_DASHES.fullmatch, row.cells)):
            continue
        fits = len(row.cells) == width or row.filled in (width, width - 1)
        lone = len(row.cells) == 1 and width > 1
        # Of rows with the wrong width, only the one next to the data could be meant as a header.
        if not ((fits or not lone) if row is above[-1] else (fits and not lone)):
            continue
        # One column gives no width to tell a title by; there it is a phrase above a plain name.
        is_title = width == 1 and " " in row.cells[0].strip() and _is_name(above[-1])
        ranked.append(((row.filled if fits else 1.5, section, not is_title, -row.line), row))
    return max(ranked)[1] if ranked else None


def _is_name(row: Row) -> bool:
    text = "".join(row.cells).strip()
    return text[:1].isalpha() and not any(map(is_number, text.split()))


def _all_numbers(row: Row) -> bool:
    return any(map(is_number, row.cells)) and CellKind.WORD not in map(kind_of, row.cells)


def _could_be_names(first: Row, rest: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Whether a first row could as well be names: years, 0 1 2, or `dose,10,20`."""
    cells = [first.cells[at].strip() for at in numeric]
    run = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,4}", cell)]
    named = any(kind_of(cell) is CellKind.WORD and cell[0].isalpha() for cell in cells)
    only_run = len(run) == sum(map(is_number, cells)) > 1
    rising = only_run and all(b == a + 1 for a, b in pairwise(run))
    if rising and not 1800 <= run[0] <= 2100:
        unlike = any(re.search(r"[.,]\d", row.cells[at]) for row in rest for at in numeric[-1:])
        rising = run[0] in (0, 1) and (unlike or (run[0] == 0 and len(run) > 2))
    return rising or named


def _stands_apart(first: Row, rest: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Whether a first row rises from left to right, as doses do, and is unlike the rows below."""
    heads = [_size(first.cells[at]) for at in numeric]
    if len(heads) < 2 or len(rest) < 8 or not all(a < b for a, b in pairwise(heads)):
        return False
    unlike = 0
    for at, head in zip(numeric, heads, strict=True):
        cells = [row.cells[at] for row in rest if is_number(row.cells[at])]
        sizes = list(map(_size, cells)) or [head]
        low, high = min(sizes), max(sizes)
        only_whole = kind_of(first.cells[at]) in WHOLES and WHOLES.isdisjoint(map(kind_of, cells))
        unlike += only_whole or not 2 * low - high <= head <= 2 * high - low
    return 2 * unlike > len(heads)


def _size(cell: str) -> float:
    if (kind := kind_of(cell)) not in NUMBERS:
        return math.nan
    return float(for_float(cell.strip(), "." if kind in FITS["."] else ","))


def above_words(full: Sequence[Row], wanted: bool | None) -> tuple[Row | None, Row]:
    """With no numbers to go by, the first full row is the header unless its words recur below."""
    first = max(full[:_LONGEST_PREAMBLE], key=lambda row: min(row.filled, 2))
    if wanted is None:
        below = zip(*(row.cells for row in full if row.line > first.line), strict=True)
        columns = zip(first.cells, below, strict=False)
        recurring = sum(cell in cells for cell, cells in columns if cell)
        wanted = 2 * recurring <= first.filled
    return (first, first) if wanted else (None, first if first.filled > 1 else full[0])


def fitted(header: Row, below: Sequence[Row], width: int, sep: str) -> Row:
    """The header with one name a column."""
    names = header.cells
    full = [row.cells for row in below if len(row.cells) == width]
    if len(names) >= width and not "".join(names[width:]).strip():
        return Row(header.line, names[:width])
    if len(names) < width and not any("".join(cells[len(names) :]).strip() for cells in full):
        return Row(header.line, names + [""] * (width - len(names)))
    if len(names) == width - 1 and _are_row_names([cells[0].strip() for cells in full]):
        return Row(header.line, ["", *names])
    hint = "are those decimal commas? " if sep == "," and len(names) < width else ""
    raise InputError(
        f"the header on line {header.line}, {header.text(sep)}, has {counted(len(names), 'name')} "
        f"and the rows have {counted(width, 'cell')}; {hint}give each column one name, "
        "name the separator with --sep, or skip the line with --no-header",
        option="header",
        choices=(
            *[Choice("Read it as one column", {"sep": "none"})] * (len(names) == 1),
            Choice("Read it without a header", {"header": False}),
        ),
    )


def _are_row_names(cells: Sequence[str]) -> bool:
    """R writes, and pandas prints, a first column with no name above it."""
    numbers = [str(n) for n in range(len(cells) + 1)]
    counting = list(cells) in (numbers[:-1], numbers[1:])
    return counting or (len(set(cells)) == len(cells) and not any(map(is_number, cells)))
