"""How each structure in the catalog is drawn, tabled and narrated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from emtui.catalog import imported
from emtui.core.arrays import Floats, Ints
from emtui.core.text import counted
from emtui.core.views import Grid
from emtui.engine.spaces import Params
from emtui.pictures.bound.terms import kl_gap
from emtui.pictures.data_summary import data_of
from emtui.pictures.model import items, selection
from emtui.pictures.model.picture import Picture
from emtui.pictures.rows import certainty, data_fields, fields, working
from emtui.pictures.scene import Scene
from emtui.pictures.words import amount, score_text, signed
from emtui.problem.problem import Problem

_RESTRICTIONS = {
    "hard": "allows only shares of 0 and 1",
    "mean-field": "takes steps as independent",
}


def sharing(problem: Problem) -> tuple[str, str]:
    groups = counted(problem.k, problem.spec.structure.group_noun)
    groups += "".join(f" and the {name} class" for name in problem.model.further_groups)
    task = f"share {{rows}} among {groups}" if problem.model.classes > 1 else "take in {rows}"
    return task, "{rows} shared out" + ", a subject at a time" * bool(problem.options.subject)


def sharing_or_filling(problem: Problem) -> tuple[str, str]:
    """With one group there is nothing to share out, and all that is hidden is the missing cells."""
    if problem.model.classes == 1 and data_of(problem).has_missing:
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


@dataclass(frozen=True)
class Depiction:
    """The defaults are a mixture's."""

    pictures: Callable[[Problem], list[Picture]] = selection.of_mixture
    title: str = ""  # of the table of rows, unless it is "Responsibilities"
    data_columns: Callable[[Problem], data_fields.Sides] = data_fields.of_cells
    inferred_columns: Callable[[Scene], list[fields.RowColumn]] = fields.group_fields
    row_certainty: Callable[[Problem, Params, Ints], Floats] = certainty.largest_responsibility
    worked: Callable[[Scene], list[str]] = working.of_mixture  # the M step's sums, under the table
    # In place of the rows, where the E step is not by row.
    other_table: Callable[[Scene], Grid | None] = lambda scene: None
    formulas: str = "emtui.formulas.mixture:MIXTURE"  # named, since they are drawn from pictures
    # What the E step will do to {rows} and what it did; then the rest of the latter line.
    e_step: Callable[[Problem], tuple[str, str]] = sharing_or_filling
    e_result: Callable[[Scene], str] = gap_closed
    # From the ELBO's rise: the point of the M step's line, and what follows if there is room.
    m_result: Callable[[Scene, float], tuple[str, str]] = bound_raised


def depiction_of(problem: Problem) -> Depiction:
    return imported(problem.spec.structure.pictures)


MIXTURE = Depiction()
KMEANS = Depiction(
    pictures=selection.of_centres,
    title="Nearest centres",
    inferred_columns=fields.centre_fields,
    row_certainty=certainty.margin,
    worked=working.of_groups,
    formulas="emtui.formulas.centres:KMEANS",
    e_step=lambda _: ("find each row's nearest centre", "{rows} went to the nearest centre"),
    e_result=regrouped,
    m_result=recentred,
)
HMM = Depiction(
    pictures=selection.of_chain,
    inferred_columns=partial(fields.group_fields, likeliest="path"),
    worked=working.of_chain,
    formulas="emtui.formulas.chain:HMM",
)
IRT = Depiction(
    pictures=items.of_items,
    title="Abilities",
    data_columns=data_fields.of_answers,
    inferred_columns=fields.ability_fields,
    row_certainty=certainty.of_ability,
    worked=items.worked,
    formulas="emtui.formulas.mixture:IRT",
    e_step=lambda _: ("estimate each row's ability", "abilities of {rows} found"),
)
LDA = Depiction(
    pictures=selection.of_topics,
    title="Topic shares",
    data_columns=data_fields.of_documents,
    inferred_columns=fields.topic_fields,
    worked=lambda _: ["A topic's chance of a word is its expected count there, plus the prior."],
    formulas="emtui.formulas.topics:LDA",
    e_step=sharing,
)
