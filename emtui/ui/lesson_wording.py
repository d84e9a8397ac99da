"""The words of a lesson's status line, knobs, caption and footer."""

from functools import lru_cache

from emtui.lessons.script import course
from emtui.lessons.study import Showing, Study
from emtui.render.lettering import ChartStyle
from emtui.ui import wording
from emtui.ui.contracts import Host
from emtui.ui.keymap import Keymap
from emtui.ui.state.display import Display
from emtui.ui.widgets.lesson_question import SKIP_KEY, QuestionForm
from emtui.ui.widgets.lines import Phrase, Words, fitted, paragraph

# Like a dialog's keys, these are not in the table.
PAGE_KEYS = {"enter": "next_page", "backspace": "previous_page"}

_WIDEST = 100  # cells; longer lines are hard to read
_FEW_ROWS = 14  # too few to part paragraphs with blank lines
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


def knobs(ui: Host, showing: Showing, width: int, stacked: bool) -> list[Words]:
    """On one line, or `stacked` on a line each."""
    parts = []
    for knob, value in showing.dials:
        chosen = knob is showing.study.knob
        words = [Phrase(f"{knob.label} ", "main" if chosen else "faint")]
        words.append(Phrase(f" {value} ", "accent", True, True) if chosen else Phrase(value))
        parts.append((0 if chosen else 2, words))

    def keys(label: str, *actions: str) -> Words:
        return wording.hint(" ".join(map(ui.keymap.first, actions)), label, actions[-1])

    if not parts:
        return []
    choose = [(2, keys("choose", "down", "up"))] if len(parts) > 1 else []
    hints = [(1, keys("change", "left", "right")), *choose, (3, keys("type", "edit"))]
    if stacked:
        return [*(words for _, words in parts), fitted(hints, width, ui.chart_style)]
    return [fitted(parts + hints, width, ui.chart_style)]


def caption(
    ui: Host,
    showing: Showing,
    form: QuestionForm | None,
    beside: bool,
    working: bool,
    width: int,
    rows: int,
) -> list[Words]:
    """What the page says or asks, what it makes of the student's work, and last, the next key.

    Without rows for them all, those that matter least at the moment are left out.
    """
    words, style, width = showing.caption, ui.chart_style, min(width, _WIDEST)
    said, judged = paragraph(words.say, width, style), form.judged(width, style) if form else []
    if form and form.quiz.is_open:
        asked = form.asked(showing.facts, width, style)
        blocks, spare = [said, asked, judged], [said]
        text, action = form.prompt(), ""
    else:
        if form and words.done and words.press and not form.quiz.question.predicts:
            judged = []  # the task has changed the numbers that it was about
        comment = paragraph(wording.reworded(words.comment), width, style, "bound")
        offer = paragraph(_side_lessons(ui, showing), width, style, "faint")
        blocks = [said, judged, comment, offer]
        spare = [said, judged, offer] if words.done else [comment, judged]
        text, action = _next_key(ui, showing, beside)
    if working:
        text, action = "Working…", ""
    prompt = paragraph(f"▸ {text}", width, style, "accent")
    blocks.append([[line[0]._replace(bold=True, action=action)] for line in prompt])
    for block in spare:
        if sum(map(len, blocks)) > rows:
            block.clear()
    blocks = [block for block in blocks if block]
    airy = rows > _FEW_ROWS and sum(map(len, blocks)) + len(blocks) <= rows + 1
    blank: list[Words] = [[]] * airy
    return [line for block in blocks for line in blank + block][airy:]


def _next_key(ui: Host, showing: Showing, beside: bool) -> tuple[str, str]:
    """The words that ask for it, and its action."""
    keymap, action = ui.keymap, showing.caption.press
    if showing.caption.done:
        return f"Press enter {_onward(showing.study)}", "next_page"
    if not action:  # the worker has yet to hear that the question is settled
        return "", ""
    key = keymap.first(action) or f"{keymap.first('palette')} and choose {action}"
    if action in _ARROWS and action in keymap.keys[action]:
        key += f" or {_ARROWS[action]}"
    if beside and action in _ARROWS:  # the pane would take that key
        key, action = f"{keymap.first('stop')}, then {key},", "stop"
    return f"Press {key} to {showing.caption.ask}.", action


def _side_lessons(ui: Host, showing: Showing) -> str:
    lesson = showing.study.lesson
    if not (showing.caption.done and showing.study.page is lesson.pages[-1] and lesson.passed_by):
        return ""
    key = ui.keymap.first("lessons") or ui.keymap.first("palette")
    titles = ", ".join(f"{each.number} {each.title}" for each in lesson.passed_by)
    return f"Side lessons, under {key}: {titles}."


def _onward(study: Study) -> str:
    if study.index + 1 < len(study.lesson.pages):
        return "to go on."
    following = study.lesson.following
    return f"for the next lesson: {following.title}." if following else "for the list of lessons."


def footer(
    ui: Host,
    study: Study,
    beside: bool,
    cramped: bool,
    width: int,
    form: QuestionForm | None = None,
) -> Words:
    if form and form.drafting:
        keys = ("enter", "check"), ("esc", "clear"), (SKIP_KEY, "skip")
        return wording.hints(keys, width, ui.chart_style)
    asking, working = bool(form and form.quiz.is_open), ui.latest.busy or ui.latest.playing
    stop = "stop" if working else "close" if beside else "leave"
    offered = study.lesson.steps and not asking, bool(study.page.example) and not asking
    return _footer(ui.keymap, ui.chart_style, width, stop, asking, cramped, *offered)


@lru_cache(16)
def _footer(
    keymap: Keymap,
    style: ChartStyle,
    width: int,
    stop: str,
    asking: bool,
    cramped: bool,
    steps: bool,
    data: bool,
) -> Words:
    parts = [
        (0, wording.hint("enter", "next", "next_page")),
        (1, wording.hint("backspace", "previous", "previous_page")),
        (0, wording.offer(keymap, "stop", stop)),
    ]
    if asking:
        parts.append((2, wording.hint(SKIP_KEY, "skip", f"answer {SKIP_KEY}")))
    if steps:
        parts += [(rank, wording.offer(keymap, name)) for name, rank in _RUN_KEYS.items()]
    if data:
        parts.append((9, wording.offer(keymap, "pane_data")))
    ranks = {"zoom": 13, "style": 11, "lessons": 3, "help": 5, "quit": 8}
    if cramped:
        del ranks["zoom"]
        parts.append((0, wording.offer(keymap, "zoom", "other figure")))
    parts += [(rank, wording.offer(keymap, name)) for name, rank in ranks.items()]
    return fitted([part for part in parts if part[1]], width, style)
