"""Checks a fourops certificate: a proof that an arithmetic puzzle has no solution.

    python checker.py CERTIFICATE

This file needs only the standard library, so it can be copied out and read alone.

A *part* is some of the numbers, all used, written as a certain kind of expression. For each part
that it mentions, a certificate makes one of two claims:

    makes    every value that the part can make is in this set
    avoids   the part can make no value in this set

An expression is either one written number (`leaves`) or an operator between two smaller parts
(`splits`). Each claim is checked against those two cases alone, assuming the claims about smaller
parts. By induction on the count of numbers, all of them hold. Then the target must be ruled out
for every choice of numbers that the rules allow.
"""

import gzip
import json
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from itertools import combinations, permutations
from math import gcd
from typing import Any, NamedTuple

FORMAT = "fourops-certificate"
VERSION = 1
LARGEST_FILE = 128 << 20

RULE_VALUES: dict[str, tuple[object, ...]] = {
    "use": ("all", "any"),
    "order": ("any", "fixed"),
    "steps": ("rational", "integer", "nonnegative", "positive"),
    "ops": tuple("".join(ops) for size in (1, 2, 3, 4) for ops in combinations("+-*/", size)),
    "brackets": (True, False),
    "concat": (True, False),
    "negation": (True, False),
}
# What each kind may be: (the left kind, operators, the right kind). "any" may have brackets.
GRAMMAR = {
    "any": [("any", "+-*/", "any")],
    "line": [("line", "+-", "term"), ("term", "*/", "number")],
    "term": [("term", "*/", "number")],
    "number": [],
}

Value = tuple[int, int]  # A fraction in lowest terms, with a positive denominator.
ZERO = (0, 1)


class RejectedError(Exception):
    """The file does not prove what it claims."""


class Part(NamedTuple):
    kind: str
    minus: bool  # Whether its first number may be negated.
    numbers: tuple[int, ...]  # Sorted, unless the order is fixed.

    def __str__(self) -> str:
        return f"{'-' * self.minus}{self.kind} {' '.join(map(str, self.numbers))}"


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise RejectedError(complaint)


def fraction(top: int, bottom: int) -> Value | None:
    if bottom == 0:
        return None
    common = gcd(top, bottom) if bottom > 0 else -gcd(top, bottom)
    return top // common, bottom // common


def apply(operator: str, left: Value, right: Value) -> Value | None:
    (a, b), (c, d) = left, right
    if operator == "+":
        return fraction(a * d + c * b, b * d)
    if operator == "-":
        return fraction(a * d - c * b, b * d)
    return fraction(a * c, b * d) if operator == "*" else fraction(a * d, b * c)


def other_operand(operator: str, known: Value, known_is_left: bool, result: Value) -> Value | None:
    """The only operand that could give `result` beside `known`, which is not a 0 in * or /."""
    if operator in "+*":
        return apply("-" if operator == "+" else "/", result, known)
    if known_is_left:
        return apply(operator, known, result)
    return apply("+" if operator == "-" else "*", result, known)


