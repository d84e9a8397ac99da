"""What panes, dialogs and the tutor may ask of the app, and what the app asks of a dialog."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from emtui.core.views import Cell, Chart, Grid
from emtui.render.lettering import ChartStyle
from emtui.ui.keymap import Keymap
from emtui.ui.state.display import Display
from emtui.ui.state.explorer import Remark
from emtui.ui.state.worker import Manner, Worker
from emtui.ui.widgets.field import Field


class Panes(Protocol):
    @property
    def being_typed_in(self) -> bool: ...
    def bring(self, key: str) -> None: ...
    def move_among_rows(self, where: str) -> None: ...
    def close_fields(self) -> None: ...
    def show_row(self, row: int | None) -> None: ...


class Dialogs(Protocol):
    @property
    def top(self) -> Dialog | None: ...
    def open(self, dialog: Dialog) -> None: ...
    def close(self, dialog: Dialog) -> None: ...
    def ask(self, field: Field | None) -> None: ...


class Host(Protocol):
    """The app as its parts see it."""

    latest: Display
    worker: Worker
    keymap: Keymap
    chart_style: ChartStyle

    @property
    def panes(self) -> Panes: ...
    @property
    def dialogs(self) -> Dialogs: ...
    @property
    def remark(self) -> Remark: ...
    def say(self, text: str, *offered: str, warns: bool = False) -> None: ...
    def write_bars(self) -> None: ...
    def perform(self, action: str) -> None: ...
    def opened(self) -> None: ...
    def exit(self) -> None: ...
    def work(
        self,
        job: Callable[..., Any],
        *arguments: object,
        done: Callable[[Any], object] | None = None,
        failed: Callable[[str], object] | None = None,
        manner: Manner = "waits",
        series: str = "",
    ) -> None: ...


class Dialog:
    """Some sentences, a chart, a grid and a field, any of which may be left out."""

    title = ""
    hints: Sequence[tuple[str, str]] = (("esc", "close"),)
    width = 72
    has_cursor = True
    cursor = 0
    field: Field | None = None  # takes the typing for as long as the dialog is open

    def __init__(self, ui: Host) -> None:
        self.ui = ui

    def intro(self) -> Sequence[Cell]:
        return ()

    def chart(self) -> Chart | None:
        return None

    def grid(self, width: int) -> Grid:
        return Grid.of("", (), ())

    def choose(self, index: int) -> None:
        """On enter or a click."""
        self.ui.dialogs.close(self)

    def press(self, key: str) -> bool:
        """Is offered each key first, and returns whether it used it."""
        return False

    def typed(self) -> None:
        self.cursor = 0

    def moved(self) -> None:
        pass

    def cancel(self) -> None:
        self.ui.dialogs.close(self)
