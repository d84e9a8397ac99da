"""One Gaussian: its likelihood is the product of its heights at the points."""

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Grid, Heading, Mark, Series
from emtui.lessons.lesson_input import Figures, Findings, LessonInput
from emtui.pictures.data_summary import data_of
from emtui.pictures.model.handle_ids import handle_id

_MOST_DRAWN = 200


def log_height(x: Floats | float, mean: Floats | float, spread: Floats | float) -> Floats:
    return np.asarray(-0.5 * ((x - mean) / spread) ** 2 - np.log(spread * np.sqrt(2 * np.pi)))


def findings(lesson_input: LessonInput) -> Findings:
    data = data_of(lesson_input.scene.problem)
    rows = np.flatnonzero(~np.isnan(data.values[0]))
    x, mu, sigma = data.values[0, rows], lesson_input.knobs["mu"], lesson_input.knobs["sigma"]
    mean, variance = float(x.mean()), float(x.var())
    before = data_of((lesson_input.arrival or lesson_input.scene).problem).values[0]
    facts = {
        "n": len(x),
        "mean": mean,
        "variance": variance,
        "sum": float(x.sum()),
        "squares": variance * len(x),
        "widening": variance / (float(np.nanvar(before)) or np.nan),
        "unbiased": _unbiased(x),
        "log_l": float(log_height(x, mu, sigma).sum()),
        "mu_off": abs(mu - mean),
        "best_sigma": variance**0.5,
        "sigma_off": abs(sigma - variance**0.5),
        "old_mean": float(np.nanmean(before)),
        "old_variance": float(np.nanvar(before)),
    }

    def sticks(centre: float, spread: float, handle: str) -> Chart:
        low, high = min(x.min(), centre - spread), max(x.max(), centre + spread)
        at = np.linspace(low - 0.1 * (high - low), high + 0.1 * (high - low), 200)
        top = float(np.exp(log_height(0, 0, spread)))
        series = (
            Series("sticks", x, np.exp(log_height(x, centre, spread)), 0, "heights"),
            Series("line", at, np.exp(log_height(at, centre, spread))),
        )
        marks = [
            Mark(point, 0, "○", 0, "a point", handle_id("row", row, data.columns[0], None))
            for row, point in zip(rows[-_MOST_DRAWN:].tolist(), x[-_MOST_DRAWN:], strict=True)
        ]
        marks.append(Mark(centre, top, "μ", "accent", handle=handle))
        title = f"The bell at μ {centre:.2f}, σ {spread:.2f}"
        return Chart(title, series, tuple(marks), (at[0], at[-1]), (0, max(1.1 * top, 0.3)), "x")

    def profile(knob: str, symbol: str, best: float, at: Floats) -> Chart:
        now = lesson_input.knobs[knob]
        at = np.linspace(min(at[0], now), max(at[-1], now), 120)
        moved: dict[str, Floats | float] = {"mu": mean, "sigma": sigma}
        moved[knob] = np.append(at, [now, best])[:, None]
        scores = log_height(x, moved["mu"], moved["sigma"]).sum(1)
        y, peak = scores[-2], Mark(best, scores[-1], "▲", "bound", "peak")
        marks = peak, Mark(now, y, "●", "accent", f"{y:.2f}", handle_id("knob", knob))
        curve = Series("line", at, scores[:-2])
        return Chart(f"log L as {symbol} moves", (curve,), marks, x_label=symbol)

    spread = variance**0.5 or 1.0
    figures: Figures = {
        "bell": lambda: sticks(mu, sigma, handle_id("knob", "mu")),
        "centred": lambda: sticks(mean, sigma, ""),
        "best": lambda: sticks(mean, spread, ""),
        "by_mu": lambda: profile("mu", "μ", mean, mean + spread * np.array([-1, 1])),
        "by_sigma": lambda: profile("sigma", "σ", spread, spread * np.array([0.55, 2])),
        "answers": lambda: _answers(x, bool(lesson_input.knobs["scipy"])),
    }
    return Findings(facts, figures)


def _unbiased(x: Floats) -> float:
    return float(x.var(ddof=1)) if len(x) > 1 else np.nan


def _answers(x: Floats, with_scipy: bool) -> Grid:
    answers = {"divide by N": (x.mean(), x.var()), "divide by N − 1": (x.mean(), _unbiased(x))}
    if with_scipy:
        from scipy.stats import norm  # slow to import, so only on request

        centre, spread = norm.fit(x)
        answers["scipy norm.fit"] = centre, spread**2
    rows = [(name, f"{mean:.4f}", f"{variance:.4f}") for name, (mean, variance) in answers.items()]
    headings = Heading("", "left"), Heading("mean"), Heading("variance")
    return Grid.of(f"From N = {len(x):,} points", headings, rows)
