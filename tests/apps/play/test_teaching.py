"""Ratings, the easiest solution and hints."""

import json
from fractions import Fraction

import pytest
from hypothesis import strategies as st
from random_puzzles import as_brute_force, random_case
from support import cli, for_all, json_lines, rule_sets, slow, small_numbers

import fourops
from fourops.apps.play import effort, order
from fourops.apps.play.rating import difficulty_of
from fourops.models.distinct import class_key
from fourops.models.operators import OPERATORS, UNARY
from fourops.models.puzzle import Puzzle


@st.composite
def solvable_puzzles(draw, rule_sets=rule_sets):
    rules = fourops.Rules(**draw(rule_sets))
    hand = draw(st.lists(small_numbers, min_size=2, max_size=4))
    values = fourops.reach(hand, rules=rules).values
    return Puzzle(tuple(hand), draw(st.sampled_from(values or [Fraction(1)])), rules)


def stated(puzzle):
    return {"numbers": list(puzzle.numbers), "target": puzzle.target, "rules": puzzle.rules}


reorderable = st.fixed_dictionaries(
    {
        "use": st.sampled_from(["all", "any"]),
        "steps": st.sampled_from(["rational", "integer", "nonnegative", "positive"]),
        "ops": st.sampled_from(["+-*/", "+-*/", "+-*", "+*/", "+-", "*/"]),
        "concat": st.booleans(),
    }
)


@for_all(solvable_puzzles(rule_sets | reorderable), quick=30, most=300)
def test_the_easiest_is_the_cheapest_tree_and_its_steps_are_graded_correct(puzzle):
    rating = fourops.rate(**stated(puzzle))
    written = fourops.solve(**stated(puzzle), all=True, distinct="written", backend="search")
    assert rating.status == written.status
    if not written.trees:
        assert (rating.difficulty, rating.level, rating.solution) == (None, None, None)
        return
    assert rating.tree in written.trees
    least = {}
    for tree in written.trees:
        key = class_key(tree, "algebraic", puzzle.rules)
        least[key] = min(least.get(key, 1e9), effort.cost_as_written(tree))
    assert effort.cost_as_written(rating.tree) == pytest.approx(min(least.values()))
    assert rating.count == len(least)
    if puzzle.target:
        # A factor of 0 hides the sign of the others, which reordering leaves as it was listed.
        expected = difficulty_of(puzzle.numbers, list(least.values()))
        expected -= effort.cost_of_copying(rating.tree)
        assert rating.difficulty == pytest.approx(expected, abs=0.011)
    assert fourops.check(rating.solution, **stated(puzzle)).correct
    assert fourops.check("\n".join(rating.steps) or rating.solution, **stated(puzzle)).correct


@pytest.mark.parametrize("seed", [*range(40), *(slow(seed) for seed in range(40, 100))])
def test_the_easiest_under_any_rules_is_the_cheapest_tree(seed):
    numbers, target, rules, trees = random_case(seed)
    rating = fourops.rate(numbers, target, **rules)
    assert rating.status == ("solved" if target in trees.values() else "unsolvable")
    if rating.tree is None:
        return
    assert trees[as_brute_force(rating.tree)] == target
    assert fourops.check(
        "\n".join(rating.steps) or rating.solution, numbers, target, **rules
    ).correct
    assert fourops.solve(numbers, target, hint=9, **rules).steps == rating.steps[:-1]
    if rating.count is not None:
        written = fourops.solve(
            numbers, target, all=True, distinct="written", backend="search", **rules
        ).trees
        least = min(map(effort.cost_as_written, written))
        assert effort.cost_as_written(rating.tree) == pytest.approx(least)


def test_every_operator_has_a_cost():
    assert effort.TRAITS.keys() == OPERATORS.keys()
    assert effort.UNARY_TRAITS.keys() == UNARY.keys()


def test_four_fours():
    easy, hard = (fourops.rate(game="four-fours", target=target) for target in (7, 73))
    assert (easy.level, set(easy.solution) <= set("4+-/"), hard.level) == (1, True, 5)
    assert {"It needs a root.", "It needs a decimal number, .(4)."} <= set(hard.why)


