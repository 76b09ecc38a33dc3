"""The `algebraic` canonical form.

Each number is used once, so an expression is a tree of alternating sums and products. Two such
trees are the same rational function exactly when they differ only in the order of terms and
factors and in where the signs sit. A form holds the text of the function and of its negative,
which settles the signs: a factor is spelled by the greater of the two.

Leaves are spelled by value, so equal numbers may swap. Then a function can be its own negative,
as `a - a'` is, and the two texts agree. In fixed order nothing is sorted, so position tells
the numbers apart.

Any other step is an unknown function of its operands, so it is spelled as one factor.
"""

from typing import TypeAlias

from fourops.models.expression import DecimalNumber, Expression, Operation, Unary
from fourops.models.operators import FAMILIES, OPERATORS, SUM

Texts: TypeAlias = tuple[str, ...]
Form: TypeAlias = tuple[str, str, str, Texts, Texts, int]
"""(key, key of the negative, kind, parts, the parts inverted, sign).

The kind is "+", "*", or "" for a number or a function, which is its own one factor.
A sum has no use for the sign, which is 1, -1, or 0 for both.
"""


def algebraic_key(expression: Expression, *, ordered: bool = False) -> str:
    """Equal for two expressions exactly when they are `algebraic` twins.

    >>> algebraic_key(Operation("-", 9, Operation("-", 5, 2)))
    '(-5 2 9)'
    >>> algebraic_key(Operation("+", Operation("-", 2, 5), 9))
    '(-5 2 9)'
    """
    return form_of(expression, ordered)[0]


def form_of(expression: Expression, ordered: bool) -> Form:
    if isinstance(expression, int):
        return _atom(str(expression))
    if isinstance(expression, Operation):
        left, right = form_of(expression.left, ordered), form_of(expression.right, ordered)
        return combine(expression.operator, left, right, ordered)
    if isinstance(expression, Unary):
        name, operand = expression.operator, form_of(expression.operand, ordered)
        return negate(operand) if name == "minus" else function_of(name, operand[0])
    return function_of("decimal" if isinstance(expression, DecimalNumber) else "", str(expression))


def function_of(name: str, operands: str) -> Form:
    """A minus inside is hidden, since `needs_negation` must not see it."""
    return _atom(f"{name}<{operands.replace('-', '~')}>")


def _atom(text: str) -> Form:
    return text, "-" + text, "", ("*" + text,), ("/" + text,), 1


def negate(form: Form) -> Form:
    key, negative, kind, parts, inverted, sign = form
    if kind == "+":
        return negative, key, kind, inverted, parts, sign
    return negative, key, kind, parts, inverted, -sign


def needs_negation(form: Form) -> bool:
    """Whether only a unary minus can write this function: its negative has no minus at all."""
    return "-" not in form[1]


def combine(operator: str, left: Form, right: Form, ordered: bool) -> Form:
    """The form of `left operator right`."""
    family = FAMILIES.get(operator)
    if family is None:
        operands = [left[0], right[0]]
        if OPERATORS[operator].commutes and not ordered:
            operands.sort()
        return function_of(operator, ",".join(operands))
    inverts = operator == family[1]
    if family == SUM:
        terms, negated = left[3:5] if left[2] == "+" else ((left[0],), (left[1],))
        more, more_negated = right[3:5] if right[2] == "+" else ((right[0],), (right[1],))
        if inverts:
            more, more_negated = more_negated, more
        terms += more
        negated += more_negated
        key = " ".join(terms if ordered else sorted(terms))
        negative = " ".join(negated if ordered else sorted(negated))
        return f"({key})", f"({negative})", "+", terms, negated, 1
    factors, inverted, sign = _as_factor(left) if left[2] == "+" else left[3:]
    more, more_inverted, more_sign = _as_factor(right) if right[2] == "+" else right[3:]
    if inverts:
        more, more_inverted = more_inverted, more
    factors += more
    sign *= more_sign
    body = f"[{''.join(factors if ordered else sorted(factors))}]"
    key = "-" + body if sign < 0 else body
    negative = "-" + body if sign > 0 else body
    return key, negative, "*", factors, inverted + more_inverted, sign


def _as_factor(form: Form) -> tuple[Texts, Texts, int]:
    key, negative = form[:2]
    if key >= negative:
        return ("*" + key,), ("/" + key,), int(key != negative)
    return ("*" + negative,), ("/" + negative,), -1
