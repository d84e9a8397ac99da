"""Last step from a table to a problem: the columns in their roles, as the arrays a model sees."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from emtui.catalog import CELL_ROLES, Kind, ModelSpec
from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import InputError
from emtui.core.table import Column, Table
from emtui.options import flag
from emtui.problem.answers import answers, ratings
from emtui.problem.coding import Coded, coded, events, numbers, outcomes, plain, refuse
from emtui.problem.lookup import sound
from emtui.problem.names import as_names
from emtui.problem.predictors import predictors
from emtui.problem.roles import Roles
from emtui.problem.timeline import series_of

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
    scale = roles.preparation.weight_scale
    return weights if scale == 1 else weights * scale


def _sequences(table: Table, roles: Roles, role: str, weights: Floats | None) -> Ints | None:
    """Each row's sequence or subject, which shares one weight."""
    sequence = series_of(table, roles.playing[role], role) if role in roles.playing else None
    if weights is not None:
        reason = f"differs from its {role}'s first weight; a weight repeats a whole {role}"
        differs = _differs(weights, np.zeros(len(table), np.intp) if sequence is None else sequence)
        refuse(table, roles.playing["row_weights"], differs, reason, "row_weights")
    return sequence


def _differs(values: Floats, sequence: Ints) -> Flags:
    """From the first value in the same sequence. A missing cell differs from nothing."""
    seen = np.flatnonzero(~np.isnan(values))[::-1]
    firsts = np.full(sequence.max() + 1, np.nan)
    firsts[sequence[seen]] = values[seen]  # the last one written stays
    return np.abs(values - firsts[sequence]) > 0


def _check_subjects(table: Table, roles: Roles, subjects: Ints) -> None:
    """What decides a subject's group must be the same on all its rows."""
    deciding = [("covariates", column) for column in roles.covariates]
    deciding += [("labels", roles.playing["labels"])] if "labels" in roles.playing else []
    for option, column in deciding:
        reason = (
            "differs from its subject's first row, but a subject has one group; "
            f"leave the column out of {flag(option)}, or leave out --subject"
        )
        refuse(table, column, _differs(column.values, subjects), reason, option)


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


def _numbers(table: Table, columns: Sequence[Column], known: Levels) -> list[Coded]:
    return [(numbers(table, column, "columns"), ()) for column in columns]


def _levels(table: Table, columns: Sequence[Column], known: Levels) -> list[Coded]:
    as_names(table, columns)  # kept for `coded`, so that the source is gone through only once
    return [coded(table, column, known.get(column.name)) for column in columns]


def _by_kind(table: Table, columns: Sequence[Column], known: Levels, roles: Roles) -> list[Coded]:
    kinds = roles.options.kind or {}
    levelled = [each for each in columns if Kind.named(kinds[each.name]).cells == "level"]
    done = dict(zip(levelled, _levels(table, levelled, known), strict=True))
    return [done.get(each) or (numbers(table, each, "kind"), ()) for each in columns]


def _modelled(table: Table, spec: ModelSpec, roles: Roles, known: Levels) -> Data:
    columns = list(map(sound, roles.modelled))
    if spec.coding == "predictor":
        return predictors(table, columns, known, roles.applying, "columns")
    coder = CODERS.get(spec.coding, _numbers)
    found = (partial(_by_kind, roles=roles) if roles.options.kind else coder)(table, columns, known)
    names = tuple(column.name for column in columns)
    levels = {name: own for name, (_, own) in zip(names, found, strict=True) if own}
    return Data(names, _stacked([values for values, _ in found]), levels=levels)


CODERS = {"level": _levels, "answer": answers, "rating": ratings}
_ROLE_CODERS = {("target", "outcome"): outcomes, ("event", "amount"): events}


def select(table: Table, spec: ModelSpec, roles: Roles, known: Levels) -> Data:
    """`known` holds, by column, the levels and labels of a fit that is being applied."""
    options, modelled = roles.options, _modelled(table, spec, roles, known)
    arrays, levels, playing = [*modelled.values], dict(modelled.levels), {}
    for role in (role for role in CELL_ROLES if getattr(options, role)):
        if (player := roles.playing.get(role)) is None:  # given as one number
            player = Column(role, np.full(len(table), float(getattr(options, role))))
        playing[role], coder = player.name, _ROLE_CODERS.get((role, spec.cells), plain)
        cells, own = coder(table, sound(player), known.get(player.name), role)
        arrays.append(cells)
        levels |= {player.name: own} if own else {}
    values, weights = _stacked(arrays) if playing else modelled.values, row_weights(table, roles)
    sequence = steps = labels = covariates = None
    label_names: tuple[str, ...] = ()
    usable: Flags = np.ones(len(table), bool)
    if spec.structure.chained:  # an empty row is still a step in time
        sequence, steps = _sequences(table, roles, "sequence", weights), roles.steps
    else:
        usable = _informative(values, len(modelled.columns), roles)
    if options.subject and (sequence := _sequences(table, roles, "subject", weights)) is not None:
        _check_subjects(table, roles, sequence)
    if roles.covariates:
        covariates = predictors(table, roles.covariates, known, roles.applying, "covariates")
        usable &= ~np.isnan(covariates.values).any(0)
        levels |= covariates.levels
    if not usable.all():
        weights = usable * (1.0 if weights is None else weights)
    if labelling := roles.playing.get("labels"):
        codes, label_names = coded(table, labelling, known.get(labelling.name))
        labels = np.nan_to_num(codes, nan=-1).astype(np.intp) if label_names else None
    return replace(
        Data(modelled.columns, values, playing, weights, levels, labels, label_names, sequence),
        row_number=table.row_number,
        left_out=np.flatnonzero(~usable),
        kinds=options.kind or {},
        covariates=covariates,
        zero_inflated=options.zero_inflated,
        steps=steps,
        nonnegative=roles.preparation.nonnegative,
    )
