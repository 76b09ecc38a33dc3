"""The choices of the `textbook` models, and what they spell. The models share no constraint.

In a *tree*, the *pool* is the n given numbers, followed by the results of n-1 steps. Each step
takes two members that stand before it, and each member but the last is taken once. So the picks of
numbers are the permutation, and the picks of results are the shape of the tree. Under `use="any"`,
the last steps may be *unused*: such a step passes its left operand on, and drops the number on its
right.

In a *line*, such as komachi, the numbers keep their order and there are no brackets. Each *gap*
between two numbers takes a sign, or joins them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple, TypeVar

from fourops.encoders.clauses import label_of
from fourops.encoders.options import Options
from fourops.models.errors import UnsupportedError
from fourops.models.expression import Expression, Operation, Unary, leaf_for
from fourops.models.operators import FOUR_OPERATORS, SUM
from fourops.models.puzzle import Hand, Support
from fourops.models.rules import Distinct, Rules

T = TypeVar("T")
IsTrue = Callable[[Any], bool]
"""What an assignment makes of a Boolean."""

JOIN = ""

_OF_A_TREE = Support(rules=frozenset(("use", "order", "steps", "ops")), rational_numbers=True)
_OF_A_LINE = Support(rules=frozenset(("order", "ops", "brackets", "concat", "negation")))


class NoExpressionError(ValueError):
    """An assignment does not make just one choice in each place, so it is not of this model."""


class Textbook(ABC):
    solver: Any
    """The `z3.Solver` or the `CpModel`."""
    answer: Any
    """The value of the expression."""

    @property
    @abstractmethod
    def choices(self) -> list[Any]:
        """The Booleans that spell the expression."""

    @property
    @abstractmethod
    def size(self) -> dict[str, int]: ...

    @abstractmethod
    def read(self, is_true: IsTrue) -> tuple[Expression, list[Any]]:
        """The expression of an assignment, and the true choices that a clause must block."""

    @abstractmethod
    def block(self, chosen: list[Any]) -> None:
        """Add the clause "not all of these"."""

    @abstractmethod
    def require_value(self, target: Fraction) -> None: ...


class Operand(NamedTuple):
    """One side of a step."""

    picks: list[Any]
    """For each member of the pool so far, a Boolean: whether it is the operand."""
    value: Any
    """The value of the member that is picked."""


class Step(NamedTuple):
    """The variables of one step of a tree."""

    left: Operand
    right: Operand
    operator: dict[str, Any]
    """A Boolean for each symbol. None is true if the step is unused."""
    unused: Any
    """A Boolean: whether the step passes its left operand on, as it may under `use="any"`."""
    value: Any
    """A real on z3. On CP-SAT, a `numerator` over a positive `denominator`, unreduced."""


class Tree(Textbook):
    def __init__(self, numbers: Hand, rules: Rules) -> None:
        hint = " except in a line, which has fixed order and no brackets"
        _require(_OF_A_TREE, numbers, rules, "" if _OF_A_LINE.lacks(rules, numbers) else hint)
        self.numbers, self._rules = numbers, rules
        self.steps: list[Step] = []

    @property
    def choices(self) -> list[Any]:
        return [
            choice
            for step in self.steps
            for choice in (
                *step.left.picks,
                *step.right.picks,
                *step.operator.values(),
                step.unused,
            )
        ]

    @property
    def size(self) -> dict[str, int]:
        return {"textbook steps": len(self.steps)}

    def read(self, is_true: IsTrue) -> tuple[Expression, list[Any]]:
        pool: list[Expression] = list(map(leaf_for, self.numbers))
        chosen = []

        def picked(operand: Operand) -> Expression:
            member, pick = _the_one(enumerate(operand.picks), is_true)
            chosen.append(pick)
            return pool[member]

        for step in self.steps:
            symbol, choice = _the_one([*step.operator.items(), (None, step.unused)], is_true)
            chosen.append(choice)
            left = picked(step.left)
            pool.append(left if symbol is None else Operation(symbol, left, picked(step.right)))
        return pool[-1], chosen

    @abstractmethod
    def require_numbers(self, count: int) -> None:
        """The answer uses just so many of the given numbers."""

    @abstractmethod
    def break_symmetries(self, *, keep_every_tree: bool) -> None:
        """Of the assignments that spell a tree, or twins such as a+b and b+a, keep the least."""


class Line(Textbook):
    """One assignment spells each line, so there is no symmetry to break."""

    def __init__(self, numbers: Hand, rules: Rules, new_boolean: Callable[[str], Any]) -> None:
        _require(_OF_A_LINE, numbers, rules, " in a line without brackets")
        self.digits = [str(number) for number in numbers]
        self.first = {sign: new_boolean(f"first_{label_of(sign)}") for sign in SUM}
        """The sign before the first number. A plus is not written there."""
        labels = {sign: label_of(sign) for sign in FOUR_OPERATORS} | {JOIN: "join"}
        self.gaps = [
            {sign: new_boolean(f"gap{index}_{label}") for sign, label in labels.items()}
            for index in range(1, len(numbers))
        ]
        self.signs = [self.first, *self.gaps]
        """What stands before each given number."""
        in_gaps = {*rules.ops, JOIN} if rules.concat else {*rules.ops}
        self.barred = [gap[sign] for gap in self.gaps for sign in gap if sign not in in_gaps]
        """The choices that the rules do not allow."""
        if not rules.negation:
            self.barred.append(self.first["-"])

    @property
    def choices(self) -> list[Any]:
        return [choice for signs in self.signs for choice in signs.values()]

    @property
    def size(self) -> dict[str, int]:
        return {"textbook gaps": len(self.gaps)}

    def read(self, is_true: IsTrue) -> tuple[Expression, list[Any]]:
        chosen = [_the_one(signs.items(), is_true) for signs in self.signs]
        written: list[tuple[str, str]] = []
        for (sign, _), digits in zip(chosen, self.digits, strict=True):
            before, start = written.pop() if sign == JOIN else (sign, "")
            written.append((before, start + digits))
        (first_sign, first), *rest = [(sign, int(digits)) for sign, digits in written]
        head: Expression = Unary("minus", first) if first_sign == "-" else first
        terms: list[tuple[str, Expression]] = [("+", head)]
        for sign, number in rest:
            if sign in SUM:
                terms.append((sign, number))
            else:
                terms[-1] = terms[-1][0], Operation(sign, terms[-1][1], number)
        line = reduce(lambda left, term: Operation(term[0], left, term[1]), terms[1:], terms[0][1])
        return line, [choice for _, choice in chosen]


def is_line(rules: Rules) -> bool:
    return rules.order == "fixed" and not rules.brackets


def constrain(
    model: Textbook,
    target: Fraction | None,
    numbers: int | None,
    distinct: Distinct | None,
    options: Options,
) -> None:
    """None leaves the value, or the count of numbers, open. A line uses all of its numbers."""
    if target is not None:
        model.require_value(target)
    if isinstance(model, Tree):
        if numbers is not None:
            model.require_numbers(numbers)
        if options.symmetry:
            model.break_symmetries(keep_every_tree=distinct == "written")


def _require(support: Support, numbers: Hand, rules: Rules, where: str) -> None:
    if (lacking := support.lacks(rules, numbers)) is not None:
        raise UnsupportedError(
            f"the textbook model does not support {lacking}{where}; choose another `backend`"
        )


def _the_one(choices: Iterable[tuple[T, Any]], is_true: IsTrue) -> tuple[T, Any]:
    true = [(meaning, choice) for meaning, choice in choices if is_true(choice)]
    if len(true) != 1:
        raise NoExpressionError
    return true[0]
