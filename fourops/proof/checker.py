"""Checks a fourops certificate: a proof that an arithmetic puzzle has no solution.

    python checker.py CERTIFICATE      (- is standard input)

This file needs only the standard library, so it can be copied out and read alone.

A *part* is some of the numbers, all used, written as a certain kind of expression. For each part
that it mentions, a certificate makes one of two claims:

    makes    every value that the part can make is in this set
    avoids   the part can make no value in this set

An expression is one written number (`leaves`), an operator between two smaller parts (`splits`),
or a unary operator on a shorter expression of the same part. Each claim is checked against those
three cases alone, assuming that no shorter expression breaks a claim. By induction on the length
of the expression, none does. Then the target must be ruled out for every choice of numbers that
the rules allow. A *table* has a range of targets: it gives an expression for some of them
(`evaluate`), and each other must be ruled out.

The rest only limits the effort. Work is paid for before it is done (`spend`), from an allowance
that grows with the certificate. Every loop that can be long calls `tick`, which a caller may have
raise to stop the check.
"""

import gzip
import json
import re
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from io import BufferedReader
from itertools import (
    accumulate,
    chain,
    combinations,
    combinations_with_replacement,
    groupby,
    islice,
    product,
)
from math import comb, factorial, gcd, isqrt, log, prod
from typing import Any, NamedTuple, TypeVar

FORMAT = "fourops-certificate"
LARGEST_FILE = 128 << 20
MOST_CONTAINERS = 100  # Arrays and objects. Parsed, they take up to 50 times their size.
MOST_NUMBERS = 20
MOST_TARGETS = 1_000_000

# Work is counted in steps, each about one operation on two short fractions.
STEPS_FOR_ANY_FILE = 10_000_000
STEPS_FOR_EACH_WORD = 5_000  # A word is a number in the name of a part, or 64 bits of a value.
STEPS_TO_SPELL = 20  # One split, one order of joined numbers, or one choice of numbers.
STEPS_BETWEEN_TICKS = 100_000
ITEMS_BETWEEN_TICKS = 5_000

Numbers = tuple[int | Fraction, ...]
Ratio = tuple[int, int]  # A numerator, and a denominator that is not 0.
Value = Ratio  # One in lowest terms, with a positive denominator.
ZERO, ONE, MINUS_ONE = (0, 1), (1, 1), (-1, 1)
Tick = Callable[[], None]
T = TypeVar("T")


class RejectedError(Exception):
    """The file does not prove what it claims."""


class TooCostlyError(RejectedError):
    """Checking the file would take far longer than its size warrants."""


class Part(NamedTuple):
    kind: str
    minus: bool  # Whether its first number may be negated.
    numbers: Numbers  # Sorted, unless the order is fixed.
    length: int = 0  # How many numbers it writes, where joining leaves that open; 0 for any.

    def __str__(self) -> str:
        sign = "-" if self.minus else ""
        name = f"{sign}{self.kind} {' '.join(map(str, self.numbers))}"
        return f"{name} as {self.length}" if self.length else name


class Written(NamedTuple):
    """An expression that a table gives."""

    value: Value
    kinds: set[str]  # Every kind of part that it is one of.
    numbers: Numbers  # The given numbers that it uses, in its order.
    length: int  # How many numbers it writes.


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise RejectedError(complaint)


def batches(items: Iterable[T], tick: Tick) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, ITEMS_BETWEEN_TICKS)):
        yield batch
        if len(batch) == ITEMS_BETWEEN_TICKS:
            tick()


def ticking(items: Iterable[T], tick: Tick) -> Iterator[T]:
    return chain.from_iterable(batches(items, tick))


