"""Lists and counts the solutions. Expressions are built only along steps that are known to work."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fourops.models.canonical import Form, combine, form_of
from fourops.models.expression import Expression, Operation, new_operation
from fourops.models.puzzle import Hand
from fourops.models.rules import Rules
from fourops.search.arithmetic import Value
from fourops.search.grammar import Part
from fourops.search.tables import Tables, operation

_Member = tuple[Expression, Form, tuple[int, Hand]]
"""An expression, its form, and the size and numbers of the small side of its last step."""

# A larger part takes any cut: waiting for the least could hold back its solutions for minutes.
_MOST_CUT_ONCE = 7


class ClassLister:
    """One rule-abiding member of each algebraic class.

    The class of `x op y` depends only on the classes of x and y, so each part keeps one member
    a class, and the many written trees of a class are never walked.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._ordered = tables.grammar.rules.order == "fixed"
        # Then any term of a sum, or factor of a product, can come last: only the least is tried.
        self._rearranges_freely = replace(tables.grammar.rules, use="all") == Rules()
        self._listed: dict[tuple[Part, Value], list[_Member]] = {}
        tables.to_release.append(self._listed)

    def solutions(self, part: Part, value: Value) -> Iterator[Expression]:
        return (expression for expression, _, _ in self._members(part, value))

    def _members(self, part: Part, value: Value) -> Iterable[_Member]:
        listed = self._listed.get((part, value))
        return self._new_members(part, value) if listed is None else listed

    def _new_members(self, part: Part, value: Value) -> Iterator[_Member]:
        ordered, check_budget = self._ordered, self._tables.budget.check
        members: dict[str, _Member] = {}
        cuts_once = self._rearranges_freely and len(part.numbers) <= _MOST_CUT_ONCE
        if len(part.numbers) >= _MOST_CUT_ONCE:
            self._tables.to_release.append(members)
        for leaf in self._tables.leaves(part, value):
            form = form_of(leaf, ordered)
            yield members.setdefault(form[0], (leaf, form, (0, ())))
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
                    if form[0] not in members:
                        expression = new_operation((operator, left[0], right[0]))
                        yield members.setdefault(form[0], (expression, form, cut))
                        check_budget()
        self._listed[part, value] = list(members.values())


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
            total = len(self._tables.leaves(part, value))
            for split, way, small_value, large_value in self._tables.steps(part, value):
                pairs = self.count(split.small, small_value) * self.count(split.large, large_value)
                total += 2 * pairs if split.mirrored and way in ("+", "*") else pairs
            self._counts[part, value] = total
        return total

    def _new_trees(self, part: Part, value: Value) -> Iterator[Expression]:
        trees = self._tables.leaves(part, value)
        yield from trees
        for split, way, small_value, large_value in self._tables.steps(part, value):
            for small in self.solutions(split.small, small_value):
                for large in self.solutions(split.large, large_value):
                    trees.append(operation(way, small, large))
                    yield trees[-1]
                    if split.mirrored and way in ("+", "*"):
                        trees.append(Operation(way, large, small))
                        yield trees[-1]
        self._listed[part, value] = trees
