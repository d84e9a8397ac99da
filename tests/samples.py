"""Small seeded tables for every model in the catalog, made from what its entry says it takes."""

import json
from importlib.resources import files
from pathlib import Path

import numpy as np

from emtui.catalog import MODELS
from emtui.problem.checks import applies
from emtui.problem.problem import build_problem
from emtui.readers.sources import open_source

TESTS = Path(__file__).parent


def sample(model, seed=0, rows=80, holes=False):
    """(columns, options) with two groups in them."""
    kind, rng = MODELS[model], np.random.default_rng(seed)
    group = np.cumsum(rng.random(rows) < 0.2) % 2
    options = {"model": model}
    if kind.cells == "number":
        columns = {f"x{j}": 20 + (j + 1) * (rng.normal(size=rows) + 3 * group) for j in range(3)}
        columns["x1"] += 0.5 * columns["x0"]
    elif kind.cells == "count":
        columns = {f"x{j}": rng.binomial(12, 0.2 + 0.4 * group) * 1.0 for j in range(2)}
    elif kind.cells == "level":
        columns = {f"x{j}": rng.binomial(1 + j % 2, 0.2 + 0.6 * group) * 1.0 for j in range(4)}
    elif kind.cells == "answer":
        ability = rng.normal(size=rows)
        columns = {f"x{j}": (ability + rng.logistic(size=rows) > j / 3 - 1) * 1.0 for j in range(6)}
    else:
        columns = {f"w{j}": rng.poisson(0.3 + 2 * (group == j % 2)) * 1.0 for j in range(12)}
    if holes and kind.cells != "words":
        for values in columns.values():
            values[rng.random(rows) < 0.12] = np.nan
    options["columns"] = list(columns)
    if kind.needs == "trials":
        columns["tries"], options["trials"] = rng.integers(12, 16, rows) * 1.0, "tries"
    if kind.needs == "target":
        options["target"] = options["columns"].pop()
    return columns, options


def variants():
    """Every model, with each covariance shape and kind of E step that it takes."""
    for model, kind in MODELS.items():
        yield model, {}
        for shape in ("diag", "tied", "spherical") if kind.shaped else ():
            yield model, {"covariance": shape}
        if applies("e_step", kind):
            yield model, {"e_step": "hard"}
        if kind.structure.name == "hmm":
            yield model, {"e_step": "mean-field"}


def posed(data, **options):
    source = open_source(data, options)
    return build_problem(source.table, source.options)


def cases(folder):
    """Each case with its `path` and the `options` that say only what to fit."""
    found = {}
    for case in json.loads((TESTS / folder / "cases.json").read_text()):
        path = TESTS / folder / case["file"]
        case["path"] = path if path.exists() else files("emtui_data") / "examples" / case["file"]
        names = ("model", "k", "columns", "covariance", "trials", "target", "sequence")
        case["options"] = {name: case[name] for name in names if name in case}
        if "weights" in case:
            case["options"]["row_weights"] = case["weights"]
        if "fixed_weights" in case:
            case["options"] |= {"start": {"weights": case["fixed_weights"]}, "fix": ["weights"]}
        found[case["name"]] = case
    return found
