"""A page's question on screen: the keys that answer it, and its lines."""

from emtui.core.errors import InputError
from emtui.lessons.captions import filled
from emtui.lessons.lesson_input import Facts
from emtui.lessons.quiz import Quiz
from emtui.lessons.script import Question
from emtui.render.lettering import ChartStyle, wrapped
from emtui.ui.widgets.field import Field
from emtui.ui.widgets.lines import Phrase, Words, paragraph

SKIP_KEY = "tab"
_OPENS_A_SUM = {*"0123456789.+-−(e√½π"}
_ARROWS = {"up": -1, "k": -1, "down": 1, "j": 1}


class QuestionForm:
    """Keys that it does not want go on to the tutor."""

    def __init__(self, question: Question) -> None:
        self.quiz, self._question = Quiz(question), question
        self._field = Field("Your answer:", hint="a number, or a sum: 2*3/8")
        self._places = [str(place) for place, _ in enumerate(question.choices, 1)]
        self._openers = _OPENS_A_SUM | {symbol[0] for symbol in question.symbols}
        self.held = ""  # the last action, if it was held back for the question's sake

    @property
    def drafting(self) -> bool:
        """Whether enter would hand an answer in."""
        return self.quiz.is_open and bool(self._field.text)

    def wants(self, key: str) -> bool:
        if not self.quiz.is_open:
            return False
        if key == SKIP_KEY or (self.drafting and key in ("enter", "escape")):
            return True
        if self._places:
            return key.isdecimal() or key in _ARROWS
        return key in self._openers or (self.drafting and key != "ctrl+q")

    def press(self, key: str, facts: Facts) -> None:
        field, places, self.held = self._field, self._places, ""
        if key == SKIP_KEY:
            self.quiz.skip()
        elif key in ("escape", "ctrl+c"):
            field.put("")
        elif key == "enter" or key in places:
            try:
                self.quiz.give(field.text if key == "enter" else key, facts)
                field.put("")
            except InputError as error:
                field.error = str(error)
        elif not places:
            field.press(key)
        elif step := _ARROWS.get(key):
            field.put(places[(int(field.text or step < 0) - 1 + step) % len(places)])

    def paste(self, text: str) -> bool:
        if taken := self.quiz.is_open and not self._places and len(text.strip().splitlines()) == 1:
            self._field.insert(text.strip())
            self.held = ""
        return taken

    def asked(self, facts: Facts, width: int, style: ChartStyle) -> list[Words]:
        text = wrapped(filled(self._question.text, facts), width, style)
        lines = [[Phrase(line, bold=True)] for line in text]
        for place, choice in zip(self._places, self._question.choices, strict=True):
            chosen, action = place == self._field.text, f"answer {place}"
            for row, line in enumerate(
                wrapped(filled(choice.text, facts), max(width - 4, 1), style)
            ):
                key = Phrase("   " if row else f" {place} ", "accent", True, chosen, action)
                lines.append([key, Phrase(f" {line}", action=action)])
        return lines if self._places else lines + self._field.lines(width, style)

    def judged(self, width: int, style: ChartStyle) -> list[Words]:
        if judgement := self.quiz.judgement:
            return paragraph(judgement.text, width, style, "accent" if judgement.right else "bound")
        waiting = self.quiz.given is not None and self._question.predicts
        return paragraph("Now see if you are right." * waiting, width, style, "faint")

    def prompt(self) -> str:
        if self.held == "next_page":
            return "Not answered yet. Answer it, or press enter again to leave it."
        if self._places:
            how = f"Press {', '.join(self._places[:-1])} or {self._places[-1]}"
        else:
            how = "Type it and press enter"
        again = " to try again" * bool(self.quiz.judgement)
        other = "skips the question" if self._question.predicts else "shows the answer"
        return f"{'Answer first. ' * bool(self.held)}{how}{again}; {SKIP_KEY} {other}."
