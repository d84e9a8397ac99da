"""The words of the status line, the narration line and the footer."""

import re
from collections.abc import Sequence

from emtui.core.shapes import shape_named
from emtui.core.text import counted, number
from emtui.core.views import Tone
from emtui.pictures.scene import Scene
from emtui.pictures.words import score_text
from emtui.problem.candidates import best
from emtui.problem.criteria import as_shown
from emtui.problem.group_count import leaves_k_open
from emtui.problem.problem import Problem
from emtui.render.lettering import ChartStyle, cut
from emtui.ui.contracts import Host
from emtui.ui.keymap import KEYS, Keymap
from emtui.ui.state.display import Display
from emtui.ui.state.explorer import Remark
from emtui.ui.widgets.lines import Phrase, Words, fitted, paragraph, width_of

# The footer's actions in the order shown, each with its rank: the highest go first when narrow.
_ALWAYS = {"examples": 2, "lessons": 2, "open": 7, "palette": 9, "help": 0, "quit": 3}
_AT_THE_START = {"step": 1, "round": 5, "play": 6, "finish": 2, "draw": 8}
_ON_THE_WAY = {"step": 1, "round": 4, "back": 2, "play": 6, "finish": 2, "restart": 8}
_AT_THE_END = {"back": 3, "restart": 2, "draw": 5, "compare": 6, "intervals": 6, "save": 2}
_WITHOUT_A_RUN = {"add": 1, "model": 4, "undo": 3, "save": 5}
_STOPS = {"converged": "converged", "max_iter": "out of rounds", "fell": "fell"}
_HALVES = {"start": "a first guess", "E": "guessed what is hidden", "M": "refitted"}
_SCORES = {"log L": "log-likelihood"}
_ROOMY = 110  # columns, for the score's name in full beside any news


def hint(keys: str, label: str, action: str = "") -> Words:
    key = Phrase(keys, "accent", True, action=action)
    return [key, Phrase(f" {label}", "faint", action=action)]


def offer(keymap: Keymap, action: str, label: str = "") -> Words:
    key = keymap.first(action)
    return hint(key, label or KEYS[action].label, action) if key else []


def hints(pairs: Sequence[tuple[str, str]], width: int, style: ChartStyle) -> Words:
    """Keys that belong to a field or a dialog, and so are not in the table."""
    return fitted([*enumerate(hint(*pair) for pair in pairs)], width, style)


def reworded(text: str) -> str:
    """A message written for the command, with its flags as the settings of those names."""
    text = text.replace("; --model picks another", "")
    return re.sub(r"(?<![\w-])--([a-z][a-z-]+)", lambda flag: flag[1].replace("-", "_"), text)


def footer(keymap: Keymap, display: Display, width: int, style: ChartStyle) -> Words:
    labels, ranks = {"play": "pause" if display.playing else "run"}, _WITHOUT_A_RUN
    if display.scene is not None:
        frame = display.scene.frame
        labels["step"] = "M step" if frame.step == "E" else "E step"
        ranks = _AT_THE_END if frame.stop else _ON_THE_WAY if frame.index else _AT_THE_START
    if display.busy or display.playing:
        ranks = {"stop": 0} | ranks if display.busy else ranks | {"play": 0}
    return _offers(keymap, ranks | _ALWAYS, labels, width, style)


def more(ui: Host, hidden: Sequence[str], can_close: bool, zoomed: bool, width: int) -> Words:
    """The panes that are out of sight, and what can be done with the one in hand."""
    ranks = {action: 1 if action in ("pane_bound", "formula") else 3 for action in hidden}
    ranks |= {"view": 2, "zoom": 2} | ({"close": 2} if can_close else {})
    return _offers(ui.keymap, ranks, {"zoom": "unzoom"} if zoomed else {}, width, ui.chart_style)


def _offers(
    keymap: Keymap, ranks: dict[str, int], labels: dict[str, str], width: int, style: ChartStyle
) -> Words:
    parts = [(rank, offer(keymap, name, labels.get(name, ""))) for name, rank in ranks.items()]
    return fitted([part for part in parts if part[1]], width, style)


