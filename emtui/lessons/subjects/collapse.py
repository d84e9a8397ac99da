"""A Gaussian that shrinks onto one point, and how log L grows as it does."""

import math
from dataclasses import replace

import numpy as np

from emtui.core.views import Chart, Mark, Series, letter
from emtui.lessons.lesson_input import Facts, Findings, LessonInput
from emtui.pictures.bound.terms import height
from emtui.pictures.memo import remembered
from emtui.pictures.parameters import Entry, placed, shown_block
from emtui.pictures.scene import point_at
from emtui.problem.problem import build_problem

_POWERS = np.array([-24.0, -16, -8, -4, -3, -2, -1, 0, 1])  # of ten, in the variance


def findings(lesson_input: LessonInput) -> Findings:
    scene = lesson_input.scene
    problem, params = scene.problem, scene.frame.params
    variances = shown_block(problem, params, "covariances").ravel()
    group = int(variances.argmin())
    statistics = point_at(scene.history, scene.moves).statistics
    facts: Facts = {
        "narrow": letter(group),
        "variance": float(variances[group]),
        "centre": float(params["means"][group, 0]),
        "members": float(problem.model.sizes(statistics)[group]),
        "collapsed": group in problem.model.collapsed(params, statistics),
    }

    def runaway() -> Chart:
        options = replace(problem.options, variance_floor=1e-30)
        free = remembered(problem, "floorless", lambda: build_problem(problem.table, options))
        entry = Entry("", "covariances", (group, 0, 0))
        narrowed = (placed(free, params, entry, 10.0**power) for power in _POWERS.tolist())
        scores = np.array([free.model.log_likelihood(each) for each in narrowed], float)
        mark = Mark(math.log10(variances[group]), height(scene.frame), "●", "accent", "now")
        curve, ticks = Series("line", _POWERS, scores), ((-20, "1e-20"), (-10, "1e-10"), (0, "1"))
        return Chart(f"log L by {letter(group)}'s variance", (curve,), (mark,), x_ticks=ticks)

    return Findings(facts, {"runaway": runaway})
