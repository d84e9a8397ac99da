"""The fourteen shapes of Gaussian covariance (Celeux and Govaert, 1995), by mclust's names.

Σ = volume x D A Dᵀ, where the diagonal A, of determinant 1, gives the proportions of a group and
the rotation D its orientation. Each is Equal in all groups, Varies, or is the Identity.
"""

from typing import NamedTuple


class Shape(NamedTuple):
    volume: str
    proportions: str
    orientation: str

    def parameters(self, k: int, d: int) -> int:
        """Free parameters in the covariances of k groups over d columns."""
        copies, sizes = {"I": 0, "E": 1, "V": k}, (1, d - 1, d * (d - 1) // 2)
        return sum(copies[letter] * size for letter, size in zip(self, sizes, strict=True))

    def own_parameters(self, d: int) -> int:
        """What one more group adds, with its mean."""
        return d + self.parameters(2, d) - self.parameters(1, d)

    @property
    def coupled(self) -> bool:
        """Whether the groups share some parts of their covariances, and not others."""
        return "E" in self and "V" in self

    @property
    def mixes_columns(self) -> bool:
        """Whether axes are found apart from the lengths along them, so that units matter."""
        return {self.proportions, self.orientation} == {"E", "V"}

    def within(self, k: int, d: int) -> tuple[str, ...]:
        """The same for shapes that do not differ with so few groups or columns."""
        letters = self[:1] if d == 1 else self
        return tuple(letter.replace("V", "E") if k == 1 else letter for letter in letters)


WORDS = {"VVV": "full", "VVI": "diag", "EEE": "tied", "VII": "spherical"}
_OTHERS = ("EII", "EEI", "VEI", "EVI", "VEE", "EVE", "VVE", "EEV", "VEV", "EVV")
SHAPES = {WORDS.get(letters, letters): Shape(*letters) for letters in (*WORDS, *_OTHERS)}


def shape_named(name: str | None) -> Shape:
    return SHAPES[name or "full"]


def distinct_shapes(k: int, d: int) -> list[str]:
    """One name for each different model, the plain word where there is one."""
    names: dict[tuple[str, ...], str] = {}
    for name, shape in SHAPES.items():
        names.setdefault(shape.within(k, d), name)
    return list(names.values())
