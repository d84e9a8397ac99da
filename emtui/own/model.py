"""A user's steps as a model that the engine can run, with nothing in them mended."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.errors import Notice
from emtui.core.text import listed
from emtui.engine.model import Expectation, Inference, Model
from emtui.engine.parallel import arithmetic
from emtui.engine.params import Block
from emtui.engine.spaces import Params, log
from emtui.own.blocks import Columns
from emtui.own.check import check
from emtui.own.code import CodeError
from emtui.own.collapse import at_zero, shrunk_blocks, unbounded
from emtui.own.observations import observations
from emtui.own.steps import Steps
from emtui.own.verdict import Verdict

_SECONDS_A_CALL, _SECONDS_A_NUMBER = 1.5e-4, 2e-8
_CALLS_A_PARAMETER = 30  # of Q, in a numerical M step
_ROUNDING = 1e-10
_SAMPLED_ROWS = 2000
_EMPTY = 0.1  # rows' worth of responsibility


class OwnModel(Model):
    """Its statistics are whatever the user's E step returns, or None where there is no log L."""

    trusted = False
    rows_independent = False  # the user's code takes the whole table
    budget = 1.0

    def __init__(self, steps: Steps, usual: Params, used: Flags, checked: bool = False) -> None:
        """`usual` is a start or a fit, and `used` the table's rows that the code keeps.

        A `checked` file is known to be right.
        """
        self.steps, self.k, self.has_bound = steps, steps.k, steps.has_q
        self._usual, self._used, self._checked = usual, used, checked
        with arithmetic():
            self.hidden = (
                steps.hidden_names(steps.log_joint(usual).shape[1]) if steps.has_joint else ()
            )
            self.weight = observations(steps, usual)
        # log_joint may have other rows than the table, such as one for each subject.
        self.has_density = steps.has_joint and self.weight == int(used.sum())
        self.blocks = _counted(steps.blocks, steps.n_parameters(usual))
        count = sum(block.count for block in self.blocks)
        calls = 3 + (not steps.code.has("m_step")) * _CALLS_A_PARAMETER * count
        numbers = steps.rows * (len(steps.data) + count)
        self.cost = calls * (_SECONDS_A_CALL + _SECONDS_A_NUMBER * numbers)
        self.enough_rows = 2 * (count + 1) / len(self.hidden) if self.hidden else 0.0
        self._verdicts: dict[int, Verdict] = {}

    @property
    def classes(self) -> int:
        return len(self.hidden)

    def group_names(self, known: Sequence[str] = (), count: int = 0) -> list[str]:
        return [*self.hidden]

    def e_step(self, params: Params) -> Expectation:
        steps = self.steps
        expected: Any
        try:
            if steps.has_joint and not steps.code.has("e_step"):
                densities, expected = steps.posterior(params)
                score = self.scale * float(densities.sum())
            else:
                score = self.log_likelihood(params)
                expected = steps.e_step(params) if math.isfinite(score) else None
        except CodeError as error:
            if not (error.is_numerical and self._on_edge(params)):
                raise
            score = math.nan
        return Expectation(score, expected) if math.isfinite(score) else Expectation(math.nan, None)

    def m_step(self, statistics: Any, params: Params, fixed: Collection[str]) -> Params:
        if statistics is None:
            return params
        try:
            return self.steps.m_step(statistics, params, fixed)
        except CodeError as error:
            # Right formulas also fail for a group with next to no rows, which ends only this run.
            if not (error.is_numerical and self._is_thin(statistics, params)):
                raise
            return {name: value * np.nan for name, value in params.items()}

    def q_function(self, statistics: Any, params: Params) -> float:
        return self.scale * self.steps.q_function(statistics, params)

    def log_likelihood(self, params: Params) -> float:
        """From log_joint if there is one, since the bound is."""
        if self.steps.has_joint:
            return self.scale * self.steps.joint_log_likelihood(params)
        return self.steps.log_likelihood(params)

    def gap(self, statistics: Any, params: Params, score: float) -> float:
        if not (self.steps.has_joint and self.steps.code.has("e_step")):
            return 0.0
        entropy = -self.scale * float(np.vdot(statistics, log(statistics)))
        gap = score - self.q_function(statistics, params) - entropy
        return 0.0 if abs(gap) < _ROUNDING * (abs(score) + self.weight) else gap

    def starts(self, rng: np.random.Generator, turns: Sequence[int]) -> list[Params]:
        return [self.steps.start(rng) for _ in turns]

    def rough_start(self, rng: np.random.Generator) -> Params:
        return self.steps.start(rng)

    def infer(self, params: Params, rows: Ints | None = None, filling: bool = True) -> Inference:
        """The responsibilities are the user's own, right or wrong."""
        steps, at = self.steps, slice(None) if rows is None else rows
        if not self.has_density:
            return Inference(np.empty((steps.rows, 0))[at])
        densities, shares = steps.posterior(params)
        shares = steps.e_step(params) if steps.code.has("e_step") else shares
        if len(shares) != steps.rows:
            densities, shares = (_on_rows(each, self._used) for each in (densities, shares))
        return Inference(shares[at], shares[at].argmax(1), log_density=densities[at])

    def sizes(self, statistics: Any) -> Floats:
        if not self.hidden:
            return np.array([self.weight])
        return self.scale * np.nan_to_num(statistics).sum(0)

    def smallest(self, statistics: Any) -> float:
        return float(self.sizes(statistics).min()) / self.scale

    def sample(self, rng: np.random.Generator, times: int = 1) -> Model:
        """Only where log_joint and the M step are seen to treat some rows as they do all."""
        steps, size = self.steps, _SAMPLED_ROWS * times
        if not self.has_density or self.weight != steps.rows or steps.rows < 4 * size:
            return self
        rows = np.sort(rng.choice(steps.rows, size, replace=False))
        with suppress(CodeError):
            sample = self._on({name: cells[rows] for name, cells in steps.data.items()})
            joint, whole = sample.steps.log_joint(self._usual), steps.log_joint(self._usual)
            if joint.shape == whole[rows].shape and np.allclose(joint, whole[rows]):
                moved = sample.m_step(sample.e_step(self._usual).statistics, self._usual, ())
                return self if self._on_edge(moved) else sample
        return self

    def on_rows_of(self, sample: Model) -> Model:
        assert isinstance(sample, OwnModel)
        return self if sample.scale == 1 else self._on(sample.steps.data)

    def _on(self, data: Columns) -> OwnModel:
        steps = Steps(self.steps.code, data, self.k, self.steps.forms)
        sample = OwnModel(steps, self._usual, np.ones(steps.rows, bool), self._checked)
        sample.scale, sample.weight = self.weight / steps.rows, self.weight
        return sample

    def defaults(self) -> Params:
        return {}

    def arranged(self, params: Params, by: Params) -> Params:
        """Only the user knows whether the hidden values can be swapped."""
        return params

    def doubts(self, params: Params) -> Floats:
        """NaN unless each row's responsibilities are shares of 1."""
        shares = self.steps.e_step(params)
        if not (shares.min() >= 0 and np.allclose(shares.sum(1), 1)):
            return np.full(3, np.nan)
        return np.array([len(shares), -log(shares.max(1)).sum(), -np.vdot(shares, log(shares))])

    def collapsed(self, params: Params, statistics: Any) -> Collection[int]:
        return [int(self.sizes(statistics).argmin())] if self._spikes(params, statistics) else ()

    def notices(self, params: Params, statistics: Any, fixed: Collection[str]) -> list[Notice]:
        if names := self._spikes(params, statistics):
            message = (
                f"Part of {listed(names)} has collapsed to 0, where log L grows without limit, so "
                "this is no peak. Lower k, or try another start."
            )
            return [Notice("collapse", message)]
        sizes = zip(self.hidden, self.sizes(statistics), strict=False)
        if empty := [name for name, size in sizes if size < _EMPTY]:
            return [Notice("empty-group", f"No row is in {listed(empty)}. Try another start.")]
        free = [block for block in self.blocks if block.name not in fixed]
        if names := at_zero(self.log_likelihood, free, params, self._usual):
            message = (
                f"Part of {listed(names)} lies on the boundary: log L is highest where it is 0, "
                "so read its tiny estimate as 0. The model may not suit these rows."
            )
            return [Notice("boundary", message)]
        return []

    def faults(self, seed: int) -> list[Notice]:
        if self._checked:
            return []
        if seed not in self._verdicts:
            self._verdicts[seed] = check(self.steps.code, self.steps.data, self.k, seed)
        return [Notice("model-fault", fault.message) for fault in self._verdicts[seed].faults]

    def _spikes(self, params: Params, statistics: Any) -> list[str]:
        """The last step onto a spike often leaves no log L, so this looks one step on."""
        quick = self.steps.code.has("m_step")
        ahead = self.m_step(statistics, params, ()) if quick else params
        return unbounded(self.log_likelihood, self.blocks, ahead, self._usual)

    def _on_edge(self, params: Params) -> bool:
        flawed = any(space.flaw(params[name]) for name, space in self.steps.spaces.items())
        return flawed or bool(shrunk_blocks(self.blocks, params, self._usual))

    def _is_thin(self, statistics: Any, params: Params) -> bool:
        return self.smallest(statistics) < self.enough_rows / 2 or self._on_edge(params)


def _on_rows(values: Floats, used: Flags) -> Floats:
    spread = np.full((len(used), *values.shape[1:]), 1 / values[0].size)
    spread[used] = values
    return spread if values.ndim > 1 else np.where(used, spread, np.nan)


def _counted(blocks: Sequence[Block], count: int) -> tuple[Block, ...]:
    """With counts that add up to the file's own. What is redundant comes off the largest."""
    largest = max(blocks, key=lambda block: block.count)
    own = largest.count + count - sum(block.count for block in blocks)
    return tuple(replace(block, count=own) if block is largest else block for block in blocks)
