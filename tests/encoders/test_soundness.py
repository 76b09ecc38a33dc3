"""Puzzles whose only solutions lie where a symmetry, a lemma or a bound could wrongly cut."""

from fractions import Fraction
from math import isqrt
from random import Random

import brute_force
import pytest
from random_puzzles import agrees_with_brute_force
from solvers import SOLVERS
from support import mostly_slow

import fourops
from fourops.encoders.parts import PartChoices, directed_operators
from fourops.encoders.parts_lemmas import Bounds as PartBounds
from fourops.encoders.steps_operands import FACTORIAL_STRIDES, Bounds
from fourops.models.puzzle import Puzzle, language_of
from fourops.runtime.budget import Budget


def agrees(backend, numbers, target, **rules):
    trees = brute_force.all_trees(numbers, **rules)
    assert target in trees.values()
    agrees_with_brute_force(backend, numbers, target, rules, trees)


@pytest.mark.parametrize("solver", mostly_slow(SOLVERS, "cpsat:model=parts", "cpsat:model=steps"))
@pytest.mark.parametrize(
    ("numbers", "target", "rules"),
    [
        # Sorting would make a step of 0+0.
        ([0, 0, 5], 5, {"ops": "+", "steps": "positive"}),
        # Leaning left would make a step of 5-7, or of 6/4.
        ([5, 7, 4], 2, {"order": "fixed", "ops": "+-", "steps": "positive"}),
        ([6, 4, 2], 3, {"order": "fixed", "ops": "*/", "steps": "integer"}),
        # Facing the difference the other way would take it below the floor.
        ([1, 5, 3], 12, {"steps": "positive"}),
        # There is no + to regroup with.
        ([9, 5, 2], 6, {"ops": "-"}),
        ([9, 5, 2], 6, {"order": "fixed", "stock": "--"}),
        # The minus keeps the larger number in front.
        ([1, 7, 2], -4, {"ops": "+", "negation": True}),
        ([1, 7, 2], 21, {"ops": "+*", "left_to_right": True}),
    ],
)
def test_symmetry_breaking_keeps_the_one_arrangement_that_is_allowed(
    solver, numbers, target, rules
):
    agrees(solver, numbers, target, **rules)


@pytest.mark.parametrize(
    ("numbers", "target", "rules"),
    [
        ([5, 7, 9], 9, {"ops": "+", "unary": "sqrt"}),
        ([1, 2, 3], 121, {"ops": "+", "unary": "factorial", "magnitude": 3}),
        ([1, 3, 2], 26, {"ops": "+", "unary": "factorial", "magnitude": 2}),
    ],
)
def test_no_chain_is_sorted_across_a_unary_operator(numbers, target, rules):
    agrees("z3", numbers, target, **rules)


@pytest.fixture
def modulo_eleven(monkeypatch):
    """There (36-3)/(14-3) and 11/11 are 0/0."""
    monkeypatch.setattr("fourops.encoders.formula.useful_primes", lambda *_: iter([11, 13, 17]))


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_whole_tree_may_have_the_residue_any(modulo_eleven, solver):
    agrees(solver, [36, 3, 14, 3], 3, order="fixed", ops="-/")


def test_a_factorial_takes_an_operand_whose_residue_is_any(modulo_eleven):
    agrees("z3", [36, 3, 14, 3], 6, order="fixed", ops="-/", unary="factorial", magnitude=1)


@pytest.mark.parametrize(("base", "target"), [(11, 1), (-11, -1)])
def test_a_power_takes_a_base_whose_residue_is_any(modulo_eleven, base, target):
    agrees("z3", [base, 11, 1001], target, order="fixed", ops="/^")


@pytest.mark.parametrize("steps", ["rational", "integer", "nonnegative", "positive"])
def test_no_value_of_a_part_is_past_its_bound(steps):
    chance = Random(steps)
    pool = [0, 1, 1, 2, 3, 7, 12] + (
        [-5, Fraction(2, 3), Fraction(-1, 4)] if steps == "rational" else []
    )
    for _ in range(60):
        numbers = tuple(chance.choices(pool, k=3))
        rules = {"steps": steps, "ops": "".join(chance.sample("+-*/", chance.randint(1, 3)))}
        puzzle = Puzzle(numbers, Fraction(1), fourops.Rules(**rules))
        operators = directed_operators(puzzle, keep_every_tree=True)
        choices = PartChoices(puzzle, operators, Budget(), equals_in_turn=False)
        bounds = PartBounds(choices)
        for part in choices.parts:
            hand, bound = [choices.numbers[p] for p in part.positions], bounds.of_part[part]
            for value in brute_force.all_trees(hand, **rules).values():
                assert abs(value.numerator) <= bound.numerator, (hand, rules)
                assert value.denominator <= bound.denominator, (hand, rules)


def test_no_operand_is_higher_than_its_bound():
    chance = Random(1)
    for _ in range(40):
        numbers = chance.choices([0, 1, 2, 3, 4, 7, Fraction(3, 4), Fraction(-1, 7)], k=3)
        rules = {"ops": chance.choice(["+-", "*/", "+/", "*^"]), "magnitude": chance.randint(1, 4)}
        rules |= {"unary": chance.choice(["", "factorial", "double-factorial"]), "order": "fixed"}
        bounds = Bounds(language_of(fourops.Rules(**rules)), map(Fraction, numbers), 3)
        for size in (1, 2, 3):
            for value in brute_force.all_trees(numbers[:size], **rules).values():
                assert max(abs(value.numerator), value.denominator) < 2 ** bounds.bits[size]


def test_no_root_can_follow_a_factorial():
    language = language_of(fourops.Rules(unary=",".join(FACTORIAL_STRIDES), magnitude=300))
    tables = Bounds(language, [], 1).factorials[0]
    assert tables.keys() == FACTORIAL_STRIDES.keys()
    assert {n for table in tables.values() for n in table.values() if isqrt(n) ** 2 == n} == {1}


@pytest.mark.parametrize("solver", ["sat:model=parts", "z3:model=parts", "cpsat:model=parts"])
def test_a_later_number_may_lead_where_earlier_ones_are_left_out(solver):
    rules = {"order": "fixed", "use": "any", "negation": True}
    assert fourops.solve([2, 5], -5, backend=solver, **rules).solutions == ("-5",)
