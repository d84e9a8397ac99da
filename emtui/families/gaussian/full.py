"""Gaussians with whole covariances: log p = −(d log 2π + log |Σ| + |L⁻¹(x − μ)|²) / 2."""

from collections.abc import Collection
from copy import copy
from functools import cached_property

import numpy as np

from emtui.core.arrays import Flags, Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import PI, Expression, Update, exp, sqrt
from emtui.core.shapes import shape_named
from emtui.core.text import listed
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Params, Real, ratio
from emtui.families import scales
from emtui.families.family import CANCELLED, Family, Kernel, blend
from emtui.families.gaussian.conditional import MOST_INFLATION, Conditional
from emtui.families.gaussian.covariances import Factors
from emtui.families.gaussian.diagonal import Diagonal
from emtui.families.gaussian.formulas import distance_terms, moment_updates
from emtui.families.gaussian.shaping import MOST_CYCLES, fitted_factors, onto_floor
from emtui.families.gaussian.triangles import cholesky_of, inverse
from emtui.families.gaussian.whitening import Direct, Expanded, Moments, Rows, Whitening
from emtui.families.truncation import Normals
from emtui.options import Options

_SURVEYED_ROWS = 20_000


def gaussian(data: Data, k: int, options: Options) -> Family:
    lone = len(data.columns) == 1 and options.covariance != "tied"
    separate = lone or shape_named(options.covariance).orientation == "I"
    return (Diagonal if separate else Gaussian)(data, k, options)


def _cholesky(scatter: Floats) -> Floats:
    try:
        return np.linalg.cholesky(scatter)
    except np.linalg.LinAlgError:  # rounding has left a flat direction below zero
        variances, axes = np.linalg.eigh(scatter)
        return cholesky_of(axes * np.sqrt(variances.clip(CANCELLED))[..., None, :])


