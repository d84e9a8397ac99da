"""Jobs that change the rows, the settings or the start, and so restart the run."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from emtui.core.errors import InputError
from emtui.core.text import counted
from emtui.engine.spaces import Params
from emtui.options import choices
from emtui.pictures.model.handles import dragged
from emtui.pictures.parameters import Entry, nudged, with_value
from emtui.pictures.scene import Scene
from emtui.readers.typed import with_row, without_row
from emtui.ui.state.explorer import LEFT_BEHIND, Explorer
from emtui.ui.state.setup import Setup

_COUNTED = ("k", "n_init", "seed")
_FEWEST_DRAWN, _MOST_DRAWN = 200, 100_000


def put_row(explorer: Explorer, index: int | None, text: str) -> None:
    """Replace a row, or with no index add one."""
    table = explorer.setup.table
    index = len(table) if index is None else min(index, len(table))
    explorer.change(explorer.setup.with_table(with_row(table, index, text)))


def delete_row(explorer: Explorer, index: int) -> None:
    table = explorer.setup.table
    if index < len(table):
        explorer.change(explorer.setup.with_table(without_row(table, index)))
        explorer.say(f"Deleted row {table.row_number(index):,}.", "undo")


def new_table(explorer: Explorer) -> None:
    lost = explorer.unsaved
    explorer.change(Setup.empty())
    explorer.say(LEFT_BEHIND if lost else "An empty table: type its first row.", "undo")


def set_options(explorer: Explorer, given: Mapping[str, object]) -> str:
    """Raises an error in the option itself. Returns any other option that is now at fault."""
    name = next(iter(given))
    explorer.change(explorer.setup.with_options(given), "" if given[name] is None else name)
    return explorer.fault.option if explorer.fault else ""


def nudge_option(explorer: Explorer, name: str, direction: int) -> None:
    """To the next choice, the next whole number, or ten times as much."""
    value = getattr(explorer.run.problem.options if explorer.run else explorer.setup.options, name)
    if known := choices(name):
        value = known[((known.index(value) if value else 0) + direction) % len(known)]
    elif name in _COUNTED:
        value = (value if isinstance(value, int) else 1) + direction
    elif isinstance(value, int | float):
        value = float(f"{value * 10.0**direction:.12g}")
    else:
        explorer.say(f"Type a value for {name}.", "edit")
        return
    set_options(explorer, {name: value})


def set_start(explorer: Explorer, start: Params, undoable: bool = True) -> None:
    problem = explorer.running.problem
    explorer.change(explorer.setup.with_start(problem, start, start.keys()), "start", undoable)


def set_entry(explorer: Explorer, entry: Entry, number: float) -> None:
    run = explorer.running
    set_start(explorer, with_value(run.problem, run.start, entry, number))


def nudge_entry(explorer: Explorer, entry: Entry, direction: int) -> None:
    run = explorer.running
    set_start(explorer, nudged(run.problem, run.start, entry, direction))


def drag(explorer: Explorer, scene: Scene, handle: str, x: float, y: float, first: bool) -> None:
    """Every move of one drag is read against the scene that it began in, and undone as one."""
    set_start(explorer, dragged(scene, handle, x, y), undoable=first)


def toggle_lock(explorer: Explorer, block: str) -> None:
    run = explorer.running
    explorer.change(explorer.setup.with_lock(run.problem, run.start, block), "fix")
    held = block in explorer.setup.options.fix
    explorer.say(f"The {block} {'are held at their start' if held else 'are free again'}.")


def draw_start(explorer: Explorer) -> None:
    explorer.change(explorer.setup.redrawn())


def draw_sample(explorer: Explorer) -> None:
    from emtui.problem.simulate import simulate

    run = explorer.running
    rows = int(min(max(run.problem.model.weight, _FEWEST_DRAWN), _MOST_DRAWN))
    seed = run.problem.options.seed
    table, options = simulate(run.problem, run.scene.frame.params, rows, seed)
    explorer.change(
        Setup(table, replace(options, n_init=None), truth=run.scene.frame.params).redrawn()
    )
    drew = f"Drew {counted(rows, 'row')} from the parameters that were on show."
    explorer.say(f"{drew} The true values stay beside the fit.", "finish", "undo")


def while_unchanged(setup: Setup, job: Callable[..., object]) -> Callable[..., object]:
    """For a job that names a parameter on screen, which an earlier key may have done away with."""

    def checked(explorer: Explorer, *arguments: object) -> object:
        if not explorer.setup.same_shape(setup):
            raise InputError("The model changed before that edit reached it; try it again.")
        return job(explorer, *arguments)

    return checked
