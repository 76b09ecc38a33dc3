"""What operators and rules may promise, and shortcuts may rely on.

A new operator or rule promises nothing. So a forgotten line turns a shortcut off, which costs
speed but never truth.
"""

from enum import Flag, auto


class Law(Flag):
    # Of one operator.
    COMMUTES = auto()
    ASSOCIATES = auto()

    # Of values. An operator keeps these in its results, and a rule in the numbers that it writes.
    WHOLE = auto()
    """Whole numbers give a whole number."""
    POSITIVE = auto()
    """Positive numbers give a positive number, and numbers from 0 give a number from 0."""
    SLOW_GROWTH = auto()
    """Call |p| + q the weight of p/q. No result outweighs the product of its operands' weights."""
    RESIDUES = auto()
    """Modulo a prime, the residue of a result follows from those of its operands."""
    FREE_SIGNS = auto()
    """A difference may be turned round, and its sign moved out through the steps above it."""

    # Of arrangements, which only a rule can forbid. Each holds provided that the steps are allowed.
    SWAPS = auto()
    """The operands of a step that commutes may change sides."""
    REGROUPS = auto()
    """A sum or a product may be regrouped to lean left: `a-(b-c)` to `a-b+c`."""
    SORTS = auto()
    """The operands of a sum or a product that leans left may be put in any order."""
    LOCAL = auto()
    """Precedence aside, how a part may be written does not depend on the rest of the expression."""


NO_LAWS = Law(0)
VALUE_LAWS = Law.WHOLE | Law.POSITIVE | Law.SLOW_GROWTH | Law.RESIDUES
ARRANGEMENT_LAWS = Law.SWAPS | Law.REGROUPS | Law.SORTS | Law.LOCAL
SHARED_LAWS = VALUE_LAWS | Law.FREE_SIGNS | ARRANGEMENT_LAWS
"""Those that a whole language can have. They are spelled out, so that a new law is not assumed."""
