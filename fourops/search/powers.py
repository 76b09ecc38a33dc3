"""Search's own powers, roots and factorials, forwards and backwards, on reduced fractions.

The height of p/q is the greater of |p| and q. Nothing here computes a value far above the height
that it is given as a limit.
"""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from itertools import count
from math import gcd, isqrt, log2
from typing import Any, TypeAlias

from fourops.models.puzzle import Number

Pair: TypeAlias = tuple[int, int]

ANYTHING = object()
"""As an inverse: endlessly many operands may do, as in `0*y` or `1^y`, so each must be tried."""

_ZERO, _ONE, _MINUS_ONE = (0, 1), (1, 1), (-1, 1)
# Below this, a float finds a root to well within a half.
_EXACT_FLOATS = 2**40


def height_of(number: Number) -> int:
    return max(abs(number.numerator), number.denominator)


class Powers:
    def __init__(self, magnitude: int, operand_limit: int | None) -> None:
        """No operand reaches the second in height, if it is given."""
        self._limit: int = 10**magnitude
        self._bits = self._limit.bit_length()
        self._operand_limit = operand_limit

    def power(self, base: Pair, exponent: Pair) -> Pair | None:
        if base[0] < 0 and exponent[1] != 1:
            return None
        result = _raised(base, exponent[0], exponent[1], self._bits)
        return result if result is not None and self._is_short(result) else None

    def powers_of(self, base: Pair, exponents: Iterable[Pair]) -> list[Pair | None]:
        return [self.power(base, exponent) for exponent in exponents]

    def powers_to(self, exponent: Pair, bases: Iterable[Pair]) -> list[Pair | None]:
        return [self.power(base, exponent) for base in bases]

    def exponents(self, base: Pair, result: Pair) -> Any:
        """Every y with base^y equal to the result, or ANYTHING."""
        (a, b), (c, d) = base, result
        if b == 1 and -1 <= a <= 1:
            if base == _ZERO and result == _ONE:
                return (_ZERO,)
            return ANYTHING if result in (base, _ONE) else ()
        if d == 1 and -1 <= c <= 1:
            return (_ZERO,) if c == 1 else ()
        a, c = abs(a), abs(c)
        exponent = _logarithm(a if a > b else b, c if c > d else d)
        if exponent is None:
            return ()
        if (a > b) != (c > d):
            exponent = -exponent[0], exponent[1]
        return (exponent,) if self.power(base, exponent) == result else ()

    def bases(self, exponent: Pair, result: Pair) -> Any:
        """Every y with y^exponent equal to the result, or ANYTHING."""
        top, bottom = exponent
        if top == 0:
            return ANYTHING if result == _ONE else ()
        if self._operand_limit is None:
            return ANYTHING
        size, most_bits = (abs(result[0]), result[1]), self._operand_limit.bit_length()
        base = _raised(size, bottom if top > 0 else -bottom, abs(top), most_bits)
        if base is None:
            return ()
        candidates = {base, (-base[0], base[1])}
        return tuple(each for each in candidates if self.power(each, exponent) == result)

    def _is_short(self, value: Pair) -> bool:
        return abs(value[0]) < self._limit and value[1] < self._limit


class Factorials:
    """n(n-k)(n-2k)... for a stride of k, as far as the magnitude allows.

    >>> Factorials(2, magnitude=18).of((7, 1))
    (105, 1)
    """

    def __init__(self, stride: int, magnitude: int) -> None:
        self._stride, self._magnitude = stride, magnitude

    def of(self, value: Pair) -> Pair | None:
        is_known = value[1] == 1 and 0 <= value[0] < len(self._results)
        return self._results[value[0]] if is_known else None

    def arguments(self, value: Pair) -> tuple[Pair, ...]:
        if value == _ONE:
            return _ZERO, _ONE
        argument = bisect_left(self._results, value)
        return ((argument, 1),) if self._results[argument : argument + 1] == [value] else ()

    @cached_property
    def _results(self) -> list[Pair]:
        """They ascend."""
        results, limit = [_ONE], 10**self._magnitude
        for argument in count(1):
            result = argument * results[max(argument - self._stride, 0)][0]
            if result >= limit:
                break
            results.append((result, 1))
        return results


def square_root(value: Pair) -> Pair | None:
    if value[0] < 0 or (top := isqrt(value[0])) ** 2 != value[0]:
        return None
    return (top, bottom) if (bottom := isqrt(value[1])) ** 2 == value[1] else None


def squares(value: Pair) -> tuple[Pair, ...]:
    return ((value[0] ** 2, value[1] ** 2),) if value[0] >= 0 else ()


def _raised(value: Pair, power: int, degree: int, most_bits: int) -> Pair | None:
    """value^(power/degree), if that is rational and may fit. A root needs a value from 0."""
    top, bottom = value
    bits = max(top, -top, bottom).bit_length() - 1
    if bits == 0:
        if top == 0 and power < 0:
            return None
        return _ONE if power == 0 or (value == _MINUS_ONE and power % 2 == 0) else value
    if degree > bits or bits * abs(power) > most_bits * degree:
        return None
    if degree > 1 and not ((top := _root(top, degree)) and (bottom := _root(bottom, degree))):
        return None
    if power < 0:
        top, bottom, power = (bottom if top > 0 else -bottom), abs(top), -power
    return top**power, bottom**power


def _root(number: int, degree: int) -> int:
    """The exact root of a positive number; 0 if there is none."""
    logarithm = log2(number) / degree
    if 2 ** min(logarithm, 64) < _EXACT_FLOATS:
        root = round(2**logarithm)
    else:
        # Newton's method, from a float's estimate that has been rounded well up.
        shift = int(logarithm) - 30
        root = int(2 ** (logarithm - shift) + 2) << shift
        while (lower := ((degree - 1) * root + number // root ** (degree - 1)) // degree) < root:
            root = lower
    return int(root) if root**degree == number else 0


def _logarithm(base: int, number: int) -> Pair | None:
    """The fraction y with base^y equal to the number, if there is one. Both are 2 or more.

    Then both are powers of one number, which Euclid's algorithm on their exponents finds.
    """
    larger, smaller = (base, number) if base > number else (number, base)
    while larger != smaller:
        # Many divisions at once, and one too few lest the float be rounded up.
        times = max(int(log2(larger) / log2(smaller)) - 1, 1)
        larger, remainder = divmod(larger, smaller**times)
        if remainder:
            return None
        if larger < smaller:
            larger, smaller = smaller, larger
    top, bottom = (round(log2(each) / log2(smaller)) for each in (number, base))
    common = gcd(top, bottom)
    return top // common, bottom // common
