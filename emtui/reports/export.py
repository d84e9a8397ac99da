"""Every source row, with what the fit says about it, as CSV."""

import codecs
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.table import FORMULA_SIGNS, Table
from emtui.core.text import printable
from emtui.fits.result import Result
from emtui.fits.writing import Place, writing
from emtui.problem.problem import Problem
from emtui.readers.sources import Origin
from emtui.reports.added_columns import Added, added_columns

_CELLS_AT_ONCE = 20_000
# A sign before digits is a number, and dashes alone or a signed NaN mark a missing cell.
_DIGITS = r"[\d.,'’ \u00a0\u2009\u202f$€£%]*(?:(?<=[\d.])[eE][-+−–]?\d+)?"
_HARMLESS = rf"[-+](?:{_DIGITS}|(?i:nan))|[-–—−]+"
_FORMULA = re.compile(rf"\s*(?!(?:{_HARMLESS})\s*\Z)[{FORMULA_SIGNS}]")
_ALL_NINES = str.maketrans("012345678", "9" * 9)


@dataclass(frozen=True)
class Dialect:
    sep: str
    decimal: str

    def cell(self, text: str) -> str:
        """Quoted as CSV asks, and behind an apostrophe if a spreadsheet would run it."""
        if _FORMULA.match(text):
            text = "'" + text
        if self.sep in text or '"' in text or "\n" in text or "\r" in text:
            return '"' + text.replace('"', '""') + '"'
        return text

    def lines(self, rows: Sequence[Sequence[str]]) -> list[str]:
        lines = list(map(self.sep.join, rows))
        text = self.sep.join(lines)
        if text.count(self.sep) == sum(map(len, rows)) - 1:
            # With every digit a 9, a million numbers are a few different cells to look at.
            shapes = {*text.translate(_ALL_NINES).split(self.sep)}
            if all(self.cell(shape) == shape for shape in shapes):
                return lines
        return [self.sep.join(map(self.cell, row)) for row in rows]

    def cells(self, values: Floats, form: str | Sequence[str]) -> list[str]:
        if not isinstance(form, str):
            return [form[code] for code in np.nan_to_num(values, nan=-1).astype(int).tolist()]
        text = "\n".join([form] * len(values)) % tuple(values.tolist())
        return text.replace("nan", "").replace(".", self.decimal).split("\n")

    def spelling(self, form: str | Sequence[str]) -> str | Sequence[str]:
        """Names made ready for `cells`, with a blank last."""
        return form if isinstance(form, str) else [*map(self.cell, form), ""]


def write_rows(fit: Result, path: Place, problem: Problem | None = None) -> None:
    """`problem` holds new rows; without it, the fitted rows are written."""
    problem = problem or fit.problem()
    write_table(problem.table, path, fit.provenance.origin, added_columns(fit, problem))


def write_table(table: Table, path: Place, origin: Origin, added: Sequence[Added] = ()) -> None:
    decimal = table.decimal if table.spelled else "."
    tabbed = os.fspath(path).lower().endswith((".tsv", ".tab"))
    dialect = Dialect("\t" if tabbed else ";" if decimal == "," else ",", decimal)
    names = [column.heading or column.name for column in table.columns]
    names += [each.name for each in added]
    lines = _lines(table, added, dialect)
    with writing(path, origin) as file:
        write = _writer(file, table)
        write(dialect.sep.join(map(dialect.cell, names)) + "\n")
        written, gaps = 0, list(reversed(table.empty_rows))
        for part in lines:
            while gaps and gaps[-1] <= written + len(part):
                part.insert(gaps.pop() - written - 1, dialect.sep * (len(names) - 1))
            write("\n".join(part) + "\n")
            written += len(part)


def _writer(file: Any, table: Table) -> Callable[[str], object]:
    """Files and pipes get the source's own bytes. A terminal gets nothing that it would act on."""
    if file.isatty():
        return lambda text: file.write(re.sub(r"[^\t\n]+", lambda run: printable(run[0]), text))
    codecs.register_error("emtui", _unencodable)
    file.reconfigure(encoding=table.encoding, errors="emtui")
    file.write("\ufeff" * table.byte_order_mark)
    return file.write


def _unencodable(error: UnicodeError) -> tuple[str | bytes, int]:
    """A byte that was never decoded is itself again. A letter of a fit's label is escaped."""
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    errors = "surrogateescape" if "\udc80" <= letter <= "\udcff" else "backslashreplace"
    kept = letter.encode("ascii", errors)
    return kept.decode() if kept.isascii() else kept, error.start + 1


def _lines(table: Table, added: Sequence[Added], dialect: Dialect) -> Iterator[list[str]]:
    spelled = table.spelled() if table.spelled else None
    if spelled is None:
        added = [*(Added(c.name, c.values, c.levels or "%r") for c in table.columns), *added]
    forms = [dialect.spelling(each.form) for each in added]
    size = 1 + _CELLS_AT_ONCE // (len(table.columns) + len(added))
    for first in range(0, len(table), size):
        parts = [] if spelled is None else [dialect.lines(list(islice(spelled, size)))]
        for each, form in zip(added, forms, strict=True):
            cells = dialect.cells(each.values[first : first + size], form)
            parts.append([cell.removesuffix(".0") for cell in cells] if form == "%r" else cells)
        yield list(map(dialect.sep.join, zip(*parts, strict=True)))
