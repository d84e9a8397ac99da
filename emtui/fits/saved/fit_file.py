"""A fit as JSON, to reopen or apply. docs/files.md gives the format, which later releases keep."""

import json
import os
import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from emtui.catalog import imported
from emtui.core.errors import InputError, Notice
from emtui.fits.result import Provenance, Result, plain
from emtui.fits.saved import saved_findings, saved_source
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


def save(fit: Result, path: Place) -> list[Notice]:
    """Returns a notice if rows that have no file were too many to keep."""
    provenance, result = fit.provenance, saved_findings.of_fitted_columns(fit.to_dict())
    source, notices = saved_source.described(provenance, real(path).parent)
    result["warnings"] = [each for each in fit.warnings if each["kind"] not in saved_source.KINDS]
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


def load(path: Place, with_rows: bool = True) -> Result:
    """Without its rows, a fit opens at once whatever the size of its source."""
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
    options, asked = (Options().changed(**document[key]) for key in ("options", "asked"))
    labels, result = document["label_names"], document["result"]
    expect(isinstance(labels, list) and all(isinstance(x, str) for x in labels), "label_names")
    preparation = read_preparation(document["preparation"])
    blank = stand_in(options, result, labels, preparation)
    start, state = (read_state(document[key], blank, key) for key in ("start", "state"))
    if with_rows:
        origin, problem, notices = saved_source.reopened(document["source"], folder, asked, blank)
    else:
        origin, problem, notices = saved_source.origins(document["source"], folder)[0], None, []
    ends = read_ends(document["series"], blank.k) if "series" in document else None
    blocks, names = blank.model.blocks, tuple(labels)
    provenance = Provenance(
        options, asked, origin, start, state, blocks, names, problem, ends, preparation
    )
    if "densities" in document:
        provenance = replace(provenance, densities=read_densities(document["densities"]))
    fit = Result(**read_result(result, blank), provenance=provenance)
    if problem and fit.profile is not None and problem.described:
        found = imported(fit.spec.structure.findings)(problem, state)
        fit = replace(fit, profile=found["profile"], cross_tables=found["cross_tables"])
    return replace(fit, warnings=[*map(asdict, notices), *fit.warnings])
