"""Meeting in the middle and the bitmaps, forced on hands that plain search can also take."""

import gc
import queue
import random
import threading
import time
from contextlib import suppress
from fractions import Fraction

import pytest
from support import slow

import fourops
from fourops import Rules
from fourops.models.arithmetic import evaluate
from fourops.models.expression import Operation
from fourops.models.operators import Law
from fourops.models.puzzle import Language, Puzzle, language_of
from fourops.models.recheck import violation
from fourops.runtime.budget import Budget, Sharing
from fourops.search.bounds import largest_whole_value
from fourops.search.plain import PlainSearch

large_hands = pytest.importorskip(
    "fourops.search.large_hands", reason="the kernels were not built", exc_type=ImportError
)

PRIME = 2**61 - 1
STEPS = ["rational", "integer", "nonnegative", "positive"]
CARDS = {
    "small": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 25],
    "zeros": [0, 0, 0, 1, 2, 3, 7],
    "equal": [1, 1, 1, 2, 2, 2, 5, 5],
    "long": [1, 2, 2**31, 2**53 + 1, 10**17 + 3, 10**18 - 2, 10**18 - 1],
    # Keys are taken modulo the prime and modulo 2^64. 8 * 2^58 - 1 is the first.
    "multiples": [0, 1, 1, 8, 8, 2**32, 2**32 + 1, 2**58, 2**58, 2**59],
}


def random_rules(chance, **fixed):
    """Half of them are the usual ones, which take the most shortcuts."""
    rules = {"use": chance.choice(["all", "any"]), "steps": chance.choice(STEPS)}
    if chance.random() < 0.5:
        rules |= {
            "order": chance.choice(["any", "fixed"]),
            "ops": chance.choice(["+-*/", "".join(chance.sample("+-*/", chance.randint(1, 3)))]),
            "brackets": chance.random() < 0.7,
            "concat": chance.random() < 0.3,
            "negation": chance.random() < 0.3,
        }
    return Rules(**rules | fixed)


def random_hands(seed, count, cards, sizes, **fixed):
    """Each with every value that the plain search finds for it."""
    chance = random.Random(seed)
    for _ in range(count):
        rules = random_rules(chance, **fixed)
        hand = chance.choices(cards, k=chance.choice(sizes))
        hand = tuple(hand if rules.order == "fixed" else sorted(hand))
        pairs = PlainSearch(hand, rules, Budget()).values(only_whole=False)
        yield hand, rules, {Fraction(*pair) for pair in pairs}


def large_hand(hand, rules):
    return large_hands.LargeHand(hand, language_of(rules, hand), Budget())


hands = pytest.mark.parametrize(
    ("count", "sizes"), [(30, [1, 2, 3, 4, 4]), slow(500, [2, 3, 4, 4]), slow(60, [5])]
)


@hands
@pytest.mark.parametrize("cards", CARDS)
def test_meeting_gives_the_verdicts_of_plain_search(cards, count, sizes):
    chance, verdicts = random.Random(0), set()
    for hand, rules, values in random_hands(len(sizes), count, CARDS[cards], sizes):
        shared = large_hand(hand, rules)
        for made in chance.choices(sorted(values) or [Fraction(1)], k=4):
            near = [made + 1, made + PRIME, made + 2**64, made * (2**64 + 1), made / PRIME]
            for target in (made, -made, chance.choice(near), Fraction(0)):
                puzzle, solution = Puzzle(hand, target, rules), shared.solution(target)
                assert (solution is not None) == (target in values), puzzle
                assert solution is None or violation(solution, puzzle) is None, puzzle
                verdicts.add(solution is None)
    assert verdicts == {True, False}


@hands
@pytest.mark.parametrize("cards", ["small", "zeros", "equal", "long"])
def test_a_sieve_marks_only_what_is_made(cards, count, sizes):
    marked = 0
    for hand, rules, values in random_hands(7, count, CARDS[cards], sizes):
        made = {n for n, flag in enumerate(large_hand(hand, rules).sieve(300)) if flag}
        assert made <= values, (hand, rules)
        marked += len(made)
    assert marked


