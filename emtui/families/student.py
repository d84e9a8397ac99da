"""Student's t: bells with heavy tails, which a few far rows cannot drag.

With δ the squared distance of a row's m seen cells, in the units of its group's scale matrix Σ,
log p = log Γ((ν + m) / 2) − log Γ(ν / 2) − (m log νπ + log |Σ| + (ν + m) log(1 + δ / ν)) / 2.
"""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from emtui.core.arrays import Floats, Ints
from emtui.core.data import Data
from emtui.core.errors import Notice
from emtui.core.expressions import PI, Expression, Term, Update, applied, sqrt
from emtui.engine.params import GROUPS, Block
from emtui.engine.spaces import Common, Params, Tail
from emtui.families.family import Kernel, blend
from emtui.families.gaussian.formulas import distance_terms, moment_updates
from emtui.families.gaussian.full import Gaussian
from emtui.families.gaussian.whitening import Direct, Moments, Rows, Whitened
from emtui.families.newton import Derivatives, maximise
from emtui.families.numerical import Keeping, Kept, Numerical, enough
from emtui.families.truncation import Normals
from emtui.options import Options

_DEGREES = Tail(1.0, 1000.0)  # from a Cauchy to all but a normal
_FIRST_DEGREES = 12.0
_NUDGE = 2e-3  # in log ν, for differences
_NEARBY = np.exp(_NUDGE * np.arange(-1, 2))[:, None]
_MOST_CYCLES = 200  # of an M step
_SETTLED, _PART_LEFT = 1e-9, 1e-6  # a cycle's gain in Q that ends it, alone or as a part of all


def _log_gamma(x: Floats) -> Floats:
    return np.array([*map(math.lgamma, x.ravel().tolist())]).reshape(x.shape)


class _Rows(Rows):
    def __init__(self, values: Floats, centre: Floats) -> None:
        super().__init__(values, centre)
        seen = (~np.isnan(values)).sum(0)
        self.counts, places = np.unique(seen, return_inverse=True)  # of seen cells
        self.places = places if len(self.counts) > 1 else places[:1]
        self.with_count = 1.0 * (self.counts[:, None] == seen)


class _Distances:
    """A batch of rows as its groups see it, which holds all that ν needs."""

    def __init__(self, normal: Direct, rows: _Rows) -> None:
        self.rows, self.whitened = rows, normal.prepare(rows)
        z = self.whitened.z[..., 1:, :]
        self.squares = np.einsum("...dn,...dn->...n", z, z)
        self.at_centre = normal.at_centre(self.whitened)

    def _levels(self, degrees: Floats) -> Floats:
        """For each count of seen cells."""
        half, m = degrees / 2, self.rows.counts / 2
        return _log_gamma(half + m) - _log_gamma(half) - m * np.log(half)

    def tails(self, degrees: Floats) -> Floats:
        """log p, over the normal density at the group's centre. `degrees` is ... x 1 x 1."""
        falls = np.log(1 + self.squares / degrees)  # quicker than log1p
        falls *= (degrees + self.rows.counts[self.rows.places]) / -2
        falls += self._levels(degrees)[..., self.rows.places]
        return falls

    def derivatives(self, degrees: Floats, r: Floats) -> tuple[Floats, ...]:
        """Σ r x `tails`, and its derivatives in log ν. Those of log Γ are by differences."""
        levels = self._levels(degrees * _NEARBY) @ (self.rows.with_count @ r.sum(-2)[..., None])
        under, level, over = levels[..., 0].T
        ratios, half = 1 + self.squares / degrees, degrees[..., 0, 0] / 2
        logs, far = np.log(ratios), 1 - 1 / ratios
        powers = r * ((degrees + self.rows.counts[self.rows.places]) / 2)
        pairs = (powers, logs), (r, logs), (r, far), (powers, far), (powers, far / ratios)
        fall, by_logs, by_far, first, second = np.array([np.vecdot(*x) for x in pairs]).sum(-1)
        slope = (over - under) / (2 * _NUDGE) + first - half * by_logs
        bend = (over + under - 2 * level) / _NUDGE**2 + half * (2 * by_far - by_logs) - second
        return level - fall, slope[..., None], bend[..., None, None]

    def trust(self, degrees: Floats) -> Floats:
        """(ν + m) / (ν + δ): what each row counts for in its group's mean."""
        return (degrees + self.rows.counts[self.rows.places]) / (degrees + self.squares)


