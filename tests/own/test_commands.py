"""`emtui check`, `new` and `worksheet`."""

import json
import shlex
from pathlib import Path

import pytest
from own.own_files import append, copied

import emtui
from emtui.cli import main
from emtui.core.own_name import CLASSICS


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copied(tmp_path, "zeros.py", "zeros_plain_mean.py", "visits.csv")


def test_check_exits_by_its_verdict(capsys):
    assert main(["check", "visits.csv", "--model", "zeros.py"]) == 0
    assert "no fault found" in capsys.readouterr().out
    assert main(["check", "visits.csv", "--model", "zeros_plain_mean.py", "--json"]) == 3
    printed = json.loads(capsys.readouterr().out)
    assert [(x["step"], x["blocks"]) for x in printed["faults"]] == [("m_step", ["rate"])]
    assert printed == emtui.check("visits.csv", model="zeros_plain_mean.py").as_dict()


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        ("def start(:\n", 2, "SyntaxError"),
        ("def start(data, k, rng):\n    return data['absent']\n", 3, "no column 'absent'"),
    ],
)
def test_a_file_that_cannot_be_loaded_is_an_error_and_one_that_fails_is_a_fault(
    text, status, said, capsys
):
    append(Path("zeros.py"), text)
    assert main(["check", "visits.csv", "--model", "zeros.py"]) == status
    assert said in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("check visits.csv", "add --model"),
        ("check faithful", "add --model"),
        ("check zeros.py", "name the table first"),
        ("check visits.csv --model absent.py", "check its path"),
        ("check visits.csv --model zeros.py -k 1-3", "one k"),
        ("new zeros.py", "left as it is"),
        ("new mine", "mine.py"),
        ("new mine.py --from ../mine", "linkage"),
        ("new absent/mine.py", "cannot write"),
        ("worksheet --seed -1", "whole number"),
    ],
)
def test_a_mistake_gets_a_remedy_and_changes_nothing(words, remedy, capsys):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(words.split()) == 2
    assert remedy in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("command", [["check"], ["fit", "--n-init", "1"]], ids=str)
def test_what_the_code_prints_stays_out_of_the_json(command, capsys):
    append(Path("zeros.py"), "import sys\nprint('one')\nsys.stdout.write('two')\n")
    assert main([*command, "visits.csv", "--model", "zeros.py", "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out) and "one\ntwo" in err


@pytest.mark.parametrize("kind", ["starter", *CLASSICS])
def test_the_command_that_new_prints_works(kind, capsys):
    assert main(["new", "mine.py", "--from", kind]) == 0
    line = next(x for x in capsys.readouterr().out.splitlines() if "emtui check" in x)
    assert main(shlex.split(line)[1:]) == 0
    assert "FILE" not in Path("mine.py").read_text("utf-8")


def test_a_worksheet_and_its_key_follow_the_seed(capsys):
    printed = []
    for words in "--seed 7", "--seed 7", "--seed 7 --key", "":
        assert main(["worksheet", *words.split()]) == 0
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1] and len({*printed}) == 3
