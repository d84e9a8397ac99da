"""The words that mark out each topic."""

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.views import Bar, Cell, Grid, Heading, Row, letter
from emtui.pictures.model.groups import Subject
from emtui.pictures.parameters import shown_block

_SIDE_BY_SIDE, _WORDS = 5, 24
_EXCLUSIVE = 4  # the power of that share


def _top_words(subject: Subject, topic: int, count: int) -> tuple[list[str], Floats]:
    """A word common in every topic says nothing, so its chance is weighed by this topic's share."""
    topics = shown_block(subject.problem, subject.params, "topics")
    probabilities = topics[topic]
    telling = np.nan_to_num(probabilities * (probabilities / topics.sum(0)) ** _EXCLUSIVE)
    best = np.argpartition(-telling, min(count, len(telling)) - 1)[:count]
    best = best[np.argsort(-telling[best], kind="stable")]
    return [subject.problem.levels["words"][word] for word in best], probabilities[best]


def topics_grid(subject: Subject) -> Grid:
    title, k = "Model: telling words", subject.problem.k
    tops = [_top_words(subject, topic, _WORDS) for topic in range(k)]
    if k > _SIDE_BY_SIDE:
        rows = [[Cell(letter(at), at), Cell(" ".join(words))] for at, (words, _) in enumerate(tops)]
        return Grid.of(title, [Heading("", "left"), Heading("words", "left")], rows)
    columns = [[Cell(word, topic) for word in words] for topic, (words, _) in enumerate(tops)]
    headings = [Heading(letter(at), "left", at, width=12) for at in range(k)]
    return Grid.of(title, headings, list(zip(*columns, strict=True)))


def topic_grid(subject: Subject, topic: int) -> Grid:
    words, probabilities = _top_words(subject, topic, 30)
    rows: list[Row] = [
        [word, Bar((*[0.0] * topic, probability / probabilities.max())), f"{probability:.4f}"]
        for word, probability in zip(words, probabilities, strict=True)
    ]
    headings = [Heading("word", "left", width=12), Heading("", "left"), Heading("chance")]
    return Grid.of(f"Model: words of topic {letter(topic)}", headings, rows)
