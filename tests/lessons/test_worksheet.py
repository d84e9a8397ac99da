"""The worksheet's key, read as a student would read it."""

import math
import re
from functools import cache

import numpy as np
import pytest
from scenes import scenes

from emtui.lessons.worksheet import SLACK, worksheet

made = cache(worksheet)
SEEDS = range(12)
NOTATION = {"−": "-", "×": "*", "^": "**", "²": "**2", "√": "sqrt", "π": "*pi", " log": "*log"}


def number(text):
    for sign, code in NOTATION.items():
        text = text.replace(sign, code)
    return eval(text, {**vars(math)})


def answer(page, name):
    return number(re.search(rf"^(?:\(e\))? +{name} = (?:.*\) = )?(\S+)", page, re.M)[1])


def test_a_seed_repeats_and_seeds_differ():
    assert worksheet(3) == made(3)
    assert len({made(seed).sheet.split("\n", 1)[1] for seed in SEEDS}) == len(SEEDS)


def test_the_sheet_fits_its_pages_and_gives_nothing_away():
    for seed in SEEDS:
        sheet, key = made(seed)
        assert not re.search(r"\d\.\d{3}", sheet)
        assert max(map(len, sheet.splitlines())) <= 78
        assert all(page.count("\n") <= 60 for page in (sheet + "\f" + key).split("\f"))
        rows = [re.findall(r"^ +(\d) ", text, re.M) for text in (sheet, key)]
        assert rows[0] == rows[1] != []


@pytest.mark.parametrize("seed", SEEDS)
def test_every_printed_sum_gives_its_printed_result(seed):
    sums = re.findall(r"^(?:\(e\))? ++(?!new )[\w ]+ = (.+) = (\S+)$", made(seed).key, re.M)
    assert len(sums) == 18
    for working, result in sums:
        assert number(working) == pytest.approx(number(result), abs=5.001e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_engine_agrees_with_the_key(seed):
    for page in made(seed).key.split("\f"):
        typed, model, flags = re.search(r"echo (.*) \| emtui - --model (\w+)(.*)", page).groups()
        start = {name: number(f"[{x}]") for name, x in re.findall(r"--start (\w+)=(\S+)", flags)}
        more = {"trials": 5, "fix": ["weights"]} if "--fix weights" in flags else {}
        x = np.array(typed.split(), float)
        before, _, after = (s.frame for s in scenes(x, 1, model=model, k=2, start=start, **more))
        found = [answer(page, name) for name in ("log L", "new log L", "gain", "gap")]
        assert found == pytest.approx([before.score, after.score, after.gain, after.kl], abs=SLACK)
