"""A user's E step as a table: beside the rows where it is by row, and else number by number."""

from collections.abc import Callable
from functools import partial

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.text import number
from emtui.core.views import Bar, Cell, Grid, Heading, Row, letter
from emtui.engine.spaces import Params
from emtui.pictures.own_expected import (
    Part,
    by_row,
    described,
    expected_at,
    own_model,
    steps_of,
)
from emtui.pictures.rows import fields
from emtui.pictures.rows.data_fields import Sides, as_read
from emtui.pictures.rows.fields import UNKNOWN, Cells, RowColumn, VisibleRows
from emtui.pictures.scene import Scene
from emtui.pictures.words import signed
from emtui.problem.problem import Problem

_MOST_COLUMNS, _MOST_NOTED = 12, 6


def _parts(scene: Scene) -> list[Part]:
    """Before the first E step they are not shown, but their shapes are."""
    return expected_at(scene.problem, scene.frame.q_params or scene.frame.params)


def data_columns(problem: Problem) -> Sides:
    read = problem.options.columns or ()
    columns = sorted(problem.table.columns, key=lambda each: each.name not in read)[:_MOST_COLUMNS]
    first, *others = columns
    beside = [as_read(each, fields.MODELLED) for each in others if each.name in read]
    unread = [as_read(each, fields.OTHER) for each in others if each.name not in read]
    return [as_read(first, 0), *beside], unread


def _spelling(values: Floats) -> Callable[[float], str]:
    """Two decimals, which line up, unless the numbers are too small or too large for them."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    return "{:z.2f}".format if largest == 0 or 0.1 <= largest < 1e6 else partial(number, digits=3)


def inferred_columns(scene: Scene) -> list[RowColumn]:
    problem, known = scene.problem, scene.frame.q_params is not None
    shared = steps_of(problem).has_joint
    columns: list[RowColumn] = []

    def cells(values: Floats, spelt: Callable[[float], str], page: VisibleRows) -> Cells:
        return [spelt(value) if known else UNKNOWN for value in values[page.rows].tolist()]

    def bars(values: Floats, page: VisibleRows) -> Cells:
        return [Bar(tuple(row)) if known else "" for row in values[page.rows].tolist()]

    for name, values in by_row(problem, _parts(scene)).items():
        count, spelt = values.shape[1], _spelling(values)
        if shared:
            names = [f"r({each})" for each in own_model(problem).hidden]
        else:
            by_group = steps_of(problem).uses_k and count == problem.k
            numbered = [f"{name or 'E'}[{letter(at) if by_group else at}]" for at in range(count)]
            given = steps_of(problem).code.hidden(count)
            names = given or (numbered if count > 1 else [name or "expected"])
        for at, own in enumerate(values.T[:_MOST_COLUMNS]):
            spare = fields.FURTHER_GROUPS * (len(columns) >= fields.MOST_SIDE_BY_SIDE)
            heading = Heading(names[at], tone=at if shared else "accent", spare=spare)
            total = spelt(float(own.sum())) * known
            columns.append(RowColumn(heading, partial(cells, own, spelt), total))
        if shared:
            heading = Heading("share", "left", spare=fields.BARS, width=fields.BAR_WIDTH)
            columns.append(RowColumn(heading, partial(bars, values)))
    return columns


def certainty(problem: Problem, params: Params, rows: Ints) -> Floats:
    found = by_row(problem, expected_at(problem, params)) if steps_of(problem).has_joint else {}
    return found[""][rows].max(1) if found else np.zeros(len(rows))


def notes(scene: Scene) -> list[str]:
    """What the E step returned besides the columns."""
    parts = _parts(scene)
    columns = by_row(scene.problem, parts)

    def spelt(values: Floats | str) -> str:
        if isinstance(values, str):
            return values
        some = ", ".join(number(value, 3) for value in values.flat[:_MOST_NOTED].tolist())
        return some + ", …" * (values.size > _MOST_NOTED)

    rest = [f"{name}: {spelt(values)}" for name, values in parts if name not in columns]
    return [*described(scene.problem), *rest]


def numbers_grid(scene: Scene) -> Grid | None:
    """None if any part is by row."""
    problem, frame, parts = scene.problem, scene.frame, _parts(scene)
    if by_row(problem, parts):
        return None
    earlier = scene.history.params(frame.round - 2) if frame.round > 1 else None
    before = dict(expected_at(problem, earlier)) if earlier else {}
    firsts = np.cumsum([0, *(np.size(part.values) for part in parts)])
    names = steps_of(problem).code.hidden(int(firsts[-1]))

    def row(index: int) -> Row:
        which = int(np.searchsorted(firsts, index, "right")) - 1
        name, values = parts[which]
        at = tuple(map(int, np.unravel_index(index - firsts[which], np.shape(values) or 1)))
        place = str(list(at)) if np.ndim(values) else ""
        label = names[index] if names else f"{name or 'expected'}{place}"
        if frame.q_params is None or isinstance(values, str):
            return label, UNKNOWN if frame.q_params is None else str(values)
        now, old = values.item(*at), before.get(name)
        if not isinstance(old, np.ndarray) or old.shape != values.shape:
            return label, number(now, 5)
        return label, number(now, 5), Cell(signed(now - old.item(*at)), "faint")

    def rows(first: int, stop: int) -> list[Row]:
        return [row(index) for index in range(first, min(stop, firsts[-1]))]

    headings = Heading("hidden", "left"), Heading("expected"), Heading("change", spare=1)
    title = "What the E step expects"
    return Grid(title, headings, int(firsts[-1]), rows, notes=tuple(described(problem)))
