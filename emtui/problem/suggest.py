"""Which model and columns suit a table, when the user has not said."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from emtui.catalog import MODELS, POINT_MASS, Kind
from emtui.options import Options
from emtui.problem.columns import ColumnFacts
from emtui.problem.names import is_boolean

Columns = Sequence[ColumnFacts]
Objection = Callable[[ColumnFacts], str]  # why a column does not suit; empty if it does

_COUNT = re.compile(r"(?<![a-z])counts?(?![a-z])", re.I)
_USUAL_NAMES = {"trials": ("flips", "trials", "tosses", "attempts")}
_MOST_LEVELS = 20


def _unless_number(each: ColumnFacts) -> str:
    return "text" if each.is_text else "constant" if each.is_constant else each.identifies


def _unless_predictor(each: ColumnFacts) -> str:
    """As a predictor, a year is no mere row number."""
    if each.is_text:
        return _unless_level(each)
    reason, named = _unless_number(each), not each.column.name.startswith("column ")
    return "" if named and reason == "row numbers" else reason


def _unless_count(each: ColumnFacts) -> str:
    return _unless_number(each) or "not counts" * (each.count_fraction <= 0.5)


def _unless_word_count(each: ColumnFacts) -> str:
    not_counts = "not counts" * (each.count_fraction <= 0.5)
    return "text" if each.is_text else each.identifies or not_counts


def _unless_answer(each: ColumnFacts) -> str:
    if each.is_text:
        return "" if is_boolean(each.column) else "text"
    return each.identifies or ("" if np.isin(each.seen, (0, 1)).mean() > 0.5 else "not 0 and 1")


def _unless_level(each: ColumnFacts) -> str:
    if each.is_one_name:
        return "constant"
    if not each.is_text and each.identifies:
        return each.identifies
    if each.distinct > _MOST_LEVELS:
        return f"over {_MOST_LEVELS} different values"
    return "row names" * (len(each.column.levels or ()) == len(each.table) > 4)


@dataclass(frozen=True)
class Wants:
    objection: Objection
    text: bool = False  # can model text
    fine: bool = False  # a normal curve would collapse onto each value of a code


WANTS = {
    "number": Wants(_unless_number),
    "normal": Wants(_unless_number, fine=True),
    "amount": Wants(_unless_number),
    "any": Wants(lambda each: (_unless_level if each.is_text else _unless_number)(each)),
    "predictor": Wants(_unless_predictor),
    "count": Wants(_unless_count),
    "words": Wants(_unless_word_count),
    "answer": Wants(_unless_answer),
    "level": Wants(_unless_level, text=True),
}


def suggest_columns(candidates: Columns, wants: Wants) -> tuple[list[ColumnFacts], dict[str, str]]:
    """The columns to model, and why each other one was passed over."""

    def objection(each: ColumnFacts) -> str:
        if each.column.fault is not None and not each.is_text:
            return ""  # so that the fault is raised, and the column never dropped in silence
        return wants.objection(each) if len(each.seen) else "empty"

    reasons = {each: objection(each) for each in candidates}
    chosen = [each for each in candidates if not reasons[each]] or _nearest(candidates, wants)
    kept = set(chosen)
    passed = {each: why for each, why in reasons.items() if each not in kept}
    sound = [each for each in chosen if not each.column.fault]
    if wants.fine and any(each.distinct > _MOST_LEVELS for each in sound):
        passed |= {each: "codes with 2 or 3 values" for each in sound if each.distinct <= 3}
    chosen = [each for each in chosen if each not in passed]
    return chosen, {each.column.name: why for each, why in passed.items()}


def suggest_kind(each: ColumnFacts, asked: str | None) -> str:
    """A column's family in a mixed model."""
    if asked == POINT_MASS and len(each.seen):
        values, counts = np.unique(each.seen, return_counts=True)
        usual = float(values[counts.argmax()])
        positive = not ((each.column.values <= 0) & (each.column.values != usual)).any()
        return str(Kind("lognormal" if positive else "gaussian", usual))
    return asked or ("categorical" if each.is_text or each.distinct <= 7 else "gaussian")


def _nearest(candidates: Columns, wants: Wants) -> list[ColumnFacts]:
    """Where none suits, the model may take these, or refuse them by row."""
    fitting = [each for each in candidates if each.is_text == wants.text]
    filled = [each for each in fitting or candidates if len(each.seen)]
    chosen = [each for each in filled if not each.identifies] or filled[-1:]
    return [each for each in chosen if wants.text or not each.is_text]


def time_notes(columns: Columns, model: str, suggested: bool) -> list[str]:
    """What a column of dates or years says about the order of the rows."""
    chained, could_be = MODELS[model].structure.chained, suggested and f"hmm-{model}" in MODELS
    for each in columns if chained or could_be else ():
        name, direction = each.column.name, each.time_direction
        if direction and could_be:
            return [f"The rows are in order of {name}; --model hmm-{model} uses that."]
        if direction < 0:
            return [f"{name} runs backwards, and so do the transitions; sort the rows."]
    return []


def usual_column(names: Iterable[str], role: str) -> str | None:
    return next((name for name in names if name.lower() in _USUAL_NAMES.get(role, ())), None)


def suggest_model(names: Sequence[str], candidates: Columns, options: Options) -> tuple[str, str]:
    """A model's name, and the reason for it. `names` are those of the whole table."""
    numbers = suggest_columns(candidates, WANTS["number"])[0]
    has_text = any(each.is_text for each in candidates)
    if options.columns is None and has_text and all(each.identifies for each in numbers):
        numbers = []
    if options.text or (not numbers and any(each.is_prose for each in candidates)):
        return "lda", "the rows are documents"
    if options.target:
        return "regression", "a target is given"
    if options.event:
        return "weibull", "the times may be censored"
    if options.trials or (usual_column(names, "trials") and len(names) > 1 and _counts(numbers)):
        return "binomial", "the rows count successes in trials"
    name, reason = _by_cells(numbers, has_text and options.columns is not None, options)
    if options.sequence or options.e_step == "mean-field":
        chained = f"hmm-{name}" if f"hmm-{name}" in MODELS else "hmm-poisson"
        return chained, f"the rows form sequences and {reason}"
    return name, reason


def _counts(columns: Columns) -> bool:
    return all(each.count_fraction == 1 for each in columns)


def _by_cells(numbers: Columns, text: bool, options: Options) -> tuple[str, str]:
    if options.kind:
        return "mixed", "--kind is given"
    if options.zero_inflated:
        return "poisson", "--zero-inflated is given"
    if text or not numbers:
        return "categorical", "the columns hold categories"
    if options.covariance is None and _counts(numbers):
        seen = [each.seen for each in numbers]
        if len(numbers) >= 50 and np.mean(np.concatenate(seen) == 0) > 0.8:
            return "lda", "the table is wide and holds mostly zero counts, as word counts do"
        if all(values.max() <= 1 for values in seen):
            return "categorical", "the columns hold 0 and 1 (for test answers, try irt-2pl)"
        if len(numbers) > 2 and all(each.distinct <= 7 < len(each.seen) / 2 for each in numbers):
            return "categorical", "the columns hold a few whole values each, as ratings do"
        if all(
            ((x.seen == 0).mean() > 0.03 and x.seen.max() < 100) or _COUNT.search(x.column.name)
            for x in numbers
        ):
            return "poisson", "the columns hold counts"
    return "gaussian", "the columns hold measurements"
