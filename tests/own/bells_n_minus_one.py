"""A mixture of k bells."""

import numpy as np
from scipy.stats import norm

SPACES = {"weights": "simplex", "variances": "positive"}


def start(data, k, rng):
    x = data["x"]
    means = np.quantile(x, (np.arange(k) + rng.uniform(0.3, 0.7, k)) / k)
    return {"weights": np.full(k, 1 / k), "means": means, "variances": np.full(k, x.var())}


def log_joint(data, params):
    bells = norm.logpdf(data["x"][:, None], params["means"], np.sqrt(params["variances"]))
    return np.log(params["weights"]) + bells


def e_step(data, params):
    joint = params["weights"] * norm.pdf(
        data["x"][:, None], params["means"], np.sqrt(params["variances"])
    )
    return joint / joint.sum(1, keepdims=True)


def m_step(data, expected, params):
    x, sizes = data["x"][:, None], expected.sum(0)
    means = (expected * x).sum(0) / sizes
    variances = (expected * (x - means) ** 2).sum(0) / (sizes - 1)
    return {"weights": sizes / len(x), "means": means, "variances": variances}
