"""Roughly how much work it takes to refute a puzzle on `steps`, told without building it.

The solver's time grows with the count of trees. The weights are fitted to z3's times.
"""

from math import comb, perm, prod

from fourops.encoders.choices import may_rearrange
from fourops.encoders.spelling import most_brackets
from fourops.encoders.written_numbers import counts_copies, possible_lengths
from fourops.models.laws import Law
from fourops.models.operators import POWER
from fourops.models.puzzle import Puzzle

_UNARY_WEIGHTS = {"minus": 2.0, "sqrt": 1.9}
"""For each number and each step."""
_FACTORIAL_WEIGHT = 1.6
_POINTS_FOR_A_DIGIT = {"none": 0, "point": 1, "repeating": 2}
_POWER_WEIGHT_FOR_A_DIGIT = 2
_WEIGHT_WITHOUT_TWINS = 6
"""Elsewhere, symmetry breaking leaves out most of the trees that are counted."""


def weighted_trees(puzzle: Puzzle) -> float:
    rules = puzzle.rules
    chains = prod(_UNARY_WEIGHTS.get(name, _FACTORIAL_WEIGHT) for name in rules.unary_names)
    is_one_shape = rules.left_to_right or most_brackets(rules) == 0
    total = 0.0
    lengths = possible_lengths(puzzle)
    for length in range(1, lengths.stop) if counts_copies(rules) else lengths:
        steps = length - 1
        shapes = 1 if is_one_shape else comb(2 * steps, steps) // length
        operators = len(rules.ops) ** steps
        if rules.stock is not None:
            operators = min(operators, perm(len(rules.stock), steps))
        total += _lines(puzzle, length) * shapes * operators * chains ** (length + steps)
    if POWER in rules.ops:
        total *= _POWER_WEIGHT_FOR_A_DIGIT * max(rules.magnitude, 18)
    if is_one_shape or not may_rearrange(puzzle, Law.REGROUPS):
        total *= _WEIGHT_WITHOUT_TWINS
    return total * (1 + rules.negation)


def _lines(puzzle: Puzzle, length: int) -> float:
    """The sequences of so many written numbers."""
    rules, size, different = puzzle.rules, len(puzzle.numbers), len(set(puzzle.numbers))
    digits = len("".join(map(str, puzzle.numbers))) / size
    most = possible_lengths(puzzle).stop - 1 if counts_copies(rules) else size
    total = 0.0
    for used in range(length, (most if rules.concat else length) + 1):
        if rules.use == "all" and used < size:
            continue
        orders = comb(size, used) if rules.order == "fixed" else different**used
        if rules.order == "any" and rules.use != "repeat":
            orders = min(orders, perm(size, used))
        spellings = 1 + _POINTS_FOR_A_DIGIT[rules.decimal] * digits * used / length
        total += orders * comb(used - 1, length - 1) * spellings**length
    return total
