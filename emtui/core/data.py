"""The part of a table that a model sees."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.errors import CellError


def _from_one(index: int) -> int:
    return index + 1


def _among(row_number: Callable[[int], int], rows: Ints, index: int) -> int:
    return row_number(rows[index])


def _taken(values: Floats, rows: Ints) -> Floats:
    """`take` is the quicker, but first copies the whole of an array that has gaps."""
    return values.take(rows, 1) if values.flags.c_contiguous else values[:, rows].copy("C")


@dataclass(frozen=True, eq=False)
class Data:
    """Row i here is row i of the table. A row that cannot be used has weight 0."""

    columns: tuple[str, ...]
    values: Floats  # `names` x rows; NaN is missing
    # The column that plays each role, such as "trials" or "target".
    roles: Mapping[str, str] = field(default_factory=dict)
    weights: Floats | None = None
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # values index these
    labels: Ints | None = None  # known groups; -1 is hidden
    label_names: tuple[str, ...] = ()
    sequence: Ints | None = None  # each row's series, or its subject
    row_number: Callable[[int], int] = _from_one
    # Of new rows: each state's probability at each sequence's first step, for the fitted one.
    initial: Floats | None = None
    left_out: Ints = field(default_factory=lambda: np.zeros(0, np.intp))  # rows that lack cells
    kinds: Mapping[str, str] = field(default_factory=dict)  # each column's family, if they differ
    covariates: Data | None = None  # what predicts each row's group
    zero_inflated: bool = False
    # Each row's step in time, unless that is the order of the rows. Some steps may have no row.
    steps: Ints | None = None
    nonnegative: tuple[str, ...] = ()  # columns whose missing cells cannot be under 0

    def __len__(self) -> int:
        return self.values.shape[1]

    @property
    def names(self) -> tuple[str, ...]:
        """The modelled columns, then those that play a role."""
        return (*self.columns, *self.roles.values())

    @property
    def usable(self) -> Flags:
        usable = np.ones(len(self), bool)
        usable[self.left_out] = False
        return usable

    def column_of(self, role: str) -> int:
        """Where in `values` the column with that role is."""
        return len(self.columns) + list(self.roles).index(role)

    @property
    def explained(self) -> slice:
        """Where in `values` the cells are that have a density: the target, or else the columns."""
        first = self.column_of("target") if "target" in self.roles else 0
        return slice(first, first + 1 if first else len(self.columns))

    @cached_property
    def weight(self) -> float:
        return float(len(self) if self.weights is None else self.weights.sum())

    @cached_property
    def has_missing(self) -> bool:
        return bool(np.isnan(self.values).any())

    @cached_property
    def used(self) -> Data:
        """Without the rows of weight 0."""
        if self.weights is None or self.weights.all():
            return self
        return self.take(np.flatnonzero(self.weights))

    def series(self) -> tuple[Ints, Ints]:
        """The rows, a series after another, and the place among them where each series begins."""
        order = np.arange(len(self)) if self.steps is None else self.steps.argsort(kind="stable")
        if self.sequence is None:
            return order, np.zeros(1, np.intp)
        order = order[self.sequence[order].argsort(kind="stable")]
        return order, np.flatnonzero(np.diff(self.sequence[order], prepend=-1))

    def derived[Value](self, key: object, make: Callable[[], Value]) -> Value:
        """Made once, for the many models that a choice of k builds on the same rows."""
        made = self.__dict__.setdefault("_derived", {})
        if key not in made:
            made[key] = make()
        return made[key]

    def __getstate__(self) -> dict[str, object]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def take(self, rows: Ints) -> Data:
        return replace(
            self,
            values=_taken(self.values, rows),
            weights=None if self.weights is None else self.weights[rows],
            labels=None if self.labels is None else self.labels[rows],
            sequence=None if self.sequence is None else self.sequence[rows],
            steps=None if self.steps is None else self.steps[rows],
            row_number=partial(_among, self.row_number, rows),
            left_out=np.flatnonzero(np.isin(rows, self.left_out) if len(self.left_out) else []),
            covariates=None if self.covariates is None else self.covariates.take(rows),
        )

    def with_cells(self, columns: Sequence[str], values: Floats) -> Data:
        """The same rows, with other columns and none in a role."""
        levels = {name: self.levels[name] for name in columns if name in self.levels}
        return replace(self, columns=tuple(columns), values=values, roles={}, levels=levels)

    def refuse(self, bad: Flags, reason: str, instead: str = "") -> None:
        """Raise for the first bad cell, if any. `bad` covers the first columns of `values`.

        `instead` is a model, or a column's kind, that could take the cell.
        """
        if bad.any():
            row = int(bad.any(0).argmax())
            column = int(bad[:, row].argmax())
            name, cell = self.names[column], f"{self.values[column, row]:.15g}"
            flags = f"--model {instead}"
            if self.kinds or "@" in instead:
                flags = f"{'--model mixed ' * (not self.kinds)}--kind {name}={instead}"
            remedy = f"{',' if ';' in reason else '; fix it,'} or use {flags}" if instead else ""
            place = f"row {self.row_number(row)}, column {name}: {cell}"
            raise CellError.of(place, reason + remedy, name, np.flatnonzero(bad[column]), "columns")
