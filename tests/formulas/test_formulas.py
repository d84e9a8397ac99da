"""The numbers in a formula, as printed, give its result, and that result is the engine's."""

import inspect
import re
from dataclasses import replace

import numpy as np
import pytest
from formulas.printed import evaluated, rounds_to, texts, unstacked
from rich.cells import cell_len
from samples import TESTS, sample, variants
from scenes import sampled, scenes

from emtui import textbook
from emtui.catalog import examples
from emtui.core.shapes import shape_named
from emtui.core.views import letter
from emtui.families.counts import Poisson
from emtui.families.family import Family
from emtui.formulas.layout import Equation, LineFormat, Sentence
from emtui.formulas.view import formula_view, paragraphs
from emtui.pictures.parameters import entries, value_of
from emtui.pictures.scene import Scene

LAYOUTS = [(LineFormat(118), True), (LineFormat(42), False), (LineFormat(60, "ascii"), True)]


def items(scene, row, kind):
    return [x for paragraph in paragraphs(scene, row) for x in paragraph if isinstance(x, kind)]


def page(scene, row=1, width=118, height=40):
    return "\n".join(texts(formula_view(scene, row).lines(width, height)))


def engine_values(scene, row):
    """By the names that equations give them."""
    problem, frame = scene.problem, scene.frame
    known = {"log L": frame.log_likelihood, "bound": frame.score, "inertia": -frame.score}
    if frame.step == "M" and not frame.jumped:
        listed = entries(problem)
        each = (listed[at] for at in range(len(listed)))
        return known | {x.label: value_of(problem, frame.params, x) for x in reversed([*each])}
    found = problem.model.infer(frame.params, np.array([row]))
    known |= {name: values[0] for name, values in found.measures.items()}
    if problem.model.score_name == "inertia":
        squares = np.nansum((frame.params["means"] - problem.data.values[:, row]) ** 2, 1)
        return known | {f"d²({letter(z)})": square for z, square in enumerate(squares)}
    prefix = "r" if problem.model.has_density else "share"
    names = problem.model.group_names((), problem.k)
    shares = zip(names, found.responsibilities[0], strict=False)
    return known | {f"{prefix}({name})": share for name, share in shares if not found.measures}


def check(scene, row, layouts=LAYOUTS):
    """Returns the names whose results were compared with the engine's."""
    known, compared = engine_values(scene, row), set()
    for equation in items(scene, row, Equation):
        for room, roomy in layouts:
            line = unstacked(texts(replace(equation, lead="").lines(room, roomy)))
            *_, numbers, result = line.split(" = ")
            if not re.search(r"[(×*+/−-]", numbers) or line.count(" = ") < 2:
                continue
            if not re.search(r"\b(?!exp|log|sqrt|pi|psi|Gamma|more|C\()[a-zA-Z]", numbers):
                assert rounds_to(evaluated(numbers), result), line
            else:  # a lone number is printed once, as the result
                assert re.fullmatch(r"(P\(.*\)) = \S+( > x\))? = \S+", line), line
        if equation.name in known:
            assert rounds_to(known[equation.name], result), line
            compared.add(equation.name)
    return compared


def check_slopes(scene):
    """Where the M step is numerical, doubling a number at its slope would add next to nothing."""
    for sentence in items(scene, 0, Sentence):
        if found := re.search(r"It is (\S+) at (\S+), from", sentence.text):
            slope, value = map(evaluated, found.groups())
            rise = scene.frame.elbo - scene.history[scene.frame.index - 1].elbo
            assert abs(slope * value) <= 0.005 * rise, sentence.text


@pytest.mark.parametrize("name", examples())
def test_every_example(name):
    for scene in scenes(name, rounds=1):
        assert check(scene, 1) or not scene.problem.model.trusted
        check_slopes(scene)
        for lay_out in (view := formula_view(scene, 1)).lines, view.in_ascii:
            lines = texts(lay_out(42, 8))
            assert 0 < len(lines) <= 8 and max(map(cell_len, lines)) <= 42
        assert "".join(lines).isascii() and "?" not in "".join(lines)


@pytest.mark.parametrize(("model", "extra"), list(variants()), ids=str)
def test_every_model(model, extra):
    holes = len(model + str(extra)) % 2 == 1
    start, after_e, after_m = sampled(model, extra, rounds=1, holes=holes)
    row = int(np.flatnonzero(getattr(start.problem.data, "usable", [1, 1, 1]))[2])
    assert check(start, row, LAYOUTS[:1])
    hard = extra.get("e_step") == "hard"
    assert check(after_e, row, LAYOUTS[:1]) - {"log L"} or hard
    won = letter(start.problem.model.infer(start.frame.params).responsibilities[row].argmax())
    assert not hard or f"r({won}) = 1." in page(after_e, row)
    check(after_m, row, LAYOUTS[:1])
    check_slopes(after_m)
    assert "family's density" not in page(after_e, row)
    shown = page(after_m, height=100)
    assert all(block.symbol in shown for block in start.problem.model.blocks)
    numerical = re.search("student|weibull|negative|mixed|graded", model) or "event" in extra
    if not (numerical or "covariates" in extra or shape_named(extra.get("covariance")).coupled):
        assert "seeks" not in shown and "at a limit" not in shown


