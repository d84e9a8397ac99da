"""The experiment repeated with the fit on show as the truth, and each repeat fitted by EM."""

from dataclasses import replace

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series, letter
from emtui.engine.em_run import EMRun
from emtui.lessons.lesson_input import Findings, LessonInput
from emtui.lessons.subjects.run import pair
from emtui.models.mixture import Mixture
from emtui.pictures.data_summary import data_of, grouped
from emtui.pictures.memo import once
from emtui.pictures.scene import Scene

_REPEATS, _FEWEST_SETS = 15, 5


@once
def _refits(scene: Scene, sets: int, seed: int) -> Floats:
    """Repeats x coins. Each run starts at the truth, so a poor start is never to blame."""
    model, data, truth = grouped(scene.problem), data_of(scene.problem), scene.frame.params
    options = replace(scene.problem.options, tol=5e-3, stop_on="total", max_iter=40)
    rng, fits = np.random.default_rng([seed, sets]), []
    for _ in range(_REPEATS):
        drawn = replace(data, values=model.draw(truth, sets, rng)[0], weights=None)
        em_run = EMRun(Mixture(model.family, drawn, model.k), truth, options).run()
        fits.append(pair(scene.problem, em_run.point.params))
    return np.array(fits)


def findings(lesson_input: LessonInput) -> Findings:
    scene, sets = lesson_input.scene, int(lesson_input.knobs["sets"])
    truth, batch = pair(scene.problem, scene.frame.params), int(lesson_input.knobs["batch"])
    fits = _refits(scene, sets, batch)

    def miss(sets: int) -> float:
        return float(np.sqrt(np.mean((_refits(scene, sets, batch) - truth) ** 2)))

    facts = {
        "repeats": _REPEATS,
        "miss": miss(sets),
        "shrinkage": miss(_FEWEST_SETS) / (miss(sets) or np.nan),
        "b_low": float(fits[:, 1].min()),
        "b_high": float(fits[:, 1].max()),
    }

    def scatter() -> Chart:
        points = Series("points", fits[:, 0], fits[:, 1], 0, "a fit", "○")
        marks = (Mark(*truth, "●", "accent", "the truth"),)
        title = f"{_REPEATS} resamples of {sets:,} sets"
        # Axes that followed the fits would hide how the cloud shrinks.
        return Chart(title, (points,), marks, (0, 1), (0, 1), "θA", "θB")

    def one_by_one() -> Chart:
        x, series = np.arange(1.0, _REPEATS + 1), []
        for coin, true in enumerate(truth):
            level = np.full(_REPEATS, true)
            series.append(Series("line", x, level, coin, dim=True))
            series.append(Series("sticks", x, fits[:, coin], coin, base=level, dim=True))
            series.append(Series("points", x, fits[:, coin], coin, f"θ{letter(coin)}", "○"))
        return Chart("Each one's miss", tuple(series), (), (0, _REPEATS + 1), (0, 1), "resample")

    return Findings(facts, {"scatter": scatter, "misses": one_by_one})
