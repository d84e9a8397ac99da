"""What a fit found, in the words and tables that the summary, the report and the explorer show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from emtui.catalog import imported
from emtui.columns.transforms import IN_TIME
from emtui.core.notes import of_kind
from emtui.core.text import counted, listed, number
from emtui.core.views import Cell, Grid, Heading, Row
from emtui.findings.groups import SURE
from emtui.fits.result import Result
from emtui.pictures.words import score_text
from emtui.problem.lookup import lookup
from emtui.reports.estimates import effect_rows, estimate_grids
from emtui.reports.profile_rows import profile_rows

_MOST_GROUPS, _MOST_COLUMNS, _MOST_LEVELS, _MOST_ESTIMATES = 12, 8, 12, 4
_MOST_SPELLS, _MOST_EFFECTS, _TOP_WORDS, _EXCERPT = 12, 4, 6, 160
# From these entropies and indices up. 0.8 is the usual bar for using the labels.
_APART = {0.8: "well apart", 0.6: "overlapping in part", 0.0: "overlapping widely"}
_MATCH = {0.8: "match {} closely", 0.4: "match {} in part", 0.1: "match {} loosely"}
_MATCH |= {-1.0: "hardly match {}"}
_WORTH_A_TABLE, _NEARLY_ALL = 0.1, 0.97


def finding_grids(fit: Result, narrow: bool = False) -> list[Grid]:
    """The first says it all in short."""
    first = _groups(fit, narrow) if fit.groups else imported(fit.spec.structure.ungrouped)(fit)
    return [first, *_spells(fit), *_examples(fit), *_cross_tables(fit)]


def pane_grid(fit: Result) -> Grid:
    """All of it as one grid, with the further tables in words."""
    first = finding_grids(fit, narrow=True)[0]
    if fit.example_rows:
        return replace(next(_examples(fit)), title=first.title)
    if not (fit.groups or first.headings or first.notes):  # all that it found is its estimates
        return replace(estimate_grids(fit)[0], title=first.title)
    spells = [f"{x.text} {since} to {until}" for x, since, until, _ in _shown_spells(fit)]
    dated = [f"{_spell_title(fit, len(spells))}: {'; '.join(spells)}."] if spells else []
    on_k = of_kind(fit.notes, "k-chosen")
    own = [_estimates_line(fit)] if fit.provenance.code else []
    return replace(first, notes=(*own, *dated, *first.notes, *on_k))


def _estimates_line(fit: Result) -> str:
    """A user's model is fitted for its parameters, which the table of groups does not show."""
    parts = []
    for name, block in fit.params.items():
        values = np.ravel(block).tolist()
        shown = [number(value, 4) for value in values[:_MOST_ESTIMATES]]
        parts.append(f"{name} = {', '.join(shown)}{', …' * (len(values) > len(shown))}")
    return f"Estimates: {'; '.join(parts)}"


def _graded(value: float, words: dict[float, str]) -> str:
    return next(word for least, word in words.items() if value >= least or least == min(words))


def _share(part: float) -> str:
    return f"{part:.0%}" if part >= 0.01 else f"{part:.1%}"


def verdict(fit: Result) -> str:
    if not fit.groups:
        known = "" if fit.reliability is None else f", reliability {fit.reliability:.2f}"
        return counted(len(fit.columns), "item") + known
    further = fit.groups[fit.k :] * fit.provenance.options.zero_inflated
    groups = counted(len(fit.groups) - len(further), fit.spec.structure.group_noun)
    groups += "".join(f" and a {name} class" for name in further)
    if fit.entropy is None:
        return groups
    # The entropy is near 1 whenever nearly all rows are in one group, apart from the rest or not.
    if (largest := max(fit.sizes) / sum(fit.sizes)) >= _NEARLY_ALL:
        return f"{groups}, but one holds {largest:.1%} (entropy {fit.entropy:.2f})"
    return f"{groups}, {_graded(fit.entropy, _APART)} (entropy {fit.entropy:.2f})"


