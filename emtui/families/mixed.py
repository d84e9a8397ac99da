"""Any families side by side: within a group, p(row) is the product of theirs."""

from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial, reduce
from math import prod
from operator import mul
from typing import Any

import numpy as np

from emtui.catalog import KINDS, Kind, imported
from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import Expression, Update
from emtui.engine.params import Block
from emtui.engine.spaces import Params
from emtui.engine.stacks import member
from emtui.families.family import Family, Kernel, with_mass
from emtui.families.point_masses import PointMasses
from emtui.families.truncation import Normals
from emtui.options import Options

_A_PART = 5e-5  # seconds a round


@dataclass(frozen=True, eq=False)
class _Part:
    """The columns of one kind."""

    family: Family
    columns: list[int]
    cells: Callable[[Floats], Floats]  # the family's values, from those of all the columns
    names: dict[str, str]  # each of its blocks, as the mixed model names it

    def own(self, params: Params) -> Params:
        return {own: params[name] for own, name in self.names.items()}

    def named(self, params: Params) -> Params:
        return {name: params[own] for own, name in self.names.items()}


@dataclass(frozen=True, eq=False)
class _Each:
    """Every part's sums, or its statistics. It adds and is indexed as one family's are."""

    parts: Sequence[Any]

    @property
    def sizes(self) -> Floats:
        return self.parts[0].sizes

    def __add__(self, other: _Each) -> _Each:
        return _Each([a + b for a, b in zip(self.parts, other.parts, strict=True)])

    def __getitem__(self, starts: int | Ints) -> _Each:
        return _Each([member(part, starts) for part in self.parts])


class _Kernels(Kernel):
    def __init__(self, kernels: Sequence[Kernel]) -> None:
        self._kernels = kernels

    def prepare(self, packed: Sequence[Any]) -> list[tuple[Kernel, Any]]:
        return [(x, x.prepare(rows)) for x, rows in zip(self._kernels, packed, strict=True)]

    def log_density(self, prepared: list[tuple[Kernel, Any]]) -> Floats:
        densities = (kernel.log_density(rows) for kernel, rows in prepared)
        total = next(densities)
        for density in densities:
            total += density
        return total

    def sums(self, prepared: list[tuple[Kernel, Any]], responsibilities: Floats) -> _Each:
        return _Each([kernel.sums(rows, responsibilities) for kernel, rows in prepared])

    def statistics(self, sums: _Each) -> _Each:
        return _Each([x.statistics(own) for x, own in zip(self._kernels, sums.parts, strict=True)])


def _spread(columns: list[int], masses: Floats, values: Floats) -> Floats:
    """With a cell at its point mass as missing. NaN stands for no point mass."""
    cells = values[columns]
    cells[cells == masses[columns, None]] = np.nan
    return cells


def _at_mass(columns: list[int], masses: Floats, values: Floats) -> Floats:
    return np.where(np.isnan(values[columns]), np.nan, values[columns] == masses[columns, None])


def _keyed(block: Block, data: Data) -> Block:
    """Published by column. Levels lie end to end."""
    ends = np.cumsum([len(data.levels.get(name, ())) for name in data.columns]).tolist()
    places = map(slice, [0, *ends[:-1]], ends, strict=True) if data.levels else range(len(ends))
    return replace(block, keys=dict(zip(data.columns, places, strict=True)))


