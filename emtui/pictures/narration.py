"""What a half-step did, in words and then numbers. The point comes in the first 78 cells."""

import numpy as np

from emtui.core.text import counted
from emtui.engine.model import SAME_PEAK
from emtui.engine.search.search import Search
from emtui.engine.spaces import Real
from emtui.pictures.bound.terms import NOISE
from emtui.pictures.parameters import blocks_in_order, entry_at, shown_block
from emtui.pictures.scene import Scene
from emtui.pictures.story import nouns_of
from emtui.pictures.structures import depiction_of
from emtui.pictures.words import amount, moved, score_text
from emtui.problem.criteria import as_shown

_ROOM = 78


def narration(scene: Scene, step_key: str = "space", row: int = 0) -> str:
    """An E step is told by what it did to the table's row `row`."""
    problem, frame, depiction = scene.problem, scene.frame, depiction_of(scene.problem)
    name, score = problem.model.score_name, score_text(as_shown(problem, frame.score))
    if frame.stop:
        return _stop(scene, f"{name} {score}")
    if frame.step == "M":
        return _m_step(scene)
    rows = counted(problem.rows_used, nouns_of(problem).row)
    task, did = (words.replace("{rows}", rows) for words in depiction.e_step(problem))
    if frame.step == "start":
        return f"Press {step_key} to {task} (an E step). The start's score, {name}, is {score}."
    row, weights = min(max(row, 0), len(problem.table) - 1), problem.data.weights
    told = depiction.e_row(scene, row) if weights is None or weights[row] else ""
    return f"E: {told or f'{did[:1].upper()}{did[1:]}.'} {depiction.e_result(scene)}".strip()


def lower_peak(scene: Scene, search: Search | None) -> str:
    """For a run that converged below the best that a search found; otherwise empty."""
    if search is None or scene.frame.stop != "converged":
        return ""
    model, best = scene.problem.model, search.best.score
    if (short := best - scene.frame.score) <= SAME_PEAK * model.unit(best):
        return ""
    here, there = (score_text(as_shown(scene.problem, x)) for x in (scene.frame.score, best))
    return (
        f"Converged, but on a lower peak: {amount(short)} worse than the best start's. "
        f"Here {model.score_name} is {here}, and there {there}."
    )


def _m_step(scene: Scene) -> str:
    frame, depiction = scene.frame, depiction_of(scene.problem)
    if frame.jumped:
        did = "A jump along the last rounds' path"
        result = f"log L rose {amount(frame.gain)}. Such jumps (SQUAREM) ignore the bound's peak."
    else:
        alone = scene.problem.model.classes < 2
        did = "The parameters are refitted" if alone else depiction.m_step
        did = did.format(group=nouns_of(scene.problem).group)
        rise = (frame.elbo or 0.0) - (scene.history[frame.index - 1].elbo or 0.0)
        result = depiction.m_result(scene, rise if abs(rise) > NOISE * abs(frame.score) else 0.0)
    moves = _moves(scene) or ["nothing moved"]
    both = f"M: {did}: {', '.join(moves)}."
    return f"{both if len(both) <= _ROOM else f'M: {did}: {moves[0]}.'} {result}"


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
    frame, em_run = scene.frame, scene.history.em_run
    if frame.step == "start":
        return f"Stopped at the start, {reached}: the limit on rounds (max_iter) is 0."
    if frame.stop == "fell":
        when = em_run.fall.round if em_run.fall else frame.round
        worse = "would have made" if scene.problem.model.trusted else "made"
        return f"Round {when:,} {worse} the fit worse, which EM cannot do. It ends at {reached}."
    what = {
        "total": "gained {}",
        "mean": "gained {} a row",
        "params": "moved a parameter {} at most",
    }[em_run.options.stop_on]
    last = f"Round {frame.round:,} {what.format(amount(frame.change))}, and ends at {reached}."
    if frame.stop == "converged":
        return f"Converged: the fit has all but stopped changing. {last}"
    return f"Stopped at the limit on rounds (max_iter). {last}"
