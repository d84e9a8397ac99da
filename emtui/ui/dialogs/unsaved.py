"""Typing that is not saved: asked about before it is given up, and offered back after a rescue."""

from collections.abc import Callable
from functools import partial

from emtui.core.text import counted
from emtui.ui.contracts import Host
from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.dialogs.saving import Save
from emtui.ui.parts import AppParts
from emtui.ui.state import rescue
from emtui.ui.state.rescue import Rescue, Typing

_NOT_SAVED = "The rows that you typed or pasted have not been saved."
_RESCUED = "emtui was closed before this was saved."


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


def typing_of(ui: AppParts) -> Typing:
    """The text in the fields, taken when the screen goes down."""
    data = ui.panes.data
    fields = [box.field for box in (*ui.panes.by_key.values(), ui.dialogs) if box is not data]
    typed_in = [each for each in fields if each and each.text and not each.selected]
    others = [f"{each.prompt} {each.text}" for each in typed_in]
    return Typing(data.field.text if data.field else "", data.typed_index, others)


def offer_rescued(ui: AppParts) -> None:
    if not (rescues := rescue.found()):
        return
    items = [
        Item(_restoring(each), each.when, partial(_restore, ui, each), "" if at else "y")
        for at, each in enumerate(rescues)
    ]
    later = Item("Not now", "asks again at the next start", str, "n")
    # No key, since one typed ahead must not delete anything.
    discard = partial(rescue.discard, [each.folder for each in rescues])
    items += [later, Item("Discard all" if len(rescues) > 1 else "Discard it", "for good", discard)]
    ui.dialogs.open(Menu(ui, "Restore your typing?", items, question=_RESCUED))


def _restoring(rescued: Rescue) -> str:
    if rescued.rows:
        return f"Restore {counted(rescued.rows, 'row')} of {rescued.name}"
    return f"Restore '{rescued.typing.row or rescued.typing.others[0]}'"


def _restore(ui: AppParts, rescued: Rescue) -> None:
    typing = rescued.typing

    def done(_: object) -> None:
        if rescued.name:
            ui.opened()
            ui.panes.bring("data")
        if typing.row:
            ui.panes.data.type_row(typing.index, typing.row)
        if typing.others:
            ui.say(f"You were typing: {'; '.join(typing.others)}")

    if rescued.name:
        ui.dialogs.cancel_all()
        ui.tutor.leave_if_no_table()
    ui.work(rescue.restore, rescued, done=done, manner="interrupts")
