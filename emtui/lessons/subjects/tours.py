"""A few numbers from each of the models that EM goes on to."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from emtui.core.text import listed
from emtui.core.views import Grid
from emtui.lessons.lesson_input import Facts, Findings, LessonInput
from emtui.pictures.data_summary import data_of
from emtui.pictures.parameters import shown_block
from emtui.pictures.rows.views import rows_view
from emtui.pictures.scene import Scene, whole_inference


def findings(bench: LessonInput) -> Findings:
    scene = bench.scene

    def incomplete_first() -> Grid:
        return replace(rows_view(scene, least_sure_first=True), title="Incomplete rows first")

    facts = _FACTS[scene.problem.spec.structure.name](scene)
    return Findings(facts, {"incomplete": incomplete_first})


def _chain(scene: Scene) -> Facts:
    stays = np.diag(scene.frame.params["transitions"])
    labels = whole_inference(scene.problem, scene.frame.q_params or scene.frame.params).labels
    assert labels is not None
    return {"a_stays": stays[0], "b_stays": stays[1], "switches": int((np.diff(labels) != 0).sum())}


def _holes(scene: Scene) -> Facts:
    data = data_of(scene.problem)
    missing = np.isnan(data.values)
    line, complete = int(missing.sum(1).argmax()), ~missing.any(0)
    return {
        "holes": int(missing.sum()),
        "incomplete": int((~complete).sum()),
        "column": data.columns[line],
        "mean": float(scene.frame.params["means"][0, line]),
        "dropped_mean": float(data.values[line, complete].mean()) if complete.any() else np.nan,
    }


def _topics(scene: Scene) -> Facts:
    words = scene.problem.levels["words"]
    topics = shown_block(scene.problem, scene.frame.params, "topics")
    a, b = (listed(words[at] for at in np.argsort(-topic)[:3]) for topic in topics[:2])
    return {"words": len(words), "a_words": a, "b_words": b}


def _items(scene: Scene) -> Facts:
    problem, frame = scene.problem, scene.frame
    difficulties, items = (
        shown_block(problem, frame.params, "difficulties"),
        data_of(problem).columns,
    )
    measures = whole_inference(problem, frame.q_params or frame.params).measures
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


_FACTS: dict[str, Callable[[Scene], Facts]] = {
    "hmm": _chain,
    "mixture": _holes,
    "lda": _topics,
    "irt": _items,
}
