"""What the dialog asks of whatever it shows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from emtui.core.views import Cell, Chart, Grid
from emtui.ui.widgets.field import Field

if TYPE_CHECKING:
    from emtui.ui.app import ExplorerApp


class Sheet:
    """Some sentences, a chart, a grid and a field, any of which may be left out."""

    title = ""
    hints: Sequence[tuple[str, str]] = (("esc", "close"),)
    width = 72
    has_cursor = True
    cursor = 0
    field: Field | None = None  # takes the typing for as long as the sheet is open

    def __init__(self, ui: "ExplorerApp") -> None:
        self.ui = ui

    def intro(self) -> Sequence[Cell]:
        return ()

    def chart(self) -> Chart | None:
        return None

    def grid(self, width: int) -> Grid:
        return Grid.of("", (), ())

    def choose(self, index: int) -> None:
        """On enter or a click."""
        self.ui.dialog.close(self)

    def press(self, key: str) -> bool:
        """First refusal of any key."""
        return False

    def typed(self) -> None:
        self.cursor = 0

    def moved(self) -> None:
        pass

    def cancel(self) -> None:
        self.ui.dialog.close(self)
