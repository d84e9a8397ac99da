"""The M step for covariances that share a volume, proportions or an orientation among groups.

Q's part is −Σ size x (log |Σ| + trace(Σ⁻¹ S)) / 2, where S is a group's scatter. Along given axes
that is a problem in the variances alone. Where no closed form exists, each cycle maximises Q over
one part with the others held, so Q rises however few cycles are run.

Variances are groups x columns, and a matrix is given by a root R, with S = R Rᵀ.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from emtui.core.arrays import Flags, Floats
from emtui.core.shapes import Shape

State = TypeVar("State")
MOST_CYCLES = 200
_SETTLED = 1e-8  # a cycle's gain, as a part of the whole M step's
_HALVINGS = 6


def fitted_variances(
    shape: Shape, seen: Floats, counts: Floats, old: Floats, cycles: int
) -> Floats:
    """From each cell's mean square `seen` over `counts` rows. `old` has the shape already."""
    if shape[:2] not in (("V", "E"), ("E", "V")):
        return _pooled(shape, seen, counts, old)
    return _cycled(
        lambda variances: _pooled(shape, seen, counts, variances),
        lambda variances: misfit(variances, seen, counts),
        old,
        cycles,
        counts.sum((-2, -1)),
    )


def fitted_roots(shape: Shape, scatter: Floats, sizes: Floats, old: Floats, cycles: int) -> Floats:
    """The same from roots of whole scatter matrices, for groups that are turned."""
    counts = sizes[..., None].repeat(scatter.shape[-1], -1) + 1e-200
    if shape.orientation == "V":  # a group's own axes are its scatter's, longest with longest
        axes, widths, _ = np.linalg.svd(scatter)
        seen = widths**2
        if shape[:2] == ("V", "E"):
            like = np.linalg.svd(old[..., :1, :, :], compute_uv=False) ** 2
            variances = fitted_variances(shape, seen, counts, like, cycles)
        else:
            variances = _pooled(shape, seen, counts, seen)
        return axes * np.sqrt(variances)[..., None, :]

    def cycle(state: tuple[Floats, Floats, Floats]) -> tuple[Floats, Floats, Floats]:
        axes, turned, variances = state
        turn, turned = _rotation(turned, counts / variances)
        return axes @ turn, turned, _pooled(shape, _squares(turned), counts, variances)

    axes = common_axes(old)
    turned = axes.mT @ scatter
    first = axes, turned, _pooled(shape, _squares(turned), counts, _squares(axes.mT @ old))
    axes, _, variances = _cycled(
        cycle,
        lambda state: misfit(state[2], _squares(state[1]), counts),
        first,
        cycles,
        counts.sum((-2, -1)),
    )
    return axes * np.sqrt(variances)[..., None, :]


def nearest_variances(shape: Shape, variances: Floats) -> Floats:
    """Variances of the shape that are close to any given ones, by averaging their logs."""
    logs = np.log(variances)
    volumes = logs.mean(-1, keepdims=True)
    proportions = (logs - volumes) * (shape.proportions != "I")
    if shape.proportions == "E":
        proportions = proportions.mean(-2, keepdims=True)
    if shape.volume == "E":
        volumes = volumes.mean(-2, keepdims=True)
    return np.exp(volumes + proportions + 0 * logs)


def nearest_roots(shape: Shape, roots: Floats) -> Floats:
    if shape.orientation == "V":
        axes, widths, _ = np.linalg.svd(roots)
        variances = widths**2
    else:
        axes = common_axes(roots)
        variances = _squares(axes.mT @ roots)
    return axes * np.sqrt(nearest_variances(shape, variances + 1e-300))[..., None, :]


def common_axes(roots: Floats) -> Floats:
    """1 x d x d: the axes of a sum of the matrices, with uneven weights so that no two tie."""
    k, d = roots.shape[-3:-1]
    weights = (1 + np.arange(k)[:, None, None]) ** -0.83 / np.abs(roots).max(
        (-2, -1), keepdims=True
    )
    beside = (roots * weights).swapaxes(-3, -2).reshape(*roots.shape[:-3], 1, d, k * d)
    return np.linalg.svd(beside, full_matrices=False).U


def onto_floor(shape: Shape, narrowest: Floats, under: Flags) -> Floats:
    """What to multiply each group by, so that those that would be `under` the floor lie on it.

    `narrowest` is each one's least width over the floor's. Raising single variances, as other
    shapes do, would break what the groups share.
    """
    if shape.volume == "E":
        return 1 / narrowest.min(-1, keepdims=True)
    return np.where(under | (narrowest < 1), 1 / narrowest, 1)


def misfit(variances: Floats, seen: Floats, counts: Floats) -> Floats:
    """−2 Q, but for a constant."""
    return (counts * (np.log(variances) + seen / variances)).sum((-2, -1))


def _squares(roots: Floats) -> Floats:
    return np.einsum("...ij,...ij->...i", roots, roots)


def _pooled(shape: Shape, seen: Floats, counts: Floats, old: Floats) -> Floats:
    """The best variances, or for VE and for EV with missing cells, better ones than `old`."""

    def mean(values: Floats, axis: int | tuple[int, int]) -> Floats:
        return (counts * values).sum(axis, keepdims=True) / counts.sum(axis, keepdims=True)

    match shape[:2]:
        case ("V", "V"):
            return seen
        case ("V", "E"):
            scaled = old * mean(seen / old, -1)
            return scaled * mean(seen / scaled, -2)
        case ("E", "V"):  # a missing cell is taken at its old variance, which is EM again
            sizes = counts.max(-1, keepdims=True)
            filled = seen + (old - seen) * (1 - counts / sizes)
            volumes = np.exp(np.log(filled).mean(-1, keepdims=True))
            shared = (sizes * volumes).sum(-2, keepdims=True) / sizes.sum(-2, keepdims=True)
            return filled * (shared / volumes)
        case ("V", "I"):
            return mean(seen, -1) + 0 * seen
    return mean(seen, -2 if shape.proportions == "E" else (-2, -1)) + 0 * seen


def _rotation(turned: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """A turn of the common axes that lowers Σ weight x squares, and the roots after it.

    Each pair of axes has a best angle, as in Jacobi's method. All are taken at once, and halved
    for as long as they get in each other's way.
    """
    matrices = turned @ turned.mT
    squares, identity = matrices.diagonal(0, -2, -1), np.eye(turned.shape[-1])
    apart = weights[..., :, None] - weights[..., None, :]
    along = (apart * (squares[..., None, :] - squares[..., :, None])).sum(-3, keepdims=True)
    across = (apart * matrices).sum(-3, keepdims=True)
    tangents = np.triu(np.tan(np.arctan2(2 * across, along + 1e-300) / 4), 1)
    skew, before = tangents - tangents.mT, (weights * squares).sum((-2, -1))
    for left in range(_HALVINGS, -1, -1):
        turn = np.linalg.solve(identity - skew, identity + skew)  # Cayley's map keeps it a rotation
        after = turn.mT @ turned
        worse = (weights * _squares(after)).sum((-2, -1)) > before * (1 + 1e-13)
        if not worse.any():
            break
        skew = skew * np.where(worse, 0.5 * (left > 1), 1)[..., None, None, None]
    return turn, after


def _cycled(
    cycle: Callable[[State], State],
    loss: Callable[[State], Floats],
    state: State,
    most: int,
    cells: Floats,
) -> State:
    if most == 1:
        return cycle(state)
    first = last = loss(state)
    for _ in range(most):
        state = cycle(state)
        before, last = last, loss(state)
        if not (before - last > _SETTLED * (first - last) + 1e-14 * cells).any():
            break
    return state
