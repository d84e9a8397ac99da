"""What families of amounts and durations share: they are judged on the log scale."""

from collections.abc import Collection

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import Expression, Term
from emtui.engine.spaces import Params
from emtui.families import scales
from emtui.families.columnwise import Columnwise
from emtui.families.family import standardised
from emtui.options import Options

LARGEST, SMALLEST = 1e140, 1e-140  # so that variances stay within floating point
_RELATIVE_FLOOR = 1e-9  # of the variance of the logs: sums of squares resolve no less


class Amounts(Columnwise):
    measured = True
    least_rows = 2.5
    takes_zero = False

    def __init__(self, data: Data, k: int, options: Options) -> None:
        super().__init__(data, k)
        values = data.values[: self.d]
        data.refuse(values < 0, "is negative, so it is not an amount", "gaussian")
        if not self.takes_zero:
            reason = "is not above zero, as this family needs"
            data.refuse(values == 0, reason, "lognormal@0")
        wild = (values > LARGEST) | ((values < SMALLEST) & (values > 0))
        data.refuse(wild, "is too large or small to square; rescale the column")
        logs = data.derived("logs", lambda: data.with_cells(data.columns, _logs(values)))
        self.logs = scales.measure(logs, options.variance_floor)
        self.floor = np.maximum(self.logs.floor, _RELATIVE_FLOOR * self.logs.spread**2)
        self.middle = np.exp(self.logs.centre)
        self.width = self.work = 1 + 3 * self.d

    def log_survival(self, x: Floats, /, *tables: Floats) -> Floats:
        """log P(amount > x), in the manner of `log_density`."""
        raise NotImplementedError

    def survival_formula(self, x: Term, /, *parameters: Term) -> Expression:
        """P(amount > x), as a bare number unless it has a formula."""
        tables = (np.array(each.value) for each in parameters)
        return Term("P(time > x)", float(np.exp(self.log_survival(np.array(x.value), *tables))))

    def variance_of_logs(self, *tables: Floats) -> Floats:
        """Roughly, and exactly `floor` for the narrowest group that the blocks allow."""
        raise NotImplementedError

    def narrowness(self, *tables: Floats) -> Floats:
        return np.sqrt(self.variance_of_logs(*tables))

    def embed(self, values: Floats) -> Floats:
        least = self.middle[:, None] * np.exp(-3 * self.logs.spread[:, None])
        return standardised(np.log(np.where(values == 0, least, values)))

    def means(self, params: Params) -> dict[str, Floats]:
        return dict(zip(self._columns, self.moments(*self.tables(params))[0].T, strict=True))

    def collapsed(self, params: Params, sizes: Floats) -> Collection[int]:
        variances, logs = self.variance_of_logs(*self.tables(params)), self.logs
        return scales.collapsed_columns(variances, self.floor, logs.spread**2, logs.judged, sizes)

    def notices(self, params: Params) -> list[Notice]:
        return scales.constant_notices(self._columns, self.logs.extent)


def _logs(values: Floats) -> Floats:
    return np.log(values, out=np.full(values.shape, np.nan), where=values > 0)
