"""Seen: each student's articles. Hidden: who never publishes. Asked: their share, and the rate.

This file goes with the lessons "Derive your own", and one line of m_step is left for you.
`emtui check articles --model FILE` says when it is right.
"""

import numpy as np
from scipy.special import gammaln

SPACES = {"never": "probability", "rate": "positive"}
HIDDEN = ["never", "sometimes"]


def start(data, k, rng):
    return {"never": rng.uniform(0.1, 0.5), "rate": rng.uniform(1, 4)}


def log_joint(data, params):
    x, never, rate = data["articles"], params["never"], params["rate"]
    if_never = np.where(x == 0, np.log(never), -np.inf)
    poisson = x * np.log(rate) - rate - gammaln(x + 1)
    return np.column_stack([if_never, np.log(1 - never) + poisson])


def m_step(data, expected, params):
    x, sometimes = data["articles"], expected[:, 1]
    rate = x.mean()  # yours to write: this counts every student in full
    return {"never": 1 - sometimes.mean(), "rate": rate}
