"""How far exponents, factorials and nested roots can go. These bounds lose no solution.

The *weight* of p/q in lowest terms is |p| + q, and its *height* is the larger of the two. Only 0, 1
and -1 have height 1, and the n-th power of a fraction has the n-th power of its height.
docs/encoding.md gives the whole argument.
"""

from collections.abc import Iterable
from fractions import Fraction

from fourops.models.language import Language
from fourops.models.laws import Law

Table = dict[int, int]
"""What a function makes of each argument."""

FACTORIAL_STRIDES = {"factorial": 1, "double-factorial": 2}
"""How far apart the factors of each kind are. No result above 1 may be a square."""


def weights_are_bounded(language: Language) -> bool:
    return all(Law.SLOW_GROWTH in op.laws or op.is_bounded for op in language.binary)


def weight_bits(value: Fraction) -> int:
    """The least b from 1 such that its weight is at most 2^b. Its height is then below 2^b."""
    return max(abs(value.numerator) + value.denominator - 1, 1).bit_length()


def most_roots(bits: int) -> int:
    """How many square roots can nest on a value whose height is below 2^bits.

    >>> most_roots(weight_bits(Fraction(15))), most_roots(weight_bits(Fraction(16)))
    (1, 2)
    """
    return max((bits - 1).bit_length() - 1, 0)


class Bounds:
    """`bits` and `most_roots` hold only where `weights_are_bounded`."""

    def __init__(self, language: Language, leaves: Iterable[Fraction], size: int) -> None:
        rules = language.rules
        limit = 10**rules.magnitude
        self.largest_exponent = (limit - 1).bit_length() - 1
        """On a base of height 2 or more, a larger numerator goes past the magnitude."""
        self.factorials = _nested_factorials(rules.unary_names, limit)
        """For each depth of nesting, a table for each kind of factorial that can stand there."""
        results = [max(table.values()) for tables in self.factorials for table in tables.values()]
        of_factorial = max(results, default=0).bit_length()
        of_power = (2 * limit).bit_length() if any(op.is_bounded for op in language.binary) else 0
        self._bare_bits = {1: max(map(weight_bits, leaves), default=1)}
        self.bits = {1: max(self._bare_bits[1], of_factorial)}
        """By its count of leaves, the `weight_bits` of an operand after its unary operators."""
        for numbers in range(2, size + 1):
            of_step = max(self.bits[cut] + self.bits[numbers - cut] for cut in range(1, numbers))
            self._bare_bits[numbers] = max(of_step, of_power)
            self.bits[numbers] = max(self._bare_bits[numbers], of_factorial)

    def most_roots(self, numbers: int) -> int:
        return most_roots(self._bare_bits[numbers])


def _nested_factorials(names: Iterable[str], limit: int) -> list[dict[str, Table]]:
    """
    >>> _nested_factorials(["factorial", "double-factorial"], 100)[1]
    {'double-factorial': {6: 48}}
    """
    tables = {n: _factorials(FACTORIAL_STRIDES[n], limit) for n in names if n in FACTORIAL_STRIDES}
    layers = []
    while tables:
        layers.append(tables)
        made = {value for table in tables.values() for value in table.values()}
        tables = {
            name: following
            for name, table in layers[0].items()
            if (following := {n: value for n, value in table.items() if n in made})
        }
    return layers


def _factorials(stride: int, limit: int) -> Table:
    """Those below the limit that change their argument."""
    products = {0: 1}
    while (product := len(products) * products.get(len(products) - stride, 1)) < limit:
        products[len(products)] = product
    return {n: product for n, product in products.items() if product != n}
