"""A fit as JSON, to reopen or apply. docs/files.md gives the format, which later releases keep."""

import json
import os
import re
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from emtui.core.errors import InputError, Notice
from emtui.core.own_name import OwnName
from emtui.fits.applying import problem_with_levels
from emtui.fits.own_model import KINDS, described_again, not_run, with_model
from emtui.fits.result import Provenance, Result, plain
from emtui.fits.saved import saved_code, saved_findings, saved_source
from emtui.fits.saved.formats import FORMAT, VERSION, upgraded
from emtui.fits.saved.saved_result import (
    expect,
    read_densities,
    read_ends,
    read_preparation,
    read_result,
    read_state,
    stand_in,
)
from emtui.fits.writing import Place, real, writing
from emtui.options import OPTIONS, Options, spelled
from emtui.readers.file_bytes import load as load_bytes
from emtui.readers.file_bytes import name_of

_OF_OPENING = (*saved_source.KINDS, *KINDS)  # warnings that are not about the fit itself


def save(fit: Result, path: Place) -> list[Notice]:
    """Returns a notice if rows that have no file were too many to keep."""
    provenance, result = fit.provenance, saved_findings.of_fitted_columns(fit.to_dict())
    source, notices = saved_source.described(provenance, real(path).parent)
    result["warnings"] = [each for each in fit.warnings if each["kind"] not in _OF_OPENING]
    document = {
        "format": FORMAT,
        "version": VERSION,
        "options": _written(provenance.options),
        "asked": _written(provenance.asked),
        "label_names": provenance.label_names,
        "preparation": asdict(provenance.preparation),
        "result": result,
        "start": plain(provenance.start),
        "state": plain(provenance.state),
        "source": source,
        **({"series": asdict(provenance.ends)} if provenance.ends else {}),
    }
    if provenance.code:
        document["code"] = saved_code.described(provenance, real(path).parent)
    if provenance.densities:
        document["densities"] = plain(asdict(provenance.densities))
    lines = [f'"{key}": {json.dumps(part, allow_nan=False)}' for key, part in document.items()]
    with writing(path, provenance.origin) as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
    return notices


def _written(options: Options) -> dict[str, Any]:
    """Defaults too, so that a later change of default leaves the fit as it was."""
    values = {name: value for name in OPTIONS if (value := getattr(options, name)) is not None}
    return {name: spelled(x) if isinstance(x, range) else x for name, x in values.items()}


def is_saved_fit(path: Place) -> bool:
    """Whether a file is meant as one. `load` says what is wrong with a damaged or foreign one."""
    try:
        if not real(path).is_file():
            return False
        with real(path).open("rb") as file:
            head = file.read(200)
    except OSError, ValueError, RuntimeError:
        return False
    meant = FORMAT.encode() in head or os.fspath(path).lower().endswith(".json")
    return meant and re.match(rb"(\xef\xbb\xbf)?\s*\{", head) is not None


def load(path: Place, with_rows: bool = True, model: object = None) -> Result:
    """Without its rows, a fit opens at once whatever the size of its source.

    No code but emtui's own runs, unless it is given as `model`.
    """
    fit = _opened(path, with_rows)
    name = fit.provenance.options.model
    if model is None and isinstance(name, OwnName):
        return with_model(fit, name) if name.is_classic else not_run(fit)
    return fit if model is None else with_model(fit, model)


def _opened(path: Place, with_rows: bool) -> Result:
    name, data = name_of(os.fspath(path)), load_bytes(os.fspath(path))
    try:
        document = json.loads(data)
    except ValueError, RecursionError:
        if FORMAT.encode() in data[:200]:
            raise InputError(f"{name} is cut short or damaged; save the fit again") from None
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{name} is not a saved fit; `emtui fit TABLE --save FIT.json` makes one")
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise InputError(
            f"{name} is in format {version} and this emtui reads up to {VERSION}; upgrade emtui"
        )
    try:
        document = upgraded(document)
        expect(document["version"] == VERSION, "version")
        with np.errstate(all="ignore"):
            return _read(document, real(path).parent, with_rows)
    # Any part may hold anything, and these are the ways in which Python says so.
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:200]
        raise InputError(f"{name} is damaged ({cause}); save the fit again") from None


def _read(document: dict[str, Any], folder: Path, with_rows: bool) -> Result:
    options, asked = (Options.stored(document[key]) for key in ("options", "asked"))
    labels, result = document["label_names"], document["result"]
    expect(isinstance(labels, list) and all(isinstance(x, str) for x in labels), "label_names")
    preparation = read_preparation(document["preparation"])
    if isinstance(options.model, OwnName):
        code, blank = saved_code.read_code(document, folder, options, preparation)
    else:
        code, blank = None, stand_in(options, result, labels, preparation)
    start, state = (read_state(document[key], blank, key) for key in ("start", "state"))
    origin, problem = saved_source.origins(document["source"], folder)[0], None
    notices: list[Notice] = []
    reopened = partial(saved_source.reopened, document["source"], folder, asked, preparation.early)
    if with_rows and code:
        origin, table, notices = reopened(lambda table: table)
        code = replace(code, table=table)
    elif with_rows:
        known = blank.options, blank.levels, blank.label_names, blank.preparation
        origin, problem, notices = reopened(lambda table: problem_with_levels(table, *known))
    ends = read_ends(document["series"], blank.k) if "series" in document else None
    blocks, names = blank.model.blocks, tuple(labels)
    provenance = Provenance(
        blank.options, asked, origin, start, state, blocks, names, problem, ends, preparation
    )
    densities = read_densities(document["densities"]) if "densities" in document else None
    provenance = replace(provenance, densities=densities, code=code)
    fit = described_again(Result(**read_result(result, blank), provenance=provenance))
    return replace(fit, warnings=[*map(asdict, notices), *fit.warnings])
