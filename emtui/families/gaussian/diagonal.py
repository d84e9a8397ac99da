"""Gaussians whose columns are independent within a group, and k-means' bare centres."""

from collections.abc import Collection
from copy import copy
from dataclasses import replace

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import Expression, Term, Update
from emtui.core.shapes import Shape, shape_named
from emtui.core.views import letter
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Params, Real, Variance, ratio
from emtui.families import scales
from emtui.families.family import CANCELLED, Family, Kernel, blend, standardised
from emtui.families.gaussian.covariances import Diagonals, Variances
from emtui.families.gaussian.distances import (
    ColumnMoments,
    ColumnRows,
    DirectSquares,
    ExpandedSquares,
    Terms,
    feature_count,
)
from emtui.families.gaussian.shaping import MOST_CYCLES, fitted_variances, misfit, onto_floor
from emtui.families.normal_formulas import bell, weighted_mean
from emtui.families.truncation import Normals
from emtui.options import Options

_MOST_SHOWN = 20_000_000  # numbers in whole matrices; past it, users see only the diagonals


class Centres(Family):
    """Scores a row by minus its squared distance from a centre."""

    least_rows = 0.0
    _expandable = scales.EXPANDABLE

    def __init__(self, data: Data, k: int, options: Options, spherical: bool = True) -> None:
        self.k, self.d, self._columns = k, len(data.columns), data.columns
        self.scales = scales.measure(data, options.variance_floor)
        self._has_missing, self._spherical = data.has_missing, spherical
        self.width = feature_count(self.d, self._has_missing, spherical)
        self.work = self.width + 2 * k  # hard responsibilities go over their scores several times
        space = Real(self.scales.centre, self.scales.spread)
        self.blocks: tuple[Block, ...] = (
            Block("means", "μ", space, (GROUPS, data.columns), k * self.d, "mean", "location"),
        )

    def _terms(self, params: Params) -> tuple[Floats, Floats]:
        """The steepness and height of each group in each column."""
        return np.ones(params["means"].shape), np.zeros(params["means"].shape)

    def variances(self, params: Params) -> Floats:
        """Centres have none of their own, so this is a typical one."""
        return np.full((self.k, self.d), (self.scales.extent**2).mean() / 25 + 1e-300)

    def pack(self, values: Floats) -> ColumnRows:
        return ColumnRows(values, self.scales.centre, self._has_missing, self._spherical)

    def kernel(self, params: Params, offsets: Floats) -> Kernel:
        terms, centre = Terms(params["means"], *self._terms(params), offsets), self.scales.centre
        if ((terms.means - centre) ** 2 / self.variances(params)).max() < self._expandable:
            return ExpandedSquares(terms, centre, self._has_missing, self._spherical)
        return DirectSquares(terms)

    def q_function(self, statistics: ColumnMoments, params: Params) -> float:
        steepness, height = self._terms(params)
        squares = statistics.squares(params["means"])
        return float((height * statistics.seen - steepness * squares).sum())

    def m_step(self, statistics: ColumnMoments, params: Params, fixed: Collection[str]) -> Params:
        """μ = the responsibility-weighted mean. A group with no rows stays where it is."""
        old = params["means"]
        return {"means": old if "means" in fixed else statistics.means(old)}

    def updates(self, statistics: ColumnMoments, params: Params, group: int) -> list[Update]:
        at = group, 0
        total = statistics.first[at] + statistics.anchor[at] * statistics.seen[at]
        mean = weighted_mean(self._columns[0], total, statistics.seen[at])
        return [Update("means", at, mean, column=0)]

    def neutral(self) -> Params:
        return {"means": np.tile(self.scales.centre, (self.k, 1))}

    def embed(self, values: Floats) -> Floats:
        if self._spherical:  # raw distances are the ones that count
            return (values - self.scales.centre[:, None]) / self.scales.spread.max()
        return standardised(values)

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        return rng.normal(params["means"][groups], np.sqrt(self.variances(params))[groups]).T

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        means = params["means"].T @ responsibilities
        return means, np.full(means.shape, np.nan)

    def marginal(self, params: Params, columns: list[int]) -> Params:
        by_column = (block.name for block in self.blocks if block.axes[1:])
        return {**params, **{name: params[name][:, columns] for name in by_column}}


