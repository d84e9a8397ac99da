"""One page that holds a fit: no scripts, and nothing to fetch."""

from collections.abc import Iterable
from dataclasses import replace
from html import escape
from importlib.resources import files

from emtui.core.text import counted, printable
from emtui.core.views import Grid, View
from emtui.fits.result import SCORES, Result
from emtui.fits.writing import Place, writing
from emtui.pictures.progress import trace_chart
from emtui.pictures.sweeps import sweep_chart
from emtui.render.svg import grid_html
from emtui.render.svg_file import view_svg
from emtui.reports.command import STAND_IN, repeat_commands
from emtui.reports.estimates import parameter_grids
from emtui.reports.findings import finding_grids
from emtui.reports.summary import (
    facts,
    headline,
    model_pictures,
    notes_on_k,
    score_facts,
    source_name,
    sweep_grids,
)

_MOST_ROWS = 100
_PAGE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main>
{body}
</main>
</body>
</html>
"""


def write_report(fit: Result, path: Place) -> None:
    page = report_html(fit)
    with writing(path, fit.provenance.origin) as file:
        file.write(page)


def report_html(fit: Result) -> str:
    scores = [*score_facts(vars(fit)), ("Free parameters", f"{fit.n_parameters:,}")]
    sweep: list[View] = [sweep_chart(fit.sweep), *sweep_grids(fit)] if fit.sweep else []
    optimised = next(x for x in ("bound", *SCORES) if getattr(fit, x) is not None)
    on_k, (first, *further) = notes_on_k(fit), finding_grids(fit, narrow=True)
    top = _tag("p", f"{source_name(fit)}, {counted(fit.n, 'row')}. {headline(fit)}.")
    notes = [note for note in fit.notes if note not in on_k]
    method = _pairs("scores", scores) + _pairs("facts", facts(fit, shared=True))
    lead = _figure(replace(first, title="", notes=())) + _list("findings", [*first.notes, *on_k])
    body = [
        f"<header>{_tag('h1', first.title.partition(': ')[2])}{top}</header>",
        _list("warnings", [each["message"] for each in fit.warnings]),
        f'<div class="lead">{lead}{"".join(map(_figure, further))}</div>',
        _section("Model and data", _figures(model_pictures(fit))),
        _section("How many groups", _figures(sweep)),
        _section("Parameters", _figures(parameter_grids(fit))),
        _section("Method", method + _list("notes", notes)),
        _figures([trace_chart(fit.trace, SCORES[optimised])]),
        _section("To repeat it", _repeat(fit)),
    ]
    return _PAGE.format(
        title=_safe(f"{source_name(fit)}: {headline(fit)}"),
        style=(files("emtui.reports") / "report.css").read_text("utf-8"),
        body="\n".join(filter(None, body)),
    )


def _repeat(fit: Result) -> str:
    commands = (
        (_tag("p", f"In {shell}:") if shell else "") + _tag("pre", command)
        for shell, command in repeat_commands(fit).items()
    )
    advice = {
        "example": "The data comes with emtui.",
        "file": "Run it in the folder that holds the data.",
        "memory": f"The rows came from no file: put them in {STAND_IN}, or pipe them in for -.",
    }
    return "".join(commands) + _tag("p", advice[fit.provenance.origin.kind])


def _section(title: str, inner: str) -> str:
    return inner and f"<section>{_tag('h2', title)}\n{inner}</section>"


def _figure(view: View) -> str:
    drawn = grid_html(view, _MOST_ROWS) if isinstance(view, Grid) else view_svg(view)
    return f"<figure>{drawn}</figure>\n"


def _figures(views: Iterable[View]) -> str:
    inner = "".join(map(_figure, views))
    return inner and f'<div class="figures">{inner}</div>'


def _pairs(kind: str, pairs: Iterable[tuple[str, str]]) -> str:
    inner = "".join(f"<div>{_tag('dt', name)}{_tag('dd', text)}</div>" for name, text in pairs)
    return f'<dl class="{kind}">{inner}</dl>'


def _list(kind: str, sentences: Iterable[str]) -> str:
    inner = "".join(_tag("li", sentence) for sentence in sentences)
    return inner and f'<ul class="{kind}">{inner}</ul>'


def _tag(name: str, text: str) -> str:
    return f"<{name}>{_safe(text)}</{name}>"


def _safe(text: str) -> str:
    return escape(printable(text))
