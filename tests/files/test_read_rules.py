"""The reader's rules, one small text each."""

import hashlib

import pytest
from samples import cause_of

from emtui.core.errors import InputError
from emtui.readers.reading import Reading
from emtui.readers.tables import read_bytes, read_text

C1, C2, C3 = "column 1", "column 2", "column 3"


def shown(text, name="pasted text", **options):
    """Each column's cells joined by bars, by name; raises any column's fault."""
    table = read_text(text, name, Reading(**options))
    for column in table.columns:
        if column.fault:
            raise column.fault
    return {c.name: "|".join(map(c.name_of, c.values)) for c in table.columns}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Numbers
        ("x\n−1.5\n+2e3\n.5\n7.", {"x": "-1.5|2000|0.5|7"}),
        ("x;y\n1 200,5;1'000\n1.234.567;2", {"x": "1200.5|1234567", "y": "1000|2"}),
        ("x;y\n1.200;0,5\n980;1,5", {"x": "1200|980", "y": "0.5|1.5"}),
        ("x;y\n1.200;0.5\n980;1.5", {"x": "1.2|980", "y": "0.5|1.5"}),
        ("x,y\n3.600,79\n1.800,154", {"x": "3.6|1.8", "y": "79|154"}),
        ("x;y\n0.200;1\n980;5", {"x": "0.2|980", "y": "1|5"}),
        ("mass\n3 750\n4 550\n980", {"mass": "3750|4550|980"}),
        ("x\n1,234.5\n980.25\n2,000", {"x": "1234.5|980.25|2000"}),
        # Headers
        ("a,a,,a\n1,2,3,4\n5,6,7,9", {"a": "1|5", "a (2)": "2|6", C3: "3|7", "a (3)": "4|9"}),
        ("x,y\nNA,NA\n1,2\n3,5", {"x": "|1|3", "y": "|2|5"}),
        ("NA,4\n1,2\n3,5", {C1: "|1|3", C2: "4|2|5"}),
        ("a,\nb,2\nc,5", {C1: "a|b|c", C2: "|2|5"}),
        ("site,Na\na,1.5\nb,2", {"site": "a|b", "Na": "1.5|2"}),
        ("Year,2023,\nn,x,y\na,1,2\nb,3,5", {"n": "a|b", "x": "1|3", "y": "2|5"}),
        ("Heights of the class\ncm\n170\n182", {"cm": "170|182"}),
        ("body mass, g\n3750\n4550", {"body mass, g": "3750|4550"}),
        ('"mass\n(g)",n\n1,2\n3,5', {"mass (g)": "1|3", "n": "2|5"}),
        ("A long title of words\nx y\n1.5 2\n3 5", {"x": "1.5|3", "y": "2|5"}),
        ("     x  y\n0  1.5  2\n1  3.5  5", {C1: "0|1", "x": "1.5|3.5", "y": "2|5"}),
        ("\tx\na\t1.5\nb\t2", {C1: "a|b", "x": "1.5|2"}),
        ("0,1,1\n1,1,0\n0,0,1", {C1: "0|1|0", C2: "1|1|0", C3: "1|0|1"}),
        ("x,y\n1.5,2.5", {"x": "1.5", "y": "2.5"}),
        ("x,y\n-,-\n1,2\n3,5", {"x": "1|3", "y": "2|5"}),
        ("Class report\nheight\n170\n182", {"height": "170|182"}),
        # Lists
        ("[1.5, 2, 3]", {C1: "1.5|2|3"}),
        ("c(1,NA,3)", {C1: "1||3"}),
        ("1,5 2,5 3", {C1: "1.5|2.5|3"}),
        ("HTTHH\nhh\n\n7/10\n", {"heads": "3|2|7", "flips": "5|2|10"}),
        ("H\nT\nH\nH", {C1: "H|T|H|H"}),
        ('x\n1\n""\n\n3', {"x": "1||3"}),
        # Words
        ("p,q\n-,-\n+,+\n+,-", {"p": "-|+|+", "q": "-|+|-"}),
        ("cafe\u0301,n\ne\u0301,1\né,5", {"café": "é|é", "n": "1|5"}),
        ("p,q\nyes,no\nno,?\nyes,yes", {"p": "yes|no|yes", "q": "no||yes"}),
        ("yes,no\nno,no\nyes,yes", {C1: "yes|no|yes", C2: "no|no|yes"}),
        ("Poll of 2023\n\np;q\nyes;no\nno;no", {"p": "yes|no", "q": "no|no"}),
        ("view\nagree\nstrongly agree\nnot sure", {"view": "agree|strongly agree|not sure"}),
        ("test,n\n+,1\n-,2\n+,5", {"test": "+|-|+", "n": "1|2|5"}),
        ("kids\n1\n2\n3+\n1", {"kids": "1|2|3+|1"}),
        ("q\n1\n2\nother\n1\nother\n2", {"q": "1|2|other|1|other|2"}),
        ("how,x\nmean,1\nmedian,2\nmean,4", {"how": "mean|median|mean", "x": "1|2|4"}),
        ("n,x\na,1\nb,2\n\nTotal,3\nMean,1.5", {"n": "a|b", "x": "1|2"}),
        ('x,t\n1,"a\n# b\n\nc"\n2,d', {"x": "1|2", "t": "a\n# b\n\nc|d"}),
        ("when,x\n2020-01-01 10:00,1\n2020-01-02 11:00,3", {"x": "1|3"}),
        ("the cat sat down\nthe dog sat up", {"text": "the cat sat down|the dog sat up"}),
    ],
)
def test_reads(text, expected):
    found = shown(text)
    found.pop("when", None)
    assert found == expected


