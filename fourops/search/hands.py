"""Which of the given numbers a solution may be made of, and how they may be written."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, permutations

from fourops.models.expression import DecimalNumber, Leaf, leaf_for
from fourops.models.puzzle import Hand, Number, are_plain, is_plain, join
from fourops.models.recheck import counts_of_copies, spells
from fourops.models.rules import Rules
from fourops.search.arithmetic import Pair, height_of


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
    for size in range(1, len(hand) // 2 + 1) if sizes is None else sizes:
        # The earlier a choice is in their order, the later is what it leaves.
        smalls, larges = choices(hand, [size]), reversed(list(choices(hand, [len(hand) - size])))
        for small, large in zip(smalls, larges, strict=True):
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


# Where numbers repeat at will, a part is just a count of them.
#
# Twelve of four different numbers can be chosen in 455 ways, whose tables overlap a great deal.
# Pooled, they share one. It needs no laws of the operators, but no number may be required.


def can_pool(rules: Rules) -> bool:
    return rules.use == "repeat" and not rules.require


def pooled_hands(numbers: Hand, rules: Rules) -> Iterator[Hand]:
    """In place of every choice of numbers, the fewest first."""
    # The highest stands for them all, so that the bound on a part's values holds for each.
    stand_in = max(numbers, key=height_of)
    return ((stand_in,) * size for size in sizes_of_choices(len(numbers), rules))


# The single numbers that some given numbers can be written as: joined, or with a point.

_REPEATS = {"none": (), "point": (False,), "repeating": (False, True)}


def joinings(numbers: Hand, rules: Rules) -> Iterator[int]:
    """Each number that these can be written as, side by side."""
    orders: Iterable[Hand] = (numbers,)
    if rules.order == "any" and len(numbers) > 1:
        orders = _orders(numbers, (number for number in numbers if number))
    return (number for number in map(join, orders) if number is not None)


def _orders(numbers: Hand, firsts: Iterable[Number]) -> Iterator[Hand]:
    """Each distinct order that starts with one of `firsts`."""
    for first in dict.fromkeys(firsts):
        rest = without(numbers, (first,))
        tails = permutations(rest) if len(set(rest)) == len(rest) else _orders(rest, rest)
        yield from ((first, *tail) for tail in tails)


def is_joining(number: int, numbers: Hand, rules: Rules) -> bool:
    return len(str(number)) == len("".join(map(str, numbers))) and spells(
        numbers, [number], rules, in_order=rules.order == "fixed"
    )


class Numerals:
    """The written numbers that use all of a part's numbers.

    >>> numerals = Numerals(Rules(concat=True, decimal="point"))
    >>> [str(value) for value in numerals.values((4, 4))]
    ['44', '11/25', '22/5']
    >>> [str(leaf) for leaf in numerals.worth((22, 5), (4, 4))]
    ['4.4']
    """

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    def values(self, numbers: Hand) -> Iterator[Number]:
        """Every value, perhaps more than once."""
        rules = self._rules
        if self._stands_alone(numbers):
            yield numbers[0]
        elif self._may_be_written(numbers):
            yield from joinings(numbers, rules)
            if rules.decimal != "none":
                for order in [numbers] if rules.order == "fixed" else _orders(numbers, numbers):
                    yield from _decimal_values("".join(map(str, order)), rules)

    def worth(self, value: Pair, numbers: Hand) -> list[Leaf]:
        """Each that has this value."""
        rules = self._rules
        if self._stands_alone(numbers):
            return [leaf_for(numbers[0])] if numbers[0].as_integer_ratio() == value else []
        if not self._may_be_written(numbers):
            return []
        candidates = _numerals_worth(value, len("".join(map(str, numbers))), rules)
        in_order = rules.order == "fixed"
        return [each for each in candidates if spells(numbers, [each], rules, in_order=in_order)]

    def _stands_alone(self, numbers: Hand) -> bool:
        return len(numbers) == 1 and (self._rules.decimal == "none" or not is_plain(numbers[0]))

    def _may_be_written(self, numbers: Hand) -> bool:
        return (len(numbers) == 1 or self._rules.concat) and are_plain(numbers)


class RepeatedNumerals(Numerals):
    """The same, where each number of a part stands for any in the pool."""

    def __init__(self, rules: Rules, pool: Hand) -> None:
        super().__init__(rules)
        self._pool = pool
        self._repeating = replace(rules, use="repeat")
        self._digit_counts = [len(str(number)) for number in pool if is_plain(number)] or [0]

    def values(self, numbers: Hand) -> Iterator[Number]:
        if len(numbers) == 1 or self._rules.concat:
            pool = self._pool if len(numbers) == 1 else filter(is_plain, self._pool)
            for chosen in combinations_with_replacement(pool, len(numbers)):
                yield from super().values(chosen)

    def worth(self, value: Pair, numbers: Hand) -> list[Leaf]:
        copies, found = len(numbers), []
        if copies == 1:
            for number in self._pool:
                found += super().worth(value, (number,))
        elif self._rules.concat:
            shortest, longest = min(self._digit_counts), max(self._digit_counts)
            for digits in range(copies * shortest, copies * longest + 1):
                for numeral in _numerals_worth(value, digits, self._rules):
                    if copies in counts_of_copies(self._pool, [numeral], self._repeating):
                        found.append(numeral)
        return found


def _decimal_values(digits: str, rules: Rules) -> Iterator[Fraction]:
    # A 0 may stand before the point only alone.
    for point in range(min(2, len(digits)) if digits[0] == "0" else len(digits)):
        for repeats in _REPEATS[rules.decimal]:
            bottom = 10 ** (len(digits) - point) - repeats
            yield int(digits[:point] or 0) + Fraction(int(digits[point:]), bottom)


def _numerals_worth(value: Pair, length: int, rules: Rules) -> list[Leaf]:
    """Those with this many digits in all, whichever the digits are."""
    top, bottom = value
    if not 0 <= top < bottom * 10**length:
        return []
    found: list[Leaf] = [top] if bottom == 1 and len(str(top)) == length else []
    for repeats in _REPEATS[rules.decimal]:
        found += _decimals_worth(value, length, repeats)
    return found


def _decimals_worth(value: Pair, length: int, repeats: bool) -> Iterator[DecimalNumber]:
    for places in range(1, length + 1):
        unit = 10**places - repeats
        if unit % value[1]:
            continue
        whole, decimals = divmod(value[0] * unit // value[1], unit)
        # `.(9)` is 1.
        nines = [(whole - 1, unit)] if repeats and whole and not decimals else []
        for before, after in [(whole, decimals), *nines]:
            text = str(before) if before or places < length else ""
            if len(text) + places == length:
                yield DecimalNumber(text, str(after).zfill(places), repeats)
