"""Documents as sparse word counts."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files

import numpy as np
from scipy.sparse import csr_array

from emtui.catalog import ModelSpec
from emtui.core.arrays import Flags
from emtui.core.errors import InputError
from emtui.core.table import Column, Table
from emtui.models.lda.corpus import Corpus
from emtui.problem.coding import numbers
from emtui.problem.lookup import sound
from emtui.problem.roles import Roles
from emtui.problem.select import Levels, row_weights
from emtui.readers import file_bytes

# Letters, with the vowel signs and accents that \w leaves out.
_WORD = re.compile(
    r"(?:[^\W\d_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0df3\u0e31-\u0e4e])"
    r"+"
)
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,30};)")
_LINK_OR_TAG = re.compile(
    r"(?:https?://|\bwww\.)[!#-;=?-~]+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+"
    r"|</?[a-z][a-z\d]*(?: +[\w-]+=[^<>]{0,500})? ?/?>",
    re.ASCII,
)


class Documents(Corpus):
    """A corpus that answers what a problem asks of `Data`."""

    names = label_names = ()
    left_out = np.zeros(0, np.intp)  # empty documents are too usual to warn of

    def __len__(self) -> int:
        return self.counts.shape[0]

    @property
    def levels(self) -> Levels:
        return {"words": self.words}

    @property
    def usable(self) -> Flags:
        return self.counts.sum(1) > 0


def select_documents(table: Table, spec: ModelSpec, roles: Roles, known: Levels) -> Documents:
    if text := roles.playing.get("text"):
        stop_file = roles.options.stop_words
        counts, words = _count_words(sound(text), known.get("words"), stop_file, table.early)
    elif roles.options.stop_words:
        message = "--stop-words is for text; leave out a column of word counts with --exclude"
        raise InputError(message, option="stop_words")
    else:
        for column in list(map(sound, roles.modelled)):
            numbers(table, column, "columns")
        counts, words = _gather_counts(table, roles.modelled), roles.options.columns or ()
    weights = row_weights(table, roles)
    if not (counts.sum(1) * (1 if weights is None else weights)).any():
        raise InputError(
            "every document is empty, once stop words and rare words are dropped; "
            "give more or longer documents, or a table of word counts"
        )
    return Documents(counts, words, weights, table.row_number)


def _count_words(
    column: Column, words: Sequence[str] | None, stop_file: str | None, early: bool
) -> tuple[csr_array, tuple[str, ...]]:
    """Counts of the given words, or else of those that are neither stop words, rare nor common."""
    if column.levels is None:
        message = f"column {column.name} holds numbers, not text; check --text"
        raise InputError(message, option="text")
    texts = map(_folded if early else _without_markup, column.levels)
    bags = [*(Counter(_WORD.findall(text)) for text in texts), Counter()]
    documents = [bags[code] for code in np.nan_to_num(column.values, nan=-1).astype(int).tolist()]
    if words is None:
        n = sum(any(map(_is_long_enough, bag)) for bag in documents)
        fewest, most = int(np.clip(n // 60, 1 + (n >= 10), 5)), n // 2 if n >= 20 else n
        spread = Counter(word for bag in documents for word in bag)
        kept = {word for word, holders in spread.items() if fewest <= holders <= most}
        words = sorted(filter(_is_long_enough, kept - _stop_words(stop_file)))
    index = {word: place for place, word in enumerate(words)}
    cells = [
        (row, index[word], count)
        for row, bag in enumerate(documents)
        for word, count in bag.items()
        if word in index
    ]
    rows, places, counts = np.array(cells, np.intp).reshape(-1, 3).T
    shape = len(documents), len(words)
    return csr_array((counts * 1.0, (rows, places)), shape=shape), tuple(words)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _without_markup(text: str) -> str:
    """Folded, with `&eacute;` as its letter, and without links, addresses and HTML tags."""
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
    return _LINK_OR_TAG.sub(" ", _folded(text))


def _is_long_enough(word: str) -> bool:
    """Alphabets with capitals spell out their vowels, so their shortest words are only grammar.

    Other scripts say as much in two signs, and Chinese characters and Korean syllables in one.
    """
    if word != word.upper():
        return len(word) >= 3
    return len(word) >= 2 or unicodedata.name(word, "").startswith(("CJK", "HANGUL SYLLABLE"))


def _stop_words(path: str | None) -> set[str]:
    text = (files("emtui_data") / "stop_words.txt").read_text("utf-8")
    try:
        if path and (data := file_bytes.load(path)):
            text += "\n" + file_bytes.decode(data, file_bytes.name_of(path), None)[0]
    except InputError as error:
        message = f"{error}. --stop-words takes a text file with one word a line"
        raise InputError(message, option="stop_words") from None
    return set(_WORD.findall(_folded(text)))


def _gather_counts(table: Table, columns: Sequence[Column]) -> csr_array:
    """A column for each word. An empty cell is a count of zero."""
    holders, counts = [], []
    for column in columns:
        rows = np.flatnonzero(np.nan_to_num(column.values))
        found = column.values[rows]
        if (bad := (found < 0) | (found > np.floor(found)) | (found > 1e12)).any():
            raise InputError(
                f"row {table.row_number(rows[bad][0])}, column {column.name}: {found[bad][0]:.15g} "
                "is not a word count; give whole numbers from 0 to 1e12",
                option="columns",
            )
        holders.append(rows)
        counts.append(found)
    places = np.repeat(np.arange(len(columns)), [len(rows) for rows in holders])
    cells = (np.concatenate(counts), (np.concatenate(holders), places))
    return csr_array(cells, shape=(len(table), len(columns)))
