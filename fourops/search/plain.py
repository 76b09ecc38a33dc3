"""The plain search: Python alone, for any rules and any size."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from fourops.models.expression import Expression
from fourops.models.puzzle import Hand
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget
from fourops.search.arithmetic import Pair, Value
from fourops.search.exhaustive import ExhaustiveSearch, Found
from fourops.search.grammar import Part, spells_trees_once
from fourops.search.hands import sub_hands
from fourops.search.listing import ClassLister, TreeLister
from fourops.search.shortcuts.pooling import pooled_hands
from fourops.search.tables import Tables


class PlainSearch(ExhaustiveSearch):
    def __init__(self, numbers: Hand, rules: Rules, budget: Budget, pooled: bool = False) -> None:
        self._numbers = numbers
        self._rules = rules
        self._choices = pooled_hands if pooled else sub_hands
        self.tables = Tables(numbers, rules, budget, pooled)
        self._arithmetic = self.tables.arithmetic

    @property
    def effort(self) -> int:
        return self.tables.effort

    def makes(self, target: Fraction | int) -> bool:
        return any(self._roots_making(target))

    def first(self, target: Fraction | int) -> Found | None:
        for root, value in self._roots_making(target):
            return self.tables.witness(root, value), len(root.numbers)
        return None

    def first_of_large_hand(self, target: Fraction | int) -> Found | None:
        return self.first(target)

    def solutions(self, target: Fraction, *, written: bool) -> Iterator[Expression]:
        lister = (TreeLister if written else ClassLister)(self.tables)
        for root, value in self._roots_making(target):
            yield from lister.solutions(root, value)

    def count(self, target: Fraction, written: bool, on_count: Callable[[int], None]) -> int | None:
        if not (written and spells_trees_once(self._rules)):
            return None
        lister = TreeLister(self.tables)
        return sum(lister.count(root, value) for root, value in self._roots_making(target))

    def neighbours(self, target: Fraction) -> Iterator[tuple[int, Pair]]:
        top, bottom = target.as_integer_ratio()
        for root in self._roots():
            below: Pair | None = None
            above: Pair | None = None
            for n, d in self._values_of(root):
                if n * bottom <= top * d:
                    if below is None or n * below[1] > below[0] * d:
                        below = n, d
                elif above is None or n * above[1] < above[0] * d:
                    above = n, d
            yield from ((len(root.numbers), pair) for pair in (below, above) if pair is not None)

    def values(self, *, only_whole: bool) -> Iterator[Pair]:
        return (value for root in self._roots() for value in self._values_of(root))

    def made_targets(self, targets: range) -> bytes:
        flags = bytearray(len(targets))
        for top, bottom in self.values(only_whole=True):
            if bottom == 1 and top in targets:
                flags[top - targets.start] = 1
        return bytes(flags)

    def close(self) -> None:
        self.tables.release()

    def _roots(self) -> Iterator[Part]:
        for numbers in self._choices(self._numbers, self._rules):
            self.tables.budget.check()
            yield from self.tables.grammar.roots(numbers)

    def _roots_making(self, target: Fraction | int) -> Iterator[tuple[Part, Value]]:
        value = self._arithmetic.from_pair(target.as_integer_ratio())
        if value is not None:
            yield from ((root, value) for root in self._roots() if self.tables.makes(root, value))

    def _values_of(self, root: Part) -> Iterator[Pair]:
        to_pair, check_budget = self._arithmetic.to_pair, self.tables.budget.check
        for value in self.tables.table(root):
            check_budget()
            yield to_pair(value)
