"""Many targets for one hand: the first missing value, counts, and which solutions are shown."""

import random
import sys
import tracemalloc
from fractions import Fraction
from itertools import count

import pytest
from support import cli, json_lines, slow

import fourops
from fourops import Rules
from fourops.runtime.budget import Budget, watching
from fourops.search import engine, ranges
from fourops.search.engine import Search
from fourops.search.ranges import Ranges


@pytest.fixture
def asked(monkeypatch):
    """The targets that no sieve has settled."""
    targets, is_solution = [], Ranges._is_solution

    def counted(self, target, found):
        targets.append(target)
        return is_solution(self, target, found)

    monkeypatch.setattr(Ranges, "_is_solution", counted)
    return targets


def test_few_targets_are_asked_about(kernels, asked):
    assert fourops.reach(range(1, 9), targets="1..2").first_missing == 7187
    assert len(asked) < 200


def test_a_long_range_is_sieved_and_a_short_one_is_not(kernels, asked):
    assert len(fourops.reach(range(1, 9), targets="1..7000").values) == 7000
    assert len(asked) < 200
    search = Search(tuple(range(1, 9)), Rules(), Budget())
    asked.clear()
    assert len(list(Ranges(search).values(range(1, 101)))) == len(asked) == 100


def test_a_sieve_that_was_too_short_is_followed_by_a_longer_one_at_once(
    kernels, asked, monkeypatch
):
    monkeypatch.setattr(ranges, "_SHORTEST_SIEVE", 1000)
    assert fourops.reach("1..9", use="any", first_missing=True).first_missing == 38103
    assert max(asked) < 1000


def test_a_small_hand_that_soon_misses_a_value_is_not_sieved(monkeypatch):
    monkeypatch.setattr(ranges, "exhaustive_search_for", lambda *_: pytest.fail("it was sieved"))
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
    monkeypatch.setattr(Ranges, "_questions_worth_a_sieve", 1)
    chance, rules = random.Random(1), Rules(**rules)
    for _ in range(8):
        hand = tuple(chance.choices([-2, 0, 1, 2, 3, 4, 7, 8], k=chance.randint(1, 4)))
        if rules.concat or rules.decimal != "none":
            hand = tuple(map(abs, hand))
        values = set(Ranges(Search(hand, rules, Budget())).values(None))
        sieved = Ranges(Search(hand, rules, Budget()))
        for target in range(-5, 60):
            assert sieved._makes(target, 1000) == (target in values), (hand, target)
        assert sieved._sieve
        missing = next(n for n in count(1) if n not in values)
        assert fourops.reach(hand, rules=rules, targets="0..0").first_missing == missing
        assert fourops.reach(hand, rules=rules, first_missing=True).first_missing == missing


@pytest.mark.parametrize("seed", [0, *map(slow, range(1, 12))])
@pytest.mark.parametrize("steps", ["rational", "integer", "nonnegative", "positive"])
def test_bitmaps_and_holes_give_what_the_tables_do(kernels, steps, seed):
    chance = random.Random(seed)
    rules = Rules(steps=steps, use=chance.choice(["all", "any"]))
    hand = tuple(chance.choices(range(8), k=7))
    made = Search(hand, rules, Budget()).whole_hand().made_targets(range(-50, 20_000))
    missing = made.index(0, 51) - 50
    assert fourops.reach(hand, rules=rules, first_missing=True).first_missing == missing
    for targets in (range(-50, 20_000), range(1, missing + 300)):
        reached = fourops.reach(hand, rules=rules, targets=targets)
        assert list(reached.values) == [n for n in targets if made[n + 50]]
        assert reached.first_missing == missing


@pytest.mark.parametrize(
    ("hand", "use", "missing"),
    [
        ("1..9", "any", 38103),
        slow("1..10", "any", 231051),
        ([11] * 11, "all", 634),
        slow([12] * 12, "all", 1121),
        slow("1 2 4 11 34 152 1143 8285", "any", 98863),
    ],
    ids=["A060315(9)", "A060315(10)", "A182002(11)", "A182002(12)", "A217043"],
)
def test_published_records(kernels, asked, hand, use, missing):
    result = fourops.reach(hand, use=use, first_missing=True)
    assert (result.first_missing, result.complete, result.made_below) == (missing, True, None)
    assert len(asked) < missing / 2