def test_of_countless_solutions_only_the_plainer_are_weighed(monkeypatch):
    monkeypatch.setattr("fourops.apps.play.rating.MOST_SOLUTIONS_WEIGHED", 20)
    zero = fourops.rate(game="four-fours", target=0)
    assert (zero.solution, zero.count) == ("44-44", None)
    assert zero.why[0] == "Only the plainer solutions were weighed."
    monkeypatch.setattr("fourops.apps.play.rating.MOST_SOLUTIONS_WEIGHED", 1)
    needs_a_power = {"numbers": "2 2 5 = 625", "ops": "+-*/^"}
    assert fourops.rate(**needs_a_power).count == fourops.count(**needs_a_power).count > 1


def test_where_numbers_repeat_the_shortest_solutions_are_weighed():
    rating = fourops.rate([2, 7], 100, use="repeat")
    assert (rating.solution, rating.count) == ("7*2*7+2", None)


def test_where_copies_join_the_fewest_are_weighed():
    rating = fourops.rate([5], 12, use="repeat", concat=True)
    assert (rating.solution, rating.count) == ("(55+5)/5", None)


def test_a_double_factorial_is_rated():
    rating = fourops.rate([5, 6], 63, unary="double-factorial")
    assert rating.steps == ("6!! = 48", "5!! = 15", "48 + 15 = 63")
    assert "It needs a factorial." in rating.why


def test_a_rating_as_json():
    rating = fourops.rate("3 3 8 8 = 24").as_dict()
    assert list(rating) == [
        *("numbers", "target", "rules", "status", "difficulty", "level", "solution", "steps"),
        *("why", "count", "seconds"),
    ]
    assert (rating["level"], rating["solution"]) == (5, "8/(3-8/3)")
    assert rating["steps"] == ["8 / 3 = 8/3", "3 - (8/3) = 1/3", "8 / (1/3) = 24"]
    assert rating["why"][0] == "There is only one solution."
    assert any("fraction, 8/3" in reason for reason in rating["why"])


def test_countdown_gets_an_answer_that_a_person_would_give():
    puzzle = {"numbers": "2 6 6 8 75 100 = 621", "game": "countdown"}
    assert "7500" in " ".join(fourops.explain(fourops.solve(**puzzle).solutions[0]))
    (easiest,) = fourops.solve(**puzzle, prefer="easiest").solutions
    assert max(int(step.split()[-1]) for step in fourops.explain(easiest)) < 700
    assert easiest == fourops.rate(**puzzle).solution


def test_the_order_of_the_hand_and_the_back_end_change_nothing():
    easiest = fourops.solve([2, 3, 4, 6], 24, prefer="easiest", all=True).solutions
    for backend in ("z3", "search"):
        again = fourops.solve([6, 2, 4, 3], 24, prefer="easiest", all=True, backend=backend)
        assert (again.solutions, again.backend) == (easiest, backend)


@pytest.mark.parametrize("distinct", ["algebraic", "written", "essential"])
def test_all_solutions_come_easiest_first(distinct):
    asked = {"numbers": "1 2 3 4 = 24", "distinct": distinct, "backend": "search"}
    shown = []
    result = fourops.solve(**asked, prefer="easiest", all=True, on_solution=shown.append)
    costs = [round(effort.cost_as_written(tree), 6) for tree in result.trees]
    assert (costs, shown) == (sorted(costs), list(result.solutions))
    assert (result.count, result.complete) == (fourops.count(**asked).count, True)
    first = fourops.solve(**asked, prefer="easiest", limit=2)
    assert (first.solutions, first.stopped_by) == (result.solutions[:2], "limit")


def test_the_nearest_miss_is_given_the_easiest_way():
    hand = [25, 50, 75, 100, 3, 6]
    result = fourops.solve(hand, 962, game="countdown", closest=True, prefer="easiest")
    assert (result.status, result.closest.value) == ("unsolvable", 961)
    assert result.closest.solution == fourops.rate(hand, 961, game="countdown").solution


