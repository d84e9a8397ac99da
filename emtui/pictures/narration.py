"""One line on what a half-step did, in its own numbers. The point comes in the first 78 cells."""

import numpy as np

from emtui.engine.spaces import Real
from emtui.models.criteria import as_shown
from emtui.options import spelled
from emtui.pictures.bound_terms import gap_of, is_inertia
from emtui.pictures.parameters import blocks_in_order, entry_at, shown_block
from emtui.pictures.scene import Scene
from emtui.pictures.words import amount, group_noun, moved, row_noun, score_text, signed
from emtui.text import counted

_ROOM = 78


def narration(scene: Scene) -> str:
    if scene.frame.stop:
        return _stop(scene)
    return {"start": _start, "E": _e_step, "M": _m_step}[scene.frame.step](scene)


def _score(scene: Scene) -> str:
    return score_text(as_shown(scene.problem, scene.frame.score))


def _rows(scene: Scene) -> str:
    return counted(scene.problem.rows_used, row_noun(scene.problem))


def _start(scene: Scene) -> str:
    problem, rows = scene.problem, _rows(scene)
    if problem.kind.structure == "irt":
        task = "estimates each row's ability"
    elif problem.kind.structure == "kmeans":
        task = "finds each row's nearest centre"
    elif problem.k == 1:
        holes = getattr(problem.data, "has_holes", False)
        task = "fills in the missing cells" if holes else f"takes in {rows}"
    else:
        task = f"shares {rows} among {counted(problem.k, group_noun(problem))}"
    return f"Start: {problem.model.score_name} {_score(scene)}. Space {task} (E); again, it refits (M)."


def _e_step(scene: Scene) -> str:
    problem, frame, rows, score = scene.problem, scene.frame, _rows(scene), _score(scene)
    before, again = scene.history[frame.index - 1], frame.round > 1
    if is_inertia(problem.model):
        saved = f", saving {amount(gap_of(before))}" if again else ""
        return f"E: {rows} went to the nearest centre{saved}. Inertia is {score}."
    did = f"{rows} shared out{' again' * again}"
    if problem.kind.structure == "irt":
        did = f"{problem.rows_used:,} abilities estimated"
    elif problem.k == 1 and getattr(problem.data, "has_holes", False):
        did = f"missing cells filled in{' again' * again}"
    if frame.log_likelihood is None:
        lift = signed(frame.score - before.elbo) if before.elbo is not None else ""
        return f"E: {did}. Bound {lift + ' to' if lift else 'at'} {score}. With no exact log L, the gap is unknown."
    gap = (f"{amount(gap_of(before))}→" if again else "") + amount(gap_of(frame))
    if gap_of(frame):
        why = (
            "gives each row to one group"
            if problem.options.e_step == "hard"
            else "treats steps as independent"
        )
        return f"E: {did}. Gap {gap} stays open: this E step {why}, so the bound ({score}) cannot touch log L."
    return f"E: {did}. Gap {gap}: the bound touches log L at {score}."


def _m_step(scene: Scene) -> str:
    frame, model = scene.frame, scene.problem.model
    before = scene.history[frame.index - 1]
    rise = (frame.elbo or 0.0) - before.score
    if frame.jumped:
        point = f"A SQUAREM jump: log L rose {amount(frame.gain)}."
        rest = " It leapt along the path of the last rounds, past the bound's peak."
    elif is_inertia(model):
        point = f"Inertia fell {amount(rise)}."
        rest = (
            f" Each centre moved to its rows' mean; regrouping will save {amount(gap_of(frame))}."
        )
    elif not model.exact:
        point = f"The bound rose {amount(rise)}."
        rest = f" The next E step adds {amount(max(frame.gain - rise, 0))}."
        if frame.log_likelihood is not None:
            rest = f" It lies {amount(gap_of(frame))} under log L.{rest}"
    else:
        point = f"log L {signed(frame.gain)}"
        rest = f": the bound rose {amount(rise)} and the gap opened {amount(gap_of(frame))}."
    moves = _moves(scene)
    while len(line := f"M: {', '.join(moves) or 'nothing moved'}. {point}") > _ROOM and moves:
        moves.pop()
        if not moves:
            return f"M: {point}{rest}"
    return line + rest


def _moves(scene: Scene) -> list[str]:
    """The two numbers that went furthest, in the first block that moved."""
    problem, new, old = scene.problem, scene.frame.params, scene.history.params(scene.moves - 1)
    for block in blocks_in_order(problem):
        before, after = (shown_block(problem, params, block.name) for params in (old, new))
        sizes = np.abs(after - before) * block.space.listed(after.shape)
        if isinstance(block.space, Real):
            sizes = sizes / block.space.scale
        furthest = np.sort(np.argpartition(-sizes, min(1, sizes.size - 1), axis=None)[:2])
        places = [np.unravel_index(flat, sizes.shape) for flat in furthest if sizes.flat[flat] > 0]
        if places:
            return [f"{entry_at(block, at).label} {moved(before[at], after[at])}" for at in places]
    return []


def _stop(scene: Scene) -> str:
    frame, options = scene.frame, scene.history.climb.options
    reached = f"{scene.problem.model.score_name} {_score(scene)}"
    if frame.step == "start":
        return f"Stopped at the start, {reached}: max_iter is 0. Raise it to step."
    what = {"total": "gain", "mean": "gain per row", "params": "largest change"}[options.stop_on]
    change, tol = f"{what} {amount(frame.change)}", f"tol {spelled(options.tol)}"
    if frame.stop == "converged":
        return f"Converged in round {frame.round:,}: {change} < {tol}, at {reached}."
    return (
        f"Stopped by max_iter in round {frame.round:,} at {reached}, with {change} against {tol}."
    )
