"""The trees that a parsed one may stand for: `(1/2)` is a division, or else one given number."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from math import gcd

from fourops.models.arithmetic import evaluate
from fourops.models.expression import DecimalNumber, Expression, Negation, Operation, Unary
from fourops.models.legality import violation
from fourops.models.puzzle import Hand, Puzzle, is_plain
from fourops.models.rules import Rules
from fourops.notation.parser import parse_expression
from fourops.notation.printing import show

# Only an answer with ten fractions that could each be either has more.
_MOST_READINGS = 1000


def readings(tree: Expression, puzzle: Puzzle) -> Iterator[Expression]:
    """The likeliest first. There is always one, and all have the same value."""
    tiles = tuple(number for number in puzzle.numbers if not is_plain(number))
    return islice((reading for reading, _ in _read(tree, tiles, puzzle.rules)), _MOST_READINGS)


def read_solution(text: str, puzzle: Puzzle) -> Expression:
    """The tree of an expression that fourops has printed, whether or not the rules allow it."""

    def merit(reading: Expression) -> tuple[bool, bool]:
        fault = violation(reading, puzzle)
        # Only its brackets tell `(1/2)+1/2` from `1/2+(1/2)`.
        printed = show(reading), show(reading, "unicode"), show(reading, "latex")
        return fault is None or fault.reason == "wrong_value", text in printed

    return max(readings(parse_expression(text), puzzle), key=merit)


def spelled_value(node: Expression) -> Fraction | None:
    """Its value, if it is written as one number in lowest terms: `24`, `-7/2`, `3.5`."""
    body = node.operand if isinstance(node, Negation) else node
    if type(body) is Operation and body.operator == "/":
        _, top, bottom = body
        if body is node and isinstance(top, Negation):
            top = top.operand
        is_one = type(top) is int and type(bottom) is int and bottom > 1 and gcd(top, bottom) == 1
    else:
        is_one = isinstance(body, int | DecimalNumber)
    return evaluate(node) if is_one else None


def with_fraction_apart(node: Expression) -> Operation | None:
    """`12*1/2` as `12*(1/2)`, which has the same value."""
    if type(node) is Operation and node.operator == "/":
        product = node.left
        if type(product) is Operation and product.operator == "*":
            return Operation("*", product.left, Operation("/", product.right, node.right))
    return None


def whole_number(node: Expression) -> int | None:
    """The 4 in `4`, or in `4.0`, which is how a program may print it."""
    if isinstance(node, DecimalNumber) and not node.repeats and not node.decimals.strip("0"):
        return int(node.whole or 0)
    return node if isinstance(node, int) else None


def _read(node: Expression, tiles: Hand, rules: Rules) -> Iterator[tuple[Expression, Hand]]:
    """Each reading, with the given numbers that are negative or fractions and still unused."""
    yield from _as_tile(node, tiles, rules)
    if isinstance(node, Operation):
        if apart := with_fraction_apart(node):
            for tile, between in _as_tile(apart.right, tiles, rules):
                for left, rest in _read(apart.left, between, rules):
                    yield Operation("*", left, tile), rest
        for left, between in _read(node.left, tiles, rules):
            for right, rest in _read(node.right, between, rules):
                yield node._replace(left=left, right=right), rest
    elif isinstance(node, Negation | Unary):
        for operand, rest in _read(node.operand, tiles, rules):
            yield node._replace(operand=operand), rest
    elif isinstance(node, DecimalNumber) and (whole := whole_number(node)) is not None:
        if rules.decimal != "none":
            yield node, tiles
        yield whole, tiles
    else:
        yield node, tiles


def _as_tile(node: Expression, tiles: Hand, rules: Rules) -> Iterator[tuple[Fraction, Hand]]:
    if tiles and (value := spelled_value(node)) is not None and value in tiles:
        at = tiles.index(value)
        yield value, tiles if rules.use == "repeat" else tiles[:at] + tiles[at + 1 :]
