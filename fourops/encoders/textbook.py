"""The words that the two `textbook` models share. They share no constraint.

The *pool* is the n given numbers, followed by the results of n-1 steps. Each step takes two
members that stand before it, and each member but the last is taken once. So the picks of numbers
are the permutation, and the picks of results are the shape of the tree. Under `use="any"`, the last
steps may be *unused*: such a step passes its left operand on, and drops the number on its right.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

from fourops.encoders.options import Options
from fourops.models.expression import Expression, Operation, leaf_for
from fourops.models.puzzle import Hand, Support
from fourops.models.rules import Distinct

SUPPORT = Support(rules=frozenset(("use", "order", "steps", "ops")), rational_numbers=True)


class Operand(NamedTuple):
    picks: list[Any]
    """For each member of the pool so far, a Boolean: whether it is the operand."""
    value: Any


class Step(NamedTuple):
    left: Operand
    right: Operand
    operator: dict[str, Any]
    """A Boolean for each symbol. None is true if the step is unused."""
    unused: Any
    value: Any


class Textbook(Protocol):
    def require_value(self, target: Fraction) -> None: ...
    def require_numbers(self, count: int) -> None: ...
    def break_symmetries(self, *, keep_every_tree: bool) -> None: ...


def constrain(
    model: Textbook,
    target: Fraction | None,
    numbers: int | None,
    distinct: Distinct | None,
    options: Options,
) -> None:
    """None leaves the value, or the count of numbers, open."""
    if target is not None:
        model.require_value(target)
    if numbers is not None:
        model.require_numbers(numbers)
    if options.symmetry:
        model.break_symmetries(keep_every_tree=distinct == "written")


def read_tree(
    numbers: Hand, steps: Sequence[Step], is_true: Callable[[Any], bool]
) -> tuple[Expression, list[Any]]:
    """The tree of an assignment, and the choices that spell it. Their negation blocks it."""
    pool: list[Expression] = list(map(leaf_for, numbers))
    choices = []

    def picked(operand: Operand) -> Expression:
        member = next(member for member, pick in enumerate(operand.picks) if is_true(pick))
        choices.append(operand.picks[member])
        return pool[member]

    for step in steps:
        symbol = next((symbol for symbol, chosen in step.operator.items() if is_true(chosen)), None)
        if symbol is None:
            choices.append(step.unused)
            pool.append(picked(step.left))
        else:
            choices.append(step.operator[symbol])
            pool.append(Operation(symbol, picked(step.left), picked(step.right)))
    return pool[-1], choices
