"""A user's model: their own lines, and Bayes' rule in numbers if they gave `log_joint`."""

import re
from textwrap import dedent
from typing import cast

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.expressions import Term, total_of
from emtui.formulas import bayes, m_step
from emtui.formulas.layout import Equation, Item, Listing, Paragraph, Sentence
from emtui.formulas.structure import Formulas
from emtui.own.model import OwnModel
from emtui.pictures.memo import remembered
from emtui.pictures.scene import Scene, point_at
from emtui.pictures.story import row_name
from emtui.pictures.words import score_text


def _model(scene: Scene) -> OwnModel:
    return cast(OwnModel, scene.problem.model)


def _log_joint(scene: Scene) -> Floats:
    model, params = _model(scene), scene.frame.params
    return remembered(model, "log joint", lambda: model.steps.log_joint(params), params, keep=2)


def _chosen(scene: Scene, row: int) -> tuple[int, str]:
    """Which of log_joint's rows is the table's, and its name. The user may leave some out."""
    weights, count = scene.problem.data.weights, len(_log_joint(scene))
    used = np.ones(len(scene.problem.table), bool) if weights is None else weights > 0
    if count == len(used):
        return row, row_name(scene.problem, row)
    if count == used.sum() and used[row]:
        return int(used[:row].sum()), row_name(scene.problem, row)
    return min(row, count - 1), f"row {min(row, count - 1) + 1} of log_joint"


def _joint(scene: Scene, at: int) -> bayes.Joint:
    return bayes.Joint({"P(x, {z})": _log_joint(scene)[at]}, _model(scene).hidden.__getitem__)


def _start(scene: Scene, row: int) -> list[Paragraph]:
    score = scene.frame.score
    if not _model(scene).steps.has_joint:
        return [[Sentence(f"log_likelihood returns {score_text(score)}.", 0, "main")]]
    (at, name), logs = _chosen(scene, row), _log_joint(scene)
    first = [Term("", float(np.logaddexp.reduce(each))) for each in logs[: bayes.MOST_PARTS]]
    whole = Equation(
        "log L", total_of("Σ log Σ P(x, z)", first, score, len(logs)), score, write=score_text
    )
    return [[whole], bayes.own_term(_joint(scene, at), name)]


def _e_step(scene: Scene, row: int) -> list[Paragraph]:
    if not _model(scene).steps.has_joint:
        return [[Sentence("e_step works out what to expect of the hidden data.", 0, "main")]]
    at, name = _chosen(scene, row)
    joint, given = _joint(scene, at), point_at(scene.history, scene.moves).statistics
    posterior = np.exp(joint.heights - np.logaddexp.reduce(joint.heights))
    rule: list[Item] = bayes.shares(joint, posterior)
    if given is not None and not np.allclose(given[at], posterior, 0, 1e-6):
        words = f"That is Bayes' rule. For {name}, e_step gives {given[at, joint.best]:.6g}."
        rule.append(Sentence(words, 0.1, "accent"))
    return [[*rule, Sentence(f"P(x, z) is the exp of log_joint, for {name}.", 2)]]


def _m_step(scene: Scene) -> list[Paragraph]:
    steps = _model(scene).steps
    if not steps.has_q:
        return [m_step.moves(scene)]
    own = steps.code.has("m_step")
    words = (
        "m_step should reach the bound's peak." if own else "A numerical search climbs the bound."
    )
    return m_step.of_blocks(scene, lambda *_: [], words)


def _undocumented(function: str) -> str:
    """With blank lines in place of its docstring, which leaves more room for the code."""
    docstring = r'(?s)(?<=:\n) +""".*?"""'
    return re.sub(docstring, lambda found: "\n" * found[0].count("\n"), function, count=1)


def _code(scene: Scene) -> Paragraph:
    """The function that this half-step calls, or the one from which it is derived."""
    code = _model(scene).steps.code
    called = {
        "start": ("log_joint", "log_likelihood"),
        "E": ("e_step", "log_joint"),
        "M": ("m_step", "log_joint"),
    }[scene.frame.step]
    first, text = code.lines(next(filter(code.has, called)))
    lines = enumerate(_undocumented(dedent("".join(text).expandtabs(4))).splitlines(), first)
    listed = [(f"{number:>3} {line}", True) for number, line in lines if line.strip()]
    return [Listing(tuple(listed), 0.65, marked=False)] if listed else []


OWN = Formulas(_start, _e_step, _m_step, _code)
