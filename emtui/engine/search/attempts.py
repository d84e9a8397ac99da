"""One start of a search, and starts grouped by the peak they reach."""

from collections.abc import Sequence
from dataclasses import dataclass

from emtui.engine.em_run import EMRun
from emtui.engine.model import SAME_PEAK
from emtui.engine.spaces import Params


@dataclass(eq=False)
class Attempt:
    """One start. Its trace is on the sample, if the search used one."""

    start: Params
    em_run: EMRun
    borrowed: bool = False  # made from the best fit so far, so no independent evidence for it
    finished: bool = False  # followed to its peak, not dropped after a short run
    collapsed: bool = False
    score: float | None = None  # on all the data

    def review(self) -> None:
        em_run = self.em_run
        self.finished |= em_run.stop is not None
        self.collapsed = bool(em_run.model.collapsed(em_run.point.params, em_run.point.statistics))

    @property
    def rank(self) -> tuple[bool, float]:
        return not self.collapsed, self.em_run.score


def by_peak(attempts: Sequence[Attempt]) -> list[list[Attempt]]:
    """Finished attempts grouped by the peak they reached: regular peaks first, highest first."""
    peaks: list[list[Attempt]] = []
    for attempt in sorted(attempts, key=lambda each: each.rank, reverse=True):
        if attempt.finished:
            top = peaks[-1][0] if peaks else None
            if top and top.collapsed == attempt.collapsed and _level(top.em_run, attempt.em_run):
                peaks[-1].append(attempt)
            else:
                peaks.append([attempt])
    return peaks


def _level(one: EMRun, other: EMRun) -> bool:
    return abs(one.score - other.score) <= SAME_PEAK * one.model.unit(one.score)


def sampling_noise(em_run: EMRun) -> float:
    """What a fit to a sample may gain there by chance, and lose again on the whole data."""
    model = em_run.model
    count = sum(block.count for block in model.blocks)
    return count * model.unit(em_run.score) if model.scale > 1 else 0.0
