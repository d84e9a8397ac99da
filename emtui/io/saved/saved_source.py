"""How a saved fit finds its rows again: by their file or example, or from a copy of them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np

from emtui import catalog
from emtui.errors import InputError, Notice
from emtui.io.applying import pose_known
from emtui.io.saved.saved_result import conforms, expect
from emtui.io.sources import Origin, example_table, file_table
from emtui.models.problem import ROLES, Problem
from emtui.models.select import find
from emtui.options import Options
from emtui.result import Recipe, plain
from emtui.table import Column, Table

MOST_CELLS = 1_000_000
_LETTERS_A_CELL = 20
KINDS = ("source-missing", "source-changed", "rows-not-saved")
_STILL_USEFUL = "The fit still shows and applies to new rows."
_NOT_SAVED = Notice(
    "rows-not-saved",
    f"The rows are not in the saved fit: they have no file, and over {MOST_CELLS:,} cells. "
    + _STILL_USEFUL,
)


def described(recipe: Recipe, folder: Path) -> tuple[dict[str, Any], list[Notice]]:
    """The `source` of a fit that is saved in `folder`."""
    origin, table = recipe.origin, recipe.problem.table if recipe.problem else None
    if table is not None and origin.kind != "memory" and not table.digest:  # edited on screen
        origin = Origin("memory")
    source: dict[str, Any] = {"kind": origin.kind, "name": origin.name}
    if origin.kind == "memory":
        copy = None if table is None else _copy(table, recipe.options, typed=not origin.name)
        return {**source, "table": copy}, [] if copy else [_NOT_SAVED]
    if origin.kind == "file":
        path = Path(origin.name)
        source |= {"name": path.name, "paths": list(_paths(path, folder))}
    return {**source, "sha256": origin.digest if table is None else table.digest}, []


def _paths(path: Path, folder: Path) -> Iterator[str]:
    with suppress(ValueError):  # on another drive
        yield Path(os.path.relpath(path, folder)).as_posix()
    with suppress(ValueError, RuntimeError):  # outside the home folder
        path = "~" / path.relative_to(Path.home())
    yield path.as_posix()


def _copy(table: Table, options: Options, typed: bool) -> dict[str, Any] | None:
    """Typed rows exist nowhere else, so they are kept whole. Others may hold private columns."""
    roles = [name for role in ROLES if (name := getattr(options, role))]
    roles = [name for name in roles if name in table.names or not name.isdecimal()]
    names = {*(options.columns or ()), *(find(table, [name], "columns")[0].name for name in roles)}
    used = [column for column in table.columns if column.name in names]
    for columns in [table.columns, used] if typed else [used]:
        if _size(columns) <= MOST_CELLS:
            kept = list(map(_entry, columns))
            return {"name": table.name, "columns": kept, "empty_rows": table.empty_rows}
    return None


def _entry(column: Column) -> dict[str, Any]:
    entry = {"name": column.name, "values": plain(column.values), "levels": column.levels}
    return {**entry, "fault": str(column.fault)} if column.fault else entry


def _size(columns: Sequence[Column]) -> float:
    letters = sum(len(level) for column in columns for level in column.levels or ())
    return sum(len(column.values) for column in columns) + letters / _LETTERS_A_CELL


def origins(source: Mapping[str, Any], folder: Path) -> list[Origin]:
    """Where the rows may be, the likeliest first."""
    kind, name, digest = source["kind"], source["name"], source.get("sha256", "")
    expect(kind in ("file", "example", "memory") and conforms([name, digest], list[str]), "source")
    places = _places(source, folder) if kind == "file" else [name]
    return sorted((Origin(kind, place, digest) for place in places), key=_is_gone)


def _is_gone(origin: Origin) -> bool:
    if origin.kind == "example":
        return origin.name not in catalog.examples()
    return not os.path.isfile(origin.name)  # noqa: PTH113 (never raises)


def reopened(
    source: Mapping[str, Any], folder: Path, asked: Options, blank: Problem
) -> tuple[Origin, Problem | None, list[Notice]]:
    """`blank` is the saved model on no real data."""

    def posed(table: Table) -> Problem:
        return pose_known(table, blank.options, blank.levels, blank.label_names)

    first, *others = origins(source, folder)
    if first.kind == "memory":
        if source["table"] is None:
            return first, None, [_NOT_SAVED]
        return first, posed(_table(source["table"])), []
    for origin in filterfalse(_is_gone, [first, *others]):
        with suppress(InputError):
            name = origin.name
            table = example_table(name) if origin.kind == "example" else file_table(name, asked)
            if table.digest == origin.digest:
                return replace(origin, digest=""), posed(table), []
    kind, event = (
        ("source-missing", "has moved; put it beside the saved fit to use it")
        if _is_gone(first)
        else ("source-changed", "has changed since this fit was saved")
    )
    return first, None, [Notice(kind, f"{source['name']} {event}. {_STILL_USEFUL}")]


def _places(source: Mapping[str, Any], folder: Path) -> list[str]:
    expect(conforms(source["paths"], list[str]), "source")
    paths = [*source["paths"], Path(source["name"]).name]
    expanded = (os.path.expanduser(path) for path in paths)  # noqa: PTH111 (never raises)
    return list(dict.fromkeys(os.path.realpath(folder / path) for path in expanded))


def _table(saved: Mapping[str, Any]) -> Table:
    expect(conforms(saved, {"name": str, "empty_rows": list[int]}), "table")
    columns = []
    for each in saved["columns"]:
        expect(conforms(each, {"name": str, "levels": list[str] | None}), "table")
        fault = InputError(str(each["fault"])) if "fault" in each else None
        column = Column(each["name"], np.array(each["values"], float), fault=fault)
        seen = column.values[~np.isnan(column.values)]
        expect(column.values.shape == (len(saved["columns"][0]["values"]),), "table")
        expect(np.isfinite(seen).all(), "table")
        if each["levels"] is not None:
            expect(np.isin(seen, np.arange(len(each["levels"]))).all(), "table")
            column = replace(column, levels=tuple(each["levels"]))
        columns.append(column)
    return Table(saved["name"], tuple(columns), empty_rows=tuple(saved["empty_rows"]))
