"""The words of the status line, the narration line and the footer."""

import re
from collections.abc import Sequence

from emtui.core.shapes import shape_named
from emtui.core.text import counted, number
from emtui.core.views import Tone
from emtui.options import spelled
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

# In the order shown, each with its rank: the highest go first on a narrow screen.
_FOOTER = {"step": 1, "round": 4, "back": 2, "play": 5, "finish": 3, "restart": 10, "draw": 8}
_FOOTER |= {"compare": 12, "intervals": 13, "view": 15, "zoom": 11, "examples": 14, "open": 7}
_FOOTER |= {"save": 9, "lessons": 3, "palette": 11, "help": 0, "quit": 6}
_STOPS = {"converged": "converged", "max_iter": "at max_iter", "fell": "fell"}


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
    labels = {"play": "pause" if display.playing else "run"}
    if display.scene is not None:
        labels["step"] = "M step" if display.scene.frame.step == "E" else "E step"
    ranks = {"stop": 0} | _FOOTER if display.busy else _FOOTER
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
    if display.scene is not None:
        parts += run_parts(display.scene)
        which, count = display.starts
        parts.append((6 if count > 1 else 10, _pair("start", f"{which}/{count}")))
    if display.notices:
        warnings = Phrase(f"! {counted(len(display.notices), 'warning')}", "bound", True)
        parts.append((3, [warnings._replace(action="warnings")]))
    stop = display.scene.frame.stop if display.scene else None
    state = "running" if display.playing else _STOPS.get(stop or "", "paused")
    if display.busy:
        parts.append((0, [Phrase(f"{display.busy}…", "accent", True)]))
    elif display.scene is not None:
        parts.append((5, [Phrase(state, "faint" if state == "paused" else "accent")]))
        if display.scene.frame.step == "M":
            parts.append((7, _gain(display.scene)))
        parts += _about_k(keymap, display, display.scene.problem)
    return fitted(parts, width, style)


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


def run_parts(scene: Scene) -> list[tuple[int, Words]]:
    problem, frame = scene.problem, scene.frame
    score = as_shown(problem, frame.score)
    now = Phrase(f"[{frame.step}]", "accent", True)
    e, m = (now if frame.step == half else Phrase(f" {half} ", "faint") for half in "EM")
    return [
        (8, [Phrase(problem.spec.title, "faint")]),
        (1, _pair("round", f"{frame.round:,}")),
        (2, [e, Phrase("▸", "faint"), m]),
        (1, _pair(problem.model.score_name, score_text(score))),
    ]


def _gain(scene: Scene) -> Words:
    options, change = scene.problem.options, scene.frame.change
    what = "change" if options.stop_on == "params" else "gain"
    against = f" {'<' if change < options.tol else '≥'} tol {spelled(options.tol)}"
    return [*_pair(what, number(change, 3)), Phrase(against, "faint")]


def _pair(name: str, value: str) -> Words:
    return [Phrase(f"{name} ", "faint"), Phrase(value, bold=True)]
