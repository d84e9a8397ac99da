"""NumPy, pandas, polars and Arrow columns, without importing their libraries.

The rows of pandas Series are matched by their index, as pandas itself would.
"""

import re
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emtui.core.errors import InputError
from emtui.readers.exact import is_long

# The polars and Arrow types that NumPy has too. It refuses others, or fills in their nulls.
_SHARED = re.compile(r"u?int(8|16|32|64)$|float|double|bool|date|timestamp|duration", re.I)
Named = Sequence[tuple[object, Any]]


def contents(name: str, cells: Any) -> tuple[NDArray[Any] | Sequence[Any], list[Any] | None]:
    """An array of numbers or a list of any cells, and their categories if those have an order."""
    if isinstance(cells, Sequence) and not isinstance(cells, str | bytes):
        return cells, None
    if hasattr(getattr(cells, "dtype", None), "pyarrow_dtype"):  # pandas, held by Arrow
        cells = getattr(cells, "array", cells).__arrow_array__()
    try:
        order = _order(cells)
        # Numbers in rising order lose nothing by staying numbers.
        if order is None or (all(isinstance(x, Real) for x in order) and order == sorted(order)):
            return _cells(name, cells), None
        return _listed(cells), order
    except InputError:
        raise
    except Exception as error:  # each library has errors of its own
        raise InputError(
            f"column {name} cannot be read as numbers or words ({str(error)[:100]}); "
            "cast it to floats or text, or leave it out"
        ) from error


def _cells(name: str, cells: Any) -> NDArray[Any] | list[Any]:
    if hasattr(cells, "null_count") and not _SHARED.match(str(_dtype(cells))):
        return _listed(cells)
    array = cells if np.ma.isMaskedArray(cells) else np.asarray(cells)
    if array.ndim != 1 or array.dtype.kind in "cV":
        raise InputError(f"column {name} must hold one real number or word a row")
    if array.dtype.kind == "m":
        return array / np.timedelta64(1, "s")
    if array.dtype.kind == "M":
        return np.ma.masked_where(np.isnat(array), array.astype(str)).tolist()
    # Whole numbers beside a gap have become floats, which may have rounded them.
    rounded = array.dtype.kind == "f" and not isinstance(cells, np.ndarray) and is_long(array)
    return array if array.dtype.kind in "biuf" and not rounded else _listed(cells)


def _dtype(cells: Any) -> Any:
    return getattr(cells, "type" if hasattr(cells, "to_pylist") else "dtype", None)


def _listed(cells: Any) -> list[Any]:
    """The library's own listing, which keeps nulls and whole numbers as they are."""
    if str(_dtype(cells)) == "category":  # pandas would make floats of whole numbers beside a gap
        cells = getattr(cells, "array", cells)
        known = [*cells.categories.to_list(), None]
        return [known[code] for code in cells.codes.tolist()]
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(cells, method):
            return getattr(cells, method)()
    return np.asarray(cells).tolist()


def _order(cells: Any) -> list[Any] | None:
    dtype = _dtype(cells)
    if type(dtype).__name__ == "Enum":  # polars
        return cells.dtype.categories.to_list()
    if not getattr(dtype, "ordered", False):
        return None
    if hasattr(dtype, "categories"):  # pandas
        return cells.dtype.categories.to_list()
    whole = cells.combine_chunks() if hasattr(cells, "chunks") else cells
    return whole.dictionary.to_pylist()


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
