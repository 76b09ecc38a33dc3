"""The verdict on an answer, and how one expression gets it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Literal, get_args

from fourops.apps.grading.equations import in_words, is_vast, stated_value, value_of, work_of
from fourops.apps.grading.position import Readings
from fourops.models.errors import quoted
from fourops.models.expression import Expression, Operation, Unary
from fourops.models.operators import FOUR_OPERATORS, Law
from fourops.models.puzzle import Puzzle
from fourops.models.recheck import Reason as RuleReason
from fourops.models.recheck import Violation, violation
from fourops.models.records import AsJson, in_json
from fourops.models.result import truth_of
from fourops.models.rules import Rules
from fourops.notation.parser import ForeignNumber, Parsed, readings
from fourops.notation.printer import describe, show

Reason = RuleReason | Literal["wrong_step", "has_solution", "undecided"]
Place = Literal["tag", "box", "label", "steps", "text"]
Extract = Literal["tag", "box", "label"]

_CHEAP_MAGNITUDE = 100
_REASONS: tuple[str, ...] = get_args(RuleReason)


@dataclass(frozen=True)
class Check(AsJson):
    """The verdict on an answer. It is true if that is correct; if undecided, `bool` raises."""

    correct: bool
    reason: Reason | None
    value: Fraction | None
    """What the expression makes, if it makes anything."""
    message: str
    expression: str | None = None
    """What was graded, in ASCII. Steps are put together into one expression."""
    found_in: Place | None = None
    step: int | None = None
    """The first bad step, from 1, in an answer that is given as steps."""
    played: tuple[Readings, ...] = in_json(
        "never", default=(), kw_only=True, compare=False, repr=False
    )
    """For an answer that is given as steps, those up to the first bad one."""

    def __bool__(self) -> bool:
        return truth_of(None if self.reason == "undecided" else self.correct, self.message)


def unreadable(message: object, found_in: Place | None = None) -> Check:
    return Check(False, "unreadable", None, str(message), None, found_in)


def grade_equation(sides: list[Parsed], puzzle: Puzzle, place: Place) -> Check:
    if len(sides) == 1:
        return _grade_side(sides[0], puzzle, place)
    work = work_of(sides)
    check = _grade_side(work, puzzle, place)
    return with_stated(check, [side for side in sides if side is not work])


def grade_tree(tree: Expression, puzzle: Puzzle, place: Place) -> Check:
    fault, shown = fault_of(tree, puzzle), show(tree)
    if fault is None:
        return Check(True, None, puzzle.target, "correct", shown, place)
    value = value_of(Parsed(tree)) if fault.value is None else fault.value
    if value is not None and is_vast(value):
        message = f"it makes a number with thousands of digits, not {puzzle.target}"
        return Check(False, fault.reason, None, message, shown, place)
    return Check(False, fault.reason, value, describe(fault), shown, place)


def _best_reading(expression: Expression, puzzle: Puzzle) -> Expression:
    """The one that gets furthest, since `1/2` may be a division or one given number."""
    candidates = list(readings(expression, puzzle))
    if len(candidates) == 1:
        return candidates[0]
    best, furthest = candidates[0], -1
    for reading in candidates:
        fault = fault_of(reading, puzzle)
        if fault is None or fault.reason == "wrong_value":
            return reading
        if (rank := _REASONS.index(fault.reason)) > furthest:
            best, furthest = reading, rank
    return best


def fault_of(expression: Expression, puzzle: Puzzle) -> Violation | None:
    if puzzle.rules.magnitude > _CHEAP_MAGNITUDE:
        # Then a hundred vast powers are not multiplied, only to find that they were not given.
        cheap = replace(puzzle, rules=_with_cheap_magnitude(puzzle.rules))
        fault = fault_of(expression, cheap)
        if fault is None or fault.reason not in ("step_not_allowed", "division_by_zero"):
            return fault
    return violation(expression, puzzle, minus_anywhere=allows_minus_anywhere(puzzle))


@lru_cache(maxsize=256)
def _with_cheap_magnitude(rules: Rules) -> Rules:
    return replace(rules, magnitude=_CHEAP_MAGNITUDE)


def allows_minus_anywhere(puzzle: Puzzle) -> bool:
    """Whether further minuses can always be moved to the first number, and so gain nothing."""
    rules = puzzle.rules
    if not rules.negation or rules.require or rules.use == "repeat":
        return False
    language = puzzle.language
    # Moving a minus turns sums into differences, which no limit on the spelling may notice.
    is_movable = language.keeps(Law.REGROUPS | Law.LOCAL) and language.has_plain_numbers
    return is_movable and rules.ops == FOUR_OPERATORS and not language.unary


def with_stated(check: Check, results: Iterable[Parsed]) -> Check:
    """A correct answer stays so only if it equals each result that is stated for it."""
    if not check.correct or check.value is None:
        return check
    for result in results:
        if (stated := stated_value(result)) != check.value:
            message = f"it makes {check.value}, but is said to equal {in_words(stated)}"
            return replace(check, correct=False, reason="wrong_value", message=message)
    return check


def refusal_of(side: Parsed, rules: Rules) -> str | None:
    """Why one of its further operators is not allowed."""
    for name, spelling in side.further_operators:
        if name not in (*rules.ops, *rules.unary_names):
            allowed = ", ".join([rules.ops, *rules.unary_names])
            return f"{quoted(spelling)} is not allowed; the operators are {allowed}"
    return None


def _grade_side(side: Parsed, puzzle: Puzzle, place: Place) -> Check:
    if side.further_operators and (message := refusal_of(side, puzzle.rules)):
        return Check(False, "operator_not_allowed", None, message, None, place)
    if not side.foreign_number:
        check = grade_tree(side.expression, puzzle, place)
        # No other reading has another value.
        if check.reason in (None, "wrong_value"):
            return check
        reading = _best_reading(side.expression, puzzle)
        return check if reading == side.expression else grade_tree(reading, puzzle, place)
    fault = fault_of(_with_numbers_whole(side.expression), puzzle)
    if not (fault and fault.reason == "operator_not_allowed"):
        fault = Violation("wrong_numbers", f"{quoted(side.foreign_number)} is not a given number")
    return Check(False, fault.reason, value_of(side), describe(fault), None, place)


def _with_numbers_whole(node: Expression) -> Expression:
    """The fraction that stands for `03` is no division, and needs no brackets."""
    if isinstance(node, ForeignNumber):
        return node.left
    if isinstance(node, Operation):
        left, right = _with_numbers_whole(node.left), _with_numbers_whole(node.right)
        return Operation(node.operator, left, right)
    if isinstance(node, Unary):
        return node._replace(operand=_with_numbers_whole(node.operand))
    return node
