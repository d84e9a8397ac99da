"""What can go wrong with a fit's groups, each named with its rows and a remedy."""

from collections.abc import Collection, Iterator, Sequence
from typing import Protocol

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.text import counted, listed
from emtui.core.views import letter
from emtui.engine.model import Model
from emtui.engine.spaces import Params
from emtui.families.family import Family
from emtui.models import batches

EMPTY = 0.1  # rows' worth of responsibility
_ALIKE = 0.02  # typical difference in a row's log density
_MOST_NAMED = 3


class HasGroups(Model, Protocol):
    family: Family
    data: Data
    noun: str

    @property
    def surveyed(self) -> Data: ...

    def log_densities(self, params: Params, values: Floats, offsets: Floats) -> Floats: ...

    def interchangeable(self, params: Params, group: int) -> Flags | bool: ...


def group_notices(
    model: HasGroups, params: Params, sizes: Floats, collapsed: Collection[int]
) -> Iterator[Notice]:
    """`sizes` is in rows."""
    empty = sizes < EMPTY
    yield from _equal_groups(model, params, ~empty)
    if empty.any():
        message = f"{_named(model, np.flatnonzero(empty))}: empty. Lower k, or try a new start."
        yield Notice("empty-group", message)
    few = (sizes < model.family.least_rows) & ~empty & (not model.labelled)
    few[list(collapsed)] = False
    if not (collapsed or few.any()):
        return
    members = np.asarray(model.infer(params).labels)
    if model.data.weights is not None:
        members = np.where(model.data.weights > 0, members, -1)
    for group in list(collapsed)[:_MOST_NAMED]:
        rows = np.flatnonzero(members == group)
        onto = f"{_named(model, [group])} has collapsed onto {_rows_named(model.data, rows)}"
        yield Notice("collapse", f"{onto}: {_why_collapsed(model.data, rows)}.")
    if others := list(collapsed)[_MOST_NAMED:]:
        yield Notice("collapse", f"{_named(model, others)}: collapsed too. Lower k.")
    if few.any():
        only = _rows_named(model.data, np.flatnonzero(np.isin(members, np.flatnonzero(few))))
        message = (
            f"{_named(model, np.flatnonzero(few))}: too little data to trust, only {only}. "
            "Lower k, choose a simpler model, or add rows."
        )
        yield Notice("too-little-data", message)


def _named(model: HasGroups, groups: Sequence[int] | Ints) -> str:
    letters = listed(letter(int(group)) for group in groups)
    return f"{model.noun.capitalize()}{'s' * (len(groups) > 1)} {letters}"


def _rows_named(data: Data, rows: Ints) -> str:
    numbers = listed(map(data.row_number, rows[:5].tolist()), 5)
    if len(rows) > 5:
        return f"{counted(len(rows), 'row')} (first {numbers})"
    return f"row{'s' * (len(rows) > 1)} {numbers}" if len(rows) else "parts of a few rows"


def _why_collapsed(data: Data, rows: Ints) -> str:
    cause, remedy = "its variance is at or near the floor", "Check those rows, or lower k"
    if len(rows) > 1:
        values = data.values[:, rows]
        low, high = np.fmin.reduce(values, 1), np.fmax.reduce(values, 1)
        if len(shared := np.flatnonzero(low == high)):
            cause = "all have " + listed((f"{data.names[at]} = {low[at]:g}" for at in shared), 3)
            remedy = "Leave out such a column or those rows, or lower k"
        elif len(rows) <= len(data.columns):
            cause = f"they are too few for {len(data.columns)} columns"
            remedy = "Use fewer columns, a simpler --covariance, or a lower k"
    return f"{cause}, so log L is inflated. {remedy}"


def _equal_groups(model: HasGroups, params: Params, occupied: Flags) -> Iterator[Notice]:
    if model.labelled or model.k > 100:
        return
    scores = model.log_densities(params, model.surveyed.values, np.zeros(model.k))
    responsibilities, unclaimed = scores.copy(), occupied.copy()
    batches.soft_responsibilities(responsibilities, model.surveyed.weights)
    for group in range(model.k):
        if unclaimed[group]:
            both = responsibilities + responsibilities[group] + 1e-300
            gaps = np.average(np.abs(scores - scores[group]).clip(max=1e3), 1, both)
            twins = unclaimed & (gaps < _ALIKE) & model.interchangeable(params, group)
            unclaimed &= ~twins
            if twins.sum() > 1:
                message = (
                    f"{_named(model, np.flatnonzero(twins))} are equal, and EM cannot separate "
                    "them. Try a new start with unequal values, or lower k."
                )
                yield Notice("equal-groups", message)


def outlier_notices(model: HasGroups, params: Params) -> Iterator[Notice]:
    """Rows far less likely than the rest of their group: one is enough to stretch it."""
    data, level = model.data, np.full(model.k, -np.inf)
    scores = model.log_densities(params, model.surveyed.values, np.zeros(model.k))
    nearest = scores.argmax(0)
    for group in range(model.k):
        if len(own := np.sort(scores[group, nearest == group])) >= 10:
            low, middle = own[len(own) // 10], own[len(own) // 2]
            level[group] = middle - max(30, 12 * (middle - low))
    found = []
    for span in batches.spans(model.family, len(data), model.k):
        scores = model.log_densities(params, data.values[:, span], np.zeros(model.k))
        best = np.maximum.reduce(scores)
        rows = np.flatnonzero(best < level.max())
        found.append(span.start + rows[best[rows] < level[scores[:, rows].argmax(0)]])
    rows = np.concatenate(found)
    if len(rows := rows if data.weights is None else rows[data.weights[rows] > 0]):
        message = (
            f"Far outside every {model.noun}, and enough to distort the fit: "
            f"{_rows_named(data, rows)}. Check for errors, leave such rows out, or raise k."
        )
        yield Notice("outlier", message)
