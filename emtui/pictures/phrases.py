"""The parts of a narration that differ by structure: words first, and then numbers."""

import numpy as np

from emtui.core.text import counted, listed
from emtui.core.views import letter
from emtui.engine.model import Inference
from emtui.pictures.bound.terms import kl_gap
from emtui.pictures.data_summary import data_of
from emtui.pictures.scene import Scene, inferred
from emtui.pictures.story import nouns_of, row_name
from emtui.pictures.words import amount, figure, score_text
from emtui.problem.problem import Problem

_UNSURE = 0.6  # a largest responsibility under which a row does not look like any one group
_RESTRICTIONS = {
    "exact": "does not follow Bayes' rule",
    "hard": "allows only shares of 0 and 1",
    "mean-field": "takes steps as independent",
}


def sharing(problem: Problem) -> tuple[str, str]:
    groups = counted(problem.k, nouns_of(problem).group)
    groups += "".join(f" and the {name} class" for name in problem.model.further_groups)
    task = f"share {{rows}} among {groups}" if problem.model.classes > 1 else "take in {rows}"
    return task, "{rows} shared out" + ", a subject at a time" * bool(problem.options.subject)


def sharing_or_filling(problem: Problem) -> tuple[str, str]:
    """With one group there is nothing to share out, and all that is hidden is the missing cells."""
    if problem.model.classes == 1 and data_of(problem).has_missing:
        return "fill in the missing cells", "missing cells filled in"
    return sharing(problem)


def _of_row(scene: Scene, row: int) -> Inference:
    return inferred(scene.problem, scene.frame.params, np.array([row]))


def _part(share: float) -> str:
    return "all" if share == 1 else "nearly all" if share >= 0.995 else f"{share:.0%}"


def _placed(scene: Scene, row: int, who: str, verb: str = "looks like") -> str:
    problem, shares = scene.problem, _of_row(scene, row).responsibilities[0]
    if len(shares) < 2 or not np.isfinite(shares).all():
        return ""
    names, (first, second) = problem.model.group_names((), problem.k), np.argsort(-shares)[:2]
    if shares[first] < _UNSURE:
        parts = f"{names[first]} gets {shares[first]:.0%} and {names[second]} {shares[second]:.0%}"
        return f"{who} is hard to place, so {parts} of it."
    if (name := names[first]) != letter(first):
        return f"{who} {verb} '{name}', which gets {_part(shares[first])} of it."
    group = f"{nouns_of(problem).group} {name}"
    return f"{who} {verb} {group}, so {name} gets {_part(shares[first])} of it."


def _verb(problem: Problem, row: int, otherwise: str) -> str:
    labels = getattr(problem.data, "labels", None)
    return "is labelled as" if labels is not None and labels[row] >= 0 else otherwise


def looks_like(scene: Scene, row: int) -> str:
    problem = scene.problem
    who = row_name(problem, row).capitalize()
    if problem.model.classes != 1:
        who += "'s subject" * bool(problem.options.subject)
        return _placed(scene, row, who, _verb(problem, row, "looks like"))
    filled = _of_row(scene, row).filled
    if filled is None or np.isnan(filled).all():
        return f"The only {nouns_of(problem).group} gets all of {row_name(problem, row)}."
    names = np.array(data_of(problem).names)[~np.isnan(filled[:, 0])]
    return f"{who} lacks {listed(names, 2)}, so the fit so far stands in for that."


def among_neighbours(scene: Scene, row: int) -> str:
    who = row_name(scene.problem, row)
    return _placed(scene, row, f"In context, {who}", _verb(scene.problem, row, "looks like"))


def mostly_about(scene: Scene, row: int) -> str:
    return _placed(scene, row, row_name(scene.problem, row).capitalize(), "reads like")


def nearest(scene: Scene, row: int) -> str:
    name, who = (
        letter(int(_of_row(scene, row).responsibilities.argmax())),
        row_name(scene.problem, row),
    )
    verb = _verb(scene.problem, row, "is nearest to centre")
    return f"{who.capitalize()} {verb} {name}, so {name} gets all of it."


def ability(scene: Scene, row: int) -> str:
    found, who = _of_row(scene, row).measures, row_name(scene.problem, row).capitalize()
    mean, spread = found["ability"][0], found["ability_sd"][0]
    level = "above" if mean > 0.25 else "below" if mean < -0.25 else "about"
    return f"{who} answers like someone {level} average: ability {mean:z.2f} ± {figure(spread)}."


def gap_closed(scene: Scene) -> str:
    """The E step lifts the ELBO by the KL gap that it closes."""
    frame, before = scene.frame, scene.history[scene.frame.index - 1]
    if frame.elbo is None:
        return ""
    bound, gap = score_text(frame.elbo), kl_gap(frame)
    if frame.log_likelihood is None:
        lift = "is" if before.elbo is None else f"rose {amount(frame.elbo - before.elbo)} to"
        return f"The bound {lift} {bound}; log L itself is out of reach."
    if gap:
        why = _RESTRICTIONS[scene.problem.options.e_step]
        return f"A gap of {amount(gap)} stays open, as this E step {why}."
    closed = f"The gap of {amount(kl_gap(before))} closes, so the" if kl_gap(before) else "The"
    return f"{closed} bound touches log L at {bound}."


def _changed(name: str, by: float) -> str:
    return (
        f"{name} {'fell' if by < 0 else 'rose'} {amount(abs(by))}" if by else f"{name} is unchanged"
    )


def bound_raised(scene: Scene, rise: float) -> str:
    """The M step's gain in log L = the ELBO's rise + the KL gap that opens."""
    frame, gap = scene.frame, amount(kl_gap(scene.frame))
    if frame.elbo is None:
        return f"{_changed('log L', frame.gain)}."
    if not scene.problem.model.exact:
        under = "" if frame.log_likelihood is None else f", and lies {gap} under log L"
        return f"{_changed('The bound', rise)}{under}."
    known_as = " (called KL)" * (frame.round == 1)
    opened = f"a gap{known_as} of {gap} opened" if kl_gap(frame) else "left no gap"
    return f"{_changed('log L', frame.gain)}: {_changed('the bound', rise)}, and {opened}."


def regrouped(scene: Scene) -> str:
    frame, before = scene.frame, scene.history[scene.frame.index - 1]
    saved = f", {amount(kl_gap(before))} less" if kl_gap(before) else ""
    return f"Inertia, the sum of squared distances, is {score_text(abs(frame.score))}{saved}."


def recentred(scene: Scene, rise: float) -> str:
    return f"{_changed('Inertia', -rise)}; regrouping will save {amount(kl_gap(scene.frame))}."