def narration(ui: Host, remark: Remark, width: int, height: int) -> list[Words]:
    """As much as fits, and after it the keys that it offers."""
    style = ui.chart_style
    tone: Tone = "bound" if remark.warns else "main"
    lines = paragraph(reworded(remark.text), width, style, tone) or [[]]
    offers = [offer(ui.keymap, action) for action in remark.actions]
    keys = fitted([*enumerate(offers)], width, style)
    if len(lines) < height and width_of([*lines[-1], Phrase("  "), *keys], style) > width:
        return [*lines, keys]
    *above, _ = lines[: max(height, 1)]
    rest = " ".join(phrase.text for line in lines[len(above) :] for phrase in line)
    if width_of([Phrase(rest), Phrase("  "), *keys], style) > width:
        keys = list(offers[0]) if offers and width > 40 else []
    room = width - (width_of(keys, style) + 2 if keys else 0)
    return [*above, [Phrase(cut(rest, room, style), tone), Phrase("  "), *keys]]


def status(keymap: Keymap, display: Display, width: int, style: ChartStyle) -> Words:
    name = cut(display.setup.table.name, 24, style) + "*" * display.unsaved
    parts = [(9, [Phrase("emtui", "accent", True)]), (4, [Phrase(name, bold=True)])]
    on_k = _about_k(keymap, display, display.scene.problem) if display.scene else []
    if display.scene is not None:
        parts += run_parts(display.scene, width >= _ROOMY or not (on_k or display.notices))
        which, count = display.starts
        parts += [(6, _pair("start", f"{which} of {count}"))] * (count > 1)
    if display.notices:
        warnings = Phrase(f"! {counted(len(display.notices), 'warning')}", "bound", True)
        parts.append((3, [warnings._replace(action="warnings")]))
    if display.busy:
        parts.append((0, [Phrase(f"{display.busy}…", "accent", True)]))
    elif display.scene is not None:
        parts.append(_state(display.scene, display))
        parts += on_k
    return fitted(parts, width, style)


def _state(scene: Scene, display: Display) -> tuple[int, Words]:
    frame = scene.frame
    if display.faulty:
        return 2, [Phrase("stopped on a fault", "bound")]
    if display.playing or frame.stop:
        return 4, [Phrase(_STOPS.get(frame.stop or "", "running"), "accent")]
    words = _HALVES[frame.step]
    if frame.step == "M" and frame.gain:
        words += f": {'better' if frame.gain > 0 else 'worse'} by {number(abs(frame.gain), 3)}"
    return 7, [Phrase(words, "faint")]


def _about_k(keymap: Keymap, display: Display, problem: Problem) -> list[tuple[int, Words]]:
    """Where the user gave no k: that it is assumed, and then what BIC makes of it."""
    if (made := display.offer) is None:
        setup = display.setup
        assumed = not setup.options.k and setup.origin.kind != "example" and leaves_k_open(problem)
        return [(4, [Phrase(f"k = {problem.k} assumed", "faint")])] * assumed
    if not made.complete:
        return [(5, [Phrase("comparing k…", "faint")])]
    chosen, noun = best(made.candidates), problem.spec.structure.group_noun
    words = f"BIC prefers {counted(chosen.k, noun)}"
    if chosen.k == 1:
        words = f"One {noun} is enough"
    elif chosen.k == made.counts[-1]:
        words += " or more"
    elif chosen.k == problem.k:
        if shape_named(chosen.covariance) == shape_named(problem.options.covariance):
            return [(5, [Phrase(f"BIC agrees: {counted(chosen.k, noun)}", "faint")])]
        words += f", {chosen.covariance}"
    key = keymap.first("best_k")
    return [(3, [Phrase(f"{words}: press {key}" if key else words, "accent", action="best_k")])]


def run_parts(scene: Scene, in_full: bool = False) -> list[tuple[int, Words]]:
    problem, frame = scene.problem, scene.frame
    name, score = problem.model.score_name, as_shown(problem, frame.score)
    now = Phrase(f"[{frame.step}]", "accent", True)
    e, m = (now if frame.step == half else Phrase(f" {half} ", "faint") for half in "EM")
    return [
        (8, [Phrase(problem.spec.title, "faint")]),
        (1, _pair("round", f"{frame.round:,}")),
        (2, [e, Phrase("▸", "faint"), m]),
        (1, _pair(_SCORES.get(name, name) if in_full else name, score_text(score))),
    ]


def _pair(name: str, value: str) -> Words:
    return [Phrase(f"{name} ", "faint"), Phrase(value, bold=True)]
