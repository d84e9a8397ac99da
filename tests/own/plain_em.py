"""The bundled model files run by a bare loop, which owes nothing to emtui."""

import csv
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import logsumexp, softmax

DATA = Path(__file__).parents[2] / "data"
# For each model: its table, the columns if not all, and k.
TABLES = {
    "blood_groups": ("blood_groups.csv", (), 1),
    "linkage": ("linkage.csv", (), 1),
    "censored": ("stanford_heart.csv", (), 1),
    "zero_inflation": ("biochemists.csv", ("articles",), 2),
    "factor": ("holzinger.csv", (), 2),
    "raters": ("carcinoma.csv", (), 2),
    "starter": ("faithful.csv", (), 2),
}


@cache
def source(model):
    return (DATA / "models" / f"{model}.py").read_text("utf-8")


def table(model):
    file, chosen, k = TABLES[model]
    header, *rows = csv.reader((DATA / "examples" / file).read_text("utf-8").splitlines())
    columns = dict(zip(header, np.array(rows).T, strict=True))
    return {name: typed(columns[name]) for name in chosen or header}, k


def typed(cells):
    return cells if cells[0].isalpha() else cells.astype(float)


def functions(text):
    names = {}
    exec(text, names)
    if joint := names.get("log_joint"):
        names.setdefault("log_likelihood", lambda *given: logsumexp(joint(*given), 1).sum())
        names.setdefault("e_step", lambda *given: softmax(joint(*given), 1))
    return names


def last_params(names, data, k, rounds=300):
    def fresh():
        return {name: column.copy() for name, column in data.items()}

    def flat(params):
        return np.concatenate([np.ravel(block) for block in params.values()])

    params = names["start"](fresh(), k, np.random.default_rng(0))
    for _ in range(rounds):
        before = flat(params)
        params = names["m_step"](fresh(), names["e_step"](fresh(), params), params)
        if not np.abs(flat(params) - before).max() > 1e-6:
            break
    return params


@cache
def peak(model):
    names, (data, k) = functions(source(model)), table(model)
    return names["log_likelihood"](data, last_params(names, data, k))


def misses(model, text):
    """How far from the right peak an edited file ends: by the right log L, and by its own."""
    names, (data, k) = functions(text), table(model)
    try:
        with np.errstate(all="ignore"):
            params = last_params(names, data, k)
            heights = [x["log_likelihood"](data, params) for x in (functions(source(model)), names)]
            return [np.nan_to_num(abs(float(each) - peak(model)), nan=np.inf) for each in heights]
    except ArithmeticError, AttributeError, LookupError, TypeError, ValueError:
        return [np.inf, np.inf]
