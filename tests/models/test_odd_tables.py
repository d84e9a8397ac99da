"""Any small table gives a finite fit or a clear error, for every model."""

import json
import os

import numpy as np
import pytest
from samples import EVERY_CASE, EVERY_KIND, variants

import emtui
from emtui.catalog import HMM, IRT, LDA, MODELS, Kind

TRIES = int(os.environ.get("EMTUI_ODD_TABLES", 4 if EVERY_CASE else 2))


def odd_column(rng, rows, cells):
    top = {"answer": 2, "level": 4, "rating": 5, "outcome": 2}.get(
        cells, 10 ** int(rng.integers(1, 10))
    )
    values = rng.integers(top, size=rows) * 1.0
    if cells in ("number", "amount"):
        values = rng.choice([values, rng.normal(size=rows), rng.standard_cauchy(rows) ** 5])
        values = values * 10.0 ** rng.choice([0, 0, -90, 90, 9]) + rng.choice([0, 0, 1e12])
        values = np.abs(values) if cells == "amount" else values
    values[rng.random(rows) < rng.choice([0, 0, 0.5, 1])] = values[0]
    values[rng.random(rows) < rng.choice([0, 0, 0.2, 0.7])] = np.nan
    return values


def odd_problem(rng, model, extra):
    spec, rows = MODELS[model], int(rng.choice([1, 2, 3, 6, 40]))
    columns = {f"x{j}": odd_column(rng, rows, spec.cells) for j in range(rng.integers(1, 4))}
    kinds = {name: str(rng.choice(EVERY_KIND)) for name in columns if spec.cells == "any"}
    columns |= {name: odd_column(rng, rows, Kind.named(x).cells) for name, x in kinds.items()}
    options = {
        "columns": list(columns)[: 1 if "event" in extra else None],
        "kind": kinds,
        "k": int(rng.integers(1, 5)),
        "max_iter": 30,
    }
    options["n_init"], options["seed"] = 6, int(rng.integers(100))
    if spec.needs:
        extra = odd_column(rng, rows, spec.cells)
        columns["y"] = extra + sum(columns.values()) if spec.needs == "trials" else extra
        options[spec.needs] = "y"
    if spec.structure is HMM:
        columns["s"], options["sequence"] = rng.integers(rng.choice([1, 3, 30]), size=rows), "s"
    columns["who"] = who = rng.integers(rng.choice([1, 3, 30]), size=rows)
    members = who if "subject" in extra else np.arange(rows)
    columns["age"], columns["seen"] = (
        odd_column(rng, 40, "number")[members],
        odd_column(rng, rows, "answer"),
    )
    columns["town"] = rng.choice(["east", "west"], 40)[members]
    if rng.random() < 0.3:
        weights = rng.choice([0, 1e-6, 1, 1e9], 40)
        columns["w"] = weights[columns.get("s", members)]
        options["row_weights"] = "w"
    if rng.random() < 0.3 and spec.structure not in (IRT, LDA):
        columns["known"], options["labels"] = (
            rng.choice([0, 1, np.nan, np.nan], 40)[members],
            "known",
        )
    return columns, options


@pytest.mark.parametrize(("model", "extra"), list(variants()))
def test_a_finite_fit_or_an_input_error(model, extra):
    for seed in range(TRIES):
        rng = np.random.default_rng([seed, *model.encode(), *str(extra).encode()])
        columns, options = odd_problem(rng, model, extra)
        try:
            result = emtui.fit(columns, model=model, errors=True, **options, **extra)
        except emtui.InputError as error:
            assert ";" in str(error), seed  # a cause, then a remedy
            continue
        numbers = [result.to_dict()[key] for key in ("params", "trace", "bic", "sizes")]
        assert "null" not in json.dumps(numbers), seed
        np.testing.assert_allclose(result.responsibilities().sum(1), 1, err_msg=str(seed))
