"""A lesson on screen: which page is open, and what the keys mean while it is."""

from emtui.lessons.bookmark import Bookmark
from emtui.lessons.script import Lesson, Page, course
from emtui.lessons.study import Showing
from emtui.ui import lesson_wording
from emtui.ui.contracts import Host
from emtui.ui.dialogs.lessons import KnobValue, choose_lesson
from emtui.ui.keymap import GROUPS
from emtui.ui.panes.layout import PaneLayout
from emtui.ui.state import studying
from emtui.ui.state.display import PANES_IN_SIGHT
from emtui.ui.state.rescue import rescue_folder
from emtui.ui.widgets.lesson_contents import contents
from emtui.ui.widgets.lesson_figures import LessonFigures
from emtui.ui.widgets.lesson_question import QuestionForm
from emtui.ui.widgets.lesson_wait import Wait
from emtui.ui.widgets.lines import Lines, Words

_CAPTION_LINES = 8  # kept for it, so that the figures hold still as its words change
_WIDE = 110, 28  # columns and rows from which the words stand beside the figures
_WORD_ROWS = 17  # kept for the words beside the figures, so that the contents hold still
_FIGURE_ROWS = 11  # with fewer, the caption gives up some of its words

_ANYWHERE = {"lessons", "save", "save_pane", *(key.action for key in GROUPS["Screen"])}
_STEPPING = {key.action for key in GROUPS["Step"]} - {"stop"}
_OPENING = {"open", "examples", "new"}
_REFITTING = {"compare", "intervals"}
_NEEDING_A_PANE = {"add", "delete", "lock", "model", "new", "view", "sort", "unusual"}
_NEEDING_A_PANE |= {"formula"}
_DIRECTIONS = {"left": -1, "right": 1, "up": -1, "down": 1}


