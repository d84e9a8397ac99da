"""Any view as an SVG file. Grids and passages keep the columns that they have in a terminal."""

import re
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment

from emtui.core.text import counted
from emtui.core.views import Chart, Grid, View
from emtui.render.grid_text import EIGHTHS, fit, has_headings, heading_row, measure, row_line
from emtui.render.lettering import Line, styled, wrapped
from emtui.render.markup import PALETTE, document, escaped, tag
from emtui.render.passage import passage_lines
from emtui.render.svg import chart_svg

_COLUMNS, _MOST_ROWS = 100, 200
_ACROSS, _DOWN, _LEFT, _TOP = 8.4, 19, 16, 38  # a cell, and the margins


def view_svg(view: View) -> str:
    if isinstance(view, Chart):
        return chart_svg(view) + "\n"
    if isinstance(view, Grid):
        lines = _grid(view)
    else:
        lines = passage_lines(view, _COLUMNS, _MOST_ROWS, palette=PALETTE)
    columns = max([cell_len(view.title) + 2, *map(Segment.get_line_length, lines)])
    font = {"font_family": "DejaVu Sans Mono, Menlo, Consolas, monospace", "font_size": 14}
    body = tag("g", "".join(_cells(lines)), **font)
    width, height = round(2 * _LEFT + columns * _ACROSS), _TOP + _DOWN * len(lines) + 12
    return document(view.title, body, width, height) + "\n"


def _grid(grid: Grid) -> list[Line]:
    rows = grid.rows(0, min(grid.length, _MOST_ROWS))
    layout = fit(grid, measure(grid, rows, "braille"), None, "braille", colour=True)
    lines = [row_line(heading_row(grid), layout, PALETTE, bold=True)] * has_headings(grid)
    lines += [row_line(row, layout, PALETTE) for row in rows]
    if len(rows) < grid.length:
        rest = f"and {counted(grid.length - len(rows), 'more row')}"
        lines.append([Segment(rest, styled(PALETTE.faint))])
    lines += [row_line(row, layout, PALETTE, bold=True) for row in grid.totals]
    width = max([60, *map(Segment.get_line_length, lines)])
    notes = [line for note in grid.notes for line in wrapped(note, width)]
    return lines + [[Segment(note, styled())] for note in notes]


def _cells(lines: Sequence[Line]) -> Iterator[str]:
    """Each word is set at its own column, since fonts differ in their widths."""
    for row, line in enumerate(lines):
        column, top = 0, _TOP + row * _DOWN
        for text, style, _ in line:
            style = style or styled()
            if style.bgcolor:  # part of a bar
                filled = sum(map(EIGHTHS.index, text)) / 8
                yield _box(column, top, len(text), style.bgcolor)
                yield _box(column, top, filled, style.color)
            else:
                for word in re.finditer(r"\S+", text):
                    yield tag(
                        "text",
                        escaped(word[0]),
                        x=f"{_LEFT + (column + cell_len(text[: word.start()])) * _ACROSS:.1f}",
                        y=top + 14,
                        textLength=f"{cell_len(word[0]) * _ACROSS:.1f}",
                        fill=style.color.name if style.color else PALETTE.main,
                        font_weight=700 if style.bold else 400,
                    )
            column += cell_len(text)


def _box(column: int, top: int, cells: float, colour: Color | None) -> str:
    place = {"x": f"{_LEFT + column * _ACROSS:.1f}", "y": top + 2, "height": _DOWN - 4}
    fill = colour.name if colour else PALETTE.main
    return tag(
        "rect", width=f"{cells * _ACROSS:.1f}", fill=fill, shape_rendering="crispEdges", **place
    )
