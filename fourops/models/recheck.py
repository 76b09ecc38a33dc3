"""The solver-free check of an expression against a puzzle. Every solution passes through it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Literal, NamedTuple

from fourops.models.arithmetic import (
    EXACT_STEPS,
    EXACT_UNARY_STEPS,
    NoValueError,
    Ratio,
    evaluate,
    ratio_of,
    require_magnitude,
    value_text,
)
from fourops.models.expression import (
    DecimalNumber,
    Expression,
    Leaf,
    Operation,
    Unary,
    bracket_pairs,
    needs_brackets,
    steps,
)
from fourops.models.operators import OPERATORS, UNARY
from fourops.models.puzzle import Hand, Number, Puzzle, is_plain
from fourops.models.rules import MOST_NUMBERS, Rules

Reason = Literal[
    "unreadable",
    "operator_not_allowed",
    "wrong_numbers",
    "wrong_order",
    "division_by_zero",
    "step_not_allowed",
    "wrong_value",
]

_STEP_NAMES = {
    "integer": "a whole number",
    "nonnegative": "a whole number, 0 or more",
    "positive": "a whole number, 1 or more",
}
_HOW_OFTEN = {
    "all": "must use each of {} exactly once",
    "any": "must use each of {} at most once",
    "repeat": "may use only {}",
}


class Violation(NamedTuple):
    reason: Reason
    wording: str
    """Why, in words. Where there is a `step`, they follow its text: see `printer.describe`."""
    value: Fraction | None = None
    """What the expression makes, where that is the fault."""
    step: Expression | None = None


def violation(
    expression: Expression, puzzle: Puzzle, *, minus_anywhere: bool = False
) -> Violation | None:
    """The first reason, in the order of `Reason`, why this is no solution; None if it is one.

    `minus_anywhere` lifts the rule that only the first number may be negated.

    >>> puzzle = Puzzle((3, 8), Fraction(24), Rules())
    >>> violation(Operation("*", 8, 3), puzzle) is None
    True
    >>> violation(Operation("+", 8, 3), puzzle).wording
    'it makes 11, not 24'
    """
    rules, numbers = puzzle.rules, puzzle.numbers
    walk = _Walk(rules, minus_anywhere)
    value = walk.visit(expression)
    if walk.bad_operator:
        return Violation("operator_not_allowed", walk.bad_operator)
    if fault := _bad_spelling(expression, rules) or _bad_length(numbers, walk.written, rules):
        return fault
    if walk.bad_number is not None:
        return Violation("wrong_numbers", f"{walk.bad_number} is not a given number")
    if not spells(numbers, walk.written, rules, in_order=rules.order == "fixed"):
        return _bad_numbers(numbers, walk.written, rules)
    if value is None:
        return walk.undefined
    if walk.bad_step is not None:
        made_text = value_text(evaluate(walk.bad_step))
        wording = f"is {made_text}, but a step must give {_STEP_NAMES[rules.steps]}"
        return Violation("step_not_allowed", wording, step=walk.bad_step)
    target = puzzle.target
    top, bottom = target.as_integer_ratio()
    if value[0] * bottom != top * value[1]:
        made = Fraction(*value)
        return Violation("wrong_value", f"it makes {value_text(made)}, not {target!s}", made)
    return None


def _bad_spelling(expression: Expression, rules: Rules) -> Violation | None:
    """The limits on how an expression is written as a whole."""
    if rules.stock is not None:
        used = Counter(step.operator for step in steps(expression) if isinstance(step, Operation))
        if extra := used - Counter(rules.stock):
            wording = f"it uses {min(extra)} too often; the stock is {rules.stock}"
            return Violation("operator_not_allowed", wording)
    if rules.left_to_right:
        for step in steps(expression):
            if isinstance(step, Operation) and not isinstance(step.right, Leaf):
                wording = "has a result on its right, but each step must take one written number"
                return Violation("operator_not_allowed", wording, step=step)
    if rules.max_brackets is not None and (pairs := bracket_pairs(expression)) > rules.max_brackets:
        wording = (
            f"it needs too many pairs of brackets: {pairs}, and the most is {rules.max_brackets}"
        )
        return Violation("operator_not_allowed", wording)
    return None


def _bad_length(numbers: Hand, written: list[Leaf], rules: Rules) -> Violation | None:
    if rules.lengths is None:
        return None
    if rules.use == "repeat" and rules.concat:
        counts = counts_of_copies(numbers, written, rules)
        if counts and counts.isdisjoint(rules.lengths):
            wording = f"its count of copies, joined or not, must be {rules.length_in_force}"
            return Violation("wrong_numbers", wording)
    elif len(written) not in rules.lengths:
        wording = f"its count of numbers is {len(written)}, but must be {rules.length_in_force}"
        return Violation("wrong_numbers", wording)
    return None


def _bad_numbers(numbers: Hand, written: list[Leaf], rules: Rules) -> Violation:
    given, used = _listed(numbers), _listed(written)
    if spells(numbers, written, rules, in_order=False):
        return Violation("wrong_order", f"it has {used}, but the order must be {given}")
    if rules.require and spells(numbers, written, replace(rules, require=()), in_order=False):
        return Violation("wrong_numbers", f"it uses {used}, but must use {_listed(rules.require)}")
    return Violation("wrong_numbers", f"it uses {used}, but {_HOW_OFTEN[rules.use].format(given)}")


def _listed(numbers: Sequence[Leaf]) -> str:
    return " ".join(map(str, numbers))


class _Walk:
    """One pass that evaluates a tree and notes the first fault of each kind."""

    def __init__(self, rules: Rules, minus_anywhere: bool) -> None:
        self.rules = rules
        self.minus_anywhere = minus_anywhere
        self.written: list[Leaf] = []
        self.bad_operator = ""
        self.bad_number: DecimalNumber | None = None
        self.undefined: Violation | None = None
        self.bad_step: Expression | None = None

    def visit(self, node: Expression) -> Ratio | None:
        """The node's value; None if it has none."""
        if isinstance(node, int):
            self.written.append(node)
            return node, 1
        try:
            if isinstance(node, Operation):
                self._check_operator(node)
                left, right = self.visit(node.left), self.visit(node.right)
                if left is None or right is None:
                    return None
                value = EXACT_STEPS[node.operator](*left, *right)
                if OPERATORS[node.operator].is_bounded:
                    require_magnitude(value, self.rules.magnitude)
            elif isinstance(node, Unary):
                self._check_unary(node)
                if (left := self.visit(node.operand)) is None:
                    return None
                value = EXACT_UNARY_STEPS[node.operator](*left)
                if UNARY[node.operator].is_bounded:
                    require_magnitude(value, self.rules.magnitude)
            else:
                self._check_number(node)
                self.written.append(node)
                return ratio_of(node)
        except ZeroDivisionError:
            fault = Violation("division_by_zero", "divides by zero", step=node)
            self.undefined = self.undefined or fault
            return None
        except NoValueError as error:
            self.undefined = self.undefined or Violation("step_not_allowed", str(error), step=node)
            return None
        if not self.rules.allows_step(*value):
            self.bad_step = self.bad_step or node
        return value

    def _check_number(self, number: Fraction | DecimalNumber) -> None:
        if isinstance(number, DecimalNumber):
            allowed = ("repeating",) if number.repeats else ("point", "repeating")
            has_leading_zero = number.whole.startswith("0") and number.whole != "0"
            if self.rules.decimal not in allowed or has_leading_zero:
                self.bad_number = self.bad_number or number

    def _check_unary(self, node: Unary) -> None:
        if node.operator in self.rules.unary_names:
            return
        if node.operator != "minus":
            self._reject(f'{node.operator} is not allowed without `unary="{node.operator}"`')
        elif not self.rules.negation:
            self._reject("a unary minus is not allowed without `negation`")
        elif not self.minus_anywhere and (self.written or not isinstance(node.operand, Leaf)):
            self._reject("a unary minus is allowed only on the first number")
        elif not self.rules.brackets and isinstance(node.operand, Operation):
            self._reject("brackets are not allowed")

    def _check_operator(self, node: Operation) -> None:
        operator = node.operator
        if operator not in self.rules.ops:
            self._reject(f"{operator} is not allowed; the operators are {self.rules.ops}")
        if not self.rules.brackets and (
            needs_brackets(operator, node.left, on_right=False)
            or needs_brackets(operator, node.right, on_right=True)
        ):
            self._reject("brackets are not allowed")

    def _reject(self, message: str) -> None:
        self.bad_operator = self.bad_operator or message


