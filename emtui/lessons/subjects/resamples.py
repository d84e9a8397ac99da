"""The experiment repeated with the fit on show as the truth, and each repeat fitted by EM."""

from dataclasses import replace

import numpy as np

from emtui.arrays import Floats
from emtui.engine.climb import Climb
from emtui.lessons.bench import Bench, Findings
from emtui.lessons.subjects.run import pair
from emtui.models.mixture import Mixture
from emtui.pictures.scene import Scene
from emtui.pictures.survey import data_of, grouped
from emtui.views import Chart, Mark, Series

_REPEATS = 20


def _refits(scene: Scene, sets: int, seed: int) -> Floats:
    """Repeats x coins. Each run starts at the truth, so a poor start is never to blame."""
    model, data, truth = grouped(scene.problem), data_of(scene.problem), scene.frame.params
    options = replace(scene.problem.options, tol=1e-3, stop_on="total", max_iter=40)
    rng, fits = np.random.default_rng([seed, sets]), []
    for _ in range(_REPEATS):
        drawn = replace(data, values=model.draw(truth, sets, rng)[0], weights=None)
        climb = Climb(Mixture(model.family, drawn, model.k), truth, options).run()
        fits.append(pair(scene.problem, climb.point.params))
    return np.array(fits)


def findings(bench: Bench) -> Findings:
    scene, sets = bench.scene, int(bench.knobs["sets"])
    fits = _refits(scene, sets, int(bench.knobs["batch"]))
    truth = pair(scene.problem, scene.frame.params)
    facts = {
        "repeats": _REPEATS,
        "miss": float(np.sqrt(np.mean((fits - truth) ** 2))),
        "b_low": float(fits[:, 1].min()),
        "b_high": float(fits[:, 1].max()),
    }

    def scatter() -> Chart:
        points = Series("points", fits[:, 0], fits[:, 1], 0, "one resample's fit", "○")
        marks = (Mark(*truth, "●", "accent", "the truth"),)
        title = f"{_REPEATS} resamples of {sets:,} sets: θA across, θB up"
        # Axes that followed the fits would hide how the cloud shrinks.
        return Chart(title, (points,), marks, (0, 1), (0, 1), "θA")

    return Findings(facts, {"scatter": scatter})
