"""The order in which a deck's puzzles are dealt, and a quick way past those with no solution."""

import mmap
import random
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial

from fourops.bulk.deck import Deck
from fourops.frontend.reach import made_targets, settles_ranges_at_once, shares_work_among_hands
from fourops.frontend.task import Task
from fourops.models.errors import UnfinishedError
from fourops.models.puzzle import Puzzle, language_of
from fourops.runtime.executors import Placement, map_chunks
from fourops.search.engine import exhaustive_search_for
from fourops.search.hands import limits_choices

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
