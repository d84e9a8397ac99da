"""A user's parameters as tables. Nothing is known of them but their names and axes."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from emtui.core.text import number
from emtui.core.views import Grid, Heading, Row
from emtui.engine.params import Block
from emtui.fits.result import Result
from emtui.reports.estimates import MOST_LINES, cut, to_the_error

_MOST_ACROSS, _MOST_ERRORS = 9, 80


def _name(fit: Result, block: Block) -> str:
    return block.name + " (fixed)" * (block.name in fit.provenance.options.fix)


def _place(block: Block, axes: list[list[str]], at: tuple[int, ...]) -> str:
    place = ", ".join(axis[index] for axis, index in zip(axes, at, strict=False))
    return "" if place == block.name else place


def by_block(fit: Result) -> Iterator[Grid]:
    """Blocks whose last axis is the same share a table, with that axis across."""
    tables: dict[tuple[str, ...], list[Row]] = {}
    for block in fit.provenance.blocks:
        axes, values = fit.axes(block), block.unpublished(fit.params[block.name], fit.k)
        wide = axes[-1] != [block.name] and len(axes[-1]) <= _MOST_ACROSS
        rows = tables.setdefault((*axes[-1],) if wide else ("estimate",), [])
        values = values if wide else values[..., None]
        for at in np.ndindex(values.shape[:-1]):
            name = f"{_name(fit, block)} {_place(block, axes, at)}".rstrip()
            rows.append([name, *map(number, values[at].tolist())])
    for index, (across, rows) in enumerate(tables.items()):
        headings = [Heading("", "left"), *map(Heading, across)]
        title = "Estimates, continued" if index else "Estimates"
        yield Grid.of(title, headings, rows[:MOST_LINES], cut(MOST_LINES, len(rows), "lines"))


def errors_by_block(fit: Result) -> list[Grid]:
    if fit.standard_errors is None or fit.intervals is None:
        return []
    sources = fit.params, fit.intervals["low"], fit.intervals["high"], fit.standard_errors
    rows: list[Row] = []
    known, count = False, 0
    for block in fit.provenance.blocks:
        values = np.stack([block.unpublished(each[block.name], fit.k) for each in sources], -1)
        places, axes = np.argwhere(block.space.listed(block.shape(fit.k))), fit.axes(block)
        count += len(places)
        for index, at in enumerate(islice(map(tuple, places.tolist()), _MOST_ERRORS - len(rows))):
            cells = [number(values[at][0]), "none", "", ""]
            if np.isfinite(values[at]).all():
                estimate, low, high, error = to_the_error(values[at])
                cells, known = [estimate, error, low, high], True
            rows.append(["" if index else _name(fit, block), _place(block, axes, at), *cells])
    headings = [Heading("", "left"), Heading("", "left")]
    headings += map(Heading, ("estimate", "std. error", "95% from", "to"))
    notes = cut(_MOST_ERRORS, count, "estimates")
    return [Grid.of("Standard errors", headings, rows, notes)] if known else []
