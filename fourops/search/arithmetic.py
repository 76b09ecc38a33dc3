"""Search's own exact arithmetic: for each operator, a step forwards and its inverse."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Container, Iterable
from functools import cached_property, lru_cache, partial
from itertools import count
from math import gcd, isqrt, log2
from operator import le
from typing import Any, NamedTuple, TypeAlias

from fourops.models.operators import FOUR_OPERATORS, OPERATORS, OperatorTable
from fourops.models.puzzle import Language, Number
from fourops.models.rules import Rules

# Search's own powers, roots and factorials, forwards and backwards, on reduced fractions.
#
# The height of p/q is the greater of |p| and q. Nothing here computes a value far above the height
# that it is given as a limit.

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


Value: TypeAlias = Any
"""An int where all values are whole, else a reduced pair (numerator, positive denominator)."""

Way: TypeAlias = str
"""An operator, with `r` before it when the operands are reversed: x `r-` y is y - x."""


class Stepping(NamedTuple):
    forwards: Callable[[Value, Iterable[Value]], list[Value | None]]
    """`x way y` for each y; None where there is no such value."""
    inverse: Callable[[Value, Value], Any] = lambda x, result: ANYTHING
    """For an x and a result, a tuple of every y with `x way y` equal to it; or ANYTHING."""


class UnaryStepping(NamedTuple):
    forwards: Callable[[Value], Value | None]
    inverse: Callable[[Value], Any] = lambda result: ANYTHING
    """A tuple of every operand that gives this result; or ANYTHING."""


class Arithmetic(NamedTuple):
    ways: OperatorTable[Stepping]
    sieve_of: Callable[[Collection[Value]], Container[Any] | None]
    sift: Callable[[Value, Collection[Value], Container[Any]], Collection[Value]]
    """The ys for which a sum, difference, product or quotient with x may be in the sieve."""
    from_pair: Callable[[Pair], Value | None]
    to_pair: Callable[[Value], Pair]
    height: Callable[[Value], int]
    """How hard a value is likely to be to make."""
    zero: Value
    unary: OperatorTable[UnaryStepping]

    def step_test(self, rules: Rules) -> Callable[[Value], bool] | None:
        """Whether a step may give a value; None if it may give any that this arithmetic has."""
        if self is _WHOLE:
            return None if rules.least_step is None else partial(le, rules.least_step)
        return (lambda pair: rules.allows_step(*pair)) if rules.whole else None


def arithmetic_for(language: Language, operand_limit: int | None) -> Arithmetic:
    """Fractions, unless integers will do: they are several times as fast."""
    if language.rules.whole and language.has_plain_numbers and language.has_only(FOUR_OPERATORS):
        return _WHOLE
    return on_fractions(language.rules.magnitude, operand_limit)


def on_fractions(magnitude: int, operand_limit: int | None) -> Arithmetic:
    """It has every operator that search knows.

    >>> divide = on_fractions(18, None).ways["/"]
    >>> divide.forwards((8, 1), [(1, 3), (0, 1)])
    [(24, 1), None]
    >>> divide.inverse((8, 1), (24, 1))
    ((1, 3),)
    """
    powers = Powers(magnitude, operand_limit)
    ways = RATIONAL_WAYS | {
        "^": Stepping(powers.powers_of, powers.exponents),
        "r^": Stepping(powers.powers_to, powers.bases),
    }
    return Arithmetic(
        _with_reverses(ways),
        sieve_of=_floats_of,
        sift=_sift_rational,
        from_pair=lambda pair: pair,
        to_pair=lambda pair: pair,
        height=lambda pair: (abs(pair[0]) + 1) * pair[1] ** 2,
        zero=(0, 1),
        unary=_unary_steps(magnitude),
    )


@lru_cache(maxsize=4)
def _unary_steps(magnitude: int) -> OperatorTable[UnaryStepping]:
    single, double = Factorials(1, magnitude), Factorials(2, magnitude)
    steps = UNARY_STEPS | {
        "factorial": UnaryStepping(single.of, single.arguments),
        "double-factorial": UnaryStepping(double.of, double.arguments),
    }
    return OperatorTable("search", steps)


def _whole_quotient(top: int, bottom: int) -> tuple[int, ...]:
    return (top // bottom,) if bottom and not top % bottom else ()


def _sums(x: Pair, ys: Iterable[Pair]) -> list[Pair | None]:
    a, b = x
    return [((n := a * d + c * b) // (g := gcd(n, m := b * d)), m // g) for c, d in ys]


def _differences(x: Pair, ys: Iterable[Pair]) -> list[Pair | None]:
    a, b = x
    return [((n := a * d - c * b) // (g := gcd(n, m := b * d)), m // g) for c, d in ys]


def _products(x: Pair, ys: Iterable[Pair]) -> list[Pair | None]:
    a, b = x
    return [((n := a * c) // (g := gcd(n, m := b * d)), m // g) for c, d in ys]


def _quotients(x: Pair, ys: Iterable[Pair]) -> list[Pair | None]:
    a, b = x
    # The divisor's sign goes into g, which keeps the denominator positive.
    return [
        ((n := a * d) // (g := gcd(n, m := b * c) * (1 if c > 0 else -1)), m // g) if c else None
        for c, d in ys
    ]


def _quotients_by(x: Pair, ys: Iterable[Pair]) -> list[Pair | None]:
    a, b = x
    return _products((b, a) if a > 0 else (-b, -a), ys) if a else [None for _ in ys]


def _fraction(top: int, bottom: int) -> tuple[Pair, ...]:
    if not bottom:
        return ()
    common = gcd(top, bottom) if bottom > 0 else -gcd(top, bottom)
    return ((top // common, bottom // common),)


def _sift_whole(x: int, ys: Collection[int], made: Container[int]) -> list[int]:
    return [
        y
        for y in ys
        if x + y in made
        or x - y in made
        or y - x in made
        or x * y in made
        or (y and not x % y and x // y in made)
        or (not y % x and y // x in made)
    ]


def _floats_of(table: Collection[Pair]) -> set[float] | None:
    try:
        return {n / d for n, d in table}
    except OverflowError:
        return None


def _sift_rational(x: Pair, ys: Collection[Pair], quotients: Container[float]) -> Collection[Pair]:
    """Needs no gcd: Python rounds int / int correctly, so equal fractions give equal floats."""
    a, b = x
    try:
        return [
            (c, d)
            for c, d in ys
            if ((ad := a * d) + (cb := c * b)) / (bd := b * d) in quotients
            or (difference := (ad - cb) / bd) in quotients
            or -difference in quotients
            or a * c / bd in quotients
            or cb / ad in quotients
            or (c and ad / cb in quotients)
        ]
    except OverflowError:
        return ys


def _with_reverses(ways: dict[Way, Stepping]) -> OperatorTable[Stepping]:
    """An operator that commutes is its own reverse."""
    commuting = [way for way in ways if way in OPERATORS and OPERATORS[way].commutes]
    return OperatorTable("search", ways | {"r" + way: ways[way] for way in commuting})


_WHOLE_WAYS = {
    "+": Stepping(lambda x, ys: [x + y for y in ys], lambda x, result: (result - x,)),
    "-": Stepping(lambda x, ys: [x - y for y in ys], lambda x, result: (x - result,)),
    "r-": Stepping(lambda x, ys: [y - x for y in ys], lambda x, result: (result + x,)),
    "*": Stepping(
        lambda x, ys: [x * y for y in ys],
        lambda x, result: _whole_quotient(result, x) if x or result else ANYTHING,
    ),
    "/": Stepping(
        lambda x, ys: [x // y if y and not x % y else None for y in ys],
        lambda x, result: _whole_quotient(x, result) if x else () if result else ANYTHING,
    ),
    "r/": Stepping(
        lambda x, ys: [y // x if x and not y % x else None for y in ys],
        lambda x, result: (result * x,) if x else (),
    ),
}
RATIONAL_WAYS = {
    "+": Stepping(_sums, lambda x, r: _fraction(r[0] * x[1] - x[0] * r[1], x[1] * r[1])),
    "-": Stepping(_differences, lambda x, r: _fraction(x[0] * r[1] - r[0] * x[1], x[1] * r[1])),
    "r-": Stepping(
        lambda x, ys: _sums((-x[0], x[1]), ys),
        lambda x, r: _fraction(r[0] * x[1] + x[0] * r[1], x[1] * r[1]),
    ),
    "*": Stepping(
        _products, lambda x, r: _fraction(r[0] * x[1], r[1] * x[0]) if x[0] or r[0] else ANYTHING
    ),
    "/": Stepping(
        _quotients,
        lambda x, r: _fraction(x[0] * r[1], x[1] * r[0]) if x[0] else () if r[0] else ANYTHING,
    ),
    "r/": Stepping(_quotients_by, lambda x, r: _fraction(r[0] * x[0], r[1] * x[1]) if x[0] else ()),
}
UNARY_STEPS = {
    "sqrt": UnaryStepping(square_root, squares),
    "minus": UnaryStepping(lambda x: (-x[0], x[1]), lambda x: ((-x[0], x[1]),)),
}
"""Those that `magnitude` does not bound."""
_WHOLE = Arithmetic(
    _with_reverses(_WHOLE_WAYS),
    sieve_of=lambda table: table,
    sift=_sift_whole,
    from_pair=lambda pair: pair[0] if pair[1] == 1 else None,
    to_pair=lambda number: (number, 1),
    height=lambda number: abs(number) + 1,
    zero=0,
    unary=OperatorTable("search", {}),
)
