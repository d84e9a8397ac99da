"""Every model, example and lesson by name. Imports nothing heavy, so that `--help` is quick."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal


@dataclass(frozen=True)
class Kind:
    """A model: what one group looks like, and how the groups are hidden."""

    title: str
    structure: Literal["mixture", "kmeans", "hmm", "irt", "lda"]
    family: str  # "module:name" of a callable that takes (data, k, options)
    cells: Literal["number", "count", "level", "answer", "words"]
    needs: Literal["", "trials", "target"] = ""
    shaped: bool = False  # takes `covariance`


_GAUSSIAN = "emtui.families.gaussian:gaussian"
_CENTRES = "emtui.families.diagonal:Centres"
_BINOMIAL = "emtui.families.counts:Binomial"
_POISSON = "emtui.families.counts:Poisson"
_CATEGORICAL = "emtui.families.categorical:Categorical"
_EMISSIONS = "emtui.families.categorical:Emissions"
_REGRESSION = "emtui.families.regression:Regression"
_ITEMS = "emtui.families.items:Items"
_LIKE_ITEMS = "emtui.families.items:LikeItems"

MODELS = {
    "binomial": Kind("Binomial mixture", "mixture", _BINOMIAL, "count", "trials"),
    "gaussian": Kind("Gaussian mixture", "mixture", _GAUSSIAN, "number", shaped=True),
    "kmeans": Kind("k-means", "kmeans", _CENTRES, "number"),
    "poisson": Kind("Poisson mixture", "mixture", _POISSON, "count"),
    "categorical": Kind("Latent classes", "mixture", _CATEGORICAL, "level"),
    "regression": Kind("Mixture of regressions", "mixture", _REGRESSION, "number", "target"),
    "hmm-gaussian": Kind("Gaussian hidden Markov model", "hmm", _GAUSSIAN, "number", shaped=True),
    "hmm-poisson": Kind("Poisson hidden Markov model", "hmm", _POISSON, "count"),
    "hmm-categorical": Kind("Categorical hidden Markov model", "hmm", _EMISSIONS, "level"),
    "irt-1pl": Kind("One-parameter item response model", "irt", _LIKE_ITEMS, "answer"),
    "irt-2pl": Kind("Two-parameter item response model", "irt", _ITEMS, "answer"),
    "lda": Kind("Topic model (LDA)", "lda", "", "words"),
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
