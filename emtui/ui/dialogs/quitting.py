"""Quitting, by way of the worker, so that the keys before it have had their effect."""

from functools import partial
from typing import TYPE_CHECKING

from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.dialogs.paths import Save
from emtui.ui.dialogs.unsaved import NOT_SAVED

if TYPE_CHECKING:
    from emtui.ui.app import ExplorerApp


class Quitting:
    def __init__(self, ui: "ExplorerApp") -> None:
        self.ui = ui
        self._waiting = False

    def ask(self) -> None:
        ui = self.ui
        if not self._waiting:
            self._waiting = True
            ui.work(lambda explorer: explorer.unsaved, done=self._leave, manner="overtakes")
        elif ui.worker.toiling:
            self._confirm("Work is still going on, and anything not yet saved would be lost.")

    def _leave(self, unsaved: bool) -> None:
        ui, self._waiting = self.ui, False
        if unsaved:
            save = partial(ui.dialog.open, Save(ui, then=partial(ui.perform, "quit")))
            self._confirm(NOT_SAVED, Item("Save them, then quit", "", save, "w"))
        elif not ui.dialog.sheet:  # else a save just before has a question or an error to show
            ui.exit()

    def _confirm(self, question: str, *first: Item) -> None:
        stay, leave = Item("Stay", "", str, "n"), Item("Quit without saving", "", self.ui.exit, "y")
        self.ui.dialog.open(Menu(self.ui, "Quit?", [*first, stay, leave], question=question))
