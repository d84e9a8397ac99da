"""Squared error and cross-entropy, each beside the likelihood that it is minus the log of."""

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series
from emtui.lessons.lesson_input import Findings, LessonInput, segment
from emtui.lessons.subjects.bell import log_height
from emtui.pictures.data_summary import data_of, padded
from emtui.pictures.model.handle_ids import handle_id

_ERRORS = np.linspace(-4, 4, 161)
_SLOPES = np.linspace(0, 2, 201)
_STEEPNESSES = np.linspace(0, 3, 301)
_CLASSES = "passed"
_MOST_DRAWN = 60
# By knob: the fact that says where its loss is least, and the figure of both its scores.
_NAMES = {"slope": ("least_squares", "line_scores"), "steepness": ("least_entropy", "class_scores")}


def findings(lesson_input: LessonInput) -> Findings:
    return _one_error(lesson_input) | _line(lesson_input) | _classes(lesson_input)


def _one_error(lesson_input: LessonInput) -> Findings:
    error, sigma = lesson_input.knobs["error"], lesson_input.knobs["sigma"]
    logs, now = log_height(_ERRORS, 0, sigma), float(log_height(error, 0, sigma))
    top = log_height(0, 0, sigma)

    def chart(title: str, curve: Floats, y: float, top: float) -> Chart:
        series = segment((error, 0), (error, y), "accent"), Series("line", _ERRORS, curve)
        mark = Mark(error, y, "●", "accent", f"{y:.3f}", handle_id("knob", "error"))
        return Chart(title, series, (mark,), (-4, 4), (0, max(top, y)), "error")

    facts = {
        "height": float(np.exp(now)),
        "loss": -now,
        "squared": error**2 / (2 * sigma**2),
        "constant": -float(top),
        "tripled": float((top - log_height(3, 0, sigma)) / (top - log_height(1, 0, sigma))),
    }
    figures = {
        "bump": lambda: chart("The bell's height", np.exp(logs), np.exp(now), np.exp(logs.max())),
        "penalty": lambda: chart("Minus its log", -logs, -now, 9),
    }
    return Findings(facts, figures)


def _line(lesson_input: LessonInput) -> Findings:
    """Lines through the points' centre, where the best one of any slope passes."""
    data, slope = data_of(lesson_input.scene.problem), lesson_input.knobs["slope"]
    rows = np.flatnonzero(~np.isnan(data.values).any(0))
    x, y = data.values[:, rows]
    guesses = y.mean() + _SLOPES[:, None] * (x - x.mean())
    squares, logs = ((y - guesses) ** 2).sum(1), log_height(y, guesses, 2).sum(1)
    guess = y.mean() + slope * (x - x.mean())

    def points() -> Chart:
        drawn = list(zip(rows.tolist(), x, y, guess, strict=True))[:_MOST_DRAWN]
        misses = [segment((at, seen), (at, told), "bound", "error") for _, at, seen, told in drawn]
        marks = [
            Mark(at, up, "○", 0, handle=handle_id("row", row, *data.names))
            for row, at, up, _ in drawn
        ]
        line = Series("line", np.sort(x), guess[x.argsort()], "main", "prediction")
        spans = padded((x.min(), x.max())), padded((y.min(), y.max()), 0.2)
        title = " against ".join(data.names[::-1]).capitalize()
        return Chart(title, (*misses, line), tuple(marks), *spans, data.names[0])

    rivals = _rivals("slope", slope, _SLOPES, logs, squares, "squared error")
    return rivals | Findings({}, {"line": points})


def _classes(lesson_input: LessonInput) -> Findings:
    problem, knobs = lesson_input.scene.problem, lesson_input.knobs
    steepness, middle = knobs["steepness"], knobs["middle"]
    data = data_of(problem)
    columns = {column.name: column.values for column in problem.table.columns}
    classes = columns.get(_CLASSES, np.full(len(data), np.nan))
    rows = np.flatnonzero(~np.isnan(data.values[0] + classes))
    x, passed = data.values[0, rows], (classes[rows] > 0) * 1.0

    def probability(at: Floats, steep: Floats | float) -> Floats:
        return 0.5 + 0.5 * np.tanh(steep * (at - middle) / 2)

    of_passing = probability(x, _STEEPNESSES[:, None])
    probabilities = np.where(passed, of_passing, 1 - of_passing).clip(1e-300)
    entropies, logs = -np.log(probabilities).sum(1), np.log(probabilities.prod(1).clip(1e-300))

    def curve() -> Chart:
        at = np.linspace(*padded((x.min(initial=middle), x.max(initial=middle))), 100)
        marks = [
            Mark(across, up, "○", int(up), handle=handle_id("row", row, data.names[0], None))
            for row, across, up in list(zip(rows.tolist(), x, passed, strict=True))[:_MOST_DRAWN]
        ]
        series = (Series("line", at, probability(at, steepness), "main", "chance of a pass"),)
        title = "Passed (1) or failed (0)"
        return Chart(title, series, tuple(marks), (at[0], at[-1]), (0, 1), data.names[0])

    rivals = _rivals("steepness", steepness, _STEEPNESSES, logs, entropies, "cross-entropy")
    return rivals | Findings({}, {"logistic": curve})


def _rivals(knob: str, now: float, at: Floats, logs: Floats, losses: Floats, loss: str) -> Findings:
    """Each on a scale of its own, so that the hilltop stands over the valley floor."""
    (least_name, figure), least = _NAMES[knob], float(at[losses.argmin()])
    facts = {least_name: least, f"likeliest_{knob}": float(at[logs.argmax()])}
    facts |= {f"{knob}_off": abs(now - least), f"{knob}_inside": 0 < least < at[-1]}
    hill, valley = np.exp(logs - logs.max()), (losses - losses.min()) / (np.ptp(losses) or 1)
    series = (
        segment((now, 0), (now, 1), "accent"),
        Series("line", at, hill, "main", "L"),
        Series("line", at, valley, "bound", loss),
    )
    marks = tuple(
        Mark(now, float(np.interp(now, at, curve)), "●", "accent", handle=handle_id("knob", knob))
        for curve in (hill, valley)
    )
    chart = Chart(f"Both scores, by {knob}", series, marks, x_label=knob, y_ticks=())
    return Findings(facts, {figure: lambda: chart})