class _Seen:
    """Every batch's distances at some parameters, with Q there and as ν alone moves."""

    def __init__(self, normal: Direct, statistics: Kept, params: Params) -> None:
        (batches,) = statistics.total(lambda rows, r: ([(_Distances(normal, rows), r)],))
        self.normal, self.rows = normal, Kept(statistics.sizes, batches)
        self._start = np.log(params["degrees_of_freedom"][..., :1])
        self._here = self._derivatives(self._start)

    def height(self) -> Floats:
        (centres,) = self.rows.total(lambda x, r: ((r * x.at_centre).sum((-2, -1)),))
        return centres + self._here.height

    def _tails(self, point: Floats) -> Floats:
        degrees = np.exp(point)[..., None]
        return self.rows.total(lambda x, r: (np.vecdot(r, x.tails(degrees)).sum(-1),))[0]

    def _derivatives(self, point: Floats) -> Derivatives:
        return Derivatives(
            *self.rows.total(lambda x, r: x.derivatives(np.exp(point)[..., None], r))
        )

    def trusted(self, degrees: Floats) -> Moments:
        """A normal's sums, with each row weighed by its trust."""

        def summed(x: _Distances, responsibilities: Floats) -> tuple[Floats]:
            z = x.whitened.z * np.sqrt(x.trust(degrees[..., :1, None]))[..., None, :]
            return (self.normal.sums(Whitened(z, x.whitened.unknown), responsibilities),)

        return self.normal.statistics(self.rows.total(summed)[0])

    def best_degrees(self, rough: bool) -> Floats:
        def derivatives(point: Floats) -> Derivatives:
            return self._here if point is self._start else self._derivatives(point)

        gain, limits = enough(self.rows.sizes.sum(-1), rough), _DEGREES.newton_limits
        return np.exp(maximise(self._tails, derivatives, self._start, True, limits, gain))


class _Kernel(Keeping):
    def __init__(self, normal: Direct, degrees: Floats) -> None:
        self._normal, self._degrees = normal, degrees

    def log_density(self, prepared: _Rows) -> Floats:
        distances = _Distances(self._normal, prepared)
        return distances.tails(self._degrees) + distances.at_centre


def _degrees(params: Params) -> Floats:
    return params["degrees_of_freedom"][..., :1, None]


def _as_normal(params: Params) -> Params:
    return {"means": params["means"], "covariances": params["scales"]}


