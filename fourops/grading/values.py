"""The value of what is written in an answer, whether or not the rules allow it."""

from fractions import Fraction

from fourops.models.arithmetic import EXACT_STEPS, EXACT_UNARY_STEPS, NoValueError, Ratio, ratio_of
from fourops.models.expression import DecimalNumber, Expression, Negation, Operation, Unary
from fourops.notation.parser import Parsed
from fourops.notation.readings import whole_number
from fourops.notation.tokens import UNKNOWN

# More than the parser lets any number have, and less than Python will print.
_MOST_BITS = 14_000
# Room for a product of three powers at the largest `magnitude`.
_MOST_BITS_ON_THE_WAY = 100_000


def value_of(side: Parsed) -> Fraction | None:
    """None if it is undefined, irrational, vast, or made by an unknown operator."""
    try:
        return None if side.too_long else exact_value(side.expression)
    except ArithmeticError:
        return None


def exact_value(node: Expression) -> Fraction:
    """Raises ZeroDivisionError or NoValueError."""
    return Fraction(*_within(_ratio(node), _MOST_BITS))


def is_vast(value: Fraction) -> bool:
    return _bits(value.as_integer_ratio()) > _MOST_BITS


def is_lone_value(node: Expression) -> bool:
    """Whether it is written as one value: `24`, `-7/2`, `3.5`."""
    if isinstance(node, Negation):
        node = node.operand
    if not isinstance(node, Operation):
        return isinstance(node, int | DecimalNumber)
    top = node.left.operand if isinstance(node.left, Negation) else node.left
    return node.operator == "/" and None not in (whole_number(top), whole_number(node.right))


def _ratio(node: Expression) -> Ratio:
    if isinstance(node, Operation):
        if node.operator == UNKNOWN:
            raise NoValueError("has an unknown operator")
        value = EXACT_STEPS[node.operator](*_ratio(node.left), *_ratio(node.right))
        return _within(value, _MOST_BITS_ON_THE_WAY)
    if isinstance(node, Negation):
        top, bottom = _ratio(node.operand)
        return -top, bottom
    if isinstance(node, Unary):
        return EXACT_UNARY_STEPS[node.operator](*_ratio(node.operand))
    return ratio_of(node)


def _within(value: Ratio, bits: int) -> Ratio:
    if _bits(value) > bits and _bits(value := Fraction(*value).as_integer_ratio()) > bits:
        raise NoValueError("is too long to work out")
    return value


def _bits(value: Ratio) -> int:
    return max(value[0].bit_length(), value[1].bit_length())
