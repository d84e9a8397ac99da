"""Group weights that follow a row's covariates z: softmax(intercept + coefficients · z).

The first group is the baseline, so exp(coefficient) is an odds ratio against it.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.text import listed
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import SHARED, Params, Space, log
from emtui.families.family import product
from emtui.families.lines import LinearPredictor
from emtui.families.newton import Derivatives, maximise
from emtui.families.numerical import Kept, enough
from emtui.models import batches
from emtui.models.mixing import Mixing

_NAMES = "weight_intercepts", "weight_coefficients"
_SURVEYED_ROWS = 1000


@dataclass(frozen=True, eq=False)
class _Relative(Space):
    """Measured from the first group's, whichever group has come to be first."""

    inner: Space
    axis: int  # of the groups

    def _first(self, value: Floats) -> Floats:
        return value.take([0], self.axis)

    def show(self, value: Floats) -> Floats:
        return value - self._first(value)

    def stride(self, shown: Floats, at: tuple[int, ...]) -> float:
        return self.inner.stride(shown, at)

    def listed(self, shape: tuple[int, ...]) -> Flags:
        return np.indices(shape)[0] > 0

    def encode(self, value: Floats, params: Params) -> Floats:
        return np.delete(self.show(self.inner.encode(value, params)), 0, self.axis)

    def decode(self, free: Floats, params: Params) -> Floats:
        return self.show(self.inner.decode(np.insert(free, 0, 0, self.axis), params))

    def owners(self, free: Floats) -> Ints:
        return np.full(free.shape, SHARED)


def _log_softmax(heights: Floats) -> Floats:
    return heights - batches.soft_responsibilities(heights.copy(), None)[..., None, :]


class Covariates(Mixing):
    method = "The weights are a logistic regression of the shares on the covariates."

    def __init__(self, k: int, covariates: Data) -> None:
        self._lines, p = LinearPredictor(covariates, *_NAMES), len(covariates.columns)
        self._surveyed = self.design(covariates.values[:, :: 1 + len(covariates) // _SURVEYED_ROWS])
        heights, slopes = map(_Relative, self._lines.spaces(), (-1, -2), strict=True)
        self.blocks = (
            Block(_NAMES[0], "w0", heights, (GROUPS,), k - 1, "log odds at 0", "membership"),
            Block(
                _NAMES[1],
                "w1",
                slopes,
                (GROUPS, covariates.columns),
                (k - 1) * p,
                "log odds per",
                "odds",
            ),
        )

    def design(self, covariates: Floats) -> Floats:
        """A row that lacks a covariate is not fitted, and is shown as if it were a usual one."""
        return np.nan_to_num(self._lines.design(covariates))

    def log_prior(self, params: Params, design: Floats) -> Floats:
        return _log_softmax(product(self._lines.of(params), design))

    def log_weights(self, params: Params) -> Floats:
        """On average."""
        return log(np.exp(self.log_prior(params, self._surveyed)).mean(-1))

    def m_step(self, sizes: Floats, params: Params, fixed: Collection[str]) -> Params:
        """For a start: the same weights for every row."""
        flat = np.zeros((*sizes.shape, self._lines.p))
        return {_NAMES[0]: np.log(sizes / sizes[..., :1]), _NAMES[1]: flat}

    def _heights(self, members: Kept, lines: Floats) -> Floats:
        (each,) = members.total(lambda z, r: (np.vecdot(r, _log_softmax(product(lines, z))),))
        return each.sum(-1)

    def q_function(self, members: Kept, params: Params) -> float:
        return float(self._heights(members, self._lines.of(params)))

    def fit(self, members: Kept, params: Params, fixed: Collection[str], rough: bool) -> Params:
        """A multinomial logistic regression of the responsibilities, by Newton's method."""
        old, ways = self._lines.of(params), self._lines.ways(fixed)
        starts, free, m = old.shape[:-2], old.shape[-2] - 1, ways.shape[1]
        others = np.eye(free + 1, free, -1)  # the first group's line stays

        def moves(point: Floats) -> Floats:
            return others @ point.reshape(*starts, free, m) @ ways.T

        def derivatives(point: Floats) -> Derivatives:
            def summed(design: Floats, r: Floats) -> tuple[Floats, ...]:
                batches.soft_responsibilities(shares := product(old + moves(point), design), None)
                z, rows = ways.T @ design, r.sum(-2, keepdims=True)
                expected = shares[..., 1:, :] * rows
                # Groups x coefficients x rows.
                tilted, weighted = (x[..., None, :] * z for x in (shares[..., 1:, :], expected))
                flat = (*starts, free * m, -1)
                across = weighted.reshape(flat) @ tilted.reshape(flat).mT
                return product(r[..., 1:, :] - expected, z.T), product(weighted, z.T), across

            gradient, own, across = members.total(summed)
            blocks = np.einsum("gh,...gij->...gihj", others[1:], own).reshape(across.shape)
            return Derivatives(None, gradient.reshape(point.shape), across - blocks)

        reach = np.max([np.abs(design).max(1) for design, _ in members.batches], 0)
        best = maximise(
            lambda point: self._heights(members, old + moves(point)),
            derivatives,
            np.zeros((*starts, free * m)),
            enough=enough(members.sizes.sum(-1), rough),
            reach=np.tile(reach @ np.abs(ways), free),
        )
        return self._lines.moved(params, moves(best), fixed)

    def reported(self, params: Params) -> dict[str, Any]:
        block = self.blocks[1]
        ratios = np.exp(block.space.show(params[block.name]).clip(max=700)).T.tolist()
        return {"odds_ratios": dict(zip(block.axes[1] or (), ratios, strict=True))}

    def notices(self, params: Params) -> list[Notice]:
        notices = self._lines.notices("--covariates")
        if steep := self._lines.runaways({_NAMES[1]: self.blocks[1].space.show(params[_NAMES[1]])}):
            message = (
                f"Some values of {listed(steep)} rule a group out altogether, so its odds ratio "
                "has no finite estimate. Merge rare levels, or leave it out of --covariates."
            )
            notices.append(Notice("no-finite-estimate", message))
        return notices
