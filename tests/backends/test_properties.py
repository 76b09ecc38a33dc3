"""Every back end against the brute force, under random rules."""

from fractions import Fraction

import brute_force
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solvers import OTHERS, SOLVERS, TEXTBOOKS, on
from support import for_all, mostly_slow, rule_sets, slow, small_numbers

import fourops


@st.composite
def puzzles(draw, most=4, rule_sets=rule_sets):
    rules = draw(rule_sets)
    numbers = draw(
        st.lists(small_numbers, min_size=1, max_size=most)
        | st.lists(small_numbers, min_size=most, max_size=most)
    )
    trees = brute_force.all_trees(numbers, **rules)
    targets = st.sampled_from([Fraction(t) for t in (0, 1, -1, 24, "1/2", 97)])
    target = draw(st.sampled_from(sorted(set(trees.values()))) | targets if trees else targets)
    return numbers, target, rules, trees


def rules_for(solver):
    """Only those that the solver's model takes, so that `parts` is not tested by way of `steps`."""
    if "textbook" in solver:
        plain = {"brackets": True, "concat": False, "negation": False}
        return rule_sets.map(lambda rules: rules | plain)
    return (
        rule_sets.map(lambda rules: rules | {"brackets": True}) if "parts" in solver else rule_sets
    )


def agrees_with_brute_force(backend, numbers, target, rules, trees):
    right = {tree for tree, value in trees.items() if value == target}
    options = on(backend) | rules

    one = fourops.solve(numbers, target, **options)
    assert one.status == ("solved" if right else "unsolvable")
    assert set(map(brute_force.read, one.solutions)) <= right
    if "model=" in backend and one.model != "line":
        assert f"model={one.model}" in backend

    listed = list(map(brute_force.read, fourops.solutions(numbers, target, **options)))
    assert set(listed) <= right
    classes = [brute_force.algebraic_class(tree, rules["order"]) for tree in listed]
    assert sorted(classes) == sorted(
        {brute_force.algebraic_class(t, rules["order"]) for t in right}
    )

    if len(right) < (300 if backend in SOLVERS else 30) or backend == "search":
        every = fourops.solve(numbers, target, all=True, distinct="written", **options).solutions
        assert len(every) == len(right)
        assert set(map(brute_force.read, every)) == right
        assert fourops.count(numbers, target, distinct="written", **options).count == len(right)
        essential = fourops.count(numbers, target, distinct="essential", **options).count
        assert essential == brute_force.essential_count(right, rules["order"], rules["negation"])


@for_all(puzzles(), quick=50, most=250)
def test_search_matches_brute_force(puzzle):
    agrees_with_brute_force("search", *puzzle)


@pytest.mark.parametrize("solver", SOLVERS)
@for_all(st.data(), quick=5, most=120)
def test_solvers_match_brute_force(solver, data):
    agrees_with_brute_force(solver, *data.draw(puzzles(rule_sets=rules_for(solver))))


@pytest.mark.parametrize(
    "solver",
    [*TEXTBOOKS, "z3:reals=after", "z3:reals=inside", *mostly_slow(OTHERS, "sat", "cadical")],
)
@pytest.mark.parametrize("most", [5, slow(40)])
def test_the_other_models_and_solvers_match_brute_force(solver, most):
    starts_afresh = solver in OTHERS[1:]

    @settings(max_examples=most // 2 if starts_afresh else most)
    @given(puzzles(3 if starts_afresh else 4, rules_for(solver)))
    def holds(puzzle):
        agrees_with_brute_force(solver, *puzzle)

    holds()


@pytest.mark.parametrize("solver", ["z3:model=parts:reals=after", "cpsat:model=parts"])
@pytest.mark.parametrize("most", [3, slow(200)])
def test_parts_loses_nothing_modulo_primes_that_divide_the_numbers(monkeypatch, solver, most):
    """With primes this small, zeros, infinities and forms like 0/0 are everywhere."""

    @settings(max_examples=most)
    @given(puzzles(rule_sets=rules_for(solver)), st.permutations([2, 3, 5, 7]))
    def holds(puzzle, primes):
        monkeypatch.setattr("fourops.encoders.formula.useful_primes", lambda *_: iter(primes))
        agrees_with_brute_force(solver, *puzzle)

    holds()


@pytest.mark.parametrize("switches", ["lemmas=off", "symmetry=off", "lemmas=off:symmetry=off"])
@pytest.mark.parametrize("solver", SOLVERS)
@for_all(st.data(), quick=2, most=6)
def test_no_switch_changes_an_answer(solver, switches, data):
    puzzle = data.draw(puzzles(3, rules_for(solver)))
    agrees_with_brute_force(f"{solver}:{switches}:seed=7", *puzzle)


@pytest.mark.slow
@pytest.mark.parametrize("solver", SOLVERS)
@settings(max_examples=25)
@given(st.data(), st.lists(small_numbers, min_size=5, max_size=5), st.integers(-30, 120))
def test_solvers_match_search_on_five_numbers(solver, data, numbers, target):
    rules = data.draw(rules_for(solver))
    rules = rules | {"concat": rules["concat"] and rules["order"] == "fixed"}
    counts = [
        fourops.count(numbers, target, backend=b, timeout=0, **rules) for b in (solver, "search")
    ]
    assert counts[0].count == counts[1].count


@for_all(puzzles(), quick=40, most=200)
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
