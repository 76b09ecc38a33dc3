from fractions import Fraction
from itertools import product

import brute_force
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fourops
from fourops.models.distinct import combine, form_of, negate
from fourops.models.expression import Negation, Operation, Unary
from fourops.models.games import game_of
from fourops.notation.parser import parse_expression
from fourops.notation.printer import show
from fourops.notation.puzzle_text import read_puzzle
from fourops.search.hands import halvings

trees = st.recursive(
    st.integers(0, 120), lambda sub: st.builds(Operation, st.sampled_from("+-*/"), sub, sub)
)


@pytest.mark.parametrize(
    ("negation", "expected"),
    [(False, [1, 6, 68, 1170, 27142]), (True, [2, 10, 94, 1466, 31814])],
    ids=["A140606", "A182173"],
)
def test_canonical_forms_number_as_published(negation, expected):
    known = {}

    def forms(hand):
        if hand not in known:
            found = [form_of(hand[0], False)] if len(hand) == 1 else []
            for one, other in halvings(hand):
                for a, b, sign in product(forms(one), forms(other), "+-*/"):
                    found += combine(sign, a, b, False), combine(sign, b, a, False)
            found += list(map(negate, found)) if negation else []
            known[hand] = list({form[0]: form for form in found}.values())
        return known[hand]

    assert [len(forms(tuple(range(1, size + 1)))) for size in range(1, 6)] == expected


@given(trees)
def test_printing_reads_back_to_the_very_tree(tree):
    assert brute_force.read(show(tree)) == tree
    for format in ("ascii", "unicode", "latex"):
        assert parse_expression(show(tree, format)) == tree


@given(trees)
def test_no_bracket_is_spare(tree):
    text, opened = show(tree), []
    for at, character in enumerate(text):
        if character == "(":
            opened.append(at)
        elif character == ")":
            start = opened.pop()
            assert brute_force.read(text[:start] + text[start + 1 : at] + text[at + 1 :]) != tree


def test_notations():
    tree = Operation("*", Operation("-", Negation(1), Operation("/", 5, 2)), 3)
    assert show(tree) == "(-1-5/2)*3"
    assert show(tree, "unicode") == "(−1 − 5 ÷ 2) × 3"
    assert show(tree, "latex") == r"\left(-1 - \frac{5}{2}\right) \times 3"
    assert show(tree, "rpn") == "1 neg 5 2 / - 3 *"
    assert fourops.show("3-(6-4)") == "3-(6-4)"
    assert fourops.explain("8/(3-8/3)") == ["8 / 3 = 8/3", "3 - (8/3) = 1/3", "8 / (1/3) = 24"]


@pytest.mark.parametrize(
    ("numbers", "target", "game", "expected"),
    [
        ("3 3 8 8 24", None, None, "3 3 8 8 -> 24"),
        ("3,3,8,8=24", None, None, "3 3 8 8 -> 24"),
        ("[3, 3, 8, 8] -> -7/2 # hard", None, None, "3 3 8 8 -> -7/2"),
        ("３　３、８，８ ＝ −３．５", None, None, "3 3 8 8 -> -7/2"),
        ("a J q K 1", None, None, "1 11 12 13 -> 1"),
        ("25,50,75,100 = 1,000", None, None, "25 50 75 100 -> 1000"),
        (["3,0", "8"], "3.5", None, "3 8 -> 7/2"),
        ("1 2 = 3", 4, None, "1 2 -> 4"),
        ("3 3 8 8 24", None, "24", "3 3 8 8 -> 24"),
        ("3 3 8 24", None, "24", "3 3 8 24 -> 24"),
        ("3 3 8 8 = 5", None, 24, "3 3 8 8 -> 5"),
        ("0158", None, "make10", "0 1 5 8 -> 10"),
        ("1234", None, "24", "1 2 3 4 -> 24"),
        ("A5TQ 24", None, "24", "1 5 10 12 -> 24"),
        ("1000 976", None, "24", "1000 976 -> 24"),
        ("20: 2 3 4", None, None, "2 3 4 -> 20"),
        ("2, 3, 4 : 20", None, None, "2 3 4 -> 20"),
        ("T 2 = 2.4E+01", None, None, "10 2 -> 24"),
        ("1158 10", None, "make10", "1 1 5 8 -> 10"),
        (1158, None, "make10", "1 1 5 8 -> 10"),
        ([1158], 10, "make10", "1 1 5 8 -> 10"),
        ("123456789 100", None, "komachi", "1 2 3 4 5 6 7 8 9 -> 100"),
        (np.array([3, 8]), np.int64(24), None, "3 8 -> 24"),
        ([3.0, "8"], 0.1, None, "3 8 -> 1/10"),
        ((3, 8), Fraction(3, 8), None, "3 8 -> 3/8"),
    ],
)
def test_puzzles_are_read_as_people_mean_them(numbers, target, game, expected):
    assert str(read_puzzle(numbers, target, game_of(game=game))).split("  ")[0] == expected


