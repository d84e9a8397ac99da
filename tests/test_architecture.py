import ast
from pathlib import Path

import pytest

import emtui

ROOT = Path(emtui.__file__).parent
SOURCES = sorted(ROOT.rglob("*.py"))

# A module may import its own layer and those below it.
LAYERS = [
    {"__init__", "__main__", "cli"},
    {"ui"},
    {"lessons"},
    {"api", "fitting", "result", "io"},
    {"pictures"},
    {"models"},
    {"families"},
    {"engine"},
    {"arrays", "catalog", "data", "errors", "options", "parsing", "table", "text", "views"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def part(path):
    return path.relative_to(ROOT).parts[0].removesuffix(".py")


def test_imports_run_one_way():
    upwards = [
        (str(path.relative_to(ROOT)), ".".join(name))
        for path in SOURCES
        for name in imports(path)
        if name[0] == "emtui" and DEPTH.get(name[1], 0) < DEPTH[part(path)]
    ]
    assert upwards == []


@pytest.mark.parametrize(
    ("library", "home"), [("textual", "ui/"), ("plotext", "render/terminal_chart")]
)
def test_a_library_stays_in_its_place(library, home):
    users = [path for path in SOURCES if any(name[0] == library for name in imports(path))]
    assert users
    assert all(path.relative_to(ROOT).as_posix().startswith(home) for path in users)
