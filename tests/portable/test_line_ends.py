"""A saved fit that reaches another system through git, which may change its files' line ends."""

from pathlib import Path

import pytest

import emtui
from emtui import catalog
from emtui.core.own_name import bundled_file

ROWS = b"x\n1.1\n1.4\n0.8\n7.2\n7.9\n8.3\n"
CRLF = ROWS.replace(b"\n", b"\r\n")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("before", "after", "changed"),
    [(ROWS, CRLF, False), (CRLF, ROWS, False), (ROWS, CRLF.replace(b"8.3", b"8.4"), True)],
)
def test_a_file_has_changed_only_if_more_than_its_line_ends_have(before, after, changed):
    Path("x.csv").write_bytes(before)
    emtui.fit("x.csv", k=1).save("fit.json")
    Path("x.csv").write_bytes(after)
    kinds = [warning["kind"] for warning in emtui.load("fit.json").warnings]
    assert ("source-changed" in kinds) == changed


def test_an_example_checked_out_with_crlf_is_the_same_example(monkeypatch):
    emtui.fit("two-coins").save("fit.json")
    read = catalog.Example.read
    monkeypatch.setattr(catalog.Example, "read", lambda self: read(self).replace(b"\n", b"\r\n"))
    assert emtui.load("fit.json").problem().rows_used == 5


@pytest.mark.parametrize(("added", "changed"), [(b"", False), (b"# edited\r\n", True)])
def test_a_model_file_has_changed_only_if_more_than_its_line_ends_have(added, changed):
    code = bundled_file("linkage").read_bytes()
    Path("mine.py").write_bytes(code)
    emtui.fit("linkage", model="mine.py", n_init=1).save("fit.json")
    Path("mine.py").write_bytes(code.replace(b"\n", b"\r\n") + added)
    assert bool(emtui.load("fit.json", model="mine.py").warnings) == changed
