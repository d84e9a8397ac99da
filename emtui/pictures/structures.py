"""How each structure in the catalog is drawn, tabled and narrated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from emtui.catalog import imported
from emtui.core.arrays import Floats, Ints
from emtui.core.views import Grid
from emtui.engine.spaces import Params
from emtui.pictures import phrases, story
from emtui.pictures.model import items, selection
from emtui.pictures.model.picture import Picture
from emtui.pictures.rows import certainty, data_fields, fields, working
from emtui.pictures.scene import Scene
from emtui.problem.problem import Problem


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
    plain_story: Callable[[Problem], story.Story] = story.of_groups
    # What the E step will do to {rows} and what it did; then what it did to one row, if it can
    # say, and to the bound.
    e_step: Callable[[Problem], tuple[str, str]] = phrases.sharing_or_filling
    e_row: Callable[[Scene, int], str] = phrases.looks_like
    e_result: Callable[[Scene], str] = phrases.gap_closed
    # What the M step did to each {group}; then to the score, from the ELBO's rise.
    m_step: str = "Each {group} is refitted to its share"
    m_result: Callable[[Scene, float], str] = phrases.bound_raised


def story_of(problem: Problem) -> story.Story:
    """An example's own, while it is fitted as it opens. Otherwise one from the structure."""
    return story.told(problem) or depiction_of(problem).plain_story(problem)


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
    plain_story=story.of_centres,
    e_row=phrases.nearest,
    e_result=phrases.regrouped,
    m_step="Each centre moves to its mean",
    m_result=phrases.recentred,
)
HMM = Depiction(
    pictures=selection.of_chain,
    inferred_columns=partial(fields.group_fields, likeliest="path"),
    worked=working.of_chain,
    formulas="emtui.formulas.chain:HMM",
    plain_story=story.of_chain,
    e_row=phrases.among_neighbours,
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
    plain_story=story.of_items,
    e_row=phrases.ability,
    m_step="Each item is refitted to the abilities",
)
LDA = Depiction(
    pictures=selection.of_topics,
    title="Topic shares",
    data_columns=data_fields.of_documents,
    inferred_columns=fields.topic_fields,
    worked=lambda _: ["A topic's chance of a word is its expected count there, plus the prior."],
    formulas="emtui.formulas.topics:LDA",
    plain_story=story.of_topics,
    e_step=phrases.sharing,
    e_row=phrases.mostly_about,
    m_step="Each topic recounts its words",
)
