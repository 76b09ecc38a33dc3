"""The plain search: Python alone, for any rules and any size."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Protocol, TypeAlias

from fourops.models.distinct import Form, combine, form_of
from fourops.models.expression import Expression, Operation
from fourops.models.operators import FOUR_OPERATORS, OPERATORS, Law
from fourops.models.puzzle import Hand
from fourops.models.rules import Rules
from fourops.runtime.budget import Budget
from fourops.search.arithmetic import Pair, Value, Way
from fourops.search.grammar import Part, Split, spells_trees_once
from fourops.search.hands import pooled_hands, sub_hands
from fourops.search.tables import Tables, operation

# What is asked of a search that misses nothing. The plain search and the kernels each are one.

Found: TypeAlias = tuple[Expression, int]
"""An expression, and how many of the given numbers it uses."""


class ExhaustiveSearch(Protocol):
    """One hand under one set of rules. Tables are kept from one question to the next."""

    @property
    def effort(self) -> int:
        """Values computed so far: a measure of work that does not depend on the machine."""

    def first(self, target: Fraction | int) -> Found | None:
        """A solution with the fewest numbers."""

    def solutions(self, target: Fraction, *, written: bool) -> Iterator[Expression]:
        """Every written tree, or a member of every algebraic class, with few repeats."""

    def count(self, target: Fraction, written: bool, on_count: Callable[[int], None]) -> int | None:
        """How many there are, with lower bounds on the way; None if they have to be listed."""

    def neighbours(self, target: Fraction) -> Iterable[tuple[int, Pair]]:
        """For each choice of numbers, its size with its nearest value on each side."""

    def values(self, *, only_whole: bool) -> Iterable[Pair]:
        """Every value, in no set order and perhaps repeated. `only_whole` may drop the others."""

    def made_targets(self, targets: range) -> bytes:
        """A byte for each target, which is 1 if it is made."""

    def close(self) -> None: ...


# Lists and counts the solutions. Expressions are built only along steps that are known to work.

_Member = tuple[Expression, Form, tuple[int, Hand]]
"""An expression, its form, and the size and numbers of the small side of its last step."""

# A larger part takes any cut: waiting for the least could hold back its solutions for minutes.
_MOST_CUT_ONCE = 7
_NEEDED_TO_CUT_ONCE = Law.SWAPS | Law.REGROUPS | Law.LOCAL | Law.FREE_SIGNS


class ClassLister:
    """One rule-abiding member of each algebraic class.

    The class of `x op y` depends only on the classes of x and y, so each part keeps one member
    a class, and the many written trees of a class are never walked.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        rules = tables.grammar.rules
        self._ordered = rules.order == "fixed"
        # Then any term of a sum, or factor of a product, can come last: only the least is tried.
        self._rearranges_freely = (
            tables.grammar.language.keeps(_NEEDED_TO_CUT_ONCE)
            and rules.ops == FOUR_OPERATORS
            and not rules.whole
        )
        self._listed: dict[tuple[Part, Value], list[_Member]] = {}
        tables.to_release.append(self._listed)

    def solutions(self, part: Part, value: Value) -> Iterator[Expression]:
        return (expression for expression, _, _ in self._members(part, value))

    def _members(self, part: Part, value: Value) -> Iterable[_Member]:
        listed = self._listed.get((part, value))
        return self._new_members(part, value) if listed is None else listed

    def _new_members(self, part: Part, value: Value) -> Iterator[_Member]:
        members: dict[str, _Member] = {}
        if len(part.numbers) >= _MOST_CUT_ONCE:
            self._tables.to_release.append(members)
        for origin in self._tables.origins(part, value):
            for member in self._direct_members(origin.part, origin.value):
                if origin.unary_names:
                    expression = origin.finished(member[0])
                    member = expression, form_of(expression, self._ordered), member[2]
                if members.setdefault(member[1][0], member) is member:
                    yield member
                    self._tables.budget.check()
        self._listed[part, value] = list(members.values())

    def _direct_members(self, part: Part, value: Value) -> Iterator[_Member]:
        """Those whose last step is not a unary one, with repeats."""
        ordered, check_budget = self._ordered, self._tables.budget.check
        cuts_once = self._rearranges_freely and len(part.numbers) <= _MOST_CUT_ONCE
        for leaf in self._tables.leaves(part, value):
            yield leaf, form_of(leaf, ordered), (0, ())
        for split, way, small_value, large_value in self._tables.steps(part, value):
            operator, is_reversed = way[-1], way[0] == "r"
            chain = ("+" if operator in "+-" else "*") if cuts_once else None
            cut = len(split.small.numbers), split.small.numbers
            for small in self._members(split.small, small_value):
                check_budget()
                if small[1][2] == chain:
                    continue
                for large in self._members(split.large, large_value):
                    if large[1][2] == chain and large[2] < cut:
                        continue
                    left, right = (large, small) if is_reversed else (small, large)
                    form = combine(operator, left[1], right[1], ordered)
                    yield Operation(operator, left[0], right[0]), form, cut


class TreeLister:
    """Every written tree."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._listed: dict[tuple[Part, Value], list[Expression]] = {}
        self._counts: dict[tuple[Part, Value], int] = {}
        tables.to_release += self._listed, self._counts

    def solutions(self, part: Part, value: Value) -> Iterable[Expression]:
        listed = self._listed.get((part, value))
        return self._new_trees(part, value) if listed is None else listed

    def count(self, part: Part, value: Value) -> int:
        """How many there are, without building one."""
        total = self._counts.get((part, value))
        if total is None:
            origins = self._tables.origins(part, value)
            total = sum(self._count_direct(origin.part, origin.value) for origin in origins)
            self._counts[part, value] = total
        return total

    def _count_direct(self, part: Part, value: Value) -> int:
        total = len(self._tables.leaves(part, value))
        for split, way, small_value, large_value in self._tables.steps(part, value):
            pairs = self.count(split.small, small_value) * self.count(split.large, large_value)
            total += 2 * pairs if _stands_for_both_orders(split, way) else pairs
        return total

    def _new_trees(self, part: Part, value: Value) -> Iterator[Expression]:
        trees = []
        for origin in self._tables.origins(part, value):
            for tree in self._direct_trees(origin.part, origin.value):
                trees.append(origin.finished(tree))
                yield trees[-1]
        self._listed[part, value] = trees

    def _direct_trees(self, part: Part, value: Value) -> Iterator[Expression]:
        yield from self._tables.leaves(part, value)
        for split, way, small_value, large_value in self._tables.steps(part, value):
            for small in self.solutions(split.small, small_value):
                for large in self.solutions(split.large, large_value):
                    yield operation(way, small, large)
                    if _stands_for_both_orders(split, way):
                        yield Operation(way, large, small)


def _stands_for_both_orders(split: Split, way: Way) -> bool:
    return split.mirrored and OPERATORS[way[-1]].commutes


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
