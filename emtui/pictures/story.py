"""What a problem is about: its nouns, and a line on what is seen, hidden and asked."""

from typing import NamedTuple

from emtui.catalog import Example, examples
from emtui.problem.problem import Problem


class Nouns(NamedTuple):
    row: str
    group: str


def example_of(problem: Problem) -> Example | None:
    """The example that the table came from, unless it is fitted by another model."""
    example = examples().get(problem.table.name)
    return example if example and example.options["model"] == problem.options.model else None


def nouns_of(problem: Problem) -> Nouns:
    structure, example = problem.spec.structure, example_of(problem)
    return Nouns(*((example and example.nouns) or (structure.row_noun, structure.group_noun)))


def row_name(problem: Problem, row: int) -> str:
    return f"{nouns_of(problem).row} {problem.table.row_number(row):,}"
