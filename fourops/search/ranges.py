"""Many values at once: all that a hand makes, a range of targets, and the first that is missing.

A sieve shows that most low targets are made. It never shows that one is not, so each of its holes
is asked about in turn.
"""

import heapq
import math
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain, groupby, islice, starmap
from operator import itemgetter
from typing import TYPE_CHECKING

from fourops.models.errors import SolverError, UnfinishedError
from fourops.models.puzzle import Hand, Language, Puzzle, language_of
from fourops.models.recheck import violation
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget
from fourops.search.arithmetic import Pair
from fourops.search.bounds import largest_whole_value
from fourops.search.engine import Search, exhaustive_search_for, kernels_take
from fourops.search.grammar import count_splits, estimate_for
from fourops.search.plain import ExhaustiveSearch, Found

if TYPE_CHECKING:
    from fourops.search.large_hands import LargeHand

# Tabulating a hand is worth it when its estimated size is below this much for each target.
_ENTRIES_PER_QUESTION = 2000
# The estimates are for fractions. A large hand has about this many times fewer whole values.
_FRACTIONS_PER_WHOLE_VALUE = 100
_MOST_TARGETS_FLAGGED = 5_000_000
# That of 1 to 11 is below the first. Past it, a range is left to the sieve.
_LARGEST_DENSE_VALUE_FOR_A_RANGE = 1 << 27
_LARGEST_DENSE_VALUE = 1 << 30
_FLAGS_AT_ONCE = 1 << 20
_MOST_BYTES_SHARED = 100 << 20

# A small hand answers at once, and often misses a value before a sieve would repay its memory.
_QUESTIONS_BEFORE_A_SMALL_HANDS_SIEVE = 200
# Questions get harder as the targets rise, so the first ones cost less than a sieve does.
_SIEVE_MARGIN = 10
_END_OF_A_SIEVE_BY_TABLES = 5_000_000
_END_OF_A_SIEVE_BY_BITMAPS = 1 << 28
_SHORTEST_SIEVE = 1 << 18
# One more number takes the first missing value up to about this many times as far.
_GROWTH_FOR_A_NUMBER = 10
_SPLITS_WORTH_A_GUESS = 50_000
_HOLES_IN_A_CHECKPOINT = 1000

_SORTED_AT_ONCE = 100_000
_UNPACKED_AT_ONCE = 500

_Keyed = tuple[float, int, int]
"""A value as a float, with its numerator and denominator."""


