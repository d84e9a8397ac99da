"""Which columns to model, when the user has not said."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from emtui.catalog import MODELS
from emtui.columns import derived, distributions
from emtui.columns.column_types import MOST_LEVELS, TIMES_OF_DAY, JudgedColumn
from emtui.columns.hints import named
from emtui.core.errors import InputError
from emtui.core.text import listed
from emtui.problem.answers import is_answer, is_rating
from emtui.problem.guesses.cells import fold_indicators
from emtui.problem.guesses.notes import in_brackets
from emtui.problem.guesses.state import Guesses
from emtui.problem.names import as_names
from emtui.problem.roles import named_columns

Columns = Sequence[JudgedColumn]

_FEWEST_ANSWERS = 4  # columns of levels, for them to settle groups alone


def _is_fine(each: JudgedColumn) -> bool:
    if each.family.mass_at is not None:
        return each.commonest_share < 0.3
    return each.distinct > 3 or not each.holds_levels


@dataclass(frozen=True)
class Wants:
    """What a model looks for in a column."""

    suits: Callable[[JudgedColumn], object]
    prefers: Callable[[JudgedColumn], bool] = bool  # the rest go, if some column is well spread
    levels: bool = False  # can model categories, so that indicators are better folded
    text: bool = False  # reads words, and so can name one that it does not know
    predicts: bool = False  # a year or a square is a fair predictor
    alike: bool = False  # the columns are all one thing, such as words, even if constant or equal


WANTS = {
    "number": Wants(lambda each: not each.is_text),
    "normal": Wants(lambda each: not each.is_text, _is_fine),
    "amount": Wants(lambda each: not each.is_text and each.low >= 0, _is_fine),
    "count": Wants(lambda each: not each.is_text and each.count_share > 0.5),
    "level": Wants(
        lambda each: each.distinct <= MOST_LEVELS or each.is_text, levels=True, text=True
    ),
    "any": Wants(bool, levels=True, text=True),
    "predictor": Wants(bool, predicts=True),
    "answer": Wants(lambda each: is_answer(each.column), text=True, alike=True),
    "rating": Wants(lambda each: is_rating(each.column), text=True),
    "words": Wants(lambda each: not each.is_text and each.count_share > 0.5, alike=True),
}
ANYTHING = WANTS["any"]


def wanted(guesses: Guesses) -> Wants:
    """While the model is open, it will be one that suits the columns."""
    return WANTS[MODELS[guesses.options.model].wants] if guesses.options.model else ANYTHING


def could_be_successes(each: JudgedColumn, trials: JudgedColumn) -> bool:
    """Most rows are within their trials. A few that are not are typing errors, refused by row."""
    return bool((each.column.values > trials.column.values).mean() < 0.5)


def choose_columns(guesses: Guesses) -> None:
    """Usable columns that this leaves out describe the groups."""
    options = guesses.options
    if options.text or options.columns is not None:
        guesses.modelled = [] if options.text else guesses.candidates
        reasons = {each: each.unusable for each in guesses.free if each.unusable}
    else:
        if wanted(guesses).levels:
            fold_indicators(guesses)
        reasons = _objections(guesses.free, wanted(guesses))
        names = guesses.insisted | {each.name for each in _best(guesses, reasons)}
        guesses.modelled = [each for each in guesses.free if each.name in names]
        guesses.passed_over = {x.name: why for x, why in reasons.items() if x.name not in names}
    taken = {*guesses.modelled, *reasons}
    described = tuple(each.name for each in guesses.free if each not in taken)
    guesses.preparation = replace(guesses.preparation, described=described)
    _check(guesses)


def _check(guesses: Guesses) -> None:
    options = guesses.options
    if not (guesses.modelled or options.text):
        others = f", only {in_brackets(guesses.passed_over)}" * bool(guesses.passed_over)
        raise InputError(
            f"{guesses.table.name} has no column for {options.model or 'emtui'} to model{others}; "
            "name some with --columns, or choose another --model",
            option="columns",
        )
    if stray := sorted({*(options.kind or ())} - {each.name for each in guesses.modelled}):
        message = f"--kind names {listed(stray)}, which is not modelled; add it to --columns"
        raise InputError(message, option="kind")


def _objections(columns: Columns, wants: Wants) -> dict[JudgedColumn, str]:
    reasons = {each: why for each in columns if (why := _objection(each, wants))}
    if not wants.alike:
        reasons |= _derived([x for x in columns if x not in reasons and not x.column.fault], wants)
    return {each: reasons[each] for each in columns if each in reasons}


def _best(guesses: Guesses, reasons: Collection[JudgedColumn]) -> Columns:
    wants, free = wanted(guesses), guesses.free
    usable = [each for each in free if each not in reasons]
    suited = [each for each in usable if wants.suits(each)]
    if any(each.distinct > MOST_LEVELS and wants.prefers(each) for each in suited):
        suited = [each for each in suited if wants.prefers(each)]
    trials = guesses.columns.get(named_columns(guesses.options).get("trials", ""))
    if trials and wants is WANTS["count"]:
        suited = [each for each in suited if could_be_successes(each, trials)] or suited
    if (panel := guesses.unused_order) and panel.series:  # these two only say which row it is
        suited = [x for x in suited if x.name not in (panel.series.name, panel.time.name)] or suited
    # So that a fault is raised, and its column never dropped in silence.
    faulty = [each for each in usable if each.column.fault and not each.is_text]
    open_ended = not guesses.options.model or (guesses.asked.kind and not guesses.asked.model)
    best = [*(_worth_modelling(suited) if open_ended else suited), *faulty]
    return best or _last_resort(free, wants, weighted=bool(guesses.options.row_weights))


def _objection(each: JudgedColumn, wants: Wants) -> str:
    never_used = each.type == "identifier" or each.unusable == TIMES_OF_DAY
    if each.column.fault and not each.is_text and not never_used:
        return ""
    if wants.alike and len(each.seen) and each.commonest_share >= 0.3:  # even the word "id"
        return ""
    if each.type == "constant" and not each.is_text:
        # 3.1 and 3.10 are one number but two names, as are long ids that round to one float.
        spellings = wants is WANTS["level"] and each.table and as_names(each.table, [each.column])
        if spellings and len(spellings[0].levels or ()) > 1:
            return ""
    if wants.predicts and each.is_trend:
        return ""
    return each.unusable


def _derived(columns: Columns, wants: Wants) -> dict[JudgedColumn, str]:
    found = derived.linear([each for each in columns if not each.is_text])
    levels = [each for each in columns if each.holds_levels and each not in found]
    found |= derived.relabelled(levels)
    if not wants.predicts:
        numbers = [each for each in columns if not each.holds_levels and each not in found]
        found |= derived.monotone(numbers)
        positive = [each for each in numbers if each.low > 0 and each not in found]
        found |= derived.linear(positive, in_logs=True)
    return {each: found[each] for each in columns if each in found}


def _worth_modelling(columns: Columns) -> Columns:
    """The measurements, if they are most of the columns, and otherwise all.

    Groups are found from what most rows have. A lone category beside numbers is a label, and so is
    one that a number parts exactly, whether as an age group or as a species of very large birds.
    """
    columns = [each for each in columns if each.filled_share >= 0.5] or columns
    numbers = [each for each in columns if not each.holds_levels]
    bands = derived.binned([each for each in columns if each.holds_levels], numbers)
    columns = [each for each in columns if each not in bands]
    columns = numbers if len(numbers) == len(columns) - 1 > 0 else columns
    measured = [each for each in columns if each.is_measured]
    if len(measured) > len(columns) / 2 and not _hold_no_groups(measured):
        return measured
    # Groups would be spent on the shape of one number, such as the age beside a survey's answers.
    if len(numbers) == len(measured) == 1 and len(columns) > _FEWEST_ANSWERS:
        return [each for each in columns if each.holds_levels]
    # These are fitted as independent, so a near copy would cut the groups into slices of itself.
    copies = derived.near_copies([each for each in columns if not each.holds_levels])
    return [each for each in columns if each not in copies]


def _hold_no_groups(measured: Columns) -> bool:
    """Groups would bend some column away from one bell, or make two of them move together."""
    bells = all(map(distributions.is_one_bell, measured))
    return bells and bool(derived.rank_correlations(measured[:200]).max() < 0.1)


def _last_resort(columns: Columns, wants: Wants, weighted: bool) -> Columns:
    """Where none suits, the model may take these, or refuse them by row."""
    filled = [each for each in columns if len(each.seen)]
    filled = [each for each in filled if len(filled) == 1 or not named(each.name, "id")]
    numbers = [each for each in filled if not each.is_text]
    texts = [each for each in filled if each.is_text and wants.text and each.type != "date"]
    repeated = [each for each in texts if not each.all_differ]
    if wants is ANYTHING:  # names with a few repeats are still names, unless a model was asked for
        repeated = [each for each in repeated if each.distinct <= len(each.seen) / 2]
    plain = [each for each in numbers if each.type not in ("identifier", "date")]
    # The values of a frequency table rise by one, as row numbers do.
    return repeated or plain or (numbers if weighted else numbers[-1:])
