"""Lines into rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from emtui.core.errors import InputError
from emtui.readers.reading import quoted

_LONGEST_CELL = 1 << 24
_NOT_DATA = re.compile(
    r"""[ ]*(?:
        (?P<comment>\#(?:[ ].*|\#+[ ].*|\#*))
      | (?P<fence>(?:```|~~~)\w*\s*)
      | (?P<rule>[-=]{4,}\s*|(?=.*[|+])(?=.*(?:---|:-|-:|===))[-=+|: ]+)
      | (?P<hint>"?sep=."?[,;\s]*)
    )""",
    re.VERBOSE,
)
_REASONS = {"comment": "comment", "fence": "code fence", "rule": "rule", "hint": "separator hint"}


class Row(NamedTuple):
    line: int
    cells: list[str]
    skipped: str = ""  # why the line is no part of the table
    comment: str = ""  # the line, if it starts like one

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())

    @property
    def is_empty(self) -> bool:
        """Blank or only separators. A lone `""` is how programs write one missing cell."""
        return len(self.cells) != 1 and not "".join(self.cells).strip()

    def text(self, sep: str) -> str:
        return quoted(sep.join(self.cells).strip(sep))


def reason_to_skip(line: str) -> str:
    found = _NOT_DATA.fullmatch(line)
    return _REASONS[str(found.lastgroup)] if found else ""


def cut(lines: Iterable[str], sep: str) -> Iterator[list[str]]:
    """Cells, by the rules of CSV. Strictly, or one stray quote would swallow the later rows."""
    if csv.field_size_limit() < _LONGEST_CELL:
        csv.field_size_limit(_LONGEST_CELL)  # a cell may be a whole document
    if sep == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=sep or "\1", skipinitialspace=True, strict=True)


def uncommented(row: Row, sep: str, width: int) -> Row | None:
    """A line that starts with `# ` as a row of cells, if it has a full row of them."""
    if not row.comment or sep == " ":
        return None
    try:
        cells = Row(row.line, next(cut([row.comment], sep)))
    except csv.Error:
        return None
    return cells if len(cells.cells) == width and cells.filled > 1 else None


def unquoted(text: str, sep: str) -> str | None:
    """Lines without their quotes, if each pair only wraps a cell that could do without."""
    if '"' not in text:
        return text
    parts = text.split('"')
    inside, pairs = "".join(parts[1::2]), len(parts) // 2
    if len(parts) % 2 == 0 or any(mark in inside for mark in (sep or "\n", "\n", "\t")):
        return None
    edges = f"\n{text}\n".replace(sep or "\n", "\n")
    return "".join(parts) if edges.count('\n"') == edges.count('"\n') == pairs else None


def split_rows(lines: Iterable[str], sep: str, first_line: int = 1) -> Iterator[Row]:
    """Every row with its line number. A quoted cell may run over several lines."""
    start = 0  # the line that opened the row being read, or 0 between rows
    skipped = opening = ""

    def feed() -> Iterator[str]:
        nonlocal start, skipped, opening
        for number, line in enumerate(lines, first_line):
            if not start:
                start, skipped, opening = number, reason_to_skip(line), line
                if skipped or not line.strip(" \u00a0" if sep == "\t" else None):
                    line = ""
            yield line + "\n"

    try:
        for cells in cut(feed(), sep):
            yield Row(start, cells, skipped, opening if skipped == "comment" else "")
            start = 0
    except csv.Error:
        raise InputError(
            f"line {start}: a quote is not closed properly in {quoted(opening)}; close it just "
            'before the separator, and write a quote inside a cell as ""'
        ) from None
