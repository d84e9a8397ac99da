"""What a problem is about: its nouns, and what is seen, what is hidden and what is asked."""

import re
from typing import NamedTuple, cast

from emtui.catalog import SIDE_ROLES, Example, applies, examples
from emtui.core.text import counted, listed
from emtui.own.model import OwnModel
from emtui.pictures.data_summary import data_of
from emtui.problem.problem import Problem

_PARTS = re.compile(r"Seen: (.+?)\. Hidden: (.+?)\. Asked: (.+?)[.?]?")
_SETTLING = ("k", "columns", "target", "labels", "covariates", "subject", "event", "zero_inflated")


class Nouns(NamedTuple):
    row: str
    group: str


class Story(NamedTuple):
    """Three clauses, each without a full stop."""

    seen: str
    hidden: str
    asked: str
    about: str = ""  # what the author of a model says of it, in their own form

    def __str__(self) -> str:
        return self.about or f"Seen: {self.seen}. Hidden: {self.hidden}. Asked: {self.asked}."


def _example(problem: Problem) -> Example | None:
    """The example that the table came from, unless it is fitted by another model."""
    example = examples().get(problem.table.name)
    return example if example and example.options["model"] == problem.options.model else None


def nouns_of(problem: Problem) -> Nouns:
    if (example := _example(problem)) and example.nouns:
        return Nouns(*example.nouns)
    return Nouns(problem.spec.structure.row_noun, problem.spec.structure.group_noun)


def row_name(problem: Problem, row: int) -> str:
    """As "set 2", or by its time, as "year 1872"."""
    for column in problem.table.columns if problem.options.time else ():
        if column.name == problem.options.time:
            return f"{column.name} {column.name_of(column.values[row])}"
    return f"{nouns_of(problem).row} {problem.table.row_number(row):,}"


def told(problem: Problem) -> Story | None:
    """An example's story, for as long as its rows and its question are unchanged."""
    example, options, table = _example(problem), problem.options, problem.table
    if example is None or not table.digest:  # a table that was edited has none
        return None
    opened = type(options)().changed(**example.options)
    named = [x for x in _SETTLING if getattr(opened, x) or x not in ("k", "columns")]
    named = [x for x in named if applies(x, problem.spec)]
    same = all(getattr(opened, name) == getattr(options, name) for name in named)
    used = {*(options.columns or ()), *(getattr(options, role) for role in SIDE_ROLES)}
    whole = opened.columns or all(x.levels or x.name in used for x in table.columns)
    return _parsed(example.story) if same and whole else None


def _parsed(line: str) -> Story | None:
    found = _PARTS.fullmatch(line)
    return Story(*found.groups()) if found else None


def _seen(problem: Problem) -> str:
    rows, names = counted(problem.rows_used, nouns_of(problem).row), problem.options.columns or ()
    names = (*filter(None, [problem.options.target]), *names)
    columns = listed(names, 4) if len(listed(names, 4)) < 45 else counted(len(names), "column")
    return f"{columns} in {rows}" if names else rows


def of_groups(problem: Problem) -> Story:
    (row, group), model, options = nouns_of(problem), problem.model, problem.options
    if model.classes == 1:
        hidden = (
            "the missing cells" if data_of(problem).has_missing else "no group, as there is one"
        )
        return Story(_seen(problem), hidden, "the likeliest parameters")
    groups = counted(model.classes, group) + " (one always 0)" * bool(options.zero_inflated)
    member = "subject" if options.subject else "unlabelled " * model.labelled + row
    hidden = f"which of {groups} each {member} is in"
    return Story(_seen(problem), hidden, f"what each {group} looks like, and its share")


def of_centres(problem: Problem) -> Story:
    return of_groups(problem)._replace(asked="where each centre is")


def of_chain(problem: Problem) -> Story:
    story = of_groups(problem)
    order = "what each state looks like, and which follows which"
    return story._replace(asked=order) if problem.k > 1 else story


def of_items(problem: Problem) -> Story:
    hidden = "the ability behind each row's answers"
    return Story(_seen(problem), hidden, "how each item's answers follow ability")


def of_topics(problem: Problem) -> Story:
    words = f"the words of {counted(problem.rows_used, nouns_of(problem).row)}"
    hidden = f"which of {counted(problem.k, 'topic')} each word came from"
    return Story(words, hidden, "each topic's words")


def of_own(problem: Problem) -> Story:
    """A docstring in the form of an example's story gives the three parts."""
    model = cast(OwnModel, problem.model)
    hidden = f"whether each row is {listed(model.hidden, 4).replace(' and ', ' or ')}"
    hidden = hidden if model.hidden else "whatever its e_step fills in"
    asked = f"the likeliest {listed((block.name for block in model.blocks), 4)}"
    about = model.steps.code.summary
    return _parsed(about) or Story(_seen(problem), hidden, asked, about)
