"""A user's parameters: as tables, round by round, and as log L over one or two of them."""

from contextlib import suppress
from functools import partial

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.text import number
from emtui.core.views import Bar, Chart, Grid, Heading, Mark, Row, Series, Span, letter
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Params, Simplex
from emtui.own.code import CodeError
from emtui.pictures.curves import rounds_span, thinned
from emtui.pictures.memo import remembered
from emtui.pictures.model.groups import MOST_TRAILED, Subject
from emtui.pictures.model.picture import Picture
from emtui.pictures.model.surfaces import map_chart, surface
from emtui.pictures.own_expected import steps_of
from emtui.pictures.parameters import Entries, Entry, block_named, entry_at, set_apart
from emtui.problem.problem import Problem

_MOST_LINES, _MOST_BLOCKS, _MOST_COLUMNS = 6, 8, 12
_CELLS, _PLACES, _ROUNDS_AHEAD = 14, 60, 15
_MOST_ROWS = 20_000  # for a map, which takes hundreds of passes


def free_entries(problem: Problem) -> list[Entry]:
    """If there are only one or two. The last share of a simplex follows from the others."""
    free = [each for each in problem.model.blocks if each.name not in problem.options.fix]
    names = {block.name for block in free}
    if sum(form.block().count for form in steps_of(problem).forms if form.name in names) > 2:
        return []
    return [
        entry_at(block, at)
        for block in free
        for shape in [block.shape(problem.k)]
        for at in np.ndindex(*shape[:-1], shape[-1] - isinstance(block.space, Simplex))
    ]


def of_likelihood(problem: Problem) -> list[Picture]:
    count = len(free_entries(problem)) if len(problem.table) <= _MOST_ROWS else 0
    return [Picture(_map if count == 2 else _curve, reported=True)] if count else []


def of_blocks(problem: Problem) -> list[Picture]:
    """Tables of the blocks that have several axes, then every block by round."""
    blocks = problem.model.blocks[:_MOST_BLOCKS]
    tables = [
        Picture(partial(_table, block=each), reported=True) for each in blocks if len(each.axes) > 1
    ]
    return tables + [Picture(partial(_by_round, block=each)) for each in blocks]


def _height(problem: Problem, base: Params, *places: Floats) -> Floats:
    """Where the user's code refuses a place, there is nothing to draw."""
    free, heights = free_entries(problem), np.full(len(places[0]), -np.inf)
    simplexes = {x.block for x in free if isinstance(block_named(problem, x.block).space, Simplex)}
    for index, place in enumerate(zip(*places, strict=True)):
        params = {name: value.copy() for name, value in base.items()}
        for entry, value in zip(free, place, strict=True):
            params[entry.block][entry.at] = value
        for name in simplexes:
            params[name][..., -1] = 1 - params[name][..., :-1].sum(-1)
        if all(params[name].min() > 0 for name in simplexes):
            with suppress(CodeError):
                heights[index] = steps_of(problem).log_likelihood(params)
    return heights


def _path(subject: Subject, free: list[Entry]) -> Floats:
    every = (*subject.trail, subject.params)
    return np.array([[params[entry.block][entry.at] for entry in free] for params in every])


def _spans(subject: Subject) -> tuple[Span, ...]:
    """All that a chance can be, or else room around the start and where EM goes from it."""
    problem, free = subject.problem, free_entries(subject.problem)
    start = subject.trail[0] if subject.trail else subject.params

    def made() -> tuple[Span, ...]:
        steps, rounds = steps_of(problem), [start]
        with suppress(CodeError):
            for _ in range(_ROUNDS_AHEAD):
                now = rounds[-1]
                rounds.append(steps.m_step(steps.e_step(now), now, problem.options.fix))
        return tuple(_span(problem, x, np.array([p[x.block][x.at] for p in rounds])) for x in free)

    return remembered(problem, "spans", made, start)


def _span(problem: Problem, entry: Entry, values: Floats) -> Span:
    least, most = block_named(problem, entry.block).space.limits
    if np.isfinite(most):
        return least, most
    values = values[np.abs(values) < 1e100] if abs(values[0]) < 1e100 else np.zeros(1)
    margin = 0.6 * np.ptp(values) + 0.3 * abs(values[-1]) or 1.0
    return max(values.min() - margin, least), values.max() + margin


