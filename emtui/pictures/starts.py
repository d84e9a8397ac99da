"""All the starts of a search on one chart, coloured by the peak that they reached."""

from collections.abc import Sequence

import numpy as np

from emtui.core.views import Chart, Mark, Series, Tone
from emtui.engine.search.attempts import Attempt, by_peak
from emtui.pictures.bound.terms import of_score
from emtui.pictures.curves import by_round, rounds_span
from emtui.pictures.words import score_text
from emtui.problem.problem import Problem

# More lines than these merge into a smear.
_MOST_PEAKS, _MOST_A_PEAK, _MOST_OTHERS = 4, 4, 8


def starts_chart(
    problem: Problem, attempts: Sequence[Attempt], current: Attempt | int | None = None
) -> Chart:
    """`current` is an attempt or its index. The attempts may still be running."""
    attempts = list(attempts)
    if not attempts:
        return Chart("All starts", note="No start has run yet.")
    if isinstance(current, int):
        current = attempts[current] if 0 <= current < len(attempts) else None
    peaks, sign = by_peak(attempts), of_score(problem.model).sign
    # A collapsed run's score can be anything, and would flatten the others.
    named = ([peak for peak in peaks if not peak[0].collapsed] or peaks)[:_MOST_PEAKS]
    at_peaks = {attempt for peak in named for attempt in peak}
    others = [attempt for attempt in attempts if attempt not in at_peaks][-_MOST_OTHERS:]
    tones: dict[Attempt, Tone] = dict.fromkeys(others, "faint")
    for rank, peak in reversed(list(enumerate(named))):
        tones |= dict.fromkeys(sorted(peak, key=lambda each: each.borrowed)[:_MOST_A_PEAK], rank)
    if current is not None:
        tones.pop(current, None)
        tones[current] = "main"
    traces = {attempt: np.array(list(attempt.em_run.trace)) for attempt in tones}

    framed = [trace for each, trace in traces.items() if each in at_peaks or not named]
    top = max(trace[-1] for trace in framed)
    low = float(np.median([trace[min(1, len(trace) - 1)] for trace in framed]))
    low = min(low, *(trace[-1] for trace in framed))
    margin = 0.1 * (top - low) or problem.model.unit(top)
    arrivals = [int((trace >= trace[-1] - margin / 5).argmax()) for trace in framed]
    last = max(round(1.5 * float(np.quantile(arrivals, 0.8))), 8)

    series = []
    for attempt, tone in tones.items():
        x, y = by_round(traces[attempt][: 2 * last])
        if attempt in at_peaks:  # on to its label
            x, y = np.append(x, max(x[-1], last)), np.append(y, y[-1])
        series.append(Series("dotted" if tone == "faint" else "line", x, sign * y, tone))
    marks = [
        Mark(last, height, f"{score_text(height)} ×{len(peak)}", rank)
        for rank, peak in enumerate(named)
        for height in [sign * peak[0].em_run.score]
    ]
    if current is not None:
        at = min(len(traces[current]) - 1, last // 2)
        marks.append(Mark(at, sign * traces[current][at], "●", "accent", "this start"))
    ends = sign * (low - margin), sign * (top + margin)
    finished = sum(map(len, peaks))
    tally = f"{len(peaks[0]):,} of {finished:,} found the best peak" if peaks else "none has ended"
    return Chart(
        f"All starts: {tally if len(attempts) > 1 else 'just one'}",
        tuple(series),
        tuple(marks),
        rounds_span(last),
        (min(ends), max(ends)),
        "round",
        whole_x=True,
    )
