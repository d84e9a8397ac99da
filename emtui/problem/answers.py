"""The answers to test items, as the numbers that an item response model reads.

An item's levels run from its lowest answer to its highest, and are saved with the fit. Only plain
0 and 1 have none, so a fit that is being applied knows such an item by an empty tuple.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from emtui.core.arrays import Flags, Floats
from emtui.core.errors import CellError, InputError
from emtui.core.table import Column, Table, unguarded
from emtui.core.text import listed
from emtui.problem.coding import Coded, Known, refuse
from emtui.problem.names import places_among
from emtui.problem.ratings import folded, natural_order

KnownLevels = Mapping[str, tuple[str, ...]]

_PAIRS = "false/true no/yes n/y f/t wrong/right incorrect/correct nein/ja non/oui no/si nao/sim"
_PAIR_OF = {word: pair.split("/") for pair in _PAIRS.split()[::-1] for word in pair.split("/")}
_MARKS = {"0": 0, "1": 1} | {word: pair.index(word) for word, pair in _PAIR_OF.items()}
_FROM_ONE = ("1", "2")
_MOST_LEVELS = 20
_MOST_NOTES = 3


def is_answer(column: Column) -> bool:
    """Whether most cells are right or wrong, so that a stray one is refused and not passed over."""
    column = _numeric(column)
    values = column.values
    if column.levels is not None:
        values = _marks(column)
        if (values < 0).any() and not ((values == 0).any() and (values == 1).any()):
            return False  # as f and m, where f is not false
    zeros, ones, twos = (int(np.count_nonzero(values == code)) for code in range(3))
    return 2 * (ones + max(zeros, twos)) > len(values) - column.missing


def is_rating(column: Column) -> bool:
    """Whether it holds a few whole or half numbers, or words with a known order but for one."""
    if not 1 < len(seen := _seen(column)) <= _MOST_LEVELS:
        return False
    if column.levels is None:
        return not (2 * seen % 1).any()
    return bool(_in_order(column, seen) or _strays(column, seen))


def answers(table: Table, columns: Sequence[Column], known: KnownLevels) -> list[Coded]:
    """1 for right and 0 for wrong.

    Numbers share one coding, since an item of nothing but 1 cannot show which it has.
    """
    columns = list(map(_numeric, columns))
    numbers = [column.values for column in columns if column.levels is None]
    zeros, twos = (sum(np.count_nonzero(each == code) for each in numbers) for code in (0, 2))
    found = []
    for column in columns:
        if (levels := known.get(column.name)) is None:
            levels = _spelled_pair(column) if column.levels else _FROM_ONE * bool(twos > zeros)
        found.append(_marked(table, column, levels if len(levels) == 2 else (), bool(known)))
    return found


def _numeric(column: Column) -> Column:
    """Levels that are all digits, as a frame's categories may be, are numbers."""
    if column.levels and set(column.levels) <= {"0", "1", "2"}:
        return Column(column.name, _looked_up(column, list(map(int, column.levels))))
    return column


def _looked_up(column: Column, by_level: Sequence[int]) -> Floats:
    return np.array([*by_level, np.nan])[np.nan_to_num(column.values, nan=-1).astype(np.intp)]


def _marks(column: Column) -> Floats:
    """1 for a word that means right, 0 for wrong, and −1 for any other."""
    return _looked_up(column, [_MARKS.get(folded(level), -1) for level in column.levels or ()])


def _spelled_pair(column: Column) -> tuple[str, ...]:
    """The column's own words for wrong and right, even if nobody gave one of them."""
    words = [level for level in column.levels or () if folded(level) in _PAIR_OF]
    if not words:
        return ()
    spelled = {_MARKS[folded(word)]: word for word in words}
    return tuple(spelled.get(mark, word) for mark, word in enumerate(_PAIR_OF[folded(words[0])]))


def _marked(table: Table, column: Column, levels: tuple[str, ...], applying: bool) -> Coded:
    if column.levels is not None:
        marks = _marks(column)
    else:
        marks = column.values - 1 if levels == _FROM_ONE else column.values
    wrong, right = levels or ("0", "1")
    reason = f"is not an answer; write {right} for right, {wrong} for wrong, or leave it empty"
    if applying:
        reason += ", as in the fitted rows"
    else:
        reason += ". For ratings or partial credit, use --model irt-graded"
    _refuse_off_scale(table, column, (marks != 0) & (marks != 1) & ~np.isnan(marks), reason)
    return marks, levels


