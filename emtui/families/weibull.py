"""Durations that outlast x with probability exp(−(x / scale)^shape)."""

from collections.abc import Sequence

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.core.expressions import Expression, Term, exp
from emtui.engine.spaces import Log
from emtui.families.amounts import LARGEST, SMALLEST, Amounts
from emtui.families.by_value import ByValue
from emtui.options import Options

_UNIT_SD = np.pi / np.sqrt(6)  # of the logs, at a shape of 1
_LEAST_SHAPE = 0.02
_MOST_POWER = 300.0  # its exp stays finite, and still rules a row out


class Weibull(ByValue, Amounts):
    """log p = log(shape / x) + t − exp(t), for t = shape x log(x / scale)."""

    method = "No formula gives the shape, so Newton's method climbs to the top of the bound."

    def __init__(self, data: Data, k: int, options: Options) -> None:
        super().__init__(data, k, options)
        self.add_block("scales", "λ", Log(SMALLEST, LARGEST), "scale")
        self.add_block("shapes", "κ", Log(_LEAST_SHAPE, _UNIT_SD / np.sqrt(self.floor)), "shape")
        self.reckon(data)

    def usual(self) -> Sequence[Floats]:
        # Wider than the column, since a Weibull's upper tail is very thin.
        spread = self.logs.spread
        return self.middle * np.exp(spread / 2), np.maximum(0.5 / spread, _LEAST_SHAPE)

    def log_density(self, x: Floats, /, *tables: Floats) -> Floats:
        scales, shapes = tables
        powers = (np.log(x) - np.log(scales)) * shapes
        return powers - np.exp(powers.clip(max=_MOST_POWER)) + np.log(shapes)

    def constant(self, values: Floats) -> Floats:
        return -np.nansum(np.log(values), 0)

    def log_survival(self, x: Floats, /, *tables: Floats) -> Floats:
        return -np.exp(((np.log(x) - np.log(tables[0])) * tables[1]).clip(max=_MOST_POWER))

    def formula(self, x: Term, /, *parameters: Term) -> Expression:
        scale, shape = parameters
        return shape * (x / scale) ** shape * self.survival_formula(x, *parameters) / x

    def survival_formula(self, x: Term, /, *parameters: Term) -> Expression:
        scale, shape = parameters
        return exp(-((x / scale) ** shape))

    def variance_of_logs(self, *tables: Floats) -> Floats:
        return (_UNIT_SD / tables[1]) ** 2

    def moments(self, *tables: Floats) -> tuple[Floats, Floats]:
        from scipy.special import gamma  # whose import takes longer than a small fit

        scales, shapes = tables
        first, second = gamma(1 + 1 / shapes), gamma(1 + 2 / shapes)
        return scales * first, scales**2 * (second - first**2).clip(0)

    def sample(self, rng: np.random.Generator, /, *tables: Floats) -> Floats:
        return (tables[0] * rng.weibull(tables[1])).clip(SMALLEST, LARGEST)
