"""What mixtures and hidden Markov models have in common: k groups of one family."""

from collections.abc import Collection, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import Update
from emtui.engine.model import Inference, Model
from emtui.engine.parallel import arithmetic
from emtui.engine.params import reordered
from emtui.engine.spaces import Params
from emtui.engine.stacks import in_parts
from emtui.families.family import Family
from emtui.families.truncation import above_zero
from emtui.models import batches
from emtui.models.group_notices import group_notices, outlier_notices
from emtui.models.starts.partitions import Random
from emtui.models.starts.starter import Starter

_SECONDS_A_ROW, _LEAST_PASSES = 2.5e-4, 1200  # of a search


class Grouped(Model):
    noun = "group"
    has_density = True
    _e_step: str
    _cost: tuple[float, float]  # seconds a pass: for a whole stack, and for each start in it
    _single = False  # exp and log may be taken in single precision

    def __init__(self, family: Family, data: Data, k: int) -> None:
        self.family, self.data, self.k = family, data, k
        self.weight = data.weight
        self.labelled = data.labels is not None
        labels = data.used.labels
        self.enough_rows = 0.0 if self.labelled else family.enough_rows(k)
        self.one_peak = k == 1 or (labels is not None and bool(labels.min() >= 0))

    def _allow(self, rows: int) -> None:
        """A search of up to a thousand rows should feel instant, unless they are very wide."""
        self.cost = sum(self._cost)
        wanted = max(_SECONDS_A_ROW * max(rows, 1000), _LEAST_PASSES * self._cost[1])
        self.budget = min(wanted, Model.budget)

    @property
    def each_start(self) -> float:
        return self._cost[1]

    def seconds(self, starts: int) -> float:
        shared, each = self._cost
        return shared * -(-starts // self.most_starts) + each * starts

    @cached_property
    def rough(self) -> Self:
        if not self.exact or not self.smooth:
            return self
        rough = copy(self)
        rough.family, rough._single = self.family.roughened(), True
        return rough

    @property
    def _starter(self) -> Starter:
        raise NotImplementedError

    def _fitted(self, responsibilities: Floats, rng: Random | None = None) -> list[Params]:
        """A start from each of some responsibilities. `rng` may vary what those leave open."""
        raise NotImplementedError

    def log_weights(self, params: Params) -> Floats:
        """Each group's, on average over rows; even, where rows depend on each other."""
        return np.full(self.k, -np.log(self.k))

    def starts(self, rng: Random, turns: Sequence[int]) -> list[Params]:
        parts = in_parts(len(turns), self.most_starts)
        return [x for part in parts for x in self._drawn(rng, turns[part])]

    def _drawn(self, rng: Random, turns: Sequence[int]) -> list[Params]:
        return self._fitted(self._starter.partitions(rng, turns))

    def variations(self, rng: Random, params: Params, count: int) -> list[Params]:
        moved = partial(self._starter.moved, rng, params, self.log_weights(params))
        parts = in_parts(count, self.most_starts)
        return [x for part in parts for x in self._fitted(moved(part.stop - part.start), rng)]

    def partition(self, params: Params) -> Floats:
        return self._starter.posterior(params, self.log_weights(params))

    def starts_near(
        self, rng: Random, partitions: Sequence[Floats], splits: int = 1
    ) -> list[Params]:
        starter = self._starter
        made = [x[None] if len(x) == self.k else starter.grown(rng, x, splits) for x in partitions]
        return self._fitted(np.concatenate(made)) if made else []

    def on_rows(self, rows: Data, scale: float) -> Self:
        sample = type(self)(self.family, rows, self.k, self._e_step)  # type: ignore[call-arg]
        sample.scale = scale
        return sample

    def on_rows_of(self, sample: Model) -> Model:
        assert isinstance(sample, Grouped)
        return self if sample.scale == 1 else self.on_rows(sample.data, sample.scale)

    def smallest(self, statistics: Any) -> float:
        return float(self._in_rows(statistics).min())

    def _in_rows(self, statistics: Any) -> Floats:
        """The size of each of the family's groups."""
        return self._of_family(statistics).sizes / self.row_weight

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

    def with_constant(self, logs: Floats, values: Floats) -> Floats:
        constant = self.family.constant(values)
        return logs if constant is None else logs + constant

    def _inference(
        self,
        params: Params,
        data: Data,
        responsibilities: Floats,
        labels: Ints,
        logs: Floats,
        filling: bool,
    ) -> Inference:
        """`logs` is each row's log density, without the family's constant."""
        with arithmetic():
            logs = self.with_constant(logs, values := data.values)
        logs[data.left_out] = np.nan
        if not (filling and self.data.has_missing):
            return Inference(responsibilities.T, labels, log_density=logs)
        missing = np.isnan(values)
        filled, spread = np.full((2, *values.shape), np.nan)
        incomplete = np.flatnonzero(missing.any(0))
        for span in batches.spans(self.family, len(incomplete), self.k):
            rows = incomplete[span]
            parts = self._filled(params, values[:, rows], responsibilities[:, rows])
            for whole, part in zip((filled, spread), parts, strict=True):
                whole[: len(part), rows] = np.where(missing[: len(part), rows], part, np.nan)
        return Inference(responsibilities.T, labels, {}, filled, spread, logs)

    def _filled(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        """Conditional means, given too that a cell of a `nonnegative` column is at least 0."""
        with arithmetic():
            filled, spread = self.family.fill(params, values, responsibilities)
            normals = self.family.normals(params, values) if self.data.nonnegative else None
            if normals is None:
                return filled, spread
            shape = (self.k, len(normals.columns), values.shape[1])
            means, variances = (np.broadcast_to(each, shape) for each in normals[1:])
            limited = np.isin(self.data.names, self.data.nonnegative)
            places, rows = np.nonzero((np.isnan(values) & limited[:, None])[normals.columns])
            cells = np.array(normals.columns)[places], rows
            mean, sd = above_zero(
                means[:, places, rows], variances[:, places, rows], responsibilities[:, rows]
            )
            cut = ~np.isnan(mean)  # the heaviest tails have no variance
            filled[cells] = np.where(cut, mean, filled[cells])
            spread[cells] = np.where(cut, sd, spread[cells])
            filled[limited] = filled[limited].clip(0)
            return filled, spread

    def hidden(self, params: Params, count: int, rng: np.random.Generator) -> Ints:
        """Draw the groups of `count` new rows."""
        raise NotImplementedError

    def hidden_again(self, params: Params, rng: np.random.Generator) -> Ints:
        """Draw new groups for the model's own rows, with their covariates, subjects and order."""
        return self.hidden(params, len(self.data), rng)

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
        sizes = self._in_rows(statistics)
        stopped = self.family.stopped_by_floor(params, self._of_family(statistics))
        return sorted(
            {*self.family.collapsed(params, sizes), *(x for x in stopped if sizes[x] > 1e-3)}
        )

    def updates(self, statistics: Any, params: Params, group: int) -> list[Update]:
        """How the M step that led to `params` set some of a group's numbers."""
        return self.family.updates(self._of_family(statistics), params, group)

    @property
    def method(self) -> str:
        """Its M step in words."""
        words = self.family.method or "Each row counts in a group by its responsibility r."
        return words + " Missing cells are left out, or count as expected." * self.data.has_missing

    @property
    def textbook(self) -> str:
        """What begins the names of its steps in `textbook.py`, if they are there."""
        return ""

    @property
    def _is_plain(self) -> bool:
        """As in the textbook: every row counts once, whole and unlabelled."""
        data = self.data
        extras = data.weights, data.labels, data.sequence, data.steps, data.covariates
        plain = all(each is None for each in extras) and not data.zero_inflated
        return plain and self.exact and not data.has_missing

    def _of_family(self, statistics: Any) -> Any:
        return statistics

    def sizes(self, statistics: Any) -> Floats:
        return self._of_family(statistics).sizes

    @property
    def row_weight(self) -> float:
        """What one row is worth: 1, or less where weights are fractions."""
        return min(1.0, self.weight / len(self.data.used))

    @cached_property
    def surveyed(self) -> Data:
        """A few thousand rows, evenly spread."""
        used = self.data.used
        return used.take(np.arange(0, len(used), 1 + len(used) // 5000))

    def notices(self, params: Params, statistics: Any, fixed: Collection[str]) -> list[Notice]:
        sizes, collapsed = self._in_rows(statistics), self.collapsed(params, statistics)
        notices = [*self.family.notices(params), *group_notices(self, params, sizes, collapsed)]
        if self.family.measured and not collapsed:
            notices += outlier_notices(self, params)
        return notices

    def reported(self, params: Params) -> dict[str, Any]:
        with arithmetic():
            means = self.family.means(params)
        finite = {name: each.tolist() for name, each in means.items() if np.isfinite(each).all()}
        return {"group_means": finite or None}

    def interchangeable(self, params: Params, group: int) -> Flags | bool:
        """Which groups differ from this one in nothing but what they emit."""
        return True
