"""Checks a fourops certificate: a proof that an arithmetic puzzle has no solution.

    python checker.py CERTIFICATE      (- is standard input)

This file needs only the standard library, so it can be copied out and read alone. The argument
comes first, in points 1 to 7, which are those of docs/proofs.md. Then come the limits on work,
which can only stop a check, and the reader, which turns a file of any version into one `Claim`.
"""

import gzip
import json
import re
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial
from io import BufferedReader
from itertools import chain, combinations, combinations_with_replacement, groupby, islice, product
from math import comb, factorial, gcd, isqrt, prod
from types import NoneType
from typing import Any, NamedTuple, TypeVar

# THE ARGUMENT
# 1. Values and steps. Each operator is applied to whole sets at once.

Numbers = tuple[int | Fraction, ...]
Ratio = tuple[int, int]  # A numerator, and a denominator that is not 0.
Value = Ratio  # One in lowest terms, with a positive denominator.
Values = frozenset[Value]
Pairing = Callable[[Collection[Value], Collection[Value]], Iterable[Ratio]]
ZERO, ONE, MINUS_ONE = (0, 1), (1, 1), (-1, 1)


class RejectedError(Exception):
    """The file does not prove what it claims."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise RejectedError(complaint)


def reduced(ratios: Iterable[Ratio]) -> Iterator[Value]:
    return ((p // (g := gcd(p, q) if q > 0 else -gcd(p, q)), q // g) for p, q in ratios)


def inverses(values: Iterable[Value]) -> list[Value]:
    return [(q, p) if p > 0 else (-q, -p) for p, q in values if p]


def negate(value: Value) -> Value:
    return -value[0], value[1]


def height(value: Value) -> int:
    return max(abs(value[0]), value[1])


class Inverse(NamedTuple):
    find: Pairing  # From results and known operands: every value that the other could have,
    blind_spots: tuple[tuple[Value, Value], ...] = ()  # but for these (result, known operand).


class Operator(NamedTuple):
    apply: Pairing  # From left and right operands: every result.
    kinds: dict[str, tuple[str, str]]  # For each kind of part that it may end, those of its sides.
    left: Inverse | None = None
    right: Inverse | None = None
    commutes: bool = False


class UnaryOperator(NamedTuple):
    apply: Callable[[Value], Value | None]
    find: Callable[[Value], list[Value]] | None = None  # Every operand that gives this result.


def sums(xs: Collection[Value], ys: Collection[Value]) -> Iterator[Ratio]:
    return ((a * d + c * b, b * d) for a, b in xs for c, d in ys)


def differences(xs: Collection[Value], ys: Collection[Value]) -> Iterator[Ratio]:
    return ((a * d - c * b, b * d) for a, b in xs for c, d in ys)


def products(xs: Collection[Value], ys: Collection[Value]) -> Iterator[Ratio]:
    return ((a * c, b * d) for a, b in xs for c, d in ys)


def quotients(xs: Collection[Value], ys: Collection[Value]) -> Iterator[Ratio]:
    return ((a * d, b * c) for a, b in xs for c, d in ys if c)


TERM = Inverse(differences)
SUBTRAHEND = Inverse(lambda results, known: differences(known, results))
FACTOR = Inverse(quotients, ((ZERO, ZERO),))
DIVIDEND = Inverse(lambda results, known: products(results, {*known} - {ZERO}))
DIVISOR = Inverse(lambda results, known: quotients({*known} - {ZERO}, results), ((ZERO, ZERO),))

# "any" may have brackets. A "line" has none: it is a sum of terms, each a product of factors,
# and a factor is a number or a tower of powers.
KINDS = {"any", "line", "term", "factor", "number", "base"}
IN_SUM = {"any": ("any", "any"), "line": ("line", "term")}
IN_PRODUCT = IN_SUM | dict.fromkeys(("line", "term"), ("term", "factor"))
IN_POWER = IN_SUM | dict.fromkeys(("line", "term", "factor"), ("base", "factor"))
OPERATORS = {
    "+": Operator(sums, IN_SUM, TERM, TERM, commutes=True),
    "-": Operator(differences, IN_SUM, Inverse(sums), SUBTRAHEND),
    "*": Operator(products, IN_PRODUCT, FACTOR, FACTOR, commutes=True),
    "/": Operator(quotients, IN_PRODUCT, DIVIDEND, DIVISOR),
}


def root(number: int, degree: int) -> int:
    """Of a number from 0, rounded down. Newton's method never falls below that."""
    if degree == 2:
        return isqrt(number)
    if number.bit_length() <= degree:
        return min(number, 1)
    shift = number.bit_length() // degree // 2 + 1
    estimate = (root(number >> degree * shift, degree) + 1) << shift
    while estimate**degree > number:
        estimate = ((degree - 1) * estimate + number // estimate ** (degree - 1)) // degree
    return estimate


def exact_root(value: Value, degree: int = 2) -> Value | None:
    top, bottom = root(abs(value[0]), degree), root(value[1], degree)
    return (top, bottom) if (top**degree, bottom**degree) == value else None


def logarithm(base: int, number: int) -> Value | None:
    """It is rational only if the two are powers of one number, which Euclid's method finds."""
    if number == 1 or base == 1:
        return ZERO
    if number < base:
        inverse = logarithm(number, base)
        return inverse and inverse[::-1]
    times = max((number.bit_length() - 1) // base.bit_length(), 1)
    quotient, remainder = divmod(number, base**times)
    rest = None if remainder else logarithm(base, quotient)
    return rest and (rest[0] + times * rest[1], rest[1])


def power_operator(limit: int, base_limit: int, raised: Callable[[Value, int], Value]) -> Operator:
    """No result reaches the first limit in height, and no base the second."""

    def power(base: Value, exponent: Value, limit: int) -> list[Value]:
        times, degree = exponent
        if (height(base).bit_length() - 1) * abs(times) // degree > limit.bit_length():
            return []
        if not (roots := base if degree == 1 else exact_root(base, degree)):
            return []
        results = [raised(roots, abs(times))]
        return [r for r in (results if times >= 0 else inverses(results)) if height(r) < limit]

    def powers(bases: Collection[Value], exponents: Collection[Value]) -> Iterator[Value]:
        return (result for x in bases for y in exponents for result in power(x, y, limit))

    def find_bases(results: Collection[Value], exponents: Collection[Value]) -> Iterator[Value]:
        for result, y in product(results, exponents):
            for inverse in inverses([y]):
                for size in power((abs(result[0]), result[1]), inverse, base_limit):
                    yield from (x for x in (size, negate(size)) if result in power(x, y, limit))

    def find_exponents(results: Collection[Value], bases: Collection[Value]) -> Iterator[Value]:
        for result, base in product(results, bases):
            # The height of a power is that of its base, raised to the size of the exponent.
            if size := logarithm(height(base), height(result)):
                yield from (y for y in (size, negate(size)) if result in power(base, y, limit))

    flat = ((ZERO, ZERO), (ONE, ONE), (ONE, MINUS_ONE), (MINUS_ONE, MINUS_ONE))
    left, right = Inverse(find_bases, ((ONE, ZERO),)), Inverse(find_exponents, flat)
    return Operator(powers, IN_POWER, left, right)


def factorial_operator(stride: int, limit: int) -> UnaryOperator:
    """The product n(n - stride)(n - 2 stride)..., for a stride of 1 or 2, if below the limit."""
    results = [1, 1]
    while (following := len(results) * results[-stride]) < limit:
        results.append(following)
    table = {(n, 1): (result, 1) for n, result in enumerate(results)}
    return UnaryOperator(table.get, lambda r: [n for n, result in table.items() if result == r])


def find_square(result: Value) -> list[Value]:
    return [(result[0] ** 2, result[1] ** 2)] if result[0] >= 0 else []


# Each is made from the limit that the magnitude sets.
UNARY_OPERATORS: dict[str, Callable[[int], UnaryOperator]] = {
    "sqrt": lambda _: UnaryOperator(exact_root, find_square),
    "factorial": partial(factorial_operator, 1),
    "double-factorial": partial(factorial_operator, 2),
    "minus": lambda _: UnaryOperator(negate, lambda r: [negate(r)]),
}
# The height of their results is bounded by their operands. Any other must obey the magnitude.
SLOW_GROWING = {"+", "-", "*", "/", "sqrt", "minus"}
power_of_ten: Callable[[int], int] = cache(lambda digits: 10**digits)

# 2. Parts, and the ways to write one.


class Part(NamedTuple):
    """Some of the numbers, all used, written as a certain kind of expression."""

    kind: str
    minus: bool  # Whether its first number may be negated.
    numbers: Numbers  # Sorted, unless the order is fixed.
    length: int = 0  # How many numbers it writes, where joining leaves that open; 0 for any.

    def __str__(self) -> str:
        name = f"{'-' if self.minus else ''}{self.kind} {' '.join(map(str, self.numbers))}"
        return f"{name} as {self.length}" if self.length else name


class Written(NamedTuple):
    """An expression that a table gives."""

    value: Value
    kinds: set[str]  # Every kind of part that it is one of.
    numbers: Numbers  # The given numbers that it uses, in its order.
    length: int  # How many numbers it writes.


def is_plain(number: int | Fraction) -> bool:
    return type(number) is int and number >= 0


def digits_of(number: int | Fraction) -> int:
    return len(str(height(number.as_integer_ratio())))


def selections(numbers: Numbers) -> Iterator[tuple[Numbers, Numbers]]:
    """Every (those taken, the rest), each in order. Equal neighbours are not told apart."""
    runs = [tuple(run) for _, run in groupby(numbers)]
    for cuts in product(*([(run[:n], run[n:]) for n in range(len(run) + 1)] for run in runs)):
        taken, rest = zip(*cuts, strict=True)
        yield sum(taken, ()), sum(rest, ())


def permutations(numbers: Numbers) -> Iterator[Numbers]:
    """Every order of the numbers, once."""
    if not numbers:
        yield ()
    for index in map(numbers.index, set(numbers)):
        for rest in permutations(numbers[:index] + numbers[index + 1 :]):
            yield numbers[index], *rest


@dataclass
class Claim:
    """No expression over the numbers makes any of the targets, and each solution is one."""

    numbers: Numbers
    required: Numbers
    rules: dict[str, Any]
    lengths: range
    targets: Values
    solutions: dict[int, str]
    makes: dict[Part, Values] = field(default_factory=dict)  # It makes no value outside its set.
    avoids: dict[Part, Values] = field(default_factory=dict)  # It makes no value in its set.

    def __post_init__(self) -> None:
        rules, limit = self.rules, 10 ** self.rules["magnitude"]
        self.unary = {n: UNARY_OPERATORS[n](limit) for n in rules["unary"].split(",") if n}
        self.digits = 0 if {*rules["ops"], *self.unary} <= SLOW_GROWING else rules["magnitude"]
        self.is_all_plain = all(map(is_plain, self.numbers)) and rules["decimal"] == "none"
        self.highest = self.numbers  # No choice of numbers has a greater limit on its height.
        if rules["use"] == "repeat":
            self.highest = (max(self.numbers, key=digits_of),) * self.lengths[-1]
        power = power_operator(limit, self.height_limit(self.highest), self.raised)
        self.operators = {symbol: (OPERATORS | {"^": power})[symbol] for symbol in rules["ops"]}

    # These three stand apart only so that the limits can charge for them.

    def raised(self, base: Value, times: int) -> Value:
        return base[0] ** times, base[1] ** times

    def pair(self, pairing: Pairing, xs: Values, ys: Values) -> Iterable[Ratio]:
        return pairing(xs, ys)

    def each(self, values: Values) -> Iterable[Value]:
        return values

    # The rules.

    def is_step(self, value: Value) -> bool:
        """Whether an operator may give this value."""
        (top, bottom), steps = value, self.rules["steps"]
        if steps == "rational":
            return True
        return bottom == 1 and (steps == "integer" or top >= (1 if steps == "positive" else 0))

    def part(self, kind: str, minus: bool, numbers: Numbers, length: int = 0) -> Part:
        is_alone = len(numbers) == 1 and not self.unary
        is_number = is_alone or kind == "base" or (kind == "factor" and "^" not in self.operators)
        # A base would need brackets to take a minus.
        return Part("number" if is_number else kind, minus and kind != "base", numbers, length)

    def is_one_number(self, part: Part) -> bool:
        """Whether it may be written with no operator."""
        can_join = self.rules["concat"] and all(map(is_plain, part.numbers))
        return part.length < 2 and (len(part.numbers) == 1 or can_join)

    def can_be_written(self, part: Part) -> bool:
        has_enough = len(part.numbers) >= max(part.length, 1)
        return has_enough and (part.kind != "number" or self.is_one_number(part))

    def spellings(self, numbers: Numbers) -> Iterator[Value]:
        """A given number, or several joined; perhaps with a point before one of the digits."""
        if not all(map(is_plain, numbers)):
            yield numbers[0].as_integer_ratio()
            return
        digits, decimal = "".join(map(str, numbers)), self.rules["decimal"]
        if digits == "0" or digits[0] != "0":
            yield int(digits), 1
        for point in range(0 if decimal == "none" else len(digits)):
            if point < 2 or digits[0] != "0":
                whole, after = int(digits[:point] or 0), digits[point:]
                scale = 10 ** len(after)
                for bottom in [scale, scale - 1] if decimal == "repeating" else [scale]:
                    yield (whole + Fraction(int(after), bottom)).as_integer_ratio()

    def orders(self, part: Part) -> Iterable[Numbers]:
        return [part.numbers] if self.rules["order"] == "fixed" else permutations(part.numbers)

    def leaves(self, part: Part) -> Iterator[Value]:
        """The part as one written number, with or without a minus."""
        if self.is_one_number(part):
            for value in chain.from_iterable(map(self.spellings, self.orders(part))):
                yield value
                if part.minus and self.is_step(negate(value)):
                    yield negate(value)

    def cuts(self, part: Part) -> Iterable[tuple[Numbers, Numbers]]:
        if self.rules["order"] == "fixed":
            return ((part.numbers[:n], part.numbers[n:]) for n in range(len(part.numbers)))
        return selections(part.numbers)

    def sides(self, operator: Operator, kind: str) -> tuple[str, str]:
        left, right = operator.kinds[kind]
        return left, "number" if self.rules["left_to_right"] else right

    def splits(self, part: Part) -> Iterator[tuple[Part, Operator, Part]]:
        """Every (left, operator, right) that the part may be written as, but for mirror images."""
        symbols = [symbol for symbol, each in self.operators.items() if part.kind in each.kinds]
        shares = [(n, part.length - n) for n in range(1, part.length)] if part.length else [(0, 0)]
        mirror_images = set()
        for on_left, on_right in self.cuts(part) if symbols else ():
            for symbol, (left_length, right_length) in product(symbols, shares):
                left_kind, right_kind = self.sides(operator := self.operators[symbol], part.kind)
                left = self.part(left_kind, part.minus, on_left, left_length)
                right = self.part(right_kind, False, on_right, right_length)
                is_written = self.can_be_written(left) and self.can_be_written(right)
                if is_written and (left, symbol, right) not in mirror_images:
                    yield left, operator, right
                    if operator.commutes:
                        mirror_images.add((right, symbol, left))

    # 3. Ruling a value out.

    def height_limit(self, numbers: Numbers) -> int:
        """No value of these numbers has so great a height."""
        return power_of_ten(sum(max(digits_of(n), self.digits) for n in numbers)) << len(numbers)

    def possible(self, numbers: Numbers, values: Iterable[Value]) -> Iterator[Value]:
        """Those that an expression over the numbers might have, whatever the sets say."""
        if self.is_all_plain:
            # Any other is neither a step nor a written number, which is whole and not negative.
            values = (value for value in values if value == ZERO or self.is_step(value))
        limit = self.height_limit(numbers)
        return (value for value in values if height(value) < limit)

    def rules_out(self, part: Part, ratios: Iterable[Ratio]) -> bool:
        made, avoided = self.makes.get(part), self.avoids.get(part, ())
        if made is None:
            doubts = (value for value in reduced(ratios) if value not in avoided)
        else:
            doubts = (value for value in reduced(ratios) if value in made)
        return not any(self.possible(part.numbers, doubts))

    # 4. What a part makes.

    def check_makes(self, part: Part, values: Values) -> None:
        complaint = f"the set for '{part}' lacks a value that it makes"
        require(all(leaf in values for leaf in self.leaves(part)), complaint)
        for left, operator, right in self.splits(part):
            require(left in self.makes and right in self.makes, f"a set under '{part}' is missing")
            results = reduced(self.pair(operator.apply, self.makes[left], self.makes[right]))
            require(not any(self.is_step(r) for r in results if r not in values), complaint)
        for unary in self.unary.values() if part.kind == "any" else ():
            results = filter(None, map(unary.apply, self.each(values)))
            require(not any(self.is_step(r) for r in results if r not in values), complaint)

    # 5. What a part avoids.

    def check_avoids(self, part: Part, values: Values) -> None:
        complaint = f"it does not show that '{part}' avoids its values"
        require(values.isdisjoint(self.leaves(part)), complaint)
        if not (results := Values(filter(self.is_step, self.each(values)))):
            return
        for unary in self.unary.values() if part.kind == "any" else ():
            # With no inverse, only the part's `makes` will do, which point 4 tests forwards.
            require(unary.find or part in self.makes, complaint)
            operands = map(unary.find or (lambda result: [result]), self.each(results))
            require(self.rules_out(part, chain.from_iterable(operands)), complaint)
        for left, operator, right in self.splits(part):
            require(left in self.makes or right in self.makes, f"a set under '{part}' is missing")
            require(self.split_avoids(left, operator, right, results), complaint)

    def split_avoids(self, left: Part, operator: Operator, right: Part, results: Values) -> bool:
        """Either test is sound. It takes the one that pairs the two smallest of the three sets."""
        makes = self.makes
        listed = min((side for side in (left, right) if side in makes), key=lambda s: len(makes[s]))
        other, inverse = (right, operator.right) if listed == left else (left, operator.left)

        def passes_forwards(known: Values) -> bool:
            if other not in makes:
                return False
            sides = (known, makes[other]) if listed == left else (makes[other], known)
            return results.isdisjoint(reduced(self.pair(operator.apply, *sides)))

        if inverse is None or (other in makes and len(makes[other]) <= len(results)):
            return passes_forwards(makes[listed])
        # As in 0*x or 1^x, the result may not tell x. Such operands are tested forwards.
        hiding = makes[listed] & {k for result, k in inverse.blind_spots if result in results}
        if hiding and not passes_forwards(hiding):
            return False
        return self.rules_out(other, self.pair(inverse.find, results, makes[listed]))

    # 6. The targets.

    def hands(self) -> Iterable[Numbers]:
        """Each choice of numbers that the rule `use` allows."""
        hand = self.numbers if self.rules["order"] == "fixed" else tuple(sorted(self.numbers))
        if self.rules["use"] == "repeat":
            different = sorted(set(hand))
            return (c for n in self.lengths for c in combinations_with_replacement(different, n))
        return [hand] if self.rules["use"] == "all" else (taken for taken, _ in selections(hand))

    def wholes(self) -> Iterator[Part]:
        """The whole expression, for each choice of numbers that the rules allow."""
        rules, kind = self.rules, "any" if self.rules["brackets"] else "line"
        # A minus adds nothing beside the unary one, nor where it could never give an allowed step.
        can_be_step = rules["steps"] != "positive" or min(self.numbers) < 0
        minus = rules["negation"] and "minus" not in self.unary and can_be_step
        for numbers in self.hands():
            if any(numbers.count(n) < self.required.count(n) for n in self.required):
                continue
            # Where numbers repeat, the length counts the copies, joined or not.
            if rules["concat"] and rules["length"] and rules["use"] != "repeat":
                lengths = [length for length in self.lengths if length <= len(numbers)]
                yield from (self.part(kind, minus, numbers, length) for length in lengths)
            elif len(numbers) in self.lengths:
                yield self.part(kind, minus, numbers)

    def check(self, on_part: Callable[[Part], None] = lambda _: None) -> None:
        """A shortest expression that broke a set would fail point 4 or 5, so every set is true."""
        for part, values in self.makes.items():
            self.check_makes(part, values)
            on_part(part)
        for part, values in self.avoids.items():
            self.check_avoids(part, values)
            on_part(part)
        is_open = any(self.possible(self.highest, self.each(self.targets)))
        targets, allowed = self.targets if is_open else Values(), set()
        for whole in self.wholes() if targets or self.solutions else ():
            doubts = targets & self.makes[whole] if whole in self.makes else targets
            require(self.rules_out(whole, self.each(doubts)), f"'{whole}' may make the target")
            allowed.add(whole._replace(minus=False))
        for target, postfix in self.solutions.items():
            self.check_solution(target, postfix, allowed)

    # 7. The expressions of a table.

    def check_solution(self, target: int, postfix: str, allowed: set[Part]) -> None:
        stack: list[Written] = []
        for word in postfix.split():
            stack.append(self.evaluate(word, stack))
        complaint = f"the expression for {target} is no solution"
        require(len(stack) == 1, complaint)
        value, kinds, numbers, length = stack[0]
        numbers = numbers if self.rules["order"] == "fixed" else tuple(sorted(numbers))
        parts = {Part(kind, False, numbers, n) for kind in kinds for n in (0, length)}
        require(value == (target, 1) and parts & allowed, complaint)

    def evaluate(self, word: str, stack: list[Written]) -> Written:
        """One word of postfix, which takes its operands off the stack."""
        complaint = f"the rules do not allow {word[:60]!r} where an expression has it"
        if word in self.operators and len(stack) > 1:
            operator, right, left = self.operators[word], stack.pop(), stack.pop()
            value = next(reduced(operator.apply([left.value], [right.value])), None)
            sides = {kind: self.sides(operator, kind) for kind in operator.kinds}
            kinds = {kind for kind, (x, y) in sides.items() if x in left.kinds and y in right.kinds}
            numbers, length = left.numbers + right.numbers, left.length + right.length
        elif word in self.unary and stack:
            operand, kinds, numbers, length = stack.pop()
            value, kinds = self.unary[word].apply(operand), kinds & {"any"}
        elif word == "minus" and self.rules["negation"] and [w.kinds for w in stack] == [KINDS]:
            operand, kinds, numbers, length = stack.pop()
            value, kinds = negate(operand), kinds - {"base"}
        else:
            numbers, value = read_leaf(word)
            is_one = self.is_one_number(Part("number", False, numbers))
            require(is_one and value in self.spellings(numbers), complaint)
            return Written(value, KINDS, numbers, 1)
        if value is None or not self.is_step(value) or len(numbers) > MOST_NUMBERS:
            raise RejectedError(complaint)
        return Written(value, kinds, numbers, length)


# THE LIMITS ON WORK

LARGEST_FILE = 128 << 20
MOST_CONTAINERS = 100  # Arrays and objects. Parsed, they take up to 50 times their size.
MOST_NUMBERS = 20
MOST_TARGETS = 1_000_000
# Work is counted in steps, each about one operation on two short fractions.
STEPS_FOR_ANY_FILE = 10_000_000
STEPS_FOR_EACH_WORD = 5_000  # A word is a number in the name of a part, or 64 bits of a value.
STEPS_TO_SPELL = 20  # One split, one order of joined numbers, or one word of an expression.
STEPS_BETWEEN_TICKS = 100_000
# Values that share a hash are looked through one by one. Powers of 2 do so in true certificates.
MOST_ALIKE, ALIKE_IN_A_STEP = 1000, 50

Tick = Callable[[], None]  # Every long loop calls it, so a caller may have it raise.
T = TypeVar("T")


class TooCostlyError(RejectedError):
    """Checking the file would take far longer than its size warrants."""


def ticking(items: Iterable[T], tick: Tick, every: int = 1000) -> Iterator[T]:
    rest = iter(items)
    while batch := list(islice(rest, every)):
        tick()
        yield from batch


def bits_of(values: Iterable[Value]) -> Iterator[int]:
    return (top.bit_length() + bottom.bit_length() for top, bottom in values)


def extra_steps(bits: int) -> int:
    """What arithmetic on a value of this length costs beyond one step."""
    return bits * bits >> 17


def most_alike(values: Iterable[Value]) -> int:
    return max(Counter(map(hash, values)).values(), default=0)


@dataclass
class LimitedClaim(Claim):
    """Each method pays for its work, or raises. Then it gives just what that of `Claim` gives."""

    tick: Tick = lambda: None
    price: int = 1  # Of a step.

    def as_set(self, values: list[Value]) -> Values:
        require((alike := most_alike(values)) <= MOST_ALIKE, "too many values share a hash")
        self.price = max(self.price, 1 + alike // ALIKE_IN_A_STEP)
        return Values(values)

    def check(self, on_part: Callable[[Part], None] = lambda _: None) -> None:
        sets = [*self.makes.items(), *self.avoids.items()]
        values = ticking(chain.from_iterable(values for _, values in sets), self.tick)
        words = len(self.solutions) + sum(len(part.numbers) for part, _ in sets)
        words += sum(bits // 64 + 1 for bits in bits_of(values))
        self.allowance = STEPS_FOR_ANY_FILE + STEPS_FOR_EACH_WORD * words
        self.extra = cache(lambda xs: sum(map(extra_steps, bits_of(xs))) // max(len(xs), 1))
        super().check(on_part)

    def spend(self, steps: int) -> None:
        self.tick()
        self.allowance -= steps * self.price
        if self.allowance < 0:
            raise TooCostlyError("checking it would take far longer than its size warrants")

    def raised(self, base: Value, times: int) -> Value:
        self.spend(extra_steps((height(base).bit_length() - 1) * times))
        return super().raised(base, times)

    def pair(self, pairing: Pairing, xs: Values, ys: Values) -> Iterable[Ratio]:
        self.spend(len(xs) * len(ys) * (steps := 1 + self.extra(xs) + self.extra(ys)))
        size, firsts, seconds = isqrt(STEPS_BETWEEN_TICKS // steps) + 1, list(xs), list(ys)
        starts = ticking(product(range(0, len(xs), size), range(0, len(ys), size)), self.tick, 1)
        blocks = (pairing(firsts[x : x + size], seconds[y : y + size]) for x, y in starts)
        return chain.from_iterable(blocks)

    def each(self, values: Values) -> Iterable[Value]:
        self.spend(STEPS_TO_SPELL + len(values))
        # One unary step on a long value can take a while.
        return ticking(values, self.tick, 1 if self.unary else 1000)

    def orders(self, part: Part) -> Iterable[Numbers]:
        copies = map(part.numbers.count, set(part.numbers))
        count = factorial(len(part.numbers)) // prod(map(factorial, copies))
        points = 1 if self.rules["decimal"] == "none" else sum(map(digits_of, part.numbers))
        self.spend(STEPS_TO_SPELL * points * (count if self.rules["order"] == "any" else 1))
        return ticking(super().orders(part), self.tick, 1)

    def cuts(self, part: Part) -> Iterable[tuple[Numbers, Numbers]]:
        count = prod(len(list(run)) + 1 for _, run in groupby(part.numbers))
        count = count if self.rules["order"] == "any" else len(part.numbers)
        ways = sum(part.kind in operator.kinds for operator in self.operators.values())
        self.spend(STEPS_TO_SPELL * count * ways * max(part.length, 1))
        return ticking(super().cuts(part), self.tick, 1)

    def hands(self) -> Iterable[Numbers]:
        repeats = 5 * sum(comb(len(set(self.numbers)) + n - 1, n) for n in self.lengths)
        count = {"all": 1, "any": 2 ** len(self.numbers), "repeat": repeats}[self.rules["use"]]
        self.spend(count * (1 + len(self.required)))
        return ticking(super().hands(), self.tick, 1)

    def evaluate(self, word: str, stack: list[Written]) -> Written:
        written = super().evaluate(word, stack)
        spelling = STEPS_TO_SPELL * (len(word) if word[-1].isdigit() else 1)
        self.spend(spelling + extra_steps(2 * height(written.value).bit_length()))
        return written


# THE READER


def subsets(items: Any, between: str) -> list[str]:
    return [between.join(some) for n in range(len(items) + 1) for some in combinations(items, n)]


FORMAT = "fourops-certificate"
# The values that each rule may have. A version stands for the first of each rule that it lacks.
RULES_1: dict[str, Any] = {
    "use": ("all", "any"),
    "order": ("any", "fixed"),
    "steps": ("rational", "integer", "nonnegative", "positive"),
    "ops": subsets("+-*/", "")[1:],
    **dict.fromkeys(("brackets", "concat", "negation"), (True, False)),
}
RULES_2 = RULES_1 | {
    "use": ("all", "any", "repeat"),
    "ops": subsets("+-*/^", "")[1:],
    "unary": subsets(["sqrt", "factorial", "minus"], ","),
    "magnitude": range(1, 10_001),
    "decimal": ("none", "point", "repeating"),
    "length": [None, *(f"{a}..{b}" for a, b in combinations_with_replacement(range(1, 21), 2))],
    "left_to_right": (False, True),
}
RULES_3 = RULES_2 | {"unary": subsets(["sqrt", "factorial", "double-factorial", "minus"], ",")}
VERSIONS = {1: RULES_1, 2: RULES_2, 3: RULES_3, 4: RULES_3}
TABLE_VERSION = 4

# Python reads only so many decimal digits, so a long value is in hexadecimal.
DIGITS = "[0-9]{1,1000}|0x[0-9a-f]{1,200000}"
VALUE = re.compile(f"(-?(?:{DIGITS}))(?:/({DIGITS}))?")
LEAF = re.compile("([-/0-9,]{1,800})(?:=([/0-9]{1,800}))?")
RANGE = re.compile(r"(-?[0-9]{1,18})\.\.(-?[0-9]{1,18})")
PART = re.compile("(-?)(any|line|term|factor|number)((?: [-/0-9]{1,40}){1,99})( as [0-9]{1,2})?")


def fields(pattern: re.Pattern[str], text: str, what: str) -> tuple[str, ...]:
    if not (match := pattern.fullmatch(text)):
        raise RejectedError(f"{text[:40]!r} is not {what}")
    return match.groups("")


def read_value(text: str, limit: int) -> Value:
    above, below = fields(VALUE, text, "a fraction")
    top, bottom = (int(n, 16 if "x" in n else 10) for n in (above, below or "1"))
    require(bottom and max(abs(top), bottom) < limit, f"the value {text[:40]!r} cannot occur")
    common = gcd(top, bottom)
    return top // common, bottom // common


def read_numbers(items: Any) -> Numbers:
    require(type(items) is list and len(items) <= MOST_NUMBERS, "too many numbers, or no list")
    require(all(type(item) in (int, str) for item in items), "a number is invalid")
    values = [read_value(str(item), 10**18) for item in items]
    return tuple(top if bottom == 1 else Fraction(top, bottom) for top, bottom in values)


def read_leaf(word: str) -> tuple[Numbers, Value]:
    """A given number, or some and the value that they are written as, such as 4,4=22/5."""
    names, value = fields(LEAF, word, "a number, or an operator with its operands")
    return read_numbers(names.split(",")), read_value(value or names, 10**400)


def read_rules(stated: Any, version: int) -> dict[str, Any]:
    require(stated.keys() == VERSIONS[version].keys(), "it lacks a rule, or has an unknown one")
    for name, values in VERSIONS[version].items():
        is_known = stated[name] in values and type(stated[name]) in (type(values[-1]), NoneType)
        require(is_known, f"the rule '{name}' has an unknown value")
    rules: dict[str, Any] = {name: values[0] for name, values in RULES_3.items()} | stated
    require(rules["brackets"] or not rules["unary"], "unary operators need brackets")
    if rules["use"] == "repeat":
        require(rules["length"], "its repeats have no end")
        require(rules["order"] == "any", "repeats have no order to keep")
        require(version > 2 or not rules["concat"], "its version cannot join repeats")
    return rules


def as_runs(ascending: Iterable[int]) -> str:
    """Whole numbers, written as 1 3..5 8."""
    groups = groupby(enumerate(ascending), lambda pair: pair[1] - pair[0])
    runs = ([number for _, number in group] for _, group in groups)
    return " ".join(f"{run[0]}..{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def read_targets(certificate: Any, tick: Tick) -> tuple[Values, dict[int, str], str]:
    """Those to rule out, an expression for each other, and that in words with {} for the hand."""
    if certificate["version"] != TABLE_VERSION:
        target = read_value(certificate["target"], 10**1000)
        return Values([target]), {}, f"no expression over {{}} makes {Fraction(*target)}"
    first, last = map(int, fields(RANGE, certificate["targets"], "a range"))
    span, stated = range(first, last + 1), certificate["solutions"]
    require(0 < len(span) <= MOST_TARGETS, f"it has no targets, or over {MOST_TARGETS:,}")
    solutions = {n: stated[str(n)].strip() for n in ticking(span, tick) if str(n) in stated}
    require(len(solutions) == len(stated.keys()), "it has an expression for no target")
    missing = [n for n in ticking(span, tick) if n not in solutions]
    but = f" but {as_runs(ticking(missing, tick))}, which none makes" if missing else ""
    ends = f"{first}..{last}" if first < last else str(first)
    words = f"expressions over {{}} make every whole number in {ends}{but}"
    return Values((n, 1) for n in ticking(missing, tick)), solutions, words


def read_claim(certificate: Any, tick: Tick = lambda: None) -> tuple[Claim, str]:
    """What a certificate of any version claims, and the same in words. Nothing is checked yet."""
    require(type(certificate) is dict and certificate.get("format") == FORMAT, "no certificate")
    try:
        version = certificate.get("version")
        is_known = type(version) is int and version in VERSIONS
        require(is_known, f"its format version is {version!r:.20}, not 1 to 4")
        rules = read_rules(certificate["rules"], version)
        least, most = map(int, (rules["length"] or f"1..{MOST_NUMBERS}").split(".."))
        numbers = read_numbers(certificate["numbers"])
        require(numbers and (version > 1 or all(map(is_plain, numbers))), "a number is invalid")
        required = read_numbers(certificate["require"]) if version > 1 else ()
        targets, solutions, words = read_targets(certificate, tick)
        lengths = range(least, most + 1)
        claim = LimitedClaim(numbers, required, rules, lengths, targets, solutions, tick=tick)
        # A value worth avoiding is one that a target and the other numbers make.
        limit = claim.height_limit(claim.highest)
        limit *= max(map(height, ticking(targets, tick)), default=1)
        for key, sets in ("makes", claim.makes), ("avoids", claim.avoids):
            for name, text in ticking(certificate[key].items(), tick, 1):
                sign, kind, names, length = fields(PART, name, "the name of a part")
                part = Part(kind, sign == "-", read_numbers(names.split()), int(length[4:] or 0))
                matches = ticking(re.finditer(r"\S+", text), tick, 1)
                sets[part] = claim.as_set([read_value(match[0], limit) for match in matches])
    except (KeyError, TypeError, AttributeError):
        raise RejectedError("a field is missing, or of the wrong type") from None
    stated = {name: rules[name] for name in VERSIONS[version]}
    if version > 1:
        stated |= {"unary": rules["unary"] or None, "length": rules["length"] or "any"}
        stated["require"] = " ".join(map(str, required)) or None
    under = ", ".join(f"{name} {value}".lower() for name, value in stated.items())
    proviso = "; every step exact and rational" if version > 1 else ""
    return claim, f"{words.format(' '.join(map(str, numbers)))} ({under}{proviso})"


def verify(certificate: Any, tick: Tick = lambda: None) -> str:
    """The claim that the certificate proves, in words, or RejectedError."""
    claim, words = read_claim(certificate, tick)
    claim.check()
    return words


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
    try:
        if len(arguments) != 1:
            raise OSError("usage: python checker.py CERTIFICATE")
        with open(0 if arguments == ["-"] else arguments[0], "rb") as file:
            print("verified:", verify(read(file)))
    except RejectedError as error:
        print("rejected:", error)
        return 1
    except OSError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
