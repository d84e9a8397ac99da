"""The list of lessons, and typing a value for a lesson's knob."""

from functools import partial
from typing import TYPE_CHECKING

from emtui.core.errors import InputError
from emtui.lessons.knobs import Knob
from emtui.lessons.script import course
from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.dialogs.sheet import Sheet
from emtui.ui.state import studying
from emtui.ui.widgets.field import Field

if TYPE_CHECKING:
    from emtui.ui.app import ExplorerApp


def choose_lesson(ui: "ExplorerApp") -> None:
    items = [
        Item(
            f"{lesson.number:2} {lesson.title}",
            f"{lesson.name:16}{lesson.part}",
            partial(ui.tutor.visit, lesson, 0),
        )
        for lesson in course().values()
    ]
    current = items[ui.tutor.lesson.number - 1].name if ui.tutor.lesson else None
    question = "New to this? Press enter to begin. Each lesson leads on to the next."
    if ui.tutor.lesson:
        question = "Choose a lesson. To explore on your own, press esc twice."
    menu = Menu(ui, "Lessons", items, question=question, searched=True, current=current)
    menu.width = 80
    ui.dialog.open(menu)


class KnobValue(Sheet):
    hints = (("enter", "keep"), ("esc", "cancel"))
    width = 48
    field: Field

    def __init__(self, ui: "ExplorerApp", knob: Knob, value: str) -> None:
        super().__init__(ui)
        self.title, self._knob = "Type a value", knob
        self.field = Field(knob.label, value, selected=True)

    def choose(self, index: int) -> None:
        try:
            value = self._knob.read(self.field.text)
        except InputError as error:
            self.field.error = str(error)
            return
        self.ui.dialog.close(self)
        self.ui.work(studying.put, self._knob, value)
