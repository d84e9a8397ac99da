"""The best fit for each number of groups, up to the one on show, scored by log L and by BIC."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from emtui.core.views import Cell, Chart, Grid, Heading, Mark, Row, Series, View
from emtui.engine.search.search import search
from emtui.engine.spaces import Params
from emtui.lessons.lesson_input import Findings, LessonInput
from emtui.pictures.memo import once
from emtui.pictures.model.views import fitted_views
from emtui.problem.criteria import criteria
from emtui.problem.problem import Problem, build_problem

_MOST, _STARTS = 5, 4
_FLOOR = 0.005  # keeps a spare bell from buying its gain by collapsing


@dataclass(frozen=True, eq=False)
class _Fitted:
    problem: Problem
    params: Params
    criteria: dict[str, Any]


@once
def _fitted(shown: Problem, k: int) -> _Fitted:
    options = replace(shown.options, k=k, start=None, fix=(), n_init=_STARTS, tol=0.01)
    options = replace(options, accelerate="squarem", variance_floor=_FLOOR, max_iter=30)
    problem = build_problem(shown.table, options)
    best = search(problem.model, problem.options).best
    return _Fitted(problem, best.params, criteria(problem, best.point))


def findings(lesson_input: LessonInput) -> Findings:
    shown, k = lesson_input.scene.problem, int(lesson_input.knobs["groups"])

    def scores(name: str, most: int) -> list[float]:
        return [_fitted(shown, each).criteria[name] for each in range(1, most + 1)]

    ranked = lesson_input.knobs["ranked"]
    most, now, log_n = _MOST if ranked else k, _fitted(shown, k), math.log(shown.model.weight)
    fits, bics, counts = (scores(name, most) for name in ("log_likelihood", "bic", "n_parameters"))
    steps, best = np.diff(fits) if most > 1 else [math.nan], int(np.argmin(bics))
    facts = {"fit": fits[k - 1], "bic": bics[k - 1], "parameters": counts[k - 1], "log_n": log_n}
    facts |= {"least_step": min(steps), "last_step": steps[-1], "price": 3 * log_n / 2}
    facts |= {"best_k": best + 1, "margin": np.ptp(sorted(bics)[:2])}

    def bells() -> View:
        view = fitted_views(now.problem, now.params)[0]
        assert isinstance(view, Chart)
        marks = tuple(replace(mark, handle="") for mark in view.marks)
        return replace(view, title=f"Best fit found, k = {k}", marks=marks)

    def by_k(title: str, values: list[float]) -> Chart:
        x, y = np.arange(1.0, most + 1), np.array(values)
        marks = [Mark(at, value, "○") for at, value in zip(x, y, strict=True)]
        marks[k - 1] = Mark(k, y[k - 1], "●", "accent", f"{y[k - 1]:.1f}")
        # One bell fits so badly that it would flatten the rest.
        kept = y[1:] if k > 1 else y
        margin = 0.25 * np.ptp(kept) + 1
        span = kept.min() - margin, kept.max() + margin
        marks = [mark for mark in marks if span[0] <= mark.y <= span[1]]
        return Chart(
            title,
            (Series("line", x, y),),
            tuple(marks),
            (0.7, _MOST + 0.3),
            span,
            "k",
            whole_x=True,
        )

    def table() -> Grid:
        rows: list[Row] = [
            [Cell(text, "accent" if at == k else "main") for text in texts]
            for at, (fit, count, bic) in enumerate(zip(fits, counts, bics, strict=True), 1)
            for texts in [(str(at), f"{-2 * fit:.1f}", f"{count * log_n:.1f}", f"{bic:.1f}")]
        ]
        return Grid.of(
            "Misfit + charge = BIC", [*map(Heading, ("k", "−2 log L", "p log N", "BIC"))], rows
        )

    figures = {
        "bells": bells,
        "fits": lambda: by_k("log L by k", fits),
        "bics": lambda: by_k("BIC by k: lower is better", bics),
        "table": table,
    }
    return Findings(facts, figures)
