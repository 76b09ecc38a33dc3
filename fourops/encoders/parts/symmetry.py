"""Leaves the `parts` model fewer trees, but still a rule-abiding member of every class.

In free order, a sum is kept as (what is added) - (what is subtracted), and a product as
(the factors) / (the divisors). Each bracket takes on its operands in one order, the one with the
last position last. If any arrangement has whole or positive steps, this one has: the brackets only
add or multiply, and the last step gives the value of the whole chain.
"""

from itertools import product

from fourops.encoders.choices import signs_are_free
from fourops.encoders.parts.choices import COMMUTES, Directed, PartChoices
from fourops.models.operators import PRODUCT, SUM
from fourops.models.puzzle import Puzzle


def directed_operators(puzzle: Puzzle, *, keep_every_tree: bool) -> list[Directed]:
    rules = puzzle.rules
    operators = [Directed(operator) for operator in rules.ops]
    for operator in rules.ops if rules.order == "any" else ():
        faces_one_way = COMMUTES[operator] or (operator == "-" and signs_are_free(puzzle))
        if keep_every_tree or not faces_one_way:
            operators.append(Directed(operator, swapped=True))
    return operators


def break_part_symmetries(choices: PartChoices) -> None:
    rules = choices.rules
    for direct, inverse in map(tuple, (SUM, PRODUCT)):
        # Rearranging could make a step of 0+0 out of given zeros, or need a missing operator.
        zeros_could_meet = rules.steps == "positive" and choices.numbers.count(0) > 1
        if direct not in rules.ops or (direct == "+" and zeros_could_meet):
            continue
        both = direct + inverse
        if rules.order == "any":
            _forbid_nesting(choices, both, low=inverse, high=inverse)
        elif rules.steps == "rational":
            _forbid_nesting(choices, both, high=both)
            continue
        _forbid_nesting(choices, direct, high=direct)
    if signs_are_free(choices.puzzle):
        choices.allow_either_sign([v for part in choices.parts for v in part.among("-")])


def _forbid_nesting(choices: PartChoices, outer: str, *, low: str = "", high: str = "") -> None:
    """Under the `outer` operators, neither side may have an operator that is listed for it."""
    for part in choices.parts:
        outer_literals = part.among(outer)
        for split in part.splits:
            inner_literals = split.low.among(low) + split.high.among(high)
            choices.cnf.clauses.extend(
                (-split.literal, -above, -below)
                for above, below in product(outer_literals, inner_literals)
            )
