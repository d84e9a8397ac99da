"""Where a key or a paste goes (a dialog, a field or an action), and what each action does."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

from textual import events

from emtui.core.shells import unquoted_path
from emtui.pictures.rows.views import RowOrder
from emtui.render.lettering import ChartStyle
from emtui.ui.dialogs import pages, paths
from emtui.ui.dialogs.comparison import compare, open_best
from emtui.ui.dialogs.menu import Item, Menu
from emtui.ui.dialogs.paths import open_named
from emtui.ui.dialogs.preview import preview
from emtui.ui.dialogs.saving import RESULTS, ROUNDS, Savable, Save, pictures
from emtui.ui.dialogs.unsaved import Quitting, replacing_rows
from emtui.ui.keymap import KEYS
from emtui.ui.parts import AppParts
from emtui.ui.state import editing, files, stepping
from emtui.ui.state.explorer import Explorer
from emtui.ui.widgets.grid import MOVES


def route(ui: AppParts, event: events.Key | events.Paste) -> None:
    if isinstance(event, events.Paste):
        _paste(ui, event.text)
        return
    # Escape and a letter close behind it read as alt; a real Alt key comes with no character.
    if event.key.startswith("alt+") and event.character:
        _press(ui, "escape")
    typed = event.character if event.is_printable and event.key != "space" else None
    _press(ui, typed or event.key)


def _press(ui: AppParts, key: str) -> None:
    pane = ui.panes.current
    if ui.dialogs.top:
        ui.dialogs.press(key)
    elif pane.field is None:
        if action := ui.tutor.action_for(key) or ui.keymap.actions.get(key):
            ui.perform(action)
    elif key == "enter":
        pane.keep_field()
    elif key in ("escape", "ctrl+c"):
        pane.ask(None)
    else:
        pane.field.press(key)
        pane.ask(pane.field)


def _paste(ui: AppParts, text: str) -> None:
    if not ui.dialogs.top and ui.tutor.takes_paste(text):
        return
    box, pane, lines = ui.dialogs, ui.panes.current, text.strip().splitlines()
    field = box.field if box.top else pane.field
    if len(lines) == 1 and field and box.top:
        box.type(lambda: field.insert(lines[0]))
        box.redraw()
    elif len(lines) == 1 and field:
        field.insert(lines[0])
        pane.ask(field)
    elif lines:
        box.cancel_all()
        ui.tutor.leave_if_no_table()
        # Dropping a file on a terminal pastes its path.
        if len(lines) == 1 and os.path.isfile(path := unquoted_path(lines[0])):  # noqa: PTH113
            replacing_rows(ui, lambda: open_named(ui, path))
        else:
            replacing_rows(ui, lambda: preview(ui, files.preview_paste, text))


def actions(ui: AppParts) -> dict[str, Callable[[], object]]:
    panes = ui.panes

    def edit(work: Callable[..., object], *arguments: object) -> Callable[[], object]:
        return partial(ui.work, work, *arguments, manner="interrupts")

    return {
        "step": partial(ui.work, stepping.move, 1),
        "round": partial(ui.work, stepping.move, 0, 1),
        "back": partial(ui.work, stepping.move, -1),
        "play": partial(ui.work, stepping.toggle_play),
        "finish": partial(ui.work, stepping.finish),
        "restart": edit(stepping.go_to_round, 0),
        "draw": edit(stepping.new_start),
        "next_start": partial(ui.work, stepping.browse, 1),
        "previous_start": partial(ui.work, stepping.browse, -1),
        "stop": partial(_stop, ui),
        **{pane.action: partial(panes.bring, key) for key, pane in panes.by_key.items()},
        "formula": partial(_toggle_formula, ui),
        "close": panes.close,
        "next_pane": partial(panes.bring_next, 1),
        "previous_pane": partial(panes.bring_next, -1),
        "zoom": lambda: panes.zoom(not panes.zoomed),
        "view": partial(_next_view, ui),
        "sort": partial(_sort, ui, RowOrder.LEAST_SURE_FIRST),
        "unusual": partial(_sort, ui, RowOrder.MOST_UNUSUAL_FIRST),
        **{where: partial(lambda to: panes.current.move(to), where) for where in MOVES},
        "left": lambda: panes.current.nudge(-1),
        "right": lambda: panes.current.nudge(1),
        "edit": lambda: panes.current.edit(),
        "add": partial(_add_rows, ui),
        "delete": lambda: panes.current.delete(),
        "lock": lambda: panes.current.toggle_lock(),
        "model": partial(panes.settings.ask_for, "model"),
        "sample": partial(replacing_rows, ui, edit(editing.draw_sample)),
        "undo": edit(Explorer.undo),
        "redo": edit(Explorer.redo),
        "compare": partial(compare, ui),
        "best_k": partial(open_best, ui),
        "intervals": partial(pages.show_intervals, ui),
        "warnings": partial(pages.show_warnings, ui),
        "open": partial(replacing_rows, ui, lambda: ui.dialogs.open(paths.Open(ui))),
        "examples": partial(replacing_rows, ui, partial(paths.choose_example, ui)),
        "lessons": ui.tutor.list_lessons,
        "new": partial(replacing_rows, ui, partial(_new_table, ui)),
        "preview": partial(preview, ui, files.preview_open_data),
        "save": lambda: _save(ui, [*_results(ui), *_pictures(ui), *_rounds(ui)]),
        "save_pane": lambda: _save(ui, _pictures(ui)),
        "save_rounds": lambda: _save(ui, _rounds(ui)),
        "style": partial(_next_style, ui),
        "theme": ui.switch_theme,
        "palette": partial(_palette, ui),
        "help": lambda: ui.dialogs.open(pages.Help(ui)),
        "quit": Quitting(ui).ask,
    }


def _stop(ui: AppParts) -> None:
    if ui.worker.interrupt() or ui.latest.playing:
        ui.work(stepping.pause)
    elif ui.panes.zoomed:
        ui.panes.zoom(False)
    else:
        ui.say("Nothing is running.", "quit")


def _toggle_formula(ui: AppParts) -> None:
    if ui.panes.current.key == "formula" and not ui.tutor.lesson:
        ui.panes.close()
    else:
        ui.panes.bring("formula")


def _next_view(ui: AppParts) -> None:
    """Of the pane in hand; from one that has no others, of the model's picture."""
    key = ui.panes.current.key
    key = key if key in ui.latest.counts else "model"
    if ui.latest.counts.get(key, 1) < 2:
        ui.say("This pane has one view.")
        return
    ui.panes.bring(key)
    ui.worker.pick(key, ui.worker.picks.get(key, 0) + 1)


