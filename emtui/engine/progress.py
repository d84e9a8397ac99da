"""How far one run of EM has got, and the rule for when it stops."""

import math
from typing import Any, Literal, NamedTuple

from emtui.engine.falls import Fall
from emtui.engine.model import Model
from emtui.engine.params import largest_change
from emtui.engine.rounds import Point, Round
from emtui.engine.spaces import Params
from emtui.engine.stacks import member
from emtui.options import Options

Stop = Literal["converged", "max_iter", "fell"]

# One jump may gain little by chance, so an accelerated run needs three quiet cycles.
_QUIET_ROUNDS = 6
_MOST_AFTER_FALL = 200  # rounds, since wrong steps may never settle


class Place(NamedTuple):
    """One start's part of a round that a stack took. It is cut out only when it is read."""

    stack: Round
    at: int | None = None


class Progress:
    """A round that would lower the score is not taken, and ends the run.

    But steps that are not trusted are followed wherever they lead, and plainly once they fall.
    """

    def __init__(self, model: Model, options: Options, best: Place, near_peak: bool) -> None:
        self.model, self.options, self.best, self.near_peak = model, options, best, near_peak
        self.trace = [float(member(best.stack.score, best.at))]
        self.passes = 1  # E steps so far
        self.stop: Stop | None = None if options.max_iter else "max_iter"
        self.change = math.inf  # of the last round, in the terms of `tol`
        self.jumped = False  # the last round came by extrapolation, not by one M step
        self.fall: Fall | None = None  # the first, or one that left no score
        self.rough = False  # its score is from the model's quicker steps
        self.stacked = False  # its path may differ, by rounding, from that of a lone run
        self.own_stack: Any = None  # kept while it runs alone, with its accelerator's memory
        self._quiet = 0

    @property
    def rounds(self) -> int:
        return len(self.trace) - 1

    @property
    def score(self) -> float:
        return self.trace[-1]

    @property
    def params(self) -> Params:
        return member(self.best.stack.params, self.best.at)

    @property
    def point(self) -> Point:
        return Point(self.params, self.score, member(self.best.stack.statistics, self.best.at))

    @property
    def blocked(self) -> bool:
        """By a round that it could not take."""
        return bool(self.fall and (self.model.trusted or self.fall.size == math.inf))

    @property
    def accelerated(self) -> bool:
        return self.options.accelerate == "squarem" and self.model.smooth and not self.fall

    def take(self, place: Place, score: float, jumped: bool, accelerated: bool) -> None:
        """Record a round, and decide whether to stop."""
        options, gain = self.options, score - self.score
        old = self.params if options.stop_on == "params" else None
        self.best, self.jumped = place, jumped
        self.trace.append(score)
        if old is not None:
            self.change = largest_change(self.model.blocks, old, self.params)
        else:
            per = self.model.weight if options.stop_on == "mean" else 1.0
            self.change = gain / self.model.unit(score) / per
        self._quiet = self._quiet + 1 if abs(self.change) < options.tol else 0
        if self.fall:
            last = min(self.fall.round + _MOST_AFTER_FALL, options.max_iter)
            if self.blocked or self._quiet or self.rounds >= last:
                self.stop = "fell"
        elif self._quiet >= (_QUIET_ROUNDS if accelerated and gain > 1e-15 * abs(score) else 1):
            self.stop = "converged"
        elif len(self.trace) > options.max_iter:
            self.stop = "max_iter"

    def resume(self, options: Options) -> None:
        """Go on under a tighter `tol`."""
        self.options, self._quiet = options, 0
        self.stop = None if self.rounds < options.max_iter else "max_iter"
