"""Lines that all have as many words may be documents or a table."""

from string import ascii_lowercase

import numpy as np
import pytest

from emtui.readers.tables import read_text


def words(rng, count):
    return np.array(["".join(word) for word in rng.choice([*ascii_lowercase], (count, 6))])


def text(rows):
    return "\n".join(map(" ".join, rows))


@pytest.mark.parametrize(("width", "numbered"), [(50, False), (50, True), (6, False)])
def test_documents_of_one_length(width, numbered):
    rng = np.random.default_rng(0)
    vocabulary = [f"word{at}" for at in range(3000)] if numbered else words(rng, 400 * width)
    table = read_text(text(rng.choice(vocabulary, (3000, width))), "a.txt")
    assert (table.names, len(table)) == (["text"], 3000)


@pytest.mark.parametrize(
    ("width", "levels", "shared"), [(50, 5, True), (10, 40, True), (6, 400, False), (3, 9000, True)]
)
def test_tables_of_words_stay_tables(width, levels, shared):
    rng = np.random.default_rng(0)
    names, common = words(rng, width).tolist(), words(rng, levels)
    columns = [rng.choice(common if shared else words(rng, levels), 300) for _ in names]
    table = read_text(text([names, *zip(*columns, strict=True)]), "a.txt")
    assert (table.names, len(table)) == (names, 300)
