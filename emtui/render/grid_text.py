"""A grid's rows laid out to a width, as styled text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched, groupby

from rich.cells import cell_len
from rich.segment import Segment

from emtui.core.views import Bar, Cell, Grid, Heading, Row, letter
from emtui.render.lettering import (
    ChartStyle,
    Line,
    abbreviated,
    cut,
    printed,
    shown,
    styled,
    wrapped,
)
from emtui.render.palette import DARK, Palette

_BAR = 10
EIGHTHS = " ▏▎▍▌▋▊▉█"
_SHORTEST_TEXT = 6


@dataclass(frozen=True)
class GridLayout:
    headings: tuple[Heading, ...]
    widths: dict[int, int]  # of the columns that are shown, by index
    gap: int
    style: ChartStyle
    colour: bool = False  # without it, a bar is letters


def measure(
    grid: Grid, rows: Sequence[Row], style: ChartStyle, before: Sequence[int] = ()
) -> list[int]:
    """The width each column's cells want. None shrinks from `before`, lest scrolling jitter."""
    widths = list(before) or [heading.width for heading in grid.headings]
    for row in (*grid.totals, *rows):
        for index, cell in enumerate(row[: len(widths)]):
            size = _BAR if isinstance(cell, Bar) else cell_len(shown(_cell(cell).text, style))
            widths[index] = max(widths[index], size)
    if widths and rows and rows[0] and isinstance(rows[0][0], str) and rows[0][0].isdigit():
        widths[0] = max(widths[0], len(f"{grid.length:,}"))  # room for the last row's number
    return widths


def fit(
    grid: Grid, wanted: Sequence[int], width: int | None, style: ChartStyle, colour: bool = False
) -> GridLayout:
    """Close the gaps, abbreviate headings, drop spare columns, cut text, drop from the right."""
    headings = grid.headings
    names = [shown(heading.text, style) for heading in headings]
    whole = [max(size, cell_len(name)) for size, name in zip(wanted, names, strict=True)]
    widths = {
        index: min(whole[index], max(wanted[index], heading.shortest or whole[index]))
        for index, heading in enumerate(headings)
    }
    if len({abbreviated(names[index], size, style) for index, size in widths.items()}) < len(
        {*names}
    ):
        widths = dict(enumerate(whole))  # two would read alike

    def excess(gap: int = 1) -> float:
        return (
            sum(widths.values()) + gap * (len(widths) - 1) - (math.inf if width is None else width)
        )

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
    while excess() < 0 and (short := [index for index in widths if widths[index] < whole[index]]):
        widths[min(short, key=widths.__getitem__)] += 1
    return GridLayout(headings, widths, 2 if excess(2) <= 0 else 1, style, colour)


def heading_row(grid: Grid) -> Row:
    return [Cell(heading.text, heading.tone) for heading in grid.headings]


def row_line(row: Row, layout: GridLayout, palette: Palette = DARK, bold: bool = False) -> Line:
    line: Line = []
    for index, width in layout.widths.items():
        if line:
            line.append(Segment(" " * layout.gap, styled()))
        cell = row[index] if index < len(row) else ""
        if isinstance(cell, Bar):
            size = min(width, max(layout.headings[index].width, _BAR))
            body = _bar_line(cell, size, palette, layout.colour and layout.style != "ascii")
        else:
            text, heading = _cell(cell).text, layout.headings[index]
            shortened = abbreviated if heading.shortest and text == heading.text else cut
            text = shortened(shown(text, layout.style), width, layout.style)
            body = [Segment(text, styled(palette.colour(_cell(cell).tone), bold=bold))]
        padding = Segment(" " * (width - Segment.get_line_length(body)), styled())
        line += [*body, padding] if layout.headings[index].align == "left" else [padding, *body]
    return line


def _bar_line(bar: Bar, width: int, palette: Palette, solid: bool) -> Line:
    """Solid to an eighth of a cell. A cell where parts meet shows the two largest."""
    if not solid:
        return [
            Segment(part.text, styled(palette.colour(part.tone))) for part in bar_cells(bar, width)
        ]
    paints = [*map(palette.fill, range(len(bar.parts))), palette.wash("faint")]
    eighths = [part for part, size in enumerate(bar_sizes(bar, 8 * width)) for _ in range(size)]
    line = []
    for cell, run in groupby(batched(eighths, 8, strict=True)):
        first, last = cell[0], cell[-1]
        if first == last:
            line.append(Segment("█" * len(list(run)), styled(paints[first], paints[first])))
        else:
            first, last = sorted(sorted({*cell}, key=cell.count)[-2:])
            size = round(8 * cell.count(first) / (cell.count(first) + cell.count(last)))
            line.append(Segment(EIGHTHS[size], styled(paints[first], paints[last])))
    return line


def bar_sizes(bar: Bar, whole: int) -> list[int]:
    """Each part's size and then that of the rest, by largest remainder."""
    parts = [min(part, 1.0) if part > 0 else 0.0 for part in bar.parts]
    total = sum(parts)
    exact = [part * whole / max(total, 1) for part in (*parts, max(1 - total, 0))]
    counts = [math.floor(size) for size in exact]
    neediest = sorted(range(len(exact)), key=lambda group: counts[group] - exact[group])
    for group in neediest[: whole - sum(counts)]:
        counts[group] += 1
    return counts


def bar_cells(bar: Bar, width: int = _BAR) -> list[Cell]:
    """Letters in proportion. Neighbours differ in case: AAAbbbbbbb."""
    counts = bar_sizes(bar, width)
    letters = [letter(group)[-1] for group in range(len(bar.parts))]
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
