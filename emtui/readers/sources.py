"""From whatever the user named or passed to a table and its options."""

import difflib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from emtui import catalog
from emtui.core.errors import InputError
from emtui.core.own_name import OwnName
from emtui.core.table import Table
from emtui.options import OPTIONS, Options
from emtui.readers import file_bytes
from emtui.readers.reading import Reading
from emtui.readers.tables import (
    digests_with_either_line_end,
    read_bytes,
    read_clean,
    read_documents,
    read_table,
)

PIPED, PASSED = "standard input", "data from Python"


@dataclass(frozen=True)
class Origin:
    """Where a table can be found again. One that was typed, piped or passed in cannot be."""

    kind: Literal["file", "example", "memory"]
    # An absolute path or an example's name. In memory: PIPED, PASSED, or empty for typed rows.
    name: str = ""
    digest: str = ""  # kept only by a saved fit whose source is no longer at hand
    sheet: str = ""  # likewise, for a workbook


@dataclass(frozen=True, eq=False)
class Source:
    table: Table
    options: Options
    origin: Origin


def reading(options: Options) -> Reading:
    names = [name for name, option in OPTIONS.items() if option.group == "reading"]
    return Reading(**{name: getattr(options, name) for name in names})


def origin_of(name: str) -> Origin:
    """A file beats an example of the same name. A lesson stands for its example."""
    if name == "-":
        return Origin("memory", PIPED)
    path = os.path.expanduser(name)  # noqa: PTH111 (Path's raises for an unknown user)
    if os.path.isfile(path):  # noqa: PTH113 (Path's raises for a name that is too long)
        return Origin("file", os.path.realpath(path))
    if name in catalog.examples():
        return Origin("example", name)
    if name in catalog.lessons():
        if (example := catalog.lessons()[name].get("example")) not in catalog.examples():
            raise InputError(f"{name} is a lesson with no table to fit; `emtui {name}` opens it")
        return Origin("example", example)
    return Origin("memory", PIPED)  # such as a named pipe, which cannot be read twice


def open_source(source: object, given: Mapping[str, Any], early: bool = False) -> Source:
    """A path, `-`, an example's name, a table, or an array, frame or dict.

    `early` is as in `Reading`.
    """
    # In Python, a column that plays a role may be passed beside the data instead of named in it.
    beside = {role: given[role] for role in catalog.SIDE_ROLES if _is_column(given.get(role))}
    given = {**given, **{role: role for role in beside}}
    if isinstance(source, Table):
        opened = Source(source, Options().changed(**given), Origin("memory"))
    elif not isinstance(source, str | os.PathLike):
        opened = _passed(source, Options().changed(**given))
    elif (origin := origin_of(os.fspath(source))).kind == "example":
        asked = {name: value for name, value in given.items() if value is not None}
        lesson = catalog.lessons().get(os.fspath(source), {}) if source != origin.name else {}
        options = example_options(origin.name, {**lesson.get("set", {}), **asked})
        opened = Source(example_table(origin.name), options, origin)
    else:
        options = Options().changed(**given)
        opened = Source(file_table(os.fspath(source), options, early=early), options, origin)
    return _widened(opened, beside, source) if beside else opened


def _is_column(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def _widened(source: Source, beside: Mapping[str, object], data: object) -> Source:
    from emtui.readers.exact import joined
    from emtui.readers.frames import as_table
    from emtui.readers.series import aligned, aligned_together, index_of

    index, named = index_of(data), list(beside.items())
    matched = aligned_together(named, others=True) if index is None else aligned(named, index)
    table, added = source.table, as_table(dict(matched), copy=True)
    if len(added) != len(table):
        names = " and ".join(beside)
        raise InputError(f"{names}: {len(added):,} values for {len(table):,} rows; give one a row")
    kept = table.with_columns([each for each in table.columns if each.name not in beside])
    return Source(joined(kept, added), source.options, Origin("memory", PASSED))


def _passed(data: object, options: Options) -> Source:
    from emtui.readers.frames import as_read, as_table

    table = as_table(data, copy=True)  # so that the caller's later edits cannot reach the fit
    return Source(as_read(table, reading(options)), options, Origin("memory", PASSED))


def file_table(name: str, options: Options, **settled: Any) -> Table:
    if name != "-" and not os.path.lexists(name) and re.fullmatch(r"[\w -]+", name):
        near = difflib.get_close_matches(name, [*catalog.examples(), *catalog.lessons()], 1)
        remedy = f"did you mean {near[0]}?" if near else "`emtui examples` lists the examples"
        raise InputError(f"there is no file or example called {name}; {remedy}")
    documents = options.model == "lda" and not options.text and name.lower().endswith(".txt")
    return (read_documents if documents else read_table)(name, replace(reading(options), **settled))


def example_table(name: str) -> Table:
    example = catalog.examples()[name]
    if example.file.endswith(".csv"):
        return read_clean(example.read(), name)
    return read_bytes(example.read(), name, Reading(encoding="utf-8"))  # a guess takes 0.1 s


def is_unchanged(table: Table, origin: Origin) -> bool:
    """Whether `table`, just read from `origin`, is the one whose digest a saved fit holds."""
    if table.digest == origin.digest:
        return True
    is_example = origin.kind == "example"
    data = catalog.examples()[origin.name].read() if is_example else file_bytes.load(origin.name)
    return origin.digest in digests_with_either_line_end(data)


def example_options(name: str, given: Mapping[str, Any]) -> Options:
    """An example's own options under the given ones, without any that no longer suit."""
    example = catalog.examples()[name]
    own, asked = Options().changed(**example.options), Options().changed(**given)
    given = {key: value for key, value in given.items() if value is not None}
    differs = {key for key in given if getattr(asked, key) != getattr(own, key)}
    kept = dict(example.options)
    if "model" in differs:
        # A file of code picks its own columns, and may need any of them.
        lasting = ("exclude",) if isinstance(asked.model, OwnName) else ("columns", "row_weights")
        kept = {key: kept[key] for key in (*lasting, "k") if key in kept}
    elif differs & {"k", "columns", "covariance"}:
        kept.pop("start", None)
    elif asked.start and own.start:  # a given block replaces only its namesake
        given = {**given, "start": {**own.start, **asked.start}}
    return Options().changed(**{**kept, **given})