def reduced(ratios: Iterable[Ratio]) -> set[Value]:
    return {(p // (g := gcd(p, q) if q > 0 else -gcd(p, q)), q // g) for p, q in ratios}


def fraction(top: int, bottom: int) -> Value | None:
    if bottom == 0:
        return None
    common = gcd(top, bottom) if bottom > 0 else -gcd(top, bottom)
    return top // common, bottom // common


def sums(xs: Collection[Value], ys: Collection[Value]) -> Iterator[Ratio]:
    return ((a * d + c * b, b * d) for a, b in xs for c, d in ys)


def differences(xs: Collection[Value], ys: Collection[Value]) -> Iterator[Ratio]:
    return ((a * d - c * b, b * d) for a, b in xs for c, d in ys)


def products(xs: Collection[Value], ys: Collection[Value]) -> Iterator[Ratio]:
    return ((a * c, b * d) for a, b in xs for c, d in ys)


def quotients(xs: Collection[Value], ys: Collection[Value]) -> Iterator[Ratio]:
    return ((a * d, b * c) for a, b in xs for c, d in ys if c)


def negate(value: Value) -> Value:
    return -value[0], value[1]


def height(value: Value) -> int:
    return max(abs(value[0]), value[1])


def extra_steps(bits: int) -> int:
    """What arithmetic on a value of this length costs beyond one step."""
    return bits * bits >> 17


class Values(set[Value]):
    """A set of the certificate. It never changes once it is made."""

    def lengths(self) -> Iterator[int]:
        return (top.bit_length() + bottom.bit_length() for top, bottom in self)

    def count_words(self) -> int:
        return sum(bits // 64 + 1 for bits in self.lengths())

    @cached_property
    def steps_each(self) -> int:
        """The extra steps that one of its values costs, on average."""
        return sum(map(extra_steps, self.lengths())) // max(len(self), 1)

    @cached_property
    def rounded(self) -> set[int]:
        """Each value, rounded down to 20 binary places."""
        return {(p << 20) // q for p, q in self}

    def among(self, ratios: Iterable[Ratio]) -> set[Value]:
        """Its values that some ratio equals. Equal fractions round alike, so few need reducing."""
        rounded = self.rounded
        return self & reduced((p, q) for p, q in ratios if (p << 20) // q in rounded)


def steps_to_pair(xs: Values, ys: Values) -> int:
    return len(xs) * len(ys) * (1 + xs.steps_each + ys.steps_each)


def root(number: int, degree: int) -> int | None:
    """The whole number from 0 that gives `number` to this power, if there is one."""
    if number < 2 or degree == 1:
        return number if number >= 0 else None
    if degree >= number.bit_length():
        return None
    # A float gives the first 20 bits, rounded well up. From further off, this could take minutes.
    shift = max(number.bit_length() // degree - 20, 0)
    estimate = int(2 ** (log(number, 2) / degree - shift) + 2) << shift
    while estimate**degree > number:  # Newton's method, which never falls below the whole root.
        estimate = ((degree - 1) * estimate + number // estimate ** (degree - 1)) // degree
    return estimate if estimate**degree == number else None


def power(base: Value, exponent: Value, limit: int, spend: Callable[[int], None]) -> Value | None:
    """The result, if it is rational and its height is below the limit."""
    times, degree = exponent
    bits = (height(base).bit_length() - 1) * abs(times) // degree
    if bits > limit.bit_length():
        return None
    top, bottom = (root(base[0], degree), root(base[1], degree)) if degree > 1 else base
    if top is None or bottom is None:
        return None
    spend(extra_steps(bits))
    top, bottom = top ** abs(times), bottom ** abs(times)
    result = fraction(top, bottom) if times >= 0 else fraction(bottom, top)
    return result if result is not None and height(result) < limit else None


def logarithm(base: int, number: int) -> Value | None:
    """For two numbers from 2. It is rational only if they are powers of one: Euclid finds that."""
    low, high = sorted((base, number))
    while low != high:
        quotient, remainder = divmod(high, low ** max(int(log(high, low)) - 1, 1))
        if remainder:
            return None
        low, high = sorted((low, quotient))
    return fraction(round(log(number, low)), round(log(base, low)))


# Gives something for each pair of a value from the first set and a value from the second.
Pairing = Callable[[Collection[Value], Collection[Value]], Iterable[Ratio]]


class Inverse(NamedTuple):
    """How to find one operand of a step from the result and the other operand, which is known."""

    find: Pairing  # From results and known operands: every value that it could have.
    # `find` says nothing of these pairs (result, known operand). Endlessly many values may do.
    blind_spots: tuple[tuple[Value, Value], ...] = ()


class Operator(NamedTuple):
    apply: Pairing  # From left and right operands: every result.
    left: Inverse
    right: Inverse
    # For each kind of part that it may be the last step of, the kinds on its left and right.
    kinds: dict[str, tuple[str, str]]
    commutes: bool = False


class UnaryOperator(NamedTuple):
    apply: Callable[[Value], Value | None]
    find_operands: Callable[[Value], list[Value]]  # Every one that gives this result.


def nonzero(values: Collection[Value]) -> list[Value]:
    return [value for value in values if value != ZERO]


TERM = Inverse(differences)
MINUEND = Inverse(sums)
SUBTRAHEND = Inverse(lambda results, minuends: differences(minuends, results))
FACTOR = Inverse(quotients, ((ZERO, ZERO),))
DIVIDEND = Inverse(lambda results, divisors: products(results, nonzero(divisors)))
DIVISOR = Inverse(
    lambda results, dividends: quotients(nonzero(dividends), results), ((ZERO, ZERO),)
)

# "any" may have brackets. A "line" has none: it is a sum of terms, each a product of factors,
# and a factor is a number or a tower of powers.
KINDS = {"any", "line", "term", "factor", "number", "base"}
ANY = {"any": ("any", "any")}
IN_SUM = ANY | {"line": ("line", "term")}
IN_PRODUCT = ANY | dict.fromkeys(("line", "term"), ("term", "factor"))
IN_POWER = ANY | dict.fromkeys(("line", "term", "factor"), ("base", "factor"))
FOUR_OPERATORS = {
    "+": Operator(sums, TERM, TERM, IN_SUM, commutes=True),
    "-": Operator(differences, MINUEND, SUBTRAHEND, IN_SUM),
    "*": Operator(products, FACTOR, FACTOR, IN_PRODUCT, commutes=True),
    "/": Operator(quotients, DIVIDEND, DIVISOR, IN_PRODUCT),
}


def power_operator(limit: int, operand_limit: int, spend: Callable[[int], None]) -> Operator:
    """No result reaches the first limit in height, and no operand the second."""

    def powers(bases: Collection[Value], exponents: Collection[Value]) -> Iterator[Value]:
        return filter(None, (power(x, y, limit, spend) for x in bases for y in exponents))

    def find_bases(results: Collection[Value], exponents: Collection[Value]) -> Iterator[Value]:
        for result, exponent in product(results, nonzero(exponents)):
            (inverse,) = reduced([exponent[::-1]])
            if base := power((abs(result[0]), result[1]), inverse, operand_limit, spend):
                yield from (x for x in (base, negate(base)) if result in powers([x], [exponent]))

    def find_exponents(results: Collection[Value], bases: Collection[Value]) -> Iterator[Value]:
        for result, base in product(results, bases):
            # The height of a power is that of its base, raised to the size of the exponent.
            is_flat = height(result) == 1 or height(base) == 1
            if size := ZERO if is_flat else logarithm(height(base), height(result)):
                yield from (y for y in (size, negate(size)) if result in powers([base], [y]))

    flat = ((ZERO, ZERO), (ONE, ONE), (ONE, MINUS_ONE), (MINUS_ONE, MINUS_ONE))
    base, exponent = Inverse(find_bases, ((ONE, ZERO),)), Inverse(find_exponents, flat)
    return Operator(powers, base, exponent, IN_POWER)


def factorial_operator(stride: int, limit: int) -> UnaryOperator:
    """The product n(n - stride)(n - 2 stride)..., for a stride of 1 or 2, if below the limit."""
    results = [1, 1]
    while (following := len(results) * results[-stride]) < limit:
        results.append(following)
    table = {(n, 1): (result, 1) for n, result in enumerate(results)}
    return UnaryOperator(table.get, lambda r: [n for n, result in table.items() if result == r])


def square_root(value: Value) -> Value | None:
    top, bottom = isqrt(abs(value[0])), isqrt(value[1])
    return (top, bottom) if (top**2, bottom**2) == value else None


def find_square(result: Value) -> list[Value]:
    return [(result[0] ** 2, result[1] ** 2)] if result[0] >= 0 else []


# Each is made from the limit that the magnitude sets.
UNARY_OPERATORS: dict[str, Callable[[int], UnaryOperator]] = {
    "sqrt": lambda _: UnaryOperator(square_root, find_square),
    "factorial": lambda limit: factorial_operator(1, limit),
    "double-factorial": lambda limit: factorial_operator(2, limit),
    "minus": lambda _: UnaryOperator(negate, lambda r: [negate(r)]),
}
# The height of their results is bounded by their operands. Any other must obey the magnitude.
SLOW_GROWING = {"+", "-", "*", "/", "sqrt", "minus"}


def subsets(items: Any, between: str) -> list[str]:
    return [between.join(some) for n in range(len(items)) for some in combinations(items, n + 1)]


class Version(NamedTuple):
    """What one version of the format can state."""

    rules: dict[str, Any]  # Each with the values that it may have.
    has_require: bool = False
    has_rational_numbers: bool = False
    has_joined_repeats: bool = False
    is_table: bool = False


RULES_1: dict[str, Any] = {
    "use": ("all", "any"),
    "order": ("any", "fixed"),
    "steps": ("rational", "integer", "nonnegative", "positive"),
    "ops": subsets("+-*/", ""),
    "brackets": (True, False),
    "concat": (True, False),
    "negation": (True, False),
}
# A version stands for the first value of each rule that it lacks.
RULES_2 = RULES_1 | {
    "use": ("all", "any", "repeat"),
    "ops": subsets("+-*/^", ""),
    "unary": ["", *subsets(["sqrt", "factorial", "minus"], ",")],
    "magnitude": range(1, 10_001),
    "decimal": ("none", "point", "repeating"),
    "length": [None, *(f"{a}..{b}" for a, b in combinations_with_replacement(range(1, 21), 2))],
    "left_to_right": (False, True),
}
RULES_3 = RULES_2 | {
    "unary": ["", *subsets(["sqrt", "factorial", "double-factorial", "minus"], ",")],
}
VERSIONS = {
    1: Version(RULES_1),
    2: Version(RULES_2, has_require=True, has_rational_numbers=True),
    3: Version(RULES_3, has_require=True, has_rational_numbers=True, has_joined_repeats=True),
}
VERSIONS[4] = VERSIONS[3]._replace(is_table=True)


def selections(numbers: Numbers) -> Iterator[tuple[Numbers, Numbers]]:
    """Every (those taken, the rest), each in order. Equal neighbours are not told apart."""
    runs = [tuple(run) for _, run in groupby(numbers)]
    for cuts in product(*([(run[:n], run[n:]) for n in range(len(run) + 1)] for run in runs)):
        taken, rest = zip(*cuts, strict=True)
        yield sum(taken, ()), sum(rest, ())


def orders(numbers: Numbers) -> Iterator[Numbers]:
    """Every order of the numbers, once."""
    if not numbers:
        yield ()
    for first in set(numbers):
        index = numbers.index(first)
        for rest in orders(numbers[:index] + numbers[index + 1 :]):
            yield first, *rest


def is_plain(number: int | Fraction) -> bool:
    return type(number) is int and number >= 0


def has_no_leading_zero(digits: str) -> bool:
    return len(digits) < 2 or digits[0] != "0"


def decimals(digits: str, may_repeat: bool) -> Iterator[Value]:
    """The digits with a point before one of them. Those after it may all repeat."""
    for point in range(len(digits)):
        before, after = digits[:point], digits[point:]
        if has_no_leading_zero(before):
            whole, scale = int(before or 0), 10 ** len(after)
            yield (whole + Fraction(int(after), scale)).as_integer_ratio()
            if may_repeat:
                yield (whole + Fraction(int(after), scale - 1)).as_integer_ratio()


def digits_of(number: int | Fraction) -> int:
    return len(str(height(number.as_integer_ratio())))


@lru_cache(maxsize=256)
def power_of_ten(digits: int) -> int:
    return int(10**digits)


def height_limit(numbers: Numbers, least_digits: int) -> int:
    """No value of these numbers has so great a height: the manual has the proof."""
    digits = sum(max(digits_of(number), least_digits) for number in numbers)
    return power_of_ten(digits) << len(numbers)


class Checker:
    def __init__(self, certificate: Any, tick: Tick) -> None:
        require(type(certificate) is dict and certificate.get("format") == FORMAT, "no certificate")
        self.version = certificate.get("version")
        complaint = f"its format version is {self.version!r:.20}, not 1 to {max(VERSIONS)}"
        require(self.version in VERSIONS, complaint)
        version = VERSIONS[self.version]
        self.tick = tick
        self.read_rules(certificate["rules"])
        self.numbers = read_numbers(certificate["numbers"])
        self.required = read_numbers(certificate["require"]) if version.has_require else ()
        are_plain = all(map(is_plain, self.numbers))
        require(self.numbers, "it has no numbers")
        require(are_plain or version.has_rational_numbers, "a number is invalid")
        self.solutions: dict[int, str] = {}
        if version.is_table:
            self.solutions, self.missing = read_table(certificate, tick)
            # Those to be ruled out.
            self.targets = {(target, 1) for target in ticking(self.missing, tick)}
        else:
            self.targets = {read_value(certificate["target"], 10**1000)}

        rules = self.rules
        self.has_only_whole_numbers = are_plain and rules["decimal"] == "none"
        unary_names = rules["unary"].split(",") if rules["unary"] else []
        grows_slowly = {*rules["ops"], *unary_names} <= SLOW_GROWING
        self.least_digits = 0 if grows_slowly else rules["magnitude"]
        self.highest = self.numbers  # No choice of numbers has a greater limit on its height.
        if rules["use"] == "repeat":
            self.highest = (max(self.numbers, key=digits_of),) * self.lengths[-1]
        limit = 10 ** rules["magnitude"]
        operand_limit = height_limit(self.highest, self.least_digits)
        binary = FOUR_OPERATORS | {"^": power_operator(limit, operand_limit, self.spend)}
        self.operators = {symbol: binary[symbol] for symbol in rules["ops"]}
        self.unary = {name: UNARY_OPERATORS[name](limit) for name in unary_names}

        # A value worth avoiding is one that a target and the other numbers make.
        value_limit = operand_limit * max(map(height, ticking(self.targets, tick)), default=1)
        self.makes = read_claims(certificate["makes"], value_limit, tick)
        self.avoids = read_claims(certificate["avoids"], value_limit, tick)
        claims = [*self.makes.items(), *self.avoids.items()]
        words = sum(len(part.numbers) + values.count_words() for part, values in claims)
        words += len(self.solutions)
        self.allowance = STEPS_FOR_ANY_FILE + STEPS_FOR_EACH_WORD * words

    def read_rules(self, stated: Any) -> None:
        known = VERSIONS[self.version].rules
        require(stated.keys() == known.keys(), "it lacks a rule, or has an unknown one")
        for name, values in known.items():
            is_known = stated[name] in values and not isinstance(stated[name], float)
            require(is_known, f"the rule '{name}' has an unknown value")
        self.rules = rules = {name: values[0] for name, values in RULES_3.items()} | stated
        least, most = map(int, (rules["length"] or f"1..{MOST_NUMBERS}").split(".."))
        self.lengths = range(least, most + 1)
        require(rules["brackets"] or not rules["unary"], "unary operators need brackets")
        if rules["use"] == "repeat":
            require(rules["length"], "its repeats have no end")
            require(rules["order"] == "any", "repeats have no order to keep")
            can_join = VERSIONS[self.version].has_joined_repeats or not rules["concat"]
            require(can_join, "its version cannot join repeats")

    def spend(self, steps: int) -> None:
        self.allowance -= steps
        if self.allowance < 0:
            raise TooCostlyError("checking it would take far longer than its size warrants")

    def is_step(self, value: Value) -> bool:
        """Whether an operator may give this value."""
        top, bottom = value
        steps = self.rules["steps"]
        if steps == "rational":
            return True
        return bottom == 1 and (steps == "integer" or top >= (1 if steps == "positive" else 0))

    def part(self, kind: str, minus: bool, numbers: Numbers, length: int = 0) -> Part:
        if kind == "base":  # It would need brackets to take a minus.
            return Part("number", False, numbers, length)
        is_alone = len(numbers) == 1 and not self.unary
        if is_alone or (kind == "factor" and "^" not in self.rules["ops"]):
            kind = "number"
        return Part(kind, minus, numbers, length)

    def leaves(self, part: Part) -> Iterator[Value]:
        """The part as one written number, with or without a minus."""
        if self.can_be_one_number(part):
            for order in [part.numbers] if self.rules["order"] == "fixed" else orders(part.numbers):
                self.tick()
                for value in self.written_numbers(order):
                    yield value
                    if part.minus and self.is_step(negate(value)):
                        yield negate(value)

    def written_numbers(self, numbers: Numbers) -> Iterator[Value]:
        """A given number, or several joined; perhaps with a point before one of the digits."""
        if not all(map(is_plain, numbers)):
            yield numbers[0].as_integer_ratio()
            return
        digits = "".join(map(str, numbers))
        if has_no_leading_zero(digits):
            yield int(digits), 1
        if self.rules["decimal"] != "none":
            yield from decimals(digits, self.rules["decimal"] == "repeating")

    def splits(self, part: Part) -> Iterator[tuple[Part, Operator, Part]]:
        """Every (left, operator, right) that the part may be written as, but for mirror images."""
        numbers = part.numbers
        operators = {s: each for s, each in self.operators.items() if part.kind in each.kinds}
        if not operators:
            return
        in_order = ((numbers[:size], numbers[size:]) for size in range(len(numbers)))
        cuts = in_order if self.rules["order"] == "fixed" else selections(numbers)
        shares = [(n, part.length - n) for n in range(1, part.length)] if part.length else [(0, 0)]
        mirror_images = set()
        for on_left, on_right in cuts:
            self.tick()
            for symbol, (left_length, right_length) in product(operators, shares):
                operator = operators[symbol]
                left_kind, right_kind = self.kinds_of_sides(operator, part.kind)
                left = self.part(left_kind, part.minus, on_left, left_length)
                right = self.part(right_kind, False, on_right, right_length)
                is_written = self.can_be_written(left) and self.can_be_written(right)
                if is_written and (left, symbol, right) not in mirror_images:
                    yield left, operator, right
                    if operator.commutes:
                        mirror_images.add((right, symbol, left))

    def kinds_of_sides(self, operator: Operator, kind: str) -> tuple[str, str]:
        left, right = operator.kinds[kind]
        return left, "number" if self.rules["left_to_right"] else right

    def can_be_one_number(self, part: Part) -> bool:
        can_join = self.rules["concat"] and all(map(is_plain, part.numbers))
        return part.length < 2 and (len(part.numbers) == 1 or can_join)

    def can_be_written(self, part: Part) -> bool:
        if len(part.numbers) < max(part.length, 1):
            return False
        return part.kind != "number" or self.can_be_one_number(part)

    def are_impossible(self, numbers: Numbers, values: Collection[Value]) -> bool:
        """Whether no expression over the numbers has any of the values, whatever the claims."""
        if not values:
            return True
        self.spend(STEPS_TO_SPELL + len(values))
        if self.has_only_whole_numbers:
            # Any other is neither a step nor a written number, which is whole and not negative.
            values = [value for value in values if value == ZERO or self.is_step(value)]
        limit = height_limit(numbers, self.least_digits)
        return all(height(value) >= limit for value in values)

    def rules_out(self, part: Part, ratios: Iterable[Ratio]) -> bool:
        """Whether the claims say that the part can make none of these."""
        if part in self.makes:
            return self.are_impossible(part.numbers, self.makes[part].among(ratios))
        return self.are_impossible(part.numbers, reduced(ratios) - self.avoids.get(part, set()))

    def pair(self, pairing: Pairing, xs: Values, ys: Values) -> Iterator[Iterable[Ratio]]:
        """What the pairing gives for two sets, in batches short enough to tick between."""
        size = isqrt(STEPS_BETWEEN_TICKS // (1 + xs.steps_each + ys.steps_each)) + 1
        firsts, seconds = list(xs), list(ys)
        for x, y in product(range(0, len(xs), size), range(0, len(ys), size)):
            self.tick()
            yield pairing(firsts[x : x + size], seconds[y : y + size])

    def check_makes(self, part: Part, values: Values) -> None:
        complaint = f"the set for '{part}' lacks a value that it makes"
        require(all(leaf in values for leaf in self.leaves(part)), complaint)
        for left, operator, right in self.splits(part):
            require(left in self.makes and right in self.makes, f"a set under '{part}' is missing")
            for ratios in self.pair(operator.apply, self.makes[left], self.makes[right]):
                require(not any(map(self.is_step, reduced(ratios) - values)), complaint)
        if part.kind == "any":
            for unary, operand in product(self.unary.values(), values):
                self.tick()
                value = unary.apply(operand)
                require(value is None or value in values or not self.is_step(value), complaint)

    def check_avoids(self, part: Part, values: Values) -> None:
        complaint = f"it does not show that '{part}' avoids its values"
        require(values.isdisjoint(self.leaves(part)), complaint)
        results = Values(filter(self.is_step, ticking(values, self.tick)))
        if not results:
            return
        if part.kind == "any":
            for unary, result in product(self.unary.values(), results):
                self.tick()
                require(self.rules_out(part, unary.find_operands(result)), complaint)
        for left, operator, right in self.splits(part):
            require(left in self.makes or right in self.makes, f"a set under '{part}' is missing")
            require(self.split_avoids(left, operator, right, results), complaint)

    def split_avoids(self, left: Part, operator: Operator, right: Part, results: Values) -> bool:
        """It pairs the two smallest of the three sets, and looks in the third."""
        listed = {side: self.makes[side] for side in (left, right) if side in self.makes}
        are_both_listed = left in listed and right in listed
        if are_both_listed and max(map(len, listed.values())) <= len(results):
            return self.never_gives(operator, listed[left], listed[right], results)
        is_left_known = min(listed, key=lambda side: len(listed[side])) == left
        known = listed[left if is_left_known else right]
        other, inverse = (right, operator.right) if is_left_known else (left, operator.left)
        for result, operand in inverse.blind_spots:
            # As in 0*x or 1^x, the result does not tell x, so try each x that the side makes.
            if result in results and operand in known:
                if not are_both_listed:
                    return False
                alone, others = Values([operand]), listed[other]
                self.spend(steps_to_pair(alone, others))
                sides = (alone, others) if is_left_known else (others, alone)
                if not self.never_gives(operator, *sides, results):
                    return False
        return all(
            self.rules_out(other, needs) for needs in self.pair(inverse.find, results, known)
        )

    def never_gives(
        self, operator: Operator, lefts: Values, rights: Values, results: Values
    ) -> bool:
        return not any(map(results.among, self.pair(operator.apply, lefts, rights)))

    def roots(self) -> Iterator[Part]:
        """The whole expression, for each choice of numbers that the rules allow."""
        rules = self.rules
        hand = self.numbers if rules["order"] == "fixed" else tuple(sorted(self.numbers))
        hands: Iterable[Numbers] = [hand]
        if rules["use"] == "any":
            sizes = range(1, len(hand) + 1)
            self.spend(2 ** len(hand))
            hands = (chosen for n in sizes for chosen in dict.fromkeys(combinations(hand, n)))
        elif rules["use"] == "repeat":
            different = sorted(set(hand))
            self.spend(sum(comb(len(different) + n - 1, n) for n in self.lengths) * 5)
            hands = (c for n in self.lengths for c in combinations_with_replacement(different, n))
        # A minus adds nothing beside the unary one, nor where it could never give an allowed step.
        can_be_step = rules["steps"] != "positive" or min(hand) < 0
        minus = rules["negation"] and "minus" not in self.unary and can_be_step
        kind = "any" if rules["brackets"] else "line"
        required = Counter(self.required).items()
        for numbers in hands:
            self.tick()
            if any(numbers.count(number) < copies for number, copies in required):
                continue
            # Where numbers repeat, the length counts the copies, joined or not.
            if rules["concat"] and rules["length"] and rules["use"] != "repeat":
                lengths = [length for length in self.lengths if length <= len(numbers)]
                yield from (self.part(kind, minus, numbers, length) for length in lengths)
            elif len(numbers) in self.lengths:
                yield self.part(kind, minus, numbers)

    def evaluate(self, postfix: str) -> Written:
        """An expression of a table, with each operator after its operands."""
        complaint = f"{postfix[:60]!r} is no expression that the rules allow"
        stack: list[Written] = []
        for index, word in enumerate(postfix.split()):
            self.tick()
            if word in self.operators and len(stack) > 1:
                operator, right, left = self.operators[word], stack.pop(), stack.pop()
                values = reduced(operator.apply([left.value], [right.value]))
                sides = {kind: self.kinds_of_sides(operator, kind) for kind in operator.kinds}
                kinds = {k for k, (x, y) in sides.items() if x in left.kinds and y in right.kinds}
                numbers, length = left.numbers + right.numbers, left.length + right.length
            elif word in self.unary and stack:
                operand, kinds, numbers, length = stack.pop()
                values = set(filter(None, [self.unary[word].apply(operand)]))
                kinds = kinds & {"any"}
            elif word == "minus" and self.rules["negation"] and index == 1:
                operand, _, numbers, length = stack.pop()
                values, kinds = {negate(operand)}, KINDS - {"base"}
            else:
                require(NUMBER.fullmatch(word), complaint)
                stack.append(self.read_number(word))
                continue
            require(values and len(numbers) <= MOST_NUMBERS, complaint)
            require(self.is_step(value := values.pop()), complaint)
            self.spend(STEPS_TO_SPELL + extra_steps(2 * height(value).bit_length()))
            stack.append(Written(value, kinds, numbers, length))
        require(len(stack) == 1, complaint)
        return stack[0]

    def read_number(self, word: str) -> Written:
        """A given number, or some and the value that they are written as, such as 4,4=22/5."""
        names, _, stated = word.partition("=")
        numbers, value = read_numbers(names.split(",")), read_value(stated or names, 10**400)
        self.spend(STEPS_TO_SPELL * len(word))
        is_one = self.can_be_one_number(Part("number", False, numbers))
        require(is_one and value in self.written_numbers(numbers), f"{word[:60]!r} is not allowed")
        return Written(value, KINDS, numbers, 1)

    def check_targets(self) -> None:
        impossible = (
            self.are_impossible(self.highest, some) for some in batches(self.targets, self.tick)
        )
        targets = set() if all(impossible) else self.targets
        if not (targets or self.solutions):
            return
        allowed = set()
        for whole in self.roots():
            suspects = targets & self.makes[whole] if whole in self.makes else targets
            for some in batches(suspects, self.tick):
                require(self.rules_out(whole, some), f"'{whole}' may make the target")
            allowed.add(whole._replace(minus=False))
        for target, postfix in self.solutions.items():
            value, kinds, numbers, length = self.evaluate(postfix)
            numbers = numbers if self.rules["order"] == "fixed" else tuple(sorted(numbers))
            wholes = {Part(kind, False, numbers, n) for kind in kinds for n in (0, length)}
            is_solution = value == (target, 1) and wholes & allowed
            require(is_solution, f"the expression for {target} is no solution")

    def steps_to_spell(self, part: Part) -> int:
        """What it costs to list the part's leaves and splits, worked out without doing so."""
        copies = [len(list(run)) for _, run in groupby(part.numbers)]
        leaves, cuts = 1, len(part.numbers)
        if self.rules["order"] == "any":
            leaves = factorial(len(part.numbers)) // prod(map(factorial, copies))
            cuts = prod(count + 1 for count in copies)
        if self.rules["decimal"] != "none":
            leaves *= sum(map(digits_of, part.numbers))
        ways = sum(part.kind in operator.kinds for operator in self.operators.values())
        splits = cuts * ways * max(part.length, 1)
        return STEPS_TO_SPELL * (splits + leaves if self.can_be_one_number(part) else splits)

    def steps_to_check(self, part: Part, values: Values, is_avoided: bool) -> int:
        """What the arithmetic on a claim costs. A split that lacks a set fails at no cost."""
        steps = 1 + len(self.unary) * len(values) * (1 + values.steps_each)
        for left, _, right in self.splits(part):
            sets = [self.makes[side] for side in (left, right) if side in self.makes]
            sets = sorted([*sets, values] if is_avoided else sets, key=len)
            steps += steps_to_pair(*sets[:2]) if len(sets) > 1 else 0
        return steps

    def check(self, on_share: Callable[[float], None]) -> None:
        """`on_share` is told what share of the work is done."""
        self.spend(sum(map(self.steps_to_spell, [*self.makes, *self.avoids])))
        claims = [(*claim, False) for claim in self.makes.items()]
        claims += [(*claim, True) for claim in self.avoids.items()]
        costs = [self.steps_to_check(*claim) for claim in claims]
        self.spend(total := sum(costs))
        self.check_targets()
        for (part, values, is_avoided), done in zip(claims, accumulate(costs), strict=True):
            self.tick()
            (self.check_avoids if is_avoided else self.check_makes)(part, values)
            on_share(done / total)

    def claim(self) -> str:
        stated = {name: self.rules[name] for name in VERSIONS[self.version].rules}
        proviso = ""
        if self.version > 1:
            stated |= {"unary": stated["unary"] or None, "length": stated["length"] or "any"}
            stated["require"] = " ".join(map(str, self.required)) or None
            proviso = "; every step exact and rational"
        rules = ", ".join(f"{name} {value}".lower() for name, value in stated.items()) + proviso
        numbers = " ".join(map(str, self.numbers))
        if not VERSIONS[self.version].is_table:
            (target,) = self.targets
            return f"no expression over {numbers} makes {Fraction(*target)} ({rules})"
        missing = as_runs(ticking(self.missing, self.tick))
        span = as_runs(ticking(sorted([*self.missing, *self.solutions]), self.tick))
        but = f" but {missing}, which none makes" if missing else ""
        return f"expressions over {numbers} make every whole number in {span}{but} ({rules})"


def as_runs(ascending: Iterable[int]) -> str:
    """Whole numbers, written as 1 3..5 8."""
    groups = groupby(enumerate(ascending), lambda pair: pair[1] - pair[0])
    runs = ([number for _, number in group] for _, group in groups)
    return " ".join(f"{run[0]}..{run[-1]}" if run[1:] else str(run[0]) for run in runs)


DIGITS = "[0-9]{1,1000}|0x[0-9a-f]{1,200000}"
VALUE = re.compile(f"(-?(?:{DIGITS}))(?:/({DIGITS}))?")
NUMBER = re.compile("[-/0-9,]{1,800}(=[/0-9]{1,800})?")
RANGE = re.compile(r"(-?[0-9]{1,18})\.\.(-?[0-9]{1,18})")
PART = re.compile(
    "(-?)(any|line|term|factor|number)((?: [-/0-9]{1,40}){1,99})(?: as ([0-9]{1,2}))?"
)


def read_value(text: str, limit: int) -> Value:
    """In decimal or, since Python reads only so many decimal digits, in hexadecimal."""
    if not (match := VALUE.fullmatch(text)):
        raise RejectedError(f"{text[:40]!r} is not a fraction")
    top, bottom = (int(n, 16 if "x" in n else 10) for n in match.groups("1"))
    if max(abs(top), bottom) >= limit:
        raise RejectedError(f"a value as long as {text[:40]!r} cannot occur")
    if (value := fraction(top, bottom)) is None:
        raise RejectedError(f"{text[:40]!r} is not a fraction")
    return value


def read_numbers(items: Any) -> Numbers:
    require(type(items) is list and len(items) <= MOST_NUMBERS, "too many numbers, or no list")
    values = [read_value(item, 10**18) if type(item) is str else (item, 1) for item in items]
    require(all(type(v[0]) is int and height(v) < 10**18 for v in values), "a number is invalid")
    return tuple(top if bottom == 1 else Fraction(top, bottom) for top, bottom in values)


def read_table(certificate: Any, tick: Tick) -> tuple[dict[int, str], list[int]]:
    """The expression for each target that has one, and the other targets."""
    if not (match := RANGE.fullmatch(certificate["targets"])):
        raise RejectedError("its targets are no range")
    targets, stated = range(int(match[1]), int(match[2]) + 1), certificate["solutions"]
    require(0 < len(targets) <= MOST_TARGETS, f"it has no targets, or over {MOST_TARGETS:,}")
    solutions = {n: stated[str(n)].strip() for n in ticking(targets, tick) if str(n) in stated}
    require(len(solutions) == len(stated.keys()), "it has an expression for no target")
    return solutions, [target for target in ticking(targets, tick) if target not in solutions]


def read_claims(claims: dict[str, str], limit: int, tick: Tick) -> dict[Part, Values]:
    sets: dict[Part, Values] = {}
    for name, values in claims.items():
        tick()
        if not (match := PART.fullmatch(name)):
            raise RejectedError(f"{name[:40]!r} names no part")
        sign, kind, numbers, length = match.groups("0")
        part = Part(kind, sign == "-", read_numbers(numbers.split()), int(length))
        sets[part] = made = Values()
        for word in re.finditer(r"\S+", values):
            tick()
            made.add(read_value(word[0], limit))
    return sets


def verify(
    certificate: Any, tick: Tick = lambda: None, on_share: Callable[[float], None] = lambda _: None
) -> str:
    """The claim that the certificate proves, or RejectedError."""
    try:
        checker = Checker(certificate, tick)
    except (KeyError, TypeError, AttributeError):
        raise RejectedError("a field is missing, or of the wrong type") from None
    checker.check(on_share)
    return checker.claim()


def read(file: BufferedReader, on_read: Callable[[int], None] = lambda size: None) -> Any:
    """The JSON in a file, which may be gzipped. `on_read` is told the size read so far."""
    source = gzip.GzipFile(fileobj=file) if file.peek(1).startswith(b"\x1f") else file
    data = bytearray()
    try:
        while piece := source.read(1 << 20):
            data += piece
            require(len(data) <= LARGEST_FILE, f"it is larger than {LARGEST_FILE >> 20} MiB")
            on_read(len(data))
        containers = data.count(b"[") + data.count(b"{")
        require(containers <= MOST_CONTAINERS, f"it has over {MOST_CONTAINERS} arrays and objects")
        return json.loads(data)
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise RejectedError(f"it is cut off, or is not JSON, plain or gzipped: {error}") from None


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print("usage: python checker.py CERTIFICATE", file=sys.stderr)
        return 2
    try:
        with open(0 if arguments == ["-"] else arguments[0], "rb") as file:
            certificate = read(file)
        print("verified:", verify(certificate))
    except RejectedError as error:
        print("rejected:", error)
        return 1
    except OSError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
