"""z3's exact arithmetic on a proposed tree that may hold powers, roots and factorials.

A Real for each step cannot state these: z3 would admit irrational roots, and give up on an unknown
exponent. So z3 works the tree out from its numbers up, and the first step that breaks a rule is
the conflict. A power or a factorial is sized up before it is computed.
"""

from collections.abc import Callable
from typing import Any

import z3

from fourops.backends.quick_try import GaveUpError
from fourops.backends.z3_trees import Z3Thread
from fourops.encoders.choices import Choices
from fourops.encoders.cnf import Literal
from fourops.encoders.steps.choices import StepChoices
from fourops.models.expression import Expression, Negation, Operation, Unary
from fourops.models.operators import OperatorTable

Numeral = Any
"""A rational number of z3. Equal ones have the same id."""

_BITS_IN_A_DIGIT = 4
"""Rounded up."""

BINARY_STEPS: OperatorTable[Callable[["Calculator", Numeral, Numeral], Numeral | None]] = (
    OperatorTable(
        "z3's calculator",
        {
            "+": lambda calculator, a, b: worked_out(a + b),
            "-": lambda calculator, a, b: worked_out(a - b),
            "*": lambda calculator, a, b: worked_out(a * b),
            "/": lambda calculator, a, b: None if b.eq(calculator.zero) else worked_out(a / b),
            "^": lambda calculator, a, b: calculator.power(a, b),
        },
    )
)
_UNARY_STEPS: OperatorTable[Callable[["Calculator", Numeral], Numeral | None]] = OperatorTable(
    "z3's calculator",
    {
        "sqrt": lambda calculator, a: calculator.root(a, 2),
        "factorial": lambda calculator, a: calculator.factorial(a, stride=1),
        "double-factorial": lambda calculator, a: calculator.factorial(a, stride=2),
    },
)


class FunctionJudge:
    means = "calculation"

    def __init__(self, choices: Choices, thread: Z3Thread) -> None:
        assert isinstance(choices, StepChoices)
        self._choices = choices
        self._rules = rules = choices.rules
        self._calculator = Calculator(rules.magnitude, thread.context, thread.require_open)
        self._written = {number.leaf: number.value for number in choices.leaves.written}
        self._minus_may_idle = "minus" not in rules.unary_names
        """`negation` allows -0."""

    def conflict(self, chosen: list[Literal]) -> list[Literal] | None:
        values: dict[Expression, Numeral] = {}
        for expression, literals in self._choices.subtrees(chosen):
            if (value := self._value(expression, values)) is None:
                return literals
            values[expression] = value
        target = self._choices.puzzle.target
        wanted = -target if self._choices.root_negated in chosen else target
        return None if values[expression].eq(self._calculator.numeral(wanted)) else chosen

    def _value(self, node: Expression, values: dict[Expression, Numeral]) -> Numeral | None:
        """None for a step that has no value, breaks a rule, or is unary and changes nothing."""
        calculator = self._calculator
        if isinstance(node, Operation):
            value = BINARY_STEPS[node.operator](calculator, values[node.left], values[node.right])
        elif isinstance(node, Negation):
            value = worked_out(-values[node.operand])
            if value.eq(calculator.zero) and not self._minus_may_idle:
                return None
        elif isinstance(node, Unary):
            value = _UNARY_STEPS[node.operator](calculator, values[node.operand])
            if value is not None and value.eq(values[node.operand]):
                return None
        else:
            return calculator.numeral(self._written.get(node, node))
        least = self._rules.least_step
        if value is None or (self._rules.whole and not _holds(z3.IsInt(value))):
            return None
        return value if least is None or _holds(value >= least) else None


class Calculator:
    """Each function gives None where it has no rational value within the magnitude."""

    def __init__(self, magnitude: int, context: Any, require_open: Callable[[], None]) -> None:
        self._magnitude = magnitude
        self._context = context
        self._require_open = require_open
        self.zero: Numeral = self.numeral(0)
        self.one: Numeral = self.numeral(1)

    def numeral(self, number: object) -> Numeral:
        return z3.RealVal(str(number), self._context)

    def power(self, base: Numeral, exponent: Numeral) -> Numeral | None:
        if exponent.eq(self.zero):
            return self.one
        if base.eq(self.zero):
            return base if _holds(exponent > 0) else None
        if base.eq(self.one):
            return base
        above, below = exponent.numerator(), exponent.denominator()
        if _holds(z3.And(base == -1, below == 1)):
            return self.one if _holds(above % 2 == 0) else base
        # Any other base has a numerator or a denominator of 2 or more, or has no root.
        magnitude = self._magnitude
        most_above, most_below = _BITS_IN_A_DIGIT * magnitude, _BITS_IN_A_DIGIT * _digits(base)
        if not _holds(z3.And(-most_above <= above, above <= most_above, below <= most_below)):
            return None
        times, degree = above.as_long(), below.as_long()
        root = base if degree == 1 else self.root(base, degree)
        if root is None or (_digits(root) - 1) * abs(times) >= magnitude:
            return None
        return self._within_magnitude(worked_out(root**times, abs(times)))

    def root(self, value: Numeral, degree: int) -> Numeral | None:
        if _holds(value <= 0):
            return value if value.eq(self.zero) else None
        if (above := self._whole_root(value.numerator(), degree)) is None:
            return None
        below = self._whole_root(value.denominator(), degree)
        return None if below is None else worked_out(above / below)

    def factorial(self, value: Numeral, stride: int) -> Numeral | None:
        # It has n/stride factors, and all but one are 2 or more.
        most = stride * _BITS_IN_A_DIGIT * self._magnitude
        if not _holds(z3.And(z3.IsInt(value), value >= 0, value <= most)):
            return None
        product = self.one
        for factor in range(value.numerator_as_long(), 1, -stride):
            if (product := self._within_magnitude(worked_out(product * factor))) is None:
                break
        return product

    def _whole_root(self, integer: Any, degree: int) -> Numeral | None:
        """By bisection. z3's own roots take minutes at a high degree."""
        number = worked_out(z3.ToReal(integer))
        digits = (_digits(number) - 1) // degree
        low, high = (self.numeral("1" + "0" * zeros) for zeros in (digits, digits + 1))
        while not (middle := worked_out(z3.ToReal(z3.ToInt((low + high) / 2)))).eq(low):
            self._require_open()
            if _holds(worked_out(middle**degree, degree) <= number):
                low = middle
            else:
                high = middle
        return low if worked_out(low**degree, degree).eq(number) else None

    def _within_magnitude(self, value: Numeral) -> Numeral | None:
        return value if _digits(value) <= self._magnitude else None


def worked_out(term: Any, degree: int = 0) -> Numeral:
    """`degree` is the exponent, if the term is a power."""
    value = z3.simplify(term, max_degree=degree) if degree else z3.simplify(term)
    if not z3.is_rational_value(value):
        raise GaveUpError('z3 could not work out a step; try `backend="search"`')
    return value


def _holds(fact: Any) -> bool:
    verdict = z3.simplify(fact)
    if not (z3.is_true(verdict) or z3.is_false(verdict)):
        raise GaveUpError('z3 could not compare two numbers; try `backend="search"`')
    return bool(z3.is_true(verdict))


def _digits(value: Numeral) -> int:
    """Above or below the line, whichever has more."""
    return max(map(len, value.as_string().lstrip("-").split("/")))
