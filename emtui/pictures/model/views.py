"""The model over its data. Pictures are chosen by what the catalog says a model is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from emtui.core.views import View
from emtui.engine.spaces import Params
from emtui.pictures import data_summary
from emtui.pictures.curves import thinned
from emtui.pictures.memo import remembered
from emtui.pictures.model import histograms, profiles, scatter, topics
from emtui.pictures.model.groups import Subject
from emtui.pictures.model.landscape import has_landscape, landscape_chart
from emtui.pictures.scene import Scene
from emtui.problem.problem import Problem

_MOST_COLUMNS, _MOST_PAGES = 4, 8


@dataclass(frozen=True)
class Picture:
    draw: Callable[[Subject], View]
    across: int | None = None  # the line of the data along x, for finding a clicked row
    up: int | None = None
    whole_series: bool | None = None  # set when x is the step of a series
    reported: bool = False  # worth a place in a report, besides the first


def model_view_count(problem: Problem) -> int:
    return len(pictures(problem))


def picture_at(problem: Problem, which: int) -> Picture:
    return pictures(problem)[which % model_view_count(problem)]


def model_view(scene: Scene, which: int = 0) -> View:
    trail = [scene.history.params(round) for round in thinned(scene.moves, 40).tolist()]
    subject = Subject(scene.problem, scene.frame.params, scene.frame.q_params, trail)
    with np.errstate(all="ignore"):
        return picture_at(scene.problem, which).draw(subject)


def fitted_views(problem: Problem, params: Params) -> list[View]:
    first, *others = pictures(problem)
    chosen = [first, *(picture for picture in others if picture.reported)][:4]
    with np.errstate(all="ignore"):
        return [picture.draw(Subject(problem, params, params)) for picture in chosen]


def pictures(problem: Problem) -> list[Picture]:
    with np.errstate(all="ignore"):
        return remembered(problem, "pictures", lambda: _pictures(problem))


def _pictures(problem: Problem) -> list[Picture]:
    structure = problem.spec.structure.name
    if structure == "lda":
        each = [Picture(partial(topics.topic_grid, topic=topic)) for topic in range(problem.k)]
        return [Picture(topics.topics_grid), *each]
    if structure == "irt":
        return _pages(
            profiles.items_chart, len(data_summary.data_of(problem).columns), profiles.ITEMS_A_PAGE
        )
    return _of_chain(problem) if structure == "hmm" else _of_groups(problem)


def _pages(draw: Callable[..., View], count: int, a_page: int) -> list[Picture]:
    pages = range(min(-(-count // a_page), _MOST_PAGES))
    return [Picture(partial(draw, page=page), reported=True) for page in pages]


def _of_groups(problem: Problem) -> list[Picture]:
    kind = problem.spec
    if kind.cells == "level" and len(data_summary.data_of(problem).columns) == 1:
        return [Picture(profiles.lanes_chart)]
    if kind.cells == "level":
        return _pages(profiles.profile_chart, len(profiles.levels(problem)), profiles.LEVELS_A_PAGE)
    columns = data_summary.telling_columns(problem, _MOST_COLUMNS)
    if kind.needs == "target":
        target = len(data_summary.data_of(problem).columns)
        return [
            Picture(partial(scatter.lines_chart, predictor=line), line, target, reported=True)
            for line in sorted(columns)
        ]
    few = (
        kind.needs == "trials"
        and max(problem.rows_used, problem.model.weight) <= histograms.FEW_SETS
    )
    draw = histograms.coins_chart if few else histograms.histogram_chart
    pairs = [
        Picture(partial(scatter.pair_chart, across=across, up=up), across, up)
        for across, up in map(sorted, combinations(columns, 2))
    ]
    singles = [Picture(partial(draw, line=line), line, reported=True) for line in columns]
    maps = [Picture(landscape_chart, reported=True)] if has_landscape(problem) else []
    return [*pairs, *singles, *maps]


def _of_chain(problem: Problem) -> list[Picture]:
    from emtui.pictures.model import chains

    transitions = Picture(chains.transitions_grid, reported=True)
    if problem.spec.cells == "level":
        symbols = Picture(chains.symbols_grid, reported=True)
        return [*_of_groups(problem), symbols, transitions]
    first, *others = data_summary.telling_columns(problem, _MOST_COLUMNS)
    views = [(first, False)]
    if len(problem.table) > chains.SHORT_SERIES:
        views.append((first, True))
    series = [
        Picture(partial(chains.series_chart, line=line, whole=whole), None, line, whole, whole)
        for line, whole in (*views, *((line, False) for line in others))
    ]
    return [series[0], transitions, *series[1:], *_of_groups(problem)]