class Diagonal(Centres):
    """log p = −Σ over seen cells of (log 2πσ² + (x − μ)² / σ²) / 2."""

    measured = True
    _name = "covariances"

    def __init__(self, data: Data, k: int, options: Options) -> None:
        self._shape, self._cycles = shape_named(options.covariance), MOST_CYCLES
        if len(data.columns) == 1:
            self._shape = Shape(self._shape.volume, self._shape.volume, "I")
        super().__init__(data, k, options, spherical=self._shape.proportions == "I")
        self.work, self.least_rows = self.width, 2.5 if "V" in self._shape else 1.5
        self._varying, self._floor = self.scales.extent > 0, self.scales.floor
        if self._spherical:
            floors = self._floor[self._varying] if self._varying.any() else self._floor
            self._floor = np.full(self.d, floors.mean())
        whole = k * self.d**2 <= _MOST_SHOWN
        space = (Diagonals if whole else Variances)(self._floor, self._shape, k)
        axes, count = (GROUPS, *[data.columns] * (1 + whole)), self._shape.parameters(k, self.d)
        self.textbook = "gaussian" * (self.d == 1 and "V" in self._shape)
        self.calls = 4e-5 * self._shape.coupled
        self.blocks = (
            *self.blocks,
            Block(self._name, "σ²", space, axes, count, "covariance", "covariance"),
        )

    def _terms(self, params: Params) -> tuple[Floats, Floats]:
        variances = params[self._name]
        return 0.5 / variances, -0.5 * np.log(2 * np.pi * variances)

    def variances(self, params: Params) -> Floats:
        return params[self._name]

    def m_step(self, statistics: ColumnMoments, params: Params, fixed: Collection[str]) -> Params:
        """σ² = the responsibility-weighted mean of (x − μ)², pooled as the shape asks."""
        means, old = super().m_step(statistics, params, fixed)["means"], params[self._name]
        if self._name in fixed:
            return {"means": means, self._name: old}
        seen = ratio(statistics.squares(means), statistics.seen, old)
        return {"means": means, self._name: self._fitted(seen, statistics.seen + 1e-200, old)}

    def cell_formula(self, params: Params, group: int, cells: Floats, column: int) -> Expression:
        mean = Term(f"μ{letter(group)}", params["means"][group, column])
        variance = Term(f"σ²{letter(group)}", params[self._name][group, column])
        return bell(Term("x", cells[column]), mean, variance)

    def updates(self, statistics: ColumnMoments, params: Params, group: int) -> list[Update]:
        """A variance that groups or columns share is their sums, pooled."""
        means = super().updates(statistics, params, group)
        if self._shape.coupled:
            return means
        own, pooled = "V" in self._shape, self._spherical and self.d > 1
        at = group if own else slice(None), slice(None) if pooled else 0
        squares = statistics.squares(params["means"])[at].sum()
        what = f"({'cell' if pooled else self._columns[0]} − μ{letter(group) * own})²"
        variance = weighted_mean(what, squares, statistics.seen[at].sum())
        place = (group, *[0] * (len(self.blocks[1].axes) - 1))
        return [*means, Update(self._name, place, variance)]

    def _fitted(self, seen: Floats, counts: Floats, old: Floats) -> Floats:
        shape, floor = self._shape, self._floor
        if not shape.coupled:
            return np.maximum(fitted_variances(shape, seen, counts, old, 1), floor)
        new = fitted_variances(shape, np.maximum(seen, CANCELLED * old), counts, old, self._cycles)
        if not (under := (new / floor).min(-1) < 1).any():
            return new
        raised = fitted_variances(shape, np.maximum(seen, floor), counts, old, self._cycles)
        raised *= onto_floor(shape, (raised / floor).min(-1), under)[..., None]
        better = misfit(raised, seen, counts) <= misfit(old, seen, counts)
        raised = np.where(better[..., None, None], raised, old)
        return np.where(under.any(-1, keepdims=True)[..., None], raised, new)

    def roughened(self) -> Family:
        rough = copy(self)
        rough._cycles, rough._expandable = 1, scales.ROUGHLY_EXPANDABLE
        return rough

    def enough_rows(self, k: int) -> float:
        return max(self.least_rows, min(self._shape.own_parameters(self.d), 10))

    def neutral(self) -> Params:
        variances = np.tile(self.scales.spread**2, (self.k, 1))
        if self._spherical:
            variances = variances.mean(1, keepdims=True)
        return {**super().neutral(), self._name: np.maximum(variances, self._floor)}

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        return blend(params["means"][:, :, None], params[self._name][:, :, None], responsibilities)

    def normals(self, params: Params, values: Floats) -> Normals:
        return Normals([*range(self.d)], params["means"][..., None], params[self._name][..., None])

    def collapsed(self, params: Params, sizes: Floats) -> Collection[int]:
        variances, whole = params[self._name], self.neutral()[self._name][0]

        def distances(group: int) -> Floats:
            gaps = params["means"] - params["means"][group]
            return np.sqrt((gaps**2 / variances).max(1))

        judged = self.scales.judged
        return scales.collapsed_columns(variances, self._floor, whole, judged, sizes, distances)

    def stopped_by_floor(self, params: Params, statistics: ColumnMoments) -> Collection[int]:
        if not self._shape.coupled:
            return ()
        old = params[self._name]
        seen = ratio(statistics.squares(params["means"]), statistics.seen, old)
        seen = np.maximum(seen, CANCELLED * old)
        wanted = fitted_variances(self._shape, seen, statistics.seen + 1e-200, old, 1)
        return np.flatnonzero((wanted < self._floor)[:, self._varying].any(1)).tolist()

    def notices(self, params: Params) -> list[Notice]:
        return scales.constant_notices(self._columns, self.scales.extent)


class Normal(Diagonal):
    """The measurements of a mixed model, which has variances and no matrices."""

    _name = "variances"

    def __init__(self, data: Data, k: int, options: Options) -> None:
        super().__init__(data, k, replace(options, covariance="diag"))
        means, space = self.blocks[0], Variance(self._floor)
        self.blocks = (
            means,
            Block(self._name, "σ²", space, means.axes, means.count, "variance", "variance"),
        )
