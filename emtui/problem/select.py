"""Last step from a table to a problem: the columns in their roles, as the arrays a model sees."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from emtui.catalog import ModelSpec
from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import InputError
from emtui.core.table import Column, Table
from emtui.problem.answers import answers, ratings
from emtui.problem.coding import coded, numbers, refuse
from emtui.problem.names import as_names
from emtui.problem.roles import Roles, sound

Levels = Mapping[str, tuple[str, ...]]

_MOST_WEIGHT = 1e15


def row_weights(table: Table, roles: Roles) -> Floats | None:
    if (column := roles.playing.get("row_weights")) is None:
        return None
    weights = numbers(table, column, "row_weights")
    bad = ~((weights >= 0) & (weights <= _MOST_WEIGHT))
    refuse(table, column, bad, "is not a weight; give a number from 0 to 1e15", "row_weights")
    if not weights.any():
        raise InputError(
            f"column {column.name}: every weight is zero, so there is no data; check --row-weights",
            option="row_weights",
        )
    return weights


def _sequences(table: Table, roles: Roles, weights: Floats | None) -> Ints | None:
    sequence, firsts = None, np.zeros(1, np.intp)
    if "sequence" in roles.playing:
        (column,) = as_names(table, [roles.playing["sequence"]])
        refuse(table, column, np.isnan(column.values), "names no sequence; fill it in", "sequence")
        _, firsts, sequence = np.unique(column.values, return_index=True, return_inverse=True)
    if weights is not None:
        differs = weights != weights[firsts[0 if sequence is None else sequence]]
        reason = "differs from its sequence's first weight; a weight repeats a whole sequence"
        refuse(table, roles.playing["row_weights"], differs, reason, "row_weights")
    return sequence


def _informative(values: Floats, modelled: int, roles: Roles) -> Flags:
    """Rows that say something about the parameters. The modelled columns come first."""
    seen = ~np.isnan(values)
    if "target" in roles.playing:
        return np.logical_and.reduce(seen)
    return np.logical_or.reduce(seen[:modelled]) & np.logical_and.reduce(seen[modelled:])


def _stacked(columns: Sequence[Floats]) -> Floats:
    """Without a copy, where the columns already lie evenly spaced in one array, as a file's do."""
    first, gaps = columns[0], set(np.diff([each.ctypes.data for each in columns]).tolist())
    alike = all(each.base is first.base and each.strides == (8,) for each in columns)
    if alike and first.base is not None and first.dtype == float and len(gaps) == 1:
        shape, strides = (len(columns), len(first)), (gaps.pop(), 8)
        return np.lib.stride_tricks.as_strided(first, shape, strides, writeable=False)
    return np.array(columns, float)


def select(table: Table, spec: ModelSpec, roles: Roles, known: Levels) -> Data:
    """`known` holds, by column, the levels and labels of a fit that is being applied."""
    modelled, levels, arrays = list(map(sound, roles.modelled)), {}, []
    if spec.cells == "level":
        as_names(table, modelled)  # kept for `coded`, so that the source is gone through only once
        for column in modelled:
            codes, levels[column.name] = coded(table, column, known.get(column.name))
            arrays.append(codes)
    elif coder := {"answer": answers, "rating": ratings}.get(spec.cells):
        for column, (codes, names) in zip(modelled, coder(table, modelled, known), strict=True):
            arrays.append(codes)
            levels |= {column.name: names} if names else {}
    else:
        arrays = [numbers(table, column, "columns") for column in modelled]
    needed = {}
    for role in spec.roles:
        if (player := roles.playing.get(role)) is None:  # given as one number
            player = Column(role, np.full(len(table), float(getattr(roles.options, role))))
        needed[role] = player.name
        arrays.append(numbers(table, sound(player), role))
    values, weights = _stacked(arrays), row_weights(table, roles)
    sequence = labels = None
    label_names: tuple[str, ...] = ()
    usable: Flags = np.ones(len(table), bool)
    if spec.structure.chained:  # an empty row is still a step in time
        sequence = _sequences(table, roles, weights)
    elif not (usable := _informative(values, len(modelled), roles)).all():
        weights = usable * (1.0 if weights is None else weights)
    if labelling := roles.playing.get("labels"):
        codes, label_names = coded(table, labelling, known.get(labelling.name))
        labels = np.nan_to_num(codes, nan=-1).astype(np.intp) if label_names else None
    names, left_out = tuple(column.name for column in modelled), np.flatnonzero(~usable)
    data = Data(names, values, needed, weights, levels, labels, label_names, sequence)
    return replace(data, row_number=table.row_number, left_out=left_out)
