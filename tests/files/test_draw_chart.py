import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from rich.cells import cell_len

from emtui.core.views import Chart, Mark, Series
from emtui.render.svg import chart_svg
from emtui.render.terminal_chart import chart_lines, draw_chart

STYLES = ("braille", "blocks", "ascii")
KINDS = ("line", "dashed", "dotted", "points", "bars", "sticks", "area")
WORDS = (
    "",
    "a[/b]",
    "\x1b]0;x\x07",
    "<script>&",
    "身長 cm",
    "θ",
    "● now",
    "△",
    "e\u0301",
    "x" * 90,
)


def series(kind, x, y, **more):
    return Series(kind, np.array(x, dtype=float), np.array(y, dtype=float), **more)


def unit(*drawn, **more):
    return Chart("", drawn, x_range=(0, 1), y_range=(0, 1), **more)


def texts(drawing):
    return ["".join(part.text for part in line) for line in drawing.lines]


def plot(chart, style="braille", colour=False):
    """The 40 by 10 cells inside the axes."""
    return [row[6:] for row in texts(draw_chart(chart, 46, 12, style, colour=colour))[:10]]


def inked(rows):
    return {(x, y) for y, row in enumerate(rows) for x, glyph in enumerate(row) if glyph != " "}


@pytest.mark.parametrize("style", STYLES)
def test_points_land_in_their_cells(style):
    chart = unit(series("points", [0, 1, 0.26, 2, np.nan], [0, 1, 0.75, 0.5, 0.5]))
    assert inked(plot(chart, style)) == {(0, 9), (39, 0), (10, 2)}


def test_cells_and_data_map_to_each_other():
    frame = draw_chart(unit(series("points", [], [])), 46, 12).frame
    assert frame.point(6, 9) == pytest.approx((0.0125, 0.05))
    assert all(frame.cell(*frame.point(x, y)) == (x, y) for x in range(6, 46) for y in range(10))


@pytest.mark.parametrize("style", STYLES)
def test_kinds_of_curve_differ_without_colour(style):
    rows = {plot(unit(series(kind, [0, 1], [0.55, 0.55])), style)[4] for kind in KINDS[:3]}
    assert len(rows) == 3


def test_a_curve_is_clipped_and_nan_breaks_it():
    chart = unit(series("line", [-1e200, 0.24, 0.5, 0.76, 1e6], [0.55, 0.55, np.nan, 0.55, 0.55]))
    assert inked(plot(chart)) == {(x, 4) for x in (*range(10), *range(30, 40))}


def test_a_curve_of_one_point_shows():
    assert inked(plot(unit(series("line", [0.51], [0.55])))) == {(20, 4)}


def test_one_spike_in_a_million_points_shows():
    y = np.zeros(1_000_000)
    y[512_345] = 0.95
    assert {row for _, row in inked(plot(unit(series("line", np.linspace(0, 1, len(y)), y))))} == {
        *range(10)
    }


def test_bars_stay_behind_curves_listed_before_them():
    chart = unit(series("line", [0, 1], [0.25, 0.25]), series("bars", [0.25, 0.75], [0.5, 0.1]))
    rows = plot(chart, "ascii")
    assert rows[7] == "*" * 40
    assert [rows[4].strip(), rows[5].rstrip(), rows[9]] == ["", "#" * 20, "#" * 40]


@pytest.mark.parametrize(("style", "hottest"), [("braille", "▓"), ("ascii", "#")])
def test_heat_reads_without_colour_bottom_row_first(style, hottest):
    rows = plot(unit(heat=np.array([[0.0, 0.0], [np.nan, 1.0]])), style)
    assert rows[0].startswith(" " * 20) and rows[0].endswith(hottest * 10)
    assert rows[-1] == " " * 40


def test_words_shift_inwards_and_spare_symbols():
    marks = Mark(1, 1, "at the edge"), Mark(0.5, 0.55, "KL 0.06"), Mark(0.56, 0.55, "●")
    rows = plot(unit(marks=marks))
    assert rows[0].endswith("at the edge")
    assert rows[4][22] == "●"
    assert "KL 0.06" in rows[4]