@pytest.mark.parametrize(
    ("text", "cause", "words"),
    [
        ("", "empty", "empty"),
        ("# only a comment\n,,\n", "empty", "empty"),
        ("5", "too_few_rows", "one row"),
        ("5, 1,200, 7", "comma_role", "1,200"),
        ("x\n1,200\n2,350", "thousands_or_decimal", "1,200"),
        ("x,y\n1.200,1\n980,3", "thousands_or_decimal", "1.200"),
        ("0,1,2\n1.5,2.5,3\n4,5,7", "numeric_header", "line 1"),
        ("dose,10,20\n1,2.5,3\n4,5,7", "numeric_header", "dose"),
        ("x,y\n1.5,2\nmm,g\n3,4\n5,7", "bad_cell", "'mm'"),
        ("x\n1.5\n1_000\n2", "bad_cell", "row 2 (line 3)"),
        ("<0.5\n1\n3\n4.5", "bad_cell", "row 1 (line 1), column 1:"),
        ("lead in soil\n<0.5\n1\n3\n4.5", "bad_cell", "column lead in soil"),
        ("x\n1.5\n1e999\n2", "bad_cell", "1e999"),
        ("x\n1\n1O\n2\n1", "bad_cell", "1O"),
        ("x\n1\ninf\n2\ninf\n1", "bad_cell", "1 more"),
        ("x;y\n1.5;1\n2,5;1\n3.5;1", "bad_cell", "2,5"),
        ("x,y\n1.5,2\n,\n\n(0.9),3\n4,5", "bad_cell", "row 3 (line 5)"),
        ("x,y\n1,2.5\n3,4,5\n6,7\n8,9", "ragged", "line 3"),
        ("x,y\n1,2.5\n3,4\n6,7\n\n8", "ragged", "line 6"),
        ("1,2\n1,2,4\n4,5,7\n7,8,1", "ragged", "line 1"),
        ("x,y\n1,5,2,5\n3,5,4,5", "header_width", "decimal commas"),
        ("x,y\n1,5,2\n3,5,4", "header_width", "2 names"),
        ("5,43 a\n6,12 b\n7,5 c", "separator", "5,43 a"),
        ("x\0y", "not_a_table", "not text"),
    ],
)
def test_refuses(text, cause, words):
    with pytest.raises(InputError) as caught:
        shown(text)
    assert (cause_of(caught.value), words in str(caught.value)) == (cause, True), caught.value


