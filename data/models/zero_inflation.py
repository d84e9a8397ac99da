"""Seen: counts with many zeros. Hidden: which zeros had to be. Asked: their share, and the rate.

A share of the rows, `never`, can only be 0. The rest are Poisson, and are sometimes 0 by chance.
A count above 0 settles which kind a row is; only the zeros are in doubt.

The table has one column of counts. In a wider table, choose it with --columns.
"""

import numpy as np
from scipy.special import gammaln

SPACES = {"never": "probability", "rate": "positive"}
HIDDEN = ["never", "sometimes"]


def seen(data):
    numeric = [column for column in data.values() if column.dtype == float]
    if len(numeric) != 1:
        raise ValueError("this needs one column of counts; choose it with --columns")
    return numeric[0]


def start(data, k, rng):
    x = seen(data)
    if not np.all((x >= 0) & (x == x.round())) or not x.any():
        raise ValueError("each count must be a whole number, 0 or more, and some must be above 0")
    return {"never": rng.uniform(0.2, 0.8), "rate": x.mean() * rng.uniform(0.5, 2)}


def log_joint(data, params):
    """log P(count, kind), with a column for each kind."""
    x, never, rate = seen(data), params["never"], params["rate"]
    always_zero = np.where(x == 0, 0, -np.inf)
    poisson = x * np.log(rate) - rate - gammaln(x + 1)
    return np.column_stack([np.log(never) + always_zero, np.log(1 - never) + poisson])


def e_step(data, params):
    """Bayes' rule: a zero is shared between the two ways of getting one."""
    x, never, rate = seen(data), params["never"], params["rate"]
    by_chance = (1 - never) * np.exp(-rate)
    had_to_be = np.where(x == 0, never / (never + by_chance), 0)
    return np.column_stack([had_to_be, 1 - had_to_be])


def m_step(data, expected, params):
    had_to_be, sometimes = expected.T
    return {"never": had_to_be.mean(), "rate": sometimes @ seen(data) / sometimes.sum()}
