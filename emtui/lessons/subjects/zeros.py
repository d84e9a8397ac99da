"""Counts with too many zeros, worked by hand: each row is always 0, or else Poisson."""

import math
from dataclasses import dataclass

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series
from emtui.engine.spaces import Params
from emtui.lessons.lesson_input import Findings, LessonInput
from emtui.pictures.data_summary import data_of

_COUNTS = np.arange(9.0)  # that are drawn
_FACTORIALS = np.cumprod(_COUNTS.clip(1))


@dataclass(frozen=True)
class Guess:
    never: float
    rate: float

    @staticmethod
    def of(params: Params) -> Guess:
        return Guess(float(params["zero_weight"][0]), float(params["rates"].flat[0]))

    @property
    def by_chance(self) -> float:
        """P(0, sometimes)."""
        return (1 - self.never) * math.exp(-self.rate)

    @property
    def share(self) -> float:
        """P(never | 0)."""
        return self.never / (self.never + self.by_chance) if self.never else 0.0

    def chances(self) -> Floats:
        """Of each count that is drawn."""
        return self.by_chance * self.rate**_COUNTS / _FACTORIALS + self.never * (_COUNTS == 0)


def counts_of(lesson_input: LessonInput) -> Floats:
    x = data_of(lesson_input.scene.problem).values[0]
    return x[~np.isnan(x)]


def findings(lesson_input: LessonInput) -> Findings:
    frame, x = lesson_input.scene.frame, counts_of(lesson_input)
    guess, now = Guess.of(frame.q_params or frame.params), Guess.of(frame.params)
    seen, plain = (x == _COUNTS[:, None]).sum(1) * 1.0, Guess(0.0, float(x.mean()))
    expected = guess.share * seen[0]
    next_rate = x.sum() / (len(x) - expected)
    facts: dict[str, float | str] = {"rows": len(x), "articles": x.sum(), "zeros": seen[0]}
    facts |= {"others": len(x) - seen[0], "supposed": round(seen[0] * 2 / 3 / 10) * 10}
    facts |= {"poisson_zeros": len(x) * plain.by_chance, "model_zeros": len(x) * now.chances()[0]}
    facts |= {"never": guess.never, "rate": guess.rate, "quiet": math.exp(-guess.rate)}
    facts |= {"by_chance": guess.by_chance, "share": guess.share, "other_share": 0}
    facts |= {"expected": expected, "next_never": expected / len(x), "next_rate": next_rate}
    facts |= {"never_now": now.never, "rate_now": now.rate}
    facts["rate_formula"] = f"S / (N − Z) = {next_rate:.3f}"

    def chart(title: str, model: Guess, never: float) -> Chart:
        lower = seen - never * (_COUNTS == 0)
        series = [
            Series(
                "bars", _COUNTS, lower, 0 if never else "faint", "sometimes" if never else "seen"
            )
        ]
        series += [Series("bars", _COUNTS, seen, 1, "never", base=lower)] * bool(never)
        heights = len(x) * model.chances()
        marks = (
            Mark(*point, "●", "accent", "expected") for point in zip(_COUNTS, heights, strict=True)
        )
        top, span = 1.15 * max(seen.max(), heights.max()), (-0.6, len(_COUNTS) - 0.4)
        return Chart(title, tuple(series), tuple(marks), span, (0, top), "articles", whole_x=True)

    title = f"Students: π {now.never:.2f}, λ {now.rate:.2f}"
    figures = {
        "poisson": lambda: chart("Students, and what one Poisson expects", plain, 0),
        "counts": lambda: chart(title, now, expected if frame.q_params else 0),
    }
    return Findings(facts, figures)
