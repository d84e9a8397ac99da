"""log P(set) = ELBO + gap, for one set of flips, with q set by hand or by the E step."""

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Chart, Mark, Series
from emtui.engine.spaces import log
from emtui.lessons.lesson_input import Findings, LessonInput
from emtui.lessons.subjects.bayes import chosen_set
from emtui.pictures.bound.terms import gap_bar
from emtui.pictures.data_summary import padded
from emtui.pictures.model.handle_ids import handle_id
from emtui.pictures.scene import inferred

_QS = np.linspace(0, 1, 201)


def _mean_log_ratio(q: Floats | float, of: Floats) -> Floats:
    """Σ over the two coins of q log(of / q)."""
    return q * (log(of[0]) - log(np.asarray(q))) + (1 - q) * (log(of[1]) - log(np.asarray(1 - q)))


def findings(lesson_input: LessonInput) -> Findings:
    problem, frame = lesson_input.scene.problem, lesson_input.scene.frame
    chosen, q = chosen_set(lesson_input, frame.params), lesson_input.knobs["q"]
    if frame.q_params is not None:
        q = float(inferred(problem, frame.q_params, np.array([chosen.row])).responsibilities[0, 0])
    joint, total = chosen.joint, chosen.joint.sum()
    log_p, elbo = float(np.log(total)), float(_mean_log_ratio(q, joint))
    kl = max(0.0, -float(_mean_log_ratio(q, joint / total)))
    facts = {"set": chosen.row + 1, "q": round(q, 3), "posterior": joint[0] / total}
    facts |= {"log_p": log_p, "set_elbo": elbo, "set_kl": kl, "q_b": 1 - q}
    facts |= {"a_a": joint[0], "a_b": joint[1], "posterior_b": joint[1] / total}
    restricted = problem.options.e_step == "hard"

    def by_q() -> Chart:
        curve = _mean_log_ratio(_QS, joint)
        level = np.full(len(_QS), log_p)
        series = [
            Series("area", _QS, level, "accent", base=curve),
            Series("line", _QS, curve, "bound", "ELBO"),
            Series("line", _QS, level, "main", "log L"),
        ]
        marks = [Mark(end, curve[-end], "○", "bound", "allowed") for end in (0, 1) if restricted]
        if frame.q_params is not None or not restricted:
            size = "?" if "set_kl" in lesson_input.hidden else f"{kl:.3f}"
            series.insert(1, gap_bar(q, elbo, log_p))
            marks.append(Mark(q, elbo, "●", "accent", f"q, gap {size}", handle_id("knob", "q")))
        low = float(curve.min())
        y_range = low - 0.05 * (log_p - low), log_p
        title = f"Set {chosen.row + 1} ({chosen.heads:g} of {chosen.flips:g}): the bound by q"
        return Chart(title, tuple(series), tuple(marks), (-0.02, 1.02), y_range, "q")

    def chord() -> Chart:
        ends = joint / np.array([q, 1 - q]).clip(1e-3)
        at = np.geomspace(min(ends.min(), total / 3) * 0.8, max(ends.max(), 2 * total) * 1.1, 200)
        series = (
            gap_bar(total, elbo, log_p),
            Series("line", ends, np.log(ends), "bound", "chord"),
            Series("line", at, np.log(at), "main", "log"),
        )
        marks = (
            *(Mark(end, np.log(end), "AB"[coin], coin) for coin, end in enumerate(ends)),
            Mark(total, elbo, "●", "accent", "ELBO"),
        )
        return Chart(
            "Jensen's chord",
            series,
            marks,
            None,
            padded((np.log(at[0]), np.log(at[-1])), 0.05),
            "a / q",
        )

    return Findings(facts, {"by_q": by_q, "chord": chord})
