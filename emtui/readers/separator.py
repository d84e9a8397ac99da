"""What separates the columns, judged from the first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, zip_longest

from emtui.core.errors import Choice, InputError
from emtui.readers.cells import FITS, CellKind, is_number, kind_of
from emtui.readers.quantities import holds_quantities, quantity
from emtui.readers.reading import Reading, quoted, separator_name
from emtui.readers.rows import Row, reason_to_skip

SEPARATORS = ["\t", ";", "|", ",", " "]
_SAMPLE_CHARACTERS = 20_000
_MOST_LEVELS = 50
_QUOTED = re.compile(r'"[^"]*"')
_QUOTED_CELL = re.compile(r'(?:^|(?<=[\t;|,]))"(?:[^"]++|"")*+(?:"(?=[\t;|,]|$)|\Z)', re.M)
_CELL = re.compile(r"[^\t;|,]+")
_DIGIT = re.compile(r"\d")


def meaningful(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if line.strip(" \t,;") and not reason_to_skip(line)]


def _rows_on_one_line(lines: Sequence[str]) -> list[str]:
    """Lines inside a quoted cell are not rows, and say nothing of the separator."""
    text = _QUOTED_CELL.sub(lambda cell: '"_"' if "\n" in cell[0] else cell[0], "\n".join(lines))
    return text.split("\n")


def find_separator(first_lines: Sequence[str], reading: Reading) -> str:
    """The separator, or "" for a single column."""
    if reading.sep is not None:
        return reading.sep
    if hint := re.match(r'"?sep=([\t;|, :])', first_lines[0]):
        return hint[1]
    lines = meaningful(_rows_on_one_line(first_lines))
    bare = lines
    if not reading.early:
        bare = list(map(_without_unit, lines)) if holds_quantities(lines) else lines
        lines = [_CELL.sub(lambda cell: _closed_up(cell[0]), line) for line in lines]
    if _one_number_a_line(bare, reading) or is_prose(lines):
        return ""
    with_digits = [line for line in lines if _DIGIT.search(line)]
    # In a table of words, the few lines with a digit are more likely titles than rows.
    chosen = (with_digits if 2 * len(with_digits) >= len(lines) else lines)[-100:]
    tidied = [re.sub(r"([,;]) ", r"\1", re.sub(" +", " ", line.strip(" "))) for line in chosen]
    sample = "\n".join(tidied)
    if len(sample) > _SAMPLE_CHARACTERS:
        sample = sample[:_SAMPLE_CHARACTERS].rsplit("\n", 1)[0]
    if not any(sep in sample for sep in SEPARATORS):
        return ""

    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=SEPARATORS)
    if dialect is None or dialect.delimiter is None:
        raise _unclear(chosen[-1], SEPARATORS)
    if dialect.delimiter == " " and _are_phrases(lines):
        return ""
    return str(dialect.delimiter)


def _without_unit(line: str) -> str:
    found = quantity(line)
    return found.number if found and found.number.count(",") == line.count(",") else line


def _closed_up(cell: str) -> str:
    """The space in `5 %` or `1h 20m` separates nothing."""
    return cell.replace(" ", "") if " " in cell and quantity(cell) else cell


def check_separator(rows: Sequence[Row], sep: str, has_header: bool) -> None:
    """Refuse a split that leaves numbers joined up inside most cells of a column."""
    if sep not in (",", " ", ""):
        return
    others = SEPARATORS[: SEPARATORS.index(sep)] if sep else SEPARATORS
    marks = "".join(others)
    pattern = rf"\d[{marks}]|[{marks}][-+]?\d"
    if not sep:  # a space beside a digit is usual in a label, such as "group 1"
        pattern = rf"\d[{marks[:-1]}]|[{marks[:-1]}][-+]?\d|\d +[-+]?\d"
    elif sep == "," and not has_header:
        pattern += r"|^\d+ +\S"
    joined = re.compile(pattern)
    for cells in zip(*(row.cells for row in rows), strict=False):
        stuck = [bool(joined.search(cell.strip())) and not _is_one_value(cell) for cell in cells]
        if 2 * sum(stuck) > len(cells):
            row = rows[stuck.index(True)]
            raise _unclear(sep.join(row.cells), [*SEPARATORS, ""], f"line {row.line}, ")


def _is_one_value(cell: str) -> bool:
    return is_number(cell) or quantity(cell) is not None


def is_prose(lines: Sequence[str]) -> bool:
    """Whether lines are running text: several words each, few numbers and no steady columns."""
    words = [line[:2000].split() for line in lines]
    every = [word for line in words for word in line]
    if len(every) < 3 * len(lines):
        return False
    unaligned = _have_no_columns(words)
    if not unaligned and 8 * sum(bool(_DIGIT.search(word)) for word in every) > len(every):
        return False
    bare = [_QUOTED.sub("", line) for line in lines]
    for sep in SEPARATORS[:-1]:
        # Sentences put a space after their commas, and so do few tables with long cells.
        as_punctuation = sep in ",;" and len(every) > 3 * sum(1 + x.count(sep) for x in lines)
        counts = [x.count(sep) - as_punctuation * x.count(f"{sep} ") for x in bare]
        if _steady(counts):
            return False
    if unaligned or not _steady([len(_QUOTED.sub("_", line).split()) - 1 for line in lines]):
        return True
    later = {word for line in words[1:] for word in line}
    sentences = sum(line.rstrip().endswith((".", "!", "?")) for line in lines)
    return 2 * sentences > len(lines) or 2 * sum(w in later for w in words[0]) >= len(words[0])


def comma_role(text: str, place: str, mark: str = ",") -> InputError:
    return InputError(
        f"{place}is {quoted(text)} one number or two? Give --decimal {mark} for one, "
        "or --sep , for two",
        option="sep",
        choices=(Choice("One number", {"decimal": mark}), Choice("Two numbers", {"sep": ","})),
    )


def _steady(counts: Sequence[int]) -> bool:
    """Whether most lines hold the same number of separators, and that is not none."""
    count, times = Counter(counts).most_common(1)[0]
    return count > 0 and times >= 0.7 * len(counts)


def _have_no_columns(words: Sequence[Sequence[str]]) -> bool:
    """Whether any word may stand anywhere in a line, as in documents cut to one length.

    A table's column repeats a few levels, or holds values of its own, such as surnames.
    """
    places = [Counter(filter(None, place)) for place in islice(zip_longest(*words), 50)]
    varied = [
        place
        for place in places
        if len(place) > max(_MOST_LEVELS, len(words) / 2)
        and 2 * sum(word[0].isalpha() for word in place) > len(place)
    ]
    if len(places) < 5 or 4 * len(varied) < 3 * len(places):
        return False
    spread = Counter(word for place in varied for word in place)
    shared = sum(count > 1 for count in spread.values())
    own = sum(times > 1 and spread[word] == 1 for place in varied for word, times in place.items())
    return shared > own or len(varied) >= 20


def _are_phrases(lines: Sequence[str]) -> bool:
    """Whether the spaces are inside the values of one column, as in "strongly agree"."""
    words = [_QUOTED.sub("_", line).split() for line in lines]
    numbers = sum(any(map(is_number, line)) for line in words)
    uneven = len({len(line) for line in words}) > 1
    return 2 * numbers < len(lines) and uneven and any(len(line) == 1 for line in words)


def _one_number_a_line(lines: Sequence[str], reading: Reading) -> bool:
    """Whether lines like `1,72` or `3 750` hold one number each, and not two."""
    kinds = [kind_of(line) for line in lines]
    numbers = [line.strip() for line in lines if is_number(line)]
    if not numbers:
        return False
    first = next(at for at, line in enumerate(lines) if is_number(line))
    if 4 * kinds[first:].count(CellKind.WORD) > len(kinds) - first or first > 2 * len(numbers) + 2:
        return False
    if any("\t" in line for line in lines[first:]):
        return False
    above = [line for line in lines[:first] if kind_of(line) is CellKind.WORD]
    name = _QUOTED.sub("_", above[-1]).strip() if above else None
    if name and _DIGIT.search(name) and any(is_number(part) for part in re.split("[, ]", name)[:1]):
        return False  # the line above is a row that happens not to read as one number
    for sep in ", ":
        holding = [number for number in numbers if sep in number]
        if not holding:
            continue
        if sep == "," and reading.decimal:
            return all(kind_of(number) in FITS[reading.decimal] for number in holding)
        if name is not None:
            return sep not in name or 2 * len(holding) < len(numbers)
        if len(holding) < len(numbers):
            return True
        if sep == " ":
            return False
        grouped = any(kind_of(number) is CellKind.POINT for number in holding)
        raise comma_role(holding[0], "", "." if grouped else ",")
    return True


def _unclear(line: str, candidates: Sequence[str], place: str = "") -> InputError:
    message = f"could not tell what separates the columns in {place}{quoted(line)}"
    names = {sep: separator_name(sep) for sep in candidates if sep in line}
    choices = tuple(Choice(f"Separator: {names[sep]}", {"sep": sep or "none"}) for sep in names)
    return InputError(f"{message}; name it with --sep", option="sep", choices=choices)
