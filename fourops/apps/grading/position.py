"""Positions: what is still there after some steps, and which of it a step takes."""

from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from typing import NamedTuple

from fourops.apps.grading.equations import is_lone_value
from fourops.models.expression import (
    DecimalNumber,
    Expression,
    Leaf,
    Operation,
    Step,
    Unary,
    leaf_for,
    leaves,
)
from fourops.models.puzzle import Hand, Number
from fourops.models.rules import Rules
from fourops.notation.parser import ForeignNumber, spelled_value, whole_number, with_fraction_apart
from fourops.notation.printer import Format, Join, line_of, show, show_value

_Places = tuple[int, ...]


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
    places: tuple[_Places, ...]
    """For each number of `work`, where the tiles that it takes were."""
    tile: Tile
    """The result."""
    after: Position

    @property
    def taken(self) -> _Places:
        return sum(self.places, ())

    def first_step(self) -> tuple[Expression, _Places] | None:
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
        self, node: Expression, places: tuple[_Places, ...]
    ) -> tuple[Expression, _Places] | None:
        if isinstance(node, Operation):
            cut = len(leaves(node.left))
            inner = self._first_step(node.left, places[:cut])
            inner = inner or self._first_step(node.right, places[cut:])
        elif isinstance(node, Unary):
            inner = self._first_step(node.operand, places)
        else:
            return (node, places[0]) if self._join(node, places[0]) else None
        return inner or (node, sum(places, ()))

    def _join(self, number: Leaf, places: _Places) -> Join | None:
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
    elif isinstance(node, Unary):
        yield from _single_steps(node.operand, joins)
        yield node
    elif (join := next(joins)) is not None:
        yield join


class Match(NamedTuple):
    work: Expression
    """With each tile as its face."""
    tree: Expression
    """With each tile as its tree."""
    places: tuple[_Places, ...]
    """For each number of `work`, where the tiles that it takes are."""

    @property
    def taken(self) -> _Places:
        return sum(self.places, ())


class Matcher:
    """Finds the tiles that the numbers of a step stand for. A 4 may be given, and a result too.

    Of tiles that are of one `kind_of`, it offers only one.
    """

    def __init__(
        self,
        position: Position,
        rules: Rules,
        kind_of: Callable[[Tile], Hashable],
        on_try: Callable[[], None],
        *,
        in_order: bool,
        is_literal: bool,
        only: _Places | None = None,
    ) -> None:
        """If `is_literal`, each leaf is one number and each `/` a division, unlike in text.

        `only` is the very tiles to take, in turn, where a player has picked them.
        """
        self._only = only
        self._tiles = tiles = position.tiles
        self._rules = rules
        self._kind_of = kind_of
        self._on_try = on_try
        self._in_order = in_order
        self._is_literal = is_literal
        self._results_first = sorted(
            range(len(tiles)), key=lambda place: (place != position.latest, tiles[place].is_given)
        )
        self.missing: tuple[Expression, _Places] = (0, ())
        """The last number that stood for nothing, and what had been taken before it."""

    def matches(self, node: Expression, taken: _Places = ()) -> Iterator[Match]:
        self._on_try()
        as_tiles = list(self._as_tiles(node, taken))
        is_found = bool(as_tiles)
        yield from as_tiles
        if isinstance(node, Leaf | ForeignNumber):
            for match in self._as_joined(node, taken):
                is_found = True
                yield match
            if not is_found:
                self.missing = node, taken
        elif isinstance(node, Unary):
            for work, tree, places in self.matches(node.operand, taken):
                yield Match(node._replace(operand=work), node._replace(operand=tree), places)
        else:
            if not self._is_literal and (apart := with_fraction_apart(node)):
                yield from self._as_operation(apart, taken, self._as_given_tiles)
            yield from self._as_operation(node, taken, self.matches)

    def _as_operation(
        self,
        node: Operation,
        taken: _Places,
        match_right: Callable[[Expression, _Places], Iterator[Match]],
    ) -> Iterator[Match]:
        for left in self.matches(node.left, taken):
            for right in match_right(node.right, taken + left.taken):
                yield Match(
                    Operation(node.operator, left.work, right.work),
                    Operation(node.operator, left.tree, right.tree),
                    left.places + right.places,
                )

    def _as_tiles(self, node: Expression, taken: _Places) -> Iterator[Match]:
        value: Fraction | int | None
        if isinstance(node, int | Fraction):
            value = node
        elif is_lone_value(node) and (isinstance(node, DecimalNumber) or not self._is_literal):
            value = spelled_value(node)
        else:
            return

        def is_written_so(tile: Tile) -> bool:
            if tile.is_given and type(tile.tree) is int:
                return whole_number(node) == tile.tree
            # An `8/2` is no 4, unless its step has called it that.
            return value == tile.value or node in tile.sides

        for place in self._offered(taken, is_written_so):
            tile = self._tiles[place]
            yield Match(tile.face, tile.tree, ((place,),))

    def _as_given_tiles(self, node: Expression, taken: _Places) -> Iterator[Match]:
        return (m for m in self._as_tiles(node, taken) if self._tiles[m.taken[0]].is_given)

    def _as_joined(self, node: Expression, taken: _Places) -> Iterator[Match]:
        if isinstance(node, DecimalNumber) and self._rules.decimal != "none":
            for places in self._spellings(node.whole + node.decimals, taken):
                yield Match(node, node, (places,))
        if self._rules.concat and (whole := whole_number(node)) is not None:
            for places in self._spellings(str(whole), taken):
                if len(places) > 1:
                    yield Match(whole, whole, (places,))

    def _spellings(self, digits: str, taken: _Places) -> Iterator[_Places]:
        """Tiles that are still written numbers, and side by side have these digits."""
        self._on_try()

        def begins_them(tile: Tile) -> bool:
            is_start = type(tile.tree) is int and digits.startswith(str(tile.tree))
            return is_start and (self._rules.concat or digits == str(tile.tree))

        for place in self._offered(taken, begins_them):
            if rest := digits.removeprefix(str(self._tiles[place].tree)):
                yield from ((place, *more) for more in self._spellings(rest, (*taken, place)))
            else:
                yield (place,)

    def _offered(self, taken: _Places, fits: Callable[[Tile], bool]) -> list[int]:
        tiles, places = self._tiles, self._results_first
        if self._only is not None:
            places = [place for place in places if (place,) == self._only[len(taken) :][:1]]
        if self._in_order:
            later = range(taken[-1] + 1 if taken else 0, len(tiles))
            reachable = later[:1] if taken and self._rules.use == "all" else later
            return [place for place in reachable if place in places and fits(tiles[place])]
        repeats = self._rules.use == "repeat"
        offered: dict[Hashable, int] = {}
        for place in places:
            tile = tiles[place]
            if (place not in taken or (repeats and tile.is_given)) and fits(tile):
                offered.setdefault(self._kind_of(tile), place)
        return list(offered.values())
