"""Seen: one number a row. Hidden: which of k bells made it. Asked: where the bells are.

This file already runs. Turn it into your own model, one function at a time:

    emtui faithful --model FILE          step it; saving the file reloads it
    emtui check faithful --model FILE    find out which step is wrong
    emtui fit faithful --model FILE -k 2

Put your own table in place of faithful. The first line above is the story on the screen.
"""

import numpy as np

# The values that each block of parameters may take: "real" (the default), "positive",
# "probability", "simplex" (shares that add up to 1) or "covariance".
SPACES = {"weights": "simplex", "variances": "positive"}


def seen(data):
    """`data` has each column by name, as in data["height"]. This takes the first numeric one."""
    for column in data.values():
        if column.dtype == float:
            return column[~np.isnan(column), None]  # rows x 1, without the blanks
    raise ValueError("the table has no numeric column")


# 1. Name your parameters, with a first guess. Use rng, so that starts differ.
def start(data, k, rng):
    x = seen(data)
    means = np.quantile(x, (np.arange(k) + rng.uniform(0.2, 0.8, k)) / k)
    return {"weights": np.full(k, 1 / k), "means": means, "variances": np.full(k, x.var())}


# 2. Say how the data arise. This is the whole model: emtui can derive the rest from it.
def log_joint(data, params):
    """log p(row, hidden value), as rows x hidden values."""
    x, means, variances = seen(data), params["means"], params["variances"]
    log_bells = -0.5 * np.log(2 * np.pi * variances) - 0.5 * (x - means) ** 2 / variances
    return np.log(params["weights"]) + log_bells


# 3. Optional. Without it, emtui applies Bayes' rule to log_joint.
def e_step(data, params):
    """Each row's responsibilities, which add up to 1."""
    logs = log_joint(data, params)
    joint = np.exp(logs - logs.max(axis=1, keepdims=True))  # shifted, so it cannot underflow
    return joint / joint.sum(axis=1, keepdims=True)


# 4. Optional. After changing the model, delete this and emtui finds Q's peak numerically.
# Then derive your own formulas, write them here, and let `emtui check` judge them.
def m_step(data, expected, params):
    """The parameters that maximise Q = Σ expected × log_joint."""
    x, sizes = seen(data), expected.sum(axis=0)
    means = (expected * x).sum(axis=0) / sizes
    variances = (expected * (x - means) ** 2).sum(axis=0) / sizes
    return {"weights": sizes / len(x), "means": means, "variances": variances}


# If what is hidden is not one of a few values, write log_likelihood and q_function in place of
# log_joint. `emtui new other.py --from censored` shows how.
