"""What the `parts` and `steps` models have in common: Boolean choices that spell a tree."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from fourops.encoders.cnf import Cnf, Literal
from fourops.models.expression import Expression, Operation, steps
from fourops.models.laws import Law
from fourops.models.operators import FAMILIES, NEGATION, OPERATORS
from fourops.models.puzzle import Puzzle
from fourops.runtime.budget import Budget

_SHORT_LABELS = {"-": "sub", "*": "mul", "/": "div", "^": "pow"}


def label_of(symbol: str) -> str:
    """What the names of variables call a binary operator."""
    return _SHORT_LABELS.get(symbol) or OPERATORS[symbol].name


class Subtree(NamedTuple):
    expression: Expression
    literals: list[Literal]
    """Wherever all of these are true, the tree holds this expression."""


class Choices(ABC):
    """The variables, and the clauses under which they spell a rule-abiding tree, values aside.

    Every variable is fixed by the decisions, so a solver that enumerates sees no repeats.
    """

    def __init__(self, puzzle: Puzzle, budget: Budget) -> None:
        self.puzzle = puzzle
        self.rules = rules = puzzle.rules
        self.budget = budget
        self.cnf = Cnf(budget.check)
        self.numbers = puzzle.numbers if rules.order == "fixed" else tuple(sorted(puzzle.numbers))
        self.size = len(self.numbers)
        self.decisions: list[Literal] = []
        self.root_negated: Literal | None = None
        """Where signs are free: the tree makes minus the target."""

    @property
    @abstractmethod
    def legend(self) -> Iterator[tuple[str, object]]:
        """What the names of variables call each number, with that number."""

    @abstractmethod
    def chosen(self, is_true: Callable[[Literal], bool]) -> list[Literal]:
        """The literals that spell a model's expression. Their negation blocks it."""

    @abstractmethod
    def subtrees(self, chosen: list[Literal]) -> list[Subtree]:
        """Each after those inside it. The last is the whole tree, before it is turned round."""

    @abstractmethod
    def require_numbers(self, count: int) -> None:
        """The tree uses just so many of the given numbers."""

    def decode(self, chosen: list[Literal]) -> Expression:
        tree = self.subtrees(chosen)[-1].expression
        return _turned_round(tree) if self.root_negated in chosen else tree

    def allow_either_sign(self, differences: list[Literal]) -> None:
        """Let the tree make minus the target, if it has a difference to turn round."""
        self.root_negated = self.cnf.variable("answer_turned_round")
        self.decisions.append(self.root_negated)
        self.cnf.add(-self.root_negated, *differences)

    def root_values(self) -> list[tuple[Fraction, list[Literal]]]:
        """Each value that the tree must make, unless one of the literals beside it is true."""
        target, negated = self.puzzle.target, self.root_negated
        return [(target, [])] if negated is None else [(target, [negated]), (-target, [-negated])]

    def _chosen_sign(self, is_true: Callable[[Literal], bool]) -> list[Literal]:
        negated = self.root_negated
        return [] if negated is None else [negated if is_true(negated) else -negated]


def may_rearrange(puzzle: Puzzle, laws: Law) -> bool:
    """Whether the terms of a sum, or the factors of a product, may move as these laws say.

    `1/2+1/2+3` has whole steps where `3+1/2+1/2` has not. And `-a+b` has fewer brackets than
    `b+(-a)`: so it is with any operator that binds no tighter than a minus.
    """
    language, rules = puzzle.language, puzzle.rules
    if not language.keeps(laws) or (rules.whole and not language.has_plain_numbers):
        return False
    others = [op for op in language.binary if op.symbol not in FAMILIES] + [*language.unary]
    counts_brackets = rules.max_brackets is not None or not rules.brackets
    return not counts_brackets or all(op.precedence > NEGATION.precedence for op in others)


def signs_are_free(puzzle: Puzzle) -> bool:
    """Whether any difference may be turned round, with the sign moved out to the root."""
    return puzzle.language.keeps(Law.FREE_SIGNS) and {"+", "-"} <= set(puzzle.rules.ops)


def _turned_round(node: Expression) -> Expression:
    """Minus the expression, written by reversing one of its differences.

    >>> _turned_round(Operation("*", 2, Operation("-", 3, 8)))
    Operation(operator='*', left=2, right=Operation(operator='-', left=8, right=3))
    """
    assert isinstance(node, Operation)
    operator, left, right = node
    if operator == "-":
        return Operation("-", right, left)
    on_left = any(step[0] == "-" for step in steps(left))
    if operator == "+":
        turned, other = (left, right) if on_left else (right, left)
        return Operation("-", _turned_round(turned), other)
    if on_left:
        return Operation(operator, _turned_round(left), right)
    return Operation(operator, left, _turned_round(right))
