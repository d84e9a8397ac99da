"""Many starts, and the best regular peak among them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emtui.engine.em_run import EMRun
from emtui.engine.model import SAME_PEAK, Model
from emtui.engine.parallel import arithmetic
from emtui.engine.rounds import Point
from emtui.engine.search.attempts import Attempt, by_peak, by_rank, is_too_small, sampling_noise
from emtui.engine.search.multi_start import MultiStart
from emtui.engine.spaces import Params
from emtui.engine.starting import first_start, is_own_start, opened
from emtui.engine.watch import Watcher
from emtui.options import Options

_SECOND_SAMPLE = 6  # times the first
_RACE_ROUNDS = 6  # on all the rows, after which close peaks mostly keep their order


@dataclass(frozen=True, eq=False)
class Search:
    best: EMRun  # on all the data
    attempts: Sequence[Attempt]
    peaks: Sequence[Sequence[Attempt]]  # the finished attempts by peak, the winner's first
    sampled: bool = False
    interrupted: bool = False


def single(em_run: EMRun) -> Search:
    """One run as a search of its own."""
    attempt = Attempt(em_run.start, em_run, followed=True)
    attempt.on_all_rows = attempt
    return Search(em_run, [attempt], [[attempt]])


def search(
    model: Model,
    options: Options,
    watcher: Watcher | None = None,
    first: Params | None = None,
    least_rows: float = 0.0,
    known: Point | None = None,
) -> Search:
    """`first` is the first start. A fit with a group under `least_rows` ranks as if collapsed.

    The result is no worse than a `known` fit to all the rows.
    Stopped early by the watcher, it returns the best so far.
    """
    watcher = watcher or Watcher()
    first = first or first_start(model, options)
    count = options.n_init
    if count is None and (is_own_start(model, options) or model.one_peak or options.max_iter == 0):
        count = 1
    rng = np.random.default_rng([options.seed, 1])
    with arithmetic():
        trial = model if count == 1 else model.sample(rng)
        starts = MultiStart(trial, options, first, rng, watcher, least_rows, exact=bool(count))
        if count is not None:
            starts.run_each(count)
            if known:  # a lone start is still to be finished, and must be before they are compared
                starts.advance(starts.attempts, np.inf)
        else:
            starts.explore()
            if not watcher.halted() and (lead := starts.doubtful_lead()):
                trial, lead = model.sample(rng, _SECOND_SAMPLE), opened(model, lead, options)
                starts = MultiStart(trial, options, lead, rng, watcher, least_rows)
                starts.explore()
        if trial is model:
            if known and _beats(model, known, next(by_rank(starts.attempts)), least_rows):
                for attempt in starts.launch([known.params], borrowed=True, rough=False):
                    attempt.followed = True
            best = _finish_best(starts.attempts, options, watcher)
            peaks = by_peak(starts.attempts)
            for attempt in starts.attempts:
                attempt.on_all_rows = attempt
        else:
            best, peaks = _promote(model, options, by_peak(starts.attempts), watcher, known)
    return Search(best.em_run, starts.attempts, peaks, trial is not model, watcher.stop.is_set())


def _beats(model: Model, known: Point, leader: Attempt, least_rows: float) -> bool:
    small = is_too_small(model, known, least_rows)
    flawed = small or model.collapsed(known.params, known.statistics)
    return (not flawed, known.score - SAME_PEAK * model.unit(known.score)) > leader.rank


def _finish_best(attempts: Sequence[Attempt], options: Options, watcher: Watcher) -> Attempt:
    """Take the leader to its stop; and the next, should it collapse on the way."""

    def halted() -> bool:
        watcher.doing = f"round {going.rounds + 1:,}"
        return watcher.halted()

    done: set[Attempt] = set()
    while (leader := next(by_rank(each for each in attempts if each.finished))) not in done:
        done.add(leader)
        going = found = leader.em_run
        if found.stacked and not found.fall and not watcher.halted():
            # Again on its own, as the screen and a saved fit will replay it. Rounding can send it
            # elsewhere, and then it goes on from where it was.
            going = EMRun(found.model, leader.start, options)
            margin = SAME_PEAK * found.model.unit(found.score)
            if going.run(halted=halted).score < found.score - margin:
                going = EMRun(found.model, found.params, options)
        elif found.options != options and not found.blocked and not watcher.halted():
            found.resume(options)
        leader.start, leader.em_run = going.start, going.run(halted=halted)
    return leader


def _promote(
    model: Model,
    options: Options,
    peaks: list[list[Attempt]],
    watcher: Watcher,
    known: Point | None,
) -> tuple[Attempt, list[list[Attempt]]]:
    """Score the sample's peaks on all the data, and let the few that are close race a little."""
    watcher.doing = "comparing peaks on all the rows"
    entrants = []
    if not options.n_init:  # the highest few, then the most often found
        peaks = peaks[:5] + sorted(peaks[5:], key=lambda peak: (not peak[0].regular, -len(peak)))
    for peak in peaks if options.n_init else peaks[:8]:
        start = opened(model, peak[0].em_run.params, options)
        run = EMRun(model, start, options, near_peak=True)
        entrants.append((Attempt(start, run, False, peak[0].least_rows, followed=True), peak))
        if watcher.halted():
            break
    entrants.sort(key=lambda pair: pair[0].rank, reverse=True)
    if known and _beats(model, known, lead := entrants[0][0], lead.least_rows):
        lead.start, lead.em_run = known.params, EMRun(model, known.params, options, near_peak=True)
    level = entrants[0][0].em_run.score - 2 * sampling_noise(peaks[0][0].em_run)
    close = [each for each, _ in entrants[:3] if each.em_run.score > level]
    for entrant in close if len(close) > 1 else ():
        entrant.em_run.run(_RACE_ROUNDS, watcher.halted)
    best = _finish_best([entrant for entrant, _ in entrants], options, watcher)
    entrants.sort(key=lambda pair: pair[0].rank, reverse=True)
    for entrant, peak in entrants:
        for attempt in peak:
            attempt.on_all_rows = entrant
    return best, [peak for _, peak in entrants] + peaks[len(entrants) :]
