"""When two solutions are the same: `written`, `algebraic` and `essential`."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import reduce

from fourops.models.arithmetic import evaluate
from fourops.models.canonical import (
    Form,
    algebraic_key,
    combine,
    form_of,
    function_of,
    needs_negation,
    negate,
)
from fourops.models.expression import (
    Expression,
    Negation,
    Operation,
    Unary,
    chain,
    family_of,
    is_minus,
    leaves,
)
from fourops.models.operators import PRODUCT, SUM
from fourops.models.rules import Distinct, Rules

_Link = tuple[bool, Form]


def class_key(expression: Expression, distinct: Distinct, rules: Rules) -> Hashable:
    """What makes a solution new. For `essential`, `EssentialClasses` merges these further."""
    if distinct == "written":
        return expression
    return algebraic_key(expression, ordered=rules.order == "fixed")


class EssentialClasses:
    """Groups solutions that are twins once an idle part is deleted from each.

    The relation is closed transitively, so a late solution can merge two earlier classes:
    the grouping is final only when every algebraic class has been added.
    """

    def __init__(self, rules: Rules, check_budget: Callable[[], None] = lambda: None) -> None:
        self._has_minus = rules.negation or "minus" in rules.unary_names
        self._ordered = rules.order == "fixed"
        self._check_budget = check_budget
        self._members: list[Expression] = []
        self._parent: list[int] = []
        self._first_with: dict[Hashable, int] = {}

    def add(self, expression: Expression) -> None:
        written = leaves(expression)
        numbers = tuple(written if self._ordered else sorted(written, key=str))
        keys = {algebraic_key(expression, ordered=self._ordered)}
        keys.update(form[0] for form in self._writable_remainders(_minus_pushed_down(expression)))
        index = len(self._members)
        self._members.append(expression)
        self._parent.append(index)
        for key in keys:
            twin = self._first_with.setdefault((numbers, key), index)
            self._parent[self._root(twin)] = self._root(index)

    def groups(self) -> list[list[Expression]]:
        grouped: dict[int, list[Expression]] = {}
        for index, member in enumerate(self._members):
            grouped.setdefault(self._root(index), []).append(member)
        return list(grouped.values())

    def _root(self, index: int) -> int:
        parent = self._parent
        while parent[index] != index:
            parent[index] = parent[parent[index]]
            index = parent[index]
        return index

    def _writable_remainders(self, node: Expression) -> Iterator[Form]:
        for remainder, took_a_sign in self._remainders(node):
            # A factor worth -1 is worth 1 in a twin only if the rest can be written negated.
            if not took_a_sign or self._has_minus or not needs_negation(remainder):
                yield remainder

    def _remainders(self, node: Expression) -> Iterator[tuple[Form, bool]]:
        """Each form left by deleting one idle part, and whether that part was worth -1."""
        if is_minus(node):
            yield from ((negate(form), took) for form, took in self._remainders(node.operand))
        elif isinstance(node, Unary):
            for form in self._writable_remainders(node.operand):
                yield function_of(node.operator, form[0]), False
        elif (family := family_of(node)) is not None:
            yield from self._remainders_of_chain(node, family)
        elif isinstance(node, Operation):
            left, right = form_of(node.left, self._ordered), form_of(node.right, self._ordered)
            for form in self._writable_remainders(node.left):
                yield combine(node.operator, form, right, self._ordered), False
            for form in self._writable_remainders(node.right):
                yield combine(node.operator, left, form, self._ordered), False

    def _remainders_of_chain(self, node: Expression, operators: str) -> Iterator[tuple[Form, bool]]:
        operands = chain(node, operators)
        links = [(inverted, form_of(operand, self._ordered)) for inverted, operand in operands]
        for position, (inverted, operand) in enumerate(operands):
            for inner, took_a_sign in self._remainders(operand):
                changed = [*links[:position], (inverted, inner), *links[position + 1 :]]
                yield self._fold(changed, operators), took_a_sign
        for chosen, worth in self._subset_values(operands, operators):
            if worth == 0 if operators == SUM else abs(worth) == 1:
                rest = [link for position, link in enumerate(links) if not chosen >> position & 1]
                # The 1 of 1/x is neither a factor nor a divisor.
                if rest and (operators == SUM or not all(inverted for inverted, _ in rest)):
                    remainder = self._fold(rest, operators)
                    yield (negate(remainder), True) if worth == -1 else (remainder, False)

    def _subset_values(
        self, operands: Sequence[tuple[bool, Expression]], operators: str
    ) -> list[tuple[int, Fraction]]:
        """The worth of each subset: some member of the class has it as one sub-expression."""
        subsets = [(0, Fraction(operators == PRODUCT))]
        for position, (inverted, operand) in enumerate(operands):
            value = evaluate(operand)
            if operators == PRODUCT and value == 0:
                continue
            for chosen, worth in subsets.copy():
                self._check_budget()
                if operators == SUM:
                    worth = worth - value if inverted else worth + value
                else:
                    worth = worth / value if inverted else worth * value
                subsets.append((chosen | 1 << position, worth))
        return subsets[1:]

    def _fold(self, links: Sequence[_Link], operators: str) -> Form:
        if operators == PRODUCT:
            # A product starts with a factor; in fixed order this moves it only past divisors.
            first = next(position for position, link in enumerate(links) if not link[0])
            links = [links[first], *links[:first], *links[first + 1 :]]
        inverted, start = links[0]
        return reduce(
            lambda form, link: combine(operators[link[0]], form, link[1], self._ordered),
            links[1:],
            negate(start) if inverted else start,
        )


def _minus_pushed_down(node: Expression, negated: bool = False) -> Expression:
    """A twin in which no minus stands on a sum or a product, where it would cut a chain in two."""
    if is_minus(node):
        return _minus_pushed_down(node.operand, not negated)
    if isinstance(node, Operation) and family_of(node) is not None:
        left = _minus_pushed_down(node.left, negated)
        right = _minus_pushed_down(node.right, negated and node.operator in SUM)
        return Operation(node.operator, left, right)
    if isinstance(node, Operation):
        left, right = _minus_pushed_down(node.left), _minus_pushed_down(node.right)
        node = Operation(node.operator, left, right)
    elif isinstance(node, Unary):
        node = Unary(node.operator, _minus_pushed_down(node.operand))
    return Negation(node) if negated else node
