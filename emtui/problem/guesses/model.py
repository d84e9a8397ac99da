"""Which model suits the columns, when the user has not said."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emtui.catalog import MODELS, POINT_MASS
from emtui.columns import derived, distributions
from emtui.columns.column_types import JudgedColumn
from emtui.columns.hints import named
from emtui.core.notes import Note
from emtui.core.text import listed
from emtui.options import Options
from emtui.problem.guesses.modelled import could_be_successes
from emtui.problem.guesses.notes import grouped
from emtui.problem.guesses.state import Guesses
from emtui.problem.roles import check_options

Columns = Sequence[JudgedColumn]


class Suggestion(NamedTuple):
    model: str
    reason: str
    logged: tuple[str, ...] = ()  # columns to take the logs of


_DOCUMENTS = Suggestion("lda", "the rows are documents")
_WORDS = Suggestion("lda", "the table is wide and holds mostly zero counts, as word counts do")
_MIXED = Suggestion("mixed", "the columns need families of their own")
# By the first of these options that is given.
_IMPLIED = {
    "text": _DOCUMENTS,
    "target": Suggestion("regression", "a target is given"),
    "event": Suggestion("weibull", "the times may be censored"),
    "trials": Suggestion("binomial", "the rows count successes in trials"),
    "kind": Suggestion("mixed", "--kind is given"),
    "covariance": Suggestion("gaussian", "--covariance is given"),
    "zero_inflated": Suggestion("poisson", "--zero-inflated is given"),
}


def imply_model(guesses: Guesses) -> None:
    """By the options or the shape of the whole table, with the columns that the model needs."""
    _find_trials(guesses)
    given, columns = guesses.options.given(), guesses.candidates
    if not guesses.asked.model:
        by_option = next((_IMPLIED[option] for option in _IMPLIED if option in given), None)
        if implied := by_option or _by_shape(columns):
            guesses.set(model=implied.model)
            guesses.reason = implied.reason
    if guesses.takes("text") and not guesses.options.text:
        texts = [x.name for x in columns if x.is_prose or (len(columns) == 1 and x.is_text)]
        guesses.set(text=next(iter(texts), None))
    if guesses.asked.model:
        check_options(MODELS[guesses.asked.model], guesses.options)


def _find_trials(guesses: Guesses) -> None:
    model, given, insisted = guesses.asked.model, guesses.options.given(), guesses.insisted
    for each in (x for x in guesses.free if named(x.name, "tosses") and x.name not in insisted):
        others = [x for x in guesses.candidates if not (x.is_text or x.unusable or x is each)]
        counts = others and all(x.is_whole for x in (each, *others)) and not {*given} & {*_IMPLIED}
        counts = counts and any(could_be_successes(x, each) for x in others)
        if "trials" in {*MODELS[model].roles} - {*given} if model else counts:
            guesses.set(trials=each.name)
            return


def _by_shape(columns: Columns) -> Suggestion | None:
    numbers = [x for x in columns if not x.is_text and x.type not in ("identifier", "empty")]
    if any(each.type == "text" for each in columns) and all(each.unusable for each in numbers):
        return _DOCUMENTS
    if len(numbers) >= 50 and all(each.is_whole for each in numbers):
        return _WORDS if np.mean([(each.seen == 0).mean() for each in numbers]) > 0.8 else None
    return None


def choose_model(guesses: Guesses) -> None:
    options, columns = guesses.options, guesses.modelled
    model, reason, logged = Suggestion(options.model or "", guesses.reason)
    if not guesses.asked.model:
        if guesses.targets:
            model, reason, _ = _of_target(guesses.targets[0], options)
        elif Suggestion(model, reason) == _IMPLIED["zero_inflated"]:
            model = _of_counts(columns).model
        elif not model:
            model, reason, logged = _of_columns(columns, guesses.chained)
        if guesses.chained and f"hmm-{model}" in MODELS:
            model, reason = f"hmm-{model}", f"the rows form sequences and {reason}"
        guesses.notes.insert(0, f"Chose {model} because {reason}; --model picks another.")
    guesses.set(model=model, columns=None if options.text else tuple(x.name for x in columns))
    if logged := tuple(name for name in logged if name not in (options.transform or ())):
        guesses.set(transform={**(options.transform or {}), **dict.fromkeys(logged, ("log",))})
        guesses.notes.append(
            f"Fitted the logs of {listed(logged)}, which remove a long tail; "
            "--transform none keeps the values as they are."
        )
    if guesses.takes("kind"):
        _choose_kinds(guesses)


def _of_target(target: JudgedColumn, options: Options) -> Suggestion:
    binary = target.distinct == 2 and (target.is_text or (target.low, target.high) == (0, 1))
    if options.trials or binary:
        return Suggestion("logistic-regression", "the target counts successes")
    if options.zero_inflated or target.type == "count":
        return Suggestion("poisson-regression", "the target is a count")
    return _IMPLIED["target"]


def _of_columns(columns: Columns, chained: bool) -> Suggestion:
    types, whole = [x.type_by_values for x in columns], all(x.is_whole for x in columns)
    if whole and all(each.high <= 1 for each in columns):
        return Suggestion("categorical", "the columns hold 0 and 1 (for test answers, try irt-2pl)")
    if whole and len(columns) > 2 and all(x.distinct <= 7 < len(x.seen) / 2 for x in columns):
        return Suggestion("categorical", "the columns hold a few whole values each, as ratings do")
    # One column of levels says nothing about hidden groups, unless they follow one another.
    lone = types == ["rating"] and not chained
    near_zero = whole and all(each.low <= 1 for each in columns)
    if {*types} == {"count"} or (near_zero and (lone or types.count("count") > len(types) / 2)):
        return _of_counts(columns)
    if lone or all(each.is_measured for each in columns):
        return _of_measurements(columns)
    if {*types} <= {"category", "rating"}:
        return Suggestion("categorical", "the columns hold categories")
    return _MIXED


def _of_counts(columns: Columns) -> Suggestion:
    if any(map(distributions.has_long_tail, columns)):
        return Suggestion("negative-binomial", "the columns hold counts with long tails")
    return Suggestion("poisson", "the columns hold counts")


def _of_measurements(columns: Columns) -> Suggestion:
    skewed = [each for each in columns if each.type_by_values in ("amount", "count")]
    if not skewed and sum(map(distributions.has_heavy_tails, columns)) > len(columns) / 2:
        return Suggestion("student", "the columns hold measurements with heavy tails")
    positive = [each for each in skewed if each.low > 0]
    logged = [x for x in positive if x.type_by_values == "amount" or distributions.is_skewed(x)]
    # The other families take columns as independent, and would spend groups on a correlation.
    if not skewed or derived.rank_correlations(columns[:200]).max() > 0.5:
        return Suggestion(
            "gaussian", "the columns hold measurements", tuple(x.name for x in logged)
        )
    if len(logged) == len(columns):
        return Suggestion("lognormal", "the columns hold skewed amounts")
    return _MIXED


def _choose_kinds(guesses: Guesses) -> None:
    asked, kinds = guesses.options.kind or {}, {}
    for each in guesses.modelled:
        kind = asked.get(each.name)
        if kind == POINT_MASS and len(each.seen):
            kind = str(
                distributions.with_point_mass(each, float(each.values[each.counts.argmax()]))
            )
        kinds[each.name] = str(each.family) if kind in (None, POINT_MASS) else str(kind)
    guesses.set(kind=kinds)
    if guessed := {name: kind for name, kind in kinds.items() if asked.get(name) != kind}:
        parts = (f"{kind} for {names}" for kind, names in grouped(guessed).items())
        guesses.notes.append(
            Note(f"Took {'; '.join(parts)}. --kind changes a family.", "by-column")
        )
