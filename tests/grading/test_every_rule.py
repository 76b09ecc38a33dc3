"""Grading under the wider rules, and with numbers that are negative or fractions."""

import time
from fractions import Fraction
from random import Random

import brute_force
import pytest
from random_puzzles import random_case

import fourops
from fourops.models.expression import DecimalNumber, Negation, Operation, Unary
from fourops.models.puzzle import Puzzle
from fourops.notation.parser import parse_expression
from fourops.notation.printing import explain, show
from fourops.notation.readings import read_solution, readings
from fourops.rewards import compute_score, make_reward, trl_reward

FORMATS = ("ascii", "unicode", "latex")
SEEDS = [range(40), pytest.param(range(40, 1000), marks=pytest.mark.slow)]
FOURS = {"game": "four-fours"}
POWERS = {"ops": "+-*/^"}
EVERYTHING = {"ops": "+-*/^", "unary": "sqrt,factorial,minus"}


def as_tree(tree):
    if isinstance(tree, str):
        whole, decimals = tree.split(".")
        return DecimalNumber(whole, decimals.strip("()"), "(" in decimals)
    if not isinstance(tree, tuple):
        return tree
    sign, *operands = tree[0], *map(as_tree, tree[1:])
    if len(operands) == 2:
        return Operation(sign, *operands)
    return Negation(*operands) if sign == "neg" else Unary(sign, *operands)


def some(trees, seed, count):
    short = sorted((pair for pair in trees.items() if len(str(pair[1])) < 200), key=repr)
    return Random(seed).sample(short, min(count, len(short)))


@pytest.mark.parametrize("seeds", SEEDS)
def test_whatever_is_printed_reads_back_and_is_correct(seeds):
    for seed in seeds:
        numbers, _, rules, trees = random_case(seed)
        for written, value in some(trees, seed, 6):
            tree, puzzle = as_tree(written), Puzzle(tuple(numbers), value, fourops.Rules(**rules))
            for format in FORMATS:
                text, lines = show(tree, format), explain(tree, format)
                assert tree in readings(parse_expression(text), puzzle), (seed, text)
                assert show(read_solution(text, puzzle), format) == text, (seed, text)
                replies = [text, f"So the answer is ${text} = {value}$."]
                replies += [lines, "\n".join(lines), ", ".join(lines)] if lines else []
                for reply in replies:
                    check = fourops.check(reply, numbers, value, **rules)
                    assert check.correct, (seed, numbers, rules, reply, check)


def loosened(rules, chance):
    """The rules without one of their limits, or with one more freedom."""
    changes = [{name: None} for name in rules if name not in ("unary", "decimal", "concat")]
    changes += [{"use": "any"}, {"ops": "+-*/^"}, {"negation": True}, {"concat": True}]
    changes += [{"decimal": "repeating"}, {"unary": chance.choice(["sqrt", "factorial", "minus"])}]
    looser = {name: v for name, v in (rules | chance.choice(changes)).items() if v is not None}
    try:
        fourops.Rules(**looser)
    except fourops.InputError:
        return loosened(rules, chance)
    return looser | ({"length": "1..3"} if looser.get("use") == "repeat" else {})


@pytest.mark.parametrize("seeds", SEEDS)
def test_a_tree_of_looser_rules_is_correct_only_if_these_rules_allow_it(seeds):
    verdicts = set()
    for seed in seeds:
        numbers, _, rules, allowed = random_case(seed)
        is_released = fourops.Rules(**rules).is_basic and all(type(n) is int for n in numbers)
        if len(numbers) > 3 or (is_released and rules.get("negation") and "ops" not in rules):
            continue
        looser = brute_force.all_trees(numbers, **loosened(rules, Random(seed)))
        for written, value in some(looser, seed, 10):
            tree = as_tree(written)
            if "minus" in rules.get("unary", "") and "-(0) = 0" in explain(tree):
                # It is accepted, but the brute force lists no idle step.
                continue
            rivals = [as_tree(each) for each, made in allowed.items() if made == value]
            check = fourops.check(show(tree), numbers, value, **rules)
            # A text may stand for two trees, as `-1` does where 1 and -1 are given.
            assert check.correct == (written in allowed) or (
                check.correct and check.expression in map(show, rivals)
            ), (seed, numbers, rules, show(tree), check)
            verdicts.add(check.correct)
            if lines := explain(tree):
                check = fourops.check(lines, numbers, value, **rules)
                # Steps name only values, so they too may stand for another tree.
                assert check.correct == (written in allowed) or (
                    check.correct and check.expression in map(show, rivals)
                ), (seed, numbers, rules, lines, check)
    assert verdicts == {True, False}


