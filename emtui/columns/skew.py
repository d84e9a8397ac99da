"""Whether a long right tail is the shape of an amount, or a small group of larger values."""

import numpy as np

from emtui.core.arrays import Floats

_POINTS, _ROUNDS = 300, 20
# Where one, two and three bells are first parted, as shares of the sorted values.
_CUTS = np.array([[1, 1], [0.75, 1], [0.5, 0.85]])


def skewness(values: Floats) -> float:
    centred = values / (np.abs(values).max() or 1.0)
    centred -= centred.mean()
    squares = centred * centred
    return float(squares @ centred / len(values) / (squares.mean() ** 1.5 or 1.0))


def suits_logs(values: Floats) -> bool:
    """Of sorted, positive values: logs remove most of the skew, and then a few bells fit better."""
    if (raw := skewness(values)) < 1:
        return False
    logs = np.log(values)
    if (logged := abs(skewness(logs))) > 0.55 * raw:  # a far group, or an outlier
        return False
    kurtosis = np.mean(np.square(np.square(logs - logs.mean()))) / logs.var() ** 2
    if logged < 0.25 and (raw > 2.5 or abs(kurtosis - 3) < 0.35):  # plain enough without a fit
        return True
    some = values[np.linspace(0, len(values) - 1, min(len(values), _POINTS)).round().astype(int)]
    some = some / some[-1]
    plain, of_logs = _least_bic(np.array([some, np.log(some)]))
    return bool(of_logs + 2 * np.log(some).sum() < plain)  # with the Jacobian of the log


def _least_bic(values: Floats) -> Floats:
    """For each row of sorted values, over one to three bells after a few rounds of EM."""
    count, x = values.shape[1], values[:, None, None, :]
    groups = (np.arange(count) / count >= _CUTS[:, :, None]).sum(1)
    shares = 1.0 * (groups[:, None] == np.arange(3)[:, None])  # fits x bells x values
    floor = 1e-4 * x.var(-1, keepdims=True)
    for _ in range(_ROUNDS):
        sizes = shares.sum(-1, keepdims=True) + 1e-100
        squares = np.square(x - (shares * x).sum(-1, keepdims=True) / sizes)
        variances = (shares * squares).sum(-1, keepdims=True) / sizes + floor
        joint = sizes / np.sqrt(variances) * np.exp(np.maximum(-squares / (2 * variances), -200))
        densities = joint.sum(-2, keepdims=True)
        shares = joint / densities
    return (3 * np.arange(3) * np.log(count) - 2 * np.log(densities).sum((-2, -1))).min(1)
