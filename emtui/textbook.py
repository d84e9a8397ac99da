"""Plain EM, as it is written on paper: the two coins, a Gaussian mixture and an HMM.

Each row x has a hidden group z. For any distribution q over the groups,

    log-likelihood = ELBO + KL(q ‖ P(z | x)),   ELBO = Σ_z q(z) log [P(x, z) / q(z)].

The E step sets q to P(z | x), the responsibilities r, which lifts the ELBO to the log-likelihood.
The M step holds q still and moves the parameters to the top of the ELBO. So no round can lower
the log-likelihood.

Shapes: n rows (or steps), k groups (or states), d columns. Nothing here guards against underflow,
missing cells or a collapsing group. The engine does, and is tested against this file.
The screen shows the lines of these steps as they run, so keep them short.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom, multivariate_normal

Array = NDArray[np.float64]


def em(
    e_step: Callable[..., Any],
    m_step: Callable[..., Any],
    data: tuple[Array, ...],
    params: tuple[Array, ...],
    rounds: int,
) -> Iterator[tuple[Array, ...]]:
    """The parameters after each round.

    For the coins: `em(coins_e_step, coins_m_step, (heads, flips), (weights, theta), 10)`.
    """
    for _ in range(rounds):
        *expected, _log_likelihood = e_step(*data, *params)
        params = m_step(*data, *expected)
        yield params


def elbo(joint: Array, r: Array) -> float:
    """A mixture's lower bound, Σ_ij r_ij log (joint_ij / r_ij), where joint_ij = P(x_i, z_i = j).

    Both are (n, k), and above zero.
    """
    return np.sum(r * np.log(joint / r))


def coins_e_step(heads: Array, flips: Array, weights: Array, theta: Array) -> tuple[Array, float]:
    """The responsibilities (n, k) and the log-likelihood of a binomial mixture.

    r_ij = w_j Binomial(heads_i | flips_i, θ_j) / P(heads_i), and log L = Σ_i log P(heads_i).
    heads and flips are (n, 1); weights and theta are (k,).
    """
    joint = weights * binom.pmf(heads, flips, theta)
    p_x = joint.sum(axis=1, keepdims=True)
    log_l = np.log(p_x).sum()
    r = joint / p_x
    return r, log_l


def coins_m_step(heads: Array, flips: Array, r: Array) -> tuple[Array, Array]:
    """The weights (k,) and each coin's probability of heads (k,).

    w_j = Σ_i r_ij / n, and θ_j = Σ_i r_ij heads_i / Σ_i r_ij flips_i.
    """
    weights = r.mean(axis=0)
    theta = (r * heads).sum(0) / (r * flips).sum(0)
    return weights, theta


def normal_densities(x: Array, means: Array, covariances: Array) -> Array:
    """N(x_i | μ_j, Σ_j), (n, k). x is (n, d), means (k, d) and covariances (k, d, d)."""
    groups = zip(means, covariances, strict=True)
    return np.column_stack([multivariate_normal.pdf(x, mean, cov) for mean, cov in groups])


def gaussian_e_step(
    x: Array, weights: Array, means: Array, covariances: Array
) -> tuple[Array, float]:
    """The responsibilities (n, k) and the log-likelihood of a Gaussian mixture.

    r_ij = w_j N(x_i | μ_j, Σ_j) / P(x_i), and log L = Σ_i log P(x_i).
    x is (n, d), weights (k,), means (k, d) and covariances (k, d, d).
    """
    joint = weights * normal_densities(x, means, covariances)
    p_x = joint.sum(axis=1, keepdims=True)
    log_l = np.log(p_x).sum()
    r = joint / p_x
    return r, log_l


def scatters(x: Array, r: Array, means: Array) -> Array:
    """Σ_i r_ij (x_i − μ_j)(x_i − μ_j)ᵀ for each group j, (k, d, d)."""
    return np.array([(r[:, j] * (x - mean).T) @ (x - mean) for j, mean in enumerate(means)])


def gaussian_m_step(x: Array, r: Array) -> tuple[Array, Array, Array]:
    """The weights (k,), means (k, d) and covariances (k, d, d).

    With n_j = Σ_i r_ij: w_j = n_j / n, μ_j = Σ_i r_ij x_i / n_j,
    and Σ_j = Σ_i r_ij (x_i − μ_j)(x_i − μ_j)ᵀ / n_j.
    """
    sizes = r.sum(axis=0)
    weights = sizes / len(x)
    means = r.T @ x / sizes[:, None]
    covariances = scatters(x, r, means) / sizes[:, None, None]
    return weights, means, covariances


def forward(initial: Array, transitions: Array, densities: Array) -> tuple[Array, Array]:
    """α_tj = P(z_t = j | x_1..t), (n, k), and the scales c_t = P(x_t | x_1..t−1), (n,).

    α_t = (α_t−1 A) ∘ b_t / c_t, where A is the transitions and b_t the densities of step t.
    """
    alpha, scales = np.zeros_like(densities), np.zeros(len(densities))
    for t in range(len(densities)):
        prior = initial if t == 0 else alpha[t - 1] @ transitions
        joint = prior * densities[t]
        scales[t] = joint.sum()
        alpha[t] = joint / scales[t]
    return alpha, scales


def backward(transitions: Array, densities: Array, scales: Array) -> Array:
    """β_tj = P(x_t+1..n | z_t = j) / P(x_t+1..n | x_1..t), (n, k).

    β_t = A (b_t+1 ∘ β_t+1) / c_t+1, from β_n = 1.
    """
    beta = np.ones_like(densities)
    for t in reversed(range(len(densities) - 1)):
        beta[t] = transitions @ (densities[t + 1] * beta[t + 1]) / scales[t + 1]
    return beta


def hmm_e_step(
    x: Array, initial: Array, transitions: Array, means: Array, covariances: Array
) -> tuple[Array, Array, float]:
    """Baum-Welch: the responsibilities (n, k), the expected moves (k, k) and the log-likelihood.

    r_tj = α_tj β_tj, moves_ij = Σ_t α_ti A_ij b_t+1,j β_t+1,j / c_t+1, and log L = Σ_t log c_t.
    x is (n, d), initial (k,), transitions (k, k), means (k, d) and covariances (k, d, d).
    """
    densities = normal_densities(x, means, covariances)
    alpha, scales = forward(initial, transitions, densities)
    log_l = np.log(scales).sum()
    beta = backward(transitions, densities, scales)
    r = alpha * beta
    ahead = densities * beta / scales[:, None]
    moves = transitions * (alpha[:-1].T @ ahead[1:])
    return r, moves, log_l


def hmm_m_step(x: Array, r: Array, moves: Array) -> tuple[Array, Array, Array, Array]:
    """The initial probabilities (k,), transitions (k, k), means (k, d) and covariances (k, d, d).

    π_j = r_1j and A_ij = moves_ij / Σ_j moves_ij. The rest is as for a Gaussian mixture.
    """
    initial = r[0]
    transitions = moves / moves.sum(axis=1, keepdims=True)
    _, means, covariances = gaussian_m_step(x, r)
    return initial, transitions, means, covariances
