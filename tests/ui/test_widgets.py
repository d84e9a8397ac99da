import numpy as np
import pytest
from textual import events
from textual.app import App

from emtui.core.views import Chart, Grid, Heading, Mark, Series
from emtui.ui.widgets.chart import ChartView
from emtui.ui.widgets.grid import GridView

CHART = Chart(
    "",
    (Series("line", np.array([0.0, 1.0]), np.array([0.0, 1.0]), label="a[/b]"),),
    (Mark(0.51, 0.55, "●", handle="mean"),),
    (0, 1),
    (0, 1),
)


class Host(App):
    CSS = "ChartView, GridView { border: round grey; }"

    def __init__(self, view):
        super().__init__()
        self.view, self.heard = view, []

    def compose(self):
        yield self.view

    def hear(self, message):
        self.heard.append(message)

    on_chart_view_dragged = on_chart_view_clicked = hear
    on_grid_view_selected = hear

    def rows(self):
        return [strip.text for strip in self.view.render_lines(self.size.region)]

    def words(self):
        return [row[1:-2].split() for row in self.rows()[1:-1]]


def numbers(length, asked=None):
    def rows(first, stop):
        if asked is not None:
            asked.append((first, stop))
        return [(str(index + 1), "x") for index in range(first, stop)]

    return Grid("", (Heading("row"), Heading("a[/b]")), length, rows, (("sum", "9"),), ("note",))


async def test_dragging_a_handle_and_clicking_give_data_coordinates():
    app = Host(ChartView(CHART))
    async with app.run_test(size=(48, 14)) as pilot:
        assert app.rows()[5][27] == "●"
        await pilot.mouse_down(offset=(27, 5))
        await pilot.hover(offset=(17, 3))
        await pilot.mouse_up(offset=(0, 0))
        await pilot.click(offset=(46, 10))
        moved, *_, dropped, clicked = app.heard
    assert (moved.handle, moved.done, dropped.done) == ("mean", False, True)
    assert (moved.x, moved.y) == pytest.approx((0.2625, 0.75))
    assert (dropped.x, dropped.y) == pytest.approx((0.0125, 0.95))
    assert isinstance(clicked, ChartView.Clicked)
    assert (clicked.x, clicked.y) == pytest.approx((0.9875, 0.05))


async def test_a_chart_is_redrawn_only_for_a_new_theme_style_or_size():
    view = ChartView(CHART)
    app = Host(view)
    async with app.run_test(size=(48, 14)) as pilot:
        dark = view.drawing
        view.border_subtitle = view.legend_within(40)
        await pilot.pause()
        assert "a[/b]" in app.rows()[-1]
        assert view.drawing is dark
        app.theme = "textual-light"
        await pilot.pause()
        assert view.drawing.lines != dark.lines
        view.chart_style = "ascii"
        await pilot.resize_terminal(30, 10)
        assert "@" in "".join(app.rows())
        assert len(view.drawing.lines) == 8


@pytest.mark.parametrize(
    ("make", "sign"), [(lambda: ChartView(CHART), "●"), (lambda: GridView(numbers(50)), "sum")]
)
async def test_tiny_sizes_without_colour(make, sign, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    app = Host(make())
    async with app.run_test(size=(2, 2)) as pilot:
        for size in (3, 3), (4, 9), (20, 4), (30, 9):
            await pilot.resize_terminal(*size)
            app.export_screenshot()
        await pilot.pause()
        assert sign in "".join(app.rows())


async def test_a_million_rows_are_made_only_when_in_sight():
    asked = []
    view = GridView(numbers(1_000_000, asked), cursor=True)
    app = Host(view)
    async with app.run_test(size=(30, 12)) as pilot:
        heading = app.rows()[1][:-2]
        view.move("last")
        await pilot.pause()
        assert app.words()[-4:] == [["1000000", "x"], ["sum", "9"], [], ["note"]]
        assert app.rows()[1][:-2] == heading
        assert asked == [(0, 6), (999_994, 1_000_000)]
        await pilot.click(offset=(3, 2))
        assert [each.index for each in app.heard] == [999_994]


async def test_show_keeps_the_place_as_far_as_the_grid_reaches():
    view = GridView(cursor=True)
    app = Host(view)
    async with app.run_test(size=(30, 12)) as pilot:
        assert view.cursor is None
        view.show(numbers(100))
        view.go_to(50)
        view.show(numbers(100))
        await pilot.pause()
        assert (view.cursor, app.words()[6]) == (50, ["51", "x"])
        view.show(numbers(3))
        await pilot.pause()
        assert (view.cursor, app.words()[1]) == (2, ["1", "x"])


async def test_without_a_cursor_keys_and_the_wheel_scroll():
    view = GridView(numbers(100))
    app = Host(view)
    async with app.run_test(size=(30, 12)) as pilot:
        view.move("page_down")
        view.move("up")
        await pilot.pause()
        assert app.words()[1] == ["6", "x"]
        view.post_message(events.MouseScrollDown(view, 3, 3, 0, 0, 0, False, False, False))
        await pilot.pause()
        assert int(app.words()[1][0]) > 6
