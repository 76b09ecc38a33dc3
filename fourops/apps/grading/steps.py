"""Grades working: steps that each take given numbers or earlier results."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from fourops.apps.grading.equations import (
    exact_value,
    in_words,
    is_lone_value,
    size_of,
    value_of,
    work_of,
)
from fourops.apps.grading.judge import Fault, Judge
from fourops.apps.grading.position import Move, Position, Readings, start_of
from fourops.apps.grading.verdict import Check, Reason, grade_tree, refusal_of, unreadable
from fourops.models.arithmetic import NoValueError
from fourops.models.errors import InputError, quoted
from fourops.models.expression import DecimalNumber, Operation, Unary, is_minus, without_minus
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Rules
from fourops.notation.parser import DEEPEST, MOST_NUMBERS, Parsed, whole_number
from fourops.notation.printer import show

_MOST_TRIES = 20_000


class WrittenStep(NamedTuple):
    work: Parsed
    stated: tuple[Parsed, ...]
    """What it is said to equal."""


def steps_of(sides: list[Parsed], *, prefer_chain: bool) -> list[WrittenStep]:
    """One step, or several for a running chain such as `8-3=5*4=20`.

    `prefer_chain` decides where both fit, as in `2*3=6*1=6`.
    """
    chain = _as_chain(sides) if len(sides) > 2 else []
    if len(chain) > 1:
        values = list(map(value_of, sides))
        equal = [first == second for first, second in pairwise(values)]
        links = [value_of(step.work) == value_of(step.stated[0]) for step in chain[:-1]]
        if (prefer_chain and all(links)) if all(equal) else (any(links) or not equal[0]):
            return chain
    work = next((side for side in sides if not is_lone_value(side.expression)), work_of(sides))
    return [WrittenStep(work, tuple(side for side in sides if side is not work))]


def grade_steps(steps: list[WrittenStep], puzzle: Puzzle) -> Check:
    try:
        replay = Replay(steps, puzzle)
    except InputError as error:
        return unreadable(error, "steps")
    return replace(replay.verdict(), played=replay.played())


class Replay:
    """Plays steps in each way that they can be read, until one of those wins.

    Raises:
        InputError: There are too many steps, or too many ways to read them.
    """

    def __init__(
        self, steps: Sequence[WrittenStep], puzzle: Puzzle, start: Position | None = None
    ) -> None:
        if len(steps) > MOST_NUMBERS or sum(size_of(step.work) for step in steps) > DEEPEST:
            raise InputError(f"there are over {MOST_NUMBERS} steps or {DEEPEST} numbers")
        self._steps = steps
        self._puzzle = puzzle
        self._judge = Judge(puzzle, self._count_a_try)
        self._tries = 0
        self._reached: list[dict[Hashable, Move]] = [{} for _ in steps]
        self.moves: tuple[Move, ...] = ()
        """The steps as the best reading has them, as far as they are allowed."""
        self.fault: Fault | None = None
        """That of the next step, if there is one."""
        self._closing: Check | None = None
        try:
            self._play((), start or start_of(puzzle.numbers))
        except RecursionError:
            raise InputError("the steps are nested too deep") from None

    def verdict(self) -> Check:
        """Correct if any reading is; else the fault of the one that gets furthest."""
        if self._closing is not None:
            return self._closing
        assert self.fault is not None
        number = len(self.moves) + 1
        message = f"in step {number}, {self.fault.in_words()}"
        return Check(False, self.fault.reason, None, message, None, "steps", number)

    def played(self) -> tuple[Readings, ...]:
        """For each of the `moves`."""
        return tuple(
            (best, *(move for move in reached.values() if move is not best))
            for best, reached in zip(self.moves, self._reached, strict=False)
        )

    def _play(self, moves: tuple[Move, ...], position: Position) -> None:
        if len(moves) == len(self._steps):
            if moves:
                self._close(moves)
            return
        reached = self._reached[len(moves)]
        for reading in readings_of(self._steps[len(moves)], position, self._judge):
            if isinstance(reading, Fault):
                if len(moves) > len(self.moves) or (self.fault is None and self._closing is None):
                    self.moves, self.fault = moves, reading
            elif reached.setdefault(self._key(reading), reading) is reading:
                self._play((*moves, reading), reading.after)
                if self._closing:
                    return

    def _close(self, moves: tuple[Move, ...]) -> None:
        last = moves[-1]
        check = grade_tree(last.tile.tree, self._puzzle, "steps")
        unused = [in_words(tile.value) for tile in last.after.tiles if tile is not last.tile]
        if check.reason == "wrong_numbers" and unused and self._puzzle.rules.use == "all":
            message = f"the steps end with {' '.join(unused)} left over; use every number"
            check = replace(check, message=message)
        if self._closing is None or _merit(check) > _merit(self._closing):
            self.moves, self.fault, self._closing = moves, None, check

    def _key(self, move: Move) -> Hashable:
        kinds = map(self._judge.kind_of, move.after.tiles)
        is_fixed = self._puzzle.rules.order == "fixed"
        row = tuple(kinds) if is_fixed else frozenset(Counter(kinds).items())
        return row, self._judge.kind_of(move.tile)

    def _count_a_try(self) -> None:
        self._tries += 1
        if self._tries > _MOST_TRIES:
            raise InputError("the steps can be read in too many ways; give one expression")


def readings_of(
    step: WrittenStep, position: Position, judge: Judge, only: tuple[int, ...] | None = None
) -> Iterator[Move | Fault]:
    """At least one, the likeliest first."""
    rules = judge.puzzle.rules
    if refusal := refusal_of(step.work, rules):
        yield Fault("operator_not_allowed", refusal)
    elif step.work.too_long:
        yield Fault("wrong_numbers", "a number is too long to be a given one")
    elif (value := value_of(step.work)) is None:
        yield _lack_of_value(step.work, rules)
    elif (falsehood := _falsehood(step, value, rules)) is not None:
        yield falsehood
    else:
        sides = tuple(side.expression for side in (step.work, *step.stated))
        yield from judge.readings(position, step.work.expression, value, sides, only)


def _as_chain(sides: list[Parsed]) -> list[WrittenStep]:
    chain: list[WrittenStep] = []
    for work, following in pairwise(sides):
        if chain and whole_number(work.expression) is not None:
            # A result that stands alone, as in `8-3 = 5 -> 5*4 = 20`.
            if is_lone_value(following.expression):
                chain[-1] = WrittenStep(chain[-1].work, (*chain[-1].stated, following))
            continue
        is_last = following is sides[-1]
        stated = following if is_last else _start_of(following, value_of(work))
        chain.append(WrittenStep(work, (stated,)))
    return chain


def _start_of(side: Parsed, expected: Fraction | None) -> Parsed:
    """The value with which a link of a chain begins."""
    node = side.expression
    while type(node) is Operation or (type(node) is Unary and not is_minus(node)):
        if is_lone_value(node) and value_of(Parsed(node)) == expected:
            break
        node = node.left if isinstance(node, Operation) else node.operand
    return Parsed(node)


def _falsehood(step: WrittenStep, value: Fraction, rules: Rules) -> Fault | None:
    for stated in step.stated:
        if value_of(stated) != value:
            wording = f"is {in_words(value)}, not {_as_stated(stated)}"
            return _fault_in(step.work, "wrong_step", wording, rules)
    return None


def _as_stated(side: Parsed) -> str:
    """Its value, but a decimal as it was written: `1.33` is hard to recognise in 133/100."""
    node = side.expression
    if isinstance(without_minus(node), DecimalNumber):
        return quoted(show(node)).strip("'")
    return in_words(value_of(side))


def _lack_of_value(work: Parsed, rules: Rules) -> Fault:
    try:
        exact_value(work.expression)
    except NoValueError as error:
        return _fault_in(work, "step_not_allowed", f"holds a step that {error}", rules)
    except ZeroDivisionError:
        pass
    return _fault_in(work, "division_by_zero", "divides by zero", rules)


def _fault_in(work: Parsed, reason: Reason, wording: str, rules: Rules) -> Fault:
    if refusal_of(work, rules) or work.foreign_number:
        return Fault(reason, f"it {wording}")
    return Fault(reason, wording, work.expression)


def _merit(check: Check) -> tuple[bool, bool]:
    return check.correct, check.reason == "wrong_value"
