"""The list of lessons, and typing a value for a lesson's knob."""

from collections.abc import Callable
from functools import partial

from emtui.core.errors import InputError
from emtui.lessons.bookmark import Bookmark
from emtui.lessons.script import Knob, Lesson, course
from emtui.ui.contracts import Dialog, Host
from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.state import studying
from emtui.ui.widgets.field import Field


def choose_lesson(
    ui: Host, now: Lesson | None, bookmark: Bookmark, visit: Callable[[Lesson, int], object]
) -> None:
    def item(lesson: Lesson) -> Item:
        about = f"{'✓' if lesson.name in bookmark.finished else ' '} {lesson.name:17}{lesson.part}"
        return Item(f"{lesson.number:2} {lesson.title}", about, partial(visit, lesson, 0))

    items = [item(each) for each in course().values()]
    current = items[now.number - 1].name if now else None
    question = "New to this? Press enter to begin. Each lesson leads on to the next."
    if now:
        question = "Choose a lesson. To explore on your own, press esc twice."
    elif place := bookmark.place:
        question = "Press enter to go on from where you left off, or choose a lesson."
        where = f"  lesson {place[0].number}, page {place[1] + 1}"
        items.insert(0, Item("   Resume", where, partial(visit, *place)))
    menu = Menu(ui, "Lessons", items, question=question, searched=True, current=current, width=80)
    ui.dialogs.open(menu)


class KnobValue(Dialog):
    hints = (("enter", "keep"), ("esc", "cancel"))
    width = 48
    field: Field

    def __init__(self, ui: Host, knob: Knob, value: str) -> None:
        super().__init__(ui)
        self.title, self._knob = "Type a value", knob
        self.field = Field(knob.label, value, selected=True)

    def choose(self, index: int) -> None:
        try:
            value = self._knob.read(self.field.text)
        except InputError as error:
            self.field.error = str(error)
            return
        self.ui.dialogs.close(self)
        self.ui.work(studying.put, self._knob, value)
