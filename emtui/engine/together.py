"""The loop of EM, for any number of runs of one model. A lone run is a stack of one."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from emtui.engine.anderson import Anderson
from emtui.engine.falls import judged
from emtui.engine.model import Model
from emtui.engine.parallel import arithmetic
from emtui.engine.progress import Place, Progress
from emtui.engine.rounds import Plain, Point, Round, Squarem, em_round
from emtui.engine.spaces import Params
from emtui.engine.stacks import in_parts, member, stacked

_LONGEST_DETOUR = 8  # rounds spent under the best score, after which a run goes back to it
_ROUGH_GAIN = 5e-7  # a row: ten times what single precision can blur


def first_rounds(model: Model, starts: Sequence[Params], fixed: Sequence[str]) -> Iterator[Place]:
    """The E step at each start, and the M step after it."""
    for part in in_parts(len(starts), model.most_starts):
        stack, count = em_round(model, stacked(starts[part]), fixed), part.stop - part.start
        yield from (Place(stack, at if count > 1 else None) for at in range(count))


def run_together(
    runs: Sequence[Progress],
    most: float = math.inf,
    halted: Callable[[], bool] = bool,
    rough: bool = False,
    accelerate: bool = True,
) -> float:
    """Takes runs to their stops, or `most` rounds further. Returns the cost in `Model.seconds`.

    If `rough`, they take the model's quicker steps, if it has any, and pause once those gain
    little. A later call that is not rough scores them exactly first, even one for no rounds.
    """
    if not runs:
        return 0.0
    model, spent = runs[0].model, 0.0
    rough = rough and model.rough is not model
    with arithmetic():
        if not rough and (unsure := [run for run in runs if run.rough]):
            spent += _rescore(unsure)
        going = [run for run in runs if run.stop is None and most > 0]
        for part in in_parts(len(going), model.most_starts):
            lasts = {run: run.rounds + most for run in going[part]}
            stack = _Stack.of(going[part], rough, accelerate and going[0].accelerated)
            while not halted():
                spent += stack.advance()
                if not stack.let_go(lasts):
                    break
    return spent


def _rescore(runs: Sequence[Progress]) -> float:
    model = runs[0].model
    places = first_rounds(model, [run.params for run in runs], runs[0].options.fix)
    for run, place in zip(runs, list(places), strict=True):
        run.best, run.rough, run.own_stack = place, False, None
        run.trace[-1], run.passes = float(member(place.stack.score, place.at)), run.passes + 1
    return model.seconds(len(runs))


class _Stack:
    """Runs that take each round together.

    A run whose jump lands a little under its best goes on from there unseen, on a detour.
    """

    def __init__(self, runs: list[Progress], rough: bool, accelerated: bool) -> None:
        lead, self._runs, self.mode = runs[0], runs, (rough, accelerated)
        self._model, self._lone = lead.model.rough if rough else lead.model, len(runs) == 1
        method = Plain if not accelerated else Anderson if lead.near_peak else Squarem
        self._method = method(self._model, lead.options.fix)
        self._detours = dict.fromkeys(runs, 0)  # in rounds
        self._paused: set[Progress] = set()
        bests = [_at_best(run) for run in runs]
        scores = lead.score if self._lone else np.array([run.score for run in runs])
        self._now = Round(
            stacked([x.params for x in bests]), scores, stacked([x.following for x in bests])
        )

    @staticmethod
    def of(runs: list[Progress], rough: bool, accelerated: bool) -> _Stack:
        """A lone run keeps its stack, so that its path is the same in steps as in one go."""
        stack = runs[0].own_stack
        if len(runs) > 1 or stack is None or stack.mode != (rough, accelerated):
            stack = _Stack(runs, rough, accelerated)
        for run in runs:
            run.own_stack, run.stacked = (stack, run.stacked) if len(runs) == 1 else (None, True)
        return stack

    def advance(self) -> float:
        """One round for each run, or none for one that lands lower. Returns the cost."""
        (rough, accelerated), model, detours = self.mode, self._model, self._detours
        reached, passes, jumped, slack = self._method.propose(self._now)
        scores, back = [reached.score] if self._lone else reached.score.tolist(), []
        least = _ROUGH_GAIN * model.weight if rough else 0.0
        for at, (run, score) in enumerate(zip(self._runs, scores, strict=True)):
            place, gain = Place(reached, None if self._lone else at), score - run.score
            run.passes += passes
            if gain >= least:
                run.take(place, float(score), jumped or detours[run] > 0, accelerated)
                run.rough, detours[run] = rough, 0
            elif jumped and not (detours[run] < _LONGEST_DETOUR and -gain < np.ravel(slack)[at]):
                back.append(at)
            elif jumped or detours[run]:
                detours[run] += 1
            elif rough:
                self._paused.add(run)
            elif not self._falls(run, place, float(score)):
                run.take(run.best, run.score, False, accelerated)
                back.append(at)
        self._now = self._gone_back(reached, back) if back else reached
        return passes * model.seconds(len(self._runs))

    def _falls(self, run: Progress, place: Place, score: float) -> bool:
        """Judges a plain round that lowers the score. Returns whether the run took it."""
        model, fixed = self._model, run.options.fix
        if not (run.fall and math.isfinite(score)):
            lower = Point(member(place.stack.params, place.at), score, None)
            fall = judged(model, run.point, lower, fixed)
            run.fall = fall and fall._replace(round=run.rounds + 1)
        if run.blocked or not run.fall:
            return False
        self._method = Plain(model, fixed)  # a jump could hide where the steps lead
        run.take(place, score, False, False)
        return True

    def _gone_back(self, reached: Round, back: list[int]) -> Round:
        """With those runs at their best again."""
        self._method.refused(back)
        self._detours |= {self._runs[at]: 0 for at in back}
        if self._lone:
            return _at_best(self._runs[0])
        params, following = (
            {name: value.copy() for name, value in part.items()}
            for part in (reached.params, reached.following)
        )
        scores = reached.score.copy()
        for at in back:
            best = _at_best(self._runs[at])
            scores[at] = best.score
            for name in params:
                params[name][at], following[name][at] = best.params[name], best.following[name]
        return Round(params, scores, following)

    def let_go(self, lasts: Mapping[Progress, float]) -> bool:
        """Of the runs that have stopped, paused or had their last round. Says if any is left."""
        going = [
            at
            for at, run in enumerate(self._runs)
            if run.stop is None and run.rounds < lasts[run] and run not in self._paused
        ]
        if going and len(going) < len(self._runs):
            self._runs, kept = [self._runs[at] for at in going], np.array(going)
            self._now = member(self._now._replace(statistics={}), kept)
            self._method.keep(kept)
        elif not going and (self._runs[0].stop or self._paused):
            self._runs[0].own_stack = None  # it holds several copies of the parameters
        return bool(going)


def _at_best(run: Progress) -> Round:
    stack, at = run.best
    return Round(member(stack.params, at), run.score, member(stack.following, at))
