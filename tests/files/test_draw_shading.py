from collections import Counter
from itertools import groupby, pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

from emtui.core.views import Bar, Cell, Chart, Grid, Heading, Passage, Series
from emtui.render.grid_text import fit, grid_lines, measure, row_line
from emtui.render.heat import contour_lines
from emtui.render.palette import DARK
from emtui.render.passage import passage_lines
from emtui.render.shading import EIGHTHS
from emtui.render.svg_file import view_svg
from emtui.render.terminal_chart import draw_chart


def cells(drawing, rows):
    """The characters and styles to the right of the y axis."""
    lines = (
        [(glyph, part.style) for part in line for glyph in part.text] for line in drawing.lines
    )
    return [line[drawing.frame.left :] for line in lines][rows]


def ribbon_cells(steps, *looks, **more):
    drawing = draw_chart(Chart("", x_range=(0, len(steps)), ribbon=steps), 36, 9, *looks, **more)
    return cells(drawing, slice(drawing.frame.height, -2))[0]


@pytest.mark.parametrize("groups", [2, 3])
def test_a_crowded_ribbon_gives_each_group_its_share(groups):
    path = np.resize([1, 0, 1, groups - 1, 0, 1, 1], 299)
    steps, inks = np.eye(groups)[path], Counter()
    for glyph, style in ribbon_cells(steps):
        inks[style.color.name] += EIGHTHS.index(glyph) / 8
        inks[style.bgcolor.name] += 1 - EIGHTHS.index(glyph) / 8
    letters = Counter(glyph.upper() for glyph, _ in ribbon_cells(steps, colour=False))
    for group, share in enumerate(steps.mean(0)):
        assert inks[DARK.fill(group)] == pytest.approx(30 * share, abs=1)
        assert letters["ABC"[group]] == pytest.approx(30 * share, abs=1)


def test_a_roomy_ribbon_is_the_path_and_is_blank_without_steps():
    steps = np.array([[1, 0], [0, 1], [0, 0], [np.nan, np.nan], [1, 0]])
    text = "".join(glyph for glyph, _ in ribbon_cells(steps, "ascii"))
    assert text == "A" * 6 + "b" * 6 + " " * 12 + "A" * 6


def test_bars_are_equally_wide_and_stack():
    x, ones = np.arange(11.0), np.ones(11)
    stack = Series("bars", x, ones, 0), Series("bars", x, 2 * ones, 1, base=ones)
    for width in range(45, 90, 4):
        drawing = draw_chart(Chart("", stack, y_range=(0, 2), whole_x=True), width, 12, "ascii")
        rows = ["".join(glyph for glyph, _ in row) for row in cells(drawing, slice(10))]
        assert len(rows[-1].split()) == 11 and len(set(rows[-1].split())) == 1
        assert rows[2] == rows[-1].replace("A", "b")
        assert len({len(list(run)) for _, run in groupby(rows[-1].strip())}) <= 2


def test_a_histogram_fills_its_axis_at_every_width():
    x, heights = np.arange(24) / 4, np.r_[0, 0, np.ones(20), 0, 0]
    chart = Chart("", (Series("bars", x, heights, 0),), x_range=(-0.125, 5.875))
    for width in range(30, 84, 2):
        axis = draw_chart(chart, width, 10).frame.x
        assert axis.low <= 0.375 and axis.high >= 5.375
        assert axis.high - axis.low <= 6 / 0.8


def test_ticks_are_equally_many_rows_apart():
    random = np.random.default_rng(0)
    for _ in range(150):
        y = random.normal(size=2) * 10.0 ** random.integers(-3, 4)
        drawing = draw_chart(Chart("", (Series("line", y, y),)), 30, int(random.integers(6, 40)))
        rows = [row for row, line in enumerate(drawing.lines) if "┤" in line[0].text + line[1].text]
        assert len({after - before for before, after in pairwise(rows)}) == 1
        assert drawing.frame.y.low <= y.min() and y.max() <= drawing.frame.y.high


def test_long_names_under_the_axis_stay_apart_and_distinct():
    names = [f"{part}_{size}" for part in ("sepal", "petal") for size in ("length", "width")]
    line = Series("line", np.array([-0.5, 3.5]), np.zeros(2))
    drawing = draw_chart(Chart("", (line,), x_ticks=tuple(enumerate(names))), 44, 8)
    labels = "".join(part.text for part in drawing.lines[-1]).split()
    assert [label[0] + label.split("_")[1][0] for label in labels] == ["sl", "sw", "pl", "pw"]


def test_a_point_takes_the_blend_of_its_responsibilities():
    x, shares = np.array([0.1, 0.5, 0.9]), np.array([[1, 0], [0.5, 0.5], [0, 1]])
    chart = Chart("", (Series("points", x, np.zeros(3), responsibilities=shares),))
    drawn = [cell for row in cells(draw_chart(chart, 40, 8), slice(6)) for cell in row]
    first, middle, last = (np.array(style.color.triplet) for glyph, style in drawn if glyph != " ")
    assert middle == pytest.approx((first + last) / 2, abs=1) and (first != last).any()
    plain = cells(draw_chart(chart, 40, 8, colour=False), slice(6))
    assert "".join(glyph for row in plain for glyph, _ in row).split() == ["A", "a", "B"]


def test_contours_lie_at_their_height():
    at = (np.arange(40) + 0.5) / 40
    points = np.hstack(contour_lines(-np.hypot(at - 0.5, at[:, None] - 0.4), (-0.3,)))
    assert points.shape[1] > 50
    assert np.hypot(points[0] - 0.5, points[1] - 0.4) == pytest.approx(0.3, abs=1e-3)


def test_a_solid_bar_is_true_to_an_eighth_of_a_cell():
    grid = Grid.of("", [Heading("")], [[Bar((0.45, 0.55))]])
    layout = fit(grid, measure(grid, grid.rows(0, 1), "braille"), 20, "braille", colour=True)
    assert "".join(part.text for part in row_line(grid.rows(0, 1)[0], layout)) == "████▌█████"


def test_headings_are_abbreviated_word_by_word_and_only_when_needed():
    headings = [Heading(name, shortest=7) for name in ("sepal_length", "sepal_width")]
    grid = Grid.of("", headings, [["1", "2"]])
    assert grid_lines(grid, 15)[0] == "sep_len sep_wid"
    assert grid_lines(grid, 40)[0] == "sepal_length  sepal_width"


def test_a_passage_keeps_to_its_room():
    passage = Passage("", lambda width, height: [[Cell("θ" * width), Cell("\x1b!")]] * 9)
    lines = passage_lines(passage, 6, 2, "ascii")
    assert ["".join(part.text for part in line) for line in lines] == ["thetat"] * 2


def test_any_view_makes_an_svg_file_with_its_text_as_text():
    name = "<b>&"
    views = (
        Chart(name, note=name, ribbon=np.eye(2)),
        Grid.of(name, [Heading("a"), Heading("b")], [[name, Bar((0.5, 0.2))]]),
        Passage(name, lambda width, height: [[Cell(name, 1)]]),
    )
    for view in views:
        root = ElementTree.fromstring(view_svg(view))
        assert [node.text for node in root.iter()].count(name) == 3
