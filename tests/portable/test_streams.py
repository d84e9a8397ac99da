"""Standard streams as Windows has them."""

import errno
import io
import json
import os
import sys
from pathlib import Path

import pytest

from emtui.cli import main
from emtui.fits import writing

NAMES = "Größe", "Plzeň"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("x.csv").write_text(",".join(NAMES) + "\n1.5,2\n2,3.5\n4,1\n5,5.5\n", "utf-8")


def printed_to_a_cp1252_pipe(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["fit", "x.csv", "-k", "1", *arguments]) == 0
    return pipe.buffer.getvalue()


def test_a_pipe_gets_utf8_whatever_the_code_page(monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    assert "Größe and Plzeň" in printed_to_a_cp1252_pipe(monkeypatch).decode()


def test_an_encoding_that_was_asked_for_keeps_every_letter_it_has(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "Größe and Plzen" in printed_to_a_cp1252_pipe(monkeypatch).decode("cp1252")
    assert json.loads(printed_to_a_cp1252_pipe(monkeypatch, "--json"))["columns"] == [*NAMES]


@pytest.mark.parametrize(("platform", "status"), [("win32", 0), ("linux", 2)])
@pytest.mark.parametrize("output", [[], ["--out", "-"]])
def test_einval_is_a_closed_pipe_on_windows_alone(output, platform, status, monkeypatch):
    class Closed(io.TextIOWrapper):
        def write(self, text):
            monkeypatch.setattr(sys, "platform", platform)
            raise OSError(errno.EINVAL, "Invalid argument")

    def opened(place, mode, usual=writing._opened):
        return (
            Closed(io.FileIO(place, "w"), "utf-8") if isinstance(place, int) else usual(place, mode)
        )

    with Closed(io.FileIO(os.devnull, "w"), "utf-8") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        monkeypatch.setattr(writing, "_opened", opened)
        assert main(["fit", "x.csv", "-k", "1", "--save", "fit.json", *output]) == status
    assert Path("fit.json").exists()


def test_a_file_that_another_program_holds_is_explained_and_left_whole(monkeypatch, capsys):
    def refused(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    Path("rows.csv").write_bytes(b"before")
    monkeypatch.setattr(Path, "replace", refused)
    assert main(["fit", "x.csv", "-k", "1", "--out", "rows.csv"]) == 2
    assert "close it there" in capsys.readouterr().err
    assert (Path("rows.csv").read_bytes(), [*Path().glob("*.part")]) == (b"before", [])
