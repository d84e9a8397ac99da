"""Where a student is in a lesson, and all that the lesson shows there."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module

from emtui.core.views import Chart, View
from emtui.lessons.captions import Caption, caption
from emtui.lessons.cards import card_view
from emtui.lessons.lesson_input import Facts, Findings, LessonInput
from emtui.lessons.script import Knob, Lesson, Page, Value
from emtui.lessons.subjects import run
from emtui.pictures.data_summary import grouped
from emtui.pictures.parameters import first_entry, value_of
from emtui.pictures.scene import Scene
from emtui.problem.problem import Problem

_MOST_ROWS = 2000  # a lesson's extra fits cannot be interrupted, so they must stay small
_ASTRAY = Caption(
    "This page was written for another model or another kind of table, so its words would not "
    "be true here. Turning the page brings the lesson's own back.",
    "undo your last change",
    "undo",
)


@dataclass(frozen=True, eq=False)
class Study:
    lesson: Lesson
    index: int
    values: Mapping[str, float]  # of the knobs that keep their own
    shape: object = None  # of the problem that the page was written for
    chosen: int = 0  # among the page's knobs
    revealed: bool = False  # the page's question has been answered or skipped
    arrival: Scene | None = None  # the run as the page found it

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.index]

    @property
    def knob(self) -> Knob | None:
        return self.page.knobs[self.chosen] if self.page.knobs else None

    def suits(self, problem: Problem | None) -> bool:
        page = self.page
        if not page.example or problem is None:
            return not page.example
        stranger = page.named and problem.table.name != page.example
        return not stranger and shape_of(problem) == self.shape

    def restricted(self, problem: Problem) -> Problem:
        if not (self.page.restricts and self.suits(problem)):
            return problem
        from emtui.lessons.subjects.bound import OneMean

        model = grouped(problem)
        one_mean = OneMean(model.family, model.data, problem.k, problem.options.e_step)
        return replace(problem, model=one_mean)


@dataclass(frozen=True, eq=False)
class Showing:
    study: Study
    caption: Caption
    views: tuple[View, ...]
    dials: tuple[tuple[Knob, str], ...]  # each knob with its value
    facts: Facts


def shape_of(problem: Problem) -> object:
    options = problem.options
    roles = options.labels, options.row_weights, options.target, options.covariance
    columns = options.columns if options.target else len(options.columns or ())
    few = len(problem.table) <= _MOST_ROWS
    return options.model, problem.k, bool(options.zero_inflated), columns, roles, few


def value_now(study: Study, knob: Knob, scene: Scene | None) -> Value:
    if scene is not None:
        problem = scene.problem
        if knob.option:
            return getattr(problem.options, knob.option) or 0
        if knob.start is not None:
            return value_of(problem, scene.history.params(0), first_entry(problem, knob.start))
        if knob.column is not None:
            return float(problem.table.columns[knob.column].values[-1])
    return study.values[knob.name]


def showing(study: Study, lesson_input: LessonInput) -> Showing:
    page, scene = study.page, lesson_input.run
    if not study.suits(scene.problem if scene else None):
        view = run.findings(lesson_input).figures["model"]() if scene else Chart("", note="No fit.")
        return Showing(study, _ASTRAY, (view,), (), {})
    knobs = {name: value_now(study, knob, scene) for name, knob in study.lesson.knobs.items()}
    question = None if study.revealed else page.question
    hidden = question.hides if question else ()
    lesson_input = replace(lesson_input, hidden=hidden, arrival=study.arrival)
    found = Findings(knobs, {})
    for subject in filter(None, (page.example and "run", page.subject)):
        found |= import_module(f"emtui.lessons.subjects.{subject}").findings(lesson_input)
    dials = tuple((knob, knob.spelled(found.facts[knob.name])) for knob in page.knobs)
    seen, cards = (
        {**found.facts, **dict.fromkeys(lesson_input.hidden, math.nan)},
        study.lesson.cards,
    )
    views = tuple(
        card_view(cards[name], seen) if name in cards else found.figures[name]()
        for name in (question and question.show) or page.show
    )
    return Showing(study, caption(page, seen, bool(question)), views, dials, found.facts)
