"""Expressions as trees."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from fourops.models.operators import FAMILIES, NEGATION, OPERATORS, ROOT, UNARY


class Operation(NamedTuple):
    operator: str
    left: "Expression"
    right: "Expression"


class Negation(NamedTuple):
    operand: "Expression"


class Unary(NamedTuple):
    """Any unary step but a minus."""

    operator: str
    """Its name in `Rules.unary`, such as "sqrt"."""
    operand: "Expression"


class DecimalNumber(NamedTuple):
    """A written number with a point, such as `4.4`, `.4` or the repeating `.(4)`."""

    whole: str
    """The digits before the point, if there are any."""
    decimals: str
    repeats: bool = False

    def __str__(self) -> str:
        return (
            f"{self.whole}.({self.decimals})" if self.repeats else f"{self.whole}.{self.decimals}"
        )


Leaf: TypeAlias = int | Fraction | DecimalNumber
"""A number as written, joined or not. A given one that is negative or not whole is a Fraction."""
Step: TypeAlias = Operation | Negation | Unary
Expression: TypeAlias = Leaf | Step
"""Equal trees are the same `written` solution."""


def leaf_for(given: int | Fraction) -> int | Fraction:
    """A given number, written alone."""
    return given if given >= 0 else Fraction(given)


def apply_unary(name: str, operand: Expression) -> Negation | Unary:
    """`name` is as in `Rules.unary`."""
    return Negation(operand) if name == "minus" else Unary(name, operand)


def precedence_of(node: Expression) -> int:
    """How tightly its text holds together in ASCII. A number's does as `sqrt(...)` does."""
    if isinstance(node, Operation):
        return OPERATORS[node.operator].precedence
    if isinstance(node, Unary):
        return UNARY[node.operator].precedence
    return NEGATION.precedence if isinstance(node, Negation) else ROOT.precedence


def bracket_pairs(node: Expression, binding: int = 0, follows_sign: bool = False) -> int:
    """How many pairs its ASCII text has. Those of `(1/2)` and `.(4)` are part of a number.

    >>> bracket_pairs(Operation("*", Operation("+", 1, 2), Unary("sqrt", 9)))
    2
    """
    if not isinstance(node, Operation | Negation | Unary):
        return 0
    if precedence_of(node) < binding:
        return 1 + bracket_pairs(node)
    if isinstance(node, Negation):
        return follows_sign + bracket_pairs(node.operand, NEGATION.precedence)
    if isinstance(node, Unary):
        operator = UNARY[node.operator]
        return (operator.notation == "function") + bracket_pairs(node.operand, operator.binding())
    operator = OPERATORS[node.operator]
    on_left = bracket_pairs(node.left, operator.binding(on_right=False), follows_sign)
    return on_left + bracket_pairs(node.right, operator.binding(on_right=True), True)


def needs_brackets(parent: str, child: Expression, *, on_right: bool) -> bool:
    """Whether `child` must be bracketed as an operand of the operator `parent`."""
    if isinstance(child, int):
        return False
    return precedence_of(child) < OPERATORS[parent].binding(on_right=on_right)


def leaves(expression: Expression) -> list[Leaf]:
    """The numbers in the order that they are written."""
    if isinstance(expression, Operation):
        return leaves(expression.left) + leaves(expression.right)
    if isinstance(expression, (Negation, Unary)):
        return leaves(expression.operand)
    return [expression]


def steps(expression: Expression) -> Iterator[Step]:
    """Every step, each after the steps that it uses."""
    if isinstance(expression, Operation):
        yield from steps(expression.left)
        yield from steps(expression.right)
        yield expression
    elif isinstance(expression, (Negation, Unary)):
        yield from steps(expression.operand)
        yield expression


def family_of(node: Expression) -> str | None:
    """The symbols of the chain that the node is a step of, if it is a sum or a product."""
    return FAMILIES.get(node.operator) if isinstance(node, Operation) else None


def chain(expression: Expression, operators: str) -> list[tuple[bool, Expression]]:
    """The terms of a sum (`+-`) or factors of a product (`*/`), each with "is it inverted?".

    >>> chain(Operation("-", 9, Operation("-", 5, 2)), "+-")
    [(False, 9), (True, 5), (False, 2)]
    """
    if not isinstance(expression, Operation) or expression.operator not in operators:
        return [(False, expression)]
    links = chain(expression.left, operators)
    inverts = expression.operator == operators[1]
    for inverted, operand in chain(expression.right, operators):
        links.append((inverted != inverts, operand))
    return links
