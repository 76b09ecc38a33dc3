"""What some numbers cannot make, seen without searching. Every test here is a proof.

Each holds only under the laws or for the operators that it asks the language about.
"""

from functools import lru_cache
from math import isqrt, prod

from fourops.models.operators import FOUR_OPERATORS, PRODUCT, SUM, Law
from fourops.models.puzzle import Hand, Language, Number
from fourops.search.arithmetic import Pair, height_of


def may_make(value: Pair, numbers: Hand, language: Language) -> bool:
    """False only if no expression over all of the numbers has the value.

    >>> from fourops.models.puzzle import language_of
    >>> from fourops.models.rules import Rules
    >>> sums = language_of(Rules(ops="+-"))
    >>> may_make((4, 1), (1, 2, 3), sums), may_make((5, 1), (1, 2, 3), sums)
    (True, False)
    """
    top, bottom = value
    if bottom != 1 and makes_only_whole_values(numbers, language):
        return False
    if not language.has_plain_numbers:
        return True
    if language.keeps(Law.POSITIVE) and top < _least_numerator(numbers, language):
        return False
    if not language.rules.concat:
        if language.has_only(SUM) and (top - sum(numbers)) % 2:
            return False
        if language.has_only(PRODUCT) and not _may_be_a_product(value, numbers, language):
            return False
    return not is_too_large(value, numbers, language)


def makes_only_whole_values(numbers: Hand, language: Language) -> bool:
    rules = language.rules
    if rules.whole and rules.decimal == "none":
        return all(type(number) is int for number in numbers)
    return language.keeps(Law.WHOLE)


def is_too_large(value: Pair, numbers: Hand, language: Language) -> bool:
    """If so, it is also too large for as many numbers that are each no greater.

    The weight of p/q is |p| + q, and no value outweighs the product of its numbers' weights.
    """
    if not (language.keeps(Law.SLOW_GROWTH) and language.has_plain_numbers):
        return False
    (top, bottom), rules = value, language.rules
    if rules.concat:
        return bool(abs(top) + bottom > 10 ** len("".join(map(str, numbers))))
    if (largest := largest_whole_value(numbers, language)) is not None and abs(top) > largest:
        return True
    return abs(top) + bottom > prod(number + 1 for number in numbers)


def largest_whole_value(numbers: Hand, language: Language) -> int | None:
    """A bound on the size of every step, where each is whole and no numbers are joined.

    A quotient is then no larger than its dividend, and a sum of two numbers from 2 up is no larger
    than their product.
    """
    rules = language.rules
    is_plain = language.has_plain_numbers and language.has_only(FOUR_OPERATORS) and not rules.concat
    if not (is_plain and makes_only_whole_values(numbers, language)):
        return None
    return int(prod(max(number, 2) for number in numbers) if "*" in rules.ops else sum(numbers))


def height_limit(numbers: Hand, language: Language) -> int | None:
    """Every value that these numbers make has a lower height; None if no bound is known.

    A written number of d digits, or a step that `magnitude` bounds to d digits, weighs less than
    2 * 10^d. Every other step must grow slowly.
    """
    operators = (*language.binary, *language.unary)
    if not all(each.is_bounded or Law.SLOW_GROWTH in each.laws for each in operators):
        return None
    least = language.rules.magnitude if language.rules.needs_magnitude else 0
    digits = sum(max(len(str(height_of(number))), least) for number in numbers)
    return _weight_limit(digits, len(numbers))


@lru_cache(maxsize=64)
def _weight_limit(digits: int, count: int) -> int:
    return int(10**digits * 2**count)


def _least_numerator(numbers: Hand, language: Language) -> Number:
    """Numbers from 2 up, joined or multiplied, give their sum or more."""
    if language.has_only("+"):
        return sum(numbers)
    if 0 in numbers:
        return 0
    return max(sum(numbers) - numbers.count(1), 1) if language.has_only("+*") else 1


def _may_be_a_product(value: Pair, numbers: Hand, language: Language) -> bool:
    """Each number is a factor or a divisor, and what cancels between the two does so twice."""
    top, bottom = value
    product = prod(numbers)
    if not product or not top or language.has_only("*"):
        return abs(top) == product
    cancelled, remainder = divmod(product, abs(top) * bottom)
    return not remainder and isqrt(cancelled) ** 2 == cancelled
