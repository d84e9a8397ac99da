"""A finished fit on rows that it has not seen."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, cast

import numpy as np

from emtui.catalog import ROLES, SIDE_ROLES
from emtui.core.errors import InputError
from emtui.core.notes import of_kind
from emtui.core.own_name import OwnName
from emtui.core.table import Column, Table
from emtui.core.text import counted, listed
from emtui.engine.parallel import arithmetic
from emtui.engine.rounds import evaluate
from emtui.fits.refused_cells import ignoring_refused
from emtui.fits.result import Result
from emtui.options import OPTIONS, Options
from emtui.problem.continuing import SeriesEnds, with_initial
from emtui.problem.criteria import scores
from emtui.problem.lookup import find, lookup, sound
from emtui.problem.preparation import Preparation
from emtui.problem.problem import Problem, build_problem
from emtui.problem.roles import named_columns
from emtui.problem.unusual import Densities, fitted_densities, unusual_keys
from emtui.readers.sources import open_source

# New rows may come without these.
_OPTIONAL_ROLES = ("time", "sequence", "subject", "event", "row_weights", "labels")
NO_PERCENTILES = (
    "This fit was saved before percentiles and its rows are not at hand, so percentile is blank; "
    "fit its table again for them."
)


def problem_on_new_rows(fit: Result, data: object, reading: Mapping[str, Any]) -> Problem:
    """`reading` may also name, or hold, the new rows' trials, target, sequence and so on."""
    for name in reading:
        if name in OPTIONS and name not in ROLES and OPTIONS[name].group != "reading":
            raise InputError(f"{name} is settled by the fit; leave it out", option=name)
    options, preparation = fit.provenance.options, fit.provenance.preparation
    if code := fit.provenance.code:
        fitted = code.forms, fit.provenance.state
        options = replace(options, model=cast(OwnName, options.model).changed(fitted=fitted))
    given = {"missing": options.missing, "header": options.header or None, **reading}
    given.setdefault("not_missing", options.not_missing)
    if options.text is not None and isinstance(data, str | os.PathLike):
        given["model"] = options.model  # so that a .txt file is one document a line
    source = open_source(data, given, early=preparation.early)
    roles = {role: getattr(source.options, role) for role in ROLES if role in reading}
    options = replace(options, **roles)
    if not fit.provenance.label_names:
        options = replace(options, labels=None)
    whole = fit.provenance.asked.columns is None and not of_kind(fit.notes, "passed-over")
    table, notes = _by_position(source.table, options, preparation, whole)
    for role in _OPTIONAL_ROLES:
        if (name := getattr(options, role)) and role not in roles and not _has(table, name):
            options = options.changed(**{role: None})
            notes.append(f"There is no column {name}, so the rows are taken without it.")
    if predicting := options.target is not None and not _has(table, options.target):
        notes.append(f"There is no column {options.target}, so it is predicted and not scored.")
        blank = Column(str(options.target), np.full(len(table), np.nan))
        table = table.with_columns([*table.columns, blank])
    if absent := [name for name in preparation.sources(needed(options)) if not _has(table, name)]:
        raise InputError(
            f"{table.name} has no column {listed(absent)}, which the fit needs; "
            f"it has {listed(source.table.names, 12)}",
            option="columns",
        )
    transform = {x: hows for x, hows in (options.transform or {}).items() if _has(table, x)}
    options = replace(options, transform=transform or None)
    preparation = preparation.keeping(source.options.not_missing)
    notes += _code_notes(table, preparation, needed(options))
    problem = _tolerantly(fit, table, options, preparation)
    if code and problem.model.classes != len(fit.groups):
        raise InputError(f"{fit.model} finds other hidden values in these rows than in its fit's")
    notices = [x for x in problem.notices if not (predicting and x.kind != "ignored-cells")]
    problem = replace(problem, notes=tuple(notes), notices=tuple(notices))
    if fit.k == 1 or not fit.spec.structure.chained or _are_the_fitted_rows(fit, problem):
        return problem
    # Where a saved fit does not say how many series it had, one with a sequence column had two.
    ends = fit.provenance.ends or SeriesEnds(1 + bool(fit.provenance.options.sequence))
    return with_initial(problem, fit.provenance.state, fit.sizes, ends)


def _tolerantly(fit: Result, table: Table, options: Options, preparation: Preparation) -> Problem:
    """Words in place of numbers still stop it, as do bad times and weights: those need mending."""
    levels, labels = fit.levels or {}, fit.provenance.label_names

    def spelled(names: Iterable[str | None]) -> set[str]:
        return {column.name for name in names if name and (column := lookup(table, name))}

    worded = spelled([*levels, options.labels])
    numeric = spelled([*needed(options), options.event])
    return ignoring_refused(
        lambda rest: problem_with_levels(rest, options, levels, labels, preparation),
        table,
        lambda column: column.name in worded or (column.name in numeric and column.levels is None),
    )


