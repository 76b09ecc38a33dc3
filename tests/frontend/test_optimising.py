"""The fewest numbers and the nearest miss on the solvers, with search's ties."""

import re
from fractions import Fraction
from random import Random

import brute_force
import pytest
from solvers import TEXTBOOKS, on
from support import shares

import fourops

OPTIMISERS = ["z3", "z3:model=steps", "cpsat", *TEXTBOOKS]


@pytest.fixture(autouse=True)
def no_search(monkeypatch):
    monkeypatch.delattr("fourops.search.engine.Search.__init__")


@pytest.mark.parametrize("solver", [*OPTIMISERS, "cpsat:model=steps", "sat", "cadical"])
def test_the_fewest_numbers(solver):
    result = fourops.solve("2 3 5 7 10 17", use="any", prefer="fewest", **on(solver))
    assert result.solutions[0] in ("7+10", "10+7")


@pytest.mark.parametrize("rules", [{"concat": True}, {"concat": True, "decimal": "point"}])
@pytest.mark.parametrize("solver", ["z3", "z3:model=steps", "cpsat"])
def test_joined_numbers_count_one_by_one(solver, rules):
    """123 is one written number, but takes three given ones."""
    result = fourops.solve("1 2 3 41 = 123", use="any", prefer="fewest", backend=solver, **rules)
    assert result.solutions[0] in ("3*41", "41*3")


@pytest.mark.parametrize("solver", OPTIMISERS)
@pytest.mark.parametrize("seeds", shares(4, 30))
def test_the_closest_matches_the_brute_force(solver, seeds):
    for chance in map(Random, seeds):
        numbers = chance.choices([0, 1, 2, 2, 3, 5, 9, Fraction(1, 2)], k=chance.randint(1, 3))
        rules = {
            "use": chance.choice(["all", "any", "any"]),
            "steps": chance.choice(["rational", "rational", "integer", "positive"]),
            "order": chance.choice(["any", "fixed"]),
        }
        target = Fraction(chance.choice([4, 8, 13, -30, 10**30, "7/2", "5/7"]))
        trees = brute_force.all_trees(numbers, **rules)
        ranks = {t: (abs(v - target), len(brute_force.written(t)), v) for t, v in trees.items()}
        result = fourops.solve(numbers, target, closest=True, backend=solver, **rules)
        assert result.complete
        if not trees:
            assert result.closest is None
            continue
        assert ranks[result.closest.tree] == min(ranks.values()), (numbers, target, rules)


@pytest.mark.parametrize("solver", OPTIMISERS)
@pytest.mark.parametrize(
    ("puzzle", "steps", "value"),
    [
        ("2 8 = 5", "integer", 4),
        ("2 8 = 9", "integer", 8),
        ("2 8 = 7", "rational", 8),
        ("2 8 = 5", "rational", 4),
    ],
)
def test_ties_go_to_fewer_numbers_and_then_to_the_lower_value(solver, puzzle, steps, value):
    result = fourops.solve(puzzle, closest=True, use="any", steps=steps, backend=solver)
    assert (result.status, result.closest.value) == ("unsolvable", value)


@pytest.mark.parametrize("solver", ["z3", "cpsat"])
@pytest.mark.parametrize(
    ("puzzle", "rules", "value"),
    [
        # A given fraction is no step, so it stands although steps are whole.
        ("1/2 5 = 1/3", {"use": "any", "steps": "integer"}, Fraction(1, 2)),
        ("1 2 = 7/2", {"steps": "integer"}, 3),
        ("1 5 7 = -33", {}, -34),
    ],
)
def test_the_closest_may_be_a_given_fraction_or_lie_below(solver, puzzle, rules, value):
    assert fourops.solve(puzzle, closest=True, backend=solver, **rules).closest.value == value


@pytest.mark.parametrize(
    ("solver", "rules", "said"),
    [
        ("z3", {"ops": "/^"}, r"cannot state the operator \^"),
        ("cpsat", {"concat": True}, "for the closest value.*does not support the rule `concat`"),
        ("sat", {}, "no exact values"),
    ],
)
def test_a_solver_with_no_exact_values_declines_the_closest(solver, rules, said):
    with pytest.raises(fourops.UnsupportedError, match=said):
        fourops.solve("2 3 = 97", closest=True, backend=solver, **rules)


def test_a_closest_that_is_not_proven_is_not_given(monkeypatch):
    def cut_short(*_):
        yield Fraction(6)
        raise fourops.UnfinishedError("out of time", "time")

    monkeypatch.setattr("fourops.backends.z3_backend.Z3Backend.ever_nearer", cut_short)
    result = fourops.solve("2 3 = 97", closest=True, backend="z3")
    assert (result.status, result.closest, result.complete) == ("unsolvable", None, False)


@pytest.mark.parametrize("solver", ["z3", "cpsat"])
def test_a_listing_has_the_fewest_numbers_first(solver):
    listed = fourops.solve("2 3 5 7 17", use="any", prefer="fewest", limit=99, backend=solver)
    sizes = [len(re.findall(r"\d+", solution)) for solution in listed.solutions]
    assert sizes == sorted(sizes)
    assert len(sizes) == fourops.count("2 3 5 7 17", use="any", backend=solver).count
