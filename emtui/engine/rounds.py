"""From one round to the next: plain EM, and SQUAREM (Varadhan and Roland, 2008).

Everything here works alike on one start and on a stack of them.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.errors import InputError
from emtui.engine.model import Model
from emtui.engine.params import Coordinates
from emtui.engine.spaces import Params

# A jump's greatest length, in plain steps. It grows while jumps that long succeed.
_FIRST_LONGEST, _GROWTH = 4.0, 4


class Point(NamedTuple):
    """Parameters, with the E step at them done."""

    params: Params
    score: float
    statistics: Any


class Round(NamedTuple):
    """An E step at `params`, and where the M step after it leads."""

    params: Params
    score: Any
    following: Params
    statistics: Any = None  # dropped when starts are stacked anew, since only reports need it


def evaluate(model: Model, params: Params) -> Point:
    score, statistics = model.e_step(params)
    return Point(params, float(score), statistics)


def em_round(model: Model, params: Params, fixed: Collection[str]) -> Round:
    score, statistics = model.e_step(params)
    try:
        return Round(params, score, model.m_step(statistics, params, fixed), statistics)
    except np.linalg.LinAlgError:
        if np.isfinite(score).all():
            raise
        return Round(params, score * np.nan, params, statistics)  # a start or a jump overflowed


class Proposal(NamedTuple):
    reached: Round
    passes: int
    jumped: bool = False  # by extrapolation, not by one M step
    slack: Floats | float = 0.0  # how far under its best a run may land and still go on from there


class Plain:
    """Proposes where each start goes next. The loop decides whether it does."""

    def __init__(self, model: Model, fixed: Collection[str]) -> None:
        self._model, self._fixed = model, fixed

    def propose(self, now: Round) -> Proposal:
        return Proposal(em_round(self._model, now.following, self._fixed), 1)

    def refused(self, which: list[int]) -> None:
        """Those starts went back to their best."""

    def keep(self, which: Ints) -> None:
        """Only those starts go on."""


class Squarem(Plain):
    """Alternates a plain round with a jump along the path that two plain rounds begin."""

    def __init__(self, model: Model, fixed: Collection[str]) -> None:
        super().__init__(model, fixed)
        self._origin: tuple[Floats, Floats] | None = None  # θ0 and its score, once θ1 is taken
        self._coordinates: Coordinates | None = None
        self._longest = self._length = np.array(_FIRST_LONGEST)

    def propose(self, now: Round) -> Proposal:
        """With r = θ1 − θ0 and v = θ2 − 2 θ1 + θ0, an M step from θ0 + 2 a r + a² v, a = |r| / |v|.

        A jump along a curved ridge often lands a little lower and soon passes where it left, so it
        gets some slack.
        """
        model, fixed, starts = self._model, self._fixed, np.shape(now.score)
        if self._coordinates is None:
            self._coordinates = Coordinates(model.blocks, fixed, now.params, starts)
        encode, decode = self._coordinates.encode, self._coordinates.decode
        if self._origin is None:
            self._origin = encode(now.params), np.asarray(now.score)
            return super().propose(now)
        (origin, height), self._origin = self._origin, None
        step = encode(now.params) - origin
        curvature = encode(now.following) - origin - 2 * step
        wanted = np.sqrt(np.vecdot(step, step) / (np.vecdot(curvature, curvature) + 1e-300))
        self._length = length = np.fmin(np.fmax(wanted, 1), self._longest)
        self._longest = self._longest * np.where(length == self._longest, _GROWTH, 1)
        a = length[..., None]
        try:
            target = em_round(model, decode(origin + a * (2 * step + a * curvature)), fixed)
            landing = em_round(model, target.following, fixed)
        except np.linalg.LinAlgError, InputError:  # it overflowed, or a user's code refused it
            landing = now._replace(score=now.score * np.nan)
        return Proposal(landing, 2, True, length**2 * (now.score - height))

    def refused(self, which: list[int]) -> None:
        shorter = np.fmax(self._length / _GROWTH, 2.0)
        back = np.isin(np.arange(shorter.size), which).reshape(shorter.shape)
        self._longest = np.where(back, shorter, self._longest)

    def keep(self, which: Ints) -> None:
        self._coordinates = None
        if self._origin is not None:
            self._origin = self._origin[0][which], self._origin[1][which]
        if self._longest.ndim:
            self._longest, self._length = self._longest[which], self._length[which]