def _code_notes(table: Table, preparation: Preparation, used: Sequence[str]) -> Iterator[str]:
    for name, codes in preparation.missing_codes.items():
        if name in used and np.isin(find(table, [name], "columns")[0].values, codes).any():
            spelled = listed(f"{code:g}" for code in codes)
            yield f"Took {spelled} as missing in {name}, as the fit did."


def _are_the_fitted_rows(fit: Result, problem: Problem) -> bool:
    """Judged by their score, since a saved fit may not have its rows."""
    if problem.rows_used != fit.n:
        return False
    with arithmetic():
        score = problem.model.log_likelihood(fit.provenance.state)
    return math.isclose(score or 0, fit.log_likelihood or 0, rel_tol=1e-10)


def problem_with_levels(
    table: Table,
    options: Options,
    levels: Mapping[str, Sequence[str]],
    labels: Sequence[str],
    preparation: Preparation,
) -> Problem:
    """With a fit's own levels and labels, under the table's spelling of each column's name."""
    known: dict[str, tuple[str, ...]] = dict.fromkeys(options.columns or (), ())
    known |= {name: tuple(names) for name, names in levels.items()}
    known |= {options.labels: tuple(labels)} if options.labels else {}
    named = {*needed(options), options.labels} - {options.text}
    known |= {
        column.name: known[name]
        for name in known
        if name in named and (column := lookup(table, name))
    }
    table = table if table.early == preparation.early else replace(table, early=preparation.early)
    return build_problem(table, options, known, preparation)


def scored(fit: Result, problem: Problem) -> dict[str, Any]:
    found: dict[str, Any] = {"model": fit.model, "k": fit.k, "n": problem.rows_used}
    if problem.rows_used:
        with arithmetic():
            point = evaluate(problem.model, fit.provenance.state)
        if not (problem.model.trusted or math.isfinite(point.score)):
            raise InputError(f"{fit.model} gives these rows no log L; look for blank or odd cells")
        found |= scores(problem, point)
        if fit.groups:
            found |= {"groups": fit.groups, "sizes": problem.model.sizes(point.statistics)}
    warnings = [each for each in fit.warnings if each["kind"] in ("model-changed", "model-fault")]
    warnings += map(asdict, problem.notices)
    return {**found, "warnings": warnings, "notes": list(problem.notes)}


def assessed(fit: Result, problem: Problem) -> dict[str, Any]:
    """What `emtui apply --json` prints: the scores, and the rows that are unusual."""
    found = scored(fit, problem)
    if problem.rows_used and problem.model.has_density:
        densities = densities_of(fit)
        found |= unusual_keys(problem, fit.provenance.state, densities)
        found["notes"] += [NO_PERCENTILES] * (densities is None)
    return found


def densities_of(fit: Result) -> Densities | None:
    """An older saved fit has none of its own, so they come from its rows if those are at hand."""
    densities, problem = fit.provenance.densities, fit.provenance.problem
    return densities or (fitted_densities(problem, fit.provenance.state) if problem else None)


def needed(options: Options) -> list[str]:
    roles = map(named_columns(options).get, ("text", "trials", "target"))
    names = [*(options.columns or ()), *(options.covariates or ()), *filter(None, roles)]
    return list(dict.fromkeys(names))


def _has(table: Table, name: str) -> bool:
    return bool((column := lookup(table, name)) and sound(column))


def _unnamed(names: Sequence[str]) -> bool:
    return all(re.fullmatch(r"column \d+", name) for name in names)


def _by_position(
    table: Table, options: Options, preparation: Preparation, whole: bool
) -> tuple[Table, list[str]]:
    """Gives the fit's names to columns in order, where one side has no names to match."""
    roles = [getattr(options, role) for role in SIDE_ROLES]
    free = [name for name in table.names if name not in roles]
    sources = preparation.sources(needed(options))
    wanted = [name for name in sources if name not in roles or name not in table.names]
    modelled = [name for name in wanted if name not in roles]
    lone_text = options.text is not None and len(free) == 1
    bare = _unnamed(free) or _unnamed(modelled) or lone_text
    # A fit of a whole array is not a fit of the first columns of a wider one.
    too_wide = whole and _unnamed(modelled) and len(free) > len(modelled)
    if not bare or (all(name in table.names for name in modelled) and not too_wide):
        return table, []
    without_target = {*wanted} - {options.target}
    if len(free) not in (len(wanted), len(without_target)):
        raise InputError(
            f"{table.name} has {counted(len(free), 'column')} and the fit needs {len(wanted):,} "
            f"({listed(wanted)}); give rows by columns in that order, or name the columns",
            option="columns",
        )
    names = dict(zip(free, wanted, strict=False))
    columns = tuple(replace(each, name=names.get(each.name, each.name)) for each in table.columns)
    note = f"Took the columns in order as {listed(names.values())}."
    return replace(table, columns=columns), [note]
