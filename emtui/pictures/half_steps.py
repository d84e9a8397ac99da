"""The words for what an E step and an M step do, where structures differ."""

from emtui.core.text import counted
from emtui.pictures.bound.terms import kl_gap
from emtui.pictures.data_summary import data_of
from emtui.pictures.scene import Scene
from emtui.pictures.words import amount, score_text, signed
from emtui.problem.problem import Problem

_RESTRICTIONS = {
    "hard": "allows only shares of 0 and 1",
    "mean-field": "takes steps as independent",
}


def sharing(problem: Problem) -> tuple[str, str]:
    groups = counted(problem.k, problem.spec.structure.group_noun)
    task = f"share {{rows}} among {groups}" if problem.k > 1 else "take in {rows}"
    return task, "{rows} shared out"


def sharing_or_filling(problem: Problem) -> tuple[str, str]:
    """With one group there is nothing to share out, and all that is hidden is the missing cells."""
    if problem.k == 1 and data_of(problem).has_missing:
        return "fill in the missing cells", "missing cells filled in"
    return sharing(problem)


def gap_closed(scene: Scene) -> str:
    """The E step lifts the ELBO by the KL gap that it closes."""
    problem, frame, score = scene.problem, scene.frame, score_text(scene.frame.score)
    before = scene.history[frame.index - 1]
    if frame.log_likelihood is None:
        lift = "is" if before.elbo is None else f"rose {amount(frame.score - before.elbo)} to"
        return f". The bound {lift} {score}. With no exact log L, the gap is unknown."
    gap = (f"{amount(kl_gap(before))}→" if frame.round > 1 else "") + amount(kl_gap(frame))
    if problem.model.exact or not kl_gap(frame):
        return f". Gap {gap}: the bound touches log L at {score}."
    why = _RESTRICTIONS[problem.options.e_step]
    return f". Gap {gap} stays open, as this E step {why}. The bound is {score}."


def bound_raised(scene: Scene, rise: float) -> tuple[str, str]:
    """The M step's gain in log L = the ELBO's rise + the KL gap that opens."""
    frame, gap = scene.frame, amount(kl_gap(scene.frame))
    if scene.problem.model.exact:
        return f"log L {signed(frame.gain)} = bound {amount(rise)} + gap {gap}.", ""
    rest = "" if frame.log_likelihood is None else f" It lies {gap} under log L."
    rest += f" The next E step adds {amount(max(frame.gain - rise, 0))}."
    return f"The bound rose {amount(rise)}.", rest


def regrouped(scene: Scene) -> str:
    frame, before = scene.frame, scene.history[scene.frame.index - 1]
    saved = f", saving {amount(kl_gap(before))}" if frame.round > 1 else ""
    return f"{saved}. Inertia is {score_text(abs(frame.score))}."


def recentred(scene: Scene, rise: float) -> tuple[str, str]:
    gap = amount(kl_gap(scene.frame))
    rest = f" Each centre moved to its rows' mean; regrouping will save {gap}."
    return f"Inertia fell {amount(rise)}.", rest
