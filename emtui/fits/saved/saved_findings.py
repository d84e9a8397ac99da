"""Which findings a saved fit holds, and checks as far as the summary relies on them."""

from collections.abc import Callable, Mapping
from typing import Any

_Numbers = list[float | None]
_COLUMN = {"column": str, "modelled": bool, "strength": float}
_OF_NUMBERS = {"by_group": _Numbers, "sd_by_group": _Numbers, "differs_in": str}
_OF_LEVELS = {"by_group": list[dict[str, float]]}
_TABLE = {"column": str, "adjusted_rand": float, "rows": dict[str, list[float]]}
_SPELL = {"state": int, "from": str, "to": str, "steps": int}
_BY_GROUP = ("typical_rows", "long_run_shares", "usual_stays", "n_spells", "example_rows")


def of_fitted_columns(result: dict[str, Any]) -> dict[str, Any]:
    """The others may be private. They are described again from the rows, if those are at hand."""
    if "profile" not in result:
        return result
    fitted = [entry for entry in result["profile"] if entry["modelled"]]
    return {**result, "profile": fitted, "cross_tables": []}


def are_sound(result: Mapping[str, Any], conforms: Callable[[Any, Any], bool]) -> bool:
    groups, lists = len(result["groups"]), [result[key] for key in _BY_GROUP if result[key]]
    for entry in result["profile"] or ():
        kind = _OF_NUMBERS if "sd_by_group" in entry else _OF_LEVELS
        if not (conforms(entry, _COLUMN | kind) and 0 <= entry["strength"] <= 1):
            return False
        lists += [entry[key] for key in kind if key.endswith("by_group")]
        levels = {tuple(own) for own in entry["by_group"] if isinstance(own, dict)}
        if len(levels) > 1 or () in levels:
            return False
    for table in result["cross_tables"] or ():
        if not conforms(table, _TABLE):
            return False
        lists += table["rows"].values()
    own = [*(result["group_means"] or {}).values(), *(result["odds_ratios"] or {}).values()]
    if any(len(each) != result["k"] for each in own):
        return False
    spells = all(conforms(x, _SPELL) and 0 <= x["state"] < groups for x in result["spells"] or ())
    return spells and all(len(each) == groups for each in lists)
