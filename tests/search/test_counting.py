"""Counting classes without listing them, against the listing and published figures."""

import random
from fractions import Fraction

import pytest
from support import slow

import fourops
from fourops import Rules
from fourops.models.distinct import class_key
from fourops.runtime.budget import Budget, watching
from fourops.search.counts import _Counter, can_count_classes, count_classes
from fourops.search.engine import Search, tallies_for

PRIME = 2**61 - 1
DECKS = [
    range(3),
    range(5),
    range(1, 5),
    range(14),
    range(1, 14),
    # 8 * 2^58 - 1 is the kernels' prime, and the products are too long for machine words.
    [0, 1, 1, 2, 8, 2**31, 2**58, 2**58, 10**18 - 1],
]


def counted(hand, target, rules):
    """At any size of hand. Each count that is told on the way must be a lower bound."""
    assert can_count_classes(hand, rules)
    told, budget = [0], Budget()
    targets = [Fraction(target)]
    (total,) = count_classes(
        hand, rules, targets, tallies_for(budget), budget, told.append
    ).values()
    assert max(told) == total
    return total


def listed(hand, target, rules):
    solutions = Search(hand, rules, Budget()).solutions(Fraction(target), written=False)
    return len({class_key(solution, "algebraic", rules) for solution in solutions})


def walked(hand, target, rules):
    """The kernels' listing, without building a tree for each class."""
    return Search(hand, rules, Budget()).whole_hand().count(Fraction(target), False, lambda _: None)


def random_puzzles(seed, count, sizes, decks):
    chance = random.Random(seed)
    for _ in range(count):
        hand = tuple(sorted(chance.choices(chance.choice(decks), k=chance.choice(sizes))))
        fraction = Fraction(chance.randint(-5, 5), chance.randint(1, 4))
        targets = [0, 1, -1, chance.randint(-30, 30), chance.randint(1, 100), fraction]
        target = chance.choice([*targets, hand[-1], hand[-1] * 8 - 1])
        yield hand, target, Rules(use=chance.choice(["all", "all", "any"]))


@pytest.mark.parametrize("count", [60, slow(300)])
def test_it_is_the_length_of_the_list(either_build, count):
    puzzles = list(random_puzzles(1, count, [1, 2, 3, 4, 4, 4, 5], DECKS))
    counts = [counted(*puzzle) for puzzle in puzzles]
    assert counts == [listed(*puzzle) for puzzle in puzzles]
    assert sum(map(bool, counts)) > count / 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "count", "decks"), [(5, 2000, DECKS), (6, 400, DECKS[:-1]), (7, 60, DECKS[:-1])]
)
def test_it_is_the_length_of_the_list_for_larger_hands(kernels, size, count, decks):
    for puzzle in random_puzzles(size, count, [size], decks):
        assert counted(*puzzle) == walked(*puzzle), puzzle


@pytest.mark.parametrize(
    ("hand", "target", "rules"),
    [
        ((0,), 0, {}),
        ((0, 0, 0, 0, 0), 0, {}),
        # Sums and products that are their own negative, within others that are.
        ((1, 1, 1, 1, 1, 1, 1, 1), 0, {}),
        ((2, 2, 2, 3, 3, 3), 0, {}),
        ((2, 3, 4), -9, {}),
        ((Fraction(1, 2), Fraction(1, 2), 1, 2, 3), 1, {}),
        ((1, 3, 8, 8, 2**58), Fraction(3, PRIME) + 8, {}),
        ((1, 2, 2, 3, 5), 6, {"use": "any", "require": (2, 5)}),
        ((1, 2, 2, 3, 5), 6, {"use": "any", "length": "2..4"}),
        ((2, 3), 12, {"use": "repeat", "length": "1..5"}),
        ((0, 2, 3), -1, {"use": "repeat", "length": "3..4", "require": (0,)}),
    ],
)
def test_edges_and_choices_of_numbers(either_build, hand, target, rules):
    rules = Rules(**rules)
    assert counted(hand, target, rules) == listed(hand, target, rules)


@pytest.mark.parametrize(
    "rules",
    [
        {"order": "fixed"},
        {"steps": "integer"},
        {"steps": "positive"},
        {"ops": "+-*"},
        {"ops": "+-*/^"},
        {"brackets": False},
        {"concat": True},
        {"negation": True},
        {"unary": "minus"},
        {"unary": "sqrt"},
        {"decimal": "point"},
        {"left_to_right": True},
        {"stock": "++--**//"},
        {"max_brackets": 2},
    ],
    ids=str,
)
def test_it_is_off_under_other_rules(rules):
    assert not can_count_classes((1, 2, 3), Rules(**rules))


def test_it_is_off_for_negative_numbers():
    assert not can_count_classes((-1, 2, 3), Rules())


@pytest.mark.parametrize(("size", "classes"), [(2, 6), (3, 68), (4, 1170), (5, 27142)])
def test_the_census_has_the_published_number_of_classes(size, classes):
    """OEIS A140606. No form over numbers so far apart is 0."""
    hand, budget = tuple(10 ** (3**power) + 1 for power in range(size)), Budget()
    signed, without_minus = (
        _Counter([hand], [Fraction(1)], tallies_for(budget), budget, signs)._counts_of(hand).census
        for signs in (2, 1)
    )
    assert signed.chains.terms - without_minus.chains.terms == classes


def test_a_tally_holds_counts_beyond_64_bits(either_build):
    tallies = tallies_for(Budget())
    one, many, products = tallies.new(), tallies.new(), tallies.new()
    one.add(3)
    one.finish()
    many.add_all(one, 3**30)
    many.finish()
    products.add_steps(["*"], many, many, 3**20)
    products.finish(3)
    assert products.count_of(9) == 3**79 > 2**125
    assert many.matches(many) == 3**60


@pytest.mark.parametrize(("size", "classes"), [(7, 5430), slow(8, 208_951)])
def test_count_takes_the_shortcut(either_build, size, classes):
    result = fourops.count(range(1, size + 1), 100)
    assert (result.count, result.complete) == (classes, True)
    assert result.statistics["values tallied"]
    assert result.statistics["kernels"] == (either_build == "kernels")


@pytest.mark.slow
def test_nine_numbers(kernels):
    assert fourops.count(range(1, 10), 100).count == 6_389_027


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hand", "classes"),
    [
        ((1, 2, 3, 4, 5, 6, 7, 8, 9, 10), 261_897_713),
        ((1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6), 967_388_418),
    ],
)
def test_peeling_off_the_greatest_number_confirms_the_benchmarks_counts(kernels, hand, classes):
    """`count` peels off the least, so each class has another derivation there."""
    budget = Budget()
    counter = _Counter([hand[::-1]], [Fraction(100)], tallies_for(budget), budget, signs=2)
    assert counter.count(lambda _: None) == {100: classes}


@pytest.mark.parametrize("options", [{}, {"steps": "integer"}, {"distinct": "written"}], ids=str)
def test_a_long_count_says_how_far_it_is(kernels, options):
    shares = []
    with watching(shares.append):
        fourops.count(range(1, 9), 100, **options)
    assert shares == sorted(shares)
    assert 0 <= shares[0] < 0.2 and 0.8 < shares[-1] <= 1


@pytest.mark.slow
def test_out_of_memory_leaves_the_count_unfinished(kernels):
    result = fourops.count(range(1, 13), 100, memory="30M", timeout=0)
    assert (result.complete, result.stopped_by) == (False, "memory")
    assert result.statistics["values tallied"]
