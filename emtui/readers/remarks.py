"""Rows of words that are about the table: wording under the header, and footnotes."""

import re
from collections import Counter
from collections.abc import Sequence

from emtui.readers.cells import CellKind, is_number, kind_of
from emtui.readers.rows import Row

_MOST_WORDING = 3
_QUESTION = re.compile(r'.*[?？]|\{".*')
_UNIT_OR_PHRASE = re.compile(r"[(\[]\D+[)\]]|\S+ \S+ \S.*")
_FOOTNOTE = re.compile(r"[*†‡©※¹²³]+ ?\w.*|[^\W\d][\w .]{0,20}(: |：).+")


def wording(rows: Sequence[Row], numeric: Sequence[int]) -> int:
    """How many of the rows under the header hold questions or units instead of answers."""
    columns = [Counter(cells) for cells in zip(*(row.cells for row in rows), strict=True)]
    levels = [at for at, cells in enumerate(columns) if 4 * len(cells) <= len(rows)]
    later = list(zip(*(row.cells for row in rows[_MOST_WORDING:][:20]), strict=True))
    dated = [at for at, cells in enumerate(later) if all(cell[:1].isdigit() for cell in cells)]
    for count, row in enumerate(rows[: _MOST_WORDING + 1]):
        if not _is_wording(row, columns, sorted({*numeric, *dated}), levels):
            return count
    return 0


def _is_wording(
    row: Row, columns: Sequence[Counter[str]], numeric: Sequence[int], levels: Sequence[int]
) -> bool:
    """No cell belongs in its column, where that is plain: among numbers, dates or few levels."""
    cells = {at: row.cells[at] for at in {*numeric, *levels}}
    words = {at: cell for at, cell in cells.items() if kind_of(cell) is CellKind.WORD}
    if any(map(is_number, cells.values())) or any(columns[at][x] > 1 for at, x in words.items()):
        return False
    # One odd cell is more likely a slip or a rare answer, unless it reads as wording.
    among_numbers = [words[at].strip() for at in numeric if at in words]
    if any(cell[0] in "<>≤≥~" or cell[0].isdigit() for cell in among_numbers):
        return any(map(_QUESTION.fullmatch, among_numbers))
    return (
        len(among_numbers) > 1
        or len(words) > 2
        or any(map(_UNIT_OR_PHRASE.fullmatch, among_numbers))
        or any(_QUESTION.fullmatch(cell.strip()) for cell in words.values())
    )


def footnotes(rows: Sequence[Row], width: int, numeric: Sequence[int]) -> list[Row]:
    """The closing rows that hold one remark and nothing else."""
    if width == 1:
        last = next((at for at in range(len(rows), 0, -1) if not _is_marked(rows[at - 1])), 0)
        answers = numeric or 4 * len({row.cells[0] for row in rows[:last]}) <= last
        return [*rows[last:]] if answers and last else []
    last = next((at for at in range(len(rows), 0, -1) if not _is_lone(rows[at - 1], width)), 0)
    above = [row.cells[0].strip() for row in rows[:last]]
    if last in (0, len(rows)):
        return []
    longest, marked = max(map(len, above)), any(map(_FOOTNOTE.fullmatch, above))
    for at, row in enumerate(rows[last:], last):
        text = row.cells[0].strip()
        # A row that only lacks its other cells has a first cell like those above it.
        sentence = len(text.split()) > 2 and len(text) > 1.5 * longest
        if sentence or (_is_marked(row) and not marked):
            return [*rows[at:]]
    return []


def _is_marked(row: Row) -> bool:
    return bool(_FOOTNOTE.fullmatch(row.cells[0].strip()))


def _is_lone(row: Row, width: int) -> bool:
    """One cell of words, or a remark that was split at its own commas."""
    if kind_of(row.cells[0]) is not CellKind.WORD:
        return False
    return row.filled == 1 or (len(row.cells) != width and _is_marked(row))
