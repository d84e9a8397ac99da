"""Taking the text from the fields when the screen goes down, and offering it all back."""

from functools import partial

from emtui.core.text import counted
from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.parts import AppParts
from emtui.ui.state import rescue
from emtui.ui.state.rescue import Rescue, Typing

_QUESTION = "emtui was closed before this was saved."


def typing_of(ui: AppParts) -> Typing:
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
    ui.dialogs.open(Menu(ui, "Restore your typing?", items, question=_QUESTION))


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
