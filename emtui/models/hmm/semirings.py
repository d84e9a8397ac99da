"""Three ways to add up paths through a chain: as probabilities, as logs, or keeping the best."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from emtui.core.arrays import Floats


class Semiring(NamedTuple):
    plus: np.ufunc
    times: np.ufunc
    over: np.ufunc
    dot: Callable[[Floats, Floats], Floats]  # matrix product
    zero: float
    one: float
    to_log: Callable[[Floats], Floats]
    to_probability: Callable[[Floats], Floats]

    def normalise(self, values: Floats, axis: int | tuple[int, ...]) -> Floats:
        """In place. Returns the totals that were divided out."""
        totals = self.plus.reduce(values, axis, keepdims=True)
        self.over(values, totals, out=values)
        return totals


def _in_logs(plus: np.ufunc) -> Semiring:
    def dot(left: Floats, right: Floats) -> Floats:
        if left.shape[-1] > 64:
            return plus.reduce(left[..., None] + right[..., None, :, :], -2)
        product = left[..., :1] + right[..., :1, :]
        for inner in range(1, left.shape[-1]):
            plus(product, left[..., inner, None] + right[..., inner, None, :], out=product)
        return product

    return Semiring(plus, np.add, np.subtract, dot, -np.inf, 0.0, np.asarray, np.exp)


PROBABILITIES = Semiring(np.add, np.multiply, np.divide, np.matmul, 0.0, 1.0, np.log, np.asarray)
LOGS = _in_logs(np.logaddexp)
BEST = _in_logs(np.maximum)
