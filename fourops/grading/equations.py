"""Grades one expression, with the results that it is said to equal."""

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import get_args

from fourops.grading.values import is_lone_value, is_vast, value_of
from fourops.grading.verdict import Check, Place
from fourops.models.errors import InputError, quoted
from fourops.models.expression import Expression, Leaf, Negation, Operation, Unary, leaves
from fourops.models.laws import Law
from fourops.models.legality import Reason, Violation, violation
from fourops.models.operators import FOUR_OPERATORS
from fourops.models.puzzle import Puzzle
from fourops.models.rules import Rules
from fourops.notation.number_text import CARDS
from fourops.notation.parser import MOST_CHARACTERS, ForeignNumber, Parsed, parse
from fourops.notation.printing import describe, show
from fourops.notation.readings import readings, whole_number
from fourops.notation.tokens import plain_signs

_MOST_SIDES = 100
_CHEAP_MAGNITUDE = 100
_REASONS: tuple[str, ...] = get_args(Reason)

EQUALS = re.compile(r"=>|&?==?|->|[→⇒⟶➡➔➜]|\\(?:to|(?:[lL]ong)?[rR]ightarrow|implies)(?![a-zA-Z])")
# An x beside a card is a times sign.
_CARD = re.compile(rf"(?<![a-wyz\\\d])[{''.join(CARDS)}](?![a-wyz\d])", re.IGNORECASE | re.ASCII)
_EXCLAIMED = re.compile(r"[-\d/. ]+!+")


def read_sides(text: str) -> list[Parsed]:
    """The expressions between the equals signs. Raises InputError if one is none."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"the expression is over {MOST_CHARACTERS:,} characters long")
    text = _CARD.sub(lambda card: f" {CARDS[card[0].lower()]} ", plain_signs(text).strip())
    # With a space before it, this is no factorial.
    text = text.replace(" !=", " ≠")
    sides = EQUALS.split(text.removesuffix(".").removesuffix("。"))
    if len(sides) > _MOST_SIDES:
        raise InputError(f"there are over {_MOST_SIDES} equals signs")
    if len(sides) > 1 and not sides[0].strip():
        del sides[0]
    parsed = list(map(parse, sides))
    # The mark in "= 24!" ends the sentence, unless only the factorial is true.
    if len(sides) > 1 and _EXCLAIMED.fullmatch(last := sides[-1].strip()):
        value, unmarked = value_of(parsed[0]), parse(last.rstrip("!"))
        # In "4/2 = 2!" both are true, and the work is on the left.
        is_idle = size_of(parsed[0]) > 1 and value_of(unmarked) == value
        if is_idle or value_of(parsed[-1]) != value:
            parsed[-1] = unmarked
    return parsed


def size_of(*sides: Parsed) -> int:
    """How many numbers the longest side has."""
    return max(len(leaves(side.expression)) for side in sides)


def grade_equation(sides: list[Parsed], puzzle: Puzzle) -> Check:
    first = None
    for side in _candidates(sides):
        # Only the first side's fault is told, and that of a vast power is slow to put in words.
        if first is None or not side.further_operators or value_of(side) == puzzle.target:
            if check := _grade_side(side, puzzle):
                return with_stated(check, [other for other in sides if other is not side])
            first = check if first is None else first
    assert first is not None
    return first


def _candidates(sides: list[Parsed]) -> list[Parsed]:
    """The sides that may be the answer. The others are stated results or working."""
    if len(sides) == 1:
        return sides
    most = size_of(*sides)
    longest = [side for side in sides if size_of(side) == most]
    worked = [side for side in sides if not is_lone_value(side.expression)]
    if not worked and has_decimals(sides[0]):
        worked = sides[:1]
    if not worked or size_of(*worked) > 1:
        return longest
    # In `4! = 24` and `sqrt(.25) = 1/2`, the result has as many numbers as the work, or more.
    return worked + [side for side in longest if not isinstance(side.expression, Leaf)]


def has_decimals(side: Parsed) -> bool:
    """Whether it has a number such as `.4`, whose point is more than padding."""
    return any(whole_number(number) is None for number in leaves(side.expression))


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
        # No other reading has another value.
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
        if (stated := value_of(result)) != check.value:
            message = f"it makes {check.value}, but is said to equal {in_words(stated)}"
            return replace(check, correct=False, reason="wrong_value", message=message)
    return check


def in_words(value: Fraction | None) -> str:
    return "something that has no exact value" if value is None else quoted(value).strip("'")


def refusal_of(side: Parsed, rules: Rules) -> str | None:
    """Why one of its further operators is not allowed."""
    for name, spelling in side.further_operators:
        if name not in (*rules.ops, *rules.unary_names):
            allowed = ", ".join([rules.ops, *rules.unary_names])
            return f"{quoted(spelling)} is not allowed; the operators are {allowed}"
    return None


def _grade_side(side: Parsed, puzzle: Puzzle) -> Check:
    if message := refusal_of(side, puzzle.rules):
        return Check(False, "operator_not_allowed", None, message, None, "text")
    if not side.foreign_number:
        return grade_tree(_best_reading(side.expression, puzzle), puzzle, "text")
    fault = fault_of(_with_numbers_whole(side.expression), puzzle)
    if not (fault and fault.reason == "operator_not_allowed"):
        fault = Violation("wrong_numbers", f"{quoted(side.foreign_number)} is not a given number")
    return Check(False, fault.reason, value_of(side), describe(fault), None, "text")


def _with_numbers_whole(node: Expression) -> Expression:
    """The fraction that stands for `03` is no division, and needs no brackets."""
    if isinstance(node, ForeignNumber):
        return node.left
    if isinstance(node, Operation):
        left, right = _with_numbers_whole(node.left), _with_numbers_whole(node.right)
        return Operation(node.operator, left, right)
    if isinstance(node, Negation | Unary):
        return node._replace(operand=_with_numbers_whole(node.operand))
    return node
