"""Follows an answer step by step, to find where it became hopeless."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from fourops.frontend.task import Task
from fourops.grading.steps import Replay, WrittenStep
from fourops.grading.verdict import Check
from fourops.models.arithmetic import evaluate
from fourops.models.errors import InputError, UnfinishedError
from fourops.models.expression import Expression, Leaf, Operation, leaf_for, steps
from fourops.models.puzzle import MOST_NUMBERS, Hand, Puzzle
from fourops.models.records import AsJson
from fourops.notation.parser import Parsed, read_solution
from fourops.positions.onward import Onward

_FEW_TILES = 4


@dataclass(frozen=True, slots=True)
class TracedStep(AsJson):
    text: str
    left: Hand
    """The position after it."""
    solvable: bool | None
    """Whether the target can be made from there; None if that was not known in time."""


@dataclass(frozen=True)
class Trace(Check):
    """A verdict, with each step up to the first that is false or forbidden."""

    trace: tuple[TracedStep, ...] = ()
    dead_end: int | None = None
    """The first step, from 1, after which the target is known to be out of reach."""


def traced(check: Check, puzzle: Puzzle, task: Task) -> Trace:
    """The task gives the back end, and one budget for all of the steps."""
    try:
        played = check.played or Replay(list(_steps_of(check, puzzle)), puzzle).played()
    except InputError:
        return Trace(**vars(check))
    moves = [readings[0] for readings in played]
    lefts = [move.after.left for move in moves]
    solvable: list[bool | None] = [True if check.correct else None] * len(lefts)
    if not check.correct:
        onward = Onward(puzzle, task, task.new_budget())
        with suppress(UnfinishedError):
            for at in _order_to_ask(lefts):
                if solvable[at] is not None:
                    continue
                # What leads to a live position is live, and what follows a dead end is dead.
                if (live := onward.live_among(move.after for move in played[at])) is not None:
                    lefts[at], solvable[: at + 1] = live.left, [True] * (at + 1)
                else:
                    solvable[at:] = [False] * len(solvable[at:])
    trace = tuple(map(TracedStep, (move.line() for move in moves), lefts, solvable))
    dead_end = solvable.index(False) + 1 if False in solvable else None
    return Trace(**vars(check), trace=trace, dead_end=dead_end)


def _order_to_ask(lefts: list[Hand]) -> list[int]:
    """Most attempts fail early, so small positions go in turn. Large ones may take all the time."""
    small = [at for at, left in enumerate(lefts) if len(left) <= _FEW_TILES]
    large = [at for at, left in enumerate(lefts) if _FEW_TILES < len(left) <= MOST_NUMBERS]
    return small + large[::-1]


def _steps_of(check: Check, puzzle: Puzzle) -> Iterator[WrittenStep]:
    """Those of an answer that is one expression, as far as they have values."""
    if check.expression is None:
        return
    with suppress(ArithmeticError):
        for step in steps(read_solution(check.expression, puzzle)):
            work: Expression
            if isinstance(step, Operation):
                work = Operation(step.operator, _as_number(step.left), _as_number(step.right))
            else:
                work = step._replace(operand=_as_number(step.operand))
            yield WrittenStep(Parsed(work), ())


def _as_number(node: Expression) -> Leaf:
    if isinstance(node, Leaf):
        return node
    value = evaluate(node)
    return leaf_for(value.numerator if value.denominator == 1 else value)
