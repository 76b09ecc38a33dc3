"""Drives the kernels. Importing this fails where they were not built."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache

from fourops.models.expression import Expression
from fourops.models.puzzle import Hand, Language
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget, report_share
from fourops.search.arithmetic import Pair
from fourops.search.grammar import Grammar, spells_trees_once
from fourops.search.hands import sub_hands
from fourops.search.kernels import countdown, reaching
from fourops.search.kernels.listing import Lister
from fourops.search.kernels.plan import Plan
from fourops.search.kernels.table_cache import TableCache
from fourops.search.kernels.tables import Tables, tabulated_at_once
from fourops.search.plain import Found

# A plan for this many numbers is made in a moment, and is small enough to keep.
_MOST_NUMBERS_IN_A_KEPT_PLAN = 8


__all__ = ["CompiledSearch", "TableCaches", "countdown"]


class TableCaches:
    """The cache for the language last asked about. A full one is replaced by an empty one."""

    def __init__(self, most_bytes: int, most_numbers: int | None = None) -> None:
        self._most_bytes = most_bytes
        self._most_numbers = most_numbers
        self._latest: tuple[Language, TableCache] | None = None

    def cache_for(self, language: Language) -> TableCache:
        latest, rules = self._latest, language.rules
        if latest is None or latest[0] is not language or latest[1].is_full:
            most_numbers = self._most_numbers or tabulated_at_once(rules.whole)
            cache = TableCache(rules, most_numbers, self._most_bytes, Budget())
            latest = self._latest = language, cache
        return latest[1]


# It keeps only tables that every search would build, so it never changes how one proceeds.
_SHARED_CACHES = TableCaches(most_bytes=32 << 20)


class CompiledSearch:
    def __init__(
        self, hand: Hand, language: Language, budget: Budget, caches: TableCaches | None = None
    ) -> None:
        """The hand is sorted, unless its order is fixed."""
        self._rules = language.rules
        cache = (caches or _SHARED_CACHES).cache_for(language)
        self._tables = Tables(plan_for(hand, language, budget), hand, self._rules, budget, cache)

    @property
    def effort(self) -> int:
        return self._tables.arithmetic.work

    def first(self, target: Fraction | int) -> Found | None:
        return self._tables.first(target)

    def solutions(self, target: Fraction, *, written: bool) -> Iterator[Expression]:
        return Lister(self._tables, target, written).solutions()

    def count(self, target: Fraction, written: bool, on_count: Callable[[int], None]) -> int:
        lister = Lister(self._tables, target, written)

        def report(so_far: int) -> None:
            on_count(so_far)
            report_share(lister.share_done())

        if written and spells_trees_once(self._rules):
            return lister.count_trees(report)
        return lister.count(report)

    def neighbours(self, target: Fraction) -> list[tuple[int, Pair]]:
        return reaching.neighbours(self._tables, target)

    def values(self, *, only_whole: bool) -> Iterator[Pair]:
        return reaching.ratios(self._tables, only_whole)

    def made_targets(self, targets: range) -> bytes:
        return reaching.made_targets(self._tables, targets)

    def close(self) -> None:
        """The tables are freed with the last reference to them."""


def plan_for(hand: Hand, language: Language, budget: Budget) -> Plan:
    pattern = tuple(map(hand.index, hand))
    if len(hand) <= _MOST_NUMBERS_IN_A_KEPT_PLAN:
        return _kept_plan(pattern, language)
    return _new_plan(pattern, language.rules, budget)


@lru_cache(maxsize=512)
def _kept_plan(pattern: Hand, language: Language) -> Plan:
    return _new_plan(pattern, language.rules, Budget())


def _new_plan(pattern: Hand, rules: Rules, budget: Budget) -> Plan:
    grammar = Grammar(pattern, rules, budget.check)
    roots = [root for hand in sub_hands(pattern, rules) for root in grammar.roots(hand)]
    return Plan(grammar, roots, budget.check)
