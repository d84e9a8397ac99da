"""What the catalog says of each way in which groups are hidden."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Structure:
    """How the groups are hidden. Code is named as "module:name", so that none is imported yet."""

    builder: str  # the Model, which takes (family, data, k, e_step)
    pictures: str  # how it is drawn and narrated
    group_noun: str = "group"
    row_noun: str = "row"
    options: tuple[str, ...] = ("k", "labels", "e_step", "test_k")  # that only some models take
    e_step: str = "exact"  # unless it takes that option
    variances: bool = True  # are fitted where the cells are numbers, and so need spread and a floor
    chained: bool = False  # rows are steps in time
    only_k: int = 0  # where the user has no groups to count
    most_groups: float = math.inf
    k_assumed: str = ""  # why BIC cannot choose k, where it cannot
    settle: str = "emtui.problem.guesses.settling:settle"  # takes (table, options)
    data: str = "emtui.problem.select:select"  # takes (table, spec, roles, known levels)
    model: str = "emtui.problem.problem:of_family"  # takes (data, k, options)
    draw: str = "emtui.problem.simulate:draw_groups"  # empty if it cannot make up rows
    estimates: str = "emtui.reports.estimates:by_group"
    errors: str = "emtui.reports.estimates:errors_by_group"
    findings: str = "emtui.findings.groups:of_groups"  # takes (problem, params)
    ungrouped: str = "emtui.reports.findings:items_grid"  # those findings, if there are no groups
    lacked: str = "every value"  # by a row that is left out
    # Columns that --out adds. Responsibilities are named by the prefix and the group.
    label_column: str = "label"
    confidence_column: str = "confidence"
    responsibility_prefix: str = "p"
