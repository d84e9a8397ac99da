"""Asking before typed rows are given up, whether to other data or to quitting."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.dialogs.paths import Save

if TYPE_CHECKING:
    from emtui.ui.app import ExplorerApp

NOT_SAVED = "The rows that you typed or pasted have not been saved."


def replacing_rows(ui: "ExplorerApp", go: Callable[[], object]) -> None:
    """With nothing to lose it goes at once, so that the next key lands in whatever it opens."""

    def decide(unsaved: bool) -> None:
        if not unsaved:
            go()
            return
        items = [
            Item("Save them first", "", partial(ui.dialog.open, Save(ui, then=saved)), "w"),
            Item("Keep them", "", str, "n"),
            Item("Go on without saving", "undo brings them back", go, "y"),
        ]
        ui.dialog.open(Menu(ui, "Replace your rows?", items, question=NOT_SAVED))

    def saved() -> None:
        ui.work(lambda explorer: explorer.unsaved, done=decide)  # a report keeps no rows

    decide(ui.latest.unsaved)
