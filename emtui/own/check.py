"""Judges a user's EM as a whole: is each step right, and does the run end at a true peak?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from emtui.core.text import counted, number
from emtui.engine.parallel import arithmetic
from emtui.own.blocks import Columns
from emtui.own.code import CodeError, ModelCode
from emtui.own.collapse import shrunk_blocks
from emtui.own.half_steps import (
    SLIGHT,
    Miss,
    apart,
    blocks_off_peak,
    e_step_fault,
    m_step_fault,
    m_step_misses,
    misses,
    names,
)
from emtui.own.normalising import MISSING, peakless_fault, uneven_total
from emtui.own.premises import likelihood_fault, nudged, start_fault, unused_fault
from emtui.own.steps import Steps
from emtui.own.trial_run import TrialRun
from emtui.own.verdict import Fault, Verdict

STARTS = 3
_EARLY = 3  # rounds judged from the first start; from the others, the first alone
_MOST_ROWS = 2000
_NEAR_FLOOR = 1e-4  # of a spread at the start


def check(code: ModelCode, data: Columns, k: int, seed: int = 0) -> Verdict:
    """A large table is first cut down, and the whole is used only to confirm a fault."""
    rows = max(map(len, data.values()), default=0)
    if rows > _MOST_ROWS:
        kept = np.sort(np.random.default_rng(seed).choice(rows, _MOST_ROWS, replace=False))
        verdict = check(code, {name: cells[kept] for name, cells in data.items()}, k, seed)
        if verdict.ok:
            note = f"Judged on {_MOST_ROWS:,} of the {rows:,} rows, drawn at random."
            return replace(verdict, notes=(*verdict.notes, note), log_likelihood=None)
    try:
        with arithmetic():
            return _Check(Steps(code, data, k), np.random.default_rng(seed)).verdict()
    except CodeError as error:
        return Verdict((Fault.of(error, int(error.function != "start")),))


class _Check:
    def __init__(self, steps: Steps, rng: np.random.Generator) -> None:
        self.steps, self.rng, self.notes = steps, rng, list[str]()
        begun = [TrialRun(steps).begin(partial(steps.start, rng)) for _ in range(STARTS)]
        self.runs = [run.go_on() for run in begun]
        whole = [run for run in self.runs if not (run.broken or run.collapsed)]
        self.best = max(whole, key=lambda run: run.scores[-1], default=None)

    @cached_property
    def end(self) -> TrialRun | None:
        """A run that has reached its end: the best, or else one from the peak that it climbs."""
        end = self.best if self.best is None or self.best.settled else self.best.from_peak()
        return end if end and end.rounds > 0 and not end.collapsed else None

    def verdict(self) -> Verdict:
        if faults := self._faults():
            return Verdict(tuple(faults), tuple(self.notes))
        if lost := sum(run.collapsed for run in self.runs):
            self.notes.append(
                f"From {lost} of {STARTS} starts a group's share or spread shrank to nothing. "
                "Right steps can do that; use fewer groups, or put a floor under it."
            )
        score = self.end.scores[-1] if self.end else None
        return Verdict((), tuple(self.notes), tuple(self._passed()), score)

    def _faults(self) -> list[Fault]:
        steps, broken = self.steps, [run.broken for run in self.runs if run.broken]
        if early := [fault for fault in broken if not fault.round]:
            return early[:1]
        if fault := likelihood_fault(steps, self.runs[0].params[0]):
            return [fault]
        if self.runs[0].rounds and (fault := unused_fault(self.runs[0])):
            return [fault]
        rounds = self._judged(1) if steps.has_q and steps.code.has("e_step") else ()
        e_steps = (e_step_fault(steps, run.params[round - 1], round) for run, round in rounds)
        if (e_fault := next(filter(None, e_steps), None)) and not steps.has_joint:
            return [self._e_or_q(e_fault)]
        later = self._m_fault() if steps.has_q else self._round_fault()
        if broken and (later is None or broken[0].round <= later.round):
            later = _laid_on_round(broken[0]) if not steps.has_q else broken[0]
        if steps.has_joint and (fault := self._density_fault(later)):
            return [fault]
        if e_fault and later:
            self.notes = ["Both steps disagree with log_joint, so check that first."]
        if not (e_fault or later) and self.end:
            later = start_fault(self.runs, self.end, self.rng)
        return [fault for fault in (e_fault, later) if fault]

    def _density_fault(self, later: Fault | None) -> Fault | None:
        """With a term missing, a right M step looks wrong, and a numerical one looks right."""
        steps, starts = self.steps, [run.params[0] for run in self.runs]
        blamed = later.blocks if later and later.step == "m_step" else ()
        suspects = blamed if steps.code.has("m_step") else steps.spaces
        if fault := peakless_fault(steps, starts[0], suspects):
            self.notes.clear()
            return fault
        words = uneven_total(steps, [starts[0], *(nudged(steps, x, self.rng) for x in starts)])
        if words and later and blamed:
            self.notes = [f"With that log_joint: {later.message}"]
            return Fault("log_likelihood", blamed, later.round, words)
        self.notes += [words] * bool(words)
        return None

    def _judged(self, beyond: int = 0) -> Iterator[tuple[TrialRun, int]]:
        """The first rounds, the first fall of each run, and the last round of all."""
        for index, run in enumerate(self.runs):
            early = range(1, 1 + (1 if index or run.collapsed else _EARLY))
            for round in sorted({*early, run.first_fall} - {0}):
                if round <= run.rounds + beyond:
                    yield run, round
        if self.end is not None:
            yield self.end, self.end.rounds

    def _e_or_q(self, fault: Fault) -> Fault:
        """Without log_joint, Q and log L are as much the user's word as the E step is."""
        end = self.best and self.best.params[-1]
        off = end and misses(self.steps, self.steps.log_likelihood, end, self.runs[0].params[0])
        if end and not off:
            words = (
                f"q_function and log_likelihood differ in slope along {names(fault.blocks)}, "
                "though the run ends where log L is level. Check those two, then e_step."
            )
            return replace(fault, step="log_likelihood", message=words)
        return _endless(off or [], fault.round) or fault

    def _m_fault(self) -> Fault | None:
        """Stopping short of Q's peak is a fault if Q falls, or if the run ends that way."""
        steps, short = self.steps, dict[str, tuple[TrialRun, int]]()
        for run, round in self._judged() if steps.code.has("m_step") else ():
            old, new = run.params[round - 1 : round + 1]
            q_function = partial(steps.q_function, run.expected(round))
            fell = round == run.first_fall or not q_function(new) > q_function(old) - SLIGHT
            if not (fell or (round == run.rounds and run is self.end)):
                short = (
                    dict.fromkeys(blocks_off_peak(steps, q_function, new, old), (run, round))
                    | short
                )
                continue
            # A floor or a ridge that showed in no earlier round is rightly holding off a collapse.
            floored = shrunk_blocks(steps.blocks, new, self.runs[0].params[0], _NEAR_FLOOR)
            if round > 1 and floored.keys() - short.keys():
                continue
            off = misses(steps, q_function, new, old)
            if off := [miss for miss in off if not (miss.block in floored and _is_ridge(miss))]:
                return self._when_first_seen(off, *short.get(off[0].block, (run, round)))
        if short:
            self.notes.append(
                f"The M step raises Q but stops short of its peak in {names((*short,))}. That is "
                "generalised EM: it is valid, and may take more rounds."
            )
        return None

    def _when_first_seen(self, off: list[Miss], run: TrialRun, round: int) -> Fault:
        if self.steps.has_joint:
            self.notes.append("Q is made from log_joint, so if the formula is right, check that.")
        early = m_step_misses(self.steps, run.expected(round), *run.params[round - 1 : round + 1])
        if round == 1 and (fault := _endless(early, round, "Q")):
            return fault
        wrong = {miss.block for miss in off}
        return m_step_fault([miss for miss in early if miss.block in wrong] or off, round)

    def _round_fault(self) -> Fault | None:
        """With no Q, all that can be seen is log L."""
        remedy = "Check both steps; with a q_function, emtui can tell which."
        if self.best is not None and self.best.settled:
            end, first = self.best.params[-1], self.best.params[0]
            if off := misses(self.steps, self.steps.log_likelihood, end, first):
                miss, blocks = off[0], tuple(each.block for each in off)
                words = f"The run ends with {miss.entry} at {miss.value}, but log L peaks at"
                fault = Fault("round", blocks, self.best.rounds, f"{words} {miss.peak}. {remedy}")
                return _endless(off, fault.round) or fault
        for run in filter(None, [*self.runs, self.end]):
            if round := run.first_fall:
                before, after = apart(max(run.scores[:round]), run.scores[round])
                words = f"Round {round} lowers log L from {before} to {after}, which EM never does."
                return Fault("round", (), round, f"{words} {remedy}")
        return None

    def _passed(self) -> Iterator[str]:
        steps, has = self.steps, self.steps.code.has
        rounds = counted(sum(run.rounds for run in self.runs), "round")
        yield f"Values: valid and finite in {rounds} from {STARTS} starts, and log L never fell."
        if not steps.has_q:
            self.notes.append("With no log_joint or q_function, E and M are judged only together.")
        elif has("e_step"):
            yield "E step: its bound touches log L."
        else:
            yield "E step: derived from log_joint by Bayes' rule."
        if steps.has_q and not has("m_step"):
            yield "M step: found numerically, since the file has none."
        elif steps.has_q:
            short = any("generalised" in note for note in self.notes)
            yield "M step: it raises Q." if short else "M step: it reaches the peak of Q."
        if self.end is not None:
            how = "ends at" if self.end is self.best else "climbs towards, and stays on,"
            yield f"Run: it {how} a peak of log L, {number(self.end.scores[-1], 7)}."


def _is_ridge(miss: Miss) -> bool:
    return math.isclose(float(miss.value), float(miss.peak), rel_tol=_NEAR_FLOOR)


def _laid_on_round(fault: Fault) -> Fault:
    """With no Q, a wrong value may have come from either step. An exception has its own line."""
    if not fault.message.startswith("M step"):
        return fault
    words = fault.message.replace("M step", f"Round {fault.round}", 1)
    return replace(fault, step="round", message=words.replace("its formula", "both steps"))


def _endless(off: Sequence[Miss], round: int, height: str = "The likelihood") -> Fault | None:
    if not (blocks := tuple(miss.block for miss in off if miss.endless)):
        return None
    words = f"{height} rises without limit along {names(blocks)}, so it has no peak."
    return Fault("log_likelihood", blocks, round, f"{words} {MISSING}")
