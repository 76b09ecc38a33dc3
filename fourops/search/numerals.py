"""The single numbers that some given numbers can be written as: joined, or with a point."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement, permutations

from fourops.models.expression import DecimalNumber, Leaf, leaf_for
from fourops.models.joining import counts_of_copies, join, spells
from fourops.models.puzzle import Hand, Number, are_plain, is_plain
from fourops.models.rules import Rules
from fourops.search.hands import without
from fourops.search.powers import Pair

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
