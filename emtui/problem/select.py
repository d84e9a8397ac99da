"""From a table and the options that name its columns to what a model sees."""

import difflib
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from emtui.catalog import ModelSpec
from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import InputError
from emtui.core.parsing import ListedName
from emtui.core.table import Column, Table, unguarded
from emtui.core.text import listed
from emtui.options import Options, flag
from emtui.problem.names import TRUTHS, as_names, is_boolean, places_among

Levels = Mapping[str, tuple[str, ...]]

_MOST_LEVELS = 10_000
_MOST_WEIGHT = 1e15


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", unguarded(name)).casefold()


def find(table: Table, names: Sequence[str], option: str) -> list[Column]:
    """Columns by name, forgiving case if nothing matches exactly."""
    by_name = {_plain(column.name): column for column in reversed(table.columns)}
    by_name |= {column.name: column for column in table.columns}
    wanted: list[str] = []
    for whole, pieces in groupby(
        names, lambda name: name.whole if isinstance(name, ListedName) else ""
    ):
        wanted += [whole] if whole and _plain(whole) in by_name else pieces
    found = []
    for name in wanted:
        column = by_name.get(name) or by_name.get(_plain(name))
        if column is None:
            near = difflib.get_close_matches(name, table.names, 1)
            remedy = f"did you mean {near[0]}?" if near else f"it has {listed(table.names, 12)}"
            raise InputError(
                f"{table.name} has no column {name} ({flag(option)}); {remedy}", option=option
            )
        if column.fault is not None:
            raise column.fault
        found.append(column)
    return found


def _refuse(table: Table, column: Column, bad: Flags, reason: str, option: str) -> None:
    if bad.any():
        row = int(bad.argmax())
        cell = column.name_of(column.values[row]) or "an empty cell"
        place = f"row {table.row_number(row)}, column {column.name}"
        raise InputError(f"{place}: {cell} {reason}", option=option)


def numbers(table: Table, column: Column, option: str) -> Floats:
    if column.levels is not None:
        if is_boolean(column):
            truths = np.array([*(TRUTHS[level.lower()] for level in column.levels), np.nan])
            return truths[np.nan_to_num(column.values, nan=-1).astype(np.intp)]
        words = [code for code, level in enumerate(column.levels) if not level.isdecimal()]
        remedy = "leave the column out, or choose a categorical model"
        remedy = remedy if option == "columns" else f"check {flag(option)}"
        _refuse(table, column, np.isin(column.values, words), f"is not a number; {remedy}", option)
        raise InputError(f"column {column.name} holds text; {remedy}", option=option)
    return column.values


def coded(
    table: Table, column: Column, known: Sequence[str] | None
) -> tuple[Floats, tuple[str, ...]]:
    """Each cell's index among the column's levels, or among those that a fit already knows."""
    (named,) = as_names(table, [column])
    distinct = np.unique(named.values[~np.isnan(named.values)])
    if known is None and len(distinct) > _MOST_LEVELS:
        raise InputError(
            f"column {column.name} has {len(distinct):,} different values, over the limit of "
            f"{_MOST_LEVELS:,} levels; leave it out or group its values",
            option="columns",
        )
    names = tuple(map(named.name_of, distinct))
    ranks = np.searchsorted(distinct, named.values)  # a missing cell comes last
    if known is None:
        return np.where(ranks < len(names), ranks, np.nan), names
    values = np.empty(len(names) + 1)
    values[ranks] = column.values
    places = places_among(known, names, list(map(column.name_of, values[:-1])))
    codes = np.array([*places, np.nan])[ranks]
    reason = (
        f"is a level that the fit never saw; it knows {listed(known, 12)}. Fix or empty the cell"
    )
    _refuse(table, named, codes < 0, reason, "columns")
    return codes, tuple(known)


