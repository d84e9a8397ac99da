"""From a source to a Result: the search, the choice of k, the standard errors and the warnings."""

from collections import deque
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from emtui.catalog import imported
from emtui.core.notes import Note
from emtui.core.own_name import OwnName
from emtui.core.text import number
from emtui.engine import diagnose
from emtui.engine.em_run import EMRun
from emtui.engine.model import Model
from emtui.engine.params import published, shown
from emtui.engine.search.search import Search, search, single
from emtui.engine.uncertainty import uncertainty
from emtui.engine.watch import Watcher
from emtui.fits.choice_notes import assumption_notes, choice_notes
from emtui.fits.result import CodeRecord, Provenance, Result
from emtui.options import Options
from emtui.problem.bootstrap import check_testable, tested
from emtui.problem.candidates import Candidate, best
from emtui.problem.continuing import series_ends
from emtui.problem.criteria import as_shown, criteria
from emtui.problem.group_count import counts_to_compare, k_of_start
from emtui.problem.problem import Problem, build_problem
from emtui.problem.separation import separation
from emtui.problem.sweep import sweep, with_one_fewer
from emtui.problem.unusual import fitted_densities, unusual_keys
from emtui.readers.sources import Source


def fit_source(source: Source, watcher: Watcher | None = None) -> Result:
    watcher = watcher or Watcher()
    source, problem = posed(source)
    asked = source.options
    counts = counts_to_compare(problem) if asked.k is None and not asked.start else asked.k
    if asked.test_k:
        check_testable(problem, counts if isinstance(counts, range) else None)
    if not isinstance(counts, range):
        found = search(problem.model, problem.options, watcher)
        pair = with_one_fewer(problem, found, watcher) if asked.test_k else []
        return conclude(source, problem, found, _tested(problem, pair, watcher), watcher)
    (candidates,) = deque(sweep(problem, counts, watcher), maxlen=1)
    chosen = best(candidates)
    problem = problem.resized(chosen.k, chosen.covariance)
    found = chosen.search or search(problem.model, problem.options, watcher, chosen.start)
    found = replace(found, interrupted=found.interrupted or watcher.stop.is_set())
    compared = None if found.interrupted else counts
    candidates = _tested(problem, candidates, watcher)
    return conclude(source, problem, found, candidates, watcher, compared=compared)


def _tested(problem: Problem, candidates: list[Candidate], watcher: Watcher) -> list[Candidate]:
    if not problem.options.test_k:
        return candidates
    return deque(tested(problem, candidates, watcher), maxlen=1)[0]


def posed(source: Source) -> tuple[Source, Problem]:
    """A start that shows k counts as giving it."""
    problem = build_problem(source.table, source.options)
    if source.options.k is None and (k := k_of_start(problem)):
        source = replace(source, options=replace(source.options, k=k))
        problem = problem.resized(k, problem.options.covariance)
    return source, problem


def keeps_order(model: Model, options: Options) -> bool:
    """Whether labels, a given start or a fixed block already say which group is which."""
    return bool(model.labelled or options.start or set(options.fix) - set(model.defaults()))


def conclude(
    source: Source,
    problem: Problem,
    run: Search | EMRun,
    candidates: Sequence[Candidate] = (),
    watcher: Watcher | None = None,
    arrange: bool = True,
    compared: range | None = None,
) -> Result:
    """`arrange` puts the groups in their stable order, unless `keeps_order`.

    `compared` is the range behind the candidates, if their sweep ran to its end.
    """
    model, options = problem.model, problem.options
    found = run if isinstance(run, Search) else single(run)
    em_run = found.best
    if arrange and not keeps_order(model, options):
        em_run = em_run.arranged()
    notices = [*diagnose.run_notices(em_run), *diagnose.search_notices(found)]
    if faults := model.faults(options.seed):  # advice on starts and groups would then mislead
        notices = [*faults, *(x for x in notices if x.kind in ("likelihood-fell", "interrupted"))]
    notices = [*problem.notices, *notices]
    notes = list(problem.notes)
    if (lead := diagnose.highest_spike(found)[0]) > 0:
        notes.append(f"Set aside a collapsed fit that scored {number(lead, 3)} higher.")
    if source.options.k is None and not candidates:
        notes += assumption_notes(problem)
    notes += choice_notes(problem, candidates, compared)
    if found.sampled:
        notes.append("Starts were tried on a sample, and the best was finished on every row.")
    spread: dict[str, Any] = {}
    if options.errors:
        short = ("max-iter", "stopped-early", "likelihood-fell", "model-fault")
        at_peak = not any(notice.kind in short for notice in notices)
        errors = uncertainty(em_run, watcher, at_peak)
        notes += [Note(reason, "standard-errors") for reason in errors.reasons]
        ends = {end: published(model.blocks, getattr(errors, end)) for end in ("low", "high")}
        spread = {"standard_errors": published(model.blocks, errors.errors), "intervals": ends}
    params, names = em_run.point.params, problem.label_names
    series = series_ends(problem, params) if problem.spec.structure.chained else None
    groups = model.group_names(names, problem.spec.group_count(problem.k))
    options, asked, origin = _private(options), _private(source.options), source.origin
    densities = fitted_densities(problem, params)
    return Result(
        model=str(options.model),
        k=problem.k,
        n=problem.rows_used,
        total_weight=model.weight,
        columns=list(options.columns or [str(options.text)]),
        **(scores := criteria(problem, em_run.point)),
        **separation(problem, params, scores["bic"]),
        converged=em_run.stop == "converged",
        rounds=em_run.rounds,
        passes=em_run.passes,
        trace=[as_shown(problem, score) for score in em_run.trace],
        params=published(model.blocks, shown(model.blocks, params)),
        levels={name: list(levels) for name, levels in problem.levels.items()} or None,
        groups=groups,
        sizes=model.sizes(em_run.point.statistics).tolist() if groups else [],
        **model.reported(params),
        **imported(problem.spec.structure.findings)(problem, params),
        **unusual_keys(problem, params, densities),
        **spread,
        **_starts(problem, found),
        sweep=[candidate.row() for candidate in candidates] or None,
        warnings=[asdict(notice) for notice in notices],
        notes=notes,
        provenance=Provenance(
            options,
            asked,
            origin,
            em_run.start,
            params,
            model.blocks,
            names,
            problem,
            series,
            problem.preparation,
            densities=densities,
            code=_code_record(problem),
        ),
    )


def _private(options: Options) -> Options:
    """A model's file by its name alone, since a result may be shown to others."""
    model = options.model
    return replace(options, model=model.short) if isinstance(model, OwnName) else options


def _code_record(problem: Problem) -> CodeRecord | None:
    if not isinstance(name := problem.options.model, OwnName):
        return None
    model: Any = problem.model
    return CodeRecord(model.steps.forms, model.steps.code.digest, str(name.path or ""))


def _starts(problem: Problem, found: Search) -> dict[str, Any]:
    scored = [each.score for each in found.attempts if each.score is not None]
    peaks = [
        {"score": as_shown(problem, score), "starts": len(peak), "collapsed": peak[0].collapsed}
        for peak in found.peaks
        if (score := peak[0].score) is not None
    ]
    starts = [as_shown(problem, score) for score in scored]
    return {"starts": starts, "peaks": peaks, "agreement": diagnose.agreement(found)}
