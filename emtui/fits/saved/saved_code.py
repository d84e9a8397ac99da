"""What a saved fit keeps of a user's model: enough to show it, and nothing that can be run."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from emtui.core.data import Data
from emtui.core.own_name import OwnName
from emtui.core.table import Table
from emtui.engine.model import Model
from emtui.engine.spaces import Params
from emtui.fits.result import CodeRecord, Provenance
from emtui.fits.saved.saved_result import conforms, expect
from emtui.fits.saved.saved_source import paths_to
from emtui.options import Options
from emtui.own.blocks import BlockForm
from emtui.problem.preparation import Preparation
from emtui.problem.problem import Problem

_CODE = {"paths": list[str], "sha256": str, "only_k": int, "has_groups": bool}
_FORM = {"name": str, "shape": list[int], "kind": str, "axes": list[list[str] | None]}


class _Outline(Model):
    """The blocks and groups, without the code."""

    trusted = False

    def __init__(self, forms: Sequence[BlockForm], k: int, groups: Sequence[str]) -> None:
        self.blocks, self.k, self._groups = tuple(form.block() for form in forms), k, groups

    def defaults(self) -> Params:
        return {}

    def group_names(self, known: Sequence[str], count: int) -> list[str]:
        return [*self._groups]


def described(provenance: Provenance, folder: Path) -> dict[str, Any]:
    """The `code` of a fit that is saved in `folder`."""
    code, name = cast(CodeRecord, provenance.code), cast(OwnName, provenance.options.model)
    return {
        "paths": paths_to(Path(os.path.realpath(code.path)), folder) if code.path else [],
        "sha256": code.digest,
        "only_k": name.only_k,
        "has_groups": name.has_groups,
        "blocks": [form._asdict() for form in code.forms],
    }


def read_code(
    document: Mapping[str, Any], folder: Path, options: Options, preparation: Preparation
) -> tuple[CodeRecord, Problem]:
    """With the saved model on no data, as `stand_in` gives for any other."""
    saved, k = document["code"], options.k
    expect(conforms(saved, _CODE) and isinstance(k, int) and options.columns, "code")
    forms = tuple(_form(each, document["state"], cast(int, k)) for each in saved["blocks"])
    expect(forms and saved["only_k"] in (0, k), "code")
    name = cast(OwnName, options.model)
    name = name.changed(only_k=saved["only_k"], has_groups=saved["has_groups"])
    # Never opened: it is kept for when the fit is saved again.
    places = [os.path.normpath(folder / os.path.expanduser(x)) for x in saved["paths"]]  # noqa: PTH111
    path = next(iter(places), "")
    outline = _Outline(forms, cast(int, k), document["result"]["groups"])  # type: ignore[abstract]
    empty = Table("the fit", ()), replace(options, model=name), Data((), np.empty((0, 0)))
    blank = Problem(*empty, outline, preparation=preparation)
    return CodeRecord(forms, saved["sha256"], path), blank


def _form(saved: Any, state: Mapping[str, Any], k: int) -> BlockForm:
    expect(conforms(saved, {**_FORM, "size": float}) and saved["size"] > 0, "code")
    shape, axes = tuple(saved["shape"]), tuple(saved["axes"])
    lengths = tuple(k if axis is None else len(axis) for axis in axes)
    expect(np.shape(state[saved["name"]]) == lengths == (shape or (1,)) and all(shape), "code")
    return BlockForm(saved["name"], shape, saved["kind"], axes, saved["size"])