def test_handles_on_one_point_can_both_be_grabbed():
    marks = Mark(0.5, 0.5, "A", handle="a"), Mark(0.5, 0.5, "B", handle="b")
    assert sorted(draw_chart(unit(marks=marks), 46, 12).handles.values()) == ["a", "b"]


def test_printed_lines_hold_title_and_legend_and_colour_only_on_request():
    chart = Chart("θ", (series("dashed", [0, 1], [0, 1], label="bound"),))
    lines = chart_lines(chart, 40, 8, "ascii", colour=False)
    assert (lines[0], lines[-1], len(lines)) == ("theta", "  --- bound", 10)
    assert "\x1b[" in "".join(chart_lines(chart, 40, 8, "ascii", colour=True))


def test_svg_shows_users_text_as_text():
    name = "<b>&\x1b\uffff"
    chart = Chart(name, (series("line", [0, 1], [0, 1], label=name),), (Mark(0, 0, name),))
    found = [node.text for node in ElementTree.fromstring(chart_svg(chart)).iter()]
    assert found.count("<b>&\ufffd\ufffd") == 4


def test_printing_needs_no_textual():
    modules = "emtui.render.terminal_chart, emtui.render.svg"
    code = f"import sys, {modules}; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def hostile_chart(random):
    def pick(options):
        return options[random.integers(len(options))]

    def values(*shape):
        odd = [np.nan, np.inf, -np.inf, 1.7e308, -1.7e308, 5e-324, 0, 1e100]
        usual = pick([0, -1234567.89]) + random.normal(size=shape) * pick([0, 1e-27, 0.01, 1])
        return np.where(random.random(shape) < pick([0, 0.2, 1]), random.choice(odd, shape), usual)

    def some_series():
        count = pick([0, 1, 2, 30, 500])
        tone = pick([0, 11, "main", "faint"])
        extras = pick([None, values(count)]), pick([None, values(count, 3)]), pick([True, False])
        x, y = values(count), values(count)
        return Series(pick(KINDS), x, y, tone, pick(WORDS), pick(WORDS), *extras)

    def span():
        return pick([None, tuple(values(2).tolist())])

    def ticks():
        return pick([None, None, tuple((at, pick(WORDS)) for at in values(3).tolist())])

    return Chart(
        pick(WORDS),
        tuple(some_series() for _ in range(pick([0, 1, 3]))),
        tuple(Mark(*values(2), pick(WORDS), 0, pick(WORDS), pick(WORDS)) for _ in range(3)),
        *(span(), span(), pick(WORDS), pick(WORDS), ticks(), ticks(), pick([True, False])),
        heat=pick([None, None, values(pick([0, 1, 5]), 4)]),
        ribbon=pick([None, None, values(pick([0, 1, 90]), 3)]),
        note=pick(WORDS),
        contours=pick([(), (-1.0, 0.0, 0.5)]),
        level=pick([None, 0.0]),
    )


def test_hostile_charts_fill_exactly_their_cells():
    random = np.random.default_rng(1)
    for turn in range(300):
        chart, style = hostile_chart(random), STYLES[turn % 3]
        width, height = int(random.choice([0, 1, 2, 14, 31, 60])), int(random.integers(15))
        drawing = draw_chart(chart, width, height, style, colour=turn % 2 == 0)
        assert [cell_len(row) for row in texts(drawing)] == [width] * height
        assert all(part.style is not None for line in drawing.lines for part in line)
        lines = chart_lines(chart, width, height, style)
        assert all(cell_len(line) <= width and line.isprintable() for line in lines)
        assert style != "ascii" or "".join(lines).isascii()
        nodes = list(ElementTree.fromstring(chart_svg(chart)).iter())
        assert not any(node.tag.endswith("script") for node in nodes)
        assert not any("nan" in node.get("d", "") + node.get("x", "") for node in nodes)
