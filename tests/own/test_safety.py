"""A .py file runs only when the user names it as the model."""

import json
import pickle
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

import pytest
from own.own_files import HERE, MARK, append, copied, kinds

import emtui
from emtui.cli import main
from emtui.options import Options
from emtui.ui.state import rescue
from emtui.ui.state.explorer import Explorer


def ran():
    return [path.name for path in Path().rglob("*.ran")]


@pytest.fixture
def fit(tmp_path, monkeypatch):
    """Saved as fit.json, beside a model that leaves a mark if it runs again."""
    monkeypatch.chdir(tmp_path)
    copied(tmp_path, "zeros.py", "visits.csv", marked=True)
    fit = emtui.fit("visits.csv", model=tmp_path / "zeros.py", n_init=1, errors=True)
    fit.save("fit.json")
    Path("zeros.py.ran").unlink()
    return fit


def rewritten(change):
    document = json.loads(Path("fit.json").read_text("utf-8"))
    change(document)
    Path("fit.json").write_text(json.dumps(document), "utf-8")


def test_a_saved_fit_shows_its_result_without_its_code(fit, tmp_path, capsys):
    assert tmp_path.name not in Path("fit.json").read_text("utf-8")
    again = emtui.load("fit.json")
    assert kinds(again) == ["model-not-run"]
    assert {**again.to_dict(), "warnings": []} == fit.to_dict()
    assert main(["fit", "fit.json", "--report", "fit.html", "--save", "copy.json"]) == 0
    assert "std. error" in capsys.readouterr().out
    for command in ["apply", "fit.json", "visits.csv"], ["fit", "fit.json", "--out", "rows.csv"]:
        assert main(command) == 2
        assert "add --model zeros.py" in capsys.readouterr().err
    assert ran() == []
    assert Path("copy.json").read_bytes() == Path("fit.json").read_bytes()


def test_named_again_it_applies_and_a_change_is_said(fit, capsys):
    again = emtui.load("fit.json", model="zeros.py")
    assert not again.warnings and again.score() == pytest.approx(fit.log_likelihood)
    append(Path("zeros.py"), "# edited\n")
    assert main(["apply", "fit.json", "visits.csv", "--model", "zeros.py", "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["log_likelihood"] == pytest.approx(fit.log_likelihood)
    assert "zeros.py has changed" in err
    for other in HERE / "bells.py", "poisson":
        with pytest.raises(emtui.InputError):
            emtui.load("fit.json", model=other)


@pytest.mark.parametrize("keeps_code", [True, False])
@pytest.mark.parametrize(
    "model",
    ["zeros.py", "./zeros.py", " ZEROS.PY", "zeros", "zeros:start", ["zeros.py"], "linkage"],
    ids=str,
)
def test_no_model_string_in_a_saved_fit_runs_a_file(fit, model, keeps_code):
    def change(document):
        for key in ("options", "asked", "result"):
            document[key]["model"] = model
        document["source"]["paths"] = ["zeros.py"]
        if not keeps_code:
            del document["code"]

    rewritten(change)
    with suppress(emtui.InputError):
        emtui.load("fit.json").predict("visits.csv")
    assert main(["fit", "fit.json"]) in (0, 2)
    assert ran() == []


@pytest.mark.parametrize(
    "damage", [{"kind": "other"}, {"shape": [3]}, {"axes": [None, None]}, {"name": "x"}], ids=str
)
def test_a_damaged_block_is_refused(fit, damage):
    rewritten(lambda document: document["code"]["blocks"][0].update(damage))
    with pytest.raises(emtui.InputError, match="damaged"):
        emtui.load("fit.json")


def test_unpickling_runs_nothing(fit):
    again = pickle.loads(pickle.dumps(fit))
    assert again.to_dict() == fit.to_dict()
    with pytest.raises(emtui.InputError, match="only when you name it"):
        again.predict()
    with pytest.raises(emtui.InputError, match="only when you name it"):
        pickle.loads(pickle.dumps(fit.problem()))
    assert deepcopy(fit).score() == fit.score()
    assert ran() == []
    assert again.with_model("zeros.py").score() == fit.score()


def test_a_rescue_runs_nothing(fit, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    setup = rescue.Setup(fit.problem().table, Options().changed(model="zeros.py"))
    rescue._write(setup, rescue.Typing())
    explorer = Explorer()
    rescue.restore(explorer, *rescue.found())
    assert len(explorer.setup.table) == 200 and "name it" in str(explorer.fault)
    assert ran() == []


def test_a_source_or_a_namesake_of_a_classic_is_not_run(fit):
    for name in ("linkage.py", "blood_groups.py", "blood-groups"):
        Path(name).write_text(MARK, "utf-8")
    for source in ("zeros.py", "."):
        assert main(["describe", source]) in (0, 2)
    emtui.fit("visits.csv", k=range(1, 3), n_init=1)
    copied(Path(), "blood.csv")
    classic = emtui.fit("blood.csv", model="blood-groups", n_init=1)
    classic.save("classic.json")
    for again in emtui.load("classic.json"), pickle.loads(pickle.dumps(classic)):
        assert not again.warnings
        assert again.score() == again.score(HERE / "blood.csv") == classic.score()
    assert ran() == []
