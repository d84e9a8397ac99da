"""What is rescued and how it comes back, and where explore() refuses to open."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from driving import exploring

import emtui
from emtui.ui.dialogs.unsaved import offer_rescued, typing_of
from emtui.ui.state import rescue


def keep(screen):
    return rescue.keep(screen.explorer, typing_of(screen.app))


async def offered(screen, *keys):
    offer_rescued(screen.app)
    await screen.press(*keys)


def cells(screen):
    table = screen.explorer.setup.table
    return table.names, [table.cells(index) for index in range(len(table))]


@pytest.mark.parametrize(
    "rows",
    [
        ["2.5"],
        ["# 1, 2", "a, 3", "Total, 5"],
        ["6.775", "NA", "1.250"],
        ["red", "dark blue"],
        ["+ve, 1", '"a,b", 2', "=x, NA"],
    ],
)
async def test_typed_rows_come_back_the_same(rows):
    async with exploring() as screen:
        await screen.press("N")
        for row in rows:
            await screen.enter(row)
        typed = cells(screen)
        keep(screen)
    async with exploring("iris") as screen:
        await offered(screen, "y")
        assert cells(screen) == typed and len(typed[1]) == len(rows)
        assert screen.explorer.unsaved and rescue.found() == []


async def test_an_edited_file_comes_back_with_its_options_and_the_row_being_changed():
    Path("t.csv").write_bytes("Größe;Ort\n1,5;Köln\n-9;Ulm\n2,25;Ulm\n8,5;Köln\n".encode("cp1252"))
    async with exploring("t.csv", missing="-9", k=1, seed=4, start="weights=1") as screen:
        await screen.press(*"1djji", "ctrl+u", *"9.7")
        before, options = cells(screen), screen.explorer.setup.options
        keep(screen)
    async with exploring() as screen:
        await offered(screen, "y")
        assert (cells(screen), screen.explorer.setup.options) == (before, options)
        await screen.enter("5, Ulm")
        assert cells(screen)[1] == [*before[1][:2], ["9.75", "Ulm"]]


async def test_rows_behind_a_lesson_and_in_the_preview_are_kept():
    async with exploring() as screen:
        await screen.paste("a,b\n1,2\n3,4\n")
        keep(screen)
        await screen.press("escape", *"N2.5", "enter", "escape", "t", "down", "enter")
        assert screen.explorer.before_lesson
        keep(screen)
    assert sorted((each.name, each.rows) for each in rescue.found()) == [
        ("pasted text", 2),
        ("typed data", 1),
    ]


async def test_another_field_is_kept_without_a_copy_of_the_rows():
    async with exploring("faithful") as screen:
        assert keep(screen) == []
        await screen.press(*"odata/hei")
        (folder,) = keep(screen)
        assert [path.name for path in folder.iterdir()] == ["about.json"]
    async with exploring() as screen:
        await offered(screen, "y")
        assert screen.app.remark.text == "You were typing: path data/hei"


async def test_the_offer_stands_until_it_is_discarded():
    async with exploring() as screen:
        await screen.press(*"N7/1")
        keep(screen)
    async with exploring() as screen:
        await offered(screen, "y")
        assert screen.app.panes.data.field.text == "7/1"
        keep(screen)
    async with exploring() as screen:
        await offered(screen, "d", "escape")
        await offered(screen, "n")
        assert len(rescue.found()) == 1
        await offered(screen, "down", "down", "enter")
        assert list(rescue.rescue_folder().iterdir()) == []


async def test_explore_names_the_remedy_inside_an_event_loop():
    with pytest.raises(emtui.InputError, match=r"running event loop.*emtui\.fit"):
        emtui.explore()


def test_explore_names_the_remedy_in_a_thread():
    with ThreadPoolExecutor() as pool, pytest.raises(emtui.InputError, match="the main one"):
        pool.submit(emtui.explore).result()
