"""What each action in the table of keys does."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, get_args

from emtui.render.lettering import ChartStyle
from emtui.ui.dialogs import pages, paths
from emtui.ui.dialogs.comparison import compare
from emtui.ui.dialogs.lessons import choose_lesson
from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.dialogs.preview import preview_open_data
from emtui.ui.dialogs.quitting import Quitting
from emtui.ui.dialogs.unsaved import replacing_rows
from emtui.ui.keys import KEYS
from emtui.ui.state import editing, stepping
from emtui.ui.state.explorer import Explorer
from emtui.ui.widgets.grid import MOVES

if TYPE_CHECKING:
    from emtui.ui.app import ExplorerApp


def actions(ui: "ExplorerApp") -> dict[str, Callable[[], object]]:
    board = ui.board

    def job(work: Callable[..., object], *arguments: object) -> Callable[[], object]:
        return partial(ui.work, work, *arguments)

    def edit(work: Callable[[Explorer], object]) -> Callable[[], object]:
        return partial(ui.work, work, manner="overtakes")

    def replacing(go: Callable[[], object]) -> Callable[[], object]:
        return partial(replacing_rows, ui, go)

    return {
        "step": job(stepping.move, 1),
        "round": job(stepping.move, 0, 1),
        "back": job(stepping.move, -1),
        "play": job(stepping.toggle_play),
        "finish": job(stepping.finish),
        "restart": partial(ui.work, stepping.go_to_round, 0, manner="overtakes"),
        "draw": edit(editing.draw_start),
        "next_start": job(stepping.browse, 1),
        "previous_start": job(stepping.browse, -1),
        "stop": partial(_stop, ui),
        **{f"pane_{key}": partial(board.bring, key) for key in board.panes},
        "next_pane": partial(board.bring_next, 1),
        "previous_pane": partial(board.bring_next, -1),
        "zoom": lambda: board.zoom(not board.zoomed),
        "view": partial(_next_view, ui),
        "sort": partial(_sort, ui),
        **{where: partial(_move, ui, where) for where in MOVES},
        "left": lambda: board.current.nudge(-1),
        "right": lambda: board.current.nudge(1),
        "edit": lambda: board.current.edit(),
        "add": partial(_add_rows, ui),
        "delete": lambda: board.current.delete(),
        "lock": lambda: board.current.toggle_lock(),
        "model": partial(board.settings.ask_for, "model"),
        "sample": replacing(edit(editing.draw_sample)),
        "undo": edit(Explorer.undo),
        "redo": edit(Explorer.redo),
        "compare": partial(compare, ui),
        "intervals": partial(pages.show_intervals, ui),
        "warnings": partial(pages.show_warnings, ui),
        "open": replacing(lambda: ui.dialog.open(paths.Open(ui))),
        "examples": replacing(partial(paths.choose_example, ui)),
        "lessons": partial(choose_lesson, ui),
        "new": replacing(partial(_new_table, ui)),
        "preview": partial(preview_open_data, ui),
        "save": lambda: ui.dialog.open(paths.Save(ui)),
        "style": partial(_next_style, ui),
        "theme": lambda: ui.restyle(theme="light" if ui.current_theme.dark else "dark"),
        "palette": partial(_palette, ui),
        "help": lambda: ui.dialog.open(pages.Help(ui)),
        "quit": Quitting(ui).ask,
    }


def _move(ui: "ExplorerApp", where: str) -> None:
    ui.board.current.move(where)


def _stop(ui: "ExplorerApp") -> None:
    if ui.worker.interrupt() or ui.latest.playing:
        ui.work(stepping.pause)
    elif ui.board.zoomed:
        ui.board.zoom(False)
    else:
        ui.say("Nothing is running.", "quit")


def _next_view(ui: "ExplorerApp") -> None:
    """Of the pane in hand; from one of the inputs, of the model's picture."""
    key = ui.board.current.key
    key = key if key in ui.latest.counts else "model"
    if ui.latest.counts.get(key, 1) < 2:
        ui.say("This pane has one view.")
        return
    ui.board.bring(key)
    ui.worker.pick(key, ui.worker.picks.get(key, 0) + 1)


def _sort(ui: "ExplorerApp") -> None:
    ui.board.bring("rows")
    ui.board.current.grid.go_to(0)
    _next_view(ui)


def _add_rows(ui: "ExplorerApp") -> None:
    ui.board.bring("data")
    if ui.board.data.field is None:
        ui.board.data.add()


def _new_table(ui: "ExplorerApp") -> None:
    ui.work(editing.new_table, manner="overtakes")
    ui.board.bring("data")
    ui.board.data.add()


def _next_style(ui: "ExplorerApp") -> None:
    styles = get_args(ChartStyle)
    ui.restyle(styles[(styles.index(ui.chart_style) + 1) % len(styles)])


def _palette(ui: "ExplorerApp") -> None:
    items = [
        Item(key.label, key.help, partial(ui.perform, action), ui.keymap.first(action))
        for action, key in KEYS.items()
        if action != "palette"
    ]
    menu = Menu(ui, "Commands", items, searched=True)
    menu.width = 92
    ui.dialog.open(menu)
