"""Each shortcut runs where its laws hold, loses nothing there, and is off elsewhere."""

from dataclasses import replace
from fractions import Fraction

import brute_force
import pytest
from hypothesis import strategies as st
from random_puzzles import random_case
from support import for_all, rule_sets, shares, small_numbers

import fourops
from fourops.models.distinct import algebraic_key
from fourops.models.operators import NO_LAWS
from fourops.models.puzzle import language_of
from fourops.runtime.budget import Budget
from fourops.search.bounds import height_limit, may_make
from fourops.search.descent import can_descend
from fourops.search.engine import exhaustive_search_for
from fourops.search.plain import PlainSearch


def assert_the_bounds_admit(trees, numbers, rules):
    language = language_of(fourops.Rules(**rules), numbers)
    limit = height_limit(tuple(numbers), language)
    for value in set(trees.values()):
        assert may_make(value.as_integer_ratio(), tuple(numbers), language), (numbers, rules, value)
        assert max(abs(value.numerator), value.denominator) < limit, (numbers, rules, value)


@for_all(rule_sets, st.lists(small_numbers, min_size=1, max_size=4), quick=50, most=300)
def test_bounds_rule_out_nothing_that_the_four_operators_make(rules, numbers):
    rules = rules | {"use": "all"}
    assert_the_bounds_admit(brute_force.all_trees(numbers, **rules), numbers, rules)


@pytest.mark.parametrize("seeds", shares(50, 300))
def test_bounds_rule_out_nothing_under_any_rules(seeds):
    for numbers, _, rules, trees in map(random_case, seeds):
        if "use" not in rules:
            assert_the_bounds_admit(trees, numbers, rules)


@pytest.mark.parametrize("numbers", [[9, 9, 9], [99, 99], ["8/9", "7/8", 9]], ids=str)
def test_the_height_limit_holds_where_it_is_tight(numbers):
    numbers = [int(n) if n.denominator == 1 else n for n in map(Fraction, numbers)]
    rules = {"unary": "sqrt", "decimal": "repeating"}
    assert_the_bounds_admit(brute_force.all_trees(numbers, **rules), numbers, rules)


def test_a_language_with_no_laws_gets_no_descent_and_no_bound_on_size():
    lawful = language_of(fourops.Rules(), (2, 3))
    lawless = replace(lawful, laws=NO_LAWS)
    assert can_descend(lawful) and not may_make((100, 1), (2, 3), lawful)
    assert not can_descend(lawless) and may_make((100, 1), (2, 3), lawless)


@pytest.mark.parametrize(
    "rules",
    [{"stock": "+*"}, {"max_brackets": 0}, {"length": 1, "concat": True}, {"left_to_right": True}],
    ids=str,
)
def test_a_large_hand_keeps_the_limits_on_its_spelling(rules):
    """The front end re-checks each answer, so a shortcut that ignored a limit would raise."""
    rules = {"order": "fixed", "ops": "+*", "concat": True} | rules
    result = fourops.solve(range(1, 9), 12 * 345 + 678, backend="search", **rules)
    assert result.status == ("unsolvable" if "length" in rules else "solved")
    assert not result.statistics["descents"] and not result.statistics["kernels"]


def test_the_four_operators_go_first_only_where_that_keeps_the_fewest_numbers():
    assert fourops.solve("2 3 4", 8, use="any", ops="+^", require=2).solutions == ("2^3",)
    assert fourops.solve("1 3 5", 6, use="any", unary="factorial").solutions == ("3!",)


def test_the_kernels_serve_rules_that_only_pick_or_add():
    for rules in {"require": 100}, {"length": "5..6"}, {"use": "all", "ops": "+-*/^"}:
        result = fourops.solve("25 50 75 100 3 6 952", game="countdown", **rules)
        assert (result.status, bool(result.statistics["kernels"])) == (
            "solved",
            fourops.has_kernels(),
        )


@pytest.mark.parametrize(
    ("numbers", "rules"),
    [(range(1, 10), {}), (range(1, 10), {"use": "any"}), ([3, 5], {"use": "repeat"})],
)
def test_a_large_hand_makes_no_value_that_a_step_may_not_give(numbers, rules):
    result = fourops.solve(numbers, -5, steps="positive", require=3, backend="search", **rules)
    assert result.status == "unsolvable"


@pytest.mark.parametrize("rules", [{}, {"left_to_right": True}, {"ops": "-^", "negation": True}])
def test_numbers_that_repeat_share_their_tables(rules):
    hand, rules = (2, 3, 10), fourops.Rules(use="repeat", length="2..5", **rules)
    apart = PlainSearch(hand, rules, Budget())
    shared = exhaustive_search_for(hand, language_of(rules), Budget())
    assert set(shared.values(only_whole=False)) == set(apart.values(only_whole=False))
    assert shared.effort < apart.effort
    for target in map(Fraction, (0, 1, 17, "-1/2")):
        assert shared.count(target, True, print) == apart.count(target, True, print)
        classes = [
            set(map(algebraic_key, search.solutions(target, written=False)))
            for search in (shared, apart)
        ]
        assert classes[0] == classes[1]


def test_a_target_past_every_value_is_refuted_without_a_search():
    result = fourops.solve("2 3 5 7 9 10 11 13 17 19 = 9999999967")
    assert result.status == "unsolvable"
    # Only the given numbers are looked at, one by one.
    assert result.statistics["values tried"] < 200


@pytest.mark.parametrize(("target", "steps"), [(0, "positive"), (-5, "nonnegative")])
def test_a_target_that_no_step_may_give_is_refuted_without_a_search(target, steps):
    result = fourops.solve(range(1, 21), target, steps=steps, use="any")
    assert result.status == "unsolvable"
    # Only the given numbers are looked at, one by one.
    assert result.statistics["values tried"] < 200
    assert fourops.count([0, *range(1, 20)], 0, steps="positive", use="any").count == 1
