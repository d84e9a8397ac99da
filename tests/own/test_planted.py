"""The checker against planted.toml. A bare loop says which mistakes change the answer.

Two models are slow to check, so their cases run only if EMTUI_EVERY_CASE is set.
"""

import tomllib
from pathlib import Path
from typing import NamedTuple

import pytest
from own.plain_em import misses, source, table
from samples import EVERY_CASE

from emtui.own.check import check
from emtui.own.code import load_code

CASES = tomllib.loads(Path(__file__).with_name("planted.toml").read_text("utf-8"))
SAME_ANSWER = 1e-5  # in log L
SLOW = ("factor", "raters")


class Outcome(NamedTuple):
    name: str
    caught: bool
    on_its_step: bool
    on_its_block: bool | None  # None if there is no block, or its step was not named


def cases(kind):
    left_out = () if EVERY_CASE else SLOW
    return [case for case in CASES[kind] if case["model"] not in left_out]


def edited(case):
    text = source(case["model"])
    for old, new in case.get("edits", ()):
        assert text.count(old) == 1, case
        text = text.replace(old, new)
    return text + "".join(f"del {name}\n" for name in case.get("without", ()))


def faults_of(case, folder):
    (path := folder / "mine.py").write_text(edited(case), "utf-8")
    return check(load_code(path), *table(case["model"])).faults


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("planted"), []
    for case in cases("mistake"):
        if max(misses(case["model"], edited(case))) > SAME_ANSWER:
            faults = faults_of(case, folder)
            own = [fault for fault in faults if fault.step == case["step"]]
            named = any(case["block"] in x.blocks for x in own) if own and "block" in case else None
            found.append(
                Outcome(f"{case['model']}: {case['name']}", bool(faults), bool(own), named)
            )
    return found


@pytest.mark.parametrize(
    ("field", "share"), [("caught", 0.95), ("on_its_step", 0.85), ("on_its_block", 0.9)]
)
def test_mistakes_that_change_the_answer_are_found(outcomes, field, share):
    judged = [each for each in outcomes if getattr(each, field) is not None]
    failed = [each.name for each in judged if not getattr(each, field)]
    assert len(outcomes) >= 30
    assert judged
    assert len(failed) <= (1 - share) * len(judged), failed


def test_every_edit_still_fits_its_file():
    for case in (*CASES["mistake"], *CASES["variant"]):
        compile(edited(case), case["name"], "exec")


@pytest.mark.parametrize("case", cases("variant"), ids=lambda case: case["name"])
def test_no_right_variant_is_accused(case, tmp_path):
    assert faults_of(case, tmp_path) == ()
