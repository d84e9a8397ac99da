"""An item response fit as tables."""

from collections.abc import Iterator

import numpy as np

from emtui.core.text import number
from emtui.core.views import Grid, Heading
from emtui.fits.result import Result
from emtui.reports.estimates import MOST_LINES, cut

_CURVES = {
    "answer": "P(right) = 1 / (1 + exp(-discrimination x (ability - difficulty))).",
    "rating": "P(above level j) = 1 / (1 + exp(-discrimination x (ability - threshold j))).",
}


def by_item(fit: Result) -> Iterator[Grid]:
    headings, rows = [Heading("item", "left")], [[name] for name in fit.columns[:MOST_LINES]]
    for block in fit.provenance.blocks:
        fixed = " (fixed)" * (block.name in fit.provenance.options.fix)
        first, *others = block.axes[-1] or () if block.axes[1:] else ("",)
        headings += map(Heading, [f"{block.label} {first}".rstrip() + fixed, *others])
        for row, values in zip(rows, fit.params[block.name], strict=False):
            cells = [f"{value:.3f}" for value in np.atleast_1d(values)]
            row += cells + [""] * (1 + len(others) - len(cells))
    notes = [_CURVES[fit.spec.cells], *cut(MOST_LINES, len(fit.columns), "items")]
    yield Grid.of("Estimates", headings, rows, notes)
    yield from _information(fit)


def _information(fit: Result) -> Iterator[Grid]:
    """At whole abilities. A fit saved by an earlier release has none."""
    found = fit.information or {}
    pairs = zip(found.get("ability", ()), found.get("test", ()), strict=False)
    if test := {ability: each for ability, each in pairs if ability in range(-3, 4)}:
        headings = [Heading("ability", "left"), *(Heading(f"{ability:g}") for ability in test)]
        errors = [number(each**-0.5, 3) if each > 1e-6 else "" for each in test.values()]
        rows = [
            ["information", *(f"{each:.2f}" for each in test.values())],
            ["std. error", *errors],
        ]
        yield Grid.of("Test information", headings, rows)