def test_a_range_of_whole_values_comes_from_the_bitmaps(kernels, asked):
    reached = fourops.reach("1..9", use="any", steps="integer", targets="1..600000")
    assert (len(reached.values), asked) == (106762, [])


def test_a_first_missing_value_that_is_cut_short_says_how_far_it_came(monkeypatch):
    makes = Ranges._makes

    def until_twenty(self, target, stop):
        if target == 20:
            raise fourops.UnfinishedError("out of time", "time")
        return makes(self, target, stop)

    monkeypatch.setattr(Ranges, "_makes", until_twenty)
    done = cli("reach 1..4 --first-missing --json")
    (record,) = json_lines(done.stdout)
    assert (done.returncode, record["first_missing"], record["made_below"]) == (3, None, 20)
    assert "below 20 is made" in cli("reach 1..4 --first-missing").stdout


@pytest.mark.parametrize(
    ("call", "options"),
    [
        (fourops.reach, {}),
        (fourops.reach, {"first_missing": True}),
        (fourops.count, {"targets": "1..5"}),
    ],
)
def test_a_result_for_many_targets_is_true_only_if_it_is_complete(call, options):
    assert call("1..4", **options)
    with pytest.raises(fourops.UnfinishedError, match="out of time"):
        bool(call("1..4", timeout=1e-9, **options))


@pytest.mark.parametrize("option", [{"targets": "1..9"}, {"solutions": True}])
def test_the_first_missing_value_comes_alone(option):
    with pytest.raises(fourops.InputError, match="lists no values"):
        fourops.reach("1..4", first_missing=True, **option)


@pytest.mark.parametrize(
    ("hand", "options"),
    [
        ("0 2 3 3", {}),
        ("1 2 2 5", {"distinct": "written", "use": "any"}),
        ("1 1 4 6", {"distinct": "essential"}),
        ("2 3 4", {"ops": "+-*/^"}),
        ("1..5", {"game": "komachi"}),
        ("0 1 2 2 3 3 5", {}),
        slow("1..7", {"use": "any"}),
        slow("1 2 2 3 3 4 4", {"steps": "positive"}),
        ("2 3 5", {"backend": "z3"}),
    ],
    ids=str,
)
def test_a_table_of_counts_is_the_count_of_each_target(either_build, hand, options):
    targets = range(-1, 3) if len(hand) > 9 or hand == "1..7" else range(-3, 9)
    table = fourops.count(hand, targets=targets, timeout=0, **options)
    assert (table.complete, table.backend) == (True, options.get("backend", "search"))
    options = options | {"backend": "search", "timeout": 0}
    assert table.counts == {n: fourops.count(hand, n, **options).count for n in targets}


def test_the_classes_of_a_large_hand_are_counted_once_for_all_targets(kernels, monkeypatch):
    calls, count_classes = [], engine.count_classes
    monkeypatch.setattr(engine, "count_classes", lambda *a: calls.append(a) or count_classes(*a))
    assert fourops.count("1..8", targets="99..101").counts[100] == 208_951
    assert len(calls) == 1


def test_counts_in_json_are_keyed_by_value():
    (record,) = json_lines(cli("count --game komachi --targets 99..100 --json").stdout)
    assert (list(record["counts"]), record["counts"]["100"]) == (["99", "100"], 101)


def test_a_table_that_is_cut_short_holds_no_part_of_a_count():
    done = cli("count 1..12 --targets 1..5 --timeout 0.3 --json")
    (record,) = json_lines(done.stdout)
    assert (done.returncode, record["complete"], record["counts"]) == (3, False, {})


@pytest.mark.parametrize(
    "option", [{"target": 3}, {"limit": 2}, {"targets": "1..999999999999"}], ids=str
)
def test_a_table_that_cannot_be_counted_is_refused(option):
    with pytest.raises(fourops.InputError):
        fourops.count("1..4", **{"targets": "1..9"} | option)


