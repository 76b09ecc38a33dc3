"""What a typed puzzle is read as, and what is refused for having two readings."""

import re

import pytest
from batches import lines, run
from support import cli

import fourops
from fourops.models.games import game_of
from fourops.notation.puzzle_text import read_puzzle
from fourops.web.answers import reading

__all__ = ["run"]

UP = "1□2□3□4□5□6□7□8□9"
KOMACHI = game_of(game="komachi").rules
DOUBTFUL = [
    ("25 50 75 100 3 6", {"game": "countdown"}, ["25 50 75 100 3 = 6"]),
    ("25 50 75 3 6 100", {"game": "countdown"}, ["25 50 75 3 6 = 100"]),
    ("2 0 2 6", {"game": "year"}, ["2 0 2 = 6"]),
    ("3 3 3 3", {"game": "four-fours"}, ["3 3 3 = 3"]),
    ("4444", {"game": "four-fours"}, ["= 4444"]),
    ("1158 10", {}, ["[1158]", "1 1 5 8"]),
    ("0012 = 3", {}, ["[12]", "0 0 1 2"]),
    ("2026 = 17", {"concat": True}, ["[2026]", "2 0 2 6"]),
    ("1058", {"game": "24"}, ["[1058]", "1 0 5 8"]),
    ("1 2 3 4 = 10,24", {}, ["10.24", "10..24"]),
    ("1 2 3 4 = 101,103,107", {}, ["101103107", "101..107"]),
    ("0,5 12 = 24", {}, ["0,5"]),
    ("[1 2 3,5]", {"game": "24"}, ["3,5"]),
]


def read(text, target=None, **rules):
    puzzle = read_puzzle(text, target, game_of(**rules))
    return f"{' '.join(map(str, puzzle.numbers))} = {puzzle.target}"


@pytest.mark.parametrize(("text", "rules", "readings"), DOUBTFUL)
def test_two_readings_are_refused_everywhere_and_both_are_shown(run, text, rules, readings):
    for call in (fourops.solve, fourops.prove, fourops.rate, fourops.compare, reading):
        with pytest.raises(fourops.InputError) as refusal:
            call(text, **rules)
        assert set(readings) <= set(re.findall("'(.*?)'", str(refusal.value)))
    with pytest.raises(fourops.InputError):
        fourops.check("no solution", text, **rules)
    assert run("a.txt", text, **rules)[0]["message"] == f"line 1: {refusal.value}"


@pytest.mark.parametrize(
    ("command", "typed"),
    [
        ("solve 1 2 3 4 --target 10,24", ""),
        ("count --target 101,103,107", "1 2 3 4"),
        ("batch - --target 101,103,107", "1 2 3 4"),
        ("solve --game countdown", "25 50 75 100 3 6"),
        ("reach 2026 --concat", ""),
        ("prove 2026 --targets 1..3", ""),
        ("sweep --game make10 --target 10,24", ""),
    ],
)
def test_the_commands_refuse_with_exit_2(command, typed):
    done = cli(command, input=typed)
    assert (done.returncode, done.stdout, "could be" in done.stderr) == (2, "", True)


@pytest.mark.parametrize(
    ("text", "options", "puzzle"),
    [
        ("25 50 75 100 3 952", {"game": "countdown"}, "25 50 75 100 3 = 952"),
        ("25 50 75 100 3 100", {"game": "countdown"}, "25 50 75 100 3 = 100"),
        ("25 50 75 100 3 = 6", {"game": "countdown"}, "25 50 75 100 3 = 6"),
        ("25 50 75 100 3 6 9", {"game": "countdown"}, "25 50 75 100 3 6 = 9"),
        ("4 4 4 17", {"game": "four-fours"}, "4 4 4 = 17"),
        ("3 3 8 8 24", {"game": "24", "target": 24}, "3 3 8 8 = 24"),
        ("3 3 8 8 24 = 24", {"game": "24"}, "3 3 8 8 24 = 24"),
        ("144 12", {"unary": "sqrt"}, "144 = 12"),
        ("111 2", {"use": "repeat"}, "111 = 2"),
        ("111 111", {}, "111 = 111"),
        ("[1158] 10", {}, "1158 = 10"),
        ([1158], {"target": 10}, "1158 = 10"),
        ("3,8 24", {}, "3 8 = 24"),
        ("3,3,8,8 24", {}, "3 3 8 8 = 24"),
        ("1 2 = 1,000", {}, "1 2 = 1000"),
        ("1 2 = 2,05", {}, "1 2 = 41/20"),
        ("1 1 5 8 ⇒ 10", {}, "1 1 5 8 = 10"),
        ("1 1 5 8 => 10", {}, "1 1 5 8 = 10"),
        ("1 1 5 8＝＞10", {}, "1 1 5 8 = 10"),
        ("[np.int64(4), np.float64(6.0), np.str_('2')]", {"target": "np.int64(24)"}, "4 6 2 = 24"),
    ],
)
def test_one_reading_stands(text, options, puzzle):
    assert read(text, **options) == puzzle


def test_a_decided_puzzle_is_not_doubted_again():
    done = cli("solve --backend search", input="[1158] 10\n")
    assert (done.returncode, done.stderr) == (1, "")


def test_boxes_between_the_nine_digits_are_komachi():
    assert fourops.count(f"{UP}＝100", distinct="written", backend="search").count == 101
    assert "101 solutions" in cli(f"count {UP}＝100 --backend search").stdout
    for text, target in [(UP, 100), (f"{UP[::-1]} = 99", 99), (f"{UP} 99", 99)]:
        puzzle = read_puzzle(text, None, game_of())
        assert (len(puzzle.numbers), puzzle.target, puzzle.rules) == (9, target, KOMACHI)
    assert fourops.reach(UP, targets="1..2").rules == KOMACHI


@pytest.mark.parametrize(
    ("text", "rules"),
    [(UP, {"game": "24"}), (UP, {"brackets": True}), (UP[:-2], {}), (f"{UP}□10", {})],
)
def test_other_boxes_only_fix_the_order(text, rules):
    assert read_puzzle(text, 100, game_of(**rules)).rules.changed() == {"order": "fixed"}


def test_boxes_fix_the_order_of_a_hand_with_no_target():
    assert fourops.reach("1□2").rules.order == "fixed"


def test_files_as_people_make_them(run):
    for name, text in [
        ("a.txt", "```text\n4 6 24\n```\n"),
        ("a.csv", "num,target\n4 6,24\n"),
        ("a.csv", "num,nums,target\n1234,4 6,24\n"),
        ("a.csv", 'nums,target\n"[np.int64(4), np.int64(6)]",24\n'),
        ("a.csv", "n1;n2;target\n4;6;24,0\n"),
        ("a.jsonl", lines({"num": 7, "question": "Make 24 from 4 and 6."})),
    ]:
        assert [(row["numbers"], row["target"]) for row in run(name, text)] == [([4, 6], "24")]
    assert run("a.csv", "nums;target\n7 2;3,5\n")[0]["target"] == "7/2"
    with pytest.raises(fourops.InputError, match="no numbers"):
        run("a.csv", "num,target\n1,24\n")