def row_weights(table: Table, options: Options) -> Floats | None:
    if options.row_weights is None:
        return None
    (column,) = find(table, [options.row_weights], "row_weights")
    weights = numbers(table, column, "row_weights")
    bad = ~((weights >= 0) & (weights <= _MOST_WEIGHT))
    _refuse(table, column, bad, "is not a weight; give a number from 0 to 1e15", "row_weights")
    if not weights.any():
        raise InputError(
            f"column {column.name}: every weight is zero, so there is no data; check --row-weights",
            option="row_weights",
        )
    return weights


def _sequences(table: Table, options: Options, weights: Floats | None) -> Ints | None:
    sequence, firsts = None, np.zeros(1, np.intp)
    if options.sequence is not None:
        (column,) = as_names(table, find(table, [options.sequence], "sequence"))
        _refuse(table, column, np.isnan(column.values), "names no sequence; fill it in", "sequence")
        _, firsts, sequence = np.unique(column.values, return_index=True, return_inverse=True)
    if weights is not None and options.row_weights is not None:
        differs = weights != weights[firsts[0 if sequence is None else sequence]]
        reason = "differs from its sequence's first weight; a weight repeats a whole sequence"
        _refuse(
            table,
            find(table, [options.row_weights], "row_weights")[0],
            differs,
            reason,
            "row_weights",
        )
    return sequence


def _extra(table: Table, kind: ModelSpec, options: Options) -> tuple[str, list[Floats]]:
    """The trials or the target."""
    if not kind.needs:
        return "", []
    name = getattr(options, kind.needs)
    if kind.needs == "trials" and name not in table.names and name.isdecimal():
        return "trials", [np.full(len(table), float(name))]
    (column,) = find(table, [name], kind.needs)
    return column.name, [numbers(table, column, kind.needs)]


def informative(values: Floats, kind: ModelSpec) -> Flags:
    """Rows that say something about the parameters."""
    seen = ~np.isnan(values)
    if kind.needs == "target":
        return np.logical_and.reduce(seen)
    return np.logical_or.reduce(seen[:-1] & seen[-1] if kind.needs else seen)


def _stacked(lines: Sequence[Floats]) -> Floats:
    """Without a copy, where the lines already lie evenly spaced in one array, as a file's do."""
    first, gaps = lines[0], set(np.diff([line.ctypes.data for line in lines]).tolist())
    alike = all(line.base is first.base and line.strides == (8,) for line in lines)
    if alike and first.base is not None and first.dtype == float and len(gaps) == 1:
        shape, strides = (len(lines), len(first)), (gaps.pop(), 8)
        return np.lib.stride_tricks.as_strided(first, shape, strides, writeable=False)
    return np.array(lines, float)


def select(table: Table, kind: ModelSpec, options: Options, known: Levels) -> Data:
    """`known` holds, by column, the levels and labels of a fit that is being applied."""
    columns = find(table, options.columns or (), "columns")
    if kind.cells == "level":
        as_names(table, columns)  # kept for `coded`, so that the source is gone through only once
    levels, lines = {}, []
    for name, column in zip(options.columns or (), columns, strict=True):
        if kind.cells == "level":
            line, levels[column.name] = coded(table, column, known.get(name))
        else:
            line = numbers(table, column, "columns")
        lines.append(line)
    extra, last_line = _extra(table, kind, options)
    values, weights = _stacked([*lines, *last_line]), row_weights(table, options)
    roles: dict[str, str] = {kind.needs: extra} if kind.needs else {}
    sequence = labels = None
    label_names: tuple[str, ...] = ()
    if kind.structure.name == "hmm":  # an empty row is still a step in time
        sequence = _sequences(table, options, weights)
    elif not (usable := informative(values, kind)).all():
        weights = usable * (1.0 if weights is None else weights)
    if options.labels is not None:
        (column,) = find(table, [options.labels], "labels")
        codes, label_names = coded(table, column, known.get(options.labels))
        labels = np.nan_to_num(codes, nan=-1).astype(np.intp) if label_names else None
    names = tuple(column.name for column in columns)
    return Data(
        names, values, roles, weights, levels, labels, label_names, sequence, table.row_number
    )