class Mixed(Family):
    method = "Each column takes its own family's M step, with the same shares as weights."

    def __init__(self, data: Data, k: int, options: Options) -> None:
        kinds = [Kind.named(data.kinds[name]) for name in data.columns]
        self._masses = np.array([kind.mass_at for kind in kinds], float)
        self._data, self._parts = data, list[_Part]()
        self.blocks: tuple[Block, ...] = ()
        for name, spec in KINDS.items():
            if columns := [at for at, kind in enumerate(kinds) if kind.family == name]:
                self._add(
                    name, columns, _spread, partial(imported(spec.family), k=k, options=options)
                )
        self._spreads = len(self._parts)
        if columns := np.flatnonzero(~np.isnan(self._masses)).tolist():
            self._add(
                "mass", columns, _at_mass, partial(PointMasses, k=k, values=self._masses[columns])
            )
        families = [part.family for part in self._parts]
        self.width, self.work = (
            sum(getattr(x, size) for x in families) for size in ("width", "work")
        )
        self.terms = sum(max(x.terms, x.width) + 10 for x in families)
        self.overhead = sum(x.overhead for x in families)
        self.calls = sum(x.calls + _A_PART for x in families)
        self.outcomes, self.least_rows = (
            prod(x.outcomes for x in families),
            max(x.least_rows for x in families),
        )
        self.discrete, self.measured = (
            all(x.discrete for x in families),
            any(x.measured for x in families),
        )
        self.dear = True
        self.eased = [
            x for part in self._parts if part.family.discrete for x in part.names.values()
        ]

    def _add(
        self,
        kind: str,
        columns: list[int],
        pick: Callable[..., Floats],
        make: Callable[..., Family],
    ) -> None:
        """A block keeps its own name, unless an earlier kind has it: then it is `gamma_scales`."""
        data, cells = self._data, partial(pick, columns, self._masses)
        heads = [data.columns[at] for at in columns]
        own = data.derived(("part", kind), lambda: data.with_cells(heads, cells(data.values)))
        family, taken = make(own), {block.name for block in self.blocks}
        prefix = f"{kind.replace('-', '_')}_"
        names = {x.name: prefix * (x.name in taken) + x.name for x in family.blocks}
        self._parts.append(_Part(family, columns, cells, names))
        self.blocks += tuple(replace(_keyed(x, own), name=names[x.name]) for x in family.blocks)

    def pack(self, values: Floats) -> list[Any]:
        return [part.family.pack(part.cells(values)) for part in self._parts]

    def kernel(self, params: Params, offsets: Floats) -> Kernel:
        each = [offsets, *[np.zeros(offsets.shape)] * len(self._parts)]
        return _Kernels(
            [x.family.kernel(x.own(params), each[at]) for at, x in enumerate(self._parts)]
        )

    def _with(self, statistics: _Each) -> Iterator[tuple[_Part, Any]]:
        return zip(self._parts, statistics.parts, strict=True)

    def q_function(self, statistics: _Each, params: Params) -> float:
        return sum(x.family.q_function(own, x.own(params)) for x, own in self._with(statistics))

    def m_step(self, statistics: _Each, params: Params, fixed: Collection[str]) -> Params:
        """Each family's own, since each has its own term of Q."""
        new: dict[str, Floats] = {}
        for part, own in self._with(statistics):
            held = [block for block, name in part.names.items() if name in fixed]
            new |= part.named(part.family.m_step(own, part.own(params), held))
        return new

    def cell_formula(
        self, params: Params, group: int, cells: Floats, column: int
    ) -> Expression | None:
        """A column with a point mass has a factor in two parts."""
        factors = []
        for part in reversed(self._parts):
            if column in part.columns:
                own, at = part.cells(cells[:, None])[:, 0], part.columns.index(column)
                if not np.isnan(own[at]):
                    factors.append(part.family.cell_formula(part.own(params), group, own, at))
        return reduce(mul, factors) if all(factors) else None

    def updates(self, statistics: _Each, params: Params, group: int) -> list[Update]:
        return [
            replace(update, block=part.names[update.block], column=None)
            for part, own in self._with(statistics)
            for update in part.family.updates(own, part.own(params), group)
        ]

    def neutral(self) -> Params:
        return {k: v for x in self._parts for k, v in x.named(x.family.neutral()).items()}

    def roughened(self) -> Family:
        rough = copy(self)
        rough._parts = [replace(part, family=part.family.roughened()) for part in self._parts]
        return rough

    def constant(self, values: Floats) -> Floats | None:
        each = (part.family.constant(part.cells(values)) for part in self._parts)
        found = [constants for constants in each if constants is not None]
        return np.sum(found, 0) if found else None

    def embed(self, values: Floats) -> Floats:
        return np.vstack([part.family.embed(part.cells(values)) for part in self._parts])

    def rank(self, params: Params) -> Floats:
        """By the first column."""
        part = next(part for part in self._parts if part.columns[0] == 0)
        return part.family.rank(part.own(params))

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        drawn = np.empty(like.shape)
        for at, part in enumerate(self._parts):
            own = part.family.draw(part.own(params), groups, like[part.columns], rng)
            if at == self._spreads:
                own = np.where(own, self._masses[part.columns, None], drawn[part.columns])
            drawn[part.columns] = own
        return drawn

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        filled, spread = np.empty((2, *values.shape))
        shares = dict(self._shares_at_mass(params))
        for part in self._parts[: self._spreads]:
            fill = partial(part.family.fill, part.own(params), part.cells(values))
            filled[part.columns], spread[part.columns] = fill(responsibilities)
            for at, column in enumerate(part.columns):
                if column in shares:
                    elsewhere = responsibilities * (1 - shares[column][:, None]) + 1e-300
                    mean, sd = (each[at] for each in fill(elsewhere / elsewhere.sum(0)))
                    both = with_mass(mean, sd, self._masses[column], 1 - elsewhere.sum(0))
                    filled[column], spread[column] = both
        return filled, spread

    def normals(self, params: Params, values: Floats) -> Normals | None:
        """Not of a column with a point mass."""
        columns, each = [], []
        for part in self._parts[: self._spreads]:
            if own := part.family.normals(part.own(params), part.cells(values)):
                plain = np.isnan(self._masses[part.columns])
                columns += np.array(part.columns)[plain].tolist()
                each.append(np.array(own[1:])[:, :, plain])
        return Normals(columns, *np.concatenate(each, 2)) if columns else None

    def means(self, params: Params) -> dict[str, Floats]:
        means = {k: v for x in self._parts for k, v in x.family.means(x.own(params)).items()}
        blank = np.full((len(self._masses), len(params[self.blocks[0].name])), np.nan)
        for column, _ in self._shares_at_mass(params):
            filled = self.fill(params, blank, np.eye(blank.shape[1]))[0]
            means[self._data.columns[column]] = filled[column]
        return means

    def _shares_at_mass(self, params: Params) -> Iterator[tuple[int, Floats]]:
        """For each column that has a point mass, every group's probability of it."""
        for part in self._parts[self._spreads :]:
            yield from zip(part.columns, params["point_masses"].T, strict=True)

    def collapsed(self, params: Params, sizes: Floats) -> Collection[int]:
        return {x for part in self._parts for x in part.family.collapsed(part.own(params), sizes)}

    def notices(self, params: Params) -> list[Notice]:
        return [x for part in self._parts for x in part.family.notices(part.own(params))]
