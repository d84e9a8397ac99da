"""Why a round cannot lower log L: log L(new) ≥ ELBO(q, new) ≥ ELBO(q, old) = log L(old)."""

import numpy as np

from emtui.core.views import Cell, Grid, Heading, Row
from emtui.lessons.lesson_input import Facts, Findings, LessonInput
from emtui.pictures.bound.terms import height
from emtui.pictures.data_summary import data_of
from emtui.pictures.scene import Scene
from emtui.pictures.words import amount


def findings(lesson_input: LessonInput) -> Findings:
    scene = lesson_input.scene
    history, frame = scene.history, scene.frame
    round = max(frame.round, 1)
    old = height(history[2 * round - 2])
    touch = history[2 * round - 1].score if frame.round else np.nan
    moved = frame.step == "M" and frame.elbo is not None
    lifted, new = (frame.elbo or 0.0, height(frame)) if moved else (np.nan, np.nan)
    gains = np.diff(history.scores()[: scene.moves + 1])
    facts = {"old": old, "touch": touch, "lifted": lifted, "new": new, "jumped": frame.jumped}
    facts |= {"lift": lifted - touch, "least_gain": float(gains.min()) if len(gains) else 0.0}

    def chain() -> Grid:
        terms = (
            ("log L(new)", new),
            ("ELBO(q, new)", lifted),
            ("ELBO(q, old)", touch),
            ("log L(old)", old),
        )
        reasons = "3. a bound lies below", "2. M climbs the bound", "1. E makes it touch", ""
        rows: list[Row] = []
        for place, (name, value) in enumerate(terms):
            rows.append((name, "?" if np.isnan(value) else f"{value:.3f}"))
            if reasons[place]:
                step = value - terms[place + 1][1]
                sign = "=" if abs(step) < 1e-9 else "≥" if step > 0 else "<"
                words = "" if np.isnan(step) else f"  {sign} {reasons[place]}"
                size = f"by {amount(abs(step))}" if abs(step) >= 1e-9 else ""
                rows.append((Cell(words, "bound"), Cell(size, "faint")))
        headings = Heading("", "left"), Heading("")
        return Grid.of(f"Round {round:,}, from the bottom up", headings, rows)

    return Findings({**facts, **weighted_bell(scene)}, {"chain": chain})


def weighted_bell(scene: Scene) -> Facts:
    """The sums of group A's M step, from the latest shares."""
    x, shares = data_of(scene.problem).values[0], scene.inference.responsibilities[:, 0]
    x, shares = x[~np.isnan(x)], shares[~np.isnan(x)]
    size = shares.sum()
    mean = shares @ x / size
    squares = shares @ (x - mean) ** 2
    facts = {"size": size, "weighted_sum": shares @ x, "weighted_squares": squares}
    return facts | {
        "next_mean": mean,
        "next_variance": squares / size,
        "next_weight": size / len(x),
    }
