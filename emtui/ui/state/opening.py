"""From what the user names, pipes or pastes to a setup, by way of a draft that can be changed."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from emtui.catalog import ROLES
from emtui.core.errors import InputError
from emtui.core.table import Table
from emtui.fits.result import Result
from emtui.options import Options
from emtui.problem.group_count import k_of_start
from emtui.problem.problem import Problem, build_problem
from emtui.readers import file_bytes
from emtui.readers.sources import PIPED, Origin, open_source, reading
from emtui.readers.tables import read_bytes, read_text
from emtui.ui.state.setup import Reader, Setup

USED, UNUSED = "columns", ""  # a column's roles, besides ROLES


@dataclass(frozen=True, eq=False)
class Draft:
    """A setup that is not open yet, and what would come of it."""

    setup: Setup
    problem: Problem | None = None
    error: InputError | None = None
    readable: bool = True

    @staticmethod
    def of(setup: Setup) -> "Draft":
        try:
            return Draft(setup, build_problem(setup.table, setup.options))
        except InputError as error:
            return Draft(setup, error=error)

    @staticmethod
    def read(setup: Setup) -> "Draft":
        assert setup.read is not None
        try:
            return Draft.of(replace(setup, table=setup.read(setup.options), start=None))
        except InputError as error:
            unread = replace(setup, table=Table(setup.table.name, ()))
            return Draft(unread, error=error, readable=False)

    @property
    def options(self) -> Options:
        """With emtui's choices filled in, as far as it got."""
        return self.problem.options if self.problem else self.setup.options

    def role_of(self, column: str) -> str:
        used = USED if column in (self.options.columns or ()) else UNUSED
        return next((role for role in ROLES if getattr(self.options, role) == column), used)

    def with_options(self, given: Mapping[str, object]) -> "Draft":
        setup = self.setup.with_options(given)
        if reading(setup.options) == reading(self.setup.options) and self.readable:
            return Draft.of(setup)
        if self.readable:  # the columns may have other names now
            setup = setup.with_options(dict.fromkeys(("columns", *ROLES)))
        return Draft.read(setup)

    def with_k_of_start(self) -> "Draft":
        """Written into the options, so that it outlasts the start."""
        setup = self.setup
        if setup.options.k is None and self.problem and (k := k_of_start(self.problem)):
            return Draft.of(replace(setup, options=replace(setup.options, k=k)))
        return self

    def with_role(self, column: str, role: str) -> "Draft":
        given: dict[str, object] = {name: None for name in ROLES if self.role_of(column) == name}
        if role in ROLES:
            given[role] = column
        else:
            used = {*(self.options.columns or ()), column} - ({column} if role == UNUSED else set())
            given["columns"] = [name for name in self.setup.table.names if name in used]
        return self.with_options(given)


def draft_source(data: object, given: Mapping[str, object]) -> Draft:
    """Anything that `open_source` takes. Only an error that offers choices is left in the draft."""
    if isinstance(data, str) and data == "-":
        piped, name = file_bytes.load("-"), file_bytes.name_of("-")
        setup = _unread(name, given, lambda options: read_bytes(piped, name, reading(options)))
        draft = Draft.read(replace(setup, origin=Origin("memory", PIPED)))
        if draft.error and not draft.readable and not draft.error.choices:
            raise draft.error
        return draft
    try:
        source = open_source(data, given)
    except InputError as error:
        if not (error.choices and isinstance(data, str | os.PathLike)):
            raise
        origin = Origin("file", str(Path(data).expanduser().resolve()))
        setup = _unread(file_bytes.name_of(origin.name), given, _file_reader(origin.name))
        return Draft(replace(setup, origin=origin), error=error, readable=False)
    read = _file_reader(source.origin.name) if source.origin.kind == "file" else None
    return Draft.of(Setup(source.table, source.options, source.origin, read=read))


def draft_paste(text: str) -> Draft:
    setup = _unread("pasted text", {}, lambda options: read_text(text, reading=reading(options)))
    return Draft.read(replace(setup, typed=True))


def draft_fit(fit: Result) -> Draft:
    """The run that made a fit; without rows if its source has moved or changed."""
    provenance = fit.provenance
    if provenance.problem is None:
        reason = " ".join(warning["message"] for warning in fit.warnings)
        return Draft(Setup(Table("saved fit", ()), Options()), error=InputError(reason))
    setup = Setup(provenance.problem.table, provenance.options, provenance.origin, provenance.start)
    return Draft(setup, provenance.problem)


def saved_fit(data: object) -> Result | None:
    if isinstance(data, str | os.PathLike) and Path(data).is_file():
        from emtui.fits.saved.fit_file import is_saved_fit, load

        return load(data) if is_saved_fit(data) else None
    return data if isinstance(data, Result) else None


def _unread(name: str, given: Mapping[str, object], read: Reader) -> Setup:
    return Setup(Table(name, ()), Options().changed(**given), read=read)


def _file_reader(path: str) -> Reader:
    return lambda options: open_source(path, options.given()).table