def _map(subject: Subject) -> Chart:
    problem, free, spans = subject.problem, free_entries(subject.problem), _spans(subject)
    height = partial(_height, problem, subject.params)
    ground = remembered(
        problem, "map", lambda: surface(height, spans[0], spans[1], _CELLS), hash(spans)
    )
    return map_chart(ground, (free[0].label, free[1].label), _path(subject, free))


def _curve(subject: Subject) -> Chart:
    problem, (entry,), (span,) = subject.problem, free_entries(subject.problem), _spans(subject)
    height = partial(_height, problem, subject.params)
    at, x = np.linspace(*span, _PLACES + 2)[1:-1], _path(subject, [entry])[:, 0]
    curve, y = remembered(problem, "curve", lambda: height(at), hash(span)), height(x)
    known = curve[np.isfinite(curve)]
    heights = None
    if len(known):  # log L plunges at the ends, which would flatten the rest
        top, floor = known.max(), min(np.quantile(known, 0.2), *y[:1][np.isfinite(y[:1])], np.inf)
        heights = floor - 0.1 * (top - floor), top + 0.15 * (top - floor)
    earlier = Series("points", x[:-1], y[:-1], "accent", "earlier rounds" * (len(x) > 1), "○")
    series = Series("line", at, curve, "main", "log L"), earlier
    marks = (Mark(x[-1], y[-1], "●", "accent", "now"),)
    return Chart(f"Model: log L over {entry.label}", series, marks, span, heights, entry.label)


def _within(entry: Entry) -> str:
    """Its label without the block's name, which the title has."""
    return entry.label.removeprefix(entry.block).strip()


def _by_round(subject: Subject, block: Block) -> Chart:
    listed = Entries([block], subject.problem.k)
    shown = [listed[at] for at in range(min(len(listed), _MOST_LINES))]
    x = np.append(thinned(subject.moves, MOST_TRAILED), subject.moves) * 1.0
    paths = list(enumerate(zip(shown, _path(subject, shown).T, strict=True)))
    series = tuple(Series("line", x, y, at, _within(entry)) for at, (entry, y) in paths)
    marks = tuple(Mark(x[-1], y[-1], "●", at) for at, (_, y) in paths)
    part = f", the first {len(shown)} of {len(listed):,}" * (len(listed) > len(shown))
    title, span = f"Model: {block.name} by round{part}", rounds_span(subject.moves)
    return Chart(title, series, marks, span, x_label="round", whole_x=True)


def _table(subject: Subject, block: Block) -> Grid:
    value, shares = subject.params[block.name], isinstance(block.space, Simplex)
    *sides, top = (
        [letter(at) for at in range(size)] if axis is GROUPS else list(map(set_apart, axis))
        for axis, size in zip(block.axes, value.shape, strict=True)
    )
    lines, largest = value.reshape(-1, len(top)), np.nan_to_num(np.abs(value)).max()

    toned = shares or block.axes[-1] is GROUPS
    squares = lines**2 / (lines**2).sum(1, keepdims=True)

    def row(index: int) -> Row:
        at = np.unravel_index(index, value.shape[:-1])
        label = ", ".join(names[place] for names, place in zip(sides, at, strict=True))
        numbers = lines[index].tolist()
        cells = [f"{x:z.2f}" if 0.3 <= largest < 1e4 else number(x, 3) for x in numbers]
        parts = lines[index] if shares else squares[index]
        return [label, *cells[:_MOST_COLUMNS], *[Bar(tuple(np.nan_to_num(parts).tolist()))] * toned]

    def rows(first: int, stop: int) -> list[Row]:
        return [row(index) for index in range(first, min(stop, len(lines)))]

    bar = Heading("" if shares else "squared", "left", spare=1)
    headings = [
        Heading(x, tone=at if toned else "main") for at, x in enumerate(top[:_MOST_COLUMNS])
    ]
    headings = [Heading("", "left"), *headings, *[bar] * toned]
    return Grid(f"Model: {block.name}", tuple(headings), len(lines), rows)
