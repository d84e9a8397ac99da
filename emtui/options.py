"""Each option once. It becomes a flag, a field on the screen and a Python keyword."""

import difflib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from emtui.catalog import MODELS, POINT_MASS, Kind, ModelSpec, spec_of
from emtui.core import parsing as parse
from emtui.core.errors import InputError
from emtui.core.own_name import CLASSICS, OwnName
from emtui.core.shapes import SHAPES, WORDS

DEFAULT_TOL = 1e-6
DEFAULT_K = 2
CHECKING = ("model", "k", "columns", "exclude", "transform", "seed")  # and those of reading
MOST_GROUPS = 1000
TRANSFORMS = ("log", "diff", "returns", "standardise", "none")


@dataclass(frozen=True)
class Option:
    group: str
    parse: parse.Parser  # takes what was typed, or the Python value
    hint: str  # stands for the value in help; empty for a switch
    help: str
    choices: tuple[str, ...] = ()


def _option(default: Any, group: str, parser: parse.Parser, hint: str, help: str) -> Any:
    return field(default=default, metadata={"option": Option(group, parser, hint, help)})


def _choice(default: Any, group: str, choices: tuple[str, ...], help: str) -> Any:
    option = Option(group, parse.one_of(choices), "NAME", help, choices)
    return field(default=default, metadata={"option": option})


def _column(help: str) -> Any:
    return _option(None, "model", str, "COL", help)


def _model(name: object) -> str:
    if isinstance(name, OwnName):
        return name
    if not isinstance(name, str | os.PathLike):
        if not any(hasattr(name, each) for each in ("start", "log_joint", "m_step")):
            raise ValueError(f"must be a name, a path or a model's functions, not {name!r:.60}")
        return OwnName.given(name)
    if (word := str(name).strip().lower()).endswith(".py"):
        return OwnName.given(str(name).strip())
    if word not in (*MODELS, *CLASSICS) or not isinstance(name, str):
        names = ", ".join([*MODELS, *CLASSICS])
        raise ValueError(f"must be one of {names} or a .py file, not '{name}'")
    return word if word in MODELS else OwnName.given(word)


def _kind(name: object) -> str:
    text = str(name).strip().lower()
    return text if text == POINT_MASS else str(Kind.named(text))


def _transform(name: object) -> str:
    return parse.one_of(TRANSFORMS)(str(name).lower().replace("standardize", "standardise"))


_transforms = parse.chains(_transform, "price=log")


def _covariance(name: object) -> str:
    """One of mclust's names in any case. The four that have a plain word become that word."""
    letters = str(name).strip().upper()
    return WORDS.get(letters) or (letters if letters in SHAPES else parse.one_of((*SHAPES,))(name))


