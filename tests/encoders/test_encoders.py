"""The two models, the options that choose and vary them, and their residue arithmetic."""

from fractions import Fraction
from itertools import pairwise, product

import brute_force
import pytest
from solvers import SOLVERS
from support import cli, json_lines, mostly_slow

import fourops
from fourops.backends.registry import load_backend
from fourops.encoders import clauses, formats
from fourops.encoders.formula import Formula
from fourops.encoders.options import Options
from fourops.encoders.residues import Residues
from fourops.models.puzzle import Puzzle
from fourops.runtime import threads
from fourops.runtime.budget import Budget

TWENTY = tuple(range(2, 22))


def test_a_step_on_residues_follows_the_step_on_fractions_both_ways():
    residues = Residues(5)
    values = {Fraction(top, bottom) for top in range(-5, 11) for bottom in (1, 2, 5, 25)}

    def of(value):
        return residues.of(*value.as_integer_ratio())

    for operator, left, right in product("+-*/", values, values):
        if right or operator != "/":
            result = of(brute_force.APPLY[operator](left, right))
            for known, other, side in ((left, right, True), (right, left, False)):
                (made,) = residues.results(operator, of(known), [of(other)], known_is_left=side)
                (need,) = residues.operands(operator, of(known), [result], known_is_left=side)
                assert made in (result, residues.any)
                assert need in (of(other), residues.any)
                if of(left) % 5 and of(right) % 5:
                    assert (made, need) == (result, of(other))


@pytest.mark.parametrize("solver", ["z3", "cpsat"])
def test_parts_decides_six_numbers(solver):
    refuted = fourops.solve("25 50 75 100 3 6 = 962", game="countdown", backend=solver, timeout=0)
    assert (refuted.status, refuted.statistics["parts"]) == ("unsolvable", 63)
    assert refuted.statistics["conflicts"] > 0


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["z3", "cpsat"])
def test_parts_counts_six_numbers_and_refutes_seven(solver):
    counted = fourops.count("1 2 3 4 5 6 = 100", backend=solver, timeout=0)
    assert (counted.count, counted.statistics["parts"]) == (295, 63)
    refuted = fourops.solve("2 3 5 7 9 10 11 = 99991", backend=solver, timeout=0)
    assert (refuted.status, refuted.statistics["parts"]) == ("unsolvable", 127)


def test_one_prime_alone_leaves_the_solving_to_the_solver(monkeypatch):
    monkeypatch.setattr("fourops.encoders.formula._PRIMES_FOR_PARTS", 1)
    result = fourops.solve("2 3 5 7 9 = 997", backend="cpsat:model=parts")
    assert result.status == "unsolvable"
    assert result.statistics["near misses"] > 50


@pytest.mark.parametrize("steps", ["rational", "integer"])
def test_parts_holds_one_tree_of_each_class_and_cpsat_lists_it_once(steps):
    puzzle = {"numbers": "0 2 3 6 = 0", "steps": steps, "use": "any"}
    result = fourops.count(**puzzle, backend="cpsat:model=parts")
    assert result.count == fourops.count(**puzzle, backend="search").count
    assert result.statistics["models"] - result.statistics["near misses"] == result.count


@pytest.mark.parametrize(
    "puzzle",
    [
        {"numbers": "1 2 3 = 36", "concat": True, "length": 2},
        {"numbers": "1 2 3 = 7", "brackets": False},
        {"numbers": "1 2 3 4 5 6 7 8 = 36"},
    ],
)
def test_steps_takes_what_parts_declines(puzzle):
    result = fourops.solve(**puzzle, backend="z3:model=parts")
    assert result.status == "solved"
    assert "steps" in result.statistics


@pytest.mark.parametrize("solver", ["z3", "cpsat"])
def test_steps_gets_a_short_try_where_parts_is_slow_to_build(monkeypatch, solver):
    easy = fourops.solve("1 2 3 4 5 6 7 = 100", backend=solver)
    assert (easy.status, easy.statistics["steps"]) == ("solved", 6)

    monkeypatch.setattr("fourops.encoders.formula._SLOW_RESIDUE_STEPS", 0)
    monkeypatch.setattr("fourops.backends.sessions._CONFLICTS", 20)
    for target, status in ((997, "unsolvable"), (423, "solved")):
        hard = fourops.solve([2, 3, 5, 7, 9], target, backend=solver)
        assert (hard.status, hard.statistics["parts"]) == (status, 31)
        assert hard.statistics["conflicts on steps first"] >= 20


@pytest.mark.parametrize("solver", mostly_slow(SOLVERS, "z3:model=parts", "cpsat:model=parts"))
def test_each_switch_reaches_the_solver(solver):
    solver += ":reals=after" if "z3" in solver else ""

    def figures(switches=""):
        result = fourops.count("2 3 5 7 = 29", backend=solver + switches)
        assert (result.backend, result.count) == (solver + switches, expected)
        return result.statistics

    expected = fourops.count("2 3 5 7 = 29", backend="search").count
    plain, trees = figures(), "trees proposed" if "z3" in solver else "models"
    assert figures(":lemmas=off")["variables"] < plain["variables"]
    assert figures(":symmetry=off")[trees] > plain[trees]


