"""Every back end against the brute force, under random rules."""

from fractions import Fraction

import brute_force
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import rule_sets, small_numbers

import fourops


@st.composite
def puzzles(draw, most=4):
    rules = draw(rule_sets)
    numbers = draw(
        st.lists(small_numbers, min_size=1, max_size=most)
        | st.lists(small_numbers, min_size=most, max_size=most)
    )
    trees = brute_force.all_trees(numbers, **rules)
    targets = st.sampled_from([Fraction(t) for t in (0, 1, -1, 24, "1/2", 97)])
    target = draw(st.sampled_from(sorted(set(trees.values()))) | targets if trees else targets)
    return numbers, target, rules, trees


def agrees_with_brute_force(backend, numbers, target, rules, trees):
    right = {tree for tree, value in trees.items() if value == target}
    options = {"backend": backend, **rules}

    one = fourops.solve(numbers, target, **options)
    assert one.status == ("solved" if right else "unsolvable")
    assert set(map(brute_force.read, one.solutions)) <= right

    listed = list(map(brute_force.read, fourops.solutions(numbers, target, **options)))
    assert set(listed) <= right
    classes = [brute_force.algebraic_class(tree, rules["order"]) for tree in listed]
    assert sorted(classes) == sorted(
        {brute_force.algebraic_class(t, rules["order"]) for t in right}
    )

    if len(right) < 300 or backend == "search":
        every = fourops.solve(numbers, target, all=True, distinct="written", **options).solutions
        assert len(every) == len(right)
        assert set(map(brute_force.read, every)) == right
        assert fourops.count(numbers, target, distinct="written", **options).count == len(right)
        essential = fourops.count(numbers, target, distinct="essential", **options).count
        on_search = fourops.count(numbers, target, distinct="essential", backend="search", **rules)
        assert essential == on_search.count <= len(listed)


@settings(max_examples=250)
@given(puzzles())
def test_search_matches_brute_force(puzzle):
    agrees_with_brute_force("search", *puzzle)


@pytest.mark.parametrize("solver", ["z3", "cpsat"])
@settings(max_examples=35)
@given(puzzles())
def test_solvers_match_brute_force(solver, puzzle):
    agrees_with_brute_force(solver, *puzzle)


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["z3", "cpsat"])
@settings(max_examples=120)
@given(puzzles())
def test_solvers_match_brute_force_at_length(solver, puzzle):
    agrees_with_brute_force(solver, *puzzle)


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["z3", "cpsat"])
@settings(max_examples=25)
@given(rule_sets, st.lists(small_numbers, min_size=5, max_size=5), st.integers(-30, 120))
def test_solvers_match_search_on_five_numbers(solver, rules, numbers, target):
    rules = rules | {"concat": rules["concat"] and rules["order"] == "fixed"}
    counts = [
        fourops.count(numbers, target, backend=b, timeout=0, **rules) for b in (solver, "search")
    ]
    assert counts[0].count == counts[1].count


@settings(max_examples=200)
@given(puzzles())
def test_closest_and_reach_match_brute_force(puzzle):
    numbers, target, rules, trees = puzzle
    values = set(trees.values())
    reach = fourops.reach(numbers, **rules)
    assert list(reach.values) == sorted(values)
    assert reach.first_missing == min(set(range(1, len(values) + 2)) - values)

    closest = fourops.solve(numbers, target, closest=True, **rules).closest
    if not trees:
        assert closest is None
    elif not rules["concat"]:
        ranked = ((abs(v - target), len(brute_force.written(t)), v) for t, v in trees.items())
        tree = brute_force.read(closest.solution)
        assert (closest.distance, len(brute_force.written(tree)), trees[tree]) == min(ranked)
    else:
        assert closest.distance == min(abs(value - target) for value in values)
        assert trees[brute_force.read(closest.solution)] == closest.value
