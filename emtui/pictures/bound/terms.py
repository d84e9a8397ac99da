"""What the bound charts have in common: their names, marks and budget.

log L(θ) = ELBO(q, θ) + KL(q ‖ p(hidden | data, θ)). The screen calls the ELBO "the bound" and the
KL term "the gap". The E step closes the gap, and the M step maximises the ELBO.
"""

from typing import NamedTuple

import numpy as np

from emtui.core.views import Series
from emtui.engine.history import Frame
from emtui.engine.model import Model
from emtui.pictures.scene import Scene
from emtui.pictures.words import amount

AXIS = "parameters θ"
NOISE = 1e-12  # a gain under this part of the score is rounding

_SECONDS = 0.003  # for one curve, in the terms of `Model.cost`


def affordable(model: Model, least: int, most: int) -> int:
    """How many points of the true curve to pay for."""
    return int(np.clip(_SECONDS / model.cost, least, most))


class ScoreTerms(NamedTuple):
    """How charts show a score."""

    title: str
    sign: int = 1  # −1 if the number shown falls as the fit improves
    curve: str = "log L"


# By `Model.score_name`.
SCORE_TERMS = {
    "log L": ScoreTerms("Log-likelihood"),
    "bound": ScoreTerms("Bound"),
    "inertia": ScoreTerms("Inertia", -1, "−inertia"),
}


def of_score(model: Model) -> ScoreTerms:
    return SCORE_TERMS[model.score_name]


def height(frame: Frame) -> float:
    """Where ● stands: on the true curve, or on the bound if there is none."""
    if frame.log_likelihood is not None:
        return frame.log_likelihood
    return frame.score if frame.elbo is None else frame.elbo


def kl_gap(frame: Frame) -> float:
    """log L − ELBO, with rounding read as none. Only a wrong step makes it negative."""
    gap = frame.kl or 0.0
    return 0.0 if -1e3 * NOISE < gap / (abs(frame.score) or 1) < NOISE / 100 else gap


def leaves_gap(scene: Scene) -> bool:
    """Whether this is an E step that should have closed the gap, and has not."""
    frame = scene.frame
    is_left = abs(kl_gap(frame)) > 1e3 * NOISE * abs(frame.score)
    return frame.step == "E" and scene.history.model.exact and is_left


def has_settled(scene: Scene) -> bool:
    """Whether the run has converged, with a gap that three decimals would show as none."""
    frame = scene.frame
    is_closed = frame.kl is not None and abs(frame.kl) < 5e-4 * scene.history.model.unit(
        frame.score
    )
    return is_closed and frame.stop == "converged"


def gap_words(scene: Scene) -> str:
    frame, model = scene.frame, scene.history.model
    if not model.has_bound:
        return "no bound: the file has no Q"
    if frame.step == "start":
        return "no bound until the E step"
    if frame.log_likelihood is None:
        return "gap unknown: no exact log L"
    if has_settled(scene):
        return "gap closed"
    now = amount(kl_gap(frame))
    if leaves_gap(scene):
        return f"bound misses log L by {now}"
    if frame.step == "E" and (before := kl_gap(scene.history[frame.index - 1])):
        return f"gap {amount(before)}→{now}"
    return f"gap {now}"


def gap_bar(x: float, low: float, high: float) -> Series:
    """One dot wide, so that it ends on the curve and not at the top of the curve's cell."""
    return Series("sticks", np.array([x]), np.array([high]), "accent", base=np.array([low]))