class Tutor:
    """It turns pages at once, so a quick key is read against the page that it was meant for."""

    def __init__(self, ui: Host, panes: PaneLayout) -> None:
        self.ui, self._panes = ui, panes
        self.figures, self.panel = LessonFigures(ui), Lines(id="lesson")
        self.panel.display = False
        self.lesson: Lesson | None = None
        self.index = 0
        self.form: QuestionForm | None = None
        self.bookmark = Bookmark(lambda: rescue_folder().parent / "lessons.json")
        self._chosen = 0  # among the page's knobs
        self.beside = False  # one of the explorer's panes is open next to the first figure
        self._alone: int | None = None  # the figure that is shown alone
        self._wait = Wait(ui, self.panel, self._write)

    @property
    def page(self) -> Page | None:
        return self.lesson.pages[self.index] if self.lesson else None

    @property
    def showing(self) -> Showing | None:
        return self.ui.latest.lesson if self.lesson else None

    def visit(self, lesson: Lesson, index: int) -> None:
        arranged = self.lesson is not None and not self.beside
        self._open(lesson, index)
        self.bookmark.mark(lesson, index)
        self.ui.work(studying.visit, lesson, index, manner="interrupts")
        self._wait.begin()
        if not arranged:  # else the page is drawn once, when the worker has made it
            self.arrange()

    def _open(self, lesson: Lesson, index: int) -> None:
        self.lesson, self.index, self._chosen, self._alone = lesson, index, 0, None
        question = lesson.pages[index].question
        self.form = QuestionForm(question) if question else None

    def list_lessons(self) -> None:
        choose_lesson(self.ui, self.lesson, self.bookmark, self.visit)

    def resume(self) -> None:
        """At the page that the explorer was opened on, if any."""
        if showing := self.ui.latest.lesson:
            self._open(showing.study.lesson, showing.study.index)
            self.arrange()

    def leave(self) -> None:
        self.lesson = self.form = None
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
        """Whether the page has a figure that is out of sight."""
        return bool(self.showing and len(self.showing.views) > self.figures.count)

    @property
    def _side(self) -> int:
        """The width of the words, if they stand beside the figures."""
        width, height = self.panel.app.size
        wide = width >= _WIDE[0] and height >= _WIDE[1] and not self.beside
        return min(width * 9 // 25, 64) * wide

    def redraw(self) -> None:
        (width, height), side = self.panel.app.size, self._side
        self.panel.display = self.lesson is not None and not side
        if showing := self.showing:
            if not self._keep_score(showing):
                return
            views = showing.views
            views = views if self._alone is None else (views[self._alone % len(views)],)
            room = width // (1 + self.beside), height - 2 - (0 if side else _CAPTION_LINES)
            self.figures.show(views, *room, side)
        self._write()

    def _write(self) -> None:
        self.figures.words.show(self._column) if self._side else self.panel.show(self._caption)

    def _keep_score(self, showing: Showing) -> bool:
        """Judge an answer once its page's facts have come, and tick a lesson that is finished.

        False if that has sent for a newer showing, so this one is not worth drawing.
        """
        study, form = showing.study, self.form
        if study.page is not self.page:
            return True
        if form and not showing.facts:  # the model is no longer the lesson's
            self._skip()
            self.form = None
        elif form:
            was_open = form.quiz.is_open
            form.quiz.judge(showing.facts, showing.caption.done)
            if was_open and not form.quiz.is_open:
                self.ui.work(studying.reveal)
                return False
        if showing.caption.done and study.page is study.lesson.pages[-1]:
            self.bookmark.mark(study.lesson, study.index, finished=True)
        return True

    def _skip(self) -> None:
        if self.form and self.form.quiz.is_open:
            self.form.quiz.skip()
            self.ui.work(studying.reveal)

    def _holds_back(self, action: str) -> bool:
        """An open question is not lost to a stray key."""
        if not (self.form and self.form.quiz.is_open):
            return False
        answered = self.form.quiz.given is not None  # typed ahead of the page's facts
        if action == "next_page" and (answered or self.form.held == action):
            return False
        self.form.held = action
        self._write()
        return True

    def action_for(self, key: str) -> str:
        """For a key that has a meaning of its own in a lesson."""
        if self.form and self.form.wants(key):
            return f"answer {key}"
        return lesson_wording.PAGE_KEYS.get(key, "") if self.lesson else ""

    def takes_paste(self, text: str) -> bool:
        """One line, as from a calculator, goes to a question that waits for a number."""
        if taken := bool(self.form and self.form.paste(text)):
            self.redraw()
        return taken

    def takes(self, action: str) -> bool:
        """Do what an action means in a lesson. False leaves it to the explorer."""
        if self.lesson is None or (page := self.page) is None:
            return action in lesson_wording.PAGE_KEYS.values()
        if action == "next_page" and (self._wait.stalled or self._holds_back(action)):
            return True
        match action.split(" ", 1):
            case ["answer", key]:
                if self.form and self.form.wants(key):
                    self.form.press(key, self.showing.facts if self.showing else {})
                    self.redraw() if self.form.quiz.is_open else self.ui.work(studying.reveal)
            case ["visit", place]:
                name, index = place.split()
                self.visit(course()[name], int(index))
            case ["next_page" | "previous_page"]:
                self._turn_page(self.lesson, 1 if action == "next_page" else -1)
            case ["quit"]:
                self.leave()  # so that rows waiting behind the lesson are asked about
                return False
            case ["close"]:
                self.arrange()
            case ["stop"]:
                if self.ui.worker.slow or self.ui.latest.playing:
                    return False
                self.arrange() if self.beside else self.leave()
            case ["zoom"]:
                self._next_figure()
            case _:
                self._wait.begin()
                if self.beside or not self._moves_knob_or_table(action, page):
                    return self._refuses(action, self.lesson, page)
        return True

    def _next_figure(self) -> None:
        """Each alone, and then all that fit."""
        if self._alone is None:
            self._alone = int(self.figures.count == 1)
        else:
            self._alone += 1
        if self._alone >= len(self.showing.views if self.showing else ()):
            self._alone = None
        self.redraw()

    def _turn_page(self, lesson: Lesson, direction: int) -> None:
        if 0 <= self.index + direction < len(lesson.pages):
            self.visit(lesson, self.index + direction)
        elif direction > 0:
            self.visit(lesson.following, 0) if lesson.following else self.list_lessons()
        elif earlier := lesson.preceding:
            self.visit(earlier, len(earlier.pages) - 1)

    def _moves_knob_or_table(self, action: str, page: Page) -> bool:
        """The keys that would go to a pane go to the knobs, or scroll a table."""
        if action in ("left", "right", "edit") and self._holds_back(action):
            return True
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
        if action in _OPENING:
            self._skip()
        elif self._holds_back(action):  # the run would give the answer away
            return True
        if not self.beside and (action in _NEEDING_A_PANE or "pane" in action):
            self.arrange(beside=True)
        return False

    def _words(self, showing: Showing, width: int, rows: int) -> list[Words]:
        form = self.form if showing.study.page is self.page else None
        working = self._wait.working
        return lesson_wording.caption(self.ui, showing, form, self.beside, working, width, rows)

    def _knobs(self, showing: Showing, width: int) -> list[Words]:
        asking = showing.study.page.question and not showing.study.revealed
        hidden = self.beside or asking
        return [] if hidden else lesson_wording.knobs(self.ui, showing, width, bool(self._side))

    def _caption(self, width: int) -> list[Words]:
        """Under the figures."""
        if (showing := self.showing) is None:
            return []
        height = self.panel.app.size.height
        room, knobs = height - 2 - _FIGURE_ROWS, self._knobs(showing, width)
        lines = knobs + self._words(showing, width, min(room, _CAPTION_LINES + 1) - len(knobs))
        lines += [[]] * (min(_CAPTION_LINES, room) - len(lines))
        return lines[-max(height - 2, 1) :]  # on the smallest screens, the next key matters most

    def _column(self, width: int) -> list[Words]:
        """Beside the figures, over the contents."""
        if (showing := self.showing) is None:
            return []
        rows = self.panel.app.size.height - 4
        knobs = [[], *knobs] if (knobs := self._knobs(showing, width)) else []
        lines = [*self._words(showing, width, rows - len(knobs)), *knobs, []]
        lines += [[]] * (min(rows // 2, _WORD_ROWS) - len(lines))
        finished, style = self.bookmark.finished, self.ui.chart_style
        return lines + contents(showing.study, finished, width, rows - len(lines), style)
