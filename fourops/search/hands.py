"""Which of the given numbers a solution may be made of."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, combinations_with_replacement

from fourops.models.puzzle import Hand
from fourops.models.rules import Rules


def sub_hands(numbers: Hand, rules: Rules) -> Iterator[Hand]:
    """Each choice of numbers that the rules allow, once, the fewest first.

    >>> list(sub_hands((2, 1, 2), Rules(use="any", require=(2,))))
    [(2,), (1, 2), (2, 2), (1, 2, 2)]
    """
    hand = numbers if rules.order == "fixed" else tuple(sorted(numbers))
    sizes = sizes_of_choices(len(hand), rules)
    if rules.use == "repeat":
        return _with_repeats(hand, sizes, rules.require)
    if not rules.require:
        return choices(hand, sizes)
    required = Counter(rules.require).items()
    return (
        chosen
        for chosen in choices(hand, sizes)
        if all(chosen.count(number) >= copies for number, copies in required)
    )


def sizes_of_choices(given: int, rules: Rules) -> range:
    """How many of the given numbers a solution may use."""
    least, most = max(given if rules.use == "all" else 1, len(rules.require)), given
    if rules.lengths is not None:
        least = max(least, rules.lengths[0])
        if rules.use == "repeat":
            most = rules.lengths[-1]
        elif not rules.concat:
            most = min(most, rules.lengths[-1])
    if rules.stock is not None and not rules.concat:
        most = min(most, len(rules.stock) + 1)
    return range(least, most + 1)


@lru_cache(maxsize=64)
def rules_once_chosen(rules: Rules) -> Rules:
    """What is left of the rules for one choice from `sub_hands`."""
    # Joining leaves open how many numbers are written. With repeats, only the copies count.
    length = rules.length if rules.concat and rules.use != "repeat" else None
    return replace(rules, use="all", require=(), length=length)


def limits_choices(rules: Rules) -> bool:
    """Whether `require` or `length` has a say in which numbers are chosen."""
    return bool(rules.require) or rules.lengths is not None


def choices(hand: Hand, sizes: Iterable[int]) -> Iterator[Hand]:
    """The distinct sub-hands of each size in turn."""
    return (chosen for size in sizes for chosen in dict.fromkeys(combinations(hand, size)))


def halvings(hand: Hand, sizes: Iterable[int] | None = None) -> Iterator[tuple[Hand, Hand]]:
    """Each way to cut a sorted hand in two, the smaller side first and of one of these sizes."""
    for small in choices(hand, range(1, len(hand) // 2 + 1) if sizes is None else sizes):
        large = without(hand, small)
        if len(small) < len(large) or small <= large:
            yield small, large


def without(hand: Hand, taken: Hand) -> Hand:
    rest = list(hand)
    for number in taken:
        rest.remove(number)
    return tuple(rest)


def _with_repeats(hand: Hand, sizes: range, required: Hand) -> Iterator[Hand]:
    # A deck deals hands that lack a required number.
    if not set(required) <= set(hand):
        return
    for size in sizes:
        for others in combinations_with_replacement(dict.fromkeys(hand), size - len(required)):
            yield tuple(sorted(required + others))
