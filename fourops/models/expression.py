"""Expressions as trees, and their exact values."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple, TypeAlias


class Operation(NamedTuple):
    operator: str
    left: "Expression"
    right: "Expression"


class Negation(NamedTuple):
    operand: "Expression"


Expression: TypeAlias = int | Operation | Negation
"""A leaf is the number as written, joined or not. Equal trees are the same `written` solution."""

Ratio: TypeAlias = tuple[int, int]
"""Numerator and positive denominator, not reduced: ten times as fast as `Fraction`."""

new_operation: Callable[[tuple[str, Expression, Expression]], Operation]
new_operation = partial(tuple.__new__, Operation)
"""For hot loops: twice as fast as calling `Operation`."""

PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2}


def apply(operator: str, left: Ratio, right: Ratio) -> Ratio:
    a, b = left
    c, d = right
    if operator == "+":
        return a * d + c * b, b * d
    if operator == "-":
        return a * d - c * b, b * d
    if operator == "*":
        return a * c, b * d
    if c == 0:
        raise ZeroDivisionError("division by zero")
    return (a * d, b * c) if c > 0 else (-a * d, -b * c)


def ratio_of(expression: Expression) -> Ratio:
    if isinstance(expression, int):
        return expression, 1
    if isinstance(expression, Negation):
        numerator, denominator = ratio_of(expression.operand)
        return -numerator, denominator
    operator, left, right = expression
    return apply(operator, ratio_of(left), ratio_of(right))


def evaluate(expression: Expression) -> Fraction:
    """The exact value. Raises ZeroDivisionError if any divisor is 0, even under `0*`."""
    return Fraction(*ratio_of(expression))


def leaves(expression: Expression) -> list[int]:
    """The numbers in the order that they are written."""
    if isinstance(expression, int):
        return [expression]
    if isinstance(expression, Negation):
        return leaves(expression.operand)
    return leaves(expression.left) + leaves(expression.right)


def steps(expression: Expression) -> Iterator[Operation | Negation]:
    """Every step, each after the steps that it uses."""
    if isinstance(expression, Negation):
        yield from steps(expression.operand)
        yield expression
    elif isinstance(expression, Operation):
        yield from steps(expression.left)
        yield from steps(expression.right)
        yield expression


def chain(expression: Expression, operators: str) -> list[tuple[bool, Expression]]:
    """The terms of a sum (`+-`) or factors of a product (`*/`), each with "is it inverted?"."""
    links: list[tuple[bool, Expression]] = []
    node = expression
    while type(node) is Operation and node[0] in operators:
        operator, node, right = node
        inverts = operator == operators[1]
        if type(right) is Operation and right[0] in operators:
            for inverted, operand in reversed(chain(right, operators)):
                links.append((inverted != inverts, operand))
        else:
            links.append((inverts, right))
    links.append((False, node))
    links.reverse()
    return links
