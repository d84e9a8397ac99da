"""Mixtures in which more than one set of weights decides who belongs where.

A member is what has a group: a row, or a subject with all its rows. Covariates give each member
weights of its own, and a zero class stands beside the family's groups.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.engine import parallel
from emtui.engine.model import Inference
from emtui.engine.parallel import arithmetic
from emtui.engine.spaces import Params
from emtui.families.family import Family, with_mass
from emtui.families.numerical import Kept
from emtui.models import batches
from emtui.models.covariates import Covariates
from emtui.models.mixing import Mixing
from emtui.models.mixture import Assignment, Mixture
from emtui.models.starts.partitions import Random
from emtui.models.zero_class import ZeroClass

_LEAST_SUBJECTS = 500  # in a sample
_NEVER = -1e30  # a log probability that is still finite in single precision


def mixture(family: Family, data: Data, k: int, e_step: str = "exact") -> Mixture:
    plain = data.covariates is None and data.sequence is None and not data.zero_inflated
    return (Mixture if plain else Membership)(family, data, k, e_step)


class Statistics(NamedTuple):
    rows: Any  # the family's
    members: Kept  # each kind of member's covariates, with Σ responsibility
    sizes: Floats  # in rows, and with the zero class


def _all_zero(data: Data) -> Flags:
    return ~np.logical_or.reduce(data.values[data.explained] > 0)


def _changes(keys: Floats | Ints) -> Ints:
    """Where each run of equal columns begins."""
    return np.flatnonzero(np.append(True, (keys[:, 1:] != keys[:, :-1]).any(0)))


class _Members:
    """Of some rows, among which each subject's lie together."""

    def __init__(self, rows: Data, mixing: Mixing) -> None:
        self._labels, n = rows.labels, len(rows)
        self._zero = np.where(_all_zero(rows), 0, _NEVER) if rows.zero_inflated else None
        self._firsts = None if rows.sequence is None else _changes(rows.sequence[None])
        firsts = np.arange(n) if self._firsts is None else self._firsts
        self._lengths = np.diff(firsts, append=n)
        self._left_out = rows.left_out
        self.weights = None if rows.weights is None else rows.weights[firsts]
        covariates = np.zeros((0, n)) if rows.covariates is None else rows.covariates.values
        # Neighbours with the same covariates are one kind of member.
        self._kinds = _changes(covariates := np.fmax.reduceat(covariates, firsts, 1))
        self._design = mixing.design(covariates[:, self._kinds])
        self._repeats, self._mixing = np.diff(self._kinds, append=len(firsts)), mixing

    def log_joint(self, params: Params, scores: Floats) -> Floats:
        """log p(member, class), from log p(row | group)."""
        scores = self._by_class(scores)
        if self._firsts is not None:
            scores = np.add.reduceat(scores, self._firsts, -1)
        scores += self._log_prior(params)
        return scores

    def _by_class(self, scores: Floats) -> Floats:
        if self._zero is not None:
            scores = np.concatenate([scores, self._zero + np.zeros_like(scores[..., :1, :])], -2)
        if self._labels is not None:
            batches.mask_by_labels(scores, self._labels)
        if self._firsts is not None:  # such a row tells nothing of its subject
            scores[..., self._left_out] = 0
        return scores

    def _log_prior(self, params: Params) -> Floats:
        prior = self._mixing.log_prior(params, self._design)
        return prior if prior.shape[-1] == 1 else prior.repeat(self._repeats, -1)

    def drawn(self, params: Params, rng: Random) -> Ints:
        """A class for each row, as its member draws one."""
        below = np.exp(self._log_prior(params)).cumsum(0)[:-1]
        return (below < rng.random(len(self._lengths))).sum(0).repeat(self._lengths)

    def log_density(self, params: Params, scores: Floats) -> Floats:
        """log p(row | its subject's earlier rows), from log p(row | group)."""
        scores = self._by_class(scores.copy())
        if self._firsts is None:
            return batches.soft_responsibilities(scores + self._log_prior(params), None)
        scores[:, self._firsts] += self._log_prior(params)
        # Running sums by doubling, since one sum over all subjects would lose their digits.
        earlier, reach = np.arange(scores.shape[1]) - self._firsts.repeat(self._lengths), 1
        while reach < self._lengths.max():
            scores[:, reach:] += np.where(earlier[reach:] >= reach, scores[:, :-reach], 0)
            reach *= 2
        so_far = batches.soft_responsibilities(scores, None)
        return np.where(earlier > 0, np.diff(so_far, prepend=0), so_far)

    def by_row(self, responsibilities: Floats) -> Floats:
        same = self._firsts is None
        return responsibilities if same else responsibilities.repeat(self._lengths, -1)

    def kept(self, responsibilities: Floats) -> Kept:
        by_kind = np.add.reduceat(responsibilities, self._kinds, -1)
        return Kept(by_kind.sum(-1), [(self._design, by_kind)])


