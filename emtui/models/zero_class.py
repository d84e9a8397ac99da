"""Zero inflation: one more class, after the k groups, whose counts are always 0."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from emtui.core.arrays import Floats
from emtui.core.errors import Notice
from emtui.core.expressions import Term, Update
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Common, Params, Probability, Simplex, log
from emtui.families.numerical import Kept
from emtui.models.mixing import Mixing


def _rest(params: Params) -> Floats:
    return np.maximum(1 - params["zero_weight"], 1e-16)


class _Rest(Simplex):
    """Weights that sum to what `zero_weight` leaves. Only their proportions count."""

    def read(self, shown: Floats) -> Floats:
        if not 0 < Probability().read(shown).sum() <= 1.0201:
            raise ValueError(f"must sum to 1 with zero_weight, not to {shown.sum():g} without it")
        return shown

    def edited(self, shown: Floats, at: tuple[int, ...], number: float) -> Floats:
        return super().edited(shown / shown.sum(), at, number / shown.sum()) * shown.sum()

    def encode(self, value: Floats, params: Params) -> Floats:
        return super().encode(value / self.totals(value), params)

    def decode(self, free: Floats, params: Params) -> Floats:
        return super().decode(free, params) * _rest(params)

    def inward(self, value: Floats) -> Floats:
        return super().inward(value / self.totals(value)) * self.totals(value)


class ZeroClass(Mixing):
    """`groups` shares out the rows that it leaves, and `zeros` is the share of rows that are 0."""

    def __init__(self, groups: Mixing, k: int, zeros: float) -> None:
        self._groups, self._k, self._first_share = groups, k, max(zeros / 2, 1e-3)
        self._weights = [x.name for x in groups.blocks if isinstance(x.space, Simplex)]
        self.method = groups.method
        self.blocks = (
            *(
                replace(x, space=_Rest([k])) if x.name in self._weights else x
                for x in groups.blocks
            ),
            Block(
                "zero_weight",
                "π",
                Common(Probability(), k),
                (GROUPS,),
                1,
                "weight of zero class",
                "mixing",
            ),
        )

    def _among_groups(self, params: Params) -> Params:
        shares = {x: params[x] / params[x].sum(-1, keepdims=True) for x in self._weights}
        return {**params, **shares}

    def _of_all(self, among_groups: Params, share: Floats) -> Params:
        new = {**among_groups, "zero_weight": share}
        return {name: x * _rest(new) if name in self._weights else x for name, x in new.items()}

    def design(self, covariates: Floats) -> Floats:
        return self._groups.design(covariates)

    def log_weights(self, params: Params) -> Floats:
        return self._groups.log_weights(self._among_groups(params)) + log(_rest(params))

    def log_prior(self, params: Params, design: Floats) -> Floats:
        groups = self._groups.log_prior(self._among_groups(params), design)
        zero = log(params["zero_weight"][..., :1, None]) + np.zeros(groups.shape[-1])
        return np.concatenate([groups + log(_rest(params))[..., None], zero], -2)

    def m_step(self, sizes: Floats, params: Params, fixed: Collection[str]) -> Params:
        """For a start: the class takes half of the zeros."""
        share = np.full(sizes.shape, self._first_share)
        return self._of_all(self._groups.m_step(sizes, params, fixed), share)

    def q_function(self, members: Kept, params: Params) -> float:
        return float(members.total(lambda z, r: ((r * self.log_prior(params, z)).sum(),))[0])

    def fit(self, members: Kept, params: Params, fixed: Collection[str], rough: bool) -> Params:
        """zero_weight = the class's part of all the responsibilities."""
        share = (members.sizes[..., -1:] / members.sizes.sum(-1, keepdims=True)).repeat(self._k, -1)
        others = Kept(
            members.sizes[..., :-1] + 1e-300, [(z, r[..., :-1, :]) for z, r in members.batches]
        )
        groups = self._groups.fit(others, self._among_groups(params), fixed, rough)
        return self._of_all(groups, params["zero_weight"] if "zero_weight" in fixed else share)

    def updates(self, sizes: Floats, group: int) -> list[Update]:
        share = Term("Σ r(zero)", sizes[-1]) / Term("n", sizes.sum())
        return [*self._groups.updates(sizes, group), Update("zero_weight", (group,), share)]

    def reported(self, params: Params) -> dict[str, Any]:
        return self._groups.reported(params)

    def notices(self, params: Params) -> list[Notice]:
        return self._groups.notices(params)
