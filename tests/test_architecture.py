import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import emtui
from emtui.catalog import MODELS

ROOT = Path(emtui.__file__).parent
SOURCES = sorted(ROOT.rglob("*.py"))

# A module may import its own layer and those below it.
LAYERS = [
    {"__init__", "__main__", "cli"},
    {"ui"},
    {"lessons"},
    {"sklearn"},
    {"api"},
    {"reports"},
    {"fits"},
    {"formulas"},
    {"render"},
    {"pictures"},
    {"findings"},
    {"problem"},
    {"columns"},
    {"readers"},
    {"own"},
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
    ("library", "home"),
    [("textual", "ui/"), ("plotext", "render/terminal_chart"), ("sklearn", "sklearn.py")],
)
def test_a_library_stays_in_its_place(library, home):
    users = [path for path in SOURCES if any(name[0] == library for name in imports(path))]
    assert users
    assert all(path.relative_to(ROOT).as_posix().startswith(home) for path in users)


STRUCTURES = {"mixture", "kmeans", "hmm", "irt", "lda"}
NAMES = {*MODELS, *STRUCTURES, "trials", "target", "log L", "inertia", "perplexity"}
BLOCKS = {"weights", "initial", "transitions", "means", "covariances", "variances", "rates"}
BLOCKS |= {"probabilities", "intercepts", "coefficients", "difficulties", "discriminations"}
BLOCKS |= {"topics"}


def conditions(tree):
    for node in ast.walk(tree):
        match node:
            case ast.Compare() | ast.BoolOp() | ast.Call(func=ast.Name(id="isinstance")):
                yield node
            case ast.If(test=test) | ast.IfExp(test=test) | ast.While(test=test):
                yield test
            case ast.comprehension(ifs=tests):
                yield from tests
            case ast.Match():
                yield from (node.subject, *(case.pattern for case in node.cases))


def tells_models_apart(node, classes):
    match node:
        case ast.Attribute(value=owner, attr=field):
            of_spec = re.search(r"\b(spec|kind|structure|MODELS\[.*\])$", ast.unparse(owner))
            return bool(of_spec) or field in ("score_name", "role", "trials", "target")
        case ast.Call(func=ast.Name(id="isinstance"), args=[_, wanted]):
            return bool(classes & {*re.findall(r"\w+", ast.unparse(wanted))})
        case ast.Compare(left=left, comparators=[right]):
            named = any(getattr(side, "value", None) in BLOCKS for side in (left, right))
            return named and not ast.unparse(right).endswith(("fix", "fixed"))
        case ast.Constant(value=word):
            return word in NAMES
        case ast.Name(id=name):
            return name == "name_in_role" or (name.isupper() and name.lower() in STRUCTURES)
    return False


def lines_that_ask_which_model(root):
    trees = {
        path.relative_to(root).as_posix(): ast.parse(path.read_text("utf-8"))
        for path in sorted(root.rglob("*.py"))
    }
    classes = {"Data", "Documents"} | {
        node.name
        for name, tree in trees.items()
        for node in tree.body
        if isinstance(node, ast.ClassDef) and name.startswith(("models/", "families/"))
    }
    return {
        (name, node.lineno)
        for name, tree in trees.items()
        if not name.startswith(("catalog.py", "families/"))
        for condition in conditions(tree)
        for node in ast.walk(condition)
        if tells_models_apart(node, classes)
    }


def test_few_lines_depend_on_which_model_it_is():
    """A line outside the catalog and the families counts if a comparison, condition, `and`, `or`,
    `match` or `isinstance` on it tests any of these:

    - a field or method of a spec or a structure;
    - the name or class of a model, a structure or a family, or the class of its data;
    - a block's role, or a role that a model cannot do without (trials, target);
    - a score's name;
    - whether a named block is there. Whether the user has fixed it is another question.

    Looking something up in a table, or using what such a line returns, does not count.
    """
    found = lines_that_ask_which_model(ROOT)
    assert 0 < len(found) <= 40, sorted(found)
