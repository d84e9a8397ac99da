"""Sums over blocks of rows, on every core, with the same answer on any number of them."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

Sums = tuple[Any, ...]

# Fixed, so that the order of additions does not depend on the machine.
_STRIPES = 8


_BLAS = ThreadpoolController().select(user_api="blas")
# MKL and OpenMP builds keep a limit for each thread; the others keep one for the process.
_OWN_LIMITS = [
    each.filepath
    for each in _BLAS.lib_controllers
    if each.internal_api == "mkl" or getattr(each, "threading_layer", "") == "openmp"
]
_PER_THREAD = _BLAS.select(filepath=_OWN_LIMITS)
_PER_PROCESS = _BLAS.select(
    filepath=[each.filepath for each in _BLAS.lib_controllers if each.filepath not in _OWN_LIMITS]
)


class _Thread(threading.local):
    cores = 0  # that the work under way on this thread may use; 0 if there is none
    give_way: Callable[[], object] | None = None  # called before each block


class _ProcessLimit:
    """Held from when the first thread begins work until the last one ends."""

    def __init__(self) -> None:
        self._lock, self._holders = threading.Lock(), 0

    def __enter__(self) -> list[int]:
        """The thread counts that the user had set."""
        with self._lock:
            if not self._holders:
                self._counts = _thread_counts(_PER_PROCESS)
                self._limit = _PER_PROCESS.limit(limits=1)
                self._release_control()
            self._holders += 1
            return self._counts

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._limit.restore_original_limits()
                self._release_control()

    @staticmethod
    def _release_control() -> None:
        """threadpoolctl ignores every other thread until the one that set a limit ends a `with`."""
        with _PER_PROCESS.limit():
            pass


# glibc hands freed memory back to the system, and so faults in every pass's arrays afresh, until
# it has once freed a block this large.
np.empty(2_000_000)

_THREAD, _PROCESS_LIMIT = _Thread(), _ProcessLimit()


def _thread_counts(libraries: ThreadpoolController) -> list[int]:
    return [each.num_threads for each in libraries.lib_controllers]


def _cores_allowed() -> int:
    """For a BLAS that cannot be asked, such as Apple's Accelerate."""
    asked = (os.environ.get(name, "") for name in ("VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS"))
    return min((int(each) for each in asked if each.isdecimal()), default=0) or os.cpu_count() or 1


@contextmanager
def arithmetic() -> Iterator[None]:
    """Around the engine's work. Overflow is quiet here, since results are checked to be finite.

    BLAS's threads are taken for our own. Their count carries the user's wishes, but they only
    slow products this small, and on a busy machine by ten times or more.
    """
    if _THREAD.cores:
        yield
        return
    own = _thread_counts(_PER_THREAD)
    with _PROCESS_LIMIT as shared, _PER_THREAD.limit(limits=1), np.errstate(all="ignore"):
        _THREAD.cores = min(own + shared, default=0) or _cores_allowed()
        try:
            yield
        finally:
            _THREAD.cores = 0


@contextmanager
def in_background(give_way: Callable[[], object]) -> Iterator[None]:
    """On this thread alone, and with a call before each block, which may wait or raise."""
    with arithmetic():
        _THREAD.cores, _THREAD.give_way = 1, give_way
        try:
            yield
        finally:
            _THREAD.give_way = None


def total[Item](summed: Callable[[Item], Sums], items: Sequence[Item]) -> Sums:
    """Add up `visit(item)`, place by place."""
    if give_way := _THREAD.give_way:
        summed = partial(_after, give_way, summed)
    if len(items) == 1:
        return summed(items[0])

    def add_stripe(stripe: Sequence[Item]) -> Sums:
        with arithmetic():  # each thread has its own settings
            return _added(map(summed, stripe))

    stripes = [items[first::_STRIPES] for first in range(min(_STRIPES, len(items)))]
    with arithmetic():
        workers = min(_THREAD.cores, _STRIPES, len(items) // 2)
        run = _pool(workers, os.getpid()).map if workers > 1 else map
        return _added(run(add_stripe, stripes))


def _after[Item](
    give_way: Callable[[], object], summed: Callable[[Item], Sums], item: Item
) -> Sums:
    give_way()
    return summed(item)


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