class Ranges:
    """The values of one search's hand.

    >>> ranges = Ranges(Search((1, 2, 3), Rules(use="any"), Budget()))
    >>> list(map(int, ranges.values(range(7, 20)))), ranges.first_missing()
    ([7, 8, 9], 10)
    """

    def __init__(self, search: Search) -> None:
        self._search = search
        self._hand, self._rules, self._budget = search.hand, search.rules, search.budget
        self._narrower = None if search.narrower is None else Ranges(search.narrower)
        self._has_bitmaps = (
            kernels_take(search.language) and not search.is_small and search.can_be_searched()
        )
        self._questions = 0
        """Those that have been asked beyond the sieve."""
        self._sieve = b""
        """A byte for each whole number from 0, which is 1 if it is known to be made."""
        self._is_sieve_whole_truth = False
        self.made_below = 1
        """How far `first_missing` has come."""

    def values(self, targets: range | None) -> Iterator[Fraction]:
        """Every value made, or every one among the targets, in ascending order."""
        if (limit := self._dense_limit(targets)) is not None:
            return self._dense_values(limit, targets)
        if targets is not None and not self._is_worth_tabulating(targets):
            return (Fraction(each) for each in targets if self._makes(each, targets.stop))
        tables = self._search.whole_hand()
        if targets is not None and fits_flags(targets):
            return self._flagged(tables.made_targets(targets), targets.start)
        pairs = iter(tables.values(only_whole=targets is not None))
        if targets is not None:
            pairs = ((n, d) for n, d in pairs if not n % d and n // d in targets)
        return _ascending(pairs, self._budget)

    def first_missing(self, start: int = 1, stop: float = math.inf) -> int:
        """The least whole number from `start` that is not made, or else `stop`."""
        self.made_below = start
        self._take_up_checkpoint()
        while True:
            hole = self._sieve.find(0, self.made_below)
            target = max(self.made_below, len(self._sieve)) if hole < 0 else hole
            if target >= stop:
                return int(stop)
            self._advance_to(target)
            if not self._makes(target, stop):
                return target
            self.made_below = target + 1

    def _makes(self, target: int, stop: float) -> bool:
        """For one of many targets in a row, of which most are likely to be made."""
        self._budget.check()
        if self._narrower is not None and self._narrower._makes(target, stop):
            return True
        if target >= len(self._sieve):
            self._sieve_if_worth_it(target, stop)
        if not 0 <= target < len(self._sieve):
            return self._is_solution(target, self._search.ask(target))
        if self._sieve[target] or self._is_sieve_whole_truth:
            return bool(self._sieve[target])
        if self._has_bitmaps and not self._search.shares_tables:
            solution = self._large_hand.solution(target)
            return solution is not None and self._is_solution(target, (solution, 0))
        return self._is_solution(target, self._search.ask(target))

    def _is_solution(self, target: int, found: Found | None) -> bool:
        """Nobody is shown this solution, but a verdict rests on it, so it is re-checked."""
        puzzle = Puzzle(self._hand, Fraction(target), self._rules)
        if found is not None and violation(found[0], puzzle) is not None:
            raise SolverError(f"search gave a wrong solution for {puzzle.in_words()}")
        return found is not None

    def _take_up_checkpoint(self) -> None:
        """Its holes stand in for the sieve that found them."""
        checkpoint = self._budget.sharing.checkpoint
        if checkpoint is not None and (holes := checkpoint.done.get("holes")):
            self.made_below = holes[0]
            if len(holes) > 1:
                sieve = bytearray(b"\1") * (holes[-1] + 1)
                for hole in holes:
                    sieve[hole] = 0
                self._sieve = bytes(sieve)

    def _advance_to(self, target: int) -> None:
        """Every target before the last hole that is noted is made, unless it is one of them."""
        self.made_below = target
        if (checkpoint := self._budget.sharing.checkpoint) is not None:
            holes = [target]
            while len(holes) < _HOLES_IN_A_CHECKPOINT:
                if (hole := self._sieve.find(0, holes[-1] + 1)) < 0:
                    break
                holes.append(hole)
            if checkpoint.done.get("holes", holes)[0] != target:
                # The rest is about an earlier target, which has been made.
                checkpoint.done.clear()
            checkpoint.note("holes", holes)

    def _sieve_if_worth_it(self, target: int, stop: float) -> None:
        end = _END_OF_A_SIEVE_BY_BITMAPS if self._has_bitmaps else _END_OF_A_SIEVE_BY_TABLES
        self._questions += 1
        # Past the end of a large hand's sieve, one question may take longer than a longer sieve.
        worth = 0 if self._has_bitmaps and self._sieve else self._questions_worth_a_sieve
        if self._questions < worth or stop - target < _SIEVE_MARGIN * worth or target >= end:
            return
        if self._has_bitmaps:
            guess = max(3 * target, self._likely_end)
            self._sieve = self._large_hand.sieve(int(min(guess, stop, end)))
        else:
            # Whole positive steps have far smaller tables, and still make nearly all low targets.
            magnitude = min(self._rules.magnitude, len(str(end)))
            rules = replace(self._rules, steps="positive", magnitude=magnitude)
            language = language_of(rules, self._hand)
            with closing(exhaustive_search_for(self._hand, language, self._budget)) as search:
                self._sieve = b"\0" + search.made_targets(range(1, end))
        self._questions, self._is_sieve_whole_truth = 0, False

    @cached_property
    def _questions_worth_a_sieve(self) -> int:
        """A rule of thumb. No verdict rests on it."""
        if self._search.is_small:
            return _QUESTIONS_BEFORE_A_SMALL_HANDS_SIEVE
        if self._has_bitmaps:
            return 20 + count_splits(self._hand, self._rules) // 5000
        return 100 + round(math.sqrt(estimate_for(len(self._hand), self._rules)) / 200)

    @cached_property
    def _likely_end(self) -> int:
        """A little past the first missing value, as the hand without its last number suggests."""
        if count_splits(self._hand, self._rules) < _SPLITS_WORTH_A_GUESS:
            return _SHORTEST_SIEVE
        shorter = Ranges(Search(self._hand[:-1], self._rules, self._budget))
        sieve = shorter._large_hand.sieve(min(shorter._likely_end, _END_OF_A_SIEVE_BY_BITMAPS))
        return max(_SHORTEST_SIEVE, _GROWTH_FOR_A_NUMBER * (sieve + b"\0").index(0, 1))

    @cached_property
    def _large_hand(self) -> "LargeHand":
        from fourops.search.large_hands import LargeHand

        return LargeHand(self._hand, self._search.language, self._budget)

    def _is_worth_tabulating(self, targets: range) -> bool:
        saving = _FRACTIONS_PER_WHOLE_VALUE if self._has_bitmaps and self._rules.whole else 1
        width = saving * (targets.stop - targets.start)
        return is_worth_tabulating(len(self._hand), self._rules, range(width))

    def _dense_limit(self, targets: range | None) -> int | None:
        """A bound on every value, where bitmaps can hold them all."""
        if not self._has_bitmaps:
            return None
        from fourops.search.large_hands import has_dense_values

        if not has_dense_values(self._search.language):
            return None
        limit = largest_whole_value(self._hand, self._search.language)
        most = _LARGEST_DENSE_VALUE if targets is None else _LARGEST_DENSE_VALUE_FOR_A_RANGE
        # Where the values lie far apart, sets of them are quicker.
        is_dense = limit is not None and limit <= estimate_for(len(self._hand), self._rules)
        return limit if limit is not None and is_dense and limit <= most else None

    def _dense_values(self, limit: int, targets: range | None) -> Iterator[Fraction]:
        start, stop = -limit, limit + 1
        if targets is not None:
            start, stop = max(start, targets.start), min(stop, targets.stop)
        wholes = self._large_hand.whole_values(limit)

        def pieces(first: int, end: int) -> Iterator[tuple[bytes, int]]:
            """A byte for every number up to the limit would take gigabytes."""
            for at in range(first, end, _FLAGS_AT_ONCE):
                self._budget.check()
                yield wholes.flags(at, min(at + _FLAGS_AT_ONCE, end)), at

        missing = next(at + flags.index(0) for flags, at in pieces(1, limit + 2) if 0 in flags)
        self._sieve, self._is_sieve_whole_truth = wholes.flags(0, missing + 1), True
        return chain.from_iterable(starmap(self._flagged, pieces(start, stop)))

    def _flagged(self, flags: bytes, start: int) -> Iterator[Fraction]:
        at = -1
        while (at := flags.find(1, at + 1)) >= 0:
            self._budget.check()
            yield Fraction(start + at)


def is_worth_tabulating(size: int, rules: Rules, targets: range) -> bool:
    """Whether working out every value is quicker than asking about each target."""
    return (targets.stop - targets.start) * _ENTRIES_PER_QUESTION >= estimate_for(size, rules)


def fits_flags(targets: range) -> bool:
    """Whether `made_targets` can take the range."""
    within = max(-targets.start, targets.stop) <= 10**18
    return within and targets.stop - targets.start <= _MOST_TARGETS_FLAGGED


def targets_made_by(
    hands: Sequence[Hand], targets: range, rules: Rules, budget_for: Callable[[int], Budget]
) -> Iterator[bytes | None]:
    """For each hand, a byte for each target that is 1 if it is made; None if the budget ran out.

    The hands have one size. `budget_for` gives a new budget for so many of them.
    """
    language = language_of(rules, set(chain.from_iterable(hands)))
    search_for: Callable[[Hand, Language, Budget], ExhaustiveSearch] = exhaustive_search_for
    if kernels_take(language):
        from fourops.search.compiled import CompiledSearch, TableCaches, countdown

        budget = budget_for(len(hands))
        if countdown.takes(hands, targets, rules):
            with suppress(UnfinishedError, MemoryError):
                yield from countdown.made_targets(hands, targets, rules, budget)
                return
        caches = TableCaches(min(budget.memory // 8, _MOST_BYTES_SHARED), len(hands[0]) - 1)
        search_for = partial(CompiledSearch, caches=caches)
    for hand in hands:
        flags = None
        with (
            suppress(UnfinishedError, MemoryError),
            closing(search_for(hand, language, budget_for(1))) as search,
        ):
            flags = search.made_targets(targets)
        yield flags


def _ascending(pairs: Iterator[Pair], budget: Budget) -> Iterator[Fraction]:
    """Sorted in pieces, to keep the deadline, and by float first: fractions only break ties."""
    pieces: list[Iterator[_Keyed]] = []
    while piece := sorted(starmap(_keyed, dict.fromkeys(islice(pairs, _SORTED_AT_ONCE)))):
        budget.check()
        pieces.append(_packed(piece) if pieces else iter(piece))
    for _, (first, *tied) in groupby(heapq.merge(*pieces), key=itemgetter(0)):
        budget.check()
        if tied:
            yield from sorted({Fraction(top, bottom) for _, top, bottom in {first, *tied}})
        else:
            yield Fraction(first[1], first[2])


def _packed(piece: list[_Keyed]) -> Iterator[_Keyed]:
    """It waits as bytes. Tens of millions of objects would take many seconds just to be freed."""
    starts = range(0, len(piece), _UNPACKED_AT_ONCE)
    blocks = [pickle.dumps(piece[start : start + _UNPACKED_AT_ONCE]) for start in starts]
    return chain.from_iterable(map(pickle.loads, blocks))


def _keyed(top: int, bottom: int) -> _Keyed:
    try:
        return top / bottom, top, bottom
    except OverflowError:
        return float("inf" if top > 0 else "-inf"), top, bottom
