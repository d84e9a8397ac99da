"""A fit of a user's model, which runs again only when they name its code again."""

from dataclasses import asdict, replace
from typing import cast

from emtui.catalog import imported
from emtui.core.errors import InputError, Notice
from emtui.core.own_name import OwnName
from emtui.core.shells import for_shell
from emtui.core.table import Table
from emtui.fits.applying import problem_with_levels
from emtui.fits.result import Result
from emtui.options import Options

KINDS = ("model-not-run", "model-changed")


def not_run(fit: Result) -> Result:
    """With a warning that says how to run its code."""
    is_file = fit.model.lower().endswith(".py")
    remedy = f"add --model {for_shell(fit.model)}" if is_file else "give it as model="
    message = f"{fit.model} is code, which emtui never runs unasked. To step or apply it, {remedy}."
    return replace(fit, warnings=[asdict(Notice("model-not-run", message)), *fit.warnings])


def with_model[Fitted: Result](fit: Fitted, model: object) -> Fitted:
    """With the code that the user now names, bound to the fitted rows if those are at hand."""
    from emtui.problem.own import code_of

    own, old = fit.provenance, cast(OwnName, fit.provenance.options.model)
    named = Options().changed(model=model).model
    if own.code is None or not isinstance(named, OwnName):
        message = f"this is a fit of {fit.model}, so --model {named} cannot change it"
        raise InputError(f"{message}; fit its table again instead", option="model")
    code = code_of(named)
    name = old.changed(source=named.source, code=code, passed=())
    warnings = [each for each in fit.warnings if each["kind"] not in KINDS]
    if code.digest != own.code.digest and not (named.is_classic and named == old):
        message = (
            f"{code.name} has changed since this fit was made, or is another file, so the "
            "estimates may not be its own. Fit the table again to be sure."
        )
        warnings.insert(0, asdict(Notice("model-changed", message)))
    own = replace(own, options=replace(own.options, model=name), problem=None)
    fit, table = replace(fit, provenance=own, warnings=warnings), fit.provenance.table
    return fit if table is None else _on_rows(fit, table)


def _on_rows[Fitted: Result](fit: Fitted, table: Table) -> Fitted:
    own = fit.provenance
    problem = problem_with_levels(table, own.options, {}, (), own.preparation)
    shapes = [{x.name: x.shape(fit.k) for x in each} for each in (problem.model.blocks, own.blocks)]
    if shapes[0] != shapes[1] or problem.model.classes != len(fit.groups):
        message = f"that model's blocks are not those of this fit of {fit.model}"
        raise InputError(f"{message}; fit the table again", option="model")
    return described_again(replace(fit, provenance=replace(own, problem=problem)))


def described_again[Fitted: Result](fit: Fitted) -> Fitted:
    """A saved fit leaves out the columns that were not modelled, and its rows restore them."""
    problem = fit.provenance.problem
    if not (problem and fit.profile is not None and problem.described):
        return fit
    found = imported(fit.spec.structure.findings)(problem, fit.provenance.state)
    return replace(fit, profile=found.get("profile"), cross_tables=found.get("cross_tables"))
