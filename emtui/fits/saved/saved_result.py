"""The result and parameters in a saved fit, checked against the model that they claim to be of."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np

from emtui.columns.spacing import Spacing, Unit
from emtui.core.arrays import diagonals
from emtui.core.notes import Note, NoteKind
from emtui.core.shapes import SHAPES
from emtui.core.table import Column, Table
from emtui.engine.params import Block, shown
from emtui.engine.spaces import Log, Params
from emtui.fits.applying import needed, problem_with_levels
from emtui.fits.result import KEYS, SCORES
from emtui.fits.saved import saved_findings
from emtui.options import Options
from emtui.problem.continuing import SeriesEnds
from emtui.problem.preparation import Preparation
from emtui.problem.problem import Problem
from emtui.problem.unusual import Densities

_WARNING = {"kind": str, "message": str}
_PEAK = {"score": float, "starts": int, "collapsed": bool}
_CANDIDATE = {"k": int, "bic": float, "n_parameters": int, "collapsed": bool}
_CANDIDATE |= dict.fromkeys([*SCORES, "aic"], float | None)  # type: ignore[arg-type]
_CANDIDATE |= dict.fromkeys(["icl", "entropy", "smallest", "p_value"], float | None)  # type: ignore[arg-type]
_CANDIDATE |= dict.fromkeys(["too_small", "cut_short"], bool | None)  # type: ignore[arg-type]
_BY_COLUMN = {
    "missing_codes": dict[str, list[float]],
    "indicators": dict[str, list[str]],
    "scales": dict[str, list[float]],
}
_PREPARATION = {**_BY_COLUMN, "weight_scale": float, "blank_steps": bool, "described": list[str]}
_PREPARATION |= {"early": bool}
# By a block's role: places that can be squared, and spreads that can be divided by.
_USABLE: dict[str, Callable[[Any], bool]] = {
    "location": lambda x: np.abs(x).max() < 1e153,
    "intercept": lambda x: np.abs(x).max() < 1e153,
    "slope": lambda x: np.abs(x).max() < 1e290,
    "variance": lambda x: float(diagonals(x).min()) > 0,
    "covariance": lambda x: float(diagonals(x).min()) > 0,
}
# A saved fit keeps only a note's text, so these openings are part of the format.
_OPENINGS: dict[str, NoteKind] = {"Passed over": "passed-over", "No standard": "standard-errors"}
_OPENINGS |= {"By BIC,": "k-chosen", "The BIC": "k-chosen", "Assumed k": "k-assumed"}
_OPENINGS |= {"Not modelled,": "passed-over", "For a": "k-chosen"}


def expect(sound: object, part: str) -> None:
    if not sound:
        raise ValueError(f"its {part} is not as it was written")


def conforms(value: Any, kind: Any) -> bool:
    """Whether a value from JSON is of an annotated type, or a record with keys of given types."""
    if isinstance(kind, dict):
        return isinstance(value, dict) and all(conforms(value.get(key), kind[key]) for key in kind)
    outer, inner = get_origin(kind), get_args(kind)
    if outer is UnionType:
        return any(conforms(value, each) for each in inner)
    if outer in (list, dict):
        parts = value.values() if isinstance(value, dict) else value
        return type(value) is outer and all(conforms(part, inner[-1]) for part in parts)
    if kind is float:
        return type(value) in (int, float) and math.isfinite(value)
    return kind is Any or (type(value) is kind and (kind is not int or abs(value) < 1e300))


def stand_in(
    options: Options, result: Mapping[str, Any], labels: Sequence[str], preparation: Preparation
) -> Problem:
    """The saved model on one made-up row, which gives its blocks without its data."""
    levels = result.get("levels") or {}
    expect(conforms(levels, dict[str, list[str]]), "list of levels")
    expect(isinstance(options.k, int), "k")
    expect(options.model, "model")
    one = np.ones(1)
    expect(all(levels.values()), "list of levels")
    cells = {name: own[0] for name, own in levels.items()}
    cells |= {options.text: " ".join(levels["words"])} if options.text else {}
    columns = [
        Column(name, 0 * one, (cells[name],)) if name in cells else Column(name, one)
        for name in needed(options)
    ]
    beside = options.time, options.sequence, options.subject, options.event, options.row_weights
    columns += [Column(name, one) for name in {*beside} - {*needed(options)} if name]
    if options.labels:
        columns.append(Column(options.labels, np.nan * one))
    problem = problem_with_levels(
        Table("the fit", tuple(columns)), options, levels, labels, preparation
    )
    expect(problem.preparation == preparation, "preparation")
    expect(problem.options == options and len(labels) <= problem.k, "list of options")
    expect({name: [*names] for name, names in problem.levels.items()} == levels, "list of levels")
    return problem


def read_state(saved: Mapping[str, Any], blank: Problem, part: str) -> Params:
    model = blank.model
    state = {block.name: np.array(saved[block.name], float) for block in model.blocks}
    if not model.trusted:  # a user's steps may have given any values
        expect(all(state[x.name].shape == x.shape(model.k) for x in model.blocks), part)
        return state
    usual, values = model.defaults(), shown(model.blocks, state)
    for block in model.blocks:
        value, (low, high) = values[block.name], block.space.limits
        shape = usual[block.name].shape if block.name in usual else block.shape(model.k)
        expect(state[block.name].shape == shape and np.isfinite(value).all(), part)
        expect(value.min() >= low - 1e-9 and value.max() <= high + 1e-9, part)
        expect(value.min() > 0 or not isinstance(block.space, Log), part)
    _expect_usable(model.blocks, values, part)
    expect("topics" not in state or state["topics"].min() > 0, part)  # a Dirichlet's parameters
    if model.weight:  # a lone row has no change from the last, to be scored
        expect(not math.isnan(model.e_step(state).score), part)
    return state


def read_preparation(saved: Any) -> Preparation:
    expect(conforms(saved, _PREPARATION), "preparation")
    parts = {key: {x: tuple(own) for x, own in saved[key].items()} for key in _BY_COLUMN}
    expect(all(spread > 0 for _, spread in parts["scales"].values()), "preparation")
    spacing = saved["spacing"] and Spacing(saved["spacing"]["unit"], saved["spacing"]["size"])
    if spacing is not None:
        expect(spacing.unit in get_args(Unit) and 0 < spacing.size < math.inf, "preparation")
    expect(conforms(nonnegative := saved.get("nonnegative", []), list[str]), "preparation")
    expect(0 < saved["weight_scale"] <= 1, "preparation")
    return Preparation(
        **parts,
        weight_scale=saved["weight_scale"],
        spacing=spacing,
        blank_steps=saved["blank_steps"],
        described=tuple(saved["described"]),
        nonnegative=tuple(nonnegative),
        early=saved["early"],
    )


def read_ends(saved: Any, k: int) -> SeriesEnds:
    expect(conforms(saved, {each.name: each.type for each in fields(SeriesEnds)}), "series")
    ends = SeriesEnds(**{each.name: saved[each.name] for each in fields(SeriesEnds)})
    expect(ends.count > 0 and ends.usual_step > 0, "series")
    for _, *states in ends.last.values():
        expect(len(states) == k and min(states) >= 0 and abs(sum(states) - 1) < 1e-6, "series")
    return ends


def read_densities(saved: Any) -> Densities:
    lists = dict.fromkeys(["quantiles", "below", "up_to"], list[float])
    expect(conforms(saved, {**lists, "unusual_below": float}), "densities")
    quantiles, below, up_to = (np.array(saved[name], float) for name in lists)
    expect(0 < len(quantiles) == len(below) == len(up_to), "densities")
    percentages = np.concatenate([[0], np.column_stack([below, up_to]).ravel(), [100]])
    expect((np.diff(quantiles) > 0).all() and (np.diff(percentages) >= 0).all(), "densities")
    return Densities(quantiles, below, up_to, float(saved["unusual_below"]))


def _expect_usable(blocks: Sequence[Block], values: Mapping[str, Any], part: str) -> None:
    for block in blocks:
        expect(_USABLE.get(block.role, lambda _: True)(values[block.name]), part)


def read_result(saved: Mapping[str, Any], blank: Problem) -> dict[str, Any]:
    """The fields of a Result. Keys from later releases are passed over."""
    result: dict[str, Any] = {name: saved.get(name) for name in KEYS}
    if isinstance(result["trace"], list):  # a start that rules out a row has no finite score
        result["trace"] = [score for score in result["trace"] if score is not None]
    for name, kind in KEYS.items():
        expect(conforms(result[name], kind), name)
    for name, record in (("warnings", _WARNING), ("peaks", _PEAK), ("sweep", _CANDIDATE)):
        expect(all(conforms(each, record) for each in result[name] or ()), name)
    for row in result["sweep"] or ():
        expect(row.get("covariance") in (None, *SHAPES) and 0 < row["k"] < 1e6, "sweep")
        expect(all((row.get(key) is None) == (result[key] is None) for key in SCORES), "sweep")
    options = blank.options
    groups = len(blank.model.group_names((), blank.spec.group_count(blank.k)))
    expect((result["model"], result["k"]) == (options.model, options.k), "model")
    expect(result["columns"] == list(options.columns or [options.text]), "list of columns")
    expect(len(result["groups"]) == len(result["sizes"]) == groups, "list of groups")
    expect(any(result[name] is not None for name in SCORES) and result["trace"], "score")
    expect(result["total_weight"] > 0 and (result["inertia"] or 0) >= 0, "score")
    expect(all(0 <= result[name] < 1e18 for name in ("n", "rounds", "n_parameters")), "run")
    expect(saved_findings.are_sound(result, conforms), "findings")
    result["notes"] = [
        Note(text, _OPENINGS.get(" ".join(text.split()[:2]), "other")) for text in result["notes"]
    ]
    result["params"] = _blocks(result["params"], blank, "params")
    blocks, k = blank.model.blocks, blank.model.k
    values = {x.name: x.unpublished(result["params"][x.name], k) for x in blocks}
    _expect_usable(blocks, values, "params")
    if result["standard_errors"] is not None:
        result["standard_errors"] = _blocks(result["standard_errors"], blank, "standard_errors")
        ends = {end: result["intervals"][end] for end in ("low", "high")}
        result["intervals"] = {end: _blocks(ends[end], blank, "intervals") for end in ends}
    return result


def _blocks(saved: Mapping[str, Any], blank: Problem, part: str) -> dict[str, Any]:
    def shaped(value: Any, like: Any) -> Any:
        if isinstance(like, dict):
            return {key: shaped(value[key], each) for key, each in like.items()}
        if isinstance(like, list):
            expect(len(value) == len(like), part)
            return list(map(shaped, value, like, strict=True))
        array = np.array(value, float)
        finite = part != "params" or not model.trusted or np.isfinite(array).all()
        expect(array.shape == np.shape(like) and finite, part)
        return array if array.ndim else float(array)

    model = blank.model
    return {
        block.name: shaped(saved[block.name], block.published(np.zeros(block.shape(model.k))))
        for block in model.blocks
    }
