"""Two groups that start almost equal: where the run stopped, and how they would have parted."""

from dataclasses import replace

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series
from emtui.engine.em_run import EMRun
from emtui.lessons.lesson_input import Findings, LessonInput
from emtui.lessons.subjects.run import pair
from emtui.pictures.memo import remembered

_ROUNDS = 30


def findings(lesson_input: LessonInput) -> Findings:
    scene = lesson_input.scene
    problem, history = scene.problem, scene.history

    def unstopped() -> Floats:
        options = replace(problem.options, tol=0.0, max_iter=_ROUNDS, accelerate="none")
        em_run = EMRun(problem.model, history.params(0), options)
        path = [pair(problem, em_run.params)]
        path += [pair(problem, em_run.run(1).params) for _ in range(_ROUNDS)]
        return np.array(path).T

    paths = remembered(history, "unstopped", unstopped)
    apart, rounds = np.abs(paths[0] - paths[1]), np.arange(_ROUNDS + 1.0)

    def chart() -> Chart:
        stopped, taken = scene.frame.stop is not None, min(scene.moves, _ROUNDS) + 1
        series = [
            Series("dotted", rounds, path, coin, f"θ{'AB'[coin]} if it ran on")
            for coin, path in enumerate(paths if stopped else ())
        ]
        series += [Series("line", rounds[:taken], paths[coin, :taken], coin) for coin in (0, 1)]
        now = pair(problem, scene.frame.params)[0]
        mark = Mark(scene.moves, now, "●", "accent", "stopped" if stopped else "now")
        span = paths.min() - 0.03, paths.max() + 0.03
        title, rounds_shown = "The two biases by round", (-0.5, max(_ROUNDS, scene.moves))
        return Chart(title, tuple(series), (mark,), rounds_shown, span, "round", whole_x=True)

    return Findings({"parted": int((apart >= apart.max() / 2).argmax())}, {"parting": chart})
