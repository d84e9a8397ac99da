"""The formulas of k-means: squared distances in place of chances."""

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.expressions import Term, total_of
from emtui.core.views import letter
from emtui.formulas import bayes
from emtui.formulas.density import cells_in_words, log_densities
from emtui.formulas.layout import Equation, Paragraph, Sentence
from emtui.formulas.mixture import unused
from emtui.formulas.structure import Formulas
from emtui.pictures.data_summary import data_of
from emtui.pictures.scene import Scene, inferred
from emtui.pictures.story import row_name
from emtui.pictures.words import score_text


def _assigned(scene: Scene, rows: Ints) -> Floats:
    return inferred(scene.problem, scene.frame.params, rows).responsibilities


def _nearest(scene: Scene, row: int) -> list[Paragraph]:
    rows, cells = np.array([row]), data_of(scene.problem).values[:, row]
    squares, won = -log_densities(scene, rows)[:, 0], int(_assigned(scene, rows).argmax())
    seen = np.flatnonzero(~np.isnan(cells))

    def distance(group: int, rank: float) -> Equation:
        name, centre = letter(group), scene.frame.params["means"][group]
        parts = [(Term("", cells[j]) - Term("", centre[j])) ** 2 for j in seen[: bayes.MOST_PARTS]]
        square = float(np.square(cells - centre)[seen].sum())
        formula = total_of(f"Σ (x − μ{name})²", parts, square, len(seen))
        return Equation(f"d²({name})", formula, square, group, rank)

    order = sorted(range(len(squares)), key=lambda group: (group != won, squares[group]))
    why = "is nearest" if squares[won] == squares.min() else "is its label"
    verdict = Sentence(
        f"{letter(won)} {why}, so it takes {row_name(scene.problem, row)}.", 0.7, "main"
    )
    distances = map(distance, order, (0.1, 0.8, 3), strict=False)
    return unused(scene, row) or [[*distances, verdict], [cells_in_words(scene, row)]]


def _start(scene: Scene, row: int) -> list[Paragraph]:
    rows, inertia = bayes.first_rows(scene), -scene.frame.score
    squares = -np.vecdot(_assigned(scene, rows), log_densities(scene, rows).T)
    formula = bayes.over_rows(scene, "Σ d²(nearest)", squares, inertia)
    return [[Equation("inertia", formula, inertia, write=score_text)], *_nearest(scene, row)]


KMEANS = Formulas(_start, _nearest)
