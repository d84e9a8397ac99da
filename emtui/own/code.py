"""A user's model file or object, and guarded calls to its functions."""

import difflib
import hashlib
import inspect
import os
import sys
import traceback
from annotationlib import Format
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from importlib.util import decode_source
from io import StringIO
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from emtui.core.errors import InputError
from emtui.core.text import listed, printable
from emtui.own.time_limit import Overdue, time_limit, watch

SIGNATURES = {
    "start": "data, k, rng",
    "log_joint": "data, params",
    "log_likelihood": "data, params",
    "e_step": "data, params",
    "m_step": "data, expected, params",
    "q_function": "data, expected, params",
    "n_parameters": "data, params",
}
SECONDS = 5.0  # for one call
_SECONDS_A_ROW = 1e-3  # more, since a loop over the rows is slow but not wrong
_MOST_BYTES = 1_000_000
_MOST_ECHOED = 100  # prints; a search calls each function thousands of times


class CodeError(InputError):
    """The user's code raised an exception, did not end, or returned what cannot be used."""

    function = ""  # empty if the file could not be loaded
    blocks: tuple[str, ...] = ()

    @property
    def is_numerical(self) -> bool:
        """As right code can also raise, at parameters that it was never meant for."""
        return isinstance(self.__cause__, ArithmeticError | ValueError)


class ModelCode:
    def __init__(self, holder: object, name: str, path: Path | None, source: bytes) -> None:
        self.name, self.path, self._holder, self._source = name, path, holder, source
        self.digest = digest_of(source)
        self.printed: deque[str] = deque(maxlen=20)  # the latest lines
        self.prints = 0
        self.columns_read: set[str] = set()  # by any call so far
        self._endless: dict[str, CodeError] = {}  # not waited for twice

    @property
    def summary(self) -> str:
        """The first paragraph of its docstring."""
        return printable(" ".join(str(self._holder.__doc__ or "").strip().split("\n\n")[0].split()))

    def has(self, name: str) -> bool:
        return self.get(name) is not None

    def get(self, name: str, default: Any = None) -> Any:
        return getattr(self._holder, name, default)

    def hidden(self, count: int) -> list[str]:
        """HIDDEN, if it has that many different names."""
        given = self.get("HIDDEN")
        names = [printable(str(each)) for each in given] if isinstance(given, list | tuple) else []
        return names if len(names) == len({*names}) == count else []

    def lines(self, name: str) -> tuple[int, list[str]]:
        """A function's first line number and its text as it was loaded; empty if unknown."""
        code = getattr(self.get(name), "__code__", None)
        try:
            if code is not None and code.co_filename == str(self.path):
                first, text = code.co_firstlineno, decode_source(self._source)
                return first, [*inspect.getblock(text.splitlines(True)[first - 1 :])]
            lines, first = inspect.getsourcelines(self.get(name))
        except OSError, TypeError:
            return 0, []
        return first, lines

    def call(self, name: str, data: Mapping[str, Any], *rest: object) -> Any:
        """The function gets copies and gives up a copy, so nothing that it does reaches history."""
        if name in self._endless:
            raise self._endless[name]
        rows = max(map(len, data.values()), default=0)
        columns = _Columns({column: cells.copy() for column, cells in data.items()})
        columns.read = self.columns_read

        def called() -> Any:
            return _copied(self.get(name)(columns, *map(_copied, rest)))

        return self._guarded(name, called, SECONDS + _SECONDS_A_ROW * rows)

    def error(self, name: str, words: str, *blocks: str, line: int = 0) -> CodeError:
        """`words` about a function, under the file's name and the line of its `def`."""
        line = line or getattr(getattr(self.get(name), "__code__", None), "co_firstlineno", 0)
        place = self.name + f", line {line}" * bool(line) + f", in {name}" * bool(name)
        error = CodeError(printable(f"{place}: {words}"), option="model")
        error.function, error.blocks = name, blocks
        return error

    def _guarded(self, name: str, call: Callable[[], Any], seconds: float) -> Any:
        try:
            with time_limit(seconds), np.errstate(all="ignore"):
                return call()
        except Overdue as late:
            words = f"still running after {late.seconds:.0f} s, so it was stopped; "
            error = self.error(name, f"{words}does this loop end?", line=self._line(name, late))
            if not late.on_request:
                self._endless[name] = error
            raise error from None
        except (Exception, SystemExit) as raised:
            said = raised.msg if isinstance(raised, SyntaxError) else str(raised)[:400]
            words = f"{type(raised).__name__}: {said}".removesuffix(": ")
            raise self.error(name, words, line=self._line(name, raised)) from raised

    def _line(self, name: str, raised: BaseException) -> int:
        """The last line of the user's own that was running."""
        code = getattr(self.get(name), "__code__", None)
        file = str(self.path) if self.path else getattr(code, "co_filename", "")
        if isinstance(raised, SyntaxError) and raised.filename == file:
            return raised.lineno or 0
        frames = traceback.walk_tb(raised.__traceback__)
        return [0, *(line for frame, line in frames if frame.f_code.co_filename == file)][-1] or 0

    def _print(self, *values: object, file: Any = None, **keywords: Any) -> None:
        """To standard error, which leaves a result on standard output whole."""
        if file not in (None, sys.stdout, sys.stderr):
            print(*values, file=file, **keywords)
            return
        print(*values, file=(text := StringIO()), **keywords)
        lines = [printable(line) for line in text.getvalue().splitlines()]
        self.printed.extend(lines)
        self.prints += 1
        if self.prints <= _MOST_ECHOED:
            last = [f"({self.name} prints more, which is not shown)"] * (
                self.prints == _MOST_ECHOED
            )
            print(*lines, *last, sep="\n", file=sys.stderr)


