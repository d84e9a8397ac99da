"""Where a run stopped, against the peak that it was approaching."""

from dataclasses import replace

import numpy as np

from emtui.core.text import counted
from emtui.core.views import Chart, Mark, Series
from emtui.engine.em_run import EMRun
from emtui.lessons.lesson_input import Facts, Findings, LessonInput, segment
from emtui.pictures.curves import rounds_span, thinned
from emtui.pictures.data_summary import padded
from emtui.pictures.memo import remembered

_MOST_ROUNDS = 300


def findings(lesson_input: LessonInput) -> Findings:
    scene, search = lesson_input.scene, lesson_input.search
    history, frame, moves = scene.history, scene.frame, scene.moves
    model, start, options = history.model, history.params(0), history.em_run.options
    tight = replace(options, tol=1e-9, stop_on="total", accelerate="squarem", max_iter=_MOST_ROUNDS)

    def climbed() -> tuple[float, float]:
        peak = EMRun(model, start, tight).run()
        return peak.score, float(peak.point.params["weights"][0])

    # The knobs change only how a run stops, so its peak is found once for them all.
    asked = repr(replace(tight, n_init=1)), *(each.tobytes() for each in start.values())
    top, best = remembered(scene.problem.table, asked, climbed)
    weight = float(frame.params["weights"][0])
    facts: Facts = {
        "short": max(top - frame.score, 0.0),
        "weight": weight,
        "best_weight": best,
        "weight_off": abs(weight - best),
        "steps_left": abs(weight - best) / (frame.change or np.nan),
        "passes": history.em_run.passes,
        "stop_on": options.stop_on,
        "accelerated": history.em_run.accelerated,
        "total": round(model.weight),
    }

    def weights() -> Chart:
        rounds, span = thinned(moves + 1, 150), rounds_span(max(moves, 10))
        path = np.array([history.params(each)["weights"][0] for each in rounds.tolist()])
        series = (
            segment((span[0], best), (span[1], best), "bound", "at the peak"),
            Series("line", rounds * 1.0, path),
        )
        mark = Mark(moves, weight, "●", "accent", "now")
        heights = padded((min(path.min(), best), max(path.max(), best)), 0.1)
        return Chart("A's weight by round", series, (mark,), span, heights, "round", whole_x=True)

    def climbs() -> Chart:
        """Every start from its first score, so that none leaves the chart."""
        runs = [each.em_run for each in search.attempts] if search else [history.em_run]
        traces = [np.array(list(each.trace)) for each in runs]
        series = [Series("line", np.arange(len(y)) * 1.0, y, at) for at, y in enumerate(traces)]
        marks = [Mark(len(y) - 1, y[-1], "▲", at) for at, y in enumerate(traces)]
        heights = padded((min(y.min() for y in traces), max(y.max() for y in traces)), 0.05)
        title = f"log L of {counted(len(runs), 'start')}"
        return Chart(title, tuple(series), tuple(marks), None, heights, "round", whole_x=True)

    return Findings(facts, {"weights": weights, "climbs": climbs})
