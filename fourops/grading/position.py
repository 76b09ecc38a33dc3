"""Positions: what is still there after some steps."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from fourops.models.expression import (
    DecimalNumber,
    Expression,
    Leaf,
    Negation,
    Operation,
    Step,
    Unary,
    leaf_for,
    leaves,
)
from fourops.models.puzzle import Hand, Number
from fourops.notation.printing import Format, show, show_value
from fourops.teaching.working import Join, line_of


class Tile(NamedTuple):
    """A given number, or a result that no step has taken."""

    value: Fraction
    tree: Expression
    """In given numbers only, and written as the rules allow."""
    is_given: bool = False
    sides: tuple[Expression, ...] = ()
    """How its step wrote it."""

    @property
    def number(self) -> Number:
        return self.value.numerator if self.value.denominator == 1 else self.value

    @property
    def face(self) -> Leaf:
        """The one number that stands for it in a later step."""
        return self.tree if isinstance(self.tree, Leaf) else leaf_for(self.number)


class Position(NamedTuple):
    tiles: tuple[Tile, ...]
    """In a row. Where numbers repeat, the given ones never leave it."""
    latest: int | None = None
    """The place in the row of the last step's result."""

    @property
    def left(self) -> Hand:
        return tuple(tile.number for tile in self.tiles)


def start_of(numbers: Hand) -> Position:
    return Position(tuple(Tile(Fraction(number), leaf_for(number), True) for number in numbers))


class Move(NamedTuple):
    """One reading of a step that is allowed."""

    before: Position
    work: Expression
    """The step, with each tile as its face."""
    places: tuple[tuple[int, ...], ...]
    """For each number of `work`, where the tiles that it takes were."""
    tile: Tile
    """The result."""
    after: Position

    @property
    def taken(self) -> tuple[int, ...]:
        return sum(self.places, ())

    def first_step(self) -> tuple[Expression, tuple[int, ...]] | None:
        """The first of its `single_steps`, and the places of the tiles which that takes."""
        return self._first_step(self.work, self.places)

    def line(self, format: Format = "ascii") -> str:
        """As a line of working, with its result."""
        single_steps = list(self.single_steps())
        if len(single_steps) == 1:
            return line_of(single_steps[0], format)
        work = show(self.work, format)
        return f"{work} = {show_value(self.tile.value, format)}" if single_steps else work

    def single_steps(self) -> Iterator[Step | Join]:
        """Each join and each use of an operator, after those that it takes."""
        joins = map(self._join, leaves(self.work), self.places)
        return _single_steps(self.work, joins)

    def _first_step(
        self, node: Expression, places: tuple[tuple[int, ...], ...]
    ) -> tuple[Expression, tuple[int, ...]] | None:
        if isinstance(node, Operation):
            cut = len(leaves(node.left))
            inner = self._first_step(node.left, places[:cut])
            inner = inner or self._first_step(node.right, places[cut:])
        elif isinstance(node, Negation | Unary):
            inner = self._first_step(node.operand, places)
        else:
            return (node, places[0]) if self._join(node, places[0]) else None
        return inner or (node, sum(places, ()))

    def _join(self, number: Leaf, places: tuple[int, ...]) -> Join | None:
        pieces = tuple(self.before.tiles[place].face for place in places)
        if isinstance(number, int | DecimalNumber) and pieces != (number,):
            return Join(pieces, number)
        return None


Readings = tuple[Move, ...]
"""The ways in which one step is allowed, the best first."""


def _single_steps(node: Expression, joins: Iterator[Join | None]) -> Iterator[Step | Join]:
    if isinstance(node, Operation):
        yield from _single_steps(node.left, joins)
        yield from _single_steps(node.right, joins)
        yield node
    elif isinstance(node, Negation | Unary):
        yield from _single_steps(node.operand, joins)
        yield node
    elif (join := next(joins)) is not None:
        yield join
