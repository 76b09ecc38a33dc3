"""When two solutions are the same: `written`, `algebraic` and `essential`.

`algebraic` twins have one canonical form. Each number is used once, so an expression is a tree of
alternating sums and products. Two such trees are the same rational function exactly when they
differ only in the order of terms and factors and in where the signs sit. A form holds the text of
the function and of its negative, which settles the signs: a factor is spelled by the greater of
the two.

Leaves are spelled by value, so equal numbers may swap. Then a function can be its own negative,
as `a - a'` is, and the two texts agree. In fixed order nothing is sorted, so position tells
the numbers apart.

Any other step is an unknown function of its operands, so it is spelled as one factor.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

from fourops.models.arithmetic import evaluate
from fourops.models.expression import (
    DecimalNumber,
    Expression,
    Negation,
    Operation,
    Unary,
    chain,
    family_of,
    is_minus,
    leaves,
)
from fourops.models.operators import FAMILIES, OPERATORS, PRODUCT, SUM
from fourops.models.rules import Distinct, Rules

_Texts: TypeAlias = tuple[str, ...]
Form: TypeAlias = tuple[str, str, str, _Texts, _Texts, int]
"""(key, key of the negative, kind, parts, the parts inverted, sign).

The kind is "+", "*", or "" for a number or a function, which is its own one factor.
A sum has no use for the sign, which is 1, -1, or 0 for both.
"""
_Link = tuple[bool, Form]


def class_key(expression: Expression, distinct: Distinct, rules: Rules) -> Hashable:
    """What makes a solution new. For `essential`, `EssentialClasses` merges these further."""
    if distinct == "written":
        return expression
    return algebraic_key(expression, ordered=rules.order == "fixed")


def algebraic_key(expression: Expression, *, ordered: bool = False) -> str:
    """Equal for two expressions exactly when they are `algebraic` twins.

    >>> algebraic_key(Operation("-", 9, Operation("-", 5, 2)))
    '(-5 2 9)'
    >>> algebraic_key(Operation("+", Operation("-", 2, 5), 9))
    '(-5 2 9)'
    """
    return form_of(expression, ordered)[0]


def form_of(expression: Expression, ordered: bool) -> Form:
    if isinstance(expression, int):
        return _atom(str(expression))
    if isinstance(expression, Operation):
        left, right = form_of(expression.left, ordered), form_of(expression.right, ordered)
        return combine(expression.operator, left, right, ordered)
    if isinstance(expression, Unary):
        name, operand = expression.operator, form_of(expression.operand, ordered)
        return negate(operand) if name == "minus" else _function_of(name, operand[0])
    return _function_of("decimal" if isinstance(expression, DecimalNumber) else "", str(expression))


def _function_of(name: str, operands: str) -> Form:
    """A minus inside is hidden, since `_needs_negation` must not see it."""
    return _atom(f"{name}<{operands.replace('-', '~')}>")


def _atom(text: str) -> Form:
    return text, "-" + text, "", ("*" + text,), ("/" + text,), 1


def negate(form: Form) -> Form:
    key, negative, kind, parts, inverted, sign = form
    if kind == "+":
        return negative, key, kind, inverted, parts, sign
    return negative, key, kind, parts, inverted, -sign


def _needs_negation(form: Form) -> bool:
    """Whether only a unary minus can write this function: its negative has no minus at all."""
    return "-" not in form[1]


def combine(operator: str, left: Form, right: Form, ordered: bool) -> Form:
    """The form of `left operator right`."""
    family = FAMILIES.get(operator)
    if family is None:
        operands = [left[0], right[0]]
        if OPERATORS[operator].commutes and not ordered:
            operands.sort()
        return _function_of(operator, ",".join(operands))
    inverts = operator == family[1]
    if family == SUM:
        terms, negated = left[3:5] if left[2] == "+" else ((left[0],), (left[1],))
        more, more_negated = right[3:5] if right[2] == "+" else ((right[0],), (right[1],))
        if inverts:
            more, more_negated = more_negated, more
        terms += more
        negated += more_negated
        key = " ".join(terms if ordered else sorted(terms))
        negative = " ".join(negated if ordered else sorted(negated))
        return f"({key})", f"({negative})", "+", terms, negated, 1
    factors, inverted, sign = _as_factor(left) if left[2] == "+" else left[3:]
    more, more_inverted, more_sign = _as_factor(right) if right[2] == "+" else right[3:]
    if inverts:
        more, more_inverted = more_inverted, more
    factors += more
    sign *= more_sign
    body = f"[{''.join(factors if ordered else sorted(factors))}]"
    key = "-" + body if sign < 0 else body
    negative = "-" + body if sign > 0 else body
    return key, negative, "*", factors, inverted + more_inverted, sign


def _as_factor(form: Form) -> tuple[_Texts, _Texts, int]:
    key, negative = form[:2]
    if key >= negative:
        return ("*" + key,), ("/" + key,), int(key != negative)
    return ("*" + negative,), ("/" + negative,), -1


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
            if not took_a_sign or self._has_minus or not _needs_negation(remainder):
                yield remainder

    def _remainders(self, node: Expression) -> Iterator[tuple[Form, bool]]:
        """Each form left by deleting one idle part, and whether that part was worth -1."""
        if is_minus(node):
            yield from ((negate(form), took) for form, took in self._remainders(node.operand))
        elif isinstance(node, Unary):
            for form in self._writable_remainders(node.operand):
                yield _function_of(node.operator, form[0]), False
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
