"""The app: it sends keys to the worker, and puts what comes back on the screen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from textual import events, on
from textual.app import App, ComposeResult
from textual.containers import Horizontal
from textual.message import Message

from emtui.render.lettering import ChartStyle
from emtui.ui import routing, wording
from emtui.ui.actions import actions
from emtui.ui.dialogs.dialog import Dialog
from emtui.ui.keymap import Keymap
from emtui.ui.panes.board import Board
from emtui.ui.panes.pane import Pane
from emtui.ui.state.display import Display, unexpected
from emtui.ui.state.explorer import Explorer, Remark
from emtui.ui.state.worker import PATIENCE, Job, Manner, Worker
from emtui.ui.themes import THEMES
from emtui.ui.tutor import Tutor
from emtui.ui.widgets.bars import Bars
from emtui.ui.widgets.field import Field
from emtui.ui.widgets.lines import ActionClicked, Words


@dataclass
class _FromWorker(Message):
    call: Callable[[], object]


class ExplorerApp(App[None], inherit_bindings=False):
    CSS_PATH = "app.tcss"
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(
        self,
        explorer: Explorer,
        keymap: Keymap | None = None,
        style: ChartStyle = "braille",
        theme: str = "dark",
    ) -> None:
        super().__init__()
        for each in THEMES.values():
            self.register_theme(each)
        self.theme, self.chart_style, self.keymap = THEMES[theme].name, style, keymap or Keymap()
        self.worker = Worker(explorer, self._hand_over, self._deliver)
        self.latest = self._newest = self.worker.first_display()
        self._aside: Remark | None = None  # said by the screen itself, until the next key
        self.board, self.dialog = Board(self), Dialog(self)
        self.tutor = Tutor(self)
        self.bars = Bars(self)
        self.actions = actions(self)
        self.when_ready: list[Callable[[], object]] = []

    def compose(self) -> ComposeResult:
        bars, middle = self.bars, Horizontal(self.tutor.stage, self.board, id="middle")
        yield from (bars.status, middle, self.tutor.panel, bars.narration, bars.footer, self.dialog)

    def on_mount(self) -> None:
        self.tutor.resume()
        self.restyle()
        self.worker.start()
        for call in self.when_ready:
            call()

    def on_unmount(self) -> None:
        self.worker.close()

    def on_resize(self) -> None:
        self.call_later(self._rearrange)

    async def on_event(self, event: events.Event) -> None:
        """Keys skip Textual's focus chain, so that each takes effect before the next is read."""
        if isinstance(event, events.Key | events.Paste):
            self._aside = None
            self._safely(lambda: routing.route(self, event))
        else:
            await super().on_event(event)

    def on_action_clicked(self, message: ActionClicked) -> None:
        if not self.dialog.sheet:
            self._safely(lambda: self.perform(message.action))

    def perform(self, action: str) -> None:
        if not self.tutor.takes(action):
            self.actions[action]()

    def work(
        self,
        job: Callable[..., Any],
        *arguments: object,
        done: Callable[[Any], object] | None = None,
        failed: Callable[[str], object] | None = None,
        manner: Manner = "waits",
        series: str = "",
    ) -> None:
        """Have the worker call `job(explorer, *arguments)`."""
        self._aside = None
        self.worker.submit(Job(job, arguments, done, failed, manner, series))
        self.set_timer(2 * PATIENCE, self.bars.write)  # for work too solid to report its progress

    def work_on(
        self,
        pane: Pane,
        field: Field | None,
        job: Callable[..., Any],
        *arguments: object,
        done: Callable[[Any], object] | None = None,
    ) -> None:
        """An edit whose error reopens the field that it was typed in, if nothing is in the way."""

        def failed(error: str) -> None:
            busy = self.board.current.field
            if field is None or self.dialog.sheet or (busy and busy.text):
                self.warn(error)
                return
            self.board.bring(pane.key)
            pane.refuse(field, wording.reworded(error))

        self.work(job, *arguments, done=done, failed=failed, manner="overtakes")

    def opened(self) -> None:
        """Other data has been opened, so nothing that pointed into the old may stay."""
        for pane in self.board.panes.values():
            pane.grid.go_to(0)
            self.worker.pick(pane.key, 0)

    def say(self, text: str, *offered: str, warns: bool = False) -> None:
        self._aside = Remark(text, offered, warns)
        self.bars.write()

    def warn(self, text: str) -> None:
        self.say(text, warns=True)

    def offer(self, action: str) -> Words:
        return wording.offer(self.keymap, action)

    @property
    def up_to_date(self) -> bool:
        return self.worker.idle and self.latest is self._newest

    @property
    def remark(self) -> Remark:
        return self._aside or self.latest.remark

    def restyle(self, style: ChartStyle | None = None, theme: str | None = None) -> None:
        self.chart_style = style or self.chart_style
        self.theme = THEMES[theme].name if theme else self.theme
        self.screen.set_class(self.chart_style == "ascii", "-ascii")
        for widget in self.query("ChartView, GridView, Lines"):
            widget.chart_style = self.chart_style  # type: ignore[attr-defined]
        self._rearrange()

    def _rearrange(self) -> None:
        width, height = self.size
        self.screen.set_class(height < 10, "-tiny")
        self.screen.set_class(height >= 20 and width < 180, "-two-lines")
        self.board.lay_out()
        self.tutor.redraw()
        self.dialog.redraw()
        self.bars.write()

    def _hand_over(self, display: Display) -> None:
        self._newest = display
        self._deliver(self._show_newest)

    def _deliver(self, call: Callable[[], object]) -> None:
        self.post_message(_FromWorker(call))

    @on(_FromWorker)
    def _receive(self, message: _FromWorker) -> None:
        if self.is_running and self.board.is_attached:
            self._safely(message.call)
            self._safely(self.dialog.redraw)

    def _safely(self, call: Callable[[], object]) -> None:
        """An error here would close the screen, and take any typed rows with it."""
        try:
            call()
        except Exception as error:
            self._aside = Remark(unexpected(error), warns=True)
        self.bars.write()

    def _show_newest(self) -> None:
        """Displays that came while the screen was busy are never drawn."""
        before, self.latest = self.latest, self._newest
        if before is self.latest:
            return
        if self.board.display:
            self.board.redraw()
        self.tutor.redraw()
