"""One coin: L(θ) = θ^heads (1 − θ)^tails."""

import math
from dataclasses import dataclass

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.text import counted, number
from emtui.core.views import Chart, Mark, Series
from emtui.lessons.lesson_input import Findings, LessonInput, segment
from emtui.pictures.model.handle_ids import handle_id

_THETAS = np.linspace(0.001, 0.999, 999)


@dataclass(frozen=True)
class Flips:
    heads: int
    tails: int

    def __str__(self) -> str:
        return f"{self.heads:,} of {self.count:,}"

    @property
    def count(self) -> int:
        return self.heads + self.tails

    @property
    def proportion(self) -> float:
        return self.heads / self.count

    def likelihood(self, theta: Floats | float) -> Floats:
        """As a plain product, so that it underflows where a plain product would."""
        return np.power(theta, self.heads) * np.power(1 - theta, self.tails)

    def log_likelihood(self, theta: Floats | float) -> Floats:
        terms = ((self.heads, theta), (self.tails, 1 - theta))
        return np.asarray(sum(count * np.log(probability) for count, probability in terms if count))

    def relative(self) -> Floats:
        return np.exp(self.log_likelihood(_THETAS) - self.log_likelihood(self.proportion))

    def width(self) -> float:
        """Of the peak, at half its height."""
        return float((self.relative() >= 0.5).mean())


def findings(lesson_input: LessonInput) -> Findings:
    knobs, theta = lesson_input.knobs, lesson_input.knobs["theta"]
    count, times = int(knobs.get("flips", 10)), int(knobs.get("times", 1))
    heads = min(int(knobs["heads"]), count)
    once, seen = Flips(heads, count - heads), Flips(heads * times, (count - heads) * times)
    facts = {
        "heads": heads,
        "tails": once.tails,
        "flips": count,
        "all_heads": seen.heads,
        "all_flips": seen.count,
        "all_tails": seen.tails,
        "against": round(1 - theta, 12),
        "share": seen.proportion,
        "off": abs(theta - seen.proportion),
        "likelihood": float(seen.likelihood(theta)),
        "log_l": float(seen.log_likelihood(theta)),
        "top": float(seen.likelihood(seen.proportion)),
        "log_top": float(seen.log_likelihood(seen.proportion)),
        "peak": float(_THETAS[seen.likelihood(_THETAS).argmax()]),
        "log_peak": float(_THETAS[seen.log_likelihood(_THETAS).argmax()]),
        "area": float(np.trapezoid(seen.likelihood(_THETAS), _THETAS)),
        "width": seen.width(),
        "first_width": once.width(),
    }
    probabilities = _probabilities(count, theta) if count <= 100 else np.full(count + 1, np.nan)
    facts |= {"probability": float(probabilities[heads]), "total": float(probabilities.sum())}
    facts |= {"likeliest": int(probabilities.argmax()), "orders": math.comb(min(count, 100), heads)}
    figures = {
        "probabilities": lambda: _probabilities_chart(probabilities, heads, theta),
        "likelihood": lambda: _curve(seen, theta, bool(knobs.get("logs"))),
        "log": lambda: _curve(seen, theta, True),
        "tally": lambda: _tally(once),
        "both": lambda: _beside(once, seen),
    }
    return Findings(facts, figures)


def _probabilities(count: int, theta: float) -> Floats:
    """Of each number of heads, in any order."""
    exact = (Flips(heads, count - heads).likelihood(theta) for heads in range(count + 1))
    return np.array([math.comb(count, heads) * float(each) for heads, each in enumerate(exact)])


def _probabilities_chart(probabilities: Floats, heads: int, theta: float) -> Chart:
    counts, top = np.arange(len(probabilities)) * 1.0, 1.2 * probabilities.max()
    bars = (
        Series("bars", counts, np.where(counts == heads, 0, probabilities), "faint"),
        Series("bars", counts, np.where(counts == heads, probabilities, 0), "accent"),
    )
    y, handle = probabilities[heads] + top / 9, handle_id("knob", "heads")
    label = f"{counted(heads, 'head')}, any order: {number(probabilities[heads], 3)}"
    marks = (Mark(heads, y, "●", "accent", label, handle),)
    title, span = f"Probability: θ fixed at {theta:g}", (-0.6, len(counts) - 0.4)
    ticks = tuple((count, f"{count:g}") for count in counts.tolist())
    return Chart(title, bars, marks, span, (0, top), "heads", x_ticks=ticks, whole_x=True)


def _tally(seen: Flips) -> Chart:
    x, counts = np.arange(2.0), np.array([seen.heads, seen.tails], float)
    bars = tuple(Series("bars", x, counts * (x == side), side) for side in (0, 1))
    ticks = (0.0, counted(seen.heads, "head")), (1.0, counted(seen.tails, "tail"))
    return Chart("The flips", bars, (), (-1, 2), (0, seen.count), x_ticks=ticks)


def _curve(seen: Flips, theta: float, logs: bool) -> Chart:
    measure, name = (seen.log_likelihood, "log L") if logs else (seen.likelihood, "L")
    top, now = float(measure(seen.proportion)), float(measure(theta))
    title = f"{name}(θ) for {seen} heads"
    curve = Series("line", _THETAS, measure(_THETAS), "main", f"{name}(θ)")
    if not logs and not top:
        return Chart(title, (curve,), (), (0, 1), (0, 1), "θ", note="L is 0 for every θ")
    low = min(top - 1.2 * seen.count, now) if logs else 0.0
    mark = Mark(theta, now, "●", "accent", f"{name} {number(now, 3)}", handle_id("knob", "theta"))
    series = segment((theta, low), (theta, now), "accent"), curve
    return Chart(title, series, (mark,), (0, 1), (low, top + 0.1 * (top - low)), "θ")


def _beside(once: Flips, seen: Flips) -> Chart:
    series = [Series("line", _THETAS, once.relative(), 0, str(once))]
    if seen != once:
        series.append(Series("line", _THETAS, seen.relative(), 1, str(seen)))
    peak = Mark(seen.proportion, 1, "▲", "accent", f"peak at {seen.proportion:.2f}")
    title = "Likelihood, as a part of its peak's height"
    return Chart(title, tuple(series), (peak,), (0, 1), (0, 1.05), "θ")
