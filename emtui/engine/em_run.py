"""A run from one start, and when it stops."""

import math
from collections.abc import Callable, Iterator
from copy import copy
from typing import Literal

from emtui.core.errors import InputError
from emtui.engine.anderson import anderson
from emtui.engine.falls import Fall, judged
from emtui.engine.model import Model
from emtui.engine.parallel import arithmetic
from emtui.engine.params import largest_change
from emtui.engine.rounds import Point, evaluate, plain, squarem
from emtui.engine.spaces import Params
from emtui.options import Options

Stop = Literal["converged", "max_iter", "fell"]

# One jump may gain little by chance, so an accelerated run needs three quiet cycles.
_QUIET_ROUNDS = 6


class EMRun:
    def __init__(
        self, model: Model, start: Params, options: Options, near_peak: bool = False
    ) -> None:
        self._accelerator = anderson if near_peak else squarem
        self.model, self.start, self.options = model, start, options
        with arithmetic():
            self.point = evaluate(model, start)
        if not math.isfinite(self.point.score):
            raise InputError(
                "the start is too far from the data to be scored; move it closer", option="start"
            )
        self.trace = [self.point.score]
        self.stop: Stop | None = None if options.max_iter else "max_iter"
        self.change = math.inf  # of the last round, in the terms of `tol`
        self.fall: Fall | None = None  # of the last round, which was then not taken
        self._rounds: dict[bool, Iterator[Point]] = {}
        self._quiet = 0

    @property
    def rounds(self) -> int:
        return len(self.trace) - 1

    @property
    def score(self) -> float:
        return self.point.score

    @property
    def accelerated(self) -> bool:
        return self.options.accelerate == "squarem" and self.model.smooth

    def run(self, most: float = math.inf, halted: Callable[[], bool] = bool) -> "EMRun":
        """Go on to the stop, or for at most some further rounds."""
        last = self.rounds + most
        with arithmetic():
            while self.stop is None and self.rounds < last and not halted():
                self._advance(self.accelerated)
        if self.stop is not None:
            self._rounds = {}  # an accelerator holds several copies of the parameters
        return self

    def step(self, accelerate: bool = False) -> None:
        with arithmetic():
            self._advance(accelerate and self.accelerated)

    def arranged(self) -> "EMRun":
        """The same run with its groups in their stable order."""
        model, params, twin = self.model, self.point.params, copy(self)
        twin.start, moved = (model.arranged(each, params) for each in (self.start, params))
        if any((moved[name] != params[name]).any() for name in params):
            with arithmetic():
                statistics = model.e_step(moved).statistics
            twin.point, twin._rounds = self.point._replace(params=moved, statistics=statistics), {}
        return twin

    def _advance(self, accelerate: bool) -> None:
        options, old = self.options, self.point
        if accelerate not in self._rounds:
            method = self._accelerator if accelerate else plain
            self._rounds = {accelerate: method(self.model, old, options.fix)}
        new = next(self._rounds[accelerate])
        gain = new.score - old.score
        if not gain >= 0:
            self.fall = judged(self.model, old, new, options.fix)
            new, gain = old._replace(passes=new.passes, jumped=False), 0.0
            self._rounds = {}
        self.point = new
        self.trace.append(new.score)
        if options.stop_on == "params":
            self.change = largest_change(self.model.blocks, old.params, new.params)
        else:
            per = self.model.weight if options.stop_on == "mean" else 1.0
            self.change = gain / self.model.unit(new.score) / per
        self._quiet = self._quiet + 1 if self.change < options.tol else 0
        moving = gain > 1e-15 * abs(new.score)
        if self.fall:
            self.stop = "fell"
        elif self._quiet >= (_QUIET_ROUNDS if accelerate and moving else 1):
            self.stop = "converged"
        elif self.rounds >= options.max_iter:
            self.stop = "max_iter"
