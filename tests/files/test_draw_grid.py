import math

import pytest
from rich.cells import cell_len

from emtui.core.views import Bar, Grid, Heading
from emtui.render.grid_text import bar_cells, grid_lines
from emtui.render.svg import grid_html

GRID = Grid.of(
    "",
    [Heading("name", "left"), Heading("one", spare=1), Heading("two", spare=2), Heading("r")],
    [["身長 and more", "1", "2", "0.25"], ["a[/b]\x1b", "3"]],
    ["θ is what the rows say it is"],
)


@pytest.mark.parametrize(
    ("parts", "bar"),
    [
        ((0.3, 0.7), "AAAbbbbbbb"),
        ((0.34, 0.33, 0.33), "AAAAbbbCCC"),
        ((0.2, 0.3), "AAbbb....."),
        ((math.nan, math.inf, -1), "bbbbbbbbbb"),
        ((), ".........."),
    ],
)
def test_shares_read_without_colour(parts, bar):
    assert "".join(cell.text for cell in bar_cells(Bar(parts))) == bar


def test_columns_line_up_in_cells():
    assert grid_lines(GRID)[:3] == [
        "name           one  two     r",
        "身長 and more    1    2  0.25",
        "a[/b]\ufffd           3",
    ]


@pytest.mark.parametrize(
    ("width", "row"),
    [(22, "身長 and more   1 0.25"), (18, "身長 and more 0.25"), (14, "身長 and… 0.25")],
)
def test_spare_columns_go_before_text_is_cut(width, row):
    assert grid_lines(GRID, width)[1] == row


def test_no_width_is_exceeded_and_ascii_is_ascii():
    for width in range(35):
        assert max(map(cell_len, grid_lines(GRID, width))) <= width
        assert "".join(grid_lines(GRID, width, "ascii")).isascii()


def test_html_is_escaped_and_counts_the_rows_left_out():
    page = grid_html(Grid.of("<i>", [Heading("<i>")], [["<i>"]] * 5, ["<i>"]), 2)
    assert page.count("&lt;i&gt;") == 5
    assert "and 3 more rows" in page
