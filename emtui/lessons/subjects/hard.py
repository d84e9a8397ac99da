"""k-means on the mixture's points, from the same centres and at the same half-step."""

from dataclasses import replace

from emtui.core.views import Chart, Series
from emtui.engine.history import History
from emtui.lessons.lesson_input import Findings, LessonInput
from emtui.options import Options
from emtui.pictures.data_summary import data_of
from emtui.pictures.memo import remembered
from emtui.pictures.model.views import model_view
from emtui.pictures.scene import Scene
from emtui.problem.problem import Problem, build_problem

_SURE = 0.9


def _kmeans(scene: Scene) -> tuple[Problem, History]:
    options = Options(model="kmeans", k=scene.problem.k, columns=scene.problem.options.columns)
    problem = build_problem(scene.problem.table, options)
    return problem, History(problem.model, {"means": scene.history.params(0)["means"]}, options)


def findings(lesson_input: LessonInput) -> Findings:
    soft = lesson_input.scene
    problem, history = remembered(soft.history, "k-means", lambda: _kmeans(soft))
    while (soft.frame.stop or len(history) <= soft.frame.index) and history.grow():
        pass
    index = -1 if soft.frame.stop else min(soft.frame.index, len(history) - 1)
    hard = Scene(problem, history, history[index])
    by_soft, by_hard = soft.inference.responsibilities, hard.inference.responsibilities
    unsure, disputed = by_soft.max(1) < _SURE, by_soft.argmax(1) != by_hard.argmax(1)
    facts = {"sure": _SURE, "split": int(unsure.sum()), "disputed": int(disputed.sum())}
    facts["hard_split"] = int((by_hard.max(1) < _SURE).sum())

    def chart(scene: Scene, title: str) -> Chart:
        view, (x, y) = model_view(scene), data_of(soft.problem).values
        assert isinstance(view, Chart)
        marked = []
        if scene is soft and soft.frame.round:
            marked.append(Series("points", x[unsure], y[unsure], "accent", "unsure", "○"))
        if soft.frame.stop:
            marked.append(Series("points", x[disputed], y[disputed], "bound", "they disagree", "×"))
        return replace(view, title=title, series=(*view.series, *marked))

    figures = {
        "soft": lambda: chart(soft, "Soft: Gaussian mixture"),
        "hard": lambda: chart(hard, "Hard: k-means"),
    }
    return Findings(facts, figures)
