"""Runs of EM, alone or together, and when each one stops."""

import math
from collections.abc import Callable, Sequence
from copy import copy
from typing import Literal

import numpy as np

from emtui.core.errors import InputError
from emtui.engine.anderson import Anderson
from emtui.engine.falls import Fall, judged
from emtui.engine.model import Model
from emtui.engine.parallel import arithmetic
from emtui.engine.params import largest_change
from emtui.engine.rounds import Method, Plain, Point, Round, Squarem, em_round
from emtui.engine.spaces import Params
from emtui.engine.stacks import member, stacked
from emtui.options import Options

Stop = Literal["converged", "max_iter", "fell"]
Place = tuple[Round, int | None]  # a stack, and one run's index in it

# One jump may gain little by chance, so an accelerated run needs three quiet cycles.
_QUIET_ROUNDS = 6
_LONGEST_DETOUR = 8  # rounds spent under the best score, after which a run goes back to it
_ROUGH_GAIN = 5e-7  # a row: ten times what single precision can blur
# One run gains more from rough steps than the switch costs, past these seconds a pass and rounds.
_WORTH_ROUGHING, _FEW_ROUNDS = 1e-3, 3


class EMRun:
    """EM from one start. Its score never falls: a round that would lower it is not taken."""

    def __init__(
        self,
        model: Model,
        start: Params,
        options: Options,
        near_peak: bool = False,
        begun: Place | None = None,
    ) -> None:
        self.model, self.start, self.options, self._near_peak = model, start, options, near_peak
        self.stacked = begun is not None  # its path may differ by rounding from that of a lone run
        if begun is None:
            with arithmetic():
                begun = em_round(model, start, options.fix), None
            if not math.isfinite(begun[0].score):
                message = "the start is too far from the data to be scored; move it closer"
                raise InputError(message, option="start")
        self._best, self._rough = begun, False
        self.trace = [float(member(begun[0].score, begun[1]))]
        self.passes = 1  # E steps so far
        self.jumped = False  # the last round was reached by extrapolation, not by one M step
        self.stop: Stop | None = None if options.max_iter else "max_iter"
        self.change = math.inf  # of the last round, in the terms of `tol`
        self.fall: Fall | None = None  # of the last round, which was then not taken
        self._alone: _Stack | None = None
        self._quiet = self._detour = 0

    @property
    def rounds(self) -> int:
        return len(self.trace) - 1

    @property
    def score(self) -> float:
        return self.trace[-1]

    @property
    def params(self) -> Params:
        return member(self._best[0].params, self._best[1])

    @property
    def point(self) -> Point:
        stack, index = self._best
        return Point(self.params, self.score, member(stack.statistics, index))

    @property
    def accelerated(self) -> bool:
        return self.options.accelerate == "squarem" and self.model.smooth

    def run(self, most: float = math.inf, halted: Callable[[], bool] = bool) -> "EMRun":
        """Go on to the stop, or for at most some further rounds."""
        last = self.rounds + most
        if self.model.cost > _WORTH_ROUGHING and most > _FEW_ROUNDS:
            run_together([self], min(most, self.options.max_iter - self.rounds - 1), halted, True)
        run_together([self], last - self.rounds, halted)
        return self

    def resume(self, options: Options) -> None:
        """Go on under a tighter `tol`."""
        self.options, self._quiet = options, 0
        self.stop = None if self.rounds < options.max_iter else "max_iter"

    def step(self, accelerate: bool = False) -> None:
        run_together([self], 1, accelerate=accelerate)

    def arranged(self) -> "EMRun":
        """The same run with its groups in their stable order."""
        model, params, twin = self.model, self.params, copy(self)
        twin.start, moved = (model.arranged(each, params) for each in (self.start, params))
        twin.trace, twin._alone = list(self.trace), None
        if any((moved[name] != params[name]).any() for name in params):
            with arithmetic():
                twin._best = em_round(model, moved, self.options.fix), None
        return twin

    def _take(self, place: Place, score: float, jumped: bool, accelerated: bool) -> None:
        """Record a round, and decide whether to stop."""
        options, gain = self.options, score - self.score
        old = self.params if options.stop_on == "params" else None
        self._best, self.jumped, self._detour = place, jumped, 0
        self.trace.append(score)
        if old is not None:
            self.change = largest_change(self.model.blocks, old, self.params)
        else:
            per = self.model.weight if options.stop_on == "mean" else 1.0
            self.change = gain / self.model.unit(score) / per
        self._quiet = self._quiet + 1 if self.change < options.tol else 0
        if self.fall:
            self.stop = "fell"
        elif self._quiet >= (_QUIET_ROUNDS if accelerated and gain > 1e-15 * abs(score) else 1):
            self.stop = "converged"
        elif len(self.trace) > options.max_iter:
            self.stop = "max_iter"


def begin_together(
    model: Model, starts: Sequence[Params], options: Options, rough: bool = False
) -> list[EMRun]:
    """A run for each start, in order, but for any that is too far from the data to be scored."""
    runs, scorer = [], model.rough if rough else model
    with arithmetic():
        for first in range(0, len(starts), model.most_starts):
            part = starts[first : first + model.most_starts]
            stack = em_round(scorer, stacked(part), options.fix)
            for index, start in enumerate(part):
                runs.append(EMRun(model, start, options, False, (stack, _index(index, len(part)))))
                runs[-1]._rough = scorer is not model
    return [run for run in runs if math.isfinite(run.score)]


