"""An item response fit as tables."""

from collections.abc import Iterator

from emtui.core.views import Grid, Heading
from emtui.fits.result import Result
from emtui.reports.estimates import MOST_LINES, cut


def by_item(fit: Result) -> Iterator[Grid]:
    blocks, fixed = fit.provenance.blocks, fit.provenance.options.fix
    cells = [[f"{value:.3f}" for value in fit.params[each.name][:MOST_LINES]] for each in blocks]
    notes = ["P(right) = 1 / (1 + exp(-discrimination x (ability - difficulty)))."]
    notes += cut(MOST_LINES, len(fit.columns), "items")
    names = [each.label + " (fixed)" * (each.name in fixed) for each in blocks]
    headings = [Heading("item", "left"), *map(Heading, names)]
    yield Grid.of("Estimates", headings, list(zip(fit.columns, *cells, strict=False)), notes)
