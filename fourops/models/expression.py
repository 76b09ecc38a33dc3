"""Expressions as trees."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias, TypeGuard

from fourops.models.operators import FAMILIES, OPERATORS, ROOT, UNARY


class Operation(NamedTuple):
    """A step with two operands: `2+3*4` is `Operation("+", 2, Operation("*", 3, 4))`."""

    operator: str
    left: "Expression"
    right: "Expression"


class Unary(NamedTuple):
    """A step with one operand: the root of 9 is `Unary("sqrt", 9)`."""

    operator: str
    """Its name in `Rules.unary`, such as "sqrt" or "minus"."""
    operand: "Expression"


class _MatchesMinus(type):
    def __instancecheck__(cls, node: object) -> bool:
        return is_minus(node)


class Negation(Unary, metaclass=_MatchesMinus):
    """No node of its own, but a way to build and to match the `Unary` that is a minus.

    Examples:
        >>> Negation(3), isinstance(Unary("minus", 3), Negation)
        (Unary(operator='minus', operand=3), True)
    """

    __match_args__ = ("operand",)

    def __new__(cls, operand: "Expression") -> "Negation":
        return Unary("minus", operand)  # type: ignore[return-value]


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
Step: TypeAlias = Operation | Unary
Expression: TypeAlias = Leaf | Step
"""A number as written, or a step with its operands. Equal trees are one `written` solution."""


def leaf_for(given: int | Fraction) -> int | Fraction:
    """A given number, written alone."""
    return given if given >= 0 else Fraction(given)


def is_minus(node: object) -> TypeGuard[Unary]:
    return isinstance(node, Unary) and node.operator == "minus"


def without_minus(node: Expression) -> Expression:
    """What stands under its minus, or the node itself if it has none."""
    return node.operand if is_minus(node) else node


def _precedence_of(node: Expression) -> int:
    """How tightly its text holds together in ASCII. A number's does as `sqrt(...)` does."""
    if isinstance(node, Operation):
        return OPERATORS[node.operator].precedence
    return (UNARY[node.operator] if isinstance(node, Unary) else ROOT).precedence


def bracket_pairs(node: Expression, binding: int = 0, follows_sign: bool = False) -> int:
    """How many pairs its ASCII text has. Those of `(1/2)` and `.(4)` are part of a number.

    >>> bracket_pairs(Operation("*", Operation("+", 1, 2), Unary("sqrt", 9)))
    2
    """
    if not isinstance(node, Operation | Unary):
        return 0
    if _precedence_of(node) < binding:
        return 1 + bracket_pairs(node)
    if isinstance(node, Unary):
        operator = UNARY[node.operator]
        has_pair = operator.notation == "function" or (follows_sign and is_minus(node))
        return has_pair + bracket_pairs(node.operand, operator.binding())
    operator = OPERATORS[node.operator]
    on_left = bracket_pairs(node.left, operator.binding(on_right=False), follows_sign)
    return on_left + bracket_pairs(node.right, operator.binding(on_right=True), True)


def needs_brackets(parent: str, child: Expression, *, on_right: bool) -> bool:
    """Whether `child` must be bracketed as an operand of the operator `parent`."""
    if isinstance(child, int):
        return False
    return _precedence_of(child) < OPERATORS[parent].binding(on_right=on_right)


def leaves(expression: Expression) -> list[Leaf]:
    """The numbers in the order that they are written."""
    if isinstance(expression, Operation):
        return leaves(expression.left) + leaves(expression.right)
    if isinstance(expression, Unary):
        return leaves(expression.operand)
    return [expression]


def steps(expression: Expression) -> Iterator[Step]:
    """Every step, each after the steps that it uses."""
    if isinstance(expression, Operation):
        yield from steps(expression.left)
        yield from steps(expression.right)
        yield expression
    elif isinstance(expression, Unary):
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


def leaning_left(links: Sequence[tuple[bool, Expression]], operators: str) -> Expression:
    """The links of a `chain` as a tree that is worked from the left. The first is not inverted."""
    (_, tree), *rest = links
    for inverted, operand in rest:
        tree = Operation(operators[inverted], tree, operand)
    return tree
