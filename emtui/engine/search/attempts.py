"""One start of a search, and starts grouped by the peak they reach."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from emtui.engine.em_run import EMRun
from emtui.engine.model import SAME_PEAK, Model
from emtui.engine.rounds import Point
from emtui.engine.spaces import Params


@dataclass(eq=False)
class Attempt:
    """One start. Its trace is on the sample, if the search used one."""

    start: Params
    em_run: EMRun
    borrowed: bool = False  # made from the best fit so far, so no independent evidence for it
    least_rows: float = 0.0  # that the search asks of every group
    followed: bool = False  # to its peak, not dropped after a short run
    on_all_rows: Attempt | None = None  # of a sample's peak, or itself if there was no sample
    # As of which run and round, since judging it is slow.
    _collapsed: tuple[object, bool] = (None, False)

    @property
    def finished(self) -> bool:
        return self.followed or self.em_run.stop is not None

    @property
    def score(self) -> float | None:
        """On all the data."""
        return self.on_all_rows.em_run.score if self.on_all_rows else None

    @property
    def collapsed(self) -> bool:
        run = (self.on_all_rows or self).em_run
        if self._collapsed[0] != (run, run.rounds):
            params, _, statistics = run.point
            self._collapsed = (run, run.rounds), bool(run.model.collapsed(params, statistics))
        return self._collapsed[1]

    @property
    def regular(self) -> bool:
        run = (self.on_all_rows or self).em_run
        small = self.least_rows and is_too_small(run.model, run.point, self.least_rows)
        return not (small or self.collapsed)

    @property
    def rank(self) -> tuple[bool, float]:
        return self.regular, self.em_run.score


def is_too_small(model: Model, point: Point, least_rows: float) -> bool:
    return model.k > 1 and model.smallest(point.statistics) < least_rows


def by_score(attempts: Iterable[Attempt]) -> list[Attempt]:
    return sorted(attempts, key=lambda each: each.em_run.score, reverse=True)


def by_rank(attempts: Iterable[Attempt]) -> Iterator[Attempt]:
    """Regular ones first, highest first. Each is judged only when its turn comes."""
    others = []
    for attempt in by_score(attempts):
        if attempt.regular:
            yield attempt
        else:
            others.append(attempt)
    yield from others


def by_peak(attempts: Sequence[Attempt]) -> list[list[Attempt]]:
    """Finished attempts grouped by the peak they reached: regular peaks first, highest first."""
    peaks: list[list[Attempt]] = []
    for attempt in by_score(each for each in attempts if each.finished):
        if peaks and same_peak(peaks[-1][0].em_run, attempt.em_run):
            peaks[-1].append(attempt)
        else:
            peaks.append([attempt])
    return sorted(peaks, key=lambda peak: not peak[0].regular)


def same_peak(one: EMRun, other: EMRun) -> bool:
    return abs(one.score - other.score) <= SAME_PEAK * one.model.unit(one.score)


def hope(em_run: EMRun, rounds: int, times: int = 3) -> float:
    """A score that a run may well reach: its last rounds' gain, a few times over."""
    return em_run.score + times * (em_run.score - em_run.trace[max(em_run.rounds - rounds, 0)])


def sampling_noise(em_run: EMRun) -> float:
    """What a fit to a sample may gain there by chance, and lose again on the whole data."""
    model = em_run.model
    count = sum(block.count for block in model.blocks)
    return count * model.unit(em_run.score) if model.scale > 1 else 0.0
