"""The dialog over the panes, which lays out a sheet and hands it the keys."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from emtui.io.grid_text import has_headings
from emtui.ui.box import Box
from emtui.ui.chart import ChartView
from emtui.ui.grid import GridView
from emtui.ui.lines import Lines, Piece, Words, fitted, paragraph
from emtui.ui.sheets.sheet import Sheet
from emtui.views import Chart, Grid

if TYPE_CHECKING:
    from emtui.ui.app import ExplorerApp

MOVES = ("up", "down", "page_up", "page_down", "first", "last")
_FRAME = 4, 2  # cells across and down that the border and the padding take
_CHART_ROWS = 14


class Dialog(Box):
    def __init__(self, ui: "ExplorerApp") -> None:
        self._intro = Lines(classes="intro")
        super().__init__(ui, "dialog", cursor=True)
        self._sheets: list[Sheet] = []
        self.display = False

    def parts(self) -> list[ChartView | GridView | Lines]:
        return [self._intro, *super().parts()]

    @property
    def sheet(self) -> Sheet | None:
        return self._sheets[-1] if self._sheets else None

    def open(self, sheet: Sheet) -> None:
        """Over any sheet that is open, which comes back when this one closes."""
        self._sheets.append(sheet)
        self._turn()

    def close(self, sheet: Sheet) -> None:
        if sheet in self._sheets:
            self._sheets.remove(sheet)
            self._turn()

    def press(self, key: str) -> None:
        sheet, field = self._sheets[-1], self.field
        aside = field is not None and field is not sheet.field  # for one row's value
        typing = field is not None and (len(key) == 1 or key in ("space", "home", "end"))
        action = "" if typing else self.ui.keymap.actions.get(key, "")
        if key in ("escape", "ctrl+c"):
            self.ask(sheet.field) if aside else sheet.cancel()
        elif aside and key == "enter":
            self.keep_field()
        elif not aside and sheet.press(key):
            pass
        elif key == "enter":
            sheet.choose(sheet.cursor)
        elif action in MOVES and not aside:
            self.move(action)
            sheet.cursor = self.grid.cursor or 0
            sheet.moved()
        elif field is not None:
            self.type(lambda: field.press(key))
        elif action == "quit":
            sheet.cancel()
        self.redraw()

    def type(self, change: Callable[[], None]) -> None:
        """Make a change to the field, and tell the sheet if its own text is now different."""
        sheet, before = self._sheets[-1], self.field and self.field.text
        change()
        if sheet.field and self.field is sheet.field and sheet.field.text != before:
            sheet.typed()

    def redraw(self) -> None:
        if (sheet := self.sheet) is None:
            return
        style, (columns, rows) = self.ui.chart_style, self.app.size
        width = min(sheet.width, columns - 2 * (columns > 40))
        inner, tallest = max(width - _FRAME[0], 1), rows - 2 * (rows > 12) - _FRAME[1]
        grid, chart = sheet.grid(inner - 1), sheet.chart()
        typing = len(self.field.lines(inner, style)) if self.field else 0
        listed = grid.length + has_headings(grid) + len(grid.totals)
        intro: list[Words] = [
            line for cell in sheet.intro() for line in paragraph(cell.text, inner, style, cell.tone)
        ]
        intro = [*intro, []] if intro and (listed or typing) else intro
        intro = intro[: max(tallest - typing - min(listed, max(tallest // 2, 1)), 0)]
        spare = tallest - len(intro) - typing
        plot = min(_CHART_ROWS, max(spare - listed, spare // 2)) if chart and spare > 11 else 0
        self.styles.width = width
        self.styles.height = min(len(intro) + plot + listed + typing, tallest) + _FRAME[1]
        self._intro.show(lambda width: intro)
        self._intro.styles.height, self.chart.styles.height = len(intro), plot
        self.chart.display, self.grid.display = plot > 0, listed > 0
        self.chart.show(chart or Chart(""))
        self.grid.has_cursor = sheet.has_cursor
        self.grid.show(grid)
        if sheet.has_cursor:
            self.grid.go_to(sheet.cursor)
        self.ask(self.field)
        hints = [[Piece(key, "accent"), Piece(f" {does}", "faint")] for key, does in sheet.hints]
        self.border_title = self.border_text([Piece(sheet.title, "accent", bold=True)])
        self.border_subtitle = self.border_text(fitted([*enumerate(hints)], inner - 2, style))

    def on_resize(self) -> None:
        self.redraw()

    def on_grid_view_selected(self, event: GridView.Selected) -> None:
        if (sheet := self.sheet) and sheet.has_cursor and self.field is sheet.field:
            sheet.cursor = event.index
            sheet.moved()
            sheet.choose(event.index)
            self.redraw()

    def _turn(self) -> None:
        sheet = self.sheet
        self.display = sheet is not None
        self.ask(sheet.field if sheet else None)
        self.grid.show(Grid.of("", (), ()))
        self.grid.go_to(0)
        self.redraw()
        focus = self.grid if sheet else self.ui.board.current.grid
        self.screen.set_focus(focus, scroll_visible=False)
