"""The bars around the panes: the status, the narration and the footer."""

from dataclasses import replace

from emtui.ui import lesson_wording, wording
from emtui.ui.parts import AppParts
from emtui.ui.state.explorer import Remark
from emtui.ui.widgets.lines import Lines, Words

_ROOM_FOR_ERRORS = 5  # rows of a pane
_ROWS_FOR_FOOTER, _ROWS_FOR_TWO_LINES = 10, 20  # of the terminal
_MOST_ROWS = 4  # of a warning; `!` has the rest
_FIELD_HINTS = (("enter", "keep"), ("esc", "close"), ("ctrl+u", "clear"))


class Bars:
    def __init__(self, ui: AppParts) -> None:
        self.ui = ui
        self.status, self.footer = Lines(id="status"), Lines(id="footer")
        self.narration = Lines(id="narration")
        self._narration_rows = 1
        self.more = Lines(id="more")  # the footer's upper line, of panes and views

    def write(self) -> None:
        ui, (width, height) = self.ui, self.status.app.size
        self.narration.display = ui.tutor.lesson is None or bool(ui.remark.text)
        self.more.display = ui.tutor.lesson is None and height >= _ROWS_FOR_TWO_LINES
        self.footer.display = height >= _ROWS_FOR_FOOTER
        if (rows := self._rows_of_narration(width, height)) != self._narration_rows:
            self.narration.styles.height = self._narration_rows = rows
        self.status.show(self._status)
        self.narration.show(self._narration)
        self.more.show(self._more)
        self.footer.show(self._footer)

    def _rows_of_narration(self, width: int, height: int) -> int:
        """Steady from step to step, so that the panes hold still. A warning may need more."""
        ui = self.ui
        if height < _ROWS_FOR_TWO_LINES:
            return 1
        rows = 1 + (width < 180) + (ui.latest.debugging and width < 110)
        if not ui.remark.warns:
            return rows
        return max(rows, len(wording.narration(ui, ui.remark, width - 2, _MOST_ROWS)))

    def _status(self, width: int) -> list[Words]:
        latest = self.ui.latest
        if self.ui.worker.slow and not latest.busy:
            latest = replace(latest, busy="working")
        if showing := self.ui.tutor.showing:
            return [lesson_wording.status(showing.study, latest, width, self.ui.chart_style)]
        return [wording.status(self.ui.keymap, latest, width, self.ui.chart_style)]

    def _narration(self, width: int) -> list[Words]:
        ui, remark = self.ui, self.ui.remark
        pane = ui.panes.current
        if ui.dialogs.top and not remark.warns:  # it would offer keys that the dialog has taken
            return []
        if pane.field and pane.field.error and pane.size.height < _ROOM_FOR_ERRORS:
            remark = Remark(pane.field.error, warns=True)
        return wording.narration(ui, remark, width, self._narration_rows)

    def _more(self, width: int) -> list[Words]:
        ui, panes = self.ui, self.ui.panes
        if ui.dialogs.top or panes.current.field:
            return []
        hidden = [pane.action for pane in panes.out_of_sight]
        return [wording.more(ui, hidden, panes.can_close, panes.zoomed, width)]

    def _footer(self, width: int) -> list[Words]:
        ui, dialog, tutor = self.ui, self.ui.dialogs.top, self.ui.tutor
        if ui.dialogs.in_row_field if dialog else ui.panes.current.field:
            return [wording.hints(_FIELD_HINTS, width, ui.chart_style)]
        if dialog:
            return [wording.hints(dialog.hints, width, ui.chart_style)]
        if showing := tutor.showing:
            return [
                lesson_wording.footer(
                    ui, showing.study, tutor.beside, tutor.cramped, width, tutor.form
                )
            ]
        return [wording.footer(ui.keymap, ui.latest, width, ui.chart_style)]
