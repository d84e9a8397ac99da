"""Every model, example and lesson by name. Imports nothing heavy, so that `--help` is quick."""

import math
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.resources import files
from typing import Any, Literal

from emtui.core.shapes import distinct_shapes, shape_named

# Options that name a column which stands beside the modelled ones, and then all that name one.
SIDE_ROLES = ("trials", "target", "sequence", "row_weights", "labels")
ROLES = (*SIDE_ROLES, "text")


@dataclass(frozen=True)
class Structure:
    """How the groups are hidden. Code is named as "module:name", so that none is imported yet."""

    builder: str  # the Model, which takes (family, data, k, e_step)
    pictures: str  # how it is drawn and narrated
    group_noun: str = "group"
    row_noun: str = "row"
    options: tuple[str, ...] = ("k", "labels", "e_step")  # of those that only some models take
    e_step: str = "exact"  # unless it takes that option
    variances: bool = True  # are fitted where the cells are numbers, and so need spread and a floor
    chained: bool = False  # rows are steps in time
    only_k: int = 0  # where the user has no groups to count
    most_groups: float = math.inf
    k_assumed: str = ""  # why BIC cannot choose k, where it cannot
    data: str = "emtui.problem.select:select"  # takes (table, spec, roles, known levels)
    draw: str = "emtui.problem.simulate:draw_groups"
    estimates: str = "emtui.reports.estimates:by_group"
    # Columns that --out adds. Responsibilities are named by the prefix and the group.
    label_column: str = "label"
    confidence_column: str = "confidence"
    responsibility_prefix: str = "p"


_PICTURES = "emtui.pictures.structures"
MIXTURE = Structure("emtui.models.mixture:Mixture", f"{_PICTURES}:MIXTURE")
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
    options=(*MIXTURE.options, "sequence"),
    chained=True,
    most_groups=100,
    label_column="state",
)
IRT = Structure(
    "emtui.models.irt:ItemResponse",
    f"{_PICTURES}:IRT",
    options=(),
    only_k=1,
    draw="emtui.problem.simulate:draw_abilities",
    estimates="emtui.reports.items:by_item",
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
    label_column="topic",
    confidence_column="",
    responsibility_prefix="share",
)


@dataclass(frozen=True)
class ModelSpec:
    """A model: what one group looks like, and how the groups are hidden."""

    title: str
    structure: Structure
    family: str  # "module:name" of a callable that takes (data, k, options)
    cells: Literal["number", "count", "level", "answer", "rating", "words"]
    needs: Literal["", "trials", "target"] = ""
    shaped: bool = False  # takes `covariance`
    common: str = ""  # a block that holds one value, repeated

    @property
    def roles(self) -> tuple[str, ...]:
        """Those that it cannot do without."""
        return (self.needs,) if self.needs else ()

    @property
    def options(self) -> set[str]:
        """Those that it takes, of the options that only some models do."""
        floored = self.cells == "number" and self.structure.variances
        own = {"covariance": self.shaped, "variance_floor": floored}
        return {*self.structure.options, *self.roles, *(name for name in own if own[name])}

    def shapes(self, named: str | None, k: int, d: int) -> Sequence[str | None]:
        """The covariances to compare at k groups over d columns."""
        return distinct_shapes(k, d) if self.shaped and not named else [named]

    @property
    def wants(self) -> str:
        """What it looks for in a column, as a key of `suggest.WANTS`."""
        return "predictor" if self.needs == "target" else "normal" if self.shaped else self.cells

    def variant(self, d: int, covariance: str | None, e_step: str) -> list[str]:
        """Words that tell a fit to d columns from others under the same title."""
        shape_matters = self.shaped and (d > 1 or shape_named(covariance).volume == "E")
        words = [f"{covariance or 'full'} covariance"] if shape_matters else []
        return words if e_step in ("exact", self.structure.e_step) else [*words, f"{e_step} E step"]

    def group_count(self, k: int) -> int:
        return 0 if self.structure.only_k else k

    def fewest_distinct_rows(self, k: int) -> int:
        return max(k, 1 + self.structure.variances) if self.cells == "number" else 0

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


_GAUSSIAN = "emtui.families.gaussian.full:gaussian"
_CENTRES = "emtui.families.gaussian.diagonal:Centres"
_BINOMIAL = "emtui.families.counts:Binomial"
_POISSON = "emtui.families.counts:Poisson"
_CATEGORICAL = "emtui.families.categorical:Categorical"
_EMISSIONS = "emtui.families.categorical:Emissions"
_REGRESSION = "emtui.families.regression:Regression"
_ITEMS = "emtui.families.items:Items"
_LIKE_ITEMS = "emtui.families.items:LikeItems"

MODELS = {
    "binomial": ModelSpec("Binomial mixture", MIXTURE, _BINOMIAL, "count", "trials"),
    "gaussian": ModelSpec("Gaussian mixture", MIXTURE, _GAUSSIAN, "number", shaped=True),
    "kmeans": ModelSpec("k-means", KMEANS, _CENTRES, "number"),
    "poisson": ModelSpec("Poisson mixture", MIXTURE, _POISSON, "count"),
    "categorical": ModelSpec("Latent classes", MIXTURE, _CATEGORICAL, "level"),
    "regression": ModelSpec("Mixture of regressions", MIXTURE, _REGRESSION, "number", "target"),
    "hmm-gaussian": ModelSpec(
        "Gaussian hidden Markov model", HMM, _GAUSSIAN, "number", shaped=True
    ),
    "hmm-poisson": ModelSpec("Poisson hidden Markov model", HMM, _POISSON, "count"),
    "hmm-categorical": ModelSpec("Categorical hidden Markov model", HMM, _EMISSIONS, "level"),
    "irt-1pl": ModelSpec(
        "One-parameter item response model", IRT, _LIKE_ITEMS, "answer", common="discriminations"
    ),
    "irt-2pl": ModelSpec("Two-parameter item response model", IRT, _ITEMS, "answer"),
    "lda": ModelSpec("Topic model (LDA)", LDA, "emtui.models.lda.model:Priors", "words"),
}


def applies(option: str, spec: ModelSpec) -> bool:
    """Whether a model has any use for an option."""
    return option in spec.options or all(option not in each.options for each in MODELS.values())


@dataclass(frozen=True)
class Example:
    title: str
    file: str
    options: dict[str, Any]

    def read(self) -> bytes:
        return (files("emtui_data") / "examples" / self.file).read_bytes()


@cache
def examples() -> dict[str, Example]:
    entries = tomllib.loads((files("emtui_data") / "examples.toml").read_text("utf-8"))
    return {
        name: Example(entry.pop("title"), entry.pop("file"), entry)
        for name, entry in entries.items()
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
