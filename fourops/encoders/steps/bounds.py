"""How far exponents, factorials and nested roots can go. These bounds lose no solution.

The *height* of a fraction is the larger of its numerator, whatever its sign, and its denominator,
in lowest terms. Only 0, 1 and -1 have height 1, and the n-th power of a fraction has the n-th power
of its height. docs/backends.md gives the whole argument.
"""

from collections.abc import Iterable
from fractions import Fraction
from itertools import count

from fourops.models.operators import POWER
from fourops.models.rules import Rules


def height_bits(value: Fraction) -> int:
    """The least b such that its height is below 2^b."""
    return max(abs(value.numerator), value.denominator).bit_length()


def most_roots(bits: int) -> int:
    """How many square roots can nest on a value whose height is below 2^bits."""
    return max((bits - 1).bit_length() - 1, 0)


class FunctionBounds:
    def __init__(self, rules: Rules, written: Iterable[Fraction], longest: int) -> None:
        limit = 10**rules.magnitude
        self.largest_exponent = (limit - 1).bit_length() - 1
        """On a base of height 2 or more, a larger numerator goes past the magnitude."""
        self.factorials = _factorials(limit) if "factorial" in rules.unary_names else {}
        """For each argument whose factorial changes it: x!, (x!)! and so on, within magnitude."""
        of_power = (limit - 1).bit_length() if POWER in rules.ops else 0
        of_factorial = max((made[0].bit_length() for made in self.factorials.values()), default=0)
        self.bare_bits = {1: max(map(height_bits, written), default=1)}
        """By its count of numbers, `height_bits` of an operand before its unary operators."""
        self.bits = {1: max(self.bare_bits[1], of_factorial)}
        """The same, after them."""
        for size in range(2, longest + 1):
            # A sum's height is at most twice the product of the heights, and a product's once.
            of_step = max(self.bits[cut] + self.bits[size - cut] + 1 for cut in range(1, size))
            self.bare_bits[size] = max(of_step, of_power)
            self.bits[size] = max(self.bare_bits[size], of_factorial)

    @property
    def most_factorials(self) -> int:
        return max(map(len, self.factorials.values()), default=0)


def _factorials(limit: int) -> dict[int, list[int]]:
    single, product = {0: 1}, 2
    for argument in count(3):
        if (product := product * argument) >= limit:
            break
        single[argument] = product
    nested: dict[int, list[int]] = {}
    for argument in reversed(single):
        nested[argument] = [single[argument], *nested.get(single[argument], [])]
    return nested
