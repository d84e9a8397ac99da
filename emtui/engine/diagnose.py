"""What to tell the user about how a run stopped and how its starts agreed."""

import math
from dataclasses import replace

import numpy as np

from emtui.core.errors import Notice
from emtui.core.text import counted, number
from emtui.engine.em_run import EMRun
from emtui.engine.falls import Fall
from emtui.engine.model import SAME_PEAK
from emtui.engine.parallel import arithmetic
from emtui.engine.search.attempts import Attempt, by_score
from emtui.engine.search.search import Search
from emtui.options import DEFAULT_TOL

_CRAWL = 500  # rounds
_PROBE_SECONDS = 0.2  # in the terms of `Model.cost`


def gain_to_come(em_run: EMRun) -> float:
    """An estimate of how much higher the score would go if the run went on."""
    options = em_run.options
    if options.tol == 0:  # an exact number of rounds was asked for, so spend no more
        return _projected(em_run.trace)
    tight = replace(options, tol=DEFAULT_TOL, stop_on="total", accelerate="squarem")
    rounds = int(np.clip(_PROBE_SECONDS / em_run.model.cost, 8, 300))
    probe = EMRun(em_run.model, em_run.point.params, replace(tight, max_iter=rounds)).run()
    return (
        probe.score - em_run.score + (0 if probe.stop == "converged" else _projected(probe.trace))
    )


def _projected(trace: list[float]) -> float:
    """Aitken's sum of gains that keep shrinking as they did. Over pairs, as jumps alternate."""
    stride = 2 if len(trace) > 4 else 1
    gains = np.diff(trace[::-stride][:3][::-1])
    if len(gains) < 2 or gains[0] <= 0:
        return float(gains[-1]) if len(gains) else 0.0
    rate = min(gains[1] / gains[0], 0.99)
    return float(gains[1] * rate / (1 - rate))


def _fell(em_run: EMRun, fall: Fall, run: str) -> Notice:
    name = em_run.model.score_name
    effect = f"worsened {name} by {number(fall.size, 3)}"
    cause = (
        "which EM cannot do, so the model's M step or its density is wrong and this fit cannot "
        "be trusted. Check their formulas, or report it if the model is one of emtui's"
        if fall.is_fault
        else "because rounding swamps the groups' widths, so the run ended short of a peak. "
        "Leave out wild rows and columns that follow from others, or fit far-off groups separately"
    )
    if not em_run.model.trusted and fall.is_fault:
        cause = "which EM cannot do, so a step or the likelihood is wrong. Do not trust this fit"
    effect = effect if fall.size < math.inf else f"left no {name}"
    return Notice("likelihood-fell", f"Round {fall.round:,} of {run} {effect}, {cause}.")


def stop_notices(em_run: EMRun) -> list[Notice]:
    if em_run.fall:
        model, (params, _, statistics) = em_run.model, em_run.point
        spike = not model.trusted and model.collapsed(params, statistics)  # it has no floor
        return [] if spike else [_fell(em_run, em_run.fall, "the run")]
    options, name = em_run.options, em_run.model.score_name
    rounds = counted(em_run.rounds, "round")
    loose = options.tol > DEFAULT_TOL or options.stop_on != "total"
    notices = []
    if em_run.stop == "max_iter" or (em_run.stop == "converged" and loose):
        ahead = gain_to_come(em_run)
        more = f"{name} can still improve by about {number(ahead, 2)}"
        climbing = ahead > SAME_PEAK * em_run.model.unit(em_run.score)
        if em_run.stop == "converged" and climbing:
            remedy = "Lower tol" if options.stop_on == "total" else "Stop on the total gain"
            message = f"tol stopped the run after {rounds}, but {more}. {remedy} to reach the peak."
            notices.append(Notice("stopped-early", message))
        elif em_run.stop == "max_iter" and (options.tol or em_run.change > DEFAULT_TOL):
            message = f"max_iter stopped the run after {rounds}; {more}. Raise max_iter."
            notices.append(Notice("max-iter", message))
    if options.tol and em_run.model.smooth and em_run.rounds > _CRAWL * (1 + em_run.accelerated):
        remedy = "Lower k if you can" if em_run.accelerated else "--accelerate squarem is quicker"
        message = (
            f"EM crawled for {rounds}: the groups overlap so much that the likelihood is nearly "
            f"flat, and the parameters are loosely pinned. {remedy}."
        )
        notices.append(Notice("crawl", message))
    return notices


def agreement(search: Search) -> str:
    finished, dropped = sum(map(len, search.peaks)), len(search.attempts)
    dropped -= finished
    if len(search.attempts) == 1:
        return "one start"
    text = f"best peak found by {len(search.peaks[0])} of {counted(finished, 'finished start')}"
    return text + (f"; {dropped} more dropped early" if dropped else "")


def search_notices(search: Search) -> list[Notice]:
    if search.interrupted:
        message = "Stopped on request; this is the best fit so far. Run it again to the end."
        return [Notice("interrupted", message)]
    best, regular = search.best, [peak for peak in search.peaks if not peak[0].collapsed]
    others = [x.em_run for x in search.attempts if best.model.trusted and not best.fall]
    notices = [_fell(x, x.fall, "another start") for x in others if x.fall and x.fall.is_fault][:1]
    # Topic models have countless near-equal peaks, so no two starts are expected to meet.
    if len(regular) > 1 and len(regular[0]) == 1 and best.model.starts_can_agree:
        gap = number(abs(regular[0][0].em_run.score - regular[1][0].em_run.score), 2)
        message = (
            f"Only 1 of {sum(map(len, search.peaks))} finished starts found this peak (the next is "
            f"{gap} away), so a better one may exist. Compare another --seed, or fit fewer "
            "columns or groups."
        )
        notices.append(Notice("starts-disagree", message))
    # A few rows can always make a spike; one that gains this much is a value that many rows share.
    lead, spike = highest_spike(search)
    if lead > max(30, 0.2 * best.model.weight) and _could_be_a_group(spike):
        message = (
            f"A collapsed fit scored {number(lead, 3)} higher and was set aside: many rows share "
            "one value, or a few lie far out. Look at those rows, or model them separately."
        )
        notices.append(Notice("collapse", message))
    return notices


def _could_be_a_group(spike: Attempt) -> bool:
    """A choice by BIC bars groups of a few rows, which in many columns gain much by collapsing."""
    run = (spike.on_all_rows or spike).em_run
    params, _, statistics = run.point
    sizes = run.model.sizes(statistics)[[*run.model.collapsed(params, statistics)]]
    return bool(sizes.max(initial=0) >= spike.least_rows)


def highest_spike(search: Search) -> tuple[float, Attempt]:
    """How far the best collapsed run scored above the regular winner, and that run."""
    winner = search.peaks[0][0]
    higher = (each for each in by_score(search.attempts) if each.em_run.score > winner.em_run.score)
    spike = next((each for each in higher if each.collapsed), winner)
    return 0.0 if winner.collapsed else spike.em_run.score - winner.em_run.score, spike


def run_notices(em_run: EMRun) -> list[Notice]:
    """Everything to say about one run, where it now stands."""
    params, _, statistics = em_run.point
    with arithmetic():
        return [
            *em_run.model.notices(params, statistics, em_run.options.fix),
            *stop_notices(em_run),
        ]
