"""Which columns to model, when the user has not said."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from emtui.columns import derived
from emtui.columns.column_types import MOST_LEVELS, JudgedColumn
from emtui.columns.hints import named
from emtui.problem.names import as_names, is_boolean

Columns = Sequence[JudgedColumn]


def _is_level(each: JudgedColumn) -> bool:
    return each.family.cells == "level"


def _is_fine(each: JudgedColumn) -> bool:
    if each.family.mass_at is not None:
        return each.commonest_share < 0.3
    return each.distinct > 3 or not _is_level(each)


def _is_answer(each: JudgedColumn) -> bool:
    return is_boolean(each.column) if each.is_text else np.isin(each.seen, (0, 1)).mean() > 0.5


@dataclass(frozen=True)
class Wants:
    """What a model looks for in a column."""

    suits: Callable[[JudgedColumn], object]
    prefers: Callable[[JudgedColumn], bool] = bool  # the rest go, if some column is well spread
    levels: bool = False  # can model categories, so that indicators are better folded
    predicts: bool = False  # a year or a square is a fair predictor
    alike: bool = False  # the columns are all one thing, such as words, even if constant or equal


WANTS = {
    "number": Wants(lambda each: not each.is_text),
    "normal": Wants(lambda each: not each.is_text, _is_fine),
    "amount": Wants(lambda each: not each.is_text and each.low >= 0, _is_fine),
    "count": Wants(lambda each: not each.is_text and each.count_share > 0.5),
    "level": Wants(lambda each: each.distinct <= MOST_LEVELS or each.is_text, levels=True),
    "any": Wants(bool, levels=True),
    "predictor": Wants(bool, predicts=True),
    "answer": Wants(_is_answer, alike=True),
    "words": Wants(lambda each: not each.is_text and each.count_share > 0.5, alike=True),
}
ANYTHING = WANTS["any"]


@dataclass(frozen=True)
class Chosen:
    modelled: list[JudgedColumn]
    described: list[JudgedColumn]
    passed_over: dict[str, str]  # by name, why


def choose_columns(columns: Columns, wants: Wants | None, weighted: bool) -> Chosen:
    """Without `wants`, the model is still open, and will be one that suits the choice."""
    own = wants or ANYTHING
    reasons = {each: why for each in columns if (why := _objection(each, own))}
    usable = [each for each in columns if each not in reasons]
    if not own.alike:
        reasons |= _derived([each for each in usable if not each.column.fault], own)
        usable = [each for each in usable if each not in reasons]
    suited = [each for each in usable if own.suits(each)]
    if any(each.distinct > MOST_LEVELS and own.prefers(each) for each in suited):
        suited = [each for each in suited if own.prefers(each)]
    kept = {*(suited if wants else _worth_modelling(suited))}
    # So that the fault is raised, and the column never dropped in silence.
    kept |= {each for each in usable if each.column.fault and not each.is_text}
    kept = kept or {*_last_resort(columns, own, weighted)}
    return Chosen(
        [each for each in columns if each in kept],
        [each for each in usable if each not in kept],
        {each.name: reasons[each] for each in columns if each in reasons and each not in kept},
    )


def _objection(each: JudgedColumn, wants: Wants) -> str:
    if each.column.fault and not each.is_text and each.type != "identifier":
        return ""
    if each.type == "constant" and not each.is_text:
        # 3.1 and 3.10 are one number but two names, as are long ids that round to one float.
        spellings = wants is WANTS["level"] and each.table and as_names(each.table, [each.column])
        if wants.alike or (spellings and len(spellings[0].levels or ()) > 1):
            return ""
    if wants.predicts and each.is_trend:
        return ""
    return each.unusable


def _derived(columns: Columns, wants: Wants) -> dict[JudgedColumn, str]:
    found = derived.linear([each for each in columns if not each.is_text])
    levels = [each for each in columns if _is_level(each) and each not in found]
    found |= derived.relabelled(levels)
    if not wants.predicts:
        numbers = [each for each in columns if not _is_level(each) and each not in found]
        found |= derived.monotone(numbers)
        if wants is ANYTHING:
            found |= derived.binned([each for each in levels if each not in found], numbers)
    return {each: found[each] for each in columns if each in found}


def _worth_modelling(columns: Columns) -> Columns:
    """The measurements, if they are most of the columns, and otherwise all.

    Groups are found from what most rows have, and a lone category beside numbers is a label.
    """
    columns = [each for each in columns if each.filled_share >= 0.5] or columns
    numbers = [each for each in columns if not _is_level(each)]
    columns = numbers if len(numbers) == len(columns) - 1 > 0 else columns
    measured = [each for each in columns if each.is_measured]
    return measured if len(measured) > len(columns) / 2 else columns


def _last_resort(columns: Columns, wants: Wants, weighted: bool) -> Columns:
    """Where none suits, the model may take these, or refuse them by row."""
    filled = [each for each in columns if len(each.seen)]
    filled = [each for each in filled if len(filled) == 1 or not named(each.name, "id")]
    numbers = [each for each in filled if not each.is_text]
    texts = [each for each in filled if each.is_text and wants.levels and each.type != "date"]
    repeated = [each for each in texts if not each.all_differ]
    plain = [each for each in numbers if each.type not in ("identifier", "date")]
    # The values of a frequency table rise by one, as row numbers do.
    return repeated or plain or (numbers if weighted else numbers[-1:])
