"""One question spread over columns of 0 and 1, as one-hot coding leaves it."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from emtui.columns.facts import ColumnFacts
from emtui.core.arrays import Floats
from emtui.core.errors import InputError
from emtui.core.table import Column, Table

NONE = "none of these"
_SURE = 10  # rows expected to hold two ones, were the columns independent


def indicator_groups(columns: Sequence[ColumnFacts]) -> Iterator[list[ColumnFacts]]:
    """Runs of neighbours that never hold two ones in a row. Apart, they would make up groups."""
    run: list[ColumnFacts] = []
    total: Floats = np.zeros(0)
    for each in columns:
        fits = each.is_whole and each.distinct == 2 and each.high == 1
        if fits and run and not ((more := total + each.column.values) > 1).any():
            run, total = [*run, each], more
            continue
        if _exclusive_by_design(run):
            yield run
        run, total = [each] * fits, each.column.values
    if _exclusive_by_design(run):
        yield run


def _exclusive_by_design(run: Sequence[ColumnFacts]) -> bool:
    if len(run) < 2:
        return False
    cells = np.array([each.column.values for each in run])
    cells = cells[:, ~np.isnan(cells).any(0)]
    ones = cells.sum(1)
    return bool(ones.sum() ** 2 - ones @ ones > 2 * _SURE * cells.shape[1])


def group_name(members: Sequence[str], taken: Sequence[str]) -> str:
    """What the names begin with, as `job` for `job_0` and `job_1`, or else the names joined."""
    shared = takewhile(lambda letters: len({*letters}) == 1, zip(*members, strict=False))
    stem = "".join(letters[0] for letters in shared).rstrip("0123456789").rstrip(" _.-=:")
    joined = "/".join(members if len(members) <= 4 else [members[0], "...", members[-1]])
    name = stem if len(stem) > 2 and stem not in taken else joined
    while name in taken:
        name += "'"
    return name


def folded(table: Table, name: str, members: Sequence[Column]) -> Column:
    """One column whose level is the member that holds the 1."""
    cells = np.array([each.values for each in members])
    ones = (cells == 1).sum(0)
    bad = (ones > 1) | ((cells != 0) & (cells != 1) & ~np.isnan(cells)).any(0)
    if bad.any() or any(each.levels for each in members):
        raise InputError(
            f"row {table.row_number(int(bad.argmax()))}: columns {members[0].name} to "
            f"{members[-1].name} are one question, with at most one 1 and otherwise 0; fix the row",
            option="columns",
        )
    unset = np.where(np.isnan(cells).any(0), np.nan, len(members))
    codes = np.where(ones == 1, (cells == 1).argmax(0), unset)
    return Column(name, codes, (*(each.name for each in members), NONE))
