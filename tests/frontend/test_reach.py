"""The first missing value of a large hand, and which solutions `reach` shows."""

import random
import sys
from fractions import Fraction
from itertools import count

import pytest

import fourops
from fourops import Rules
from fourops.frontend import reach
from fourops.runtime.budget import Budget, watching
from fourops.search.engine import Search


@pytest.fixture
def asked(monkeypatch):
    """The targets that no sieve has settled."""
    targets, ask = [], Search._ask

    def counted(search, target):
        targets.append(target)
        return ask(search, target)

    monkeypatch.setattr(Search, "_ask", counted)
    return targets


def test_few_targets_are_asked_about(kernels, asked):
    assert fourops.reach(range(1, 9), targets="1..2").first_missing == 7187
    assert len(asked) < 200


def test_a_long_range_is_sieved_and_a_short_one_is_not(kernels, asked):
    assert len(fourops.reach(range(1, 9), targets="1..7000").values) == 7000
    assert len(asked) < 200
    search = Search(tuple(range(1, 9)), Rules(), Budget())
    asked.clear()
    assert len(list(search.values(range(1, 501)))) == len(asked) == 500


def test_a_small_hand_that_soon_misses_a_value_is_not_sieved(monkeypatch):
    monkeypatch.setattr(Search, "_sieved", lambda _: pytest.fail("a sieve was made"))
    assert fourops.reach(game="four-fours").first_missing == 113


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hand", "rules", "missing"),
    [
        (range(1, 8), {"use": "any", "ops": "+-*/^"}, 9434),
        ([1, 2, 4, 11, 34, 152, 1079, 6610], {}, 93221),
    ],
    ids=["A071794", "A357891"],
)
def test_published_first_missing_values(kernels, hand, rules, missing):
    assert fourops.reach(hand, targets="1..2", timeout=0, **rules).first_missing == missing


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"steps": "integer", "use": "any"},
        {"steps": "nonnegative", "negation": True},
        {"order": "fixed", "concat": True, "brackets": False},
        {"ops": "+-*/^", "magnitude": 1},
        {"ops": "-^", "unary": "minus"},
        {"unary": "sqrt,factorial", "magnitude": 2},
        {"decimal": "point"},
        {"use": "repeat", "length": "2..3"},
        {"use": "any", "length": "2", "left_to_right": True},
        {"stock": "+*/", "max_brackets": 1},
    ],
    ids=str,
)
def test_a_sieve_changes_no_answer(monkeypatch, rules):
    monkeypatch.setattr("fourops.search.engine._questions_worth_a_sieve", lambda *_: 1)
    chance, rules = random.Random(1), Rules(**rules)
    for _ in range(8):
        hand = tuple(chance.choices([-2, 0, 1, 2, 3, 4, 7, 8], k=chance.randint(1, 4)))
        if rules.concat or rules.decimal != "none":
            hand = tuple(map(abs, hand))
        values = set(Search(hand, rules, Budget()).values(None))
        search, targets = Search(hand, rules, Budget()), range(-5, 60)
        assert list(filter(search.makes, targets)) == [n for n in targets if n in values], hand
        assert search._sieve
        missing = next(n for n in count(1) if n not in values)
        assert fourops.reach(hand, rules=rules, targets="0..0").first_missing == missing


@pytest.mark.parametrize("prefer", ["fewest", "easiest"])
def test_each_solution_is_the_one_that_solve_prefers(prefer):
    options = {"game": "countdown", "prefer": prefer}
    hand, shares = [2, 6, 6, 8, 75, 100], []
    with watching(shares.append):
        reached = fourops.reach(hand, targets="620..623", solutions=True, **options)
    assert reached.solutions == {
        target: fourops.solve(hand, target, **options).solutions[0] for target in range(620, 624)
    }
    assert shares == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    ("size", "options", "message"),
    [
        (4, {"prefer": "easiest"}, "add `solutions=True`"),
        (4, {"prefer": "best", "solutions": True}, "choose from fewest, easiest"),
        (7, {"prefer": "easiest", "solutions": True}, "up to 6 numbers"),
    ],
)
def test_a_preference_that_cannot_be_met_is_refused(size, options, message):
    with pytest.raises(fourops.InputError, match=message):
        fourops.reach(range(1, size + 1), **options)


def test_values_that_wait_to_be_merged_are_not_objects(monkeypatch):
    """Objects by the ten million take seconds to free, long after the deadline."""
    monkeypatch.setattr(reach, "_SORTED_AT_ONCE", 5000)
    monkeypatch.setattr(reach, "_UNPACKED_AT_ONCE", 50)
    values = [(n * 7919 % 50_000, 3) for n in range(100_000)]
    before = sys.getallocatedblocks()
    ascending = reach._ascending(iter(values), Budget())
    first = next(ascending)
    assert sys.getallocatedblocks() - before < len(values) / 5
    assert [first, *ascending] == [Fraction(n, 3) for n in range(50_000)]


def test_values_that_are_one_float_are_still_in_order():
    tops = [sign * (10**digits + n) for sign in (1, -1) for digits in (30, 400) for n in (3, 1, 2)]
    pairs = [(top * common, 7 * common) for top in tops for common in (1, 2)]
    ascending = list(reach._ascending(iter(pairs), Budget()))
    assert ascending == [Fraction(top, 7) for top in sorted(tops)]
