"""The box over the panes, which lays out the topmost dialog and hands it the keys."""

from collections.abc import Callable, Sequence

from textual.geometry import Size
from textual.widget import Widget

from emtui.core.views import Chart, Grid
from emtui.render.grid_text import has_headings
from emtui.ui.contracts import Dialog, Host
from emtui.ui.widgets.box import Box
from emtui.ui.widgets.grid import MOVES, GridView
from emtui.ui.widgets.lines import Lines, Phrase, paragraph
from emtui.ui.wording import hints

_FRAME = 4, 2  # cells across and down that the border and the padding take
_CHART_ROWS = 14
_DIMMED = 0.4
_LEAST_MARGINS = 8  # any less of the panes would only be clutter


class DialogBox(Box):
    def __init__(self, ui: Host, over: Sequence[Widget]) -> None:
        self._intro, self._dimmed = Lines(), over
        super().__init__(ui, "dialog", self._intro, cursor=True)
        self._stack: list[Dialog] = []
        self._height, self.grid.has_keys = 0, True
        self.display = False

    @property
    def top(self) -> Dialog | None:
        return self._stack[-1] if self._stack else None

    @property
    def in_row_field(self) -> bool:
        """Whether one row's value is being typed, and not the dialog's own field."""
        return self.top is not None and self.field not in (None, self.top.field)

    def open(self, dialog: Dialog) -> None:
        """Over any dialog that is open, which comes back when this one closes."""
        self._stack.append(dialog)
        self._show_top()

    def close(self, dialog: Dialog) -> None:
        if dialog in self._stack:
            self._stack.remove(dialog)
            self._show_top()

    def cancel_all(self) -> None:
        while self.top:
            self.top.cancel()

    def press(self, key: str) -> None:
        dialog, field, in_row_field = self._stack[-1], self.field, self.in_row_field
        typing = field is not None and (len(key) == 1 or key in ("space", "home", "end"))
        action = "" if typing else self.ui.keymap.actions.get(key, "")
        if key in ("escape", "ctrl+c"):
            self.ask(dialog.field) if in_row_field else dialog.cancel()
        elif in_row_field and key == "enter":
            self.keep_field()
        elif not in_row_field and dialog.press(key):
            pass
        elif key == "enter":
            dialog.choose(dialog.cursor)
        elif action in MOVES and not in_row_field:
            self.grid.move(action)
            dialog.cursor = self.grid.cursor or 0
            dialog.moved()
        elif field is not None:
            self.type(lambda: field.press(key))
        elif action == "quit":
            dialog.cancel()
        self.redraw()

    def type(self, change: Callable[[], None]) -> None:
        """Make a change to the field, and tell the dialog if its own text is now different."""
        dialog, before = self._stack[-1], self.field and self.field.text
        change()
        if dialog.field and self.field is dialog.field and dialog.field.text != before:
            dialog.typed()

    def redraw(self) -> None:
        if (dialog := self.top) is None:
            return
        style, (columns, rows) = self.ui.chart_style, self.app.size
        width = dialog.width if dialog.width + _LEAST_MARGINS <= columns else columns
        inner, tallest = max(width - _FRAME[0], 1), rows - 2 * (rows > 12) - _FRAME[1]
        grid, chart = dialog.grid(inner - 1), dialog.chart()
        typing = len(self.field.lines(inner, style)) if self.field else 0
        listed = max(grid.length + has_headings(grid) + len(grid.totals), bool(dialog.field))
        paragraphs = (paragraph(cell.text, inner, style, cell.tone) for cell in dialog.intro())
        intro = [line for lines in paragraphs for line in lines]
        intro = [*intro, []] if intro and (listed or typing) else intro
        intro = intro[: max(tallest - typing - min(listed, max(tallest // 2, 1)), 0)]
        spare = tallest - len(intro) - typing
        plot = min(_CHART_ROWS, max(spare - listed, spare // 2)) if chart and spare > 11 else 0
        # A list that typing narrows keeps its height, so that the field stays where it is.
        self._height = max(len(intro) + plot + listed + typing, self._height * bool(dialog.field))
        self.styles.width = self.known_width = width
        self.styles.height = min(self._height, tallest) + _FRAME[1]
        self._intro.show(lambda width: intro)
        self._intro.styles.height, self.chart.styles.height = len(intro), plot
        self.chart.display, self.grid.display = plot > 0, listed > 0
        self.chart.show(chart or Chart(""))
        self.grid.has_cursor = dialog.has_cursor
        self.grid.show(grid)
        if dialog.has_cursor:
            self.grid.go_to(dialog.cursor)
        self.ask(self.field)
        self.border_title = self.border_text([Phrase(dialog.title, "accent", bold=True)])
        keys = self.border_text(hints(dialog.hints, inner - 2, style))
        self.border_subtitle = (
            self.chart.legend_within(inner - 2, Size(inner, plot)) if plot else keys
        )

    def on_grid_view_selected(self, event: GridView.Selected) -> None:
        if (dialog := self.top) and dialog.has_cursor and self.field is dialog.field:
            dialog.cursor = event.index
            dialog.moved()
            dialog.choose(event.index)
            self.redraw()

    def _show_top(self) -> None:
        dialog = self.top
        self.display, self._height = dialog is not None, 0
        if dialog is None or self.ui.worker.idle:  # dimming repaints all, which is slow beside work
            for under in self._dimmed:
                under.styles.opacity = _DIMMED if dialog else 1.0
        self.ask(dialog.field if dialog else None)
        self.grid.show(Grid.of("", (), ()))
        self.grid.go_to(0)
        self.redraw()
        self.ui.write_bars()
