"""Where a key or a paste goes: to the dialog, to a field being typed in, or to an action."""

import os

from textual import events

from emtui.ui.dialogs.paths import open_named
from emtui.ui.dialogs.preview import preview
from emtui.ui.dialogs.unsaved import replacing_rows
from emtui.ui.lesson_wording import PAGE_KEYS
from emtui.ui.parts import AppParts
from emtui.ui.state import files


def route(ui: AppParts, event: events.Key | events.Paste) -> None:
    if isinstance(event, events.Paste):
        _paste(ui, event.text)
        return
    # Escape and a letter close behind it read as alt; a real Alt key comes with no character.
    if event.key.startswith("alt+") and event.character:
        _press(ui, "escape")
    typed = event.character if event.is_printable and event.key != "space" else None
    _press(ui, typed or event.key)


def _press(ui: AppParts, key: str) -> None:
    pane = ui.panes.current
    if ui.dialogs.top:
        ui.dialogs.press(key)
    elif pane.field is None:
        if action := (ui.tutor.lesson and PAGE_KEYS.get(key)) or ui.keymap.actions.get(key):
            ui.perform(action)
    elif key == "enter":
        pane.keep_field()
    elif key in ("escape", "ctrl+c"):
        pane.ask(None)
    else:
        pane.field.press(key)
        pane.ask(pane.field)


def _paste(ui: AppParts, text: str) -> None:
    box, pane, lines = ui.dialogs, ui.panes.current, text.strip().splitlines()
    field = box.field if box.top else pane.field
    if len(lines) == 1 and field and box.top:
        box.type(lambda: field.insert(lines[0]))
        box.redraw()
    elif len(lines) == 1 and field:
        field.insert(lines[0])
        pane.ask(field)
    elif lines:
        box.cancel_all()
        ui.tutor.leave_if_no_table()
        # Dropping a file on a terminal pastes its path.
        if len(lines) == 1 and os.path.isfile(path := lines[0].strip("'\"")):  # noqa: PTH113
            replacing_rows(ui, lambda: open_named(ui, path))
        else:
            replacing_rows(ui, lambda: preview(ui, files.preview_paste, text))