@pytest.mark.parametrize(
    ("line", "options", "numbers", "target"),
    [
        ("1..4 24", {}, (1, 2, 3, 4), 24),
        ("9..7 1 .. 2 = 5", {}, (9, 8, 7, 1, 2), 5),
        ("-1..1, 25", {"target": 24}, (-1, 0, 1, 25), 24),
        ("1..4 24", {"game": "24"}, (1, 2, 3, 4), 24),
        ("6..10", {"game": "make10"}, (6, 7, 8, 9, 10), 10),
        ("1 2 .. 4 = 5", {}, (1, 2, 3, 4), 5),
        ("1 3..5 = 5", {}, (1, 3, 4, 5), 5),
        ("1..2, 4 .. 6 = 5", {}, (1, 2, 4, 5, 6), 5),
        ("24: 1..4", {}, (1, 2, 3, 4), 24),
    ],
)
def test_a_range_stands_for_its_numbers(line, options, numbers, target):
    result = fourops.solve(line, backend="search", **options)
    assert (result.numbers, result.target) == (numbers, target)


@pytest.mark.parametrize(
    ("line", "message"),
    [("1..9", "no target"), ("25 50 1..5", "no target"), ("1..999999999999 = 3", "over 1,000")],
)
def test_a_range_is_never_the_target_or_endless(line, message):
    with pytest.raises(fourops.InputError, match=message):
        fourops.solve(line)


@pytest.mark.parametrize(
    "hand",
    ["2 4 .. 10", "[1,3..9]", "[2, 4..10]", "1 3 5..11", "9, 7 .. 1", "25 50 .. 100", "1..1,000"],
)
def test_a_range_with_two_readings_is_refused(hand):
    with pytest.raises(fourops.InputError, match="could"):
        fourops.solve(hand, 5)


@pytest.mark.skipif(not engine.HAS_KERNELS, reason="the kernels were not built")
def test_values_from_bitmaps_take_no_byte_for_each_number_up_to_the_largest():
    hand = Ranges(Search((2, 3, 5, 7, 11, 13, 17, 19), Rules(steps="positive"), Budget()))
    assert hand._dense_limit(None) == 9699690
    tracemalloc.start()
    try:
        assert next(hand.values(None)) == 1
        assert tracemalloc.get_traced_memory()[1] < 9699690
    finally:
        tracemalloc.stop()


@pytest.mark.skipif(not engine.HAS_KERNELS, reason="the kernels were not built")
@pytest.mark.parametrize("steps", ["integer", "positive"])
def test_bitmaps_are_read_whole_across_pieces(monkeypatch, steps):
    monkeypatch.setattr(ranges, "_FLAGS_AT_ONCE", 100)
    search = Search((1, 2, 3, 4, 5, 6, 7), Rules(steps=steps), Budget())
    values = sorted({Fraction(*pair) for pair in search.whole_hand().values(only_whole=True)})
    hand = Ranges(search)
    assert hand._dense_limit(None)
    assert list(hand.values(None)) == values
    for start in (1, 3000):
        assert hand.first_missing(start) == next(n for n in count(start) if n not in values)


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
    monkeypatch.setattr(ranges, "_SORTED_AT_ONCE", 5000)
    monkeypatch.setattr(ranges, "_UNPACKED_AT_ONCE", 50)
    values = [(n * 7919 % 50_000, 3) for n in range(100_000)]
    before = sys.getallocatedblocks()
    ascending = ranges._ascending(iter(values), Budget())
    first = next(ascending)
    assert sys.getallocatedblocks() - before < len(values) / 5
    assert [first, *ascending] == [Fraction(n, 3) for n in range(50_000)]


def test_values_that_are_one_float_are_still_in_order():
    tops = [sign * (10**digits + n) for sign in (1, -1) for digits in (30, 400) for n in (3, 1, 2)]
    pairs = [(top * common, 7 * common) for top in tops for common in (1, 2)]
    ascending = list(ranges._ascending(iter(pairs), Budget()))
    assert ascending == [Fraction(top, 7) for top in sorted(tops)]