def test_options_overrule_the_rules():
    assert shown("x\n-999\n-999.0\nND\n2", missing=("-999", "nd")) == {"x": "|||2"}
    assert shown("x:y\n1:2\n3:5", sep=":") == {"x": "1|3", "y": "2|5"}
    assert shown("1 5\n2 6", header=True) == {"1": "2", "5": "6"}
    assert shown("a\nb\nc", header=False) == {C1: "a|b|c"}
    assert shown("x y\n1,5 2,5\n3,5 4", sep="space") == {"x": "1.5|3.5", "y": "2.5|4"}
    data = "růst,n\n1,2\n3,5".encode("cp1250")
    assert read_bytes(data, "a", Reading(encoding="cp1250")).names == ["růst", "n"]
    assert Reading(sep="tab").sep == Reading(sep="\\t").sep == "\t"


@pytest.mark.parametrize(
    "bad", [{"sep": "::"}, {"decimal": ";"}, {"encoding": "x"}, {"encoding": "hex"}, {"sheet": "1"}]
)
def test_a_bad_option_is_named(bad):
    with pytest.raises(InputError) as caught:
        read_bytes(b"x\n1\n2", "a.csv", Reading(**bad))
    assert [caught.value.option] == list(bad)


def test_kinds_of_columns_that_could_be_either():
    table = read_text("ok,class,blank,share\ntrue,1st,,5%\nfalse,Crew,,7%\ntrue,2nd,,9%")
    assert [c.levels for c in table.columns[:3]] == [
        ("false", "true"),
        ("1st", "2nd", "Crew"),
        None,
    ]
    assert table.columns[3].values.tolist() == [5, 7, 9]


def test_doubtful_answers_get_a_note():
    notes = read_text("pain,n\nMild,1\nmild.,2\nNone,5").notes
    assert "'Mild' and 'mild.' count as different" in notes[-2]
    assert "'None' is an answer" in notes[-1]


def test_notes_spellings_and_digest():
    data = b"Survey\n\nx;y;\n1,50;NA;\n;;\n# paused\n2;3;\nTotal;3;\n\nBy J. Doe\n"
    table = read_bytes(data, "a.csv")
    assert table.notes == (
        "Encoding: ASCII.",
        "Separator: semicolon.",
        "Decimal mark: comma.",
        "Header: line 3.",
        "Left out line 1 (above the data: 'Survey').",
        "Left out lines 2, 5 and 9 (empty).",
        "Left out line 6 (comment).",
        "Left out line 8 (totals: 'Total;3').",
        "Left out line 10 (text after the table: 'By J. Doe').",
        "Left out column 3 (empty, with no name).",
    )
    assert list(table.spelled()) == list(table.spelled()) == [["1,50", "NA"], ["2", "3"]]
    assert table.digest == hashlib.sha256(data).hexdigest()


def test_control_characters_reach_neither_names_nor_messages():
    table = read_text("x\x1b[2J,y\n1.5,2\n\x1b[31m,3\n2.5,4", reading=Reading(sep=","))
    assert "\x1b" not in table.names[0] + str(table.columns[0].fault.args[0])


def test_names_beside_a_blank_over_a_pandas_index_are_the_header():
    table = read_text(",kids,college\n0,yes,no\n1,no,no\n2,yes,yes\n", "survey")
    assert (table.names, len(table)) == (["column 1", "kids", "college"], 3)


def test_lines_inside_a_quoted_cell_do_not_decide_the_separator():
    cell = "\n".join(f"Alcohol: {number}.0 14.8 13.0" for number in range(30))
    table = read_text(f'kind,text\nwine,"{cell}"\nbeer,"one\ntwo"\n', "notes")
    assert (table.names, len(table)) == (["kind", "text"], 2)


def test_a_point_that_could_mark_thousands_is_said_to_be_read_as_a_decimal():
    text = "town\tpeople\na\t6.775\nb\t12.040\n"
    note = (
        "In column people, '6.775' was read as a decimal; "
        "if it means 6775, give --decimal , (a comma)."
    )
    assert note in read_text(text).notes
    assert note not in read_text(text + "c\t1.5\n").notes
    told = read_text(text, reading=Reading(decimal=","))
    assert told.columns[1].values.tolist() == [6775, 12040] and note not in told.notes
