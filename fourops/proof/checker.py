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
the rules allow.

Every loop that can be long calls `tick`, which a caller may have raise to stop the check.
"""

import gzip
import json
import re
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from io import BufferedReader
from itertools import combinations, combinations_with_replacement, groupby, product
from math import gcd, log, prod
from typing import Any, NamedTuple

FORMAT = "fourops-certificate"
LARGEST_FILE = 128 << 20
MOST_CONTAINERS = 100  # Arrays and objects. Parsed, they take up to 50 times their size.
MOST_NUMBERS = 20

Numbers = tuple[int | Fraction, ...]
Value = tuple[int, int]  # A fraction in lowest terms, with a positive denominator.
ZERO, ONE = (0, 1), (1, 1)
Tick = Callable[[], None]


class RejectedError(Exception):
    """The file does not prove what it claims."""


class Part(NamedTuple):
    kind: str
    minus: bool  # Whether its first number may be negated.
    numbers: Numbers  # Sorted, unless the order is fixed.
    length: int = 0  # How many numbers it writes, where joining leaves that open; 0 for any.

    def __str__(self) -> str:
        sign = "-" if self.minus else ""
        name = f"{sign}{self.kind} {' '.join(map(str, self.numbers))}"
        return f"{name} as {self.length}" if self.length else name


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise RejectedError(complaint)


def fraction(top: int, bottom: int) -> Value | None:
    if bottom == 0:
        return None
    common = gcd(top, bottom) if bottom > 0 else -gcd(top, bottom)
    return top // common, bottom // common


def add(left: Value, right: Value) -> Value | None:
    return fraction(left[0] * right[1] + right[0] * left[1], left[1] * right[1])


def subtract(left: Value, right: Value) -> Value | None:
    return fraction(left[0] * right[1] - right[0] * left[1], left[1] * right[1])


def multiply(left: Value, right: Value) -> Value | None:
    return fraction(left[0] * right[0], left[1] * right[1])


def divide(left: Value, right: Value) -> Value | None:
    return fraction(left[0] * right[1], left[1] * right[0])


def negate(value: Value) -> Value:
    return -value[0], value[1]


def height(value: Value) -> int:
    return max(abs(value[0]), value[1])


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


def power(base: Value, exponent: Value, limit: int) -> Value | None:
    """The result, if it is rational and its height is below the limit."""
    times, degree = exponent
    if (height(base).bit_length() - 1) * abs(times) > limit.bit_length() * degree:
        return None
    top, bottom = (root(base[0], degree), root(base[1], degree)) if degree > 1 else base
    if top is None or bottom is None:
        return None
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


# Every value that the other operand could have, given the result and one operand. It may hold
# more, and None for nothing. If it is None itself, there may be endlessly many.
Operands = tuple[Value | None, ...] | None


class Operator(NamedTuple):
    apply: Callable[[Value, Value], Value | None]  # None where it has no value.
    find_left: Callable[[Value, Value], Operands]
    find_right: Callable[[Value, Value], Operands]
    # For each kind of part that it may be the last step of, the kinds on its left and right.
    kinds: dict[str, tuple[str, str]]


class UnaryOperator(NamedTuple):
    apply: Callable[[Value], Value | None]
    find_operands: Callable[[Value], list[Value]]  # Every one that gives this result.


def find_factor(result: Value, factor: Value) -> Operands:
    return None if result == factor == ZERO else (divide(result, factor),)


def find_dividend(result: Value, divisor: Value) -> Operands:
    return () if divisor == ZERO else (multiply(result, divisor),)


def find_divisor(result: Value, dividend: Value) -> Operands:
    if dividend == ZERO:
        return None if result == ZERO else ()
    return (divide(dividend, result),)


# "any" may have brackets. A "line" has none: it is a sum of terms, each a product of factors,
# and a factor is a number or a tower of powers.
ANY = {"any": ("any", "any")}
IN_SUM = ANY | {"line": ("line", "term")}
IN_PRODUCT = ANY | dict.fromkeys(("line", "term"), ("term", "factor"))
IN_POWER = ANY | dict.fromkeys(("line", "term", "factor"), ("base", "factor"))
FOUR_OPERATORS = {
    "+": Operator(add, lambda r, y: (subtract(r, y),), lambda r, x: (subtract(r, x),), IN_SUM),
    "-": Operator(subtract, lambda r, y: (add(r, y),), lambda r, x: (subtract(x, r),), IN_SUM),
    "*": Operator(multiply, find_factor, find_factor, IN_PRODUCT),
    "/": Operator(divide, find_dividend, find_divisor, IN_PRODUCT),
}


def power_operator(limit: int, operand_limit: int) -> Operator:
    """No result reaches the first limit in height, and no operand the second."""

    def find_base(result: Value, exponent: Value) -> Operands:
        if (inverse := divide(ONE, exponent)) is None:
            return None if result == ONE else ()
        base = power((abs(result[0]), result[1]), inverse, operand_limit)
        bases = () if base is None else (base, negate(base))
        return tuple(base for base in bases if power(base, exponent, limit) == result)

    def find_exponent(result: Value, base: Value) -> Operands:
        if height(base) == 1 and (base, result) != (ZERO, ONE):
            return None if result in (base, ONE) else ()
        # The height of a power is that of its base, raised to the size of the exponent.
        size = ZERO if height(result) == 1 else logarithm(height(base), height(result))
        exponents = () if size is None else (size, negate(size))
        return tuple(each for each in exponents if power(base, each, limit) == result)

    return Operator(lambda x, y: power(x, y, limit), find_base, find_exponent, IN_POWER)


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
    "sqrt": lambda _: UnaryOperator(lambda x: power(x, (1, 2), height(x) + 1), find_square),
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


@lru_cache(maxsize=1024)
def height_limit(numbers: Numbers, least_digits: int) -> int:
    """No value of these numbers has so great a height: the manual has the proof."""
    return prod(2 * 10 ** max(digits_of(number), least_digits) for number in numbers)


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
        self.target = read_value(certificate["target"])
        require(height(self.target) < 10**1000, "the target is too long")
        self.makes = read_claims(certificate["makes"], tick)
        self.avoids = read_claims(certificate["avoids"], tick)

        rules = self.rules
        self.has_only_whole_numbers = are_plain and rules["decimal"] == "none"
        self.unary_names = rules["unary"].split(",") if rules["unary"] else []
        grows_slowly = {*rules["ops"], *self.unary_names} <= SLOW_GROWING
        self.least_digits = 0 if grows_slowly else rules["magnitude"]
        highest = self.numbers
        if rules["use"] == "repeat":
            highest = (max(highest, key=digits_of),) * self.lengths[-1]
        limit = 10 ** rules["magnitude"]
        operand_limit = height_limit(highest, self.least_digits)
        binary = FOUR_OPERATORS | {"^": power_operator(limit, operand_limit)}
        self.operators = [binary[symbol] for symbol in rules["ops"]]
        self.unary = [UNARY_OPERATORS[name](limit) for name in self.unary_names]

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
            for value in self.written_numbers(part.numbers):
                yield value
                if part.minus and self.is_step(negate(value)):
                    yield negate(value)

    def written_numbers(self, numbers: Numbers) -> Iterator[Value]:
        """A given number, or several joined; perhaps with a point before one of the digits."""
        if not all(map(is_plain, numbers)):
            if len(numbers) == 1:
                yield numbers[0].as_integer_ratio()
            return
        allowed_orders = [numbers] if self.rules["order"] == "fixed" else orders(numbers)
        for order in allowed_orders:
            self.tick()
            digits = "".join(map(str, order))
            if has_no_leading_zero(digits):
                yield int(digits), 1
            if self.rules["decimal"] != "none":
                yield from decimals(digits, self.rules["decimal"] == "repeating")

    def splits(self, part: Part) -> Iterator[tuple[Part, Operator, Part]]:
        """Every (left, operator, right) that the part may be written as."""
        numbers = part.numbers
        operators = [operator for operator in self.operators if part.kind in operator.kinds]
        if not operators:
            return
        in_order = ((numbers[:size], numbers[size:]) for size in range(len(numbers)))
        cuts = in_order if self.rules["order"] == "fixed" else selections(numbers)
        shares = [(n, part.length - n) for n in range(1, part.length)] if part.length else [(0, 0)]
        for on_left, on_right in cuts:
            self.tick()
            for operator, (left_length, right_length) in product(operators, shares):
                left_kind, right_kind = operator.kinds[part.kind]
                if self.rules["left_to_right"]:
                    right_kind = "number"
                left = self.part(left_kind, part.minus, on_left, left_length)
                right = self.part(right_kind, False, on_right, right_length)
                if self.can_be_written(left) and self.can_be_written(right):
                    yield left, operator, right

    def can_be_one_number(self, part: Part) -> bool:
        return part.length < 2 and (len(part.numbers) == 1 or self.rules["concat"])

    def can_be_written(self, part: Part) -> bool:
        if len(part.numbers) < max(part.length, 1):
            return False
        return part.kind != "number" or self.can_be_one_number(part)

    def rules_out(self, part: Part, value: Value) -> bool:
        """Whether the claims say that the part cannot make the value."""
        made = self.makes.get(part)
        is_excluded = value in self.avoids.get(part, ()) if made is None else value not in made
        if is_excluded:
            return True
        if self.has_only_whole_numbers and value != ZERO and not self.is_step(value):
            return True  # Neither a step nor a written number, which is whole and not negative.
        return height(value) >= height_limit(part.numbers, self.least_digits)

    def check_makes(self, part: Part, values: set[Value]) -> None:
        complaint = f"the set for '{part}' lacks a value that it makes"
        require(all(leaf in values for leaf in self.leaves(part)), complaint)
        for left, operator, right in self.splits(part):
            require(left in self.makes and right in self.makes, f"a set under '{part}' is missing")
            for a, b in product(self.makes[left], self.makes[right]):
                self.tick()
                value = operator.apply(a, b)
                require(value is None or value in values or not self.is_step(value), complaint)
        if part.kind == "any":
            for unary, operand in product(self.unary, values):
                self.tick()
                value = unary.apply(operand)
                require(value is None or value in values or not self.is_step(value), complaint)

    def check_avoids(self, part: Part, values: set[Value]) -> None:
        complaint = f"it does not show that '{part}' avoids its values"
        require(values.isdisjoint(self.leaves(part)), complaint)
        results = list(filter(self.is_step, values))
        if not results:
            return
        if part.kind == "any":
            for unary, result in product(self.unary, results):
                self.tick()
                operands = unary.find_operands(result)
                require(all(self.rules_out(part, x) for x in operands), complaint)
        for left, operator, right in self.splits(part):
            listed = [side for side in (left, right) if side in self.makes]
            require(listed, f"a set under '{part}' is missing")
            is_left = min(listed, key=lambda side: len(self.makes[side])) == left
            known_side, other = (left, right) if is_left else (right, left)
            find_other = operator.find_right if is_left else operator.find_left
            for known, result in product(self.makes[known_side], results):
                self.tick()
                needs = find_other(result, known)
                if needs is not None:
                    for need in needs:
                        if need is not None and not self.rules_out(other, need):
                            raise RejectedError(complaint)
                    continue
                # Endlessly many might do, as in 0*x or 1^x, so try each that the side makes.
                require(other in self.makes, complaint)
                for x in self.makes[other]:
                    self.tick()
                    value = operator.apply(known, x) if is_left else operator.apply(x, known)
                    require(value != result, complaint)

    def roots(self) -> Iterator[Part]:
        """The whole expression, for each choice of numbers that the rules allow."""
        rules = self.rules
        hand = self.numbers if rules["order"] == "fixed" else tuple(sorted(self.numbers))
        hands: Iterator[Numbers] = iter([hand])
        if rules["use"] == "any":
            hands = (taken for taken, _ in selections(hand) if taken)
        elif rules["use"] == "repeat":
            different = sorted(set(hand))
            hands = (c for n in self.lengths for c in combinations_with_replacement(different, n))
        # A minus adds nothing beside the unary one, nor where it could never give an allowed step.
        can_be_step = rules["steps"] != "positive" or min(hand) < 0
        minus = rules["negation"] and "minus" not in self.unary_names and can_be_step
        kind = "any" if rules["brackets"] else "line"
        for numbers in hands:
            self.tick()
            if not Counter(self.required) <= Counter(numbers):
                continue
            # Where numbers repeat, the length counts the copies, joined or not.
            if rules["concat"] and rules["length"] and rules["use"] != "repeat":
                lengths = [length for length in self.lengths if length <= len(numbers)]
                yield from (self.part(kind, minus, numbers, length) for length in lengths)
            elif len(numbers) in self.lengths:
                yield self.part(kind, minus, numbers)

    def check(self) -> None:
        for part, values in self.makes.items():
            self.tick()
            self.check_makes(part, values)
        for part, values in self.avoids.items():
            self.tick()
            self.check_avoids(part, values)
        for whole in self.roots():
            require(self.rules_out(whole, self.target), f"'{whole}' may make the target")

    def claim(self) -> str:
        stated = {name: self.rules[name] for name in VERSIONS[self.version].rules}
        proviso = ""
        if self.version > 1:
            stated |= {"unary": stated["unary"] or None, "length": stated["length"] or "any"}
            stated["require"] = " ".join(map(str, self.required)) or None
            proviso = "; every step exact and rational"
        rules = ", ".join(f"{name} {value}".lower() for name, value in stated.items()) + proviso
        numbers = " ".join(map(str, self.numbers))
        return f"no expression over {numbers} makes {Fraction(*self.target)} ({rules})"


DIGITS = "[0-9]{1,1000}|0x[0-9a-f]{1,200000}"
VALUE = re.compile(f"(-?(?:{DIGITS}))(?:/({DIGITS}))?")
PART = re.compile(
    "(-?)(any|line|term|factor|number)((?: [-/0-9]{1,40}){1,99})(?: as ([0-9]{1,2}))?"
)


def read_value(text: str) -> Value:
    """In decimal or, since Python reads only so many decimal digits, in hexadecimal."""
    if match := VALUE.fullmatch(text):
        top, bottom = (int(n, 16 if "x" in n else 10) for n in match.groups("1"))
        if (value := fraction(top, bottom)) is not None:
            return value
    raise RejectedError(f"{text[:40]!r} is not a fraction")


def read_numbers(items: Any) -> Numbers:
    require(type(items) is list and len(items) <= MOST_NUMBERS, "too many numbers, or no list")
    values = [read_value(item) if type(item) is str else (item, 1) for item in items]
    require(all(type(v[0]) is int and height(v) < 10**18 for v in values), "a number is invalid")
    return tuple(top if bottom == 1 else Fraction(top, bottom) for top, bottom in values)


def read_claims(claims: dict[str, str], tick: Tick) -> dict[Part, set[Value]]:
    sets: dict[Part, set[Value]] = {}
    for name, values in claims.items():
        tick()
        if not (match := PART.fullmatch(name)):
            raise RejectedError(f"{name[:40]!r} names no part")
        sign, kind, numbers, length = match.groups("0")
        part = Part(kind, sign == "-", read_numbers(numbers.split()), int(length))
        sets[part] = made = set()
        for word in re.finditer(r"\S+", values):
            tick()
            made.add(read_value(word[0]))
    return sets


def verify(certificate: Any, tick: Tick = lambda: None) -> str:
    """The claim that the certificate proves, or RejectedError."""
    try:
        checker = Checker(certificate, tick)
    except (KeyError, TypeError, AttributeError):
        raise RejectedError("a field is missing, or of the wrong type") from None
    checker.check()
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