def _sort(ui: AppParts, by: RowOrder) -> None:
    count = ui.latest.counts.get("rows", len(RowOrder))
    if by >= count:
        ui.say("This model gives a row no density, so it cannot say which are unusual.")
        return
    ui.panes.bring("rows")
    ui.panes.rows.go_to(0)
    already = ui.worker.picks.get("rows", 0) % count == by
    ui.worker.pick("rows", RowOrder.AS_READ if already else by)


def _add_rows(ui: AppParts) -> None:
    ui.panes.bring("data")
    if ui.panes.data.field is None:
        ui.panes.data.add()


def _new_table(ui: AppParts) -> None:
    ui.work(editing.new_table, manner="interrupts")
    ui.panes.bring("data")
    ui.panes.data.add()


def _save(ui: AppParts, choices: Sequence[Savable]) -> None:
    if choices:
        ui.dialogs.open(Save(ui, choices))
    else:
        ui.say("There is nothing of that kind to save yet.")


def _results(ui: AppParts) -> Sequence[Savable]:
    page = ui.tutor.page
    return RESULTS if page is None or (page.example and not page.restricts) else ()


def _pictures(ui: AppParts) -> Sequence[Savable]:
    if ui.tutor.lesson is None or ui.tutor.beside:
        return pictures({ui.panes.current.key: ui.panes.current.view})
    views = [figure.view for figure in ui.tutor.figures.boxes if figure.display]
    return pictures(
        {f"{ui.tutor.index + 1}{x}": view for x, view in zip("abcdef", views, strict=False)}
    )


def _rounds(ui: AppParts) -> Sequence[Savable]:
    page = ui.tutor.page
    return [ROUNDS] if ui.latest.scene and (page is None or page.example) else []


def _next_style(ui: AppParts) -> None:
    styles = get_args(ChartStyle)
    ui.restyle(styles[(styles.index(ui.chart_style) + 1) % len(styles)])


def _palette(ui: AppParts) -> None:
    items = [
        Item(key.label, key.help, partial(ui.perform, action), ui.keymap.first(action))
        for action, key in KEYS.items()
        if action != "palette"
    ]
    ui.dialogs.open(Menu(ui, "Commands", items, searched=True, width=92))
