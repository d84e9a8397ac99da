"""Taking the text from the fields when the screen goes down, and offering it all back."""

from functools import partial
from typing import TYPE_CHECKING

from emtui.core.text import counted
from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.state import rescue
from emtui.ui.state.rescue import Rescue, Typing

if TYPE_CHECKING:
    from emtui.ui.app import ExplorerApp

_QUESTION = "emtui was closed before this was saved."


def typing_of(ui: "ExplorerApp") -> Typing:
    data = ui.board.data
    fields = [box.field for box in (*ui.board.panes.values(), ui.dialog) if box is not data]
    others = [
        f"{each.prompt} {each.text}" for each in fields if each and each.text and not each.selected
    ]
    return Typing(data.field.text if data.field else "", data.typed_index, others)


def offer_rescued(ui: "ExplorerApp") -> None:
    if not (rescues := rescue.found()):
        return
    items = [
        Item(
            f"Restore {_described(each)}", each.when, partial(_restore, ui, each), "" if at else "y"
        )
        for at, each in enumerate(rescues)
    ]
    later = Item("Not now", "asks again at the next start", str, "n")
    # No key, since one typed ahead must not delete anything.
    discard = partial(rescue.discard, [each.folder for each in rescues])
    items += [later, Item("Discard all" if len(rescues) > 1 else "Discard it", "for good", discard)]
    ui.dialog.open(Menu(ui, "Restore your typing?", items, question=_QUESTION))


def _described(rescued: Rescue) -> str:
    if rescued.rows:
        return f"{counted(rescued.rows, 'row')} of {rescued.name}"
    return f"'{rescued.typing.row or rescued.typing.others[0]}'"


def _restore(ui: "ExplorerApp", rescued: Rescue) -> None:
    typing = rescued.typing

    def done(_: object) -> None:
        if rescued.name:
            ui.opened()
            ui.board.bring("data")
        if typing.row:
            ui.board.data.type_row(typing.index, typing.row)
        if typing.others:
            ui.say(f"You were typing: {'; '.join(typing.others)}")

    if rescued.name:
        while ui.dialog.sheet:
            ui.dialog.sheet.cancel()
        ui.tutor.make_way()
    ui.work(rescue.restore, rescued, done=done, manner="overtakes")
