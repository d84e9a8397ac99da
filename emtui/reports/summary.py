"""A fit in words and tables, as `emtui fit` prints it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from emtui.catalog import SIDE_ROLES
from emtui.core.notes import of_kind, unquoted
from emtui.core.own_name import OwnName
from emtui.core.text import counted, listed
from emtui.core.views import Chart, Grid, View
from emtui.fits.result import SCORES, Result
from emtui.pictures.words import score_text
from emtui.render.grid_text import grid_lines
from emtui.render.lettering import ChartStyle, wrapped
from emtui.reports.estimates import parameter_grids
from emtui.reports.findings import finding_grids, is_faulty

Facts = Sequence[tuple[str, str]]

_CHART_WIDTH, _CHART_HEIGHT = 88, 14
_ROLE_WORDS = {"sequence": "sequences", "row_weights": "row weights", "labels": "known labels"}


def source_name(fit: Result) -> str:
    origin, problem = fit.provenance.origin, fit.provenance.problem
    if origin.kind == "file":
        return Path(origin.name).name
    return origin.name or (problem.table.name if problem else "typed data")


def headline(fit: Result) -> str:
    spec, options = fit.spec, fit.provenance.options
    parts = [spec.title]
    if spec.group_count(fit.k):
        assumed = " (k assumed)" if of_kind(fit.notes, "k-assumed") else ""
        parts.append(counted(fit.k, spec.structure.group_noun) + assumed)
    return ", ".join(parts + spec.variant(len(fit.columns), options.covariance, options.e_step))


def score_facts(result: Mapping[str, Any]) -> list[tuple[str, str]]:
    # A topic model's BIC only restates its bound.
    names = SCORES if result.get("perplexity") else {**SCORES, "bic": "BIC", "aic": "AIC"}
    found = [(names[key], score_text(result[key])) for key in names if result.get(key) is not None]
    reliability = result.get("reliability")
    return found if reliability is None else [*found, ("Reliability", f"{reliability:.3f}")]


def reading_notes(fit: Result) -> Sequence[str]:
    """How the user's own table was read."""
    problem, origin = fit.provenance.problem, fit.provenance.origin
    return problem.table.notes[:12] if problem and origin.kind != "example" else ()


def facts(fit: Result, shared: bool = False) -> list[tuple[str, str]]:
    """What was fitted and how the run went. If `shared`, lines left out are not quoted."""
    options, problem = fit.provenance.options, fit.provenance.problem
    rows = counted(fit.n, "row")
    if problem and (total := len(problem.table) + len(problem.table.empty_rows)) != fit.n:
        rows = f"{fit.n:,} of {counted(total, 'row')}"
    if options.row_weights:
        rows += f" with a total weight of {fit.total_weight:,.10g}"
    elif isinstance(options.model, OwnName) and fit.total_weight != fit.n:
        rows += f", taken as {counted(fit.total_weight, 'observation')}"
    named = {_ROLE_WORDS.get(role, role): getattr(options, role) for role in SIDE_ROLES}
    roles = [f"{word}: {name}" for word, name in named.items() if name]
    columns = "; ".join([listed(fit.columns, 8), *roles])
    found = [("Data", f"{source_name(fit)}, {rows}"), ("Columns", columns)]
    if notes := reading_notes(fit):
        found.append(("Read", " ".join(unquoted(notes) if shared else notes)))
    ending = "converged after" if fit.converged else "stopped, not converged, after"
    found.append(("Run", f"{ending} {counted(fit.rounds, 'round')}"))
    others = [score_text(peak["score"]) for peak in fit.peaks[1:] if not peak["collapsed"]]
    rivals = f"; others ended at {listed(others, 4)}" if others else ""
    return [*found, ("Starts", fit.agreement + rivals)]


def fact_lines(found: Facts, width: int | None, style: ChartStyle) -> list[str]:
    indent = max(len(name) for name, _ in found) + 2
    return [
        ("" if at else name).ljust(indent) + line
        for name, text in found
        for at, line in enumerate(wrapped(text, width and width - indent, style))
    ]


def sweep_grids(fit: Result) -> list[Grid]:
    if not fit.sweep:
        return []
    from emtui.pictures.sweeps import leaders_grid, short_sweep_grid

    return [(short_sweep_grid if fit.provenance.asked.k else leaders_grid)(fit.sweep)]


def notes_on_k(fit: Result) -> list[str]:
    """Those that belong under the headline."""
    return [*of_kind(fit.notes, "k-assumed"), *of_kind(fit.notes, "k-chosen")]


def summary_lines(
    fit: Result, width: int | None = None, style: ChartStyle = "braille"
) -> list[str]:
    """Without the warnings. With no `width`, nothing is wrapped or cut."""
    scores = [*score_facts(vars(fit)), ("Parameters", f"{fit.n_parameters:,} free")]
    on_k = notes_on_k(fit)
    alarm = ["Its steps are wrong, so do not trust these numbers; see the warnings."] * is_faulty(
        fit
    )
    top = [line for text in (headline(fit), *alarm, *on_k) for line in wrapped(text, width, style)]
    found, numbers = finding_grids(fit), (*sweep_grids(fit), *parameter_grids(fit))
    notes = [line for note in fit.notes if note not in on_k for line in wrapped(note, width, style)]
    sections = [
        top,
        *(grid_lines(grid, width, style) for grid in found),
        notes,
        fact_lines([*facts(fit), *scores], width, style),
        *(grid_lines(grid, width, style) for grid in numbers),
    ]
    return [line for section in sections if section for line in ("", *section)][1:]


def model_pictures(fit: Result) -> list[View]:
    """The fitted model over its data, along the columns that tell its groups apart best."""
    if (problem := fit.provenance.problem) is None:
        return []
    from emtui.pictures.model.views import fitted_views

    telling = tuple(entry["column"] for entry in fit.profile or () if entry["strength"] > 0)
    return fitted_views(replace(problem, telling=telling), fit.provenance.state)


def chart_section(fit: Result, width: int, style: ChartStyle, colour: bool) -> list[str]:
    """The first of those, for a terminal."""
    from emtui.render.terminal_chart import chart_lines

    view = next(iter(model_pictures(fit)), None)
    if not isinstance(view, Chart):  # a table would repeat the estimates
        return []
    return ["", *chart_lines(view, min(width, _CHART_WIDTH), _CHART_HEIGHT, style, colour)]


def applied_lines(
    fit: Result, name: str, found: Mapping[str, Any], width: int | None, style: ChartStyle
) -> list[str]:
    """What `emtui apply` prints about the rows of `name`, from `applying.assessed`."""
    pairs = [("Data", f"{name}, {counted(found['n'], 'row')} scored"), *score_facts(found)]
    if "sizes" in found:
        sizes = zip(fit.groups, found["sizes"], strict=True)
        pairs.append(("Rows", listed((f"{size:,.1f} in {group}" for group, size in sizes), 24)))
    if (count := found.get("n_unusual")) is not None:
        rows = listed((f"{row:,}" for row in found["unusual_rows"][:5]), 5)
        which = f"{', most of all' if count > 5 else ':'} row{'s' * (count > 1)} {rows}"
        pairs.append(("Unusual", counted(count, "row") + which if count else "none"))
    notes = [line for note in found["notes"] for line in wrapped(note, width, style)]
    return [*wrapped(headline(fit), width, style), *fact_lines(pairs, width, style), *notes]
