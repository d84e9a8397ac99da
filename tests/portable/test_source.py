"""The repository itself, as a checkout on Windows or macOS meets it."""

import ast
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = ".ci", "benchmarks", "data", "docs", "emtui", "tests"
needs_git = pytest.mark.skipif(
    not (shutil.which("git") and (ROOT / ".git").exists()), reason="needs a git checkout"
)


def lacking_encoding(tree):
    """Ruff's rule for this passes over any path whose type it cannot infer, which is most."""
    for call in ast.walk(tree):
        if not isinstance(call, ast.Call):
            continue
        named = {keyword.arg: keyword.value for keyword in call.keywords}
        if "encoding" in named:
            continue
        match call.func, call.args:
            case (ast.Attribute(attr="read_text"), []) | (ast.Attribute(attr="write_text"), [_]):
                yield call
            case (ast.Attribute(attr="TextIOWrapper"), [_]) | (ast.Name("open"), [_]):
                yield call
            case ast.Attribute(attr="open"), []:
                yield call
            case (ast.Attribute(attr="open"), [ast.Constant(str(mode))]) | (
                ast.Name("open"),
                [_, ast.Constant(str(mode))],
            ) if re.fullmatch("[rwxat+]+", mode):
                yield call
            case ast.Attribute(ast.Name("subprocess")), _ if "text" in named:
                yield call


def test_no_text_is_left_to_the_encoding_of_the_system():
    bad = "p.read_text(); p.write_text(t); open(p); open(p, 'w'); p.open('a')"
    bad += "; subprocess.run(c, text=True)"
    assert len([*lacking_encoding(ast.parse(bad))]) == 6
    found = [
        f"{path.relative_to(ROOT)}:{call.lineno}"
        for folder in FOLDERS
        for path in (ROOT / folder).rglob("*.py")
        if re.search(rb"_text\(|open\(|Wrapper\(|text=True", source := path.read_bytes())
        for call in lacking_encoding(ast.parse(source))
    ]
    assert found == []


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=ROOT)


@needs_git
@pytest.mark.parametrize(
    "name",
    ["data/examples/faithful.csv", "data/models/linkage.py", "tests/saved/plants.csv", ".ci/run"],
)
def test_a_checkout_with_autocrlf_keeps_every_byte(name):
    checked_out = git("-c", "core.autocrlf=true", "cat-file", "--filters", f":{name}")
    assert checked_out == git("cat-file", "blob", f":{name}")


@needs_git
def test_every_file_can_be_checked_out_where_names_are_restricted():
    names = git("ls-files", "-z").decode().lower().split("\0")
    reserved = r'[<>:"|?*\\]|(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)'
    assert [name for name in names if re.search(reserved, name)] == []
    assert len({*names}) == len(names)


def test_the_wheel_is_told_of_every_folder_and_kind_of_file():
    told = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    for folder, package in ("emtui", "emtui"), ("data", "emtui_data"):
        for path in (ROOT / folder).rglob("[!.]*.*"):
            if path.suffix != ".pyc":
                parts = path.parent.relative_to(ROOT / folder).parts
                assert ".".join([package, *parts]) in told["packages"]
                assert any(map(path.match, ["*.py", *told["package-data"]["*"]])), path
