"""Exact arithmetic on many values at once: the inner loops of the plain search."""

from collections.abc import Callable, Collection, Container, Iterable
from fractions import Fraction
from math import gcd
from typing import Any, NamedTuple, TypeAlias

from fourops.models.rules import Rules

Value: TypeAlias = Any
"""An int where steps are whole, else a reduced pair (numerator, positive denominator)."""

Way: TypeAlias = str
"""An operator, with `r` before it when the operands are reversed: x `r-` y is y - x."""

NEED_FOR = {"+": 0, "r+": 0, "-": 1, "r-": 2, "*": 3, "r*": 3, "/": 4, "r/": 5}


class Arithmetic(NamedTuple):
    outcomes: Callable[[Way, Value, Iterable[Value]], list[Value | None]]
    """`x way y` for each y; None where there is no such value."""
    needs: Callable[[Value, Value], tuple[Value | None, ...]]
    """For a target and a y, the x with `y way x` equal to the target, at `NEED_FOR[way]`.

    None where there is no such x, and also for `0*x` and `0/x`, where any x would do.
    """
    sieve_of: Callable[[Collection[Value]], Container[Any]]
    sift: Callable[[Value, Collection[Value], Container[Any]], Collection[Value]]
    """The ys for which `x way y` may be in the sieve, some way or other. x is not 0."""
    from_fraction: Callable[[Fraction | int], Value | None]
    to_fraction: Callable[[Value], Fraction]
    height: Callable[[Value], int]
    """How hard a value is likely to be to make."""
    zero: Value


def arithmetic_for(rules: Rules) -> Arithmetic:
    return _WHOLE if rules.whole else _RATIONAL


def _whole_outcomes(way: Way, x: int, ys: Iterable[int]) -> list[int | None]:
    if way in ("+", "r+"):
        return [x + y for y in ys]
    if way == "-":
        return [x - y for y in ys]
    if way == "r-":
        return [y - x for y in ys]
    if way in ("*", "r*"):
        return [x * y for y in ys]
    if way == "/":
        return [x // y if y and not x % y else None for y in ys]
    return [y // x if x and not y % x else None for y in ys]


def _rational_outcomes(
    way: Way, x: tuple[int, int], ys: Iterable[tuple[int, int]]
) -> list[tuple[int, int] | None]:
    a, b = x
    if way in ("+", "r+"):
        return [((n := a * d + c * b) // (g := gcd(n, m := b * d)), m // g) for c, d in ys]
    if way == "-":
        return [((n := a * d - c * b) // (g := gcd(n, m := b * d)), m // g) for c, d in ys]
    if way == "r-":
        return [((n := c * b - a * d) // (g := gcd(n, m := b * d)), m // g) for c, d in ys]
    if way == "/":
        # The divisor's sign goes into g, which keeps the denominator positive.
        return [
            ((n := a * d) // (g := gcd(n, m := b * c) * (1 if c > 0 else -1)), m // g)
            if c
            else None
            for c, d in ys
        ]
    if way == "r/":
        if a == 0:
            return [None for _ in ys]
        a, b = (b, a) if a > 0 else (-b, -a)
    return [((n := a * c) // (g := gcd(n, m := b * d)), m // g) for c, d in ys]


def _whole_needs(target: int, y: int) -> tuple[int | None, ...]:
    return (
        target - y,
        y - target,
        target + y,
        target // y if y and not target % y else None,
        y // target if y and target and not y % target else None,
        target * y if y else None,
    )


def _rational_needs(
    target: tuple[int, int], y: tuple[int, int]
) -> tuple[tuple[int, int] | None, ...]:
    (a, b), (c, d) = target, y
    ad, cb, bd = a * d, c * b, b * d
    common = gcd(ad - cb, bd)
    gap, gap_bottom = (ad - cb) // common, bd // common
    common = gcd(ad + cb, bd)
    total = (ad + cb) // common, bd // common
    quotient = inverse = product = None
    if c:
        common = gcd(ad, cb) if c > 0 else -gcd(ad, cb)
        top, bottom = quotient = ad // common, cb // common
        if top:
            inverse = (bottom, top) if top > 0 else (-bottom, -top)
        common = gcd(a * c, bd)
        product = a * c // common, bd // common
    return (gap, gap_bottom), (-gap, gap_bottom), total, quotient, inverse, product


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


def _sift_rational(
    x: tuple[int, int], ys: Collection[tuple[int, int]], quotients: Container[float]
) -> Collection[tuple[int, int]]:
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


_WHOLE = Arithmetic(
    _whole_outcomes,
    _whole_needs,
    sieve_of=lambda table: table,
    sift=_sift_whole,
    from_fraction=lambda value: value.numerator if value.denominator == 1 else None,
    to_fraction=Fraction,
    height=abs,
    zero=0,
)
_RATIONAL = Arithmetic(
    _rational_outcomes,
    _rational_needs,
    sieve_of=lambda table: {n / d for n, d in table},
    sift=_sift_rational,
    from_fraction=lambda value: (value.numerator, value.denominator),
    to_fraction=lambda pair: Fraction(*pair),
    height=lambda pair: (abs(pair[0]) + 1) * pair[1] ** 2,
    zero=(0, 1),
)
