"""The textbook models of a tree, the reals inside z3's formula, and `fourops.encode`."""

from fractions import Fraction
from random import Random

import brute_force
import pytest
import z3
from random_puzzles import agrees_with_brute_force
from solvers import TEXTBOOKS
from support import shares

import fourops
from fourops.backends.sessions import GaveUpError

NUMBERS = [0, 0, 1, 1, 2, 2, 3, 7, -3, Fraction(1, 2), Fraction(-2, 3)]


def seeded_case(seed, sizes=(1, 2, 3, 3, 3)):
    chance = Random(seed)
    numbers = chance.choices(NUMBERS, k=chance.choice(sizes))
    rules = {
        "use": chance.choice(["all", "any"]),
        "order": chance.choice(["any", "any", "fixed"]),
        "steps": chance.choice(["rational", "rational", "integer", "nonnegative", "positive"]),
        "ops": chance.choice(["+-*/", "+-*/", "/", "-/", "+*"]),
    }
    trees = brute_force.all_trees(numbers, **rules)
    return numbers, chance.choice([*sorted(set(trees.values())), 5]), rules, trees


@pytest.mark.parametrize("switch", ["", ":symmetry=off"])
@pytest.mark.parametrize("solver", TEXTBOOKS)
@pytest.mark.parametrize("seeds", shares(4, 50))
def test_fractions_zeros_and_equal_numbers(solver, switch, seeds):
    for seed in seeds:
        agrees_with_brute_force(solver + switch, *seeded_case(seed))


@pytest.mark.parametrize("solver", TEXTBOOKS)
@pytest.mark.parametrize(
    "rules", [{"concat": True}, {"ops": "+^"}, {"brackets": False}, {"use": "repeat"}]
)
def test_it_declines_and_never_hands_over(solver, rules):
    with pytest.raises(fourops.UnsupportedError, match="the textbook model does not support"):
        fourops.solve("1 2 3", backend=solver, **rules)


@pytest.mark.parametrize(
    ("numbers", "target"),
    [
        # Each is as heavy as these numbers allow, above or below the line.
        ([10**8, 10**8], 10**16),
        ([1, 1, 1], 3),
        ([Fraction(1, 10**8), 10**8], Fraction(1, 10**16)),
        ([Fraction(99, 100), Fraction(100, 99)], Fraction(19801, 9900)),
        ([-(10**5), 10**5, 10**5], -(10**15)),
    ],
)
def test_no_bound_of_cpsat_refutes_a_solution(numbers, target):
    assert fourops.solve(numbers, target, backend="cpsat:model=textbook").status == "solved"


def test_cpsat_declines_numbers_whose_bounds_do_not_fit():
    with pytest.raises(fourops.UnsupportedError, match="62 bits"):
        fourops.solve([10**9, 10**9], 10**18, backend="cpsat:model=textbook")


@pytest.mark.parametrize(
    ("puzzle", "backend", "model", "work"),
    [
        ("2 3 5 7 = 41/3", "z3", "parts", "models with reals inside"),
        ("2 3 5 7 9 = 26", "z3", "parts", "refuted by reals"),
        ("2 3 5 7 9 = 26", "z3:reals=inside:model=steps", "steps", "models with reals inside"),
        ("2 3 5 = 10", "z3:reals=after", "parts", "refuted by reals"),
        ("2 3 5 = 10", "z3:model=textbook", "textbook", "refuted by linear reals"),
        ("2 3 5 = 10", "cpsat:model=textbook", "textbook", "branches"),
        ("2 3 5 = 10", "sat", "parts", "near misses"),
    ],
)
def test_a_result_names_its_model_and_what_did_the_work(puzzle, backend, model, work):
    result = fourops.solve(puzzle, backend=backend)
    assert (result.as_dict()["model"], work in result.statistics) == (model, True)


def test_only_a_solver_has_a_model():
    assert fourops.solve(game="komachi").model == "line"
    assert "model" not in fourops.solve("1 2 3", backend="search").as_dict()


def test_the_reals_alone_refute_without_lemmas():
    result = fourops.solve("2 3 5 = 97", backend="z3:lemmas=off")
    assert result.status == "unsolvable"
    assert (
        result.statistics["refuted by linear reals"]
        > 0
        == result.statistics["models with reals inside"]
    )


def test_reals_inside_declines_what_reals_cannot_state():
    with pytest.raises(fourops.UnsupportedError, match=r"cannot state the operator \^"):
        fourops.solve("2 3 8", ops="^", backend="z3:reals=inside")
    statistics = fourops.solve("2 3 8", ops="^", backend="z3").statistics
    assert not [name for name in statistics if "reals" in name]


def test_where_the_one_formula_gives_up_the_two_stages_go_on(monkeypatch):
    def giving_up(solver):
        raise GaveUpError("z3 gave up")

    monkeypatch.setattr("fourops.backends.z3_backend.is_satisfiable", giving_up)
    result = fourops.count("1 2 3 4 24", backend="z3")
    assert (result.count, "conflicts with the reals inside first" in result.statistics) == (4, True)
    for backend in "z3:reals=inside", "z3:model=textbook":
        assert fourops.count("1 2 3 4 24", backend=backend).status == "unknown"


@pytest.mark.slow
def test_a_hard_formula_is_left_to_the_two_stages():
    result = fourops.solve("2 3 7 9 = 1001", unary="minus", concat=True, backend="z3")
    assert result.status == "unsolvable"
    assert result.statistics["conflicts with the reals inside first"] >= 1000


def test_an_open_model_keeps_tracked_constraints():
    model = fourops.encode("1 2 3 4 = 24")
    model.solver.assert_and_track(model.steps[0].value == 3, "mine")
    assert len(list(model.solutions())) == 3


def forbid(model, literal):
    model.solver.add(z3.Not(literal) if isinstance(literal, z3.BoolRef) else literal == 0)


@pytest.mark.parametrize("backend", ["z3", "cpsat"])
def test_an_open_model_holds_every_tree_that_meets_a_constraint(backend):
    model = fourops.encode([2, 4, 6], 8, backend=backend, use="any")
    every = brute_force.solutions([2, 4, 6], 8, use="any")
    assert set(map(brute_force.read, model.solutions(distinct="written"))) == every
    # Rearranging a solution for show would break this one.
    forbid(model, model.steps[1].operator["-"])
    forbid(model, model.steps[1].unused)
    wanted = {tree for tree in every if tree[0] != "-" and len(brute_force.written(tree)) == 3}
    assert set(map(brute_force.read, model.solutions(distinct="written"))) == wanted
    assert set() < set(map(brute_force.read, model.solutions())) <= wanted


def test_an_open_model_takes_constraints_on_values():
    on_z3 = fourops.encode("1 2 3 4 = 24")
    on_z3.solver.add(on_z3.steps[0].value == z3.Real("mine"), z3.Real("mine") == 3)
    on_cpsat = fourops.encode("1 2 3 4 = 24", backend="cpsat")
    value = on_cpsat.steps[0].value
    on_cpsat.solver.add(value.numerator == 3 * value.denominator)
    assert len(list(on_z3.solutions())) == len(list(on_cpsat.solutions())) == 3


def test_encode_names_a_bad_back_end():
    with pytest.raises(fourops.InputError, match="choose from z3, cpsat"):
        fourops.encode("1 2 3", backend="search")
