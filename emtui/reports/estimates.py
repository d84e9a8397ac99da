"""A fit's parameters as tables, by its blocks' labels, roles and axes. Long ones are cut short."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice, product
from typing import Any

import numpy as np

from emtui.catalog import Kind, imported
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
_SPREADS = {"covariance": ("sd", "variance")}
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
    is_ratio: bool = False  # the block holds its log

    def among(self, block: Any) -> Any:
        return block[:, *self.at]

    def of(self, blocks: Mapping[str, Floats]) -> Floats:
        if self.values is not None:
            return self.values
        cells = self.among(blocks[self.block])
        return np.exp(cells.clip(max=700)) if self.is_ratio else cells

    def texts(self, values: Floats, finest: float = math.inf) -> list[str]:
        if self.decimals is not None:
            return _fixed(values, self.decimals)
        gap = float(values.max()) - float(values.min()) or math.inf
        digits = _digits(values, min(self.spread, finest, max(gap, 1e-9 * abs(values[0]))))
        return [number(value, digits) for value in values.tolist()]


def _arrays(fit: Result, published: Mapping[str, Any] | None = None) -> dict[str, Floats]:
    """The parameters, or anything published like them, each with the axes of its block."""
    values, k = published or fit.params, fit.k
    return {block.name: block.unpublished(values[block.name], k) for block in fit.provenance.blocks}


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


def effect_rows(fit: Result, most: int) -> list[list[str]]:
    """Slopes and odds ratios, which say what a group is where its means do not."""
    arrays, blocks = _arrays(fit), _in_role(fit, "slope", "odds")
    lines = (
        x for block in blocks for x in islice(_BY_ROLE.get(block.role, _entries)(fit, block), most)
    )
    return [[line.name, *line.texts(line.of(arrays))] for line in lines]


def cut(most: int, count: int, things: str) -> list[str]:
    return [f"The first {most} of {count:,} {things}; {_THE_REST}"] * (count > most)


def _in_role(fit: Result, *roles: Role) -> list[Block]:
    return [block for block in fit.provenance.blocks if block.role in roles]


def _lines(fit: Result) -> Iterator[_Line]:
    """Every block, by its role. Weights come first, and a chain's or covariates' blocks last."""
    blocks, mixing = fit.provenance.blocks, _in_role(fit, "mixing")
    weights = [line for block in mixing for line in _entries(fit, block)]
    chain, late = (
        any(x.axes == (GROUPS, GROUPS) for x in mixing),
        _in_role(fit, "membership", "odds"),
    )
    yield from () if chain else weights
    for column, means in islice((fit.group_means or {}).items(), _MOST_COLUMNS):
        yield _Line(f"mean {column}", values=np.array(means))
    for block in sorted(blocks, key=late.__contains__):
        lines = _BY_ROLE.get(block.role, _entries)(fit, block) if block not in mixing else ()
        yield from (_beside_mass(fit, line) for line in lines)
    yield from (replace(line, decimals=4) for line in weights if chain)


def _beside_mass(fit: Result, line: _Line) -> _Line:
    """A column with a point mass has a family for its other values alone."""
    for column, kind in (fit.provenance.options.kind or {}).items():
        if line.name.endswith(f" {column}") and (mass := Kind.named(kind).mass_at) is not None:
            return replace(line, name=f"{line.name}, if not {mass:g}")
    return line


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
    arrays, spreads = _arrays(fit), _in_role(fit, "variance", "covariance")
    own = [arrays[each.name] for each in spreads if each.keys == block.keys]
    sds = np.sqrt(diagonals(own[0])).min(0) if own else np.array(math.inf)
    for line in _entries(fit, block):
        yield replace(line, spread=sds[line.at] if sds.ndim == len(line.at) else sds.min())


def _variances(fit: Result, block: Block) -> Iterator[_Line]:
    arrays = _arrays(fit)
    for line in _entries(fit, block):
        yield replace(line, only_with_errors=True)
        name = line.name.replace("variance", "sd", 1)
        yield _Line(name if name != line.name else f"sqrt {name}", values=line.of(arrays) ** 0.5)


def _odds(fit: Result, block: Block) -> Iterator[_Line]:
    return (replace(x, is_ratio=True) for x in _entries(fit, replace(block, label="odds ratio")))


def _shape(fit: Result) -> Shape:
    return shape_named(fit.provenance.options.covariance)


def _covariances(fit: Result, block: Block) -> Iterator[_Line]:
    columns = list(enumerate(fit.columns[:_MOST_COLUMNS]))
    sds = np.sqrt(diagonals(fit.params[block.name])).T
    root, square = _SPREADS.get(block.label, (block.label, f"squared {block.label}"))
    for j, name in columns:
        yield _Line(f"{root} {name}", values=sds[j])
    for j, name in columns:
        at = (j,) * (len(block.axes) - 1)
        yield _Line(f"{square} {name}", block.name, at, only_with_errors=True)
    tilted = len(block.axes) == 3 and _shape(fit).orientation != "I"
    if tilted and len(fit.columns) <= _MOST_CORRELATED:
        for (i, one), (j, other) in combinations(columns, 2):
            correlations = fit.params[block.name][:, i, j] / sds[i] / sds[j]
            yield _Line(f"correlation {one}, {other}", values=correlations, decimals=3)
            yield _Line(f"{block.label} {one}, {other}", block.name, (i, j), only_with_errors=True)


def _levels(fit: Result, block: Block) -> Iterator[_Line]:
    levels = {x: own for x, own in (fit.levels or {}).items() if x in (block.keys or fit.columns)}
    pairs = (f"{column} = {level}" for column, own in levels.items() for level in own)
    for at, pair in enumerate(islice(pairs, MOST_LINES)):
        yield _Line(f"{block.label}({pair})", block.name, (at,), decimals=4)


_BY_ROLE = {
    "location": _locations,
    "intercept": _locations,
    "variance": _variances,
    "covariance": _covariances,
    "levels": _levels,
    "odds": _odds,
}


def _name(fit: Result, line: _Line) -> str:
    return f"{line.name} (fixed)" if line.block in fit.provenance.options.fix else line.name


def _abreast(fit: Result, lines: Sequence[_Line]) -> Iterator[Grid]:
    """A few groups side by side in each grid."""
    arrays, count = _arrays(fit), min(len(fit.groups), _MOST_GROUPS)
    named = []
    for line in (line for line in lines if not line.only_with_errors):
        cells = line.texts(line.of(arrays))
        further = [""] * (len(fit.groups) - len(cells))  # a zero class has only its weight
        own = [*[""] * fit.k, cells[0]] if line.block == "zero_weight" else cells + further
        named.append((_name(fit, line), own))
    notes = cut(_MOST_COLUMNS, len(fit.columns), "columns")
    for block in _in_role(fit, "levels"):
        notes = notes * bool(block.keys) + cut(MOST_LINES, block.shape(fit.k)[1], "levels")
    notes += cut(_MOST_GROUPS, fit.k, "groups")
    if fit.odds_ratios:
        notes.append(f"Odds are against {fit.groups[0]}, and a ratio is for one unit more.")
        notes += ["--errors adds their intervals."] * (fit.intervals is None)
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
    return imported(fit.spec.structure.errors)(fit)


def errors_by_group(fit: Result) -> list[Grid]:
    if fit.standard_errors is None or fit.intervals is None:
        return []
    published = fit.params, fit.intervals["low"], fit.intervals["high"], fit.standard_errors
    *sources, errors = (_arrays(fit, each) for each in published)
    rows: list[Row] = []
    blocks = {
        x.name: (x.space.listed(x.shape(fit.k)), x.is_shared(fit.k)) for x in fit.provenance.blocks
    }
    names, known = fit.groups[:_MOST_GROUPS] or fit.columns[:MOST_LINES], False
    for line in (line for line in _lines(fit) if line.block):
        values, error = [line.of(each) for each in sources], line.among(errors[line.block])
        columns = np.array([*values, error * values[0] if line.is_ratio else error])
        listed, shared = blocks[line.block]
        own = line.among(listed)
        if not own.any():  # a spherical group lists just one variance
            own = listed.reshape(len(listed), -1).any(1)
        for place, at in enumerate(np.flatnonzero(own[: len(names)]).tolist()):
            if np.isfinite(columns[:, at]).all():
                estimate, low, high, its_error = to_the_error(columns[:, at], line)
                cells, known = [estimate, its_error, low, high], True
            else:
                cells = [*line.texts(columns[:1, at]), "none", "", ""]
            group = Cell("all") if shared else Cell(names[at], at if fit.groups else "main")
            rows.append(["" if place else _name(fit, line), group, *cells])
    headings = [Heading("", "left"), Heading("", "left")]
    headings += map(Heading, ("estimate", "std. error", "95% from", "to"))
    notes = [f"The first {_MOST_ERRORS} estimates; {_THE_REST}"] * (len(rows) > _MOST_ERRORS)
    return [Grid.of("Standard errors", headings, rows[:_MOST_ERRORS], notes)] if known else []


def to_the_error(values: Floats, line: _Line | None = None) -> list[str]:
    """An estimate, its interval and lastly its error, all to the error's third digit."""
    error = float(values[-1])
    if 1e-7 < error < 1e9:
        return _fixed(values, max(2 - math.floor(math.log10(error)), 0))
    return [*(line or _Line("")).texts(values[:-1], error), number(error, 3)]
