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
from emtui.render.axes import Axis, bar_pitch, chart_axes
from emtui.render.canvas import split_mark
from emtui.render.grid_text import bar_cells, heading_row
from emtui.render.heat import contour_lines, heat_levels
from emtui.render.legend import LegendEntry, entries
from emtui.render.lettering import cut, wrapped
from emtui.render.markup import PALETTE, document, escaped, lettered, tag
from emtui.render.palette import HEAT_LEVELS
from emtui.render.ribbon import ribbon_shares
from emtui.render.shading import heat_key

_WIDTH, _PLOT_HEIGHT, _TOP, _RIGHT = 640, 280, 42, 620
_BOTTOM = _TOP + _PLOT_HEIGHT
_RIBBON = 36
_LETTER = 7  # the room a character takes, generously
_RULE = "#e4e6ea"
_DASHES = {"dashed": "7 6", "dotted": "0.1 5"}


@dataclass(frozen=True)
class _Plot:
    x: Axis
    y: Axis
    left: int
    ribbon: int  # its height, between the plot and the x axis

    @property
    def width(self) -> int:
        return _RIGHT - self.left

    def at(self, u: float, v: float) -> tuple[float, float]:
        return self.left + u * self.width, _BOTTOM - self.ribbon - v * (_PLOT_HEIGHT - self.ribbon)

    def pair(self, u: float, v: float) -> str:
        return "{:.1f} {:.1f}".format(*self.at(u, v))

    def box(self, left: float, right: float, bottom: float, top: float) -> str:
        corners = (left, bottom), (left, top), (right, top), (right, bottom)
        return "M" + " ".join(self.pair(*corner) for corner in corners) + "Z"


def chart_svg(chart: Chart) -> str:
    x, y = chart_axes(chart, 8, 7)
    labels = min(max((cell_len(label) for _, label in y.ticks), default=0), 20)
    plot = _Plot(x, y, 40 + labels * _LETTER, 0 if chart.ribbon is None else _RIBBON)
    body = [*_heat(chart, plot), *_ribbon(chart, plot)]
    if chart.series or chart.marks or body:
        body += _axes(plot, ruled=chart.heat is None)
    bar_width = bar_pitch(chart) * (0.8 if chart.whole_x else 1)
    for series in sorted(chart.series, key=lambda each: (each.kind != "area", each.kind != "bars")):
        body.append(_series(series, plot, bar_width))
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


def _heat(chart: Chart, plot: _Plot) -> Iterator[str]:
    if chart.heat is None:
        return
    rows, columns = 140, 280
    boxes: dict[int, list[str]] = {}
    for row, levels in enumerate(heat_levels(chart, columns, rows).tolist()):
        start = 0
        for level, run in groupby(levels):
            stop = start + len(list(run))
            box = plot.box(start / columns, stop / columns, row / rows, (row + 1) / rows)
            boxes.setdefault(level, []).append(box)
            start = stop
    key = [paint for _, paint in heat_key(chart, "braille", PALETTE, colour=True)]
    for level, same in boxes.items():
        if level >= 0:
            yield tag("path", d="".join(same), fill=key[level], shape_rendering="crispEdges")
    lines = _joined(*contour_lines(chart.heat, chart.contours), plot)
    yield tag("path", d=lines, fill="none", stroke=PALETTE.contour, stroke_linecap="round")


def _ribbon(chart: Chart, plot: _Plot) -> Iterator[str]:
    if chart.ribbon is None:
        return
    tops = ribbon_shares(chart, plot.x, plot.width).cumsum(1) * (plot.ribbon - 4)
    for group in reversed(range(tops.shape[1])):
        runs = groupby((_BOTTOM - tops[:, group]).round(1).tolist())
        outline = "".join(f"V{y}h{len(list(run))}" for y, run in runs)
        yield tag("path", d=f"M{plot.left} {_BOTTOM}{outline}V{_BOTTOM}Z", fill=PALETTE.fill(group))


