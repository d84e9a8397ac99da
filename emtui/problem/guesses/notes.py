"""The guesses about columns, in words."""

from collections.abc import Iterator, Mapping

from emtui.core.notes import Note
from emtui.core.text import listed
from emtui.problem.guesses.state import Guesses
from emtui.problem.levels import caseless


def grouped(by_name: Mapping[str, str]) -> dict[str, str]:
    """For each value, a list of the names that have it."""
    groups: dict[str, list[str]] = {}
    for name, value in by_name.items():
        groups.setdefault(value, []).append(name)
    return {value: listed(names) for value, names in groups.items()}


def in_brackets(by_name: Mapping[str, str]) -> str:
    return listed((f"{names} ({value})" for value, names in grouped(by_name).items()), 8)


def column_notes(guesses: Guesses) -> Iterator[str]:
    preparation = guesses.preparation
    codes = {x: listed(f"{code:g}" for code in own) for x, own in preparation.missing_codes.items()}
    for spelled, names in grouped(codes).items():
        yield (
            f"Took {spelled} as missing in {names}, far outside the other values; "
            "--not-missing keeps such a value."
        )
    for name, members in preparation.indicators.items():
        yield Note(
            f"Folded {listed(members, 4)}, which exclude each other, into one column {name}; "
            "--columns can name them apart.",
            "by-column",
        )
    texts = [x.column for x in guesses.modelled if x.name not in (guesses.options.transform or ())]
    if merged := [each.name for each in texts if each.levels and caseless(each) is not each]:
        yield (
            f"In {listed(merged)}, spellings that differ only in case are one level; "
            "--transform none keeps them apart."
        )
    if guesses.passed_over:
        yield Note(f"Passed over {in_brackets(guesses.passed_over)}.", "passed-over")
    if preparation.described and guesses.asked.columns is None:
        text = f"Not modelled, but kept to describe the groups: {listed(preparation.described, 8)}"
        yield Note(f"{text}; --columns can model them.", "passed-over")
