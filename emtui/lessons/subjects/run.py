"""What every lesson with a table can say and show about its run."""

import math
from collections.abc import Sequence
from dataclasses import replace

from emtui.core.errors import Notice
from emtui.core.text import counted
from emtui.core.views import Chart, Grid, View
from emtui.engine.search.search import Search
from emtui.engine.spaces import Params
from emtui.lessons.lesson_input import Facts, Figures, Findings, LessonInput
from emtui.options import spelled
from emtui.pictures.bound.terms import kl_gap
from emtui.pictures.bound.views import bound_view
from emtui.pictures.model.views import model_view
from emtui.pictures.parameters import first_entry, value_of
from emtui.pictures.progress import score_view
from emtui.pictures.rows.views import rows_view
from emtui.pictures.scene import Scene
from emtui.pictures.starts import starts_chart
from emtui.problem.problem import Problem


def pair(problem: Problem, params: Params) -> tuple[float, float]:
    """The first parameter of groups A and B."""
    a, b = (value_of(problem, params, first_entry(problem, group)) for group in (0, 1))
    return a, b


def responsibility_grid(scene: Scene) -> Grid:
    grid = rows_view(scene)
    if not scene.problem.options.trials:
        return replace(grid, title=grid.title.partition(" (")[0])
    headings = replace(grid.headings[0], text="set"), *grid.headings[1:]
    return replace(grid, title="Each set's shares", headings=headings)


def without_saddles(view: View) -> View:
    """For the pages that do not say what a saddle is."""
    if not isinstance(view, Chart):
        return view
    return replace(view, marks=tuple(mark for mark in view.marks if mark.label != "saddle"))


def findings(lesson_input: LessonInput) -> Findings:
    scene, search = lesson_input.scene, lesson_input.search

    def titled(view: View) -> View:
        title = view.title.removeprefix("Model: ")
        first = title[0] if title.startswith("log") else title[0].upper()
        return replace(view, title=first + title[1:])

    def starts() -> Chart:
        if search is None:
            return score_view(scene)
        chart = starts_chart(scene.problem, search.attempts, 0)
        marks = (replace(each, label=each.label and "the first start") for each in chart.marks)
        return replace(chart, title=counted(len(search.attempts), "start"), marks=tuple(marks))

    figures: Figures = {
        "model": lambda: titled(model_view(scene)),
        "guess": lambda: titled(model_view(replace(scene, frame=scene.history[0]))),
        "second": lambda: titled(model_view(scene, 1)),
        "map": lambda: without_saddles(titled(model_view(scene, -1))),
        "saddle_map": lambda: titled(model_view(scene, -1)),
        "bound": lambda: bound_view(scene),
        "score": lambda: score_view(scene),
        "gains": lambda: score_view(scene, 1),
        "rows": lambda: replace(responsibility_grid(scene), notes=()),
        "starts": starts,
    }
    facts = {**_progress(scene, lesson_input.notices), **_groups(scene), **_starts(scene, search)}
    return Findings(facts, figures)


def _progress(scene: Scene, notices: Sequence[Notice]) -> Facts:
    problem, history, frame = scene.problem, scene.history, scene.frame
    notices = notices if frame.stop else ()
    return {
        "rows": problem.rows_used,
        "k": problem.k,
        "round": frame.round,
        "after_e": frame.step == "E",
        "after_m": frame.step == "M",
        "stopped": frame.stop is not None,
        "tried_out": frame.round >= 3 or frame.stop is not None,  # a slow start is no ending
        "converged": frame.stop == "converged",
        "score": frame.score,
        "start_score": history[0].score,
        "rise": frame.score - history[0].score,
        "log_l": math.nan if frame.log_likelihood is None else frame.log_likelihood,
        "elbo": math.nan if frame.elbo is None else frame.elbo,
        "kl": kl_gap(frame),
        "gain": frame.gain,
        "change": frame.change,
        "tolerance": spelled(problem.options.tol),
        "e_step": problem.options.e_step,
        "notices": " ".join(notice.kind for notice in notices),
        "warning": notices[0].message if notices else "",
    }


def _groups(scene: Scene) -> Facts:
    if scene.problem.k < 2:
        return {}
    a, b = pair(scene.problem, scene.frame.params)
    a_start, b_start = pair(scene.problem, scene.history.params(0))
    now = {"a": a, "b": b, "apart": abs(a - b)}
    return now | {"a_start": a_start, "b_start": b_start, "start_apart": abs(a_start - b_start)}


def _starts(scene: Scene, search: Search | None) -> Facts:
    score = scene.frame.score
    first = search.attempts[0].em_run.score if search else score
    return {
        "tried": len(search.attempts) if search else 1,
        "peaks": len(search.peaks) if search else 1,
        "finds": len(search.peaks[0]) if search else 1,
        "first_score": first,
        "bettered": score - first,
    }
