"""Where a key or a paste goes: to the dialog, to a field being typed in, or to an action."""

import os
from typing import TYPE_CHECKING

from textual import events

from emtui.ui.dialogs.paths import open_named
from emtui.ui.dialogs.preview import preview
from emtui.ui.dialogs.unsaved import replacing_rows
from emtui.ui.state import files

if TYPE_CHECKING:
    from emtui.ui.app import ExplorerApp


def route(ui: "ExplorerApp", event: events.Key | events.Paste) -> None:
    if isinstance(event, events.Paste):
        _paste(ui, event.text)
        return
    # Escape and a letter close behind it read as alt; a real Alt key comes with no character.
    if event.key.startswith("alt+") and event.character:
        _press(ui, "escape")
    typed = event.character if event.is_printable and event.key != "space" else None
    _press(ui, typed or event.key)


def _press(ui: "ExplorerApp", key: str) -> None:
    pane = ui.board.current
    if ui.dialog.sheet:
        ui.dialog.press(key)
    elif pane.field is None:
        if action := ui.tutor.action_for(key) or ui.keymap.actions.get(key):
            ui.perform(action)
    elif key == "enter":
        pane.keep_field()
    elif key in ("escape", "ctrl+c"):
        pane.ask(None)
    else:
        pane.field.press(key)
        pane.ask(pane.field)


def _paste(ui: "ExplorerApp", text: str) -> None:
    dialog, pane, lines = ui.dialog, ui.board.current, text.strip().splitlines()
    field = dialog.field if dialog.sheet else pane.field
    if len(lines) == 1 and field and dialog.sheet:
        dialog.type(lambda: field.insert(lines[0]))
        dialog.redraw()
    elif len(lines) == 1 and field:
        field.insert(lines[0])
        pane.ask(field)
    elif lines:
        while dialog.sheet:
            dialog.sheet.cancel()
        ui.tutor.make_way()
        # Dropping a file on a terminal pastes its path.
        if len(lines) == 1 and os.path.isfile(path := lines[0].strip("'\"")):  # noqa: PTH113
            replacing_rows(ui, lambda: open_named(ui, path))
        else:
            replacing_rows(ui, lambda: preview(ui, files.preview_paste, text))
