"""Many starts, and the best regular peak among them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emtui.engine.em_run import EMRun
from emtui.engine.model import Model
from emtui.engine.parallel import arithmetic
from emtui.engine.search.attempts import Attempt, by_peak, sampling_noise
from emtui.engine.search.multi_start import MultiStart
from emtui.engine.spaces import Params
from emtui.engine.starting import first_start, holding, is_own_start
from emtui.engine.watch import Watcher
from emtui.options import Options

_SECOND_SAMPLE = 6  # times the first


@dataclass(frozen=True, eq=False)
class Search:
    best: EMRun  # on all the data
    attempts: Sequence[Attempt]
    peaks: Sequence[Sequence[Attempt]]  # the finished attempts by peak, the winner's first
    sampled: bool = False
    interrupted: bool = False


def single(em_run: EMRun) -> Search:
    """One run as a search of its own."""
    attempt = Attempt(em_run.start, em_run, finished=True, score=em_run.score)
    attempt.review()
    return Search(em_run, [attempt], [[attempt]])


def search(
    model: Model,
    options: Options,
    watcher: Watcher | None = None,
    first: Params | None = None,
    effort: float = 1.0,
) -> Search:
    """`first` is the first start. Stopped early by the watcher, it returns the best so far."""
    watcher = watcher or Watcher()
    first = first or first_start(model, options)
    count = options.n_init
    if count is None and (is_own_start(model, options) or model.one_peak or options.max_iter == 0):
        count = 1
    rng = np.random.default_rng([options.seed, 1])
    with arithmetic():
        trial = model if count == 1 else model.sample(rng)
        scout = MultiStart(trial, options, first, rng, watcher)
        if count is not None:
            scout.run_each(count)
        else:
            scout.explore(effort)
            if effort == 1 and not watcher.halted() and (lead := scout.doubtful_lead()):
                trial = model.sample(rng, _SECOND_SAMPLE)
                scout = MultiStart(trial, options, _opened(model, lead, options), rng, watcher)
                scout.explore(effort)
        if trial is model:
            best, peaks = _finish_best(scout.attempts, watcher), by_peak(scout.attempts)
            for attempt in scout.attempts:
                attempt.score = attempt.em_run.score
        else:
            best, peaks = _promote(model, options, by_peak(scout.attempts), watcher)
    return Search(best.em_run, scout.attempts, peaks, trial is not model, watcher.stop.is_set())


def _finish_best(attempts: Sequence[Attempt], watcher: Watcher) -> Attempt:
    """Take the leader to its stop; and the next, should it collapse on the way."""

    def halted() -> bool:
        watcher.doing = f"round {leader.em_run.rounds + 1:,}"
        return watcher.halted()

    while (leader := by_peak(attempts)[0][0]).em_run.stop is None and not halted():
        leader.em_run.run(halted=halted)
        leader.review()
    return leader


def _opened(model: Model, params: Params, options: Options) -> Params:
    """A sample may lack a level or a move altogether, and EM never leaves a zero."""
    inward = {block.name: block.space.inward(params[block.name]) for block in model.blocks}
    return holding(inward, params, options)


def _promote(
    model: Model, options: Options, peaks: list[list[Attempt]], watcher: Watcher
) -> tuple[Attempt, list[list[Attempt]]]:
    """Score the sample's peaks on all the data, and let the few that are close race a little."""
    watcher.doing = "comparing peaks on all the rows"
    entrants = []
    if not options.n_init:  # the highest few, then the most often found
        peaks = peaks[:5] + sorted(peaks[5:], key=lambda peak: (peak[0].collapsed, -len(peak)))
    for peak in peaks if options.n_init else peaks[:8]:
        opened = _opened(model, peak[0].em_run.point.params, options)
        entrant = Attempt(opened, EMRun(model, opened, options, near_peak=True), finished=True)
        entrant.review()
        entrants.append((entrant, peak))
        if watcher.halted():
            break
    entrants.sort(key=lambda pair: pair[0].rank, reverse=True)
    level = entrants[0][0].em_run.score - 2 * sampling_noise(peaks[0][0].em_run)
    close = [each for each, _ in entrants[:3] if each.em_run.score > level]
    for entrant in close if len(close) > 1 else ():
        entrant.em_run.run(6, watcher.halted)
        entrant.review()
    best = _finish_best([entrant for entrant, _ in entrants], watcher)
    entrants.sort(key=lambda pair: pair[0].rank, reverse=True)
    for entrant, peak in entrants:
        for attempt in peak:
            attempt.score, attempt.collapsed = entrant.em_run.score, entrant.collapsed
    return best, [peak for _, peak in entrants] + peaks[len(entrants) :]
