"""The plainest member of a solution's algebraic class: `8*6/2` for `8/(2/6)`."""

from fourops.models.arithmetic import ratio_of
from fourops.models.expression import (
    Expression,
    Operation,
    Unary,
    chain,
    family_of,
    is_minus,
    leaning_left,
)
from fourops.models.operators import FAMILIES, SUM
from fourops.models.puzzle import Puzzle
from fourops.models.recheck import Reason, Violation, violation
from fourops.models.rules import Rules


def plainest(
    expression: Expression, puzzle: Puzzle, allowed_fault: Reason | None = None
) -> tuple[Expression, Violation | None]:
    """A tidy twin if that obeys the rules, else the expression itself; with its re-check."""
    try:
        twin = _tidy(expression, puzzle.rules)
    except ArithmeticError:
        twin = expression
    fault = violation(twin, puzzle)
    if fault is None or fault.reason == allowed_fault:
        return twin, fault
    return expression, violation(expression, puzzle)


def _tidy(solution: Expression, rules: Rules) -> Expression:
    if not rules.brackets:
        return solution
    if (family := family_of(solution)) is None:
        return _with_tidy_operands(solution, rules)
    if rules.order == "any":
        whole = _Chain(family, rules)
        whole.add(solution, False)
        twin = whole.written()
        if not whole.is_negated:
            return twin
    return _left_to_right(solution, rules)


def _with_tidy_operands(node: Expression, rules: Rules) -> Expression:
    """For a node that is no sum or product."""
    if isinstance(node, Operation):
        return Operation(node.operator, _tidy(node.left, rules), _tidy(node.right, rules))
    if isinstance(node, Unary):
        return Unary(node.operator, _tidy(node.operand, rules))
    return node


def _left_to_right(node: Expression, rules: Rules) -> Expression:
    if isinstance(node, int):
        return node
    if (operators := family_of(node)) is None:
        return _with_tidy_operands(node, rules)
    links = [(inverted, _left_to_right(each, rules)) for inverted, each in chain(node, operators)]
    return leaning_left(links, operators)


class _Chain:
    """A sum or a product, rewritten so that no value in it is negative.

    It adds before it subtracts and multiplies before it divides, so steps stay whole and positive.
    """

    def __init__(self, family: str, rules: Rules) -> None:
        self.rules = rules
        self.family = family
        self.is_sum = family == SUM
        self.is_negated = False
        """Whether the original is the negative of what is written."""
        self.top, self.bottom = 0 if self.is_sum else 1, 1
        self._direct: list[Expression] = []
        self._inverse: list[Expression] = []

    def add(self, node: Expression, inverted: bool) -> None:
        if isinstance(node, int):
            self._add_operand(node, node, 1, inverted)
        elif not isinstance(node, Operation) or node.operator not in FAMILIES:
            self._add_other(node, inverted)
        elif node.operator in self.family:
            self.add(node.left, inverted)
            self.add(node.right, inverted != (node.operator == self.family[1]))
        else:
            inner = _Chain(FAMILIES[node.operator], self.rules)
            inner.add(node, False)
            operand = inner.written()
            if self.is_sum:
                inverted ^= inner.is_negated
            else:
                self.is_negated ^= inner.is_negated
            self._add_operand(operand, inner.top, inner.bottom, inverted)

    def written(self) -> Expression:
        direct, inverse = self._direct, self._inverse
        if self.is_sum and (not direct or (self.top < 0 and inverse)):
            direct, inverse, self.top, self.is_negated = inverse, direct, -self.top, True
        tree = direct[0]
        for operand in direct[1:]:
            tree = Operation(self.family[0], tree, operand)
        for operand in inverse:
            tree = Operation(self.family[1], tree, operand)
        return tree

    def _add_other(self, node: Expression, inverted: bool) -> None:
        if is_minus(node):
            self.is_negated ^= not self.is_sum
            self.add(node.operand, inverted != self.is_sum)
        else:
            top, bottom = ratio_of(node)
            self._add_operand(_with_tidy_operands(node, self.rules), top, bottom, inverted)

    def _add_operand(self, operand: Expression, top: int, bottom: int, inverted: bool) -> None:
        if inverted:
            self._inverse.append(operand)
        else:
            self._direct.append(operand)
        if self.is_sum:
            self.top = self.top * bottom + (-top if inverted else top) * self.bottom
            self.bottom *= bottom
        else:
            self.top *= bottom if inverted else top
            self.bottom *= top if inverted else bottom
