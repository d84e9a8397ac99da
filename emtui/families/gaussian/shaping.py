"""The M step for covariances that share a volume, proportions or an orientation among groups.

Q's part is −Σ size x (log |Σ| + trace(Σ⁻¹ S)) / 2, where S is a group's scatter. Along given axes
that is a problem in the variances alone. Where no closed form exists, each cycle maximises Q over
one part with the others held, so Q rises however few cycles are run.

Variances are groups x columns, and a matrix is given by a root R, with S = R Rᵀ.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.shapes import Shape
from emtui.families.gaussian.triangles import cholesky_of, inverse, principal, squares, volumes

MOST_CYCLES = 20
_SETTLED = 1e-5  # a cycle's gain, as a part of the whole M step's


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


def fitted_factors(
    shape: Shape, scatter: Floats, sizes: Floats, old: Floats, cycles: int
) -> Floats:
    """The same for Cholesky factors of whole matrices, from those of the scatter."""
    counts = (sizes + 1e-200)[..., None]
    parts = (counts / counts.sum(-2, keepdims=True))[..., None]
    if shape[1:] == ("V", "V"):  # EVV: each scatter, brought to the mean volume
        own = volumes(scatter)
        return scatter * (np.sqrt((parts * own**2).sum(-3, keepdims=True)) / own)
    if shape[1:] == ("E", "E"):
        return _proportional(scatter, parts, old, cycles)
    counts = counts.repeat(scatter.shape[-1], -1)
    if shape.orientation == "V":  # a group's own axes are its scatter's, longest with longest
        seen, axes = principal(scatter)
        like = principal(old[..., :1, :, :])[0] if shape.volume == "V" else seen
        variances = fitted_variances(shape, seen, counts, like, cycles)
    else:
        axes, variances = _commonly_turned(shape, scatter, counts, common_axes(old), cycles)
    return cholesky_of(axes * np.sqrt(variances)[..., None, :])


def _proportional(scatter: Floats, parts: Floats, old: Floats, cycles: int) -> Floats:
    """VEE: Σ = λ C, with λ = trace(C⁻¹ S) / d and C = the mean of S / λ, in turn."""
    d = scatter.shape[-1]

    def sized(common: Floats) -> tuple[Floats, Floats]:
        return common, np.square(inverse(common) @ scatter).sum((-2, -1), keepdims=True) / d

    def cycle(state: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        return sized(cholesky_of(_beside(scatter * np.sqrt(parts / state[1]))))

    def loss(state: tuple[Floats, Floats]) -> Floats:
        return (parts * np.log(state[1] * volumes(state[0]) ** 2)).sum((-3, -2, -1))

    common, sizes = _cycled(cycle, loss, sized(old[..., :1, :, :]), cycles, np.ones(1))
    return common * np.sqrt(sizes)


def _commonly_turned(
    shape: Shape, scatter: Floats, counts: Floats, axes: Floats, cycles: int
) -> tuple[Floats, Floats]:
    """EVE and VVE, by Jacobi's rotations: the shared axes, and the variances along them."""
    d = scatter.shape[-1]

    def along(axes: Floats) -> tuple[Floats, Floats, Floats]:
        seen = squares(axes.mT @ scatter)
        return axes, seen, _pooled(shape, seen, counts, seen)

    def cycle(state: tuple[Floats, Floats, Floats]) -> tuple[Floats, Floats, Floats]:
        axes, turned = state[0], state[0].mT @ scatter
        # One matrix for each axis: Σ over groups of count / variance along it x scatter.
        matrices = (turned @ turned.mT).reshape(*turned.shape[:-2], -1)
        weighted = ((counts / state[2]).mT @ matrices).reshape(*counts.shape[:-2], d, d, d)
        return along(axes @ _sweep(weighted))

    def loss(state: tuple[Floats, Floats, Floats]) -> Floats:
        return misfit(state[2], state[1], counts)

    axes, _, variances = _cycled(cycle, loss, along(axes), cycles, counts.sum((-2, -1)))
    return axes, variances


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


def nearest_factors(shape: Shape, factors: Floats) -> Floats:
    own = volumes(factors)
    if shape[1:] == ("V", "V"):
        return factors * (np.exp(np.log(own).mean(-3, keepdims=True)) / own)
    if shape[1:] == ("E", "E"):
        common = cholesky_of(_beside(factors / own))
        return common * (own / volumes(common))
    if shape.orientation == "V":
        variances, axes = principal(factors)
    else:
        axes = common_axes(factors)
        variances = squares(axes.mT @ factors)
    return cholesky_of(axes * np.sqrt(nearest_variances(shape, variances))[..., None, :])


def common_axes(factors: Floats) -> Floats:
    """1 x d x d: the axes of a sum of the matrices, with uneven weights so that no two tie."""
    weights = np.arange(1, 1 + factors.shape[-3])[:, None, None] ** -0.83
    return principal(_beside(factors * (weights / volumes(factors))))[1]


def _beside(roots: Floats) -> Floats:
    """1 x d x k d: a root of the sum over groups."""
    return roots.swapaxes(-3, -2).reshape(*roots.shape[:-3], 1, roots.shape[-1], -1)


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


def _sweep(weighted: Floats) -> Floats:
    """A rotation, 1 x d x d, whose columns u lower Σ uᵢᵀ Mᵢ uᵢ for the d matrices M.

    Every pair of axes is turned once by its best angle. Pairs with no axis in common go together.
    """
    d = weighted.shape[-1]
    turn = np.eye(d) + 0 * weighted[..., 0, :, :]  # its rows are the axes
    for partner in _pairings(d):
        other = turn[..., partner, :]
        apart = weighted - weighted[..., partner, :, :]
        pulled = (apart @ turn[..., None])[..., 0]
        own, across = np.vecdot(pulled, turn), np.vecdot(pulled, other)
        angle = np.arctan2(-2 * across, 1e-300 - own - own[..., partner])
        angle = (angle - angle[..., partner])[..., None] / 4  # exactly opposite within a pair
        turn = np.cos(angle) * turn + np.sin(angle) * other
    return turn.mT[..., None, :, :]


@cache
def _pairings(d: int) -> list[Ints]:
    """Rounds in which each axis meets every other: its partner, or itself if it sits out."""
    seats, each = d - 1 + d % 2, np.arange(d)
    rounds: list[Ints] = []
    for round in range(seats):
        partner = (2 * round - each) % seats
        if d % 2 == 0:
            partner[[round, -1]] = d - 1, round
        rounds.append(partner)
    return rounds


def _cycled[State](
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
