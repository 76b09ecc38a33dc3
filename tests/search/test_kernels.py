"""The kernels against the plain search, on seeded puzzles under every rule set."""

import random
from fractions import Fraction
from math import prod

import pytest
from support import slow

import fourops
from fourops.models.distinct import class_key
from fourops.models.puzzle import Puzzle, language_of
from fourops.models.recheck import violation
from fourops.runtime.budget import Budget
from fourops.search.plain import PlainSearch

compiled = pytest.importorskip(
    "fourops.search.compiled", reason="the kernels were not built", exc_type=ImportError
)
large_hands = pytest.importorskip("fourops.search.large_hands")

PRIME = 2**61 - 1
SMALL = [0, 1, 1, 2, 2, 3, 5, 7, 8, 11, 25]
# Around each limit of machine words, with numbers that make multiples of the kernels' prime.
LARGE = [0, 1, 1, 2, 8, 2**29, 2**30, 2**31, 2**32 + 1, 2**53 + 1, 2**58, 2**59, 10**18 - 1]


def random_rules(chance, **fixed):
    rules = {
        "use": chance.choice(["all", "any"]),
        "order": chance.choice(["any", "fixed"]),
        "steps": chance.choice(["rational", "rational", "integer", "nonnegative", "positive"]),
        "ops": chance.choice(["+-*/", "".join(chance.sample("+-*/", chance.randint(1, 3)))]),
        "brackets": chance.random() < 0.7,
        "concat": chance.random() < 0.3,
        "negation": chance.random() < 0.3,
    }
    return fourops.Rules(**rules | fixed)


def random_puzzles(seed, count, cards, most, **fixed):
    """Each with the plain search on it. About half of the targets are made."""
    chance = random.Random(seed)
    for _ in range(count):
        rules = random_rules(chance, **fixed)
        hand = chance.choices(cards, k=chance.randint(1, most + (rules.order == "fixed")))
        hand = tuple(hand if rules.order == "fixed" else sorted(hand))
        values = list(PlainSearch(hand, rules, Budget()).values(only_whole=False)) or [(1, 1)]
        made = Fraction(*chance.choice(values))
        others = [made + 1, made + PRIME, made * (PRIME + 1), made / PRIME, -made, Fraction(0)]
        target = made if chance.random() < 0.4 else chance.choice(others)
        yield Puzzle(hand, target, rules), PlainSearch(hand, rules, Budget())


def kernels_on(puzzle):
    return compiled.CompiledSearch(puzzle.numbers, puzzle.language, Budget())


seeded = pytest.mark.parametrize(
    ("seed", "count", "cards", "most"),
    [
        (1, 80, SMALL, 4),
        (2, 60, LARGE, 4),
        slow(1, 400, SMALL, 4),
        slow(2, 300, LARGE, 4),
        slow(3, 250, SMALL, 5),
        slow(4, 150, LARGE, 5),
    ],
    ids=["small", "large", "more small", "more large", "small at length", "large at length"],
)


@seeded
def test_they_find_the_plain_searchs_very_expression(seed, count, cards, most):
    verdicts = set()
    for puzzle, plain in random_puzzles(seed, count, cards, most):
        found = kernels_on(puzzle).first(puzzle.target)
        assert found == plain.first(puzzle.target), puzzle
        verdicts.add(found is None)
    assert verdicts == {True, False}