class _Columns(dict[str, Any]):
    read: set[str]

    def __getitem__(self, name: str) -> Any:
        cells = super().__getitem__(name)
        self.read.add(name)
        return cells

    def get(self, name: str, default: Any = None, /) -> Any:
        return self[name] if name in self else default

    def __iter__(self) -> Iterator[str]:
        """Defining this also sends `dict(data)` and `**data` through `__getitem__`."""
        return super().__iter__()

    def values(self) -> Any:
        self.read.update(self)
        return super().values()

    def items(self) -> Any:
        self.read.update(self)
        return super().items()

    def __missing__(self, name: str) -> NoReturn:
        raise LookupError(f"the table has no column {name!r}; it has {listed(self, 12)}")


def _copied(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    if type(value) is dict:
        return {key: _copied(each) for key, each in value.items()}
    return value if isinstance(value, float | int | np.random.Generator) else deepcopy(value)


def digest_of(source: bytes) -> str:
    """The same whichever line ends a checkout gives it."""
    return hashlib.sha256(source.replace(b"\r\n", b"\n")).hexdigest()


def _no_input(*_: object) -> NoReturn:
    raise RuntimeError("a model cannot ask for input; put the value in the file")


def load_code(source: object) -> ModelCode:
    """Runs a file afresh, or takes a module or any object that has the functions."""
    code = _of_file(Path(source)) if isinstance(source, str | os.PathLike) else _of_object(source)
    needed = ["start", *(() if code.has("log_joint") else ("log_likelihood", "e_step", "m_step"))]
    if absent := [name for name in needed if not code.has(name)]:
        others = [name for name in dir(code._holder) if name not in SIGNATURES]
        near = [each for name in absent for each in difflib.get_close_matches(name, others, 1, 0.7)]
        raise code.error(
            "",
            f"there is no {listed(absent)}{f' (is {near[0]} misspelt?)' if near else ''}. A model "
            "needs start, and either log_joint or all of log_likelihood, e_step and m_step",
        )
    for name in filter(code.has, SIGNATURES):
        try:
            inspect.signature(code.get(name), annotation_format=Format.STRING).bind(
                *SIGNATURES[name].split()
            )
        except TypeError:
            raise code.error("", f"write {name} as def {name}({SIGNATURES[name]})") from None
    return code


def _of_file(path: Path) -> ModelCode:
    try:
        with path.expanduser().open("rb") as file:
            source = file.read(_MOST_BYTES + 1)
    except OSError as error:
        remedy = "check its path, or write one with emtui new"
        raise CodeError(f"{path}: {error.strerror}; {remedy}", option="model") from None
    path, module = path.expanduser().absolute(), ModuleType("emtui_user_model")
    code = ModelCode(module, printable(path.name), path, source)
    if len(source) > _MOST_BYTES or b"\0" in source:
        raise code.error("", "this is not Python text of under 1 MB; save it as UTF-8")
    vars(module).update(__file__=str(path), print=code._print, input=_no_input)

    def run() -> None:
        # Compiled here, since an import would cache bytecode that can outlast a quick edit.
        watch(compiled := compile(source, str(path), "exec", dont_inherit=True))
        exec(compiled, vars(module))

    sys.modules[module.__name__] = module  # where dataclasses look for it
    sys.path.append(str(path.parent))  # so that it can import the files beside it
    try:
        code._guarded("", run, SECONDS)
    finally:
        sys.path.remove(str(path.parent))
    return code


def _of_object(holder: object) -> ModelCode:
    name = getattr(holder, "__name__", type(holder).__name__)
    nameless = ModelCode(holder, name, None, b"")
    for each in SIGNATURES:
        if code := getattr(nameless.get(each), "__code__", None):
            watch(code)
    text = "".join(line for each in SIGNATURES for line in nameless.lines(each)[1])
    return ModelCode(holder, name, None, text.encode())
