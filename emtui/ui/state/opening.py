"""From what the user names, pipes or pastes to a setup, by way of a draft that can be changed."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from emtui.catalog import ROLES
from emtui.core.errors import InputError
from emtui.core.table import Table
from emtui.fits.applying import problem_with_levels
from emtui.fits.result import Result
from emtui.options import Options
from emtui.problem.group_count import k_of_start
from emtui.problem.preparation import UNPREPARED, Preparation
from emtui.problem.problem import Problem, build_problem
from emtui.readers import file_bytes
from emtui.readers.sources import PIPED, Origin, open_source, reading
from emtui.readers.tables import read_bytes, read_text
from emtui.ui.state.setup import Reader, Setup

USED, UNUSED, EXCLUDED = "columns", "", "exclude"  # a column's roles, besides ROLES


@dataclass(frozen=True, eq=False)
class Draft:
    """A setup that is not open yet, and what would come of it."""

    setup: Setup
    problem: Problem | None = None
    error: InputError | None = None
    readable: bool = True

    @staticmethod
    def of(setup: Setup) -> Draft:
        try:
            if (saved := setup.saved) and setup.poses(saved):
                given = saved.levels, saved.label_names, saved.preparation
                return Draft(setup, problem_with_levels(setup.table, setup.options, *given))
            return Draft(setup, build_problem(setup.table, setup.options))
        except InputError as error:
            return Draft(setup, error=error)

    @staticmethod
    def read(setup: Setup) -> Draft:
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

    @property
    def preparation(self) -> Preparation:
        return self.problem.preparation if self.problem else UNPREPARED

    @cached_property
    def described(self) -> set[str]:
        return {*self.preparation.sources(self.preparation.described)}

    def role_of(self, column: str) -> str:
        used = USED if column in self.preparation.sources(self.options.columns or ()) else UNUSED
        used = EXCLUDED if column in self.options.exclude else used
        return next((role for role in ROLES if getattr(self.options, role) == column), used)

    def with_options(self, given: Mapping[str, object]) -> Draft:
        setup = self.setup.with_options(given)
        if reading(setup.options) == reading(self.setup.options) and self.readable:
            return Draft.of(setup)
        if self.readable:  # the columns may have other names now
            setup = setup.with_options(
                dict.fromkeys(("columns", "exclude", "transform", "kind", *ROLES))
            )
        return Draft.read(setup)

    def with_k_of_start(self) -> Draft:
        """Written into the options, so that it outlasts the start."""
        setup = self.setup
        if setup.options.k is None and self.problem and (k := k_of_start(self.problem)):
            return Draft.of(replace(setup, options=replace(setup.options, k=k)))
        return self

    def with_role(self, column: str, role: str) -> Draft:
        before, asked = self.role_of(column), self.setup.options
        given: dict[str, object] = {before: None} if before in ROLES else {}
        # Left free, a column would only be guessed into the same role again.
        guessed = before in ROLES and getattr(asked, before) is None
        excluded = role == EXCLUDED or (role == UNUSED and guessed)
        given["exclude"] = [
            *(name for name in asked.exclude if name != column),
            *[column] * excluded,
        ]
        for option in ("kind", "transform") if role != USED else ():
            given[option] = {
                x: own for x, own in (getattr(asked, option) or {}).items() if x != column
            }
        if role in ROLES:
            given[role] = column
        elif not excluded or (before == USED and asked.columns):
            given["columns"] = self._modelled_with(column, role == USED)
            given.setdefault("row_weights", self.options.row_weights)  # not guessed beside columns
        return self.with_options(given)

    def _modelled_with(self, column: str, ticked: bool) -> list[str]:
        """In the table's order. Indicators that were folded with `column` come apart."""
        used, folds = {*(self.options.columns or ())}, self.preparation.indicators
        for name in [name for name in used if column in folds.get(name, ())]:
            used = used - {name} | {*folds[name]}
        used = used | {column} if ticked else used - {column}
        return [name for name in (*self.setup.table.names, *folds) if name in used]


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
    return Draft(replace(setup, saved=provenance.problem), provenance.problem)


def saved_fit(data: object) -> Result | None:
    if isinstance(data, str | os.PathLike) and Path(data).is_file():
        from emtui.fits.saved.fit_file import is_saved_fit, load

        return load(data) if is_saved_fit(data) else None
    return data if isinstance(data, Result) else None


def _unread(name: str, given: Mapping[str, object], read: Reader) -> Setup:
    return Setup(Table(name, ()), Options().changed(**given), read=read)


def _file_reader(path: str) -> Reader:
    return lambda options: open_source(path, options.given()).table
