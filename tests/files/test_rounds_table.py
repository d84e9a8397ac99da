import csv

import numpy as np
import pytest
from scenes import sampled, scenes

from emtui.reports.rounds import rounds_table


def table_at(scene, sep=","):
    text = rounds_table(scene.problem, scene.history, scene.frame.index)
    return list(csv.reader(text.splitlines(), delimiter=sep))


def test_the_two_coins_have_the_papers_numbers():
    header, start, first, _ = table_at(scenes("two-coins")[-1])
    assert header[:4] == ["round", "log L", "gain", "bound after M"]
    assert header[4:6] == ["probabilities A", "probabilities B"]
    assert start[2:6] == ["", "", "0.6", "0.5"]
    _, score, gain, bound, *coins = map(float, first)
    assert coins[:2] == pytest.approx([0.713, 0.581], abs=5e-4)
    assert gain == pytest.approx(score - float(start[1]))
    assert float(start[1]) < bound < score


def test_it_ends_at_the_frame_and_leaves_the_run_alone():
    run = scenes("two-coins")
    assert [len(table_at(scene)) - 1 for scene in run] == [1, 1, 2, 2, 3]
    assert len(run[0].history) == 5


@pytest.mark.parametrize(
    "model", ["gaussian", "kmeans", "mixed", "hmm-regression", "irt-graded", "lda"]
)
def test_every_number_has_a_heading_of_its_own(model):
    header, *rows = table_at(sampled(model)[-1])
    assert len(set(header)) == len(header) == len(rows[-1])
    assert np.isfinite(np.array(rows[1:], float)).all()
    scores = [float(row[1]) for row in rows]
    assert scores == sorted(scores, reverse=model == "kmeans")


def test_a_table_with_decimal_commas_gets_them_back(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text('=x;"y;z"\n' + "".join(f"{i},5;{i * i % 7},25\n" for i in range(20)), "utf-8")
    header, *rows = table_at(scenes(path, model="gaussian", k=1, columns=["=x", "y;z"])[-1], ";")
    assert dict(zip(header, rows[-1], strict=True))["means A y;z"] == "2,3"
    assert not any(cell.startswith("=") for cell in header)
