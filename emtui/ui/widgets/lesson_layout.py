"""How a page's figures share the room: tables and formulas take their size, and charts the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.segment import Segment

from emtui.core.views import Grid, Passage, View
from emtui.render.grid_text import has_headings, heading_row, measure
from emtui.render.lettering import ChartStyle, wrapped
from emtui.render.passage import passage_lines

_FRAME = 4, 2  # cells across and down that a border and its padding take
_LEAST_WIDTH, _LEAST_HEIGHT = 30, 11  # of a chart or a long table
_LONG = 13  # rows; a table with more scrolls
_ASPECT = 3  # columns to a row, in a chart that looks right
# The ways to put one, two or three figures in rows.
_PLANS = (((0,),),), (((0,), (1,)), ((0, 1),)), (((0,), (1,), (2,)), ((0, 1), (2,)), ((0,), (1, 2)))

# No table is stretched to a chart's height; and the size of the smallest chart.
_Merit = tuple[bool, float]


@dataclass(frozen=True)
class _Size:
    least: int = _LEAST_WIDTH
    width: int = 0  # wanted; 0 takes what is left
    height: int = 0


@dataclass(frozen=True)
class Arrangement:
    rows: tuple[tuple[int, ...], ...]  # the widths of each row's figures, in order
    heights: tuple[int, ...]  # 0 for a row that shares what is left

    @property
    def widths(self) -> list[int]:
        return [width for row in self.rows for width in row]


def arranged(views: Sequence[View], width: int, height: int, style: ChartStyle) -> Arrangement:
    """As many of the first views as can be read, with the largest charts."""
    sizes = [_size(view, width, style) for view in views]
    for plans in reversed(_PLANS[1 : len(views)]):
        tried = [
            _tried([[sizes[at] for at in row] for row in plan], width, height) for plan in plans
        ]
        if fitting := [each for each in tried if each]:
            return max(fitting, key=lambda each: each[0])[1]
    return Arrangement(((width,),), (0,))


def _size(view: View, width: int, style: ChartStyle) -> _Size:
    inner, title = width - _FRAME[0], cell_len(view.title) + 6
    if isinstance(view, Passage):
        lines = passage_lines(view, inner, _LONG + 2, style)
        widest = max(map(Segment.get_line_length, lines), default=0)
        wanted = max(widest + _FRAME[0], title)
        return _Size(wanted, wanted, len(lines) + _FRAME[1])
    if isinstance(view, Grid):
        columns = measure(view, [*view.rows(0, min(view.length, _LONG)), heading_row(view)], style)
        kept = [size for size, each in zip(columns, view.headings, strict=True) if not each.spare]
        least = max(sum(kept) + len(kept) + _FRAME[0] - 1, title)
        wanted = max(sum(columns) + 2 * len(columns) + _FRAME[0] - 2, title)
        notes = sum(len(wrapped(note, inner, style)) for note in view.notes) + bool(view.notes)
        rows = has_headings(view) + view.length + len(view.totals) + notes + _FRAME[1]
        return _Size(least, wanted, rows if view.length <= _LONG else 0)
    return _Size(max(_LEAST_WIDTH, title))


def _tried(rows: list[list[_Size]], width: int, height: int) -> tuple[_Merit, Arrangement] | None:
    """With its merit; None if something would not fit."""
    heights = [all(each.height for each in row) * max(each.height for each in row) for row in rows]
    each_row = (height - sum(heights)) / max(heights.count(0), 1)
    if each_row < (_LEAST_HEIGHT if 0 in heights and len(rows) > 1 else 0):
        return None
    if any(len(row) > 1 and sum(each.least for each in row) > width for row in rows):
        return None
    widths = [_shared(row, width) for row in rows]
    charts = (
        min(cells / _ASPECT, each_row)
        for row, shares in zip(rows, widths, strict=True)
        for size, cells in zip(row, shares, strict=True)
        if not size.height
    )
    heights[-1] *= 0 in heights
    snug = all(len({bool(each.height) for each in row}) == 1 for row in rows)
    return (snug, min(charts, default=0.0)), Arrangement(tuple(widths), tuple(heights))


def _shared(row: list[_Size], width: int) -> tuple[int, ...]:
    if len(row) == 1:
        return (width,)
    left, right = row
    wanted = min(max(width // 2, left.width), width - right.width)
    if bool(left.width) != bool(right.width):
        wanted = left.width or width - right.width
    first = min(max(wanted, left.least), width - right.least)
    return first, width - first
