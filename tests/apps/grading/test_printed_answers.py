"""Grading what fourops prints, held against the brute force under any mix of the rules."""

from fractions import Fraction
from itertools import product
from random import Random

import brute_force
import pytest
from random_puzzles import random_case
from support import as_keywords, cli, shares

import fourops
from fourops.apps.grading.verdict import allows_minus_anywhere
from fourops.display import results
from fourops.models.expression import DecimalNumber, Negation, Operation, Unary
from fourops.models.puzzle import Puzzle
from fourops.notation.parser import parse_expression, read_solution, readings
from fourops.notation.printer import explain, show, show_value

FORMATS = ("ascii", "unicode", "latex")
SEEDS = shares(20, 1000)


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


@pytest.mark.parametrize("seeds", SEEDS)
def test_every_printout_of_a_solution_is_correct(seeds, capsys):
    for seed in seeds:
        numbers, _, rules, trees = random_case(seed)
        for written, value in some(trees, seed, 3):
            tree, puzzle = as_tree(written), Puzzle(tuple(numbers), value, fourops.Rules(**rules))
            for format, explains in product((*FORMATS, "rpn"), (False, True)):
                results.show_puzzle(puzzle)
                steps = explain(tree, format) if explains else []
                results.show_solution(show(tree, format), show_value(value, format), steps)
                whole = capsys.readouterr().out
                for reply in (whole, whole.partition("\n")[2], show(tree, format)):
                    check = fourops.check(reply, numbers, value, **rules)
                    assert check.correct, (seed, numbers, rules, reply, check)


@pytest.mark.parametrize("format", ["latex", "rpn"])
@pytest.mark.parametrize("command", ["solve --all --limit 2 --explain", "count", "rate"])
@pytest.mark.parametrize("puzzle", ["1 5 5 5 24", "5 7 12 --target=-1"])
def test_the_whole_output_of_a_command_is_correct(command, puzzle, format):
    flags = [] if command == "rate" else ["--backend", "search"]
    printed = cli(command, puzzle, "--format", format, *flags).stdout
    assert fourops.check(printed, **as_keywords(puzzle.split())), printed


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
        # There a minus may stand anywhere, though the brute force puts it only first.
        puzzle = Puzzle(tuple(numbers), Fraction(0), fourops.Rules(**rules))
        if len(numbers) > 3 or allows_minus_anywhere(puzzle):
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
                if check.correct and rivals and "--" in check.expression:
                    # Another tree, with an idle step that the brute force does not list.
                    continue
                # Steps name only values, so they too may stand for another tree.
                assert check.correct == (written in allowed) or (
                    check.correct and check.expression in map(show, rivals)
                ), (seed, numbers, rules, lines, check)
    assert verdicts == {True, False}


@pytest.mark.slow
def test_the_steps_of_a_rating_and_of_a_deal_are_correct():
    rated = 0
    for seed in range(40):
        numbers, target, rules, _ = random_case(seed)
        if steps := fourops.rate(numbers, target, **rules).steps:
            assert fourops.check(steps, numbers, target, **rules), (seed, steps)
            rated += 1
    assert rated > 15
    for dealt in fourops.generate(8, game="four-fours", seed=1, explain=True):
        assert fourops.check(dealt.steps, dealt.numbers, dealt.target, game="four-fours"), (
            dealt.steps
        )
