"""Straight lines with normal noise: y ~ N(intercept + coefficients · x, variance)."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.text import listed
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Params, Real, Variance, ratio
from emtui.families import scales
from emtui.families.family import CANCELLED, Family, Kernel, blend, product
from emtui.options import Options


class ResidualMoments(NamedTuple):
    sizes: Floats
    products: Floats  # Σ responsibility x v vᵀ for v = (1, standardised x, residual from `lines`)
    lines: Floats


@dataclass(frozen=True, eq=False)
class _Intercepts(Real):
    """Moves as the line's height at the middle of the data, which its slope does not disturb."""

    middle: Floats

    def encode(self, value: Floats, params: Params) -> Floats:
        return super().encode(value + params["coefficients"] @ self.middle, params)

    def decode(self, free: Floats, params: Params) -> Floats:
        return super().decode(free, params) - params["coefficients"] @ self.middle


class Regression(Family):
    measured = True

    def __init__(self, data: Data, k: int, options: Options) -> None:
        p = len(data.columns)
        self.k, self._data = k, data
        self.scales = scales.measure(data, options.variance_floor)
        centre, spread = self.scales.centre, self.scales.spread
        self._p, self._target = p, (y := data.column_of("target"))
        self._middle, self._scale, self._floor = centre[:p], spread[:p], self.scales.floor[y]
        self.width, self.work, self.least_rows = p + 2, 2 * k + (p + 1) ** 2, p + 1.5
        slopes = Real(np.zeros(p), spread[y] / self._scale)
        self.blocks = (
            Block(
                "intercepts",
                "a",
                _Intercepts(centre[y], spread[y], self._middle),
                (GROUPS,),
                k,
                "intercept",
                "intercept",
            ),
            Block("coefficients", "b", slopes, (GROUPS, data.columns), k * p, "slope", "slope"),
            Block(
                "variances", "σ²", Variance(self._floor), (GROUPS,), k, "noise variance", "variance"
            ),
        )

    def _lines(self, params: Params) -> Floats:
        """Coefficients of (1, standardised x)."""
        slopes = params["coefficients"]
        heights = params["intercepts"] + slopes @ self._middle
        return np.concatenate([heights[..., None], slopes * self._scale], -1)

    def pack(self, values: Floats) -> Floats:
        """(1, standardised x, y); all 0 for a row that misses a cell, which then says nothing."""
        x = (values[: self._p] - self._middle[:, None]) / self._scale[:, None]
        packed = np.vstack([np.ones(values.shape[1]), x, values[self._target]])
        packed[:, np.isnan(packed).any(0)] = 0
        return packed

    def kernel(self, params: Params, offsets: Floats) -> Kernel:
        return _Residuals(self._lines(params), params["variances"], offsets)

    def _squares(self, statistics: ResidualMoments, moves: Floats) -> Floats:
        """Σ responsibility x residual², once the lines have moved."""
        residual = np.concatenate([-moves, np.ones_like(moves[..., :1])], -1)
        squares = np.einsum("...i,...ij,...j->...", residual, statistics.products, residual)
        return squares + CANCELLED * statistics.products[..., -1, -1]

    def q_function(self, statistics: ResidualMoments, params: Params) -> float:
        squares = self._squares(statistics, self._lines(params) - statistics.lines)
        variances = params["variances"]
        return -0.5 * float(
            (statistics.sizes * np.log(2 * np.pi * variances) + squares / variances).sum()
        )

    def m_step(self, statistics: ResidualMoments, params: Params, fixed: Collection[str]) -> Params:
        """Weighted least squares on the old residuals; variance = their new mean square."""
        p = self._p
        # Column j is how a line moves with the j-th free parameter.
        ways = np.eye(p + 1)
        if "intercepts" in fixed:
            ways[0, 1:] = self._middle / self._scale
        ways = ways[:, ["intercepts" not in fixed, *["coefficients" not in fixed] * p]]
        gram = ways.T @ statistics.products[..., :-1, :-1] @ ways
        pull = ways.T @ statistics.products[..., :-1, -1:]
        # The slight damping holds a direction that the data leaves open where it was.
        damping = (1e-12 * gram.diagonal(0, -2, -1) + 1e-200)[..., None] * np.eye(ways.shape[1])
        moves = (ways @ np.linalg.solve(gram + damping, pull))[..., 0]
        turns = moves[..., 1:] / self._scale
        variances = ratio(self._squares(statistics, moves), statistics.sizes, params["variances"])
        new = {
            "intercepts": params["intercepts"] + moves[..., 0] - turns @ self._middle,
            "coefficients": params["coefficients"] + turns,
            "variances": np.maximum(variances, self._floor),
        }
        return {name: params[name] if name in fixed else value for name, value in new.items()}

    def neutral(self) -> Params:
        return {
            "intercepts": np.full(self.k, self.scales.centre[self._target]),
            "coefficients": np.zeros((self.k, self._p)),
            "variances": np.full(self.k, self.scales.spread[self._target] ** 2),
        }

    def predictions(self, params: Params, values: Floats) -> Floats:
        return params["intercepts"][:, None] + params["coefficients"] @ values[: self._p]

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        means = self.predictions(params, like)[groups, np.arange(len(groups))]
        return np.vstack(
            [like[: self._p], means + rng.normal(0, np.sqrt(params["variances"])[groups])]
        )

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
        notices = scales.constant_notices(self._data.names, self.scales.extent)
        varying = self.scales.extent[: self._p] > 0
        x = self.pack(self._data.used.values)[1:-1][varying]
        if len(x) > 1:
            variances, axes = np.linalg.eigh(np.cov(x, bias=True))
            if (collinear := (np.abs(axes[:, variances < 1e-10]) > 1e-3).any(1)).any():
                message = (
                    f"Columns {listed(np.array(self._data.columns)[varying][collinear])} are "
                    "collinear, so their coefficients are arbitrary. Leave one out with --columns."
                )
                notices.append(Notice("collinear-columns", message))
        return notices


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
