"""The cells of a NumPy, pandas, polars or Arrow column, without importing its library."""

import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emtui.core.errors import InputError
from emtui.readers.exact import is_long

# The polars and Arrow types that NumPy has too. It refuses others, or fills in their nulls.
_SHARED = re.compile(r"u?int(8|16|32|64)$|float|double|bool|date|timestamp|duration", re.I)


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
