"""The search back end's entry. The puzzle alone decides which method answers it."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice, takewhile

from fourops.models.expression import Expression
from fourops.models.operators import FOUR_OPERATORS, Law
from fourops.models.puzzle import Hand, Language, Support, language_of
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget, warn_once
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


class Search:
    """One hand under one set of rules.

    >>> search = Search((25, 50, 3, 6), Rules(use="any"), Budget())
    >>> search.first(150)
    (Operation(operator='*', left=3, right=50), 2)
    """

    def __init__(self, numbers: Hand, rules: Rules, budget: Budget) -> None:
        self.hand = numbers if rules.order == "fixed" else tuple(sorted(numbers))
        self.rules = rules
        self.budget = budget
        self.is_small = is_small(len(numbers), rules)
        self.language = language_of(rules, numbers)
        self._has_shortcuts = _has_shortcuts(self.language)
        """Without them, all choices of numbers are searched together, and share their tables."""
        self.narrower: Search | None = None
        if not self._has_shortcuts:
            narrower = narrower_rules(self.hand, rules)
            if narrower is not None and can_descend(language_of(narrower, numbers)):
                self.narrower = Search(numbers, narrower, budget)
        self._exhaustive: ExhaustiveSearch | None = None
        self._effort_on_sub_hands = self._descents = 0
        self._tallies: Tallies | None = None
        self._used_kernels = False

    def first(self, target: Fraction | int) -> Found | None:
        """A solution with the fewest numbers."""
        if self.narrower is not None and (found := self.narrower.first(target)):
            return found
        # The kernels know no limit on the choices of numbers, but can take each choice in turn.
        if not self._has_shortcuts or (self.is_small and not limits_choices(self.rules)):
            return self.whole_hand().first(target)
        value = target.as_integer_ratio()
        if value[1] != 1 and makes_only_whole_values(self.hand, self.language):
            return None
        for hand in self._hands_large_enough(value):
            self.budget.check()
            if may_make(value, hand, self.language) and (found := self._using(hand, target)):
                return found
        return None

    def solutions(self, target: Fraction, *, written: bool) -> Iterator[Expression]:
        """Every written tree, or a member of every algebraic class, with few repeats."""
        if not self.is_small and self._has_shortcuts:
            if (found := self.first(target)) is None:
                return
            yield found[0]
            if not self.rules.allows_step(*target.as_integer_ratio()):
                return
            # They use all of the numbers, which `length` may forbid.
            if not self.can_be_searched() and self.rules.lengths is None:
                yield from self._endless_descents(target)
        yield from self.whole_hand().solutions(target, written=written)

    def count(self, target: Fraction, written: bool, on_count: Callable[[int], None]) -> int | None:
        """How many there are, with lower bounds on the way; None if they have to be listed."""
        if not self.can_be_searched():
            return None
        if not written and self._multiplies_counts():
            return self._count_classes([target], on_count)[target]
        return self.whole_hand().count(target, written, on_count)

    def counts(self, targets: Sequence[Fraction], written: bool) -> Iterator[int | None]:
        """The `count` for each target, on tables that they share."""
        if self.can_be_searched() and not written and self._multiplies_counts():
            return iter(self._count_classes(targets, lambda _: None).values())
        return (self.count(target, written, lambda _: None) for target in targets)

    def closest(self, target: Fraction) -> Expression | None:
        """The nearest miss; of two, that with fewer given numbers, then the lower."""
        if makes_only_whole_values(self.hand, self.language):
            tries = _DISTANCES_TRIED_WHEN_SMALL if self.is_small else _DISTANCES_TRIED_WHEN_LARGE
            for values in islice(_whole_values_around(target), tries):
                if misses := [miss for miss in map(self.first_of_many, values) if miss is not None]:
                    return min(misses, key=lambda miss: miss[1])[0]
        nearest = _nearest(self.whole_hand().neighbours(target), target)
        found = None if nearest is None else self.first_of_many(nearest)
        return None if found is None else found[0]

    def first_of_many(self, target: Fraction | int) -> Found | None:
        """`first`, for one of many questions about the hand."""
        if self.narrower is not None and (found := self.narrower.first_of_many(target)):
            return found
        return self.ask(target)

    def statistics(self) -> dict[str, float]:
        effort = self._effort_on_sub_hands + (self._exhaustive.effort if self._exhaustive else 0)
        figures: dict[str, float] = {
            "values tried": effort,
            "descents": self._descents,
            "kernels": self._used_kernels,
        }
        if self._tallies is not None:
            figures["values tallied"] = self._tallies.effort
        if self.narrower is not None:
            for name, figure in self.narrower.statistics().items():
                figures[name] += figure
        return figures

    def close(self) -> None:
        if self.narrower is not None:
            self.narrower.close()
        if self._exhaustive is not None:
            self._exhaustive.close()

    @property
    def shares_tables(self) -> bool:
        """Whether many questions are best put to the tables of the whole hand."""
        return (
            self.is_small
            or not self._has_shortcuts
            or estimate_for(len(self.hand), self.rules) <= _LARGEST_ESTIMATE_ASKED_OFTEN
        )

    def ask(self, target: Fraction | int) -> Found | None:
        """`first_of_many`, with no try under narrower rules."""
        return self.whole_hand().first(target) if self.shares_tables else self.first(target)

    def whole_hand(self) -> ExhaustiveSearch:
        if self._exhaustive is None:
            self._exhaustive = self._exhaustive_search(self.hand, self.language)
        return self._exhaustive

    def _exhaustive_search(self, hand: Hand, language: Language) -> ExhaustiveSearch:
        search = exhaustive_search_for(hand, language, self.budget)
        self._used_kernels = type(search) is not PlainSearch
        return search

    def _multiplies_counts(self) -> bool:
        # In a small hand, walking the few classes is quicker than setting out to multiply.
        most = max(sizes_of_choices(len(self.hand), self.rules), default=0)
        return most > _MOST_IN_A_SMALL_HAND and can_count_classes(self.hand, self.rules)

    def _count_classes(
        self, targets: Sequence[Fraction], on_count: Callable[[int], None]
    ) -> dict[Fraction, int]:
        tallies = self._tallies = tallies_for(self.budget)
        self._used_kernels = type(tallies) is not Tallies
        return count_classes(self.hand, self.rules, targets, tallies, self.budget, on_count)

    def can_be_searched(self) -> bool:
        return self.is_small or count_splits(self.hand, self.rules) <= _MOST_SPLITS

    def _hands_large_enough(self, value: tuple[int, int]) -> Iterator[Hand]:
        """The choices of numbers, the fewest first, and of those the greatest numbers first."""
        hand, rules = self.hand, self.rules
        # A value that no step may give can only be a given number, standing alone.
        is_step = rules.allows_step(*value)
        if limits_choices(rules):
            yield from takewhile(lambda chosen: is_step or len(chosen) == 1, sub_hands(hand, rules))
            return
        most = len(hand) if is_step else 1
        for size in range(1 if rules.use == "any" else len(hand), most + 1):
            if not is_too_large(value, tuple(sorted(hand)[-size:]), self.language):
                yield from (chosen[::-1] for chosen in choices(hand[::-1], [size]))

    def _using(self, hand: Hand, target: Fraction | int) -> Found | None:
        """A solution with all of these numbers."""
        rules = rules_once_chosen(self.rules)
        small, language = is_small(len(hand), rules), language_of(rules, hand)
        if not small:
            tries = None
            if count_splits(hand, rules) <= _MOST_SPLITS:
                # They get a fraction of the time that searching through the hand would take.
                size = estimate_for(len(hand), rules)
                worth = math.sqrt(size) / 10_000
                if kernels_take(language):
                    worth = min(worth, math.cbrt(size) / 800)
                tries = min(round(worth), _MOST_DESCENTS)
            for solution in islice(self._descents_over(hand, target), tries):
                if solution is not None:
                    return solution, len(hand)
        if not small and kernels_take(language):
            return self._by_meeting(hand, language, target)
        search = self._exhaustive_search(hand, language)
        try:
            return search.first(target)
        finally:
            self._effort_on_sub_hands += search.effort
            search.close()

    def _by_meeting(self, hand: Hand, language: Language, target: Fraction | int) -> Found | None:
        from fourops.search.large_hands import LargeHand

        large_hand, self._used_kernels = LargeHand(hand, language, self.budget), True
        try:
            solution = large_hand.solution(target)
        finally:
            self._effort_on_sub_hands += large_hand.effort
        return None if solution is None else (solution, len(hand))

    def _descents_over(self, hand: Hand, target: Fraction | int) -> Iterator[Expression | None]:
        for solution in descents(hand, target.as_integer_ratio(), self.rules, self.budget):
            self._descents += 1
            yield solution

    def _endless_descents(self, target: Fraction) -> Iterator[Expression]:
        """For a hand with more solutions than could ever be listed. The budget ends it."""
        return (found for found in self._descents_over(self.hand, target) if found is not None)


@lru_cache(maxsize=64)
def _has_shortcuts(language: Language) -> bool:
    """Whether each choice of the numbers can be taken alone, with bounds and descents."""
    rules = language.rules
    of_one_choice = language_of(rules_once_chosen(rules))
    return language.has_plain_numbers and can_descend(of_one_choice) and not can_pool(rules)


def is_small(size: int, rules: Rules) -> bool:
    """Whether a hand of this size is searched through at once, all its sub-hands together."""
    return size <= _MOST_IN_A_SMALL_HAND or estimate_for(size, rules) <= _LARGEST_SMALL_ESTIMATE


def narrower_rules(hand: Hand, rules: Rules) -> Rules | None:
    """Rules under which each solution is one under these too, and has the fewest numbers.

    They are tried first, which is far quicker and gives plainer solutions. That needs no laws,
    since taking operators away only takes solutions away. Failing under them proves nothing.
    """
    ops = "".join(symbol for symbol in rules.ops if symbol in FOUR_OPERATORS)
    if not ops or rules.use != "all" or rules.stock is not None or not any(sub_hands(hand, rules)):
        return None
    # Beside a unary minus, `-0` is an idle step.
    negation = 0 not in hand if "minus" in rules.unary_names else rules.negation
    return replace(rules_once_chosen(rules), ops=ops, negation=negation, unary="", decimal="none")


class _MissingKernelsNotice:
    """Said once, when the plain search has done enough for the kernels to be missed."""

    def __init__(self) -> None:
        self._effort = 0

    def add(self, effort: int) -> None:
        self._effort += effort
        if self._effort - effort < _HEAVY_EFFORT <= self._effort:
            advice = (
                "they cannot be built on Windows, so for large hands install fourops in WSL"
                if sys.platform == "win32"
                else "install GCC or Clang and Python's headers, and then fourops again"
            )
            warn_once(f"fourops: the search kernels were not built, so this is slow; {advice}")


_notice = _MissingKernelsNotice()


def kernels_take(language: Language) -> bool:
    return HAS_KERNELS and _suits_kernels(language)


def has_tasks(hand: Hand, rules: Rules) -> bool:
    """Whether, if the hand is large, search cuts its work into tasks that can be shared out."""
    of_one_choice = language_of(rules_once_chosen(rules), hand)
    return _has_shortcuts(language_of(rules, hand)) and kernels_take(of_one_choice)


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
