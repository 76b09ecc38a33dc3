"""How the rules let a hand be cut into parts. All that the search knows of order and brackets."""

from collections.abc import Container, Iterable, Iterator
from enum import Enum
from itertools import combinations, permutations
from math import factorial
from typing import NamedTuple

from fourops.models.expression import Expression, Negation
from fourops.models.joining import join, spells
from fourops.models.puzzle import Hand
from fourops.models.rules import Rules
from fourops.search.arithmetic import Value, Way


class Kind(Enum):
    """What a part may be written as. The value is how fast its table grows with each number."""

    BRACKETED = 3.3
    LINE = 5
    TERM = 3
    NUMBER = 1


class Part:
    """Some of the numbers, all used, and what is known of the values that they make."""

    __slots__ = ("guess", "kind", "known", "leads", "numbers", "sieve", "spent", "splits", "table")

    def __init__(self, numbers: Hand, kind: Kind, leads: bool, guess: float) -> None:
        self.numbers = numbers
        self.kind = kind
        self.leads = leads
        """Whether it holds the first number written, and that may be negated."""
        self.guess = guess
        """Roughly how many values it makes."""
        self.splits: list[Split] | None = None
        self.table: dict[Value, bool] | None = None
        self.sieve: Container[object] | None = None
        self.known: dict[Value, bool] = {}
        self.spent = 0


class Split(NamedTuple):
    small: Part
    large: Part
    ways: tuple[Way, ...]
    """Each is read as `small way large`."""
    mirrored: bool
    """Whether `+` and `*` also stand for their reverses."""


def sub_hands(numbers: Hand, rules: Rules) -> Iterator[Hand]:
    """Each choice of numbers that the rules allow, once, the fewest first."""
    hand = numbers if rules.order == "fixed" else tuple(sorted(numbers))
    return choices(hand, range(1 if rules.use == "any" else len(hand), len(hand) + 1))


def choices(hand: Hand, sizes: Iterable[int]) -> Iterator[Hand]:
    """The distinct sub-hands of each size in turn."""
    return (chosen for size in sizes for chosen in dict.fromkeys(combinations(hand, size)))


def halvings(hand: Hand, sizes: Iterable[int] | None = None) -> Iterator[tuple[Hand, Hand]]:
    """Each way to cut a sorted hand in two, the smaller side first and of one of these sizes."""
    for small in choices(hand, range(1, len(hand) // 2 + 1) if sizes is None else sizes):
        large = without(hand, small)
        if len(small) < len(large) or small <= large:
            yield small, large


def without(hand: Hand, taken: Hand) -> Hand:
    rest = list(hand)
    for number in taken:
        rest.remove(number)
    return tuple(rest)


class Grammar:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.parts: dict[tuple[Hand, Kind, bool], Part] = {}
        self._fixed = rules.order == "fixed"
        self._negates = rules.negation and rules.steps != "positive"
        self._both_ways = tuple(
            way for way in ("+", "-", "r-", "*", "/", "r/") if way[-1] in rules.ops
        )

    def whole(self, numbers: Hand) -> Part:
        """The part that is a complete expression over these numbers."""
        kind = Kind.BRACKETED if self.rules.brackets else Kind.LINE
        return self._part(numbers, kind, self._negates)

    def splits(self, part: Part) -> list[Split]:
        """Every last step of the part, the cheapest to try first."""
        if part.splits is None:
            if part.kind is Kind.BRACKETED and not self._fixed and not part.leads:
                part.splits = list(self._unordered_splits(part.numbers))
            else:
                splits = self._ordered_splits(part)
                part.splits = sorted(splits, key=lambda split: split.small.guess)
        return part.splits

    def leaves(self, part: Part) -> Iterator[int]:
        """The values that the part has as one written number, with or without a minus."""
        numbers = part.numbers
        if len(numbers) > 1 and not self.rules.concat:
            return
        for order in (numbers,) if self._fixed else permutations(numbers):
            number = join(order)
            if number is not None:
                yield number
                if part.leads and self.rules.allows_step(-number):
                    yield -number

    def leaves_worth(self, part: Part, value: int) -> list[Expression]:
        """The ways to write `value` with no operator. Both `0` and `-0` may do."""
        number = abs(value)
        if len(part.numbers) == 1:
            spelled = number == part.numbers[0]
        else:
            spelled = (
                self.rules.concat
                and len(str(number)) == len("".join(map(str, part.numbers)))
                and spells(part.numbers, [number], self.rules, in_order=self._fixed)
            )
        if not spelled:
            return []
        found: list[Expression] = [number] if value >= 0 else []
        if value <= 0 and part.leads and self.rules.allows_step(value):
            found.append(Negation(number))
        return found

    def _part(self, numbers: Hand, kind: Kind, leads: bool) -> Part:
        if len(numbers) == 1:
            kind = Kind.NUMBER
        part = self.parts.get((numbers, kind, leads))
        if part is None:
            if not self._fixed:
                guess = kind.value ** (len(numbers) - 1) * factorial(len(numbers))
            else:
                guess = (7 if kind is Kind.BRACKETED else kind.value) ** (len(numbers) - 1)
            part = self.parts[numbers, kind, leads] = Part(numbers, kind, leads, guess)
        return part

    def _unordered_splits(self, numbers: Hand) -> Iterator[Split]:
        for small, large in halvings(numbers):
            yield Split(
                self._part(small, Kind.BRACKETED, False),
                self._part(large, Kind.BRACKETED, False),
                self._both_ways if small != large else tuple(self.rules.ops),
                mirrored=small != large,
            )

    def _ordered_splits(self, part: Part) -> Iterator[Split]:
        for left_kind, operators, right_kind in _PRODUCTIONS[part.kind]:
            ways = tuple(operator for operator in operators if operator in self.rules.ops)
            reversed_ways = tuple("r" + way for way in ways)
            for left_numbers, right_numbers in self._cuts(part.numbers) if ways else ():
                if right_kind is Kind.NUMBER and len(right_numbers) > 1 and not self.rules.concat:
                    continue
                left = self._part(left_numbers, left_kind, part.leads)
                right = self._part(right_numbers, right_kind, False)
                if left.guess < right.guess:
                    yield Split(left, right, ways, mirrored=False)
                else:
                    yield Split(right, left, reversed_ways, mirrored=False)

    def _cuts(self, numbers: Hand) -> Iterator[tuple[Hand, Hand]]:
        for size in range(1, len(numbers)):
            if self._fixed:
                yield numbers[:size], numbers[size:]
            else:
                for left in choices(numbers, [size]):
                    yield left, without(numbers, left)


_PRODUCTIONS = {
    Kind.BRACKETED: [(Kind.BRACKETED, "+-*/", Kind.BRACKETED)],
    Kind.LINE: [(Kind.LINE, "+-", Kind.TERM), (Kind.TERM, "*/", Kind.NUMBER)],
    Kind.TERM: [(Kind.TERM, "*/", Kind.NUMBER)],
    Kind.NUMBER: [],
}
