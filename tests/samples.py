"""Small seeded tables for every model in the catalog, made from what its entry says it takes."""

import json
import os
import re
from importlib.resources import files
from pathlib import Path

import numpy as np

from emtui.catalog import KINDS, MODELS, Kind, applies
from emtui.core.shapes import SHAPES
from emtui.problem.problem import build_problem
from emtui.readers.sources import open_source

TESTS = Path(__file__).parent
# The words by which a reader's message names each cause.
CAUSES = {
    "comma_role": r"one number or two\?",
    "thousands_or_decimal": r"\? Give --decimal \. for -?\d|could mark decimals or thousands",
    "numeric_header": r"the header or data\?",
    "bad_cell": r"is not a (finite )?number|does not fit the column's decimal|no stored value",
    "ragged": r"cells? and the others|fill the gaps with None",
    "header_width": r"give each column one name",
    "separator": r"could not tell what separates",
    "open_quote": r"a quote is not closed properly",
    "empty": r"is empty: there is no table",
    "no_numbers": r"has no rows of data|a header with no rows|every cell of .* is missing",
    "too_few_rows": r"has one row and no header",
    "not_a_table": r"save the table as CSV|give an array|rows by columns|one real number or word",
    "too_large": r"and the limit is",
    "sheet": r"--sheet|has no sheet",
}


def cause_of(error):
    """The one cause that the message names."""
    (found,) = (name for name, words in CAUSES.items() if re.search(words, str(error)))
    return found


def sample(model, seed=0, rows=80, holes=False):
    """(columns, options) with two groups in them, and the columns that `variants` name."""
    spec, rng = MODELS[model], np.random.default_rng(seed)
    group = np.cumsum(rng.random(rows) < 0.2) % 2
    columns, options = CELLS[spec.cells](rng, group), {"model": model}
    if spec.needs == "target":
        x = rng.normal(size=(2, rows))
        columns = {"x0": x[0], "x1": 5 + 3 * x[1], "y": TARGETS[spec.cells](rng, group, x)}
    if holes and spec.cells != "words":
        for values in columns.values():
            values[rng.random(rows) < 0.12] = np.nan
    options["columns"] = list(columns)
    if spec.cells == "any":
        options["kind"] = dict(zip(columns, EVERY_KIND, strict=True))
    if "trials" in spec.options:
        columns["tries"], options["trials"] = rng.integers(12, 16, rows) * 1.0, "tries"
    if spec.needs == "target":
        options["target"] = options["columns"].pop()
    return columns, options