# Which written numbers the given numbers can spell.


def spells(given: Hand, written: Sequence[Leaf], rules: Rules, *, in_order: bool) -> bool:
    """Whether `written` uses up `given` as the rules on use, joining and `require` allow.

    >>> spells((1, 2, 3), [31, 2], Rules(concat=True), in_order=False)
    True
    >>> spells((1, 2, 3), [31, 2], Rules(concat=True), in_order=True)
    False
    """
    if rules.use == "repeat":
        return bool(counts_of_copies(given, written, rules))
    if rules.concat:
        return _spells_by_joining(given, written, rules, in_order)
    if rules.use == "all" and len(written) != len(given):
        return False
    used = written if rules.decimal == "none" else list(map(_without_point, written))
    unused: list[Leaf | None] = list(given)
    for number in used:
        if number not in unused:
            return False
        if in_order:
            del unused[: unused.index(number) + 1]
        else:
            unused.remove(number)
    return not rules.require or Counter(rules.require) <= Counter(used)


def counts_of_copies(given: Hand, written: Sequence[Leaf], rules: Rules) -> set[int]:
    """Where numbers repeat: each count of copies that can spell `written`.

    Any count past the longest `length` is given as one more than that.

    >>> sorted(counts_of_copies((1, 11), [111, 1], Rules(use="repeat", concat=True)))
    [3, 4]
    """
    text, end = _text_of(written), "" if rules.concat else ","
    pieces = {_digits_of(number) + end for number in given}
    required = tuple(sorted(_digits_of(number) + end for number in rules.require))
    # For each place in the text, the ways to get there: what is still required, and the count.
    ways: list[set[tuple[tuple[str, ...], int]]] = [{(required, 0)}, *(set() for _ in text)]
    for at in range(len(text)):
        for piece in pieces:
            if text.startswith(piece, at):
                after = at + len(piece) + text.startswith(",", at + len(piece))
                for owed, copies in ways[at]:
                    ways[after].add((_without(owed, piece), min(copies, MOST_NUMBERS) + 1))
    return {copies for owed, copies in ways[-1] if not owed}


