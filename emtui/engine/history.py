"""A run as half-steps that can be revisited exactly."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from emtui.engine.bound import elbo, reached
from emtui.engine.em_run import EMRun
from emtui.engine.model import Model
from emtui.engine.progress import Stop
from emtui.engine.spaces import Params
from emtui.options import Options


@dataclass(frozen=True, eq=False)
class Frame:
    """The state after an E step or an M step. `model.infer(q_params)` has its responsibilities."""

    index: int
    round: int
    step: Literal["start", "E", "M"]
    params: Params
    q_params: Params | None  # the parameters that made q
    score: float  # at `params`; never falls, if the model is trusted
    log_likelihood: float | None  # at `params`
    elbo: float | None  # of q at `params`
    gain: float = 0.0  # in the score, by this round's M step
    change: float = 0.0  # the same in the terms of `tol`
    jumped: bool = False  # this M step was accelerated, so it did not aim at the bound's peak
    stop: Stop | None = None

    @property
    def kl(self) -> float | None:
        """The gap: log L = ELBO + KL."""
        if self.log_likelihood is None or self.elbo is None:
            return None
        return self.log_likelihood - self.elbo


class _Round(NamedTuple):
    params: Params
    score: float
    log_likelihood: float | None
    old_bound: float | None  # the previous round's ELBO, here
    bound: float | None  # after the E step here
    change: float
    jumped: bool
    stop: Stop | None


class History:
    """Frame 0 is the start, 2r − 1 the E step of round r and 2r its M step.

    One thread may grow it while another reads the frames that exist.
    """

    def __init__(self, model: Model, start: Params, options: Options) -> None:
        self.model = model
        self.em_run = EMRun(model, start, options)
        self._rounds: list[_Round] = []
        self._record(None)

    def __len__(self) -> int:
        return 2 * len(self._rounds) - 1

    @property
    def finished(self) -> bool:
        return self._rounds[-1].stop is not None

    def scores(self) -> list[float]:
        """At the start and after each round so far."""
        return self.em_run.trace[: len(self._rounds)]

    def params(self, round: int) -> Params:
        return self._rounds[round].params

    def grow(self, accelerate: bool = False) -> bool:
        """Add a round, which is two frames, unless the run has stopped."""
        if self.finished:
            return False
        before = self.em_run.point
        self.em_run.step(accelerate)
        bounded = self.model.has_bound
        self._record(elbo(self.model, before)(self.em_run.params) if bounded else None)
        return True

    def __getitem__(self, index: int) -> Frame:
        index = range(len(self))[index]
        round, now = (index + 1) // 2, self._rounds[index // 2]
        here = partial(
            Frame,
            index,
            round,
            params=now.params,
            score=now.score,
            log_likelihood=now.log_likelihood,
        )
        if index == 0:
            return here("start", q_params=None, elbo=None, stop=now.stop)
        if index % 2:
            return here("E", q_params=now.params, elbo=now.bound)
        old = self._rounds[round - 1]
        return here(
            "M",
            q_params=old.params,
            elbo=now.old_bound,
            gain=now.score - old.score,
            change=now.change,
            jumped=now.jumped,
            stop=now.stop,
        )

    def __iter__(self) -> Iterator[Frame]:
        """Every frame to the end of the run, computed as it is asked for."""
        index = 0
        while index < len(self) or self.grow():
            yield self[index]
            index += 1

    def _record(self, old_bound: float | None) -> None:
        em_run, point = self.em_run, self.em_run.point
        curve = point.score if self.model.exact else self.model.log_likelihood(point.params)
        self._rounds.append(
            _Round(
                point.params,
                point.score,
                curve,
                old_bound,
                reached(self.model, point) if self.model.has_bound else None,
                em_run.change,
                em_run.jumped,
                em_run.stop,
            )
        )
