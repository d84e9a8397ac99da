"""Topics set beside the novels that the paragraphs came from, which the model never sees."""

import numpy as np

from emtui.core.views import Cell, Chart, Grid, Heading, Row, Series, letter
from emtui.lessons.lesson_input import Findings, LessonInput
from emtui.pictures.parameters import shown_block

# In the file's order, with as many paragraphs from each.
_NOVELS = "Pride", "Emma", "Persuasion", "Sense"
_WORDS = 9


def findings(lesson_input: LessonInput) -> Findings:
    scene = lesson_input.scene
    words, k = scene.problem.levels["words"], scene.problem.k
    parts = np.array_split(scene.inference.responsibilities, len(_NOVELS))
    blends = np.array([np.nanmean(part, 0) for part in parts])  # novels x topics
    facts = {"words": len(words), "matched": len({*blends.argmax(1).tolist()})}

    def paragraphs() -> Chart:
        x, tops = np.arange(len(_NOVELS)) * 1.0, blends.cumsum(1)
        series = tuple(
            Series("bars", x, tops[:, at], at, letter(at), base=(tops - blends)[:, at])
            for at in range(k)
        )
        ticks = tuple(zip(x.tolist(), _NOVELS, strict=True))
        return Chart("Topics by novel", series, (), (-0.5, len(x) - 0.5), (0, 1), x_ticks=ticks)

    def topics() -> Grid:
        chances = shown_block(scene.problem, scene.frame.params, "topics")
        # Words that every topic uses would crowd out those that tell them apart.
        telling = np.argsort(-chances * np.log(chances / chances.mean(0)))[:, :_WORDS]
        rows: list[Row] = [
            [Cell(words[word], topic) for topic, word in enumerate(row)]
            for row in telling.T.tolist()
        ]
        headings = [Heading(letter(topic), "left", topic) for topic in range(k)]
        return Grid.of("Each topic's most telling words", headings, rows)

    return Findings(facts, {"paragraphs": paragraphs, "topics": topics})
