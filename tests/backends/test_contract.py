"""What every back end must do."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError
from fractions import Fraction
from itertools import islice

import pytest
import z3
from solvers import BACKENDS, SOLVERS, on
from support import DATA, ENDLESS, as_keywords, cases, mostly_slow, shares

import fourops
from fourops.backends.cpsat_backend import CpSatSession

COUNTS = cases("counts.jsonl")


def name(row):
    return " ".join(row["args"])


def test_solves_with_fractions(backend):
    result = fourops.solve([3, 3, 8, 8], 24, **on(backend))
    assert (result.status, result.solutions) == ("solved", ("8/(3-8/3)",))
    assert (result.backend, result.count, result.complete) == (backend, None, True)
    with pytest.raises(FrozenInstanceError):
        result.count = 1


@pytest.mark.parametrize(
    ("numbers", "target"),
    [
        ([1, 0], 10),
        ([0, 0], 1),
        ([7], 8),
        ([1, 3], "3333333333333333/10000000000000000"),
        ([10**18 - 1, 10**18 - 2], 2),
        ([2, 3, 4], 10**249),
        ([2, 3, 4], Fraction(1, 10**249)),
    ],
)
def test_refutes_exactly(backend, numbers, target):
    for rules in ({}, {"game": "komachi"}):
        if rules and numbers == [1, 0]:
            continue
        if max(numbers) > 10**9 and backend == "cpsat:model=textbook":
            with pytest.raises(fourops.UnsupportedError, match="62 bits"):
                fourops.solve(numbers, target, backend=backend)
            continue
        assert fourops.solve(numbers, target, **on(backend), **rules).status == "unsolvable"


@pytest.mark.parametrize("rules", [{}, {"order": "fixed", "brackets": False}])
def test_products_past_64_bits(backend, rules):
    if backend == "cpsat:model=textbook":
        with pytest.raises(fourops.UnsupportedError, match="textbook model"):
            fourops.count([10**17] * 3, 1, backend=backend, **rules)
        return
    a, b, c = 10**18 - 1, 10**18 - 3, 10**17 + 1
    assert fourops.count([a, b, c], a * b * c, **on(backend), **rules).count == 1
    assert fourops.count([a, b, c], a * b * c + 1, **on(backend), **rules).count == 0


def test_division_by_zero_is_no_solution_even_under_zero_times(backend):
    found = fourops.solve([0, 1, 0], 0, all=True, order="fixed", ops="*/", **on(backend))
    assert sorted(found.solutions) == ["0*1*0", "0/1*0"]


def test_limit_cuts_an_enumeration_short(backend):
    result = fourops.solve([1, 2, 3, 4], 10, limit=3, **on(backend))
    assert (result.count, len(result.solutions), result.complete) == (3, 3, False)
    assert result.message is None


def test_a_deadline_gives_unknown(backend):
    endless = ENDLESS if "textbook" not in backend else "2 3 5 7 9 10 11 13 17 19 = 1999993/300007"
    result = fourops.count(endless, **on(backend), timeout=0.3)
    assert (result.status, result.count, result.complete) == ("unknown", None, False)
    with pytest.raises(fourops.UnfinishedError, match="out of time"):
        list(fourops.solutions(endless, **on(backend), timeout=0.1))


def test_enumeration_is_lazy(backend):
    numbers = range(1, 9 if backend in (*SOLVERS, "search") else 6)
    solutions = fourops.solutions(list(numbers), 10, **on(backend), timeout=0)
    assert len(set(islice(solutions, 3))) == 3
    solutions.close()


@pytest.mark.parametrize(
    "backend", mostly_slow(BACKENDS, "z3:model=parts", "cpsat:model=parts", "sat", "search")
)
def test_works_from_several_threads(backend):
    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(lambda t: fourops.count([1, 2, 3, 4], t, **on(backend)), [24, 10, 29] * 2)
    assert [result.count for result in counts] == [4, 17, 0] * 2


@pytest.mark.parametrize("places", shares(2, 26))
def test_solves_the_quiz(backend, places):
    lines = (DATA / "cases" / "quiz-26.txt").read_text().splitlines()
    for line in lines[places.start : places.stop if backend in (*SOLVERS, "search") else 4]:
        (solution,) = fourops.solve(line, **on(backend)).solutions
        assert fourops.check(solution, line).correct


@pytest.mark.parametrize("row", COUNTS, ids=name)
def test_counts_on_search(row):
    for distinct in row.keys() - {"args"}:
        result = fourops.count(**as_keywords(row["args"]), distinct=distinct, backend="search")
        assert (result.count, result.complete) == (row[distinct], True)


@pytest.mark.slow
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("row", COUNTS, ids=name)
def test_counts_on_the_solvers(solver, row):
    """A larger hand may be cut short, and then gives a lower bound."""
    puzzle = as_keywords(row["args"])
    is_small = len(fourops.count(**puzzle, backend="search", limit=1).numbers) <= 4
    for distinct in row.keys() - {"args"}:
        result = fourops.count(
            **puzzle, distinct=distinct, backend=solver, timeout=0 if is_small else 4
        )
        if result.complete:
            assert result.count == row[distinct]
        else:
            assert not is_small
            assert result.status != "unsolvable"
            assert (result.count or 0) <= row[distinct]


def test_komachi_on_cpsat():
    result = fourops.solve(game="komachi", all=True)
    assert (result.backend, result.count, result.complete) == ("cpsat", 101, True)
    assert "123-45-67+89" in result.solutions


@pytest.mark.slow
def test_komachi_on_z3():
    assert fourops.count(game="komachi", backend="z3", timeout=0).count == 101


@pytest.mark.slow
@pytest.mark.parametrize("solver", ["cpsat", "sat"])
def test_komachi_with_brackets(solver):
    result = fourops.count(game="komachi", brackets=True, backend=solver, timeout=0)
    assert (result.count, result.model) == (3366, "parts")


@pytest.mark.slow
def test_steps_refutes_six_numbers():
    result = fourops.solve("2 3 5 7 9 10 = 9973", backend="z3:model=steps", timeout=0)
    assert result.status == "unsolvable"


@pytest.mark.parametrize(
    "puzzle",
    [
        {"game": "komachi", "numbers": "1020304", "target": 10},
        {"game": "komachi", "ops": "+-", "negation": True},
        {"numbers": [2, 3, 4], "target": 10},
    ],
)
def test_blocking_clauses_give_cpsat_the_same_set(monkeypatch, puzzle):
    native = fourops.solve(**puzzle, all=True, distinct="written", backend="cpsat")
    monkeypatch.setattr(
        "fourops.backends.cpsat_backend.CpSatSession",
        lambda *arguments, native: CpSatSession(*arguments, native=False),
    )
    blocked = fourops.solve(**puzzle, all=True, distinct="written", backend="cpsat")
    assert blocked.complete
    assert sorted(blocked.solutions) == sorted(native.solutions) != []


@pytest.mark.parametrize("backend", ["z3:reals=inside", "z3:reals=after"])
def test_z3_leaves_the_callers_settings_as_they_were(backend):
    assert fourops.solve("3 3 8 8 = 24", backend=backend).status == "solved"
    assert z3.get_param("model.compact") == "true"


def test_cpsat_takes_twelve_digits_and_their_longest_terms():
    options = {"game": "komachi", "backend": "cpsat"}
    assert fourops.solve("123456789123", 100, **options).status == "solved"
    assert fourops.solve("999999999999", 999999999999, ops="+*", **options).solutions == ("9" * 12,)


@pytest.mark.slow
def test_cpsat_counts_twelve_digits_as_search_does():
    options = {"game": "komachi", "timeout": 0}
    counts = [
        fourops.count("123456789123", 12345, backend=b, **options) for b in ("cpsat", "search")
    ]
    assert counts[0].count == counts[1].count > 0


def test_cpsat_refuses_a_line_past_64_bits_and_search_takes_it():
    digits = "12345678912345678912"
    with pytest.raises(fourops.UnsupportedError, match=r"64-bit.*backend=.search"):
        fourops.solve(digits, game="komachi", backend="cpsat")
    assert fourops.solve(digits, game="komachi").status == "solved"


@pytest.mark.parametrize("solver", ["z3", "cpsat"])
def test_only_search_finds_every_value(solver):
    with pytest.raises(fourops.UnsupportedError, match=r"backend=.search"):
        fourops.reach([1, 2], backend=solver)


@pytest.mark.parametrize(
    ("puzzle", "chosen"),
    [
        ({"numbers": "3 3 8 8 24"}, "z3"),
        ({"numbers": "2 3 5 7 9 10 100"}, "z3"),
        ({"numbers": "2 3 5 7 9 10 11 100"}, "search"),
        ({"numbers": "2 3 5 7 9 10 100", "concat": True}, "search"),
        ({"numbers": "2 3 5 7 9 10 9973", "all": True}, "search"),
        ({"numbers": "1 2 3 4 10", "brackets": False}, "cpsat"),
        ({"numbers": "25 50 75 100 3 6 952", "game": "countdown"}, "search"),
        ({"game": "komachi", "brackets": True}, "search"),
    ],
)
def test_auto_names_who_answered(puzzle, chosen):
    assert fourops.solve(**puzzle).backend == chosen


def test_z3_settles_a_tree_that_its_incremental_solver_gives_up_on(monkeypatch):
    def giving_up(ctx):
        solver = z3.Solver(ctx=ctx)
        solver.check = lambda _: z3.unknown
        return solver

    monkeypatch.setattr(z3, "SimpleSolver", giving_up)
    assert fourops.count([0, 1, 1, 9], 10, backend="z3:reals=after").count == 38
