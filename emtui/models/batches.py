"""Rows cut into blocks that stay in cache, and shared among groups."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from emtui.core.arrays import AnyFloats, Floats, Ints
from emtui.core.data import Data
from emtui.engine.spaces import log
from emtui.families.family import Family

_NUMBERS_IN_CACHE = 400_000  # batches this large measured quickest; smaller ones pay for calls
_SMALL_PRODUCT = 1_000_000  # multiplications, up to which OpenBLAS skips repacking its operands
# Packed rows are kept if they are about the data's size or take no more bytes than this.
_KEPT_IF_CHEAP, _KEPT_IF_DEAR = 25e6, 250e6
_NUMBERS_IN_STACK, _MOST_STACKED = 130_000, 200
_CALLS, _EACH_START = 1.2e-4, 4e-6  # seconds a pass, measured
_MANY = 2000  # numbers, from which a call that makes exp quicker pays for itself
_RULED_OUT = -1e300  # finite, so that 0 x its log density is 0
_NEGLIGIBLE, _NEGLIGIBLE_SINGLE = -650.0, -70.0  # exp underflows from −708, or from −87


@dataclass(frozen=True, eq=False)
class Batch:
    rows: slice
    packed: Callable[[], Any]


def spans(family: Family, n: int, k: int) -> list[slice]:
    size = max(256, _NUMBERS_IN_CACHE // (family.work + k + 2))
    if (quick := _SMALL_PRODUCT // (k * family.width)) > 4000:
        size = min(size, quick)
    size = -(-n // (1 + n // size)) or 1  # evened out
    return [slice(first, first + size) for first in range(0, n, size)]


def cost(family: Family, data: Data, k: int) -> tuple[float, float]:
    """Rough seconds for a pass: those that a stack of starts shares, and those of each start."""
    a_row = 1e-9 * (2 + 3.5 * k + 0.2 * family.work + 0.12 * k * max(family.terms, family.width))
    missing = 2.8 if data.has_missing and not family.discrete else 1
    return _CALLS + family.calls, (_EACH_START + family.overhead + len(data) * a_row) * missing


def most_starts(family: Family, n: int, k: int) -> int:
    parameters = sum(block.count for block in family.blocks)
    a_row = k + (family.work - family.width) // 4  # what each start keeps beside the packed rows
    return max(1, min(_MOST_STACKED, _NUMBERS_IN_STACK // (n * a_row + 20 * parameters)))


def cut(family: Family, values: Floats, rows: list[slice], dear: bool) -> list[Batch]:
    """`dear` says that packing the rows again on each pass would cost much."""
    most = _KEPT_IF_DEAR if dear or family.dear or family.discrete else _KEPT_IF_CHEAP
    kept = family.width <= len(values) + 2 or 8 * family.width * values.shape[1] <= most

    def batch(rows: slice) -> Batch:
        if not kept:
            return Batch(rows, lambda: family.pack(values[:, rows]))
        packed = family.pack(values[:, rows])
        return Batch(rows, lambda: packed)

    return list(map(batch, rows))


def constant_total(family: Family, data: Data) -> float:
    constants = family.constant(data.values)
    if constants is None:
        return 0.0
    return float(constants.sum() if data.weights is None else constants @ data.weights)


def mask_by_labels(scores: Floats, labels: Ints) -> None:
    """Rule out every other group for rows with a known label."""
    scores[..., (labels >= 0) & (labels != np.arange(scores.shape[-2])[:, None])] = _RULED_OUT


def ceiling(scores: Floats) -> Floats:
    """1 x rows: a shade over each row's best score.

    The C library's exp takes a branch of its own at 0, and mispredicting it doubles a pass.
    """
    top = np.maximum.reduce(scores, -2, keepdims=True)
    if scores.size > _MANY:
        top += 1e-6
    return top


def exponentiate(logs: AnyFloats, out: AnyFloats) -> None:
    """exp, which takes eight times as long wherever it underflows, as for groups far apart."""
    negligible = _NEGLIGIBLE if logs.itemsize == 8 else _NEGLIGIBLE_SINGLE
    if logs.size > _MANY and logs.min() < negligible:
        np.exp(logs.clip(negligible, 0, out=logs), out=out)
        out -= np.exp(logs.dtype.type(negligible))  # so that what is ruled out is exactly zero
    else:
        np.exp(logs, out=out)


def soft_responsibilities(scores: Floats, weights: Floats | None, single: bool = False) -> Floats:
    """Bayes' rule, in place: log p(row, group) becomes weight x p(group | row).

    Returns log p(row). Without AVX-512, exp and log are five times as quick in `single` precision.
    Only differences from a row's best group go through it, so no digits cancel.
    """
    top = ceiling(scores)
    scores -= top
    odds: AnyFloats = scores.astype(np.float32) if single else scores
    exponentiate(odds, odds)
    totals = np.add.reduce(odds, -2, keepdims=True)
    odds *= 1 / totals if single or weights is None else weights / totals
    if single:
        np.copyto(scores, odds)
        if weights is not None:
            scores *= weights
    top += np.log(totals, out=totals)
    return top[..., 0, :]


def hard_responsibilities(scores: Floats, weights: Floats | None) -> Floats:
    """The same, but the likeliest group takes the whole row, and its log joint is returned."""
    top = np.maximum.reduce(scores, -2, keepdims=True)
    won = scores == top
    if np.count_nonzero(won) > top.size:  # a tie goes to the first
        won = won.argmax(-2, keepdims=True) == np.arange(scores.shape[-2])[:, None]
    np.copyto(scores, won.view(np.int8))  # quicker to convert than booleans
    if weights is not None:
        scores *= weights
    return top[..., 0, :]


def doubts(responsibilities: Floats) -> Floats:
    """The terms of `Model.doubts`, 3 x members."""
    entropies = -np.einsum("gn,gn->n", responsibilities, log(responsibilities))
    return np.array([np.ones(len(entropies)), -log(responsibilities.max(0)), entropies])


def likeliest(responsibilities: Floats) -> Ints:
    """`argmax(0)`, which is slow across a few long rows."""
    if len(responsibilities) > 20:
        return responsibilities.argmax(0)
    top = np.maximum.reduce(responsibilities)
    labels, behind = np.zeros(len(top), np.int8), np.ones(len(top), bool)
    for group in responsibilities[:-1]:
        behind &= group < top
        labels += behind.view(np.int8)
    return labels.astype(np.intp)


def distinct(data: Data) -> Data:
    """Rows of small whole numbers, with repeats folded into weights where that pays."""
    if (found := kinds(data)) is None:
        return data
    return replace(data.take(found[0]), weights=np.bincount(found[1], data.weights) * 1.0)


def kinds(data: Data) -> tuple[Ints, Ints] | None:
    """A row of each kind, and each row's kind. None if nearly all differ."""
    return data.derived("kinds of row", lambda: _kinds(data))


def _kinds(data: Data) -> tuple[Ints, Ints] | None:
    keys, possible = np.zeros(len(data), np.int64), 1
    for column in data.values if data.labels is None else [*data.values, data.labels]:
        codes = np.nan_to_num(column + 1).astype(np.int64)
        levels = int(codes.max(initial=0)) + 1
        if possible * levels >= 2**62:
            seen, keys = np.unique(keys, return_inverse=True)
            possible = len(seen)
            if 2 * possible > len(data) or possible * levels >= 2**62:
                return None
        keys, possible = keys * levels + codes, possible * levels
    if possible > len(data):
        keys = np.unique(keys, return_inverse=True)[1]
    examples = np.full(keys.max(initial=0) + 1, -1)
    examples[keys] = np.arange(len(data))
    return examples[examples >= 0], ((examples >= 0).cumsum() - 1)[keys]
