"""Charts as inline SVG and grids as HTML tables, with no scripts and nothing to fetch."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from rich.cells import cell_len

from emtui.core.arrays import Floats
from emtui.core.text import counted
from emtui.core.views import Bar, Cell, Chart, Grid, Mark, Row, Series, Tone
from emtui.render import shapes
from emtui.render.axes import Axis, chart_axes
from emtui.render.canvas import split_mark
from emtui.render.grid_text import bar_cells, heading_row
from emtui.render.legend import LegendEntry, entries
from emtui.render.lettering import cut, wrapped
from emtui.render.markup import PALETTE, document, escaped, lettered, tag
from emtui.render.palette import HEAT_LEVELS

_WIDTH, _PLOT_HEIGHT, _TOP, _RIGHT = 640, 280, 42, 620
_BOTTOM = _TOP + _PLOT_HEIGHT
_LETTER = 7  # the room a character takes, generously
_RULE = "#e4e6ea"
_DASHES = {"dashed": "7 6", "dotted": "0.1 5"}


@dataclass(frozen=True)
class _Plot:
    x: Axis
    y: Axis
    left: int

    @property
    def width(self) -> int:
        return _RIGHT - self.left

    def at(self, u: float, v: float) -> tuple[float, float]:
        return self.left + u * self.width, _BOTTOM - v * _PLOT_HEIGHT

    def pair(self, u: float, v: float) -> str:
        return "{:.1f} {:.1f}".format(*self.at(u, v))

    def box(self, left: float, right: float, bottom: float, top: float) -> str:
        corners = (left, bottom), (left, top), (right, top), (right, bottom)
        return "M" + " ".join(self.pair(*corner) for corner in corners) + "Z"


def chart_svg(chart: Chart) -> str:
    x, y = chart_axes(chart, 8, 7)
    labels = min(max((cell_len(label) for _, label in y.ticks), default=0), 20)
    plot = _Plot(x, y, 40 + labels * _LETTER)
    body: list[str] = []
    if chart.heat is not None:
        body += _heat(chart.heat, plot)
    if chart.series or chart.marks or chart.heat is not None:
        body += _axes(plot, ruled=chart.heat is None)
    for series in sorted(chart.series, key=lambda series: series.kind != "bars"):
        body.append(_series(series, plot, chart.whole_x))
    for mark in chart.marks:
        body += _mark(mark, plot)
    for line, words in enumerate(wrapped(chart.note, 70)):
        body.append(_label(_WIDTH / 2, _TOP + _PLOT_HEIGHT / 2 + 16 * line, words, "main"))
    legend, height = _legend(chart, plot.left, _BOTTOM + (58 if x.caption else 42))
    return document(chart.title, "".join(body + legend), _WIDTH, height)


def grid_html(grid: Grid, most_rows: int) -> str:
    """The first rows, with a count of any that are left out."""

    def line(row: Row, name: str = "td") -> str:
        cells = (
            tag(name, _cell_html(cell), style=f"text-align:{heading.align}")
            for heading, cell in zip(grid.headings, row, strict=False)
        )
        return tag("tr", "".join(cells))

    count = max(min(grid.length, most_rows), 0)
    rows = [line(row) for row in grid.rows(0, count)]
    if count < grid.length:
        rest = f"and {counted(grid.length - count, 'more row')}"
        rows.append(tag("tr", tag("td", rest, colspan=len(grid.headings))))
    table = (
        tag("caption", escaped(grid.title))
        + tag("thead", line(heading_row(grid), "th"))
        + tag("tbody", "".join(rows))
        + tag("tfoot", "".join(map(line, grid.totals)))
    )
    return tag("table", table) + "".join(tag("p", escaped(note)) for note in grid.notes)


def _cell_html(cell: str | Cell | Bar) -> str:
    if isinstance(cell, Bar):
        return tag("code", "".join(map(_cell_html, bar_cells(cell))))
    if isinstance(cell, str):
        return escaped(cell)
    if cell.tone == "main":
        return escaped(cell.text)
    return tag("span", escaped(cell.text), style=f"color:{PALETTE.colour(cell.tone)}")


def _axes(plot: _Plot, ruled: bool) -> Iterator[str]:
    for value, label in plot.y.ticks:
        _, y = plot.at(0, plot.y.pinned(value))
        yield tag("path", d=f"M{plot.left - 4} {y:.1f}h{4 + plot.width * ruled}", stroke=_RULE)
        yield lettered(plot.left - 8, y + 4, cut(label, 20), "faint", "end")
    free = 0.0
    for value, label in sorted(plot.x.ticks):
        x, half = plot.at(plot.x.pinned(value), 0)[0], cell_len(label) * _LETTER / 2
        if x - half >= free:
            yield tag("path", d=f"M{x:.1f} {_BOTTOM}v4", stroke=PALETTE.faint)
            yield lettered(min(x, _WIDTH - half), _BOTTOM + 18, label, "faint")
            free = x + half + _LETTER
    yield tag("path", d=f"M{plot.left} {_TOP}V{_BOTTOM}H{_RIGHT}", fill="none", stroke="#9aa0a8")
    yield lettered(plot.left + plot.width / 2, _BOTTOM + 37, cut(plot.x.caption, 70))
    upright = f"translate(20 {_TOP + _PLOT_HEIGHT // 2}) rotate(-90)"
    yield lettered(0, 0, cut(plot.y.caption, 44), transform=upright)


def _heat(heat: Floats, plot: _Plot) -> Iterator[str]:
    rows, columns = (max(min(size, 120), 1) for size in heat.shape)
    boxes: dict[int, list[str]] = {}
    for row, levels in enumerate(shapes.heat_levels(heat, columns, rows, HEAT_LEVELS).tolist()):
        start = 0
        for level, run in groupby(levels):
            stop = start + len(list(run))
            box = plot.box(start / columns, stop / columns, row / rows, (row + 1) / rows)
            boxes.setdefault(level, []).append(box)
            start = stop
    for level, same in boxes.items():
        yield tag("path", d="".join(same), fill=PALETTE.heat(level), shape_rendering="crispEdges")


def _series(series: Series, plot: _Plot, apart: bool) -> str:
    if series.kind in ("bars", "sticks"):
        bars = shapes.bars(series, plot.x, plot.y, plot.width, apart).T.tolist()
        return _path("".join(plot.box(*bar) for bar in bars), series.kind, series.tone)
    if series.kind == "points":
        # Points that would hide one another are drawn once.
        grain = 1 if len(series.x) <= 3000 else 6 if series.marker else 3
        size = np.array([plot.width // grain, _PLOT_HEIGHT // grain])
        places = ((shapes.points(series, plot.x, plot.y, *size).T + 0.5) / size).tolist()
        if series.marker:
            return "".join(_symbol(*plot.at(*at), series.marker[0], series.tone) for at in places)
        return _path("".join(f"M{plot.pair(*at)}h0" for at in places), "points", series.tone)
    starts, ends = shapes.segments(series, plot.x, plot.y, plot.width)
    steps, reached = [], ""
    for start, end in zip(starts.T.tolist(), ends.T.tolist(), strict=True):
        if plot.pair(*start) != reached:
            steps.append(f"M{plot.pair(*start)}")
        reached = plot.pair(*end)
        steps.append(f"L{reached}")
    return _path("".join(steps), series.kind, series.tone)


def _path(steps: str, kind: str, tone: Tone) -> str:
    if kind == "bars":
        return tag("path", d=steps, fill=PALETTE.fill(tone), stroke="#fff", stroke_width=0.4)
    return tag(
        "path",
        d=steps,
        fill="none",
        stroke=PALETTE.colour(tone),
        stroke_width={"points": 4, "sticks": 1.2}.get(kind, 2),
        stroke_opacity=0.7 if kind == "points" else 1,
        stroke_dasharray=_DASHES.get(kind, "none"),
        stroke_linecap="round",
        stroke_linejoin="round",
    )


def _mark(mark: Mark, plot: _Plot) -> Iterator[str]:
    if math.isnan(mark.x) or math.isnan(mark.y):
        return
    x, y = plot.at(plot.x.pinned(mark.x), plot.y.pinned(mark.y))
    symbol, words = split_mark(mark.text)
    if symbol:
        yield _label(x, y + 5, symbol, mark.tone, font_size=15, font_weight=700)
    if words:
        fits = x + 10 + cell_len(words) * _LETTER <= _WIDTH
        yield _label(x + (10 if fits else -10), y + 4, words, mark.tone, "start" if fits else "end")


def _legend(chart: Chart, left: int, y: int) -> tuple[list[str], int]:
    """Its parts, and the height of the whole picture."""
    heat = [] if chart.heat is None else [LegendEntry("heat", "", "main", "low to high")]
    listed = entries(chart) + heat
    parts, x = [], left
    for entry in listed:
        label = cut(entry.label, 56)
        size = 44 + cell_len(label) * _LETTER
        if x > left and x + size > _WIDTH:
            x, y = left, y + 20
        parts += [_key(entry, x, y - 4), lettered(x + 30, y, label, anchor="start")]
        x += size
    return parts, y + (14 if listed else -10)


def _key(entry: LegendEntry, x: int, y: int) -> str:
    if entry.kind == "heat":
        return "".join(
            tag("rect", x=x + 2 * level, y=y - 5, width=2, height=10, fill=PALETTE.heat(level))
            for level in range(HEAT_LEVELS)
        )
    if entry.symbol:
        return _symbol(x + 16, y, cut(entry.symbol, 3), entry.tone)
    steps = {"bars": "m8 -5h16v10h-16Z", "points": "m16 0h0", "sticks": "m16 -6v12"}
    return _path(f"M{x} {y}{steps.get(entry.kind, 'h22')}", entry.kind, entry.tone)


def _symbol(x: float, y: float, symbol: str, tone: Tone) -> str:
    return lettered(x, y + 4, symbol, tone, font_size=11)


def _label(
    x: float, y: float, text: str, tone: Tone, anchor: str = "middle", **font: object
) -> str:
    """Text with a halo, to be read over curves."""
    halo = {"stroke": PALETTE.background, "stroke_width": 3, "paint_order": "stroke"}
    return lettered(x, y, text, tone, anchor, **halo, **font)