@seeded
@pytest.mark.parametrize("distinct", ["algebraic", "written"])
def test_they_list_and_count_the_same_classes(distinct, seed, count, cards, most):
    written = distinct == "written"
    for puzzle, plain in random_puzzles(seed, count // 2, cards, most):
        listed = list(kernels_on(puzzle).solutions(puzzle.target, written=written))
        assert not any(violation(solution, puzzle) for solution in listed), puzzle
        ours, theirs = (
            {class_key(solution, distinct, puzzle.rules) for solution in solutions}
            for solutions in (listed, plain.solutions(puzzle.target, written=written))
        )
        assert ours == theirs, puzzle
        assert kernels_on(puzzle).count(puzzle.target, written, lambda _: None) == len(ours), puzzle


@seeded
def test_they_reach_the_same_values(seed, count, cards, most):
    for puzzle, plain in random_puzzles(seed, count // 2, cards, most):
        search = kernels_on(puzzle)
        for targets in (range(-20, 90), range(1, 300), range(2**58 - 9, 2**58 + 9)):
            assert search.made_targets(targets) == plain.made_targets(targets), puzzle
        ours, theirs = (
            (
                {Fraction(*pair) for pair in each.values(only_whole=False)},
                [(size, Fraction(*pair)) for size, pair in each.neighbours(puzzle.target)],
            )
            for each in (search, plain)
        )
        assert ours == theirs, puzzle


@pytest.mark.parametrize("steps", ["rational", "integer"])
def test_a_multiple_of_the_prime_is_not_taken_for_zero(steps):
    """8 * 2^58 - 1 is the prime, so its residue is 0 and has no inverse."""
    hand, rules = (1, 1, 3, 8, 8, 2**58, 2**58), fourops.Rules(steps=steps)
    for target in (3 * PRIME**2, Fraction(3, PRIME**2), PRIME * (PRIME + 3), 3 * PRIME**2 + 5):
        puzzle = Puzzle(hand, Fraction(target), rules)
        right = target != 3 * PRIME**2 + 5 and rules.allows_step(*target.as_integer_ratio())
        found = kernels_on(puzzle).first(puzzle.target)
        by_meeting = large_hands.LargeHand(hand, puzzle.language, Budget()).solution(puzzle.target)
        for solution in (found and found[0], by_meeting):
            assert (solution is not None) == right
            assert solution is None or violation(solution, puzzle) is None


def test_hands_that_share_tables_reach_what_they_do_alone():
    chance = random.Random(5)
    for _ in range(40):
        rules, size = random_rules(chance), chance.randint(1, 4)
        arrange = list if rules.order == "fixed" else sorted
        hands = [tuple(arrange(chance.choices(SMALL, k=size))) for _ in range(12)]
        caches, targets = compiled.TableCaches(5000, size), range(chance.choice([-9, 1]), 200)
        for hand in hands:
            alone = PlainSearch(hand, rules, Budget()).made_targets(targets)
            search = compiled.CompiledSearch(hand, language_of(rules), Budget(), caches)
            assert search.made_targets(targets) == alone


@pytest.mark.parametrize("use", ["all", "any"])
def test_the_countdown_kernel_reaches_what_the_plain_search_does(use):
    chance, rules = random.Random(6), fourops.Rules(use=use, steps="positive")
    cards = [1, 1, 2, 3, 4, 7, 9, 50, 100, 511]
    for size in range(2, 7):
        for targets in (range(1, 120), range(70, 500)):
            hands = [tuple(sorted(chance.choices(cards, k=size))) for _ in range(40 // size)]
            assert compiled.countdown.takes(hands, targets, rules)
            assert compiled.countdown.made_targets(hands, targets, rules, Budget()) == [
                PlainSearch(hand, rules, Budget()).made_targets(targets) for hand in hands
            ]


def test_all_of_countdown_goes_to_its_kernel(monkeypatch):
    monkeypatch.setattr(compiled.CompiledSearch, "made_targets", None)
    sweep = fourops.sweep(game="countdown")
    assert (sweep.hands, sweep.puzzles, sweep.solvable) == (13_243, 11_918_700, 10_871_986)


@pytest.mark.parametrize(
    ("puzzle", "rules"),
    [
        ("1 2 3 4 5 6 7 = 100", {}),
        slow("0 1 1 2 2 3 = 0", {"negation": True}),
        ("1 1 11 2 12 = 13", {"concat": True, "use": "any"}),
        ("1 2 3 4 5 6 7 8 9 = 100", {"game": "komachi", "brackets": True}),
    ],
)
def test_a_count_in_the_kernels_is_the_length_of_the_list(monkeypatch, puzzle, rules):
    listed = fourops.solve(puzzle, all=True, backend="search", **rules)
    rechecked = []
    monkeypatch.setattr("fourops.frontend.stream.violation", lambda *given: rechecked.append(given))
    counted = fourops.count(puzzle, backend="search", **rules)
    assert (counted.count, counted.complete) == (len(set(listed.solutions)), True)
    assert counted.statistics["kernels"]
    assert not rechecked


@pytest.mark.parametrize("steps", [slow("rational"), "positive"])
def test_there_is_no_cliff_for_long_numbers(steps):
    a, b, c, d, e, f, g, h = hand = [10**17 + 3 ** (2 * k + 5) for k in range(8)]
    for target, status in [((a * b + c) * d + (e * f - g) * h, "solved"), (prod(hand) - 1, None)]:
        result = fourops.solve(hand, target, steps=steps)
        assert (result.status, result.statistics["kernels"]) == (status or "unsolvable", True)


@pytest.mark.parametrize(("steps", "total"), [("rational", 208_951), ("integer", 137_515)])
def test_a_count_that_is_cut_short_is_a_lower_bound(steps, total):
    told = []

    def stop_at_the_third(so_far, _):
        told.append(so_far)
        if len(told) == 3:
            raise fourops.UnfinishedError("enough")

    result = fourops.count(range(1, 9), 100, steps=steps, progress=stop_at_the_third)
    assert (result.status, result.complete) == ("solved", False)
    assert 1 == told[0] < told[1] < told[2] == result.count < total
