"""The exact arithmetic of the re-check. No back end uses it to solve."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from math import exp2, factorial, gcd, log2, prod
from typing import TypeAlias

from fourops.models.expression import DecimalNumber, Expression, Operation, Unary
from fourops.models.operators import OperatorTable

MOST_MAGNITUDE = 10_000

Ratio: TypeAlias = tuple[int, int]
"""Numerator and positive denominator, not reduced: ten times as fast as `Fraction`."""

# Past this, even n!! has more digits than any magnitude allows.
_LARGEST_ARGUMENT = 6000


class NoValueError(ArithmeticError):
    """A step has no exact value, or too long a one. The message follows the step's text."""


def _add(a: int, b: int, c: int, d: int) -> Ratio:
    return a * d + c * b, b * d


def _subtract(a: int, b: int, c: int, d: int) -> Ratio:
    return a * d - c * b, b * d


def _multiply(a: int, b: int, c: int, d: int) -> Ratio:
    return a * c, b * d


def _divide(a: int, b: int, c: int, d: int) -> Ratio:
    if c == 0:
        raise ZeroDivisionError("division by zero")
    return (a * d, b * c) if c > 0 else (-a * d, -b * c)


def _power(a: int, b: int, c: int, d: int) -> Ratio:
    (a, b), (c, d) = _reduced(a, b), _reduced(c, d)
    if c < 0:
        (a, b), c = _divide(1, 1, a, b), -c
    if d > 1:
        if a < 0:
            raise NoValueError("raises a negative number to a fraction")
        a, b = _exact_root(a, d), _exact_root(b, d)
    if -1 <= a <= 1 and b == 1:
        return (abs(a) if c % 2 == 0 else a) if c else 1, 1
    # A digit has fewer than four bits.
    if (max(abs(a), b).bit_length() - 1) * c > 4 * MOST_MAGNITUDE:
        raise _too_long(MOST_MAGNITUDE)
    return a**c, b**c


def _negate(a: int, b: int) -> Ratio:
    return -a, b


def _square_root(a: int, b: int) -> Ratio:
    if a < 0:
        raise NoValueError("is the root of a negative number")
    a, b = _reduced(a, b)
    return _exact_root(a, 2), _exact_root(b, 2)


def _factorial(a: int, b: int) -> Ratio:
    return factorial(_argument_of("factorial", a, b)), 1


def _double_factorial(a: int, b: int) -> Ratio:
    return prod(range(_argument_of("double factorial", a, b), 0, -2)), 1


def _argument_of(function: str, a: int, b: int) -> int:
    if a < 0 or a % b:
        raise NoValueError(f"is the {function} of something other than a whole number from 0")
    if a // b > _LARGEST_ARGUMENT:
        raise _too_long(MOST_MAGNITUDE)
    return a // b


EXACT_STEPS: OperatorTable[Callable[[int, int, int, int], Ratio]] = OperatorTable(
    "the re-check", {"+": _add, "-": _subtract, "*": _multiply, "/": _divide, "^": _power}
)
"""What each operator makes of a/b and c/d."""
EXACT_UNARY_STEPS: OperatorTable[Callable[[int, int], Ratio]] = OperatorTable(
    "the re-check",
    {
        "minus": _negate,
        "sqrt": _square_root,
        "factorial": _factorial,
        "double-factorial": _double_factorial,
    },
)


def require_magnitude(value: Ratio, digits: int) -> None:
    """For a power or a factorial, which come in lowest terms."""
    if max(abs(value[0]), value[1]) >= 10**digits:
        raise _too_long(digits)


def ratio_of(expression: Expression) -> Ratio:
    if isinstance(expression, int):
        return expression, 1
    if isinstance(expression, Operation):
        operator, left, right = expression
        return EXACT_STEPS[operator](*ratio_of(left), *ratio_of(right))
    if isinstance(expression, Unary):
        return EXACT_UNARY_STEPS[expression.operator](*ratio_of(expression.operand))
    if isinstance(expression, DecimalNumber):
        whole, decimals, repeats = expression
        denominator = 10 ** len(decimals) - repeats
        return int(whole or 0) * denominator + int(decimals), denominator
    return expression.as_integer_ratio()


def evaluate(expression: Expression) -> Fraction:
    """The exact value.

    >>> evaluate(Operation("/", 8, Operation("-", 3, Operation("/", 8, 3))))
    Fraction(24, 1)

    Raises:
        ZeroDivisionError: A divisor is 0, even under `0*`.
        NoValueError: A step is not rational, or is far beyond any `magnitude`.
    """
    return Fraction(*ratio_of(expression))


def value_text(value: Fraction) -> str:
    """As `str` writes it, which refuses more than 4,300 digits."""
    try:
        return str(value)
    except ValueError:
        top, bottom = map(Decimal, value.as_integer_ratio())
        return str(top) if bottom == 1 else f"{top}/{bottom}"


def _reduced(a: int, b: int) -> Ratio:
    common = gcd(a, b)
    return a // common, b // common


def _exact_root(number: int, degree: int) -> int:
    if number < 2:
        return number
    if degree < number.bit_length():
        # Newton's method, from just above: from further off, a high degree takes as many rounds.
        shift = max(number.bit_length() // degree - 20, 0)
        root = int(exp2(log2(number) / degree - shift) + 2) << shift
        while (power := root**degree) > number:
            root = ((degree - 1) * root + number * root // power) // degree
        if power == number:
            return root
    raise NoValueError("is not a rational number")


def _too_long(digits: int) -> NoValueError:
    return NoValueError(f"has over {digits:,} digits")
