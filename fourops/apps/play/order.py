"""The easiest order in which to work a solution out.

A chain is a run of `+` and `-`, or of `*` and `/`. Whatever order its operands are taken in, it has
the same value, so each chain can be put in its easiest order alone. That order depends only on the
values of the operands, and the solutions of one puzzle share most of their chains.
"""

from fractions import Fraction
from functools import lru_cache
from math import inf, prod
from typing import NamedTuple, TypeAlias

from fourops.apps.play.effort import (
    TRAITS,
    UNARY_TRAITS,
    Value,
    cost_of_result,
    cost_of_traits,
    leaf_traits,
    value_of,
)
from fourops.models.expression import Expression, Operation, Unary, chain
from fourops.models.operators import PRODUCT, SUM, Law
from fourops.models.puzzle import language_of
from fourops.models.rules import Rules
from fourops.notation.printer import show
from fourops.runtime.budget import Budget

_Values: TypeAlias = tuple[Value, ...]
_Chain: TypeAlias = tuple[_Values, _Values]
"""What is added and what is subtracted, or the factors and the divisors. Both ascend."""
_Plan: TypeAlias = tuple[float, Value, str, _Chain, _Chain]
"""The least cost of a chain and its value; then its last step's operator, left and right."""

# Sums of floats differ in their last digits with the order of their terms.
_ROUNDING = 1e-12
# Of two orders that cost the same, 6-6+3 reads better than 3-(6-6).
_TIE_BREAK = 1e-9
_LONGEST_QUICK_CHAIN = 6
_NO_CHAIN: _Chain = (), ()
_NO_PLAN: _Plan = inf, 0, "", _NO_CHAIN, _NO_CHAIN


class _Piece(NamedTuple):
    """Of two, the greater is written first: people go on with the longer work, or count up."""

    steps: int
    value: Value
    tree: Expression

    def leads(self, other: "_Piece") -> bool:
        if self[:2] != other[:2]:
            return self[:2] > other[:2]
        return show(self.tree) > show(other.tree)


@lru_cache(maxsize=64)
def may_reorder(rules: Rules) -> bool:
    """Whether every order of a chain obeys the rules, provided that its steps do."""
    has_direct = all(pair[0] in rules.ops for pair in (SUM, PRODUCT) if pair[1] in rules.ops)
    is_indifferent = language_of(rules).keeps(Law.SWAPS | Law.REGROUPS)
    return has_direct and is_indifferent and "minus" not in rules.unary_names


class Orders:
    """For the solutions of one puzzle, under rules for which `may_reorder` holds."""

    def __init__(self, rules: Rules, budget: Budget) -> None:
        sums, products = _Planner(SUM, rules, budget), _Planner(PRODUCT, rules, budget)
        self._planners = dict.fromkeys(SUM, sums) | dict.fromkeys(PRODUCT, products)
        self._worked: dict[Expression, tuple[float, Value]] = {}

    def least_cost(self, solution: Expression) -> float:
        return self._work(solution)[0]

    def easiest(self, solution: Expression) -> Expression:
        """The twin that has the least cost."""
        return self._reordered(solution).tree

    def _work(self, node: Expression) -> tuple[float, Value]:
        """The node's least cost and its value."""
        if isinstance(node, int):
            return 0.0, node
        if (worked := self._worked.get(node)) is None:
            if isinstance(node, Operation) and node.operator in self._planners:
                worked = self._work_chain(node, self._planners[node.operator])
            else:
                worked = self._work_unchained(node)
            self._worked[node] = worked
        return worked

    def _work_chain(self, node: Operation, planner: "_Planner") -> tuple[float, Value]:
        total = 0.0
        direct: list[Value] = []
        inverse: list[Value] = []
        for inverted, operand in chain(node, planner.family):
            cost, value = self._work(operand)
            total += cost
            (inverse if inverted else direct).append(value)
        direct.sort()
        inverse.sort()
        plan = planner.plan((tuple(direct), tuple(inverse)))
        return total + plan[0], plan[1]

    def _work_unchained(self, node: Expression) -> tuple[float, Value]:
        value = value_of(node)
        if isinstance(node, Operation):
            (first, left), (second, right) = self._work(node.left), self._work(node.right)
            before, traits = first + second, TRAITS[node.operator](left, right, value)
        elif isinstance(node, Unary):
            before, traits = self._work(node.operand)[0], UNARY_TRAITS[node.operator]
        else:
            return cost_of_traits(leaf_traits(node)), value
        return before + cost_of_traits(traits) + cost_of_result(value), value

    def _reordered(self, node: Expression) -> _Piece:
        if isinstance(node, Unary):
            inner = self._reordered(node.operand)
            return _Piece(inner.steps + 1, value_of(node), Unary(node.operator, inner.tree))
        if not isinstance(node, Operation):
            return _Piece(0, value_of(node), node)
        if (planner := self._planners.get(node.operator)) is None:
            left, right = self._reordered(node.left), self._reordered(node.right)
            tree = Operation(node.operator, left.tree, right.tree)
            return _Piece(left.steps + right.steps + 1, value_of(node), tree)
        sides: tuple[list[_Piece], list[_Piece]] = [], []
        for inverted, operand in chain(node, planner.family):
            sides[inverted].append(self._reordered(operand))
        for side in sides:
            if len(side) > 1:
                side.sort(key=_rank_in_chain)
        whole = _values_of(sides[0]), _values_of(sides[1])
        return planner.written(whole, sides[0], sides[1])


