"""The formulas of a Gaussian with a whole covariance, which Student's t shares."""

from collections.abc import Sequence

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.expressions import Term, Update
from emtui.core.views import letter
from emtui.engine.spaces import Params
from emtui.families.gaussian.whitening import Moments
from emtui.families.normal_formulas import weighted_mean


def distance_terms(params: Params, group: int, cells: Floats) -> tuple[Term, Term, Term]:
    """Of a row's seen cells: the squared distance, the determinant, and how many they are."""
    seen, name = ~np.isnan(cells), letter(group)
    factor = np.linalg.qr(params["covariances"][group, seen].T, mode="r").T
    whitened = np.linalg.solve(factor, (cells - params["means"][group])[seen])
    return (
        Term(f"(x − μ{name})ᵀΣ{name}⁻¹(x − μ{name})", whitened @ whitened),
        Term(f"|Σ{name}|", factor.diagonal().prod() ** 2),
        Term("d", int(seen.sum())),
    )


def moment_updates(
    moments: Moments,
    means: Floats,
    centre: Floats,
    columns: Sequence[str],
    group: int,
    tied: bool = False,
    weight: str = "r",
) -> list[Update]:
    """The mean and variance of the first column, and its covariance with the second."""
    gaps = moments.anchor[:, 1:3].copy()  # x − μ, in each group's whitened coordinates
    gaps[..., 0] -= (means - centre)[:, :2]
    sums, size = gaps @ moments.whitened, moments.sizes[group]
    mean = weighted_mean(columns[0], sums[group, 0, 0] + size * means[group, 0], size, weight)
    updates = [Update("means", (group, 0), mean, column=0 if weight == "r" else None)]
    groups, mu = (slice(None), "μ") if tied else (slice(group, group + 1), f"μ{letter(group)}")
    products, size = (sums @ gaps.mT)[groups, 0].sum(0), moments.sizes[groups].sum()
    for at, column in enumerate(columns[:2]):
        what = f"({columns[0]} − {mu})" + (f"({column} − {mu})" if at else "²")
        spread = weighted_mean(what, products[at], size, weight)
        updates.append(Update("covariances", (group, 0, at), spread))
    return updates
