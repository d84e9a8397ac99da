"""Each lesson walked once without a screen, by the actions that it asks for."""

from functools import cache, partial
from typing import NamedTuple

from emtui.lessons.script import course
from emtui.lessons.study import Showing
from emtui.ui.state import stepping, studying
from emtui.ui.state.display import DisplayMaker
from emtui.ui.state.explorer import Explorer

JOBS = {
    "step": partial(stepping.move, half_steps=1),
    "round": partial(stepping.move, rounds=1),
    "finish": stepping.finish,
    "left": partial(studying.turn, direction=-1),
    "right": partial(studying.turn, direction=1),
}


class Visit(NamedTuple):
    opened: Showing
    finished: Showing
    presses: int

    @property
    def question(self):
        return self.opened.study.page.question

    @property
    def judged(self):
        """The facts that an answer is checked against."""
        return (self.finished if self.question.predicts else self.opened).facts


def visited(explorer, lesson, index):
    maker, presses = DisplayMaker(), 0
    studying.visit(explorer, lesson, index)
    opened = maker.display(explorer, {}).lesson
    studying.reveal(explorer)
    while not (now := maker.display(explorer, {}).lesson).caption.done:
        presses += 1
        assert presses < 10, "the task cannot be done by the key that it asks for"
        JOBS[now.caption.press](explorer)
    return Visit(opened, now, presses)


@cache
def walk(name):
    lesson, explorer = course()[name], Explorer()
    return [visited(explorer, lesson, index) for index in range(len(lesson.pages))]
