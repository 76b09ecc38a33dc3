"""What one step costs a person. `benchmarks/difficulty.py` fits the weights and tests them."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, lru_cache
from math import log
from typing import NamedTuple, TypeAlias

from fourops.models.arithmetic import ratio_of
from fourops.models.expression import (
    DecimalNumber,
    Expression,
    Leaf,
    Operation,
    Unary,
    leaves,
    steps,
)
from fourops.models.operators import OperatorTable

Value: TypeAlias = int | Fraction
"""Whole values are integers, which are many times as fast."""
Traits: TypeAlias = tuple[str, ...]
"""Names of the weights that a step pays."""

FITTED_WEIGHTS = {
    "size": 0.43,
    "working": 1.0,
    "division": 0.97,
    "fraction": 1.11,
    "different numbers": 0.7,
}
JUDGED_WEIGHTS = {
    "step": 0.5,
    "negative": 1.5,
    "beyond tables": 0.5,
    "power": 1.5,
    "root": 1.0,
    "factorial": 1.5,
    "point": 1.5,
    "repeating": 1.5,
}
"""The 24 game cannot tell these: it takes three steps of + - * /, on small whole numbers."""
WEIGHTS = FITTED_WEIGHTS | JUDGED_WEIGHTS

_TIMES_TABLES = 12
LONG = 1000
"""A number beyond this is a long one."""


def _sum_traits(left: Value, right: Value, _: Value) -> Traits:
    return () if -1 <= left <= 1 or -1 <= right <= 1 else ("working",)


def _difference_traits(left: Value, right: Value, result: Value) -> Traits:
    return _sum_traits(left, right, result) if result else ()


def _product_traits(left: Value, right: Value, result: Value) -> Traits:
    if left == 1 or right == 1 or not result:
        return ()
    if _is_in_tables(left) and _is_in_tables(right):
        return ("working",)
    return "working", "beyond tables"


def _quotient_traits(left: Value, right: Value, result: Value) -> Traits:
    as_product = _product_traits(right, result, left)
    return (*as_product, "division") if as_product else ()


def _power_traits(base: Value, exponent: Value, _: Value) -> Traits:
    if base in (0, 1) or exponent in (0, 1):
        return ("power",)
    return ("working", "power") if type(exponent) is int else ("working", "power", "root")


def _is_in_tables(factor: Value) -> bool:
    """Zeros at the end are no trouble: 6 * 700 is 6 * 7."""
    digits = abs(factor.numerator)
    while digits > _TIMES_TABLES and not digits % 10:
        digits //= 10
    return digits <= _TIMES_TABLES


TRAITS: OperatorTable[Callable[[Value, Value, Value], Traits]] = OperatorTable(
    "the difficulty model",
    {
        "+": _sum_traits,
        "-": _difference_traits,
        "*": _product_traits,
        "/": _quotient_traits,
        "^": _power_traits,
    },
)
"""For each operator, what makes a step hard, given its operands and its result."""
UNARY_TRAITS: OperatorTable[Traits] = OperatorTable(
    "the difficulty model",
    {
        "minus": (),
        "sqrt": ("working", "root"),
        "factorial": ("working", "factorial"),
        "double-factorial": ("working", "factorial"),
    },
)


class WorkedStep(NamedTuple):
    result: Value
    traits: Traits
    """Those of its operator and those of its result."""


def size_of(value: Value) -> float:
    """It grows as the count of digits does."""
    return log(abs(value.numerator) + value.denominator)


@cache
def cost_of_traits(traits: Traits) -> float:
    return sum(WEIGHTS[trait] for trait in traits)


@lru_cache(maxsize=4096)
def cost_of_result(result: Value) -> float:
    """What any step pays for having this result."""
    return _cost_of_size(result) + cost_of_traits(_result_traits(result))


def cost_as_written(solution: Expression) -> float:
    cost = sum([cost_of_traits(leaf_traits(leaf)) for leaf in leaves(solution)])
    for step in steps_of(solution):
        cost += _cost_of_size(step.result) + cost_of_traits(step.traits)
    return cost


def cost_of_copying(solution: Expression) -> float:
    """What it pays for long results if no step takes working, so that they are only copied out."""
    worked = list(steps_of(solution))
    if any("working" in step.traits for step in worked):
        return 0
    return sum(max(0, _cost_of_size(step.result) - _cost_of_size(LONG)) for step in worked)


def value_of(expression: Expression) -> Value:
    if type(expression) is int:
        return expression
    top, bottom = ratio_of(expression)
    return Fraction(top, bottom) if top % bottom else top // bottom


def steps_of(solution: Expression) -> Iterator[WorkedStep]:
    """Each step with what makes it hard, in the order of working."""
    for node in steps(solution):
        result = value_of(node)
        traits = _result_traits(result)
        if isinstance(node, Operation):
            traits += TRAITS[node.operator](value_of(node.left), value_of(node.right), result)
        elif isinstance(node, Unary):
            traits += UNARY_TRAITS[node.operator]
        yield WorkedStep(result, traits)


def leaf_traits(leaf: Leaf) -> Traits:
    if not isinstance(leaf, DecimalNumber):
        return ()
    return ("point", "repeating") if leaf.repeats else ("point",)


def _cost_of_size(result: Value) -> float:
    return WEIGHTS["step"] + WEIGHTS["size"] * size_of(result)


def _result_traits(result: Value) -> Traits:
    if type(result) is int:
        return ("negative",) if result < 0 else ()
    return ("fraction", "negative") if result < 0 else ("fraction",)
