"""The manual's commands and examples run, and its tables match the code."""

import re
from pathlib import Path

import pytest
from manual import blocks, run_commands, run_programs
from samples import sample

import emtui
from emtui.catalog import MODELS, examples
from emtui.cli import main
from emtui.fits.saved import saved_source
from emtui.options import OPTIONS, Options, flag, spelled

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def table_rows(name, heading):
    text = (ROOT / "docs" / name).read_text("utf-8")
    tables = [part for part in text.split("\n\n") if part.startswith(f"| {heading} |")]
    lines = [line for table in tables for line in table.splitlines()[2:]]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


def having(language):
    pages = [page for page in PAGES if blocks(page.read_text("utf-8"), language)]
    pages = [page for page in pages if page.name not in ("extending.md", "start.md")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@having("sh")
def test_commands_run(page, tmp_path, monkeypatch):
    """`sh` blocks run as they stand. Commands that install or open the screen are `console`."""
    monkeypatch.chdir(tmp_path)
    run_commands(page.read_text("utf-8"))


@having("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_programs(page.read_text("utf-8"))


def test_the_walk_throughs_quote_what_is_printed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "start.md").read_text("utf-8").partition("## Analyse")[2]
    described, found, faulted, mended, passed = blocks(page, "text")
    run_commands(page)
    new, check, fit = (
        line.split()[1:] for block in blocks(page, "console") for line in block.splitlines()
    )
    assert (main(new), main(check)) == (0, 3)
    model = Path("mine.py")
    model.write_text(model.read_text("utf-8").replace("rate = x.mean()", mended), "utf-8")
    assert (main(check), main(fit)) == (0, 0)
    quoted = (described + found + faulted + passed).splitlines()
    assert {*quoted} - {*capsys.readouterr().out.splitlines()} == set()


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_option_table():
    documented = {row[0].strip("`"): row[1] for row in table_rows("options.md", "Flag")}
    assert list(documented) == [flag(name) for name in OPTIONS]
    for name in OPTIONS:
        if default := spelled(getattr(Options, name)):
            assert documented[flag(name)] == default


def test_the_model_table():
    rows = table_rows("models.md", "`--model`")
    listed = [row[0].strip("`") for row in rows]
    assert listed == [name for name in MODELS if name in listed or not name.startswith("hmm-")]
    for model, (_, _, names, shown) in zip(listed, rows, strict=True):
        shown = re.findall("`(.+?)`", shown)
        assert all(examples()[example].options["model"] == model for example in shown)
        data, options = (shown[-1], {}) if shown else sample(model)
        assert list(emtui.fit(data, **options, max_iter=0).params) == re.findall("`(.+?)`", names)


def test_the_warning_table():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("emtui/**/*.py"))
    documented = {row[0].strip("`") for row in table_rows("options.md", "`kind`")}
    assert documented == {*re.findall(r'Notice\(\s*"([a-z-]+)"', source), *saved_source.KINDS}
