"""How each structure in the catalog is drawn, tabled and narrated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from emtui.catalog import imported
from emtui.core.arrays import Floats, Ints
from emtui.engine.spaces import Params
from emtui.pictures import half_steps
from emtui.pictures.model import selection
from emtui.pictures.rows import certainty, data_fields, fields, working
from emtui.pictures.scene import Scene
from emtui.problem.problem import Problem


@dataclass(frozen=True)
class Depiction:
    """The defaults are a mixture's."""

    pictures: Callable[[Problem], list[selection.Picture]] = selection.of_mixture
    title: str = ""  # of the table of rows, unless it is "Responsibilities"
    data_columns: Callable[[Problem], data_fields.Sides] = data_fields.of_cells
    inferred_columns: Callable[[Scene], list[fields.RowColumn]] = fields.group_fields
    row_certainty: Callable[[Problem, Params, Ints], Floats] = certainty.largest_responsibility
    worked: Callable[[Scene], list[str]] = working.of_mixture  # the M step's sums, under the table
    # What the E step will do to {rows} and what it did; then the rest of the latter line.
    e_step: Callable[[Problem], tuple[str, str]] = half_steps.sharing_or_filling
    e_result: Callable[[Scene], str] = half_steps.gap_closed
    # From the ELBO's rise: the point of the M step's line, and what follows if there is room.
    m_result: Callable[[Scene, float], tuple[str, str]] = half_steps.bound_raised


def depiction_of(problem: Problem) -> Depiction:
    return imported(problem.spec.structure.pictures)


MIXTURE = Depiction()
KMEANS = Depiction(
    pictures=selection.of_centres,
    title="Nearest centres",
    inferred_columns=fields.centre_fields,
    row_certainty=certainty.margin,
    worked=working.of_groups,
    e_step=lambda _: ("find each row's nearest centre", "{rows} went to the nearest centre"),
    e_result=half_steps.regrouped,
    m_result=half_steps.recentred,
)
HMM = Depiction(
    pictures=selection.of_chain,
    inferred_columns=partial(fields.group_fields, likeliest="path"),
    worked=working.of_chain,
)
IRT = Depiction(
    pictures=selection.of_items,
    title="Abilities",
    data_columns=data_fields.of_answers,
    inferred_columns=fields.ability_fields,
    row_certainty=certainty.of_ability,
    worked=lambda _: ["Each item's curve is a logistic fit of its answers to these abilities."],
    e_step=lambda _: ("estimate each row's ability", "abilities of {rows} found"),
)
LDA = Depiction(
    pictures=selection.of_topics,
    title="Topic shares",
    data_columns=data_fields.of_documents,
    inferred_columns=fields.topic_fields,
    worked=lambda _: ["A topic's chance of a word is its expected count there, plus the prior."],
    e_step=half_steps.sharing,
)