class Membership(Mixture):
    def __init__(self, family: Family, data: Data, k: int, e_step: str = "exact") -> None:
        super().__init__(family, data, k, e_step)
        self.rows_independent = data.sequence is None
        self.further_groups = ("zero",) * data.zero_inflated
        self._members = {
            batch: _Members(self._rows.take(np.arange(len(self._rows))[batch.rows]), self.mixing)
            for batch in self._batches
        }
        if data.covariates is not None:  # their M step iterates
            kinds = len(_changes(self._rows.covariates.values)) if self._rows.covariates else 0
            size = k * (1 + len(data.covariates.columns))
            self._cost = self._cost[0] + 4e-4, self._cost[1] + kinds * size * (3e-8 + 3e-10 * size)
            self.most_starts = max(1, min(self.most_starts, 400_000 // (kinds * size or 1)))
            self._allow(len(self._rows))

    def _arranged_rows(self) -> Data:
        """By covariates, and each subject's together."""
        rows = self.data.used
        keys = [*([] if rows.sequence is None else [rows.sequence])]
        keys += [] if rows.covariates is None else [*rows.covariates.values]
        return rows.take(np.lexsort(keys)) if keys and len(rows) else super()._arranged_rows()

    def _spans(self) -> list[slice]:
        """No batch ends inside a subject."""
        spans, subjects = super()._spans(), self._rows.sequence
        if subjects is None or not spans:
            return spans
        firsts = _changes(subjects[None])
        cuts = np.unique(
            firsts[firsts.searchsorted([x.start for x in spans], "right") - 1]
        ).tolist()
        return list(map(slice, cuts, [*cuts[1:], len(subjects)], strict=True))

    def _mixing(self) -> Mixing:
        data, k = self.data, self.k
        groups = super()._mixing() if data.covariates is None else Covariates(k, data.covariates)
        if not data.zero_inflated:
            return groups
        zeros = _all_zero(data) * (1 if data.weights is None else data.weights)
        return ZeroClass(groups, k, float(zeros.sum()) / (data.weight or 1))

    def _pass(self, params: Params, assign: Assignment, summing: bool) -> tuple[float, Any]:
        starts = params[self.blocks[0].name].shape[:-1]
        kernel = self.family.kernel(params, np.zeros((*starts, self.k)))

        def summed(batch: batches.Batch) -> parallel.Sums:
            prepared, members = kernel.prepare(batch.packed()), self._members[batch]
            responsibilities = members.log_joint(params, kernel.log_density(prepared))
            scores = assign(responsibilities, members.weights)
            score = scores.sum(-1) if members.weights is None else scores @ members.weights
            if not summing:
                return (score,)
            by_row = members.by_row(responsibilities)
            sums = kernel.sums(prepared, by_row[..., : self.k, :])
            return score, sums, members.kept(responsibilities), by_row.sum(-1)

        score, *sums = parallel.total(summed, self._batches)
        found = Statistics(kernel.statistics(sums[0]), *sums[1:]) if summing else None
        return score + self._constant, found

    def m_step(self, statistics: Statistics, params: Params, fixed: Collection[str]) -> Params:
        return {
            **params,
            **self.mixing.fit(statistics.members, params, fixed, self._single),
            **self.family.m_step(statistics.rows, params, fixed),
        }

    def q_function(self, statistics: Statistics, params: Params) -> float:
        prior = self.mixing.q_function(statistics.members, params)
        return prior + self.family.q_function(statistics.rows, params)

    def _of_family(self, statistics: Statistics) -> Any:
        return statistics.rows

    def sizes(self, statistics: Statistics) -> Floats:
        return statistics.sizes

    def members(self, statistics: Statistics) -> Floats:
        return statistics.members.sizes

    @cached_property
    def _by_subject(self) -> Ints:
        return self.data.series()[0]

    def infer(self, params: Params, rows: Ints | None = None, filling: bool = True) -> Inference:
        """With subjects, a few rows cost as much as all."""
        chosen = np.arange(len(self.data)) if rows is None else rows
        order = chosen if self.rows_independent else self._by_subject
        if not len(order):
            return Inference(np.zeros((0, self.classes)), order)
        members = _Members(data := self.data.take(order), self.mixing)
        with arithmetic():
            scores = self.log_densities(params, data.values, np.zeros(self.k))
            logs = members.log_density(params, scores)
            self._assign(scores := members.log_joint(params, scores), None)
        found = members.by_row(scores)
        if not self.rows_independent:
            places = np.argsort(order)[chosen]
            found, logs, data = found[:, places], logs[places], self.data.take(chosen)
        return self._inference(params, data, found, batches.likeliest(found), logs, filling)

    def _filled(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        groups = responsibilities[: self.k] + 1e-300
        filled, spread = super()._filled(params, values, groups / groups.sum(0))
        zero = responsibilities[self.k :]
        return with_mass(filled, spread, 0, zero[0]) if len(zero) else (filled, spread)

    def hidden_again(self, params: Params, rng: Random) -> Ints:
        order = self._by_subject
        return _Members(self.data.take(order), self.mixing).drawn(params, rng)[np.argsort(order)]

    def draw(self, params: Params, count: int, rng: Random) -> tuple[Floats, Ints]:
        """Rows that stand alone, at the average weights."""
        values, groups = super().draw(params, count, rng)
        zero = rng.random(count) > np.exp(self.mixing.log_weights(params)).sum()
        values[self.data.explained, zero] = 0
        return values, np.where(zero, self.k, groups)

    def notices(self, params: Params, statistics: Any, fixed: Collection[str]) -> list[Notice]:
        return [*self.mixing.notices(params), *super().notices(params, statistics, fixed)]

    @property
    def outcomes(self) -> float:
        alone = self.rows_independent and self.data.covariates is None
        return super().outcomes if alone else np.inf

    def sample(self, rng: Random, times: int = 1) -> Mixture:
        if (subjects := self._rows.sequence) is None:
            return super().sample(rng, times)
        rows, count = self._rows, len(_changes(subjects[None]))
        share = times * max(self._sample_size / len(rows), _LEAST_SUBJECTS / count)
        if share > 1 / 3:
            return self
        some = rows.take(np.flatnonzero((rng.random(int(subjects.max()) + 1) < share)[subjects]))
        weights = np.ones(len(some)) if some.weights is None else some.weights
        some = replace(some, weights=weights * (self.weight / some.weight))
        return self.on_rows(some, len(rows) / len(some))
