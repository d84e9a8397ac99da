"""A few numbers from each of the models that EM goes on to."""

from dataclasses import replace

import numpy as np

from emtui.catalog import HMM, IRT, LDA, MIXTURE
from emtui.core.text import listed
from emtui.core.views import Grid
from emtui.lessons.lesson_input import Facts, Findings, LessonInput
from emtui.pictures.data_summary import data_of
from emtui.pictures.parameters import shown_block
from emtui.pictures.rows.views import RowOrder, rows_view
from emtui.pictures.scene import Scene


def findings(lesson_input: LessonInput) -> Findings:
    scene = lesson_input.scene

    def incomplete_first() -> Grid:
        return replace(rows_view(scene, RowOrder.LEAST_SURE_FIRST), title="Incomplete rows first")

    facts = {HMM: _chain, MIXTURE: _missing_cells, LDA: _topics, IRT: _items}
    return Findings(facts[scene.problem.spec.structure](scene), {"incomplete": incomplete_first})


def _chain(scene: Scene) -> Facts:
    stays = np.diag(scene.frame.params["transitions"])
    labels = scene.inference.labels
    assert labels is not None
    return {"a_stays": stays[0], "b_stays": stays[1], "switches": int((np.diff(labels) != 0).sum())}


def _missing_cells(scene: Scene) -> Facts:
    data = data_of(scene.problem)
    missing = np.isnan(data.values)
    column, complete = int(missing.sum(1).argmax()), ~missing.any(0)
    return {
        "missing": int(missing.sum()),
        "incomplete": int((~complete).sum()),
        "column": data.columns[column],
        "mean": float(scene.frame.params["means"][0, column]),
        "dropped_mean": float(data.values[column, complete].mean()) if complete.any() else np.nan,
    }


def _topics(scene: Scene) -> Facts:
    words = scene.problem.levels["words"]
    topics = shown_block(scene.problem, scene.frame.params, "topics")
    a, b = (listed(words[at] for at in np.argsort(-topic)[:3]) for topic in topics[:2])
    return {"words": len(words), "a_words": a, "b_words": b}


def _items(scene: Scene) -> Facts:
    difficulties, items = scene.frame.params["difficulties"], data_of(scene.problem).columns
    measures = scene.inference.measures
    return {
        "items": len(items),
        "hardest": items[int(difficulties.argmax())],
        "easiest": items[int(difficulties.argmin())],
        "most": float(difficulties.max()),
        "least": float(difficulties.min()),
        "weakest": float(np.nanmin(measures["ability"])),
        "ablest": float(np.nanmax(measures["ability"])),
        "doubt": float(np.nanmean(measures["ability_sd"])),
    }