@hands
@pytest.mark.parametrize("cards", ["small", "zeros", "equal"])
@pytest.mark.parametrize("steps", STEPS[1:])
def test_bitmaps_hold_every_value_under_whole_steps(steps, cards, count, sizes):
    compared = 0
    for hand, rules, values in random_hands(8, count // 3, CARDS[cards], sizes, steps=steps):
        language = language_of(rules, hand)
        limit = largest_whole_value(hand, language)
        if large_hands.has_dense_values(language) and limit is not None and limit < 10**6:
            flags = large_hand(hand, rules).whole_values(limit).flags(-limit, limit + 1)
            assert {n - limit for n, flag in enumerate(flags) if flag} == values, (hand, rules)
            compared += 1
    assert compared


@pytest.mark.parametrize("steps", STEPS)
@pytest.mark.parametrize(
    ("hand", "target"),
    [
        ((3, 3, 17, 1009, 100003, 10000019, 1000000007), 0),
        ((0, 1009, 100003, 10000019, 1000000007, 100000000003, 7), 7),
        ((5, 5, 1009, 100003, 10000019, 1000000007, 97), 97),
    ],
)
def test_a_zero_may_swallow_the_numbers_that_are_not_needed(hand, target, steps):
    rules = Rules(steps=steps)
    solution = large_hand(tuple(sorted(hand)), rules).solution(target)
    assert (solution is not None) == rules.allows_step(0)
    assert solution is None or violation(solution, Puzzle(hand, Fraction(target), rules)) is None


def test_absolute_values_are_off_unless_their_laws_are_declared(monkeypatch):
    rules = Rules()
    assert large_hands.takes_absolute_values(language_of(rules))
    assert not large_hands.takes_absolute_values(language_of(Rules(ops="-*/")))
    assert not large_hands.takes_absolute_values(language_of(Rules(order="fixed")))
    monkeypatch.setattr(Language, "keeps", lambda _, laws: not laws & Law.FREE_SIGNS)
    assert not large_hands.takes_absolute_values(language_of(rules))


def planted(chance, size, rules):
    """A hand of different numbers, and the value of a random expression of them all."""
    hand = tuple(sorted(chance.sample(range(2, 60), size)))
    trees = list(hand)
    while len(trees) > 1:
        left, right = (trees.pop(chance.randrange(len(trees))) for _ in range(2))
        steps = [Operation(sign, left, right) for sign in ("+-*/" if evaluate(right) else "+-*")]
        allowed = [each for each in steps if rules.allows_step(*evaluate(each).as_integer_ratio())]
        trees.append(chance.choice(allowed))
    return Puzzle(hand, Fraction(evaluate(trees[0])), rules)


@pytest.mark.parametrize(
    ("size", "count"), [(8, 8), (9, 2), slow(9, 40), slow(10, 12), slow(11, 4)]
)
def test_planted_solutions_are_found(size, count):
    chance = random.Random(size)
    for at in range(count):
        puzzle = planted(chance, size, Rules(steps=STEPS[at % 4] if at % 8 >= 4 else "rational"))
        solution = large_hand(puzzle.numbers, puzzle.rules).solution(puzzle.target)
        assert solution is not None, puzzle
        assert violation(solution, puzzle) is None, puzzle


def test_a_large_hand_is_refuted_by_meeting(monkeypatch):
    asked, solution = [], large_hands.LargeHand.solution
    monkeypatch.setattr(
        large_hands.LargeHand, "solution", lambda *given: asked.append(given) or solution(*given)
    )
    assert fourops.solve("2 3 5 7 9 10 11 = 3961", backend="search").status == "unsolvable"
    assert len(asked) == 1


@pytest.mark.parametrize("ending", ["solution", "Ctrl-C"])
def test_a_thread_drops_its_task_once_nobody_waits_for_it(monkeypatch, ending):
    begun, left, outcomes = threading.Event(), threading.Event(), queue.SimpleQueue()
    first_in = large_hands._first_in

    def run(approach, chunks):
        if not chunks[0].start:
            begun.wait(60)
            if ending == "Ctrl-C":
                raise KeyboardInterrupt
            return 1
        if not begun.is_set():
            begun.set()
            left.wait(60)
            try:
                outcomes.put(first_in(approach, [range(len(shared.meeting(True).work))]))
            except fourops.UnfinishedError:
                outcomes.put("dropped")
        return None

    monkeypatch.setattr(large_hands, "_first_in", run)
    monkeypatch.setattr(large_hands, "_WORK_WORTH_SHARING", 1)
    hand, budget = (2, 3, 5, 7, 9, 10, 11, 13, 17), Budget()
    budget.sharing = Sharing(jobs=2)
    shared = large_hands.LargeHand(hand, language_of(Rules()), budget)
    with suppress(KeyboardInterrupt):
        shared.solution(Fraction(1999993, 300007))
    left.set()
    assert outcomes.get(timeout=60) == "dropped"
    monkeypatch.setattr(large_hands, "_first_in", first_in)
    assert shared.solution(Fraction(1, 3)) is not None


@pytest.mark.parametrize("target", [Fraction(99991), Fraction(997, 13), Fraction(4999)])
def test_needs_that_are_dropped_to_save_memory_change_no_answer(target):
    meeting = large_hand((2, 3, 5, 7, 9, 10, 11), Rules(use="any")).meeting(True)
    roomy, tight = (large_hands.Approach(meeting, target, most) for most in (10**9, 50))
    for task in range(len(meeting.work)):
        assert tight.solution(task) == roomy.solution(task)
    assert tight.kept <= 50 < roomy.kept


def test_a_sieve_keeps_to_the_memory_budget():
    hand = (1, 2, 3, 4, 5, 6, 7)
    shared = large_hands.LargeHand(hand, language_of(Rules()), Budget(memory=20 << 20))
    with pytest.raises(fourops.UnfinishedError, match="memory"):
        shared.sieve(1 << 25)


@pytest.mark.slow
def test_threads_keep_their_long_values_apart_while_the_collector_runs_python():
    def watch(*_):
        time.sleep(0)

    a, b, c = 999999999999999989, 888888888888888883, 777777777777777773
    threshold = gc.get_threshold()
    gc.callbacks.append(watch)
    gc.set_threshold(50)
    try:
        for shift in range(3):
            hand = (c - shift,) * 3 + (b,) * 3 + (a,) * 3
            target = ((a * b + hand[0]) * a - b) * (hand[0] ** 2 - a) + b
            puzzle = Puzzle(hand, Fraction(target), fourops.Rules())
            assert violation(large_hand(hand, puzzle.rules).solution(target), puzzle) is None
    finally:
        gc.set_threshold(*threshold)
        gc.callbacks.remove(watch)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hand", "use", "term"),
    [
        ((1, 2, 4, 11, 34, 152, 1079, 6610, 93221), "all", 678230),
        ((1, 2, 4, 11, 34, 152, 1143, 8285, 98863), "any", 657309),
    ],
    ids=["A357891", "A217043"],
)
def test_values_below_the_new_terms_have_expressions(hand, use, term):
    """The sieve, which gave nearly all of them, has no part in this."""
    rules = Rules(use=use)
    shared = large_hand(hand, rules)
    for target in random.Random(1).sample(range(1, term), 100):
        assert violation(shared.solution(target), Puzzle(hand, Fraction(target), rules)) is None
    assert shared.solution(term) is None
