"""A user's functions bound to their data, with whatever the file leaves out derived."""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.text import listed
from emtui.core.views import letter
from emtui.engine.spaces import Params
from emtui.own.blocks import BlockForm, Columns, forms_of, real_numbers, returned_blocks
from emtui.own.code import ModelCode
from emtui.own.numerical_step import Objective


class Steps:
    """Here every block is an array. The user's code sees a lone number as a number."""

    def __init__(
        self, code: ModelCode, data: Columns, k: int, forms: tuple[BlockForm, ...] = ()
    ) -> None:
        """With a fit's `forms`, `start` is not called, so the rows may be too few for it."""
        self.code, self.data, self.k = code, data, k
        self.rows = max(map(len, data.values()), default=0)
        self.has_joint = code.has("log_joint")
        self.has_q = self.has_joint or code.has("q_function")
        self.forms, self.uses_k = (forms, False) if forms else forms_of(code, data, k)
        self._applying = bool(forms)  # to new rows, which may be as few as the hidden values
        self.blocks = tuple(form.block() for form in self.forms)
        self.spaces = {form.name: form.space() for form in self.forms}
        self._shapes = {form.name: form.shape for form in self.forms}

    def start(self, rng: np.random.Generator) -> Params:
        return self._params("start", self.code.call("start", self.data, self.k, rng))

    def log_joint(self, params: Params, data: Columns | None = None) -> Floats:
        """Rows x hidden values."""
        given = self.code.call("log_joint", data or self.data, self.passed(params))
        joint = real_numbers(self.code, "log_joint", given)
        turned = joint.shape[-1:] == (self.rows,) and len(joint) < self.rows
        turned = turned and data is None and not self._applying
        if joint.ndim != 2 or turned or not joint.size:
            words = f"it returns {_shape(joint.shape)}, but must give rows x hidden values"
            raise self.code.error("log_joint", words)
        return joint

    def posterior(self, params: Params) -> tuple[Floats, Floats]:
        """From log_joint: each row's log density, and its responsibilities by Bayes' rule."""
        joint = self.log_joint(params)
        with np.errstate(all="ignore"):
            densities = np.asarray(np.logaddexp.reduce(joint, 1))
            return densities, np.exp(joint - densities[:, None])

    def joint_log_likelihood(self, params: Params) -> float:
        return float(self.posterior(params)[0].sum())

    def log_likelihood(self, params: Params) -> float:
        if not self.code.has("log_likelihood"):
            return self.joint_log_likelihood(params)
        return self._number("log_likelihood", self.passed(params))

    def e_step(self, params: Params) -> Any:
        """Whatever `m_step` needs; with log_joint, the responsibilities."""
        if not self.code.has("e_step"):
            return self.posterior(params)[1]
        expected = self.code.call("e_step", self.data, self.passed(params))
        if expected is None:
            raise self.code.error("e_step", "it returns nothing; is a return missing?")
        if not self.has_joint:
            return expected
        expected, wanted = real_numbers(self.code, "e_step", expected), self.log_joint(params).shape
        if expected.shape != wanted:
            words = f"it returns {_shape(expected.shape)}, but beside log_joint it must give the "
            raise self.code.error("e_step", f"{words}responsibilities, {_shape(wanted)}")
        return expected

    def q_function(self, expected: Any, params: Params) -> float:
        """From log_joint if there is one, so that it has no constant left out. NaN without Q."""
        if not self.has_joint:
            return self.stated_q(expected, params) if self.has_q else np.nan
        joint = self.log_joint(params)
        # A value that has all but no responsibility may become impossible, by underflow.
        joint[(joint == -np.inf) & (expected < 1e-12)] = 0
        with np.errstate(all="ignore"):
            return float(np.vdot(expected, joint))

    def stated_q(self, expected: Any, params: Params) -> float:
        return self._number("q_function", expected, self.passed(params))

    def m_step(self, expected: Any, params: Params, fixed: Collection[str] = ()) -> Params:
        if self.code.has("m_step"):
            given = self.code.call("m_step", self.data, expected, self.passed(params))
            moved = self._params("m_step", given)
            held = {name: params[name] for name in fixed}
            if not (fixed and self.has_q) or self._unaffected(expected, params, moved, fixed):
                return {**moved, **held}  # else the others were made for blocks that have moved
        with np.errstate(all="ignore"):
            return Objective(partial(self.q_function, expected), self.blocks, params, fixed).peak()

    def _unaffected(self, expected: Any, old: Params, new: Params, fixed: Collection[str]) -> bool:
        """Whether the free blocks gain the same wherever the fixed ones are, as with weights."""
        gains = []
        for source in old, new:
            held = {name: source[name] for name in fixed}
            before, after = (self.q_function(expected, {**free, **held}) for free in (old, new))
            gains.append(after - before)
        return abs(gains[0] - gains[1]) < 1e-14 * abs(after) < abs(gains[0])

    def n_parameters(self, params: Params) -> int:
        if not self.code.has("n_parameters"):
            return sum(block.count for block in self.blocks)
        count = self._number("n_parameters", self.passed(params))
        if not (count >= 0 and count.is_integer()):
            raise self.code.error("n_parameters", f"it returns {count:g}, which is no count")
        return int(count)

    def hidden_names(self, count: int) -> tuple[str, ...]:
        return (*(self.code.hidden(count) or map(letter, range(count))),)

    def passed(self, params: Params) -> dict[str, Any]:
        """As the user's functions take them."""
        return {name: params[name] if at else params[name][0] for name, at in self._shapes.items()}

    def _number(self, function: str, *arguments: object) -> float:
        value = real_numbers(self.code, function, self.code.call(function, self.data, *arguments))
        if value.size != 1:
            words = f"it returns {_shape(value.shape)}, but must give one number; sum it"
            raise self.code.error(function, words)
        return float(value.item())

    def _params(self, function: str, given: object) -> Params:
        blocks = returned_blocks(self.code, function, given)
        if blocks.keys() != self._shapes.keys():
            words = f"it returns {listed(blocks)}, but the blocks are {listed(self._shapes)}"
            raise self.code.error(function, words, *(self._shapes.keys() - blocks.keys()))
        for name, shape in self._shapes.items():
            if blocks[name].shape != shape and (blocks[name].size > 1 or np.prod(shape) > 1):
                words = f"`{name}` is {_shape(blocks[name].shape)}, but it began as {_shape(shape)}"
                raise self.code.error(function, f"{words}; check the axes of its sums", name)
        return {name: blocks[name].reshape(shape or 1) for name, shape in self._shapes.items()}


def _shape(shape: tuple[int, ...]) -> str:
    return f"an array of {' x '.join(map(str, shape))}" if shape else "one number"
