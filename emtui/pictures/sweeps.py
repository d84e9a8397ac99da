"""Fits compared over k, from the rows that a sweep publishes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from emtui.core.text import number
from emtui.core.views import Cell, Chart, Grid, Heading, Mark, Row, Series, Tone
from emtui.pictures.words import score_text
from emtui.problem.candidates import CLOSE, standing

Rows = Sequence[Mapping[str, Any]]

_SCORES = {"log_likelihood": "log L", "inertia": "inertia", "bound": "bound"}
_FLAGS = {"collapsed": "collapsed", "too_small": "tiny group", "cut_short": "cut short"}
_MARKERS = "○△□◇"  # a chart of more shapes cannot be read
_MOST_LISTED = 36  # rows of a printed table


def _best(rows: Rows) -> Mapping[str, Any]:
    return min(rows, key=standing)


def _is_regular(row: Mapping[str, Any]) -> bool:
    return not any(standing(row)[:2])


def sweep_chart(rows: Rows) -> Chart:
    title = "BIC by k: lower is better"
    if not rows:
        return Chart(title, note="No fit has finished yet.")
    best, ranked = _best(rows), sorted(rows, key=standing)
    every = list(dict.fromkeys(row.get("covariance") or "" for row in ranked))
    shapes = every[: len(_MARKERS)]
    title += f" (the best {len(shapes)} of {len(every)} shapes)" * (shapes != every)
    rows = [row for row in rows if (row.get("covariance") or "") in shapes]
    series: list[Series] = []
    for index, shape in reversed(list(enumerate(shapes))):  # the best on top
        own = [row for row in rows if (row.get("covariance") or "") == shape]
        x = np.array([row["k"] for row in own], float)
        y = np.array([row["bic"] if _is_regular(row) else np.nan for row in own], float)
        tone: Tone = index if len(shapes) > 1 else "main"
        series.insert(0, Series("line", x, y, tone))
        series.append(Series("points", x, y, tone, shape * (len(shapes) > 1), _MARKERS[index]))
    # A poor shape can be off the top, but each k's best is in sight.
    regular = [*filter(_is_regular, rows)] or [best]
    top = max(
        min(row["bic"] for row in regular if row["k"] == k) for k in {row["k"] for row in regular}
    )
    reach = top - best["bic"] or max(row["bic"] for row in regular) - top or 10.0
    span = best["bic"] - 0.08 * reach, best["bic"] + 1.15 * reach
    # Such a fit's BIC means nothing, so it is set along the top.
    marks = [Mark(x["k"], span[1], "×", "faint", "set aside") for x in rows if not _is_regular(x)]
    marks.append(Mark(best["k"], best["bic"], "★", "accent", "best"))
    return Chart(title, tuple(series), tuple(marks), None, span, "k", whole_x=True)


def _leaders(rows: Rows) -> dict[int, Mapping[str, Any]]:
    return {row["k"]: row for row in sorted(rows, key=standing, reverse=True)}


def leaders_grid(rows: Rows) -> Grid:
    """Each k's best alone, for a reader who did not ask for the comparison."""
    kept = [row for _, row in sorted(_leaders(rows).items())]
    note = f"The best shape for each k; --json holds all {len(rows)} fits."
    return sweep_grid(kept, [note] * (len(kept) < len(rows)))


def short_sweep_grid(rows: Rows) -> Grid:
    """Of a long table, each k's best and every fit that is close to the best of all."""
    if len(rows) <= _MOST_LISTED:
        return sweep_grid(rows)
    leaders, close = _leaders(rows), _best(rows)["bic"] + CLOSE
    kept = [
        row
        for row in rows
        if row is leaders[row["k"]] or (_is_regular(row) and row["bic"] <= close)
    ]
    note = (
        f"The best for each k, and all within {CLOSE:g} of the best; --json holds all {len(rows)}."
    )
    return sweep_grid(kept, [note])


def sweep_grid(rows: Rows, notes: Sequence[str] = ()) -> Grid:
    best = _best(rows) if rows else {}
    shaped = any(row.get("covariance") for row in rows)
    score = next((name for name in _SCORES if rows and rows[0].get(name) is not None), "bound")
    rated = [key for key in _RATINGS if any(row.get(key) is not None for row in rows)]
    headings = [
        Heading("k"),
        *[Heading("shape", "left")] * shaped,
        Heading(_SCORES[score], spare=1),
        Heading("params", spare=3),
        Heading("BIC"),
        Heading("ΔBIC", spare=2),
        *(Heading(_RATINGS[key][0]) for key in rated),
        Heading("", "left"),
    ]

    def line(row: Mapping[str, Any]) -> Row:
        tone: Tone = "accent" if row is best else "main" if _is_regular(row) else "faint"
        flags = [words for flag, words in _FLAGS.items() if row.get(flag)]
        verdict = ["★ best"] * (row is best) + flags[:1]
        texts = [
            str(row["k"]),
            *[row.get("covariance") or ""] * shaped,
            score_text(row[score]),
            f"{row['n_parameters']:,}",
            _tenths(row["bic"]),
            _tenths(row["bic"] - best["bic"]),
            *("" if row.get(key) is None else _RATINGS[key][1](row[key]) for key in rated),
            ", ".join(verdict),
        ]
        return [Cell(text, tone) for text in texts]

    if any(row.get("cut_short") and _is_regular(row) for row in rows):
        notes = [*notes, "Cut short: not searched in full, so it may have a higher peak."]
    if "p_value" in rated:
        shape = f", both with {best['covariance']} covariance" if best.get("covariance") else ""
        notes = [*notes, f"p: a bootstrap test of k against k − 1{shape}."]

    def lines(first: int, stop: int) -> list[Row]:
        return [*map(line, rows[first:stop])]

    return Grid("Fits compared by BIC", tuple(headings), len(rows), lines, (), tuple(notes))


def _tenths(value: float) -> str:
    return f"{value:.1f}" if abs(value) < 1e9 else number(value)


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"


_RATINGS: dict[str, tuple[str, Callable[[float], str]]] = {
    "icl": ("ICL", _tenths),
    "entropy": ("entropy", "{:.2f}".format),
    "smallest": ("smallest", _percent),
    "p_value": ("p", "{:.2f}".format),
}
