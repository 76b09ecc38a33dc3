"""Where numbers repeat at will, a part is just a count of them.

Twelve of four different numbers can be chosen in 455 ways, whose tables overlap a great deal.
Pooled, they share one. It needs no laws of the operators, but no number may be required.
"""

from collections.abc import Iterator

from fourops.models.puzzle import Hand
from fourops.models.rules import Rules
from fourops.search.hands import sizes_of_choices
from fourops.search.powers import height_of


def can_pool(rules: Rules) -> bool:
    return rules.use == "repeat" and not rules.require


def pooled_hands(numbers: Hand, rules: Rules) -> Iterator[Hand]:
    """In place of every choice of numbers, the fewest first."""
    # The highest stands for them all, so that the bound on a part's values holds for each.
    stand_in = max(numbers, key=height_of)
    return ((stand_in,) * size for size in sizes_of_choices(len(numbers), rules))
