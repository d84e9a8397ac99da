"""A fit's parameters as tables, by its blocks' labels, roles and axes. Long ones are cut short."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice, product
from typing import Any

import numpy as np

from emtui.catalog import imported
from emtui.core.arrays import Floats, diagonals
from emtui.core.shapes import Shape, shape_named
from emtui.core.text import counted, number
from emtui.core.views import Cell, Grid, Heading, Row
from emtui.engine.params import GROUPS, Block, Role
from emtui.fits.result import Result

_MOST_COLUMNS = 20
_MOST_CORRELATED = 6
MOST_LINES = 40
_MOST_ERRORS = 80
_MOST_GROUPS, _GROUPS_ABREAST = 24, 6
_TOP_WORDS = 10
_THE_REST = "--json and --save hold them all."


@dataclass(frozen=True, eq=False)
class _Line:
    """One quantity in every group: `block[group, *at]`, or values worked out from the blocks."""

    name: str
    block: str = ""
    at: tuple[int, ...] = ()
    values: Floats | None = None
    spread: float = math.inf  # of what it measures, which its digits must resolve
    decimals: int | None = None  # in place of significant digits
    only_with_errors: bool = False  # standard deviations and correlations say it more plainly

    def of(self, blocks: Mapping[str, Any]) -> Floats:
        if self.values is not None:
            return self.values
        cells = blocks[self.block]
        for index in self.at:
            cells = [cell[index] if index < len(cell) else math.nan for cell in cells]
        return np.array(cells, float)

    def texts(self, values: Floats, finest: float = math.inf) -> list[str]:
        if self.decimals is not None:
            return _fixed(values, self.decimals)
        gap = float(values.max()) - float(values.min()) or math.inf
        digits = _digits(values, min(self.spread, finest, max(gap, 1e-9 * abs(values[0]))))
        return [number(value, digits) for value in values.tolist()]


def _fixed(values: Floats, decimals: int) -> list[str]:
    return [f"{value:z.{decimals}f}" for value in values.tolist()]


def _digits(values: Floats, finest: float) -> int:
    largest = float(np.abs(values).max())
    if not (0 < largest < math.inf and 0 < finest < math.inf):
        return 4
    return min(max(math.ceil(math.log10(largest) - math.log10(finest)) + 2, 4), 16)


def parameter_grids(fit: Result) -> list[Grid]:
    return [*estimate_grids(fit), *error_grids(fit)]


def estimate_grids(fit: Result) -> list[Grid]:
    return list(imported(fit.spec.structure.estimates)(fit))


def by_group(fit: Result) -> Iterator[Grid]:
    sizes = _Line("rows", values=np.array(fit.sizes), decimals=1)
    return _abreast(fit, [sizes, *_lines(fit)])


def by_cluster(fit: Result) -> Iterator[Grid]:
    """Whole rows, and centres to the digits that the clusters' spread resolves."""
    spread = math.sqrt((fit.inertia or 0) / fit.total_weight / len(fit.columns)) or math.inf
    centres = _entries(fit, replace(fit.provenance.blocks[0], label="centre"))
    sizes = _Line("rows", values=np.array(fit.sizes), decimals=0)
    return _abreast(fit, [sizes, *(replace(line, spread=spread) for line in centres)])


def by_topic(fit: Result) -> Iterator[Grid]:
    words, total = (fit.levels or {})["words"], sum(fit.sizes) or 1.0
    rows: list[Row] = []
    for topic, probabilities in enumerate(fit.params["topics"][:MOST_LINES]):
        top = ", ".join(words[at] for at in np.argsort(-probabilities, kind="stable")[:_TOP_WORDS])
        rows.append([Cell(fit.groups[topic], topic), f"{fit.sizes[topic] / total:.1%}", top])
    notes = [f"From a vocabulary of {counted(len(words), 'word')}."]
    headings = [Heading("topic", "left"), Heading("share"), Heading("likeliest words", "left")]
    yield Grid.of("Topics", headings, rows, notes + cut(MOST_LINES, fit.k, "topics"))


def cut(most: int, count: int, things: str) -> list[str]:
    return [f"The first {most} of {count:,} {things}; {_THE_REST}"] * (count > most)


def _in_role(fit: Result, *roles: Role) -> list[Block]:
    return [block for block in fit.provenance.blocks if block.role in roles]


def _lines(fit: Result) -> Iterator[_Line]:
    """Every block, by its role. Weights come before the family's blocks, and a chain's after."""
    blocks, mixing = fit.provenance.blocks, _in_role(fit, "mixing")
    weights = [line for block in mixing for line in _entries(fit, block)]
    chain = any(block.axes == (GROUPS, GROUPS) for block in mixing)
    yield from () if chain else weights
    for block in blocks:
        yield from _BY_ROLE.get(block.role, _entries)(fit, block) if block not in mixing else ()
    yield from (replace(line, decimals=4) for line in weights if chain)


def _entries(fit: Result, block: Block) -> Iterator[_Line]:
    """A line for each place along the axes after the first."""
    label = block.label or block.name
    groups = fit.groups[:_MOST_GROUPS]
    axes = [groups if axis is GROUPS else axis[:_MOST_COLUMNS] for axis in block.axes[1:]]
    # A family's only block, on one column, needs no axis of columns.
    alone = [x for x in fit.provenance.blocks if x not in _in_role(fit, "mixing")] == [block]
    for at in product(*(range(len(axis)) for axis in axes)):
        names = ", ".join(axis[index] for axis, index in zip(axes, at, strict=True))
        if block.axes == (GROUPS, GROUPS) and label.endswith(")"):
            yield _Line(f"{label[:-1]} is {names})", block.name, at)
        else:
            names = names or fit.columns[0] * (alone and len(fit.columns) == 1)
            yield _Line(f"{label} {names}".rstrip(), block.name, at)