@pytest.mark.parametrize(
    ("puzzle", "cause"),
    [
        ({"numbers": "7"}, "no target"),
        ({"target": 7}, "no numbers"),
        ({"numbers": "1 - 2 3"}, "not a number"),
        ({"numbers": "1. 2 5 3"}, "not a number"),
        ({"numbers": "1 2.500 3"}, "could be thousands"),
        ({"numbers": [1 / 3, 2], "target": 3}, "looks rounded"),
        ({"numbers": "1/0 2 3"}, "divides by zero"),
        ({"numbers": "3² 4 5"}, "not a number"),
        ({"numbers": [True, 2], "target": 3}, "not a number"),
        ({"numbers": [1, 10**18], "target": 3}, "out of range"),
        ({"numbers": [1, 1e17], "target": 3}, "lost digits"),
        ({"numbers": "9" * 5000 + " 1 2"}, "too large"),
        ({"numbers": "1 2 3 9,973"}, "one number or several"),
        ({"numbers": "1 2 = 3,5,7"}, "not a target"),
        ({"numbers": "1 2 = 3 4"}, "not a target"),
        ({"numbers": "1 2 = 1e999999999"}, "not a target"),
        ({"numbers": "1 2 = 1.23457E+11"}, "lost digits"),
        ({"numbers": "1 2", "target": 2.0**53}, "lost digits"),
        ({"numbers": "1 2 : 3 4"}, "either side"),
        ({"numbers": "7: 3 3 8 8", "game": "24"}, "line number"),
        ({"numbers": "3 3 ? 8 = 24"}, "only some gaps"),
        ({"numbers": "1 " * 10**6}, "characters long"),
        ({"numbers": "1 2 = 1/0"}, "divides by zero"),
        ({"numbers": "1 2", "target": 10**250}, "250 digits"),
        ({"numbers": "1 2", "target": "9" * 5000}, "250 digits"),
        ({"numbers": "1 2", "target": float("nan")}, "cannot be nan"),
        ({"numbers": "123456789 50", "game": "komachi"}, "could be a number or the target"),
        ({"numbers": [1] * 21, "target": 1}, "too many"),
        ({"numbers": "1" * 21, "game": "komachi"}, "too many"),
        ({"numbers": "1 2 3", "ops": "+%"}, "ops cannot"),
        ({"numbers": "1 2 3", "steps": "whole"}, "choose from"),
        ({"numbers": "1 2 3", "game": "chess"}, "choose from"),
        ({"numbers": "1 2 3", "backend": "magic"}, "no back end"),
        ({"numbers": "1 2 3", "timeout": -1}, "timeout"),
        ({"numbers": "1 2 3", "timeout": [1]}, "timeout"),
        ({"numbers": "1 2 3", "timeout": []}, "timeout"),
        ({"numbers": "1 2 3", "memory": [1]}, "memory"),
        ({"numbers": "1 2 3", "limit": [1]}, "limit"),
        ({"numbers": "1 2 3", "backend": ["z3"]}, "backend"),
        ({"numbers": "1 2 3", "distinct": ["written"]}, "distinct"),
        ({"numbers": "1 2 3", "steps": ["integer"]}, "steps"),
        ({"numbers": "1 2 3", "rules": {"use": "any"}}, "rules"),
        ({"numbers": "1 2 3", "memory": "lots"}, "memory"),
        ({"numbers": "1 2 3", "limit": 0}, "limit"),
    ],
)
def test_bad_input_names_its_cause(puzzle, cause):
    with pytest.raises(fourops.InputError, match=cause):
        fourops.solve(**puzzle)


@pytest.mark.parametrize("line", ["1□2□3＝6", "1 ? 2 ? 3 = 6"])
def test_boxes_and_marks_mean_fixed_order(line):
    assert str(read_puzzle(line, None, game_of())) == "1 2 3 -> 6  (--order fixed)"
    assert str(read_puzzle(line, None, game_of(order="any"))) == "1 2 3 -> 6"


def test_an_unknown_keyword_is_an_error():
    with pytest.raises(TypeError, match="step"):
        fourops.solve("1 2 3", step="integer")


@pytest.mark.parametrize(
    ("answer", "rules", "reason"),
    [
        ("2*03+1", {"game": "komachi"}, "wrong_numbers"),
        ("2*03+1", {"concat": True, "ops": "+*"}, "wrong_numbers"),
        ("2*03+1", {"concat": True, "left_to_right": True}, "wrong_numbers"),
        ("2*03+1", {"concat": True, "stock": "+*"}, "wrong_numbers"),
        ("2*03+1", {"concat": True, "max_brackets": 0}, "wrong_numbers"),
        ("-02*3+1", {"game": "komachi", "negation": True}, "wrong_numbers"),
        ("2*(03+1)", {"game": "komachi"}, "operator_not_allowed"),
    ],
)
def test_a_number_with_a_leading_zero_is_no_division(answer, rules, reason):
    assert fourops.check(answer, [2, 0, 3, 1], 7, **rules).reason == reason


def test_negation_builds_and_matches_the_unary_minus():
    def matched(node):
        match node:
            case Negation(operand):
                return operand

    assert Negation(3) == Negation(operand=3) == Unary("minus", 3)
    assert isinstance(Negation(3), Negation | Operation)
    assert [matched(node) for node in (Unary("minus", 3), Unary("sqrt", 9), 3)] == [3, None, None]
