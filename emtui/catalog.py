"""Every model, example and lesson by name. Imports nothing heavy, so that `--help` is quick."""

import math
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from importlib.resources import files
from typing import Any, Literal, NamedTuple

from emtui.core import parsing
from emtui.core.own_name import OwnName
from emtui.core.shapes import distinct_shapes, shape_named
from emtui.core.structure import Structure

# Options that name a column which stands beside the modelled ones, and then all that name one.
CELL_ROLES = ("trials", "target", "event")  # a family reads these with the row's other cells
SIDE_ROLES = (*CELL_ROLES, "time", "sequence", "subject", "row_weights", "labels")
ROLES = (*SIDE_ROLES, "text")


_PICTURES = "emtui.pictures.structures"
MIXTURE = Structure(
    "emtui.models.membership:mixture",
    f"{_PICTURES}:MIXTURE",
    options=(*Structure.options, "covariates", "subject"),
)
KMEANS = Structure(
    "emtui.models.mixture:KMeans",
    f"{_PICTURES}:KMEANS",
    group_noun="cluster",
    options=("k", "labels"),
    e_step="hard",
    variances=False,
    k_assumed="k-means has no likelihood for BIC to compare",
    estimates="emtui.reports.estimates:by_cluster",
    confidence_column="",
)
HMM = Structure(
    "emtui.models.hmm.model:HiddenMarkov",
    f"{_PICTURES}:HMM",
    group_noun="state",
    row_noun="step",
    options=(*Structure.options, "time", "sequence"),
    chained=True,
    most_groups=100,
    findings="emtui.findings.series:of_series",
    label_column="state",
)
IRT = Structure(
    "emtui.models.irt:ItemResponse",
    f"{_PICTURES}:IRT",
    options=(),
    only_k=1,
    draw="emtui.problem.simulate:draw_abilities",
    estimates="emtui.reports.items:by_item",
    findings="emtui.findings.items:of_items",
)
LDA = Structure(
    "emtui.models.lda.model:Topics",
    f"{_PICTURES}:LDA",
    group_noun="topic",
    row_noun="document",
    options=("k", "text", "stop_words", "document_prior", "topic_prior"),
    e_step="mean-field",
    k_assumed="a topic model has no likelihood for BIC to compare",
    data="emtui.problem.words:select_documents",
    draw="emtui.problem.simulate:draw_documents",
    estimates="emtui.reports.estimates:by_topic",
    findings="emtui.findings.topics:of_topics",
    label_column="topic",
    confidence_column="",
    responsibility_prefix="share",
)
OWN = Structure(
    "",
    "emtui.pictures.own:OWN",
    options=("k",),
    variances=False,
    settle="emtui.problem.own:settle",
    data="emtui.problem.own:select",
    model="emtui.problem.own:own_model",
    draw="",
    estimates="emtui.reports.blocks:by_block",
    errors="emtui.reports.blocks:errors_by_block",
    findings="emtui.findings.groups:of_any_groups",
    ungrouped="emtui.reports.findings:peak_grid",
    lacked="a value",
)


Cells = Literal["number", "amount", "count", "outcome", "level", "any", "answer", "rating", "words"]
_MEASURED = ("number", "amount")


