"""Straight lines with normal noise: y ~ N(intercept + coefficients · x, variance)."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import Expression, Term, Update
from emtui.core.views import letter
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Params, Variance, ratio
from emtui.families import scales
from emtui.families.family import CANCELLED, Family, Kernel, blend, product
from emtui.families.lines import LinearPredictor
from emtui.families.normal_formulas import bell, weighted_mean
from emtui.families.truncation import Normals
from emtui.options import Options


class ResidualMoments(NamedTuple):
    sizes: Floats
    products: Floats  # Σ responsibility x v vᵀ for v = (1, standardised x, residual from `lines`)
    lines: Floats


class Regression(Family):
    measured = True
    method = "Each line is least squares, with its group's shares as weights."

    def __init__(self, data: Data, k: int, options: Options) -> None:
        p = len(data.columns)
        self.k, self._data, self._lines = k, data, LinearPredictor(data)
        self.scales = scales.measure(data, options.variance_floor)
        self._p, self._target = p, (y := data.column_of("target"))
        self._floor = self.scales.floor[y]
        self.width, self.work, self.least_rows = p + 2, 2 * k + (p + 1) ** 2, p + 1.5
        heights, slopes = self._lines.spaces(self.scales.centre[y], self.scales.spread[y])
        self.blocks = (
            Block("intercepts", "a", heights, (GROUPS,), k, "intercept", "intercept"),
            Block("coefficients", "b", slopes, (GROUPS, data.columns), k * p, "slope", "slope"),
            Block(
                "variances", "σ²", Variance(self._floor), (GROUPS,), k, "noise variance", "variance"
            ),
        )

    def pack(self, values: Floats) -> Floats:
        """(1, standardised x, y); all 0 for a row that misses a cell, which then says nothing."""
        packed = np.vstack([self._lines.design(values), values[self._target]])
        packed[:, np.isnan(packed).any(0)] = 0
        return packed

    def kernel(self, params: Params, offsets: Floats) -> Kernel:
        return _Residuals(self._lines.of(params), params["variances"], offsets)

    def _squares(self, statistics: ResidualMoments, moves: Floats) -> Floats:
        """Σ responsibility x residual², once the lines have moved."""
        residual = np.concatenate([-moves, np.ones_like(moves[..., :1])], -1)
        squares = np.einsum("...i,...ij,...j->...", residual, statistics.products, residual)
        return squares + CANCELLED * statistics.products[..., -1, -1]

    def q_function(self, statistics: ResidualMoments, params: Params) -> float:
        squares = self._squares(statistics, self._lines.of(params) - statistics.lines)
        variances = params["variances"]
        return -0.5 * float(
            (statistics.sizes * np.log(2 * np.pi * variances) + squares / variances).sum()
        )

    def m_step(self, statistics: ResidualMoments, params: Params, fixed: Collection[str]) -> Params:
        """Weighted least squares on the old residuals; variance = their new mean square."""
        ways = self._lines.ways(fixed)
        gram = ways.T @ statistics.products[..., :-1, :-1] @ ways
        pull = ways.T @ statistics.products[..., :-1, -1:]
        # The slight damping holds a direction that the data leaves open where it was.
        damping = (1e-12 * gram.diagonal(0, -2, -1) + 1e-200)[..., None] * np.eye(ways.shape[1])
        moves = (ways @ np.linalg.solve(gram + damping, pull))[..., 0]
        variances = old = params["variances"]
        if "variances" not in fixed:
            variances = ratio(self._squares(statistics, moves), statistics.sizes, old)
            variances = np.maximum(variances, self._floor)
        return {**self._lines.moved(params, moves, fixed), "variances": variances}

    def row_formula(self, params: Params, group: int, cells: Floats) -> Expression:
        variance = Term(f"σ²{letter(group)}", params["variances"][group])
        line = self._lines.formula(params, group, cells)
        return bell(Term("y", cells[self._target]), line, variance)

    def updates(self, statistics: ResidualMoments, params: Params, group: int) -> list[Update]:
        """Each of 1, x, y and ŷ is a combination of the terms whose products were summed."""
        one, y = np.eye(self._p + 2)[0], np.append(statistics.lines[group], 1)
        x, fitted = np.append(self._lines.raw[:1], 0), np.append(self._lines.of(params)[group], 0)
        sums, size = statistics.products[group], statistics.products[group, 0, 0]
        rest = one @ sums @ (fitted - params["intercepts"][group] * one)
        height = Term("Σ r·y", one @ sums @ y) - Term(f"Σ r·b{letter(group)}·x", rest)
        variance = weighted_mean("(y − ŷ)²", (y - fitted) @ sums @ (y - fitted), size)
        updates = [
            Update("intercepts", (group,), height / Term("Σ r", size)),
            Update("variances", (group,), variance),
        ]
        if self._p == 1:
            dx, dy = (each - one * (one @ sums @ each) / size for each in (x, y))
            across = Term("Σ r·(x − mean x)(y − mean y)", dx @ sums @ dy)
            slope = across / Term("Σ r·(x − mean x)²", dx @ sums @ dx)
            updates.append(Update("coefficients", (group, 0), slope))
        elif self._p:
            balance = Term("Σ r·x·y", x @ sums @ y) - Term("Σ r·x·ŷ", x @ sums @ fitted)
            updates.append(Update("coefficients", (group, 0), balance, solved=True))
        return updates

    def neutral(self) -> Params:
        return {
            "intercepts": np.full(self.k, self.scales.centre[self._target]),
            "coefficients": np.zeros((self.k, self._p)),
            "variances": np.full(self.k, self.scales.spread[self._target] ** 2),
        }

    def link(self, mean: Floats) -> Floats:
        return mean

    def predictions(self, params: Params, values: Floats) -> Floats:
        return self._lines.heights(params, values)

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        means = self.predictions(params, like)[groups, np.arange(len(groups))]
        return np.vstack(
            [like[: self._p], means + rng.normal(0, np.sqrt(params["variances"])[groups])]
        )

    def normals(self, params: Params, values: Floats) -> Normals:
        means = self.predictions(params, values)[:, None]
        return Normals([self._target], means, params["variances"][:, None, None])

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        """Only the target can be filled in."""
        filled, spread = np.full((2, *values.shape), np.nan)
        means = self.predictions(params, values)[:, None]
        filled[self._target], spread[self._target] = blend(
            means, params["variances"][:, None, None], responsibilities
        )
        return filled, spread

    def collapsed(self, params: Params, sizes: Floats) -> Collection[int]:
        variances, whole = params["variances"], self.scales.spread[self._target] ** 2

        def narrowness(groups: Ints, others: Floats) -> tuple[Floats, Floats]:
            return variances[groups] / whole, variances[groups] / (others @ variances)

        floored = variances <= self._floor * (1 + 1e-9)
        return scales.collapsed(floored, sizes, self._p + 1, narrowness)

    def notices(self, params: Params) -> list[Notice]:
        target = slice(self._target, self._target + 1)
        constant = scales.constant_notices(self._data.names[target], self.scales.extent[target])
        return [*self._lines.notices("--columns"), *constant]


class _Residuals(Kernel):
    def __init__(self, lines: Floats, variances: Floats, offsets: Floats) -> None:
        self._lines, self._variances, self._offsets = (
            lines,
            variances[..., None],
            offsets[..., None],
        )

    def prepare(self, packed: Floats) -> tuple[Floats, Floats]:
        fitted = product(self._lines, packed[:-1])
        return packed[:-1], np.subtract(packed[-1], fitted, out=fitted)

    def log_density(self, prepared: tuple[Floats, Floats]) -> Floats:
        x, residuals = prepared
        density = residuals * residuals
        density *= -0.5 / self._variances
        heights = -0.5 * np.log(2 * np.pi * self._variances)
        density += self._offsets + (heights if x[0].all() else heights * x[0])
        return density

    def sums(self, prepared: tuple[Floats, Floats], responsibilities: Floats) -> Floats:
        x, residuals = prepared
        size, weighted = len(x), responsibilities * residuals
        sums = np.empty((*residuals.shape[:-1], size + 1, size + 1))
        pairs = product(responsibilities, (x[:, None] * x).reshape(size * size, -1).T)
        sums[..., :-1, :-1] = pairs.reshape(*pairs.shape[:-1], size, size)
        sums[..., -1, :-1] = sums[..., :-1, -1] = product(weighted, x.T)
        sums[..., -1, -1] = np.vecdot(weighted, residuals)
        return sums

    def statistics(self, sums: Floats) -> ResidualMoments:
        return ResidualMoments(sums[..., 0, 0], sums, self._lines)
