"""Each row comes from one of k groups, or components: p(row) = Σ weight x p(row | group)."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import Update
from emtui.engine import parallel
from emtui.engine.model import Expectation, Inference
from emtui.engine.parallel import arithmetic
from emtui.engine.spaces import Params
from emtui.engine.stacks import unstacked
from emtui.families.family import Family
from emtui.models import batches
from emtui.models.grouped import Grouped
from emtui.models.mixing import FreeWeights, KnownWeights, Mixing
from emtui.models.starts.partitions import Random
from emtui.models.starts.sampling import weighted_sample
from emtui.models.starts.starter import Starter, softened

Assignment = Callable[[Floats, Floats | None], Floats]

_LEAST_SAMPLE = 5000  # rows, of which a group of 1% still has 50


class Mixture(Grouped):
    def __init__(self, family: Family, data: Data, k: int, e_step: str = "exact") -> None:
        super().__init__(family, data, k)
        self._e_step, hard = e_step, e_step == "hard"
        self._assign: Assignment = (
            batches.hard_responsibilities if hard else batches.soft_responsibilities
        )
        if hard:
            self.exact = self.smooth = False
            self.score_name = "bound"
        self.mixing = self._mixing()
        self.blocks = (*self.mixing.blocks, *family.blocks)
        self._rows = rows = data.derived(("rows", family.discrete), self._arranged_rows)
        self._batches = batches.cut(family, rows.values, self._spans(), data.has_missing)
        self._constant = batches.constant_total(family, rows)
        self._cost = batches.cost(family, rows, k)
        self.most_starts = batches.most_starts(family, len(rows), k)
        self._allow(len(rows))

    def _arranged_rows(self) -> Data:
        """Repeats folded into weights; or rows together that miss as many cells, to share steps."""
        rows = self.data.used
        if self.family.discrete:
            return batches.distinct(rows)
        if self.data.has_missing:
            return rows.take(np.argsort(np.isnan(rows.values).sum(0, np.int16), kind="stable"))
        return rows

    def _spans(self) -> list[slice]:
        return batches.spans(self.family, len(self._rows), self.k)

    def _mixing(self) -> Mixing:
        return FreeWeights(self.k)

    def e_step(self, params: Params) -> Expectation:
        """responsibility = weight x p(row | group) / p(row), for each row and group."""
        single = partial(batches.soft_responsibilities, single=True)
        return Expectation(*self._pass(params, single if self._single else self._assign, True))

    def log_likelihood(self, params: Params) -> float:
        return self._pass(params, batches.soft_responsibilities, False)[0]

    def doubts(self, params: Params) -> Floats:
        def terms(scores: Floats, _: Floats | None) -> Floats:
            batches.soft_responsibilities(scores, None)
            return batches.doubts(scores)

        return np.asarray(self._pass(params, terms, False)[0] - self._constant)

    def _pass(self, params: Params, assign: Assignment, summing: bool) -> tuple[float, Any]:
        kernel = self.family.kernel(params, self.mixing.log_weights(params))
        weights, labels = self._rows.weights, self._rows.labels

        def summed(batch: batches.Batch) -> tuple[Floats, Floats | float]:
            prepared = kernel.prepare(batch.packed())
            responsibilities = kernel.log_density(prepared)
            if labels is not None:
                batches.mask_by_labels(responsibilities, labels[batch.rows])
            counts = None if weights is None else weights[batch.rows]
            scores = assign(responsibilities, counts)
            score = np.add.reduce(scores, -1) if counts is None else scores @ counts
            return score, kernel.sums(prepared, responsibilities) if summing else 0.0

        score, sums = parallel.total(summed, self._batches)
        return score + self._constant, kernel.statistics(sums) if summing else None

    def m_step(self, statistics: Any, params: Params, fixed: Collection[str]) -> Params:
        return {
            **params,
            **self.mixing.m_step(statistics.sizes, params, fixed),
            **self.family.m_step(statistics, params, fixed),
        }

    def q_function(self, statistics: Any, params: Params) -> float:
        prior = float(statistics.sizes @ self.mixing.log_weights(params))
        return prior + self.family.q_function(statistics, params)

    def infer(self, params: Params, rows: Ints | None = None, filling: bool = True) -> Inference:
        data = self.data if rows is None else self.data.take(rows)
        responsibilities = self.log_densities(params, data.values, self.mixing.log_weights(params))
        if data.labels is not None:
            batches.mask_by_labels(responsibilities, data.labels)
        with arithmetic():
            hard = self.has_density and not self.smooth
            soft = batches.soft_responsibilities(+responsibilities, None) if hard else None
            logs = self._assign(responsibilities, None)
        labels = batches.likeliest(responsibilities)
        logs = logs if soft is None else soft
        return self._inference(params, data, responsibilities, labels, logs, filling)

    def repeats(self) -> tuple[Ints, Ints] | None:
        data = self.data
        alone = data.covariates is None and data.sequence is None
        return batches.kinds(data) if alone and self.family.discrete else None

    def notices(self, params: Params, statistics: Any, fixed: Collection[str]) -> list[Notice]:
        notices = super().notices(params, statistics, fixed)
        count = sum(block.count for block in self.blocks if block.name not in fixed)
        if count >= self.outcomes and not self.labelled:
            message = (
                f"The model has {count} parameters, but rows of {self.outcomes:.0f} kinds "
                "can settle fewer, so very different fits score the same. Lower k, or add columns."
            )
            notices.append(Notice("not-identified", message))
        return notices

    def members(self, statistics: Any) -> Floats:
        """Σ responsibility over whatever has a group: rows, or subjects."""
        return self.sizes(statistics)

    def updates(self, statistics: Any, params: Params, group: int) -> list[Update]:
        weights = self.mixing.updates(self.members(statistics), group)
        return [*super().updates(statistics, params, group), *weights]

    @property
    def method(self) -> str:
        return f"{super().method} {self.mixing.method}".strip()

    @property
    def textbook(self) -> str:
        return self.family.textbook * self._is_plain

    def reported(self, params: Params) -> dict[str, Any]:
        return {**super().reported(params), **self.mixing.reported(params)}

    @property
    def outcomes(self) -> float:
        """How many different things the data can say of one member."""
        return self.family.outcomes

    def hidden(self, params: Params, count: int, rng: Random) -> Ints:
        weights = np.exp(self.mixing.log_weights(params))
        return rng.choice(self.k, count, p=weights / weights.sum())

    @cached_property
    def _starter(self) -> Starter:
        rows, size = self._rows, self._sample_size
        if len(rows) > 3 * size and self.scale == 1:
            rows = weighted_sample(rows, size, np.random.default_rng(0))
        return Starter(self.family, rows, self.k)

    def _fitted(self, responsibilities: Floats, rng: Random | None = None) -> list[Params]:
        params, used = self._starter.fit(responsibilities)
        sizes = used.sum(-1)
        sizes = np.maximum(sizes, 1e-3 * sizes.mean(-1, keepdims=True))  # EM never leaves a zero
        return unstacked(self._weighted(params, sizes))

    def log_weights(self, params: Params) -> Floats:
        return self.mixing.log_weights(params)

    def _weighted(self, params: Params, sizes: Floats) -> Params:
        return {**self.mixing.m_step(sizes, params, ()), **params}

    def defaults(self) -> Params:
        return self._weighted(super().defaults(), np.ones(self.k))

    def rough_start(self, rng: Random) -> Params:
        if not self.exact:  # hard responsibilities would all go to one of several groups so alike
            return self.starts(rng, [1])[0]
        (drawn,) = unstacked(self._starter.fit(softened(self._starter.partitions(rng, [0])))[0])
        return self._weighted(drawn, np.ones(self.k))

    @property
    def _sample_size(self) -> int:
        return max(_LEAST_SAMPLE, min(20 * sum(block.count for block in self.blocks), 30_000))

    def sample(self, rng: Random, times: int = 1) -> Mixture:
        if len(self._rows) <= (times + 2) * self._sample_size:
            return self
        (rough,) = self.starts(rng, [0])

        def log_density(values: Floats) -> Floats:
            best = np.maximum.reduce(
                self.log_densities(rough, values, self.mixing.log_weights(rough))
            )
            return self.with_constant(best, values)

        rows = weighted_sample(self._rows, times * self._sample_size, rng, log_density)
        return self.on_rows(rows, len(self._rows) / len(rows))


class KMeans(Mixture):
    """Hard EM with bare centres and no weights. Its score is minus the inertia."""

    has_density = False

    def __init__(self, family: Family, data: Data, k: int, e_step: str = "hard") -> None:
        super().__init__(family, data, k, "hard")
        self.exact, self.score_name = True, "inertia"

    def _mixing(self) -> Mixing:
        return KnownWeights(np.zeros(self.k), self.family.blocks[0])

    def log_likelihood(self, params: Params) -> float:
        return self._pass(params, self._assign, False)[0]

    def infer(self, params: Params, rows: Ints | None = None, filling: bool = True) -> Inference:
        return replace(super().infer(params, rows, filling), log_density=None)

    def unit(self, score: float) -> float:
        """Twice the variance of a cell about its centre, so that `tol` ignores the data's units."""
        return 2 * self.scale * abs(score) / (self.weight * len(self.data.columns)) + 1e-300

    def interchangeable(self, params: Params, group: int) -> bool:
        return False  # of two equal centres one is empty, and is reported as that
