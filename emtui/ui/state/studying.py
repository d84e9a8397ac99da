"""Jobs that open a lesson, turn its pages and knobs, and leave it."""

from collections.abc import Mapping
from dataclasses import replace

from emtui import catalog
from emtui.lessons.script import Knob, Lesson, Page, Value
from emtui.lessons.study import Study, shape_of, value_now
from emtui.pictures.model.handle_ids import unpacked
from emtui.pictures.parameters import first_entry
from emtui.pictures.scene import Scene
from emtui.readers.sources import Origin, example_options, example_table
from emtui.ui.state import editing, stepping
from emtui.ui.state.explorer import LEFT_BEHIND, BeforeLesson, Explorer
from emtui.ui.state.opening import Draft
from emtui.ui.state.setup import IN_MEMORY, Setup


def visit(
    explorer: Explorer, lesson: Lesson, index: int, given: Mapping[str, object] | None = None
) -> None:
    """The next page keeps what the student has changed. Any other keeps only their rows."""
    before, page, run = explorer.study, lesson.pages[index], explorer.run
    if before is None:
        explorer.before_lesson = BeforeLesson(explorer.setup, run, explorer.unsaved)
    same = before is not None and before.lesson is lesson and before.page.example == page.example
    usable = same and _suited(explorer)
    explorer.playing = False
    if usable and before is not None and index == before.index + 1:
        values = {**before.values, **page.values}
        explorer.study = replace(before, index=index, values=values, chosen=0, revealed=False)
        if page.set:
            preset, setup = example_options(page.example, page.preset), explorer.setup
            options = replace(setup.options, **{name: getattr(preset, name) for name in page.set})
            explorer.change(replace(setup, options=options, start=None), undoable=False)
    else:
        explorer.study = Study(lesson, index, lesson.values_at(index))
        if page.example:
            _open_preset(explorer, page, usable)
        elif before is not None and before.page.restricts:
            explorer.change(explorer.setup, undoable=False)
    if given:
        editing.set_options(explorer, given)
    _go_to_step(explorer)
    explorer.study = replace(
        _study(explorer), arrival=explorer.scene if _suited(explorer) else None
    )


def _open_preset(explorer: Explorer, page: Page, keep_rows: bool) -> None:
    options, before = example_options(page.example, page.preset), explorer.setup
    if keep_rows:
        setup = replace(before, options=options, start=None)
    else:
        setup = Setup(example_table(page.example), options, Origin("example", page.example))
    draft, study = Draft.of(setup), _study(explorer)
    explorer.study = replace(study, shape=draft.problem and shape_of(draft.problem))
    if explorer.unsaved and not keep_rows:
        kept = explorer.before_lesson and explorer.before_lesson.setup is before
        explorer.say("Your rows are kept, and come back when you leave." if kept else LEFT_BEHIND)
    explorer.change(draft, undoable=not keep_rows)


def leave(explorer: Explorer) -> None:
    """The user's own data comes back. If there was none, the lesson's stays to be explored."""
    study, earlier, setup = explorer.study, explorer.before_lesson, explorer.setup
    explorer.study = explorer.before_lesson = None
    if study is None or earlier is None or setup is earlier.setup:
        return
    own = earlier.setup.origin.kind != "example" or earlier.setup.typed
    borrowed = setup.table.name in catalog.examples() and not explorer.unsaved
    if earlier.unsaved or (own and borrowed):
        explorer.say(*((LEFT_BEHIND, "undo") if explorer.unsaved else ("Back to your own data.",)))
        explorer.change(Draft(earlier.setup, earlier.run.problem) if earlier.run else earlier.setup)
        explorer.run = earlier.run
    elif study.page.restricts:
        explorer.change(setup, undoable=False)


def choose(explorer: Explorer, knob: int) -> None:
    explorer.study = replace(_study(explorer), chosen=knob)


def reveal(explorer: Explorer) -> None:
    explorer.study = explorer.study and replace(explorer.study, revealed=True)


def turn(explorer: Explorer, direction: int) -> None:
    study = _study(explorer)
    if (knob := study.knob) and _suited(explorer):
        put(explorer, knob, knob.turned(value_now(study, knob, explorer.scene), direction))


def put(explorer: Explorer, knob: Knob, value: Value) -> None:
    study, run = _study(explorer), explorer.run
    if not _suited(explorer):
        return
    if knob.option:
        editing.set_options(explorer, {knob.option: value})
    elif knob.start is not None:
        editing.set_entry(explorer, first_entry(explorer.running.problem, knob.start), float(value))
    elif knob.column is not None:
        _move_cells(explorer, -1, {explorer.setup.table.names[knob.column]: float(value)}, True)
    else:
        explorer.study = replace(study, values={**study.values, knob.name: float(value)})
        if knob.rewinds:
            stepping.go_to_round(explorer, 0)
    if explorer.run is not run:
        _go_to_step(explorer)


def drag(
    explorer: Explorer, scene: Scene | None, handle: str, x: float, y: float, first: bool
) -> None:
    """A knob's mark, a row's, or one of the run's own, which moves the start."""
    if (study := explorer.study) is None:
        return
    match unpacked(handle):
        case ["knob", name] if knob := study.lesson.knobs.get(name):
            put(explorer, knob, knob.snapped(x))
        case ["row", row, across, up]:
            _move_cells(explorer, row, {across: round(x, 3), up: round(y, 3)}, first)
        case _ if scene is not None:
            editing.drag(explorer, scene, handle, x, y, first)
            if study.page.at == "end":
                stepping.finish(explorer)


def _move_cells(explorer: Explorer, row: int, cells: Mapping[str, float], undoable: bool) -> None:
    """Playing with a point is not typing, so quitting will not ask to save it."""
    setup, columns = explorer.setup, []
    for column in setup.table.columns:
        if column.name in cells and row < len(column.values):
            column = replace(column, values=column.values.copy())
            column.values[row] = cells[column.name]
        columns.append(column)
    table = replace(setup.table.with_columns(columns), digest="")
    explorer.change(replace(setup, table=table, origin=IN_MEMORY, read=None), undoable=undoable)


def _go_to_step(explorer: Explorer) -> None:
    """At the half-step that the page's words are about."""
    at = _study(explorer).page.at
    if explorer.run is not None and isinstance(at, int):
        explorer.run.go_to(at)
    elif explorer.run is not None and at == "end":
        stepping.finish(explorer)


def _suited(explorer: Explorer) -> bool:
    return _study(explorer).suits(explorer.run.problem if explorer.run else None)


def _study(explorer: Explorer) -> Study:
    assert explorer.study is not None
    return explorer.study
