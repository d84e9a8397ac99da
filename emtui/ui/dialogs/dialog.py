"""The dialog over the panes, which lays out a sheet and hands it the keys."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from emtui.core.views import Chart, Grid
from emtui.render.grid_text import has_headings
from emtui.ui.dialogs.sheet import Sheet
from emtui.ui.widgets.box import Box
from emtui.ui.widgets.chart import ChartView
from emtui.ui.widgets.grid import MOVES, GridView
from emtui.ui.widgets.lines import Lines, Piece, Words, paragraph
from emtui.ui.wording import hints

if TYPE_CHECKING:
    from emtui.ui.app import ExplorerApp

_FRAME = 4, 2  # cells across and down that the border and the padding take
_CHART_ROWS = 14
_DIMMED = 0.4
_LEAST_MARGINS = 8  # any less of the panes would only be clutter


class Dialog(Box):
    def __init__(self, ui: "ExplorerApp") -> None:
        self._intro = Lines(classes="intro")
        super().__init__(ui, "dialog", cursor=True)
        self._sheets: list[Sheet] = []
        self._height, self.grid.has_keys = 0, True
        self.display = False

    def parts(self) -> list[ChartView | GridView | Lines]:
        return [self._intro, *super().parts()]

    @property
    def sheet(self) -> Sheet | None:
        return self._sheets[-1] if self._sheets else None

    @property
    def aside(self) -> bool:
        """Whether one row's value is being typed, and not the sheet's own field."""
        return self.sheet is not None and self.field not in (None, self.sheet.field)

    def open(self, sheet: Sheet) -> None:
        """Over any sheet that is open, which comes back when this one closes."""
        self._sheets.append(sheet)
        self._turn()

    def close(self, sheet: Sheet) -> None:
        if sheet in self._sheets:
            self._sheets.remove(sheet)
            self._turn()

    def press(self, key: str) -> None:
        sheet, field, aside = self._sheets[-1], self.field, self.aside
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
            self.grid.move(action)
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
        width = sheet.width if sheet.width + _LEAST_MARGINS <= columns else columns
        inner, tallest = max(width - _FRAME[0], 1), rows - 2 * (rows > 12) - _FRAME[1]
        grid, chart = sheet.grid(inner - 1), sheet.chart()
        typing = len(self.field.lines(inner, style)) if self.field else 0
        listed = max(grid.length + has_headings(grid) + len(grid.totals), bool(sheet.field))
        intro: list[Words] = [
            line for cell in sheet.intro() for line in paragraph(cell.text, inner, style, cell.tone)
        ]
        intro = [*intro, []] if intro and (listed or typing) else intro
        intro = intro[: max(tallest - typing - min(listed, max(tallest // 2, 1)), 0)]
        spare = tallest - len(intro) - typing
        plot = min(_CHART_ROWS, max(spare - listed, spare // 2)) if chart and spare > 11 else 0
        # A list that typing narrows keeps its height, so that the field stays where it is.
        self._height = max(len(intro) + plot + listed + typing, self._height * bool(sheet.field))
        self.styles.width, self.styles.height = width, min(self._height, tallest) + _FRAME[1]
        self._intro.show(lambda width: intro)
        self._intro.styles.height, self.chart.styles.height = len(intro), plot
        self.chart.display, self.grid.display = plot > 0, listed > 0
        self.chart.show(chart or Chart(""))
        self.grid.has_cursor = sheet.has_cursor
        self.grid.show(grid)
        if sheet.has_cursor:
            self.grid.go_to(sheet.cursor)
        self.ask(self.field)
        self.border_title = self.border_text([Piece(sheet.title, "accent", bold=True)])
        self.border_subtitle = (
            self.chart.legend_within(inner - 2)
            if plot
            else self.border_text(hints(sheet.hints, inner - 2, style))
        )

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
        self.display, self._height = sheet is not None, 0
        if sheet is None or self.ui.worker.idle:  # dimming repaints all, which is slow beside work
            for under in (self.ui.board, self.ui.tutor.stage, self.ui.tutor.panel):
                under.styles.opacity = _DIMMED if sheet else 1.0
        self.ask(sheet.field if sheet else None)
        self.grid.show(Grid.of("", (), ()))
        self.grid.go_to(0)
        self.redraw()
        self.ui.bars.write()
