"""Opening: a path to type, with completion."""

from functools import partial
from pathlib import Path

from emtui import catalog
from emtui.core.shells import unquoted_path
from emtui.core.views import Cell, Grid, Heading
from emtui.ui.contracts import Dialog, Host
from emtui.ui.dialogs.completion import SLASHES, completions
from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.dialogs.preview import Preview
from emtui.ui.state import files
from emtui.ui.widgets.field import Field

_COLUMNS = (Heading("", "left"), Heading("", "left", spare=1))


class Open(Dialog):
    title = "Open a file"
    hints = (("enter", "open"), ("tab", "complete"), ("esc", "cancel"))
    field: Field

    def __init__(self, ui: Host) -> None:
        super().__init__(ui)
        self.field = Field("path", hint="CSV, TSV, text, xlsx or a saved fit")
        self.typed()

    def typed(self) -> None:
        text, self.cursor = unquoted_path(self.field.text), 0
        found = completions(text) + [name for name in catalog.examples() if name.startswith(text)]
        self._paths = sorted(dict.fromkeys(found), key=lambda path: path != text)

    def grid(self, width: int) -> Grid:
        about = {name: Cell(each.title, "faint") for name, each in catalog.examples().items()}
        return Grid.of("", _COLUMNS, [(path, about.get(path, "")) for path in self._paths])

    def press(self, key: str) -> bool:
        if key == "tab":
            self.field.complete([self._paths[self.cursor]] if self.cursor else self._paths)
            self.typed()
        return key == "tab"

    def choose(self, index: int) -> None:
        path = self._paths[index] if index < len(self._paths) else unquoted_path(self.field.text)
        if path.endswith(SLASHES) and path in self._paths:
            self.field.put(path)
            self.typed()
        elif path:
            self.ui.dialogs.close(self)
            open_named(self.ui, "./-" if path == "-" else path, self)


def open_named(ui: Host, name: str, asker: Open | None = None) -> None:
    """An error goes back to the dialog that asked, with the path as it was typed."""
    dialog = Preview(ui)

    def done(previewed: bool) -> None:
        if not previewed:
            ui.dialogs.close(dialog)
            ui.opened()

    def failed(error: str) -> None:
        ui.dialogs.close(dialog)
        if asker is None:
            ui.say(error, warns=True)
            return
        asker.field.error = error
        ui.dialogs.open(asker)

    if name not in catalog.examples() or Path(name).is_file():
        ui.dialogs.open(dialog)
    ui.work(files.open_named, name, done=done, failed=failed, manner="interrupts")


def choose_example(ui: Host) -> None:
    examples = catalog.examples().items()
    items = [Item(name, each.title, partial(open_named, ui, name)) for name, each in examples]
    ui.dialogs.open(Menu(ui, "Examples", items, searched=True))
