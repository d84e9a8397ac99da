"""Each parameter at the start and now, with what it is in words, and the truth if it is known."""

from functools import lru_cache

from emtui.core.text import number
from emtui.core.views import Cell, Grid, Heading, Row, Tone, letter
from emtui.engine.params import GROUPS, Block
from emtui.pictures.parameters import Entry, block_named, entries, value_of
from emtui.pictures.scene import Scene
from emtui.pictures.truth import Truth, matched_truth
from emtui.pictures.words import scientific

_PLAINER = {"P": "chance", "P(first)": "chance first", "P(next)": "chance next", "weight": "share"}
_HELD = "Held values stay at their start."


def _short(value: float) -> str:
    """About six characters, so that the labels keep their room."""
    if 0 < abs(value) < 0.1:
        return f"{value:.3f}" if abs(value) >= 0.01 else scientific(value)
    return number(value, 4 if 1 <= abs(value) < 1e9 else 3)


def _meaning(block: Block, entry: Entry) -> str:
    if block.label == "covariance" and len({*entry.at[1:]}) == 1:
        return "variance"
    words = _PLAINER.get(block.label, block.label or block.name)
    return "" if words == block.symbol else words.replace("_", " ")


def _tone(block: Block, entry: Entry, k: int) -> Tone:
    owned = block.axes[:1] == (GROUPS,) and k > 1 and not block.is_shared(k)
    return entry.at[0] if owned else "main"


def _matches(truth: Truth | None) -> tuple[str, ...]:
    moved = [(at, true) for at, true in enumerate(truth.order if truth else ()) if at != true]
    pairs = ", ".join(f"{letter(at)} is the true {letter(true)}" for at, true in moved)
    return (f"Fitted {pairs}.",) if moved else ()


@lru_cache(1)
def parameters_grid(scene: Scene) -> Grid:
    problem, frame, start = scene.problem, scene.frame, scene.history.params(0)
    listed, truth = entries(problem), matched_truth(scene)

    def row(entry: Entry) -> Row:
        block, held = block_named(problem, entry.block), entry.block in problem.options.fix
        first, now = (value_of(problem, params, entry) for params in (start, frame.params))
        cells: list[str | Cell] = [
            Cell(entry.label, _tone(block, entry, problem.k)),
            Cell(_meaning(block, entry), "faint"),
            Cell(_short(first), "faint"),
            Cell("held", "bound") if held else _short(now),
        ]
        if truth:
            known = entry.block in truth.params
            cells += [
                Cell(_short(value_of(problem, truth.params, entry)) if known else "", "accent")
            ]
        if frame.step == "M" and frame.q_params is not None and not held:
            move = now - value_of(problem, frame.q_params, entry)
            cells.append(Cell("+" * (move > 0) + _short(move), "faint"))
        return cells

    def rows(first: int, stop: int) -> list[Row]:
        return [row(listed[index]) for index in range(first, min(stop, len(listed)))]

    headings = (
        Heading("", "left"),
        Heading("", "left", spare=2),
        Heading("start", spare=bool(truth)),
        Heading("now"),
        *[Heading("true", tone="accent")] * bool(truth),
        Heading("move", spare=3, width=7),
    )
    notes = *_matches(truth), *[_HELD] * bool(problem.options.fix)
    return Grid("Start and parameters", headings, len(listed), rows, notes=notes)
