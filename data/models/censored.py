"""Seen: lifetimes, some cut short. Hidden: how long those went on. Asked: the mean life.

Lives are exponential, with density exp(−t / mean) / mean. Such a life has no memory: one that
is still going when the study ends can expect a whole mean life more.

The table has the columns `time` and `event`: 1 if the life ended then, 0 if it went on.
If there are just two columns, in that order, their names do not matter.
"""

import numpy as np

SPACES = {"mean": "positive"}
HIDDEN = ["whole life"]


def seen(data):
    return data.values() if len(data) == 2 else (data["time"], data["event"])


def start(data, k, rng):
    time, ended = seen(data)
    if set(ended) not in ({0, 1}, {1}) or time.dtype != float or not np.all(time >= 0):
        raise ValueError("each row needs a time, then an event: 1 if it ended (some must), else 0")
    return {"mean": time.mean() * rng.uniform(0.2, 1)}


def log_likelihood(data, params):
    time, ended = seen(data)
    # A life that ended adds its density; one that went on, its chance exp(−t / mean) of lasting.
    return -ended.sum() * np.log(params["mean"]) - time.sum() / params["mean"]


def e_step(data, params):
    """Each expected whole life."""
    time, ended = seen(data)
    return time + (1 - ended) * params["mean"]


def q_function(data, expected, params):
    # The log density is linear in t, so the expected life can stand in for the hidden one.
    return np.sum(-np.log(params["mean"]) - expected / params["mean"])


def m_step(data, expected, params):
    return {"mean": expected.mean()}
