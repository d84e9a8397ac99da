"""Sentences about a table or a fit that code can tell apart without reading them."""

from collections.abc import Iterable
from typing import Literal, Self

NoteKind = Literal[
    "other", "passed-over", "by-column", "left-out", "standard-errors", "k-chosen", "k-assumed"
]


class Note(str):
    """A string to users. A note that no code picks out may stay a plain one."""

    kind: NoteKind
    unquoted: str  # for others to read: a title or footer that was left out may hold names

    def __new__(cls, text: str, kind: NoteKind = "other", unquoted: str = "") -> Self:
        note = super().__new__(cls, text)
        note.kind, note.unquoted = kind, unquoted or text
        return note


def of_kind(notes: Iterable[str], kind: NoteKind) -> list[str]:
    return [note for note in notes if isinstance(note, Note) and note.kind == kind]


def unquoted(notes: Iterable[str]) -> list[str]:
    return [note.unquoted if isinstance(note, Note) else note for note in notes]
