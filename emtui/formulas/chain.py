"""A hidden Markov model's formulas: the past, the step itself and the future, multiplied."""

from typing import cast

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.views import letter
from emtui.engine.spaces import log
from emtui.formulas import bayes
from emtui.formulas.density import cells_in_words, density, log_densities
from emtui.formulas.layout import Item, Paragraph, Sentence
from emtui.formulas.mixture import unused
from emtui.formulas.structure import Formulas
from emtui.models.hmm.model import HiddenMarkov
from emtui.pictures.memo import remembered
from emtui.pictures.scene import Scene, whole_inference
from emtui.pictures.story import row_name

# Steps on each side. A chain forgets, so the first is most often enough; the engine's result tells.
_REACHES = (60, 2000)


class _Stretch:
    """The steps of a series around one row."""

    def __init__(self, scene: Scene, row: int, reach: int) -> None:
        model, self._params = cast(HiddenMarkov, scene.problem.model), scene.frame.params
        data, order = model.data, model.order
        place = remembered(model, "places", lambda: np.argsort(order))[row]
        rows = order[max(place - reach, 0) : place + reach + 1]
        self.rows = (
            rows if data.sequence is None else rows[data.sequence[rows] == data.sequence[row]]
        )
        self.at = int(np.flatnonzero(self.rows == row)[0])
        self._gaps = np.diff(
            np.arange(len(self.rows)) if data.steps is None else data.steps[self.rows]
        )
        self.logs = log_densities(scene, self.rows).T
        if data.labels is not None:
            labels = data.labels[self.rows, None]
            self.logs[(labels >= 0) & (labels != np.arange(model.k))] = -np.inf
        self._densities = np.exp(self.logs - self.logs.max(1, keepdims=True))

    def _moves(self, step: int) -> Floats:
        """From a step to the next that has a row."""
        moves, gap = self._params["transitions"], int(self._gaps[step])
        return moves if gap == 1 else np.linalg.matrix_power(moves, gap)

    def past(self) -> Floats:
        """P(state | the earlier steps)."""
        chances = self._params["initial"]
        for step in range(self.at):
            chances = (chances * self._densities[step]) @ self._moves(step) + 1e-300
            chances /= chances.sum()
        return chances

    def future(self) -> Floats:
        """P(the later steps | state), over its largest."""
        chances = np.ones(len(self._params["initial"]))
        for step in range(len(self.rows) - 1, self.at, -1):
            chances = self._moves(step - 1) @ (self._densities[step] * chances) + 1e-300
            chances /= chances.max()
        return chances

    def pulls(self, responsibilities: Floats) -> tuple[Floats, Floats]:
        """The mean log of the moves in and out, by the responsibilities of the steps beside."""
        moves, beside = log(self._params["transitions"]), responsibilities[self.rows]
        before = beside[self.at - 1] @ moves if self.at else log(self._params["initial"])
        return before, moves @ beside[self.at + 1 :][:1].sum(0)


def _about(scene: Scene, row: int, state: int) -> list[Item]:
    return [cells_in_words(scene, row), *density(scene, row, state, letter(state))]


def _start(scene: Scene, row: int) -> list[Paragraph]:
    logs = whole_inference(scene.problem, scene.frame.params).log_density
    assert logs is not None
    first: Ints = bayes.first_rows(scene)
    whole = bayes.log_likelihood(scene, "Σ log Σ past(z)·P(x|z)", logs[first])
    note = Sentence("past(z) is the chance of state z, given the steps before.", 1.2)
    for reach in _REACHES:
        stretch = _Stretch(scene, row, reach)
        joint = bayes.Joint(
            {"past({z})": log(stretch.past()), "P(x|{z})": stretch.logs[stretch.at]}
        )
        if np.isclose(np.logaddexp.reduce(joint.heights), logs[row], 1e-7, 1e-7):
            own = [*bayes.own_term(joint, row_name(scene.problem, row)), note]
            return [[whole], *(unused(scene, row) or [own, _about(scene, row, joint.best)])]
    return [[whole, note]]


def _joint(before: Floats, stretch: _Stretch, after: Floats) -> bayes.Joint:
    factors = before, stretch.logs[stretch.at], after
    return bayes.Joint(dict(zip(("past({z})", "P(x|{z})", "future({z})"), factors, strict=True)))


def _gives(joint: bayes.Joint, found: Floats) -> bool:
    heights = joint.heights
    return np.allclose(np.exp(heights - np.logaddexp.reduce(heights)), found, 1e-5, 1e-9)


def _smoothed(scene: Scene, row: int, everyone: Floats) -> list[Item]:
    """Forward and backward."""
    words = "past(z): its chance given earlier steps. future(z): its fit to later ones."
    for reach in _REACHES:
        stretch = _Stretch(scene, row, reach)
        joint = _joint(log(stretch.past()), stretch, log(stretch.future()))
        if _gives(joint, everyone[row]):
            return [*bayes.shares(joint, everyone[row]), Sentence(words, 1.2)]
    return []


def _between_neighbours(scene: Scene, row: int, everyone: Floats) -> list[Item]:
    """A hard or a mean-field E step leaves each step at its best, given the two beside it."""
    stretch, found = _Stretch(scene, row, 1), everyone[row]
    before, after = stretch.pulls(everyone)
    joint = _joint(before, stretch, after)
    if found[joint.best] == 1 and np.count_nonzero(found) == 1:
        words = "past and future are the chances of the moves from and to the steps beside."
        return [*bayes.winner(joint, found, row_name(scene.problem, row)), Sentence(words, 1.2)]
    words = "past and future are the moves in and out, averaged in logs over the steps beside."
    return [*bayes.shares(joint, found), Sentence(words, 1.2)] if _gives(joint, found) else []


def _e_step(scene: Scene, row: int) -> list[Paragraph]:
    everyone = whole_inference(scene.problem, scene.frame.params).responsibilities
    state = int(everyone[row].argmax())
    rule = (_smoothed if scene.problem.model.exact else _between_neighbours)(scene, row, everyone)
    bare = Sentence(f"From the whole series, r({letter(state)}) is {everyone[row, state]:.3f}.")
    return unused(scene, row) or [rule or [bare], _about(scene, row, state)]


HMM = Formulas(_start, _e_step)
