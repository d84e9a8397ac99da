"""How a run or a search is getting on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.text import number
from emtui.core.views import Chart, Mark, Series, Span, Ticks
from emtui.engine.em_run import EMRun
from emtui.engine.search.attempts import Attempt
from emtui.engine.search.search import Search
from emtui.options import spelled
from emtui.pictures.bound.terms import SCORE_TERMS, ScoreTerms, of_score
from emtui.pictures.curves import around_scores, by_round, rounds_span
from emtui.pictures.memo import remembered
from emtui.pictures.scene import Scene
from emtui.pictures.starts import starts_chart

_RACE_SECONDS = 0.15  # for each runner, in the terms of `Model.cost`


def score_view_count(scene: Scene, search: Search | None = None) -> int:
    return len(_views(scene, search))


def score_view(scene: Scene, which: int = 0, search: Search | None = None) -> Chart:
    views = _views(scene, search)
    return views[which % len(views)](scene)


def _views(scene: Scene, search: Search | None) -> list[Callable[[Scene], Chart]]:
    views: list[Callable[[Scene], Chart]] = [_scores, _gains]
    if scene.history.model.smooth:
        views.append(_race)
    if search is not None:
        views.append(
            lambda scene: starts_chart(scene.problem, search.attempts, _own(scene, search))
        )
    return views


def _own(scene: Scene, search: Search) -> Attempt | None:
    """The attempt that began where this run did."""
    start = scene.history.params(0)
    alike = (
        attempt
        for attempt in search.attempts
        if all(np.array_equal(attempt.start[name], start[name]) for name in start)
    )
    return next(alike, None)


def _trace(terms: ScoreTerms, scores: Floats, now: int) -> Chart:
    """Rounds already computed but not yet reached are dotted, so the axes hold when rewinding."""
    x, y = by_round(np.abs(scores) if terms.sign < 0 else scores)
    ahead = Series("dotted", x[now:], y[now:], "faint")
    series = ahead, Series("line", x[: now + 1], y[: now + 1])
    marks, span = tuple(Mark(now, at, "●", "accent") for at in y[now:][:1]), rounds_span(len(x) - 1)
    title, (y_range, level) = f"{terms.title} by round", around_scores(y)
    return Chart(title, series, marks, span, y_range, "round", whole_x=True, level=level)


def trace_chart(trace: Sequence[float] | Floats, score_name: str) -> Chart:
    chart = _trace(SCORE_TERMS[score_name], np.asarray(trace), len(trace) - 1)
    return replace(chart, series=chart.series[1:])


def _scores(scene: Scene) -> Chart:
    terms, scores = of_score(scene.history.model), np.array(scene.history.scores())
    chart = _trace(terms, scores, scene.moves)
    if np.ptp(scores):
        return chart
    # A lone score has no scale yet: leave room on the side that it will move to.
    y = float(chart.marks[0].y)
    room = (abs(y) or 1.0) * terms.sign
    note = "" if scene.history.finished else "Each round will add a point."
    y_range = min(y, y + room), max(y, y + room)
    return replace(chart, y_range=y_range, y_ticks=((y, number(y)),), note=note)


def _powers(logs: Floats) -> tuple[Span, Ticks]:
    """A range of whole powers of ten, with at most five ticks."""
    low, high = math.floor(logs.min()), math.floor(logs.max()) + 1
    powers = range(high, low - 1, -math.ceil((high - low) / 4))
    ticks = tuple((float(p), f"{10.0**p:g}" if abs(p) < 3 else f"1e{p}") for p in powers)
    return (low - 0.2, high + 0.2), ticks


def _gains(scene: Scene) -> Chart:
    history, options = scene.history, scene.history.em_run.options
    what = {"total": "Gain", "mean": "Gain per row", "params": "Largest change"}[options.stop_on]
    title = f"{what} by round, against tol"
    if not scene.moves:
        return Chart(title, note="No gain yet: the first M step makes one.")
    rounds = np.arange(scene.moves) + 1
    known: dict[int, float] = remembered(history, "changes", dict)
    known |= {round: history[2 * round].change for round in rounds[len(known) :].tolist()}
    changes = np.fromiter(known.values(), float, len(rounds))
    least = min(changes[changes > 0].min(initial=1), options.tol or 1)
    logs = np.log10(np.where(changes > 0, changes, least / 10).clip(1e-300, 1e300))
    span, line = rounds_span(scene.moves), [math.log10(options.tol)] if options.tol else []
    series = [Series("line", rounds * 1.0, logs)]
    series += [
        Series("dashed", np.array(span), np.full(2, at), "bound", f"tol {spelled(options.tol)}")
        for at in line
    ]
    y_range, ticks = _powers(np.append(logs, line))
    marks = (Mark(scene.moves, logs[-1], "●", "accent"),)
    return Chart(title, tuple(series), marks, span, y_range, "round", y_ticks=ticks, whole_x=True)


def _race(scene: Scene) -> Chart:
    history, model = scene.history, scene.history.model
    most = int(np.clip(_RACE_SECONDS / model.cost, 10, 3000))

    def run(accelerated: bool) -> Floats:
        method = "squarem" if accelerated else "none"
        options = replace(history.em_run.options, accelerate=method, tol=0, max_iter=most)
        runner = EMRun(model, history.params(0), options)
        reached = [(0, runner.score)]
        while runner.stop is None and runner.passes <= most:
            runner.step(accelerated)
            reached.append((runner.passes - 1, runner.score))
            if runner.score - runner.trace[max(runner.rounds - 4, 0)] < 1e-9:
                break
        return np.array(reached).T

    slow, fast = remembered(history, "race", lambda: (run(False), run(True)))
    top = np.nanmax(np.append(slow[1], fast[1]))
    series = []
    for (passes, scores), tone, name in ((slow, 0, "plain EM"), (fast, 1, "SQUAREM")):
        left = np.log10(np.fmax(top - scores, 1e-6))
        arrived = np.flatnonzero(left <= -6)
        shown = np.arange(arrived[0] + 1 if len(arrived) else len(left))
        label = f"{name} {passes[shown[-1]]:,.0f}{'' if len(arrived) else '+'}"
        series.append(Series("line" if tone else "dashed", passes[shown], left[shown], tone, label))
    y_range, ticks = _powers(np.concatenate([each.y for each in series]))
    return Chart(
        "Gain still to come, by pass",
        tuple(series),
        y_range=y_range,
        x_label="passes",
        y_ticks=ticks,
        whole_x=True,
    )