def _groups(fit: Result, narrow: bool) -> Grid:
    total, count = sum(fit.sizes) or 1.0, min(len(fit.groups), _MOST_GROUPS)
    names = [f"{x} {_share(size / total)}" for x, size in zip(fit.groups, fit.sizes, strict=True)]
    headings = [Heading("", "left"), *(Heading(names[at], tone=at) for at in range(count))]
    entries = fit.profile or []
    rows: list[Row] = [
        [f"{fit.spec.structure.row_noun}s", *(f"{x:,.0f}" for x in fit.sizes[:count])]
    ]
    rows += [row[: 1 + count] for row in effect_rows(fit, _MOST_EFFECTS)]
    if fit.provenance.options.event:  # the mean of censored times is too short
        means = (fit.group_means or {}).items()
        rows += [
            [f"fitted mean {x}", *(number(mean, 3) for mean in own[:count])] for x, own in means
        ]
    for entry in entries[:_MOST_COLUMNS]:
        rows += profile_rows({**entry, "column": _named(fit, entry["column"])}, count, narrow)
    if fit.long_run_shares and fit.usual_stays:
        stays = [number(stay, 3) if stay else "for ever" for stay in fit.usual_stays]
        rows += [
            ["long-run share", *map(_share, fit.long_run_shares[:count])],
            ["usual stay", *stays[:count]],
        ]
    if entries and count > 1:
        headings.append(Heading("tells apart", "left", spare=1))
    rows = [[*row, *[""] * count][: len(headings)] for row in rows]
    return Grid.of(f"Findings: {verdict(fit)}", headings, rows, [*_sentences(fit)])


def _named(fit: Result, column: str) -> str:
    hows = (fit.provenance.options.transform or {}).get(column, ())
    return f"{column} ({', '.join(hows)})" if {*hows} & {*IN_TIME} else column


def _top_words(fit: Result, topic: int) -> str:
    words, chances = (fit.levels or {})["words"], fit.params["topics"][topic]
    return ", ".join(words[at] for at in (-chances).argsort(kind="stable")[:_TOP_WORDS])


def _sentences(fit: Result) -> Iterator[str]:
    noun, entries = fit.spec.structure.row_noun, fit.profile or []
    for topic in range(len(fit.example_rows or ()))[:_MOST_GROUPS]:
        yield f"{fit.groups[topic]}: {_top_words(fit, topic)}."
    for at, table in enumerate(fit.cross_tables or ()):
        if (index := table["adjusted_rand"]) >= _WORTH_A_TABLE or not at:
            match = "The groups " + _graded(index, _MATCH).format(table["column"])
            yield f"{match} (adjusted Rand index {index:z.2f})."
    if fit.n_unsure:
        verb, rows = (
            "is" if fit.n_unsure == 1 else "are",
            _rows(fit.unsure_rows or (), fit.n_unsure),
        )
        yield f"{counted(fit.n_unsure, noun)} {verb} under {SURE:.0%} sure of a group{rows}."
    yield from _unusual(fit)
    pairs = zip(fit.groups[:_MOST_GROUPS], fit.typical_rows or (), strict=False)
    if len(typical := [f"{row:,} for {group}" for group, row in pairs if row]) > 1:
        yield f"Typical rows: {', '.join(typical)}."
    if marked := [x["column"] for x in entries[:_MOST_COLUMNS] if not x["modelled"]]:
        yield f"Not fitted, and marked *: {listed(marked, _MOST_COLUMNS)}."
    if (rest := len(entries) - _MOST_COLUMNS) > 0:
        yield f"--json has {counted(rest, 'less telling column')} too."
    if len(fit.groups) > _MOST_GROUPS:
        yield f"The first {_MOST_GROUPS} of {len(fit.groups):,} groups; --json has them all."


def _rows(rows: Sequence[int], count: int) -> str:
    some = listed((f"{row:,}" for row in rows[:3]), 3)
    return f"{', most of all' if count > 3 else ':'} row{'s' * (len(rows) > 1)} {some}"


def _unusual(fit: Result) -> Iterator[str]:
    if count := fit.n_unusual:
        verb, rows = "is" if count == 1 else "are", _rows(fit.unusual_rows or (), count)
        yield f"{counted(count, 'row')} {verb} unusual for this fit{rows}."


