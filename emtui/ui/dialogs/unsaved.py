"""Asking before typed rows are given up, whether to other data or to quitting."""

from collections.abc import Callable
from functools import partial

from emtui.ui.contracts import Host
from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.dialogs.paths import Save

_NOT_SAVED = "The rows that you typed or pasted have not been saved."


def replacing_rows(ui: Host, go: Callable[[], object]) -> None:
    """With nothing to lose it goes at once, so that the next key lands in whatever it opens."""

    def decide(unsaved: bool) -> None:
        if not unsaved:
            go()
            return
        items = [
            Item("Save them first", "", partial(ui.dialogs.open, Save(ui, then=saved)), "w"),
            Item("Keep them", "", str, "n"),
            Item("Go on without saving", "undo brings them back", go, "y"),
        ]
        ui.dialogs.open(Menu(ui, "Replace your rows?", items, question=_NOT_SAVED))

    def saved() -> None:
        ui.work(lambda explorer: explorer.unsaved, done=decide)  # a report keeps no rows

    decide(ui.latest.unsaved)


class Quitting:
    """Asks by way of the worker, so that the keys before it have had their effect."""

    def __init__(self, ui: Host) -> None:
        self.ui = ui
        self._waiting = False

    def ask(self) -> None:
        ui = self.ui
        if not self._waiting:
            self._waiting = True
            ui.work(lambda explorer: explorer.unsaved, done=self._leave, manner="interrupts")
        elif ui.worker.slow:
            self._confirm("Work is still going on, and anything not yet saved would be lost.")

    def _leave(self, unsaved: bool) -> None:
        ui, self._waiting = self.ui, False
        if unsaved:
            save = partial(ui.dialogs.open, Save(ui, then=partial(ui.perform, "quit")))
            self._confirm(_NOT_SAVED, Item("Save them, then quit", "", save, "w"))
        elif not ui.dialogs.top:  # else a save just before has a question or an error to show
            ui.exit()

    def _confirm(self, question: str, *first: Item) -> None:
        stay, leave = Item("Stay", "", str, "n"), Item("Quit without saving", "", self.ui.exit, "y")
        self.ui.dialogs.open(Menu(self.ui, "Quit?", [*first, stay, leave], question=question))
