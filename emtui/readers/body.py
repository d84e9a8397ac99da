"""The rows under the header, a block at a time, so that few cells are strings at once."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from emtui.core.errors import InputError
from emtui.core.notes import Note
from emtui.core.text import listed
from emtui.readers import remarks
from emtui.readers.header import numbers_and_words, ragged
from emtui.readers.layout import Layout
from emtui.readers.rows import Row, cut, split_rows, unquoted

BLOCK_BYTES = 1 << 17
_ROOM_FOR_FOOTNOTES = 1 << 13
# A line with an odd number of quotes: the only kind that can leave a cell open.
_ODD_QUOTES = re.compile(r'^(?:[^"\n]*+"[^"\n]*+")*+[^"\n]*+"[^"\n]*+$', re.MULTILINE)
_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass
class LeftOut:
    """The lines that did not become rows."""

    # By the reason, and the line's text where that is quoted.
    lines: dict[tuple[str, str], list[int]] = field(default_factory=lambda: defaultdict(list))
    # For each row of bare separators, or blank line in one column, how many rows came before it.
    gaps: list[int] = field(default_factory=list)

    def add(self, row: Row, sep: str, reason: str = "") -> None:
        usual = row.skipped or ("empty" if row.is_empty else "")
        self.lines[(usual, "") if usual else (reason, f": {row.text(sep)}")].append(row.line)

    def notes(self) -> Iterator[Note]:
        for (reason, quote), lines in sorted(self.lines.items(), key=lambda item: min(item[1])):
            which = f"Left out line{'s' * (len(lines) > 1)} {listed(_spans(sorted(lines)), 20)}"
            yield Note(f"{which} ({reason}{quote}).", "left-out", f"{which} ({reason}).")

    def empty_rows(self, count: int, width: int) -> tuple[int, ...]:
        between = [before for before in self.gaps if 0 < before < count]
        if width == 1 and len(set(between)) == count - 1 > 1:
            return ()  # only double spacing
        return tuple(before + earlier + 1 for earlier, before in enumerate(between))


@dataclass(frozen=True)
class TextBlock:
    text: str  # whole lines, without the last line end
    line: int
    is_last: bool


@dataclass(frozen=True)
class Body:
    data: bytes
    layout: Layout
    totals: tuple[int, ...] = ()  # the lines that an earlier pass found to add up the others

    def blocks(self) -> Iterator[TextBlock]:
        """Runs of lines that no quoted cell crosses, up to the last line with anything on it."""
        data, line, at = self.data, self.layout.start, 0
        for _ in range(line - 1):
            at = data.index(b"\n", at) + 1
        stop = self._stop()
        size = usual = max(BLOCK_BYTES, 100 * self.layout.width)
        while at < stop:
            end = data.find(b"\n", at + size, max(stop - _ROOM_FOR_FOOTNOTES, 0))
            end = stop if end < 0 else end
            text = data[at:end].decode(errors="surrogatepass")
            if end < stop and self._ends_inside_quotes(text):
                size *= 2
                continue
            yield TextBlock(text, line, end == stop)
            at, line, size = end + 1, line + text.count("\n") + 1, usual

    def rows(
        self, block: TextBlock, left_out: LeftOut, count: int
    ) -> tuple[Sequence[int], list[list[str]]]:
        """The line numbers and cells of a block's data rows, which follow `count` others."""
        sep, width = self.layout.sep, self.layout.width
        lines = block.text.split("\n")
        if not block.is_last and (regular := self._regular(block.text, lines)):
            return range(block.line, block.line + len(lines)), regular
        rows = [
            self.layout.restored(x) if x.comment else x for x in split_rows(lines, sep, block.line)
        ]
        ending = self._ending(rows) if block.is_last else {}
        kept: list[Row] = []
        blanks_count = width == 1 and not self.layout.early
        for row in rows:
            if row.is_empty or row.line in ending:
                left_out.add(row, sep, ending.get(row.line, ""))
                if row.is_empty and (row.cells or (blanks_count and not row.skipped)):
                    left_out.gaps.append(count + len(kept))
            elif len(row.cells) == width:
                kept.append(row)
            else:
                raise ragged(row, width, sep)
        if block.is_last:
            after = block.line + len(lines)
            if blank := len(self.data[self._stop() + 1 :].splitlines()):
                left_out.lines["empty", ""].extend(range(after, after + blank))
        return [row.line for row in kept], [row.cells for row in kept]

    def _stop(self) -> int:
        blank = b" \t\n" + self.layout.sep.encode("ascii", "ignore")
        start = max(len(self.data) - BLOCK_BYTES, 0)
        tail = self.data[start:].rstrip(blank)
        last = start + len(tail) if tail else len(self.data.rstrip(blank))
        end = self.data.find(b"\n", last)
        return len(self.data) if end < 0 else end

    def _ends_inside_quotes(self, text: str) -> bool:
        if unquoted(text, self.layout.sep) is not None or not _ODD_QUOTES.search(text):
            return False
        try:
            for _ in split_rows(text.split("\n"), self.layout.sep):
                pass
        except InputError:
            return True
        return False

    def _regular(self, text: str, lines: list[str]) -> list[list[str]]:
        """The cells, if every line is plainly one full row; this skips the checks line by line."""
        if self.layout.width == 1 or any(mark in text for mark in ("# ", "--", ":-", "-:", "=")):
            return []
        with suppress(csv.Error):
            rows = list(cut(lines, self.layout.sep))
            full = len(rows) == len(lines) and {*map(len, rows)} == {self.layout.width}
            if full and all(map(str.strip, map("".join, rows))):
                return rows
        return []

    def _ending(self, rows: list[Row]) -> dict[int, str]:
        """Footnotes and rows of totals, by line."""
        ending: dict[int, str] = {}
        section: list[Row] = []
        for row in reversed(rows):
            if not row.is_empty:
                if self._is_data(row) and not self._is_total(row, rows):
                    break
                section.append(row)
            elif not row.skipped:
                ending.update((note.line, "text after the table") for note in section)
                section = []
        if not self.layout.early:
            rest = [row for row in rows if not row.is_empty and row.line not in ending]
            notes = remarks.footnotes(rest, self.layout.width, self.layout.numeric)
            ending.update((note.line, "text after the table") for note in notes)
        for row in reversed(rows):
            if row.line in self.totals or self._is_total(row, rows):
                ending[row.line] = "totals"
            elif not row.is_empty and row.line not in ending:
                break
        return ending

    def _is_data(self, row: Row) -> bool:
        """Numbers where the table has them, or a slip in such a row; not a footnote."""
        layout = self.layout
        if not layout.numeric:
            return row.filled > 1 or layout.width == 1
        numbers, words = numbers_and_words(layout.without_units(row), layout.numeric)
        if numbers:
            return len(row.cells) == layout.width or numbers > words
        marked = any(row.cells[at].strip() for at in layout.numeric if at < len(row.cells))
        return len(row.cells) == layout.width and marked and not words

    def _is_total(self, row: Row, rows: list[Row]) -> bool:
        label = next((cell for cell in row.cells if cell.strip()), "")
        if not self.layout.numeric or not _TOTAL.fullmatch(label.strip()):
            return False
        # A label that other rows share, as in a column of methods, is data.
        return sum(label in other.cells for other in rows) == 1


def _spans(lines: list[int]) -> list[str]:
    spans: list[list[int]] = []
    for line in lines:
        if spans and spans[-1][1] == line - 1:
            spans[-1][1] = line
        else:
            spans.append([line, line])
    return [str(first) if first == last else f"{first} to {last}" for first, last in spans]
