"""Whether a user's variances have shrunk onto a spike, where log L has no limit."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from emtui.core.arrays import Floats
from emtui.engine.params import Block
from emtui.engine.spaces import Params
from emtui.own.code import CodeError
from emtui.own.spaces import OwnCovariance, OwnPositive

# As parts of a block's size at the start.
_SHRUNK, _WIDER, _NARROWER = 1e-13, 1e-10, 1e-12
_TINY, _NO_WORSE, _MOST_TRIED = 1e-4, 1e-4, 10


def shrunk_blocks(
    blocks: Sequence[Block], params: Params, usual: Params, part: float = _SHRUNK
) -> dict[str, Floats]:
    """For each block that has all but reached 0 somewhere, what would widen it there."""
    found = {}
    for block in (each for each in blocks if np.isfinite(params[each.name]).all()):
        value, start = params[block.name], usual[block.name]
        if isinstance(block.space, OwnPositive):
            found[block.name] = start.max() * (value < part * start.max())
        elif isinstance(block.space, OwnCovariance):
            sds = np.sqrt(np.abs(start.diagonal(0, -2, -1)))[..., None] + 1e-150
            least = np.linalg.eigvalsh(value / sds / sds.mT).min(-1)
            found[block.name] = (least < part)[..., None, None] * np.eye(sds.shape[-2]) * sds**2
    return {name: ridge for name, ridge in found.items() if ridge.any()}


def at_zero(
    log_likelihood: Callable[[Params], float],
    blocks: Sequence[Block],
    params: Params,
    usual: Params,
) -> list[str]:
    """Positive blocks with an entry that is tiny, and would fit as well if it were tinier still."""

    def is_no_worse(name: str, at: int) -> bool:
        value = params[name].copy()
        value.flat[at] /= 100
        with suppress(CodeError):
            return log_likelihood({**params, name: value}) > log_likelihood(params) - _NO_WORSE
        return False

    positive = [each for each in blocks if isinstance(each.space, OwnPositive)]
    return [
        name
        for name, tiny in shrunk_blocks(positive, params, usual, _TINY).items()
        if any(is_no_worse(name, at) for at in np.flatnonzero(tiny)[:_MOST_TRIED].tolist())
    ]


def unbounded(
    log_likelihood: Callable[[Params], float],
    blocks: Sequence[Block],
    params: Params,
    usual: Params,
) -> list[str]:
    """The shrunk blocks, if log L still climbs as they narrow. A rate may rest at 0 in peace."""
    if ridges := shrunk_blocks(blocks, params, usual):
        with suppress(CodeError):
            wider, narrower = (
                log_likelihood({**params, **{x: params[x] + part * ridges[x] for x in ridges}})
                for part in (_WIDER, _NARROWER)
            )
            return [*ridges] if narrower - wider > 1 else []
    return []
