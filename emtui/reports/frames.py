"""Rows and parameters as data frames. A library is imported only to make one of its frames."""

import math
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emtui.core.arrays import Floats
from emtui.core.table import Column, Table
from emtui.engine.params import GROUPS, Block
from emtui.fits.result import Result
from emtui.problem.names import unrounded
from emtui.problem.problem import Problem
from emtui.reports.added_columns import added_columns

Cells = Mapping[str, NDArray[Any]]  # by column: numbers with NaN, or text with None

_LIBRARIES = ("pandas", "polars", "pyarrow")


def _library(data: object) -> str | None:
    """Also of a subclass, such as a GeoDataFrame."""
    homes = (kind.__module__.partition(".")[0] for kind in type(data).__mro__)
    return next((home for home in homes if home in _LIBRARIES), None)


def _installed() -> str:
    if (found := next(filter(find_spec, _LIBRARIES), None)) is None:
        raise ImportError("a frame needs pandas, polars or pyarrow; `pip install pandas` adds one")
    return found


def snapshot(data: Any) -> Any:
    """A frame that the caller's later edits cannot reach. None for anything else."""
    library = _library(data)
    if library in ("pandas", "polars") and hasattr(data, "to_frame") and len(data.shape) == 1:
        data = data.to_frame(data.name if data.name not in (None, "") else "column 1")
    if library == "pandas" and hasattr(data, "iloc"):
        shares_safely = int(import_module(library).__version__.partition(".")[0]) >= 3
        return data.copy(deep=not shares_safely)
    if library == "polars" and hasattr(data, "hstack"):
        return data.clone()
    return data if library and hasattr(data, "append_column") else None


def _cells(values: Floats, names: Sequence[str] | None) -> NDArray[Any]:
    if names is None:
        return values.copy()
    return np.array([*names, None], object)[np.nan_to_num(values, nan=-1).astype(np.intp)]


def _own_cells(table: Table, columns: Sequence[Column]) -> Cells:
    found = {}
    for column in unrounded(table, columns):
        cells = _cells(column.values, column.levels)
        whole = column.levels is None and (cells == np.floor(cells)).all()
        found[column.name] = cells.astype(np.int64) if whole else cells
    return found


def rows_frame(fit: Result, problem: Problem, source: Any) -> Any:
    """`source` is the `snapshot` of what the problem's rows came from."""
    table, width = problem.table, 0 if source is None else source.shape[1]
    # Past a frame's own columns come any that were passed beside it.
    beside = [x for x in table.columns[width:] if not (width and x.missing == len(table))]
    cells = {**_own_cells(table, beside)}
    for each in added_columns(fit, problem):
        cells[each.name] = _cells(each.values, None if isinstance(each.form, str) else each.form)
    added = _frame(library := _library(source) or _installed(), cells)
    if source is None:
        return added
    if library == "pandas":
        joined = import_module(library).concat([source.reset_index(drop=True), added], axis=1)
        return joined.set_axis(source.index)
    if library == "polars":
        return source.hstack(added)
    for name, column in zip(added.column_names, added.columns, strict=True):
        source = source.append_column(
            name, column if hasattr(source, "to_batches") else column.chunk(0)
        )
    return source


def _frame(library: str, cells: Cells) -> Any:
    module = import_module(library)
    if library == "pandas":
        return module.DataFrame(cells)
    if library == "polars":
        return module.DataFrame(
            module.Series(name, own.tolist(), module.String)
            if own.dtype == object
            else module.Series(name, own, nan_to_null=True)
            for name, own in cells.items()
        )
    return module.table({name: module.array(own, from_pandas=True) for name, own in cells.items()})


def parameter_frames(fit: Result, published: Mapping[str, Any], source: Any) -> dict[str, Any]:
    """One for each block of `published`, which is shaped like the fit's parameters."""
    library = _library(source) or _installed()
    return {x.name: _named(fit, x, published[x.name], library) for x in fit.provenance.blocks}


def _named(fit: Result, block: Block, published: Any, library: str) -> Any:
    """The last axis runs across, unless it is the only one."""
    axes = fit.axes(block)
    values = np.array(block.unpublished(published, fit.k), float)
    if isinstance(published, list):  # ragged, as the thresholds of items with unlike scales are
        values[~block.space.listed(values.shape)] = np.nan
    down, across = (axes[:-1], axes[-1]) if axes[1:] else (axes, [block.name])
    values = values.reshape(math.prod(map(len, down)), -1)
    group = fit.spec.structure.group_noun
    titles = [group if axis is GROUPS else "column" for axis in block.axes[: len(down)]]
    if library == "pandas":
        pandas = import_module(library)
        index = pandas.MultiIndex.from_product(down, names=titles)
        return pandas.DataFrame(values, index if down[1:] else index.get_level_values(0), across)
    names = np.meshgrid(*(np.array(axis, object) for axis in down), indexing="ij")
    titles = [title + "_" * (title in across) for title in titles]
    cells = dict(zip([*titles, *across], [*map(np.ravel, names), *values.T], strict=True))
    return _frame(library, cells)
