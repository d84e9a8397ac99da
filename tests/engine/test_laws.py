import numpy as np
import pytest
from laws import LAWS, gap_is_the_divergence
from samples import FURTHER, variants, varied

import emtui
from emtui.catalog import IRT, MIXTURE, MODELS

# Shapes that depend on how the columns' units compare.
NOT_BY_COLUMN = ("spherical", "EII", "EVE", "VVE", "EEV", "VEV")


def over(keep=lambda kind, extra: True):
    chosen = [(model, extra) for model, extra in variants() if keep(MODELS[model], extra)]
    ids = ["-".join([model, *extra.values()]) for model, extra in chosen]
    return pytest.mark.parametrize(("model", "extra"), chosen, ids=ids)


@over()
@pytest.mark.parametrize("law", LAWS)
def test_law(law, model, extra):
    law(model, extra)


@over(lambda kind, extra: kind.structure in (MIXTURE, IRT) and "subject" not in extra)
def test_gap_is_the_divergence(model, extra):
    gap_is_the_divergence(model, extra)


@over(lambda kind, extra: kind.cells in ("number", "amount") and not extra.keys() & FURTHER)
@pytest.mark.parametrize("factor", [1e-9, 1e50])
def test_units_change_only_the_jacobian(model, extra, factor):
    columns, options = varied(model, extra, holes=True)
    round_groups = model == "kmeans" or extra.get("covariance") in NOT_BY_COLUMN
    factors = {name: factor * (1 if round_groups else 7**j) for j, name in enumerate(columns)}
    scaled = {name: values * factors[name] for name, values in columns.items()}
    settings = {**options, "n_init": 1, "tol": 0, "max_iter": 8, "accelerate": "none"}
    one, other = emtui.fit(columns, k=2, **settings), emtui.fit(scaled, k=2, **settings)
    if model == "kmeans":
        assert other.inertia == pytest.approx(one.inertia * factor**2)
        return
    if "target" in options:
        jacobian = np.isfinite(sum(columns.values())).sum() * np.log(factors[options["target"]])
    else:
        jacobian = sum(np.isfinite(columns[name]).sum() * np.log(factors[name]) for name in columns)
    assert other.log_likelihood + jacobian == pytest.approx(one.log_likelihood, abs=1e-6)