def run_together(
    runs: Sequence[EMRun],
    most: float = math.inf,
    halted: Callable[[], bool] = bool,
    rough: bool = False,
    accelerate: bool = True,
) -> float:
    """Takes runs of one model to their stops, or `most` rounds further. Returns the cost.

    If `rough`, they take the model's quicker steps and pause once those gain little. A later call
    that is not rough scores them exactly first, even one for no rounds.
    """
    if not runs:
        return 0.0
    model, spent = runs[0].model, 0.0
    if rough and model.rough is model and len(runs) == 1:
        return spent if most < 1 else run_together(runs, most, halted, False, accelerate)
    with arithmetic():
        if not rough:
            spent += _rescore([run for run in runs if run._rough])
        going = [run for run in runs if run.stop is None and most > 0]
        for first in range(0, len(going), model.most_starts):
            part = going[first : first + model.most_starts]
            lasts = {run: run.rounds + most for run in part}
            stack = _Stack.of(part, rough, accelerate and part[0].accelerated)
            while stack.runs and not halted():
                spent += stack.advance()
                if not stack.drop(lasts):
                    break
    return spent


def _index(index: int, count: int) -> int | None:
    return index if count > 1 else None


def _rescore(runs: Sequence[EMRun]) -> float:
    if not runs:
        return 0.0
    model = runs[0].model
    for first in range(0, len(runs), model.most_starts):
        part = runs[first : first + model.most_starts]
        stack = em_round(model, stacked([run.params for run in part]), part[0].options.fix)
        for at, (run, score) in enumerate(zip(part, np.ravel(stack.score).tolist(), strict=True)):
            run._best, run._rough, run._alone = (stack, _index(at, len(part))), False, None
            run.trace[-1], run.passes = score, run.passes + 1
    return model.seconds(len(runs))


class _Stack:
    """Runs that take each round together. One that is on a detour is not at its best here."""

    def __init__(self, runs: list[EMRun], rough: bool, accelerated: bool) -> None:
        lead, self.runs, self.mode = runs[0], runs, (rough, accelerated)
        self._model = lead.model.rough if rough else lead.model
        method = Plain if not accelerated else Anderson if lead._near_peak else Squarem
        self._method: Method = method(self._model, lead.options.fix)
        self._paused: set[EMRun] = set()
        self._lone = len(runs) == 1
        bests = [member(run._best[0]._replace(statistics={}), run._best[1]) for run in runs]
        self._now = Round(
            stacked([each.params for each in bests]),
            lead.score if self._lone else np.array([run.score for run in runs]),
            stacked([each.following for each in bests]),
        )
        for run in runs:
            run._detour, run.stacked = 0, run.stacked or not self._lone

    @staticmethod
    def of(runs: list[EMRun], rough: bool, accelerated: bool) -> "_Stack":
        """A lone run keeps its stack, so that its path is the same in steps as in one go."""
        kept = runs[0]._alone
        if len(runs) > 1 or kept is None or kept.mode != (rough, accelerated):
            kept = _Stack(runs, rough, accelerated)
        for run in runs:
            run._alone = kept if len(runs) == 1 else None
        return kept

    def advance(self) -> float:
        """One round for each run, or none for one that lands lower. Returns the cost."""
        (rough, accelerated), model = self.mode, self._model
        reached, passes, jumped, slack = self._method.propose(self._now)
        scores, back = np.ravel(reached.score).tolist(), []
        least = _ROUGH_GAIN * model.weight * model.unit(scores[0]) if rough else 0.0
        for at, (run, score) in enumerate(zip(self.runs, scores, strict=True)):
            place, gain = (reached, None if self._lone else at), score - run.score
            run.passes += passes
            if gain >= least:
                run._rough = model is not run.model
                run._take(place, score, jumped or run._detour > 0, accelerated)
            elif jumped and not (run._detour < _LONGEST_DETOUR and -gain < np.ravel(slack)[at]):
                back.append(at)
            elif jumped or run._detour:
                run._detour += 1
            elif rough:
                self._paused.add(run)
            else:
                lower = Point(member(reached.params, place[1]), score, None)
                run.fall = judged(model, run.point, lower, run.options.fix)
                run._take(run._best, run.score, False, accelerated)
                back.append(at)
        self._now = self._gone_back(reached, back) if back else reached
        return passes * model.seconds(len(self.runs))

    def _gone_back(self, reached: Round, back: list[int]) -> Round:
        self._method.refused(back)
        if self._lone:
            self.runs[0]._detour = 0
            stack, index = self.runs[0]._best
            return member(stack._replace(statistics={}), index)
        params, following = ({**part} for part in (reached.params, reached.following))
        for name in params:
            params[name], following[name] = params[name].copy(), following[name].copy()
        scores = reached.score.copy()
        for at in back:
            run = self.runs[at]
            (stack, index), scores[at], run._detour = run._best, run.score, 0
            for name in params:
                params[name][at] = member(stack.params[name], index)
                following[name][at] = member(stack.following[name], index)
        return Round(params, scores, following)

    def drop(self, lasts: dict[EMRun, float]) -> bool:
        """Lets go of the runs that are done, and says whether any is left."""
        going = [
            at
            for at, run in enumerate(self.runs)
            if run.stop is None and len(run.trace) <= lasts[run] and run not in self._paused
        ]
        if going and len(going) < len(self.runs):
            self.runs, kept = [self.runs[at] for at in going], np.array(going)
            self._now = member(self._now._replace(statistics={}), kept)
            self._method.keep(kept)
        elif not going and self.runs[0].stop is not None:
            self.runs[0]._alone = None  # an accelerator holds several copies of the parameters
        return bool(going)
