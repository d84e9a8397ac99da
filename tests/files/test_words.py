"""How documents are cut into words."""

from dataclasses import replace

import pytest

import emtui
from emtui.core.errors import InputError
from emtui.readers.frames import as_table

PETS = ["cats chase mice", "dogs chase cats", "Mice fear dogs"]


def fitted(documents, early=False, **options):
    table = replace(as_table({"text": documents}), early=early)
    return emtui.fit(table, model="lda", text="text", k=2, max_iter=2, n_init=1, **options)


def words(documents, **options):
    return set(fitted(documents, **options).levels["words"])


def test_short_words_count_where_they_are_normal():
    found = words(["市场 股票 钱 of", "물 학교 の ねこ", "ים ו на дом"])
    assert found == {"市场", "股票", "钱", "물", "학교", "ねこ", "ים", "дом"}


def test_links_entities_and_tags_are_not_words():
    documents = [
        "fish &amp;amp; chips https://example.org/menu?day=1 caf&eacute;&nbsp;open",
        '<span class="big">fish</span> www.example.org cook@example.org salt<pepper and>oil',
    ]
    assert words(documents) == {"fish", "chips", "café", "open", "salt", "pepper", "oil"}
    assert {"amp", "https", "span"} < words(documents, early=True)


def test_a_saved_fit_does_not_need_its_stop_words_again(tmp_path):
    stop, saved = tmp_path / "stop.txt", tmp_path / "fit.json"
    stop.write_text("CHASE\r\n\r\nfear\r\n", "utf-8-sig")
    fit = fitted([*PETS, "the dogs"], stop_words=str(stop))
    assert list(fit.levels["words"]) == ["cats", "dogs", "mice"]
    fit.save(saved)
    stop.unlink()
    again = emtui.load(saved)
    assert again.score() == pytest.approx(fit.score())
    assert again.predict({"text": PETS}).tolist() == fit.predict({"text": PETS}).tolist()


def test_stop_words_that_cannot_be_used_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*--stop-words"):
        fitted(PETS, stop_words=str(tmp_path / "absent.txt"))
    with pytest.raises(InputError, match="--stop-words is for text"):
        emtui.fit({"cat": [1, 0, 2], "dog": [0, 3, 1]}, model="lda", k=2, stop_words="stop.txt")
