"""The puzzles that a deck deals: counted, listed in order, or picked by position."""

import mmap
import random
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from fractions import Fraction
from functools import cache, lru_cache, partial
from math import comb
from typing import cast

from fourops.frontend.reach import made_targets, settles_ranges_at_once, shares_work_among_hands
from fourops.frontend.task import Task
from fourops.models.errors import InputError, UnfinishedError, quoted
from fourops.models.games import Game
from fourops.models.puzzle import Hand, Puzzle, language_of
from fourops.models.rules import MOST_NUMBERS
from fourops.notation.puzzle_text import Span, Target, read_range, read_target
from fourops.runtime.executors import Placement, map_chunks
from fourops.search.engine import exhaustive_search_for
from fourops.search.hands import limits_choices

_Stock = tuple[tuple[int, int], ...]
"""The cards that may still be dealt, ascending, each with its copies."""
Cards = Span | Sequence[int]

_MOST_CARDS_LISTED = 200
# The 000 of `1,000` is none.
_CARD = re.compile(r"-?(?!0[0-9]{2}$)[0-9]{1,20}")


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
            raise InputError("there is no deck; give `game`, or `cards` with `size`", field="game")
        if not isinstance(chosen_size, int) or not 1 <= chosen_size <= MOST_NUMBERS:
            raise InputError.about_value("size", chosen_size, f"give 1 to {MOST_NUMBERS}")
        if not 0 <= chosen_cards[0] <= chosen_cards[-1] < 10**18:
            raise InputError("a card is out of range; give 0 to below 10^18", field="cards")
        self.size = chosen_size
        self._cards = chosen_cards
        self._bag: _Bag | None = None
        if isinstance(chosen_cards, tuple):
            if self.size > len(chosen_cards):
                raise InputError(
                    f"the deck has only {len(chosen_cards)} cards; "
                    "give a smaller `size`, or `cards`",
                    field="size",
                )
            # A game's own numbers, such as komachi's digits, stay in their order.
            keeps_order = cards is None and game.numbers is not None
            is_ordered = self.rules.order == "fixed" and not keeps_order
            self._bag = _Bag(chosen_cards, self.size, is_ordered=is_ordered)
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


class _Bag:
    """Each card is dealt at most as often as it is here. A pack has too many hands to list."""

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
        raise InputError("`target` and `targets` exclude each other; give one", field="target")
    if targets is not None:
        return read_range("targets", targets)
    if target is None and game.targets is not None:
        return game.targets
    if target is None and game.target is None:
        raise InputError("there is no target; give `target`, `targets` or `game`", field="target")
    return [read_target(game.target if target is None else target)]


def _read_cards(cards: Cards) -> range | tuple[int, ...]:
    """A pair is a range, as it is wherever a range is taken."""
    if isinstance(cards, str) and "," in cards:
        listed: Sequence[object] = cards.replace(",", " ").split()
    elif isinstance(cards, tuple | list) and len(cards) > 2:
        listed = cards
    else:
        return read_range("cards", cast(Span, cards))
    if len(listed) > _MOST_CARDS_LISTED:
        raise InputError(
            f"{len(listed):,} cards are too many; list at most {_MOST_CARDS_LISTED}", field="cards"
        )
    for card in listed:
        if not _CARD.fullmatch(str(card)):
            raise InputError(
                f"a card cannot be {quoted(card)}; list whole numbers, as in 1,1,2,12",
                field="cards",
            )
    return tuple(sorted(int(str(card)) for card in listed))


# The order in which a deck's puzzles are dealt, and a quick way past those with no solution.

# Such a deck may take five bytes for each puzzle: four for the shuffle, and one for its verdict.
_MOST_PUZZLES_IN_ARRAYS = 1 << 25
# Settling all targets of this many hands costs about as much as solving one puzzle.
_HANDS_FOR_A_DEAL = 4
_FEWEST_TARGETS = 10
_HANDS_AT_ONCE = 5000
_MOST_PASSED_OVER = 1000


def shuffled(count: int, seed: int) -> Iterator[int]:
    """Each position once, in random order: a Fisher-Yates shuffle that stores only its swaps."""
    chance = random.Random(f"deal {seed}")
    # What stands at each place, less that place. Mapped memory is zero, and free until it is used.
    shifts: Counter[int] | memoryview = Counter()
    if count <= _MOST_PUZZLES_IN_ARRAYS:
        shifts = memoryview(mmap.mmap(-1, 4 * count)).cast("i")
    for last in range(count - 1, -1, -1):
        picked = chance.randrange(last + 1)
        position = picked + shifts[picked]
        shifts[picked] = last + shifts[last] - picked
        yield position


def deals(
    deck: Deck,
    positions: Iterator[int],
    count: int,
    wants_unsolvable: Callable[[], bool],
    task: Task,
    placement: Placement,
) -> Iterator[tuple[int, int]]:
    """Each position to solve, and how many unsolvable puzzles were passed over before it.

    `count` is the fewest that will be taken. Once enough are, the whole deck is settled at once.
    """
    can_settle = _can_settle(deck, task)
    for dealt, position in enumerate(positions, 1):
        yield position, 0
        is_worth_it = max(count, dealt) * _HANDS_FOR_A_DEAL >= deck.hand_count
        if can_settle and is_worth_it and not wants_unsolvable():
            break
    else:
        return
    may_be_solvable, passed_over = _settled(deck, task, placement), 0
    for position in positions:
        # Now and then one goes through, so that the caller can give up on a barren deck.
        if may_be_solvable[position] or passed_over == _MOST_PASSED_OVER:
            yield position, passed_over
            passed_over = 0
        else:
            passed_over += 1


def has_quick_verdicts(deck: Deck, task: Task) -> bool:
    """Whether the kernels settle a hand of this deck in less time than it takes to set up a run."""
    return (
        task.backend == "search"
        and not limits_choices(deck.rules)
        and shares_work_among_hands(deck.size, deck.rules)
    )


def is_refuted(puzzle: Puzzle, task: Task) -> bool:
    """For a deal of a deck that has quick verdicts."""
    with suppress(UnfinishedError, MemoryError):
        search = exhaustive_search_for(puzzle.numbers, language_of(puzzle.rules), task.new_budget())
        return search.first(puzzle.target) is None
    return False


def _can_settle(deck: Deck, task: Task) -> bool:
    return (
        isinstance(deck.targets, range)
        and len(deck.targets) >= _FEWEST_TARGETS
        and deck.puzzle_count <= _MOST_PUZZLES_IN_ARRAYS
        and settles_ranges_at_once(deck.size, deck.rules, deck.targets, task)
        and has_quick_verdicts(deck, task)
    )


def _settled(deck: Deck, task: Task, placement: Placement) -> bytearray:
    """A byte for each position, which is 0 if its puzzle has no solution."""
    flags = bytearray()
    settle, hands = partial(_flags_of, deck, task), range(deck.hand_count)
    with closing(map_chunks(settle, hands, placement, _HANDS_AT_ONCE)) as chunks:
        for chunk in chunks:
            flags += chunk
    return flags


def _flags_of(deck: Deck, task: Task, positions: list[int]) -> bytes:
    assert isinstance(deck.targets, range)
    unknown = b"\1" * len(deck.targets)
    made = made_targets(list(map(deck.hand_at, positions)), deck.targets, deck.rules, task)
    return b"".join(flags or unknown for flags in made)
