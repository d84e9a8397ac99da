"""How a user's own model is drawn, tabled and narrated."""

from contextlib import suppress

import numpy as np

from emtui.own.code import CodeError
from emtui.pictures import own_rows, story
from emtui.pictures.model.picture import Picture
from emtui.pictures.own_data import of_data
from emtui.pictures.own_expected import steps_of
from emtui.pictures.own_parameters import of_blocks, of_likelihood
from emtui.pictures.structures import Depiction
from emtui.problem.problem import Problem


def _pictures(problem: Problem) -> list[Picture]:
    data = []
    with suppress(CodeError):  # the run says what went wrong, and the parameters can still be shown
        data = of_data(problem, steps_of(problem).start(np.random.default_rng(0)))
    return [*data, *of_likelihood(problem), *of_blocks(problem)]


def _e_step(problem: Problem) -> tuple[str, str]:
    if steps_of(problem).has_joint:
        return "share {rows} among the hidden values", "{rows} shared out"
    return "work out what to expect of the hidden data", "hidden data filled in"


OWN = Depiction(
    pictures=_pictures,
    data_columns=own_rows.data_columns,
    inferred_columns=own_rows.inferred_columns,
    other_table=own_rows.numbers_grid,
    row_certainty=own_rows.certainty,
    worked=own_rows.notes,
    formulas="emtui.formulas.own:OWN",
    plain_story=story.of_own,
    e_step=_e_step,
)
