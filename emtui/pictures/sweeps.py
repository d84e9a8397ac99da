"""Fits compared over k, from the rows that a sweep publishes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from emtui.core.text import number
from emtui.core.views import Cell, Chart, Grid, Heading, Mark, Row, Series, Tone
from emtui.pictures.words import score_text

Rows = Sequence[Mapping[str, Any]]

_SCORES = {"log_likelihood": "log L", "inertia": "inertia", "bound": "bound"}


def _best(rows: Rows) -> Mapping[str, Any]:
    return min(rows, key=lambda row: (row["collapsed"], row["bic"]))


def sweep_chart(rows: Rows) -> Chart:
    title = "BIC by k: lower is better"
    if not rows:
        return Chart(title, note="No fit has finished yet.")
    best, shapes = _best(rows), list(dict.fromkeys(row.get("covariance") or "" for row in rows))
    series: list[Series] = []
    for index, shape in enumerate(shapes):
        own = [row for row in rows if (row.get("covariance") or "") == shape]
        x = np.array([row["k"] for row in own], float)
        y = np.array([np.nan if row["collapsed"] else row["bic"] for row in own], float)
        tone: Tone = index if len(shapes) > 1 else "main"
        marker, label = (shape[0], shape) if len(shapes) > 1 else ("○", "")
        series.insert(0, Series("line", x, y, tone))
        series.append(Series("points", x, y, tone, label, marker))
    series.sort(key=lambda each: each.label == best.get("covariance"))
    # A poor shape can be off the top, but each k's best is in sight.
    regular = [row for row in rows if not row["collapsed"]] or [best]
    top = max(
        min(row["bic"] for row in regular if row["k"] == k) for k in {row["k"] for row in regular}
    )
    reach = top - best["bic"] or max(row["bic"] for row in regular) - top or 10.0
    span = best["bic"] - 0.08 * reach, best["bic"] + 1.15 * reach
    # A collapsed fit's BIC means nothing, so it is set along the top.
    marks = [Mark(row["k"], span[1], "×", "faint", "collapsed") for row in rows if row["collapsed"]]
    marks.append(Mark(best["k"], best["bic"], "★", "accent", "best"))
    return Chart(title, tuple(series), tuple(marks), None, span, "k", whole_x=True)


def sweep_grid(rows: Rows) -> Grid:
    shaped = any(row.get("covariance") for row in rows)
    score = next((name for name in _SCORES if rows and rows[0].get(name) is not None), "bound")
    headings = [
        Heading("k"),
        *[Heading("shape", "left")] * shaped,
        Heading(_SCORES[score], spare=1),
        Heading("params", spare=2),
        Heading("BIC"),
        Heading("ΔBIC"),
        Heading("", "left"),
    ]

    def line(row: Mapping[str, Any]) -> Row:
        best = _best(rows)
        tone: Tone = "accent" if row is best else "faint" if row["collapsed"] else "main"
        verdict = ["★ best"] * (row is best) + ["collapsed"] * row["collapsed"]
        texts = [
            str(row["k"]),
            *[row.get("covariance") or ""] * shaped,
            score_text(row[score]),
            f"{row['n_parameters']:,}",
            _tenths(row["bic"]),
            _tenths(row["bic"] - best["bic"]),
            ", ".join(verdict),
        ]
        return [Cell(text, tone) for text in texts]

    return Grid.of("Fits compared by BIC", headings, [line(row) for row in rows])


def _tenths(value: float) -> str:
    return f"{value:.1f}" if abs(value) < 1e9 else number(value)
