"""What mixtures and hidden Markov models have in common: k groups of one family."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from emtui.arrays import Flags, Floats, Ints
from emtui.data import Data
from emtui.engine.model import Inference, Model
from emtui.engine.parallel import arithmetic
from emtui.engine.params import reordered
from emtui.engine.spaces import Params
from emtui.errors import Notice
from emtui.families.family import Family
from emtui.models import batches
from emtui.text import counted, listed
from emtui.views import letter

_MOST_NAMED = 3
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
        with arithmetic():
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
        sizes = self.sizes(statistics)
        row = self.row_weight
        collapsed, empty = self.collapsed(params, statistics), sizes < _EMPTY * row
        notices = [*self.family.notices(params), *self._equal_groups(params, ~empty)]
        few = (sizes < self.family.least_rows * row) & ~empty & (not self.labelled)
        few[list(collapsed)] = False
        if empty.any():
            message = f"{self._named(np.flatnonzero(empty))}: empty. Lower k, or try a new start."
            notices.append(Notice("empty-group", message))
        if not (collapsed or few.any()):
            return notices
        members = self.infer(params).labels
        assert members is not None
        if self.data.weights is not None:
            members = np.where(self.data.weights > 0, members, -1)
        for group in list(collapsed)[:_MOST_NAMED]:
            notices.append(
                Notice("collapse", self._collapse(group, np.flatnonzero(members == group)))
            )
        if others := list(collapsed)[_MOST_NAMED:]:
            notices.append(Notice("collapse", f"{self._named(others)}: collapsed too. Lower k."))
        if few.any():
            rows = self._rows_named(np.flatnonzero(few[members] & (members >= 0)))
            message = (
                f"{self._named(np.flatnonzero(few))}: too little data to trust, only {rows}. "
                "Lower k, choose a simpler model, or add rows."
            )
            notices.append(Notice("too-little-data", message))
        return notices

    def _named(self, groups: Sequence[int] | Ints) -> str:
        letters = listed(letter(int(group)) for group in groups)
        return f"{self.noun.capitalize()}{'s' * (len(groups) > 1)} {letters}"

    def _rows_named(self, rows: Ints) -> str:
        numbers = listed(map(self.data.row_number, rows[:5].tolist()), 5)
        if len(rows) > 5:
            return f"{counted(len(rows), 'row')} (first {numbers})"
        return f"row{'s' * (len(rows) > 1)} {numbers}" if len(rows) else "parts of a few rows"

    def _collapse(self, group: int, rows: Ints) -> str:
        cause, remedy = "its variance is at or near the floor", "Check those rows, or lower k"
        if len(rows) > 1:
            values = self.data.values[:, rows]
            low, high = np.fmin.reduce(values, 1), np.fmax.reduce(values, 1)
            shared = np.flatnonzero(low == high)
            if len(shared):
                cells = listed((f"{self.data.names[at]} = {low[at]:g}" for at in shared), 3)
                cause = f"all have {cells}"
                remedy = "Leave out such a column or those rows, or lower k"
            elif len(rows) <= len(self.data.columns):
                cause = f"they are too few for {len(self.data.columns)} columns"
                remedy = "Use fewer columns, a simpler --covariance, or a lower k"
        onto = f"{self._named([group])} has collapsed onto {self._rows_named(rows)}"
        return f"{onto}: {cause}, so log L is inflated. {remedy}."

    def _equal_groups(self, params: Params, occupied: Flags) -> list[Notice]:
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
                    message = (
                        f"{self._named(np.flatnonzero(twins))} are equal, and EM cannot separate "
                        "them. Try a new start with unequal values, or lower k."
                    )
                    notices.append(Notice("equal-groups", message))
        return notices

    def _interchangeable(self, params: Params, group: int) -> Flags | bool:
        """Which groups differ from this one in nothing but what they emit."""
        return True
