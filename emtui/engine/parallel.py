"""Sums over blocks of rows, on every core, with the same answer on any number of them."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Sums = tuple[Any, ...]

# Fixed, so that the order of additions does not depend on the machine.
_STRIPES = 8


class _Cores:
    """Takes BLAS's threads for our own while any work is under way.

    Its thread count carries the user's wishes, but its threads only slow products this small,
    and on a busy machine by ten times or more.
    """

    def __init__(self) -> None:
        self._lock, self._holders = threading.Lock(), 0
        self._blas = ThreadpoolController().select(user_api="blas")
        self.count = 1

    def take(self) -> None:
        with self._lock:
            if not self._holders:
                counts = [each.num_threads for each in self._blas.lib_controllers]
                self.count = min(counts, default=os.cpu_count() or 1)
                self._limit = self._blas.limit(limits=1)
            self._holders += 1

    def give_back(self) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._limit.restore_original_limits()


_CORES = _Cores()


@contextmanager
def arithmetic() -> Iterator[None]:
    """Around the engine's work. Overflow is quiet here, since results are checked to be finite."""
    _CORES.take()
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        _CORES.give_back()


def total(visit: Callable[[Item], Sums], items: Sequence[Item]) -> Sums:
    """Add up `visit(item)`, place by place."""
    if len(items) == 1:
        return visit(items[0])

    def add_stripe(stripe: Sequence[Item]) -> Sums:
        with np.errstate(all="ignore"):  # each thread has its own setting
            return _added(map(visit, stripe))

    stripes = [items[first::_STRIPES] for first in range(min(_STRIPES, len(items)))]
    with arithmetic():
        workers = min(_CORES.count, _STRIPES, len(items) // 2)
        run = _pool(workers, os.getpid()).map if workers > 1 else map
        return _added(run(add_stripe, stripes))


def _added(parts: Iterable[Sums]) -> Sums:
    remaining = iter(parts)
    sums = next(remaining)
    for part in remaining:
        sums = tuple([one + other for one, other in zip(sums, part, strict=True)])
    return sums


@cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """One pool a process, since threads do not survive a fork."""
    return ThreadPoolExecutor(workers, "emtui")
