"""Rows that are not data, and rows that only look so."""

import numpy as np
import pytest

from emtui.core.errors import InputError
from emtui.readers.reading import Reading
from emtui.readers.tables import read_text

SIZES = np.random.default_rng(0).normal([170, 65], 9, (30, 2)).round(1)
NUMBERS = "".join(f"{a},{b}\n" for a, b in SIZES)
NAMED = "".join(f"p{at},{a},{b}\n" for at, (a, b) in enumerate(SIZES))
ANSWERS = "yes,no,no\nno,yes,yes\nno,no,yes\n" * 10
SUMS, MEANS = (",".join(f"{x:.1f}" for x in how(SIZES, 0)) for how in (np.sum, np.mean))


def contents(table):
    cells = [(x.name, x.levels, x.fault, x.values.tobytes()) for x in table.columns]
    return cells, list(table.rows())


@pytest.mark.parametrize(
    ("header", "wording", "rows"),
    [
        ("a,b", 'Wie groß?,Wie schwer?\n"{""id"":1}","{""id"":2}"', NUMBERS),
        ("a,b", "cm,kg", NUMBERS),
        ("a,b", "day,depth", "2021-03-01,1.5\n2021-03-02,2\n2021-03-03,4\n"),
        ("who,a,b", ",(cm),", NAMED),
        ("a,b,c", "Do you smoke?,Do you drink?,Do you run?", ANSWERS),
        ("a,b,c", "Response,Response,Response", ANSWERS),
        ("a", "你多高？", "1.5\n2\n4\n"),
    ],
)
def test_wording_under_the_header_is_left_out(header, wording, rows):
    table = read_text(f"{header}\n{wording}\n{rows}")
    assert contents(table) == contents(read_text(f"{header}\n{rows}"))
    assert any(note.startswith("Left out line 2 (under the header") for note in table.notes)


@pytest.mark.parametrize(
    ("clean", "ending", "reason"),
    [
        (f"a,b\n{NUMBERS}", SUMS, "totals"),
        (f"a,b\n{NUMBERS}", f"{SIZES[:, 0].sum() + 0.2:.1f},", "totals"),
        (f"who,a,b\n{NAMED}", f"合计,{SUMS}", "totals"),
        (f"who,a,b\n{NAMED}", f"Summe,{SUMS}\nMittel,{MEANS}", "totals"),
        (f"who,a,b\n{NAMED}", f"Alle,{SUMS}\nQuelle: Amt,,", "totals"),
        (f"who,a,b\n{NAMED}", f"Alle,{SUMS}\nMean,{MEANS}", "totals"),
        ("year,n,rate\n2001,312,0.5\n2002,127,0.7\n2003,441,0.2\n", "All,880,0.4", "totals"),
        ("shop,sales\na,$12.25\nb,$7.10\nc,$30.01\n", "All,$49.36", "totals"),
        (f"a,b,c\n{ANSWERS}", "Source: a survey in 2021,,", "text after"),
        (f"a,b,c\n{ANSWERS}", "* provisional\nSee page 2", "text after"),
        (f"a,b,c\n{ANSWERS}", "Note: rounded, and weighted", "text after"),
        (f"a,b\n{NUMBERS}", "Measured by the school nurse,", "text after"),
        ("a\n1.5\n2\n4\n", "资料来源：统计局", "text after"),
    ],
)
def test_totals_and_footnotes_are_left_out(clean, ending, reason):
    table = read_text(clean + ending)
    assert contents(table) == contents(read_text(clean))
    assert any(f"({reason}" in note for note in table.notes)


@pytest.mark.parametrize(
    "text",
    [
        "a\n1\n2\n3\n6",
        "a\n" + "\n".join(str(2**power) for power in range(14)),
        "a,b\n" + "0,0\n1,0\n0,0\n" * 3 + "3,0",
        f"a,b\n{NUMBERS}{MEANS}",
        f"who,a,b\n{NAMED}Mary Ann,,".replace("p1,", "Christopher,"),
        f"a,b,c\n{ANSWERS}maybe,,",
        f"a,b,c\nmaybe,no,unsure\n{ANSWERS}".strip(),
        f"a,b\nND,ND\n{NUMBERS}ND,ND",
        f"a,b\n<0.5,<0.1\n{NUMBERS}".strip(),
        "item,a\n# 1,1.5\nx,2\n# 2,4",
        "item,a\n# 1,1.5\n# 2,2\n# 3,4",
        "# of pets,a\n1,1.5\n2,2\n0,4",
        f"a,b,c\n# one,no,no\n{ANSWERS}# two,no,no",
    ],
)
def test_every_row_is_data(text):
    table = read_text(text)
    assert (len(table), table.names[-1]) == (text.count("\n"), text.split("\n")[0].split(",")[-1])


def test_a_sum_that_may_be_chance_is_kept_with_a_note():
    table = read_text("a\n11\n25\n30\n66")
    assert len(table) == 4
    assert "it is the sum of the others" in table.notes[-1]


def test_a_few_of_many_columns_add_up_by_luck():
    counts = np.random.default_rng(0).poisson([[1], [1], [1], [3]], (4, 600))
    lines = [[f"w{at}" for at in range(600)], *counts.astype(str)]
    assert len(read_text("\n".join(map(",".join, lines)))) == 4


def test_comments_with_a_separator_stay_comments():
    table = read_text("# by me, 2020\nx,y\n1,2\n# 3,4\n# paused, then went on\n5,7")
    assert (table.names, table.columns[0].values.tolist()) == (["x", "y"], [1, 5])


def test_blank_lines_in_one_column_keep_their_places():
    assert read_text("y\n\n1.5\n\n\n2\n# later\n4\n\n3\n\n").empty_rows == (2, 3, 6)
    assert read_text("y\n1.5\n\n2\n\n4\n\n3\n").empty_rows == ()
    assert read_text("x,y\n1.5,2\n\n2,3\n4,1\n").empty_rows == ()


@pytest.mark.parametrize("doses", ["10,50", "0.1,0.5"])
def test_a_header_of_doses_is_asked_about(doses):
    with pytest.raises(InputError, match="the header or data"):
        read_text(f"{doses}\n{NUMBERS}")
    assert len(read_text(NUMBERS)) == len(SIZES)


def test_early_reading_keeps_the_rows_that_older_fits_had():
    def early(text):
        return read_text(text, reading=Reading(early=True))

    assert len(early(f"a,b\n{NUMBERS}{SUMS}")) == len(early(f"10,50\n{NUMBERS}")) == 31
    assert len(early(f"a,b,c\nWhy?,Who?,How?\n{ANSWERS}Source: us,,\n# a,no,no")) == 32
    assert early("y\n1.5\n\n2\n4").empty_rows == ()
