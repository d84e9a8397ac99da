"""A few numbers and pictures from each of the models that EM goes on to."""

from dataclasses import replace

import numpy as np

from emtui.catalog import HMM, IRT, MIXTURE
from emtui.core.views import Chart, Grid, Series
from emtui.lessons.lesson_input import Facts, Findings, LessonInput
from emtui.pictures.data_summary import data_of, padded
from emtui.pictures.rows.views import RowOrder, rows_view
from emtui.pictures.scene import Scene, point_at


def findings(lesson_input: LessonInput) -> Findings:
    scene = lesson_input.scene
    return {HMM: _chain, MIXTURE: _missing_cells, IRT: _items}[scene.problem.spec.structure](scene)


def _chain(scene: Scene) -> Findings:
    stays, labels = np.diag(scene.frame.params["transitions"]), scene.inference.labels
    assert labels is not None
    moves = point_at(scene.history, max(scene.frame.round - 1, 0)).statistics.moves[0]
    facts = {"a_stays": stays[0], "b_stays": stays[1], "stays": moves[0], "leaves": moves[1]}
    return Findings(facts | {"switches": int((np.diff(labels) != 0).sum())}, {})


def _missing_cells(scene: Scene) -> Findings:
    """Of the column with the most holes, against the last column."""
    data, filled = data_of(scene.problem), scene.inference.filled
    missing = np.isnan(data.values)
    column, complete = int(missing.sum(1).argmax()), ~missing.any(0)
    x, y, holes = data.values[-1], data.values[column], missing[column]
    guesses, hot = y if filled is None else filled[column], x > np.nanmedian(x)
    facts = {
        "missing": int(missing.sum()),
        "incomplete": int((~complete).sum()),
        "column": data.columns[column],
        "mean": float(scene.frame.params["means"][0, column]),
        "dropped_mean": float(y[complete].mean()) if complete.any() else np.nan,
        "hot_fill": guesses[holes & hot].sum() / ((holes & hot).sum() or np.nan),
        "cool_fill": guesses[holes & ~hot].sum() / ((holes & ~hot).sum() or np.nan),
    }

    def incomplete_first() -> Grid:
        return replace(rows_view(scene, RowOrder.LEAST_SURE_FIRST), title="Incomplete rows first")

    def chart() -> Chart:
        series = [Series("points", x, y, 0, "seen")]
        if scene.frame.q_params is not None:
            series.append(Series("points", x[holes], guesses[holes], "accent", "filled in", "?"))
        span = padded((min(np.nanmin(y), np.nanmin(guesses)), np.nanmax(y)), 0.1)
        title = f"{data.columns[column]} by {data.columns[-1]}".capitalize()
        return Chart(title, tuple(series), y_range=span, x_label=data.columns[-1])

    return Findings(facts, {"incomplete": incomplete_first, "holes": chart})


def _items(scene: Scene) -> Findings:
    difficulties, data = scene.frame.params["difficulties"], data_of(scene.problem)
    ability, doubt = (scene.inference.measures[name] for name in ("ability", "ability_sd"))
    facts: Facts = {
        "items": len(data.columns),
        "hardest": data.columns[int(difficulties.argmax())],
        "easiest": data.columns[int(difficulties.argmin())],
        "most": float(difficulties.max()),
        "least": float(difficulties.min()),
        "weakest": float(np.nanmin(ability)),
        "ablest": float(np.nanmax(ability)),
        "doubt": float(np.nanmean(doubt)),
    }

    def abilities() -> Chart:
        right = np.nansum(data.values, 0)
        x = np.unique(right)
        y, spread = (np.array([each[right == at].mean() for at in x]) for each in (ability, doubt))
        series = (
            Series("sticks", x, y + spread, 0, "give or take", base=y - spread),
            Series("points", x, y, "accent", "best guess", "●"),
        )
        spans = (-0.5, len(data.columns) + 0.5), padded((min(y - spread), max(y + spread)), 0.05)
        return Chart("Ability, by answers right", series, (), *spans, "right", whole_x=True)

    return Findings(facts, {"abilities": abilities})
