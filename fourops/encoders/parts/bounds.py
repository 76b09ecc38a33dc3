"""How large a part's value can be. Below the prime, a residue says what the value is like.

Where steps must be whole, the given numbers are whole and not negative.
"""

from collections.abc import Callable
from typing import NamedTuple

from fourops.encoders.parts.choices import Directed, Part, PartChoices, Split
from fourops.models.operators import OperatorTable


class Bound(NamedTuple):
    """Neither the numerator, whatever its sign, nor the denominator is larger in lowest terms."""

    numerator: int
    denominator: int = 1


_Rule = Callable[[int, int, int, int], tuple[int, int]]

_FRACTIONS: OperatorTable[_Rule] = OperatorTable(
    "the bounds",
    {
        "+": lambda a, b, c, d: (a * d + c * b, b * d),
        "-": lambda a, b, c, d: (a * d + c * b, b * d),
        "*": lambda a, b, c, d: (a * c, b * d),
        "/": lambda a, b, c, d: (a * d, b * max(c, 1)),
    },
)
_INTEGERS = OperatorTable("the bounds", _FRACTIONS | {"/": lambda a, b, c, d: (a, 1)})
_NATURALS = OperatorTable("the bounds", _INTEGERS | {"-": lambda a, b, c, d: (a, 1)})


class Bounds:
    def __init__(self, choices: PartChoices) -> None:
        rules = choices.rules
        self._rules = _FRACTIONS
        if rules.whole:
            self._rules = _INTEGERS if rules.least_step is None else _NATURALS
        self.of_part: dict[Part, Bound] = {}
        for part in choices.parts:
            ways = [self.of_step(split, each) for split in part.splits for each in part.operators]
            ways += (Bound(*map(abs, leaf.value.as_integer_ratio())) for leaf in part.leaves)
            self.of_part[part] = Bound(*map(max, zip(*ways, strict=True)))

    def of_step(self, split: Split, directed: Directed) -> Bound:
        left, right = split.operands(directed)
        return Bound(*self._rules[directed.operator](*self.of_part[left], *self.of_part[right]))
