"""The app: it sends keys to the worker, and puts what comes back on the screen."""

from collections.abc import Callable
from functools import partial
from typing import Any

from textual import events
from textual.app import App, ComposeResult

from emtui.render.lettering import ChartStyle
from emtui.ui.actions import actions, route
from emtui.ui.dialogs.dialog_box import DialogBox
from emtui.ui.keymap import Keymap
from emtui.ui.panes.layout import PaneLayout
from emtui.ui.state.display import unexpected
from emtui.ui.state.explorer import Explorer, Remark
from emtui.ui.state.worker import NOTICEABLE, Job, Worker
from emtui.ui.themes import THEMES
from emtui.ui.tutor import Tutor
from emtui.ui.widgets.bars import Bars
from emtui.ui.widgets.lines import ActionClicked, LineWidget
from emtui.ui.widgets.main_screen import MainScreen
from emtui.ui.widgets.unscrolled import Backdrop


class ExplorerApp(App[None], inherit_bindings=False):
    CSS_PATH = "app.tcss"
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, explorer: Explorer, keymap: Keymap, style: ChartStyle, theme: str) -> None:
        super().__init__()
        for each in THEMES.values():
            self.register_theme(each)
        self.theme, self.chart_style, self.keymap = THEMES[theme].name, style, keymap
        deliver = partial(self.call_later, self._receive)
        self.worker = Worker(explorer, deliver, self._show_newest, keymap.first("step"))
        self.latest = self.worker.newest
        self._own_remark: Remark | None = None  # said by the screen itself, until the next key
        self.panes = PaneLayout(self)
        self.tutor = Tutor(self, self.panes)
        self.dialogs = DialogBox(self, over=(self.panes, self.tutor.figures, self.tutor.panel))
        self.bars = Bars(self)
        self.actions = actions(self)
        self.when_ready: list[Callable[[], object]] = []
        self._main = MainScreen()

    def get_default_screen(self) -> MainScreen:
        return self._main

    def compose(self) -> ComposeResult:
        yield self.bars.status
        yield Backdrop(self.tutor.figures, self.panes, id="middle")
        yield from (self.tutor.panel, self.bars.narration, self.bars.more, self.bars.footer)
        yield self.dialogs

    def on_mount(self) -> None:
        self.tutor.resume()
        self.restyle(self.chart_style)
        self.worker.start()
        for call in self.when_ready:
            call()

    def on_unmount(self) -> None:
        self.worker.close()

    def on_resize(self) -> None:
        self.call_later(self._rearrange)

    async def on_event(self, event: events.Event) -> None:
        """Keys skip Textual's focus chain, so that each takes effect before the next is read."""
        if isinstance(event, events.InputEvent | events.Paste | events.Resize):
            self.worker.background.hold_back()
        if isinstance(event, events.Key | events.Paste):
            self._own_remark = None
            self._safely(lambda: route(self, event))
        else:
            await super().on_event(event)

    def on_action_clicked(self, message: ActionClicked) -> None:
        if not self.dialogs.top:
            self._safely(lambda: self.perform(message.action))

    def perform(self, action: str) -> None:
        if not self.tutor.takes(action):
            self.actions[action]()

    def work(self, job: Callable[..., Any], *arguments: object, **handling: Any) -> None:
        """Have the worker call `job(explorer, *arguments)`. The keywords are those of a Job."""
        self._own_remark = None
        self.worker.submit(Job(job, arguments, **handling))
        self.set_timer(2 * NOTICEABLE, self.bars.write)  # for work that reports no progress

    def opened(self) -> None:
        self.panes.start_afresh()

    def say(self, text: str, *offered: str, warns: bool = False) -> None:
        self._own_remark = Remark(text, offered, warns)
        self.bars.write()

    def write_bars(self) -> None:
        self.bars.write()

    @property
    def remark(self) -> Remark:
        return self._own_remark or self.latest.remark

    def switch_theme(self) -> None:
        self.theme = THEMES["light" if self.current_theme.dark else "dark"].name
        self._rearrange()

    def restyle(self, style: ChartStyle) -> None:
        self.chart_style = style
        self.screen.set_class(style == "ascii", "-ascii")
        for widget in self.screen.walk_children(LineWidget):
            widget.chart_style = style
        self._rearrange()

    def _rearrange(self) -> None:
        self.panes.redraw()
        self.tutor.redraw()
        self.dialogs.redraw()
        self.bars.write()

    def _receive(self, call: Callable[[], object]) -> None:
        if self.is_running and self.panes.is_attached:
            self._safely(call, self.dialogs.redraw)

    def _safely(self, *calls: Callable[[], object]) -> None:
        """An error here would close the screen, and take any typed rows with it."""
        picks = self.worker.picks
        for call in calls:
            try:
                call()
            except Exception as error:
                self._own_remark = Remark(unexpected(error), warns=True)
        self.bars.write()
        if self.worker.picks is not picks and not self.worker.slow:
            self._main.hold_painting()

    def _show_newest(self) -> None:
        """Displays that came while the screen was busy are never drawn."""
        self._main.resume_painting()
        if self.latest is self.worker.newest:
            return
        self.latest = self.worker.newest
        if self.panes.display:
            self.panes.redraw()
        self.tutor.redraw()
