"""The app with its parts in full, for the code that works across them, such as key routing."""

from typing import Protocol

from emtui.render.lettering import ChartStyle
from emtui.ui.contracts import Host
from emtui.ui.dialogs.dialog_box import DialogBox
from emtui.ui.panes.layout import PaneLayout
from emtui.ui.tutor import Tutor


class AppParts(Host, Protocol):
    panes: PaneLayout
    dialogs: DialogBox
    tutor: Tutor

    def restyle(self, style: ChartStyle) -> None: ...
    def switch_theme(self) -> None: ...
