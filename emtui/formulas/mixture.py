"""A mixture's formulas. Item response is one over a grid of abilities."""

from collections.abc import Callable
from typing import cast

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.expressions import Term, total_of
from emtui.core.text import counted
from emtui.core.views import letter
from emtui.formulas import bayes
from emtui.formulas.density import cells_in_words, density, log_densities
from emtui.formulas.layout import Equation, Item, Paragraph, Sentence
from emtui.formulas.printing import spelled
from emtui.formulas.structure import Formulas
from emtui.models.irt import ItemResponse
from emtui.models.mixture import Mixture
from emtui.pictures.scene import Scene, inferred
from emtui.pictures.story import nouns_of, row_name


def _member(scene: Scene, row: int) -> Ints:
    """The rows that share this one's group: its subject's, or itself alone."""
    subjects = cast(Mixture, scene.problem.model).data.sequence
    return np.array([row]) if subjects is None else np.flatnonzero(subjects == subjects[row])


def _joint(scene: Scene, rows: Ints) -> bayes.Joint:
    model = cast(Mixture, scene.problem.model)
    data = model.data.take(rows)
    logs = log_densities(scene, rows)
    if data.zero_inflated:
        logs = np.vstack([logs, np.where((data.values[data.explained] > 0).any(0), -np.inf, 0)])
    covariates = np.zeros((0, 1)) if data.covariates is None else data.covariates.values
    design = model.mixing.design(np.fmax.reduce(covariates, 1, keepdims=True))
    factors = {
        "w{z}": model.mixing.log_prior(scene.frame.params, design)[:, 0],
        "P(x|{z})": logs[:, data.usable].sum(1),
    }
    if data.labels is not None and (label := data.labels.max()) >= 0:
        factors["is({z})"] = np.where(np.arange(model.classes) == label, 0, -np.inf)
    names = [*map(letter, range(model.k)), *model.further_groups]
    return bayes.Joint(factors, names.__getitem__)


def _about(scene: Scene, row: int, joint: bayes.Joint) -> list[Item]:
    """Where the factors of the likeliest group come from."""
    problem, group = scene.problem, joint.best
    notes = [cells_in_words(scene, row)]
    if "is({z})" in joint.logs:
        notes.append(Sentence("Its label is known: is(z) is 1 for that group, and else 0.", 0.8))
    if problem.options.covariates:
        notes.append(Sentence("The weights w are its own, from its covariates.", 1.6))
    if (count := len(_member(scene, row))) > 1:
        rows = counted(count, nouns_of(problem).row)
        return [*notes, Sentence(f"P(x|z) is a product over the {rows} of its subject.", 1)]
    return [*notes, *density(scene, row, group, joint.name(group))]


def unused(scene: Scene, row: int) -> list[Paragraph]:
    weights, name = scene.problem.data.weights, row_name(scene.problem, row).capitalize()
    if weights is None or weights[row]:
        return []
    return [[Sentence(f"{name} is left out of the fit, so it adds nothing to any sum.", 0.6)]]


def _start(scene: Scene, row: int, joint: bayes.Joint) -> list[Paragraph]:
    logs = inferred(scene.problem, scene.frame.params, bayes.first_rows(scene)).log_density
    assert logs is not None
    whole = bayes.log_likelihood(scene, "Σ log Σ wz·P(x|z)", logs)
    sums = f"The outer Σ is over {nouns_of(scene.problem).row}s x, the inner over hidden values z."
    name = row_name(scene.problem, row)
    own = bayes.own_term(joint, f"{name}'s subject" if scene.problem.options.subject else name)
    return [[whole, Sentence(sums, 2.5)], *(unused(scene, row) or [own, _about(scene, row, joint)])]


def _responsibilities(scene: Scene, row: int) -> Floats:
    return inferred(scene.problem, scene.frame.params, np.array([row])).responsibilities[0]


def _e_step(scene: Scene, row: int, joint: bayes.Joint) -> list[Paragraph]:
    found = _responsibilities(scene, row)
    if scene.problem.model.exact:
        rule = bayes.shares(joint, found)
    else:
        rule = bayes.winner(joint, found, row_name(scene.problem, row))
    return unused(scene, row) or [rule, _about(scene, row, joint)]


def _of_groups(
    work: Callable[[Scene, int, bayes.Joint], list[Paragraph]],
) -> Callable[[Scene, int], list[Paragraph]]:
    return lambda scene, row: work(scene, row, _joint(scene, _member(scene, row)))


def _on_grid(scene: Scene, row: int) -> bayes.Joint:
    nodes, logs = (
        cast(ItemResponse, scene.problem.model).items.nodes,
        _joint(scene, np.array([row])).logs,
    )
    factors = dict(zip(("w({z})", "P(x|{z})"), logs.values(), strict=True))
    return bayes.Joint(factors, lambda z: spelled(round(nodes[z], 2), 3))


def _ability(scene: Scene, row: int) -> list[Paragraph]:
    nodes = cast(ItemResponse, scene.problem.model).items.nodes
    found = _responsibilities(scene, row)
    first = np.argsort(-found, kind="stable")[: bayes.MOST_PARTS]
    mean, parts = float(found @ nodes), [Term("", found[z]) * Term("", nodes[z]) for z in first]
    formula = total_of("Σ r(z)·z", parts, mean, len(nodes))
    grid = f"z runs over {len(nodes)} abilities, and their weights w follow a normal curve."
    rule, *about = _e_step(scene, row, _on_grid(scene, row))
    ability = Equation("ability", formula, mean, rank=0.9, write="{:z.2f}".format)
    return [[rule[0], ability, Sentence(grid, 1.4)], *about]


MIXTURE = Formulas(_of_groups(_start), _of_groups(_e_step))
IRT = Formulas(lambda scene, row: _start(scene, row, _on_grid(scene, row)), _ability)
