"""Writes a solution as a table holds it: in postfix, and naming the given numbers that it joins."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, product

from fourops.models.arithmetic import ratio_of
from fourops.models.errors import SolverError
from fourops.models.expression import (
    DecimalNumber,
    Expression,
    Leaf,
    Negation,
    Operation,
    Unary,
    leaves,
)
from fourops.models.puzzle import Hand, is_plain
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget
from fourops.search.hands import sub_hands


class PostfixWriter:
    """For solutions of one hand.

    >>> writer = PostfixWriter((1, 2, 9), Rules(concat=True, unary="sqrt"), Budget())
    >>> writer.text(Operation("-", 21, Unary("sqrt", 9)))
    '2,1=21 9 sqrt -'
    """

    def __init__(self, numbers: Hand, rules: Rules, budget: Budget) -> None:
        self._rules = rules
        self._budget = budget
        self._by_digits = {str(number): number for number in numbers if is_plain(number)}
        self._choices: set[Hand] = set()
        for choice in sub_hands(numbers, rules):
            budget.check()
            self._choices.add(choice)

    def text(self, solution: Expression) -> str:
        # 12 may be a given number or 1 and 2 joined, and only the other leaves can tell which.
        for readings in product(*map(self._readings, leaves(solution))):
            self._budget.check()
            used = list(chain(*readings))
            if tuple(used if self._rules.order == "fixed" else sorted(used)) in self._choices:
                return " ".join(_words(solution, iter(readings)))
        raise SolverError("a solution is not made of the given numbers")

    def _readings(self, leaf: Leaf) -> list[Hand]:
        """Each row of given numbers that could be written as the leaf."""
        if isinstance(leaf, Fraction):
            return [(leaf,)]
        digits = leaf.whole + leaf.decimals if isinstance(leaf, DecimalNumber) else str(leaf)
        return [row for row in self._cuts(digits) if len(row) == 1 or self._rules.concat]

    def _cuts(self, digits: str) -> Iterator[Hand]:
        self._budget.check()
        if not digits:
            yield ()
        for start, number in self._by_digits.items():
            if digits.startswith(start):
                yield from ((number, *rest) for rest in self._cuts(digits.removeprefix(start)))


def _words(node: Expression, readings: Iterator[Hand]) -> list[str]:
    if isinstance(node, Operation):
        return [*_words(node.left, readings), *_words(node.right, readings), node.operator]
    if isinstance(node, Negation):
        return [*_words(node.operand, readings), "minus"]
    if isinstance(node, Unary):
        return [*_words(node.operand, readings), node.operator]
    names, value = ",".join(map(str, next(readings))), str(Fraction(*ratio_of(node)))
    return [value if names == value else f"{names}={value}"]
