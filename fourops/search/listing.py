"""Lists and counts the solutions. Expressions are built only along steps that are known to work."""

from collections.abc import Iterable, Iterator

from fourops.models.canonical import Form, combine, form_of
from fourops.models.expression import Expression, Operation
from fourops.models.laws import Law
from fourops.models.operators import FOUR_OPERATORS, OPERATORS
from fourops.models.puzzle import Hand
from fourops.search.arithmetic import Value, Way
from fourops.search.grammar import Part, Split
from fourops.search.tables import Tables, operation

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