@dataclass(frozen=True)
class ModelSpec:
    """A model: what one group looks like, and how the groups are hidden."""

    title: str
    structure: Structure
    family: str  # "module:name" of a callable that takes (data, k, options); empty if it has none
    cells: Cells  # of the columns that it models; for a regression, of the target
    needs: Literal["", "trials", "target"] = ""
    takes: tuple[str, ...] = ()  # further options that it can do without
    shaped: bool = False  # takes `covariance`

    @property
    def roles(self) -> tuple[str, ...]:
        """Those that it cannot do without."""
        return (self.needs,) if self.needs else ()

    @property
    def options(self) -> set[str]:
        """Those that it takes, of the options that only some models do."""
        floored = self.cells in (*_MEASURED, "any") and self.structure.variances
        own = {"covariance": self.shaped, "variance_floor": floored, "row_weights": self.family}
        return {*self.structure.options, *self.roles, *self.takes, *filter(own.get, own)}

    @property
    def coding(self) -> str:
        """How the cells of `columns` become numbers, as a key of `select.CODERS`."""
        return "predictor" if self.needs == "target" else self.cells

    def shapes(self, named: str | None, k: int, d: int) -> Sequence[str | None]:
        """The covariances to compare at k groups over d columns."""
        return distinct_shapes(k, d) if self.shaped and not named else [named]

    @property
    def wants(self) -> str:
        """What it looks for in a column, as a key of `guesses.modelled.WANTS`."""
        return "normal" if self.shaped else self.coding

    def variant(self, d: int, covariance: str | None, e_step: str) -> list[str]:
        """Words that tell a fit to d columns from others under the same title."""
        shape_matters = self.shaped and (d > 1 or shape_named(covariance).volume == "E")
        words = [f"{covariance or 'full'} covariance"] if shape_matters else []
        return words if e_step in ("exact", self.structure.e_step) else [*words, f"{e_step} E step"]

    def group_count(self, k: int) -> int:
        return 0 if self.structure.only_k else k

    def fewest_distinct_rows(self, k: int) -> int:
        return max(k, 1 + self.structure.variances) if self.cells in _MEASURED else 0

    def numbers_a_group(self, d: int, covariance: str | None) -> int:
        """Roughly how many it keeps for d columns that have no levels."""
        matrix = self.needs == "target" or (
            self.shaped and shape_named(covariance).orientation != "I"
        )
        return d * d if matrix else d * (1 + self.shaped)


def imported(path: str) -> Any:
    """What a "module:name" stands for."""
    module, _, name = path.partition(":")
    return getattr(import_module(module), name)


def _mixture(title: str, family: str, cells: Cells, *more: Any, **named: Any) -> ModelSpec:
    return ModelSpec(title, MIXTURE, f"emtui.families.{family}", cells, *more, **named)


def _chained(spec: ModelSpec) -> ModelSpec:
    """The same family as the emissions of a hidden Markov model."""
    title = spec.title.replace("mixture", "hidden Markov model").replace("Mixture of", "Switching")
    takes = tuple(option for option in spec.takes if option not in _ZEROS)
    return replace(spec, title=title, structure=HMM, takes=takes)


_CENSORED, _ZEROS = ("event",), ("zero_inflated",)
_EMISSIONS = "emtui.families.categorical:Emissions"
_ITEMS = "emtui.families.items:Items"
_LIKE_ITEMS = "emtui.families.items:LikeItems"

# fmt: off
_MIXTURES = {
    "binomial": _mixture("Binomial mixture", "counts:Binomial", "count", "trials", _ZEROS),
    "gaussian": _mixture("Gaussian mixture", "gaussian.full:gaussian", "number", shaped=True),
    "student": _mixture("Student's t mixture", "student:Student", "number"),
    "lognormal": _mixture("Lognormal mixture", "lognormal:Lognormal", "amount", takes=_CENSORED),
    "gamma": _mixture("Gamma mixture", "gamma:Gamma", "amount", takes=_CENSORED),
    "exponential": _mixture("Exponential mixture", "exponential:Exponential", "amount",
        takes=_CENSORED),
    "weibull": _mixture("Weibull mixture", "weibull:Weibull", "amount", takes=_CENSORED),
    "poisson": _mixture("Poisson mixture", "counts:Poisson", "count", takes=_ZEROS),
    "negative-binomial": _mixture("Negative binomial mixture", "negative_binomial:NegativeBinomial",
        "count", takes=_ZEROS),
    "categorical": _mixture("Latent classes", "categorical:Categorical", "level"),
    "mixed": _mixture("Mixed-column mixture", "mixed:Mixed", "any", takes=("kind",)),
    "regression": _mixture("Mixture of regressions", "regression:Regression", "number", "target"),
    "poisson-regression": _mixture("Mixture of Poisson regressions", "glm:PoissonRegression",
        "count", "target", _ZEROS),
    "logistic-regression": _mixture("Mixture of logistic regressions", "glm:LogisticRegression",
        "outcome", "target", ("trials",)),
}
# fmt: on

