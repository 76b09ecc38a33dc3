"""Rough sizes of tables. They choose among methods, and no verdict rests on them."""

from collections import Counter
from functools import lru_cache
from math import comb, factorial, prod

from fourops.models.operators import FOUR_OPERATORS, OPERATORS
from fourops.models.puzzle import Hand
from fourops.models.rules import Rules
from fourops.search.context import FREE, Context

# How fast a table grows with each number, for one order of the numbers.
_WITH_BRACKETS = 3.3
_WITH_BRACKETS_IN_ORDER = 7.0
_IN_A_LINE = 5.0
_IN_A_TERM = 3.0
_FOR_EACH_THAT_REPEATS = 3.0
# How many times faster it grows with each of these, beside the four operators.
_FACTORS = {"^": 1.3, "minus": 1.3, "sqrt": 1.2, "point": 2.0, "repeating": 3.0}
_OTHER_FACTOR = 2.0


def estimate_for(size: int, rules: Rules) -> float:
    """Roughly how many values a hand of this size makes."""
    if rules.use == "repeat" and rules.lengths:
        size = rules.lengths[-1]
    return estimate_of_part(size, rules, FREE)


def estimate_of_part(size: int, rules: Rules, context: Context) -> float:
    orders = 1 if rules.order == "fixed" else factorial(size)
    if context.is_number:
        return float(orders)
    if rules.brackets:
        growth = _WITH_BRACKETS_IN_ORDER if rules.order == "fixed" else _WITH_BRACKETS
    else:
        growth = _IN_A_TERM if context.binding > OPERATORS["+"].precedence else _IN_A_LINE
    return (growth * _factor(rules)) ** (size - 1) * orders


def estimate_of_repeats(size: int, different: int, rules: Rules) -> float:
    """For so many copies, each of which is any of some different numbers."""
    return (_FOR_EACH_THAT_REPEATS * different * _factor(rules)) ** (size - 1)


def count_splits(hand: Hand, rules: Rules) -> int:
    """Roughly how many splits the parts of the hand have in all."""
    if rules.order == "fixed":
        parts: int = 2 ** len(hand) if rules.use == "any" else len(hand) ** 2
        return parts * len(hand)
    cuts = prod(comb(copies + 2, 2) for copies in Counter(hand).values())
    return cuts if rules.brackets else 3 * cuts


@lru_cache(maxsize=64)
def _factor(rules: Rules) -> float:
    extras = sorted({*rules.ops, *rules.unary_names, rules.decimal} - {*FOUR_OPERATORS, "none"})
    return prod(_FACTORS.get(extra, _OTHER_FACTOR) for extra in extras)
