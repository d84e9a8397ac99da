"""A fit as a piece of HTML that a notebook shows, in its own fonts and colours."""

from html import escape

from emtui.core.text import printable
from emtui.core.views import Grid
from emtui.fits.result import Result
from emtui.render.svg import grid_html
from emtui.reports.estimates import parameter_grids
from emtui.reports.findings import finding_grids
from emtui.reports.summary import facts, headline, score_facts, sweep_grids

_MOST_ROWS = 40


def notebook_html(fit: Result) -> str:
    scores = [f"{name} {text}" for name, text in score_facts(vars(fit))]
    method = [f"{name}: {text}" for name, text in facts(fit, shared=True)]
    parts = [
        f"<p><strong>{_safe(headline(fit))}</strong><br>{_safe(' · '.join(scores))}</p>",
        *(f"<p><strong>Warning:</strong> {_safe(each['message'])}</p>" for each in fit.warnings),
        _tables(finding_grids(fit)),
        _folded("Parameters", _tables(parameter_grids(fit))),
        _folded("Choice of k", _tables(sweep_grids(fit))),
        _folded("Method", "".join(f"<p>{_safe(text)}</p>" for text in (*method, *fit.notes))),
    ]
    # The classes stop Jupyter from reading text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _tables(grids: list[Grid]) -> str:
    return "".join(f"<div>{grid_html(grid, _MOST_ROWS)}</div>" for grid in grids)


def _folded(title: str, inner: str) -> str:
    return inner and f"<details><summary>{title}</summary>{inner}</details>"


def _safe(text: str) -> str:
    return escape(printable(text))
