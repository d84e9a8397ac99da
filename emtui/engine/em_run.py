"""EM from one start."""

import math
from collections.abc import Callable, Sequence
from copy import copy

from emtui.core.errors import InputError
from emtui.engine.model import Model
from emtui.engine.parallel import arithmetic
from emtui.engine.progress import Place, Progress
from emtui.engine.rounds import em_round
from emtui.engine.spaces import Params
from emtui.engine.together import first_rounds, run_together
from emtui.options import Options

# One run gains more from rough steps than the switch costs, past these seconds a pass and rounds.
_WORTH_ROUGHING, _FEW_ROUNDS = 1e-3, 3


class EMRun(Progress):
    def __init__(
        self,
        model: Model,
        start: Params,
        options: Options,
        near_peak: bool = False,
        begun: Place | None = None,
    ) -> None:
        """`near_peak` picks Anderson mixing for SQUAREM. `begun` is its first round, if taken."""
        if begun is None:
            with arithmetic():
                begun = Place(em_round(model, start, options.fix))
            if not math.isfinite(begun.stack.score):
                message = "the start is too far from the data to be scored; move it closer"
                if not model.trusted:
                    message = "the start has no finite log L; look for blank cells, or a log of 0"
                raise InputError(message, option="start")
        super().__init__(model, options, begun, near_peak)
        self.start = start

    def run(self, most: float = math.inf, halted: Callable[[], bool] = bool) -> EMRun:
        """Go on to the stop, or for at most some further rounds. The last is always exact."""
        last = min(self.rounds + most, self.options.max_iter)
        if self.model.cost > _WORTH_ROUGHING and last - self.rounds > _FEW_ROUNDS:
            run_together([self], last - self.rounds - 1, halted, rough=True)
        run_together([self], last - self.rounds, halted)
        return self

    def step(self, accelerate: bool = False) -> None:
        run_together([self], 1, accelerate=accelerate)

    def arranged(self) -> EMRun:
        """The same run with its groups in their stable order."""
        model, params, twin = self.model, self.params, copy(self)
        twin.start, moved = (model.arranged(each, params) for each in (self.start, params))
        twin.trace, twin.own_stack = list(self.trace), None
        if any((moved[name] != params[name]).any() for name in params):
            with arithmetic():
                twin.best = Place(em_round(model, moved, self.options.fix))
        return twin


def begin_together(
    model: Model, starts: Sequence[Params], options: Options, rough: bool = False
) -> list[EMRun]:
    """A run for each start, in order, but for any that is too far from the data to be scored."""
    scorer = model.rough if rough else model
    with arithmetic():
        places = zip(starts, first_rounds(scorer, starts, options.fix), strict=True)
        runs = [EMRun(model, start, options, begun=place) for start, place in places]
    for run in runs:
        run.rough, run.stacked = scorer is not model, scorer is not model or run.best.at is not None
    return [run for run in runs if math.isfinite(run.score)]
