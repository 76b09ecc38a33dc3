"""Leaves the `parts` model fewer trees, but still a rule-abiding member of every class.

In free order, a sum is kept as (what is added) - (what is subtracted), and a product as
(the factors) / (the divisors). Each bracket takes on its operands in one order, the one with the
last position last. If any arrangement has whole or positive steps, this one has: the brackets only
add or multiply, and the last step gives the value of the whole chain.
"""

from itertools import product

from fourops.encoders.choices import may_rearrange, signs_are_free
from fourops.encoders.parts.choices import Directed, PartChoices
from fourops.models.laws import Law
from fourops.models.operators import FAMILIES
from fourops.models.puzzle import Puzzle


def has_part_symmetries(puzzle: Puzzle) -> bool:
    """Whether the rules allow the one arrangement of a chain wherever they allow a twin of it."""
    in_any_order = Law.REGROUPS | Law.SORTS | Law.SWAPS
    return may_rearrange(puzzle, in_any_order if puzzle.rules.order == "any" else Law.REGROUPS)


def directed_operators(puzzle: Puzzle, *, keep_every_tree: bool) -> list[Directed]:
    operators = [Directed(symbol) for symbol in puzzle.rules.ops]
    if puzzle.rules.order == "any":
        for operator in puzzle.language.binary:
            faces_one_way = operator.commutes or (operator.symbol == "-" and signs_are_free(puzzle))
            if keep_every_tree or not faces_one_way:
                operators.append(Directed(operator.symbol, swapped=True))
    return operators


def break_part_symmetries(choices: PartChoices) -> None:
    rules = choices.rules
    for both in dict.fromkeys(FAMILIES.values()):
        direct, inverse = both[0], both[1]
        # Rearranging could make a step of 0+0 out of given zeros, or need a missing operator.
        zeros_could_meet = rules.steps == "positive" and choices.numbers.count(0) > 1
        if direct not in rules.ops or (direct == "+" and zeros_could_meet):
            continue
        if rules.order == "any":
            _forbid_nesting(choices, both, low=inverse, high=inverse)
        elif not rules.whole:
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
