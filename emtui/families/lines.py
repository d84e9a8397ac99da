"""Intercept + coefficients · x, for regressions and for membership.

They are fitted as `lines`: the coefficients of (1, standardised x), which keep their digits
whatever the units of x.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import Expression, Term, total
from emtui.core.text import listed
from emtui.core.views import letter
from emtui.engine.spaces import Params, Real
from emtui.families import scales

_RUNAWAY = 12.0  # in log odds or log rate, over one standard deviation of a predictor


@dataclass(frozen=True, eq=False)
class _Intercepts(Real):
    """Moves as the line's height at the middle of the data, which its slope does not disturb."""

    middle: Floats
    slopes: str

    def encode(self, value: Floats, params: Params) -> Floats:
        return super().encode(value + params[self.slopes] @ self.middle, params)

    def decode(self, free: Floats, params: Params) -> Floats:
        return super().decode(free, params) - params[self.slopes] @ self.middle


class LinearPredictor:
    """On the columns of `data`, kept in the two blocks that are named."""

    def __init__(
        self, data: Data, intercepts: str = "intercepts", slopes: str = "coefficients"
    ) -> None:
        self.p, self._data, self._names = len(data.columns), data, (intercepts, slopes)
        measured = scales.measure(data, None)
        self._varying = measured.extent[: self.p] > 0
        self._middle = measured.centre[: self.p]
        self._scale = measured.spread[: self.p]

    def spaces(self, centre: float = 0.0, spread: float = 1.0) -> tuple[Real, Real]:
        """For the two blocks, from the usual height of a line and its spread."""
        usual, unit = np.array(centre), np.array(spread)
        slopes = Real(np.zeros(self.p), unit / self._scale)
        return _Intercepts(usual, unit, self._middle, self._names[1]), slopes

    def design(self, values: Floats) -> Floats:
        design = np.ones((1 + self.p, values.shape[1]))
        np.subtract(values[: self.p], self._middle[:, None], out=design[1:])
        design[1:] /= self._scale[:, None]
        return design

    def of(self, params: Params) -> Floats:
        intercepts, slopes = (params[name] for name in self._names)
        heights = intercepts + slopes @ self._middle
        return np.concatenate([heights[..., None], slopes * self._scale], -1)

    def heights(self, params: Params, values: Floats) -> Floats:
        """Groups x rows."""
        return params[self._names[0]][:, None] + params[self._names[1]] @ values[: self.p]

    @property
    def raw(self) -> Floats:
        """Row j takes a `design` back to the j-th column."""
        return np.column_stack([self._middle, np.diag(self._scale)])

    def formula(self, params: Params, group: int, cells: Floats) -> Expression:
        """One row's height on a group's line."""
        intercept, slopes = (params[name][group] for name in self._names)
        products = [Term("b", b) * Term("x", x) for b, x in zip(slopes, cells, strict=False)]
        name = letter(group)
        return Term(f"a{name}", intercept) + total(f"b{name}·x", products)

    def ways(self, fixed: Collection[str]) -> Floats:
        """Column j is how a line moves with the j-th parameter that is free."""
        ways, (intercepts, slopes) = np.eye(self.p + 1), (x not in fixed for x in self._names)
        if not intercepts:
            ways[0, 1:] = self._middle / self._scale
        return ways[:, [intercepts, *[slopes] * self.p]]

    def moved(self, params: Params, moves: Floats, fixed: Collection[str]) -> Params:
        turns = moves[..., 1:] / self._scale
        changes = zip(self._names, (moves[..., 0] - turns @ self._middle, turns), strict=True)
        return {name: params[name] if name in fixed else params[name] + by for name, by in changes}

    def notices(self, option: str) -> list[Notice]:
        names, values = np.array(self._data.columns), self._data.used.values
        notices = scales.constant_notices(self._data.columns, self._varying, option)
        if self._varying.sum() > 1 and (whole := ~np.isnan(values).any(0)).any():
            x = self.design(values if whole.all() else values[:, whole])[1:]
            x -= x.mean(1, keepdims=True)
            variances, axes = np.linalg.eigh((x @ x.T)[self._varying][:, self._varying] / len(x.T))
            if (collinear := (np.abs(axes[:, variances < 1e-10]) > 1e-3).any(1)).any():
                message = (
                    f"Columns {listed(names[self._varying][collinear])} are collinear, so their "
                    f"coefficients are arbitrary. Leave one out with {option}."
                )
                notices.append(Notice("collinear-columns", message))
        return notices

    def runaways(self, params: Params) -> list[str]:
        """Predictors on the log or logit scale whose coefficients have no finite best value."""
        slopes = np.abs(params[self._names[1]]).max(0)
        two_valued = np.isin(self._data.values[: self.p, :1000], (0, 1, np.nan)).all(1)
        steep = slopes * np.where(two_valued, 1, self._scale / 2) > _RUNAWAY
        return [name for name, is_steep in zip(self._data.columns, steep, strict=True) if is_steep]