def items_grid(fit: Result) -> Grid:
    weakest = fit.weakest_items or {}
    rows = [[name, f"{slope:.2f}", _remark(slope)] for name, slope in weakest.items()]
    headings = [Heading("weakest items", "left"), Heading("discrimination"), Heading("", "left")]
    notes = [*_unusual(fit)]
    if fit.information and fit.information["test"]:
        _, best = max(zip(fit.information["test"], fit.information["ability"], strict=False))
        notes.insert(0, f"The test measures best at an ability of {best:g}, where 0 is average.")
    return Grid.of(f"Findings: {verdict(fit)}", headings if rows else [], rows, notes)


def peak_grid(fit: Result) -> Grid:
    """Of a user's model with no groups, of which little is known but its numbers."""
    ending = "a peak" if fit.converged and not is_faulty(fit) else "no sure peak"
    return Grid.of(f"Findings: {ending} at log L {score_text(fit.log_likelihood or 0)}", [], [])


def is_faulty(fit: Result) -> bool:
    return any(each["kind"] == "model-fault" for each in fit.warnings)


def _remark(slope: float) -> str:
    """Baker (2001) calls a discrimination under 0.65 low."""
    return "reversed, or miskeyed" if slope < -0.2 else "tells little" if slope < 0.65 else ""


def _shown_spells(fit: Result) -> list[tuple[Cell, str, str, str]]:
    """All if they are few, and otherwise each state's longest."""
    spells, few = fit.spells or [], sum(fit.n_spells or ()) <= _MOST_SPELLS
    longest, kept = sorted(range(len(spells)), key=lambda at: -spells[at]["steps"]), set()
    for state in range(fit.k) if fit.k > 1 else ():
        own = [at for at in longest if spells[at]["state"] == state]
        kept |= {*own[: None if few else max(_MOST_SPELLS // 2 // fit.k, 1)]}
    return [
        (Cell(fit.groups[x["state"]], x["state"]), x["from"], x["to"], f"{x['steps']:,}")
        for x in (spells[at] for at in sorted(kept))
    ]


def _spell_title(fit: Result, shown: int) -> str:
    total = sum(fit.n_spells or ())
    return "Spells" if shown == total else f"Each state's longest spells, of {total:,} in all"


def _spells(fit: Result) -> Iterator[Grid]:
    if rows := _shown_spells(fit):
        headings = [Heading("state", "left"), *map(Heading, ("from", "to", "steps"))]
        yield Grid.of(_spell_title(fit, len(rows)), headings, rows)


def _examples(fit: Result) -> Iterator[Grid]:
    """A saved fit keeps only their row numbers, so their words need the rows."""
    if not fit.example_rows:
        return
    problem = fit.provenance.problem
    text = lookup(problem.table, problem.options.text or "") if problem else None
    rows: list[Row] = []
    for topic, numbers in enumerate(fit.example_rows[:_MOST_GROUPS]):
        rows.append([Cell(fit.groups[topic], topic), "", Cell(_top_words(fit, topic), topic)])
        for row in numbers[:2]:
            opening = ""
            if (
                problem
                and text
                and (index := problem.table.row_index(row)) in range(len(text.values))
            ):
                opening = text.name_of(text.values[index])
            rows.append(["", f"{row:,}", opening[:_EXCERPT] + "…" * (len(opening) > _EXCERPT)])
    headings = [Heading("topic", "left"), Heading("row"), Heading("words and examples", "left")]
    yield Grid.of("Example documents", headings, rows)


def _cross_tables(fit: Result) -> Iterator[Grid]:
    for table in (fit.cross_tables or ())[:1]:
        if table["adjusted_rand"] >= _WORTH_A_TABLE:
            groups = list(enumerate(fit.groups[:_MOST_GROUPS]))
            rows: list[Row] = [
                [
                    level,
                    *(Cell(f"{own[at]:,.0f}", "main" if own[at] else "faint") for at, _ in groups),
                ]
                for level, own in table["rows"].items()
                if any(own)
            ]
            headings = [
                Heading(table["column"], "left"),
                *(Heading(x, tone=at) for at, x in groups),
            ]
            notes = [f"And {len(rows) - _MOST_LEVELS} more levels."] * (len(rows) > _MOST_LEVELS)
            yield Grid.of("Rows by their likeliest group", headings, rows[:_MOST_LEVELS], notes)