def _spells_by_joining(given: Hand, written: Sequence[Leaf], rules: Rules, in_order: bool) -> bool:
    use_all = rules.use == "all"
    text = _text_of(written)
    pieces = tuple(map(_digits_of, given if in_order else sorted(given)))
    needed, offered = Counter(text.replace(",", "")), Counter("".join(pieces))
    if not (needed == offered if use_all else needed <= offered):
        return False
    pending = [(0, pieces, tuple(sorted(map(_digits_of, rules.require))))]
    seen = set()
    while pending:
        at, left, owed = pending.pop()
        at += text.startswith(",", at)
        if at == len(text) and not owed:
            return True
        for index, piece in enumerate(left[:1] if in_order and use_all else left):
            if text.startswith(piece, at):
                rest = left[index + 1 :] if in_order else left[:index] + left[index + 1 :]
                if (state := (at + len(piece), rest, _without(owed, piece))) not in seen:
                    seen.add(state)
                    pending.append(state)
    return False


def _text_of(written: Sequence[Leaf]) -> str:
    """A comma ends each number, so no piece can lie across two of them."""
    return "".join(_digits_of(number) + "," for number in written)


def _digits_of(number: Leaf) -> str:
    if isinstance(number, DecimalNumber):
        return number.whole + number.decimals
    # The brackets keep a number that joins with nothing from matching inside another.
    return str(number) if is_plain(number) else f"({number})"


def _without_point(number: Leaf) -> Number | None:
    if not isinstance(number, DecimalNumber):
        return number
    digits = _digits_of(number)
    return None if digits.startswith("0") and digits != "0" else int(digits)


def _without(pieces: tuple[str, ...], piece: str) -> tuple[str, ...]:
    if piece not in pieces:
        return pieces
    index = pieces.index(piece)
    return pieces[:index] + pieces[index + 1 :]
