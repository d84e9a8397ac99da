"""What a structure supplies, so that its half-steps can be shown as formulas."""

from collections.abc import Callable
from dataclasses import dataclass

from emtui.formulas.layout import Paragraph
from emtui.formulas.m_step import of_groups
from emtui.formulas.textbook_code import textbook_code
from emtui.pictures.scene import Scene


@dataclass(frozen=True)
class Formulas:
    """The first two take the table's row to work through. An item of rank 0 is always shown."""

    start: Callable[[Scene, int], list[Paragraph]]
    e_step: Callable[[Scene, int], list[Paragraph]]
    m_step: Callable[[Scene], list[Paragraph]] = of_groups
    code: Callable[[Scene], Paragraph] = textbook_code
