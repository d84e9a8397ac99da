"""A lesson on screen: which page is open, and what the keys mean while it is."""

from emtui.core.views import Chart
from emtui.lessons.script import Lesson, Page, course
from emtui.lessons.study import Showing
from emtui.ui import lesson_wording
from emtui.ui.contracts import Host
from emtui.ui.dialogs.lessons import KnobValue, choose_lesson
from emtui.ui.keymap import GROUPS
from emtui.ui.panes.layout import PaneLayout
from emtui.ui.state import studying
from emtui.ui.state.display import PANES_IN_SIGHT
from emtui.ui.widgets.lesson_figures import LessonFigures
from emtui.ui.widgets.lines import Lines, Words

_CAPTION_LINES = 8  # kept for it, so that the figures hold still as its words change
_TWO_FIGURES = 70  # columns
_TWO_CHARTS = 60  # columns; a chart narrows better than a table
_FIGURE_ROWS = 11  # with fewer, the caption gives up some of its words

_ANYWHERE = {"lessons", *(key.action for key in GROUPS["Screen"])}
_STEPPING = {key.action for key in GROUPS["Step"]} - {"stop"}
_OPENING = {"open", "examples", "new"}
_REFITTING = {"save", "compare", "intervals"}
_NEEDING_A_PANE = {"add", "delete", "lock", "model", "new", "view", "sort", "unusual"}
_DIRECTIONS = {"left": -1, "right": 1, "up": -1, "down": 1}


class Tutor:
    """It turns pages at once, so a quick key is read against the page that it was meant for."""

    def __init__(self, ui: Host, panes: PaneLayout) -> None:
        self.ui, self._panes = ui, panes
        self.figures, self.panel = LessonFigures(ui), Lines(id="lesson")
        self.panel.display = False
        self.lesson: Lesson | None = None
        self.index = 0
        self._chosen = 0  # among the page's knobs
        self.beside = False  # one of the explorer's panes is open next to the first figure
        self._alone: int | None = None  # the figure that is shown alone

    @property
    def page(self) -> Page | None:
        return self.lesson.pages[self.index] if self.lesson else None

    @property
    def showing(self) -> Showing | None:
        return self.ui.latest.lesson if self.lesson else None

    def visit(self, lesson: Lesson, index: int) -> None:
        self.lesson, self.index, self._chosen = lesson, index, 0
        self.ui.work(studying.visit, lesson, index, manner="interrupts")
        self.arrange()

    def list_lessons(self) -> None:
        choose_lesson(self.ui, self.lesson, self.visit)

    def resume(self) -> None:
        """At the page that the explorer was opened on, if any."""
        if showing := self.ui.latest.lesson:
            self.lesson, self.index = showing.study.lesson, showing.study.index
            self.arrange()

    def leave(self) -> None:
        self.lesson = None
        self.ui.work(studying.leave, manner="interrupts")
        self.arrange()

    def leave_if_no_table(self) -> None:
        """Other data is about to open, and a lesson with no table would hide it."""
        if self.page and not self.page.example:
            self.leave()

    def arrange(self, beside: bool = False) -> None:
        is_open = self.lesson is not None
        self.beside, self._alone = beside, None
        if not beside:
            self._panes.close_fields()
        self.figures.display = self.panel.display = is_open
        self._panes.display = beside or not is_open
        self.ui.worker.pick(PANES_IN_SIGHT, beside)
        self._panes.zoom(beside)
        self.redraw()

    @property
    def cramped(self) -> bool:
        """Whether the page has two figures, and room for only one."""
        views = self.showing.views if self.showing else ()
        needed = _TWO_CHARTS if all(isinstance(view, Chart) for view in views) else _TWO_FIGURES
        return len(views) > 1 and (self.beside or self.panel.app.size.width < needed)

    def redraw(self) -> None:
        if showing := self.showing:
            alone = self._alone if self._alone is not None else 0 if self.cramped else None
            views = showing.views if alone is None else showing.views[alone:][:1]
            self.figures.show(views, self.panel.app.size.width // (1 + self.beside))
        self.panel.show(self._caption)

    def takes(self, action: str) -> bool:
        """Do what an action means in a lesson. False leaves it to the explorer."""
        if self.lesson is None or (page := self.page) is None:
            return action in lesson_wording.PAGE_KEYS.values()
        if action in ("next_page", "previous_page"):
            self._turn_page(self.lesson, 1 if action == "next_page" else -1)
        elif action == "quit":
            self.leave()  # so that rows waiting behind the lesson are asked about
            return False
        elif action == "stop":
            if self.ui.worker.slow or self.ui.latest.playing:
                return False
            self.arrange() if self.beside else self.leave()
        elif action == "zoom":
            turns = [None, *range(len(page.show))][self.cramped :]
            now = turns.index(self._alone) if self._alone in turns else 0
            self._alone = turns[(now + 1) % len(turns)]
            self.redraw()
        elif self.beside or not self._moves_knob_or_table(action, page):
            return self._refuses(action, self.lesson, page)
        return True

    def _turn_page(self, lesson: Lesson, direction: int) -> None:
        if 0 <= self.index + direction < len(lesson.pages):
            self.visit(lesson, self.index + direction)
        elif direction > 0:
            self.visit(lesson.following, 0) if lesson.following else self.list_lessons()
        elif lesson.number > 1:
            earlier = list(course().values())[lesson.number - 2]
            self.visit(earlier, len(earlier.pages) - 1)

    def _moves_knob_or_table(self, action: str, page: Page) -> bool:
        """The keys that would go to a pane go to the knobs, or scroll a table."""
        if action in ("left", "right") and page.knobs:
            self.ui.work(studying.turn, _DIRECTIONS[action])
        elif action == "edit" and page.knobs:
            knob, dials = page.knobs[self._chosen], dict(self.showing.dials if self.showing else ())
            self.ui.dialogs.open(KnobValue(self.ui, knob, dials.get(knob, "")))
        elif action in ("left", "right", "edit"):
            self.ui.say("This page has no value to change.")
        elif action in ("up", "down") and len(page.knobs) > 1:
            self._chosen = (self._chosen + _DIRECTIONS[action]) % len(page.knobs)
            self.ui.work(studying.choose, self._chosen)
        elif action in ("up", "down", "page_up", "page_down", "first", "last"):
            for figure in self.figures.boxes:
                figure.grid.move(action)
        else:
            return False
        return True

    def _refuses(self, action: str, lesson: Lesson, page: Page) -> bool:
        if action in _OPENING:
            self.leave_if_no_table()
        if action in _ANYWHERE or self.lesson is None:
            return False
        unused = not page.example or (action in _STEPPING and not lesson.steps)
        if unused or (action in _REFITTING and page.restricts):
            self.ui.say("That key has no use in this lesson.")
            return True
        if not self.beside and (action in _NEEDING_A_PANE or "pane" in action):
            self.arrange(beside=True)
        return False

    def _caption(self, width: int) -> list[Words]:
        if (showing := self.showing) is None:
            return []
        knobs = [] if self.beside else lesson_wording.knobs(self.ui, showing, width)
        height = self.panel.app.size.height
        room = height - 2 - _FIGURE_ROWS
        above = [knobs] if knobs or room >= _CAPTION_LINES else []
        rows = room - len(above)
        lines = [*above, *lesson_wording.caption(self.ui, showing, self.beside, width, rows)]
        lines += [[]] * (min(_CAPTION_LINES, room) - len(lines))
        return lines[-max(height - 2, 1) :]  # on the smallest screens, the next key matters most
