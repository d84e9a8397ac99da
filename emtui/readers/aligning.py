"""Matching the rows of pandas Series by their index, as pandas itself would."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from emtui.core.errors import InputError

Named = Sequence[tuple[object, Any]]


def index_of(data: object) -> Any:
    """The index that orders the rows of a frame, a Series or a dict of Series; otherwise None."""
    parts: Any = data.values() if isinstance(data, Mapping) else [data]
    return next((part.index for part in parts if hasattr(part, "iloc")), None)


def aligned(named: Named, index: Any) -> Named:
    """Each Series cut down to `index`, in its order."""
    return [(name, _in_order(name, cells, index)) for name, cells in named]


def aligned_together(named: Named, others: bool = False) -> Named:
    """Every Series in the order of the first. `others` tells of further columns with no index."""
    series = [(name, cells) for name, cells in named if hasattr(cells, "iloc")]
    if not series:
        return named
    first, index = series[0][0], series[0][1].index
    for name, cells in series:
        if cells.index.equals(index):
            continue
        if others or len(series) < len(named):
            raise _unmatched(name, f"it differs from that of {first}, and other columns have none")
        if len(cells) != len(index):
            raise _unmatched(name, f"it has {len(cells):,} labels and {first} has {len(index):,}")
    return aligned(named, index)


def _in_order(name: object, cells: Any, index: Any) -> Any:
    if not hasattr(cells, "iloc") or cells.index.equals(index):
        return cells
    if not cells.index.is_unique:
        raise _unmatched(name, f"it repeats the label {cells.index[cells.index.duplicated()][0]}")
    # Only labels with as many parts can be compared.
    alike = cells.index.nlevels == index.nlevels
    places = cells.index.get_indexer(index) if alike else np.array([-1])
    if (places < 0).any():
        raise _unmatched(name, f"it lacks the label {index[places.argmin()]}")
    return cells.iloc[places]


def _unmatched(name: object, reason: str) -> InputError:
    return InputError(
        f"{name} cannot be matched to the other rows by its index: {reason}. Give all the columns "
        "one index, or pass .to_numpy() to match by position"
    )