def _refuse_off_scale(table: Table, column: Column, bad: Flags, reason: str) -> None:
    """More than a few mean another numbering, in which the other cells would be misread too."""
    try:
        refuse(table, column, bad, reason, "columns")
    except CellError as error:
        if bad.sum() > max(1, (len(bad) - column.missing) / 20):
            raise InputError(str(error), option="columns") from None
        raise


def ratings(table: Table, columns: Sequence[Column], known: KnownLevels) -> list[Coded]:
    """Each cell's rank among its item's levels, from 0."""
    return [_ranked(table, column, known.get(column.name)) for column in columns]


def _seen(column: Column) -> Floats:
    return np.unique(column.values[~np.isnan(column.values)])


def _ranked(table: Table, column: Column, known: Known) -> Coded:
    seen = _seen(column)
    levels = _levels(table, column, seen) if known is None else known
    if len(seen) and len(levels) < 2:
        raise InputError(
            f"column {column.name} has only one rating, which says nothing of ability; "
            "leave it out with --columns",
            option="columns",
        )
    names = [folded(unguarded(column.name_of(value))) for value in seen]
    places = places_among([folded(unguarded(level)) for level in levels], names, names)
    ranks = np.array([*places, np.nan])[np.searchsorted(seen, column.values)]  # NaN sorts last
    reason = f"is a rating that the fit never saw; it knows {listed(levels, 12)}"
    _refuse_off_scale(table, column, ranks < 0, f"{reason}. Fix or empty the cell")
    return ranks, tuple(levels)


def _levels(table: Table, column: Column, seen: Floats) -> list[str]:
    if len(seen) > _MOST_LEVELS:
        firsts = np.sort(np.unique(column.values, return_index=True)[1][: len(seen)])
        model = "categorical" if column.levels else "gaussian"
        reason = (
            f"is one of {len(seen):,} different values, and a rating has at most {_MOST_LEVELS}; "
            f"leave the column out, or use --model {model}"
        )
        refuse(
            table, column, column.values == column.values[firsts[_MOST_LEVELS]], reason, "columns"
        )
    if (levels := _in_order(column, seen)) is None:
        names = list(map(column.name_of, seen))
        strays = _strays(column, seen)
        reason = (
            f"has no known place among {listed(names, 8)}; number the ratings, as in '1 poor', "
            "name any that means no answer in --missing, or use --model categorical"
        )
        refuse(table, column, np.isin(column.values, strays or seen), reason, "columns")
    return levels or []


def _strays(column: Column, seen: Floats) -> list[float]:
    """Words, such as "don't know", without any one of which the others have an order."""
    return [x for x in seen.tolist() if len(seen) > 3 and _in_order(column, seen[seen != x])]


def _in_order(column: Column, seen: Floats) -> list[str] | None:
    """Readers sort text, so any other order is one that a frame's categories declared."""
    names = list(dict.fromkeys(map(column.name_of, seen)))
    if column.levels is None or [*column.levels] != sorted(column.levels):
        return names
    names = list({folded(name): name for name in names[::-1]}.values())
    if len(names) < 2 or sorted(_MARKS.get(folded(name), -1) for name in names) == [0, 1]:
        return sorted(names, key=lambda name: _MARKS.get(folded(name), 0))
    return natural_order(names)


def coding_notes(cells: str, levels: KnownLevels) -> list[str]:
    """How the items were read, where that is not plain. Other kinds of `cells` have none."""
    describe, alike = _DESCRIBED.get(cells, lambda _: ""), dict[str, list[str]]()
    for name, own in levels.items():
        if words := describe(own):
            alike.setdefault(words, []).append(name)
    notes = [f"In {listed(names, 4)}, {words}." for words, names in alike.items()]
    rest = ["The other items' codes are under levels in --json."] * (len(notes) > _MOST_NOTES)
    return notes[:_MOST_NOTES] + rest


def _order_words(levels: Sequence[str]) -> str:
    try:
        steps = np.diff([float(level) for level in levels])
    except ValueError:
        return f"the ratings rise as {' < '.join(levels)}"
    for end in (0, -1):
        if len(steps) > 1 and steps[end] > 2.5 * np.delete(steps, end).max():
            return f"{levels[end]} counts as a rating; if it means no answer, name it in --missing"
    return ""


_DESCRIBED: dict[str, Callable[[Sequence[str]], str]] = {
    "answer": lambda levels: f"{levels[1]} counts as right and {levels[0]} as wrong",
    "rating": _order_words,
}
