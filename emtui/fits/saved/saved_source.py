"""How a saved fit finds its rows again: by their file or example, or from a copy of them."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np

from emtui import catalog
from emtui.core.errors import InputError, Notice
from emtui.core.table import Column, Table
from emtui.fits.result import Provenance, plain
from emtui.fits.saved.saved_result import conforms, expect
from emtui.options import Options
from emtui.problem.lookup import find
from emtui.readers.reading import Reading
from emtui.readers.sources import Origin, example_table, file_table, is_unchanged

MOST_CELLS = 1_000_000
_LETTERS_A_CELL = 20
KINDS = ("source-missing", "source-changed", "rows-not-saved")
_STILL_USEFUL = "The fit still shows and applies to new rows."
_NOT_SAVED = Notice(
    "rows-not-saved",
    f"The rows are not in the saved fit: they have no file, and over {MOST_CELLS:,} cells. "
    + _STILL_USEFUL,
)


def described(provenance: Provenance, folder: Path) -> tuple[dict[str, Any], list[Notice]]:
    """The `source` of a fit that is saved in `folder`."""
    origin, table = provenance.origin, provenance.table
    if table is not None and origin.kind != "memory" and not table.digest:  # edited on screen
        origin = Origin("memory")
    source: dict[str, Any] = {"kind": origin.kind, "name": origin.name}
    if origin.kind == "memory":
        copy = None if table is None else _copy(table, provenance, typed=not origin.name)
        return {**source, "table": copy}, [] if copy else [_NOT_SAVED]
    if origin.kind == "file":
        path = Path(origin.name)
        source |= {"name": path.name, "paths": paths_to(path, folder)}
        if sheet := origin.sheet if table is None else table.sheet:
            source["sheet"] = sheet
    return {**source, "sha256": origin.digest if table is None else table.digest}, []


def paths_to(path: Path, folder: Path) -> list[str]:
    """The way to `path` that names the fewest folders, unless it is in effect an absolute path."""
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (never raises)
    ways = []
    shared = next((each for each in path.parents if folder.is_relative_to(each)), None)
    if shared and shared != shared.parent and shared not in home.parents:
        ways.append((len(path.relative_to(shared).parts), os.path.relpath(path, folder)))
    if path.is_relative_to(home) and home != home.parent:
        ways.append((len(path.relative_to(home).parts), str("~" / path.relative_to(home))))
    return [Path(way).as_posix() for _, way in sorted(ways, key=lambda way: way[0])[:1]]


def _copy(table: Table, provenance: Provenance, typed: bool) -> dict[str, Any] | None:
    """Typed rows exist nowhere else, so they are kept whole. Others may hold private columns."""
    options = provenance.options
    roles = [name for role in catalog.ROLES if (name := getattr(options, role))]
    roles = [name for name in roles if name in table.names or not name.isdecimal()]
    names = {
        *provenance.preparation.sources([*(options.columns or ()), *(options.covariates or ())])
    }
    names |= {find(table, [name], "columns")[0].name for name in roles}
    used = [column for column in table.columns if column.name in names]
    for columns in [table.columns, used] if typed else [used]:
        if _size(columns) <= MOST_CELLS:
            return table_as_json(table.with_columns(columns))
    return None


def table_as_json(table: Table) -> dict[str, Any]:
    spelled = table.spelled and len(table)
    cells = zip(*table.rows(), strict=True) if spelled else [()] * len(table.columns)
    return {
        "name": table.name,
        "columns": list(map(_entry, table.columns, cells, strict=True)),
        "empty_rows": table.empty_rows,
        "decimal": table.decimal,
        "encoding": table.encoding,
        "byte_order_mark": table.byte_order_mark,
    }


def _entry(column: Column, cells: Sequence[str]) -> dict[str, Any]:
    entry = {"name": column.name, "values": plain(column.values), "levels": column.levels}
    usual = map(column.spelling, column.values)
    spellings = [None if cell == own else cell for cell, own in zip(cells, usual, strict=False)]
    if any(cell is not None for cell in spellings):
        entry["spellings"] = spellings
    if column.heading not in ("", column.name):
        entry["heading"] = column.heading
    return {**entry, "fault": str(column.fault)} if column.fault else entry


def _size(columns: Sequence[Column]) -> float:
    letters = sum(len(level) for column in columns for level in column.levels or ())
    return sum(len(column.values) for column in columns) + letters / _LETTERS_A_CELL


def origins(source: Mapping[str, Any], folder: Path) -> list[Origin]:
    """Where the rows may be, the likeliest first."""
    kind, name, digest = source["kind"], source["name"], source.get("sha256", "")
    expect(kind in ("file", "example", "memory") and conforms([name, digest], list[str]), "source")
    expect(conforms(sheet := source.get("sheet", ""), str), "source")
    places = _places(source, folder) if kind == "file" else [name]
    return sorted((Origin(kind, place, digest, sheet) for place in places), key=_is_gone)


def _is_gone(origin: Origin) -> bool:
    if origin.kind == "example":
        return origin.name not in catalog.examples()
    return not os.path.isfile(origin.name)  # noqa: PTH113 (never raises)


def reopened[Bound](
    source: Mapping[str, Any],
    folder: Path,
    asked: Options,
    early: bool,
    bound: Callable[[Table], Bound],
) -> tuple[Origin, Bound | None, list[Notice]]:
    """With what `bound` makes of the rows, if they are as they were."""
    first, *others = origins(source, folder)
    if first.kind == "memory":
        if source["table"] is None:
            return first, None, [_NOT_SAVED]
        return first, bound(table_from_json(source["table"])), []
    for origin in filterfalse(_is_gone, [first, *others]):
        name, is_example = origin.name, origin.kind == "example"
        how: dict[str, Any] = {"sheet": origin.sheet} if origin.sheet else {"early_workbook": True}
        how["early"] = early
        with suppress(InputError):
            table = example_table(name) if is_example else file_table(name, asked, **how)
            if is_unchanged(table, origin):
                return replace(origin, digest=""), bound(table), []
    kind, event = "source-changed", "has changed since this fit was saved"
    if _is_gone(first):
        kind, event = "source-missing", "was not found; put it beside the saved fit to use it"
    return first, None, [Notice(kind, f"{source['name']} {event}. {_STILL_USEFUL}")]


def _places(source: Mapping[str, Any], folder: Path) -> list[str]:
    expect(conforms(source["paths"], list[str]), "source")
    paths = [*source["paths"], Path(source["name"]).name]
    expanded = (os.path.expanduser(path) for path in paths)  # noqa: PTH111 (never raises)
    places = [folder / path for path in expanded]
    with suppress(OSError):  # the current folder may have been deleted
        places.append(Path.cwd() / paths[-1])
    return list(dict.fromkeys(map(os.path.realpath, places)))


def table_from_json(saved: Mapping[str, Any]) -> Table:
    expect(conforms(saved, {"name": str, "empty_rows": list[int]}), "table")
    columns, spellings = [], []
    for each in saved["columns"]:
        expect(conforms(each, {"name": str, "levels": list[str] | None}), "table")
        cells = each.get("spellings", [None] * len(each["values"]))
        expect(conforms(each.get("spellings", []), list[str | None]), "table")
        expect(len(cells) == len(each["values"]), "table")
        expect(conforms(heading := each.get("heading", ""), str), "table")
        spellings.append(cells)
        fault = InputError(str(each["fault"])) if "fault" in each else None
        column = Column(each["name"], np.array(each["values"], float), fault=fault, heading=heading)
        seen = column.values[~np.isnan(column.values)]
        expect(column.values.shape == (len(saved["columns"][0]["values"]),), "table")
        expect(np.isfinite(seen).all(), "table")
        if each["levels"] is not None:
            expect(np.isin(seen, np.arange(len(each["levels"]))).all(), "table")
            column = replace(column, levels=tuple(each["levels"]))
        columns.append(column)
    reading = Reading(decimal=saved.get("decimal"), encoding=saved.get("encoding"))  # checks them
    table = Table(saved["name"], tuple(columns), empty_rows=tuple(saved["empty_rows"]))
    # A whole number needs no spelling, but the columns that --out adds follow the decimal mark.
    respelled = reading.decimal == "," or any("spellings" in each for each in saved["columns"])
    return replace(
        table,
        spelled=partial(_spelled, table, spellings) if respelled else None,
        decimal=reading.decimal or ".",
        encoding=reading.encoding or "utf-8",
        byte_order_mark=saved.get("byte_order_mark") is True,
    )


def _spelled(table: Table, spellings: Sequence[Sequence[str | None]]) -> Iterator[Sequence[str]]:
    for row, cells in zip(table.rows(), zip(*spellings, strict=True), strict=True):
        yield [own if cell is None else cell for own, cell in zip(row, cells, strict=True)]
