"""One line on what a half-step did, in its own numbers. The point comes in the first 78 cells."""

import numpy as np

from emtui.core.data import Data
from emtui.core.text import counted
from emtui.engine.spaces import Real
from emtui.options import spelled
from emtui.pictures.bound.terms import gap_of, is_inertia
from emtui.pictures.parameters import blocks_in_order, entry_at, is_shared, shown_block
from emtui.pictures.scene import Scene
from emtui.pictures.words import amount, group_noun, moved, row_noun, score_text, signed
from emtui.problem.criteria import as_shown
from emtui.problem.problem import Problem

_ROOM = 78
_RESTRICTIONS = {
    "hard": "allows only shares of 0 and 1",
    "mean-field": "takes steps as independent",
}


def narration(scene: Scene) -> str:
    if scene.frame.stop:
        return _stop(scene)
    return {"start": _start, "E": _e_step, "M": _m_step}[scene.frame.step](scene)


def _score(scene: Scene) -> str:
    return score_text(as_shown(scene.problem, scene.frame.score))


def _rows(scene: Scene) -> str:
    return counted(scene.problem.rows_used, row_noun(scene.problem))


def _fills_in(problem: Problem) -> bool:
    """With one group there is nothing to share out, and all that is hidden is the missing cells."""
    return problem.model.k == 1 and isinstance(problem.data, Data) and problem.data.has_missing


def _start(scene: Scene) -> str:
    problem, rows = scene.problem, _rows(scene)
    if problem.spec.structure.name == "irt":
        task = "estimate each row's ability"
    elif problem.spec.structure.name == "kmeans":
        task = "find each row's nearest centre"
    elif problem.k == 1:
        task = "fill in the missing cells" if _fills_in(problem) else f"take in {rows}"
    else:
        task = f"share {rows} among {counted(problem.k, group_noun(problem))}"
    return f"Press space to {task} (an E step). Now {problem.model.score_name} is {_score(scene)}."


def _e_step(scene: Scene) -> str:
    problem, frame, rows, score = scene.problem, scene.frame, _rows(scene), _score(scene)
    before, again = scene.history[frame.index - 1], frame.round > 1
    if is_inertia(problem.model):
        saved = f", saving {amount(gap_of(before))}" if again else ""
        return f"E: {rows} went to the nearest centre{saved}. Inertia is {score}."
    did = "missing cells filled in" if _fills_in(problem) else f"{rows} shared out"
    if problem.spec.structure.name == "irt":
        did = f"abilities of {rows} found"
    if frame.log_likelihood is None:
        lift = "is" if before.elbo is None else f"rose {amount(frame.score - before.elbo)} to"
        return f"E: {did}. The bound {lift} {score}. With no exact log L, the gap is unknown."
    gap = (f"{amount(gap_of(before))}→" if again else "") + amount(gap_of(frame))
    if problem.model.exact or not gap_of(frame):
        return f"E: {did}. Gap {gap}: the bound touches log L at {score}."
    why = _RESTRICTIONS[problem.options.e_step]
    return f"E: {did}. Gap {gap} stays open, as this E step {why}. The bound is {score}."


def _m_step(scene: Scene) -> str:
    frame, model = scene.frame, scene.problem.model
    rise, gap = (frame.elbo or 0.0) - scene.history[frame.index - 1].score, amount(gap_of(frame))
    if frame.jumped:
        point = f"A SQUAREM jump: log L rose {amount(frame.gain)}."
        rest = " It leapt along the path of the last rounds, past the bound's peak."
    elif is_inertia(model):
        point = f"Inertia fell {amount(rise)}."
        rest = f" Each centre moved to its rows' mean; regrouping will save {gap}."
    elif model.exact:
        point, rest = f"log L {signed(frame.gain)} = bound {amount(rise)} + gap {gap}.", ""
    else:
        point = f"The bound rose {amount(rise)}."
        rest = "" if frame.log_likelihood is None else f" It lies {gap} under log L."
        rest += f" The next E step adds {amount(max(frame.gain - rise, 0))}."
    moves = _moves(scene) or ["nothing moved"]
    for count in range(len(moves), 0, -1):
        if len(line := f"M: {', '.join(moves[:count])}. {point}") <= _ROOM:
            return line + rest + "".join(f" Also {move}." for move in moves[count:])
    return f"M: {point} {', '.join(moves)}.{rest}"


def _moves(scene: Scene) -> list[str]:
    """In the first block that moved, the furthest number of each of two groups or items."""
    problem, new, old = scene.problem, scene.frame.params, scene.history.params(scene.moves - 1)
    # An intercept may lie far from the data, so a slope says more.
    for block in sorted(blocks_in_order(problem), key=lambda each: each.name == "intercepts"):
        before, after = (shown_block(problem, params, block.name) for params in (old, new))
        sizes = np.abs(after - before) * block.space.listed(after.shape)
        if isinstance(block.space, Real):
            sizes = sizes / block.space.scale
        furthest = sizes.reshape(len(sizes), -1).max(1)
        places = [
            (owner, *map(int, np.unravel_index(sizes[owner].argmax(), sizes.shape[1:])))
            for owner in sorted(np.argsort(-furthest, kind="stable")[:2].tolist())
            if furthest[owner] > 0
        ]
        if places:
            shared = is_shared(block, problem.model.k)
            return [
                f"{entry_at(block, at, shared).label} {moved(before.item(at), after.item(at))}"
                for at in places
            ]
    return []


def _stop(scene: Scene) -> str:
    frame, options = scene.frame, scene.history.em_run.options
    reached = f"{scene.problem.model.score_name} {_score(scene)}"
    if frame.step == "start":
        return f"Stopped at the start, {reached}: max_iter is 0. Raise it to step."
    if frame.stop == "fell":
        return f"Round {frame.round:,} would have made the fit worse, so it stopped at {reached}."
    what = {"total": "gain", "mean": "gain per row", "params": "largest change"}[options.stop_on]
    change, tol = f"{what} {amount(frame.change)}", f"tol {spelled(options.tol)}"
    if frame.stop == "converged":
        return f"Converged in round {frame.round:,}: {change} < {tol}, at {reached}."
    return (
        f"Stopped by max_iter in round {frame.round:,} at {reached}, with {change} against {tol}."
    )