def _locations(fit: Result, block: Block) -> Iterator[_Line]:
    """To the digits that the narrowest group's standard deviation resolves, if there is one."""
    spreads = [fit.params[each.name] for each in _in_role(fit, "variance", "covariance")]
    sds = np.sqrt(diagonals(spreads[0])).min(0) if spreads else np.array(math.inf)
    for line in _entries(fit, block):
        yield replace(line, spread=sds[line.at] if sds.ndim == len(line.at) else sds.min())


def _variances(fit: Result, block: Block) -> Iterator[_Line]:
    for line in _entries(fit, block):
        yield replace(line, only_with_errors=True)
        name = line.name.replace("variance", "sd", 1)
        sds = line.of(fit.params) ** 0.5
        yield _Line(name if name != line.name else f"sqrt {name}", values=sds)


def _shape(fit: Result) -> Shape:
    return shape_named(fit.provenance.options.covariance)


def _covariances(fit: Result, block: Block) -> Iterator[_Line]:
    columns = list(enumerate(fit.columns[:_MOST_COLUMNS]))
    sds = np.sqrt(diagonals(fit.params[block.name])).T
    for j, name in columns:
        yield _Line(f"sd {name}", values=sds[j])
    for j, name in columns:
        at = (j,) * (len(block.axes) - 1)
        yield _Line(f"variance {name}", block.name, at, only_with_errors=True)
    tilted = len(block.axes) == 3 and _shape(fit).orientation != "I"
    if tilted and len(fit.columns) <= _MOST_CORRELATED:
        for (i, one), (j, other) in combinations(columns, 2):
            correlations = fit.params[block.name][:, i, j] / sds[i] / sds[j]
            yield _Line(f"correlation {one}, {other}", values=correlations, decimals=3)
            yield _Line(f"covariance {one}, {other}", block.name, (i, j), only_with_errors=True)


def _levels(fit: Result, block: Block) -> Iterator[_Line]:
    by_column = np.ndim(fit.params[block.name][0][0]) > 0  # as opposed to one plain table
    lines = (
        _Line(f"{block.label}({column} = {level})", block.name, (j, i)[not by_column :], decimals=4)
        for j, (column, levels) in enumerate((fit.levels or {}).items())
        for i, level in enumerate(levels)
    )
    return islice(lines, MOST_LINES)


_BY_ROLE = {
    "location": _locations,
    "intercept": _locations,
    "variance": _variances,
    "covariance": _covariances,
    "levels": _levels,
}


def _name(fit: Result, line: _Line) -> str:
    return f"{line.name} (fixed)" if line.block in fit.provenance.options.fix else line.name


def _abreast(fit: Result, lines: Sequence[_Line]) -> Iterator[Grid]:
    """A few groups side by side in each grid."""
    named = [(_name(fit, x), x.texts(x.of(fit.params))) for x in lines if not x.only_with_errors]
    notes = cut(_MOST_COLUMNS, len(fit.columns), "columns")
    if fit.levels:
        notes = cut(MOST_LINES, sum(map(len, fit.levels.values())), "levels")
    notes += cut(_MOST_GROUPS, fit.k, "groups")
    count = min(fit.k, _MOST_GROUPS)
    for first in range(0, count, _GROUPS_ABREAST):
        groups = range(first, min(first + _GROUPS_ABREAST, count))
        yield Grid.of(
            "Estimates, continued" if first else "Estimates",
            [Heading("", "left"), *(Heading(fit.groups[group], tone=group) for group in groups)],
            [[name, *cells[first : groups.stop]] for name, cells in named],
            notes if groups.stop == count else (),
        )


def error_grids(fit: Result) -> list[Grid]:
    """None if no estimate has a standard error."""
    if fit.standard_errors is None or fit.intervals is None:
        return []
    sources = (fit.params, fit.intervals["low"], fit.intervals["high"], fit.standard_errors)
    rows: list[Row] = []
    tied = "V" not in _shape(fit)
    common = [fit.spec.common, *(block.name for block in _in_role(fit, "covariance") if tied)]
    names, known = fit.groups[:_MOST_GROUPS] or fit.columns[:MOST_LINES], False
    for line in (line for line in _lines(fit) if line.block):
        columns = np.array([line.of(blocks) for blocks in sources])
        shared = line.block in common
        for at, name in enumerate(["all"] if shared else names):
            if np.isnan(columns[0, at]):  # an item with fewer levels
                continue
            if np.isfinite(columns[:, at]).all():
                estimate, low, high, error = _to_the_error(line, columns[:, at])
                cells, known = [estimate, error, low, high], True
            else:
                cells = [*line.texts(columns[:1, at]), "none", "", ""]
            group = Cell(name, at if fit.groups and not shared else "main")
            rows.append(
                [_name(fit, line) if np.isnan(columns[0, :at]).all() else "", group, *cells]
            )
    headings = [Heading("", "left"), Heading("", "left")]
    headings += map(Heading, ("estimate", "std. error", "95% from", "to"))
    notes = [f"The first {_MOST_ERRORS} estimates; {_THE_REST}"] * (len(rows) > _MOST_ERRORS)
    return [Grid.of("Standard errors", headings, rows[:_MOST_ERRORS], notes)] if known else []


def _to_the_error(line: _Line, values: Floats) -> list[str]:
    """An estimate, its interval and lastly its error, all to the error's third digit."""
    error = float(values[-1])
    if 1e-7 < error < 1e9:
        return _fixed(values, max(2 - math.floor(math.log10(error)), 0))
    return [*line.texts(values[:-1], error), number(error, 3)]