class Checker:
    def __init__(self, certificate: Any, tick: Callable[[], None]) -> None:
        require(type(certificate) is dict and certificate.get("format") == FORMAT, "no certificate")
        version = certificate.get("version")
        require(version == VERSION, f"its format version is {version!r:.20}, not {VERSION}")
        self.tick = tick
        self.rules = rules = certificate["rules"]
        require(rules.keys() == RULE_VALUES.keys(), "it lacks a rule, or has an unknown one")
        require(all(rules[name] in RULE_VALUES[name] for name in rules), "a rule is invalid")
        self.numbers = numbers = tuple(certificate["numbers"])
        require(all(type(n) is int and 0 <= n < 10**18 for n in numbers), "a number is invalid")
        is_line = rules["order"] == "fixed" and not rules["brackets"]
        require(1 <= len(numbers) <= (20 if is_line else 12), "too many numbers, or none")
        self.target = read_value(certificate["target"])
        self.makes = read_claims(certificate["makes"], tick)
        self.avoids = read_claims(certificate["avoids"], tick)
        parts = [*self.makes, *self.avoids]
        require(all(len(part.numbers) <= len(numbers) for part in parts), "a part is too long")

    def is_step(self, value: Value) -> bool:
        """Whether an operator may give this value."""
        top, bottom = value
        steps = self.rules["steps"]
        if steps == "rational":
            return True
        return bottom == 1 and (steps == "integer" or top >= (1 if steps == "positive" else 0))

    def part(self, kind: str, minus: bool, numbers: tuple[int, ...]) -> Part:
        return Part(kind if len(numbers) > 1 else "number", minus, numbers)

    def leaves(self, part: Part) -> Iterator[Value]:
        """The part written as one number: a given one, or several joined."""
        if len(part.numbers) == 1 or self.rules["concat"]:
            fixed = self.rules["order"] == "fixed"
            for order in [part.numbers] if fixed else permutations(part.numbers):
                self.tick()
                if len(order) == 1 or order[0] != 0:
                    number = int("".join(map(str, order)))
                    yield number, 1
                    if part.minus and self.is_step((-number, 1)):
                        yield -number, 1

    def splits(self, part: Part) -> Iterator[tuple[Part, str, Part]]:
        """Every (left, operator, right) that the part may be written as."""
        numbers, places = part.numbers, range(len(part.numbers))
        cuts = set()
        for size in places[1:]:
            fixed = self.rules["order"] == "fixed"
            for taken in [tuple(range(size))] if fixed else combinations(places, size):
                rest = tuple(numbers[place] for place in places if place not in taken)
                cuts.add((tuple(numbers[place] for place in taken), rest))
        for left_kind, operators, right_kind in GRAMMAR[part.kind]:
            for left_numbers, right_numbers in cuts:
                if right_kind == "number" and len(right_numbers) > 1 and not self.rules["concat"]:
                    continue
                left = self.part(left_kind, part.minus, left_numbers)
                right = self.part(right_kind, False, right_numbers)
                yield from ((left, op, right) for op in operators if op in self.rules["ops"])

    def rules_out(self, part: Part, value: Value) -> bool:
        """Whether the claims say that the part cannot make the value."""
        if value != ZERO and not self.is_step(value):
            return True  # Neither a step nor a written number, which is whole and not negative.
        if part in self.makes:
            return value not in self.makes[part]
        return value in self.avoids.get(part, ())

    def check_makes(self, part: Part, values: set[Value]) -> None:
        complaint = f"the set for '{part}' lacks a value that it makes"
        require(all(leaf in values for leaf in self.leaves(part)), complaint)
        for left, operator, right in self.splits(part):
            require(left in self.makes and right in self.makes, f"a set under '{part}' is missing")
            for a in self.makes[left]:
                for b in self.makes[right]:
                    self.tick()
                    value = apply(operator, a, b)
                    require(value is None or value in values or not self.is_step(value), complaint)

    def check_avoids(self, part: Part, values: set[Value]) -> None:
        complaint = f"it does not show that '{part}' avoids its values"
        require(values.isdisjoint(self.leaves(part)), complaint)
        results = [value for value in values if self.is_step(value)]
        for left, operator, right in self.splits(part) if results else ():
            listed = [side for side in (left, right) if side in self.makes]
            require(listed, f"a set under '{part}' is missing")
            is_left = min(listed, key=lambda side: len(self.makes[side])) == left
            known_side, other = (left, right) if is_left else (right, left)
            for known in self.makes[known_side]:
                self.tick()
                if known == ZERO and operator in "*/":
                    # x/0 is nothing. 0*x and 0/x are 0, so then there must be no such x.
                    if ZERO in results and (operator == "*" or is_left):
                        harmless = set() if operator == "*" else {ZERO}
                        require(other in self.makes and self.makes[other] <= harmless, complaint)
                    continue
                for result in results:
                    needed = other_operand(operator, known, is_left, result)
                    require(needed is None or self.rules_out(other, needed), complaint)

    def check(self) -> None:
        for part, values in self.makes.items():
            self.check_makes(part, values)
        for part, values in self.avoids.items():
            self.check_avoids(part, values)
        rules = self.rules
        hand = self.numbers if rules["order"] == "fixed" else tuple(sorted(self.numbers))
        minus = rules["negation"] and rules["steps"] != "positive"
        for size in range(1 if rules["use"] == "any" else len(hand), len(hand) + 1):
            for numbers in combinations(hand, size):
                self.tick()
                whole = self.part("any" if rules["brackets"] else "line", bool(minus), numbers)
                require(self.rules_out(whole, self.target), f"'{whole}' may make the target")

    def claim(self) -> str:
        top, bottom = self.target
        rules = ", ".join(f"{name} {self.rules[name]}".lower() for name in RULE_VALUES)
        target = str(top) if bottom == 1 else f"{top}/{bottom}"
        return f"no expression over {' '.join(map(str, self.numbers))} makes {target} ({rules})"


def read_value(text: str) -> Value:
    match = re.fullmatch(r"(-?[0-9]{1,1000})(?:/([1-9][0-9]{0,999}))?", text)
    if not match or not (value := fraction(int(match[1]), int(match[2] or 1))):
        raise RejectedError(f"{text[:40]!r} is not a fraction")
    return value


def read_claims(claims: dict[str, str], tick: Callable[[], None]) -> dict[Part, set[Value]]:
    sets: dict[Part, set[Value]] = {}
    for name, values in claims.items():
        match = re.fullmatch(r"(-?)(any|line|term|number)((?: [0-9]{1,18}){1,20})", name)
        if not match:
            raise RejectedError(f"{name[:40]!r} names no part")
        part = Part(match[2], bool(match[1]), tuple(map(int, match[3].split())))
        sets[part] = set()
        for text in values.split():
            tick()
            sets[part].add(read_value(text))
    return sets


def verify(certificate: Any, tick: Callable[[], None] = lambda: None) -> str:
    """The claim that the certificate proves, or RejectedError. `tick` may raise to stop early."""
    try:
        checker = Checker(certificate, tick)
    except (KeyError, TypeError, AttributeError):
        raise RejectedError("a field is missing, or of the wrong type") from None
    checker.check()
    return checker.claim()


def load(path: str) -> Any:
    """The file's JSON. OSError if it cannot be opened."""
    try:
        with (gzip.open if path.lower().endswith(".gz") else open)(path, "rb") as file:
            data = file.read(LARGEST_FILE + 1)
        require(len(data) <= LARGEST_FILE, f"it is larger than {LARGEST_FILE >> 20} MiB")
        return json.loads(data)
    except (ValueError, EOFError, RecursionError, gzip.BadGzipFile, zlib.error):
        raise RejectedError("it is cut off, or is not JSON (gzip if named .gz)") from None


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print("usage: python checker.py CERTIFICATE", file=sys.stderr)
        return 2
    try:
        print("verified:", verify(load(arguments[0])))
    except RejectedError as error:
        print("rejected:", error)
        return 1
    except OSError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