class Gaussian(Family):
    measured = True

    def __init__(self, data: Data, k: int, options: Options) -> None:
        d = len(data.columns)
        self.k, self.d, self._data = k, d, data
        self._shape = shape = shape_named(options.covariance)
        self._cycles, self._expandable = MOST_CYCLES, scales.EXPANDABLE
        self.scales = scales.measure(data, options.variance_floor)
        self._factors = Factors(k, self.scales.spread, self.scales.floor, shape)
        self._expand = not data.has_missing and d <= max(5 * k, 12)
        self.width = (d + 1) * (d + 2) // 2 if self._expand else d + 2
        self.work = self.width if self._expand else 2 * k * (d + 1)
        self.terms = self.width if self._expand else (d + 1) ** 2
        # Factorising, which takes far longer when few rows put the groups on the floor.
        self.overhead = (
            k * (7e-7 + d * d * (3e-8 + 1e-10 * d)) * (4 if len(data) < 3 * k * d else 1)
        )
        self.calls = 1.5e-5 * d * data.has_missing  # steps for each count of missing cells
        if shape.coupled:
            self.overhead *= 2.5
            self.calls += 1.2e-4 + 2.5e-5 * d * (shape[1:] == ("V", "E"))
        self.least_rows = 2 * d + 0.5 if shape.orientation == "V" else 1.5 + ("V" in shape)
        self.textbook = "gaussian" * (shape == ("V", "V", "V"))
        means = Real(self.scales.centre, self.scales.spread)
        entries = shape.parameters(k, d)
        self.blocks = (
            Block("means", "μ", means, (GROUPS, data.columns), k * d, "mean", "location"),
            Block(
                "covariances",
                "Σ",
                self._factors,
                (GROUPS, data.columns, data.columns),
                entries,
                "covariance",
                "covariance",
            ),
        )

    def whitening(self, params: Params, offsets: Floats | float = 0.0) -> Whitening:
        return Whitening.of(params["means"] - self.scales.centre, params["covariances"], offsets)

    def pack(self, values: Floats) -> Rows:
        return Rows(values, self.scales.centre)

    def kernel(self, params: Params, offsets: Floats) -> Kernel:
        whitening = self.whitening(params, offsets)
        if self._expand:
            cancelling = np.abs(whitening.whiten) @ np.abs(whitening.anchor)
            if cancelling.max() ** 2 < 4 * self._expandable:
                return Expanded(whitening)
        elif (
            self._data.has_missing and (quick := Conditional(whitening)).inflation < MOST_INFLATION
        ):
            return quick
        return Direct(whitening)

    def q_function(self, statistics: Moments, params: Params) -> float:
        _, whiten, heights = self.whitening(params)
        carry = whiten @ statistics.anchor
        squares = np.vdot(carry @ statistics.whitened, carry)
        return float(statistics.sizes @ heights[:, 0] - 0.5 * squares)

    def m_step(self, statistics: Moments, params: Params, fixed: Collection[str]) -> Params:
        """In the old whitened coordinates, μ = the mean of z and Σ = its covariance."""
        means, factors = params["means"], params["covariances"]
        sizes = statistics.sizes[..., None, None]
        moments = ratio(statistics.whitened, sizes, self._identity)
        scatter = moments[..., 1:, 1:]
        if "means" not in fixed:
            shift = moments[..., 1:, :1]
            means = means + (factors @ shift)[..., 0]
            scatter = scatter - shift * shift.mT
        if "covariances" not in fixed:
            scatter = scatter + (moments[..., 1:, 1:] + 1) * self._cancelled
            if "V" not in self._shape:
                scatter = (scatter * sizes).sum(-3, keepdims=True) / sizes.sum(-3, keepdims=True)
            roots = factors @ _cholesky(scatter)
            if self._shape.coupled:
                factors = self._shaped(roots, statistics.sizes, factors)
            else:
                factors = self._factors.valid(roots)
        return {"means": means, "covariances": factors}

    def _shaped(self, roots: Floats, sizes: Floats, old: Floats) -> Floats:
        """From the roots of each group's own scatter."""
        shape, space = self._shape, self._factors

        def misfit(factors: Floats) -> Floats:
            logs = 2 * np.log(factors.diagonal(0, -2, -1)).sum(-1)
            return (sizes * (logs + np.square(inverse(factors) @ roots).sum((-2, -1)))).sum(-1)

        new = fitted_factors(shape, roots, sizes, old, self._cycles)
        if not (under := space.narrowest(new) < 1).any():
            return new
        raised = fitted_factors(shape, space.valid(roots.copy()), sizes, old, self._cycles)
        raised *= onto_floor(shape, space.widths(raised)[..., -1], under)[..., None, None]
        better = np.expand_dims(misfit(raised) <= misfit(old), (-3, -2, -1))
        raised = np.where(better, raised, old)
        return np.where(np.expand_dims(under.any(-1), (-3, -2, -1)), raised, new)

    def row_formula(self, params: Params, group: int, cells: Floats) -> Expression:
        distance, determinant, d = distance_terms(params, group, cells)
        return exp(-(distance / 2)) / sqrt((2 * PI) ** d * determinant)

    def updates(self, statistics: Moments, params: Params, group: int) -> list[Update]:
        about = params["means"], self.scales.centre, self._data.columns
        updates = moment_updates(statistics, *about, group, tied="V" not in self._shape)
        return updates[:1] if self._shape.coupled else updates

    def roughened(self) -> Family:
        rough = copy(self)
        rough._cycles, rough._expandable = 1, scales.ROUGHLY_EXPANDABLE
        return rough

    def enough_rows(self, k: int) -> float:
        """A group with axes of its own needs some three rows for each."""
        most = 3 * self.d + 2 if self._shape.orientation == "V" else 10
        return max(self.least_rows, min(self._shape.own_parameters(self.d), most))

    @cached_property
    def _cancelled(self) -> Floats:
        return CANCELLED * np.eye(self.d)

    @cached_property
    def _identity(self) -> Floats:
        return np.eye(self.d + 1)

    def neutral(self) -> Params:
        # Shared axes are found by turning, which is quick from those of the whole data.
        turning = self._shape[1:] == ("V", "E")
        factor = self._whole[0] if turning else np.diag(self.scales.spread)
        return {
            "means": self.scales.centre[None].repeat(self.k, 0),
            "covariances": factor[None].repeat(self.k, 0),
        }

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        drawn = rng.normal(size=like.shape)
        for group, factor in enumerate(params["covariances"]):
            drawn[:, groups == group] = factor @ drawn[:, groups == group]
        return drawn + params["means"][groups].T

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        return blend(*self.conditional(params, values), responsibilities)

    def normals(self, params: Params, values: Floats) -> Normals:
        return Normals([*range(len(values))], *self.conditional(params, values))

    def conditional(self, params: Params, values: Floats) -> tuple[Floats, Floats]:
        """Each missing cell's mean and variance, given its row's others, in every group."""
        whitening = self.whitening(params)
        z, unknown = Direct(whitening).prepare(self.pack(values))
        means = whitening.anchor[:, 1:] @ z + self.scales.centre[:, None]
        variances = np.zeros(means.shape)
        for rows, direction, _ in unknown:
            variances[:, :, rows] += (whitening.anchor[:, 1:] @ direction) ** 2
        return means, variances

    def marginal(self, params: Params, columns: list[int]) -> Params:
        factors = cholesky_of(params["covariances"][:, columns])
        return {**params, "means": params["means"][:, columns], "covariances": factors}

    @property
    def _whole(self) -> tuple[Floats, Flags, int]:
        return self._data.derived(self.scales, self._surveyed)

    def _surveyed(self) -> tuple[Floats, Flags, int]:
        """A factor for all the data, its collinear columns, and how many directions are flat."""
        used = self._data.used.values
        values = used[:, :: 1 + used.shape[1] // _SURVEYED_ROWS]
        values = values[:, ~np.isnan(values).any(0)]
        constant = self.scales.extent == 0
        if values.shape[1] <= self.d:
            return np.diag(self.scales.spread), np.zeros(self.d, bool), int(constant.sum())
        root = (values - values.mean(1, keepdims=True)) / np.sqrt(values.shape[1])
        axes, widths, _ = np.linalg.svd(root / self._factors.least, full_matrices=False)
        # Flat: as narrow as rounding, though the columns that make the direction are not.
        parts = np.abs(axes) * self.scales.spread[:, None] / self._factors.least
        flat = (widths < 3) & (parts.max(0) > 30)
        collinear = (parts[:, flat] > 0.01 * parts[:, flat].max(0, initial=0)).any(1)
        return self._factors.floored(root[None])[0], collinear, int(flat.sum() + constant.sum())

    def collapsed(self, params: Params, sizes: Floats) -> Collection[int]:
        factors = params["covariances"]
        floored = np.zeros(self.k, np.intp)
        if (near := self._factors.near_floor(factors * (1 - 1e-6))).any():
            floored[near] = (self._factors.widths(factors[near]) < 1 + 1e-6).sum(1)

        def narrowness(groups: Ints, others: Floats) -> tuple[Floats, Floats]:
            whiten = inverse(factors[groups])[:, None]
            roots = whiten @ np.concatenate([self._whole[0][None], factors])
            wider = roots @ roots.mT  # the whole data and each group, in each small one's units
            pooled = (others[..., None, None] * wider[:, 1:]).sum(1)
            of_data, of_others = 1 / np.linalg.eigvalsh(np.array([wider[:, 0], pooled]))[..., -1]
            return of_data, of_others

        def distances(group: int) -> Floats:
            gaps = params["means"] - params["means"][group]
            return np.linalg.norm(inverse(factors) @ gaps[:, :, None], axis=(1, 2))

        beyond = floored > (self._whole[2] if floored.any() else 0)
        return scales.collapsed(beyond, sizes, self.d, narrowness, distances)

    def stopped_by_floor(self, params: Params, statistics: Moments) -> Collection[int]:
        if not self._shape.coupled:
            return ()
        old, space = params["covariances"], self._factors
        moments = ratio(statistics.whitened, statistics.sizes[:, None, None], self._identity)
        scatter = moments[:, 1:, 1:]
        roots = old @ _cholesky(scatter + (scatter + 1) * self._cancelled)
        if not space.near_floor(roots).any():
            return ()
        wanted = fitted_factors(self._shape, roots, statistics.sizes, old, self._cycles)
        return np.flatnonzero((space.widths(wanted) < 1).sum(1) > self._whole[2]).tolist()

    def notices(self, params: Params) -> list[Notice]:
        names = np.array(self._data.columns)
        notices = scales.constant_notices(self._data.columns, self.scales.extent)
        floored = self._factors.widths(params["covariances"]).min() < 1 + 1e-6
        if (floored or self._shape.coupled) and (collinear := self._whole[1]).any():
            message = (
                f"Columns {listed(names[collinear])} are collinear: one follows from the others, "
                "so the variance floor sets log L. Leave one out with --columns."
            )
            notices.append(Notice("collinear-columns", message))
        if self._data.has_missing:
            seen = (~np.isnan(self._data.used.values)).astype(np.float32)
            if len(apart := np.argwhere(seen @ seen.T == 0)):
                message = (
                    f"Columns {listed(names[apart[0]])} are never seen in the same row, so their "
                    "covariance is unknown and groups may pair up wrongly. Fit them separately."
                )
                notices.append(Notice("never-together", message))
        return notices
