"""Search under every mix of the rules, against the brute force."""

from fractions import Fraction

import brute_force
import pytest
from random_puzzles import agrees_with_brute_force, as_brute_force, random_case
from support import as_keywords, cases, shares, slow
from toy_operator import with_toys

import fourops

SEEDS = shares(50, 1500)


@pytest.mark.parametrize(
    "case",
    cases("rules.jsonl") + cases("double-factorial.jsonl"),
    ids=lambda c: " ".join(c["args"]),
)
def test_written_counts(case):
    options = as_keywords(case["args"]) | {"distinct": "written", "backend": "search"}
    assert fourops.count(**options).count == case["written"]
    assert len(set(fourops.solve(all=True, **options).trees)) == case["written"]


@pytest.mark.parametrize("seeds", SEEDS)
def test_search_matches_brute_force(seeds):
    for seed in seeds:
        agrees_with_brute_force("search", *random_case(seed))


@pytest.mark.parametrize("seeds", SEEDS)
def test_reach_and_the_nearest_miss_match_brute_force(seeds):
    for seed in seeds:
        numbers, target, rules, trees = random_case(seed)
        made = sorted(set(trees.values()))
        assert list(fourops.reach(numbers, **rules).values) == made
        within = fourops.reach(numbers, targets="-3..12", solutions=True, **rules)
        assert list(within.values) == [value for value in made if value in range(-3, 13)]
        printed = {(brute_force.printed(tree), value) for tree, value in trees.items()}
        assert {(text, value) for value, text in within.solutions.items()} <= printed
        assert list(within.solutions) == list(within.values)
        target += Fraction(seed % 3, 7)
        closest = fourops.solve(numbers, target, closest=True, **rules).closest
        if made:
            assert closest.distance == min(abs(value - target) for value in made)
            assert trees[as_brute_force(closest.tree)] == closest.value
        else:
            assert closest is None


@pytest.mark.parametrize(
    ("numbers", "target", "rules", "algebraic", "essential"),
    [
        # sqrt(9*1) and sqrt(9/1), sqrt(9)*1 and sqrt(9)/1: each is sqrt(9) and an idle 1.
        ([9, 1], 3, {"unary": "sqrt"}, 4, 1),
        # 2^3*1, 2^3/1, and the same inside the base or the exponent; ^1 is not idle.
        ([2, 3, 1], 8, {"ops": "*/^", "order": "fixed"}, 6, 3),
        # -(2+3)+0, -2-3-0 and their like, with the 0 added or subtracted.
        ([2, 3, 0], -5, {"ops": "+-", "unary": "minus"}, 2, 1),
    ],
)
def test_idle_parts_are_found_inside_and_under_powers_and_unary_operators(
    numbers, target, rules, algebraic, essential
):
    assert fourops.count(numbers, target, **rules).count == algebraic
    assert fourops.count(numbers, target, distinct="essential", **rules).count == essential


@pytest.mark.parametrize("backend", ["search", slow("z3")])
def test_repeats_lend_no_required_number_to_a_hand_that_lacks_it(backend):
    rules = {"use": "repeat", "require": 3, "length": "1..2"}
    made = set(brute_force.all_trees([3], **rules | {"require": (3,)}).values())
    sweep = fourops.sweep(cards="1..3", size=1, targets="1..9", backend=backend, **rules)
    assert sweep.solvable == len(made & set(range(1, 10)))


@pytest.mark.parametrize(("number", "target", "copies"), [(5, 12, 4), (2, 11, 3), (7, 100, 6)])
def test_joined_repeats_take_the_fewest_copies(number, target, copies):
    rules = {"use": "repeat", "concat": True}
    (solution,) = fourops.solve([number], target, **rules).solutions
    assert solution.count(str(number)) == copies
    assert fourops.solve([number], target, length=(1, copies - 1), **rules).status == "unsolvable"


@pytest.mark.parametrize(
    "rules",
    [{}, {"require": (11,)}, {"decimal": "point", "length": "2"}, {"stock": "+*"}],
    ids=str,
)
@pytest.mark.parametrize("numbers", [[1, 11], [0, 11, -1]], ids=str)
def test_copies_that_join_to_the_same_number(numbers, rules):
    rules = {"use": "repeat", "concat": True, "length": "2..3"} | rules
    trees = brute_force.all_trees(numbers, **rules)
    assert set(fourops.reach(numbers, **rules).values) == set(trees.values())
    for target in 1, 11, 12, 110, 111, 112:
        agrees_with_brute_force("search", numbers, target, rules, trees)


def test_an_operator_with_no_laws_gets_no_shortcut():
    printed = with_toys("""
from fractions import Fraction
from random import Random

from fourops.search.arithmetic import RATIONAL_WAYS, Stepping

def modulo(x, y):
    return (Fraction(*x) % Fraction(*y)).as_integer_ratio() if y[0] else None

RATIONAL_WAYS["%"] = Stepping(lambda x, ys: [modulo(x, y) for y in ys])
RATIONAL_WAYS["r%"] = Stepping(lambda x, ys: [modulo(y, x) for y in ys])

import brute_force
from random_puzzles import agrees_with_brute_force, random_case

import fourops

for seed in range(120):
    numbers, _, rules, _ = random_case(seed)
    chance = Random(seed)
    rules = rules | {"ops": chance.choice(["%", "+%", "*%", "-/%", "+^%"]), "stock": None}
    trees = brute_force.all_trees(numbers, **rules)
    made = sorted(set(trees.values()))
    assert list(fourops.reach(numbers, **rules).values) == made
    target = chance.choice([value for value in made if len(str(value)) < 200] + [1, 5])
    agrees_with_brute_force("search", numbers, target, rules, trees)

result = fourops.solve(range(2, 9), 5, ops="+%")
assert not result.statistics["descents"] and not result.statistics["kernels"]
print(result.status, "%" in result.solutions[0])
""")
    assert printed == "solved True\n"


def test_a_unary_operator_needs_no_inverse():
    printed = with_toys("""
from random import Random

from fourops.search.arithmetic import UNARY_STEPS, UnaryStepping

UNARY_STEPS["floor"] = UnaryStepping(lambda x: (x[0] // x[1], 1))

import brute_force
from random_puzzles import agrees_with_brute_force, random_case

import fourops

for seed in range(60):
    numbers, _, rules, _ = random_case(seed)
    chance = Random(seed)
    unary = chance.choice(["floor", "floor", "minus,floor", "sqrt,floor", "factorial,floor"])
    rules = rules | {"unary": unary, "brackets": True}
    trees = brute_force.all_trees(numbers[:3], **rules)
    made = sorted(set(trees.values()))
    if not set(rules.get("require", ())) <= set(numbers[:3]):
        continue
    assert list(fourops.reach(numbers[:3], **rules).values) == made
    target = chance.choice([value for value in made if len(str(value)) < 200] + [1, 5])
    agrees_with_brute_force("search", numbers[:3], target, rules, trees)

print(*fourops.solve([7, 2, 5], 15, unary="floor", all=True).solutions)
""")
    assert printed == "5*floor(7/2)\n"


def test_a_long_stock_is_as_good_as_none():
    """Going through every selection from it would never end."""
    counts = [
        fourops.count("1 2 3 6", distinct="written", ops="+-*/^", backend="search", **stock).count
        for stock in ({}, {"stock": "+-*/^" * 200})
    ]
    assert counts[0] == counts[1] > 0
