"""The lines of `textbook.py` that a half-step runs, read from its source."""

import ast
from functools import cache
from importlib.resources import files

from emtui.formulas.layout import Listing, Paragraph
from emtui.pictures.data_summary import grouped
from emtui.pictures.scene import Scene

_BLOCKS = {"theta": "probabilities"}  # where the textbook has a shorter name


@cache
def _functions() -> dict[str, list[tuple[str, list[str]]]]:
    """Each function's statements, by the name that they assign. Importing it would load SciPy."""
    source = (files("emtui") / "textbook.py").read_text("utf-8")
    lines = source.splitlines()
    return {
        function.name: [
            (
                ast.unparse(each.targets[0]),
                [x[4:] for x in lines[each.lineno - 1 : each.end_lineno]],
            )
            for each in function.body
            if isinstance(each, ast.Assign)
        ]
        for function in ast.parse(source).body
        if isinstance(function, ast.FunctionDef)
    }


def textbook_code(scene: Scene) -> Paragraph:
    """A whole round. The lines of a block that is held never run."""
    if not (model := grouped(scene.problem).textbook):
        return []
    step, fixed = scene.frame.step, scene.history.em_run.options.fix
    e_step, m_step = (_functions()[f"{model}_{name}_step"] for name in "em")
    scoring = [name for name, _ in e_step].index("log_l")
    running = {
        "start": e_step[: scoring + 1],
        "E": e_step[:scoring] + e_step[scoring + 1 :],
        "M": [each for each in m_step if _BLOCKS.get(each[0], each[0]) not in fixed],
    }[step]
    code = [(line, each in running) for each in (*e_step, *m_step) for line in each[1]]
    return [Listing(tuple(code), 1.1)]
