"""Plain rounds of a user's EM, with nothing refused or mended, for a check to judge."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from emtui.engine.spaces import Params
from emtui.own.code import CodeError
from emtui.own.collapse import shrunk_blocks
from emtui.own.half_steps import SLIGHT, invalid_values
from emtui.own.numerical_step import Objective
from emtui.own.steps import Steps
from emtui.own.verdict import Fault

_MOST_ROUNDS = 150
_ROUNDS_AT_PEAK = 10
_SETTLED = 1e-10  # a change in log L
_EMPTY = 1e-9  # of a row


@dataclass
class TrialRun:
    """With log_joint it takes the true posterior, so a wrong E step cannot make M look wrong."""

    steps: Steps
    params: list[Params] = field(default_factory=list)  # at the start and after each round
    scores: list[float] = field(default_factory=list)
    broken: Fault | None = None  # why it could not go on
    collapsed: bool = False  # as right steps can make it, so its end says nothing of them

    @property
    def rounds(self) -> int:
        return len(self.params) - 1

    @property
    def settled(self) -> bool:
        change = abs(self.scores[-1] - self.scores[-2]) if self.rounds > 0 else math.inf
        return change < _SETTLED + 1e-14 * abs(self.scores[-1]) if self.scores else False

    @property
    def first_fall(self) -> int:
        """The round by which log L has dropped from its highest so far; 0 if there is none."""
        drops = np.maximum.accumulate(self.scores) - self.scores
        return int(np.argmax(drops > SLIGHT + 1e-11 * np.abs(self.scores))) if self.scores else 0

    def expected(self, round: int) -> Any:
        params = self.params[round - 1]
        return (
            self.steps.posterior(params)[1] if self.steps.has_joint else self.steps.e_step(params)
        )

    def begin(self, start: Callable[[], Params]) -> TrialRun:
        self._add(start, 0)
        return self

    def go_on(self, most: int = _MOST_ROUNDS) -> TrialRun:
        if not self.steps.code.has("m_step"):  # a numerical one is slow, and right
            most = 2
        while self.rounds < most and not (self.broken or self.collapsed or self.settled):
            self._add(self._next, self.rounds + 1)
        return self

    def from_peak(self) -> TrialRun:
        """Some rounds from the top of the hill that it is on. Right steps stay there."""
        peak = Objective(self.steps.log_likelihood, self.steps.blocks, self.params[-1]).peak(
            1e-10, most=60
        )
        run = TrialRun(self.steps).begin(lambda: peak)
        run.collapsed = self._shrunk(peak)
        return run.go_on(_ROUNDS_AT_PEAK)

    def _next(self) -> Params:
        return self.steps.m_step(self.expected(self.rounds + 1), self.params[-1])

    def _add(self, step: Callable[[], Params], round: int) -> None:
        try:
            params = step()
            self.broken = invalid_values(self.steps, params, "m_step" if round else "start", round)
            self.collapsed = round > 1 and not self.first_fall and self._shrunk(params)
            if not (self.broken or self.collapsed):
                self._score(params, round)
        except CodeError as error:
            self.broken = Fault.of(error, round)
        if self.broken and round > 1 and not self.first_fall:
            self.collapsed = self.collapsed or self._has_empty_group()
        if self.collapsed:
            self.broken = None

    def _score(self, params: Params, round: int) -> None:
        if math.isfinite(score := self.steps.log_likelihood(params)):
            self.params.append(params)
            self.scores.append(score)
            return
        spaces, said = self.steps.spaces, f"log L is {score}".replace("nan", "NaN")
        edges = tuple(name for name in params if np.isin(params[name], spaces[name].limits).any())
        if edges:
            heading = "M step" if round else "Start"
            words = f"{heading}: `{edges[0]}` is on the edge of its range, where {said}."
            self.broken = Fault("m_step" if round else "start", edges, round, words)
        elif round:
            words = f"Round {round}: {said} at the values that it gives; look at how far they move."
            self.broken = Fault("round", (), round, words)
        else:
            words = f"{said} at a valid start; look for a log of zero or less, or for blank cells."
            self.broken = Fault("log_likelihood", (), round, words)

    def _shrunk(self, params: Params) -> bool:
        return bool(shrunk_blocks(self.steps.blocks, params, self.params[0]))

    def _has_empty_group(self) -> bool:
        if not self.steps.has_joint:
            return False
        return bool(self.steps.posterior(self.params[-1])[1].sum(0).min() < _EMPTY)
