import ast
from collections import Counter
from graphlib import TopologicalSorter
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
    {"api"},
    {"reports"},
    {"fits"},
    {"render"},
    {"pictures"},
    {"problem"},
    {"readers"},
    {"models"},
    {"families"},
    {"engine"},
    {"options"},
    {"catalog"},
    {"core", "textbook"},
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


def module(path):
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")


def test_no_import_cycle_even_deferred_or_for_types():
    modules = {module(path): path for path in SOURCES}
    graph = {
        own: {
            next(each for each in (".".join(name), ".".join(name[:-1])) if each in modules)
            for name in imports(path)
            if name[0] == "emtui"
        }
        for own, path in modules.items()
    }
    assert "emtui.engine.model" in graph["emtui.engine.rounds"]
    TopologicalSorter(graph).prepare()  # raises with the cycle


def test_no_two_public_classes_share_a_name():
    names = Counter(
        node.name
        for path in SOURCES
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize(
    ("library", "home"), [("textual", "ui/"), ("plotext", "render/terminal_chart")]
)
def test_a_library_stays_in_its_place(library, home):
    users = [path for path in SOURCES if any(name[0] == library for name in imports(path))]
    assert users
    assert all(path.relative_to(ROOT).as_posix().startswith(home) for path in users)
