"""Every model, example and lesson by name. Imports nothing heavy, so that `--help` is quick."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.resources import files
from typing import Any, Literal


@dataclass(frozen=True)
class Structure:
    """How the groups are hidden."""

    name: str
    builder: str  # "module:name" of the Model, which takes (family, data, k, e_step)
    pictures: str  # "module:name" of how it is drawn and narrated
    group_noun: str = "group"
    row_noun: str = "row"


_PICTURES = "emtui.pictures.structures"
MIXTURE = Structure("mixture", "emtui.models.mixture:Mixture", f"{_PICTURES}:MIXTURE")
KMEANS = Structure("kmeans", "emtui.models.mixture:KMeans", f"{_PICTURES}:KMEANS", "cluster")
HMM = Structure("hmm", "emtui.models.hmm.model:HiddenMarkov", f"{_PICTURES}:HMM", "state", "step")
IRT = Structure("irt", "emtui.models.irt:ItemResponse", f"{_PICTURES}:IRT")
LDA = Structure("lda", "emtui.models.lda.model:Topics", f"{_PICTURES}:LDA", "topic", "document")


@dataclass(frozen=True)
class ModelSpec:
    """A model: what one group looks like, and how the groups are hidden."""

    title: str
    structure: Structure
    family: str  # "module:name" of a callable that takes (data, k, options)
    cells: Literal["number", "count", "level", "answer", "words"]
    needs: Literal["", "trials", "target"] = ""
    shaped: bool = False  # takes `covariance`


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
    "irt-1pl": ModelSpec("One-parameter item response model", IRT, _LIKE_ITEMS, "answer"),
    "irt-2pl": ModelSpec("Two-parameter item response model", IRT, _ITEMS, "answer"),
    "lda": ModelSpec("Topic model (LDA)", LDA, "emtui.models.lda.model:Priors", "words"),
}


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