def test_the_two_coins_are_worked_as_in_the_paper():
    start, after_e, after_m = map(page, scenes("two-coins", rounds=1))
    assert "log L = Σ log Σ wz·P(x|z) = −1.4989 − 3.6874" in start
    assert "0.5×0.0403 + 0.5×0.00977" in after_e and "= 0.805" in after_e
    assert "Σ r·heads = 0.4491×5 + 0.805×9" in after_m and "= 0.713" in after_m
    assert "log L = ELBO + KL = −10.224 + 0.13797 = −10.086" in after_m


@pytest.mark.parametrize("name", ["two-coins", "two-bells", "faithful", "geyser"])
def test_the_code_is_the_textbooks(name):
    source = inspect.getsource(textbook)
    start, after_e, after_m = (re.findall("▸ (.*)", page(x)) for x in scenes(name, rounds=1))
    assert all(f"    {line}\n" in source for line in (*start, *after_e, *after_m))
    assert start[-1].startswith("log_l =") and any(line.startswith("r =") for line in after_e)
    assert after_m and not {*after_m} & {*after_e}
    assert any("weights" in line for line in after_m) == (name in ("two-bells", "faithful"))


@pytest.mark.parametrize("name", ["saxony", "airquality", "two-coins-labelled"])
def test_no_code_where_the_textbook_would_give_another_answer(name):
    assert "▸" not in page(scenes(name, rounds=1)[2])


def test_a_new_family_gets_true_formulas_unasked(monkeypatch):
    for method in "cell_formula", "updates":
        monkeypatch.setattr(Poisson, method, getattr(Family, method))
    _, after_e, after_m = sampled("poisson", rounds=1)
    assert "r(A)" in check(after_e, 1) and "family's density" in page(after_e)
    assert re.search(r"λA x0 seeks ∂bound/∂λ = 0\. It is 0\.0* at", page(after_m))


def test_a_jump_shows_the_plain_step_that_it_passed():
    first = scenes("london-deaths", rounds=0)[0]
    for _ in range(4):
        first.history.grow(accelerate=True)
    frame = next(first.history[at] for at in range(9) if first.history[at].jumped)
    scene = Scene(first.problem, first.history, frame)
    plain = first.problem.model.m_step(scene.statistics, frame.q_params, ())["rates"][0]
    check(scene, 0)
    assert items(scene, 0, Equation)[0].result == plain != frame.params["rates"][0]
    assert "jumped" in page(scene, 0, 42, 8)


def test_rows_far_from_every_group_are_scaled_into_reach():
    start = {"means": [-500, -499.99], "covariances": [1]}
    for scene in scenes("two-bells", rounds=1, start=start)[:2]:
        assert check(scene, 1) and "divided by exp(" in page(scene)


def test_a_long_series_with_gaps_sequences_and_labels():
    columns, options = sample("hmm-poisson", rows=400)
    columns |= {"t": np.cumsum(1 + (np.arange(400) % 7 == 0)), "who": np.arange(400) // 300}
    columns["known"] = np.where(np.arange(400) % 50 == 1, "calm", "")
    after_e = scenes(columns, 1, **options, time="t", sequence="who", labels="known")[1]
    for row in 0, 7, 150, 151, 299, 300, 399:
        assert check(after_e, row, LAYOUTS[:1]) - {"log L"}


def test_a_row_that_is_left_out_says_so():
    columns, options = sample("gaussian")
    scene = scenes({**columns, "n": np.arange(80) % 3}, 1, **options, row_weights="n")[1]
    assert "Row 1 is left out" in page(scene, 0) and "r(A)" in check(scene, 1)


def test_a_users_model_shows_its_own_lines():
    path = TESTS / "own" / "bells.py"
    start, after_e, after_m = scenes(path.with_suffix(".csv"), 1, model=str(path), k=2)
    assert "log L" in check(start, 1) and "r(A)" in check(after_e, 1)
    source = path.read_text("utf-8").splitlines()
    code = re.findall(r"^ *(\d+) (.*)", page(after_m), re.MULTILINE)
    assert code[0][1].startswith("def m_step")
    assert all(source[int(number) - 1] == line for number, line in code)
