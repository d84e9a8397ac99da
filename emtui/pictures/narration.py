"""One line on what a half-step did, in its own numbers. The point comes in the first 78 cells."""

import numpy as np

from emtui.core.text import counted
from emtui.engine.spaces import Real
from emtui.options import spelled
from emtui.pictures.parameters import blocks_in_order, entry_at, shown_block
from emtui.pictures.scene import Scene
from emtui.pictures.structures import depiction_of
from emtui.pictures.words import amount, moved, score_text
from emtui.problem.criteria import as_shown

_ROOM = 78


def narration(scene: Scene, step_key: str = "space") -> str:
    problem, frame, depiction = scene.problem, scene.frame, depiction_of(scene.problem)
    name, score = problem.model.score_name, score_text(as_shown(problem, frame.score))
    if frame.stop:
        return _stop(scene, f"{name} {score}")
    if frame.step == "M":
        return _m_step(scene)
    rows = counted(problem.rows_used, problem.spec.structure.row_noun)
    task, did = (words.format(rows=rows) for words in depiction.e_step(problem))
    if frame.step == "E":
        return f"E: {did}{depiction.e_result(scene)}"
    return f"Press {step_key} to {task} (an E step). Now {name} is {score}."


def _m_step(scene: Scene) -> str:
    frame = scene.frame
    if frame.jumped:
        point = f"A SQUAREM jump: log L rose {amount(frame.gain)}."
        rest = " It leapt along the path of the last rounds, past the bound's peak."
    else:
        rise = (frame.elbo or 0.0) - scene.history[frame.index - 1].score
        point, rest = depiction_of(scene.problem).m_result(scene, rise)
    moves = _moves(scene) or ["nothing moved"]
    for count in range(len(moves), 0, -1):
        if len(line := f"M: {', '.join(moves[:count])}. {point}") <= _ROOM:
            return line + rest + "".join(f" Also {move}." for move in moves[count:])
    return f"M: {point} {', '.join(moves)}.{rest}"


def _moves(scene: Scene) -> list[str]:
    """In the first block that moved, the furthest number of each of two groups or items."""
    problem, new, old = scene.problem, scene.frame.params, scene.history.params(scene.moves - 1)
    # An intercept may lie far from the data, so a slope says more.
    for block in sorted(blocks_in_order(problem), key=lambda each: each.role == "intercept"):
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
            shared = block.is_shared(problem.model.k)
            labels = {at: entry_at(block, at, shared).label for at in places}
            return [f"{labels[at]} {moved(before.item(at), after.item(at))}" for at in places]
    return []


def _stop(scene: Scene, reached: str) -> str:
    frame, options = scene.frame, scene.history.em_run.options
    if frame.step == "start":
        return f"Stopped at the start, {reached}: max_iter is 0. Raise it to step."
    if frame.stop == "fell":
        return f"Round {frame.round:,} would have made the fit worse, so it stopped at {reached}."
    what = {"total": "gain", "mean": "gain per row", "params": "largest change"}[options.stop_on]
    change, tol = f"{what} {amount(frame.change)}", f"tol {spelled(options.tol)}"
    if frame.stop == "converged":
        return f"Converged in round {frame.round:,}: {change} < {tol}, at {reached}."
    when = f"in round {frame.round:,} at {reached}"
    return f"Stopped by max_iter {when}, with {change} against {tol}."
