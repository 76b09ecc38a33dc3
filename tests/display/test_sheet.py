"""What the sheet says. How it prints is tested in a browser."""

import re
from xml.etree import ElementTree

import pytest
from support import cli

import fourops
from fourops.notation.wording import plain_rules


def parsed(page):
    """Its body is well-formed, so a strict parser can read it."""
    return ElementTree.fromstring(re.search(r"<body>.*</body>", page, re.S)[0])


def texts(element, kind):
    found = (each for each in element.iter() if kind in each.get("class", "").split())
    return ["".join(each.itertext()) for each in found]


def puzzles_on(body):
    cards = body.findall(".//li[@class='puzzle']")
    return [(texts(card, "tile"), texts(card, "target")[0].split()[-1]) for card in cards]


def test_easy_puzzles_come_first_and_the_key_answers_each():
    dealt = fourops.generate(12, game="countdown", seed=1, shuffle=True, explain=True)
    body = parsed(fourops.sheet(dealt))
    puzzles, (front, key) = puzzles_on(body), body
    difficulties = [fourops.rate(*puzzle, game="countdown").difficulty for puzzle in puzzles]
    assert difficulties == sorted(each.difficulty for each in dealt)
    for puzzle, answer in zip(puzzles, key.findall(".//li"), strict=True):
        for text in (*texts(answer, "solution"), "\n".join(texts(answer, "step"))):
            assert fourops.check(text, *puzzle, game="countdown").correct
            assert not {"*", "/"} & set(text)
    assert "=" not in "".join(front.itertext())


def test_the_rules_are_in_plain_words():
    dealt = fourops.generate(2, game="24", seed=1, ops="+*", steps="positive", order="fixed")
    rules = texts(parsed(fourops.sheet(dealt)), "rules")[0]
    for words in ("Make 24", "exactly once", "the order shown", "+ and ×.", "whole number above 0"):
        assert words in rules


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"ops": "+^"}, "+ and powers (2^3 = 8)."),
        ({"unary": "sqrt,minus"}, "a square root (√9 = 3) or the negative of any"),
        ({"ops": "^", "magnitude": 3}, "more than 3 digits"),
        ({"unary": "factorial"}, "more than 18 digits"),
        ({"unary": "sqrt"}, "must come out exact"),
        ({"decimal": "repeating"}, "may repeat"),
        ({"use": "repeat"}, "Write from 1 to 12 numbers."),
        (
            {"use": "repeat", "concat": True},
            "from 1 to 12 numbers, counting each one that you join",
        ),
        ({"use": "repeat", "concat": True}, "5 and 5 make 55"),
        ({"concat": True, "length": 2}, "Write exactly 2 numbers."),
        ({"unary": "double-factorial"}, "7!! = 7 × 5 × 3 × 1"),
        ({"unary": "double-factorial"}, "more than 18 digits"),
        ({"require": [2, "1/2"]}, "must use 1/2 and 2."),
        ({"length": 1}, "Write exactly 1 number."),
        ({"left_to_right": True}, "pocket calculator"),
        ({"stock": "++*"}, "at most once: +, + and ×."),
        ({"max_brackets": 1}, "at most 1 pair of brackets"),
    ],
)
def test_each_rule_has_its_sentence(rules, words):
    assert " ".join(plain_rules(fourops.Rules(**rules))).count(words) == 1


def test_a_sheet_of_four_fours():
    dealt = fourops.generate(2, game="four-fours", targets="72..73", level="1..5", explain=True)
    front, key = parsed(fourops.sheet(dealt))
    assert puzzles_on(front) == [(["4"] * 4, "72"), (["4"] * 4, "73")]
    assert "√" in texts(key, "solution")[1]


def test_the_puzzles_with_no_solution_do_not_stand_out():
    dealt = fourops.generate(10, game="24", seed=1, unsolvable=0.3)
    front, key = parsed(fourops.sheet(dealt))
    assert [text == "impossible" for text in texts(key, "solution")] == [
        each.status == "unsolvable" for each in dealt
    ]
    assert ("may have no solution" in texts(front, "rules")[0], texts(front, "level")) == (True, [])


def test_the_file_stands_alone_and_a_title_stays_text(tmp_path):
    title = "</title><script>alert(1)</script>&“co”"
    path = tmp_path / "sheet.html"
    done = cli("generate --game 24 --seed 1 --output", path, "--title", title)
    page = path.read_text("utf-8")
    assert (done.returncode, done.stdout) == (0, "")
    assert parsed(page).find(".//h1").text == title
    assert not re.search(r"<script|<link|<img|url\(|@import|http", page)
    dealt = fourops.generate(game="24", seed=1)
    assert page == fourops.sheet(dealt, title=title)
    assert parsed(fourops.sheet(dealt, title="a\udcff\0")).find(".//h1").text == r"a?\x00"


def test_what_cannot_go_on_a_sheet():
    one, other = (fourops.solve("4 6 = 24", backend="search", ops=ops) for ops in ("*", "+*"))
    for puzzles, message in [
        ([], "needs puzzles"),
        (["4 6 = 24"], "needs puzzles"),
        (one, "needs puzzles"),
        ([fourops.solve("3 3 8 8 24", after="8+3")], "without `after`"),
        ([one, other], "one set of rules"),
        ([fourops.solve("4 6 = 24", hint=1)], "without `hint`"),
    ]:
        with pytest.raises(fourops.InputError, match=message):
            fourops.sheet(puzzles)