def test_running_out_of_time_is_unknown():
    asked = {"numbers": "1 2 3 4 5 6 = 1", "concat": True, "negation": True, "timeout": 0.02}
    rating = fourops.rate(**asked)
    assert (rating.status, rating.difficulty, rating.solution) == ("unknown", None, None)
    assert "`timeout`" in rating.message
    for options in ({"prefer": "easiest"}, {"hint": 1}):
        result = fourops.solve(**asked, **options)
        assert (result.status, result.solutions, result.stopped_by) == ("unknown", (), "time")


def test_a_faulty_reordering_is_caught(monkeypatch):
    class Faulty(order.Orders):
        def easiest(self, solution):
            return solution.left

    monkeypatch.setattr("fourops.apps.play.rating.Orders", Faulty)
    with pytest.raises(fourops.SolverError, match="reordering gave"):
        fourops.rate("1 2 3 4 = 24")


@pytest.mark.parametrize(
    ("call", "options", "message"),
    [
        (fourops.rate, {"numbers": "1 2 3 4 5 6 7 = 8"}, "up to 6 numbers"),
        (fourops.solve, {"game": "komachi", "prefer": "easiest"}, "up to 6 numbers"),
        (fourops.solve, {"numbers": "1 2 3", "prefer": "best"}, "choose from fewest, easiest"),
        (fourops.solve, {"numbers": "1 2 3", "hint": 0}, "a whole number from 1"),
        (fourops.solve, {"numbers": "1 2 3", "hint": 1, "all": True}, "keeps the solution back"),
        (fourops.solve, {"numbers": "1 2 3", "hint": 1, "closest": True}, "keeps the solution"),
    ],
)
def test_refusals(call, options, message):
    with pytest.raises(fourops.InputError, match=message):
        call(**options)


@pytest.mark.parametrize(("asked", "shown"), [(1, 1), (2, 2), (3, 2), (99, 2)])
def test_a_hint_is_the_first_steps_and_never_the_last(asked, shown):
    given_away = []
    hint = fourops.solve("1 5 5 5 = 24", hint=asked, on_solution=given_away.append)
    assert hint.steps == fourops.rate("1 5 5 5 = 24").steps[:shown]
    assert (hint.status, hint.steps_left) == ("solved", 3 - shown)
    assert (hint.solutions, hint.trees, given_away) == ((), (), [])
    assert "*" not in json.dumps(hint.as_dict() | {"rules": None}) + repr(hint.step_trees)


def test_hints_on_the_command_line():
    done = cli("solve 3 3 8 8 24 --hint 1 --explain --format unicode")
    assert done.stdout.splitlines()[1:3] == ["  8 ÷ 3 = 8/3", "2 steps to go"]
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 4)
    done = cli("solve --hint 1 --json", input="3 3 8 8 24\n1 1 1 1 24\n")
    solved, unsolvable = json_lines(done.stdout)
    assert (solved["solutions"], solved["steps"]) == ([], ["8 / 3 = 8/3"])
    assert (unsolvable["status"], unsolvable["steps"], done.returncode) == ("unsolvable", [], 1)


def test_a_hand_too_large_to_rate_still_gets_a_hint():
    assert len(fourops.solve(game="komachi", hint=2, backend="search").steps) == 2


@pytest.mark.parametrize(
    ("arguments", "code", "printed"),
    [
        ("4 6 24 --format unicode", 0, "6 × 4 = 24\nlevel 1 of 5"),
        ("4 6 24 --json", 0, '"steps": ["6 * 4 = 24"]'),
        ("1 1 24", 1, "no solution under the rules: use all"),
        (
            "1 2 3 4 5 6 1 --negation --timeout 0.01",
            3,
            "unknown: out of time after 0.01 s; raise --timeout",
        ),
        ("--game komachi", 2, "up to 6 numbers"),
    ],
)
def test_the_rate_command(arguments, code, printed):
    done = cli("rate", arguments)
    assert (done.returncode, printed in done.stdout + done.stderr) == (code, True)


def test_long_numbers_raise_the_level_only_where_the_reasons_say_so():
    long = 123456789012345678
    copied, worked = (fourops.rate([long, small], long + small) for small in (1, 7))
    assert (copied.level, copied.why[1:]) == (1, ("It takes 1 step, with next to no arithmetic.",))
    assert (worked.level, worked.why[1:]) == (
        5,
        ("It takes 1 step.", "It works with long numbers."),
    )
