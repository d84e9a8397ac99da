"""The bars around the panes: the status, the narration and the footer."""

from dataclasses import replace

from emtui.ui import lesson_wording, wording
from emtui.ui.parts import AppParts
from emtui.ui.state.explorer import Remark
from emtui.ui.widgets.lines import Lines, Words

_ROOM_FOR_ERRORS = 5  # rows of a pane
_ROWS_FOR_FOOTER, _ROWS_FOR_TWO_LINES = 10, 20  # of the terminal
_FIELD_HINTS = (("enter", "keep"), ("esc", "close"), ("ctrl+u", "clear"))


class Bars:
    def __init__(self, ui: AppParts) -> None:
        self.ui = ui
        self.status, self.footer = Lines(id="status"), Lines(id="footer")
        self.narration = Lines(id="narration")
        self.more = Lines(id="more")  # the footer's upper line, of panes and views

    def fit(self, width: int, height: int) -> None:
        """Not by classes on the screen, each of which would have every widget styled again."""
        self.footer.display = height >= _ROWS_FOR_FOOTER
        self.narration.styles.height = 2 if height >= _ROWS_FOR_TWO_LINES and width < 180 else 1

    def write(self) -> None:
        self.status.show(self._status)
        self.narration.display = self.ui.tutor.lesson is None or bool(self.ui.remark.text)
        self.narration.show(self._narration)
        tall = self.more.app.size.height >= _ROWS_FOR_TWO_LINES
        self.more.display = tall and self.ui.tutor.lesson is None
        self.more.show(self._more)
        self.footer.show(self._footer)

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
        return wording.narration(ui, remark, width, self.narration.size.height)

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
