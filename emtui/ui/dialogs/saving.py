"""Saving: what to save, and a path to type."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from emtui.core.shells import unquoted_path
from emtui.core.views import Cell, Grid, Heading, View
from emtui.ui.contracts import Dialog, Host
from emtui.ui.dialogs.completion import completions
from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.state import files, saving
from emtui.ui.state.files import EVERY, OUTPUTS
from emtui.ui.widgets.field import Field

_COLUMNS = (Heading("", "left"), Heading("", "left"))


class Savable(NamedTuple):
    ending: str  # of the name that is offered
    what: str
    write: Callable[..., list[Path]]  # a job, given the name and whether it may replace a file

    @property
    def suffix(self) -> str:
        return self.ending[self.ending.rindex(".") :]


# All three come first, one key up from the usual.
RESULTS = (
    Savable(EVERY, "The next three at once", files.write),
    *(Savable(output.ending, output.what, files.write) for output in OUTPUTS.values()),
)
ROUNDS = Savable("-rounds.csv", "The run so far, one round a row", saving.write_rounds)


def pictures(views: Mapping[str, View]) -> list[Savable]:
    """Of the panes or figures with these names."""
    return [
        Savable(
            f"-{name}.svg", f"A picture of: {view.title}", partial(saving.write_picture, view=view)
        )
        for name, view in views.items()
    ]


class Save(Dialog):
    title = "Save"
    hints = (("enter", "save"), ("↑↓", "what to save"), ("tab", "complete"), ("esc", "cancel"))
    field: Field

    def __init__(
        self,
        ui: Host,
        choices: Sequence[Savable] = RESULTS,
        then: Callable[[], object] | None = None,
    ) -> None:
        super().__init__(ui)
        latest, self._choices, self._then = ui.latest, choices, then
        name = latest.lesson.study.lesson.name if latest.lesson else latest.setup.table.name
        stem = name.partition(".")[0].replace(" ", "-") or "fit"
        # Rows can be kept without a fit.
        usual = ".csv" if latest.scene is None and len(latest.setup.table) else ".json"
        endings = [choice.ending for choice in choices]
        self.cursor = endings.index(OUTPUTS[usual].ending) if RESULTS[0] in choices else 0
        self.field = Field("path", stem + endings[self.cursor], selected=True)

    def grid(self, width: int) -> Grid:
        rows = [(Cell(choice.suffix, "accent"), choice.what) for choice in self._choices]
        return Grid.of("", _COLUMNS, rows)

    def moved(self) -> None:
        name, selected = unquoted_path(self.field.text), self.field.selected
        endings = [end for choice in self._choices for end in (choice.ending, choice.suffix)]
        stem = min((name.removesuffix(ending) for ending in endings), key=len)
        self.field.put(stem + self._choices[self.cursor].ending)
        self.field.selected = selected

    def typed(self) -> None:
        """The name's ending chooses. Between two kinds of CSV or of picture, so can the cursor."""
        name, choices = unquoted_path(self.field.text).lower(), self._choices
        fitting = [at for at, choice in enumerate(choices) if name.endswith(choice.suffix)]
        self.cursor = min(
            fitting,
            key=lambda at: (not name.endswith(choices[at].ending), at != self.cursor),
            default=self.cursor,
        )

    def press(self, key: str) -> bool:
        if key == "tab":
            self.field.complete(completions(unquoted_path(self.field.text)))
            self.typed()
        return key == "tab"

    def choose(self, index: int) -> None:
        name, choice = unquoted_path(self.field.text), self._choices[index]
        if Path(name).suffix.lower() not in ("", choice.suffix):
            known = dict.fromkeys(each.suffix for each in self._choices)
            self.field.error = f"end the name with one of {', '.join(known)}"
        elif name:
            self.ui.dialogs.close(self)
            self._write(choice, name if Path(name).suffix else name + choice.suffix, False)

    def _write(self, choice: Savable, name: str, overwrite: bool) -> None:
        def done(taken: list[Path]) -> None:
            if taken:
                them, exist = ("them", "exist") if len(taken) > 1 else ("it", "exists")
                question = f"{', '.join(map(str, taken))} {exist}."
                replace = Item(f"Replace {them}", "", partial(self._write, choice, name, True), "y")
                rename = Item("Choose another name", "", partial(self.ui.dialogs.open, self), "n")
                menu = Menu(self.ui, "Replace?", [rename, replace], question=question)
                self.ui.dialogs.open(menu)
            elif self._then:
                self._then()

        def failed(error: str) -> None:
            self.field.error, self.field.selected = error, False
            self.ui.dialogs.open(self)

        self.ui.work(choice.write, name, overwrite, done=done, failed=failed, manner="protected")