# fmt: off
@dataclass(frozen=True)
class Options:
    """None leaves the choice to emtui."""

    model: str | None = _option(None, "model", _model, "NAME",
        "What to fit, or your own FILE.py; suggested from the columns if left out")
    k: int | range | None = _option(None, "model", parse.counts(MOST_GROUPS), "K",
        "Groups, states or topics. BIC picks from a range such as 1-6, or from 1-9 if left out")
    columns: tuple[str, ...] | None = _option(None, "model", parse.names, "A,B",
        "Columns to model (for regression, the predictors); all that suit if left out")
    exclude: tuple[str, ...] = _option((), "model", parse.names, "A,B",
        "Columns never to model, describe or order the rows by")
    transform: Mapping[str, tuple[str, ...]] | None = _option(None, "model", _transforms,
        "COL=HOW", "log, diff, returns, standardise or none; a bare HOW is for every number")
    kind: Mapping[str, str] | None = _option(None, "model", parse.pairs(_kind, "visits=poisson"),
        "COL=FAMILY", "A column's family in a mixed model; repeatable, and suggested if left out")
    trials: str | None = _option(None, "model", str, "COL|N",
        "Trials behind each count, for binomial and logistic-regression")
    target: str | None = _column("The response, for regression")
    event: str | None = _column("1 where a time was observed, and 0 where it is a lower limit")
    zero_inflated: bool = _option(False, "model", parse.switch, "",
        "Add a class whose counts are always 0, not counted in k")
    covariates: tuple[str, ...] | None = _option(None, "model", parse.names, "A,B",
        "Columns that predict which group a row is in")
    subject: str | None = _column("Whose row it is; all the rows of one subject share a group")
    time: str | None = _column("What orders the steps of a hidden Markov model; dates if left out")
    sequence: str | None = _column("Which sequence a row belongs to, for hidden Markov models")
    row_weights: str | None = _column("How many times each row counts")
    labels: str | None = _column("Known groups; an empty cell is hidden")
    text: str | None = _column("The documents, for lda")
    stop_words: str | None = _option(None, "model", str, "FILE",
        "Further words to leave out, one a line, for lda")
    covariance: str | None = _option(None, "model", _covariance, "NAME",
        "Shape of Gaussian groups: if left out, full for one k, and all are tried as k is chosen")
    variance_floor: float | None = _option(None, "model", parse.real(1e-30, 1), "X",
        "Least variance, relative to each column's squared spread; set from the data if left out")
    document_prior: float | None = _option(None, "model", parse.real(1e-3, 1e6), "X",
        "Dirichlet prior on a document's topics, for lda: 1/k if left out")
    topic_prior: float | None = _option(None, "model", parse.real(1e-3, 1e6), "X",
        "Dirichlet prior on a topic's words, for lda: 1/k if left out")

    start: Mapping[str, tuple[float, ...]] | None = _option(None, "run", parse.blocks, "NAME=V,V",
        "Start of one parameter block, flattened; repeatable")
    fix: tuple[str, ...] = _option((), "run", parse.names, "NAME",
        "Hold a block at its start; repeatable")
    tol: float = _option(DEFAULT_TOL, "run", parse.real(0), "X",
        "Stop when a round gains less than this; 0 runs exactly max_iter rounds")
    stop_on: str = _choice("total", "run", ("total", "mean", "params"),
        "What tol is compared with: the total gain, the mean gain per row, or the largest change"
        " in a parameter")
    max_iter: int = _option(10_000, "run", parse.whole(0, 10_000_000), "N",
        "Most rounds from one start")
    n_init: int | None = _option(None, "run", parse.whole(1, 10_000), "N",
        "Number of starts; if left out, as many as the data calls for, or one with a given start")
    seed: int = _option(0, "run", parse.whole(0, 2**63 - 1), "N", "Seed for the random starts")
    e_step: str = _choice("exact", "run", ("exact", "hard", "mean-field"),
        "How rows are shared among groups")
    accelerate: str = _choice("squarem", "run", ("squarem", "none"),
        "How to speed up a run to its end; a keypress always steps plain EM")
    errors: bool = _option(False, "run", parse.switch, "", "Add standard errors and 95% intervals")
    test_k: bool = _option(False, "run", parse.switch, "",
        "Test each k against k - 1, by a bootstrap likelihood-ratio test")

    sep: str | None = _option(None, "reading", str, "CHAR", "What separates the columns")
    decimal: str | None = _choice(None, "reading", (".", ","), "The decimal mark")
    header: bool | None = _option(None, "reading", parse.switch, "",
        "Whether the first row names the columns")
    missing: tuple[str, ...] = _option((), "reading", parse.words, "TEXT",
        "A further spelling of a missing cell, such as -999; repeatable")
    not_missing: tuple[str, ...] = _option((), "reading", parse.words, "TEXT",
        "A spelling that is a value, though it looks like a missing cell; repeatable")
    sheet: str | None = _option(None, "reading", str, "NAME", "Which sheet of a workbook")
    encoding: str | None = _option(None, "reading", str, "NAME", "The file's text encoding")
    # fmt: on

    @staticmethod
    def stored(values: Mapping[str, object]) -> Options:
        """From a file, which anyone may have written, and so whose model is never one to run."""
        model = values.get("model")
        if model is not None and model not in (*MODELS, *CLASSICS):
            values = {**values, "model": OwnName(model)}
        return Options().changed(**values)

    @property
    def spec(self) -> ModelSpec:
        """Once the model is settled."""
        spec = spec_of(self.model)
        assert spec is not None
        return spec

    def changed(self, **given: object) -> Options:
        """A copy with some options set, from text or from values. None restores a default."""
        return replace(self, **{name: _parsed(name, value) for name, value in given.items()})

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = {name: getattr(self, name) for name in OPTIONS}
        return {name: value for name, value in values.items() if value != getattr(Options, name)}


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options)}


def flag(name: str) -> str:
    return "-k" if name == "k" else "--" + name.replace("_", "-")


def choices(name: str) -> tuple[str, ...]:
    open_ended = {"model": (*MODELS, *CLASSICS), "covariance": (*SHAPES,)}
    return open_ended.get(name) or OPTIONS[name].choices


def spelled(value: object) -> str:
    """An option's value as it would be typed."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case range():
            return f"{value[0]}-{value[-1]}"
        case float():
            return repr(value).removesuffix(".0").replace("e-0", "e-")
        case tuple():
            return ",".join(map(spelled, value))
        case Mapping():
            parts = sorted(value.items(), key=lambda part: not part[0])  # a bare one last
            return " ".join(f"{name}=" * bool(name) + spelled(block) for name, block in parts)
    return str(value)


def _parsed(name: str, value: object) -> Any:
    if name not in OPTIONS:
        near = difflib.get_close_matches(name, OPTIONS, 1)
        remedy = f"did you mean {near[0]}?" if near else f"the options are {', '.join(OPTIONS)}"
        raise InputError(f"there is no option {name}; {remedy}", option=name)
    if value is None:
        return getattr(Options, name)
    try:
        return OPTIONS[name].parse(value)
    except ValueError as error:
        raise InputError(f"{name} {error}", option=name) from None
