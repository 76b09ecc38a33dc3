"""The search back end's entry. The puzzle alone decides which method answers it."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import chain, islice, starmap, takewhile

from fourops.models.errors import UnfinishedError
from fourops.models.expression import Expression
from fourops.models.operators import FOUR_OPERATORS, Law
from fourops.models.puzzle import Hand, Language, Support, language_of
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget
from fourops.search.arithmetic import Pair
from fourops.search.bounds import is_too_large, makes_only_whole_values, may_make
from fourops.search.counts import Tallies, can_count_classes, count_classes
from fourops.search.descent import can_descend, descents
from fourops.search.grammar import count_splits, estimate_for
from fourops.search.hands import (
    can_pool,
    choices,
    limits_choices,
    rules_once_chosen,
    sizes_of_choices,
    sub_hands,
)
from fourops.search.plain import ExhaustiveSearch, Found, PlainSearch

# Picks the kernels where they were built and know the rules, and the plain search otherwise.

try:
    from fourops.search.compiled import CompiledSearch
except ImportError:
    HAS_KERNELS = False
else:
    HAS_KERNELS = True

# The kernels have arithmetic of their own, hash values by their residues, and know no limits
# that parts must share.
_KERNELS_SUPPORT = Support()
_KERNELS_NEED = Law.RESIDUES | Law.LOCAL
# About two seconds of the plain search.
_HEAVY_EFFORT = 1_000_000


class _MissingKernelsNotice:
    """Said once, when the plain search has done enough for the kernels to be missed."""

    def __init__(self) -> None:
        self._effort = 0

    def add(self, effort: int) -> None:
        self._effort += effort
        if self._effort - effort < _HEAVY_EFFORT <= self._effort:
            from fourops.runtime.budget import warn_once

            advice = (
                "they cannot be built on Windows, so for large hands install fourops in WSL"
                if sys.platform == "win32"
                else "install GCC or Clang and Python's headers, and then fourops again"
            )
            warn_once(f"fourops: the search kernels were not built, so this is slow; {advice}")


_notice = _MissingKernelsNotice()


def kernels_take(language: Language) -> bool:
    return HAS_KERNELS and _suits_kernels(language)


def exhaustive_search_for(hand: Hand, language: Language, budget: Budget) -> ExhaustiveSearch:
    """The hand is sorted, unless its order is fixed."""
    if kernels_take(language):
        return CompiledSearch(hand, language, budget)
    search = PlainSearch(hand, language.rules, budget, pooled=can_pool(language.rules))
    if _suits_kernels(language):
        search.tables.on_effort = _notice.add
    return search


def tallies_for(budget: Budget) -> Tallies:
    if not HAS_KERNELS:
        return Tallies(budget)
    from fourops.search.kernels import tallies

    return tallies.Tallies(budget)


@lru_cache(maxsize=64)
def _suits_kernels(language: Language) -> bool:
    is_known = language.has_plain_numbers and _KERNELS_SUPPORT.lacks(language.rules) is None
    return is_known and language.keeps(_KERNELS_NEED)


# Trying narrower rules first, which is far quicker and gives plainer solutions.
#
# It needs no laws, since taking operators or steps away only takes solutions away. Failing proves
# nothing.

SIEVED = range(1, 5_000_000)
"""The targets that are looked for all at once. Any others are asked about in turn."""


def narrower_rules(hand: Hand, rules: Rules) -> Rules | None:
    """Rules under which each solution is one under these too, and has the fewest numbers."""
    ops = "".join(symbol for symbol in rules.ops if symbol in FOUR_OPERATORS)
    if not ops or rules.use != "all" or rules.stock is not None or not any(sub_hands(hand, rules)):
        return None
    # Beside a unary minus, `-0` is an idle step.
    negation = 0 not in hand if "minus" in rules.unary_names else rules.negation
    return replace(rules_once_chosen(rules), ops=ops, negation=negation, unary="", decimal="none")


def sieving_rules(rules: Rules) -> Rules:
    """Rules with far smaller tables, which still make nearly all low targets that these do."""
    return replace(rules, steps="positive", magnitude=min(rules.magnitude, len(str(SIEVED[-1]))))


_MOST_IN_A_SMALL_HAND = 6
# Seven numbers in fixed order, or nine without brackets too.
_LARGEST_SMALL_ESTIMATE = 400_000
# Eight numbers in free order. Up to here, tables that many questions share are the quickest way.
_LARGEST_ESTIMATE_ASKED_OFTEN = 2e8
# Those of twelve different numbers in free order without brackets. More could never be searched.
_MOST_SPLITS = 1_700_000
_MOST_DESCENTS = 100
# Most misses are near, so a few questions usually save tabulating the whole hand.
_DISTANCES_TRIED_WHEN_SMALL = 6
_DISTANCES_TRIED_WHEN_LARGE = 200
# Tabulating a hand is worth it when its estimated size is below this much for each target.
_ENTRIES_PER_QUESTION = 2000
_MOST_TARGETS_FLAGGED = 5_000_000
_LEAST_QUESTIONS_BEFORE_A_SIEVE = 100
# A small hand answers at once, and often misses a value before a sieve would repay its memory.
_QUESTIONS_BEFORE_A_SMALL_HANDS_SIEVE = 200
# Questions get harder as the targets rise, so the first ones cost less than a sieve does.
_SIEVE_MARGIN = 10


class Search:
    """One hand under one set of rules.

    >>> search = Search((25, 50, 3, 6), Rules(use="any"), Budget())
    >>> search.first(150)
    (Operation(operator='*', left=3, right=50), 2)
    """

    def __init__(self, numbers: Hand, rules: Rules, budget: Budget) -> None:
        self._hand = numbers if rules.order == "fixed" else tuple(sorted(numbers))
        self._rules = rules
        self._budget = budget
        self._is_small = is_small(len(numbers), rules)
        self._language = language_of(rules, numbers)
        self._has_shortcuts = _has_shortcuts(self._language)
        """Without them, all choices of numbers are searched together, and share their tables."""
        self._narrower: Search | None = None
        if not self._has_shortcuts:
            narrower = narrower_rules(self._hand, rules)
            if narrower is not None and can_descend(language_of(narrower, numbers)):
                self._narrower = Search(numbers, narrower, budget)
        self._exhaustive: ExhaustiveSearch | None = None
        self._effort_on_sub_hands = self._descents = 0
        self._tallies: Tallies | None = None
        self._used_kernels = False
        self._questions = 0
        self._sieve = b""
        """Once there is one, a byte for each of SIEVED, which is 1 if it is known to be made."""

    def first(self, target: Fraction | int) -> Found | None:
        """A solution with the fewest numbers."""
        if self._narrower is not None and (found := self._narrower.first(target)):
            return found
        # The kernels know no limit on the choices of numbers, but can take each choice in turn.
        if not self._has_shortcuts or (self._is_small and not limits_choices(self._rules)):
            return self._whole_hand().first(target)
        value = target.as_integer_ratio()
        if value[1] != 1 and makes_only_whole_values(self._hand, self._language):
            return None
        for hand in self._hands_large_enough(value):
            self._budget.check()
            if may_make(value, hand, self._language) and (found := self._using(hand, target)):
                return found
        return None

    def solutions(self, target: Fraction, *, written: bool) -> Iterator[Expression]:
        """Every written tree, or a member of every algebraic class, with few repeats."""
        if not self._is_small and self._has_shortcuts:
            if (found := self.first(target)) is None:
                return
            yield found[0]
            if not self._rules.allows_step(*target.as_integer_ratio()):
                return
            # They use all of the numbers, which `length` may forbid.
            if not self._can_be_searched() and self._rules.lengths is None:
                yield from self._endless_descents(target)
        yield from self._whole_hand().solutions(target, written=written)

    def count(self, target: Fraction, written: bool, on_count: Callable[[int], None]) -> int | None:
        """How many there are, with lower bounds on the way; None if they have to be listed."""
        if not self._can_be_searched():
            return None
        # In a small hand, walking the few classes is quicker than setting out to multiply.
        most = max(sizes_of_choices(len(self._hand), self._rules), default=0)
        if (
            most > _MOST_IN_A_SMALL_HAND
            and not written
            and can_count_classes(self._hand, self._rules)
        ):
            return self._count_classes(target, on_count)
        return self._whole_hand().count(target, written, on_count)

    def closest(self, target: Fraction) -> Expression | None:
        """The nearest miss; of two, that with fewer given numbers, then the lower."""
        if makes_only_whole_values(self._hand, self._language):
            tries = _DISTANCES_TRIED_WHEN_SMALL if self._is_small else _DISTANCES_TRIED_WHEN_LARGE
            for values in islice(_whole_values_around(target), tries):
                if misses := [miss for miss in map(self.first_of_many, values) if miss is not None]:
                    return min(misses, key=lambda miss: miss[1])[0]
        nearest = _nearest(self._whole_hand().neighbours(target), target)
        found = None if nearest is None else self.first_of_many(nearest)
        return None if found is None else found[0]

    def first_of_many(self, target: Fraction | int) -> Found | None:
        """`first`, for one of many questions about the hand."""
        if self._narrower is not None and (found := self._narrower.first_of_many(target)):
            return found
        return self._ask(target)

    def makes(self, target: int, still_to_ask: float = math.inf) -> bool:
        """For one of many whole targets in a row, of which most are likely to be made."""
        if self._narrower is not None and self._narrower.makes(target, still_to_ask):
            return True
        self._questions += target in SIEVED
        worth = _questions_worth_a_sieve(len(self._hand), self._rules)
        if not self._sieve and self._questions >= worth and still_to_ask >= _SIEVE_MARGIN * worth:
            self._sieve = self._sieved()
        is_sieved = self._sieve and target in SIEVED and self._sieve[SIEVED.index(target)]
        return bool(is_sieved or self._ask(target))

    def values(self, targets: range | None) -> Iterator[Fraction]:
        """Every value made, or every one among the targets, in no set order and perhaps twice."""
        return starmap(Fraction, self.pairs(targets))

    def pairs(self, targets: range | None) -> Iterator[Pair]:
        """The `values` as numerators and denominators, which need not be in lowest terms."""
        if targets is not None and not is_worth_tabulating(len(self._hand), self._rules, targets):
            return ((each, 1) for each in targets if self.makes(each, targets.stop - each))
        if targets is not None and fits_flags(targets):
            flags = self._whole_hand().made_targets(targets)
            return ((target, 1) for target, made in zip(targets, flags, strict=True) if made)
        pairs = self._whole_hand().values(only_whole=targets is not None)
        if targets is None:
            return iter(pairs)
        return (
            (top, bottom) for top, bottom in pairs if not top % bottom and top // bottom in targets
        )

    def statistics(self) -> dict[str, float]:
        effort = self._effort_on_sub_hands + (self._exhaustive.effort if self._exhaustive else 0)
        figures: dict[str, float] = {
            "values tried": effort,
            "descents": self._descents,
            "kernels": self._used_kernels,
        }
        if self._tallies is not None:
            figures["values tallied"] = self._tallies.effort
        if self._narrower is not None:
            for name, figure in self._narrower.statistics().items():
                figures[name] += figure
        return figures

    def close(self) -> None:
        if self._narrower is not None:
            self._narrower.close()
        if self._exhaustive is not None:
            self._exhaustive.close()

    def _ask(self, target: Fraction | int) -> Found | None:
        shares_tables = (
            self._is_small
            or not self._has_shortcuts
            or estimate_for(len(self._hand), self._rules) <= _LARGEST_ESTIMATE_ASKED_OFTEN
        )
        return self._whole_hand().first(target) if shares_tables else self.first(target)

    def _sieved(self) -> bytes:
        language = language_of(sieving_rules(self._rules), self._hand)
        with closing(exhaustive_search_for(self._hand, language, self._budget)) as search:
            return search.made_targets(SIEVED)

    def _whole_hand(self) -> ExhaustiveSearch:
        if self._exhaustive is None:
            self._exhaustive = self._exhaustive_search(self._hand, self._language)
        return self._exhaustive

    def _exhaustive_search(self, hand: Hand, language: Language) -> ExhaustiveSearch:
        search = exhaustive_search_for(hand, language, self._budget)
        self._used_kernels = type(search) is not PlainSearch
        return search

    def _count_classes(self, target: Fraction, on_count: Callable[[int], None]) -> int:
        tallies = self._tallies = tallies_for(self._budget)
        self._used_kernels = type(tallies) is not Tallies
        return count_classes(self._hand, self._rules, target, tallies, self._budget, on_count)

    def _can_be_searched(self) -> bool:
        return self._is_small or count_splits(self._hand, self._rules) <= _MOST_SPLITS

    def _hands_large_enough(self, value: tuple[int, int]) -> Iterator[Hand]:
        """The choices of numbers, the fewest first, and of those the greatest numbers first."""
        hand, rules = self._hand, self._rules
        # A value that no step may give can only be a given number, standing alone.
        is_step = rules.allows_step(*value)
        if limits_choices(rules):
            yield from takewhile(lambda chosen: is_step or len(chosen) == 1, sub_hands(hand, rules))
            return
        most = len(hand) if is_step else 1
        for size in range(1 if rules.use == "any" else len(hand), most + 1):
            if not is_too_large(value, tuple(sorted(hand)[-size:]), self._language):
                yield from (chosen[::-1] for chosen in choices(hand[::-1], [size]))

    def _using(self, hand: Hand, target: Fraction | int) -> Found | None:
        """A solution with all of these numbers."""
        rules = rules_once_chosen(self._rules)
        small = is_small(len(hand), rules)
        if not small:
            tries = None
            if count_splits(hand, rules) <= _MOST_SPLITS:
                # They get a fraction of the time that searching through the hand would take.
                tries = min(
                    round(math.sqrt(estimate_for(len(hand), rules)) / 10_000), _MOST_DESCENTS
                )
            for solution in islice(self._descents_over(hand, target), tries):
                if solution is not None:
                    return solution, len(hand)
        search = self._exhaustive_search(hand, language_of(rules, hand))
        try:
            return search.first(target) if small else search.first_of_large_hand(target)
        finally:
            self._effort_on_sub_hands += search.effort
            search.close()

    def _descents_over(self, hand: Hand, target: Fraction | int) -> Iterator[Expression | None]:
        for solution in descents(hand, target.as_integer_ratio(), self._rules, self._budget):
            self._descents += 1
            yield solution

    def _endless_descents(self, target: Fraction) -> Iterator[Expression]:
        """For a hand with more solutions than could ever be listed. The budget ends it."""
        return (found for found in self._descents_over(self._hand, target) if found is not None)


@lru_cache(maxsize=64)
def _has_shortcuts(language: Language) -> bool:
    """Whether each choice of the numbers can be taken alone, with bounds and descents."""
    rules = language.rules
    of_one_choice = language_of(rules_once_chosen(rules))
    return language.has_plain_numbers and can_descend(of_one_choice) and not can_pool(rules)


def is_small(size: int, rules: Rules) -> bool:
    """Whether a hand of this size is searched through at once, all its sub-hands together."""
    return size <= _MOST_IN_A_SMALL_HAND or estimate_for(size, rules) <= _LARGEST_SMALL_ESTIMATE


def is_worth_tabulating(size: int, rules: Rules, targets: range) -> bool:
    """Whether working out every value is quicker than asking about each target."""
    return (targets.stop - targets.start) * _ENTRIES_PER_QUESTION >= estimate_for(size, rules)


@lru_cache(maxsize=64)
def _questions_worth_a_sieve(size: int, rules: Rules) -> int:
    """A rule of thumb, which suits hands of six to ten numbers. No verdict rests on it."""
    if is_small(size, rules):
        return _QUESTIONS_BEFORE_A_SMALL_HANDS_SIEVE
    return _LEAST_QUESTIONS_BEFORE_A_SIEVE + round(math.sqrt(estimate_for(size, rules)) / 200)


def fits_flags(targets: range) -> bool:
    """Whether `made_targets` can take the range."""
    within = max(-targets.start, targets.stop) <= 10**18
    return within and targets.stop - targets.start <= _MOST_TARGETS_FLAGGED


def _nearest(candidates: Iterable[tuple[int, Pair]], target: Fraction) -> Fraction | int | None:
    """Each candidate is a count of numbers and a value. Whole ones are quicker as integers."""
    aim = target.numerator if target.denominator == 1 else target
    values = [(size, Fraction(*pair) if pair[1] != 1 else pair[0]) for size, pair in candidates]
    ranked = [(abs(value - aim), size, value) for size, value in values]
    return min(ranked)[2] if ranked else None


def _whole_values_around(target: Fraction) -> Iterator[list[int]]:
    """Whole values by their distance from the target, the lower of a tie first."""
    top, bottom = target.as_integer_ratio()
    below, above = -(-top // bottom) - 1, top // bottom + 1
    while True:
        gap = 2 * top - (below + above) * bottom
        nearest = []
        if gap <= 0:
            nearest.append(below)
            below -= 1
        if gap >= 0:
            nearest.append(above)
            above += 1
        yield nearest


# Which targets of a range each of many hands makes.

_MOST_BYTES_SHARED = 100 << 20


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
