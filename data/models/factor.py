"""Seen: scores that move together. Hidden: k factors behind each row. Asked: their loadings.

A row is x = means + loadings z + noise. The k factors z are standard normal, and each column has
its own noise. If we saw z this would be a regression of x on z, so EM does that regression with
what it expects of z and z zᵀ. Any rotation of the factors fits as well.

Every numeric column is used. Shapes: n rows, d columns, k factors.
"""

import numpy as np

SPACES = {"noise_variances": "positive"}


def seen(data):
    return np.column_stack([column for column in data.values() if column.dtype == float])


def start(data, k, rng):
    numeric = [name for name, column in data.items() if column.dtype == float]
    if len(numeric) < 2:
        raise ValueError("factor analysis needs two or more numeric columns")
    if unfit := [name for name in numeric if not data[name].std() > 0]:
        raise ValueError(f"{unfit[0]} has blanks or never varies; mend it, or use --exclude")
    x = seen(data)
    loadings = x.std(0)[:, None] * rng.normal(0, 0.5, (len(numeric), k))
    return {"means": x.mean(0), "loadings": loadings, "noise_variances": x.var(0)}


def log_likelihood(data, params):
    """With z integrated out, a row is normal."""
    centred, loadings = seen(data) - params["means"], params["loadings"]
    covariance = loadings @ loadings.T + np.diag(params["noise_variances"])
    distances = np.trace(np.linalg.solve(covariance, centred.T @ centred))
    return -(len(centred) * np.linalg.slogdet(2 * np.pi * covariance).logabsdet + distances) / 2


def e_step(data, params):
    """Given its row, z is normal: a mean for each row (n, k), and one covariance (k, k)."""
    loadings = params["loadings"]
    scaled = loadings / params["noise_variances"][:, None]
    doubt = np.linalg.inv(np.eye(loadings.shape[1]) + loadings.T @ scaled)
    return {"z": (seen(data) - params["means"]) @ scaled @ doubt, "doubt": doubt}


def squared_errors(x, expected, means, loadings):
    """Each column's mean of E[(x − means − loadings z)²]. Doubt about z adds to the miss."""
    z, doubt = expected["z"], expected["doubt"]
    misses = x - means - z @ loadings.T
    return (misses**2).mean(0) + np.diag(loadings @ doubt @ loadings.T)


def q_function(data, expected, params):
    x, noise = seen(data), params["noise_variances"]
    errors = squared_errors(x, expected, params["means"], params["loadings"])
    return -len(x) / 2 * np.sum(np.log(noise) + errors / noise)


def m_step(data, expected, params):
    x, z, doubt = seen(data), expected["z"], expected["doubt"]
    centred = z - z.mean(0)
    squares = centred.T @ centred + len(x) * doubt  # E[z zᵀ] is more than E[z] E[z]ᵀ
    loadings = np.linalg.solve(squares, centred.T @ x).T
    means = x.mean(0) - loadings @ z.mean(0)
    noise = squared_errors(x, expected, means, loadings)
    return {"means": means, "loadings": loadings, "noise_variances": noise}


def n_parameters(data, params):
    """For BIC. Rotation makes k (k − 1) / 2 of the loadings redundant."""
    d, k = len(params["loadings"]), min(params["loadings"].shape)
    return 2 * d + d * k - k * (k - 1) // 2
