"""What a user's E step returned, taken apart into named arrays whatever its form."""

import inspect
import reprlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, cast

import numpy as np

from emtui.core.arrays import Floats
from emtui.engine.spaces import Params
from emtui.own.model import OwnModel
from emtui.own.steps import Steps
from emtui.pictures.memo import remembered
from emtui.pictures.scene import whole_inference
from emtui.problem.problem import Problem

_DEEPEST, _MOST_PARTS = 3, 40


class Part(NamedTuple):
    name: str  # empty if it is all that was returned
    values: Floats | str  # text, if it is not made of numbers


def own_model(problem: Problem) -> OwnModel:
    return cast(OwnModel, problem.model)


def steps_of(problem: Problem) -> Steps:
    return own_model(problem).steps


def expected_at(problem: Problem, params: Params) -> list[Part]:
    def made() -> list[Part]:
        if problem.model.has_density:  # then it has a row for each of the table's, blank or not
            return [Part("", whole_inference(problem, params).responsibilities)]
        return list(_parts("", steps_of(problem).e_step(params), _DEEPEST))[:_MOST_PARTS]

    return remembered(problem, "expected", made, params, keep=3)


def _parts(name: str, value: Any, depth: int) -> Iterator[Part]:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif isinstance(value, tuple):
        value = {f"part {at + 1}": each for at, each in enumerate(value)}
    if not isinstance(value, Mapping | str | None):
        with suppress(TypeError, ValueError, OverflowError):
            if not np.iscomplexobj(value):
                yield Part(name, np.asarray(value, float))
                return
    inside = tuple(value) if isinstance(value, list) else getattr(value, "__dict__", None)
    if depth and isinstance(value, Mapping):
        for key, each in value.items():
            yield from _parts(f"{name} {key}".strip(), each, depth - 1)
    elif depth and inside:
        yield from _parts(name, inside, depth - 1)
    else:
        yield Part(name, reprlib.repr(value))


def by_row(problem: Problem, parts: list[Part]) -> dict[str, Floats]:
    """The parts that have a number, or a few, for each row of the table: rows x numbers."""
    rows = len(problem.table)
    return {
        name: values.reshape(rows, -1)
        for name, values in parts
        if not isinstance(values, str) and values.shape[:1] == (rows,) and values.size
    }


def responsibilities_at(problem: Problem, params: Params) -> Floats:
    """Of a model with log_joint, as its own E step gives them."""
    return cast(Floats, expected_at(problem, params)[0].values)


def described(problem: Problem) -> list[str]:
    """The first line of the E step's docstring, which says what it returns."""
    function = steps_of(problem).code.get("e_step")
    return (inspect.getdoc(function) or "").splitlines()[:1] if function else []
