"""A seeded worksheet and its answer key, as plain text. The words are in data/worksheet.toml."""

import math
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from random import Random
from typing import Any, NamedTuple

import numpy as np

from emtui.core.arrays import Floats
from emtui.lessons.worksheet_rounds import (
    DECIMALS,
    PaperRound,
    Rounding,
    bells_round,
    coins_round,
    on_paper,
)

SLACK = 0.002  # the most that rounding on paper moves an answer
_VISIBLE = 10 * SLACK  # the least rise of the bound, and the least gap
_FLIPS, _SETS, _POINTS = 5, 4, 5
_BLANK = "_" * 9


class Worksheet(NamedTuple):
    sheet: str
    key: str


@dataclass(frozen=True)
class _Task:
    name: str  # of its words
    facts: Mapping[str, Any]  # that the words mention
    worked: PaperRound
    first_joints: list[dict[str, float]]  # what goes into the first row's two joints
    estimates: dict[str, str]  # each new value, with its sum


def worksheet(seed: int) -> Worksheet:
    words = tomllib.loads((files("emtui_data") / "worksheet.toml").read_text("utf-8"))
    rng = Random(seed)
    tasks = [_coins(rng), _bells(rng)]

    def written(part: str, fields: Callable[[_Task, Mapping[str, str]], dict[str, str]]) -> str:
        pages = []
        for number, task in enumerate(tasks, 1):
            own = words[task.name]
            prose = {name: own[name].format(**task.facts) for name in own if name != "joint"}
            pages.append(words[part]["problem"].format(number=number, **prose, **fields(task, own)))
        # A form feed puts each problem on its own page.
        return words[part]["opening"].format(seed=seed, slack=SLACK) + "\n" + "\f\n".join(pages)

    return Worksheet(written("sheet", _blanks), written("key", _answers))


def _fair(work: Callable[[Rounding], PaperRound]) -> PaperRound | None:
    """The round on paper, unless rounding spoils it or the gain is too small to see."""
    with np.errstate(all="ignore"):
        paper, exact = work(on_paper), work(np.asarray)
        close = np.abs(_checked(paper) - _checked(exact)).max() < SLACK
    return paper if close and np.diff(paper.heights).min() > _VISIBLE else None


def _checked(worked: PaperRound) -> Floats:
    old, bound, new = worked.heights
    parts = worked.responsibilities[:, 0], worked.logs, worked.new_logs, worked.bounds
    return np.concatenate([*parts, *worked.values, [old, bound, new, new - old, new - bound]])


def _coins(rng: Random) -> _Task:
    worked = None
    while worked is None:
        heads = np.array(rng.choices(range(_FLIPS + 1), k=_SETS), float)
        theta = np.array([rng.choice([0.6, 0.7, 0.8]), rng.choice([0.3, 0.4, 0.5])])
        if len(set(heads)) >= _SETS - 1:
            worked = _fair(partial(coins_round, heads, _FLIPS, theta))
    first = int(heads[0])
    row = {"ways": math.comb(_FLIPS, first), "heads": first, "tails": _FLIPS - first}
    estimates = {
        f"θ{group}": f"{_fixed(r @ heads)} / ({_FLIPS} × {_fixed(r.sum())}) = {_fixed(new)}"
        for group, r, new in zip("AB", worked.responsibilities.T, worked.values[1], strict=True)
    }
    joints = [{**row, "theta": each, "other": 1 - each} for each in theta]
    return _Task("coins", _facts(heads, flips=_FLIPS, theta=theta), worked, joints, estimates)


def _bells(rng: Random) -> _Task:
    worked = None
    while worked is None:
        x = np.array(sorted(rng.sample(range(1, 10), _POINTS)), float)
        means = np.array([rng.choice([2, 3, 4]), rng.choice([6, 7, 8])], float)
        variance = rng.choice([4, 5, 8, 9, 10])
        worked = _fair(partial(bells_round, x, means, variance))
    estimates = {}
    for group, r, weight, mean, spread in zip(
        "AB", worked.responsibilities.T, *worked.values, strict=True
    ):
        size = _fixed(r.sum())
        estimates[f"w{group}"] = f"{size} / {_POINTS} = {_fixed(weight)}"
        estimates[f"μ{group}"] = f"{_fixed(r @ x)} / {size} = {_fixed(mean)}"
        estimates[f"v{group}"] = f"{_fixed(r @ (x - mean) ** 2)} / {size} = {_fixed(spread)}"
    joints = [{"x": x[0], "mean": mean, "twice": 2 * variance} for mean in means]
    return _Task("bells", _facts(x, means=means, variance=variance), worked, joints, estimates)


def _facts(x: Floats, **more: Any) -> dict[str, Any]:
    return {"rows": len(x), "typed": " ".join(f"{each:g}" for each in x), **more}


def _blanks(task: _Task, words: Mapping[str, str]) -> dict[str, str]:
    cells = [f"{name} = {_BLANK}" for name in task.estimates]
    halves = cells[: len(cells) // 2], cells[len(cells) // 2 :]
    estimates = "\n\n".join("    " + "      ".join(half) for half in halves)
    return {**_tables(task.worked, lambda _: _BLANK), "estimates": estimates}


def _answers(task: _Task, words: Mapping[str, str]) -> dict[str, str]:
    worked = task.worked
    old, bound, new = worked.heights
    numbers = {"old": old, "bound": bound, "new": new, "gain": new - old, "gap": new - bound}
    terms = zip(map(_fixed, worked.responsibilities[0]), worked.new_joint[0], strict=True)
    first_bound = " + ".join(f"{r} log({_fixed(joint)} / {r})" for r, joint in terms)
    return {
        **_tables(worked, _fixed),
        **{name: _fixed(value) for name, value in numbers.items()},
        "first_row": "\n".join(f"    {line}" for line in _first_row(task, words["joint"])),
        "first_bound": first_bound,
        "estimates": "\n".join(f"    {name} = {sum_}" for name, sum_ in task.estimates.items()),
    }


def _first_row(task: _Task, formula: str) -> Iterator[str]:
    joints, share = task.worked.joint[0], task.worked.responsibilities[0, 0]
    for group, given, joint in zip("AB", task.first_joints, joints, strict=True):
        yield f"joint {group} = {formula.format(**given)} = {_fixed(joint)}"
    yield f"rA = {_fixed(joints[0])} / {_fixed(joints.sum())} = {_fixed(share)}"


def _tables(worked: PaperRound, cell: Callable[[float], str]) -> dict[str, str]:
    def table(joint: Floats, logs: Floats, more: Mapping[str, Floats]) -> str:
        columns = {"joint A": joint[:, 0], "joint B": joint[:, 1], "P(x)": joint.sum(1)}
        columns |= {"log P(x)": logs, **more}
        lines = ["    x" + "".join(f"{heading:>11}" for heading in columns)]
        for x, *row in zip(worked.x, *columns.values(), strict=True):
            lines.append(f"{x:5g}" + "".join(f"{cell(value):>11}" for value in row))
        return "\n".join(lines)

    first, second = worked.responsibilities.T
    return {
        "before": table(worked.joint, worked.logs, {"rA": first, "rB": second}),
        "after": table(worked.new_joint, worked.new_logs, {"bound": worked.bounds}),
    }


def _fixed(value: float) -> str:
    return f"{value:z.{DECIMALS}f}".replace("-", "−")
