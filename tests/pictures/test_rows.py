import numpy as np
import pytest
from scenes import column, every_variant, sampled, scenes

from emtui.pictures.rows.views import RowOrder, row_order, rows_view
from emtui.render.grid_text import grid_lines


def numbers(texts):
    return [float(text.split()[0]) for text in texts]


@every_variant
def test_the_table_holds_the_engines_numbers(model, extra):
    scene = sampled(model, extra, holes=True)[-1]
    grid, truth = rows_view(scene), scene.problem.model.infer(scene.frame.q_params)
    if truth.measures:
        shown, true = column(grid, "ability ± sd"), truth.measures["ability"]
    else:
        shown, true = column(grid, "r(B)"), truth.responsibilities[:, 1]
    assert numbers(shown) == pytest.approx(true, abs=0.00501)
    assert sorted(row_order(scene)) == list(range(grid.length))


def test_the_coins_are_worked_as_in_a_textbook():
    start, *_, after_e, after_m = scenes("two-coins")
    assert set(column(rows_view(start), "r(A)")) == {"?"}
    assert column(rows_view(after_e), "change") == ["-0.15", "+0.01", "-0.03", "-0.16", "-0.07"]
    grid = rows_view(after_m)
    assert column(grid, "A heads") == ["1.48", "7.30", "5.65", "0.76", "4.01"]
    assert list(filter(None, grid.totals[0])) == ["sum", "2.58", "2.42", "19.21", "13.79"]
    assert grid.notes[0] == "θA = 19.21 heads / 25.77 flips = 0.745"


@pytest.mark.parametrize("name", ["saxony", "london-deaths", "titanic", "iris-kmeans", "nile"])
def test_the_worked_sum_is_the_parameter(name):
    scene = scenes(name)[-1]
    block = scene.problem.model.family.blocks[0]
    label, _, result = rows_view(scene).notes[0].split(" = ")
    assert label.startswith(f"{block.symbol}A")
    assert float(result) == pytest.approx(scene.frame.params[block.name].flat[0], rel=0.01)


def test_known_labels_and_filled_cells_are_marked():
    assert column(rows_view(scenes("two-coins-labelled")[1]), "group")[:2] == ["B known", "A known"]
    scene = scenes("airquality")[-1]
    truth = scene.problem.model.infer(scene.frame.q_params)
    value, spread = column(rows_view(scene), "ozone")[4].removeprefix("?").split("±")
    assert float(value) == pytest.approx(truth.filled[0, 4], abs=0.5)
    assert float(spread) == pytest.approx(truth.spread[0, 4], abs=0.5)


def test_least_sure_rows_come_first():
    grid = rows_view(scenes("faithful", rounds=12)[-1], RowOrder.LEAST_SURE_FIRST)
    sureness = np.abs(np.array(numbers(column(grid, "r(A)"))) - 0.5)
    assert sureness[0] < sureness[-1]
    assert (np.diff(sureness) > -1e-9).all()


@pytest.mark.parametrize("model", ["gaussian", "hmm-gaussian"])
def test_scrolling_never_passes_over_all_rows(model, monkeypatch):
    values = np.random.default_rng(0).normal(size=5000)
    scene = scenes({"x": values}, model=model)[3]
    grid, engine = rows_view(scene), scene.problem.model
    infer = engine.infer

    def few_only(params, rows=None):
        assert engine.rows_independent and len(rows) <= 10
        return infer(params, rows)

    monkeypatch.setattr(engine, "infer", few_only)
    assert [row[0] for row in grid.rows(4998, 5008)] == ["4999", "5000"]


def test_twenty_groups_still_show_each_rows_own():
    heading = grid_lines(rows_view(scenes("faithful", k=20)[-1]), 44)[1].split()
    assert {"group", "r", "share"} <= set(heading)
