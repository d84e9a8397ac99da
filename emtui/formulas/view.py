"""The half-step on show, in symbols, in today's numbers, and as a result."""

import numpy as np

from emtui.catalog import imported
from emtui.core.expressions import Term
from emtui.core.views import Passage
from emtui.formulas.layout import Equation, Paragraph, Sentence, passage
from emtui.formulas.structure import Formulas
from emtui.pictures.bound.terms import kl_gap, of_score
from emtui.pictures.scene import Scene
from emtui.pictures.story import row_name
from emtui.pictures.structures import depiction_of
from emtui.pictures.words import score_text


def formula_view(scene: Scene, row: int = 0) -> Passage:
    """`row` is the table's row that is worked through, at the start and at an E step."""
    problem, frame = scene.problem, scene.frame
    row = min(max(row, 0), len(problem.table) - 1)
    by_row = row_name(problem, row) if problem.model.classes else f"round {frame.round:,}"
    what = {
        "start": f"{problem.model.score_name} at the start",
        "E": f"E step, {by_row}",
        "M": f"M step, round {frame.round:,}",
    }
    return passage(f"Formula: {what[frame.step]}", paragraphs(scene, row))


def paragraphs(scene: Scene, row: int) -> list[Paragraph]:
    formulas: Formulas = imported(depiction_of(scene.problem).formulas)
    with np.errstate(all="ignore"):
        if scene.frame.step == "M":
            worked = formulas.m_step(scene)
        else:
            worked = (formulas.e_step if scene.frame.step == "E" else formulas.start)(scene, row)
    return [*worked, formulas.code(scene), _bound_and_gap(scene)]


def _bound_and_gap(scene: Scene) -> Paragraph:
    frame, terms = scene.frame, of_score(scene.problem.model)
    if frame.log_likelihood is None or frame.elbo is None or not np.isfinite(frame.elbo):
        return []
    if terms.sign < 0:  # k-means has no likelihood to split
        return []
    gap = kl_gap(frame) or min(round(frame.log_likelihood - frame.elbo, 6), 0.0)
    parts = Term("ELBO", frame.elbo) + Term("KL", gap)
    return [
        Equation("log L", parts, frame.log_likelihood, rank=2.2, write=score_text),
        Sentence("The ELBO is the bound, and KL is the gap between it and log L.", 3.2),
    ]
