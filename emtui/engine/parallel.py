"""Sums over blocks of rows, on every core, with the same answer on any number of them."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np

Item = TypeVar("Item")
Sums = tuple[Any, ...]

# Fixed, so that the order of additions does not depend on the machine.
_STRIPES = 8
_cores_taken = threading.Lock()


def total(visit: Callable[[Item], Sums], items: Sequence[Item]) -> Sums:
    """Add up `visit(item)`, place by place."""
    if len(items) == 1:
        return visit(items[0])

    def add_stripe(stripe: Sequence[Item]) -> Sums:
        with np.errstate(all="ignore"):  # each thread has its own setting
            return _added(map(visit, stripe))

    stripes = [items[first::_STRIPES] for first in range(min(_STRIPES, len(items)))]
    if not _cores_taken.acquire(blocking=False):
        return _added(map(add_stripe, stripes))
    try:
        # BLAS's thread count carries the user's wishes, but its own threads only slow small blocks.
        allowed = [each.num_threads for each in _blas().lib_controllers] or [os.cpu_count() or 1]
        workers = min(*allowed, _STRIPES, len(items) // 2)
        with _blas().limit(limits=1):
            run = _pool(workers, os.getpid()).map if workers > 1 else map
            return _added(run(add_stripe, stripes))
    finally:
        _cores_taken.release()


def _added(parts: Iterable[Sums]) -> Sums:
    remaining = iter(parts)
    sums = next(remaining)
    for part in remaining:
        sums = tuple([one + other for one, other in zip(sums, part, strict=True)])
    return sums


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """One pool a process, since threads do not survive a fork."""
    return ThreadPoolExecutor(workers, "emtui")
