"""From whatever the user named or passed to a table and its options."""

import difflib
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from emtui import catalog
from emtui.errors import InputError
from emtui.io.read import Reading, read_bytes, read_clean, read_documents, read_table
from emtui.options import OPTIONS, Options
from emtui.table import Table

_ROLES = ("trials", "target", "sequence", "row_weights", "labels")


@dataclass(frozen=True)
class Origin:
    """Where a table can be found again. One that was typed, piped or passed in cannot be."""

    kind: Literal["file", "example", "memory"]
    name: str = ""  # an absolute path, or an example's name


@dataclass(frozen=True, eq=False)
class Source:
    table: Table
    options: Options
    origin: Origin


def reading(options: Options) -> Reading:
    names = [name for name, option in OPTIONS.items() if option.group == "reading"]
    return Reading(**{name: getattr(options, name) for name in names})


def open_source(source: object, given: Mapping[str, Any]) -> Source:
    """A path, `-`, an example's name, a table, or an array, frame or dict. A file beats an example."""
    # In Python, a column that plays a role may be passed beside the data instead of named in it.
    beside = {role: given[role] for role in _ROLES if _is_column(given.get(role))}
    given = {**given, **{role: role for role in beside}}
    if not isinstance(source, str | os.PathLike):
        from emtui.io.frames import as_table

        table = source if isinstance(source, Table) else as_table(source)
        opened = Source(table, Options().changed(**given), Origin("memory"))
    elif (name := os.fspath(source)) in catalog.examples() and not Path(name).is_file():
        opened = _example(name, given)
    else:
        opened = _file(name, Options().changed(**given))
    return _widened(opened, beside) if beside else opened


def _is_column(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def _widened(source: Source, beside: Mapping[str, object]) -> Source:
    from emtui.io.frames import as_table

    table, added = source.table, as_table(beside)
    if len(added) != len(table):
        names = " and ".join(beside)
        raise InputError(f"{names}: {len(added):,} values for {len(table):,} rows; give one a row")
    columns = (*(each for each in table.columns if each.name not in beside), *added.columns)
    return Source(replace(table, columns=columns, spelled=None), source.options, Origin("memory"))


def _file(name: str, options: Options) -> Source:
    if name != "-" and not os.path.lexists(name) and not Path(name).suffix:
        near = difflib.get_close_matches(name, [*catalog.examples(), *catalog.lessons()], 1)
        remedy = f"did you mean {near[0]}?" if near else "`emtui examples` lists the examples"
        raise InputError(f"there is no file or example called {name}; {remedy}")
    documents = options.model == "lda" and not options.text and name.lower().endswith(".txt")
    table = (read_documents if documents else read_table)(name, reading(options))
    kept = name != "-" and Path(name).is_file()  # a pipe cannot be read twice
    return Source(
        table, options, Origin("file", str(Path(name).resolve())) if kept else Origin("memory")
    )


def _example(name: str, given: Mapping[str, Any]) -> Source:
    example = catalog.examples()[name]
    own, asked = Options().changed(**example.options), Options().changed(**given)
    differs = {
        key for key in given if given[key] is not None and getattr(asked, key) != getattr(own, key)
    }
    kept = dict(example.options)
    if "model" in differs:
        kept = {key: kept[key] for key in ("columns", "row_weights", "k") if key in kept}
    elif differs & {"k", "columns", "covariance"}:
        kept.pop("start", None)
    elif asked.start and own.start:  # a given block replaces only its namesake
        given = {**given, "start": {**own.start, **asked.start}}
    options = Options().changed(
        **{**kept, **{key: value for key, value in given.items() if value is not None}}
    )
    read = read_clean if example.file.endswith(".csv") else read_bytes
    return Source(read(example.read(), name), options, Origin("example", name))
