"""The words of a lesson's status line, knobs, caption and footer."""

from emtui.lessons.script import course
from emtui.lessons.study import Showing, Study
from emtui.render.lettering import ChartStyle
from emtui.ui import wording
from emtui.ui.contracts import Host
from emtui.ui.state.display import Display
from emtui.ui.widgets.lines import Phrase, Words, fitted, paragraph

# Like a dialog's keys, these are not in the table.
PAGE_KEYS = {"enter": "next_page", "backspace": "previous_page"}

_WIDEST = 100  # cells; longer lines are hard to read
_ARROWS = {"left": "←", "right": "→"}
_RUN_KEYS = {"step": 4, "round": 7, "back": 7, "finish": 8, "restart": 10, "draw": 12}


def status(study: Study, display: Display, width: int, style: ChartStyle) -> Words:
    lesson = study.lesson
    parts = [
        (6, [Phrase(f"Lesson {lesson.number} of {len(course())}", "faint", action="lessons")]),
        (0, [Phrase(lesson.title.partition(":")[0], "accent", True)]),
        (0, [Phrase(f"page {study.index + 1}/{len(lesson.pages)}", "faint")]),
    ]
    if lesson.steps and display.scene is not None:
        parts += wording.run_parts(display.scene)[1 if display.scene.frame.round else -1 :]
    if display.busy:
        parts.append((0, [Phrase(f"{display.busy}…", "accent", True)]))
    return fitted(parts, width, style)


def knobs(ui: Host, showing: Showing, width: int) -> Words:
    parts = []
    for knob, value in showing.dials:
        chosen = knob is showing.study.knob
        words = [Phrase(f"{knob.label} ", "main" if chosen else "faint")]
        words.append(Phrase(f" {value} ", "accent", True, True) if chosen else Phrase(value))
        parts.append((0 if chosen else 2, words))

    def keys(label: str, *actions: str) -> Words:
        return wording.hint(" ".join(map(ui.keymap.first, actions)), label, actions[-1])

    if showing.dials:
        choose = [(2, keys("choose", "down", "up"))] if len(parts) > 1 else []
        parts += [(1, keys("change", "left", "right")), *choose, (3, keys("type", "edit"))]
    return fitted(parts, width, ui.chart_style)


def caption(ui: Host, showing: Showing, beside: bool, width: int, rows: int) -> list[Words]:
    """What the page says, what it makes of the student's run, and always last, the next key.

    Without rows for all three, the first shows until the task is done, and then the second.
    """
    words, keymap, style, width = showing.caption, ui.keymap, ui.chart_style, min(width, _WIDEST)
    said = paragraph(words.say, width, style)
    comment = paragraph(wording.reworded(words.comment), width, style, "bound")
    if words.done:
        key, action, purpose = "enter", "next_page", _onward(showing.study)
    else:
        action, purpose = words.press, f"to {words.ask}."
        key = keymap.first(action) or f"{keymap.first('palette')} and choose {action}"
        if action in _ARROWS and action in keymap.keys[action]:
            key += f" or {_ARROWS[action]}"
        if beside and action in _ARROWS:  # the pane would take that key
            key, action = f"{keymap.first('stop')}, then {key},", "stop"
    prompt = paragraph(f"▸ Press {key} {purpose}", width, style, "accent")
    lines = said + comment
    if len(lines) + len(prompt) > rows:
        lines = comment if words.done else said
    return lines + [[line[0]._replace(bold=True, action=action)] for line in prompt]


def _onward(study: Study) -> str:
    if study.index + 1 < len(study.lesson.pages):
        return "to go on."
    following = study.lesson.following
    return f"for the next lesson: {following.title}." if following else "for the list of lessons."


def footer(ui: Host, study: Study, beside: bool, cramped: bool, width: int) -> Words:
    keymap, working = ui.keymap, ui.latest.busy or ui.latest.playing
    parts = [
        (0, wording.hint("enter", "next", "next_page")),
        (1, wording.hint("backspace", "previous", "previous_page")),
        (0, wording.offer(keymap, "stop", "stop" if working else "close" if beside else "leave")),
    ]
    if study.lesson.steps:
        parts += [(rank, wording.offer(keymap, name)) for name, rank in _RUN_KEYS.items()]
    if study.page.example:
        parts.append((9, wording.offer(keymap, "pane_data")))
    ranks = {"zoom": 13, "style": 11, "lessons": 3, "help": 5, "quit": 8}
    if cramped:
        del ranks["zoom"]
        parts.append((0, wording.offer(keymap, "zoom", "other figure")))
    parts += [(rank, wording.offer(keymap, name)) for name, rank in ranks.items()]
    return fitted([part for part in parts if part[1]], width, ui.chart_style)