class Student(Numerical):
    measured = dear = True
    method = "Each mean weighs a row by its share and by its trust, which falls with distance."

    def __init__(self, data: Data, k: int, options: Options) -> None:
        self._normal = normal = Gaussian(data, k, options)
        self.k, self.scales, self.least_rows, d = k, normal.scales, normal.least_rows, normal.d
        self.width, self.work, self.terms = d + 2, 3 * k * (d + 3), 3 * (d + 1) ** 2 + 600
        self.overhead, self.calls = 2 * normal.overhead, 3 * normal.calls + 4e-4
        self._columns = data.columns
        means, spreads = normal.blocks
        degrees = Common(_DEGREES, k)
        self.blocks = (
            means,
            replace(spreads, name="scales", label="scale"),
            Block("degrees_of_freedom", "ν", degrees, (GROUPS,), 1, "degrees of freedom"),
        )

    def _direct(self, params: Params, offsets: Floats | float = 0.0) -> Direct:
        return Direct(self._normal.whitening(_as_normal(params), offsets))

    def pack(self, values: Floats) -> _Rows:
        return _Rows(values, self.scales.centre)

    def kernel(self, params: Params, offsets: Floats) -> Kernel:
        return _Kernel(self._direct(params, offsets), _degrees(params))

    def q_function(self, statistics: Kept, params: Params) -> float:
        return float(_Seen(self._direct(params), statistics, params).height())

    def m_step(self, statistics: Kept, params: Params, fixed: Collection[str]) -> Params:
        """Cycles that trust far rows less, for as long as Q rises."""
        params = {block.name: params[block.name] for block in self.blocks}
        seen = _Seen(self._direct(params), statistics, params)
        if self.is_rough:
            return self._cycle(seen, params, fixed)
        first = height = seen.height()
        for _ in range(_MOST_CYCLES):
            trial = self._cycle(seen, params, fixed)
            seen = _Seen(self._direct(trial), statistics, trial)
            reached, rounding = seen.height(), 1e-14 * np.abs(height)
            going = reached - height > rounding + _SETTLED + _PART_LEFT * (height - first)
            rose = reached >= height - rounding  # as it does but on the variance floor
            params = {name: np.where(rose.T, trial[name].T, x.T).T for name, x in params.items()}
            if not going.any():
                break
            if not rose.all():
                seen = _Seen(self._direct(params), statistics, params)
            height = np.fmax(reached, height)
        return params

    def _cycle(self, seen: _Seen, params: Params, fixed: Collection[str]) -> Params:
        """ν by Newton's method, and then μ and Σ as a normal's, with each row weighed by its trust.

        Dividing Σ by the total trust, not by the rows, has the same peak and reaches it sooner
        (Kent, Tyler and Vardi, 1994).
        """
        degrees = params["degrees_of_freedom"]
        if "degrees_of_freedom" not in fixed:
            degrees = seen.best_degrees(self.is_rough).repeat(self.k, -1)
        moments = seen.trusted(degrees)
        held = {*fixed, "covariances"} if "scales" in fixed else fixed
        means, factors = self._normal.m_step(moments, _as_normal(params), held).values()
        return {"means": means, "scales": factors, "degrees_of_freedom": degrees}

    def row_formula(self, params: Params, group: int, cells: Floats) -> Expression:
        distance, determinant, d = distance_terms(_as_normal(params), group, cells)
        nu = Term("ν", params["degrees_of_freedom"][0])
        level = applied("Γ", nu / 2) * sqrt((nu * PI) ** d * determinant)
        return applied("Γ", (nu + d) / 2) * (1 + distance / nu) ** -((nu + d) / 2) / level

    def updates(self, statistics: Kept, params: Params, group: int) -> list[Update]:
        """Where the cycles come to rest."""
        seen = _Seen(self._direct(params), statistics, params)
        moments = seen.trusted(params["degrees_of_freedom"])
        about = params["means"], self.scales.centre, self._columns
        mean, *spreads = moment_updates(moments, *about, group, weight="r·trust")
        return [mean, *(replace(each, block="scales") for each in spreads)]

    def neutral(self) -> Params:
        means, factors = self._normal.neutral().values()
        degrees = np.full(self.k, _FIRST_DEGREES)
        return {"means": means, "scales": factors, "degrees_of_freedom": degrees}

    def draw(self, params: Params, groups: Ints, like: Floats, rng: np.random.Generator) -> Floats:
        means, degrees = params["means"][groups].T, params["degrees_of_freedom"][groups]
        normal = self._normal.draw(_as_normal(params), groups, like, rng)
        return means + (normal - means) * np.sqrt(degrees / rng.chisquare(degrees))

    def fill(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        return blend(*self.normals(params, values)[1:], responsibilities)

    def normals(self, params: Params, values: Floats) -> Normals:
        """A normal's conditional mean, with a spread that grows as the seen cells lie far out."""
        means, variances = self._normal.conditional(_as_normal(params), values)
        squares, degrees = (
            _Distances(self._direct(params), self.pack(values)).squares,
            _degrees(params),
        )
        left = degrees + (~np.isnan(values)).sum(0) - 2
        widening = (degrees + squares) / np.where(left > 0, left, np.nan)
        return Normals([*range(len(values))], means, variances * widening[:, None])

    def outline(
        self, params: Params, values: Floats, responsibilities: Floats
    ) -> tuple[Floats, Floats]:
        """By the scales, since the heaviest tails have no standard deviation."""
        return self._normal.fill(_as_normal(params), values, responsibilities)

    def marginal(self, params: Params, columns: list[int]) -> Params:
        means, factors = self._normal.marginal(_as_normal(params), columns).values()
        return {**params, "means": means, "scales": factors}

    def enough_rows(self, k: int) -> float:
        return self._normal.enough_rows(k)

    def collapsed(self, params: Params, sizes: Floats) -> Collection[int]:
        return self._normal.collapsed(_as_normal(params), sizes)

    def notices(self, params: Params) -> list[Notice]:
        return self._normal.notices(_as_normal(params))
