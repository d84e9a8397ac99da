"""A widget that shows a grid of any length by making only the rows in sight."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.message import Message
from textual.reactive import reactive
from textual.strip import Strip

from emtui.core.views import Grid, Row
from emtui.render.grid_text import fit, has_headings, heading_row, measure, row_line
from emtui.render.lettering import Line, styled, wrapped
from emtui.ui.themes import palette_of
from emtui.ui.widgets.lines import LineWidget

MOVES = ("up", "down", "page_up", "page_down", "first", "last")
_FEWEST_ROWS = 5  # that notes may leave in sight
_MEASURED_ROWS = 40
_WHEEL_ROWS = 2


@dataclass(frozen=True)
class _Parts:
    """How the height is shared, from the top."""

    heading: int
    rows: int
    totals: int
    notes: list[str]


class GridView(LineWidget):
    """It draws its own scrollbar, since Textual's lays the whole screen out again."""

    DEFAULT_CSS = "GridView { width: 1fr; height: 1fr; }"

    has_keys = reactive(False)  # only then does its cursor stand out

    @dataclass
    class Selected(Message):
        """A row was clicked."""

        index: int

    def __init__(self, grid: Grid | None = None, *, cursor: bool = False) -> None:
        super().__init__()
        self.grid = grid or Grid.of("", (), ())
        self.has_cursor = cursor
        self._cursor = self._first = 0
        self._widths: list[int] = []
        self._fetched: tuple[object, Sequence[Row]] = None, ()
        self._drawn: tuple[object, list[Line]] = None, []

    @property
    def cursor(self) -> int | None:
        length = self.grid.length
        return min(self._cursor, length - 1) if self.has_cursor and length else None

    def show(self, grid: Grid) -> None:
        """Keeps the scroll position and the cursor, as far as the new grid reaches."""
        if (grid.headings, grid.length) != (self.grid.headings, self.grid.length):
            self._widths = []
        followed = self.has_keys and 0 <= self._cursor - self._top() < self._parts().rows
        self.grid, self._fetched = grid, (None, ())
        self._cursor = self.cursor or 0
        if followed and self.cursor is not None:  # new notes may have taken its place
            self.go_to(self._cursor)
        self.refresh()

    def go_to(self, index: int) -> None:
        """Bring a row into sight, and put the cursor on it if there is one."""
        index = max(min(index, self.grid.length - 1), 0)
        if index != self._cursor:
            self._cursor = index
            self.refresh()
        rows = max(self._parts().rows, 1)
        self._scroll_top(min(max(self._top(), index - rows + 1), index))

    def move(self, where: str) -> None:
        """One of MOVES: of the cursor, or without one of the rows in sight."""
        page, whole = max(self._parts().rows, 1), self.grid.length
        rows = dict(zip(MOVES, (-1, 1, -page, page, -whole, whole), strict=True))[where]
        if self.cursor is None:
            self._scroll_top(self._top() + rows)
        else:
            self.go_to(self.cursor + rows)

    def rows_filled(self, width: int) -> int:
        """The height that would show all of it."""
        grid = self.grid
        notes = sum(len(wrapped(note, max(width - 1, 1), self.chart_style)) for note in grid.notes)
        return has_headings(grid) + grid.length + len(grid.totals) + notes + bool(notes)

    def columns_filled(self) -> int:
        """The width that would show its first rows whole."""
        grid = self.grid
        rows = heading_row(grid), *grid.rows(0, min(grid.length, _MEASURED_ROWS))
        return sum(size + 1 for size in measure(grid, rows, self.chart_style))

    def on_resize(self) -> None:
        if self.cursor is not None:
            self.go_to(self.cursor)

    def on_click(self, event: events.Click) -> None:
        offset, parts = event.get_content_offset(self), self._parts()
        if offset and self._on_scrollbar(offset.x):
            return
        if offset is not None and 0 <= offset.y - parts.heading < parts.rows:
            index = self._top() + offset.y - parts.heading
            self.go_to(index)
            self.post_message(self.Selected(index))

    def on_mouse_scroll_down(self) -> None:
        self._scroll_top(self._top() + _WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_top(self._top() - _WHEEL_ROWS)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self._on_scrollbar(event.get_content_offset_capture(self).x):
            self.capture_mouse()
            self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self.app.mouse_captured is self:
            part = event.get_content_offset_capture(self).y / max(self.size.height - 1, 1)
            self._scroll_top(round(part * self._hidden()))

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def on_hide(self) -> None:
        self.release_mouse()

    def draw(self) -> Sequence[Line]:
        looks = self.size, self.rich_style, self.chart_style, self.app.theme
        key = self.grid, self._first, self.cursor, self.has_keys, looks
        if key != self._drawn[0]:
            self._drawn = key, self._lines_in_sight()
        return self._drawn[1]

    def _parts(self) -> _Parts:
        grid, (width, height) = self.grid, self.content_size
        heading = int(has_headings(grid) and height > 1)
        totals = min(len(grid.totals), max(height - heading - 1, 0))
        room = height - heading - totals
        spare = room - min(grid.length, max(_FEWEST_ROWS, room // 2))
        notes: list[str] = []
        for note in grid.notes:
            # Always a cell short, so that a scrollbar's coming cannot change the wrapping.
            lines = wrapped(note, max(width - 1, 1), self.chart_style)
            if len(notes) + len(lines) > spare:
                break
            notes += lines
        if notes and grid.length and len(notes) < spare:
            notes.insert(0, "")
        return _Parts(heading, min(grid.length, room - len(notes)), totals, notes)

    def _hidden(self) -> int:
        return self.grid.length - self._parts().rows

    def _top(self) -> int:
        return min(self._first, self._hidden())

    def _scroll_top(self, index: int) -> None:
        if (first := max(min(index, self._hidden()), 0)) != self._first:
            self._first = first
            self.refresh()

    def _on_scrollbar(self, column: int) -> bool:
        return column == self.size.width - 1 and self._hidden() > 0

    def _lines_in_sight(self) -> list[Line]:
        grid, parts, first = self.grid, self._parts(), self._top()
        wanted = first, first + parts.rows
        if self._fetched[0] != wanted:
            self._fetched = wanted, grid.rows(*wanted) if parts.rows else ()
        rows, style, palette = self._fetched[1], self.chart_style, palette_of(self)
        scrolls = parts.rows < grid.length
        width = max(self.size.width - scrolls, 0)
        self._widths = measure(grid, rows, style, self._widths)
        layout = fit(grid, self._widths, width, style, not self.app.no_color)
        lines = [row_line(heading_row(grid), layout, palette, bold=True)] * parts.heading
        for index, row in enumerate(rows, first):
            line = row_line(row, layout, palette)
            lines.append(self._marked(line, width) if index == self.cursor else line)
        lines += [row_line(row, layout, palette, bold=True) for row in grid.totals[: parts.totals]]
        lines += [[Segment(note, styled())] for note in parts.notes]
        return self._with_scrollbar(lines, width) if scrolls else lines

    def _with_scrollbar(self, lines: list[Line], width: int) -> list[Line]:
        height, hidden, theme = self.size.height, self._hidden(), self.app.current_theme
        size = max(round(height * (1 - hidden / self.grid.length)), 1)
        top = round((height - size) * self._top() / hidden)
        track, thumb = (Segment(" ", Style(bgcolor=each)) for each in (theme.surface, theme.panel))
        lines += [[]] * (height - len(lines))
        return [
            [*Segment.adjust_line_length([*line], width), thumb if 0 <= y - top < size else track]
            for y, line in enumerate(lines)
        ]

    def _marked(self, line: Line, width: int) -> Line:
        if not self.has_keys:
            return line
        mark = styled(background=palette_of(self).fill("faint"), bold=True)
        if self.app.no_color:
            line, mark = [Segment(part.text, styled()) for part in line], Style(reverse=True)
        return list(Strip(line).apply_style(mark).adjust_cell_length(width, mark))