class _Planner:
    """The plan for each chain of one family, worked out when it is first asked for."""

    def __init__(self, family: str, rules: Rules, budget: Budget) -> None:
        self._check_budget = budget.check
        self.family = family
        self._joining, self._parting = family[0], family[1]
        self._is_sum = family == SUM
        self._whole, self._least_step = rules.whole, rules.least_step
        self._plans: dict[_Chain, _Plan] = {}

    def plan(self, whole: _Chain) -> _Plan:
        if (plan := self._plans.get(whole)) is not None:
            return plan
        direct, inverse = whole
        if len(direct) == 1 and not inverse:
            plan = 0.0, direct[0], "", _NO_CHAIN, _NO_CHAIN
        else:
            value = self._allowed_value(direct, inverse)
            plan = _NO_PLAN if value is None else self._easiest_last_step(direct, inverse, value)
        self._plans[whole] = plan
        return plan

    def written(self, whole: _Chain, direct: list[_Piece], inverse: list[_Piece]) -> _Piece:
        """The chain as its plan has it. Its operands are taken out of the two lists."""
        _, value, operator, left_chain, right_chain = self.plan(whole)
        if not operator:
            return direct.pop(_values_of(direct).index(value))
        left = self.written(left_chain, direct, inverse)
        if operator == self._parting:
            right = self.written(right_chain, inverse, direct)
        elif (right := self.written(right_chain, direct, inverse)).leads(left):
            left, right = right, left
        tree = Operation(operator, left.tree, right.tree)
        return _Piece(left.steps + right.steps + 1, value, tree)

    def _allowed_value(self, direct: _Values, inverse: _Values) -> Value | None:
        top: Value
        bottom: Value
        if self._is_sum:
            top, bottom = sum(direct) - sum(inverse), 1
        else:
            top, bottom = prod(direct), prod(inverse)
        if not bottom:
            return None
        if top % bottom:
            return None if self._whole else Fraction(top, bottom)
        value = top // bottom
        return value if self._least_step is None or value >= self._least_step else None

    def _easiest_last_step(self, direct: _Values, inverse: _Values, value: Value) -> _Plan:
        least, plan, of_result = inf, _NO_PLAN, cost_of_result(value)
        if len(direct) + len(inverse) > _LONGEST_QUICK_CHAIN:
            self._check_budget()
        inverse_splits = _splits(inverse)
        # A side starts from a direct operand, so the right one of `-` or `/` needs an inverse one.
        for left_direct, right_direct in _splits(direct)[1:]:
            for left_inverse, right_inverse in inverse_splits:
                left = left_direct, left_inverse
                for inverts in range(2):
                    right = (
                        (right_inverse, right_direct) if inverts else (right_direct, right_inverse)
                    )
                    if not right[0] or (not inverts and right > left):
                        continue
                    first = self.plan(left)
                    if first[0] >= least:
                        break
                    second = self.plan(right)
                    operator = self._parting if inverts else self._joining
                    cost = first[0] + second[0] + inverts * _TIE_BREAK
                    if cost < least and (second[1] or operator != "/"):
                        cost += cost_of_traits(TRAITS[operator](first[1], second[1], value))
                        if cost < least - _ROUNDING:
                            least, plan = cost, (cost + of_result, value, operator, left, right)
        return plan


def _values_of(pieces: list[_Piece]) -> _Values:
    return tuple([piece.value for piece in pieces])


def _rank_in_chain(piece: _Piece) -> tuple[Value, str]:
    return piece.value, show(piece.tree)


@lru_cache(maxsize=4096)
def _splits(values: _Values) -> list[tuple[_Values, _Values]]:
    """Each way to share the values between a left and a right; first, with none on the left."""
    if not values:
        return [((), ())]
    splits = _splits(values[:-1])
    last = values[-1:]
    to_the_right = [(left, right + last) for left, right in splits]
    to_the_left = [(left + last, right) for left, right in splits]
    return list(dict.fromkeys(to_the_right + to_the_left))
