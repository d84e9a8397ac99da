"""The course around the open page, which takes the room that the words leave."""

from collections.abc import Collection

from emtui.core.views import Tone
from emtui.lessons.script import course
from emtui.lessons.study import Study
from emtui.render.lettering import ChartStyle, cut, shown
from emtui.ui.widgets.lines import Phrase, Words


def contents(
    study: Study, finished: Collection[str], width: int, rows: int, style: ChartStyle
) -> list[Words]:
    """The lesson's pages among the other lessons; nothing if its own pages would not fit."""
    lines: list[Phrase] = []
    part, first = "", 0
    for lesson in course().values():
        if lesson.part != part:
            lines.append(Phrase(part := lesson.part, "faint", True))
        here, tick = lesson is study.lesson, "✓" if lesson.name in finished else " "
        first = len(lines) if here else first
        title = f"{tick} {lesson.number:2} {lesson.title}"
        lines.append(Phrase(title, "main" if here else "faint", action=f"visit {lesson.name} 0"))
        for index, page in enumerate(lesson.pages if here else ()):
            mark, action = "▸" if index == study.index else " ", f"visit {lesson.name} {index}"
            tone: Tone = "accent" if index == study.index else "faint"
            lines.append(Phrase(f"     {mark} {page.idea}", tone, action=action))
    if (spare := rows - 2 - len(study.lesson.pages)) < 0:
        return []
    top = max(min(first - spare // 2, len(lines) - rows + 1), 0)
    kept = [Phrase("─" * width, "faint"), *lines[top:][: rows - 1]]
    return [[line._replace(text=cut(shown(line.text, style), width, style))] for line in kept]
