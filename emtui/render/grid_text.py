"""A grid's rows laid out to a width, as styled text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.segment import Segment

from emtui.core.views import Bar, Cell, Grid, Heading, Row, letter
from emtui.render.lettering import ChartStyle, Line, cut, printed, shown, styled, wrapped
from emtui.render.palette import DARK, Palette

_BAR = 10
_SHORTEST_TEXT = 6


@dataclass(frozen=True)
class GridLayout:
    headings: tuple[Heading, ...]
    widths: dict[int, int]  # of the columns that are shown, by index
    gap: int
    style: ChartStyle


def measure(
    grid: Grid, rows: Sequence[Row], style: ChartStyle, before: Sequence[int] = ()
) -> list[int]:
    """The width each column wants. None shrinks from `before`, so scrolling does not jitter."""
    widths = list(before) or [heading.width for heading in grid.headings]
    for row in (heading_row(grid), *grid.totals, *rows):
        for index, cell in enumerate(row[: len(widths)]):
            size = _BAR if isinstance(cell, Bar) else cell_len(shown(_cell(cell).text, style))
            widths[index] = max(widths[index], size)
    if widths and rows and rows[0] and isinstance(rows[0][0], str) and rows[0][0].isdigit():
        widths[0] = max(widths[0], len(f"{grid.length:,}"))  # room for the last row's number
    return widths


def fit(grid: Grid, wanted: Sequence[int], width: int | None, style: ChartStyle) -> GridLayout:
    """Close the gaps, drop spare columns, cut text, then drop columns from the right."""
    widths, headings = dict(enumerate(wanted)), grid.headings

    def excess(gap: int = 1) -> int:
        return 0 if width is None else sum(widths.values()) + gap * (len(widths) - 1) - width

    spares = [(heading.spare, index) for index, heading in enumerate(headings) if heading.spare]
    for _, index in sorted(spares, reverse=True):
        if excess() > 0 and len(widths) > 1:
            del widths[index]
    texts = [index for index in widths if headings[index].align == "left"]
    for index in texts:
        widths[index] = widths[index] if width is None else min(widths[index], width)
    while excess() > 0 and texts:
        widest = max(texts, key=widths.__getitem__)
        if widths[widest] <= _SHORTEST_TEXT:
            break
        widths[widest] -= 1
    while excess() > 0 and len(widths) > 1:
        widths.popitem()
    if excess() > 0:
        widths = dict.fromkeys(widths, width or 0)
    return GridLayout(headings, widths, 2 if excess(2) <= 0 else 1, style)


def heading_row(grid: Grid) -> Row:
    return [Cell(heading.text, heading.tone) for heading in grid.headings]


def row_line(row: Row, layout: GridLayout, palette: Palette = DARK, bold: bool = False) -> Line:
    line: Line = []
    for index, width in layout.widths.items():
        if line:
            line.append(Segment(" " * layout.gap, styled()))
        cell = row[index] if index < len(row) else ""
        if isinstance(cell, Bar):
            parts = bar_cells(cell, min(width, _BAR))
        else:
            text = cut(shown(_cell(cell).text, layout.style), width, layout.style)
            parts = [Cell(text, _cell(cell).tone)]
        body = [Segment(part.text, styled(palette.colour(part.tone), bold=bold)) for part in parts]
        padding = Segment(" " * (width - Segment.get_line_length(body)), styled())
        line += [*body, padding] if layout.headings[index].align == "left" else [padding, *body]
    return line


def bar_cells(bar: Bar, width: int = _BAR) -> list[Cell]:
    """Letters in proportion, by largest remainder. Neighbours differ in case: AAAbbbbbbb."""
    parts = [min(part, 1.0) if part > 0 else 0.0 for part in bar.parts]
    total = sum(parts)
    exact = [part * width / max(total, 1) for part in (*parts, max(1 - total, 0))]
    counts = [math.floor(size) for size in exact]
    neediest = sorted(range(len(exact)), key=lambda group: counts[group] - exact[group])
    for group in neediest[: width - sum(counts)]:
        counts[group] += 1
    letters = [letter(group)[-1] for group in range(len(parts))]
    letters[1::2] = map(str.lower, letters[1::2])
    cells = [Cell(name * counts[group], group) for group, name in enumerate(letters)]
    return [part for part in (*cells, Cell("." * counts[-1], "faint")) if part.text]


def grid_lines(grid: Grid, width: int | None = None, style: ChartStyle = "braille") -> list[str]:
    """For printing: the title, headings, every row, totals and notes."""
    rows = grid.rows(0, grid.length)
    layout = fit(grid, measure(grid, rows, style), width, style)
    headings = [heading_row(grid)] if has_headings(grid) else []
    lines = wrapped(grid.title, width, style)
    lines += [printed(row_line(row, layout)) for row in (*headings, *rows, *grid.totals)]
    return lines + [line for note in grid.notes for line in wrapped(note, width, style)]


def has_headings(grid: Grid) -> bool:
    return any(heading.text for heading in grid.headings)


def _cell(cell: str | Cell) -> Cell:
    return Cell(cell) if isinstance(cell, str) else cell
