"""Small seeded tables for every model in the catalog, made from what its entry says it takes."""

import json
import re
from importlib.resources import files
from pathlib import Path

import numpy as np

from emtui.catalog import MODELS, applies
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
    """(columns, options) with two groups in them."""
    spec, rng = MODELS[model], np.random.default_rng(seed)
    group = np.cumsum(rng.random(rows) < 0.2) % 2
    options = {"model": model}
    if spec.cells == "number":
        columns = {f"x{j}": 20 + (j + 1) * (rng.normal(size=rows) + 3 * group) for j in range(3)}
        columns["x1"] += 0.5 * columns["x0"]
    elif spec.cells == "count":
        columns = {f"x{j}": rng.binomial(12, 0.2 + 0.4 * group) * 1.0 for j in range(2)}
    elif spec.cells == "level":
        columns = {f"x{j}": rng.binomial(1 + j % 2, 0.2 + 0.6 * group) * 1.0 for j in range(4)}
    elif spec.cells == "answer":
        ability = rng.normal(size=rows)
        columns = {f"x{j}": (ability + rng.logistic(size=rows) > j / 3 - 1) * 1.0 for j in range(6)}
    elif spec.cells == "rating":
        felt = 1.5 * rng.normal(size=rows) + rng.logistic(size=(5, rows))
        columns = {
            f"x{j}": np.digitize(felt[j], [-1, 0.3, 1.5][: 1 + j % 3]) + 1.0 for j in range(5)
        }
    else:
        columns = {f"w{j}": rng.poisson(0.3 + 2 * (group == j % 2)) * 1.0 for j in range(12)}
    if holes and spec.cells != "words":
        for values in columns.values():
            values[rng.random(rows) < 0.12] = np.nan
    options["columns"] = list(columns)
    if spec.needs == "trials":
        columns["tries"], options["trials"] = rng.integers(12, 16, rows) * 1.0, "tries"
    if spec.needs == "target":
        options["target"] = options["columns"].pop()
    return columns, options


def variants():
    """Every model, with each covariance shape and kind of E step that it takes."""
    for model, spec in MODELS.items():
        yield model, {}
        for shape in [*SHAPES][1:] if spec.shaped else ():
            yield model, {"covariance": shape}
        if applies("e_step", spec):
            yield model, {"e_step": "hard"}
        if spec.structure.chained:
            yield model, {"e_step": "mean-field"}


def posed(data, **options):
    source = open_source(data, options)
    return build_problem(source.table, source.options)


def cases(folder, name="cases.json"):
    """Each case with its `path` and the `options` that say only what to fit."""
    found = {}
    for case in json.loads((TESTS / folder / name).read_text()):
        path = TESTS / folder / case["file"]
        case["path"] = path if path.exists() else files("emtui_data") / "examples" / case["file"]
        names = ("model", "k", "columns", "covariance", "trials", "target", "sequence")
        case["options"] = {key: case[key] for key in names if key in case}
        if "weights" in case:
            case["options"]["row_weights"] = case["weights"]
        if "fixed_weights" in case:
            case["options"] |= {"start": {"weights": case["fixed_weights"]}, "fix": ["weights"]}
        found[case["name"]] = case
    return found
