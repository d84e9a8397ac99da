"""Seen: four kinds of offspring. Hidden: how the first kind splits. Asked: the linkage θ.

This opens Dempster, Laird and Rubin (1977). The four kinds have the chances

    1/2 + θ/4,   (1 − θ)/4,   (1 − θ)/4,   θ/4.

The sum in the first is the trouble. Split that kind in two, with chances 1/2 and θ/4, and θ is
just a coin's bias: θ/4 is heads, and (1 − θ)/4 is tails.

The table has a column `count` with four rows, in that order.
"""

import numpy as np

SPACES = {"theta": "probability"}
HIDDEN = ["first kind, in its θ/4 part"]


def start(data, k, rng):
    if len(data["count"]) != 4 or not np.all(data["count"] >= 0):
        raise ValueError("count needs four rows of 0 or more, one for each kind of offspring")
    return {"theta": rng.uniform(0.1, 0.9)}


def log_likelihood(data, params):
    theta = params["theta"]
    chances = np.array([2 + theta, 1 - theta, 1 - theta, theta]) / 4
    return data["count"] @ np.log(chances)


def e_step(data, params):
    """How many of the first kind are expected to belong to its θ/4 part."""
    theta = params["theta"]
    return data["count"][0] * (theta / 4) / (1 / 2 + theta / 4)


def tosses(data, expected):
    """The completed data, as heads and tails."""
    _, second, third, fourth = data["count"]
    return expected + fourth, second + third


def q_function(data, expected, params):
    heads, tails = tosses(data, expected)
    return heads * np.log(params["theta"]) + tails * np.log(1 - params["theta"])


def m_step(data, expected, params):
    heads, tails = tosses(data, expected)
    return {"theta": heads / (heads + tails)}
