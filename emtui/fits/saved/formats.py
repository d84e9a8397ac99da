"""Saved fits of earlier formats, as the present one would have written them."""

from dataclasses import asdict
from typing import Any

from emtui.fits.result import plain
from emtui.problem.preparation import Preparation

FORMAT, VERSION = "emtui-fit", 2


def _from_1(document: dict[str, Any]) -> dict[str, Any]:
    """Format 1 took cells as they were, rows in the file's order, and digits as mere numbers."""
    upgraded = {**document, "version": 2, "preparation": plain(asdict(Preparation(early=True)))}
    if "series" in document:
        upgraded["series"] = {**document["series"], "dated": False}
    return upgraded


_UPGRADES = {1: _from_1}


def upgraded(document: dict[str, Any]) -> dict[str, Any]:
    while upgrade := _UPGRADES.get(document["version"]):
        document = upgrade(document)
    return document