def test_the_steps_of_a_rating_and_of_a_deal_are_correct():
    rated = 0
    for seed in range(40):
        numbers, target, rules, _ = random_case(seed)
        if steps := fourops.rate(numbers, target, **rules).steps:
            assert fourops.check(steps, numbers, target, **rules), (seed, steps)
            rated += 1
    assert rated > 15
    for dealt in fourops.generate(8, game="four-fours", seed=1, explain=True):
        assert fourops.check(dealt.steps, dealt.numbers, dealt.target, **FOURS), dealt.steps


@pytest.mark.parametrize(
    ("answer", "puzzle", "rules"),
    [
        ("2**3", "2 3 = 8", POWERS),
        ("2³", "2 3 = 8", POWERS),
        ("I get **2**3** in the end", "2 3 = 8", POWERS),
        (r"\boxed{2^{1+2}}", "1 2 2 = 8", POWERS),
        ("2 to the power of 3", "2 3 = 8", POWERS),
        ("2^3^2", "2 2 3 = 512", POWERS),
        ("-2^2", "2 2 = -4", EVERYTHING),
        ("2⁻¹", "1 2 = 1/2", EVERYTHING),
        ("√9!", "9 = 6", EVERYTHING),
        (r"\sqrt[2]{9}", "9 = 3", EVERYTHING),
        ("We take 2**sqrt(9), and are done", "2 9 = 8", EVERYTHING),
        ("We take 3!**2, and are done", "2 3 = 36", EVERYTHING),
        ("**Step 1** sqrt(9) = 3\n**Step 2** sqrt(4)*3 = 6", "4 9 = 6", EVERYTHING),
        ("It is sqrt sqrt 16", "16 = 2", EVERYTHING),
        ("the square root of 9 plus 4 factorial", "4 9 = 27", EVERYTHING),
        ("4! plus 3 is 27", "3 4 = 27", EVERYTHING),
        ("sqrt(1)+2!+-0+--3", "0 1 2 3 = 6", EVERYTHING),
        ("(1+1+1+1)! = 24!", "1 1 1 1 = 24", EVERYTHING),
        ("1+3=4!=24", "1 3 = 24", EVERYTHING),
        ("1+3=4, 4!=24!", "1 3 = 24", EVERYTHING),
        ("5+3=8, 8/4=2!", "3 4 5 = 2", POWERS),
        ("sqrt(9)=3; 3!=6; 6*4=24", "4 9 = 24", EVERYTHING),
        (r"1*2*3*4 = \boxed{4!}", "1 2 3 4 = 24", EVERYTHING),
        ("<answer>4!</answer> Answer: 4!", "4 = 24", EVERYTHING),
        (r"So we have $4/.\overline{4}+4/4 = 10$.", "4444 = 10", FOURS),
        ("Answer: 4/.4\u0305+4/4", "4444 = 10", FOURS),
        ("sqrt(.(4)) = 2/3", "4 = 2/3", FOURS),
        ("4.0*4+4+4", "4444 = 24", FOURS),
        ("12/0.5", "1/2 12 = 24", {}),
        ("12*1/2", "1/2 12 = 6", {}),
        ("12*1/2=6, 6*-1=-6", "-1 1/2 12 = -6", {}),
        ("1/2+1/2", "1 2 1/2 = 1", {}),
        ("3+3=6, 6+5=11, 11+5=16", "3 5 = 16", {"use": "repeat", "length": 4}),
        ("1+2=3, 3*4=12", "1 2 4 = 12", {"use": "any", "require": 4, "length": 3}),
        ("9^9999/9^9998 = 9", "9 9 9998 9999 = 9", {**POWERS, "magnitude": 10000}),
    ],
)
def test_right_answers(answer, puzzle, rules):
    check = fourops.check(answer, puzzle, **rules)
    assert check.correct, check


