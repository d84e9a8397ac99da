"""Student's t for the heavy-tailed columns of a mixed model, each on its own."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import betaln

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import PI, Expression, Term, applied, sqrt
from emtui.engine.spaces import Log, Params, Real, Tail
from emtui.families import scales
from emtui.families.by_value import ByValue
from emtui.families.truncation import Normals
from emtui.options import Options

_DEGREES = 1.0, 200.0


class StudentColumns(ByValue):
    """log p = −(ν + 1) / 2 x log(1 + (x − μ)² / νσ²) − log(νσ²) / 2 − log B(ν / 2, 1 / 2)."""

    measured = True
    least_rows = 3.5

    def __init__(self, data: Data, k: int, options: Options) -> None:
        super().__init__(data, k)
        self._whole = whole = scales.measure(data, options.variance_floor)
        self.add_block("means", "μ", Real(whole.centre, whole.spread), "mean", "location")
        self.add_block("scales", "σ²", Log(whole.floor), "squared scale")
        self.add_block("degrees_of_freedom", "ν", Tail(*_DEGREES), "degrees of freedom")
        self.reckon(data)

    def usual(self) -> Sequence[Floats | float]:
        return self._whole.centre, self._whole.spread**2, 8.0

    def log_density(self, x: Floats, /, *tables: Floats) -> Floats:
        means, squares, degrees = tables
        level = np.log(degrees * squares) / 2 + betaln(degrees / 2, 0.5)
        return np.log1p((x - means) ** 2 / (degrees * squares)) * (-0.5 - degrees / 2) - level

    def formula(self, x: Term, /, *parameters: Term) -> Expression:
        mean, square, degrees = parameters
        tail = (1 + (x - mean) ** 2 / (degrees * square)) ** -((degrees + 1) / 2)
        level = applied("Γ", degrees / 2) * sqrt(degrees * PI * square)
        return applied("Γ", (degrees + 1) / 2) * tail / level

    def narrowness(self, *tables: Floats) -> Floats:
        return np.sqrt(tables[1]) / self._whole.spread

    def collapsed(self, params: Params, sizes: Floats) -> Collection[int]:
        squares, whole = self.tables(params)[1], self._whole
        return scales.collapsed_columns(squares, whole.floor, whole.spread**2, whole.judged, sizes)

    def notices(self, params: Params) -> list[Notice]:
        return scales.constant_notices(self._columns, self._whole.extent)

    def moments(self, *tables: Floats) -> tuple[Floats, Floats]:
        means, squares, degrees = tables
        return means, squares * degrees / np.where(degrees > 2, degrees - 2, np.nan)

    def normals(self, params: Params, values: Floats) -> Normals:
        means, variances = self.moments(*self.tables(params))
        return Normals([*range(self.d)], means[..., None], variances[..., None])

    def sample(self, rng: np.random.Generator, /, *tables: Floats) -> Floats:
        means, squares, degrees = tables
        return means + np.sqrt(squares) * rng.standard_t(degrees)