def test_the_seed_reaches_the_solver(monkeypatch):
    import z3

    puzzle = Puzzle((1, 2), Fraction(3), fourops.Rules())
    session = load_backend("cpsat:seed=41").open(puzzle, None, Budget())
    assert session._solver.parameters.random_seed == 41
    session.close()
    settings, set_them = {}, z3.Solver.set
    monkeypatch.setattr(z3.Solver, "set", lambda *a, **k: (settings.update(k), set_them(*a, **k)))
    fourops.solve("1 2 3", backend="z3:seed=42")
    assert settings["random_seed"] == 42


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("z3:modle=steps", "no option 'modle'; choose from model, lemmas, symmetry, seed"),
        ("cpsat:reals=inside", "no option 'reals'"),
        ("sat:model=textbook", "model cannot be 'textbook'"),
        ("sat:solver=nonesuch", "PySAT has no solver 'nonesuch'; choose from .*glucose4"),
        ("z3:model=textbook:reals=after", "has no reals=after"),
        ("z3:model=trees", "model cannot be 'trees'"),
        ("cpsat:lemmas", "lemmas cannot be ''"),
        ("z3:seed=-1", "seed cannot be '-1'"),
        ("cpsat:seed=2147483648", "from 0 to 2147483647"),
        ("z3:seed=1:seed=2", "given twice"),
        ("search:seed=1", "search takes no options"),
        ("auto:model=steps", "auto takes no options"),
        ("z4:seed=1", "no back end 'z4'"),
    ],
)
def test_a_bad_option_is_named(name, said):
    with pytest.raises(fourops.InputError, match=said):
        fourops.solve("1 2 3", backend=name)


@pytest.mark.parametrize(
    "command",
    [
        "solve 1 2 3",
        "count 1 2 3",
        "batch - --jobs 1",
        "sweep --cards 1..2 --size 2 --target 3 --jobs 1",
    ],
)
def test_commands_take_options(command):
    done = cli(command, "--json --backend z3:model=steps:seed=3", input="1 2 3\n")
    assert json_lines(done.stdout)[0]["backend"] == "z3:model=steps:seed=3"


@pytest.mark.parametrize("model", ["parts", "steps"])
def test_an_unknown_operator_never_falls_through(model):
    rules = fourops.Rules()
    object.__setattr__(rules, "ops", "+@")
    with pytest.raises(fourops.SolverError, match="does not know the operator"):
        Formula(Puzzle((2, 3), Fraction(8), rules), None, Options(model), Budget())
    with pytest.raises(fourops.SolverError, match="does not know the operator"):
        Residues(7).results("^", 2, [3], known_is_left=True)
    with pytest.raises(fourops.SolverError, match="does not know the operator"):
        formats._FACTS["^"]


@pytest.mark.parametrize(
    ("numbers", "rules", "model"),
    [
        (TWENTY, {}, "steps"),
        (TWENTY, {"order": "fixed", "use": "any"}, "steps"),
        (TWENTY[:6], {}, "parts"),
    ],
)
def test_building_looks_at_the_budget_often(monkeypatch, numbers, rules, model):
    """Counted in clauses between two looks, which a slow machine does not change."""
    cnf, sizes, budget = clauses.Cnf(), [0], Budget()
    monkeypatch.setattr(clauses, "Cnf", lambda _: cnf)
    monkeypatch.setattr(budget, "check", lambda: sizes.append(len(cnf.clauses)))
    puzzle = Puzzle(numbers, Fraction(9973), fourops.Rules(**rules))
    assert model in Formula(puzzle, None, Options("parts"), budget).statistics()
    sizes.append(len(cnf.clauses))
    assert max(after - before for before, after in pairwise(sizes)) < sizes[-1] / 4


def test_z3_stops_quietly_though_its_interrupt_raises(monkeypatch):
    """So it does when an earlier interrupt has cut the loading of clauses short."""
    import z3

    interrupt, calls = z3.Context.interrupt, []
    # The solver of an earlier test may still be stopping.
    earlier = threads._running.copy()

    def raising(context):
        calls.append(interrupt(context))
        raise z3.Z3Exception("canceled")

    def stop_once_z3_runs():
        if any(thread.busy for thread in threads._running.copy() - earlier):
            raise fourops.UnfinishedError("stop")

    monkeypatch.setattr(z3.Context, "interrupt", raising)
    monkeypatch.setattr(budget := Budget(), "check", stop_once_z3_runs)
    with pytest.raises(fourops.UnfinishedError, match="stop"):
        load_backend("z3").open(Puzzle(TWENTY, Fraction(9973), fourops.Rules()), None, budget)
    assert calls
