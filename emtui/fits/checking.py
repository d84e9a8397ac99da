"""From a source and a user's model to the verdict on its steps."""

from collections.abc import Mapping
from typing import Any

from emtui.core.errors import InputError
from emtui.core.own_name import OwnName
from emtui.core.text import listed
from emtui.options import CHECKING, OPTIONS, flag
from emtui.own.check import check
from emtui.own.verdict import Verdict
from emtui.problem import own
from emtui.problem.roles import assign_roles
from emtui.readers.sources import Source, open_source


def opened_for_check(data: object, given: Mapping[str, Any]) -> Source:
    source = open_source(data, given)
    asked = (name for name in given if given[name] is not None)
    if others := [x for x in asked if x not in CHECKING and OPTIONS[x].group != "reading"]:
        message = f"a check makes runs of its own, so leave out {listed(map(flag, others))}"
        raise InputError(message, option=others[0])
    if not isinstance(source.options.model, OwnName):
        message = "a check judges a model of your own; add --model FILE.py, or start one with "
        raise InputError(f"{message}`emtui new mine.py`", option="model")
    if isinstance(source.options.k, range):
        raise InputError("a check needs one k, not a range", option="k")
    if not len(source.table):
        raise InputError(f"{source.table.name} has no rows; add some")
    return source


def check_source(source: Source) -> Verdict:
    """No model is built, so that code which fails is a fault and not an error."""
    settled = own.settle(source.table, source.options)
    options = settled.options
    roles = assign_roles(source.table, options, settled.preparation, applying=False)
    data = own.select(roles.table, options.spec, roles, {})
    return check(own.code_of(options.model), data.arrays, own.one_k(options), options.seed)
