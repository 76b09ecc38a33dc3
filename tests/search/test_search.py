import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from math import factorial

import pytest
from clocks import time_up_after
from support import ENDLESS, cli_process

import fourops

TWENTY = range(1, 21)


def test_countdown():
    tiles = [25, 50, 75, 100, 3, 6]
    assert fourops.solve(tiles, 952, game="countdown").status == "solved"
    missed = fourops.solve(tiles, 962, game="countdown", closest=True)
    assert (missed.status, missed.closest.value, missed.closest.distance) == ("unsolvable", 961, 1)
    assert fourops.solve(tiles, 150, game="countdown").solutions == ("3*50",)


def test_closest_on_a_large_hand():
    result = fourops.solve([2, 4, 6, 8, 10, 12, 14], "1001/2", closest=True, steps="integer")
    assert (result.status, result.closest.value) == ("unsolvable", 500)


@pytest.mark.parametrize("target", [2026, 0, "-7/3"])
def test_easy_puzzles_stay_easy_when_large(target):
    result = fourops.solve(range(1, 13), target)
    assert result.status == "solved"
    assert result.statistics["values tried"] < 100_000


def test_a_large_hand_gives_its_first_solutions_early():
    result = fourops.solve(range(1, 11), 7, limit=50)
    assert result.count == 50
    assert result.statistics["values tried"] < 1_000_000


def test_zero_times_a_large_hand():
    assert fourops.solve([0, *range(101, 112)], 0, ops="*").status == "solved"


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["", "--negation"])
def test_the_memory_budget_gives_unknown(rules):
    done = cli_process("solve --memory 20M --timeout 0", ENDLESS, rules)
    assert done.returncode == 3
    assert "unknown: out of memory" in done.stdout


def test_reach_asks_a_large_hand_target_by_target():
    reach = fourops.reach([1] * 9 + [2], targets=(50, 60), ops="+*")
    assert reach.values == (54,)


@pytest.mark.parametrize(
    ("numbers", "target", "rules"),
    [
        (range(1, 13), 78, {"ops": "+*", "concat": True}),
        (range(1, 13), 78, {"ops": "+", "use": "any"}),
        (TWENTY, 2026, {}),
        (TWENTY, 2026, {"ops": "+*"}),
        (TWENTY, 2026, {"ops": "-/"}),
        (TWENTY, 2026, {"brackets": False}),
        (TWENTY, 2026, {"order": "fixed"}),
        (TWENTY, 2026, {"game": "komachi"}),
        (TWENTY, 2026, {"game": "countdown"}),
        (TWENTY, 2026, {"concat": True, "negation": True, "steps": "integer"}),
        (TWENTY, 100, {"ops": "+-"}),
        (TWENTY, 100, {"ops": "+-", "order": "fixed", "brackets": False}),
        (TWENTY, 210, {"ops": "+", "use": "any"}),
        (TWENTY, 46189, {"ops": "*/"}),
        (TWENTY, factorial(20), {"brackets": False}),
        ([4] * 20, 0, {"steps": "nonnegative"}),
    ],
    ids=str,
)
def test_easy_puzzles_of_twenty_numbers(either_build, numbers, target, rules):
    result = fourops.solve(numbers, target, **rules)
    assert result.status == "solved"
    assert result.statistics["descents"] < 100
    assert result.statistics["values tried"] < 1_000_000


def test_twenty_numbers_are_listed_lazily_refuted_by_bounds_or_unknown():
    assert fourops.solve(TWENTY, 100, limit=5).count == 5
    assert fourops.solve(TWENTY, 101, ops="+-").status == "unsolvable"
    # A descent finds a solution to this one in a second or two.
    with time_up_after(100):
        assert fourops.solve(TWENTY, Fraction(10**10 + 19, 10**10 + 33)).stopped_by == "time"
    assert fourops.count(TWENTY, 100, timeout=0.3).stopped_by == "time"


def test_equal_numbers_are_joined_in_each_order_once(either_build):
    assert fourops.reach([0] * 12, concat=True).values == (0,)
    assert fourops.reach([1] * 12, concat=True, ops="+").values[-1] == int("1" * 12)


def test_ties_count_given_numbers(either_build):
    closest = fourops.solve("9 9 9 = 21/2", concat=True, closest=True, steps="integer").closest
    assert closest.value == 10


@pytest.mark.parametrize("size", [2, 3, 4, 6, 8, 20])
def test_auto_gives_the_fewest_numbers(size):
    assert fourops.solve([4] * size, 4, use="any").solutions == ("4",)


def test_what_came_before_never_changes_the_answer():
    def answer():
        result = fourops.solve("3 4 7 8 9 = 101", backend="search")
        return result.solutions, result.statistics["kernels"], result.statistics["descents"]

    first = answer()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda t: fourops.solve([3, 4, 7, 8, 9], t, backend="search"), range(200)))
    assert answer() == first


def test_many_threads_may_be_the_first_to_solve():
    script = """
from concurrent.futures import ThreadPoolExecutor
import fourops
def solve(n):
    return fourops.solve([1, 2, 3, n], n + 6, backend="search" if n % 4 else "z3").status
with ThreadPoolExecutor(16) as pool:
    assert set(pool.map(solve, range(64))) == {"solved"}
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


@pytest.mark.parametrize(
    ("puzzle", "rules"),
    [
        ("2 3 5 7 9 10 11 13 = 999983", {}),
        ("2 3 5 7 9 10 11 13 = 999983", {"game": "countdown"}),
        ("2 3 5 7 9 10 11 13 17 = 9999991", {}),
        pytest.param("2 3 5 7 9 10 11 13 17 19 = 999999937", {}, marks=pytest.mark.slow),
    ],
)
def test_large_refutations(kernels, puzzle, rules):
    result = fourops.solve(puzzle, **rules)
    assert (result.status, result.statistics["kernels"]) == ("unsolvable", True)


def test_a_hard_large_puzzle_is_solved_by_the_kernels(kernels):
    target = Fraction(23 * 47 * 59 + 31, 37 * 41 * 43 - 29)
    result = fourops.solve([23, 29, 31, 37, 41, 43, 47, 59], target)
    assert (result.status, result.statistics["kernels"]) == ("solved", True)


@pytest.mark.slow
def test_a_heavy_job_without_kernels_says_so_once():
    script = """
import sys
sys.modules["fourops.search.kernels"] = None
from fourops.cli import main
main()
"""

    def run(*arguments, **options):
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)

    assert "without compiled kernels" in run("--version").stdout
    assert run("solve", "3 3 8 8 24", "--backend=search").stderr == ""
    heavy = run("solve", input="2 3 5 7 9 10 11 = 99991\n" * 8)
    assert heavy.stdout.count("no solution") == 8
    assert heavy.stderr.count("kernels were not built") == 1
