"""What mixtures and hidden Markov models have in common: k groups of one family."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np

from emtui.arrays import Floats, Ints
from emtui.data import Data
from emtui.engine.model import Inference, Model
from emtui.engine.params import reordered
from emtui.engine.spaces import Params
from emtui.errors import Notice
from emtui.families.family import Family
from emtui.models import batches
from emtui.text import counted, listed
from emtui.views import letter

_EMPTY = 0.1  # rows' worth of shares
_ALIKE = 0.02  # typical difference in a row's log density


class Grouped(Model):
    noun = "group"

    def __init__(self, family: Family, data: Data, k: int) -> None:
        self.family, self.data, self.k = family, data, k
        self.weight = data.weight
        self.labelled = data.labels is not None
        labels = data.used.labels
        self.one_peak = k == 1 or (labels is not None and bool(labels.min() >= 0))

    def log_densities(self, params: Params, values: Floats, offsets: Floats) -> Floats:
        """log p(row | group) + offset, groups x rows, without the family's constant."""
        kernel = self.family.kernel(params, offsets)
        scores = np.empty((self.k, values.shape[1]))
        with np.errstate(all="ignore"):
            for rows in batches.spans(self.family, values.shape[1], self.k):
                scores[:, rows] = kernel.log_density(
                    kernel.prepare(self.family.pack(values[:, rows]))
                )
        return scores

    def _inference(self, params: Params, values: Floats, shares: Floats, labels: Ints) -> Inference:
        if not self.data.has_holes:
            return Inference(shares.T, labels)
        missing = np.isnan(values)
        filled, spread = np.full((2, *values.shape), np.nan)
        incomplete = np.flatnonzero(missing.any(0))
        for span in batches.spans(self.family, len(incomplete), self.k):
            rows = incomplete[span]
            parts = self.family.fill(params, values[:, rows], shares[:, rows])
            for whole, part in zip((filled, spread), parts, strict=True):
                whole[: len(part), rows] = np.where(missing[: len(part), rows], part, np.nan)
        return Inference(shares.T, labels, {}, filled, spread)

    def hidden(self, params: Params, count: int, rng: np.random.Generator) -> Ints:
        """Draw the groups of `count` new rows."""
        raise NotImplementedError

    def draw(self, params: Params, count: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
        """New values from the model, and the group that made each row."""
        used, groups = self.data.used.values, self.hidden(params, count, rng)
        like = used[:, rng.integers(used.shape[1], size=count)]
        return self.family.draw(params, groups, like, rng), groups

    def defaults(self) -> Params:
        neutral = self.family.neutral()
        return {block.name: neutral[block.name] for block in self.family.blocks[1:]}

    def arranged(self, params: Params, by: Params) -> Params:
        return reordered(self.blocks, params, np.argsort(self.family.rank(by), kind="stable"))

    def collapsed(self, params: Params, statistics: Any) -> Collection[int]:
        return self.family.collapsed(params, self.sizes(statistics) / self.row_weight)

    @property
    def row_weight(self) -> float:
        """What one row is worth: 1, or less where weights are fractions."""
        return min(1.0, self.weight / len(self.data.used))

    @cached_property
    def _surveyed(self) -> Data:
        used = self.data.used
        return used.take(np.arange(0, len(used), 1 + len(used) // 5000))

    def notices(self, params: Params, statistics: Any, fixed: Collection[str]) -> list[Notice]:
        sizes, noun = self.sizes(statistics), self.noun.capitalize()
        row = self.row_weight
        collapsed, empty = self.collapsed(params, statistics), sizes < _EMPTY * row
        notices = [*self.family.notices(params), *self._equal_groups(params, ~empty)]
        for group, size in enumerate(sizes):
            name = f"{noun} {letter(group)}"
            if empty[group]:
                notices.append(
                    Notice("empty-group", f"{name} is empty. Lower k, or try a new start.")
                )
            elif group in collapsed:
                message = (
                    f"{name} has collapsed onto {self._members(params, group)}: its variance is at "
                    "or near the floor, so log L is inflated. Check those rows, or lower k."
                )
                notices.append(Notice("collapse", message))
            elif size < self.family.least_rows * row and not self.labelled:
                message = (
                    f"{name} has too little data to trust: {self._members(params, group)}. "
                    "Lower k, choose a simpler model, or add rows."
                )
                notices.append(Notice("too-little-data", message))
        return notices

    def _members(self, params: Params, group: int) -> str:
        rows = np.flatnonzero(self.infer(params).labels == group)
        if self.data.weights is not None:
            rows = rows[self.data.weights[rows] > 0]
        numbers = listed([self.data.row_number(row) for row in rows[:5]], 5)
        if len(rows) > 5:
            return f"{counted(len(rows), 'row')} (first {numbers})"
        return f"row{'s' * (len(rows) > 1)} {numbers}" if len(rows) else "parts of a few rows"

    def _equal_groups(self, params: Params, occupied: Any) -> list[Notice]:
        if self.labelled or self.k > 100:
            return []
        scores = self.log_densities(params, self._surveyed.values, np.zeros(self.k))
        shares = scores.copy()
        batches.soft_shares(shares, self._surveyed.weights)
        notices, unclaimed = [], occupied.copy()
        for group in range(self.k):
            if unclaimed[group]:
                both = shares + shares[group] + 1e-300
                gaps = np.average(np.abs(scores - scores[group]).clip(max=1e3), 1, both)
                twins = unclaimed & (gaps < _ALIKE) & self._interchangeable(params, group)
                unclaimed &= ~twins
                if twins.sum() > 1:
                    names = listed(map(letter, np.flatnonzero(twins).tolist()))
                    message = (
                        f"{self.noun.capitalize()}s {names} are equal, and EM cannot separate "
                        "them. Try a new start with unequal values, or lower k."
                    )
                    notices.append(Notice("equal-groups", message))
        return notices

    def _interchangeable(self, params: Params, group: int) -> Any:
        """Which groups differ from this one in nothing but what they emit."""
        return True
