from fractions import Fraction

import pytest
import yaml

from gamespec import SpecError
from gamespec.language.files import decode
from gamespec.language.nodes import Source
from gamespec.language.python_data import from_python


def test_scalars_stay_as_typed(read):
    typed = ["Yes", "On", "No", "null", "~", "010", "1:30", "1.50", "1e-3", "2024-01-02"]
    assert list(read("\n".join(f"{word}: {word}" for word in typed)).items()) == [
        (word, word) for word in typed
    ]


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("[max(a, b), 0]", ["max(a, b)", "0"]),
        ("[min(1, max(a, b), 2) + f(x, y), 0]", ["min(1, max(a, b), 2) + f(x, y)", "0"]),
        ("{A: max(a, b, c), B: max(0,5)}", {"A": "max(a, b, c)", "B": "max(0, 5)"}),
        ("{f(x, y): min(x, y), g: 1}", {"f(x, y)": "min(x, y)", "g": "1"}),
        ("[sad (, glad]", ["sad (", "glad"]),
        ("['(a', 'b)']", ["(a", "b)"]),
        ("---\n---\na: 1\n---\n# nothing\n", {"a": "1"}),
        (
            "a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}",
            {"a": {"p": "1", "q": "2"}, "b": {"p": "1", "q": "3"}},
        ),
        ("{<<: {p: 1}, <<: {q: 2}}", {"p": "1", "q": "2"}),
        ("12:30:\nb: {'x:y', 1:2: }", {"12:30": "", "b": {"x:y": "", "1:2": ""}}),
        ("name: “A” and\u00a0B", {"name": "“A” and\u00a0B"}),
    ],
)
def test_reads_what_was_meant(read, text, data):
    assert read(text) == data


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        ("a: 1\nb: 2\na: 3", 3, 1, "already given on line 1"),
        ("a:\n\tb: 1", 2, 1, "tab"),
        ("a:\n\u00a0\u00a0b: 1", 2, 1, "no-break space"),
        ("a:\n  b: 1\n\u00a0 c: 2", 3, 1, "no-break space"),
        ("a:\u00a01\nb: 2", 1, 3, "no-break space"),
        ("a: [t[0], 1]", 1, 6, '"t[...]"'),
        ("a: {k: “1..h[0]”}", 1, 8, "smart quotes"),
        ("a: [1, 2\nb: 3", 1, 4, "never closed"),
        ("a: 'one\nb: 3", 1, 4, "never closed"),
        ("a: {p: 0,5}", 1, 8, "0.5"),
        ("a: 1\nb", 2, 1, "colon"),
        ("a: one: two", 1, 7, "colon"),
        ("a:\n  b:[1, 2]\n\n  c: 3", 2, 5, "space is missing"),
        ("a:\n  b: 1\n  c:{d: 3}", 3, 5, "space is missing"),
        ("a:1\nb:\n  c: 2", 1, 3, "space is missing"),
        ("a:\n  player A\n  moves: 2", 2, 3, "colon and a space"),
        ("kind tree\nplayers: 2", 1, 1, "colon and a space"),
        ("a: >\n  Note:this\nb: c: d", 3, 5, "colon cannot start"),
        ("a: 1\n  b: 2", 2, 4, "indented like"),
        ("a: {b: 1, c:2}", 1, 13, "space is missing"),
        ("a: {bid #1: 2}\nb: 3", 1, 9, "comment"),
        ("a:\n    b: 1\n  c: 2", 3, 3, "indentation"),
        ("a: [1, 2] + 3", 1, 11, "in quotes"),
        ("a: 1\n---\nb: 2", 3, 1, "second YAML document"),
        ("a: &x [1, *x]", 1, 11, "loop"),
        ("a: &door 1\nb: *dor", 2, 4, "'door'"),
        ("a: !!python/object/apply:os.getcwd []", 1, 4, "tag"),
        ("a: \x1b[2J", 1, 4, "control character"),
        ("a:\n" + "- " * 900, 2, 1605, "`nodes`"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_slip_is_explained_at_its_place(read, text, line, column, words):
    with pytest.raises(SpecError) as refusal:
        read(text)
    error = refusal.value.errors[0]
    assert words in error.message
    assert (error.file, error.line, error.column) == ("game.yaml", line, column)
    assert "\x1b" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "line", "column"),
    [
        ("f: a + bad", 1, 8),
        ('f: "a + bad"', 1, 9),
        ("f: >\n  a +\n    bad\n", 3, 5),
        ("f: a +\n bad", 2, 2),
    ],
)
def test_a_place_inside_text_survives_quoting_and_folding(read, text, line, column):
    formula = read(text)["f"]
    error = formula.part(formula.index("bad")).problem("here")
    assert (error.line, error.column) == (line, column)


def test_the_caret_stands_under_wide_characters(read):
    shown = str(read("名前: bad")["名前"].problem("Wrong."))
    assert shown == "game.yaml:1:5: Wrong.\n  1 | 名前: bad\n    |       ^"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, line_end):
    text = "name: Café – “€”\nplayers: [Zoë]\n"
    assert decode("f", text.replace("\n", line_end).encode(encoding)).text == text


def test_a_spreadsheet_is_named_for_what_it_is():
    with pytest.raises(SpecError, match="spreadsheet"):
        decode("f", b"PK\x03\x04...")


def test_python_data_keeps_decimals_exact_and_sharing_shared():
    import numpy as np

    shared = [0.1, np.int64(2), True]
    for _ in range(60):
        shared = [shared, shared]
    node = from_python(shared, Source(None))
    for _ in range(60):
        assert node[0] is node[1]
        node = node[0]
    assert node == ["0.1", "2", "true"]


def test_python_data_that_holds_itself_is_refused():
    loop = {"moves": {}}
    loop["moves"]["Again"] = loop
    with pytest.raises(SpecError, match=r"loop.*moves > Again"):
        from_python(loop, Source(None))


@pytest.mark.parametrize(
    "text",
    [
        "[max(a, b), min(1.5, max(0, -1), 2)]",
        "{A: max(a, 1), B: min(b, 2), C: [f(1, 2)]}",
        "{name: 2024-01-02}",
    ],
)
def test_data_from_another_yaml_reader_means_the_same(read, text):
    assert from_python(yaml.safe_load(text), Source(None)) == read(text)


def test_calls_that_lost_a_piece_to_another_yaml_reader_are_not_guessed():
    data = yaml.safe_load("{A: max(a, b, 0), B: max(c, b, 1)}")
    assert from_python(data, Source(None))["B"] == "max(c"


def test_a_float_that_a_simple_fraction_rounds_to_is_that_fraction():
    fractions = [Fraction(top, bottom) for top in (-22, 1, 5, 997) for bottom in range(1, 400)]
    read = from_python(list(map(float, fractions)), Source(None))
    assert list(map(Fraction, read)) == fractions
    others = [0.1 + 0.2, 1 + 2**-52, 0.333333333333, 2**0.5, 1e-300 / 3, 1e300 / 3]
    assert from_python(others, Source(None)) == list(map(repr, others))