MODELS = {
    **_MIXTURES,
    "kmeans": ModelSpec("k-means", KMEANS, "emtui.families.gaussian.diagonal:Centres", "number"),
    **{f"hmm-{name}": _chained(spec) for name, spec in _MIXTURES.items()},
    "hmm-categorical": ModelSpec("Categorical hidden Markov model", HMM, _EMISSIONS, "level"),
    "irt-1pl": ModelSpec("One-parameter item response model", IRT, _LIKE_ITEMS, "answer"),
    "irt-2pl": ModelSpec("Two-parameter item response model", IRT, _ITEMS, "answer"),
    "irt-graded": ModelSpec("Graded response model", IRT, "emtui.families.graded:Graded", "rating"),
    "lda": ModelSpec("Topic model (LDA)", LDA, "emtui.models.lda.model:Priors", "words"),
}

# What a column of a mixed model can be. These two have forms whose columns are independent.
KINDS = {
    "gaussian": _mixture("", "gaussian.diagonal:Normal", "number"),
    "student": _mixture("", "student_columns:StudentColumns", "number"),
}
KINDS |= {
    name: spec
    for name, spec in sorted(_MIXTURES.items(), key=lambda item: item[1].cells == "amount")
    if spec.cells in ("amount", "count", "level") and not spec.needs
}
POINT_MASS = "point-mass"  # stands for FAMILY@VALUE, with both taken from the column


class Kind(NamedTuple):
    """A column's family, and the value if it has a point mass, as `lognormal@0` spells them."""

    family: str
    mass_at: float | None = None

    @staticmethod
    def named(text: str) -> Kind:
        """A ValueError completes "kind ..."."""
        family, at, value = text.strip().lower().partition("@")
        if family not in KINDS:
            raise ValueError(f"must be one of {', '.join([*KINDS, POINT_MASS])}, not '{text}'")
        if not at:
            return Kind(family)
        # Counts and levels give each value a probability already.
        if KINDS[family].cells not in _MEASURED or not math.isfinite(parsing.number(value)):
            raise ValueError(
                f"with a point mass needs a family of measurements or amounts and a number, as in "
                f"lognormal@0, not '{text}'; for counts with many zeros, use negative-binomial"
            )
        return Kind(family, parsing.number(value))

    @property
    def cells(self) -> Cells:
        return KINDS[self.family].cells

    def __str__(self) -> str:
        at = "" if self.mass_at is None else f"@{self.mass_at + 0.0!r}".removesuffix(".0")
        return self.family + at


def spec_of(model: str | None) -> ModelSpec | None:
    """Of whatever `Options.model` holds. None while that is left to emtui."""
    if not isinstance(model, OwnName):
        return MODELS.get(model or "")
    structure = replace(OWN, options=(), only_k=model.only_k) if model.only_k else OWN
    if not model.has_groups:
        structure = replace(structure, group_noun="component")
    return ModelSpec(f"Model {model.short}", structure, "", "any")


def applies(option: str, spec: ModelSpec) -> bool:
    """Whether a model has any use for an option."""
    return option in spec.options or all(option not in each.options for each in MODELS.values())


@dataclass(frozen=True)
class Example:
    title: str
    file: str
    options: dict[str, Any]
    story: str = ""  # in a line: what is seen, what is hidden and what is asked
    nouns: tuple[str, ...] = ()  # what a row is, and what a group is

    def read(self) -> bytes:
        return (files("emtui_data") / "examples" / self.file).read_bytes()


@cache
def examples() -> dict[str, Example]:
    entries = tomllib.loads((files("emtui_data") / "examples.toml").read_text("utf-8"))
    return {
        name: Example(x.pop("title"), x.pop("file"), x, x.pop("story", ""), (*x.pop("nouns", ()),))
        for name, x in entries.items()
    }


@cache
def lessons() -> dict[str, dict[str, Any]]:
    """Each lesson's file, parsed, in course order. `03-logs.toml` is the lesson `logs`."""
    found = sorted((files("emtui_data") / "lessons").iterdir(), key=lambda file: file.name)
    return {
        file.name.removesuffix(".toml").partition("-")[2]: tomllib.loads(file.read_text("utf-8"))
        for file in found
        if file.name.endswith(".toml")
    }
