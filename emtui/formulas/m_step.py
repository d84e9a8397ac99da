"""Each block's M step: its formula on the expected counts, or the slope that it brings to 0."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from emtui.core.errors import InputError
from emtui.core.expressions import Applied, Term, Update, total_of, value_of
from emtui.core.text import listed
from emtui.core.views import Tone
from emtui.engine.params import Block
from emtui.engine.spaces import Params
from emtui.formulas.bayes import first_rows
from emtui.formulas.layout import Equation, Item, Paragraph, Sentence
from emtui.pictures.data_summary import data_of, grouped
from emtui.pictures.memo import remembered
from emtui.pictures.parameters import Entry, blocks_in_order, entry_at, stride_of, with_value
from emtui.pictures.parameters import value_of as entry_value
from emtui.pictures.scene import Scene, inferred
from emtui.pictures.words import figure, moved

_MOST_GROUPS = 3
_QUICK_PASS = 0.002  # in the seconds of `Model.cost`; past it, only one group is worked
_NUDGE = 1e-4  # of a stride, for slopes


type Updates = Callable[[Any, Params, int], list[Update]]  # as `Family.updates`


def of_groups(scene: Scene) -> list[Paragraph]:
    model = grouped(scene.problem)
    return of_blocks(scene, model.updates, model.method)


def of_blocks(scene: Scene, updates: Updates, method: str) -> list[Paragraph]:
    """`method` is the M step in a sentence or two. All this is the same for every row."""
    worked = partial(_MStep(scene).paragraphs, updates, method)
    return remembered(scene.history, "updates", worked, scene.frame.index, 4)


def moves(scene: Scene) -> Paragraph:
    """Without Q, all that is known is where each block went."""
    problem, both = scene.problem, (scene.history.params(scene.moves - 1), scene.frame.params)
    firsts = [entry_at(x, [0] * len(x.axes)) for x in blocks_in_order(problem)]
    each = [f"{x.label} {moved(*(entry_value(problem, y, x) for y in both))}" for x in firsts]
    return [Sentence(f"m_step gives {listed(each)}.", 0, "main")]


class _MStep:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._problem, self._model = scene, scene.problem, scene.problem.model
        self._is_quick = self._model.cost < _QUICK_PASS
        self._fixed = scene.history.em_run.options.fix
        self._old, self._new = scene.history.params(scene.moves - 1), scene.frame.params

    def paragraphs(self, updates: Updates, method: str) -> list[Paragraph]:
        scene, model = self._scene, self._model
        if scene.frame.jumped or scene.frame.stop == "fell":
            self._new = model.m_step(scene.statistics, self._old, self._fixed)
        blocks = [
            x for x in blocks_in_order(self._problem) if x.count and x.name not in self._fixed
        ]
        groups = range(min(model.k, _MOST_GROUPS) if self._is_quick else 1)
        known = [x for group in groups for x in updates(scene.statistics, self._new, group)]
        worked = [
            [*self._of_block(block, [x for x in known if x.block == block.name], rank)]
            for rank, block in zip(np.linspace(0, 0.9, len(blocks)), blocks, strict=True)
        ]
        return [*worked, [*self._remarks(), Sentence(method, 3.6)]]

    def _of_block(self, block: Block, known: Sequence[Update], first: float) -> Iterator[Item]:
        """The first group comes before other blocks' second."""
        shape, shared = block.shape(self._model.k), block.is_shared(self._model.k)
        is_listed = block.space.listed(shape)
        places = [x.at for x in known if is_listed[x.at]] or [
            (owner, *np.argwhere(is_listed[owner, ...])[0].tolist())
            for owner in np.flatnonzero(is_listed.reshape(shape[0], -1).any(1))[:2].tolist()
        ]
        for turn, at in enumerate(places):
            is_second_group = at[0] == places[0][0] + 1 and places[turn - 1][0] != at[0]
            rank = first if not turn else 2.5 + 3 * first if is_second_group else 6 + turn
            entry = entry_at(block, at, shared)
            update = next((x for x in known if x.at == at), None)
            tone: Tone = at[0] if block.axes[0] is None and not shared else "accent"
            if update and (equation := self._equation(update, entry)):
                yield replace(equation, rank=rank, tone=tone)
                yield from self._numerator(update) if not rank else ()
            elif update and math.isnan(value_of(update.formula)):
                yield Sentence(f"{entry.label} has no rows to go by, so it stays.", rank, "main")
            elif not turn or self._is_quick:
                yield self._slopes(entry, block.symbol, rank)

    def _equation(self, update: Update, entry: Entry) -> Equation | None:
        """None if the step went elsewhere: to a limit, or to suit a block that is held."""
        old, new = (entry_value(self._problem, x, entry) for x in (self._old, self._new))
        write = partial(figure, step=max(abs(new - old), abs(new) / 1e4))
        if not update.solved:
            equation = Equation(entry.label, update.formula, new, write=write)
            return equation if equation.holds else None
        assert isinstance(update.formula, Applied)
        miss, size = value_of(update.formula), abs(value_of(update.formula.operands[0]))
        lead = f"{entry.label} moves to {write(new)}, where".replace(" -", " −")
        equation = Equation("", update.formula, miss, write="{:z.2f}".format, lead=lead)
        return equation if abs(miss) < 5e-3 + 1e-5 * size else None

    def _numerator(self, update: Update) -> Iterator[Item]:
        """Row by row, so that the expected count can be traced to the table."""
        match update:
            case Update(column=int(column), formula=Applied("/", (Term(symbol, whole), _))):
                data, rows = data_of(self._problem), first_rows(self._scene)
                found = inferred(self._problem, self._old, rows).responsibilities[:, update.at[0]]
                counts = np.ones(len(rows)) if data.weights is None else data.weights[rows]
                parts = [
                    (Term("", r) if count == 1 else Term("", count) * Term("", r)) * Term("", cell)
                    for count, r, cell in zip(counts, found, data.values[column, rows], strict=True)
                    if math.isfinite(cell)
                ]
                sums = total_of(symbol, parts, whole, self._problem.rows_used)
                write = partial(figure, step=whole / 1e3)
                equation = Equation(symbol, sums, whole, "main", 2, write)
                yield from [equation] * equation.holds

    def _slope(self, params: Params, entry: Entry) -> float:
        """Of Q along one number, with those that depend on it kept in line. NaN at a limit."""
        problem, statistics = self._problem, self._scene.statistics
        value = entry_value(problem, params, entry)
        nudge = _NUDGE * stride_of(problem, params, entry)
        with suppress(InputError, ZeroDivisionError, np.linalg.LinAlgError):
            above, below = (
                self._model.q_function(statistics, with_value(problem, params, entry, value + by))
                for by in (nudge, -nudge)
            )
            return (above - below) / (2 * nudge)
        return math.nan

    def _slopes(self, entry: Entry, symbol: str, rank: float) -> Sentence:
        old, new = (entry_value(self._problem, x, entry) for x in (self._old, self._new))
        step = max(abs(new - old), abs(new) / 1e4)
        after = self._slope(self._new, entry)
        before = self._slope(self._old, entry) if self._is_quick else math.nan
        if math.isnan(after):
            text = f"{entry.label} = {figure(new, step)} is at a limit, so its slope need not be 0."
            return Sentence(text, rank, "main")
        largest = float(np.fmax(np.fmax(abs(before), abs(after)), 1e-4))
        places = max(0, 2 - math.floor(math.log10(largest))) if largest < math.inf else 0
        now = f"{after:z.{places}f} at {figure(new, step)}"
        text = f"{entry.label} seeks ∂bound/∂{symbol} = 0. It is {now}"
        was = f", from {before:z.{places}f} at {figure(old, step)}" * math.isfinite(before)
        return Sentence(f"{text}{was}.".replace(" -", " −"), rank, "main")

    def _remarks(self) -> Iterator[Item]:
        if self._scene.frame.jumped:
            yield Sentence("That is a plain M step. This round jumped on past it.", 0.4, "accent")
        if held := [x.name for x in self._model.blocks if x.name in self._fixed]:
            yield Sentence(f"Held, so not refitted: {listed(held)}.", 3.5)
