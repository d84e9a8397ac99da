"""The model over its data."""

import numpy as np

from emtui.core.views import View
from emtui.engine.spaces import Params
from emtui.pictures.curves import thinned
from emtui.pictures.memo import once
from emtui.pictures.model.groups import MOST_TRAILED, Subject
from emtui.pictures.model.picture import Picture
from emtui.pictures.scene import Scene
from emtui.pictures.structures import depiction_of
from emtui.pictures.truth import matched_truth
from emtui.problem.problem import Problem


def model_view_count(problem: Problem) -> int:
    return len(pictures(problem))


def picture_at(problem: Problem, which: int) -> Picture:
    return pictures(problem)[which % model_view_count(problem)]


def model_view(scene: Scene, which: int = 0) -> View:
    trail = [scene.history.params(round) for round in thinned(scene.moves, MOST_TRAILED).tolist()]
    frame = scene.frame
    with np.errstate(all="ignore"):
        truth = matched_truth(scene)
        whole = truth and {**frame.params, **truth.params}
        subject = Subject(scene.problem, frame.params, frame.q_params, trail, whole, scene.moves)
        return picture_at(scene.problem, which).draw(subject)


def fitted_views(problem: Problem, params: Params) -> list[View]:
    first, *others = pictures(problem)
    chosen = [first, *(picture for picture in others if picture.reported)][:4]
    with np.errstate(all="ignore"):
        return [picture.draw(Subject(problem, params, params)) for picture in chosen]


@once
def pictures(problem: Problem) -> list[Picture]:
    with np.errstate(all="ignore"):
        return depiction_of(problem).pictures(problem)
