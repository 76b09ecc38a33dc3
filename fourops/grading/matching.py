"""Finds the tiles that the numbers of a step stand for. A 4 may be given, and a result too."""

from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from typing import NamedTuple

from fourops.grading.position import Position, Tile
from fourops.grading.values import is_lone_value
from fourops.models.expression import DecimalNumber, Expression, Leaf, Negation, Operation, Unary
from fourops.models.rules import Rules
from fourops.notation.parser import ForeignNumber
from fourops.notation.readings import spelled_value, whole_number, with_fraction_apart

_Places = tuple[int, ...]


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
    """For one position. Of tiles that are of one `kind_of`, it offers only one."""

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
        elif isinstance(node, Negation | Unary):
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
            if type(tile.tree) is not int:
                return False
            return (
                digits.startswith(str(tile.tree))
                if self._rules.concat
                else digits == str(tile.tree)
            )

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
