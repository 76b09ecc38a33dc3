"""The hands from a bag of cards, each of which is dealt at most as often as it is in the bag."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from math import comb

from fourops.models.puzzle import Hand

_Stock = tuple[tuple[int, int], ...]
"""The cards that may still be dealt, ascending, each with its copies."""


class Bag:
    """Its hands are counted and not listed, since a pack of cards has many millions."""

    def __init__(self, cards: tuple[int, ...], size: int, *, is_ordered: bool) -> None:
        self._stock = tuple(sorted(Counter(cards).items()))
        self._size = size
        self._is_ordered = is_ordered
        self.hand_count = self._count(self._stock, size)

    def hands(self) -> Iterator[Hand]:
        """In lexicographic order."""
        return self._hands(self._stock, self._size)

    def hand_at(self, position: int) -> Hand:
        stock, hand = self._stock, []
        for left in reversed(range(self._size)):
            for card, rest in self._draws(stock):
                if position < (starting_so := self._count(rest, left)):
                    hand.append(card)
                    stock = rest
                    break
                position -= starting_so
        return tuple(hand)

    def _hands(self, stock: _Stock, size: int) -> Iterator[Hand]:
        if size == 1:
            return ((card,) for card, _ in stock)
        return (
            (card, *others)
            for card, rest in self._draws(stock)
            if sum(copies for _, copies in rest) >= size - 1
            for others in self._hands(rest, size - 1)
        )

    def _draws(self, stock: _Stock) -> Iterator[tuple[int, _Stock]]:
        """Each next card, with what may follow it. Without an order, a hand ascends."""
        for at, (card, copies) in enumerate(stock):
            lower = stock[:at] if self._is_ordered else ()
            same = ((card, copies - 1),) if copies > 1 else ()
            yield card, lower + same + stock[at + 1 :]

    def _count(self, stock: _Stock, size: int) -> int:
        return _count_hands(tuple(sorted(copies for _, copies in stock)), size, self._is_ordered)


@lru_cache(maxsize=4096)
def _count_hands(copies_of_each: tuple[int, ...], size: int, is_ordered: bool) -> int:
    by_size = [1] + [0] * size
    for copies in copies_of_each:
        by_size = [
            sum(
                by_size[length - taken] * (comb(length, taken) if is_ordered else 1)
                for taken in range(min(copies, length) + 1)
            )
            for length in range(size + 1)
        ]
    return by_size[size]
