"""The model file that the student finishes, and where each way of finishing it lands on Q."""

from functools import cache
from importlib.resources import files

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Cell, Chart, Line, Mark, Passage, Series
from emtui.lessons.lesson_input import Findings, LessonInput, segment
from emtui.lessons.subjects.zeros import Guess, counts_of

_LEFT_TO_WRITE = "    rate = "


@cache
def _functions() -> list[str]:
    """log_joint and m_step, as the file has them."""
    text = (files("emtui_data") / "models" / "exercise.py").read_text("utf-8")
    return text[text.index("def log_joint") :].replace("\n\n\n", "\n").splitlines()


def _listing(width: int, height: int) -> list[Line]:
    return [
        [Cell(f"{_LEFT_TO_WRITE}?", "accent") if line.startswith(_LEFT_TO_WRITE) else Cell(line)]
        for line in _functions()
    ]


def findings(lesson_input: LessonInput) -> Findings:
    x, guess = counts_of(lesson_input), Guess.of(lesson_input.scene.frame.params)
    sometimes = 1 - guess.share * (x == 0)
    lines = x.mean(), x.sum() / max(int((x > 0).sum()), 1), sometimes @ x / sometimes.sum()
    landed = float(lines[int(lesson_input.knobs["line"])])

    def q(rate: Floats | float) -> Floats:
        return x.sum() * np.log(rate) - sometimes.sum() * rate

    at = np.linspace(0.9 * min(lines), 1.15 * max(lines), 4000)
    peak = float(at[q(at).argmax()])
    facts = {"landed": landed, "q_peak": peak, "off": abs(landed - peak)}
    facts["weighted_off"] = abs(lines[-1] - peak)

    def chart() -> Chart:
        low, y = q(at).min(), float(q(landed))
        series = (
            segment((landed, low), (landed, y), "accent"),
            Series("line", at[::20], q(at[::20]), "bound"),
        )
        marks = (
            Mark(peak, float(q(peak)), "▲", "bound", "peak"),
            Mark(landed, y, "●", "accent", "this line"),
        )
        return Chart("Q as the rate moves", series, marks, x_label="rate")

    return Findings(facts, {"file": lambda: Passage("mine.py", _listing), "q": chart})
