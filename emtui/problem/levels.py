"""The levels of a text column, each once and in their natural order."""

from dataclasses import replace

import numpy as np

from emtui.columns.column_types import MOST_LEVELS
from emtui.core.table import Column
from emtui.problem.ratings import natural_order

_MOST_LEVELS = 10_000


def caseless(column: Column) -> Column:
    """With levels that differ only in case as one, under their commonest spelling."""
    levels = column.levels or ()
    if len(levels) > _MOST_LEVELS:
        return column
    keys, merged = np.unique([level.casefold() for level in levels], return_inverse=True)
    # Where case is all that differs, as in the genotypes AA, Aa and aa, it is the meaning.
    if not 1 < len(keys) < len(levels):
        return column
    codes = np.nan_to_num(column.values, nan=len(levels)).astype(np.intp)
    counts = np.bincount(codes, minlength=len(levels))[: len(levels)]
    names = {merged[at]: levels[at] for at in np.argsort(counts, kind="stable")}
    values = np.append(merged, np.nan)[codes]
    return replace(column, values=values, levels=tuple(names[at] for at in range(len(keys))))


def in_order(column: Column) -> Column:
    """From least to most, if its levels are ratings."""
    levels = column.levels or ()
    if not 2 < len(levels) <= MOST_LEVELS or (ordered := natural_order(levels)) is None:
        return column
    places = np.array([*map(ordered.index, levels), np.nan])
    values = places[np.nan_to_num(column.values, nan=-1).astype(np.intp)]
    return replace(column, values=values, levels=tuple(ordered))
