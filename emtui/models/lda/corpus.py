"""The part of a table that a topic model sees."""

from collections.abc import Callable
from dataclasses import dataclass

from scipy.sparse import csr_array

from emtui.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Corpus:
    counts: csr_array  # documents x words
    words: tuple[str, ...]
    weights: Floats | None
    row_number: Callable[[int], int]
