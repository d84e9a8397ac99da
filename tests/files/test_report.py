import json
import shlex
from html.parser import HTMLParser

import pytest
from samples import sample

import emtui
from emtui.catalog import MODELS
from emtui.cli import main
from emtui.reports.command import repeat_command
from emtui.reports.report import report_html


class Page(HTMLParser):
    def __init__(self, fit):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(report_html(fit))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("model", MODELS)
def test_a_page_stands_alone(model):
    columns, options = sample(model, holes=True)
    fit = emtui.fit(columns, k=2, **options, n_init=1, max_iter=3)
    page = Page(fit)
    assert "svg" in page.tags and "table" in page.tags
    assert not {"script", "link", "img", "iframe"} & {*page.tags}
    assert not {"src", "href"} & page.attributes and "url(" not in page.text
    assert f"{fit.perplexity or fit.bic:.3f}" in page.text
    assert all(warning["message"] in page.text for warning in fit.warnings)


def test_users_text_stays_text_and_folders_stay_private(tmp_path):
    path = tmp_path / "a&lt;{b}.csv"
    path.write_text("<i>x</i>,g\n1.5,<b>&amp;\n2.5,<b>&amp;\n7.5,</title>\n9,</title>\n", "utf-8")
    page = Page(emtui.fit(path, labels="g", k=range(2, 4)))
    assert not {"i", "b"} & {*page.tags}
    assert all(text in page.text for text in ("<i>x</i>", "<b>&amp;", "</title>", path.name))
    assert tmp_path.name not in page.text


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("two-coins", {}),
        ("two-coins", {"fix": [], "accelerate": "squarem", "start": {"weights": [0.3, 0.7]}}),
        ("two-coins", {"k": 3, "seed": 4}),
        ("two-bells", {"model": "kmeans"}),
        ("faithful", {"k": range(1, 3), "columns": ["waiting"], "errors": True, "tol": 1e-9}),
        (
            "-it's odd.txt",
            {"sep": "\t", "header": False, "missing": [-999, "n a"], "start": {"means": [-1, 7]}},
        ),
    ],
)
def test_the_command_repeats_the_fit(source, options, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "-it's odd.txt").write_text("-1.5\n-2\n-999\nn a\n0.5\n7\n8.5\n6\n", "utf-8")
    fit = emtui.fit(source, **options)
    assert main([*shlex.split(repeat_command(fit))[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == fit.to_dict()
