"""The textbook models of a line."""

from fractions import Fraction
from random import Random

import brute_force
import pytest
from random_puzzles import agrees_with_brute_force
from solvers import TEXTBOOKS

import fourops

CPSAT = "cpsat:model=textbook"
LINE = {"order": "fixed", "brackets": False}


@pytest.mark.parametrize(
    ("rules", "count"),
    [
        ({"ops": "+-"}, 11),
        ({"ops": "+-*"}, 78),
        pytest.param({}, 101, marks=pytest.mark.slow),
        pytest.param({"negation": True}, 162, marks=pytest.mark.slow),
    ],
)
def test_the_known_counts(rules, count):
    result = fourops.count(game="komachi", backend=CPSAT, **rules)
    assert (result.count, result.complete, result.model) == (count, True, "textbook")
    assert result.statistics["models"] == count


def seeded_line(seed, sizes):
    chance = Random(seed)
    digits = chance.choices([0, 0, 0, *range(1, 10)], k=sizes[seed % len(sizes)])
    rules = LINE | {
        "ops": chance.choice(["+-*/", "+-*/", "+-*/", "/", "-/", "*/", "+*"]),
        "concat": chance.random() < 0.8,
        "negation": chance.random() < 0.3,
    }
    trees = brute_force.all_trees(digits, **rules)
    made = sorted(set(trees.values()))
    fractions = [value for value in made if value.denominator > 1]
    targets = chance.choice([made, fractions, fractions, [Fraction(100, 13)]])
    return digits, chance.choice(targets or made or [0]), rules, trees


@pytest.mark.parametrize(
    ("seeds", "sizes"),
    [
        (range(15), (1, 2, 3, 4, 5)),
        pytest.param(range(15, 55), (4, 5, 6), marks=pytest.mark.slow),
        pytest.param(range(55, 61), (7,), marks=pytest.mark.slow),
    ],
)
def test_both_agree_with_the_brute_force(seeds, sizes):
    for seed in seeds:
        case = seeded_line(seed, sizes)
        for backend in TEXTBOOKS:
            agrees_with_brute_force(backend, *case)


@pytest.mark.parametrize("backend", TEXTBOOKS)
@pytest.mark.parametrize(
    ("numbers", "target", "lines"),
    [
        ([0, 5], 5, {"0+5"}),
        ([1, 0, 5], 6, {"1+0+5", "1-0+5"}),
        ([1, 0, 0, 5], 1005, {"1005"}),
        ([0, 0], 0, {"0+0", "0-0", "0*0"}),
        ([0, 1, 0], 0, {"0*10", "0/10", "0*1*0", "0/1*0", "0+1*0", "0-1*0"}
         | {"0*1+0", "0*1-0", "0/1+0", "0/1-0"}),
        ([12, 345, 6], "4115/2", {"12345/6"}),
    ],
)  # fmt: skip
def test_zeros_and_longer_numbers(backend, numbers, target, lines):
    result = fourops.solve(
        numbers, target, game="komachi", all=True, distinct="written", backend=backend
    )
    assert set(result.solutions) == lines


@pytest.mark.parametrize(
    ("numbers", "target", "concat"),
    [
        # Each is as heavy as these numbers allow, above or below the line.
        ([9] * 6, 999_999, True),
        ([9] * 6, -999_999, True),
        ([1, *[9] * 5], Fraction(1, 99_999), True),
        ([999] * 3, 999**3, False),
        ([1, 999, 999], Fraction(1, 999**2), False),
        ([999, 999, 998], Fraction(999 * 998 + 999, 998), False),
        ([1, 1], 2, False),
    ],
)
def test_no_bound_of_cpsat_refutes_a_solution(numbers, target, concat):
    assert fourops.solve(numbers, target, backend=CPSAT, concat=concat, negation=True, **LINE)


@pytest.mark.parametrize(("numbers", "target"), [([9] * 18, 1), ([9] * 12, 999_999_999_999)])
def test_cpsat_declines_a_line_whose_bounds_do_not_fit(numbers, target):
    with pytest.raises(fourops.UnsupportedError, match="62 bits"):
        fourops.solve(numbers, target, game="komachi", backend=CPSAT)


def test_cpsat_takes_what_just_fits():
    assert fourops.solve([9] * 17, 9, game="komachi", ops="*/", backend=CPSAT)
    assert not fourops.solve([10**8, 1], "999999999/999999998", backend=CPSAT, **LINE)


@pytest.mark.parametrize("backend", TEXTBOOKS)
@pytest.mark.parametrize(
    ("puzzle", "rules", "name"),
    [
        ("1 2 3 = 6", {"steps": "integer"}, "`steps` in a line"),
        ("1 2 3 = 6", {"use": "any"}, "`use` in a line"),
        ("1 2 3 = 6", {"ops": "+^"}, r"the operator \^"),
        ("1/2 2 3 = 6", {}, "fractions in a line"),
        ("1 2 3 = 6", {"brackets": True}, "`concat` except in a line"),
    ],
)
def test_it_declines_by_name(backend, puzzle, rules, name):
    with pytest.raises(fourops.UnsupportedError, match=f"textbook model does not support.*{name}"):
        fourops.solve(puzzle, game="komachi", backend=backend, **rules)


@pytest.mark.parametrize("backend", [*TEXTBOOKS, "cpsat"])
@pytest.mark.parametrize("target", ["1000", "-500", "7/11", "1000000"])
def test_the_closest_line(backend, target):
    ours, right = (
        fourops.solve([1, 0, 3, 7], target, game="komachi", closest=True, backend=name).closest
        for name in (backend, "search")
    )
    assert ours.value == right.value


@pytest.mark.parametrize("backend", TEXTBOOKS)
def test_out_of_time_is_no_refutation(backend):
    result = fourops.count("123456789123 = 1/1009", game="komachi", backend=backend, timeout=0.2)
    assert (result.complete, result.stopped_by) == (False, "time")
    assert result.status != "unsolvable"
