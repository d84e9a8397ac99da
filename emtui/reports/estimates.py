"""A fit's parameters as tables, from its result alone. Long ones are cut short with a note."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any

import numpy as np

from emtui.catalog import MODELS
from emtui.core.arrays import Floats
from emtui.core.text import counted, number
from emtui.core.views import Cell, Grid, Heading, Row
from emtui.fits.result import Fit

_MOST_COLUMNS = 20
_MOST_CORRELATED = 6
_MOST_LINES = 40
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

    def of(self, blocks: Mapping[str, Any]) -> Floats:
        if self.values is not None:
            return self.values
        cells = blocks[self.block]
        for index in self.at:
            cells = [cell[index] for cell in cells]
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


def parameter_grids(fit: Fit) -> list[Grid]:
    return [*estimate_grids(fit), *error_grids(fit)]


_ITEMS = [_Line("difficulty", "difficulties"), _Line("discrimination", "discriminations")]


def estimate_grids(fit: Fit) -> list[Grid]:
    if fit.model == "lda":
        return [_topics(fit)]
    return list(_by_group(fit, *_lines(fit))) if fit.groups else [_items(fit, _ITEMS)]


def error_grids(fit: Fit) -> list[Grid]:
    if fit.standard_errors is None or fit.model == "lda":
        return []
    if fit.groups:
        return list(_errors(fit, _lines(fit)[0], fit.groups[:_MOST_GROUPS]))
    return list(_errors(fit, _ITEMS, fit.columns[:_MOST_LINES]))


def _lines(fit: Fit) -> tuple[list[_Line], list[str]]:
    params, columns = fit.params, fit.columns[:_MOST_COLUMNS]
    lines = [_Line("rows", values=np.array(fit.sizes), decimals=int(fit.model != "kmeans"))]
    notes = []
    if "weights" in params:
        lines.append(_Line("weight", "weights"))
    if fit.levels:
        columns, chances = fit.columns, _chances(fit, fit.levels)
        lines += islice(chances, _MOST_LINES)
        if next(chances, None):
            count = sum(map(len, fit.levels.values()))
            notes.append(f"The first {_MOST_LINES} of {count:,} levels; {_THE_REST}")
    elif "covariances" in params or fit.inertia is not None:
        lines += _bells(fit, columns)
    elif "intercepts" in params:
        noise = np.sqrt(params["variances"])
        lines.append(_Line("intercept", "intercepts", spread=noise.min()))
        lines += [_Line(f"slope {name}", "coefficients", (j,)) for j, name in enumerate(columns)]
        lines += [_Line("noise variance", "variances"), _Line("noise sd", values=noise)]
    else:
        for block in (name for name in params if name not in ("weights", "initial", "transitions")):
            word = block.replace("ities", "ity").removesuffix("s")
            for j, name in enumerate(columns):
                lines.append(_Line(f"{word} {name}", block, (j,) * (params[block].ndim - 1)))
    if "transitions" in params:
        lines.append(_Line("P(first)", "initial", decimals=4))
        for j, name in enumerate(fit.groups[:_MOST_GROUPS]):
            lines.append(_Line(f"P(next is {name})", "transitions", (j,), decimals=4))
    if len(columns) < len(fit.columns):
        notes.append(f"The first {len(columns)} of {len(fit.columns):,} columns; {_THE_REST}")
    return lines, notes


def _chances(fit: Fit, levels: Mapping[str, Sequence[str]]) -> Iterator[_Line]:
    block = "emissions" if "emissions" in fit.params else "probabilities"
    one_table = block == "emissions" and len(fit.columns) == 1
    for j, column in enumerate(fit.columns):
        for i, level in enumerate(levels[column]):
            yield _Line(f"P({column} = {level})", block, (i,) if one_table else (j, i), decimals=4)


def _bells(fit: Fit, columns: Sequence[str]) -> Iterator[_Line]:
    if "covariances" not in fit.params:
        spread = math.sqrt((fit.inertia or 0) / fit.total_weight / len(fit.columns)) or math.inf
        for j, name in enumerate(columns):
            yield _Line(f"centre {name}", "means", (j,), spread=spread)
        return
    covariances = fit.params["covariances"]
    sds = np.sqrt(covariances.diagonal(0, 1, 2) if covariances.ndim == 3 else covariances).T
    for j, name in enumerate(columns):
        yield _Line(f"mean {name}", "means", (j,), spread=sds[j].min())
    for j, name in enumerate(columns):
        yield _Line(f"sd {name}", values=sds[j])
    for j, name in enumerate(columns if fit.standard_errors else ()):
        yield _Line(f"variance {name}", "covariances", (j, j))
    tilted = fit.recipe.options.covariance in (None, "full", "tied")
    if tilted and len(fit.columns) <= _MOST_CORRELATED:
        for (i, one), (j, other) in combinations(enumerate(columns), 2):
            correlations = covariances[:, i, j] / sds[i] / sds[j]
            yield _Line(f"correlation {one}, {other}", values=correlations, decimals=3)
            if fit.standard_errors:
                yield _Line(f"covariance {one}, {other}", "covariances", (i, j))


def _name(fit: Fit, line: _Line) -> str:
    return f"{line.name} (fixed)" if line.block in fit.recipe.options.fix else line.name


def _by_group(fit: Fit, lines: Sequence[_Line], notes: list[str]) -> Iterator[Grid]:
    # Standard deviations and correlations say the same as these, more plainly.
    lines = [line for line in lines if line.block not in ("covariances", "variances")]
    texts = [line.texts(line.of(fit.params)) for line in lines]
    count = min(fit.k, _MOST_GROUPS)
    if count < fit.k:
        notes.append(f"The first {count} of {fit.k:,} groups; {_THE_REST}")
    for first in range(0, count, _GROUPS_ABREAST):
        groups = range(first, min(first + _GROUPS_ABREAST, count))
        yield Grid.of(
            "Estimates, continued" if first else "Estimates",
            [Heading("", "left"), *(Heading(fit.groups[group], tone=group) for group in groups)],
            [
                [_name(fit, line), *cells[first : groups.stop]]
                for line, cells in zip(lines, texts, strict=True)
            ],
            notes if groups.stop == count else (),
        )


def _items(fit: Fit, lines: Sequence[_Line]) -> Grid:
    cells = [[f"{value:.3f}" for value in line.of(fit.params)[:_MOST_LINES]] for line in lines]
    notes = ["P(right) = 1 / (1 + exp(-discrimination x (ability - difficulty)))."]
    if len(fit.columns) > _MOST_LINES:
        notes.append(f"The first {_MOST_LINES} of {len(fit.columns):,} items; {_THE_REST}")
    headings = [Heading("item", "left"), *(Heading(_name(fit, line)) for line in lines)]
    return Grid.of("Estimates", headings, list(zip(fit.columns, *cells, strict=False)), notes)


def _topics(fit: Fit) -> Grid:
    words, total = (fit.levels or {})["words"], sum(fit.sizes) or 1.0
    rows: list[Row] = []
    for topic, chances in enumerate(fit.params["topics"][:_MOST_LINES]):
        top = ", ".join(words[at] for at in np.argsort(-chances, kind="stable")[:_TOP_WORDS])
        rows.append([Cell(fit.groups[topic], topic), f"{fit.sizes[topic] / total:.1%}", top])
    notes = [f"From a vocabulary of {counted(len(words), 'word')}."]
    if fit.k > _MOST_LINES:
        notes.append(f"The first {_MOST_LINES} of {fit.k:,} topics; {_THE_REST}")
    headings = [Heading("topic", "left"), Heading("share"), Heading("likeliest words", "left")]
    return Grid.of("Topics", headings, rows, notes)


def _errors(fit: Fit, lines: Sequence[_Line], names: Sequence[str]) -> Iterator[Grid]:
    assert fit.standard_errors is not None and fit.intervals is not None
    sources = (fit.params, fit.intervals["low"], fit.intervals["high"], fit.standard_errors)
    rows: list[Row] = []
    tied = "covariances" if fit.recipe.options.covariance == "tied" else ""
    common, known = "discriminations" if fit.model == "irt-1pl" else tied, False
    for line in (line for line in lines if line.block):
        columns = np.array([line.of(blocks) for blocks in sources])
        shared = line.block == common
        for at, name in enumerate(["all"] if shared else names):
            if np.isfinite(columns[:, at]).all():
                estimate, low, high, error = _to_the_error(line, columns[:, at])
                cells, known = [estimate, error, low, high], True
            else:
                cells = [*line.texts(columns[:1, at]), "none", "", ""]
            group = Cell(name, at if fit.groups and not shared else "main")
            rows.append(["" if at else _name(fit, line), group, *cells])
    headings = [Heading("", "left"), Heading("", "left")]
    headings += map(Heading, ("estimate", "std. error", "95% from", "to"))
    notes = [f"The first {_MOST_ERRORS} estimates; {_THE_REST}"] * (len(rows) > _MOST_ERRORS)
    if known:
        yield Grid.of("Standard errors", headings, rows[:_MOST_ERRORS], notes)


def _to_the_error(line: _Line, values: Floats) -> list[str]:
    """An estimate, its interval and lastly its error, all to the error's third digit."""
    error = float(values[-1])
    if 1e-7 < error < 1e9:
        return _fixed(values, max(2 - math.floor(math.log10(error)), 0))
    return [*line.texts(values[:-1], error), number(error, 3)]
