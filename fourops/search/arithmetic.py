"""Search's own exact arithmetic: for each operator, a step forwards and its inverse."""

from collections.abc import Callable, Collection, Container, Iterable
from functools import lru_cache, partial
from math import gcd
from operator import le
from typing import Any, NamedTuple, TypeAlias

from fourops.models.language import Language
from fourops.models.operators import FOUR_OPERATORS, OPERATORS, OperatorTable
from fourops.models.rules import Rules
from fourops.search.powers import ANYTHING as ANYTHING
from fourops.search.powers import Factorials, Powers, square_root, squares
from fourops.search.powers import Pair as Pair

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