def varied(model, extra, seed=0, rows=80, holes=False):
    """`sample`, with the options of one of `variants` and any columns that they name."""
    (columns, options), rng = sample(model, seed, rows, holes), np.random.default_rng([seed, 1])
    counted = [options["target"]] if "target" in options else options["columns"]
    if "event" in extra:
        columns, limits = {"x0": columns["x0"]}, rng.gamma(4, 10, rows)
        options["columns"] = ["x0"]
        columns["x0"], columns["seen"] = (
            np.minimum(columns["x0"], limits),
            1.0 * ~(columns["x0"] > limits),
        )
    if "zero_inflated" in extra:
        zeros = rng.random(rows) < 0.2
        columns |= {name: np.where(zeros, 0 * columns[name], columns[name]) for name in counted}
    if "subject" in extra:
        columns["who"] = np.arange(rows) // 2
    if "covariates" in extra:
        shared = 1 + ("subject" in extra)
        columns["age"] = rng.normal(40, 10, rows)[np.arange(rows) // shared]
        columns["town"] = rng.choice(["east", "west"], rows)[np.arange(rows) // shared]
    return columns, {**options, **extra}


def _numbers(rng, group):
    columns = {f"x{j}": 20 + (j + 1) * (rng.normal(size=len(group)) + 3 * group) for j in range(3)}
    columns["x1"] += 0.5 * columns["x0"]
    return columns


def _answers(rng, group):
    ability = rng.normal(size=len(group))
    return {f"x{j}": (ability + rng.logistic(size=len(group)) > j / 3 - 1) * 1.0 for j in range(6)}


def _ratings(rng, group):
    felt = 1.5 * rng.normal(size=len(group)) + rng.logistic(size=(5, len(group)))
    return {f"x{j}": np.digitize(felt[j], [-1, 0.3, 1.5][: 1 + j % 3]) + 1.0 for j in range(5)}


def _of_every_kind(rng, group):
    columns = {}
    for j, kind in enumerate(map(Kind.named, EVERY_KIND)):
        columns[f"x{j}"] = values = CELLS[kind.cells](rng, group)["x1"]
        if kind.mass_at is not None:
            values[rng.random(len(group)) < 0.3 + 0.3 * group] = kind.mass_at
    return columns


EVERY_KIND = [*KINDS, "lognormal@0"]
CELLS = {
    "number": _numbers,
    "amount": lambda rng, group: {f"x{j}": rng.gamma(3 + j, 1 + 7 * group) for j in range(2)},
    "count": lambda rng, group: {
        f"x{j}": rng.binomial(12, 0.2 + 0.4 * group) * 1.0 for j in range(2)
    },
    "outcome": lambda rng, group: {},
    "level": lambda rng, group: {
        f"x{j}": rng.binomial(1 + j % 2, 0.2 + 0.6 * group) * 1.0 for j in range(4)
    },
    "any": _of_every_kind,
    "answer": _answers,
    "rating": _ratings,
    "words": lambda rng, group: {
        f"w{j}": rng.poisson(0.3 + 2 * (group == j % 2)) * 1.0 for j in range(12)
    },
}
TARGETS = {
    "number": lambda rng, group, x: rng.normal(6 * group + x[0] - (1 + group) * x[1]),
    "count": lambda rng, group, x: (
        rng.poisson(np.exp(1 + 1.5 * group + 0.3 * x[0] - 0.2 * x[1])) * 1.0
    ),
    "outcome": lambda rng, group, x: (
        rng.binomial(12, 1 / (1 + np.exp(1.5 - 3 * group - 0.5 * x[0]))) * 1.0
    ),
}
# Every model that takes one of these options is tried with it.
FURTHER = {"event": "seen", "zero_inflated": "yes", "covariates": "age,town", "subject": "who"}


# CI sets this. Without it the suite takes a share of the cases, so that it runs in a few minutes.
EVERY_CASE = bool(os.environ.get("EMTUI_EVERY_CASE"))


def some(cases, stride):
    return list(cases)[:: 1 if EVERY_CASE else stride]


def variants():
    """Unless every case is wanted: each model as it stands, and each option once a structure."""
    seen = set()
    for model, extra in _every_variant():
        kind = "covariance" not in extra and MODELS[model].structure, str(extra or model)
        if EVERY_CASE or kind not in seen:
            yield model, extra
        seen.add(kind)


def _every_variant():
    """Every model, with each covariance shape, kind of E step and further option that it takes."""
    for model, spec in MODELS.items():
        yield model, {}
        for shape in [*SHAPES][1:] if spec.shaped else ():
            yield model, {"covariance": shape}
        if applies("e_step", spec):
            yield model, {"e_step": "hard"}
        if spec.structure.chained:
            yield model, {"e_step": "mean-field"}
        further = {name: value for name, value in FURTHER.items() if applies(name, spec)}
        alone = [name for name in further if name in spec.takes or spec.shaped]
        yield from ((model, {name: further[name]}) for name in alone)
        if len(further) > 1:
            yield model, further


def posed(data, **options):
    source = open_source(data, options)
    return build_problem(source.table, source.options)


def cases(folder, name="cases.json"):
    """Each case with its `path` and the `options` that say only what to fit."""
    found = {}
    for case in json.loads((TESTS / folder / name).read_text("utf-8")):
        path = TESTS / folder / case["file"]
        case["path"] = path if path.exists() else files("emtui_data") / "examples" / case["file"]
        names = ("model", "k", "columns", "covariance", "trials", "target", "sequence")
        names += ("event", "zero_inflated", "covariates", "subject")
        case["options"] = {key: case[key] for key in names if key in case}
        if "kinds" in case:
            case["options"]["kind"] = case["kinds"]
        if "weights" in case:
            case["options"]["row_weights"] = case["weights"]
        if "fixed_weights" in case:
            case["options"] |= {"start": {"weights": case["fixed_weights"]}, "fix": ["weights"]}
        found[case["name"]] = case
    return found