@pytest.mark.parametrize(
    ("answer", "puzzle", "rules", "reason"),
    [
        ("3!!", "3 = 720", EVERYTHING, "operator_not_allowed"),
        ("3! !", "3 = 720", EVERYTHING, "operator_not_allowed"),
        (r"\sqrt[4]{16}", "4 16 = 32", EVERYTHING, "operator_not_allowed"),
        ("sqrt[4](16)", "4 16 = 32", EVERYTHING, "operator_not_allowed"),
        ("∛9", "9 = 3", EVERYTHING, "operator_not_allowed"),
        ("8*3!", "3 8 = 24", EVERYTHING, "wrong_value"),
        ("2*3 != 12", "2 3 = 12", EVERYTHING, "unreadable"),
        ("4! is 25", "4 = 24", EVERYTHING, "wrong_value"),
        ("4²", "4 = 16", POWERS, "wrong_numbers"),
        ("4! = 24", "24 = 24", EVERYTHING, "wrong_numbers"),
        ("9^9^9", "9 9 9 = 1", POWERS, "step_not_allowed"),
        ("(9!)!", "9 = 1", EVERYTHING, "step_not_allowed"),
        ("9!=362880, 362880!=1", "9 = 1", EVERYTHING, "step_not_allowed"),
        ("sqrt(2)*sqrt(2)", "2 2 = 2", EVERYTHING, "step_not_allowed"),
        ("2^3=6, 6*4=24", "2 3 4 = 24", POWERS, "wrong_step"),
        ("2^(-1)", "2 1 = 1/2", {**POWERS, "negation": True}, "operator_not_allowed"),
        ("3*(-2)", "2 3 = -6", {"negation": True, "stock": "*"}, "operator_not_allowed"),
        ("(1/2)*(-2)", "1/2 2 = -1", {"negation": True}, "operator_not_allowed"),
        ("12/(2/4)", "1/2 12 = 24", {}, "wrong_numbers"),
        ("0.4*4*4*4", "4444 = 25.6", FOURS, "wrong_numbers"),
        ("It is .(4)*9", "4 9 = 36", {"decimal": "point"}, "wrong_numbers"),
        ("1+2=3, 3+4=7", "1 2 4 = 7", {"stock": "+*"}, "operator_not_allowed"),
        ("1+2=3, 3*4=12", "1 2 4 = 12", {"max_brackets": 0}, "operator_not_allowed"),
        ("1+2=3, 4-3=1", "1 2 4 = 1", {"left_to_right": True}, "operator_not_allowed"),
        ("1+2=3, 3*4=12", "1 2 4 5 = 12", {"use": "any", "require": 5}, "wrong_numbers"),
        ("3+3=6, 6+5=11, 11+5=16", "3 5 = 16", {"use": "repeat", "length": 3}, "wrong_numbers"),
    ],
)
def test_wrong_answers(answer, puzzle, rules, reason):
    assert fourops.check(answer, puzzle, **rules).reason == reason


@pytest.mark.parametrize(
    "answer",
    [
        "9^9999",
        "*".join(["9^9999"] * 50),
        "+".join(f"1/{n}!" for n in range(3000, 3050)),
        "sqrt(" + "*".join(["3000!"] * 100) + ")",
        "=".join(["*".join(["9^9999"] * 12)] * 99),
        "\n".join(["9^9999*7^9999/9^9999/7^9999 = 1"] * 99),
        "9" + "!)" * 150,
        "√" * 9000 + "9",
        "+".join(["1/2"] * 50),
    ],
    ids=lambda answer: answer[:12],
)
def test_vast_values_are_turned_down_quickly(answer):
    started = time.process_time()
    rules = {**EVERYTHING, "use": "repeat", "magnitude": 10000}
    check = fourops.check(answer, "1/2 1 2 7 9 3000 9999 = 24", **rules)
    assert not check.as_dict()["correct"] and len(check.message) < 500
    assert time.process_time() - started < 3


def test_the_rewards_take_the_wider_rules():
    row = {"numbers": [["1/2", -4]] * 2, "target": [16] * 2, "rules": [{"ops": "^"}, None]}
    assert trl_reward(["(1/2)^(-4)"] * 2, **row) == [1.0, 0.0]
    truth = {"numbers": [1, 3], "target": 24}
    assert compute_score("", "(1+3)!", truth, unary="factorial") == 1.0
    assert compute_score("", "(1+3)!", truth | {"rules": {"unary": ["factorial"]}}) == 1.0
    reward = make_reward("trl", **FOURS)
    assert reward(["44/4.4"], nums=[[4] * 4], target=[Fraction(10)]) == [1.0]