def _area(series: Series, plot: _Plot) -> str:
    bottom, top = shapes.area(series, plot.x, plot.y, plot.width // 2)
    at, outlines = (np.arange(len(top)) + 0.5) / len(top), []
    for is_known, run in groupby(range(len(top)), key=lambda index: not math.isnan(top[index])):
        if is_known:
            stretch = list(run)
            pairs = [plot.pair(at[index], top[index]) for index in stretch]
            pairs += [plot.pair(at[index], bottom[index]) for index in reversed(stretch)]
            outlines.append(f"M{' '.join(pairs)}Z")
    return _path("".join(outlines), series)


def _points(series: Series, plot: _Plot) -> str:
    """Points that would hide one another are drawn once."""
    grain = 1 if len(series.x) <= 3000 else 6 if series.marker else 3
    size = np.array([plot.width // grain, _PLOT_HEIGHT // grain])
    places = ((shapes.points(series, plot.x, plot.y, *size).T + 0.5) / size).tolist()
    paints = [PALETTE.ink(series.tone, series.dim)] * len(places)
    if places and series.responsibilities is not None:
        paints = PALETTE.blends(shapes.mean_responsibilities(series, plot.x, plot.y, *size))
    parts = []
    for paint, run in groupby(sorted(zip(paints, places, strict=True)), key=lambda pair: pair[0]):
        if series.marker not in ("", "•"):
            parts += [_symbol(*plot.at(*at), series.marker[0], paint) for _, at in run]
        else:
            parts.append(_path("".join(f"M{plot.pair(*at)}h0" for _, at in run), series, paint))
    return "".join(parts)


def _series(series: Series, plot: _Plot, bar_width: float) -> str:
    if series.kind in ("bars", "sticks"):
        bars = shapes.bars(series, plot.x, plot.y, plot.width, bar_width * (series.kind == "bars"))
        return _path("".join(plot.box(*bar) for bar in bars.T.tolist()), series)
    if series.kind == "area":
        return _area(series, plot)
    if series.kind == "points":
        return _points(series, plot)
    return _path(_joined(*shapes.segments(series, plot.x, plot.y, plot.width), plot), series)


def _joined(starts: Floats, ends: Floats, plot: _Plot) -> str:
    steps, reached = [], ""
    for start, end in zip(starts.T.tolist(), ends.T.tolist(), strict=True):
        if plot.pair(*start) != reached:
            steps.append(f"M{plot.pair(*start)}")
        reached = plot.pair(*end)
        steps.append(f"L{reached}")
    return "".join(steps)


def _path(steps: str, drawn: Series | LegendEntry, paint: str = "") -> str:
    kind, tone = drawn.kind, drawn.tone
    if kind == "area":
        return tag("path", d=steps, fill=PALETTE.colour(tone), fill_opacity=0.16)
    if kind == "bars":
        fill = PALETTE.fill(tone, drawn.dim)
        return tag("path", d=steps, fill=fill, stroke="#fff", stroke_width=0.4)
    return tag(
        "path",
        d=steps,
        fill="none",
        stroke=paint or PALETTE.ink(tone, drawn.dim),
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
    listed = entries(chart)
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
        return _symbol(x + 16, y, cut(entry.symbol, 3), PALETTE.ink(entry.tone, entry.dim))
    steps = {"bars": "m8 -5h16v10h-16Z", "points": "m16 0h0", "sticks": "m16 -6v12"}
    steps["area"] = steps["bars"]
    return _path(f"M{x} {y}{steps.get(entry.kind, 'h22')}", entry)


def _symbol(x: float, y: float, symbol: str, paint: str) -> str:
    place = {"x": f"{x:.1f}", "y": f"{y + 4:.1f}", "text_anchor": "middle"}
    return tag("text", escaped(symbol), fill=paint, font_size=11, **place)


def _label(
    x: float, y: float, text: str, tone: Tone, anchor: str = "middle", **font: object
) -> str:
    """Text with a halo, to be read over curves."""
    halo = {"stroke": PALETTE.background, "stroke_width": 3, "paint_order": "stroke"}
    return lettered(x, y, text, tone, anchor, **halo, **font)
