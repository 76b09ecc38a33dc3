"""The puzzles that a deck deals: counted, listed in order, or picked by position."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from math import comb
from typing import cast

from fourops.bulk.bag import Bag
from fourops.models.errors import InputError, quoted
from fourops.models.games import Game
from fourops.models.puzzle import MOST_NUMBERS, Hand, Puzzle
from fourops.notation.puzzle_text import Span, Target, read_range, read_target

Cards = Span | Sequence[int]

MOST_CARDS_LISTED = 200
_CARD = re.compile(r"-?[0-9]{1,20}")


class Deck:
    """Hands are multisets; in fixed order they are sequences."""

    def __init__(
        self,
        game: Game,
        cards: Cards | None = None,
        size: int | None = None,
        target: Target | None = None,
        targets: Span | None = None,
    ) -> None:
        self.rules = game.rules
        self.targets = _targets(game, target, targets)
        chosen_size = game.hand_size if size is None else size
        chosen_cards = game.cards if cards is None else _read_cards(cards)
        if not chosen_cards or chosen_size is None:
            raise InputError("there is no deck; give `game`, or `cards` with `size`")
        if not isinstance(chosen_size, int) or not 1 <= chosen_size <= MOST_NUMBERS:
            raise InputError(f"size cannot be {quoted(chosen_size)}; give 1 to {MOST_NUMBERS}")
        if not 0 <= chosen_cards[0] <= chosen_cards[-1] < 10**18:
            raise InputError("a card is out of range; give 0 to below 10^18")
        self.size = chosen_size
        self._cards = chosen_cards
        self._bag: Bag | None = None
        if isinstance(chosen_cards, tuple):
            if self.size > len(chosen_cards):
                raise InputError(
                    f"the deck has only {len(chosen_cards)} cards; "
                    "give a smaller `size`, or `cards`"
                )
            # A game's own numbers, such as komachi's digits, stay in their order.
            keeps_order = cards is None and game.numbers is not None
            is_ordered = self.rules.order == "fixed" and not keeps_order
            self._bag = Bag(chosen_cards, self.size, is_ordered=is_ordered)
            self.hand_count = self._bag.hand_count
        elif self.rules.order == "fixed":
            self.hand_count = len(chosen_cards) ** self.size
        else:
            self.hand_count = comb(len(chosen_cards) + self.size - 1, self.size)
        self.puzzle_count = self.hand_count * len(self.targets)

    def hands(self) -> Iterator[Hand]:
        if self._bag is not None:
            return self._bag.hands()
        assert isinstance(self._cards, range)
        return _hands_of(self._cards, self.size, ascending=self.rules.order != "fixed")

    def puzzle_at(self, position: int) -> Puzzle:
        """A different puzzle for each position below `puzzle_count`."""
        hand, target = divmod(position, len(self.targets))
        return Puzzle(self.hand_at(hand), read_target(self.targets[target]), self.rules)

    def hand_at(self, position: int) -> Hand:
        """A different hand for each position below `hand_count`."""
        if self._bag is not None:
            return self._bag.hand_at(position)
        cards, hand = self._cards, []
        for left in range(self.size, 0, -1):
            if self.rules.order == "fixed":
                position, rank = divmod(position, len(cards))
            else:
                # The combinatorial number system, for multisets.
                below = _hands_below(left)
                rank = bisect_right(range(len(cards)), position, key=below) - 1
                position -= below(rank)
            hand.append(cards[rank])
        return tuple(reversed(hand))


def _hands_of(cards: range, size: int, *, ascending: bool) -> Iterator[Hand]:
    """Not by `itertools`, which would first copy every card of a vast range."""
    if size == 1:
        return zip(cards)
    return (
        (card, *rest)
        for card in cards
        for rest in _hands_of(
            range(card, cards.stop) if ascending else cards, size - 1, ascending=ascending
        )
    )


@cache
def _hands_below(size: int) -> Callable[[int], int]:
    """For a rank, how many hands of this size have only lower cards."""
    return lru_cache(maxsize=1024)(lambda rank: comb(rank + size - 1, size))


def _targets(game: Game, target: Target | None, targets: Span | None) -> Sequence[Fraction | int]:
    if target is not None and targets is not None:
        raise InputError("`target` and `targets` exclude each other; give one")
    if targets is not None:
        return read_range("targets", targets)
    if target is None and game.targets is not None:
        return game.targets
    if target is None and game.target is None:
        raise InputError("there is no target; give `target`, `targets` or `game`")
    return [read_target(game.target if target is None else target)]


def _read_cards(cards: Cards) -> range | tuple[int, ...]:
    """A pair is a range, as it is wherever a range is taken."""
    if isinstance(cards, str) and "," in cards:
        listed: Sequence[object] = cards.replace(",", " ").split()
    elif isinstance(cards, tuple | list) and len(cards) > 2:
        listed = cards
    else:
        return read_range("cards", cast(Span, cards))
    if len(listed) > MOST_CARDS_LISTED:
        raise InputError(f"{len(listed):,} cards are too many; list at most {MOST_CARDS_LISTED}")
    for card in listed:
        if not _CARD.fullmatch(str(card)):
            raise InputError(f"a card cannot be {quoted(card)}; list whole numbers, as in 1,1,2,12")
    return tuple(sorted(int(str(card)) for card in listed))
